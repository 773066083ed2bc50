"""The most powerful test of the first hypothesis against the second: its error rates and its sample size."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

from flint import arb

from .. import display
from ..distributions.summable import BinomialCount, SummableCount
from ..hints import Findings
from ..limits import MAX_OBSERVATIONS
from ..real import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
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
from ..real.known import Known
from ..special.integer_search import first_true
from .count_walk import CountWalk, MovingTail
from .finite_cutoff import Cutoff
from .finite_walk import FiniteWalk
from .gamma_walk import GammaWalk
from .walks import DecisiveWalk, NormalWalk, Size, SteadyWalk, Walk, check_size

FORMULA = Label("n", "n", "The Neyman-Pearson sample size for normal means, before rounding up")
CRITICAL = Label("c", "c", "The test rejects H1 when log(L1/L2) is at most this")
_SHORT_WALK = 50  # single steps before a search starts to leap


class ErrorRates(NamedTuple):
    """The chances of choosing H2 when H1 is true, and H1 when H2 is true."""

    alpha: Value
    beta: Value

    def explain(self, proof: bool = False) -> display.Derivation:
        """The derivation of each error rate."""
        words = "A type I error: H2 is chosen when H1 is true.", "A type II error: H1 is chosen when H2 is true."
        return display.explain_findings(list(zip(words, self)), proof)


class _Size(NamedTuple):
    first: int | None
    formula: Value | None = None


class NeymanPearsonSize(_Size):
    """`first` is the smallest n with a test that meets both rates. `formula` is the unrounded normal size."""

    findings: Callable[[], Findings]  # set by the plan

    def explain(self, proof: bool = False) -> display.Derivation:
        """The formula, or else the best test's type II error rate at that size and at the one before."""
        return display.explain_findings(self.findings(), proof)

    def __repr__(self) -> str:
        if self.first is None:
            return f"n = {self.formula}, rounded up, meets both error rates"
        unrounded = "" if self.formula is None else f" (the formula gives {self.formula})"
        return f"n = {self.first} is the first that meets both error rates{unrounded}"


class _HasSize(Equation):
    extra_bits = 16

    def __init__(self, walk: GammaWalk, n: int, alpha: Value) -> None:
        self.walk, self.n, self.parts = walk, n, (alpha,)

    def ball(self, x: arb) -> arb:
        return self.walk.at_most(self.n, Known(x)).ball() - self.parts[0].ball()

    def describe(self) -> tuple[str, tuple[object, ...]]:
        return "P(log(L1/L2) <= c) = {0} under H1", self.parts


def _between(safe: ErrorRates, bold: ErrorRates, alpha: Value) -> ErrorRates:
    """The rates of a random choice between two tests that has size alpha."""
    share = (alpha - safe.alpha) / (bold.alpha - safe.alpha)
    return ErrorRates(alpha, (1 - share) * safe.beta + share * bold.beta)


class BestTest:
    """The likelihood ratio tests of H1 against H2. They reject H1 for the smallest values of L1 / L2."""

    def rates(self, n: Size, alpha: Value, randomised: bool) -> ErrorRates:
        raise NotImplementedError

    def is_quick(self, n: int) -> bool:
        return True

    def meets(self, n: int, alpha: Value, beta: Value, randomised: bool) -> bool:
        return self.rates(n, alpha, randomised).beta <= beta

    def size(self, alpha: Value, beta: Value, randomised: bool) -> NeymanPearsonSize:
        # A randomised test can ignore an observation, so its beta never rises with n. No other test does better.
        n = first_true(lambda n: self.meets(check_size(n), alpha, beta, True), 1, start=self._guess(alpha, beta))
        return NeymanPearsonSize(n if randomised else self._first_without_chance(n, alpha, beta))

    def _guess(self, alpha: Value, beta: Value) -> int:
        return 1

    def _first_without_chance(self, start: int, alpha: Value, beta: Value) -> int:
        for n in itertools.count(start):
            spend()
            if self.meets(n, alpha, beta, False):
                break
        return n


class _NormalTest(BestTest):
    def __init__(self, delta: Value) -> None:
        self.delta = delta

    def rates(self, n: Size, alpha: Value, randomised: bool) -> ErrorRates:
        return ErrorRates(alpha, normal_cdf(-normal_quantile(alpha) - sqrt(as_value(n)) * self.delta))

    def size(self, alpha: Value, beta: Value, randomised: bool) -> NeymanPearsonSize:
        size = (((normal_quantile(alpha) + normal_quantile(beta)) / self.delta) ** 2).named(FORMULA)
        return NeymanPearsonSize(None if size.free_symbols else math.ceil(size), size)


