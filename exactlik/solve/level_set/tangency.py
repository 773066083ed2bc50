"""Profile sets of a smooth function, from the points at which a contour of g touches the level curve."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from flint import fmpq_poly
from sympy import Symbol

from ...enclosure.branch_bound import BranchAndBound
from ...enclosure.krawczyk import System
from ...enclosure.subdivision import bisect, box_precision
from ...enclosure.taylor import TaylorForm, range_enclosure
from ...errors import Undecided
from ...expr.algebra import as_fraction, derivative, evaluate, fix, in_powers_of, is_defined, substitute
from ...expr.domain import Requirement
from ...expr.nodes import ONE_NODE, ZERO_NODE, Node, Product, Undefined, Var, branch, is_zero, walk
from ...expr.polynomial import as_multivariate, factored, real_roots
from ...expr.program import At, Program, program
from ...real import HALF, INFINITY, MINUS_INFINITY, Label, Piece, Region, Value, compare, log, working
from ...real.arithmetic import as_integer
from ...real.box import Box, Ranges, box_of, point_between
from ...real.comparison import distinct_sorted
from ...real.interval import Interval
from ..decompose.envelopes import holes_in
from ..maximise.supremum import maximise
from ..outline import side_of_supremum
from ..ranges import closed_ends, open_interval
from ..suprema import Point
from ..univariate.piecewise import joined
from ..univariate.zeros import landmarks
from .connected import ends_if_connected

TOUCHING = Label.candidate("the value where L equals the level and the gradients of L and {0} are parallel")
ProfileSet = Callable[[Node, Ranges, Value, bool, Node], Region]


def _flat_lines(g: Node, variables: tuple[Symbol, ...]) -> dict[Symbol, list[Value]] | None:
    """The lines along the axes on which a polynomial's partial derivatives vanish, if they do nowhere else."""
    if (polynomial := as_multivariate(g, variables)) is None:
        return None
    found: dict[Symbol, list[Value]] = {x: [] for x in variables}
    for part, _ in (pair for axis in range(len(variables)) for pair in polynomial.derivative(axis).factor()[1]):
        axis, *others = (axis for axis, degree in enumerate(part.degrees()) if degree)
        if others:
            return None
        found[variables[axis]] += real_roots(sum(fmpq_poly([0, 1]) ** int(ns[axis]) * c for ns, c in part.terms()))
    return found


def _ends(piece: Piece) -> tuple[Value, Value]:
    return piece.low, piece.high


def _inner_holes(f: Node, ranges: Ranges) -> list[Requirement]:
    return holes_in(f, {x: open_interval(*_ends(piece)) for x, piece in ranges.items()})


def _inset(piece: Piece) -> Piece:
    """The piece with each open finite end moved a little way in."""
    middle = point_between(piece.low, piece.high)
    low, high = (
        end + (middle - end) / 1009 if is_open and not end.is_infinite() else end
        for end, is_open in ((piece.low, piece.low_open), (piece.high, piece.high_open))
    )
    return piece._replace(low=low, high=high)


def _in_squares(f: Node, ranges: Ranges, g: Node) -> tuple[Node, Ranges]:
    """The same problem, with y for y**2 where only that occurs, y is not negative, and g is free of y.

    Otherwise the level curve meets the face y = 0 at a point of tangency, which no enclosure could place on it.
    """
    for y, piece in ranges.items():
        parents = [part for part in walk(f) if Var(y) in part.children] if piece.low == 0 else []
        powers = [as_integer(part.powers[Var(y)]) if type(part) is Product else None for part in parents]
        if powers and y not in g.variables and all(power is not None and power % 2 == 0 for power in powers):
            high = piece.high if piece.high.is_infinite() else piece.high**2
            f, ranges = substitute(f, {y: Var(y) ** HALF}), ranges | {y: piece._replace(high=high)}
    return f, ranges


