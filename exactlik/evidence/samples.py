"""Every sample of n observations from two finite distributions, ranked by its likelihood ratio."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from flint import fmpq

from ..errors import InputError
from ..numbers import Value, spend
from .laws import Law, cells_of, merged

MAX_SAMPLES = 200_000
MAX_OBSERVATIONS = 20_000


class FinitePair:
    """Holds the masses under H1 and H2 of each ratio that both hypotheses allow."""

    def __init__(self, h1: Law, h2: Law) -> None:
        steps = merged([(one / two, one) for one, two in cells_of((h1, h2)) if one and two])
        self.cells = [(_fraction(mass), _fraction(mass / ratio)) for ratio, mass in steps]

    def size(self, n: int) -> int:
        """The number of ways to share n observations among the ratios."""
        return math.comb(n + len(self.cells) - 1, n) if self.cells else 0

    def ranked(self, n: int) -> list[tuple[fmpq, fmpq]]:
        """The chance under H1 and H2 of each L1 / L2 in increasing order, but for 0 and infinity."""
        if n > MAX_OBSERVATIONS or self.size(n) > MAX_SAMPLES:
            raise InputError(
                f"Neyman-Pearson rates for these distributions list every sample, and n = {n} passes the limit of "
                f"{MAX_SAMPLES:,} samples or {MAX_OBSERVATIONS:,} observations"
            )
        chances: dict[fmpq, fmpq] = defaultdict(fmpq)
        for one, two in self._samples(n):
            spend()
            chances[one / two] += one
        return [(chances[ratio], chances[ratio] / ratio) for ratio in sorted(chances)]

    def _samples(self, n: int) -> Iterator[tuple[fmpq, fmpq]]:
        waiting = [(0, n, fmpq(1), fmpq(1))] if self.cells else []
        while waiting:
            index, left, one, two = waiting.pop()
            a, b = self.cells[index]
            if left == 0 or index == len(self.cells) - 1:
                yield one * a**left, two * b**left
                continue
            for count in range(left + 1):
                waiting.append((index + 1, left - count, one, two))
                ways = fmpq(left - count, count + 1)
                one, two = one * a * ways, two * b * ways


def _fraction(mass: Value) -> Any:
    if (found := mass.rational()) is None:
        raise InputError(f"Neyman-Pearson rates for these distributions need rational masses, not {mass}")
    return found
