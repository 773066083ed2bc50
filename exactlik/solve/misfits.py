"""Parabolas in one variable, and proofs that a sum of squared residuals is positive throughout a box."""

from __future__ import annotations

import functools
from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

from sympy import Symbol

from ..errors import Undecided
from ..expr.algebra import evaluate, has_value, in_powers_of, rebuild
from ..expr.domain import POSITIVE, possible_signs, requirements
from ..expr.expanding import with_common_factor
from ..expr.nodes import ONE_NODE, Node, Sum, Var, factors, walk
from ..expr.periods import is_wave
from ..real import Piece
from ..real.arithmetic import is_exactly
from ..real.box import Ranges, point_between
from ..real.precision import at_most, current_budget
from .ranges import closed_ends, ends_of, has_symbols, ranges_of
from .univariate.zeros import landmarks

_SHARE = 0.25  # of the budget, for the search along one line


class Parabola(NamedTuple):
    """extreme + leading * (y - centre)**2."""

    extreme: Node
    leading: Node
    centre: Node


def parabola_in(node: Node, y: Symbol) -> Parabola | None:
    """A variable that multiplies every term, as a precision does, stays out of the quotients."""
    common = ONE_NODE
    if type(node) is Sum and is_exactly(node.constant, 0):
        shared = set.intersection(*[set(factors(term)[1]) for term in node.terms]) - {Var(y)}
        common, node = with_common_factor(node, lambda base: type(base) is Var and base in shared)
    ratio = in_powers_of(node, y, 2)
    if ratio is None or len(ratio[0]) != 3 or len(ratio[1]) != 1:
        return None
    c, b, a = (part / ratio[1][0] for part in ratio[0])
    return Parabola(common * (c - b**2 / (4 * a)), common * a, -b / (2 * a))


def is_positive(node: Node, ranges: Ranges) -> bool:
    """A proof that the node has a positive value throughout the ranges, by the rules of signs."""
    if possible_signs(node, ranges) == POSITIVE and not requirements(node, ranges):
        return True
    completed = _squares_completed(node, ranges)
    return possible_signs(completed, ranges) == POSITIVE and not requirements(completed, ranges)


def is_misfit_positive(b: Node, ranges: Ranges) -> bool:
    """As `is_positive`, with the effort that a sum of squares needs when one parameter enters it nonlinearly."""
    if is_positive(b, ranges):
        return True
    if len(b.variables) == 1:
        (x,) = b.variables
        return _is_positive_on_line(b, x, ranges[x])
    parabolas = filter(None, (parabola_in(b, y) for y in ranges_of(b, ranges)))
    upward = next((each for each in parabolas if is_misfit_positive(each.leading, ranges)), None)
    return upward is not None and not requirements(b, ranges) and is_misfit_positive(upward.extreme, ranges)


@functools.lru_cache(maxsize=64)
def _known_on_lines(node: Node) -> dict[Hashable, bool]:
    return {}


def _is_positive_on_line(node: Node, x: Symbol, piece: Piece) -> bool:
    """It is positive at the closed ends and at one point inside, where it has no zero and no singular point."""
    points = [{x: at} for at in (point_between(*ends_of(piece)), *closed_ends(piece))]
    if has_symbols(node, {x: piece}) or any(map(is_wave, walk(node))):
        return False
    if not all(has_value(node, point) and evaluate(node, point).ball() > 0 for point in points):
        return False
    known, seconds = _known_on_lines(node), current_budget().seconds * _SHARE
    if (key := (piece.low.key, piece.high.key, seconds)) not in known:
        found = False
        with suppress(Undecided), at_most(seconds):
            found = not landmarks(node, x, *ends_of(piece))
        known[key] = found
    return known[key]


def _squares_completed(node: Node, ranges: Ranges) -> Node:
    """The same function wherever both have a value. A sum of squared residuals then shows its least value."""
    if not node.variables or (type(node) is Sum and possible_signs(node, ranges) == POSITIVE):
        return node
    x = next(x for x in ranges if x in node.variables)
    if type(node) is not Sum or (parabola := parabola_in(node, x)) is None:
        return rebuild(node, lambda part: _squares_completed(part, ranges))
    extreme, leading = (_squares_completed(part, ranges) for part in (parabola.extreme, parabola.leading))
    return extreme + leading * (Var(x) - parabola.centre) ** 2
