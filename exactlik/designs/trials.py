"""Designs made of Bernoulli trials, under any stopping rule."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Mapping

import sympy
from flint import fmpq
from sympy import Symbol

from ..errors import InputError, Undecided
from ..hints import NumberLike
from ..likelihood.likelihood import Likelihood
from ..limits import MAX_TRIALS
from ..real import INFINITY, ONE, ZERO, Exact, Label, Piece, Region, Value
from ..real.comparison import order_if_known
from ..solve.bernstein.sums import Counts, Terms, weigh
from ..spaces.space import Hypothesis, Point, Space
from ..spaces.worst import Peak, highest
from ..validation import as_count, as_function
from .callbacks import EVERY_POINT, NO_POINT, Callback, Outcome, progress, require_arguments
from .endless import EndlessMean, EndlessPeak
from .lattice import BandedPaths, PathCounts, never
from .peaks import candidates
from .sampling import CHANCES, Event, Limits, Sampling

CHANCE = Label("p", "p", "The chance of success")
_EARLY_OUTCOMES = 100
_SHORT_TRIALS = 300


class Trials(Sampling):
    """A design in which an outcome's chance is a weight times a power of each chance and of its complement."""

    @property
    def weights(self) -> Terms:
        raise NotImplementedError

    @property
    def outcomes(self) -> list[Outcome]:
        return list(self.weights)

    def weight_of(self, counts: Counts) -> int | fmpq | None:
        return self.weights.get(counts)

    def likelihood(self, given: Outcome) -> Likelihood:
        if not isinstance(given, tuple | list) or len(given) != 2 * len(self.parameters):
            raise InputError(f"an outcome gives the successes and failures of each arm, not {given!r:.60}")
        counts = tuple(as_count(count, "a count") for count in given)
        if (weight := self.weight_of(counts)) is None:
            raise InputError(f"the design cannot end at {counts}")
        arms = zip(counts[::2], counts[1::2], self.parameters)
        first, *others = [Likelihood.binomial(x, x + y, theta) for x, y, theta in arms]
        return functools.reduce(Likelihood.__mul__, others, first) * Exact(weight)

    def weigh(self, scores: Mapping[Outcome, Value], point: Point) -> Value:
        return weigh(self.weights, scores, tuple(point.values()))

    def mean_size(self, point: Point) -> Value:
        return self.mean(_size, point, None)


class Bernoulli(Trials):
    """Trials with one chance of success. The outcome is (successes, failures)."""

    interior = sympy.Interval.open(0, 1)
    known_monotone: bool | None = None
    counter = PathCounts
    probed_trials = MAX_TRIALS  # how far to look for an end to a rule with no maximum

    def __init__(self, stop: Callback, max_trials: NumberLike | None, theta: Symbol | None, description: str) -> None:
        self.max_trials = None if max_trials is None else as_count(max_trials, "max_trials", 1, MAX_TRIALS)
        self.theta = Symbol("theta") if theta is None else theta
        self.space, self.description = Space({self.theta: (ZERO, ONE)}), description
        require_arguments(as_function(stop, "stop", "the outcome"), "stop", 2)
        self.walk = self.counter(stop, self.max_trials)

    @property
    def is_finite(self) -> bool:
        """Whether every path is known to stop."""
        self.walk.probe(self.probed_trials)
        return not self.walk.row

    @property
    def weights(self) -> Terms:
        self.walk.advance(MAX_TRIALS)
        if self.walk.row:
            raise Undecided(
                f"some paths are still going after {self.walk.trials} trials, so the outcomes cannot be listed; "
                "give max_trials"
            )
        return self.walk.stopped

    def some_outcomes(self) -> list[Outcome]:
        if self.is_finite:
            return self.outcomes
        self.walk.probe(MAX_TRIALS)
        return list(itertools.islice(self.walk.stopped, _EARLY_OUTCOMES))

    def cut_short(self) -> tuple[Sampling, set[Outcome]]:
        if self.is_finite:
            return self, set()
        short = Bernoulli(self.walk.stop, _SHORT_TRIALS, self.theta, self.description)
        return short, {o for o in short.outcomes if sum(o) == _SHORT_TRIALS and not self.walk.stop(*o)}

    def weight_of(self, counts: Counts) -> int | fmpq | None:
        self.walk.advance(sum(counts))
        if self.walk.row and self.walk.trials < sum(counts):
            raise Undecided(f"the paths could be counted only as far as {self.walk.trials} trials")
        return self.walk.stopped.get(counts)

    def __getstate__(self) -> dict[str, object]:
        self.walk.probe(self.probed_trials)  # a finished walk pickles without its rule, which may be a lambda
        return self.__dict__

    def mean(self, score: Callable[[Outcome], Value], point: Point, limits: Limits = CHANCES) -> Value:
        if self.is_finite:
            return super().mean(score, point)
        return EndlessMean(self.walk, score, point[self.theta], limits, self.longest_wait(point[self.theta]))

    def mean_size(self, point: Point) -> Value:
        if self.is_finite or (wait := self.longest_wait(point[self.theta])) is None:
            return super().mean_size(point)
        return EndlessMean(self.walk, _size, point[self.theta], None, wait, is_size=True)

    def longest_wait(self, chance: Value) -> Value | None:
        """A bound on the expected number of further trials from any point, where the rule is known to have one."""
        return None

    def event_peak(self, event: Event, over: Hypothesis, given: Event | None = None) -> Peak:
        return self.region_peak(lambda o: EVERY_POINT if event(o) else NO_POINT, self.region(over), given)

    def region_peak(self, region_of: Callable[[Outcome], Region], over: Region, given: Event | None) -> Peak:
        if given is None and not self.is_finite:
            return EndlessPeak(self.walk, region_of, self.theta, over)
        weights = self.weights
        kept = {outcome: weights[outcome] for outcome in self.outcomes_given(given)}
        if given is not None:  # an end at which the condition is impossible can only be approached
            over &= Region([Piece(ZERO, ONE, *[min(counts) > 0 for counts in zip(*kept)])])
        regions = {o: region_of(o) for o in progress(kept, "asking about each outcome")}
        return highest(candidates(self.theta, kept, regions, over, None if given is None else kept))

    def is_monotone(self) -> bool:
        if self.known_monotone is not None:
            return self.known_monotone
        if not self.is_finite and self.walk.dominated() is None:
            self.walk.advance(MAX_TRIALS)
        if self.walk.dominated() is not None:
            return False
        if self.walk.row:
            raise Undecided(f"the rule is monotone for {self.walk.trials} trials, but it has no maximum")
        return True


