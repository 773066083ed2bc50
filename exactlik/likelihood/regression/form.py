"""`Regression`: a likelihood that is held as a design matrix and a family."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from contextlib import suppress

from flint import arb
from sympy import Symbol

from ...errors import Reason, Undecided
from ...escapes import escape_latex
from ...expr.algebra import derivative, evaluate, log_abs
from ...expr.nodes import ONE_NODE, ZERO_NODE, Node, Var, add, branch, product
from ...limits import MAX_FORMULA_TERMS
from ...real import INFINITY, MINUS_INFINITY, ONE, ZERO, Exact, Piece, Region, Value, log, working
from ...solve.concave.linear import Linear, Ratio
from ...solve.concave.model import ConcaveModel
from ...solve.concave.reading import NotLinear, within
from ...spaces.measure import Measure
from ...spaces.space import EVERYWHERE, Hypothesis, Point, Space, Subset
from ...spaces.witness import Source
from ...validation import as_choice
from ..derivatives import Matrix
from ..function import LikelihoodFunction
from ..regression_options import FAMILIES, TIES, Family, FrameLike, Options, Ties
from .checks import read_model
from .description import describe, limits_of
from .formulas import formula_of, formula_size
from .integral_bounds import integral_from_below
from .integrals import integral
from .least_squares import Fitted, LeastSquares
from .model import SIGMA
from .objectives import objective_of
from .points import AtPoint, ProductOverRows, SumOverRows
from .separation import Separation, find_separation, guess_widest
from .wording import Wording

_CLOSED_FORM_TERMS = 400  # past this, a value at a point has no closed form worth showing


class Regression(LikelihoodFunction):
    """The concave route answers what is linear in the coefficients. The rest goes to the general route, by formula."""

    _doubt = None  # L is a product of chances and densities
    is_symbolic = False

    def __init__(self, formula: str, data: FrameLike, family: Family, options: Options, ties: Ties) -> None:
        family, ties = as_choice(family, "family", FAMILIES), as_choice(ties, "ties", TIES)
        with working():
            self.model, names, self.rows = read_model(formula, data, family, options, ties)
            self.objective = objective_of(self.model)
        self.written, self.options = " ".join(formula.split()), options
        ranges = dict.fromkeys(map(Symbol, names), Region.interval(MINUS_INFINITY, INFINITY))
        if self.model.has_scale:
            ranges[Symbol(SIGMA)] = Region.interval(ZERO, INFINITY, low_open=True)
        self._start(Space(ranges), (), False)
        self.concave = ConcaveModel(self.objective, self._coordinates())

    def _coordinates(self) -> dict[Symbol, Ratio]:
        """Each parameter in the objective's coordinates, which are (b, 1) / sigma if there is a scale."""
        count = len(self.parameters)
        axes = [Linear.coordinate(j, count) for j in range(count)]
        if not self.model.has_scale:
            return dict(zip(self.parameters, map(Ratio.of, axes)))
        numerators = [*axes[:-1], Linear.number(ONE, count)]
        return {x: Ratio(numerator, axes[-1]) for x, numerator in zip(self.parameters, numerators)}

    @functools.cached_property
    def _formula(self) -> Node:  # type: ignore[override]
        if formula_size(self.model) > MAX_FORMULA_TERMS:
            raise Undecided(
                f"that needs L as one formula, which would have more than {MAX_FORMULA_TERMS} terms; "
                "linear hypotheses, and sets for a linear function or a ratio of coefficients, do not",
                reason=Reason.SIZE,
            )
        with working():
            return formula_of(self.model, self.parameters)

    @functools.cached_property
    def _in_derivations(self) -> Wording:
        return Wording(self.text(), self.model.family, self.separation)

    def text(self, latex: bool = False) -> str:
        settings = [f"{option} = {name}" for option, name in self.options._asdict().items() if name]
        if self.model.family == "cox":
            settings.append(f"{self.model.ties.title()}'s ties")
        details = ", ".join([*settings, f"{self.rows} row{'s' if self.rows > 1 else ''}"])
        words = f"of the {self.model.family} regression {self.written} ({details})"
        return rf"\text{{{escape_latex('the likelihood ' + words)}}}" if latex else words

    def _at(self, point: Point) -> AtPoint:
        return AtPoint(self.objective, [point[x] for x in self.parameters], self.model.has_scale)

    @functools.cached_property
    def _is_small(self) -> bool:
        return formula_size(self.model) <= _CLOSED_FORM_TERMS

    def _written(self, point: Point, indices: tuple[int, ...] | None) -> Value:
        """L, log L or a derivative, from the formula."""
        if indices is None:
            return evaluate(self._formula, point)
        if not indices:
            return log(evaluate(self._formula, point))
        f = log_abs(self._formula)
        for j in indices:
            f = derivative(f, self.parameters[j])
        return evaluate(f if len(indices) == 1 else -f, point)

    def _numbers(self, point: Point, wanted: Sequence[tuple[int, ...] | None]) -> list[Value]:
        if any(value.free_symbols for value in point.values()):
            return [self._written(point, indices) for indices in wanted]
        at = self._at(point)
        numbers: list[Value] = []
        for indices in wanted:
            written = functools.partial(self._written, point, indices) if self._is_small else None
            numbers.append(ProductOverRows(at, (), written) if indices is None else SumOverRows(at, indices, written))
        return numbers

    def value_at(self, point: Point) -> Value:
        return self._numbers(point, [None])[0]

    def log_at(self, point: Point) -> Value:
        return self._numbers(point, [()])[0]

    def score_at(self, point: Point) -> list[Value]:
        # No enclosure could show that the score at the maximiser is 0. Numbers that were typed are not that point.
        is_computed = not all(type(value) is Exact or value.free_symbols for value in point.values())
        for place in self.maximisers() if is_computed else ():
            if all(point[x].key == piece.low.key for x, piece in place.items()):
                return [ZERO] * len(point)
        return self._numbers(point, [(j,) for j in range(len(self.parameters))])

    def information_at(self, point: Point) -> Matrix:
        count = len(self.parameters)
        entries = self._numbers(point, [(i, j) for i in range(count) for j in range(count)])
        return [entries[i * count : (i + 1) * count] for i in range(count)]

    def enclosures_at(self, points: Sequence[Point]) -> list[arb] | None:
        return [self._at(point).ball(()).exp() for point in points]

    def mass(self, over: Subset | Hypothesis, measure: Measure) -> Value:
        try:
            return integral(self.model, over, measure)
        except Undecided as refusal:
            if len(self.parameters) > 1 or refusal.reason is not Reason.NO_METHOD:
                raise
            return super().mass(over, measure)  # in one variable the general route takes any Q

    def mass_from_below(self, measure: Measure) -> Value:
        return integral_from_below(self.model, measure)

    def supremum(self, over: Subset | Hypothesis) -> Value:
        if isinstance(over, Hypothesis) and over.is_symbolic:
            return super().supremum(over)
        try:
            with working():
                subset = self.space.subset(over) if isinstance(over, Hypothesis) else over
                bounds = [_indicator(x, limit) for x, limit in subset.limits.items()]
                highest = self.concave.supremum(product([subset.indicator, *bounds]))
                if subset is EVERYWHERE and self._least_squares and self.maximisers():
                    return Fitted(highest, self._least_squares, -1)
                return highest
        except NotLinear:
            return super().supremum(over)

    def maximisers(self) -> list[dict[Symbol, Piece]]:
        places = self.concave.maximisers()
        if places and self._least_squares:
            estimates = [Fitted(piece.low, self._least_squares, j) for j, piece in enumerate(places[0].values())]
            return [{x: Piece(estimate, estimate) for x, estimate in zip(self.parameters, estimates)}]
        return places

    @functools.cached_property
    def _least_squares(self) -> LeastSquares | None:
        is_rational = all(column.is_rational for column in self.model.predictors)
        return LeastSquares(self.model) if self.model.family == "normal" and is_rational else None

    def level_set(self, level: Value, strict: bool, of: Node | None = None, of_source: Source = ()) -> Region:
        if not level.free_symbols:
            with suppress(NotLinear):
                return self.concave.level_set(level, strict, Var(self.parameters[0]) if of is None else of)
        return super().level_set(level, strict, of, of_source)

    @functools.cached_property
    def _separation(self) -> Separation | None:
        with working():
            return None if self.concave.problem.recession() is None else find_separation(self.model, (), guess_widest)

    def separation(self) -> str | None:
        return None if self._separation is None else describe(self.model, self._separation, self.parameters)

    def limits(self) -> dict[Symbol, Value]:
        with working():
            return {} if self._separation is None else limits_of(self.concave, self._separation)


def _indicator(x: Symbol, region: Region) -> Node:
    return branch(add(within(Var(x), piece) for piece in region.pieces), ZERO_NODE, ZERO_NODE, ONE_NODE)
