"""Standard errors from the observed information at the maximum, by the delta method."""

from __future__ import annotations

import itertools
from typing import NamedTuple

from sympy import Symbol

from ..errors import InputError
from ..expr.nodes import Node
from ..real import Piece, Value, sqrt, total
from ..real.arithmetic import is_exactly
from ..real.expressions import tidied
from ..spaces.space import Point, Space
from .derivatives import Matrix, gradient_at, inverse, near
from .function import LikelihoodFunction
from .labels import COVARIANCE, INFORMATION, STANDARD_ERROR, VARIANCE
from .laplace import LaplaceSample

_INSTEAD = "use profile_interval or support_set"


class NormalApproximation(NamedTuple):
    """The maximiser, and the inverse of the information there in the free parameters: all but a simplex's last."""

    space: Space
    point: Point
    covariance: Matrix

    def standard_error(self, g: Node) -> Value:
        """sqrt(g' V g), for the gradient g' of the function and the covariance V."""
        try:
            slopes = _along(self.space, gradient_at(near(g, self.point), self.space.parameters, self.point))
        except InputError as error:
            raise InputError(f"no standard error: of has no derivative at the maximum, as {error}") from None
        used = [(i, slope) for i, slope in enumerate(slopes) if not is_exactly(slope, 0)]
        pairs = itertools.combinations_with_replacement(used, 2)
        variance = total(
            (1 if i == j else 2) * a * b * self._entry(i, j)
            for (i, a), (j, b) in pairs
            if not is_exactly(self.covariance[i][j], 0)
        )
        return sqrt(variance).named(STANDARD_ERROR, g)

    def _entry(self, i: int, j: int) -> Value:
        free, entry = _free(self.space), self.covariance[i][j]
        return entry.named(VARIANCE, free[i]) if i == j else entry.named(COVARIANCE, free[i], free[j])


def normal_approximation(likelihood: LikelihoodFunction, places: list[dict[Symbol, Piece]]) -> NormalApproximation:
    """It needs one maximiser, inside the space, at which log L is smooth and curved in every direction."""
    space, point = likelihood.space, _inner_maximiser(likelihood, places)
    try:
        if likelihood.form is likelihood or isinstance(likelihood.form, LaplaceSample):
            near(likelihood.node, point)
    except InputError as error:
        raise InputError(f"no standard error: log L is not smooth at its maximum, as {error}; {_INSTEAD}") from None
    try:
        covariance = _covariance(likelihood, point)
        if not covariance[0][0].free_symbols:
            covariance[0][0].is_infinite()  # it divides by the determinant
    except InputError:
        raise InputError(f"no standard error: the information at the maximum is singular; {_INSTEAD}") from None
    return NormalApproximation(space, point, covariance)


def _covariance(likelihood: LikelihoodFunction, point: Point) -> Matrix:
    space = likelihood.space
    if len(point) > 1 and not space.simplices:
        return likelihood.covariance_at(point)
    rows = [_along(space, row) for row in likelihood.information_at(point)]
    free = [_along(space, list(column)) for column in zip(*rows)]
    return inverse([[tidied(free[0][0]).named(INFORMATION, point)]] if len(free) == 1 else free)


def _inner_maximiser(likelihood: LikelihoodFunction, places: list[dict[Symbol, Piece]]) -> Point:
    if not places:
        raise InputError(f"no standard error: L has no maximum; {_INSTEAD}. {likelihood.separation() or ''}".strip())
    if len(places) > 1 or not all(piece.is_point for piece in places[0].values()):
        raise InputError(f"no standard error: L has its maximum at more than one point; {_INSTEAD}")
    point = {x: places[0][x].low for x in likelihood.parameters}
    for x, region in likelihood.space.regions.items():
        if x in likelihood.space.discrete:
            raise InputError(f"no standard error: {x} has finitely many values; use support_set")
        if not region.surrounds(point[x]):
            raise InputError(f"no standard error: the maximum is on the boundary, at {x} = {point[x]}; {_INSTEAD}")
    return point


def _free(space: Space) -> list[Symbol]:
    return [x for x in space.parameters if not any(x == group[-1] for group in space.simplices)]


def _along(space: Space, gradient: list[Value]) -> list[Value]:
    """The derivatives in the free parameters. On a simplex, the last share falls as any other rises."""
    slope = dict(zip(space.parameters, gradient))
    last = {x: group[-1] for group in space.simplices for x in group}
    return [slope[x] - slope[last[x]] if x in last else slope[x] for x in _free(space)]
