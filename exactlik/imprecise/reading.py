"""What the models need to know of a user's hypothesis or function of one parameter."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Literal, NamedTuple

from sympy import S, Symbol

from ..expr.nodes import ONE_NODE, Node
from ..real import MINUS_INFINITY, ZERO, Piece, Region, Value, compare, working
from ..real.box import point_between
from ..real.cases import value_by_cases
from ..solve.univariate.piecewise import as_piecewise
from ..spaces.level_sets import level_region
from ..spaces.space import Hypothesis, Space
from ..spaces.witness import CheckedProblem, check_level_set, probes

IntervalKind = Literal["equitailed", "lower", "upper"]
_MOST_CHECKED = 6  # pieces of a set


def region_of(space: Space, hypothesis: Hypothesis) -> Region:
    """The points of a one-parameter space at which the hypothesis holds."""
    ((x, domain),) = space.regions.items()
    limits, indicator = space.subset(hypothesis)
    region = domain if indicator is ONE_NODE else level_region(space, indicator, ZERO, strict=True)
    region = region & limits[x] if x in limits else region
    if indicator is not ONE_NODE and not (hypothesis.is_symbolic or space.is_symbolic):
        with working():
            ends = [{x: end} for piece in region.pieces[:_MOST_CHECKED] for end in (piece.low, piece.high)]
            check_level_set(
                CheckedProblem(space, (S.One,), hypothesis), ZERO, True, region, probes(space.regions, ends)
            )
    return region


def side_of(region: Region, domain: Piece) -> int | None:
    """-1 for a part of the domain that runs from its low end, 1 for one up to its high end, 0 for all or none.

    None means that the set is not one-sided.
    """
    if not region:
        return 0
    if len(region.pieces) > 1 or region.pieces[0].is_point:
        return None
    from_low, to_high = region.low == domain.low, region.high == domain.high
    if from_low:
        return 0 if to_high else -1
    return 1 if to_high else None


class Course(NamedTuple):
    """How a function runs from left to right."""

    values: list[Value]  # at the ends of its monotone stretches; or at two inner points, if it is one such stretch
    moves: list[int]  # the sign of each change between them, jumps included
    has_jumps: bool

    @property
    def trends(self) -> list[int]:
        """The directions that it takes in turn: [1, -1] for one peak, and none for a constant."""
        return [sign for sign, _ in itertools.groupby(filter(None, self.moves))]


def course_of(f: Node, x: Symbol, low: Value, high: Value) -> Course:
    """A smooth function is monotone between consecutive critical points, so two values there give its direction."""
    values: list[Value] = []
    cuts = []
    pieces = list(as_piecewise(f, x, low, high).pieces_in(low, high))
    for start, end, smooth in pieces:
        critical = [*map(smooth.inside, smooth.critical_points(start, end, MINUS_INFINITY))]
        if critical or len(pieces) > 1:
            values += [smooth.limit(start, end), *critical, smooth.limit(end, start)]
        else:  # any two points show the direction, and limits can be hard to find
            values += [smooth.inside(middle := point_between(start, end)), smooth.inside(point_between(middle, end))]
        cuts.append(len(values) - 1)
    moves = [compare(after, before) for before, after in itertools.pairwise(values)]
    return Course(values, moves, any(moves[cut] for cut in cuts[:-1]))


def solved(compute: Callable[[], Value], symbolic: bool) -> Value:
    """Run a computation under the budget; with free symbols, once for each case."""
    with working():
        return value_by_cases(compute) if symbolic else compute()
