"""One of two variables maximised out, by cutting the plane along its critical points in that variable.

If the cuts include every zero and pole of df/dy and every singularity of f, then along each vertical line in
a sector f is continuous and df/dy keeps one sign. So the supremum over y is the limit at the section below or
above, which is a function of x alone. Unlike a numerical search, this is not troubled by cusps, ridges or 0/0.
"""

from __future__ import annotations

import functools
from contextlib import suppress
from typing import NamedTuple

from sympy import Dummy, Symbol

from ...errors import Undecided
from ...expr.algebra import (
    derivative,
    evaluate,
    fix,
    has_value,
    in_powers_of,
    is_defined,
    is_infinite_constant,
    log_abs,
    rebuild,
    split_indicators,
    substitute,
)
from ...expr.domain import NOT_NEGATIVE, Requirement, possible_signs, requirements
from ...expr.nodes import ZERO_NODE, Const, Node, Sum, Var, exponent_of, factors, is_zero, walk
from ...expr.polynomial import as_multivariate
from ...expr.rational import cancelled, factorised
from ...real import INFINITY, ZERO, Piece, Value
from ...real.arithmetic import is_exactly
from ...real.box import Ranges, point_between
from ..ranges import is_bounded, open_interval
from ..univariate.piecewise import as_piecewise
from ..univariate.zeros import singular_parts
from .cells import Cell, Decomposition
from .cylindrical import decompose

_MOST_NODES = 120  # a larger formula seldom has critical points in closed form
_HIGHEST_DEGREE = 12


class Envelope(NamedTuple):
    """The supremum of f over the y of one cell, as a function of x; a limit unless f is flat in y there."""

    cell: Cell
    supremum: Node
    is_limit: bool


def envelopes(
    plane: Decomposition, f: Node, ranges: Ranges, y: Symbol | None = None, prune: bool = False
) -> tuple[Decomposition, list[Envelope]]:
    """A refinement of f's decomposition with each cell's envelope. Raises `Undecided` if algebra cannot find them."""
    formulas = {cell.f: None for cell in plane.cells if not cell.is_section and cell.f.variables}
    if any(map(_is_long, formulas)):
        raise Undecided("the formula is too long to maximise by algebra")
    # With no hole a formula keeps its form, so that a section and the sectors beside it get one envelope.
    reduced = {formula: cancelled(formula) if holes_in(formula, ranges) else formula for formula in formulas}
    holes = [part for formula in formulas for part in singular_parts(formula)]  # even those that cancel
    cuts = {v: [*holes, *[cut for g in reduced.values() for cut in _cuts(g, v)]] for v in ranges if y in (None, v)}
    refined = decompose(f, ranges, _pruned(cuts, ranges) if prune else cuts)
    cells = [cell if cell.is_section else cell._replace(f=reduced.get(cell.f, cell.f)) for cell in refined.cells]
    return refined, [_envelope(cell) for cell in cells if not is_zero(cell.f) and not _is_hole(cell)]


def suits_algebra(formulas: list[Node], ranges: Ranges) -> bool:
    """Whether there may be a cusp or a pole that no search could resolve, or the cuts are rational curves."""
    if any(_is_long(f) or f.has_symbols for f in formulas):
        return False
    linking = [part for f in formulas for part in singular_parts(f) if len(part.variables) > 1]
    # Without a bound, a singular boundary is usually a scale of zero, which a search does keep away from.
    is_open = not is_bounded(ranges)
    box = {x: Piece(piece.low, piece.high, is_open, is_open) for x, piece in ranges.items()}
    return any(0 in possible_signs(part, box) for part in linking) or _has_rational_cuts(formulas, ranges)


def _has_rational_cuts(formulas: list[Node], ranges: Ranges) -> bool:
    with suppress(Undecided):
        cuts = {y: [cut for f in formulas for cut in (*_cuts(f, y), *factors(f)[1])] for y in ranges}
        cuts = {y: [cut for cut in found if exponent_of(cut) is None] for y, found in cuts.items()}
        rational = all(as_multivariate(cut, tuple(ranges)) is not None for found in cuts.values() for cut in found)
        return rational and any(all(_is_linear_in(cut, y) for cut in found) for y, found in cuts.items())
    return False


def higher_end(f: Node, ranges: Ranges, strictly: bool) -> dict[Symbol, Value] | None:
    """A variable in which f is continuous, and monotone wherever it is positive, at its better end."""
    for y, piece in ranges.items() if not (_is_long(f) or f.has_symbols) else ():
        with suppress(Undecided):
            trend, inner = _trend(f, y), ranges | {y: open_interval(piece.low, piece.high)}
            signs = possible_signs(trend, inner) - (set() if strictly else {0})
            if signs not in ({1}, {-1}) or (end := piece.high if signs == {1} else piece.low).is_infinite():
                continue
            own = holes_in(f, inner) + holes_in(f, ranges | {y: Piece(end, end)})
            more = [hole for hole in holes_in(trend, inner) if hole not in own]
            # A hole that does not depend on y takes out whole lines. Where only the trend has one, f may be flat.
            if not (strictly and more) and not any(y in hole.test.variables for hole in own + more):
                return {y: end}
    return None


def holes_in(f: Node, ranges: Ranges) -> list[Requirement]:
    """The requirements that may fail on the ranges, for a function that is known to be real."""
    return [need for need in requirements(f, ranges) if need.signs != NOT_NEGATIVE]


