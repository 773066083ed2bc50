"""A point with free symbols is taken to lie in its space, until `subs` shows whether it does."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

from ..errors import InputError
from ..real import INFINITY, ONE, ZERO, Piece, Region, Value, total
from ..real.comparison import order_if_known
from ..real.provisos import Checked
from ..real.value import Awaiting
from .space import Point, Space


def with_checks(space: Space, point: Point) -> Point:
    """The same point. Each symbolic coordinate carries every check, since a result need not use all of them."""
    if not any(value.free_symbols for value in point.values()):
        return point
    checks = [
        Checked(value, functools.partial(_require_in, region, space))
        for value, region in _conditions(space, point)
        if value.free_symbols
    ]
    return {x: Awaiting(value, *checks) if value.free_symbols else value for x, value in point.items()}


def _conditions(space: Space, point: Point) -> Iterator[tuple[Value, Region]]:
    """Values, each with a set of numbers. The point is in the space just when each value is in its set."""
    for group in space.simplices:
        yield total(point[x] for x in group), Region([Piece(ONE, ONE)])
    for x, region in space.regions.items():
        at, first, last = point[x], region.pieces[0], region.pieces[-1]
        if not any(piece.low.free_symbols or piece.high.free_symbols for piece in region.pieces):
            yield at, region
            continue
        for end, inward, is_open in ((first.low, 1, first.low_open), (last.high, -1, last.high_open)):
            if not end.is_infinite():
                yield inward * (at - end), Region([Piece(ZERO, INFINITY, is_open, True)])
        for before, after in itertools.pairwise(region.pieces):
            if order_if_known(before.high, after.low) == 0:
                yield at - before.high, ~Region([Piece(ZERO, ZERO)])
            else:
                gap = Region([Piece(ZERO, ONE, not before.high_open, not after.low_open)])
                yield (at - before.high) / (after.low - before.high), ~gap


def _require_in(region: Region, space: Space, value: Value) -> None:
    if value not in region:
        raise InputError(f"that puts the point outside the space, where {space}")
