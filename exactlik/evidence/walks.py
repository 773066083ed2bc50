"""The log likelihood ratio of n observations, a random walk, and its chances of ending strong or weak."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from .. import display
from ..caching import Caching
from ..distributions.summable import Moments
from ..errors import InputError
from ..limits import MAX_OBSERVATIONS
from ..real import ONE, ZERO, Exact, Label, Value, compare, log, normal_cdf, sqrt
from ..real.comparison import order_if_known
from ..real.proving import decide

BERRY_ESSEEN = fmpq(48, 100)  # above the constant 0.4748 that Shevtsova proved for identical summands
DELTA = Label("Delta", r"\Delta", "The number of standard deviations between the two means")
BENCHMARK = Label("k", "k", "The likelihood ratio that counts as strong evidence")
SIZE = Label("n", "n", "The number of observations")
NORMAL_LOG_RATIO = Label(
    "P",
    "P",
    "The logarithm of the likelihood ratio is a sum of n normal terms, so it is normal. Strong evidence puts it at "
    "least log k from zero, and Phi gives the chances on each side",
    is_clause=True,
)
Size: TypeAlias = Any  # of a sample: an int, but for normal means any Value
Step = tuple[Value, Value]  # a likelihood ratio and its chance


class Chances(NamedTuple):
    """The chances of strong evidence for the first hypothesis, of weak evidence, and of strong for the second."""

    first: Any
    weak: Any
    second: Any

    def explain(self, proof: bool = False) -> display.Derivation:
        """The derivation of each of the three chances."""
        words = "Strong evidence for H1.", "Weak evidence.", "Strong evidence for H2."
        return display.explain_findings(list(zip(words, self)), proof)

    def swapped(self) -> Chances:
        return Chances(self.second, self.weak, self.first)


ALWAYS_WEAK = Chances(ZERO, ONE, ZERO)
UNSURE = Chances(*[arb(0.5, 0.5)] * 3)


class Walk(Caching):
    """log(L1 / L2) when the observations come from one given distribution. Strong evidence is |log| >= log k.

    `chances` is the answer. `at` and `over` give balls, for the search for a sample size.
    """

    k: Value
    least_block = 1  # the fewest sample sizes for which `over` is worth trying
    largest_search = MAX_OBSERVATIONS  # the largest n at which sample sizes are tried one by one

    @functools.cached_property
    def step(self) -> Moments:
        """Of one observation's log ratio."""
        raise NotImplementedError

    def chances(self, n: int) -> Chances:
        raise NotImplementedError

    def at(self, n: int) -> Chances:
        return Chances(*[chance.ball() for chance in self.chances(n)])

    def closing_in(self, n: int) -> Iterator[Chances]:
        """Balls for one n, from quick and wide to slow and narrow."""
        yield self.at(n)

    def over(self, start: int, stop: int) -> Chances:
        """Balls that hold for every n from start to stop, here by the Berry-Esseen inequality."""
        mean, variance, roughness = (moment.ball() for moment in self.step)
        error = arb(0, (BERRY_ESSEEN * (roughness / start).sqrt()).upper())
        return from_tails(*[tail + error for tail in _normal_tails(self.k, mean, variance, start, stop)])


def from_tails(second: arb, not_first: arb) -> Chances:
    return Chances(1 - not_first, not_first - second, second)


def _normal_tails(k: Value, mean: arb, variance: arb, start: int, stop: int) -> list[arb]:
    """The range of Phi((level - n*mean) / sqrt(n*variance)) over a block of n, at the levels -log k and log k."""
    scale, edge = (2 * variance).sqrt(), k.ball().log()
    roots = arb(start).sqrt(), arb(stop).sqrt()
    tails = []
    for level in (-edge, edge):
        corners = [(mean * a - level / b) / scale for a, b in itertools.product(roots, roots)]
        low, high = min(z.lower() for z in corners), max(z.upper() for z in corners)
        tails.append(low.erfc().union(high.erfc()) / 2)
    return tails