class _GammaTest(BestTest):
    def __init__(self, one: GammaWalk, two: GammaWalk) -> None:
        self.one, self.two = one, two

    def rates(self, n: Size, alpha: Value, randomised: bool) -> ErrorRates:
        critical = Root(_HasSize(self.one, n, alpha), MINUS_INFINITY, INFINITY, rising=True).named(CRITICAL)
        return ErrorRates(alpha, self.two.at_most(n, -critical))

    def _guess(self, alpha: Value, beta: Value) -> int:
        return _normal_size(self.one, self.two, alpha, beta)


class _CountTest(BestTest):
    def __init__(self, one: CountWalk, two: CountWalk) -> None:
        self.one, self.two, self.null, self.other = one, two, one.count, two.count
        self.rising = one.rising  # then few counts favour H2
        if one.rising == two.rising:  # the two walks count opposite outcomes of a two-valued observation
            assert isinstance(two.count, BinomialCount)
            self.other = BinomialCount(1, 1 - two.count.p)

    def _at_cutoff(self, n: int, cutoff: int) -> ErrorRates:
        if self.rising:
            return ErrorRates(self.null.sum_of(n).below(cutoff), self.other.sum_of(n).at_least(cutoff))
        return ErrorRates(self.null.sum_of(n).at_least(cutoff), self.other.sum_of(n).below(cutoff))

    def rates(self, n: Size, alpha: Value, randomised: bool) -> ErrorRates:
        guess = _normal_cutoff(self.null, n, alpha if self.rising else 1 - alpha)
        cutoff = first_true(lambda c: (self._at_cutoff(n, c).alpha > alpha) == self.rising, 0, start=guess)
        safe, bold = (self._at_cutoff(n, cutoff - back) for back in ((1, 0) if self.rising else (0, 1)))
        return _between(safe, bold, alpha) if randomised else safe

    def _guess(self, alpha: Value, beta: Value) -> int:
        return _normal_size(self.one, self.two, alpha, beta)

    def _first_without_chance(self, start: int, alpha: Value, beta: Value) -> int:
        """The first size with a cutoff whose two tails are small enough. Neither ever needs to step back."""
        sides = (_Tail(self.null, alpha), _Tail(self.other, beta))
        fewer, more = sides[::-1] if self.rising else sides
        n, cutoff = start, _normal_cutoff(fewer.count, start, 1 - fewer.bound)
        cutoff = first_true(lambda c: fewer.is_small_from(n, c), 0, start=cutoff)
        while not more.is_small_below(n, cutoff):
            n = _next(functools.partial(more.is_small_below, cutoff=cutoff), n + 1)
            cutoff = _next(functools.partial(fewer.is_small_from, n), cutoff)
        return n


class _Tail:
    """Whether a tail of the count is within a bound: by the recurrence if that can tell, otherwise afresh."""

    def __init__(self, count: SummableCount, bound: Value) -> None:
        self.count, self.bound, self.moving = count, bound, MovingTail(count)

    def _within(self, ball: arb, chance: Callable[[], Value]) -> bool:
        limit = self.bound.ball()
        return bool(ball <= limit or (not ball > limit and chance() <= self.bound))

    def is_small_from(self, n: int, cutoff: int) -> bool:
        return self._within(self.moving.at(n, cutoff), lambda: self.count.sum_of(n).at_least(cutoff))

    def is_small_below(self, n: int, cutoff: int) -> bool:
        return self._within(1 - self.moving.at(n, cutoff), lambda: self.count.sum_of(n).below(cutoff))


def _next(holds: Callable[[int], bool], start: int) -> int:
    """As `first_true`, but by single steps at first: those are cheap for a moving tail."""
    spend()
    near = next(filter(holds, range(start, start + _SHORT_WALK)), None)
    return first_true(holds, start + _SHORT_WALK) if near is None else near


def _integer_near(value: Value) -> int:
    """A starting point for a search. Nothing rests on its accuracy."""
    ball = value.ball()
    return int(ball.mid().floor().unique_fmpz()) if ball.is_finite() else 0


def _normal_cutoff(count: SummableCount, n: int, chance_below: Value) -> int:
    mean, variance, _ = count.moments
    return _integer_near(n * mean + normal_quantile(chance_below) * sqrt(n * variance))


