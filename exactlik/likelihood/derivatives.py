"""The derivatives of a formula at a point, and the inverse and rank of a matrix of Values."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat
from sympy import Symbol

from ..caching import Caching
from ..errors import InputError
from ..expr.algebra import Point, defined, derivative, evaluate, rebuild
from ..expr.nodes import Branch, Node
from ..real import ZERO, Value, spend
from ..real.balls import UNKNOWN

Matrix = list[list[Value]]


def near(node: Node, point: Point) -> Node:
    """A formula without branches that equals the node around the point. A point where two pieces meet is refused."""

    @functools.cache
    def chosen(part: Node) -> Node:
        if type(part) is not Branch:
            return rebuild(part, chosen) if part.has_branches else part
        sign = evaluate(test := chosen(part.test), point).sign()
        if sign == 0 and test.variables:
            raise InputError("it has a kink or a jump there, where its formula changes")
        return chosen(defined(part.options[sign + 1]))

    return chosen(node)


def gradient_at(node: Node, variables: Sequence[Symbol], point: Point) -> list[Value]:
    """The first derivatives of a node without branches."""
    return [evaluate(derivative(node, x), point) for x in variables]


def hessian_at(node: Node, variables: Sequence[Symbol], point: Point) -> Matrix:
    """The second derivatives of a node without branches."""
    lower = [gradient_at(derivative(node, x), variables[: i + 1], point) for i, x in enumerate(variables)]
    return [[lower[max(i, j)][min(i, j)] for j in range(len(lower))] for i in range(len(lower))]


def inverse(matrix: Matrix) -> Matrix:
    """The inverse, entry by entry. Small ones are written as formulas, so that they keep their closed forms."""
    if len(matrix) == 1:
        return [[1 / matrix[0][0]]]
    if len(matrix) == 2:
        (a, b), (c, d) = matrix
        determinant = a * d - b * c
        return [[d / determinant, -b / determinant], [-c / determinant, a / determinant]]
    whole = _Inverse(matrix)
    return [[_Entry(whole, i, j) for j in range(len(matrix))] for i in range(len(matrix))]


class _Inverse(Caching):
    """One inversion, shared by all its entries."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix

    @functools.cached_property
    def _by_precision(self) -> dict[int, arb_mat]:
        return {}

    def balls(self) -> arb_mat:
        """Arb encloses the inverse of every matrix in the balls, or gives NaN if one of them may be singular."""
        if ctx.prec not in self._by_precision:
            entries = arb_mat([[entry.ball() for entry in row] for row in self.matrix])
            identity = arb_mat(entries.nrows(), entries.nrows(), 1)
            self._by_precision[ctx.prec] = entries.solve(identity, nonstop=True)
        return self._by_precision[ctx.prec]

    @functools.cached_property
    def fractions(self) -> fmpq_mat | None:
        if any(entry.rational() is None for row in self.matrix for entry in row):
            return None
        entries = fmpq_mat([[entry.rational() for entry in row] for row in self.matrix])
        if entries.det() == 0:
            raise InputError("the matrix is singular")
        return entries.inv()


class _Entry(Value):
    method = "found by inverting minus the Hessian of log L, with ball arithmetic"

    def __init__(self, whole: _Inverse, row: int, column: int) -> None:
        self.whole, self.place = whole, (row, column)

    def _enclose(self) -> arb:
        ball = self.whole.balls()[self.place]
        return ball if ball.is_finite() else UNKNOWN

    def _find_rational(self) -> fmpq | None:
        return None if self.whole.fractions is None else self.whole.fractions[self.place]


def rank_of(rows: Matrix) -> int:
    """By elimination on Values, since a coefficient such as log(2) is no fraction."""
    rank = 0
    while rows:
        spend()
        pivot, *rows = rows
        column = next((j for j, entry in enumerate(pivot) if entry.sign()), None)
        if column is not None:
            rank += 1
            rows = [_eliminated(row, pivot, column) for row in rows]
    return rank


def _eliminated(row: list[Value], pivot: list[Value], column: int) -> list[Value]:
    if row[column].sign() == 0:
        return row
    factor = row[column] / pivot[column]
    return [ZERO if j == column else entry - factor * by for j, (entry, by) in enumerate(zip(row, pivot))]
