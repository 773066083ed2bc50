"""A one-parameter family of a count: its tails, and the order of its masses with ties decided exactly."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable
from typing import Protocol

from flint import arb

from ..caching import Caching
from ..real import HALF, ONE, ZERO, Exact, Label, Value, binomial, compare, gamma, product, working
from ..real.assumptions import free_symbols_error
from ..real.value import Alias, Sum
from ..special.integer_search import first_true

_FEW_FACTORS = 100
_MOST_TERMS = 8  # of a tail that a derivation writes in full
_MOST_COUNT = 10**4  # past this a single term is no help to a reader
SYMMETRIC = Label("P", "P", "the distribution is symmetric, and this tail is one of its halves", is_clause=True)


class Sums(Protocol):
    """Enclosures for a count T from 0, at t with 0 < t <= its greatest value."""

    def tail(self, t: int, upper: bool) -> arb:
        """P(T >= t) if `upper`, otherwise P(T < t)."""

    def tail_slope(self, t: int) -> arb:
        """The derivative of P(T >= t) in log(odds)."""


class Count(Caching):
    """A count X on first, ..., last, with P(X = k) proportional to odds**k times a ratio of factorials.

    That is an exponential family, whose natural parameter is log(odds). For tests a family gives `factorials`,
    `mean`, `_tail`, `term` and `total`. For confidence sets it adds `with_odds`, `key`, `tail_slope`,
    `sums_at` and `rough_centre`, and its masses must be strictly log-concave.
    """

    first: int = 0
    last: int | None = None
    odds: Value = ONE

    def factorials(self, k: int) -> tuple[list[int], list[int]]:
        """The numbers whose factorials multiply the mass at k, and those whose factorials divide it."""
        raise NotImplementedError

    @functools.cached_property
    def mean(self) -> Value:
        """No proof rests on it: it says where to start a search and which tails to subtract."""
        raise NotImplementedError

    def _tail(self, k: int, upper: bool) -> Value:
        """P(X >= k) if `upper`, otherwise P(X < k), for first < k <= last."""
        raise NotImplementedError

    def term(self, k: int) -> Value:
        """P(X = k) times `total`, as a textbook writes it."""
        raise NotImplementedError

    @property
    def total(self) -> Value:
        return ONE

    def with_odds(self, odds: Value) -> Count:
        """The member of the same family that has these odds."""
        raise NotImplementedError

    @property
    def key(self) -> Hashable:
        """Equal keys mean the same family."""
        raise NotImplementedError

    def tail_slope(self, k: int) -> Value:
        """The derivative of P(X >= k) in log(odds), for first < k <= last."""
        raise NotImplementedError

    def rough_centre(self, k: int, offset: float) -> tuple[float, float]:
        """The log(odds) at which the mean is about k + offset, and the variance there. No proof rests on them."""
        raise NotImplementedError

    def sums_at(self, odds: arb) -> Sums:
        """The tails of X - first at a narrow ball of positive odds. Use it inside `working`."""
        raise NotImplementedError

    def is_possible(self, k: int) -> bool:
        return self.first <= k and (self.last is None or k <= self.last)

    def tail_from(self, k: int, side: int) -> Value:
        """The chance of k or any count beyond it: above if `side` is 1, below if it is -1."""
        return self.at_least(k) if side > 0 else self.at_most(k)

    def is_symmetric(self) -> bool:
        """True is a proof that first + last - X has the distribution of X."""
        return False

    def at_least(self, k: int) -> Value:
        return self._cut_before(k, upper=True)

    def below(self, k: int) -> Value:
        return self._cut_before(k, upper=False)

    def at_most(self, k: int) -> Value:
        return self.below(k + 1)

    def _cut_before(self, k: int, upper: bool) -> Value:
        if k <= self.first:
            return ONE if upper else ZERO
        if self.last is not None and k > self.last:
            return ZERO if upper else ONE
        # The reflection swaps the two sides of this cut, so each has 1/2. No enclosure could prove that.
        if self.last is not None and (k - 1) + k == self.first + self.last and self.is_symmetric():
            return HALF.named(SYMMETRIC)
        return _Summed(self._tail(k, upper), self, *((k, self.last) if upper else (self.first, k - 1)))

    def split(self, low: int, high: int) -> tuple[Value, Value, Value]:
        """P(X < low), P(low <= X < high) as a difference of the smaller tails, and P(X >= high)."""
        few, many = self.below(low), self.at_least(high)
        if high <= low:
            return few, ZERO, many
        in_upper_tail = Exact(low + high) > 2 * self.mean
        return few, self.at_least(low) - many if in_upper_tail else self.below(high) - few, many

    def exceeds(self, k: int, observed: int) -> bool:
        """Whether k is more probable than the observed count."""
        if not self.is_possible(k):
            return False
        pairs = self._factorial_pairs(k, observed)
        with working(48 + max(map(max, pairs)).bit_length()):
            gap = sum(arb(m + 1).lgamma() - arb(n + 1).lgamma() for m, n in pairs if m != n)
            gap += (k - observed) * self.odds.ball().log()
            if gap > 0 or gap <= 0:
                return bool(gap > 0)
        return compare(self.weight_ratio(k, observed), self.odds ** (observed - k)) > 0

    def _factorial_pairs(self, k: int, other: int) -> list[tuple[int, int]]:
        """Sorting pairs off equal factorials, so a tie by symmetry is seen at any size."""
        (above, below), (other_above, other_below) = self.factorials(k), self.factorials(other)
        return list(zip(sorted(above + other_below), sorted(below + other_above)))

    def weight_ratio(self, k: int, other: int) -> Value:
        """P(X = k) / P(X = other) at odds of 1."""
        pairs = self._factorial_pairs(k, other)
        gains = product(_factorial_ratio(m, n) for m, n in pairs if m > n)
        return gains / product(_factorial_ratio(n, m) for m, n in pairs if n > m)

    def no_more_probable(self, observed: int) -> tuple[int, int] | None:
        """(j, k) such that the counts up to j and from k are no more probable than this one; None for all.

        The masses must be log-concave. Then the more probable counts form one run next to the observed count.
        """
        if self.odds.free_symbols:
            raise free_symbols_error(self.odds)
        for side in (1, -1):
            if self.exceeds(observed + side, observed):
                far = observed + side * self._distance_across(observed, side)
                return min(observed, far), max(observed, far)
        return None

    def _distance_across(self, observed: int, side: int) -> int:
        with working(128):
            mirror = abs(2 * (self.mean.ball() - observed)).mid().floor().unique_fmpz()
            return first_true(lambda d: not self.exceeds(observed + side * d, observed), 2, None, int(mirror or 0))


class _Summed(Alias):
    """The chance of the counts from `low` to `high`, which a derivation shows as a sum of their terms."""

    def __init__(self, chance: Value, count: Count, low: int, high: int | None) -> None:
        self.parts, self.count, self.low, self.high = (chance,), count, low, high

    @property
    def target(self) -> Value:
        return self.parts[0]

    def _find_key(self) -> Hashable:
        return self.target.key

    @property
    def method(self) -> str:  # type: ignore[override]
        span = f"{self.low} on" if self.high is None else f"{self.low} to {self.high}"
        return f"the sum of the chances of the counts from {span}"

    def written_out(self) -> Value | None:
        count, low, high = self.count, self.low, self.high
        if high is not None and high - low < _MOST_TERMS and high < _MOST_COUNT:
            return self._terms(range(low, high + 1))
        if high == count.last and low - count.first <= _MOST_TERMS and low < _MOST_COUNT:
            return 1 - self._terms(range(count.first, low))
        return None

    def _terms(self, counts: range) -> Value:
        terms = [self.count.term(k) for k in counts]
        return (Sum(*terms) if len(terms) > 1 else terms[0]) / self.count.total


def _factorial_ratio(larger: int, smaller: int) -> Value:
    if larger - smaller <= _FEW_FACTORS:
        return Exact(math.perm(larger, larger - smaller))
    return binomial(Exact(larger), Exact(smaller)) * gamma(Exact(larger - smaller + 1))
