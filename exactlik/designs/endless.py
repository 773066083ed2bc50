"""Designs with no maximum: what has stopped is summed, and the paths still going bound the rest."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Generic, TypeVar

from flint import arb, fmpq
from sympy import Symbol

from ..errors import InputError, Undecided
from ..limits import MAX_TRIALS
from ..real import ONE, ZERO, Region, Value, spend, working
from ..real.balls import UNKNOWN, mpf_bounds
from ..real.precision import bits
from ..solve.bernstein.sums import Counts, bernstein_sum, weigh
from ..spaces.worst import Peak, Place, highest
from .callbacks import EVERY_POINT, Outcome, progress
from .lattice import BandedPaths, PathCounts
from .peaks import candidates
from .sampling import Limits

Score = TypeVar("Score")  # what is read from each outcome
FIRST_TRIALS = 32
_MANY_TRIALS = 1024
_LONGEST_WAIT = 10**6  # for which paths are followed in ball arithmetic
_FOLLOWED_TRIALS, _FOLLOWED_WAITS = 100_000, 40  # how far
_PICKLED_BITS = 200


class _Truncation(Value, Generic[Score]):
    """A number enclosed by following the paths for more and more trials.

    It follows them at once as far as a float needs, which keeps most callbacks off the budget's clock.
    The callbacks cannot be pickled, so a copy holds only what had been found, for 60 digits if that is in reach.
    """

    method = "summed over the paths that stop early, with a bound on the chance of those still going"
    most_trials: float = float("inf")
    _walk: PathCounts | None = None
    _limit: arb | None = None  # the enclosure, once it is as narrow as it can be made
    _followed = 0  # the trials that `_best` has followed
    _limit_bits = 0  # the precision at which that was found

    def __init__(self, walk: PathCounts, read: Callable[[Outcome], Score], start_bits: int) -> None:
        self._walk, self._read = walk, read
        self.trials = 0
        self.weights: dict[Counts, int] = {}
        self.answers: dict[Counts, Score] = {}
        self.going: dict[Counts, int] = {}
        self._deepen()
        self._reach(start_bits)

    def _bracket(self) -> tuple[arb, arb]:
        """The part found so far, and an enclosure of the number."""
        raise NotImplementedError

    def _is_hopeless(self, gap: arb, gap_before: arb) -> bool:
        return False

    def _add(self, answers: dict[Counts, Score]) -> None:
        self.answers |= answers

    def _deepen(self, enough: float = math.inf) -> bool:
        walk = self._walk
        if walk is None or (self.trials and not self.going) or self.trials >= self.most_trials:
            return False
        # The shared walk may be far ahead, and each outcome costs a callback, so take a private one.
        walk = self._walk = walk if self.trials else walk.restarted()
        # Far out, each trial can cost a rule much more than the last, so the walk grows by less than double.
        more = min(self.trials, max(_MANY_TRIALS, self.trials // 4), max(enough, self.trials // 8))
        walk.advance(max(FIRST_TRIALS, self.trials + int(more)))
        if walk.trials == self.trials:
            return False
        fresh = list(itertools.islice(walk.stopped, len(self.answers), None))
        answers = {counts: self._read(counts) for counts in progress(fresh, "asking about each outcome")}
        self.weights, self.going, self.trials = dict(walk.stopped), walk.going, walk.trials
        self._add(answers)
        return True

    def _reach(self, goal: int) -> tuple[arb, bool]:
        """The enclosure, and whether the paths still going have become negligible."""
        gap_before, trials_before = UNKNOWN, 0
        while True:
            with working(goal + 8):
                found, enclosure = self._bracket()
                gap = enclosure.rad() - 2 * found.rad()
                if not self.going or gap <= (wanted := abs(found.mid()) * arb((1, -goal))):
                    return enclosure, True
                hopeless = self._is_hopeless(gap, gap_before)
                # A guess at the trials still needed, if the gap goes on shrinking at the same rate.
                enough = (self.trials - trials_before) * (wanted / gap).log() / (gap / gap_before).log()
            if hopeless:
                self.most_trials = self.trials
            gap_before, trials_before = gap, self.trials
            if not self._deepen(1.1 * float(enough) if enough > 0 else math.inf):
                return enclosure, False

    def _best(self, goal: int) -> tuple[arb, bool]:
        """As `_reach`, by any means that the budget allows."""
        return self._reach(goal)

    def _enclose(self) -> arb:
        if self._limit is not None and bits() > self._limit_bits + 64:
            raise Undecided(self._obstacle(), mpf_bounds(self._limit))
        enclosure, enough = self._best(bits())
        if not enough and self._limit is None:
            self._limit, self._limit_bits = enclosure, bits()
        return enclosure

    def _obstacle(self) -> str:
        if self._walk is None:
            return "a pickled result of a design with no maximum holds only the digits found before"
        trials = max(self.trials, self._followed)
        return f"the paths still going after {trials} trials have too great a chance; give max_trials"

    def __getstate__(self) -> dict[str, object]:
        if self._limit is None:
            self._reach(_PICKLED_BITS)
        return super().__getstate__()


class EndlessMean(_Truncation[Value]):
    """The expectation of a score, counting 0 for a path that never stops.

    The score lies within `limits`, which hold 0; or it `is_size`, the number of trials. `wait` bounds the expected
    number still to come from any point. With that, a banded walk is counted for a while and then followed in balls.
    """

    def __init__(
        self,
        walk: PathCounts,
        score: Callable[[Outcome], Value],
        chance: Value,
        limits: Limits,
        wait: Value | None = None,
        is_size: bool = False,
    ) -> None:
        if chance.free_symbols:
            raise Undecided("a design with no maximum has no polynomial in theta; give max_trials or a number")
        self.parts, self.limits, self.wait = (chance,), limits, wait
        self.found = self.rest = ZERO
        self.is_size, self.is_bounded = is_size, limits is not None or (is_size and wait is not None)
        with working():
            self.is_followed = isinstance(walk, BandedPaths) and wait is not None and wait.ball() < _LONGEST_WAIT
        self.is_followed &= self.is_bounded
        if self.is_followed:
            self.most_trials = _MANY_TRIALS

        def checked(counts: Counts) -> Value:
            found = score(counts)
            if limits is not None and not limits[0] <= found <= limits[1]:
                raise InputError(f"f is {found} at the outcome {counts}, which is past the bound {limits[1]}")
            return found

        super().__init__(walk, checked, 64)
        if not self.is_bounded and self.rational() is None:
            raise Undecided(
                "the design has no maximum, so nothing limits what its long paths add to the expectation; "
                "give max_trials, or a bound on the size of f"
            )

    def _is_hopeless(self, gap: arb, gap_before: arb) -> bool:
        if not self.is_bounded:
            return self.trials >= _MANY_TRIALS
        return self.trials > MAX_TRIALS and gap > gap_before * 0.99

    def _add(self, answers: dict[Counts, Value]) -> None:
        """Each stage is a term of its own, which keeps its enclosure."""
        super()._add(answers)
        self.found += weigh(self.weights, answers, self.parts)
        self.rest = bernstein_sum(self.going, *self.parts)

    def _bracket(self) -> tuple[arb, arb]:
        found = self.found.ball()
        return found, found + self._to_come(self.rest.ball(), self.trials)

    def _to_come(self, rest: arb, trials: int) -> arb:
        """What the paths still going add, where `rest` is their chance."""
        if rest.is_zero():
            return rest
        if self.is_size and self.wait is not None:
            return rest * arb(0).union(trials + self.wait.ball())
        if self.limits is None:
            return arb(0, arb.pos_inf())
        return rest * self.limits[0].ball().union(self.limits[1].ball())

    def _best(self, goal: int) -> tuple[arb, bool]:
        enclosure, enough = self._reach(goal)
        if enough or not (self.is_followed and isinstance(self._walk, BandedPaths) and self.wait is not None):
            return enclosure, enough
        with working(goal + 32):
            found, most = self.found.ball(), _FOLLOWED_TRIALS + _FOLLOWED_WAITS * self.wait.ball()
            for n, stopped, going in self._walk.onward(self.parts[0].ball(), (ONE - self.parts[0]).ball()):
                if not going.length():  # the walk has an end after all, so counting gives an exact answer
                    self.most_trials, self.is_followed = math.inf, False
                    return self._reach(goal)
                for x, chance in stopped:
                    found += chance * self._read((x, n - x)).ball()
                if n % 64 == 0:
                    spend()
                    to_come = self._to_come(going(arb(1)), n)
                    if (enough := to_come.rad() <= abs(found.mid()) * arb((1, -goal))) or not n < most:
                        break
            self._followed = n
            return found + to_come, enough

    def __getstate__(self) -> dict[str, object]:
        if self.is_followed:  # a copy cannot follow the paths, so it needs them counted
            self.most_trials = math.inf
        return super().__getstate__()

    def _find_rational(self) -> fmpq | None:
        with working():
            ended = self.rest.ball().is_zero()
        return self.found.rational() if ended else None


class EndlessPeak(_Truncation[Region], Peak):
    """A supremum of chances. It lies between those that count none, and all, of the paths still going."""

    most_trials = MAX_TRIALS

    def __init__(self, walk: PathCounts, region_of: Callable[[Outcome], Region], theta: Symbol, over: Region) -> None:
        self.theta, self.over = theta, over
        self.searched: tuple[int, Peak, Peak] | None = None
        super().__init__(walk, region_of, 24)

    def _peaks(self) -> tuple[Peak, Peak]:
        if self.searched is None or self.searched[0] != self.trials:
            weights, going = self.weights | self.going, dict.fromkeys(self.going, EVERY_POINT)
            low, high = (
                highest(candidates(self.theta, weights, regions, self.over))
                for regions in (self.answers, self.answers | going)
            )
            self.searched = self.trials, low, high
        return self.searched[1:]

    def _bracket(self) -> tuple[arb, arb]:
        low, high = (peak.ball() for peak in self._peaks())
        return low, low.union(high)

    def _is_hopeless(self, gap: arb, gap_before: arb) -> bool:
        return self.trials >= _MANY_TRIALS // 2 and gap > gap_before * 0.99

    def _find_rational(self) -> fmpq | None:
        low, high = self._peaks()
        with working(128):
            close = low.ball().overlaps(high.ball())
        return low.rational() if close and low.rational() == high.rational() else None

    def places(self) -> list[Place]:
        if self.going and self.rational() is None:
            raise Undecided("the place of a worst case is proved only for a design with a maximum")
        return self.leads()

    def leads(self) -> list[Place]:
        return self._peaks()[0].places()
