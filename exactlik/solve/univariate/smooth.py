"""`SmoothFunction`: a function of one variable on an interval where it is smooth."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Hashable, Iterator
from contextlib import suppress

import sympy
from flint import arb
from sympy import Symbol

from ...caching import Caching
from ...enclosure.taylor import RangeEnclosure, range_enclosure
from ...errors import Undecided
from ...expr.algebra import derivative, evaluate, fix
from ...expr.nodes import Node, Undefined, exponent_of, factors, value_of
from ...expr.polynomial import as_ratio, real_roots, strictly_between
from ...expr.program import BALLS, At, program
from ...expr.zeros import exact_zeros
from ...limits import MAX_ROOT_DEGREE
from ...real import INFINITY, ZERO, Equation, Exact, Label, Piece, Root, Value, compare, exp, log, working
from ...real.box import Edge, point_between, precision_for
from ...real.comparison import distinct_sorted
from ..ranges import open_interval
from ..suprema import Best, LocalSupremum, Supremum, flat
from .antiderivatives import integral_of_any
from .critical_points import CriticalPointSearch

STATIONARY = Label.candidate("the value at the stationary point {0} = {1}")
BOUNDARY = Label.candidate("the value at the boundary {0} = {1}")


def passes(order: int, strict: bool) -> bool:
    """Whether f > level, or f >= level if not strict, given the sign of f - level."""
    return order > 0 if strict else order >= 0


class SmoothFunction(Caching):
    """The general case. A kernel overrides what it knows in closed form."""

    def __init__(self, f: Node, x: Symbol) -> None:
        self.f, self.x = f, x

    @functools.cached_property
    def _range_enclosure(self) -> RangeEnclosure:
        return range_enclosure(self.f, (self.x,))

    def inside(self, point: Value) -> Value:
        """The value at a point where f is smooth."""
        return At(self.f, {self.x: point}) if not self.f.has_symbols else evaluate(self.f, {self.x: point})

    def limit(self, end: Value, other_end: Value) -> Value:
        """The limit at one end of an interval, from within."""
        if not end.is_infinite():
            with suppress(Undefined):
                return value_of(fix(self.f, {self.x: end}, _vanishing_at(end, self.x)))
        self._require_numbers(end, other_end)
        if (key := (end.key, other_end.key)) not in self._limits:
            self._limits[key] = self._limit_by_expansions(end, other_end)
        return self._limits[key]

    @functools.cached_property
    def _limits(self) -> dict[Hashable, Value]:
        """A supremum and each level set ask for the same ones, which take seconds with a thousand factors."""
        return {}

    def _limit_by_expansions(self, end: Value, other_end: Value) -> Value:
        above = end < other_end
        edge = Edge(end, other_end, high_is_end=False) if above else Edge(other_end, end, low_is_end=False)
        for order, leap in ((1, 6), (1, 12), (3, 24), (6, 100)):
            for _ in range(64):
                with working(precision_for((edge,), 64 + leap)):
                    edge = edge.halves(leap)[0 if above else 1]
                    if edge.neighbourhood():
                        break
            with working(precision_for((edge,), 64)):
                if (found := self._limit_in(edge, order)) is not None:
                    return found
        raise Undecided(f"the limit as {self.x} approaches {end} could not be found")

    def _limit_in(self, edge: Edge, order: int) -> Value | None:
        enclosure = self._range_enclosure
        logarithm = (
            enclosure.expansion(enclosure.objective_program, (edge,), 0, order) if enclosure.logarithmic else None
        )
        if logarithm is not None and logarithm.gauge.trend > 0 and logarithm.amplitude().sign < 0:
            return ZERO
        expansion = enclosure.expansion(enclosure.values, (edge,), 0, order)
        if expansion is not None and (found := expansion.limit()) is not None:
            return found
        if logarithm is not None and (found := logarithm.limit()) is not None:
            size = INFINITY if found.is_infinite() else exp(found)
            return size * self.inside(point_between(edge.low, edge.high)).sign()
        return None

    def _require_numbers(self, *values: Value) -> None:
        if self.f.has_symbols or any(value.free_symbols for value in values):
            raise Undecided("there is no closed form for this function while symbols are free")

    def integral(self, low: Value, high: Value) -> Value:
        return integral_of_any(self.f, self.x, low, high)

    @functools.cached_property
    def _exact_critical_points(self) -> list[Value] | None:
        """Every point where f may have an extremum, if algebra finds them all."""
        enclosure = self._range_enclosure
        found = exact_zeros(enclosure.gradient[0], self.x)
        for base, exponent in factors(self.f)[1].items() if enclosure.logarithmic and found is not None else ():
            if exponent_of(base) is None and (type(exponent) is not Exact or exponent.number > 0):
                if (more := exact_zeros(base, self.x)) is None:
                    return None
                found = [*found, *more]  # type: ignore[misc]
        return found

    def critical_points(self, low: Value, high: Value, floor: Value, ceiling: Value = INFINITY) -> list[Value]:
        """Cuts between which f passes each level in [floor, ceiling] at most once."""
        if self._exact_critical_points is not None:
            return distinct_sorted(strictly_between(self._exact_critical_points, low, high))
        self._require_numbers(low, high, floor)
        return CriticalPointSearch(self._range_enclosure, low, high).between(floor, ceiling)

    def maximise(self, low: Value, high: Value) -> Supremum:
        """The supremum of f, which is not negative, over the open interval."""
        ends = (low, high), (high, low)
        if self._exact_critical_points is not None:
            points = self.critical_points(low, high, ZERO)
            if not points and self._is_flat_at(middle := point_between(low, high)):
                return flat(self.inside(middle), self.x, low, high)
            limits = [self.limit(*end) for end in ends]
        else:
            self._require_numbers(low, high)
            limits = [self._limit_if_any(*end) for end in ends]  # type: ignore[misc]
            points = CriticalPointSearch(self._range_enclosure, low, high).highest(limits)
        local_suprema = [self.local_supremum(point, self.inside(point), STATIONARY) for point in points]
        local_suprema += [
            self.local_supremum(end, found, BOUNDARY) for (end, _), found in zip(ends, limits) if found is not None
        ]
        return Best(local_suprema)

    def _is_flat_at(self, point: Value) -> bool:
        """Where the derivative has no isolated zero, one zero makes the analytic function constant."""
        if self._range_enclosure.logarithmic and self.inside(point).sign() == 0:  # else it is a critical point
            return True
        slope = self._range_enclosure.gradient[0]
        symbolic = slope.has_symbols or point.free_symbols
        return (evaluate(slope, {self.x: point}) if symbolic else At(slope, {self.x: point})).sign() == 0

    def _limit_if_any(self, end: Value, other_end: Value) -> Value | None:
        with suppress(Undecided):
            return self.limit(end, other_end)
        return None

    def local_supremum(self, point: Value, value: Value, label: Label, *details: object) -> LocalSupremum:
        where = {self.x: Piece(point, point)}
        return LocalSupremum(value.named(label, self.x, point, *details), where, is_limit=label is not STATIONARY)

    def crossing(self, low: Value, high: Value, level: Value, rising: bool) -> Value:
        """The one point between low and high where f passes the level."""
        self._require_numbers(low, high, level)
        return Root(Crossing(self, level), low, high, rising)

    def solved(self, level: Value, rising: bool) -> Value | None:
        """That point as a formula, where one is known. With numbers a `Root` is quicker, and keeps its digits."""
        return None

    def orders(self, low: Value, high: Value, level: Value) -> Iterator[tuple[Value, int]]:
        """The ends, critical points and crossings in order, each with the sign of f - level there."""
        points = [low, *self.critical_points(low, high, level, level), high]
        values = [self.limit(low, high), *map(self.inside, points[1:-1]), self.limit(high, low)]
        signs = [compare(value, level) for value in values]
        for (start, before), (end, after) in itertools.pairwise(zip(points, signs)):
            yield start, before
            if before * after < 0:
                yield self.crossing(start, end, level, after > 0), 0
        yield high, signs[-1]

    def above(self, low: Value, high: Value, level: Value, strict: bool) -> list[Piece]:
        """Where f is above the level in the open interval, as touching pieces in order."""
        pieces = []
        for (start, before), (end, after) in itertools.pairwise(self.orders(low, high, level)):
            if start is not low and passes(before, strict):
                pieces.append(Piece(start, start))
            if before + after > 0 or (before == after == 0 and not strict):
                pieces.append(open_interval(start, end))
        return pieces

    # What a `Crossing` solves. Kernels give quicker versions of these.

    def target(self, level: Value) -> Value | None:
        """The level on the scale of `height`, or None to solve f = level as it stands."""
        return log(level) if self._range_enclosure.logarithmic and level > 0 else None

    def height(self, x: arb) -> arb:
        return self._range_enclosure.objective_program.run(BALLS, x)[0]

    def slope(self, x: arb) -> arb:
        return program(self._range_enclosure.gradient, (self.x,)).run(BALLS, x)[0]

    def lost_bits(self) -> int:
        return self._range_enclosure.values.lost_bits

    def guess(self, target: float, rising: bool) -> float | None:
        return None


def _vanishing_at(point: Value, x: Symbol) -> list[Node]:
    """The function of which the point was found as a zero. No enclosure could show that it vanishes there."""
    if isinstance(point, Root) and isinstance(found := point.equation, Crossing) and found.curve.x == x:
        return [found.curve.f - found.level]
    return []


class Crossing(Equation):
    """f(x) = level."""

    def __init__(self, curve: SmoothFunction, level: Value, rising: bool = True) -> None:
        self.curve, self.level, self.rising = curve, level, rising
        self.target = curve.target(level)
        self.parts = (level,)
        self.extra_bits = curve.lost_bits()

    def ball(self, x: arb) -> arb:
        if self.target is None:
            return self.curve._range_enclosure.values.run(BALLS, x)[0] - self.level.ball()
        return self.curve.height(x) - self.target.ball()

    def slope(self, x: arb) -> arb:
        if self.target is None:
            return program((derivative(self.curve.f, self.curve.x),), (self.curve.x,)).run(BALLS, x)[0]
        return self.curve.slope(x)

    def guess(self, low: arb, high: arb) -> float | None:
        with suppress(ArithmeticError, ValueError):
            return None if self.target is None else self.curve.guess(float(self.target.ball()), self.rising)
        return None

    def sides(self, x: Value) -> tuple[Value, Value]:
        return evaluate(self.curve.f, {self.curve.x: x}), self.level

    def closed_form(self, root: Root) -> sympy.Expr | None:
        ratio = as_ratio(self.curve.f, MAX_ROOT_DEGREE)
        if ratio is None or (level := self.level.rational()) is None:
            solved = self.curve.solved(self.level, self.rising)
            return None if solved is None else solved.exact
        (found,) = strictly_between(real_roots(ratio[0] - level * ratio[1]), root.low, root.high)
        return found.exact

    def key(self) -> Hashable:
        return self.curve.f, self.level.key

    def describe(self) -> tuple[str, tuple[object, ...]]:
        return "{0} = {1}", (self.curve.f, self.level)
