"""Proving that a function is real and not negative, and finding the signs of its factors."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import suppress

from sympy import Symbol

from ...errors import InputError, Undecided
from ...expr.algebra import evaluate, fix, independent_parts, linear
from ...expr.nodes import Const, Node, Opaque, Undefined, constants_in, factors, multiply, product, walk
from ...expr.pointwise import table_for
from ...real import ONE, ZERO, Exact, Region, Value, spend, working
from ...real.arithmetic import as_integer
from ...real.balls import UNKNOWN
from ...real.box import Ranges
from ...real.cases import require_real
from ...real.comparison import is_never_negative, order_if_known
from ...real.formatting import decimal
from ..ranges import ranges_of
from .inequalities import Prover
from .margins import margins, own_margins
from .search import Point, landmarks_of, search_below_zero, sign_at
from .sign_changes import negative_on_line
from .structure import Effort

Regions = dict[Symbol, Region]


class _Unproved(Undecided):
    """Neither a proof nor a counterexample was found."""


class _NotReal(InputError):
    """Its arguments are a point, and the error that was met there."""


def check_not_negative(f: Node, regions: Regions, chart: Callable[[Point], Point] | None = None) -> None:
    """Prove that f is real and not negative wherever it has a value.

    Raises `InputError` with a point at which that is false, or `Undecided`. With free symbols the
    claim is for the case in hand. A `chart` turns a point into the parameters that the user knows.
    """

    def written(point: Point) -> str:
        if chart is not None:
            point = chart(next(landmarks_of({x: region.pieces[0] for x, region in regions.items()})) | point)
        return ", ".join(f"{x} = {decimal(value)}" for x, value in point.items())

    if _is_plainly_positive(f, regions):
        return
    try:
        with working():
            point = _counterexample(f, regions)
    except _NotReal as error:
        raise InputError(f"at {written(error.args[0])} {error.args[1]}") from None
    except _Unproved as error:
        raise Undecided(
            f"it could not be proved to be real and not negative: {error}. "
            "For a Likelihood or LikelihoodBounds, assume_nonnegative=True vouches for it"
        ) from None
    if point is not None:
        raise InputError(f"it is negative, for instance at {written(point)}" if point else "it is negative")


def _counterexample(f: Node, regions: Regions) -> Point | None:
    """Factors that share no variable take their signs independently."""
    for constant in _constants_in_use(f):
        require_real(constant)
    scale, parts = independent_parts(f) if len(regions) > 1 else (ONE, [f])
    owns = [{x: regions[x] for x in regions if x in part.variables or len(regions) == 1} for part in parts]
    sign = 1 if is_never_negative(scale) else scale.sign()
    if len(parts) == 1:
        return _negative_point(parts[0] if order_if_known(scale, ZERO) == 1 else f, owns[0])
    below = [_negative_point(part, own) for part, own in zip(parts, owns)]
    if sign >= 0 and all(point is None for point in below):
        return None
    return _negative_product(scale, below, [_negative_point(-part, own) for part, own in zip(parts, owns)])


def _negative_product(scale: Value, below: list[Point | None], above: list[Point | None]) -> Point | None:
    """A point at which the product is negative, from one where each factor is negative and one where it is positive."""
    taken = [[pair for pair in ((-1, low), (1, high)) if pair[1] is not None] for low, high in zip(below, above)]
    for choice in itertools.product(*taken):
        if math.prod(side for side, _ in choice) * scale.sign() < 0:
            return {x: value for _, point in choice for x, value in (point or {}).items()}
    return None


def _constants_in_use(f: Node) -> Iterator[Value]:
    """The symbolic constants that no condition can hide."""
    scale, powers = factors(f)
    if f.has_symbols:
        yield from (scale, *powers.values())
        yield from (value for base in powers if not base.has_branches for value in constants_in(base))


def _is_plainly_positive(f: Node, regions: Regions) -> bool:
    """The usual case: positive powers of linear functions that are not negative at the ends.

    Every new likelihood passes here, so it works in fractions, which is quicker than `possible_signs`.
    """
    scale, powers = factors(f)
    for base, exponent in powers.items():
        x = next(iter(base.variables), None)
        line = linear(base, x)
        if line is None or type(exponent) is not Exact or exponent.sign() < 0:
            return False
        (offset, slope), pieces = line, regions[x].pieces
        if not (type(offset) is type(slope) is Exact and pieces):
            return False
        end = pieces[0].low if slope.sign() > 0 else pieces[-1].high
        if type(end) is not Exact or offset.number + slope.number * end.number < 0:
            return False
    return type(scale) is Exact and scale.sign() > 0


def _negative_point(f: Node, regions: Regions) -> Point | None:
    """A point at which f < 0, or None if there is proved to be none."""
    table = table_for(f, regions)
    axes = [region.pieces for region in regions.values()]
    balls = table.balls(itertools.product(*[[piece.low for piece in axis] for axis in axes])) if table else ()
    for pieces, ball in itertools.zip_longest(itertools.product(*axes), balls, fillvalue=UNKNOWN):
        spend()
        if ball >= 0:
            continue
        held = {x: piece.low for x, piece in zip(regions, pieces) if piece.is_point}
        ranges = {x: piece for x, piece in zip(regions, pieces) if x not in held}
        if (rest := _held(f, held)) is None:
            continue
        if type(rest) is Const and not rest.has_symbols and rest.value.is_infinite():
            raise InputError("it is infinite")
        _check_real(rest, ranges, held)
        if (point := _negative_in(rest, ranges)) is not None:
            return held | point
    return None


def _held(f: Node, point: Point) -> Node | None:
    """None where f has no value, since such points are not in the space."""
    try:
        return fix(f, point) if point else f
    except Undefined:
        return None
    except InputError as error:
        raise _NotReal(point, error) from None


def _check_real(f: Node, ranges: Ranges, held: Point) -> None:
    glance = Prover(ranges)
    for margin in margins(f):
        if not glance.holds(margin) and (point := _negative_in(margin, ranges)) is not None:
            if margin.has_symbols or any(value.free_symbols for value in point.values()):
                raise InputError(f"it is not real where {margin} is negative")
            with suppress(Undecided):
                _held(f, next(landmarks_of(ranges)) | point)  # which names the cause
            raise _Unproved(f"a function in it is not supported where {margin} is negative")
    for part in walk(f):
        if type(part) is Opaque and not (own_margins(part) or glance.holds(part) or glance.stand_in(part).is_real):
            raise _Unproved(f"nothing is known of the function {part.function.__name__}")


def _negative_in(f: Node, ranges: Ranges) -> Point | None:
    """A point of the box at which a real f is negative, or None if there is proved to be none."""
    if type(f) is Const:
        return None if is_never_negative(f.value) or f.value.sign() >= 0 else {}
    own = ranges_of(f, ranges)
    if Prover(own).holds(f):
        return None
    if not f.has_symbols and (point := next(_negative_landmarks(f, own), None)) is not None:
        return point
    doubtful = _doubtful_factors(f, own)
    if Prover(own).holds(doubtful):
        return None
    try:
        suspects = _suspects(doubtful, own)
        if (first := next(suspects, None)) is None:
            return None
        if f.has_symbols and not f.has_branches:
            return first  # f is negative beside it, unless it is zero throughout
        # The other factors may vanish just there.
        for point in itertools.chain([first], itertools.islice(suspects, 20), landmarks_of(own)):
            if _is_negative_at(f, point):
                return point
    except Undecided as error:
        raise _Unproved(str(error)) from None
    raise _Unproved(f"its factor {doubtful} is negative, and the rest may be zero there")


def _negative_landmarks(f: Node, ranges: Ranges) -> Iterator[Point]:
    return (point for point in landmarks_of(ranges) if sign_at(f, point) < 0)


def _is_negative_at(f: Node, point: Point) -> bool:
    with suppress(Undefined):
        return evaluate(f, point).sign() < 0
    return False


def _doubtful_factors(f: Node, ranges: Ranges) -> Node:
    """f without the factors that are proved to keep one sign, so that f < 0 only where this is."""
    scale, powers = factors(f)
    glance, kept, conditions = Prover(ranges), [], []
    for base, n in powers.items():
        odd = (as_integer(n) or 0) % 2
        sign = glance.sign(base) if odd else 1
        if not sign and not base.has_symbols:
            sign = Prover(ranges, Effort()).sign(base)
        if not sign:
            kept.append((base, ONE))
            continue
        scale = scale if sign > 0 else -scale
        if base.has_branches:  # it may be zero just where the rest is negative
            conditions.append((base, n) if sign > 0 else (-base, n))
    return multiply(kept + conditions, scale) if kept or not is_never_negative(scale) else Const(scale)


def _suspects(f: Node, ranges: Ranges) -> Iterator[Point]:
    """Points at which f < 0. If there are none, that is proved."""
    if not f.has_symbols:
        yield from _negative_landmarks(f, ranges)
    scale, powers = factors(f)
    if (len(powers) > 1 or f.has_symbols) and Prover(ranges, Effort()).holds(f):  # lone factors have had their turn
        return
    if len(f.variables) == 1:
        (x,) = f.variables
        middle = next(landmarks_of(ranges))
        with suppress(Undecided):
            yield from (middle | {x: point} for point in negative_on_line(f, x, ranges[x]))
            return
    if f.has_symbols:  # only now, since each point opens cases
        yield from _negative_landmarks(f, ranges)
    if len(powers) > 1 and not f.has_branches:  # Taylor bounds are for one factor at a time
        for base in powers:
            sign = sign_at(base, next(landmarks_of(ranges))) or 1
            if (point := next(search_below_zero(sign * base, ranges), None)) is not None:
                if sign_at(f, point) < 0:
                    yield point
                break
            scale = scale * sign
        else:
            if scale.sign() >= 0:
                return
    yield from search_below_zero(f, ranges)


def positive_parts(f: Node, ranges: Ranges) -> tuple[Value, list[Node]]:
    """The independent factors of a function that is not negative, with none of them negative.

    A factor that took both signs would make f negative, unless the others are zero throughout, and
    then no sign matters. So one point at which a factor is not zero proves its sign.
    """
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
    own = ranges_of(f, ranges)
    with working():
        if sign := Prover(own).sign(f):
            return sign
        if sign := next(filter(None, (sign_at(f, point) for point in landmarks_of(own))), 0):
            return sign
        return 1 if _negative_in(f, own) is None else -1


def signs_taken(f: Node, ranges: Ranges) -> set[int]:
    """{1} if f >= 0 is proved, {-1} if f <= 0 is, and otherwise both."""
    with working(), suppress(_Unproved):
        if sign := Prover(ranges).sign(f):
            return {sign}
        for sign in (1, -1):
            if _negative_in(sign * f, ranges) is None:
                return {sign}
    return {-1, 1}


def separated(f: Node, ranges: Ranges) -> tuple[Value, Node, Node] | None:
    """f as scale * g(x) * h(y), none of them negative, if it factors so.

    f need only be smooth and not negative on a connected cell whose projections are the ranges: were g to
    change sign at some x, then so would f, along the segment of the cell above that x.
    """
    if any(len(part.variables) > 1 for part in independent_parts(f)[1]):
        return None
    scale, parts = positive_parts(f, ranges)
    g, h = (product(part for part in parts if x in part.variables) for x in ranges)
    return scale, g, h
