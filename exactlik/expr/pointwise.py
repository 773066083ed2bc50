"""A function's enclosure at single points, quickly: for large finite spaces, and for estimates."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from flint import arb
from sympy import Symbol

from ..caching import remembered
from ..real import ONE, Region, Value, spend, total, working
from ..real.arithmetic import as_integer
from ..real.balls import UNKNOWN
from ..real.functions import entry_of
from ..real.precision import bits
from ..real.value import Alias
from .algebra import evaluate
from .nodes import Binary, Branch, Call, Const, Node, Nowhere, Opaque, OpaqueFunction, Product, Sum, Var

MANY_POINTS = 24  # with fewer, exact formulas are quick enough, and read better in a derivation
_TABLE_BITS = 192
_key_of = operator.attrgetter("key")
OnBalls = Callable[..., arb]


def _opaque_on_balls(function: OpaqueFunction) -> OnBalls:
    entry = entry_of(function)
    if entry and entry.is_abbreviation and not entry.parameters:
        return entry
    return pow if function is pow else lambda *_: UNKNOWN


def on_balls(
    node: Node, variables: Sequence[Symbol], opaque: Callable[[OpaqueFunction], OnBalls] = _opaque_on_balls
) -> OnBalls:
    """The node as a function of a list of narrow balls. It is not finite where the node may be undefined."""
    parts = [on_balls(child, variables, opaque) for child in node.children]
    if type(node) is Var:
        axis = variables.index(node.symbol)
        return lambda point: point[axis]
    if type(node) is Nowhere:
        return lambda point: UNKNOWN
    if type(node) is Const:
        constant = node.value.ball()
        return lambda point: constant
    if type(node) is Sum:
        start, terms = node.constant.ball(), [(c.ball(), part) for c, part in zip(node.terms.values(), parts)]
        return lambda point: sum([c * part(point) for c, part in terms], start)
    if type(node) is Product:
        powers = [(part, as_integer(n) or n.ball()) for n, part in zip(node.powers.values(), parts)]
        return lambda point: math.prod([part(point) ** n for part, n in powers])
    if type(node) is Call:
        outer, (inner,) = node.function, parts
        return lambda point: outer.on_ball(x) if outer.is_defined_on(x := inner(point)) else UNKNOWN
    if type(node) is Binary:
        of_two = node.function
        return lambda point: of_two.on_ball(*x) if of_two.is_defined_on(*(x := [p(point) for p in parts])) else UNKNOWN
    if type(node) is Branch:
        test, below, at, above = parts

        def chosen(point: list[arb]) -> arb:
            sign = test(point)
            return above(point) if sign > 0 else below(point) if sign < 0 else at(point) if sign.is_zero() else UNKNOWN

        return chosen
    assert type(node) is Opaque
    function = opaque(node.function)

    def applied(point: list[arb]) -> arb:
        balls = [part(point) for part in parts]
        return function(*balls) if all(ball.is_finite() for ball in balls) else UNKNOWN

    return applied


class Table:
    """Enclosures of f at many points, each computed once. One that is not finite says nothing."""

    def __init__(self, f: Node, variables: tuple[Symbol, ...]) -> None:
        self.f, self.variables = f, variables
        self._bits, self._balls = 0, dict[Hashable, arb]()

    def __reduce__(self) -> tuple[object, ...]:
        return Table, (self.f, self.variables)

    def balls(self, points: Iterable[Sequence[Value]]) -> list[arb]:
        """Call it inside `working`."""
        if self._bits < bits():
            self._bits, self._balls = max(bits() + 64, _TABLE_BITS), {}
            with working(self._bits):
                self._function = on_balls(self.f, self.variables)
        found, known = [], self._balls
        with working(self._bits):
            for point in points:
                if (ball := known.get(key := tuple(map(_key_of, point)))) is None:
                    spend()
                    ball = known[key] = self._function([value.ball() for value in point])
                found.append(ball)
        return found

    def ball(self, point: Sequence[Value]) -> arb:
        return self.balls([point])[0]


class Entry(Alias):
    """One positive value from a table. Its exact formula is built only when needed."""

    _symbols = frozenset()
    _formula: Value | None = None

    def __init__(self, table: Table, point: Sequence[Value]) -> None:
        self.table, self.point = table, point

    @property
    def target(self) -> Value:
        if self._formula is None:
            self._formula = evaluate(self.table.f, dict(zip(self.table.variables, self.point)))
        return self._formula

    def _enclose(self) -> arb:
        # A near tie asks a few entries for many bits, which must not recompute the table.
        return self.table.ball(self.point) if bits() <= _TABLE_BITS else self.target.ball()

    def _find_key(self) -> Hashable:
        return self.table.f, self.table.variables, *[value.key for value in self.point]


class TableSum(Alias):
    """The sum of mass * f over points at which the table is positive. Its terms are built only when needed."""

    _symbols = frozenset()
    _formula: Value | None = None

    def __init__(self, table: Table, points: Sequence[Sequence[Value]], masses: Sequence[Value]) -> None:
        self.table, self.points, self.masses = table, points, masses

    @property
    def target(self) -> Value:
        if self._formula is None:
            self._formula = total(mass * Entry(self.table, point) for point, mass in zip(self.points, self.masses))
        return self._formula

    def _enclose(self) -> arb:
        if bits() > _TABLE_BITS:
            return self.target.ball()
        balls = self.table.balls(self.points)
        return sum([ball if mass is ONE else ball * mass.ball() for ball, mass in zip(balls, self.masses)], arb(0))

    def _find_key(self) -> Hashable:
        return self.target.key


_kept_table = remembered(Table)


def table_of(f: Node, variables: tuple[Symbol, ...], count: int) -> Table | None:
    """The table that is kept with f, if it is worth having for this many points."""
    if count < MANY_POINTS or f.has_symbols or not f.variables or not f.variables <= set(variables):
        return None
    return _kept_table(f, variables)


def table_for(f: Node, regions: Mapping[Symbol, Region]) -> Table | None:
    """The table for a product of finite sets."""
    count = math.prod([len(region.pieces) for region in regions.values()])
    finite = count >= MANY_POINTS and all(piece.is_point for region in regions.values() for piece in region.pieces)
    return table_of(f, tuple(regions), count) if finite else None
