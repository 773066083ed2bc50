"""A typed likelihood on a box, as the solvers' supremum and profile set."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from sympy import Symbol

from ...caching import remembered
from ...expr.algebra import is_defined
from ...expr.nodes import Node
from ...real import ONE, Region, Value
from ...real.balls import simplest_in
from ...real.comparison import extremes
from ...real.value import MINUS_ONE
from ..suprema import Candidate, Place, Supremum, point_in
from .linear import Constraint, Flat, Linear, is_feasible
from .maximum import greatest
from .model import ConcaveModel, ConcaveProblem
from .reading import Coordinates, NotLinear
from .terms import Terms
from .typed import Typed
from .values import Coordinate


class ModelSupremum(Supremum):
    """The supremum of f, which a model stands for, on the set where an indicator with linear tests is 1."""

    def __init__(
        self, f: Node, model: ConcaveModel, indicator: Node, problems: list[ConcaveProblem] | None = None
    ) -> None:
        self.f, self.model, self.indicator = f, model, indicator
        self.problems = model.problems(indicator) if problems is None else problems
        self.peaks = list({id(peak.value): peak for each in self.problems for peak in each.peaks()}.values())
        self.value = greatest(self.peaks)

    def is_reached(self) -> bool:
        """Whether each peak is reached at one point."""
        return all(peak.point is not None for peak in self.peaks)

    def is_plain(self) -> bool:
        """Whether also none looks like a tie or has a closed form to be found."""
        return self.is_reached() and not any(_looks_simple(x) for peak in self.peaks for x in peak.point or ())

    def places(self) -> Iterator[tuple[Place, bool]]:
        values = [problem.supremum() for problem in self.problems]
        best = {id(value) for value in extremes(values)} if values else set()
        for problem, value in zip(self.problems, values):
            if id(value) in best and (point := problem.maximiser()) is not None:
                place = self.model.place(point)
                yield place, not is_defined(self.f, point_in(place))

    def candidates(self) -> Iterator[Candidate]:
        for problem in self.problems:
            for value, point, _ in problem.peaks():
                if point is not None:
                    yield Candidate(point_in(self.model.place(point)), value, not problem.is_clear_of_open_faces(point))

    def profile_set(self, level: Value, strict: bool, of: Node) -> Region:
        return self.model.level_set(level, strict, of, self.indicator)


class ConcaveSupremum(ModelSupremum):
    """For an f whose logarithm is the terms."""

    def __init__(self, f: Node, terms: Terms, symbols: tuple[Symbol, ...], indicator: Node) -> None:
        polyhedra = Coordinates.plain(symbols).polyhedra(indicator)
        signs = tuple(_sign_on(term.forms[0], polyhedra) if term.kind == "log" else 1 for term in terms.terms)
        models = _models(f)
        if (symbols, signs) not in models:
            oriented = [
                term if sign > 0 else term._replace(forms=(term.forms[0].times(MINUS_ONE),))
                for term, sign in zip(terms.terms, signs)
            ]
            models[symbols, signs] = ConcaveModel.plain(Typed(Terms(terms.linear, tuple(oriented))), symbols)
        model = models[symbols, signs]
        super().__init__(f, model, indicator, [ConcaveProblem(model.objective, each) for each in polyhedra])


@remembered
def _models(f: Node) -> dict[Hashable, ConcaveModel]:
    """Every question about one function shares its maxima, so that those which are the same are seen to tie."""
    return {}


def _sign_on(form: Linear, polyhedra: Sequence[Sequence[Constraint]]) -> int:
    def takes(sign: Value) -> bool:
        flats = [(Flat().cut(*[g for g, relation in each if relation == "="]), each) for each in polyhedra]
        beyond = Constraint(form.times(sign), ">")
        return any(flat is not None and is_feasible(flat, [*each, beyond]) for flat, each in flats)

    if not takes(MINUS_ONE):
        return 1
    if takes(ONE):
        raise NotLinear("a linear factor changes sign")
    return -1


def _looks_simple(x: Value) -> bool:
    """A ball that was kept from a higher precision is first rounded, or any number would pass for a fraction."""
    return isinstance(x, Coordinate) and ((ball := x.ball()).contains(0) or simplest_in(+ball) is not None)
