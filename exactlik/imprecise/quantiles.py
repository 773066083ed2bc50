"""Quantiles of the beta distribution, right at every size and in every tail."""

from __future__ import annotations

import math
from collections.abc import Hashable
from contextlib import suppress
from statistics import NormalDist
from typing import Any

import sympy
from flint import arb, fmpq_poly

from ..calculus.special import BetaIntegral, Known, beta_chance, beta_integral
from ..numbers import ONE, ZERO, Equation, Root, Value, working
from ..numbers.arithmetic import Alias, Negative, Sum, is_exactly, unnamed, whole_number
from ..numbers.balls import magnitude
from ..numbers.expressions import free_symbols_error

MAX_ALGEBRAIC_DEGREE = 30
_MAX_FRACTION_STEPS = 400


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
        return _Mirrored(_Quantile(_TailEquation(b, a, chance, not upper), ZERO, ONE, upper))
    return _Quantile(_TailEquation(a, b, chance, upper), ZERO, ONE, not upper)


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


class _TailEquation(Equation):
    """One tail of the beta integral at x, minus `chance` times the whole."""

    def __init__(self, a: Value, b: Value, chance: Value, upper: bool) -> None:
        self.a, self.b, self.chance, self.upper = a, b, chance, upper
        self.whole = beta_integral(a, b)
        self.parts = (chance,)
        with working():
            self.extra_bits = 8 + max(0, magnitude((a + b).ball()))

    def ball(self, x: arb) -> arb:
        ends = (Known(x), ONE) if self.upper else (ZERO, Known(x))
        return BetaIntegral(self.a, self.b, *ends).ball() - self.chance.ball() * self.whole.ball()

    def slope(self, x: arb) -> arb:
        height = ((self.a.ball() - 1) * x.log() + (self.b.ball() - 1) * (-x).log1p()).exp()
        return -height if self.upper else height

    def guess(self, low: arb, high: arb) -> Any:
        chance, upper = self.chance.ball(), self.upper
        if chance > 0.5:
            chance, upper = (1 - self.chance).ball(), not upper
        a, b = (self.b.ball(), self.a.ball()) if upper else (self.a.ball(), self.b.ball())
        with suppress(ArithmeticError, ValueError):
            log_odds = _guess_log_odds(a, b, chance.log(), self.whole.ball().log())
            return (1 / (1 + (log_odds if upper else -log_odds).exp())).mid()
        return None

    def sides(self, x: Value) -> tuple[Value, Value]:
        return beta_tail(self.a, self.b, x, self.upper), self.chance

    def closed_form(self, root: Root) -> sympy.Expr | None:
        """With whole shapes the tail is a polynomial, so the quantile is algebraic."""
        a, b, below = whole_number(self.a), whole_number(self.b), self._below().rational()
        if a is None or b is None or below is None or a + b - 1 > MAX_ALGEBRAIC_DEGREE:
            return None
        area = (fmpq_poly([0, 1]) ** (a - 1) * fmpq_poly([1, -1]) ** (b - 1)).integral()
        # The area rises on [0, 1], so just one irreducible factor changes sign there.
        (factor,) = [f for f, _ in (area - below * area(1)).numer().factor()[1] if f(0) * f(1) < 0]
        polynomial = sympy.Poly([int(c) for c in reversed(factor.coeffs())], sympy.Symbol("x"))
        return sympy.rootof(polynomial, polynomial.count_roots(None, 0), radicals=True)

    def _below(self) -> Value:
        return 1 - self.chance if self.upper else self.chance

    def key(self) -> Hashable:
        exact = unnamed(self.chance)
        return "beta quantile", self.a.key, self.b.key, (1 - exact if self.upper else exact).key

    def describe(self) -> tuple[str, tuple[object, ...]]:
        side = ">=" if self.upper else "<="
        return f"P[Beta({{0}}, {{1}}) {side} x] = {{2}}", (self.a, self.b, self.chance)


def _guess_log_odds(a: arb, b: arb, log_chance: arb, log_whole: arb) -> arb:
    """About where the lower tail has this chance. Nothing is proved from it.

    The tail's logarithm is concave in the log odds, so Newton's method converges from any start.
    """
    first, second = float(a), float(b)
    u = (a / b).log() + _cornish_fisher(first, second, float(log_chance))
    width = math.sqrt(1 / first + 1 / second)
    for _ in range(40):
        odds = u.exp()
        log_height = a * u - (a + b) * odds.log1p() - log_whole  # the density of the log odds
        below = float(odds) * (second + 1) < first + 1
        ratio = (
            _tail_ratio(first, second, float(odds)) if below else _tail_ratio(second, first, float(1 / odds))
        )
        if ratio is None:
            break
        log_tail = log_height + math.log(ratio)
        if not below:
            log_tail = (-log_tail.exp()).log1p()
        step = ((log_tail - log_chance) * (log_tail - log_height).exp()).mid()
        if not step.is_finite():
            break
        u = (u - step).mid()
        if abs(step) < 1e-7 * width:
            break
    return u


def _cornish_fisher(a: float, b: float, log_chance: float) -> float:
    """The quantile of the log odds less log(a/b), from its first four cumulants."""
    z = NormalDist().inv_cdf(math.exp(log_chance)) if log_chance > -700 else -math.sqrt(-2 * log_chance)
    p, q = 1 / a, 1 / b
    if max(p, q) * max(1, z * z) > 2:
        return z * math.sqrt(p + q) if z < -1 and q < p else 0.0
    width = math.sqrt(p + q + (p * p + q * q) / 2)
    skew, kurtosis = (q * q - p * p) / width**3, 2 * (p**3 + q**3) / width**4
    z += skew * (z * z - 1) / 6 + kurtosis * z * (z * z - 3) / 24 - skew**2 * z * (2 * z * z - 5) / 36
    return (q - p) / 2 + width * z


def _tail_ratio(a: float, b: float, odds: float) -> float | None:
    """The lower tail over the density of the log odds, by Gauss's continued fraction; None if that is slow."""
    c, d, fraction = 1.0, 0.0, 1.0
    for k in range(_MAX_FRACTION_STEPS):
        scale, before = odds / (a + 2 * k + 1), fraction
        for term in ((a + k) * (k + 1 - b) / (a + 2 * k), (k + 1) * (a + b + k) / (a + 2 * k + 2)):
            c, d = 1 + scale * term / c, 1 / (1 + scale * term * d)
            fraction *= c * d
        if abs(fraction - before) < 1e-15 * fraction:
            return (1 + odds) / (a * fraction)
    return None