def unmarked_holes(f: Node, ranges: Ranges) -> list[Requirement]:
    """The holes for which f may have no indicator. A formula with branches of its own was given one for each."""
    smooth = split_indicators(f)[1]
    return [] if smooth.has_branches else holes_in(smooth, ranges)


def _is_linear_in(cut: Node, y: Symbol) -> bool:
    return all(in_powers_of(part, y, 1) is not None for part in factors(factorised(cut))[1])


def filled_in(f: Node) -> Node:
    """f with its removable holes cancelled. If there are none it keeps its form, which gives tighter bounds."""
    if _is_long(f) or not (holes := singular_parts(f)):
        return f
    reduced = cancelled(f)
    return reduced if len(singular_parts(reduced)) < len(holes) else f


def _is_long(f: Node) -> bool:
    return sum(1 for _ in walk(f)) > _MOST_NODES


def _is_hole(cell: Cell) -> bool:
    return cell.is_section and not cell.is_defined_along(cell.lower)


def _is_one_sum(f: Node, y: Symbol) -> bool:
    """Whether y occurs in just one factor, a sum to the first power, so that a logarithm would gain nothing."""
    moving = [(base, n) for base, n in factors(f)[1].items() if y in base.variables]
    return len(moving) == 1 and type(moving[0][0]) is Sum and is_exactly(moving[0][1], 1)


def _trend(f: Node, y: Symbol) -> Node:
    """Something with the sign of df/dy where f > 0: usually d log f / dy, in which exponents are mere coefficients."""
    return factorised(derivative(f if _is_one_sum(f, y) else log_abs(f), y))


def _cuts(f: Node, y: Symbol) -> list[Node]:
    if is_zero(f):
        return []
    return [*factors(_trend(f, y))[1], *([] if _is_one_sum(f, y) else factors(f)[1]), *singular_parts(f)]


def _pruned(cuts: dict[Symbol, list[Node]], ranges: Ranges) -> dict[Symbol, list[Node]]:
    """A cut that never vanishes can change sign only where it is singular.

    That is sound for the supremum, though at single values of x an envelope may then be too high.
    """
    closure = {v: Piece(p.low, p.high, p.low.is_infinite(), p.high.is_infinite()) for v, p in ranges.items()}

    def needed(cut: Node) -> list[Node]:
        return [cut] if 0 in possible_signs(cut, closure) else singular_parts(cut)

    return {v: [part for cut in found for part in needed(cut)] for v, found in cuts.items()}


def _envelope(cell: Cell) -> Envelope:
    if cell.is_section:
        return Envelope(cell, cell.along(cell.lower), False)
    y, sample = cell.y, cell.sample()
    low, high = evaluate(cell.lower, sample), evaluate(cell.upper, sample)
    middle = point_between(low, high)
    if not _is_one_sum(cell.f, y) and evaluate(cell.f, sample | {y: middle}).sign() == 0:
        return Envelope(cell, ZERO_NODE, False)  # its zeros are cuts, so it is zero throughout
    trend = evaluate(_trend(cell.f, y), sample | {y: middle}).sign()
    if trend == 0:
        return Envelope(cell, cell.along(cell.middle()), False)
    section, end = (cell.upper, high) if trend > 0 else (cell.lower, low)
    if not is_infinite_constant(section) and is_defined(cell.f, sample | {y: end}):
        return Envelope(cell, cell.along(section), True)
    return Envelope(cell, _singular_limit(cell.f, sample, y, section, middle), True)


def _singular_limit(f: Node, sample: dict[Symbol, Value], y: Symbol, section: Node, middle: Value) -> Node:
    """The limit at a section where f has no value. One infinite limit stands for all: it settles the supremum."""
    end = evaluate(section, sample)
    if _limit(fix(f, sample), y, end, middle).is_infinite():
        return Const(INFINITY)
    ratio = in_powers_of(f, y, _HIGHEST_DEGREE) if end.is_infinite() else None
    if ratio is not None and len(ratio[0]) == len(ratio[1]) and evaluate(ratio[1][-1], sample).sign() != 0:
        return ratio[0][-1] / ratio[1][-1]
    if type(section) is not Const:  # measure y from the section
        f, end, middle = cancelled(substitute(f, {y: section + Var(y)})), ZERO, middle - end
    return _limit_by_parts(f, sample, y, end, middle)


def _limit(f: Node, y: Symbol, end: Value, start: Value) -> Value:
    return as_piecewise(f, y, *sorted((end, start))).limit(end, start)


def _limit_by_parts(f: Node, sample: dict[Symbol, Value], y: Symbol, end: Value, start: Value) -> Node:
    """f is a continuous function of its parts in y alone, if it has a value at their limits."""
    limits: dict[Symbol, Value] = {}

    @functools.cache
    def named(part: Node) -> Node:
        if part.variables != {y}:
            return rebuild(part, named) if y in part.variables else part
        limits[name := Dummy("w")] = _limit(part, y, end, start)
        return Var(name)

    outer = named(f)
    if any(limit.is_infinite() for limit in limits.values()) or not has_value(outer, sample | limits):
        raise Undecided("the function has no value along a curve, and its limit there is unknown")
    return fix(outer, limits)
