"""Bounds on a supremum from a short search, which often show that it need not be found.

A face of a box in three variables is a problem in two, and may be the harder one: parameters that are identified
inside the box often are not on a face. Most faces lie far below the peak, or below the level of a set.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress

from flint import arb

from ..enclosure.branch_bound import BranchAndBound, Incumbent
from ..enclosure.subdivision import bisect, box_precision
from ..enclosure.taylor import range_enclosure
from ..errors import Undecided
from ..expr.algebra import fix
from ..expr.nodes import Node, Undefined
from ..expr.program import BALLS
from ..real import working
from ..real.balls import INFINITE
from ..real.box import Ranges, box_of
from ..real.interval import Interval
from .ranges import ranges_of
from .suprema import Point

_MOST_CELLS = 120


def high_value(f: Node, ranges: Ranges) -> arb:
    """A number that f reaches or exceeds inside the box."""
    return max((bounds.low for bounds in _narrowing(f, ranges)), default=-INFINITE)


def side_of_supremum(f: Node, ranges: Ranges, held: Point, level: Interval) -> int:
    """1 if f exceeds the level where some variables are held, -1 if it stays below, and 0 if neither is soon proved.

    In one variable nothing is tried, since the supremum itself is then as quickly found.
    """
    with suppress(Undefined):
        if len(ranges) - len(held) > 1 and len((rest := fix(f, held)).variables) > 1:
            for bounds in _narrowing(rest, ranges_of(rest, ranges)):
                if side := (bounds.low > level.high) - (bounds.high < level.low):
                    return side
    return 0


def _narrowing(f: Node, ranges: Ranges) -> Iterator[Interval]:
    """Bounds on the supremum of f over the closed box, for an f that has no branches and is not negative.

    The boxes that wait cover the whole, and the one with the highest bound goes first. So its bound holds everywhere.
    """
    enclosure, incumbent = range_enclosure(f, tuple(ranges)), Incumbent()
    search = BranchAndBound(box_of(ranges))
    with suppress(Undecided):
        for cell in itertools.islice(search, _MOST_CELLS):
            with working(box_precision(enclosure, cell.box)):
                incumbent.offer(enclosure.values.run(BALLS, *[edge.inner_point().ball() for edge in cell.box])[0])
                for half in bisect(enclosure, cell.box, None):
                    search.branch(cell, [half], min(cell.bound, enclosure.rough(half).high))
                bounds = Interval(incumbent.value, cell.bound)
            yield bounds
