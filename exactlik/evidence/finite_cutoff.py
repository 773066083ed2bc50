"""The cutoff of the Neyman-Pearson test, when one observation has three or more possible ratios."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flint import arb, fmpq

from ..numbers import Exact, Value
from ..numbers.balls import magnitude
from ..numbers.precision import bits
from .finite_walk import FiniteWalk, enclosed, tally_places
from .grid import LOG_PLACES, Grid
from .tally import MAX_OBSERVATIONS, TooManyRatios
from .walks import UNSURE, check_size

Sides = list[fmpq]  # the chances of a ratio below, equal to and above the cutoff


class Cutoff:
    """The ratio c with P(L1/L2 < c) <= alpha < P(L1/L2 <= c) under H1.

    `null` and `other` have the same ratios, with their chances under H1 and H2.
    """

    def __init__(self, null: FiniteWalk, other: FiniteWalk, n: int, alpha: Value) -> None:
        self.null, self.other, self.n, self.alpha = null, other, check_size(n, MAX_OBSERVATIONS), alpha

    def _grids(self, walk: FiniteWalk) -> Iterator[Grid]:
        return walk.grids(self.n, 64 - magnitude(self.alpha.ball()) // 16 * 16)

    def rough_betas(self) -> Iterator[arb]:
        """Ever narrower balls for beta, whatever the test does at the cutoff."""
        for null, other in zip(self._grids(self.null), self._grids(self.other)):
            low, high = null.around_quantile(self.n, self.alpha.ball())
            yield 1 - arb.union(*other.tails(self.n, low, high))

    def _sides(self, places: int | None) -> list[Sides] | None:
        """Lower bounds under H1 and H2. None if this precision cannot prove which ratio is the cutoff."""
        with self.null.tally(places) as tally:
            grids = list(self._grids(self.null))
            low, high = (
                grids[-1].around_quantile(self.n, self.alpha.ball()) if grids else (-(4**LOG_PLACES), 4**LOG_PLACES)
            )
            low, high = (end << tally.key_places >> LOG_PLACES for end in (low, high))
            slack = tally.margin + (1 << tally.key_places >> LOG_PLACES)
            below, inside, _ = tally.window(self.n, low - slack, high + slack)
            keys = sorted(inside)
            sizes = itertools.accumulate(inside[key] for key in keys)
            key = next((key for key, size in zip(keys, sizes) if Exact(below + size) > self.alpha), None)
            if key is None:
                return None
            null = tally.sides(self.n, key)
        if not Exact(1 - null[1] - null[2]) <= self.alpha < Exact(null[0] + null[1]):
            return None
        with self.other.tally(places) as tally:
            return [null, tally.sides(self.n, key)]

    def sides(self, places: int | None) -> list[Sides] | None:
        known = self.__dict__.setdefault("_known", {})
        if places not in known:
            known[places] = self._sides(places)
        return known[places]

    def exactly(self) -> list[Sides] | None:
        with suppress(TooManyRatios):
            found = self.sides(None) if self.null.is_rational and self.other.is_rational else None
            return found if found and all(sum(each) == 1 for each in found) else None
        return None

    def __getstate__(self) -> dict[str, Any]:
        return {name: held for name, held in self.__dict__.items() if not name.startswith("_")}


class CutoffChance(Value):
    """The chance under H1 (`under` 0) or H2 (1) of a ratio below the cutoff (`side` 0), at it (1) or above it (2)."""

    method = "summed over the multinomial counts of the possible ratios, with ties decided exactly"

    def __init__(self, cutoff: Cutoff, under: int, side: int) -> None:
        self.cutoff, self.under, self.side = cutoff, under, side

    def _enclose(self) -> arb:
        # No rounded tally finds the cutoff where a test's size is exactly alpha.
        found = self.cutoff.sides(tally_places()) or (self.cutoff.exactly() if bits() > 64 else None)
        return UNSURE.weak if found is None else enclosed(found[self.under])[self.side]

    def _find_rational(self) -> fmpq | None:
        found = self.cutoff.exactly()
        return None if found is None else found[self.under][self.side]
