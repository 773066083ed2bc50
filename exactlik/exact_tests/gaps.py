"""Sterne's and Blaker's confidence sets, with every gap.

Take the odds above those at which the observed count x is central; below is the mirror image. There are edges
e(1) < e(2) < ... such that the p-value is 1 up to e(1), and on the stretch e(d - 1) < odds <= e(d) it is

    g(d) = P(X <= x) + P(X >= x + d).

Two facts find every point at which it crosses alpha.

1. The first term falls with the odds and the second rises. So over a run of stretches the p-value lies between the sums
   of their least and of their greatest values, and a run that is clear of alpha needs no closer look.
2. In one stretch g falls and then rises, strictly, and either part may be absent. For 1 - g = P(x < X < x + d), and
   1 - g - c has the sign of a power series in the odds whose coefficients change sign twice. By Descartes' rule g takes
   no value more than twice, counting multiplicity, and it tends to 1 at both ends of the line.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from flint import arb

from ..caching import Caching, remembered
from ..distributions.counts import Sums
from ..real import HALF, INFINITY, ONE, ZERO, Label, Root, Value, compare, spend, total
from .equations import Balance, Tail, Turning, rough_normal_quantile, sums_at
from .parameters import Parameter

EQUALLY_PROBABLE = Label(
    "r", "r", "The odds at which the counts {0} and {1} are equally probable, and the p-value jumps"
)


class _Side(Caching):
    """The part of a set above the centre (`side` = 1) or below it (-1). Use it inside `working`."""

    def __init__(self, parameter: Parameter, observed: int, alpha: Value, side: int) -> None:
        self.parameter, self.count, self.observed = parameter, parameter.count, observed
        self.alpha, self.side, self.near = alpha, side, Tail(observed, -side)

    def far(self, d: int) -> Tail:
        return Tail(self.observed + self.side * d, self.side)

    def find_edge(self, d: int) -> Value:
        """The odds past which the count at distance d leaves the p-value."""
        raise NotImplementedError

    def is_out_past(self, d: int) -> bool:
        """True is a proof that the p-value is at most alpha at all odds past edge d."""
        raise NotImplementedError

    @remembered
    def edge(self, d: int) -> Value:
        return self.find_edge(d)

    @remembered
    def sums(self, d: int) -> Sums:
        return sums_at(self.count, self.edge(d).ball())

    def ball(self, tail: Tail, d: int) -> arb:
        """The tail's chance at edge d."""
        return tail.ball(self.count, self.sums(d))

    def against_alpha(self, tails: Sequence[Tail], d: int) -> int:
        """-1, 0 or 1 as the chances of the tails at edge d add up to less than alpha, to alpha or to more."""
        return self._against_alpha_at(tails, self.edge(d), self.sums(d))

    def _against_alpha_at(self, tails: Sequence[Tail], odds: Value, sums: Sums) -> int:
        gap = sum(tail.ball(self.count, sums) for tail in tails) - self.alpha.ball()
        if gap > 0 or gap < 0:
            return 1 if gap > 0 else -1
        count = self.count.with_odds(odds)
        return compare(total(count.tail_from(*tail) for tail in tails), self.alpha)

    def ends(self) -> list[Value]:
        """The values of the parameter at which the set stops and starts again, going outwards. It ends with a stop."""
        count, limit = self.count, self.count.last if self.side > 0 else self.count.first
        most = None if limit is None else abs(limit - self.observed)
        if most == 0:
            return [self.parameter.at(INFINITY if self.side > 0 else ZERO)]
        spread = count.rough_centre(self.observed, 0)[1] ** 0.5
        d = 1 + int(-2 * rough_normal_quantile(self.alpha.ball() / 2) * spread)  # x and x + d flank the mean
        while (most is None or d < most) and not self.is_out_past(d):
            d += 1 + d // 8
        d = d if most is None else min(d, most)
        if d == most and self.against_alpha([self.near], d) > 0:  # past the last edge only the near tail is left
            return [self.parameter.limit(self.near, self.alpha)]
        runs, length = [], 1
        while d > 1 and not self.ball(self.near, d) > self.alpha.ball():  # the p-value is at least the near tail
            runs.append((max(2, d - length + 1), d))
            d, length = max(1, d - length), 2 * length
        ends = [self.edge(d)]
        for start, stop in itertools.chain.from_iterable(itertools.starmap(self.kept, reversed(runs))):
            ends = [*ends[:-1], stop] if start is ends[-1] else [*ends, start, stop]
        return [self.parameter.at(end) for end in ends]

    def kept(self, first: int, last: int) -> Iterator[tuple[Value, Value]]:
        """The intervals of the set within stretches `first` to `last`, going outwards. This is fact 1."""
        spend()
        alpha, inner = self.alpha.ball(), first - 1
        if self.is_out_past(inner):
            return
        if self.ball(self.near, last) + self.ball(self.far(last), inner) > alpha:
            yield self.edge(inner), self.edge(last)
        elif self.ball(self.near, inner) + self.ball(self.far(first), last) < alpha:
            return
        elif first == last:
            yield from self.kept_in_stretch(first)
        else:
            middle = (first + last) // 2
            yield from self.kept(first, middle)
            yield from self.kept(middle + 1, last)

    def kept_in_stretch(self, d: int) -> Iterator[tuple[Value, Value]]:
        """This is fact 2."""
        tails, start, stop = (self.near, self.far(d)), self.edge(d - 1), self.edge(d)
        at_start, at_stop = self.against_alpha(tails, d - 1), self.against_alpha(tails, d)
        if at_start <= 0 and at_stop <= 0:
            return
        dip = start if at_start < 0 else stop if at_stop < 0 else self.dip(tails, start, stop)
        if dip is None:
            yield start, stop
            return
        crossing = Balance(self.count, tails, level=self.alpha)
        if at_start > 0:
            yield start, self.root(crossing, start, dip, rises_outwards=False)
        if at_stop > 0:
            yield self.root(crossing, dip, stop, rises_outwards=True), stop

    def dip(self, tails: tuple[Tail, Tail], start: Value, stop: Value) -> Value | None:
        """Odds inside the stretch at which g < alpha, if there are any, given that g >= alpha at its ends.

        g can turn exactly at an end, as it always does for a Poisson count under Sterne's rule, and no enclosure shows
        that. So the turn is sought in a wider bracket. If g < alpha there, it is at neither end.
        """
        turning, (low, high) = Turning(self.count, tails), (start, stop) if self.side > 0 else (stop, start)
        margin = 1 + (high / low - 1) / 16
        before, after = low / margin, high * margin
        if turning.sign(after) <= 0 or turning.sign(before) >= 0:
            return None
        lowest = Root(turning, before, after, rising=True)
        is_below = self._against_alpha_at(tails, lowest, sums_at(self.count, lowest.ball())) < 0
        return lowest if is_below and low < lowest < high else None

    def root(self, equation: Balance, inner: Value, outer: Value, rises_outwards: bool) -> Value:
        if self.side > 0:
            return Root(equation, inner, outer, rises_outwards)
        return Root(equation, outer, inner, not rises_outwards)


