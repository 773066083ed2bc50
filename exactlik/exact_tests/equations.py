"""Equations in the odds of a count, whose solutions are the ends of confidence sets."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from statistics import NormalDist
from typing import NamedTuple

from flint import arb

from ..distributions.counts import Count, Sums
from ..real import INFINITY, ZERO, Equation, Root, Value, compare, total
from ..real.balls import UNKNOWN
from ..real.precision import bits
from ..real.value import unnamed

_MOST_ROUGH_STEPS = 8


def rough_normal_quantile(share: arb) -> float:
    return NormalDist().inv_cdf(min(max(float(share), 1e-300), 1 - 1e-15))


class _UnknownSums:
    def tail(self, t: int, upper: bool) -> arb:
        return UNKNOWN

    def tail_slope(self, t: int) -> arb:
        return UNKNOWN


def sums_at(count: Count, odds: arb) -> Sums:
    """At any ball."""
    return count.sums_at(odds) if odds > 0 and odds.is_finite() else _UnknownSums()


class Tail(NamedTuple):
    """The event X >= k if `side` is 1, or X <= k if it is -1. If k is not possible, it lies beyond that side."""

    k: int
    side: int

    def slope(self, count: Count) -> Value:
        """The derivative of its chance in log(odds)."""
        if self._cut(count) is None:
            return ZERO
        return count.tail_slope(self.k) if self.side > 0 else -count.tail_slope(self.k + 1)

    def ball(self, count: Count, sums: Sums) -> arb:
        """Its chance, in the member of the family that has these sums."""
        cut = self._cut(count)
        return arb(int(count.is_possible(self.k))) if cut is None else sums.tail(cut, self.side > 0)

    def slope_ball(self, count: Count, sums: Sums) -> arb:
        cut = self._cut(count)
        return arb(0) if cut is None else self.side * sums.tail_slope(cut)

    def _cut(self, count: Count) -> int | None:
        """How many counts lie below the tail's boundary. None if k is past the support, or the tail holds it all."""
        if count.is_possible(self.k) and count.is_possible(self.k - self.side):
            return self.k - count.first + int(self.side < 0)
        return None

    def __str__(self) -> str:
        return f"P(X {'>=' if self.side > 0 else '<='} {self.k})"


class _InOdds(Equation):
    """An equation about some tails of the family that `count` belongs to."""

    def __init__(self, count: Count, tails: Sequence[Tail]) -> None:
        self.count, self.tails = count, tuple(tails)
        self.extra_bits = 12 + ((count.last or max(tail.k for tail in tails)) - count.first).bit_length()


class Balance(_InOdds):
    """The chances of `tails` add up to a level, or to those of other tails. It is solved in logarithms."""

    _last: tuple[arb, int, Sums, arb, arb] | None = None

    def __init__(self, count: Count, tails: Sequence[Tail], others: Sequence[Tail] = (), level: Value = ZERO) -> None:
        super().__init__(count, tails)
        self.others, self.level, self.parts = tuple(others), level, () if others else (level,)

    def _at(self, x: arb) -> tuple[Sums, arb, arb]:
        """The sums and the two sides. Newton's method asks for the value and the slope at one point."""
        if self._last is None or self._last[0] is not x or self._last[1] < bits():
            count, sums = self.count, sums_at(self.count, x)
            left = sum([tail.ball(count, sums) for tail in self.tails])
            right = sum([tail.ball(count, sums) for tail in self.others], self.level.ball())
            self._last = x, bits(), sums, left, right
        return self._last[2:]

    def ball(self, x: arb) -> arb:
        _, left, right = self._at(x)
        return (left / right).log()

    def slope(self, x: arb) -> arb:
        count, (sums, left, right) = self.count, self._at(x)
        first = sum([tail.slope_ball(count, sums) for tail in self.tails])
        second = sum([tail.slope_ball(count, sums) for tail in self.others])
        return (first / left - second / right) / x

    def guess(self, low: arb, high: arb) -> arb | None:
        """From the normal approximation, with a continuity correction."""
        k, side = self.tails[0]
        if self.others:
            return self._polished(*self.count.rough_centre(k, (self.others[0].k - k) / 2))
        if self.tails[-1].side != side:
            return None
        log_odds, variance = self.count.rough_centre(k, (self.tails[-1].k - k - side) / 2)
        z = rough_normal_quantile(self.level.ball() / len(self.tails))
        return self._polished(log_odds + side * z / math.sqrt(variance), variance)

    def _polished(self, log_odds: float, variance: float) -> arb:
        """Newton's steps in log(odds) cost far less than proved ones, of which one is then enough."""
        x = arb(log_odds).exp().mid()
        for _ in range(_MOST_ROUGH_STEPS):
            gap, slope = float(self.ball(x)), float(self.slope(x) * x)
            if not 0 < abs(gap) < 4 * abs(slope):
                break
            step = -gap / slope
            x = (x * arb(step).exp()).mid()
            if step * step * (1 + math.sqrt(variance)) < 1e-7:
                break
        return x

    def sides(self, x: Value) -> tuple[Value, Value] | None:
        if x is ZERO or x is INFINITY:
            return None
        count = self.count.with_odds(x)
        left, right = (total(count.tail_from(*tail) for tail in part) for part in (self.tails, self.others))
        return left, right + self.level

    def key(self) -> Hashable:
        return "tails", self.count.key, self.tails, self.others, self.level.key

    def describe(self) -> tuple[str, tuple[object, ...]]:
        left, right = (" + ".join(map(str, part)) for part in (self.tails, self.others))
        return f"{left} = {right or '{0}'}, as an equation in the odds", self.parts


def level_by_definition(count: Count, tails: Sequence[Tail], others: Sequence[Tail] = ()) -> Value | None:
    """The level, if the count's odds were made to solve a `Balance` of these tails. No enclosure proves that tie."""
    root = unnamed(count.odds)
    if not (isinstance(root, Root) and isinstance(balance := root.equation, Balance)):
        return None
    is_same = (balance.count.key, {*balance.tails}, {*balance.others}) == (count.key, {*tails}, {*others})
    return balance.level if is_same else None


class Turning(_InOdds):
    """The sum of the chances of two opposite tails has the derivative 0."""

    def ball(self, x: arb) -> arb:
        sums, (first, second) = sums_at(self.count, x), self.tails
        return first.slope_ball(self.count, sums) + second.slope_ball(self.count, sums)

    def sign(self, x: Value) -> int:
        slope = self.ball(x.ball())
        return 1 if slope > 0 else -1 if slope < 0 else compare(*self.sides(x))

    def sides(self, x: Value) -> tuple[Value, Value]:
        count, (first, second) = self.count.with_odds(x), self.tails
        return first.slope(count), -second.slope(count)

    def key(self) -> Hashable:
        return "turning", self.count.key, self.tails

    def describe(self) -> tuple[str, tuple[object, ...]]:
        return f"the equation for the least value of {' + '.join(map(str, self.tails))}", ()
