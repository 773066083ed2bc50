"""Shrinking an unbounded search in several variables to a box, where structure proves that safe.

Near a corner at infinity interval arithmetic cannot follow a ridge, but these two rules can.
"""

from __future__ import annotations

import itertools
from contextlib import suppress

import sympy
from sympy import Symbol

from ..errors import InputError, Undecided
from ..numbers import ZERO, Exact, Piece, Value, working
from ..numbers.arithmetic import is_exactly
from .algebra import derivative, fix, independent_parts, is_indicator, log_abs, small_factors, substitute
from .boxes import Ranges, box_of, point_between
from .lines import line
from .nodes import (
    Call,
    Const,
    Node,
    Product,
    Sum,
    Var,
    add,
    call,
    exponent_of,
    factors,
    is_symbolic,
    multiply,
    summands,
)
from .programs import SPANS, program
from .supremum import summit

_W = sympy.Dummy("w")
_REACHES = [Exact(4) ** (k * k) for k in range(1, 6)]


def confined(f: Node, ranges: Ranges, level: Value | None = None) -> Ranges:
    """Ranges outside which f stays below the level (by default, below its supremum)."""
    if len(ranges) < 2 or not any(end.is_infinite() for piece in ranges.values() for end in piece[:2]):
        return ranges
    scale, pairs = small_factors(f)
    smooth = multiply([pair for pair in pairs if not is_indicator(pair[0])], scale)
    linked = smooth.variables == ranges.keys() and len(independent_parts(smooth)[1]) == 1
    if not linked or smooth.has_branches or is_symbolic(f) or any(piece.is_point for piece in ranges.values()):
        return ranges
    if _is_concave(log_abs(smooth)):
        return _inside_a_rim(f, smooth, ranges, level)
    for x, y in itertools.permutations(ranges) if len(ranges) == 2 else ():
        with suppress(InputError):
            if (ridge := _ridge(smooth, y, ranges)) is not None:
                return ranges | {x: _where_high(ridge, x, ranges[x], level or _some_value(f, ranges) / 2)}
    return ranges


def _inside_a_rim(f: Node, smooth: Node, ranges: Ranges, level: Value | None) -> Ranges:
    """A log-concave function that is lower all round a box than somewhere inside is lower everywhere outside."""
    for reach in _REACHES:
        box = {x: _within(piece, reach) for x, piece in ranges.items()}
        faces = [(x, end) for x in box for end, old in zip(box[x][:2], ranges[x][:2]) if old.is_infinite()]
        rim = [summit(smooth, box | {x: Piece(end, end)}).value for x, end in faces]
        best = summit(f, box).value
        with working(64):
            if all(height.ball() < best.ball() and (level is None or height < level) for height in rim):
                return box
    raise Undecided("the function keeps rising towards infinity; bound the parameter space")


def _within(piece: Piece, reach: Value) -> Piece:
    low, high = piece.low, piece.high
    if low.is_infinite():
        return Piece(*((-reach, reach) if high.is_infinite() else (high - reach, high)), *piece[2:])
    return Piece(low, low + reach if high.is_infinite() else high, *piece[2:])


def _is_linear(node: Node) -> bool:
    return all(type(term) is Var for term in summands(node)[1])


def _is_concave(height: Node) -> bool:
    """True for the usual regression log-likelihoods. False only means that no rule applied."""
    bends = [(_curvature(term), coefficient.sign()) for term, coefficient in summands(height)[1].items()]
    return all(bend is not None and bend * sign <= 0 for bend, sign in bends)


def _curvature(term: Node) -> int | None:
    """1 if the term is convex, -1 if concave, 0 if linear."""
    if type(term) is Var:
        return 0
    if type(term) is Product and len(term.powers) == 1:
        ((base, exponent),) = term.powers.items()
        return 1 if _is_linear(base) and is_exactly(exponent, 2) else None
    if type(term) is not Call:
        return None
    inner = term.argument
    if term.function.name != "logabs":
        return 1 if term.function.name == "exp" and _is_linear(inner) else None
    if type(inner) is Call and inner.function.name in ("erfc", "expit") and _is_linear(inner.argument):
        return -1
    if type(inner) is Sum and inner.constant >= 0:  # the logarithm of a sum of exponentials
        exponents = [exponent_of(part) if size > 0 else None for part, size in inner.terms.items()]
        return 1 if all(exponent is not None and _is_linear(exponent) for exponent in exponents) else None
    return None


def _ridge(f: Node, y: Symbol, ranges: Ranges) -> Node | None:
    """The supremum over y > 0, if log f = C + A*w - B*exp(K*w) with w = log y, as for a scale parameter."""
    if not ranges[y].low >= 0:
        return None
    constant, terms = summands(log_abs(substitute(f, {y: call("exp", Var(_W))})))
    straight: list[Node] = [Const(constant)]
    falling: list[Node] = []
    rates = set()
    for term, size in terms.items():
        exponents = [u for u in map(exponent_of, factors(term)[1]) if u is not None and _W in u.variables]
        (falling if exponents else straight).append(term * size)
        rates |= {derivative(u, _W) for u in exponents}
    if len(rates) != 1:
        return None
    (k,), a = rates, derivative(add(straight), _W)
    weights = [-term * call("exp", -k * Var(_W)) for term in falling]
    if any(_W in node.variables for node in (k, a, *weights)):
        return None
    spans = [side.span() for side in box_of(ranges)]
    if not all(span.low >= 0 for span in program(tuple(weights), tuple(ranges)).run(SPANS, *spans)):
        return None
    shape = a / k
    return call("exp", fix(add(straight), {_W: ZERO}) + shape * (call("log", shape) - call("log", add(weights)) - 1))


def _some_value(f: Node, ranges: Ranges) -> Value:
    """A positive lower bound on the supremum, from a box well inside the ranges."""
    for reach in _REACHES:
        boxes = {x: _within(piece, reach) for x, piece in ranges.items()}
        margins = {x: (box.high - box.low) / reach**2 for x, box in boxes.items()}
        found = summit(f, {x: Piece(box.low + margins[x], box.high - margins[x]) for x, box in boxes.items()}).value
        if found > 0:
            return found
    raise Undecided("no point was found at which the function is positive")


def _where_high(ridge: Node, x: Symbol, piece: Piece, level: Value) -> Piece:
    """A range with simple ends that holds every x at which the ridge reaches the level."""
    opened = Piece(piece.low, piece.high, True, True)
    found = line(ridge, x, piece.low, piece.high).above(opened, level, strict=False)
    if not found:
        return piece
    low, high = found[0].low, found[-1].high
    start = piece.low if low == piece.low else point_between(piece.low, low)
    end = piece.high if high == piece.high else point_between(high, piece.high)
    return Piece(start, end, piece.low_open and start is piece.low, piece.high_open and end is piece.high)