class SterneSide(_Side):
    """At edge d the counts x and x + d are equally probable. Strict log-concavity puts the edges in order."""

    def find_edge(self, d: int) -> Value:
        low, high = sorted((self.observed, self.far(d).k))
        return (self.count.weight_ratio(low, high) ** (ONE / d)).named(EQUALLY_PROBABLE, low, high)

    def is_out_past(self, d: int) -> bool:
        """Past edge d the count m = x + h, for 0 < h <= d, lies before the far tail, which starts at some j.

        By log-concavity P(j + s) / P(m + s) <= P(j) / P(m) for s >= 0, and P(j) <= P(x). So the far tail is at most
        P(x) / P(m) = (e(h) / odds)**h. That falls outwards, as the near tail does.
        """
        h = (d + 1) // 2
        far, alpha = (self.edge(h).ball() / self.edge(d).ball()) ** (self.side * h), self.alpha.ball()
        return bool(far < alpha and far + self.ball(self.near, d) < alpha)


class BlakerSide(_Side):
    """At edge d the tail from x + d equals the near tail. One rises and the other falls, so the edges are in order."""

    def find_edge(self, d: int) -> Value:
        return Root(Balance(self.count, [self.far(d)], [self.near]), ZERO, INFINITY, rising=self.side > 0)

    def against_alpha(self, tails: Sequence[Tail], d: int) -> int:
        if d == 1 and len(tails) == 1:  # the near tail equals its complement there, which no enclosure could prove
            return compare(HALF, self.alpha)
        return super().against_alpha(tails, d)

    def is_out_past(self, d: int) -> bool:
        """The p-value is at most twice the near tail, which falls outwards."""
        return bool(2 * self.ball(self.near, d) < self.alpha.ball())
