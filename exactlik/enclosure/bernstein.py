"""Bounds on a polynomial in several variables from its Bernstein coefficients, in exact arithmetic.

On a box the Bernstein basis is not negative and sums to one. So a polynomial lies between its least and
greatest coefficients. The differences of neighbouring coefficients are those of a partial derivative,
up to a positive factor.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Sequence

from flint import fmpq, fmpq_mpoly, fmpq_poly, fmpz, fmpz_mat, fmpz_poly

from ..expr.bernstein_basis import from_odds, to_odds
from ..real import spend
from ..real.box import UNIT_EDGE, RationalEdge

RationalEnds = tuple[fmpq | None, fmpq | None]  # None where there is no bound
_Coefficients = dict[tuple[int, ...], fmpq]  # by the power of each variable
_MOST_COEFFICIENTS = 20_000


def has_positive_coefficients(polynomial: fmpq_mpoly, bounds: Sequence[RationalEnds]) -> bool:
    """True proves that the polynomial is not negative within the bounds.

    Each x is written in terms of t >= 0, and if no coefficient is then negative, no value is.
    An x with no bound may appear only in even powers.
    """
    if math.prod(max(int(degree), 0) + 1 for degree in polynomial.degrees()) > _MOST_COEFFICIENTS:
        return False
    coefficients = {tuple(map(int, powers)): c for powers, c in polynomial.terms()}
    for axis, (low, high) in enumerate(bounds):
        if low is not None or high is not None:
            coefficients = _on_half_line(coefficients, axis, low, high)
        elif any(powers[axis] % 2 for powers in coefficients):
            return False
    return all(c >= 0 for c in coefficients.values())


def _on_half_line(coefficients: _Coefficients, axis: int, low: fmpq | None, high: fmpq | None) -> _Coefficients:
    """One x as low + t or high - t; or with both bounds, t is the odds, which gives the scaled Bernstein basis."""
    spend()
    degree = max((powers[axis] for powers in coefficients), default=0)
    rows: dict[tuple[tuple[int, ...], tuple[int, ...]], list[fmpq | int]] = {}
    for powers, c in coefficients.items():
        others = powers[:axis], powers[axis + 1 :]
        if others not in rows:
            rows[others] = [0] * (degree + 1)
        rows[others][powers[axis]] = c
    x = fmpq_poly([high, -1] if low is None else [low, 1] if high is None else [low, high - low])
    found = {}
    for (before, after), row in rows.items():
        in_t = fmpq_poly(row)(x)
        if low is not None and high is not None:
            in_t = to_odds(in_t, degree)
        found.update({(*before, k, *after): c for k, c in enumerate(in_t.coeffs()) if c})
    return found


class ControlNet:
    """A polynomial in two variables on a rectangle, as integers over one denominator.

    With the rectangle mapped to the unit square, odds[i, j] multiplies u**i (1 - u)**(m - i) v**j (1 - v)**(n - j).
    """

    def __init__(self, odds: fmpz_mat, denominator: fmpz) -> None:
        self.odds, self.denominator = odds, denominator
        self.degrees = odds.nrows() - 1, odds.ncols() - 1

    def part(self, first: RationalEdge, second: RationalEdge) -> ControlNet:
        """On a part of the unit square. An edge may be a point, or run backwards with a negative radius."""
        odds, denominator = self.odds, self.denominator
        for degree, edge in zip(self.degrees, (first, second)):
            if edge != UNIT_EDGE:
                spend()
                matrix, scale = _restriction(degree, *edge.ends)
                odds, denominator = matrix * odds, denominator * scale
            odds = odds.transpose()
        return ControlNet(odds, denominator)

    def on_diagonal(self) -> fmpq_poly:
        """The polynomial in u, where v = u."""
        rows = (fmpz_poly(row).left_shift(i) for i, row in enumerate(self.odds.tolist()))
        return from_odds(sum(rows, fmpz_poly()), sum(self.degrees)) / self.denominator

    @functools.cached_property
    def coefficients(self) -> tuple[list[list[fmpz]], fmpz]:
        """The Bernstein coefficients, row by row, and their common denominator."""
        (down, first), (across, second) = map(_over_binomials, self.degrees)
        rows = [[c * a * b for c, b in zip(row, across)] for row, a in zip(self.odds.tolist(), down)]
        return rows, self.denominator * first * second

    def flat_axes(self) -> list[int]:
        """The axes along which the polynomial is constant."""
        rows, _ = self.coefficients
        return [axis for axis, lines in enumerate((zip(*rows), rows)) if all(min(line) == max(line) for line in lines)]

    def has_no_peak_above(self, level: fmpq) -> bool:
        """True proves that the polynomial stays at or below the level, or is monotone along an axis.

        The partial derivative is then nonzero throughout the open rectangle, or else it is zero
        everywhere, so that every value is also taken on an edge.
        """
        rows, denominator = self.coefficients
        return max(map(max, rows)) <= level * denominator or _is_monotone(rows) or _is_monotone([*zip(*rows)])


@functools.lru_cache(maxsize=4)
def _over_binomials(degree: int) -> tuple[list[fmpz], fmpz]:
    """The reciprocals of the binomial coefficients, as integers over one denominator."""
    binomials = [math.comb(degree, k) for k in range(degree + 1)]
    common = fmpz(math.lcm(*binomials))
    return [common // binomial for binomial in binomials], common


@functools.lru_cache(maxsize=16)
def _restriction(degree: int, start: fmpq, end: fmpq) -> tuple[fmpz_mat, fmpz]:
    """From the coefficients in the odds on [0, 1] to those between two points, and the denominator of that matrix.

    Where x = start (1 - u) + end u, both x and 1 - x are 1 - u times a polynomial in the odds u / (1 - u).
    """
    scale, ends = start.q.lcm(end.q), [start] if start == end else [start, end]
    x, rest = (fmpz_poly([(side * scale).p for side in sides]) for sides in (ends, [1 - each for each in ends]))
    columns = [x**k * rest ** (degree - k) for k in range(degree + 1)]
    return fmpz_mat([[column[j] for column in columns] for j in range(degree * (len(ends) - 1) + 1)]), scale**degree


def _is_monotone(rows: Sequence[Sequence[fmpz]]) -> bool:
    """Whether the coefficients never fall along the rows, or never rise."""
    return any(all(all(map(order, row, row[1:])) for row in rows) for order in (operator.le, operator.ge))
