"""Quick bounds on a finite walk, from rounding each log ratio to a grid.

The sum of the rounded steps has a generating polynomial, whose powers flint finds quickly. Its weights are
rounded down, so the mass that goes missing bounds their error.
"""

from __future__ import annotations

import bisect
from typing import NamedTuple

from flint import arb, fmpz_poly

from ..numbers import Value, log, spend
from .walks import Chances, Step, from_tails, in_fixed_point

_LOG_PLACES = 100
_SPACINGS_TRIED = 200


class _Sum(NamedTuple):
    """After n steps, coefficient i is the weight of grid point `start` + i."""

    n: int
    start: int
    weights: fmpz_poly


class Grid:
    """About `cells` grid points lie between the least and the greatest log ratio. Weights have `places` bits."""

    def __init__(self, steps: list[Step], k: Value, cells: int, places: int) -> None:
        logs = [in_fixed_point(log(ratio), _LOG_PLACES) for ratio, _ in steps]
        self.edge, self.places = in_fixed_point(log(k), _LOG_PLACES), places

        def errors(spacing: int) -> list[int]:
            return [logs[0] + (x - logs[0] + spacing // 2) % spacing - spacing // 2 for x in logs]

        # Some spacings fit the logarithms far better than their neighbours do.
        counts = range(cells, 2 * cells, 1 + cells // _SPACINGS_TRIED)
        spacings = [max(1, (logs[-1] - logs[0]) // count) for count in counts]
        self.spacing = min(spacings, key=lambda spacing: max(found := errors(spacing)) - min(found))
        left_over = errors(self.spacing)
        self.least_error, self.greatest_error = min(left_over) - 2, max(left_over) + 2
        points = [(x - error) // self.spacing for x, error in zip(logs, left_over)]
        weights = [0] * (max(points) - min(points) + 1)
        for point, (_, mass) in zip(points, steps):
            weights[point - min(points)] += max(0, in_fixed_point(mass, places) - 2)
        self.one = self.latest = _Sum(1, min(points), fmpz_poly(weights))

    def _added(self, left: _Sum, right: _Sum) -> _Sum:
        spend()
        weights = left.weights * right.weights // (1 << self.places)
        empty = bisect.bisect_left(range(len(weights)), True, key=lambda i: not weights.truncate(i + 1).is_zero())
        return _Sum(left.n + right.n, left.start + right.start + empty, weights.right_shift(empty))

    def _after(self, n: int) -> _Sum:
        if n == 1:
            return self.one
        half = self._after(n // 2)
        doubled = self._added(half, half)
        return self._added(doubled, self.one) if n % 2 else doubled

    def at(self, n: int) -> Chances:
        if n > self.latest.n:
            self.latest = self._added(self.latest, self._after(n - self.latest.n))
        elif n < self.latest.n:
            self.latest = self._after(n)
        _, start, weights = self.latest
        lost = (1 << self.places) - weights(1)

        def weight_below(point: int) -> arb:
            return weights.truncate(min(max(0, point - start), len(weights)))(1)

        def tail(level: int) -> arb:
            """Holds the chance of a log ratio below the level, with or without the level itself."""
            surely = weight_below((level - 2 - n * self.greatest_error - 1) // self.spacing + 1)
            possibly = weight_below((level + 2 - n * self.least_error) // self.spacing + 1)
            return arb((surely, -self.places)).union(arb((possibly + lost, -self.places)))

        return from_tails(tail(-self.edge), tail(self.edge))
