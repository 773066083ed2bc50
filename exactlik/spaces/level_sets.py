"""The points of a space at which a function passes a level, and their image under another function."""

from __future__ import annotations

from ..expr.nodes import Node, Var
from ..expr.pointwise import table_for
from ..real import Region, Value
from ..real.balls import UNKNOWN
from ..real.box import Ranges
from ..solve.level_set.levels import level_set, profile_set
from ..solve.univariate.piecewise import as_piecewise
from . import witness
from .boxes import boxes, on_boxes
from .concave import concave_profile_set
from .costly_levels import for_search
from .probing import needs_witness, probes_in
from .space import EVERYWHERE, Space
from .witness import CheckedProblem, Source


def level_region(space: Space, f: Node, level: Value, strict: bool, source: Source = ()) -> Region:
    """The values of the only parameter where f > level, or f >= level if not strict."""
    g, regions, _ = on_boxes(space, f, EVERYWHERE)
    ((x, region),) = regions.items()
    table, pieces = None if level.free_symbols else table_for(g, regions), []
    for piece in region.pieces:
        gap = table.ball([piece.low]) - level.ball() if table else UNKNOWN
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
    found = Region.union(piece for box in boxes(regions) for piece in _image_of_box(g, box, level, strict, h).pieces)
    if not (f.has_symbols or of.has_symbols or level.free_symbols or space.is_symbolic):
        problem = CheckedProblem(space, sources[0], EVERYWHERE)
        witness.check_image(problem, level, strict, sources[1], found, probes_in(space, chart))
    return found


def _image_of_box(f: Node, box: Ranges, level: Value, strict: bool, of: Node) -> Region:
    found = concave_profile_set(f, box, level, strict, of)
    return profile_set(f, box, level, strict, of) if found is None else found
