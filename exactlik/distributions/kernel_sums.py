"""Tails of a binomial or Poisson count at a ball of odds, for searches that need many. Use them inside `working`."""

from __future__ import annotations

from typing import NamedTuple

from flint import arb

from ..real import Exact
from ..real.balls import dyadic, magnitude
from ..real.known import Known
from ..real.precision import bits
from ..special.beta import beta_ball
from ..special.pearson import BetaKernel, GammaKernel, Pearson
from .counts import Count, Sums

_UNUSED_BITS = 8  # the density loses about as many, and callers allow for that


class _KernelSums:
    """P(T >= t) is the share of a kernel's area that lies below `point`.

    The derivative of that point in log(odds) is `point * rest`, so the slope of the tail is the density times that.
    For both families P(T = t) is the density times `point / t`.
    """

    def __init__(self, count: Count, odds: arb, point: arb, rest: arb | int) -> None:
        self.count, self.odds, self.point, self.rest = count, odds, point, rest
        self.densities: dict[int, arb] = {}
        self.near_tails: dict[int, tuple[bool, arb]] = {}

    def kernel(self, t: int) -> Pearson:
        raise NotImplementedError

    def area(self, t: int) -> arb:
        raise NotImplementedError

    def _density(self, t: int) -> arb:
        if t not in self.densities:
            self.densities[t] = self.kernel(t).value(self.point) / self.area(t)
        return self.densities[t]

    def tail_slope(self, t: int) -> arb:
        return self._density(t) * self.point * self.rest

    def tail(self, t: int, upper: bool) -> arb:
        if t not in self.near_tails:
            self.near_tails[t] = self._near_tail(t)
        is_upper, chance = self.near_tails[t]
        return chance if is_upper == upper else 1 - chance

    def _near_tail(self, t: int) -> tuple[bool, arb]:
        """Whether the smaller tail at t is the upper one, and its chance."""
        for other in (t - 1, t + 1):  # a mid-p tail needs two neighbours, which differ by one mass
            if other in self.near_tails:
                (is_upper, known), k = self.near_tails[other], min(t, other)
                mass = self._density(k) * self.point / k
                chance = known + mass if is_upper == (t < other) else known - mass
                if known / 4 < chance < 0.75:  # so neither it nor its complement has cancelled
                    return is_upper, chance
        kernel = self.kernel(t)
        side = kernel.near_side(self.point)
        chance = self._density(t) * kernel.tail_ratio(self.point, side, bits() - _UNUSED_BITS)
        if chance.is_finite():
            return side < 0, chance
        is_short = self.odds.is_exact() and abs(magnitude(self.odds)) < 200  # series are summed faster at a fraction
        member = self.count.with_odds(Exact(dyadic(self.odds)) if is_short else Known(self.odds))
        return side < 0, (member.at_least(t) if side < 0 else member.below(t)).ball()


class PoissonSums(_KernelSums):
    def __init__(self, count: Count, mean: arb) -> None:
        super().__init__(count, mean, mean, 1)

    def kernel(self, t: int) -> Pearson:
        return GammaKernel(arb(t - 1))

    def area(self, t: int) -> arb:
        return arb(t).gamma()


class _BinomialSums(_KernelSums):
    def __init__(self, count: Count, trials: int, odds: arb) -> None:
        super().__init__(count, odds, 1 / (1 + 1 / odds), 1 / (1 + odds))
        self.trials = trials

    def kernel(self, t: int) -> Pearson:
        return BetaKernel(arb(t - 1), arb(self.trials - t))

    def area(self, t: int) -> arb:
        return beta_ball(arb(t), arb(self.trials + 1 - t))


class _Failures(NamedTuple):
    """At least t successes are fewer than n + 1 - t failures, whose log odds move the other way."""

    failures: _BinomialSums

    def tail(self, t: int, upper: bool) -> arb:
        return self.failures.tail(self.failures.trials + 1 - t, not upper)

    def tail_slope(self, t: int) -> arb:
        return self.failures.tail_slope(self.failures.trials + 1 - t)


def binomial_sums(count: Count, trials: int, odds: arb) -> Sums:
    """They go through the rarer outcome, whose chance keeps its relative accuracy."""
    return _Failures(_BinomialSums(count, trials, 1 / odds)) if odds > 1 else _BinomialSums(count, trials, odds)
