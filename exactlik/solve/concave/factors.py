"""The concave route for a likelihood with a log-concave factor that is no sum of rows, and is bounded as it stands."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from flint import arb, arb_mat
from sympy import Symbol

from ...caching import remembered
from ...enclosure.taylor import RangeEnclosure, range_enclosure
from ...expr.algebra import log_abs
from ...expr.nodes import Node, call
from ...expr.program import BALLS, WIDE_BALLS
from ...real import working
from ...real.precision import bits
from .linear import Linear
from .model import ConcaveModel
from .objective import Floats, Objective
from .terms import Terms
from .typed import Typed

_GUARD_BITS = 64  # an interval's chance is a difference


class WithFactor(Objective):
    """An objective plus the logarithm of a factor. The caller has proved that concave where `domain` is positive."""

    def __init__(self, rest: Objective, factor: Node, symbols: tuple[Symbol, ...], domain: tuple[Linear, ...]) -> None:
        self.rest, self.factor, self.symbols, self.domain = rest, factor, symbols, domain
        self.dimension = rest.dimension

    @property
    def _enclosure(self) -> RangeEnclosure:
        return range_enclosure(call("exp", log_abs(self.factor)), self.symbols)

    def start(self) -> Sequence[float]:
        return self.rest.start()

    def floats(self, x: Floats) -> tuple[float, Floats, Floats]:
        value, gradient, information = self.rest.floats(x)
        with working(53):
            point = [arb(each) for each in x.tolist()]
            more, *slopes = map(float, self._tangent(point))
            bends = np.array([*map(float, self._hessian(point))]).reshape(information.shape)
        return value + more, gradient + slopes, information - bends

    def enclose(self, x: Sequence[arb]) -> tuple[arb, list[arb]]:
        (value, gradient), (more, *slopes) = self.rest.enclose(x), self._tangent(x)
        return value + more, [a + b for a, b in zip(gradient, slopes)]

    def information(self, box: Sequence[arb]) -> arb_mat:
        return self.rest.information(box) - arb_mat(self.dimension, self.dimension, self._hessian(box))

    def _tangent(self, x: Sequence[arb]) -> list[arb]:
        with working(bits() + _GUARD_BITS):
            return self._enclosure.tangents.run(BALLS, *self._in_domain(x))

    def _hessian(self, x: Sequence[arb]) -> list[arb]:
        with working(bits() + _GUARD_BITS):
            return self._enclosure.hessians.run(WIDE_BALLS, *self._in_domain(x))

    def _in_domain(self, x: Sequence[arb]) -> Sequence[arb]:
        return x if all(form.ball(x) > 0 for form in self.domain) else [arb.nan()] * len(x)


def beta_model(f: Node, terms: Terms, factor: Node, symbols: tuple[Symbol, ...]) -> ConcaveModel:
    """For f = exp(terms) * factor, where the factor is made of beta functions of the parameters, to negative powers."""
    known = _beta_models(f)
    if symbols not in known:
        shapes = [j for j, x in enumerate(symbols) if x in factor.variables]
        rows, domain = Typed(terms), tuple(Linear.coordinate(j, len(symbols)) for j in shapes)
        rows.first = [float(j in shapes) for j in range(len(symbols))]
        known[symbols] = ConcaveModel.plain(WithFactor(rows, factor, symbols, domain), symbols)
    return known[symbols]


@remembered
def _beta_models(f: Node) -> dict[tuple[Symbol, ...], ConcaveModel]:
    return {}
