"""Sampling until the likelihood ratio of two chances is extreme, and Royall's bound on being misled by it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

from flint import arb, arb_poly
from sympy import Symbol

from .. import display
from ..distributions.variables import is_random
from ..errors import InputError
from ..evidence.plan import read_benchmark, universal_bound
from ..evidence.walks import in_fixed_point
from ..hints import NumberLike, RandomVariable
from ..limits import MAX_LOOKS
from ..real import Label, Value, compare, log, spend, working
from ..real.precision import bits
from ..special.integer_search import first_true
from ..validation import as_count, as_probability
from .bands import read_normal
from .ever_misled import ever_misled, misled_within
from .lattice import BandedPaths
from .looks import read_constant
from .trials import Bernoulli, up_to

MISLEADING = Label("M", "M", "The chance, where theta = {0}, that the likelihood ratio for {1} ever reaches k = {2}")
MISLED = Label("M", "M", "The chance, where mu = {0}, that the likelihood ratio for {1} reaches k = {2} {3}")
DISTANCE = Label("D", r"\Delta", "The distance between the means, in units of the sd")
ODDS = Label("r", "r", "The chance of ever gaining one step, as in the gambler's ruin")
_PLACES = 64
_FEW_TRIALS, _MANY_TRIALS = 16, 128  # in one step; they are powers of 2


class _Threshold:
    """Compares L(alternative) / L(null) with a number, exactly, and quickly unless they are very close."""

    def __init__(self, null: Value, alternative: Value, level: Value) -> None:
        self.up, self.down, self.level = alternative / null, (1 - alternative) / (1 - null), level
        self.steps = [in_fixed_point(log(factor), _PLACES) for factor in (self.up, self.down, level)]

    def order(self, x: int, y: int) -> int:
        success, failure, level = self.steps
        gap = x * success + y * failure - level
        if abs(gap) > 2 * (x + y + 1):
            return 1 if gap > 0 else -1
        return compare(self.up**x * self.down**y, self.level)

    def reached(self, x: int, y: int) -> bool:
        return self.order(x, y) >= 0


def _is_outside(lower: _Threshold, upper: _Threshold, x: int, y: int) -> bool:
    return upper.order(x, y) >= 0 or lower.order(x, y) <= 0


def _read_pair(first: NumberLike, second: NumberLike, names: tuple[str, str]) -> tuple[Value, Value]:
    if is_random(first) or is_random(second):
        raise InputError(f"{names[0]} and {names[1]} must be chances of success in Bernoulli trials, not variables")
    pair = as_probability(first, names[0]), as_probability(second, names[1])
    if pair[0] == pair[1]:
        raise InputError(f"{names[0]} and {names[1]} must differ")
    return pair


class SequentialRatio(Bernoulli):
    counter = BandedPaths
    probed_trials = 100  # only a band about one step wide stops every path

    def __init__(
        self,
        null: NumberLike,
        alternative: NumberLike,
        k: NumberLike,
        k_null: NumberLike | None,
        max_trials: NumberLike | None,
        theta: Symbol | None,
    ) -> None:
        p0, p1 = _read_pair(null, alternative, ("null", "alternative"))
        high = read_benchmark(k)
        low = 1 / (high if k_null is None else read_benchmark(k_null, "k_null"))
        lower, upper = _Threshold(p0, p1, low), _Threshold(p0, p1, high)
        stop = functools.partial(_is_outside, lower, upper)
        description = f"Bernoulli trials stopped when the likelihood ratio leaves ({low:.6g}, {high:.6g})"
        super().__init__(stop, max_trials, theta, description + up_to(max_trials))
        self.steps, self.band = (log(upper.up), log(upper.down)), log(high / low)

    def longest_wait(self, chance: Value) -> Value:
        """The log ratio S stays in a range of width B, overshoot included. Let m be the mean square of a step.

        If the drift is at least m / 2B in size, Wald's identity bounds the wait by 2 B**2 / m.
        Otherwise the square of S, measured from the middle, gains at least m / 2 a trial, which gives less.
        """
        up, down = self.steps
        return 2 * (self.band + abs(up - down)) ** 2 / (chance * up**2 + (1 - chance) * down**2)


class _EverReached(Value):
    """The chance under `truth` that the ratio ever reaches k, where a success raises the ratio.

    From a point where the ratio is r, the chance of going on to reach k is the mean under the `rival`, which
    is sure to reach it, of r over the final ratio. That ratio is at least k, and at most k times the gain of a success.
    So the paths left out add their chance under the rival, divided by a number between those two.
    """

    method = "summed trial by trial, with Ville's inequality as a bound on the paths left out"

    def __init__(self, truth: Value, rival: Value, k: Value) -> None:
        self.parts = (truth, rival, k)
        self.threshold = _Threshold(truth, rival, k)

    def _enclose(self) -> arb:
        goal = bits()
        with working(goal + 24):
            truth, k = self.parts[0].ball(), self.parts[2].ball()
            up, down = self.threshold.up.ball(), self.threshold.down.ball()
            trials = functools.cache(lambda count: arb_poly([1 - truth, truth]) ** count)
            row, first, n = arb_poly([1]), 0, 0
            reached = left_out = arb(0)
            while True:
                spend()
                count = min(max(_FEW_TRIALS, 1 << (n // 32).bit_length()), _MANY_TRIALS)
                (row, gained), n = self._after(count, trials, row, first, n), n + count
                reached += gained
                share = up**first * down ** (n - first) / k  # r / k at the first point
                negligible, going = reached.lower() * arb((1, -goal - 2)), row(up / down) * share
                if not going * (1 - 1 / up) > negligible:
                    return reached + (left_out + going) * (1 / up).union(1)
                negligible, dropped = negligible / (n + 1000), 0
                while dropped + 1 < row.length() and (bound := row[dropped] * share) < negligible:
                    left_out, dropped, share = left_out + bound, dropped + 1, share * up / down
                row, first = row.right_shift(dropped), first + dropped

    def _after(
        self, count: int, trials: Callable[[int], arb_poly], row: arb_poly, first: int, n: int
    ) -> tuple[arb_poly, arb]:
        """The chances of still going after `count` more trials, by successes from `first` on, and that of reaching k.

        The last point of a row is short of k, and one that is `count` below it cannot pass it. Those move in one step.
        """
        cut, reached = max(0, row.length() - count), arb(0)
        near, first = row.right_shift(cut), first + cut
        if count > _FEW_TRIALS:
            for start in (n, n + count // 2):
                spend()
                near, gained = self._after(count // 2, trials, near, first, start)
                reached += gained
        else:
            for made in range(n + 1, n + count + 1):
                near *= trials(1)
                if self.threshold.reached(first + (last := near.degree()), made - first - last):
                    reached, near = reached + near[last], near.truncate(last)
        return row.truncate(cut) * trials(count) + near.left_shift(cut), reached


class Misleading(NamedTuple):
    """The chance of reaching misleading evidence, beside Royall's bound on it."""

    chance: Value
    bound: Value

    def explain(self, proof: bool = False) -> display.Derivation:
        """The derivation of the chance, and of the bound."""
        words = "The chance of misleading evidence.", "That chance cannot exceed the following bound."
        return display.explain_findings(list(zip(words, self)), proof)

    def __repr__(self) -> str:
        return f"chance of misleading evidence {self.chance}, against the bound 1/k = {self.bound}"


