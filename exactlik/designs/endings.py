"""The chances of the ways in which a trial with normal data can end, as Values."""

from __future__ import annotations

import bisect
import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from flint import arb

from ..caching import Caching
from ..errors import Reason, Undecided
from ..real import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Exact,
    Label,
    Region,
    Value,
    budget,
    compare,
    normal_cdf,
    sqrt,
    total,
    working,
)
from ..real.arithmetic import is_exactly
from ..real.balls import magnitude
from ..real.extremes import maximum, minimum
from ..real.precision import bits
from .callbacks import EVERY_POINT
from .gaussian_walk import BallRule, Ends, HalfwayRule, Look

Bands = Mapping[int, Ends]  # by sample size, up to the look at which every trial has ended
WHOLE_LINE = (MINUS_INFINITY, INFINITY)
_MOST_DEPTH = 10**7
_MOST_SHOWN = 8  # looks in a derivation
_PROOF = ", with the trapezoid rule, whose error is bounded by Poisson's summation formula"
_RECURSION = (
    "summed over the looks by recursive integration: at each look the density of the sum is cut to the band, and what "
    "is left is convolved with the normal density of the next observations"
)


class Walk(Caching):
    """The looks, and the mean of one observation in units of its sd. It keeps its best pass."""

    _pass: HalfwayRule[Any] | None = None

    def __init__(self, looks: Sequence[Look], drift: Value) -> None:
        self.looks, self.drift = looks, drift

    def _rule(self, accuracy: int, depth: int) -> HalfwayRule[Any]:
        """In floats, if they lose no more than the guard bits absorb and the work repays loading numpy."""
        sizes = [0, *[look.n for look in self.looks]]
        is_long = len(sizes) * sizes[-1] > 200 * min(map(operator.sub, sizes[1:], sizes))
        if is_long and accuracy + len(sizes).bit_length() <= 57 and depth <= 350 and sizes[-1] <= 2**30:
            from .float_walk import FloatRule

            return FloatRule(self.looks, self.drift, accuracy, depth)
        return BallRule(self.looks, self.drift, accuracy, depth)

    def mean(self, scores: Mapping[int, int]) -> arb:
        """As `HalfwayRule.mean`, to the working precision. The smaller it is, the further the lattices must reach."""
        goal, size = bits(), max(scores.values()).bit_length()
        depth = goal + 4
        while True:
            if (best := self._pass) is None or best.accuracy < goal or best.depth < depth:
                best = self._pass = self._rule(goal, depth)
            with working(goal + 16):
                found = best.mean(scores)
            if not found.is_finite():
                return found
            if found > 0:
                depth = goal + size - magnitude(found.lower())
                if depth <= best.depth + 6:  # the guard bits absorb so small a shortfall
                    return found
            elif found.rad() > arb((1, size + 16 - best.depth)):  # the ends are too rough; depth will not help
                return found
            else:
                depth = 3 * best.depth
            if depth > _MOST_DEPTH:
                raise Undecided("the chance is too small to find its leading digits", reason=Reason.SIZE)


class Endings:
    """A trial that ends at n counts if z is then in `counted[n]`. `drift` is the mean over the sd."""

    def __init__(self, bands: Bands, counted: Mapping[int, Region], drift: Value) -> None:
        self.bands, self.counted, self.last = bands, counted, max(bands)
        sizes = [n for n in bands if self._ending_in(n, EVERY_POINT)]
        looks = [Look(n, bands[n], self._ending_in(n, counted[n])) for n in sizes]
        while looks and not looks[-1].targets:
            looks.pop()
        self.walk = Walk(looks, drift)

    def _ending_in(self, n: int, region: Region) -> list[Ends]:
        low, high = self.bands[n]
        sides = [WHOLE_LINE] if n == self.last else [(MINUS_INFINITY, low), (high, INFINITY)]
        return [shared for side in sides for ends in region.intervals for shared in _shared(side, ends)]

    def chance(self, by: int | None = None) -> Value:
        """The chance of ending so as to count, with no more than `by` observations if that is given."""
        by = self.last if by is None else by
        if by >= self.last and not any(self._ending_in(n, ~self.counted[n]) for n in self.bands):
            return ONE
        return _mean(self.walk, range(bisect.bisect(self.walk.looks, by, key=lambda look: look.n)))

    def mean_size(self) -> Value:
        """The expected size, where every ending counts."""
        looks = self.walk.looks
        return Exact(self.last) if len(looks) == 1 else _mean(self.walk, range(len(looks)), by_size=True)


