"""The values of a ratio of linear forms, N/D, on the convex set K of a polyhedron where exp(f) passes a level.

Where Lagrange's equations for an end hold, with a multiplier that is not zero, f is greatest on the plane N = t D at a
point where it is at the level. So that plane supports K, and the sign of the multiplier says from which side. Of the
planes through the axis N = D = 0 at most two support K, one from each side, and their t are the ends of the set. If
K crosses D = 0 it is cut there into halves, on each of which the ratio fills an interval.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...caching import remembered
from ...errors import Undecided
from ...real import INFINITY, MINUS_INFINITY, ZERO, Piece, Region, Value, compare, working
from ...real.region import piece
from ...real.value import MINUS_ONE
from .guesses import Guess, climb, float_forms, tangents
from .lagrange import Lagrange
from .linear import Constraint, Flat, Linear, Ratio, is_feasible
from .maximum import (
    NoMaximum,
    Polyhedron,
    Summit,
    direction_of,
    flat_directions,
    greatest,
    peaks,
    rough_sign,
    summit_on,
)
from .objective import FLOAT_BITS, Objective
from .stationary import SLOW_PROOFS, Stationary
from .values import Coordinate, ProfileLimit


class End(NamedTuple):
    value: Value
    is_open: bool  # in the closure of the polyhedron, if it has `walls`
    walls: tuple[Linear, ...] = ()  # on which it was found at the level


class ProfileSet:
    """For a level that is positive, and below the supremum over the polyhedron."""

    def __init__(self, objective: Objective, region: Polyhedron, ratio: Ratio, level: Value, strict: bool) -> None:
        self.objective, self.whole, self.ratio, self.level, self.strict = objective, region, ratio, level, strict
        self.ends: dict[Hashable, End] = {}

    def region(self) -> Region:
        halves = [Ratio(*[_signed(form, sign) for form in self.ratio]) for sign in (1, -1)]
        halves = [ratio for ratio in halves if self._reaches(Constraint(ratio.denominator, ">"))]
        if len(halves) == 2 and (t := self._constant(self.whole)) is not None:
            return Region([Piece(t, t)])
        pieces = []
        for ratio in halves:
            part = self.whole.meet(self.objective, [Constraint(ratio.denominator, ">")] if len(halves) == 2 else [])
            assert part is not None
            half = ProfileSet(self.objective, part, ratio, self.level, self.strict)
            low, high = (half._end(self.objective, part, side) for side in (-1, 1))
            least, most = half._with_zero(low.value, high.value)
            pieces.append(piece(least, most, half._is_open(low), half._is_open(high)))
        return Region.union(filter(None, pieces))

    def _with_zero(self, *ends: Value) -> Sequence[Value]:
        """The two ends, with 0 for one that is exactly so, as with 3 events against none at the level 1/8.

        If the supremum where a linear function is 0 is the level, 0 is an end: f is concave, so it is above the
        level all the way from there to any higher point.
        """
        near = [end.ball().contains(0) for end in ends]
        if near.count(True) != 1 or not isinstance(ends[near.index(True)], ProfileLimit):
            return ends
        numerator, denominator = self.ratio
        null = self.whole.meet(self.objective, [Constraint(numerator, "=")]) if denominator.leading() is None else None
        with suppress(Undecided):
            if null is not None and rough_sign(greatest(peaks(self.objective, null)) - self.level) == 0:
                return [ZERO if is_near else end for end, is_near in zip(ends, near)]
        return ends

    def _is_open(self, end: End) -> bool:
        """An end on a strict wall is reached only if a direction that changes neither f nor the ratio leads inside.

        The other points that reach it lie in such directions, since an analytic f that is constant on a segment is so
        on its whole line.
        """
        if end.is_open or not end.walls:
            return end.is_open
        face = self.whole.flat.cut(*end.walls)
        assert face is not None
        heights = [(each, face.constant(each.form)) for each in self.whole.inequalities]
        tight = [each for each, height in heights if height is not None and height.sign() == 0]
        if all(relation != ">" for _, relation in tight):
            return False
        directions = flat_directions(self.objective, [*self.whole.flat.equations, *self.ratio])
        rates = [Constraint(Linear(tuple(map(form.along, directions))), relation) for form, relation in tight]
        return not is_feasible(Flat(), rates)

    def _reaches(self, *constraints: Constraint) -> bool:
        """Whether exp(f) is above the level at some point that meets the constraints."""
        part = self.whole.meet(self.objective, constraints)
        return part is not None and self._is_above(self.objective, part)

    def _is_above(self, objective: Objective, region: Polyhedron) -> bool:
        order = compare(greatest(peaks(objective, region)), self.level)
        if order == 0 and not self.strict:
            raise Undecided("the level is exactly the supremum on a face")
        return order > 0

    def _constant(self, region: Polyhedron) -> Value | None:
        """The ratio, if it does not vary on the flat."""
        numerator, denominator = map(region.flat.reduce, self.ratio)
        if (index := denominator.leading()) is None:
            return numerator.constant / denominator.constant if numerator.leading() is None else None
        t = numerator.coefficients[index] / denominator.coefficients[index]
        rest = numerator.eliminate(index, denominator)
        return t if rest.leading() is None and rest.constant.sign() == 0 else None

    def _end(self, objective: Objective, region: Polyhedron, side: int) -> End:
        if (key := (objective, region.key, side)) not in self.ends:
            self.ends[key] = self._find_end(objective, region, side)
        return self.ends[key]

    def _find_end(self, objective: Objective, region: Polyhedron, side: int) -> End:
        """The least (-1) or greatest (1) value of the ratio on K, which is not empty, and on which D > 0.

        As for a supremum, go from any point of K towards the end that there would be with no inequalities.
        """
        if (t := self._constant(region)) is not None:
            return End(t, not self._reaches(Constraint(self.ratio.equal_to(t), "=")))
        if (end := self._at_wall(objective, region, side)) is not None:
            return end
        summit = summit_on(objective, region.flat)
        if summit.recession is not None:
            if (end := self._by_recession(objective, region, side)) is not None:
                return end
        elif summit.peak is None:
            raise NoMaximum
        if region.inequalities and self.ratio.denominator.leading() is not None:
            axis = Polyhedron(region.flat).meet(objective, [Constraint(form, "=") for form in self.ratio])
            if axis is not None and self._is_above(objective, axis):  # no plane through it supports the set
                return self._on_faces(objective, region, side, region.inequalities)
        if (point := self._tangent(objective, region, side)) is None:
            return self._at_infinity(objective, region, side)
        if not (walls := self._walls(region, point)):
            return End(ProfileLimit(point), self.strict)
        with working():
            is_same_side = self.ratio.denominator.ball(point.enclosure().box.tolist()) > 0
        return self._on_faces(objective, region, side, walls if is_same_side else region.inequalities)

    def _at_wall(self, objective: Objective, region: Polyhedron, side: int) -> End | None:
        """The end, if K reaches a wall that bounds the ratio itself, or one on which D = 0 and so it is unbounded."""
        numerator, denominator = self.ratio
        for wall in region.inequalities:
            if (flat := region.flat.cut(wall.form)) is None:
                continue
            if (below := flat.constant(denominator)) is not None and below.sign() == 0:
                beyond = Constraint(_signed(numerator, side), ">")
                parts = [face.meet(objective, [beyond]) for face, _ in region.faces(objective, [wall])]
                if any(part is not None and self._is_above(objective, part) for part in parts):
                    return _infinite(side)
            elif (t := self._constant(Polyhedron(flat))) is not None:
                beyond = Constraint(_signed(self.ratio.equal_to(t), side), ">")
                faces = region.faces(objective, [wall]) if region.meet(objective, [beyond]) is None else ()
                for face, _ in faces:
                    if self._passes(objective, face):
                        return self._end(objective, face, side)
        return None

    def _passes(self, objective: Objective, face: Polyhedron) -> bool:
        """Whether K has a point on the face, with D > 0."""
        has_ratio = face.meet(objective, [Constraint(self.ratio.denominator, ">")]) is not None
        return has_ratio and self._is_above(objective, face)

    def _by_recession(self, objective: Objective, region: Polyhedron, side: int) -> End | None:
        """Follow a direction that leaves the ratio alone, or that takes it to infinity on this side."""
        numerator, denominator = self.ratio
        fixed = [*region.flat.equations, *[form for form in (denominator,) if form.leading() is not None]]
        if (recession := objective.recession([*fixed, numerator])) is not None:
            direction = direction_of(recession)
            if walls := region.walls_along(direction):
                return self._on_faces(objective, region, side, walls)
            if recession.limit is None:
                raise Undecided("the likelihood is unbounded at every value of the function")
            end = self._end(recession.limit, region.far_along(direction), side)
            is_limit = recession.limit is not objective and isinstance(end.value, ProfileLimit)
            return end._replace(is_open=end.is_open or is_limit)
        if (recession := objective.recession(fixed)) is None:
            return None
        direction = direction_of(recession)
        if numerator.along(direction).sign() != side:
            if recession.limit is not objective:
                return None
            direction = tuple(-each for each in direction)
        if walls := region.walls_along(direction):
            return self._on_faces(objective, region, side, walls)
        return _infinite(side)

    def _at_infinity(self, objective: Objective, region: Polyhedron, side: int) -> End:
        """An end at which the profile jumps through the level, as that of an LD50 does in a gap between the doses.

        Along a direction of recession d with D(d) > 0 that no wall bars, K runs on for ever, and the ratio tends to
        t = N(d) / D(d). So t is the end if K has no point at t or beyond it.
        """
        numerator, denominator = self.ratio
        toward = Ratio(_signed(numerator, side), denominator)
        if (recession := objective.farthest_recession(region.flat.equations, toward)) is not None:
            direction = direction_of(recession)
            if recession.limit is objective and denominator.along(direction).sign() < 0:
                direction = tuple(-each for each in direction)
            if denominator.along(direction).sign() > 0 and not region.walls_along(direction):
                t = numerator.along(direction) / denominator.along(direction)
                beyond = region.meet(objective, [Constraint(_signed(self.ratio.equal_to(t), side), ">=")])
                if beyond is None or not self._is_above(objective, beyond):
                    return End(t, True)
        raise Undecided("no point was found at which the profile likelihood falls through the level")

    def _on_faces(self, objective: Objective, region: Polyhedron, side: int, walls: Sequence[Constraint]) -> End:
        ends = []
        for face, wall in region.faces(objective, walls):
            if self._passes(objective, face):
                end = self._end(objective, face, side)
                ends.append(end._replace(walls=(*end.walls, wall)) if isinstance(end.value, ProfileLimit) else end)
        if not ends:
            raise Undecided("an end of the set was not found on the boundary of the space")

        def order(first: End, second: End) -> int:
            return side * compare(first.value, second.value)

        return max(ends, key=functools.cmp_to_key(order))

    def _walls(self, region: Polyhedron, point: Stationary) -> list[Constraint]:
        """The inequalities that a point breaks."""
        x = [Coordinate(point, j) for j in range(point.objective.dimension)]
        signs = [(each, rough_sign(each.form.at(x))) for each in region.inequalities]
        if not all(sign for _, sign in signs):
            raise Undecided("an end of the set lies too near a bound of the space")
        return [each for each, sign in signs if sign == -1]

    def _tangent(self, objective: Objective, region: Polyhedron, side: int) -> Stationary | None:
        """The proved solution of Lagrange's equations for one end, with no inequalities, if one is found."""
        known = _tangents(objective)
        key = region.flat.key, self.ratio.numerator.key, self.ratio.denominator.key, self.level.key, side
        if key not in known:
            known[key] = self._find_tangent(objective, region, side)
        return known[key]

    def _find_tangent(self, objective: Objective, region: Polyhedron, side: int) -> Stationary | None:
        equations = region.flat.equations
        forms = float_forms([*equations, *self.ratio], objective.dimension)
        with working(FLOAT_BITS):
            system = Lagrange(forms[:-1], forms[-1], float(self.level.ball().log()))
            summit, outside = summit_on(objective, region.flat), functools.partial(self._outside, objective, region)
            in_floats = tangents(objective, system, side, summit.guess, outside)
            guesses = [in_floats, self._guesses_in_balls(summit, side)]
            # Floats that lost the summit, as with times in seconds since 1970, would search long and in vain.
            for guess in itertools.chain(*(guesses if summit.is_proved_in_floats else reversed(guesses))):
                point = Stationary(objective, equations, guess, self.ratio, self.level)
                if point.prove(FLOAT_BITS, *SLOW_PROOFS) and point.system().fall(point.enclosure().box) * side > 0:
                    return point
        return None

    def _guesses_in_balls(self, summit: Summit, side: int) -> Iterator[Guess]:
        """Wald's limit, for a problem whose information overflows floats or is singular in them."""
        if summit.peak is not None:
            with working(SLOW_PROOFS[0]):
                z = summit.stationary.wald_limit(self.ratio, self.level, side)
            yield Guess(z, summit.guess.value, np.full((len(z), len(z)), np.nan), False)

    def _outside(self, objective: Objective, region: Polyhedron) -> float | None:
        """A guess at the t where the profile is least: its plane's maximum lies on the axis."""
        axis = Polyhedron(region.flat).meet(objective, [Constraint(form, "=") for form in self.ratio])
        if axis is None:
            numerator, denominator = map(region.flat.reduce, self.ratio)
            if (index := denominator.leading()) is None or objective.domain:
                return None
            return float(numerator.coefficients[index] / denominator.coefficients[index])
        found = climb(objective, float_forms([*region.flat.equations, *self.ratio], objective.dimension))
        return -found.z[-1] / found.z[-2] if found.z[-2] else None


@remembered
def _tangents(objective: Objective) -> dict[Hashable, Stationary | None]:
    """A face may be reached in several ways, and its ends must then tie."""
    return {}


def _signed(form: Linear, sign: int) -> Linear:
    return form if sign > 0 else form.times(MINUS_ONE)


def _infinite(side: int) -> End:
    return End(INFINITY if side > 0 else MINUS_INFINITY, True)
