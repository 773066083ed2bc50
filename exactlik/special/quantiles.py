"""Quantiles of the beta and gamma distributions, right at every size and in every tail."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable

import sympy
from flint import arb

from ..caching import shared
from ..expr.polynomial import real_roots, strictly_between
from ..limits import MAX_BITS
from ..real import HALF, INFINITY, ONE, ZERO, Equation, Exact, Label, Root, Value, compare, gamma, log, working
from ..real.arithmetic import as_integer, is_exactly
from ..real.assumptions import free_symbols_error
from ..real.balls import UNKNOWN, magnitude
from ..real.known import Known
from ..real.precision import bits
from ..real.value import Alias, Negative, Sum, unnamed
from .beta import BetaIntegral, beta_chance, beta_integral, beta_polynomial, log_beta
from .gamma import GammaIntegral, gamma_chance
from .pearson import BetaKernel, GammaKernel, Pearson
from .quantile_guesses import rough_gamma_quantile, rough_quantile

MAX_ALGEBRAIC_DEGREE = 100
_MOST_STEPS = 3  # from a guess, before a quantile is left to the general search
_UNUSED_BITS = 6  # any formula loses a few bits, and callers allow for that
_LEAST_BITS = 42  # these cost no more than fewer, and serve both a comparison and six digits
_MOST_RECURRING = 2000
_MOST_NINES = 100_000  # in bits
SYMMETRIC = Label("P", "P", "Beta({0}, {0}) is symmetric about 1/2", is_clause=True)


def beta_tail(a: Value, b: Value, point: Value, upper: bool) -> Value:
    """The chance that Beta(a, b) is above the point (if `upper`) or below it."""
    if (known := _tail_by_definition(a, b, unnamed(point), upper)) is not None:
        return known
    return beta_chance(a, b, point, ONE) if upper else beta_chance(a, b, ZERO, point)


def _tail_by_definition(a: Value, b: Value, point: Value, upper: bool) -> Value | None:
    """At the centre of symmetry or at one of its own quantiles. No enclosure could prove these ties."""
    if type(point) is Exact:
        return HALF.named(SYMMETRIC, a) if point.key == HALF.key and a.key == b.key else None
    if type(point) is _Mirrored:
        return _tail_by_definition(b, a, point.parts[0], not upper)
    tail = point.equation if type(point) is _Quantile else None
    if type(tail) is _BetaTail and (tail.a.key, tail.b.key) == (a.key, b.key):
        return tail.chance if tail.upper == upper else 1 - tail.chance
    return None


def beta_quantile(a: Value, b: Value, chance: Value, upper: bool = False) -> Value:
    """The point with `chance` of Beta(a, b) below it, or above it if `upper`. A shape of 0 is a point mass."""
    first, second = as_integer(a), as_integer(b)
    if first == 0 or second == 0:
        return ZERO if first == 0 else ONE
    if second == 1:
        return (1 - chance if upper else chance) ** (1 / a)
    if first == 1:
        return _OneMinusPower(1 - chance if upper else chance, chance if upper else 1 - chance, 1 / b)
    if a.free_symbols or b.free_symbols or chance.free_symbols:
        raise free_symbols_error(a + b + chance)
    # Solve for the distance to the nearer end, which keeps its relative accuracy. Mirror images then share it.
    order = first - second if first and second else compare(a, b)
    if is_mirrored := order > 0 or (order == 0 and upper):
        a, b, first, second, upper = b, a, second, first, not upper
    counts = (first, second) if first and second else None
    if counts and type(chance) is Exact:
        found = shared((counts, chance.key, upper), _solved, a, b, chance, upper, counts)
    else:
        found = _solved(a, b, chance, upper, counts)
    return _Mirrored(found) if is_mirrored else found


def _solved(a: Value, b: Value, chance: Value, upper: bool, counts: tuple[int, int] | None) -> Value:
    return _Quantile(_BetaTail(a, b, chance, upper, counts), ZERO, ONE, not upper)


def _one_minus(value: Value) -> Value:
    """1 - value, undoing a reflection so that mirror-image limits are seen to be equal."""
    value = unnamed(value)
    if type(value) is _OneMinusPower:
        value = value.target
    if type(value) is _Mirrored:
        return value.parts[0]
    if type(value) is Sum and len(value.parts) == 2:
        first, second = value.parts
        if is_exactly(first, 1) and type(second) is Negative:
            return unnamed(second.parts[0])
    return 1 - value


class _OneMinusPower(Alias):
    """1 - rest**exponent, where rest = 1 - share, enclosed with no cancellation."""

    def __init__(self, share: Value, rest: Value, exponent: Value) -> None:
        self.share, self.rest, self.exponent = share, rest, exponent
        self.parts = (1 - rest**exponent,)

    @property
    def target(self) -> Value:
        return self.parts[0]

    def _enclose(self) -> arb:
        share = self.share.ball()
        logarithm = (-share).log1p() if share < 0.5 else self.rest.ball().log()
        return -(logarithm * self.exponent.ball()).expm1()

    def _find_key(self) -> Hashable:
        return self.target.key


class _Quantile(Root):
    equation: _Tail
    method = "enclosed in ball arithmetic, from the tail at a nearby point and bounds on the slope of the density"

    def _enclose(self) -> arb:
        """One step from the guess nearly always does. The search has no need of a guess or of whole shapes."""
        goal, tail, found = max(bits(), _LEAST_BITS) - _UNUSED_BITS, self.equation, self._ball
        if found is None or not found.is_finite():
            found = tail.guess(UNKNOWN, UNKNOWN)
        elif found.rel_accuracy_bits() >= goal:
            return found
        with working(goal + tail.extra_bits):
            for _ in range(_MOST_STEPS):
                if found is None or not found.is_finite():
                    break
                found = tail.solved_from(found.mid(), goal + 2)
                if found.rel_accuracy_bits() >= goal:
                    return found
        return super()._enclose()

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
        """With enough bits to stay apart from 1 and from other such limits, so that ordering them is quick."""
        distance = self.parts[0].ball()
        if not 0 < distance < 0.1:
            return 1 - distance
        with working(bits() + min(-magnitude(distance), _MOST_NINES)):
            return 1 - distance

    def _equals(self, other: Value) -> bool:
        return self.parts[0]._equals(_one_minus(other))

    def _find_key(self) -> Hashable:
        return self.target.key


class _Tail(Equation):
    """One tail of a kernel's integral at x, minus `chance` times the complete integral."""

    _anchor: tuple[int, arb, arb] | None = None  # the precision, place and result of the last full evaluation

    def __init__(self, size: int, chance: Value, upper: bool) -> None:
        """`size` is about the sum of the shapes."""
        self.chance, self.upper, self.parts = chance, upper, (chance,)
        self.extra_bits = 14 + size.bit_length()

    @property
    def complete(self) -> Value:
        raise NotImplementedError

    def log_complete(self) -> arb:
        raise NotImplementedError

    def kernel(self) -> Pearson:
        raise NotImplementedError

    def integral(self, x: Value) -> BetaIntegral | GammaIntegral:
        raise NotImplementedError

    def solved_from(self, x: arb, goal: int) -> arb:
        """The quantile, from the tail at an exact point close to it; or NaN."""
        kernel = self.kernel()
        side = kernel.near_side(x)
        chance = self.chance if self.upper == (side > 0) else 1 - self.chance
        wanted = chance.ball() * (self.log_complete() - kernel.log_value(x)).exp()
        # An error of one part in the tail moves the quantile by wanted / x parts.
        ratio = kernel.tail_ratio(x, side, goal + 2 + min(0, math.frexp(float(wanted / x))[1]))
        return kernel.point_past(x, ratio - wanted if side > 0 else wanted - ratio)

    def ball(self, x: arb) -> arb:
        """Newton's later points lie close to its first, so each costs only the short area between them."""
        if (found := self._from_anchor(x)) is not None:
            return found
        with working(160 + self.extra_bits):
            short = (+x).mid()  # long series are far quicker at a point with few digits
        if short != x and abs(x - short) < abs(1 - x) / 2**64:
            self._anchor = bits(), short, self._in_full(short)
            if (found := self._from_anchor(x)) is not None:
                return found
        self._anchor = bits(), x, self._in_full(x)
        return self._anchor[2]

    def _from_anchor(self, x: arb) -> arb | None:
        if self._anchor is None or self._anchor[0] < bits():
            return None
        _, point, known = self._anchor
        mean = self.kernel().mean_near(point, x - point)
        return None if mean is None else known + self.slope(point) * (x - point) * mean

    def _in_full(self, x: arb) -> arb:
        integral = self.integral(Known(x))
        area = integral.on_balls(*[part.ball() for part in integral.parts])  # `extra_bits` has the guard bits already
        return (integral.ball() if area is None else area) - self.chance.ball() * self.complete.ball()

    def slope(self, x: arb) -> arb:
        density = self.kernel().value(x)
        return -density if self.upper else density


