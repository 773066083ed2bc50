"""The likelihood ratio when one observation has three or more possible ratios.

Grids give quick, rough bounds. A tally gives any precision, and exact fractions.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from flint import arb, fmpq

from ..distributions.summable import Moments
from ..errors import Undecided
from ..limits import MAX_TALLIED_OBSERVATIONS
from ..real import ONE, ZERO, Value, log, total
from ..real.precision import bits
from .grid import Grid
from .tally import Tally, TooManyRatios, is_lattice
from .walks import Chances, Step, Walk, check_size, from_tails, order_of_ratio

_MAX_GRID_POINTS = 3_000_000
_ROUGH_BITS = 32  # up to this precision a grid may stand in for the tally


def enclosed(lower_bounds: list[fmpq]) -> list[arb]:
    """Balls for chances that sum to 1."""
    lost = 1 - sum(lower_bounds)
    return [arb(chance).union(chance + lost) for chance in lower_bounds]


def tally_places() -> int:
    """Rounded up, so that nearby precisions share their tables."""
    return (bits() + 63) // 32 * 32


class FiniteWalk(Walk):
    """`steps` are distinct, positive and finite ratios in increasing order, with chances that sum to 1."""

    largest_search = MAX_TALLIED_OBSERVATIONS

    def __init__(self, k: Value, steps: list[Step]) -> None:
        self.k, self.steps = k, steps

    @functools.cached_property
    def step(self) -> Moments:
        mean = total(mass * log(ratio) for ratio, mass in self.steps)
        second, fourth = (total(mass * (log(r) - mean) ** power for r, mass in self.steps) for power in (2, 4))
        return Moments(mean, second, fourth / second**2)

    @functools.cached_property
    def is_lattice(self) -> bool:
        return is_lattice(self.steps)

    @property
    def is_rational(self) -> bool:
        return all(mass.rational() is not None for _, mass in self.steps)

    @functools.cached_property
    def _tallies(self) -> dict[int | None, Tally]:
        return {}

    @contextmanager
    def tally(self, places: int | None) -> Iterator[Tally]:
        """Tables are large, so only the latest are kept, and none that ran out of room or time."""
        if places not in self._tallies:
            self._tallies.clear()
            self._tallies[places] = Tally(self.steps, self.k, places)
        try:
            yield self._tallies[places]
        except Undecided:
            self._tallies.clear()
            raise

    def _sides(self, n: int, places: int | None) -> list[list[fmpq]]:
        with self.tally(places) as tally:
            return [tally.sides(n, -tally.edge), tally.sides(n, tally.edge)]

    def enclose(self, n: int, places: int) -> Chances:
        low, high = self._sides(n, places)
        return from_tails(enclosed([low[0] + low[1], low[2]])[0], enclosed(high)[0])

    def exactly(self, n: int) -> Chances | None:
        with suppress(TooManyRatios):
            if self.is_rational:
                low, high = self._sides(n, None)
                return from_tails(low[0] + low[1], high[0]) if sum(low) == sum(high) == 1 else None
        return None

    @functools.cached_property
    def _grids(self) -> dict[tuple[int, int], Grid]:
        return {}

    def grids(self, n: int, places: int) -> Iterator[Grid]:
        """Finer and finer grids, for as long as those are less work than the tally."""
        larger_half = (len(self.steps) + 1) // 2
        work = 0 if self.is_lattice else min(_MAX_GRID_POINTS, math.comb(n + larger_half, larger_half))
        for cells in (8**power for power in range(2, 8)):
            if cells * min(n, 8 * math.isqrt(n)) > work:
                return
            if (cells, places) not in self._grids:
                self._grids[cells, places] = Grid(self.steps, self.k, cells, places)
            yield self._grids[cells, places]

    def closing_in(self, n: int) -> Iterator[Chances]:
        yield from (grid.at(n) for grid in self.grids(n, bits() - 24))
        yield self.enclose(n, bits() - 24)

    def at(self, n: int) -> Chances:
        return next(self.closing_in(n))

    def chances(self, n: int) -> Chances:
        check_size(n, MAX_TALLIED_OBSERVATIONS)
        (least, _), (greatest, _) = self.steps[0], self.steps[-1]
        first, weak, second = (_Chance(self, n, outcome) for outcome in range(3))
        if order_of_ratio([(least, n)], self.k) >= 0:
            return Chances(ONE, ZERO, ZERO)
        if order_of_ratio([(greatest, -n)], self.k) >= 0:
            return Chances(ZERO, ZERO, ONE)
        return Chances(
            ZERO if order_of_ratio([(greatest, n)], self.k) < 0 else first,
            weak,
            ZERO if order_of_ratio([(least, -n)], self.k) < 0 else second,
        )


class _Chance(Value):
    method = "summed over the multinomial counts of the possible ratios, with ties at k decided exactly"

    def __init__(self, walk: FiniteWalk, n: int, outcome: int) -> None:
        self.walk, self.n, self.outcome = walk, n, outcome

    def _enclose(self) -> arb:
        if bits() <= _ROUGH_BITS:
            found = None
            for grid in self.walk.grids(self.n, 48):
                found = grid.at(self.n)[self.outcome]
                if found.rad() < arb((1, 10 - bits())):
                    break
            if found is not None:
                return found
        return self.walk.enclose(self.n, tally_places())[self.outcome]

    def _find_rational(self) -> fmpq | None:
        found = self.walk.exactly(self.n)
        return None if found is None else found[self.outcome]

    def _find_key(self) -> Any:
        return id(self.walk), self.n, self.outcome
