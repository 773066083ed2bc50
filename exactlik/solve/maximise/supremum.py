"""The supremum of a function that is not negative, over a product of intervals and points.

This module chooses the route. `maximise` and `_linked` reduce the problem until the function has no branches and does
not factor. `_smooth` then lists the routes for such a function, in the order in which they are tried.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from sympy import Symbol

from ...errors import Undecided
from ...expr.algebra import is_defined
from ...expr.domain import provided
from ...expr.nodes import Node, is_zero
from ...expr.periods import period
from ...expr.rational import unmasked
from ...real import INFINITY, MINUS_INFINITY, ONE, ZERO, Piece
from ...real.box import Ranges
from ..decompose.cells import Cell, Decomposition
from ..decompose.cylindrical import decompose, tested_variables
from ..decompose.elimination import maximise_out
from ..decompose.envelopes import envelopes, filled_in, higher_end, holes_in, suits_algebra, unmarked_holes
from ..decompose.subproblems import Subproblem, fibres, held_variables, independent_factors, lone_variable, slabs
from ..ranges import without
from ..suprema import (
    Best,
    Candidate,
    Joint,
    LocalSupremum,
    Place,
    PlacedBy,
    Supremum,
    Unplaced,
    continuous,
    point_in,
    widest,
)
from ..two_arm import as_trial
from ..univariate.piecewise import as_piecewise
from .brief import briefly
from .faces import by_search, holding
from .over_cells import has_two_varying_factors, over_cell, over_envelope, over_prism
from .profiled import by_closed_profile

_SHORT_SEARCH = 1000  # boxes
Search = Callable[[int | None], Supremum]  # given the most boxes that it may visit


def maximise(f: Node, ranges: Ranges) -> Supremum:
    """The supremum, with the places where it is reached."""
    if len(ranges) == 1:
        ((x, piece),) = ranges.items()
        if not piece.is_point:
            return _on_line(f, x, piece)
    if held := held_variables(ranges):
        return holding(f, ranges, held, maximise) or Best([])
    if (trial := as_trial(f, ranges)) is not None and (found := trial.supremum()) is not None:
        return Unplaced(found)
    scale, parts, unused = independent_factors(f := unmasked(f), ranges)
    suprema = [_linked(*part) for part in parts]
    if f.has_branches and any(each.value.sign() == 0 for each in suprema if not each.value.free_symbols):
        return Best([])  # even if another factor is unbounded
    return Joint([*suprema, LocalSupremum(ONE, unused)], scale)


def _on_line(f: Node, x: Symbol, piece: Piece) -> Supremum:
    endless = piece.low.key == MINUS_INFINITY.key or piece.high.key == INFINITY.key
    if endless and not f.has_symbols and (length := period(f, x)) is not None:
        return Unplaced(maximise(f, {x: Piece(ZERO, length)}).value, "a periodic function")
    return as_piecewise(f, x, piece.low, piece.high).maximise(piece)


def _linked(f: Node, ranges: Ranges) -> Supremum:
    """The supremum of a function that does not factor."""
    if len(ranges) == 1:
        return maximise(f, ranges)
    if not f.has_branches:
        return _smooth(f, ranges)
    found = _with_branches(f, ranges)
    return _WithoutHoles(found, f) if unmarked_holes(f, ranges) else found


def _with_branches(f: Node, ranges: Ranges) -> Supremum:
    if (x := lone_variable(f)) is not None:
        return Best(_each(slabs(f, ranges, x)))
    if len(ranges) > 2:
        return by_closed_profile(f, ranges, maximise) or _by_elimination(f, ranges)
    return _over_plane(f, ranges)


def _smooth(f: Node, ranges: Ranges) -> Supremum:
    """The supremum of a function of several variables that has no branches and does not factor.

    A route returns None where it does not apply. The search applies always, and so comes last.
    """
    if is_zero(filled := filled_in(f)):
        return Best([])
    search = partial(briefly, partial(by_search, filled, ranges, maximise), len(ranges))
    found = (
        by_closed_profile(f, ranges, maximise)
        or (_by_algebra(f, ranges, [f], search) if len(ranges) == 2 else _by_monotone_variable(f, ranges, search))
        or search(None)
    )
    return _WithoutHoles(continuous(found, f, ranges), f)


def _each(parts: Iterable[Subproblem]) -> list[Supremum]:
    """The suprema of the parts, less the fibres on which the function has no value."""
    found = [
        holding(f, ranges, held, maximise) if (held := held_variables(ranges)) else maximise(f, ranges)
        for f, ranges in parts
    ]
    return [supremum for supremum in found if supremum is not None]


def _by_monotone_variable(f: Node, ranges: Ranges, search: Search) -> Supremum | None:
    """A function monotone in one variable is highest on a face. Unless strictly so, it may be as high inside."""
    for strictly in (True, False):
        if (end := higher_end(f, ranges, strictly)) and (face := holding(f, ranges, end, maximise, is_limit=True)):
            return face if strictly else PlacedBy(face, partial(search, None))
    return None


def _by_algebra(
    f: Node, ranges: Ranges, formulas: list[Node], search: Search, plane: Decomposition | None = None
) -> Supremum | None:
    """In two variables, by envelopes. Unless the formulas suit those, a short search goes first.

    A search settles an ordinary maximum quickly but never a cusp or a ridge. Algebra can stall on what is not rational.
    """
    if not suits_algebra(formulas, ranges):
        with suppress(Undecided):
            return search(_SHORT_SEARCH)
    return _by_envelopes(plane or decompose(f, ranges), f, ranges)


def _by_envelopes(plane: Decomposition, f: Node, ranges: Ranges) -> Supremum | None:
    """The supremum from those of the cells' envelopes; None if algebra cannot find them."""
    for y in (None, *ranges):  # the simplest cuts first; a limit may be known in one direction only
        with suppress(Undecided):
            refined, found = envelopes(plane, f, ranges, y, prune=True)
            reached = {(each.supremum, each.cell.low.key) for each in found if not each.is_limit}
            needed = [each for each in found if not each.is_limit or (each.supremum, each.cell.low.key) not in reached]
            return _with_fibres([over_envelope(each, maximise) for each in needed], refined, f, ranges)
    return None