def _rough_size(shape: Value) -> int:
    with working():
        return 1 << min(max(0, magnitude(shape.ball())), MAX_BITS)


@functools.lru_cache(4096)  # the counts of a table recur from row to row
def _log_gamma(count: int, limbs: int) -> arb:
    with working(64 * limbs):
        return arb(count).lgamma()


class _BetaTail(_Tail):
    def __init__(self, a: Value, b: Value, chance: Value, upper: bool, counts: tuple[int, int] | None) -> None:
        """`counts` are the shapes, if they are plainly whole."""
        self.a, self.b, self.counts = a, b, counts
        super().__init__(counts[0] + counts[1] if counts else _rough_size(a + b), chance, upper)

    @functools.cached_property
    def complete(self) -> Value:
        return beta_integral(self.a, self.b)

    def log_complete(self) -> arb:
        if self.counts is None or self.counts[1] > _MOST_RECURRING:
            return log_beta(self.a.ball(), self.b.ball())
        (a, b), limbs = self.counts, bits() // 64 + 1
        return _log_gamma(a, limbs) + _log_gamma(b, limbs) - _log_gamma(a + b, limbs)

    def kernel(self) -> Pearson:
        return BetaKernel(self.a.ball() - 1, self.b.ball() - 1)

    def integral(self, x: Value) -> BetaIntegral:
        return BetaIntegral(self.a, self.b, *((x, ONE) if self.upper else (ZERO, x)))

    def guess(self, low: arb, high: arb) -> arb | None:
        return rough_quantile(self.a.ball(), self.b.ball(), self.chance, self.upper)

    def sides(self, x: Value) -> tuple[Value, Value]:
        return beta_tail(self.a, self.b, x, self.upper), self.chance

    def closed_form(self, root: Root) -> sympy.Expr | None:
        """With integer shapes the tail is a polynomial, so the quantile is algebraic."""
        a, b, below = as_integer(self.a), as_integer(self.b), self._below().rational()
        if a is None or b is None or below is None or a + b - 1 > MAX_ALGEBRAIC_DEGREE:
            return None
        area = beta_polynomial(a, b)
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
    return _Quantile(_GammaTail(shape, chance, upper), ZERO, INFINITY, not upper)


class _GammaTail(_Tail):
    def __init__(self, shape: Value, chance: Value, upper: bool) -> None:
        super().__init__(as_integer(shape) or _rough_size(shape), chance, upper)
        self.shape = shape

    @functools.cached_property
    def complete(self) -> Value:
        return gamma(self.shape)

    def log_complete(self) -> arb:
        return self.shape.ball().lgamma()

    def kernel(self) -> Pearson:
        return GammaKernel(self.shape.ball() - 1)

    def integral(self, x: Value) -> GammaIntegral:
        return GammaIntegral(self.shape, *((x, INFINITY) if self.upper else (ZERO, x)))

    def guess(self, low: arb, high: arb) -> arb | None:
        return rough_gamma_quantile(self.shape.ball(), self.chance, self.upper)

    def sides(self, x: Value) -> tuple[Value, Value]:
        return gamma_chance(self.shape, *((x, INFINITY) if self.upper else (ZERO, x))), self.chance

    def key(self) -> Hashable:
        return "gamma quantile", self.shape.key, self.chance.key, self.upper

    def describe(self) -> tuple[str, tuple[object, ...]]:
        return f"P[Gamma({{0}}) {'>=' if self.upper else '<='} x] = {{1}}", (self.shape, self.chance)
