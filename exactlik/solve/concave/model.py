"""A likelihood with a concave logarithm, and the questions that can be put to it in its own parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sympy import Symbol

from ...errors import Undecided
from ...expr.algebra import times
from ...expr.nodes import ONE_NODE, Node, Var
from ...real import Piece, Region, Value, compare, working
from ...real.comparison import extremes
from ..level_set.coordinates import T
from ..level_set.images import image
from .linear import Constraint, Flat, Ratio
from .maximum import Peak, Polyhedron, Summit, greatest, peaks, summit_on
from .objective import Floats, Objective, Recession
from .profile import ProfileSet
from .reading import Coordinates, NotLinear, where_real


class ConcaveProblem:
    """exp(f) on the part of its domain that meets some constraints, in the objective's own coordinates."""

    def __init__(self, objective: Objective, constraints: Sequence[Constraint] = ()) -> None:
        self.objective = objective
        with working():
            self.region = Polyhedron(Flat()).meet(objective, constraints)

    def peaks(self) -> list[Peak]:
        with working():
            return [] if self.region is None else peaks(self.objective, self.region)

    def supremum(self) -> Value:
        return greatest(self.peaks())

    def maximiser(self) -> tuple[Value, ...] | None:
        """None if the supremum is not reached."""
        if self.region is None:
            return None
        found = self.peaks()
        best = {id(value) for value in extremes([peak.value for peak in found])}
        reached = [peak for peak in found if id(peak.value) in best and not peak.is_limit]
        if not reached:
            return None
        if len(reached) > 1 or (point := reached[0].point) is None:
            raise Undecided("the maximum is not proved to be reached at one point only")
        return point if self.region.holds(point) else None

    def is_clear_of_open_faces(self, point: Sequence[Value]) -> bool:
        """Whether a point of the closure plainly meets the strict inequalities."""
        strict = [form for form, relation in self.region.inequalities if relation == ">"] if self.region else []
        return all(form.at(point).ball() > 0 for form in strict)

    def profile_set(self, ratio: Ratio, level: Value, strict: bool) -> Region:
        """The values of the ratio where exp(f) > level, or >= if not strict."""
        with working():
            order = compare(self.supremum(), level)
            if self.region is None or order < 0 or (order == 0 and strict):
                return Region()
            if order == 0:
                point = self.maximiser()
                if point is None or ratio.denominator.at(point).sign() == 0:
                    return Region()
                return Region([_single(_ratio_at(ratio, point))])
            if level.sign() <= 0:
                raise NotLinear("the level of a profile set must be positive")
            return ProfileSet(self.objective, self.region, ratio, level, strict).region()

    def summit(self) -> Summit:
        """What is known with no constraints."""
        with working():
            return summit_on(self.objective, Flat())

    def guess(self) -> Floats:
        return self.summit().guess.z

    def recession(self) -> Recession | None:
        return self.summit().recession


class ConcaveModel:
    """An objective whose parameters are ratios of linear forms, with one denominator that is positive on its domain."""

    def __init__(self, objective: Objective, coordinates: Mapping[Symbol, Ratio]) -> None:
        self.objective, self.coordinates = objective, Coordinates(coordinates)
        self.problem = ConcaveProblem(objective)

    @classmethod
    def plain(cls, objective: Objective, symbols: Sequence[Symbol]) -> ConcaveModel:
        return cls(objective, Coordinates.plain(tuple(symbols)).ratios)

    def problems(self, indicator: Node) -> list[ConcaveProblem]:
        if indicator is ONE_NODE:
            return [self.problem]
        with working():
            return [ConcaveProblem(self.objective, each) for each in self.coordinates.polyhedra(indicator)]

    def supremum(self, indicator: Node = ONE_NODE) -> Value:
        """Over the set on which the indicator is 1."""
        found = {id(peak.value): peak for problem in self.problems(indicator) for peak in problem.peaks()}
        return greatest(list(found.values()))

    def place(self, point: Sequence[Value]) -> dict[Symbol, Piece]:
        return {x: _single(_ratio_at(ratio, point)) for x, ratio in self.coordinates.ratios.items()}

    def maximisers(self) -> list[dict[Symbol, Piece]]:
        point = self.problem.maximiser()
        return [] if point is None else [self.place(point)]

    def level_set(self, level: Value, strict: bool, of: Node, indicator: Node = ONE_NODE) -> Region:
        """The values of `of` where the indicator is 1 and exp(f) > level, or >= if not strict."""
        with working():
            parts = self.coordinates.composition(of) if of.variables else None
            if parts is None or (ratio := self.coordinates.ratio(parts[1])) is None:
                raise NotLinear(
                    f"{of} is not a function of one linear combination of the parameters, or of one ratio of two"
                )
            # The outer function keeps its holes, unless it has branches and was rewritten in a sum.
            rewritten = of if of.has_branches and len(of.variables) > 1 else parts[1]
            indicator = times(indicator, self.coordinates.outside_holes(rewritten, ratio))
            sets = [problem.profile_set(ratio, level, strict) for problem in self.problems(indicator)]
            inner = sets[0] if len(sets) == 1 else Region.union(piece for each in sets for piece in each.pieces)
            if type(parts[0]) is Var:
                return inner
            return image(parts[0], T, list((inner & where_real(parts[0])).pieces))


def _ratio_at(ratio: Ratio, point: Sequence[Value]) -> Value:
    return ratio.numerator.at(point) / ratio.denominator.at(point)


def _single(value: Value) -> Piece:
    return Piece(value, value)
