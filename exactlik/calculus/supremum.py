"""The supremum of a function that is not negative, over a product of intervals and points."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress

from sympy import Symbol

from ..errors import Undecided
from ..numbers import INFINITY, MINUS_INFINITY, ONE, ZERO, Label, Piece, Value, working
from ..numbers.arithmetic import is_exactly
from ..numbers.balls import INFINITE
from ..numbers.region import piece as piece_between
from .algebra import evaluate, fix, is_defined
from .boxes import Ranges, box_of, point_between
from .cells import Cell, decompose, heights, on_curve
from .climbing import stationary_points
from .elimination import maximise_out
from .integral import lone_variable
from .kernels import Constant
from .landscape import landscape
from .lines import Line, line, slices
from .nodes import Const, Node, Undefined, Var, is_zero
from .periods import period
from .programs import At
from .ridges import Ridge, ridges
from .signs import positive_parts, separated
from .spans import Span
from .summits import Best, Joint, Place, Spot, Summit, held_at
from .trials import as_trial

STATIONARY = Label("v", "v", "the value at the stationary point {0}")
HELD = Label("v", "v", "the value at {0}")


def summit(f: Node, ranges: Ranges) -> Summit:
    """The supremum, with the places where it is reached."""
    if len(ranges) == 1:
        ((x, piece),) = ranges.items()
        if not piece.is_point:
            if (length := _endless_period(f, x, piece)) is not None:
                return _Unplaced(summit(f, {x: Piece(ZERO, length)}).value, "a periodic function")
            return line(f, x, piece.low, piece.high).summit(piece)
    held = {x: piece.low for x, piece in ranges.items() if piece.is_point}
    if held:
        return _holding(f, ranges, held) or Best([])
    if (trial := as_trial(f, ranges)) is not None and (found := trial.supremum()) is not None:
        return _Unplaced(found)
    scale, parts = positive_parts(f, ranges)
    summits = [_linked(part, {x: ranges[x] for x in ranges if x in part.variables}) for part in parts]
    return Joint([*summits, Spot(ONE, {x: piece for x, piece in ranges.items() if x not in f.variables})], scale)


def _endless_period(f: Node, x: Symbol, piece: Piece) -> Value | None:
    endless = piece.low.key == MINUS_INFINITY.key or piece.high.key == INFINITY.key
    return period(f, x) if endless and not f.has_symbols else None


def attained(top: Summit, f: Node, holds: Callable[[Symbol, Value], bool]) -> Iterator[Place]:
    """The places of a summit that lie in the domain, where f really takes its value."""
    for place, is_limit in top.places():
        if all(holds(x, piece.low) for x, piece in place.items() if piece.is_point):
            with suppress(Undefined):
                if not is_limit or _equals_its_limit(f, place, top.value):
                    yield place


def _equals_its_limit(f: Node, place: Place, limit: Value) -> bool:
    if f.has_branches and len(place) == 1:
        return False  # a line lists its values at jumps and ends separately
    value = evaluate(f, {x: p.low if p.is_point else point_between(p.low, p.high) for x, p in place.items()})
    return not f.has_branches or value == limit


class _Unplaced(Summit):
    def __init__(self, value: Value, what: str = "this function with branches") -> None:
        self.value, self.what = value, what

    def places(self) -> Iterator[tuple[Place, bool]]:
        raise Undecided(f"the maximisers of {self.what} could not be listed")


def _holding(f: Node, ranges: Ranges, held: dict[Symbol, Value], is_limit: bool = False) -> Summit | None:
    """The summit with some variables held; None if f is undefined there."""
    try:
        rest = fix(f, held)
    except Undefined:
        return None
    free = {x: piece for x, piece in ranges.items() if x not in held}
    found = Joint([held_at(held, is_limit), summit(rest, free)])
    found.value = found.value if is_exactly(found.value, 0) else found.value.named(HELD, held)
    return found


def _linked(f: Node, ranges: Ranges) -> Summit:
    """The summit of a function that does not factor."""
    if len(ranges) == 1:
        return summit(f, ranges)
    if not f.has_branches:
        return _along_ridge(f, ranges) or _smooth(f, ranges, [], [])
    if (x := lone_variable(f)) is not None:
        low, high = ranges[x][:2]
        found = [_holding(f, ranges, {x: end}) for end, is_open in zip((low, high), ranges[x][2:]) if not is_open]
        for start, end, part in slices(f, x, low, high):
            if part is not None:
                found.append(summit(part, ranges | {x: Piece(start, end, start is not end, start is not end)}))
        return Best([each for each in found if each is not None])
    if len(ranges) > 2:
        if (along := _along_ridge(f, ranges)) is not None:
            return along
        options, y = maximise_out(f, ranges)
        return _Unplaced(Best([summit(g, {v: p for v, p in ranges.items() if v != y}) for g in options]).value)
    x, y, cells, walls = decompose(f, ranges)
    walls += [end for end, is_open in zip(ranges[x][:2], ranges[x][2:]) if not is_open]
    found = [_over_cell(cell, x, y) for cell in cells if not is_zero(cell.f)]
    found += [_holding(f, ranges, {x: wall}) for wall in walls]
    return Best([each for each in found if each is not None])


class _OnRidge(Summit):
    """The summit with one variable standing at its peak."""

    def __init__(self, ridge: Ridge, ranges: Ranges) -> None:
        self.ridge, self.piece = ridge, ranges[ridge.y]
        self.along = summit(ridge.height, ridge.others)
        self.value = self.along.value

    def places(self) -> Iterator[tuple[Place, bool]]:
        for place, is_limit in self.along.places():
            point = {x: place[x].low for x in self.ridge.position.variables}
            if not all(place[x].is_point for x in point):
                raise Undecided("the maximisers fill a curve, so they cannot be listed")
            with suppress(Undefined):
                if not any(value.is_infinite() for value in point.values()):
                    peak = evaluate(self.ridge.position, point)
                    if is_limit and peak in self.piece[:2]:
                        raise Undecided("the peak may come from outside the range")
                    if self.piece.holds(peak):
                        yield place | {self.ridge.y: Piece(peak, peak)}, is_limit


def _along_ridge(f: Node, ranges: Ranges) -> Summit | None:
    """A ridge bounds f, so its summit is that of f if the peak there lies within the ranges."""
    options = ridges(f, ranges)
    if len(ranges) > 2:  # first those that leave another to follow
        options.sort(key=lambda ridge: (not ridge.covered, not ridges(ridge.height, ridge.others)))
    for ridge in options:
        with suppress(Undecided):
            found = _OnRidge(ridge, ranges)
            if ridge.covered or [*found.places()]:
                return found
    return None


class _OnCurve(Summit):
    """The summit along y = curve(x)."""

    def __init__(self, cell: Cell, x: Symbol, y: Symbol, curve: Node) -> None:
        self.x, self.y, self.curve, self.is_limit = x, y, curve, cell.floor is not cell.roof
        self.along = summit(on_curve(cell.f, x, y, curve), {x: Piece(cell.low, cell.high, True, True)})
        self.value = self.along.value

    def places(self) -> Iterator[tuple[Place, bool]]:
        for place, is_limit in self.along.places():
            if not (is_limit or self.is_limit):
                if not place[self.x].is_point:
                    raise Undecided("the maximisers fill a curve, so they cannot be listed")
                height = evaluate(self.curve, {self.x: place[self.x].low})
                yield place | {self.y: Piece(height, height)}, False


def _over_cell(cell: Cell, x: Symbol, y: Symbol) -> Summit | None:
    if cell.floor is cell.roof:
        with suppress(Undefined):
            return _OnCurve(cell, x, y, cell.floor)
        return None
    across = Piece(cell.low, cell.high, True, True)
    if type(cell.floor) is Const and type(cell.roof) is Const:
        return summit(cell.f, {x: across, y: Piece(cell.floor.value, cell.roof.value, True, True)})
    bent = [curve for curve in (cell.floor, cell.roof) if type(curve) is not Const]
    try:
        rim: list[Summit] = [_OnCurve(cell, x, y, curve) for curve in bent]
    except Undefined:
        raise Undecided("the function has no value along a curve, and its limit there is unknown") from None
    sides = [_side(cell, x, end, other) for end, other in ((cell.low, cell.high), (cell.high, cell.low))]
    span = heights(cell, x)
    ranges = {x: across, y: span}
    if (separate := separated(cell.f, ranges)) is not None:
        scale, g, h = separate
        lines = line(g * Const(scale), x, cell.low, cell.high), line(h, y, span.low, span.high)
        best = Best([*rim, *_factored_cell(cell, lines, span, sides)])
        flat = any(isinstance(arc.curve, Constant) for each in lines for arc in each.arcs)
        return _Unplaced(best.value) if flat else best  # the rim then shows only the ends of a segment
    for curve in (cell.floor, cell.roof):
        if type(curve) is Const and not curve.value.is_infinite() and is_defined(cell.f, {y: curve.value}):
            rim.append(_OnCurve(cell, x, y, curve))
    for end, side in zip(across[:2], sides):
        if side is not None and not end.is_infinite():
            rim += filter(None, [_holding(cell.f, {x: across, y: side}, {x: end}, is_limit=True)])
    gaps = (Var(y) - cell.floor, cell.floor), (cell.roof - Var(y), cell.roof)
    walls = [wall for wall, curve in gaps if type(curve) is not Const or not curve.value.is_infinite()]
    return _smooth(cell.f, ranges, walls, rim)


def _side(cell: Cell, x: Symbol, end: Value, other_end: Value) -> Piece | None:
    """The range of y at one end of a cell; None where floor and roof meet."""
    ends = []
    for curve in (cell.floor, cell.roof):
        arcs = Line(curve, x, cell.low, cell.high).arcs
        height = arcs[0 if end is cell.low else -1].curve.limit(end, other_end)
        ends.append((INFINITY if height > 0 else MINUS_INFINITY) if height.is_infinite() else height)
    return piece_between(ends[0], ends[1], True, True)


def _factored_cell(cell: Cell, lines: tuple[Line, Line], span: Piece, sides: list[Piece | None]) -> Iterator[Summit]:
    """For g(x) * h(y): the straight parts of the rim, and the pairs of turns inside."""
    g, h = lines
    across = Piece(cell.low, cell.high, True, True)
    for end, other, side in zip(across[:2], across[1::-1], sides):
        if side is not None:
            yield _edge(g, end, other, h.summit(side))
    for curve, other in ((cell.floor, span.high), (cell.roof, span.low)):
        if type(curve) is Const:
            yield _edge(h, curve.value, other, g.summit(across))
    for (u, first), (v, second) in itertools.product(_turns(g, *across[:2]), _turns(h, *span[:2])):
        if evaluate(cell.floor, {g.x: u}) < v < evaluate(cell.roof, {g.x: u}):
            point = {g.x: u, h.x: v}
            yield Spot(_times(first, second).named(STATIONARY, point), held_at(point).place)


def _turns(whole: Line, low: Value, high: Value) -> Iterator[tuple[Value, Value]]:
    """Each point where the function may have a local supremum, with that supremum."""
    for start, end, curve in whole.arcs_in(low, high):
        yield from ((point, curve.inside(point)) for point in curve.turns(start, end, ZERO))
        if start is not low:
            yield start, curve.limit(start, end)
        if end is not high:
            yield end, curve.limit(end, start)


def _edge(whole: Line, end: Value, other_end: Value, along: Summit) -> Summit:
    """The summit along a straight edge: one factor's limit there, times the other's summit."""
    arcs = list(whole.arcs_in(min(end, other_end), max(end, other_end)))
    limit = arcs[0 if end < other_end else -1].curve.limit(end, other_end)
    _times(limit, along.value)
    return Joint([Spot(limit, {whole.x: Piece(end, end)}, is_limit=True), along])


def _times(first: Value, second: Value) -> Value:
    if any(a.is_infinite() and b.sign() == 0 for a, b in ((first, second), (second, first))):
        raise Undecided("the function tends to zero times infinity at a corner")
    return first * second


def _smooth(f: Node, ranges: Ranges, walls: list[Node], rim: list[Summit]) -> Summit:
    """The best of the rim and the inner stationary points. With no walls, the rim is the box's faces."""
    if f.has_symbols:
        raise Undecided("there is no closed form for this supremum while symbols are free")
    shape = landscape(f, tuple(ranges))
    known = {}
    for axis, (x, piece) in enumerate(ranges.items()):
        for high, end in enumerate(piece[:2]):
            known[axis, bool(high)] = not end.is_infinite() and is_defined(f, {x: end})
            if known[axis, bool(high)] and not walls:
                rim += filter(None, [_holding(f, ranges, {x: end}, is_limit=True)])
    with working(64):
        at_least = Span(Best(rim).value.ball()).low
    if at_least == INFINITE:
        return Best(rim)
    points = stationary_points(shape, box_of(ranges), at_least, walls, lambda axis, high: known[axis, high])
    return Best([*rim, *[Spot(At(f, point).named(STATIONARY, point), held_at(point).place) for point in points]])