def _misled_by_normal_data(truth: RandomVariable, rival: RandomVariable, k: Value, most: NumberLike | None) -> Value:
    (true_mean, sd), (rival_mean, rival_sd) = read_normal(truth, "truth"), read_normal(rival, "rival")
    if sd != rival_sd:
        raise InputError(f"truth and rival must have the same sd, not {sd} and {rival_sd}")
    if true_mean == rival_mean:
        raise InputError("truth and rival must differ")
    distance, level = (abs(rival_mean - true_mean) / sd).named(DISTANCE), read_constant(k, "k")
    if most is None:
        return ever_misled(distance, level).named(MISLED, true_mean, rival_mean, k, "at some time")
    n = as_count(most, "max_trials", 1, MAX_LOOKS)
    return misled_within(distance, level, n).named(MISLED, true_mean, rival_mean, k, f"within {n} observations")


def optional_stopping(
    truth: NumberLike | RandomVariable,
    rival: NumberLike | RandomVariable,
    k: NumberLike = 8,
    max_trials: NumberLike | None = None,
) -> Misleading:
    """The chance that the data ever favour a false hypothesis by a factor of k, looking after each observation.

    The hypotheses are two chances of success, or two `sympy.stats` normal variables with the same sd.
    Royall's bound is 1/k however long one looks. Without `max_trials` the looking never ends.

    >>> optional_stopping(truth=0.5, rival=0.7, k=8)
    chance of misleading evidence 0.107405, against the bound 1/k = 1/8 (0.125)
    """
    level = read_benchmark(k)
    if is_random(truth) or is_random(rival):
        return Misleading(_misled_by_normal_data(truth, rival, level, max_trials), universal_bound(level))
    p0, p1 = _read_pair(truth, rival, ("truth", "rival"))
    low, high = (p0, p1) if p0 < p1 else (1 - p0, 1 - p1)  # swap successes and failures if need be
    threshold = _Threshold(low, high, level)
    if max_trials is not None:
        trials = Bernoulli(threshold.reached, max_trials, None, "")
        chance = trials.chance(lambda counts: threshold.reached(*counts), {trials.theta: low})
    elif low + high == 1:  # the steps are equal, so this is the gambler's ruin
        chance = (low / high).named(ODDS) ** first_true(lambda lead: threshold.reached(lead, 0), 1)
    else:
        chance = _EverReached(low, high, level)
    return Misleading(chance.named(MISLEADING, p0, p1, level), universal_bound(level))
