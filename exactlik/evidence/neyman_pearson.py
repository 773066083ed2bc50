"""The most powerful test of the first hypothesis against the second: its error rates and its sample size."""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from flint import arb

from ..calculus.special import Known
from ..errors import InputError
from ..numbers import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    Equation,
    Label,
    Root,
    Value,
    as_value,
    normal_cdf,
    normal_quantile,
    spend,
    sqrt,
)
from ..numbers.comparison import order_if_known
from .count_walk import CountWalk
from .counts import Binomial, Count
from .gamma_walk import GammaWalk
from .walks import NormalWalk, Walk, check_size

ALPHA = Label("alpha", r"\alpha", "The chance that the Neyman-Pearson test rejects a true H1, at n = {0}")
BETA = Label("beta", r"\beta", "The chance that the Neyman-Pearson test keeps a false H1, at n = {0}")
FORMULA = Label("n", "n", "The Neyman-Pearson sample size for normal means, before rounding up")
CRITICAL = Label("c", "c", "The test rejects H1 when log(L1/L2) is at most this")
TESTABLE = NormalWalk, GammaWalk, CountWalk


class ErrorRates(NamedTuple):
    """The chances of choosing H2 when H1 is true, and H1 when H2 is true."""

    alpha: Value
    beta: Value


class NeymanPearsonSize(NamedTuple):
    """`first` is the smallest n with a test that meets both rates. `formula` is the unrounded normal size."""

    first: int | None
    formula: Value | None = None


class _HasSize(Equation):
    extra_bits = 16

    def __init__(self, walk: GammaWalk, n: int, alpha: Value) -> None:
        self.walk, self.n, self.parts = walk, n, (alpha,)

    def ball(self, x: arb) -> arb:
        return self.walk.at_most(self.n, Known(x)).ball() - self.parts[0].ball()

    def describe(self) -> tuple[str, tuple[object, ...]]:
        return "P(log(L1/L2) <= c) = {0} under H1", self.parts


def _least(holds: Callable[[int], bool], start: int) -> int:
    """The least whole number from `start` on that meets a condition which stays true once it is."""
    low, high, stride = start, start, 1
    while not holds(high):
        spend()
        low, high, stride = high + 1, check_size(high + stride), 2 * stride
    return low + bisect.bisect_left(range(low, high), True, key=holds)


def _count_rates(one: CountWalk, two: CountWalk, n: int, alpha: Value, randomised: bool) -> ErrorRates:
    null, other = one.count, two.count

    def rates(cutoff: int) -> ErrorRates:
        if one.rising:  # few counts favour H2
            return ErrorRates(null.below(n, cutoff), other.at_least(n, cutoff))
        return ErrorRates(null.at_least(n, cutoff), other.below(n, cutoff))

    cutoff = _least(lambda c: (rates(c).alpha > alpha) == one.rising, 0)
    safe, bold = map(rates, (cutoff - 1, cutoff) if one.rising else (cutoff, cutoff - 1))
    if not randomised:
        return safe
    share = (alpha - safe.alpha) / (bold.alpha - safe.alpha)
    return ErrorRates(alpha, (1 - share) * safe.beta + share * bold.beta)


def _count_size(fewer: Count, more: Count, too_many: Value, too_few: Value, n: int) -> int:
    """The first size from n on with a cutoff whose two tails are small enough. Neither ever needs to step back."""
    cutoff = 0
    while True:
        cutoff = _least(lambda c: fewer.at_least(n, c) <= too_many, cutoff)  # noqa: B023 (used at once)
        enough = _least(lambda size: more.below(size, cutoff) <= too_few, n)  # noqa: B023
        if enough == n:
            return n
        n = enough


def _counts_alike(one: Walk, two: Walk) -> tuple[CountWalk, CountWalk]:
    if not (isinstance(one, CountWalk) and isinstance(two, CountWalk)):
        raise InputError(
            "Neyman-Pearson rates are not available for hypotheses with different supports, "
            "or for finite distributions with three or more likelihood ratios"
        )
    if one.rising != two.rising:
        return one, two
    # The two walks count opposite outcomes of a two-valued observation.
    assert isinstance(two.count, Binomial)
    return one, CountWalk(two.k, 1 / one.base, 1 / one.factor, Binomial(1, 1 - two.count.p))


def error_rates(one: Walk, two: Walk, n: Any, alpha: Value, randomised: bool) -> ErrorRates:
    """`one` and `two` are the walks under H1 and H2, each with its own hypothesis first."""
    if isinstance(one, NormalWalk):
        rates = ErrorRates(alpha, normal_cdf(-normal_quantile(alpha) - sqrt(as_value(n)) * one.spread))
    elif isinstance(one, GammaWalk) and isinstance(two, GammaWalk):
        critical = Root(_HasSize(one, n, alpha), MINUS_INFINITY, INFINITY, rising=True).named(CRITICAL)
        rates = ErrorRates(alpha, two.at_most(n, -critical))
    else:
        rates = _count_rates(*_counts_alike(one, two), n, alpha, randomised)
    return ErrorRates(rates.alpha.named(ALPHA, n), rates.beta.named(BETA, n))


def smallest_size(one: Walk, two: Walk, alpha: Value, beta: Value, randomised: bool) -> NeymanPearsonSize:
    if order_if_known(alpha + beta, ONE) in (0, 1):
        raise InputError("alpha + beta must be less than 1: a coin toss already meets these rates")
    if isinstance(one, NormalWalk):
        size = (((normal_quantile(alpha) + normal_quantile(beta)) / one.spread) ** 2).named(FORMULA)
        return NeymanPearsonSize(None if size.free_symbols else math.ceil(size), size)
    # A randomised test can ignore an observation, so its beta never rises with n. No other test does better.
    n = _least(lambda size: error_rates(one, two, size, alpha, True).beta <= beta, 1)
    if randomised or isinstance(one, GammaWalk):
        return NeymanPearsonSize(n)
    one, two = _counts_alike(one, two)
    sides = (two.count, one.count, beta, alpha) if one.rising else (one.count, two.count, alpha, beta)
    return NeymanPearsonSize(_count_size(*sides, n))