def _normal_size(one: Walk, two: Walk, alpha: Value, beta: Value) -> int:
    reach = normal_quantile(alpha) * sqrt(one.step.variance) + normal_quantile(beta) * sqrt(two.step.variance)
    return min(MAX_OBSERVATIONS, _integer_near((reach / (one.step.mean + two.step.mean)) ** 2))


class _FiniteTest(BestTest):
    def __init__(self, one: FiniteWalk, two: FiniteWalk) -> None:
        self.one, self.two = one, two

    @functools.cached_property
    def _other(self) -> FiniteWalk:
        """The walk under H2, but of L1 / L2."""
        pairs = zip(self.one.steps, reversed(self.two.steps))
        return FiniteWalk(self.one.k, [(ratio, mass) for (ratio, _), (_, mass) in pairs])

    def is_quick(self, n: int) -> bool:
        return self.one.is_lattice or math.comb(n + len(self.one.steps) - 1, n) <= 20_000

    def rates(self, n: Size, alpha: Value, randomised: bool) -> ErrorRates:
        cutoff = Cutoff(self.one, self._other, n, alpha)
        below, at = cutoff.chance(1, "<"), cutoff.chance(1, "=")
        missed_at, missed_above = cutoff.chance(2, "="), cutoff.chance(2, ">")
        safe = ErrorRates(below, missed_at + missed_above)
        return _between(safe, ErrorRates(below + at, missed_above), alpha) if randomised else safe

    def meets(self, n: int, alpha: Value, beta: Value, randomised: bool) -> bool:
        for ball in Cutoff(self.one, self._other, n, alpha).rough_betas():
            if ball <= beta.ball() or ball > beta.ball():
                return bool(ball <= beta.ball())
        return super().meets(n, alpha, beta, randomised)

    def _guess(self, alpha: Value, beta: Value) -> int:
        return _normal_size(self.one, self.two, alpha, beta)


class _SteadyTest(BestTest):
    """All samples have the same ratio, so only chance can choose among them."""

    def rates(self, n: Size, alpha: Value, randomised: bool) -> ErrorRates:
        return ErrorRates(alpha, 1 - alpha) if randomised else ErrorRates(ZERO, ONE)


class _DecisiveTest(BestTest):
    """A sample that rules a hypothesis out settles the test, without error. `inner` tests the other samples."""

    def __init__(self, inner: BestTest, survival_one: Value, survival_two: Value) -> None:
        self.inner, self.survivals = inner, (survival_one, survival_two)

    def is_quick(self, n: int) -> bool:
        return self.inner.is_quick(n)

    def rates(self, n: Size, alpha: Value, randomised: bool) -> ErrorRates:
        one, two = (survival**n for survival in self.survivals)
        if one <= alpha:
            return ErrorRates(one, ZERO)
        inner = self.inner.rates(n, alpha / one, randomised)
        return ErrorRates(alpha if randomised else one * inner.alpha, two * inner.beta)

    def meets(self, n: int, alpha: Value, beta: Value, randomised: bool) -> bool:
        one, two = (survival**n for survival in self.survivals)
        return one <= alpha or two <= beta or self.inner.meets(n, alpha / one, beta / two, randomised)

    def _first_without_chance(self, start: int, alpha: Value, beta: Value) -> int:
        if isinstance(self.inner, _SteadyTest):  # then beta never rises with n
            return first_true(lambda n: self.meets(check_size(n), alpha, beta, False), start)
        return super()._first_without_chance(start, alpha, beta)


def best_test(one: Walk, two: Walk) -> BestTest:
    """`one` and `two` are the walks under H1 and H2, each with its own hypothesis first."""
    match one, two:
        case NormalWalk(spread=delta), _:
            return _NormalTest(delta)
        case GammaWalk(), GammaWalk():
            return _GammaTest(one, two)
        case CountWalk(), CountWalk():
            return _CountTest(one, two)
        case FiniteWalk(), FiniteWalk():
            return _FiniteTest(one, two)
        case SteadyWalk(), SteadyWalk():
            return _SteadyTest()
    inner = [walk.inner if isinstance(walk, DecisiveWalk) else walk for walk in (one, two)]
    survivals = [walk.survival if isinstance(walk, DecisiveWalk) else ONE for walk in (one, two)]
    return _DecisiveTest(best_test(*inner), *survivals)
