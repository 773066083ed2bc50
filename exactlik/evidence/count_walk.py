"""The likelihood ratio when it depends on the data through one count, as for binomial and Poisson data."""

from __future__ import annotations

import functools

from flint import arb

from ..distributions.summable import Moments, SummableCount
from ..real import ZERO, Exact, Label, Value, log
from ..real.precision import bits
from .walks import BENCHMARK, SIZE, Chances, Walk, in_fixed_point, order_of_ratio

BASE = Label("b", "b", "The likelihood ratio from one observation that adds nothing to S")
FACTOR = Label("f", "f", "The factor by which each unit of S multiplies the likelihood ratio")
_RATIO = (
    "The likelihood of the true hypothesis over the other's (H1's over H2's, if a third variable gives the data) "
    "is b to the power n, times f to the power S, where S is {0}"
)
AT_K = Label("s1", "s_1", f"{_RATIO}. Taking logarithms gives the S at which it equals k")
AT_ONE_OVER_K = Label("s0", "s_0", f"{_RATIO}. Taking logarithms gives the S at which it equals 1/k")
_PLACES = 160
_MAX_STEPS = 400  # past this many terms, a fresh tail is quicker than the recurrence


class CountWalk(Walk):
    """L1 / L2 = base**n * factor**S, where S is the sum of n counts with the distribution `count`.

    `statistic` says in words what S counts.
    """

    def __init__(self, k: Value, base: Value, factor: Value, count: SummableCount, statistic: str) -> None:
        self.k, self.base, self.factor, self.count, self.statistic = k, base, factor, count, statistic
        self.rising = factor > 1
        self.log_base, self.log_factor = log(base), log(factor)
        # The ratio is k or 1/k where S = n * slope -+ reach.
        self.slope = -in_fixed_point(self.log_base / self.log_factor, _PLACES)
        self.reach = abs(in_fixed_point(log(k) / self.log_factor, _PLACES))
        self.is_rare = abs(self.slope) < 1 << (_PLACES - 5)
        self.least_block = 128 if self.is_rare else 32
        self.largest_search = self.largest_search if self.is_rare else 10**9

    @functools.cached_property
    def step(self) -> Moments:
        mean, variance, roughness = self.count.moments
        return Moments(self.log_base + self.log_factor * mean, self.log_factor**2 * variance, roughness)

    def cutoffs(self, n: int) -> tuple[int, int]:
        """The evidence is weak exactly when low <= S < high."""
        return self._cutoff(n, -1), self._cutoff(n, 1)

    def _cutoff(self, n: int, side: int) -> int:
        place, error = n * self.slope + side * self.reach, 2 * n + 2
        nearest = (place + error) >> _PLACES
        if (place - error - 1) >> _PLACES == nearest:
            return nearest + 1
        upwards = 1 if self.rising else -1
        level = self.k ** (side * upwards)
        order = upwards * order_of_ratio([(self.base, n), (self.factor, nearest)], level)
        return nearest if order > 0 or (order == 0 and side > 0) else nearest + 1

    def _ordered(self, few: object, weak: object, many: object) -> Chances:
        return Chances(many, weak, few) if self.rising else Chances(few, weak, many)

    def chances(self, n: int) -> Chances:
        low, high = self.cutoffs(n)
        events = f"S < {low}", f"{max(0, low)} <= S < {high}", f"S >= {high}"
        edges = self._edges(n)
        chances = self.count.sum_of(n).split(low, high)
        return self._ordered(*map(self._event, chances, events, (edges[:1], edges, edges[1:]), ("<=", "", ">=")))

    def _edges(self, n: int) -> tuple[Value, Value]:
        """The real S at which the ratio is 1/k and k, the smaller first."""
        k, size = self.k.named(BENCHMARK), Exact(n).named(SIZE)
        base, factor = self.base.named(BASE), self.factor.named(FACTOR)
        ends = [
            ((side * log(k) - size * log(base)) / log(factor)).named(label, self.statistic)
            for side, label in ((-1, AT_ONE_OVER_K), (1, AT_K))
        ]
        return (ends[0], ends[1]) if self.rising else (ends[1], ends[0])

    def _event(self, chance: Value, event: str, edges: tuple[Value, ...], relation: str) -> Value:
        """The chance, named so that a derivation shows the ratio and the inequality that gives the cut-offs."""
        if chance is ZERO:
            return chance
        latex = event.replace("<=", r"\le").replace(">=", r"\ge")
        if not relation:
            meaning = f"The evidence is weak when S lies strictly between {{0}} and {{1}}, that is when {event}"
        else:
            meaning = f"The evidence is that strong when S {relation} {{0}}, that is when {event}"
        return chance.named(Label(f"P({event})", f"P({latex})", meaning), *edges)

    @functools.cached_property
    def _tails(self) -> dict[int, tuple[MovingTail, MovingTail]]:
        return {}

    def at(self, n: int) -> Chances:
        if bits() not in self._tails:
            self._tails[bits()] = MovingTail(self.count), MovingTail(self.count)
        (low, high), (lower, upper) = self.cutoffs(n), self._tails[bits()]
        return self._from_upper_tails(lower.at(n, low), upper.at(n, high))

    def _from_upper_tails(self, from_low: arb, from_high: arb) -> Chances:
        return self._ordered(1 - from_low, from_low - from_high, from_high)

    def over(self, start: int, stop: int) -> Chances:
        found = super().over(start, stop)
        if not self.is_rare or found.weak.rad() * 50 < found.weak.mid():
            return found
        # S only grows with n, and the cutoffs move one way: for rare events that bounds more tightly.
        tails = [
            self.count.sum_of(start)
            .at_least(max(ends))
            .ball()
            .union(self.count.sum_of(stop).at_least(min(ends)).ball())
            for ends in zip(self.cutoffs(start), self.cutoffs(stop))
        ]
        return Chances(*map(arb.intersection, found, self._from_upper_tails(*tails)))


