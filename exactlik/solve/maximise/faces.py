"""The supremum on a face of a box, and over a box from its faces and its stationary points."""

from __future__ import annotations

from collections.abc import Sequence

from ...enclosure.taylor import range_enclosure
from ...errors import Undecided
from ...expr.algebra import fix, is_defined
from ...expr.nodes import Node, Undefined
from ...expr.program import At
from ...real import Label, working
from ...real.arithmetic import is_exactly
from ...real.balls import INFINITE
from ...real.box import Ranges, box_of
from ...real.interval import Interval
from ..outline import high_value, side_of_supremum
from ..ranges import without
from ..suprema import (
    Best,
    Joint,
    LocalSupremum,
    Maximise,
    Point,
    Supremum,
    Unplaced,
    held_at,
)
from .heavy_tails import heavy_tailed_peak
from .stationary_points import IfInside, stationary_points

STATIONARY = Label.candidate("the value at the stationary point {0}")
HELD = Label.candidate("the value at {0}")


def holding(f: Node, ranges: Ranges, held: Point, maximise: Maximise, is_limit: bool = False) -> Supremum | None:
    """The supremum with some variables held; None if f is undefined there."""
    try:
        rest = fix(f, held)
    except Undefined:
        return None
    found = Joint([held_at(held, is_limit), maximise(rest, without(ranges, *held))])
    found.value = found.value if is_exactly(found.value, 0) else found.value.named(HELD, held)
    return found


def by_search(
    f: Node,
    ranges: Ranges,
    maximise: Maximise,
    most_boxes: int | None,
    constraints: Sequence[Node] = (),
    boundary: Sequence[Supremum] = (),
) -> Supremum:
    """The supremum of a smooth f over the part of a box where the constraints are positive.

    It is approached on the boundary, or reached at a stationary point inside. With no constraints the boundary is the
    box's faces; otherwise the caller gives its suprema. The search must itself bound f near a face without a value.
    A face that is proved lower than a point inside is left out.
    """
    if f.has_symbols:
        raise Undecided("there is no closed form for this supremum while symbols are free")
    if not (constraints or boundary) and (peak := heavy_tailed_peak(f, ranges)) is not None:
        return LocalSupremum(At(f, peak.point).named(STATIONARY, peak.point), held_at(peak.point).place)
    enclosure = range_enclosure(f, tuple(ranges))
    known, boundary = {}, list(boundary)
    inside = high_value(f, ranges) if len(ranges) > 2 and not constraints else -INFINITE
    for axis, (x, piece) in enumerate(ranges.items()):
        for is_high, end in ((False, piece.low), (True, piece.high)):
            known[axis, is_high] = not end.is_infinite() and is_defined(f, {x: end})
            if (
                known[axis, is_high]
                and not constraints
                and side_of_supremum(f, ranges, {x: end}, Interval(inside)) >= 0
            ):
                boundary += filter(None, [holding(f, ranges, {x: end}, maximise, is_limit=True)])
    with working(64):
        at_least = max(inside, Interval(Best(boundary).value.ball()).low)
    if at_least == INFINITE:
        return Best(boundary)
    box = box_of(ranges)
    points = stationary_points(enclosure, box, at_least, list(constraints), lambda *face: known[face], most_boxes)
    inner: list[Supremum] = []
    for point, doubts in points:
        value = At(f, point).named(STATIONARY, point)
        if doubts:
            inner.append(Unplaced(IfInside(Best(boundary).value, value, doubts), "a function that peaks at a boundary"))
        else:
            inner.append(LocalSupremum(value, held_at(point).place))
    return Best([*boundary, *inner])
