"""The concave route for a likelihood with a scale."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Symbol

from ...caching import remembered
from ...expr.algebra import evaluate, substitute
from ...expr.nodes import Node
from ...real import ONE, Piece, Region, Value
from ..maximise.location_scale import LocationScale
from .expressions import ModelSupremum
from .factors import WithFactor
from .linear import Linear, Ratio
from .model import ConcaveModel
from .scale_terms import ScaleTerms
from .typed import Typed


class ScaleModel(ConcaveModel):
    """A model in locations and a scale, which answers in the parameters that are functions of those."""

    def __init__(self, found: ScaleTerms) -> None:
        self.change: LocationScale = found.change
        symbols = tuple(self.change.parameters)
        axes = {x: Linear.coordinate(j, len(symbols)) for j, x in enumerate(symbols)}
        precision, one = axes[self.change.scale], Linear.number(ONE, len(symbols))
        rows = Typed(found.terms)
        rows.first = found.start
        objective = WithFactor(rows, found.factor, symbols, (precision,)) if found.factor.variables else rows
        ratios = {x: Ratio(one if x == self.change.scale else axis, precision) for x, axis in axes.items()}
        super().__init__(objective, ratios)

    def place(self, point: Sequence[Value]) -> dict[Symbol, Piece]:
        at = {x: piece.low for x, piece in super().place(point).items()}
        values = {x: evaluate(node, at) for x, node in self.change.parameters.items()}
        return {x: Piece(value, value) for x, value in values.items()}


class ScaleSupremum(ModelSupremum):
    """The supremum of f where an indicator is 1."""

    def __init__(self, f: Node, found: ScaleTerms, indicator: Node) -> None:
        self.parameters = found.change.parameters
        super().__init__(f, _model(found), substitute(indicator, self.parameters))

    def profile_set(self, level: Value, strict: bool, of: Node) -> Region:
        return super().profile_set(level, strict, substitute(of, self.parameters))


_model = remembered(ScaleModel)
