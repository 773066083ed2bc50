"""Quantiles of the beta and gamma distributions, right at every size and in every tail."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

import sympy
from flint import arb, fmpq_poly

from ..calculus.polynomials import real_roots, strictly_between
from ..calculus.special import BetaIntegral, Known, beta_chance, beta_integral, gamma_chance
from ..numbers import INFINITY, ONE, ZERO, Equation, Root, Value, log, working
from ..numbers.arithmetic import Alias, Negative, Sum, is_exactly, unnamed, whole_number
from ..numbers.balls import magnitude
from ..numbers.expressions import free_symbols_error
from ..numbers.precision import bits
from .guesses import rough_quantile

MAX_ALGEBRAIC_DEGREE = 100


def beta_tail(a: Value, b: Value, point: Value, upper: bool) -> Value:
    """The chance that Beta(a, b) is above the point (if `upper`) or below it."""
    return beta_chance(a, b, point, ONE) if upper else beta_chance(a, b, ZERO, point)


def beta_quantile(a: Value, b: Value, chance: Value, upper: bool = False) -> Value:
    """The point with `chance` of Beta(a, b) below it, or above it if `upper`. A shape of 0 is a point mass."""
    if is_exactly(a, 0) or is_exactly(b, 0):
        return ZERO if is_exactly(a, 0) else ONE
    if is_exactly(b, 1):
        return (1 - chance if upper else chance) ** (1 / a)
    if is_exactly(a, 1):
        return 1 - (chance if upper else 1 - chance) ** (1 / b)
    if a.free_symbols or b.free_symbols or chance.free_symbols:
        raise free_symbols_error(a + b + chance)
    # Solve for the distance to the nearer end, which keeps its relative accuracy.
    if a > b or (upper and a == b):
        return _Mirrored(_Quantile(_BetaTail(b, a, chance, not upper), ZERO, ONE, upper))
    return _Quantile(_BetaTail(a, b, chance, upper), ZERO, ONE, not upper)


def _one_minus(value: Value) -> Value:
    """1 - value, undoing a reflection so that mirror-image limits are seen to be equal."""
    value = unnamed(value)
    if type(value) is _Mirrored:
        return value.parts[0]
    if type(value) is Sum and len(value.parts) == 2:
        first, second = value.parts
        if is_exactly(first, 1) and type(second) is Negative:
            return unnamed(second.parts[0])
    return 1 - value


class _Quantile(Root):
    def _equals(self, other: Value) -> bool:
        if type(other) is Sum and type(reflected := _one_minus(other)) is _Mirrored:
            other = reflected.parts[0]
        return super()._equals(other)


class _Mirrored(Alias):
    """One minus a quantile."""

    def __init__(self, quantile: Value) -> None:
        self.parts = (quantile,)

    @property
    def target(self) -> Value:
        return 1 - self.parts[0]

    def _enclose(self) -> arb:
        return 1 - self.parts[0].ball()

    def _equals(self, other: Value) -> bool:
        return self.parts[0]._equals(_one_minus(other))

    def _find_key(self) -> Hashable:
        return self.target.key


class _BetaTail(Equation):
    """One tail of the beta integral at x, minus `chance` times the whole."""

    def __init__(self, a: Value, b: Value, chance: Value, upper: bool) -> None:
        self.a, self.b, self.chance, self.upper = a, b, chance, upper
        self.whole = beta_integral(a, b)
        self.parts = (chance,)
        self.extra_bits = _lost_bits(a + b)

    def ball(self, x: arb) -> arb:
        ends = (Known(x), ONE) if self.upper else (ZERO, Known(x))
        return BetaIntegral(self.a, self.b, *ends).ball() - self.chance.ball() * self.whole.ball()

    def slope(self, x: arb) -> arb:
        a, b = self.a.ball() - 1, self.b.ball() - 1
        height = _exp_near(x, lambda u: a * u.log() + b * (-u).log1p(), a / x - b / (1 - x))
        return -height if self.upper else height

    def guess(self, low: arb, high: arb) -> Any:
        return rough_quantile(self.a.ball(), self.b.ball(), self.chance, self.upper)

    def sides(self, x: Value) -> tuple[Value, Value]:
        return beta_tail(self.a, self.b, x, self.upper), self.chance

    def closed_form(self, root: Root) -> sympy.Expr | None:
        """With whole shapes the tail is a polynomial, so the quantile is algebraic."""
        a, b, below = whole_number(self.a), whole_number(self.b), self._below().rational()
        if a is None or b is None or below is None or a + b - 1 > MAX_ALGEBRAIC_DEGREE:
            return None
        area = (fmpq_poly([0, 1]) ** (a - 1) * fmpq_poly([1, -1]) ** (b - 1)).integral()
        (found,) = strictly_between(real_roots(area - below * area(1)), ZERO, ONE)
        return found.exact

    def _below(self) -> Value:
        return 1 - self.chance if self.upper else self.chance

    def key(self) -> Hashable:
        exact = unnamed(self.chance)
        return "beta quantile", self.a.key, self.b.key, (1 - exact if self.upper else exact).key

    def describe(self) -> tuple[str, tuple[object, ...]]:
        side = ">=" if self.upper else "<="
        return f"P[Beta({{0}}, {{1}}) {side} x] = {{2}}", (self.a, self.b, self.chance)


def gamma_quantile(shape: Value, chance: Value, upper: bool = False) -> Value:
    """The point with `chance` of Gamma(shape, 1) below it, or above it if `upper`."""
    if is_exactly(shape, 1):
        return -log(chance if upper else 1 - chance)
    if shape.free_symbols or chance.free_symbols:
        raise free_symbols_error(shape + chance)
    return Root(_GammaTail(shape, chance, upper), ZERO, INFINITY, not upper)


class _GammaTail(Equation):
    """One tail of the gamma distribution at x, minus `chance`."""

    def __init__(self, shape: Value, chance: Value, upper: bool) -> None:
        self.shape, self.chance, self.upper = shape, chance, upper
        self.parts = (chance,)
        self.extra_bits = _lost_bits(shape)

    def ball(self, x: arb) -> arb:
        return self.sides(Known(x))[0].ball() - self.chance.ball()

    def slope(self, x: arb) -> arb:
        shape = self.shape.ball()
        height = _exp_near(x, lambda u: (shape - 1) * u.log() - u - shape.lgamma(), (shape - 1) / x - 1)
        return -height if self.upper else height

    def guess(self, low: arb, high: arb) -> Any:
        huge = (self.shape.ball() + 1000) * 10**15  # Gamma(a) is the limit of b * Beta(a, b)
        with working(bits() + 64):
            share = rough_quantile(self.shape.ball(), huge, self.chance, self.upper)
        return None if share is None else (huge * share).mid()

    def sides(self, x: Value) -> tuple[Value, Value]:
        return gamma_chance(self.shape, *((x, INFINITY) if self.upper else (ZERO, x))), self.chance

    def key(self) -> Hashable:
        return "gamma quantile", self.shape.key, self.chance.key, self.upper

    def describe(self) -> tuple[str, tuple[object, ...]]:
        return f"P[Gamma({{0}}) {'>=' if self.upper else '<='} x] = {{1}}", (self.shape, self.chance)


def _lost_bits(size: Value) -> int:
    with working():
        return 8 + max(0, magnitude(size.ball()))


def _exp_near(x: arb, logarithm: Callable[[arb], arb], slope: arb) -> arb:
    """exp(logarithm(x)) by the mean value theorem, since the logarithm's large terms cancel."""
    return (logarithm(x.mid()) + slope * (x - x.mid())).exp()
