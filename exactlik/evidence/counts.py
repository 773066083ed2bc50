"""Counts whose sum over n observations stays in the same family."""

from __future__ import annotations

from typing import NamedTuple

from flint import arb

from ..calculus.special import beta_chance, gamma_chance
from ..numbers import INFINITY, ONE, ZERO, Exact, Value, exp


class Moments(NamedTuple):
    """Of one observation. By Berry-Esseen, a sum of n is within C * sqrt(roughness / n) of a normal variable.

    The kurtosis will do as `roughness`, by Cauchy-Schwarz. An infinitely divisible observation is a sum of
    arbitrarily many small ones, and then its excess kurtosis will do.
    """

    mean: Value
    variance: Value
    roughness: Value


class Count:
    """One observation X on 0, 1, 2, ... with P(X = x) proportional to odds**x. S is the sum of n of them."""

    odds: Value
    none: Value  # P(X = 0)
    moments: Moments
    most: int | None = None  # the largest X

    def _tail(self, n: int, count: int, upper: bool) -> Value:
        raise NotImplementedError

    def down(self, n: int, count: int, odds: arb) -> arb:
        """P(S = count - 1) / P(S = count), given the ball of `odds`."""
        raise NotImplementedError

    def grown(self, n: int, count: int) -> arb:
        """P(S = count) with n + 1 observations, over `none` times the same with n."""
        raise NotImplementedError

    def at_least(self, n: int, count: int) -> Value:
        return ONE if count <= 0 else self._tail(n, count, True) if self.reaches(n, count) else ZERO

    def below(self, n: int, count: int) -> Value:
        return ZERO if count <= 0 else self._tail(n, count, False) if self.reaches(n, count) else ONE

    def reaches(self, n: int, count: int) -> bool:
        return self.most is None or count <= n * self.most

    def between(self, n: int, low: int, high: int) -> Value:
        """P(low <= S < high), as a difference of the smaller tails."""
        if high <= low:
            return ZERO
        if Exact(low + high) > Exact(2 * n) * self.moments.mean:
            return self.at_least(n, low) - self.at_least(n, high)
        return self.below(n, high) - self.below(n, low)


class Binomial(Count):
    most: int

    def __init__(self, trials: int, p: Value) -> None:
        self.most, self.p = trials, p
        self.odds, self.none = p / (1 - p), (1 - p) ** trials
        variance = trials * p * (1 - p)
        self.moments = Moments(trials * p, variance, (p**2 + (1 - p) ** 2) ** 2 / variance)  # trial by trial

    def _tail(self, n: int, count: int, upper: bool) -> Value:
        ends = (ZERO, self.p) if upper else (self.p, ONE)
        return beta_chance(Exact(count), Exact(n * self.most - count + 1), *ends)

    def down(self, n: int, count: int, odds: arb) -> arb:
        return count / (odds * (n * self.most - count + 1))

    def grown(self, n: int, count: int) -> arb:
        if self.most == 1:
            return arb(n + 1) / (n + 1 - count)
        trials = arb(n * self.most + 1)
        return trials.rising(self.most) / (trials - count).rising(self.most)


class Poisson(Count):
    def __init__(self, mean: Value) -> None:
        self.odds, self.none = mean, exp(-mean)
        self.moments = Moments(mean, mean, 1 / mean)

    def _tail(self, n: int, count: int, upper: bool) -> Value:
        mean = n * self.odds
        return gamma_chance(Exact(count), *((ZERO, mean) if upper else (mean, INFINITY)))

    def down(self, n: int, count: int, odds: arb) -> arb:
        return count / (odds * n)

    def grown(self, n: int, count: int) -> arb:
        return (arb(n + 1) / n) ** count


class NegativeBinomial(Count):
    """The failures before success number r."""

    def __init__(self, r: Value, p: Value) -> None:
        self.r, self.odds, self.none = r, 1 - p, p**r
        variance = r * (1 - p) / p**2
        self.moments = Moments(r * (1 - p) / p, variance, 6 / r + 1 / variance)

    def _tail(self, n: int, count: int, upper: bool) -> Value:
        ends = (ZERO, self.odds) if upper else (self.odds, ONE)
        return beta_chance(Exact(count), n * self.r, *ends)

    def down(self, n: int, count: int, odds: arb) -> arb:
        return count / (odds * (self.r.ball() * n + (count - 1)))

    def grown(self, n: int, count: int) -> arb:
        r = self.r.ball()
        return (r * n + count).rising(r) / (r * n).rising(r)
