"""The numbers that a proved stationary point defines."""

from __future__ import annotations

import sympy
from flint import arb

from ...real import Value
from .stationary import Stationary

_BY_CONCAVITY = "with an interval Newton step around the solution; log L is concave, so there is no other"


class Height(Value):
    method = f"found from the likelihood equations (in the limit, if L only approaches it), {_BY_CONCAVITY}"

    def __init__(self, point: Stationary) -> None:
        self.point = point

    def _enclose(self) -> arb:
        return self.point.enclosure().value.exp()

    def _find_closed_form(self) -> sympy.Expr | None:
        return None if (peak := self.point.closed_peak()) is None else peak.height.exact


class Coordinate(Value):
    method = "found from the likelihood equations, with an interval Newton step around their solution"

    def __init__(self, point: Stationary, index: int) -> None:
        self.point, self.index = point, index

    def _enclose(self) -> arb:
        return self.point.enclosure().box[self.index]

    def _find_closed_form(self) -> sympy.Expr | None:
        return None if (peak := self.point.closed_peak()) is None else peak.point[self.index].exact


class ProfileLimit(Coordinate):
    method = f"a point at which the profile likelihood meets the level, {_BY_CONCAVITY} on that side"

    def __init__(self, point: Stationary) -> None:
        super().__init__(point, -1)


class Squeezed(Value):
    """A number between two others, which seem to be equal."""

    method = "enclosed between the greatest value overall and the greatest on the boundary of the hypothesis"

    def __init__(self, low: Value, high: Value) -> None:
        self.parts = low, high

    def _enclose(self) -> arb:
        return self.parts[0].ball().union(self.parts[1].ball())
