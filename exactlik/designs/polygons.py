"""The supremum of a two-arm chance over a hypothesis that `polygon_reading` can read, such as c >= e.

Along each edge the chance is a polynomial in one variable, or a ratio of two. The inside is then ruled out box by box:
Bernstein coefficients show that the chance is too low there, or that a partial derivative keeps its sign.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy
from flint import fmpq, fmpq_poly, fmpz_poly

from ..enclosure.bernstein import ControlNet
from ..enclosure.branch_bound import BranchAndBound
from ..errors import WitnessFailed
from ..expr.evaluator import CannotTell, truth_at
from ..real import ONE, ZERO, Exact, Piece, Region, Value, working
from ..real.balls import dyadic
from ..real.box import UNIT_EDGE, RationalBox, RationalEdge, point_between
from ..real.precision import bits
from ..real.proving import accurate_ball
from ..solve.bernstein.sums import Terms, control_net, in_bernstein
from ..spaces.space import Hypothesis
from ..spaces.worst import Peak, Place, Point, highest
from .callbacks import EVERY_POINT
from .peaks import candidates
from .polygon_reading import Side, Vertex, as_polygons
from .sampling import Sampling

_MOST_DEPTH = 14
_MOST_BOXES = 4000
_LEVEL_BITS = 24
_T = sympy.Dummy("t")
_ORIGIN, _FAR_CORNER = (fmpq(0), fmpq(0)), (fmpq(1), fmpq(1))
_HALVES = [RationalEdge(fmpq(centre, 16), fmpq(9, 16)) for centre in (-7, 7)]  # overlapping, so no seam hides a point


class _Edge(NamedTuple):
    """The chance on an edge is the sum of `terms` in a share t, over that of `given` if there is one."""

    terms: Terms
    given: Terms | None
    point_at: Callable[[Value], list[Value]]
    is_certain: bool = False


def peak_on_edges(sampling: Sampling, terms: Terms, over: Hypothesis) -> Peak | None:
    """The supremum, if the hypothesis is a union of polygons and it is proved to lie on an edge."""
    with working():
        if (polygons := as_polygons(sampling.space, over)) is None:
            return None
        chance, degree = control_net(terms), max(map(sum, terms), default=0)
        flat = chance.flat_axes()
        found: list[tuple[Value, Place]] = []
        insides = []
        for polygon in polygons:
            part, sides, vertices, odds_ratio = polygon
            centre: Point = dict(zip(sampling.parameters, map(Exact, polygon.centre)))
            if not sampling.allowed(part, [centre]):
                continue
            if len(flat) == 2:
                return highest([(Exact(_on_segment(chance, _ORIGIN, _ORIGIN)[0]), Place(centre))])
            if len(vertices) > 2:
                insides.append(sides)
            for start, end in _edges(vertices):
                if odds_ratio is not None and {start, end} == {_ORIGIN, _FAR_CORNER}:
                    edge = _curved_edge(chance, odds_ratio)
                else:
                    edge = _straight_edge(chance, degree, start, end)
                for value, place in _along(edge, sampling, part):
                    if not place.attained and all(type(x) is Exact for x in place.point.values()):
                        place = Place(place.point, bool(sampling.allowed(over, [place.point])))  # by another polygon
                    if not place.attained and flat:  # the same value runs across the polygon
                        point = _across(place.point, sides, flat[0])
                        place = Place(point) if sampling.allowed(part, [point]) else place
                    found.append((value, place))
        peak = highest(found)
        height = accurate_ball(peak.ball, _LEVEL_BITS, bits())
        level, certain = dyadic(height.lower()), height.contains(1) and peak == ONE
        if not (certain or all(_is_lower_inside(chance, sides, level) for sides in insides)):
            return None
        _check(peak, chance, sampling, over)
        return peak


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


def _on_segment(chance: ControlNet, start: Vertex, end: Vertex) -> fmpq_poly:
    """The chance as a polynomial in the share of the way from one point to another."""
    return chance.part(*[RationalEdge((a + b) / 2, (b - a) / 2) for a, b in zip(start, end)]).on_diagonal()


def _straight_edge(chance: ControlNet, degree: int, start: Vertex, end: Vertex) -> _Edge:
    """Each chance on it is a mean of its values at the ends, so no term is negative."""

    def point_at(share: Value) -> list[Value]:
        return [Exact(a) if a == b else Exact(a) + Exact(b - a) * share for a, b in zip(start, end)]

    polynomial = _on_segment(chance, start, end)
    return _Edge(in_bernstein(polynomial, degree), None, point_at, polynomial == 1)


def _curved_edge(chance: ControlNet, odds_ratio: fmpq) -> _Edge:
    """Where c has the odds r, e has the odds p r / q. So the chance is a polynomial over (1 + r)**m (q + p r)**n."""
    (m, n), p, q = chance.degrees, odds_ratio.p, odds_ratio.q
    scales = [p**j * q ** (n - j) for j in range(n + 1)]
    rows = (fmpz_poly([a * b for a, b in zip(row, scales)]).left_shift(i) for i, row in enumerate(chance.odds.tolist()))
    polynomials = sum(rows, fmpz_poly()), fmpz_poly([1, 1]) ** m * fmpz_poly([q, p]) ** n * chance.denominator
    terms: list[Terms] = [{(x, m + n - x): w for x, w in enumerate(each.coeffs()) if w} for each in polynomials]
    return _Edge(terms[0], terms[1], lambda c: [c, Exact(odds_ratio) * c / (1 + Exact(odds_ratio - 1) * c)])


def _along(edge: _Edge, sampling: Sampling, over: Hypothesis) -> Iterator[tuple[Value, Place]]:
    """The candidates on one edge."""
    regions = dict.fromkeys(edge.terms, EVERY_POINT)
    # The search stops at the first point of certainty, and the hypothesis may hold the edge without its ends.
    shares = Region([Piece(ZERO, ONE, edge.is_certain, edge.is_certain)])
    for value, place in candidates(_T, edge.terms, regions, shares, edge.given):
        share = place.point[_T]
        sample = share if share in (ZERO, ONE) else point_between(ZERO, ONE)  # an edge is all in, or all out
        point, tried = (dict(zip(sampling.parameters, edge.point_at(t))) for t in (share, sample))
        yield value, Place(point, bool(sampling.allowed(over, [tried])))


def _across(point: Point, sides: list[Side], axis: int) -> Point:
    """The middle of the polygon's chord that runs through a point along one axis."""
    x, other = [*point][axis], [*point.values()][1 - axis]
    lows: list[Value] = [ZERO]
    highs: list[Value] = [ONE]
    for side in sides:
        if sign := (slope := other * side.d + side[axis]).sign():
            (lows if sign > 0 else highs).append((other * side[1 - axis] + side.k) / -slope)
    return point | {x: (max(lows) + min(highs)) / 2}


def _is_lower_inside(chance: ControlNet, sides: list[Side], level: fmpq) -> bool:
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
            if all(max(side.at(*corner) for corner in corners) > 0 for side in sides):
                search.branch(cell, [(quarter, net.part(*map(UNIT_EDGE.part, shares)))])
    return True
