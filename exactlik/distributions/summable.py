"""The binomial, Poisson and negative binomial counts, whose sums over observations stay in the family."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable
from typing import NamedTuple

from flint import arb

from ..real import (
    HALF,
    INFINITY,
    ONE,
    ZERO,
    Exact,
    Value,
    binomial,
    exp,
    gamma,
)
from ..real.value import Alias, Power, Product, unnamed
from ..special.gamma import gamma_chance
from ..special.quantiles import beta_tail
from ..validation import as_count
from .counts import Count, Sums
from .kernel_sums import PoissonSums, binomial_sums

_MOST_SPELLED = 40  # trials, up to which a derivation shows a binomial coefficient as a number


class Moments(NamedTuple):
    """Of one observation. By Berry-Esseen, a sum of n is within C * sqrt(roughness / n) of a normal variable.

    The kurtosis will do as `roughness`, by Cauchy-Schwarz. An infinitely divisible observation is a sum of
    arbitrarily many small ones, and then its excess kurtosis will do.
    """

    mean: Value
    variance: Value
    roughness: Value


class SummableCount(Count):
    """A count from 0 whose sum S over n independent observations stays in the family."""

    def sum_of(self, n: int) -> Count:
        raise NotImplementedError

    @functools.cached_property
    def mass_at_zero(self) -> Value:
        raise NotImplementedError

    @functools.cached_property
    def moments(self) -> Moments:
        raise NotImplementedError

    def down(self, n: int, k: int, odds: arb) -> arb:
        """P(S = k - 1) / P(S = k), given the ball of `odds`."""
        raise NotImplementedError

    def grown(self, n: int, k: int) -> arb:
        """P(S = k) with n + 1 observations, over `mass_at_zero` times the same with n."""
        raise NotImplementedError

    def reaches(self, n: int, k: int) -> bool:
        """Whether S can be as large as k."""
        return self.last is None or k <= n * self.last


class Chance(Alias):
    """odds / (1 + odds). It keeps the odds, so that a tie that defines them is seen."""

    def __init__(self, odds: Value) -> None:
        self.odds, self.parts = odds, (odds / (1 + odds),)

    @property
    def target(self) -> Value:
        return self.parts[0]

    def _enclose(self) -> arb:
        odds = self.odds.ball()
        return 1 / (1 + 1 / odds) if odds > 0 else self.target.ball()

    def _find_key(self) -> Hashable:
        return self.target.key


def chance_of(odds: Value) -> Value:
    return odds / (1 + odds) if type(odds) is Exact else Chance(odds)


def odds_of(chance: Value) -> Value:
    return plain.odds if type(plain := unnamed(chance)) is Chance else chance / (1 - chance)


class BinomialCount(SummableCount):
    """The successes in some trials, for 0 < p < 1."""

    def __init__(self, trials: int, p: Value) -> None:
        self.trials, self.last, self.p = trials, trials, p

    @functools.cached_property
    def odds(self) -> Value:  # type: ignore[override]
        return odds_of(self.p)

    def factorials(self, k: int) -> tuple[list[int], list[int]]:
        return [], [k, self.trials - k]

    @functools.cached_property
    def mean(self) -> Value:
        return self.trials * self.p

    def is_symmetric(self) -> bool:
        return unnamed(self.p).key == HALF.key

    def _tail(self, k: int, upper: bool) -> Value:
        return beta_tail(Exact(k), Exact(self.trials - k + 1), self.p, upper=not upper)

    def term(self, k: int) -> Value:
        n = self.trials
        ways = Exact(math.comb(n, k)) if n <= _MOST_SPELLED else binomial(Exact(n), Exact(k))
        if self.is_symmetric():
            return ways
        return Product(ways, Power(self.p, Exact(k)), Power(1 - self.p, Exact(n - k)))  # the powers are left undone

    @property
    def total(self) -> Value:
        return Exact(2) ** self.trials if self.is_symmetric() else ONE

    def with_odds(self, odds: Value) -> Count:
        return BinomialCount(self.trials, chance_of(odds))

    @property
    def key(self) -> Hashable:
        return "binomial", self.trials

    def sums_at(self, odds: arb) -> Sums:
        return binomial_sums(self, self.trials, odds)

    def tail_slope(self, k: int) -> Value:
        return k * self.term(k) / self.total * (1 - self.p)

    def rough_centre(self, k: int, offset: float) -> tuple[float, float]:
        successes, failures = max(k + offset, 0.3), max(self.trials - k - offset, 0.3)
        return math.log(successes / failures), 1 / (1 / successes + 1 / failures)

    def sum_of(self, n: int) -> Count:
        return BinomialCount(n * self.trials, self.p)

    @functools.cached_property
    def mass_at_zero(self) -> Value:
        return (1 - self.p) ** self.trials

    @functools.cached_property
    def moments(self) -> Moments:
        p, q = self.p, 1 - self.p
        variance = self.mean * q
        return Moments(self.mean, variance, (p**2 + q**2) ** 2 / variance)  # trial by trial

    def down(self, n: int, k: int, odds: arb) -> arb:
        return k / (odds * (n * self.trials - k + 1))

    def grown(self, n: int, k: int) -> arb:
        if self.trials == 1:
            return arb(n + 1) / (n + 1 - k)
        start = arb(n * self.trials + 1)
        return start.rising(self.trials) / (start - k).rising(self.trials)


class PoissonCount(SummableCount):
    def __init__(self, mean: Value) -> None:
        self.odds = self.mean = mean

    def factorials(self, k: int) -> tuple[list[int], list[int]]:
        return [], [k]

    def _tail(self, k: int, upper: bool) -> Value:
        return gamma_chance(Exact(k), *((ZERO, self.mean) if upper else (self.mean, INFINITY)))

    def term(self, k: int) -> Value:
        return self.mean**k / gamma(Exact(k + 1))

    @property
    def total(self) -> Value:
        return exp(self.mean)

    def with_odds(self, odds: Value) -> Count:
        return PoissonCount(odds)

    @property
    def key(self) -> Hashable:
        return "poisson"

    def sums_at(self, odds: arb) -> Sums:
        return PoissonSums(self, odds)

    def tail_slope(self, k: int) -> Value:
        return k * self.term(k) / self.total

    def rough_centre(self, k: int, offset: float) -> tuple[float, float]:
        mean = max(k + offset, 0.3)
        return math.log(mean), mean

    def sum_of(self, n: int) -> Count:
        return PoissonCount(n * self.mean)

    @functools.cached_property
    def mass_at_zero(self) -> Value:
        return exp(-self.mean)

    @functools.cached_property
    def moments(self) -> Moments:
        return Moments(self.mean, self.mean, 1 / self.mean)

    def down(self, n: int, k: int, odds: arb) -> arb:
        return k / (odds * n)

    def grown(self, n: int, k: int) -> arb:
        return (arb(n + 1) / n) ** k


class NegativeBinomialCount(SummableCount):
    """The failures before success number r, for 0 < p < 1. Only `factorials` needs an integer r."""

    def __init__(self, r: Value, p: Value) -> None:
        self.r, self.p, self.odds = r, p, 1 - p

    @functools.cached_property
    def _successes(self) -> int:
        return as_count(self.r, "the number of successes")

    def factorials(self, k: int) -> tuple[list[int], list[int]]:
        return [self._successes + k - 1], [k]

    @functools.cached_property
    def mean(self) -> Value:
        return self.r * self.odds / self.p

    def _tail(self, k: int, upper: bool) -> Value:
        return beta_tail(self.r, Exact(k), self.p, upper)

    def term(self, k: int) -> Value:
        return binomial(self.r + (k - 1), Exact(k)) * self.p**self.r * self.odds**k

    def sum_of(self, n: int) -> Count:
        return NegativeBinomialCount(n * self.r, self.p)

    @functools.cached_property
    def mass_at_zero(self) -> Value:
        return self.p**self.r

    @functools.cached_property
    def moments(self) -> Moments:
        variance = self.mean / self.p
        return Moments(self.mean, variance, 6 / self.r + 1 / variance)

    def down(self, n: int, k: int, odds: arb) -> arb:
        return k / (odds * (self.r.ball() * n + (k - 1)))

    def grown(self, n: int, k: int) -> arb:
        r = self.r.ball()
        return (r * n + k).rising(r) / (r * n).rising(r)
