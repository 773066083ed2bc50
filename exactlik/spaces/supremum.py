"""The supremum of a function over part of a space, and its maximisers."""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb

from ..enclosure.estimate import estimate_supremum
from ..errors import Undecided
from ..expr.algebra import fix
from ..expr.domain import hull, provided, requirements
from ..expr.nodes import Const, Node, value_of
from ..expr.pointwise import Table, table_for
from ..real import Piece, Value
from ..real.box import Ranges
from ..solve.maximise.concave import bounded_by_concavity
from ..solve.maximise.supremum import maximise
from ..solve.suprema import Best, Joint, Place, Supremum
from . import witness
from .boxes import boxes, in_chart, independent_blocks, narrowed, on_boxes, points_of
from .concave import concave_supremum
from .estimates import Estimate
from .pending import lazily
from .probing import needs_witness, probes_in
from .simplex import Chart
from .space import EVERYWHERE, Hypothesis, Regions, Space, Subset
from .validity import check_this_case
from .witness import CheckedProblem, Source


def supremum_over(space: Space, f: Node, over: Subset | Hypothesis, source: Source = ()) -> Value:
    """The supremum of f >= 0 over a subset; zero if that is empty. `source` is f as the user gave it."""
    return lazily(_supremum, _supremum_estimate, False, space, f, over, CheckedProblem(space, source or (f,), over))


def _supremum(space: Space, f: Node, subset: Subset, problem: CheckedProblem) -> Value:
    g, regions, chart = on_boxes(space, f, subset)
    supremum = _maximise(g, regions)
    if not (f.has_symbols or getattr(problem.over, "is_symbolic", False)) and needs_witness(f, g, regions):
        _witnessed(problem, supremum, chart)
    return supremum.value


def _maximise(f: Node, regions: Regions) -> Supremum:
    if len(regions) > 1 and any(len(region.pieces) > 1 for region in regions.values()):
        blocks = independent_blocks(f, [(x,) for x in regions], regions)
        if len(blocks) > 1:
            parts = [_maximise(part, {x: regions[x] for x in regions if x in names}) for part, names in blocks]
            vanishes = any(not part.value.free_symbols and part.value.sign() == 0 for part in parts)
            return Best([]) if vanishes else Joint(parts)  # zero wins even over an unbounded factor
    table = table_for(f, regions)
    suprema = [
        concave_supremum(f, box) or maximise(f, bounded_by_concavity(f, box))
        for box in (_contenders(table, regions) if table else boxes(regions))
    ]
    return suprema[0] if len(suprema) == 1 else Best(suprema)


def _contenders(table: Table, regions: Regions) -> Iterator[Ranges]:
    """The points of a finite space that are not proved lower than another."""
    balls = table.balls(points_of(regions))
    threshold = max([ball.lower() for ball in balls if ball.is_finite()], default=arb(0))
    return boxes(regions, [not ball < threshold for ball in balls])


def _witnessed(problem: CheckedProblem, supremum: Supremum, chart: Chart | None) -> list[witness.Point]:
    """Check a supremum, and return the points that were tried."""
    candidates = witness.leading(supremum.candidates())
    others = probes_in(problem.space, chart, [candidate.point for candidate in candidates])
    if chart is not None:
        candidates = [candidate._replace(point=chart.point(candidate.point)) for candidate in candidates]
    witness.check_supremum(problem, supremum.value, candidates, others)
    return others


def maximisers(space: Space, f: Node, source: Source = ()) -> list[Place]:
    """Every place in the space where f attains its supremum."""
    check_this_case(space, f)
    g, regions, chart = on_boxes(space, f, EVERYWHERE)
    supremum = _maximise(g, regions)
    # One factor that is zero in this case frees the variables of all the others.
    if (len(regions) > 1 or not supremum.value.free_symbols) and supremum.value.sign() == 0:
        return _domain_of(space, f)
    found = _places(space, supremum, chart)
    if not f.has_symbols and needs_witness(f, g, regions):
        problem = CheckedProblem(space, source or (f,), EVERYWHERE)
        witness.check_maximisers(problem, supremum.value, found, _witnessed(problem, supremum, chart))
    return found


def _domain_of(space: Space, f: Node) -> list[Place]:
    """The places where f has a value: its maximisers, if it is zero throughout."""
    g, regions, chart = on_boxes(space, provided(requirements(f, hull(space.regions))), EVERYWHERE, f)
    supremum = _maximise(g, regions)
    return _places(space, supremum, chart) if supremum.value.sign() else []


def _places(space: Space, supremum: Supremum, chart: Chart | None) -> list[Place]:
    found: list[Place] = []
    for place in supremum.maximisers():
        if chart is not None:
            point = {x: piece.low for x, piece in place.items() if piece.is_point}
            shares = {x: fix(share, point) for x, share in chart.shares.items()}
            if not all(type(share) is Const for share in shares.values()):
                raise Undecided("the maximisers fill a part of the simplex, so they cannot be listed")
            place = place | {x: Piece(value_of(share), value_of(share)) for x, share in shares.items()}
        place = {x: place[x] for x in space.regions}
        if len(place) == 1 or place not in found:
            found.append(place)
    return found


def _supremum_estimate(space: Space, f: Node, subset: Subset, _problem: CheckedProblem) -> arb:
    g, regions, _ = in_chart(space, subset.restrict(f))
    found = [Estimate(estimate_supremum, g, box).ball().mid() for box in boxes(narrowed(regions, subset.limits))]
    return max(found, default=arb(0))
