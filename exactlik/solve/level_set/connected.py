"""The profile set of one of two variables, where the level set is connected.

The profile set is then an interval, so it is enough to find its ends, however far the level set reaches.
"""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from flint import arb
from sympy import Symbol

from ...enclosure.branch_bound import BranchAndBound
from ...enclosure.climbing import Climber
from ...enclosure.krawczyk import System
from ...enclosure.subdivision import box_precision
from ...enclosure.taylor import range_enclosure
from ...errors import Undecided
from ...expr.algebra import evaluate, fix, is_defined
from ...expr.nodes import Node, is_zero
from ...expr.program import BALLS, At
from ...real import Exact, Piece, Value, log, working
from ...real.balls import dyadic
from ...real.box import Edge, Ranges, point_between
from ...real.interval import Interval
from ..closed_profiles import closed_profiles
from ..maximise.heavy_tails import heavy_tailed_peak, isolated
from ..ranges import ends_of, without
from ..suprema import Point
from ..univariate.piecewise import as_piecewise

_MOST_CELLS = 400


class _Connected(NamedTuple):
    """What is known of a connected level set."""

    inner: Point  # a point of it
    limits: list[Value]  # values that the variable approaches within it
    rivals: Piece | None  # a fibre that meets the set does so here too; None if f is highest at any stationary point


class End(NamedTuple):
    value: Value
    is_touching: bool  # whether the level curve touches its fibre; if not, the set only approaches it


def ends_if_connected(f: Node, ranges: Ranges, level: Value, strict: bool, t: Symbol) -> tuple[End, End] | None:
    """The ends of the profile set. None if the level set is not proved connected, or they are not found."""
    if len(ranges) != 2 or not range_enclosure(f, tuple(ranges)).logarithmic or not level > 0:
        return None
    with working(), suppress(Undecided):
        if known := _around_peak(f, ranges, level, t) or _along_ridge(f, ranges, level, strict, t):
            search = _Ends(f, ranges, level, t, known)
            return (low, high) if (low := search.end(-1)) and (high := search.end(1)) else None
    return None


def _around_peak(f: Node, ranges: Ranges, level: Value, t: Symbol) -> _Connected | None:
    """A fibre on which the centre is held is a geodesic, so it has one peak. Others may have several."""
    if (peak := heavy_tailed_peak(f, ranges)) is None or not At(f, peak.point) > level:
        return None
    return _Connected(peak.point, [], None if t == peak.centre else peak.data)


def _along_ridge(f: Node, ranges: Ranges, level: Value, strict: bool, t: Symbol) -> _Connected | None:
    """With a closed profile over t, each fibre of the set is an interval around the ridge, which is continuous.

    So the set is connected if the ridge passes the level on one interval.
    """
    for profile in closed_profiles(f, ranges):
        if profile.covered and profile.y == t and profile.has_whole_fibres(f, ranges[t]):
            ((x, piece),) = profile.others.items()
            high = as_piecewise(profile.maximum, x, *ends_of(piece)).above(piece, level, strict)
            if len(high) == 1 and not high[0].is_point:
                start, end = ends_of(high[0])
                outer = [(a, b) for a, b in ((start, end), (end, start)) if a in ends_of(piece)]
                limits = [as_piecewise(profile.position, x, start, end).limit(a, b) for a, b in outer]
                inner = {x: point_between(start, end)}
                return _Connected(inner | {t: evaluate(profile.position, inner)}, limits, high[0])
    return None


class _Ends:
    def __init__(self, f: Node, ranges: Ranges, level: Value, t: Symbol, known: _Connected) -> None:
        self.f, self.ranges, self.level, self.t, self.known = f, ranges, level, t, known
        self.enclosure, self.axis = range_enclosure(f, tuple(ranges)), list(ranges).index(t)
        (self.x,) = without(ranges, t)

    def end(self, side: int) -> End | None:
        piece = self.ranges[self.t]
        bound, is_open = (piece.high, piece.high_open) if side > 0 else (piece.low, piece.low_open)
        if bound in self.known.limits:
            face = {self.t: bound}
            is_void = is_open or bound.is_infinite() or not is_defined(self.f, face) or is_zero(fix(self.f, face))
            return End(bound, False) if is_void else None
        return self.touching(side)

    def touching(self, side: int) -> End | None:
        """A point where f is at the level, falls outwards, and is lower on the rest of its fibre.

        Near it no point beyond the fibre is in the set. So the part beyond is open and closed in the set, and is empty.
        """
        f, target = self.enclosure, log(self.level)
        with working(96 + f.values.lost_bits):
            inner = [self.known.inner[x].ball().mid() for x in self.ranges]
            if (guess := Climber(f, self.ranges).furthest(inner, target.ball().mid(), self.axis, side)) is None:
                return None
            system = System([f.objective - target, f.gradient[1 - self.axis]], f.variables)
            if (solution := isolated(system, guess, f, self.ranges)) is None:
                return None
            balls = solution.balls()
            falls = side * f.tangents.run(BALLS, *balls)[1 + self.axis] < 0
            return End(solution.point[self.t], True) if falls and self.is_alone_on_fibre(balls) else None

    def is_alone_on_fibre(self, point: list[arb]) -> bool:
        """Whether f is below the level on the rest of the fibre, for a point at the level that is stationary on it.

        On each edge, either a bound shows that, or the objective is strictly concave from the point to the edge.
        """
        if self.known.rivals is None:
            return True
        f, along, level = self.enclosure, 1 - self.axis, Interval(self.level.ball())
        thin, centre = _edge(Interval(point[self.axis])), Interval(point[along])
        search = BranchAndBound(Edge(*ends_of(self.known.rivals)), depth_first=True)
        for cell in search:
            if cell.number > _MOST_CELLS:
                return False
            box = (cell.box, thin) if along == 0 else (thin, cell.box)
            with working(box_precision(f, box)):
                if f.rough(box).high < level.low or ((taylor := f.taylor_form(box)) and taylor.bounds.high < level.low):
                    continue
                if taylor and taylor.hessian[3 * along].sign < 0:
                    between = _edge(cell.box.interval() | centre)
                    taylor = f.taylor_form((between, thin) if along == 0 else (thin, between))
                    if taylor and taylor.hessian[3 * along].sign < 0:
                        continue
                search.branch(cell, cell.box.halves(leap=3 if cell.box.neighbourhood() else 0))
        return True


def _edge(interval: Interval) -> Edge:
    return Edge(Exact(dyadic(interval.low)), Exact(dyadic(interval.high)), low_is_end=False, high_is_end=False)
