"""The paths of Bernoulli trials under a stopping rule, counted one trial at a time."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterable, Iterator
from typing import Any, Self

from flint import arb, arb_poly

from ..errors import InputError
from ..limits import MAX_STATES, MAX_STORED_BITS
from ..real.balls import integer_power
from ..solve.bernstein.sums import Counts
from .callbacks import Callback, progress, read_truth

# A walk with no maximum stops growing at either of these.
PROBED_STATES = 600_000  # how far it is followed at first, to see whether it ends by itself


class PathCounts:
    """How many paths have stopped at each (successes, failures), and how many are still going."""

    def __init__(self, stop: Callback, max_trials: int | None) -> None:
        self.stop, self.max_trials = stop, max_trials
        self.stopped: dict[Counts, int] = {}  # in order of the number of trials
        self.row = [1]  # the paths still going, by their successes from `first` on; neither end is 0
        self.first = self.trials = self.states = self.stored_bits = 0

    @property
    def going(self) -> dict[Counts, int]:
        return {(x, self.trials - x): paths for x, paths in enumerate(self.row, self.first) if paths}

    @property
    def is_spent(self) -> bool:
        return self.max_trials is None and (self.states > MAX_STATES or self.stored_bits > MAX_STORED_BITS)

    def advance(self, trials: int, states: float = math.inf) -> None:
        """Go on to this many trials, unless every path stops or a limit is reached first."""
        if self.row and not self.is_spent and self.trials < trials and self.states < states:
            for _ in progress(range(self.trials, trials), "counting paths"):
                self._step()
                if not self.row or self.is_spent or self.states >= states:
                    break

    def probe(self, trials: int) -> None:
        """Go to the maximum if there is one, and otherwise a moderate way, no further than this."""
        self.advance(self.max_trials or trials, math.inf if self.max_trials else PROBED_STATES)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ if self.row else self.__dict__ | {"stop": never}

    def restarted(self) -> Self:
        """A walk of its own under the same rule."""
        return type(self)(self.stop, self.max_trials)

    def _step(self) -> None:
        n, first, before = self.trials + 1, self.first, self.row
        row = [before[0], *map(operator.add, before, before[1:]), before[-1]]
        reached = itertools.compress(itertools.count(first), row)
        ending = list(reached) if n == self.max_trials else self._stopping(reached, n)
        self.states += len(row) * (1 + n // 16_000) + 8  # long counts, and each step, cost time too
        for x in ending:
            paths, row[x - first] = row[x - first], 0
            self.stopped[x, n - x] = paths
            self.stored_bits += paths.bit_length()
        while row and not row[-1]:
            row.pop()
        skipped = 0
        while row and not row[skipped]:
            skipped += 1
        self.row, self.first, self.trials = row[skipped:] if skipped else row, first + skipped, n

    def _stopping(self, reached: Iterable[int], n: int) -> list[int]:
        """The numbers of successes, among those reached in n trials, at which the rule stops."""
        stop = self.stop
        return [x for x in reached if (said := stop(x, n - x)) is not False and _truth(said, x, n - x)]

    def dominated(self) -> tuple[Counts, Counts] | None:
        """A stopping point, and a point with no fewer successes or failures that the trials get to or past.

        A rule acts as a monotone one exactly when there is no such pair.
        """
        marks = sorted([*self.stopped, *[(x + 1, y + 1) for x, y in self.going]])
        lowest = None
        for _, group in itertools.groupby(marks, key=lambda counts: counts[0]):
            column = list(group)
            if lowest is not None and column[-1][1] > lowest[1]:
                return lowest, column[-1]
            stops = [counts for counts in column if counts in self.stopped]
            if stops and (lowest is None or stops[0][1] < lowest[1]):
                lowest = stops[0]
        return None


class BandedPaths(PathCounts):
    """For a rule that goes on only between two numbers of successes, so that it is asked only at the ends."""

    def _stopping(self, reached: Iterable[int], n: int) -> list[int]:
        low, high = self._band(self.first, self.first + len(self.row), n)
        return [*range(self.first, low), *range(high + 1, self.first + len(self.row) + 1)]

    def _band(self, low: int, high: int, n: int) -> tuple[int, int]:
        """The least and most successes, between these, at which the rule goes on after n trials."""
        stop = self.stop
        while low <= high and stop(low, n - low):
            low += 1
        while low < high and stop(high, n - high):
            high -= 1
        return low, high

    def onward(self, p: arb, q: arb) -> Iterator[tuple[int, list[tuple[int, arb]], arb_poly]]:
        """For each further trial: its number, the chance of stopping there at each x, and those of going on.

        A success has the chance p and a failure q. Unlike counts of paths, these do not lengthen with the trials.
        """
        first, last, step = self.first, self.first + len(self.row) - 1, arb_poly([q, p])
        counts = enumerate(self.row, first)
        row = arb_poly([paths * integer_power(p, x) * integer_power(q, self.trials - x) for x, paths in counts])
        for n in itertools.count(self.trials + 1):
            row, last, stopped = row * step, last + 1, []
            low, high = self._band(first, last, n)
            if (low, high) != (first, last):
                stopped = [(x, row[x - first]) for x in (*range(first, low), *range(high + 1, last + 1))]
                row, first, last = row.truncate(high + 1 - first).right_shift(low - first), low, high
            yield n, stopped, row


def never(x: int, y: int) -> bool:
    return False


def _truth(said: Any, x: int, y: int) -> bool:
    try:
        return read_truth(said)
    except InputError as error:
        raise InputError(f"stop at {(x, y)}: {error}") from None