class Profile:
    """The image can only begin or end where a fibre of g touches the level curve, or on a face.

    Between two such critical values one fibre decides for all.
    """

    def __init__(self, f: Node, ranges: Ranges, level: Value, strict: bool, g: Node, on_face: ProfileSet) -> None:
        """`on_face` solves the same problem in one variable fewer."""
        self.f, self.ranges, self.level, self.strict, self.g, self.on_face = f, ranges, level, strict, g, on_face
        if f.has_branches or g.has_branches or f.has_symbols or level.free_symbols:
            raise Undecided("a profile set needs a smooth function without free symbols, where parameters are linked")
        solved = [(y, in_powers_of(g, y, 1)) for y in ranges if y in g.variables]
        solved = [(y, ratio) for y, ratio in solved if ratio is not None]
        self.flats = None if solved or len(ranges) > 2 else _flat_lines(g, tuple(ranges))
        if (not solved and self.flats is None) or len(g.variables) > 2:
            raise Undecided(
                "`of` must involve at most two linked parameters, and be a ratio of linear terms in one, "
                "or a sum or product of a polynomial in each"
            )
        self.y, self.ratio = solved[0] if solved else (next(iter(ranges)), None)
        if sum(self.y in hole.test.variables for hole in _inner_holes(g, ranges)) > 1:  # at most one is a pole
            raise Undecided("`of` may have no value along one of its contours; write it as one fraction")
        self.may_hide_holes = False

    def region(self) -> Region:
        if type(self.g) is Var and (found := ends_if_connected(self.f, self.ranges, self.level, self.strict, self.y)):
            first, last = (end.value.named(TOUCHING, self.g) if end.is_touching else end.value for end in found)
            return Region([Piece(first, last, *[self.strict or not end.is_touching for end in found])])
        self.f, self.ranges = _in_squares(self.f, self.ranges, self.g)
        inner, on_faces = self.touching_points()
        touching = [At(self.g, point).named(TOUCHING, self.g) for point in inner]
        faces, approached = self.faces()
        # A face that the set only touches has no image, unless the point of contact belongs to the set.
        if type(self.g) is not Var:
            approached += [evaluate(self.g, point) for point in on_faces if is_defined(self.g, point)]
        degenerate = [value for value in (*self.degenerate(), *approached) if not value.is_infinite()]
        critical = [*degenerate, *touching, *[end for piece in faces for end in _ends(piece)]]
        ends = [MINUS_INFINITY, *distinct_sorted(v for v in critical if not v.is_infinite()), INFINITY]
        inside = [self.reaches(point_between(low, high)) for low, high in itertools.pairwise(ends)]
        pieces = []
        for index, (low, high) in enumerate(itertools.pairwise(ends)):
            if index and not any(piece.holds(low) for piece in faces):
                is_surrounded = inside[index - 1] and inside[index]
                if self.holds_critical(low, is_surrounded, touching, degenerate):
                    pieces.append(Piece(low, low))
            if inside[index]:
                pieces.append(Piece(low, high, True, True))
        return Region.union([*joined(pieces), *faces])

    def holds_critical(
        self, value: Value, is_surrounded: bool, touching: Sequence[Value], degenerate: list[Value]
    ) -> bool:
        """Whether the image of the inside holds a critical value."""
        if not self.strict and any(value == other for other in touching):
            return True
        # Elsewhere g is an open map, so a value from inside has its neighbours too. That spares a tie.
        if is_surrounded or any(value == other for other in degenerate):
            return self.reaches_well_inside(value) or self.reaches(value)
        return False

    def reaches_well_inside(self, value: Value) -> bool:
        """A fibre may meet the level curve right on an open face, which is a tie; so first look away from those."""
        inner = {x: _inset(piece) for x, piece in self.ranges.items()}
        moved = any(a is not b for x in inner for a, b in zip(_ends(inner[x]), _ends(self.ranges[x])))
        return moved and self.reaches(value, inner)

    def reaches(self, value: Value, within: Ranges | None = None) -> bool:
        f, ranges = self.f, within or self.ranges
        if type(self.g) is not Var:
            f = f * branch(self.g - value, ZERO_NODE, ONE_NODE, ZERO_NODE)
        elif ranges[self.y].holds(value):
            if side := self.side(ranges, {self.y: value}):
                return side > 0
            ranges = ranges | {self.y: Piece(value, value)}
        else:
            return False
        supremum = maximise(f, ranges)
        if (order := compare(supremum.value, self.level)) or self.strict:
            return order > 0
        return any(supremum.maximisers())

    def side(self, ranges: Ranges, held: dict[Symbol, Value]) -> int:
        with working(40):
            return side_of_supremum(self.f, ranges, held, Interval(self.level.ball()))

    def faces(self) -> tuple[list[Piece], list[Value]]:
        """The images of the faces, and the lone values that g takes on open ones.

        The image of an open face counts only where g crosses a value along it, so that points near it do too.
        """
        reached: list[Piece] = []
        approached: list[Value] = []
        for x, piece in self.ranges.items():
            for end, is_open in ((piece.low, piece.low_open), (piece.high, piece.high_open)):
                if end.is_infinite():
                    continue
                if self.side(self.ranges, {x: end}) < 0:
                    continue
                self.check_pole(x, end)
                strict = self.strict or is_open  # f may reach the level only in the limit
                face = self.on_face(self.f, self.ranges | {x: Piece(end, end)}, self.level, strict, self.g).pieces
                if is_open:
                    inner = Region([Piece(each.low, each.high, True, True) for each in face if not each.is_point])
                    critical = [v for v in self.critical_values({x: end}) if inner.holds(v)] if inner.pieces else []
                    reached += (inner - Region.union(Piece(v, v) for v in critical)).pieces
                    approached += [*critical, *[each.low for each in face if each.is_point]]
                else:
                    reached += face
        return reached, approached

    def critical_values(self, face: dict[Symbol, Value]) -> list[Value]:
        """The values at which g may turn back or stop along a face. A face that g does not depend on needs none."""
        if len((g := fix(self.g, face)).variables) != 1 or g == self.g:
            return []
        (x,) = g.variables
        critical = landmarks(derivative(g, x), x, *_ends(self.ranges[x])) + closed_ends(self.ranges[x])
        return [evaluate(g, {x: at}) for at in critical if is_defined(g, {x: at})]

    def check_pole(self, x: Symbol, end: Value) -> None:
        """Where g has no value on a face, any finite limits there would be critical values that are missed."""
        face = {x: end}
        if is_defined(self.g, face):
            return
        numerator, denominator = as_fraction(self.g)
        with suppress(Undefined):
            if is_zero(fix(denominator, face)) and not is_zero(fix(numerator, face)):
                return
        if not is_defined(self.f, face) or maximise(self.f, self.ranges | {x: Piece(end, end)}).value >= self.level:
            raise Undecided(f"`of` has no value where {x} = {end}")

    def degenerate(self) -> Iterator[Value]:
        """The ends of g's range, and its values where it does not depend on y."""
        if type(self.g) is Var:
            yield from _ends(self.ranges[self.y])
            yield from self.fibres_of_holes() if self.may_hide_holes else ()
            return
        if self.flats is not None:
            marks = [[*self.flats[x], *_ends(piece), point_between(*_ends(piece))] for x, piece in self.ranges.items()]
            for corner in itertools.product(*[[at for at in axis if not at.is_infinite()] for axis in marks]):
                yield evaluate(self.g, dict(zip(self.ranges, corner)))
            return
        (x,) = self.g.variables - {self.y}
        assert self.ratio is not None
        numerator, denominator = ([*coefficients, ZERO_NODE] for coefficients in self.ratio)
        middle = point_between(*_ends(self.ranges[self.y]))
        determinant = factored(numerator[1] * denominator[0] - numerator[0] * denominator[1], x)
        points = [{x: a, self.y: b} for a in _ends(self.ranges[x]) for b in _ends(self.ranges[self.y])]
        for zero in landmarks(determinant, x, *_ends(self.ranges[x])):
            is_pole = not is_defined(self.g, {x: zero, self.y: middle})
            points.append({x: zero, self.y: point_between(middle, self.ranges[self.y].high) if is_pole else middle})
        for point in points:
            with suppress(Undefined):
                if not any(value.is_infinite() for value in point.values()):
                    yield evaluate(self.g, point)

    def fibres_of_holes(self) -> Iterator[Value]:
        """Values of y that include each at which f has no value throughout. Any one line meets all such fibres."""
        line = {x: point_between(*_ends(piece)) for x, piece in self.ranges.items() if x != self.y}
        for hole in _inner_holes(self.f, self.ranges):
            if self.y in hole.test.variables:
                if not is_defined(hole.test, line) or is_zero(factored(fix(hole.test, line), self.y)):
                    raise Undecided(f"the values of {self.y} at which the function has no value could not be found")
                yield from landmarks(fix(hole.test, line), self.y, *_ends(self.ranges[self.y]))

    def tangency(self) -> list[Node]:
        """f = level, and the gradients of f and g are parallel; with g's denominator cleared."""
        variables = tuple(self.ranges)
        enclosure = range_enclosure(self.f, variables)
        numerator, denominator = as_fraction(self.g)
        normal = {x: derivative(numerator, x) * denominator - numerator * derivative(denominator, x) for x in variables}
        partials = dict(zip(variables, enclosure.gradient))
        parallel = [partials[x] * normal[self.y] - partials[self.y] * normal[x] for x in variables if x != self.y]
        return [enclosure.objective - (log(self.level) if enclosure.logarithmic else self.level), *parallel]

    def touching_points(self) -> tuple[list[Point], list[Point]]:
        """Every solution of `tangency`: those inside, and those on a face.

        A box is dropped only if f misses the level on it, the gradients are nowhere parallel, or Krawczyk's
        test accounts for every solution in it.
        """
        variables, domain = tuple(self.ranges), box_of(self.ranges)
        f, equations = range_enclosure(self.f, variables), self.tangency()
        system, parallel = System(equations, variables), program(tuple(equations[1:]), variables)
        with working(40):
            level = Interval(self.level.ball())
        search = BranchAndBound(domain, depth_first=True)
        for cell in search:
            with working(box_precision(f, cell.box)):
                bounds, taylor = f.rough(cell.box), None
                if bounds.high >= level.low and (taylor := f.taylor_form(cell.box)):
                    bounds &= taylor.bounds
                if bounds.high < level.low or (bounds.low > level.high and (taylor or type(self.g) is Var)):
                    self.may_hide_holes |= not taylor and bounds.low > level.high
                    continue
                if not (taylor and (self.is_transversal(cell.box, taylor, parallel) or system.settle(cell.box))):
                    search.branch(cell, bisect(f, cell.box, taylor))
        inner: list[Point] = []
        on_faces: list[Point] = []
        for point in (solution.point for solution in system.found):
            if all(edge.low <= x <= edge.high for edge, x in zip(domain, point.values())):
                is_inner = all(edge.low < x < edge.high for edge, x in zip(domain, point.values()))
                (inner if is_inner else on_faces).append(point)
        return inner, on_faces

    def is_transversal(self, box: Box, taylor: TaylorForm, parallel: Program) -> bool:
        """True proves that the gradients of f and g are parallel nowhere in the box."""
        across = [partial for x, partial in zip(self.ranges, taylor.gradient) if x != self.y and type(self.g) is Var]
        return any(interval.sign for interval in across or parallel.intervals([edge.interval() for edge in box]))