def _order(left: Value, right: Value) -> int | None:
    """None for a tie that resists a short attempt at proof. An interval's end often falls on the band's."""
    with budget(extra_bits=1), working(), suppress(Undecided):
        return compare(left, right)
    return None


def _inner(first: Value, second: Value, direction: int) -> Value:
    """The greater of two ends, or with direction -1 the lesser."""
    if (order := _order(first, second)) is None:
        return (maximum if direction > 0 else minimum)([first, second])
    return second if order == -direction else first


def _shared(first: Ends, second: Ends) -> Iterator[Ends]:
    """The overlap, unless it is proved to have no length. Its ends are never reversed."""
    orders = {_order(first[0], second[1]), _order(second[0], first[1]), _order(*first), _order(*second)}
    if orders.isdisjoint((0, 1)):
        low, high = _inner(first[0], second[0], 1), _inner(first[1], second[1], -1)
        yield low, maximum([low, high]) if None in orders else high


def _mean(walk: Walk, indices: range, by_size: bool = False) -> Value:
    last = next((index for index in reversed(indices) if walk.looks[index].targets), None)
    if last is None:
        return ZERO
    if last == 0:
        first = walk.looks[0]
        centre = ZERO if is_exactly(walk.drift, 0) else walk.drift * sqrt(Exact(first.n))
        return (first.n if by_size else 1) * total(_normal_chance(ends, centre) for ends in first.targets)
    return EndingMean(walk, indices, by_size)


def _normal_chance(ends: Sequence[Value], centre: Value) -> Value:
    low, high = ends
    if low.is_infinite():
        return ONE if high.is_infinite() else normal_cdf(high - centre)
    if high.is_infinite():
        return normal_cdf(centre - low)
    if _order(low, centre) == 1:  # the upper tails do not cancel
        return normal_cdf(centre - low) - normal_cdf(centre - high)
    return normal_cdf(high - centre) - normal_cdf(low - centre)


class EndingMean(Value):
    """The sum over some looks of the chance of ending there so as to count; `by_size`, each times the look's size."""

    def __init__(self, walk: Walk, indices: range, by_size: bool) -> None:
        self.walk, self.indices, self.by_size = walk, indices, by_size
        self.method = (_RECURSION if len(indices) > _MOST_SHOWN else "found by recursive integration") + _PROOF

    @property
    def scores(self) -> dict[int, int]:
        looks = self.walk.looks
        return {index: looks[index].n if self.by_size else 1 for index in self.indices if looks[index].targets}

    def _enclose(self) -> arb:
        return self.walk.mean(self.scores)

    def written_out(self) -> Value | None:
        if not 1 < len(self.indices) <= _MOST_SHOWN:
            return None
        return total(score * self._term(index) for index, score in self.scores.items())

    def _term(self, index: int) -> Value:
        look = self.walk.looks[index]
        going = ", having stayed inside the band at the looks before" if index else ""
        label = Label(f"p{index + 1}", f"p_{{{index + 1}}}", "The chance of ending at n = {0} with z in {1}" + going)
        targets = " U ".join(f"({low:.6g}, {high:.6g})" for low, high in look.targets)
        return _mean(self.walk, range(index, index + 1)).named(label, look.n, targets)