class FixedTrials(Bernoulli):
    def __init__(self, trials: NumberLike, theta: Symbol | None) -> None:
        n = as_count(trials, "trials", 1, MAX_TRIALS)
        super().__init__(never, n, theta, f"{n} Bernoulli trials")
        self.walk.stopped = {(x, n - x): paths for x, paths in enumerate(binomial_row(n))}
        self.walk.row, self.walk.trials = [], n


class NegativeBinomial(Bernoulli):
    known_monotone = True
    counter = BandedPaths
    probed_trials = 0

    def __init__(self, successes: NumberLike, max_trials: NumberLike | None, theta: Symbol | None) -> None:
        self.successes = r = as_count(successes, "successes", 1, MAX_TRIALS)
        description = f"Bernoulli trials stopped at success number {r}{up_to(max_trials)}"
        super().__init__(functools.partial(_enough_successes, r), max_trials, theta, description)

    def mean_size(self, point: Point) -> Value:
        if self.max_trials is not None:
            return super().mean_size(point)
        return self.longest_wait(point[self.theta])

    def longest_wait(self, chance: Value) -> Value:
        return INFINITY if order_if_known(chance, ZERO) == 0 else self.successes / chance.named(CHANCE)


class TwoStage(Bernoulli):
    counter = BandedPaths

    def __init__(
        self,
        first: NumberLike,
        futility: NumberLike,
        trials: NumberLike,
        efficacy: NumberLike | None,
        theta: Symbol | None,
    ) -> None:
        n1, n = as_count(first, "first", 1, MAX_TRIALS), as_count(trials, "trials", 1, MAX_TRIALS)
        low = as_count(futility, "futility", least=-1)
        high = n1 + 1 if efficacy is None else as_count(efficacy, "efficacy")
        if not (n1 < n and low < n1 and low < high <= n1 + 1):
            raise InputError("a two-stage design needs first < trials, and futility < efficacy <= first")
        stop = functools.partial(_after_first_stage, n1, low, high)
        super().__init__(stop, n, theta, f"two stages of {n1} and {n - n1} Bernoulli trials")


def binomial_row(n: int) -> list[int]:
    return list(itertools.accumulate(range(n), lambda paths, x: paths * (n - x) // (x + 1), initial=1))


def up_to(max_trials: NumberLike | None) -> str:
    return " with no maximum" if max_trials is None else f", or at {max_trials} trials"


def _size(counts: Counts) -> Value:
    return Exact(sum(counts))


def _enough_successes(successes: int, x: int, y: int) -> bool:
    return x >= successes


def _after_first_stage(trials: int, futility: int, efficacy: int, x: int, y: int) -> bool:
    return x + y == trials and not futility < x < efficacy
