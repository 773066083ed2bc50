"""The points of a space at which a function passes a level, and their image under another function."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress

from flint import arb

from ..expr.algebra import evaluate
from ..expr.nodes import Node, Undefined, Var
from ..expr.pointwise import table_for
from ..real import Piece, Region, Value
from ..real.balls import UNKNOWN
from ..real.box import Ranges
from ..solve.level_set.levels import level_set, profile_set
from ..solve.univariate.piecewise import as_piecewise
from . import witness
from .boxes import boxes, on_boxes, points_of
from .concave import concave_profile_set
from .costly_levels import for_search
from .probing import needs_witness, probes_in
from .space import EVERYWHERE, Regions, Space
from .witness import CheckedProblem, Source


def level_region(space: Space, f: Node, level: Value, strict: bool, source: Source = ()) -> Region:
    """The values of the only parameter where f > level, or f >= level if not strict."""
    g, regions, _ = on_boxes(space, f, EVERYWHERE)
    ((x, region),) = regions.items()
    pieces, level = [], for_search(level)
    for piece, gap in zip(region.pieces, _gaps(g, regions, level)):
        if gap > 0:
            pieces.append(piece)
        elif not gap < 0:
            pieces += level_set(g, x, piece, level, strict)
    found = Region(pieces)
    if not (f.has_symbols or level.free_symbols) and needs_witness(f, g, regions):
        intervals = [piece for piece in region.pieces if not piece.is_point]
        cuts = [each.low for piece in intervals for each in as_piecewise(g, x, piece.low, piece.high).pieces]
        points = [*probes_in(space, None, [{x: at} for at in cuts]), *[{x: at} for at in witness.around_ends(found)]]
        witness.check_level_set(CheckedProblem(space, source or (f,), EVERYWHERE), level, strict, found, points)
    return found


def image_region(space: Space, f: Node, level: Value, strict: bool, of: Node, sources: tuple[Source, Source]) -> Region:
    """The values of `of` where f > level, or f >= level if not strict. `sources` has both as the user gave them."""
    if len(space.regions) == 1 and type(of) is Var:
        return level_region(space, f, level, strict, sources[0])
    g, regions, chart = on_boxes(space, f, EVERYWHERE, of)
    h, level = of if chart is None else chart.pull(of), for_search(level)
    found = Region.union(_image(g, regions, level, strict, h))
    if not (f.has_symbols or of.has_symbols or level.free_symbols or space.is_symbolic):
        problem = CheckedProblem(space, sources[0], EVERYWHERE)
        witness.check_image(problem, level, strict, sources[1], found, probes_in(space, chart))
    return found


def _gaps(f: Node, regions: Regions, level: Value) -> Iterable[arb]:
    """A ball around f - level for each of the `boxes`. It is finite only on a large finite space."""
    if level.free_symbols or (table := table_for(f, regions)) is None:
        return itertools.repeat(UNKNOWN)
    height = level.ball()
    return [ball - height for ball in table.balls(points_of(regions))]


def _image(f: Node, regions: Regions, level: Value, strict: bool, of: Node) -> Iterator[Piece]:
    for box, gap in zip(boxes(regions), _gaps(f, regions, level)):
        if gap > 0:
            with suppress(Undefined):
                value = evaluate(of, {x: piece.low for x, piece in box.items()})
                yield Piece(value, value)
        elif not gap < 0:
            yield from _image_of_box(f, box, level, strict, of).pieces


def _image_of_box(f: Node, box: Ranges, level: Value, strict: bool, of: Node) -> Region:
    found = concave_profile_set(f, box, level, strict, of)
    return profile_set(f, box, level, strict, of) if found is None else found
