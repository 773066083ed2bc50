"""Checking that a function is real and not negative. What is shown to be wrong is refused."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator
from contextlib import suppress

from sympy import Symbol

from ..errors import InputError, Undecided
from ..numbers import ONE, ZERO, Exact, Piece, Region, Value, spend, working
from ..numbers.arithmetic import whole_number
from ..numbers.comparison import order_if_known
from ..numbers.formatting import decimal
from ..numbers.precision import at_most
from .algebra import evaluate, fix, independent_parts, linear, split_indicators
from .boxes import Box, Ranges, box_of, point_between, precision_for, split
from .kernels import Kernel
from .lines import line, zeros
from .nodes import Call, Const, Node, Product, Undefined, exponent_of, factors, multiply, product, walk
from .pointwise import table_for
from .programs import program

Point = dict[Symbol, Value]
_SECONDS = 5
_MOST_BOXES = 300


def check_not_negative(f: Node, regions: dict[Symbol, Region]) -> None:
    """Raise `InputError` if f is shown to be negative or not real somewhere."""
    if _is_plainly_positive(f, regions):
        return
    scale, parts = independent_parts(f) if len(regions) > 1 else (ONE, [f])
    sign = 1 if scale.free_symbols else scale.sign()
    witness: Point = {}
    for part in parts:
        own = {x: region for x, region in regions.items() if x in part.variables or len(regions) == 1}
        signs: dict[int, Point] = {}
        table = table_for(part, own)
        for pieces in itertools.product(*[region.pieces for region in own.values()]):
            spend()
            if not (1 in signs and table and table.ball([piece.low for piece in pieces]) >= 0):
                signs = _signs(part, dict(zip(own, pieces))) | signs
        if len(signs) == 2:
            raise _negative(signs[-1])
        witness |= signs.get(-1, {})
        sign *= -1 if -1 in signs else 1
    if sign < 0:
        raise _negative(witness)


def _is_plainly_positive(f: Node, regions: dict[Symbol, Region]) -> bool:
    """The usual case, at a glance: positive powers of straight lines that are not negative at the ends."""
    scale, powers = factors(f)
    for base, exponent in powers.items():
        x = next(iter(base.variables), None)
        straight = linear(base, x)
        if straight is None or type(exponent) is not Exact or exponent.sign() < 0:
            return False
        (offset, slope), pieces = straight, regions[x].pieces
        if not (type(offset) is type(slope) is Exact and pieces):
            return False
        end = pieces[0].low if slope.sign() > 0 else pieces[-1].high
        if type(end) is not Exact or offset.number + slope.number * end.number < 0:
            return False
    return type(scale) is Exact and scale.sign() > 0


def _negative(point: Point) -> InputError:
    return InputError(f"it is negative, for instance at {_written(point)}" if point else "it is negative")


def _written(point: Point) -> str:
    return ", ".join(f"{x} = {decimal(value)}" for x, value in point.items())


def positive_parts(f: Node, ranges: Ranges) -> tuple[Value, list[Node]]:
    """The independent factors of a function that is not negative, with none of them negative."""
    scale, parts = independent_parts(f)
    order = sorted(range(len(parts)), key=lambda index: (len(parts[index].variables), parts[index].has_branches))
    for index in order:
        # All the signs multiply to 1, so the hardest factor takes whichever is left.
        left = order_if_known(scale, ZERO) if index == order[-1] else None
        if (_one_sign(parts[index], ranges) if left is None else left) < 0:
            scale, parts[index] = -scale, multiply([(parts[index], ONE)], -ONE)
    return scale, parts


def _one_sign(f: Node, ranges: Ranges) -> int:
    """The sign of a function that never takes both."""
    own = {x: piece for x, piece in ranges.items() if x in f.variables}
    if (sign := next((sign for _, sign in _samples(f, own) if sign), None)) is not None:
        return sign
    signs = signs_taken(split_indicators(f)[1], own)
    if len(signs) != 1 and len(own) > 1 and (signs or f.has_symbols):
        raise Undecided("the sign of one factor of the function could not be found")
    return -1 if signs == {-1} else 1


def signs_taken(f: Node, ranges: Ranges) -> set[int]:
    """Which of -1 and 1 f is shown to take; in one variable, all that it takes."""
    return {sign for _, sign in _samples(f, ranges)} - {0}


def separated(f: Node, ranges: Ranges) -> tuple[Value, Node, Node] | None:
    """f as scale * g(x) * h(y), none of them negative, if it factors so."""
    if any(len(part.variables) > 1 for part in independent_parts(f)[1]):
        return None
    scale, parts = positive_parts(f, ranges)
    g, h = (product(part for part in parts if x in part.variables) for x in ranges)
    return scale, g, h


def _signs(f: Node, ranges: Ranges) -> dict[int, Point]:
    """A point for each sign that f is shown to take."""
    held = {x: piece.low for x, piece in ranges.items() if piece.is_point}
    try:
        rest = fix(f, held) if held else f
    except InputError as error:
        raise InputError(f"at {_written(held)} {error}") from None
    signs: dict[int, Point] = {}
    for point, sign in _samples(rest, {x: piece for x, piece in ranges.items() if x not in held}):
        if sign:
            signs.setdefault(sign, held | point)
    return signs


def _samples(f: Node, ranges: Ranges) -> Iterator[tuple[Point, int]]:
    """Points with the sign of f there: every stretch of a line if possible, and otherwise a search."""
    if type(f) is Const:
        if not f.value.free_symbols and f.value.is_infinite():
            raise InputError("it is infinite")
        yield {}, 1 if f.value.free_symbols else f.value.sign()
        return
    if len(ranges) == 1:
        with suppress(Undecided):
            yield from [(point, value.sign()) for point, value in _on_line(f, *next(iter(ranges.items())))]
            return
    if not f.has_symbols:
        deadline = time.monotonic() + _SECONDS
        for point in itertools.takewhile(lambda _: time.monotonic() < deadline, _suspects(f, ranges)):
            with suppress(Undefined, Undecided):
                with working(64):
                    ball = evaluate(f, point).ball()
                yield point, (ball > 0) - (ball < 0)


def _on_line(f: Node, x: Symbol, piece: Piece) -> Iterator[tuple[Point, Value]]:
    """A point in each stretch of one sign, with a value of that sign."""
    whole = line(f, x, piece.low, piece.high)
    arcs = list(whole.arcs_in(piece.low, piece.high))
    if f.has_branches:
        yield from (({x: point}, value) for point, value in whole.points_in(piece, arcs))
    for low, high, curve in arcs:
        if isinstance(curve, Kernel):
            size = ONE if order_if_known(curve.scale, ZERO) is None else curve.scale
            yield {} if size.sign() > 0 else {x: point_between(low, high)}, size  # only a fault needs a witness
            continue
        with at_most(_SECONDS):
            odd = [base for base, n in factors(curve.f)[1].items() if max(whole_number(n) or 0, 0) % 2]
            cuts = sorted(zero for base in odd for zero in zeros(base, x, low, high))
        for start, end in itertools.pairwise([low, *cuts, high]):
            for point in _nonzero_tries(start, end) if start != end else ():
                if (value := curve.inside(point)).sign():
                    yield {x: point}, value
                    break


def _nonzero_tries(low: Value, high: Value) -> Iterator[Value]:
    for _ in range(4):
        yield (high := point_between(low, high))


def _suspects(f: Node, ranges: Ranges) -> Iterator[Point]:
    """Points from the boxes in which interval arithmetic cannot show f to be real and of one sign."""
    variables, whole = tuple(ranges), box_of(ranges)
    yield {x: point_between(side.low, side.high) for x, side in zip(variables, whole)}
    delicate = [b for b, n in factors(f)[1].items() if (whole_number(n) or 1) % 2 and exponent_of(b) is None]
    for part in walk(f):
        if type(part) is Product:
            delicate += [base for base, n in part.powers.items() if whole_number(n) is None]
        elif type(part) is Call and part.function.needs_positive:
            delicate.append(part.argument)
    try:
        bounds = program(tuple(delicate), variables)
    except Undecided:
        bounds = None
    waiting: list[tuple[Box, int]] = [(whole, 0)]
    for box, depth in itertools.islice(waiting, _MOST_BOXES):
        spend()
        with working(precision_for(box, 64)):
            if bounds and all(span.low >= 0 for span in bounds.spans([side.span() for side in box])):
                continue
            waiting += [(half, depth + 1) for half in split(box, depth % len(box))]
            points = [{x: side.inner_point() for x, side in zip(variables, box)}]
        if depth == 0 and len(box) < 7:
            corners = itertools.product(*[[end for end in side[:2] if not end.is_infinite()] for side in box])
            points += [dict(zip(variables, corner)) for corner in corners]
        yield from points