def in_fixed_point(value: Value, places: int) -> int:
    """An integer within 2 of value * 2**places."""

    def settled(ball: arb) -> int | None:
        scaled = ball * arb((1, places))
        return int(scaled.mid().floor().unique_fmpz()) if scaled.is_finite() and scaled.rad() < 1 else None

    return decide(value, settled, places + 64, "the logarithm of a likelihood ratio")


def order_of_ratio(powers: list[tuple[Value, int]], level: Value) -> int:
    """Compare the product of base**count with a level. Ties are proved, so a ratio of exactly k is found."""
    if sum(abs(count) for _, count in powers) > 10_000:  # as logarithms, since the fractions would be huge
        return compare(sum((count * log(base) for base, count in powers), ZERO), log(level))
    ratio: Value = ONE
    for base, count in powers:
        ratio *= base**count
    return compare(ratio, level)


class NormalWalk(Walk):
    """Normal hypotheses with one variance. Each step is normal, with mean drift * spread and sd spread."""

    def __init__(self, k: Value, drift: Value, spread: Value) -> None:
        self.k, self.drift, self.spread = k.named(BENCHMARK), drift, spread

    def chances(self, n: int | Value) -> Chances:
        root = sqrt((Exact(n) if isinstance(n, int) else n).named(SIZE))
        centre, reach = root * self.drift, log(self.k) / (root * self.spread)
        first, second = normal_cdf(centre - reach), normal_cdf(-centre - reach)
        if order_if_known(self.drift, ZERO) == -1:  # subtract the smaller pair of tails
            weak = normal_cdf(centre + reach) - first
        else:
            weak = normal_cdf(reach - centre) - second
        return Chances(*[chance.named(NORMAL_LOG_RATIO) for chance in (first, weak, second)])

    @property
    def worst_n(self) -> Value:
        """Under a hypothesis, M(n) rises up to this real n and falls after it."""
        return 2 * log(self.k) / self.spread**2


class SteadyWalk(Walk):
    """Every observation has the same likelihood ratio."""

    def __init__(self, k: Value, ratio: Value) -> None:
        self.k, self.ratio = k, ratio

    def chances(self, n: int) -> Chances:
        if order_of_ratio([(self.ratio, n)], self.k) >= 0:
            return Chances(ONE, ZERO, ZERO)
        return Chances(ZERO, ZERO, ONE) if order_of_ratio([(self.ratio, -n)], self.k) >= 0 else ALWAYS_WEAK

    def over(self, start: int, stop: int) -> Chances:
        # The ratio moves one way, so each chance changes at most once.
        return Chances(*map(arb.union, self.at(start), self.at(stop)))


class DecisiveWalk(Walk):
    """An observation may rule one hypothesis out. Until one does, the ratio follows `inner`."""

    def __init__(self, inner: Walk, survival: Value, for_first: bool) -> None:
        self.k, self.inner, self.survival, self.for_first = inner.k, inner, survival, for_first
        self.least_block, self.largest_search = inner.least_block, inner.largest_search

    def _mixed(self, inner: Chances, undecided: Any) -> Chances:
        first, weak, second = (chance if chance is ZERO else undecided * chance for chance in inner)
        if self.for_first:
            return Chances(1 - undecided + first, weak, second)
        return Chances(first, weak, 1 - undecided + second)

    def chances(self, n: int) -> Chances:
        return self._mixed(self.inner.chances(n), self.survival**n)

    def at(self, n: int) -> Chances:
        return next(self.closing_in(n))

    def closing_in(self, n: int) -> Iterator[Chances]:
        return (self._mixed(balls, self.survival.ball() ** n) for balls in self.inner.closing_in(n))

    def over(self, start: int, stop: int) -> Chances:
        survival = self.survival.ball()
        return self._mixed(self.inner.over(start, stop), (survival**start).union(survival**stop))


def check_size(n: int, limit: int = MAX_OBSERVATIONS) -> int:
    if n > limit:
        raise InputError(f"that needs more than {limit:,} observations, the limit for these distributions")
    return n
