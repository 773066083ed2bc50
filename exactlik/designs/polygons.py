"""The supremum of a two-arm chance over a hypothesis made of straight lines, such as c >= e.

Along each edge the chance is a polynomial in one variable. The inside is then ruled out box by box:
Bernstein coefficients show that the chance is too low there, or that a partial derivative keeps its sign.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from contextlib import suppress

import sympy
from flint import fmpq, fmpq_poly
from sympy import Symbol

from ..enclosure.bernstein import ControlNet
from ..enclosure.branch_bound import BranchAndBound
from ..errors import WitnessFailed
from ..expr.evaluator import CannotTell, truth_at
from ..expr.polynomial import as_multivariate
from ..real import ONE, ZERO, Exact, Region, Value, working
from ..real.balls import dyadic
from ..real.box import UNIT_EDGE, RationalBox, RationalEdge, point_between
from ..solve.bernstein.sums import Terms, control_net, in_bernstein
from ..spaces.space import Hypothesis
from ..spaces.worst import Peak, Place, Point, highest
from .callbacks import EVERY_POINT
from .peaks import candidates
from .sampling import Sampling

Vertex = tuple[fmpq, fmpq]
HalfPlane = tuple[fmpq, fmpq, fmpq]  # (a, b, k) keeps the points with a*c + b*e + k >= 0

_MOST_RELATIONS = 8
_MOST_DEPTH = 14
_MOST_BOXES = 4000
_T = sympy.Dummy("t")
_SQUARE = [(fmpq(a), fmpq(b)) for a, b in ((0, 0), (1, 0), (1, 1), (0, 1))]
_HALVES = [RationalEdge(fmpq(centre, 16), fmpq(9, 16)) for centre in (-7, 7)]  # overlapping, so no seam hides a point


def peak_on_edges(sampling: Sampling, terms: Terms, over: Hypothesis) -> Peak | None:
    """The supremum, if the hypothesis is a union of convex polygons and it is proved to lie on an edge."""
    with working():
        if (polygons := _polygons(sampling, over)) is None:
            return None
        chance, degree = control_net(terms), max(map(sum, terms), default=0)
        flat = chance.flat_axes()
        found: list[tuple[Value, Place]] = []
        insides = []
        for part, half_planes in polygons:
            vertices = functools.reduce(_clipped, half_planes, _SQUARE)
            centre: Point = {x: Exact(sum(axis) / len(axis)) for x, axis in zip(sampling.parameters, zip(*vertices))}
            if not vertices or not sampling.allowed(part, [centre]):
                continue
            if len(flat) == 2:
                return highest([(Exact(_on_segment(chance, _SQUARE[0], _SQUARE[0])[0]), Place(centre))])
            if len(vertices) > 2:
                insides.append(half_planes)
            for start, end in _edges(vertices):
                for value, place in _along(chance, degree, start, end, sampling, part):
                    if not place.attained and flat:  # the same value runs across the polygon
                        point = _across(place.point, half_planes, flat[0])
                        place = Place(point) if sampling.allowed(part, [point]) else place
                    found.append((value, place))
        peak = highest(found)
        level = dyadic(peak.ball().lower())
        certain = peak.ball().contains(1) and peak == ONE
        if not (certain or all(_is_lower_inside(chance, half_planes, level) for half_planes in insides)):
            return None
        _check(peak, chance, sampling, over)
        return peak


def _polygons(sampling: Sampling, over: Hypothesis) -> list[tuple[Hypothesis, list[HalfPlane]]] | None:
    """The convex parts of a hypothesis; None unless all are bounded by straight lines."""
    if not all(_is_piecewise_polynomial(side) for part in over.condition.atoms(sympy.Rel) for side in part.args):
        return None
    conditions = [part for part in _convex_parts(over.written) if part is not sympy.false]
    polygons = [found for part in conditions if (found := _half_planes(sampling, part)) is not None]
    return list(zip(map(Hypothesis, conditions), polygons)) if len(polygons) == len(conditions) else None


def _edges(vertices: list[Vertex]) -> list[tuple[Vertex, Vertex]]:
    """A polygon that has shrunk to a segment or a point has one edge."""
    return list(itertools.pairwise([*vertices, vertices[0]])) if len(vertices) > 2 else [(vertices[0], vertices[-1])]


def _check(peak: Peak, chance: ControlNet, sampling: Sampling, over: Hypothesis) -> None:
    """No corner or middle of the square that lies in the hypothesis, as it was typed, is higher than the peak."""
    for c, e in itertools.product((fmpq(0), fmpq(1, 2), fmpq(1)), repeat=2):
        height = _on_segment(chance, point := (c, e), point)[0]
        with suppress(CannotTell):
            if truth_at(over.written, dict(zip(sampling.parameters, point))) and height > peak.ball():
                raise WitnessFailed(f"a worst case is withheld because the chance is higher at {point}")


def _is_piecewise_polynomial(side: sympy.Basic) -> bool:
    """Such a side has a value everywhere, so cancelling its terms and negating its relation lose nothing."""
    if side.is_Pow and side.free_symbols:
        return bool(side.exp.is_Integer and side.exp > 0) and _is_piecewise_polynomial(side.base)
    if isinstance(side, sympy.Add | sympy.Mul | sympy.Abs):
        return all(map(_is_piecewise_polynomial, side.args))
    return side.is_Symbol or not side.free_symbols


def _convex_parts(condition: sympy.Basic) -> tuple[sympy.Basic, ...]:
    """Conditions whose union is this one, with != and absolute values spelled out."""
    if len(condition.atoms(sympy.Rel, sympy.Abs)) > _MOST_RELATIONS:
        return (condition,)
    for absolute in condition.atoms(sympy.Abs):
        (inner,) = absolute.args
        sides = [(sign * inner >= 0) & condition.xreplace({absolute: sign * inner}) for sign in (1, -1)]
        return tuple(part for side in sides for part in _convex_parts(side))
    spelled = sympy.to_nnf(condition).replace(sympy.Ne, lambda a, b: (a < b) | (a > b))
    return sympy.Or.make_args(sympy.to_dnf(spelled))


def _half_planes(sampling: Sampling, condition: sympy.Basic) -> list[HalfPlane] | None:
    """The closed half-planes whose intersection is the hypothesis, apart from its edges."""
    half_planes = []
    for part in () if condition is sympy.true else sympy.And.make_args(condition):
        if not isinstance(part, sympy.Rel) or part.rel_op == "!=":
            return None
        read = sampling.space.reader("the hypothesis").read
        gap = as_multivariate(read(part.lhs) - read(part.rhs), sampling.parameters)
        if gap is None or gap.total_degree() > 1:
            return None
        a, b, k = gap[1, 0], gap[0, 1], gap[0, 0]
        signs = {">": [1], "<": [-1], "=": [1, -1]}[part.rel_op[0]]
        half_planes += [(sign * a, sign * b, sign * k) for sign in signs if a or b]  # the centre settles a constant
    return half_planes


def _clipped(vertices: list[Vertex], line: HalfPlane) -> list[Vertex]:
    a, b, k = line
    kept = []
    for p, q in zip(vertices, vertices[1:] + vertices[:1]):
        here, there = a * p[0] + b * p[1] + k, a * q[0] + b * q[1] + k
        if here >= 0:
            kept.append(p)
        if here * there < 0:
            share = here / (here - there)
            kept.append((p[0] + share * (q[0] - p[0]), p[1] + share * (q[1] - p[1])))
    return list(dict.fromkeys(kept))


def _on_segment(chance: ControlNet, start: Vertex, end: Vertex) -> fmpq_poly:
    """The chance as a polynomial in the share of the way from one point to another."""
    return chance.part(*[RationalEdge((a + b) / 2, (b - a) / 2) for a, b in zip(start, end)]).on_diagonal()


def _along(
    chance: ControlNet, degree: int, start: Vertex, end: Vertex, sampling: Sampling, over: Hypothesis
) -> Iterator[tuple[Value, Place]]:
    """The candidates on one edge. Each chance on it is a mean of its values at the ends, so no term is negative."""
    terms = in_bernstein(_on_segment(chance, start, end), degree)

    def point_at(share: Value) -> dict[Symbol, Value]:
        sides = zip(sampling.parameters, start, end)
        return {x: Exact(a) if a == b else Exact(a) + Exact(b - a) * share for x, a, b in sides}

    for value, place in candidates(_T, terms, dict.fromkeys(terms, EVERY_POINT), Region.interval(0, 1)):
        share = place.point[_T]
        sample = share if share in (ZERO, ONE) else point_between(ZERO, ONE)  # an edge is all in, or all out
        yield value, Place(point_at(share), bool(sampling.allowed(over, [point_at(sample)])))


def _across(point: Point, half_planes: list[HalfPlane], axis: int) -> Point:
    """The middle of the polygon's chord that runs through a point along one axis."""
    x, other = [*point][axis], [*point.values()][1 - axis]
    lows: list[Value] = [ZERO]
    highs: list[Value] = [ONE]
    for line in half_planes:
        if line[axis]:
            (lows if line[axis] > 0 else highs).append((other * line[1 - axis] + line[2]) / -line[axis])
    return point | {x: (max(lows) + min(highs)) / 2}


def _is_lower_inside(chance: ControlNet, half_planes: list[HalfPlane], level: fmpq) -> bool:
    """True proves that no stationary point inside the polygon is above the level. False means no proof."""
    square: RationalBox = (UNIT_EDGE, UNIT_EDGE)
    search = BranchAndBound((square, chance), depth_first=True)
    for examined, cell in enumerate(search):
        if examined == _MOST_BOXES:
            return False
        box, net = cell.box
        if net.has_no_peak_above(level):
            continue
        if cell.depth == _MOST_DEPTH:
            return False
        for shares in itertools.product(_HALVES, repeat=2):
            quarter = tuple(map(RationalEdge.part, box, shares))
            corners = list(itertools.product(*[edge.ends for edge in quarter]))
            if all(max(a * c + b * e + k for c, e in corners) > 0 for a, b, k in half_planes):
                search.branch(cell, [(quarter, net.part(*map(UNIT_EDGE.part, shares)))])
    return True