def _with_fibres(over_cells: list[Supremum], plane: Decomposition, f: Node, ranges: Ranges) -> Supremum:
    return Best([*over_cells, *_each(fibres(f, ranges, plane.x, plane.base_points))])


def _cell_by_cell(plane: Decomposition, f: Node, ranges: Ranges, route: Callable[[Cell], Supremum]) -> Supremum:
    over_cells = [_in_lowest_terms(cell, route) for cell in plane.cells if not is_zero(cell.f)]
    return _with_fibres(over_cells, plane, f, ranges)


def _over_plane(f: Node, ranges: Ranges) -> Supremum:
    """The supremum of a function of two variables whose tests link them."""
    plane = decompose(f, ranges)
    sectors = [cell._replace(f=filled_in(cell.f)) for cell in plane.cells if not cell.is_section]
    sectors = [cell for cell in sectors if not is_zero(cell.f)]

    def search(most_boxes: int | None) -> Supremum:
        return _cell_by_cell(plane, f, ranges, partial(over_cell, maximise=maximise, most_boxes=most_boxes))

    if not all(cell.is_box or has_two_varying_factors(cell.f) for cell in sectors):
        return _by_algebra(f, ranges, [cell.f for cell in sectors], search, plane) or search(None)
    try:
        return search(None)
    except Undecided:  # as when one factor tends to zero and the other to infinity
        if all(cell.is_box for cell in sectors) or (exact := _by_envelopes(plane, f, ranges)) is None:
            raise
        return exact


def _by_elimination(f: Node, ranges: Ranges) -> Supremum:
    """With branches in three or more variables: take one out, or decompose the plane of the two that are tested."""
    try:
        options, y = maximise_out(f, ranges)
    except Undecided:
        if len(tested := tested_variables(f)) != 2:
            raise
        others = without(ranges, *tested)
        plane = decompose(f, without(ranges, *others))
        return _cell_by_cell(plane, f, ranges, partial(over_prism, others=others, maximise=maximise))
    return Unplaced(Best([maximise(g, without(ranges, y)) for g in options]).value)


def _in_lowest_terms(cell: Cell, route: Callable[[Cell], Supremum]) -> Supremum:
    """A cell's supremum with its formula cancelled, which gives it a value on the boundary if it is 0/0 there."""
    reduced = cell.f if cell.is_section else filled_in(cell.f)
    if is_zero(reduced):
        return Best([])
    return route(cell) if reduced == cell.f else _WithoutHoles(route(cell._replace(f=reduced)), cell.f)


class _WithoutHoles(Supremum):
    """A supremum with the points at which f has no value taken out of its maximisers."""

    def __init__(self, supremum: Supremum, f: Node) -> None:
        self.supremum, self.f, self.value = supremum, f, supremum.value

    def places(self) -> Iterator[tuple[Place, bool]]:
        for place, is_limit in widest(list(self.supremum.places())):
            if is_limit or all(piece.is_point for piece in place.values()):
                yield place, is_limit or not is_defined(self.f, point_in(place))
            elif holes := holes_in(self.f, place):
                kept = maximise(provided(holes), place)
                yield from ((part, False) for part in (kept.maximisers() if kept.value.sign() else ()))
            else:
                yield place, False

    def candidates(self) -> Iterator[Candidate]:
        for point, value, is_limit in self.supremum.candidates():
            yield Candidate(point, value, is_limit or not is_defined(self.f, point))