class MovingTail:
    """P(S >= cutoff), carried from one n to the next in a few operations."""

    def __init__(self, count: SummableCount) -> None:
        self.count, self.odds, self.mass_at_zero = count, count.odds.ball(), count.mass_at_zero.ball()
        self.n = self.cutoff = 0  # n = 0 means that there is nothing to carry
        self.tail = self.mass = arb(0)  # mass is P(S = cutoff)
        self.jumps, self.rest = self._jumps()

    def _jumps(self) -> tuple[list[arb], arb]:
        """P(X >= 1), P(X >= 2), ... while they matter, and a ball for what the others can add."""
        jumps: list[arb] = []
        mass, tail, tiny = self.mass_at_zero, 1 - self.mass_at_zero, arb((1, 24 - bits()))
        while self.count.reaches(1, len(jumps) + 1):
            if tail < tiny or len(jumps) >= _MAX_STEPS:
                return jumps, tail.union(0)
            jumps.append(tail)
            mass /= self.count.down(1, len(jumps), self.odds)
            tail -= mass
        return jumps, arb(0)

    def at(self, n: int, cutoff: int) -> arb:
        count = self.count
        if cutoff <= 0 or not count.reaches(n, cutoff):
            return arb(cutoff <= 0)
        if len(self.jumps) >= _MAX_STEPS:
            return count.sum_of(n).at_least(cutoff).ball()
        steps = (n - self.n) * (len(self.jumps) + 1) + abs(cutoff - self.cutoff)
        if not 0 < self.n <= n or steps > _MAX_STEPS:
            self.n, self.cutoff, self.tail = n, cutoff, count.sum_of(n).at_least(cutoff).ball()
            self.mass = self.tail - count.sum_of(n).at_least(cutoff + 1).ball()
        while self.n < n:
            self._observe()
        while self.cutoff < cutoff:
            self.cutoff += 1
            self.tail -= self.mass
            self.mass /= count.down(n, self.cutoff, self.odds)
        while self.cutoff > cutoff:
            self.mass *= count.down(n, self.cutoff, self.odds)
            self.tail += self.mass
            self.cutoff -= 1
        return self.tail

    def _observe(self) -> None:
        """One more observation lifts S from cutoff - j to the cutoff or beyond with chance P(X >= j)."""
        mass, tail = self.mass, self.tail if self.rest.is_zero() else self.tail + self.rest
        for place, jump in zip(range(self.cutoff, 0, -1), self.jumps):
            mass *= self.count.down(self.n, place, self.odds)
            tail += mass * jump
        self.tail, self.mass = tail, self.mass * self.mass_at_zero * self.count.grown(self.n, self.cutoff)
        self.n += 1
