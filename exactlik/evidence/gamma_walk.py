"""The likelihood ratio when it depends on a gamma statistic: waiting times, and normal data of unequal variances."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable

from flint import arb

from ..distributions.summable import Moments
from ..errors import InputError
from ..limits import MAX_NONCENTRALITY
from ..real import INFINITY, ONE, ZERO, Exact, Label, Value, log, spend, working
from ..real.balls import magnitude
from ..real.precision import bits
from ..special.gamma import gamma_chance
from .walks import UNSURE, Chances, Walk, from_tails

LOW = Label("a", "a", "The log ratio is linear in a gamma statistic. The evidence is strong up to this value of it")
HIGH = Label("b", "b", "The log ratio is linear in a gamma statistic. The evidence is strong from this value of it on")


class NoncentralGamma(Value):
    """P(T <= x) for T ~ Gamma(shape + N, 1) with N ~ Poisson(mean): half a noncentral chi-squared variable."""

    method = "summed as a Poisson mixture of gamma probabilities, with Bernstein's bound on the terms left out"

    def __init__(self, shape: Value, mean: Value, x: Value) -> None:
        if mean > MAX_NONCENTRALITY:
            raise InputError(
                f"the noncentrality passes the limit of {MAX_NONCENTRALITY:,}: n is too large, or the two "
                "standard deviations are too nearly equal"
            )
        self.parts = shape, mean, x

    def _enclose(self) -> arb:
        goal = bits()
        with working(goal + 2 * max(0, *[magnitude(part.ball()) for part in self.parts]) + 16):
            shape, mean, x = (part.ball() for part in self.parts)
            centre = int(float(mean))
            reach = int(math.sqrt(1.5 * goal * centre) + goal / 2) + 2
            first, last = max(0, centre - reach), centre + reach
            chance = gamma_chance(self.parts[0] + first, ZERO, self.parts[2]).ball()
            weight = (first * mean.log() - mean - arb(first + 1).lgamma()).exp()
            shape += first
            drop = (shape * x.log() - x - (shape + 1).lgamma()).exp()  # from this chance to the next
            result = arb(0)
            for j in range(first + 1, last + 2):
                result += weight * chance
                shape += 1
                weight, chance, drop = weight * mean / j, chance - drop, drop * x / shape
                if j % 4096 == 0:
                    spend()
            gap = arb(reach - 1)
            return result + (2 * (-gap * gap / (2 * (mean + gap / 3))).exp()).union(0)

    def _find_key(self) -> Hashable:
        return "noncentral gamma", *[part.key for part in self.parts]


class GammaWalk(Walk):
    """log(L1 / L2) = n * shift + slope * T, with T ~ Gamma(n * shape + N, 1) and N ~ Poisson(n * offset)."""

    def __init__(self, k: Value, shift: Value, slope: Value, shape: Value, offset: Value = ZERO) -> None:
        self.k, self.shift, self.slope, self.shape, self.offset = k, shift, slope, shape, offset
        self.rising, self.central = slope > 0, offset.sign() == 0

    @functools.cached_property
    def step(self) -> Moments:
        variance = self.shape + 2 * self.offset
        excess = (6 * self.shape + 24 * self.offset) / variance**2
        return Moments(self.shift + self.slope * (self.shape + self.offset), self.slope**2 * variance, excess)

    def _cutoff(self, n: int, level: Value) -> Value:
        place = (level - n * self.shift) / self.slope
        return place if place.sign() > 0 else ZERO

    def _below(self, n: int, place: Value) -> Value:
        """P(T <= place)."""
        if place is ZERO:
            return ZERO
        if self.central:
            return gamma_chance(n * self.shape, ZERO, place)
        return NoncentralGamma(n * self.shape, n * self.offset, place)

    def _above(self, n: int, place: Value) -> Value:
        if self.central and place is not ZERO:
            return gamma_chance(n * self.shape, place, INFINITY)
        return 1 - self._below(n, place)

    def at_most(self, n: int, level: Value) -> Value:
        """P(log(L1 / L2) <= level)."""
        return (self._below if self.rising else self._above)(n, self._cutoff(n, level))

    def chances(self, n: int) -> Chances:
        edge = log(self.k) if self.rising else -log(self.k)
        cutoffs = zip((self._cutoff(n, -edge), self._cutoff(n, edge)), (LOW, HIGH))
        low, high = (place if place is ZERO else place.named(label) for place, label in cutoffs)
        few, many = self._below(n, low), self._above(n, high)
        in_upper_tail = low.ball() > n * self.shape.ball()  # subtract the smaller pair of tails
        found = Chances(many, self._above(n, low) - many if in_upper_tail else self._below(n, high) - few, few)
        return found if self.rising else found.swapped()

    @functools.cached_property
    def _known(self) -> dict[tuple[int, int], list[arb]]:
        return {}

    def _tails(self, n: int) -> list[arb]:
        if (n, bits()) not in self._known:
            self._known[n, bits()] = [self.at_most(n, side * log(self.k)).ball() for side in (Exact(-1), ONE)]
        return self._known[n, bits()]

    def at(self, n: int) -> Chances:
        return from_tails(*self._tails(n))

    def over(self, start: int, stop: int) -> Chances:
        """A smooth function of n leaves the chord between its ends by at most curvature * width**2 / 8."""
        if not start * self.shape > 4:
            return UNSURE
        error = arb(0, (self._curvature(start) * (stop - start) ** 2 / 8).upper())
        left, right = self.at(start), self.at(stop)
        return Chances(*[a.union(b) + times * error for a, b, times in zip(left, right, (1, 2, 1))])

    def _curvature(self, n: int) -> arb:
        """A bound on the second derivative of `at_most` in n, from this n on.

        With f the characteristic function of a step, Fourier inversion bounds it by the integral of
        |log f|**2 |f|**n / (pi t). A step is infinitely divisible, so |log f| <= |mean| t + variance t**2 / 2.
        """
        mean, variance = self.step.mean.ball(), self.step.variance.ball()
        square, shape, offset = self.slope.ball() ** 2, n * self.shape.ball(), n * self.offset.ball()

        def integral(power: arb) -> arb:  # with (1 + u)**(-power/2) for |f|**n, where u = (slope * t)**2
            return (2 * mean * mean + variance**2 / (square * (power - 4))) / (square * (power - 2) * arb.pi())

        if self.central:
            return integral(shape)
        # |f|**n has the further factor exp(-offset * u / (1 + u)), and u / (1 + u) >= 0.7 log(1 + u) for u <= 1.
        return integral(shape + offset * 7 / 5) + (-offset / 2).exp() * integral(shape)
