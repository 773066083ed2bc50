"""Outcomes whose chances are formulas in the parameters, and their suprema."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping

from sympy import Symbol

from ..calculus.algebra import evaluate
from ..calculus.boxes import point_between
from ..calculus.confinement import confined
from ..calculus.nodes import UNIT, Node, Undefined, combine
from ..calculus.summits import Best, Summit
from ..calculus.supremum import summit
from ..errors import InputError, Undecided
from ..model.likelihood import Likelihood
from ..numbers import ONE, ZERO, Label, Piece, Region, Value, total, working
from ..numbers.arithmetic import is_exactly
from ..spaces.primitives import level_region, maximisers, supremum_over
from ..spaces.space import Hypothesis, Space
from .callbacks import EVERY_POINT, NO_POINT, Outcome
from .sampling import Event, Sampling
from .sweep import stretches
from .worst import Located, Peak, Place, Point, distinct, rivals

SUPREMUM = Label("S", "S", "The supremum of the sum of the outcomes' chances")


class Table(Sampling):
    formulas: Mapping[Outcome, Node]

    @property
    def outcomes(self) -> list[Outcome]:
        return list(self.formulas)

    def likelihood(self, outcome: Outcome) -> Likelihood:
        if outcome not in self.outcomes:
            raise InputError(f"{outcome!r:.60} is not an outcome of this design")
        return Likelihood._of(self.formulas[outcome], self.space)


class FormulaTable(Table):
    """A formula for each outcome's chance, on a space that is not finite."""

    def __init__(self, space: Space, formulas: Mapping[Outcome, Node]) -> None:
        self.space, self.formulas = space, formulas
        self.description = f"a table of {len(formulas)} outcomes"

    def weigh(self, scores: Mapping[Outcome, Value], point: Point) -> Value:
        wanted = {outcome: score for outcome, score in scores.items() if not is_exactly(score, 0)}
        return total(score * chance_at(self.formulas[outcome], point) for outcome, score in wanted.items())

    def formula_of(self, outcomes: Iterable[Outcome]) -> Node:
        chosen = [(self.formulas[outcome], ONE) for outcome in outcomes]
        return UNIT if len(chosen) == len(self.formulas) else combine(chosen)

    def event_peak(self, event: Event, over: Hypothesis, given: Event | None = None) -> Peak:
        if len(self.parameters) == 1:
            return self.region_peak(lambda o: EVERY_POINT if event(o) else NO_POINT, self.region(over), given)
        kept = [outcome for outcome in self.outcomes if given is None or given(outcome)]
        return general_peak(self.space, self.formula_of(filter(event, kept)) / self.formula_of(kept), over)

    def region_peak(self, region_of: Callable[[Outcome], Region], over: Region, given: Event | None) -> Peak:
        regions = {outcome: region_of(outcome) for outcome in self.outcomes if given is None or given(outcome)}
        (x,), whole, found = self.parameters, self.formula_of(regions), []
        inside: dict[Outcome, None] = {}
        with working():
            for piece, entering, leaving in stretches(regions, over & level_region(self.space, whole, ZERO, True)):
                inside = {o: None for o in [*inside, *entering] if o not in leaving}
                chance = UNIT if len(inside) == len(regions) else self.formula_of(inside) / whole
                found.append((piece, summit(chance, confined(chance, {x: piece}))))
            best = Best([each for _, each in found])
        return Located(best.value, SUPREMUM, functools.partial(_places_on_line, x, found))


def _places_on_line(x: Symbol, found: list[tuple[Piece, Summit]]) -> list[Place]:
    places = []
    with working():
        for index in rivals([each.value for _, each in found]):
            piece, each = found[index]
            for place, is_limit in each.places():
                point = _inside(place.get(x, piece))
                side = 0 if piece.holds(point) else 1 if point == piece.low else -1
                jump = is_limit and piece.holds(point) and not piece.is_point
                places.append(Place({x: point}, not (side or jump), side))
    return distinct(places)


def _inside(piece: Piece) -> Value:
    return piece.low if piece.is_point else point_between(piece.low, piece.high)


def general_peak(space: Space, chance: Node, over: Hypothesis) -> Peak:
    """The supremum of any formula in several parameters."""
    value = supremum_over(space, chance, over)
    return Located(value, SUPREMUM, functools.partial(_general_places, space, chance, over))


def _general_places(space: Space, chance: Node, over: Hypothesis) -> list[Place]:
    with working():
        subset = space.subset(over)
        regions = {x: region & subset.limits.get(x, region) for x, region in space.regions.items()}
        found = maximisers(Space._of(regions, space.simplices), subset.restrict(chance))
        if not found:
            raise Undecided("the worst case is not reached, or is reached only on the edge of the hypothesis")
        return [Place({x: _inside(piece) for x, piece in place.items()}) for place in found]


def chance_at(formula: Node, point: Point) -> Value:
    try:
        return evaluate(formula, point)
    except Undefined as error:
        raise InputError(f"a chance is not defined at {Place(point)}: {error}") from None
