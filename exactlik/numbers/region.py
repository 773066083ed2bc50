"""`Region`: a subset of the line."""

from __future__ import annotations

import bisect
import functools
import itertools
import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy

from ..errors import InputError
from .arithmetic import Exact, Infinity
from .comparison import compare
from .expressions import Embedded
from .formatting import decimal, expression_text
from .inputs import as_value
from .value import Label, Value

if TYPE_CHECKING:
    from ..report.derivation import Derivation


class Piece(NamedTuple):
    """One interval; a single point has low = high and both ends closed."""

    low: Value
    high: Value
    low_open: bool = False
    high_open: bool = False

    @property
    def is_point(self) -> bool:
        return self.low is self.high

    def holds(self, x: Value) -> bool:
        return compare(x, self.low) >= self.low_open and compare(self.high, x) >= self.high_open

    def meet(self, other: Piece) -> Piece | None:
        """The intersection, or None if it is empty."""
        if self.is_point:
            return self if other.holds(self.low) else None
        order = compare(self.low, other.low)
        start = self if order > 0 or (order == 0 and self.low_open) else other
        order = compare(self.high, other.high)
        end = self if order < 0 or (order == 0 and self.high_open) else other
        if start is end:
            return start
        return piece(start.low, end.high, start.low_open, end.high_open)


def piece(low: Value, high: Value, low_open: bool = False, high_open: bool = False) -> Piece | None:
    """The interval between two Values, or None if it is empty. Infinite ends are open."""
    low_open, high_open = low_open or type(low) is Infinity, high_open or type(high) is Infinity
    order = compare(low, high)
    if order < 0:
        return Piece(low, high, low_open, high_open)
    return Piece(low, low) if order == 0 and not (low_open or high_open) else None


def _by_start(first: Piece, second: Piece) -> int:
    return compare(first.low, second.low) or first.low_open - second.low_open


def _evenly_spaced(points: list[Value]) -> bool:
    """Only then can an ellipsis hide no gap."""
    numbers = [point.number for point in points if type(point) is Exact]
    return len(numbers) == len(points) and len({b - a for a, b in itertools.pairwise(numbers)}) == 1


class Region:
    """A union of intervals and points whose ends are Values.

    >>> region = Region.interval(0, "1/2", high_open=True) | Region.interval(1, 2)
    >>> region, 0.5 in region, region.as_set()
    ([0, 0.5) U [1, 2], False, Union(Interval.Ropen(0, 1/2), Interval(1, 2)))
    """

    __hash__ = None  # type: ignore[assignment]
    valid_if: Any = True  # with symbolic ends: the sympy condition under which this is the set

    def __init__(
        self, pieces: Iterable[Piece] = (), label: Label | None = None, details: tuple[object, ...] = ()
    ) -> None:
        """The pieces must be non-empty, in order and apart. `Region.union` takes any."""
        self.pieces = tuple(pieces)
        self.label, self.details = label, details

    @classmethod
    def interval(cls, low: Any, high: Any, low_open: bool = False, high_open: bool = False) -> Region:
        found = piece(as_value(low, "low"), as_value(high, "high"), low_open, high_open)
        return cls([found] if found else [])

    @classmethod
    def union(cls, pieces: Iterable[Piece]) -> Region:
        """The union of pieces that may overlap or be out of order."""
        merged: list[Piece] = []
        for following in sorted(pieces, key=functools.cmp_to_key(_by_start)):
            last = merged[-1] if merged else None
            if last is None or compare(following.low, last.high) >= 1 - (following.low_open and last.high_open):
                merged.append(following)
            elif compare(following.high, last.high) >= following.high_open:
                merged[-1] = Piece(last.low, following.high, last.low_open, following.high_open)
        return cls(merged)

    def named(self, label: Label, *details: object) -> Region:
        """The same set, with its definition for `explain`. Values among the details are derived too."""
        named = Region(self.pieces, label, details)
        named.valid_if = self.valid_if
        return named

    @property
    def intervals(self) -> list[tuple[Value, Value]]:
        """The ends of each interval. `pieces` also says which ends are open."""
        return [(each.low, each.high) for each in self.pieces]

    def _only(self) -> Piece:
        if len(self.pieces) != 1:
            raise InputError(f"the region has {len(self.pieces)} pieces, not one interval; use .intervals")
        return self.pieces[0]

    @property
    def low(self) -> Value:
        return self._only().low

    @property
    def high(self) -> Value:
        return self._only().high

    def __contains__(self, number: Any) -> bool:
        return self.holds(as_value(number, "the point"))

    def holds(self, x: Value) -> bool:
        if len(self.pieces) == 1:
            return self.pieces[0].holds(x)
        # Only the last piece that starts at or before x can hold it, or the one before if that start is open.
        after = bisect.bisect_right(self.pieces, x, key=operator.attrgetter("low"))
        return any(each.holds(x) for each in self.pieces[max(0, after - 2) : after])

    def __bool__(self) -> bool:
        return bool(self.pieces)

    def __or__(self, other: Region) -> Region:
        return Region.union(self.pieces + other.pieces)

    def __and__(self, other: Region) -> Region:
        return Region([both for mine in self.pieces for theirs in other.pieces if (both := mine.meet(theirs))])

    def __invert__(self) -> Region:
        starts = [(Infinity(-1), False), *[(each.high, each.high_open) for each in self.pieces]]
        ends = [*[(each.low, each.low_open) for each in self.pieces], (Infinity(1), False)]
        gaps = (piece(low, high, not shut, not closed) for (low, shut), (high, closed) in zip(starts, ends))
        return Region([gap for gap in gaps if gap])

    def __sub__(self, other: Region) -> Region:
        return self & ~other

    def __eq__(self, other: object) -> bool:
        return self.pieces == other.pieces if isinstance(other, Region) else NotImplemented

    def as_set(self) -> sympy.Set:
        """The sympy set. An end with no closed form stays a Value inside it, never a Float."""

        def end(value: Value) -> sympy.Expr:
            return Embedded(value) if value.exact is None else value.exact

        sets = [
            sympy.FiniteSet(end(each.low))
            if each.is_point
            else sympy.Interval(end(each.low), end(each.high), each.low_open, each.high_open)
            for each in self.pieces
        ]
        return sympy.Union(*sets)

    def explain(self) -> Derivation:
        """The derivation of the set and of each end."""
        from ..report.derivation import explain_region

        return explain_region(self)

    def written(self, number: Any, latex: bool = False) -> str:
        """The set in interval notation, with `number` writing each end."""
        if not self.pieces:
            return r"\emptyset" if latex else "{}"
        left, right = (r"\{", r"\}") if latex else "{}"
        if all(each.is_point for each in self.pieces):
            points = [each.low for each in self.pieces]
            if len(points) > 8 and _evenly_spaced(points):
                return f"{left}{number(points[0])}, {number(points[1])}, ..., {number(points[-1])}{right}"
            return left + ", ".join(map(number, points)) + right
        texts = [
            left + number(each.low) + right
            if each.is_point
            else f"{'[('[each.low_open]}{number(each.low)}, {number(each.high)}{'])'[each.high_open]}"
            for each in self.pieces
        ]
        return (r" \cup " if latex else " U ").join(texts)

    def __format__(self, spec: str) -> str:
        return self.written(lambda end: format(end, spec)) if spec else repr(self)

    def __repr__(self) -> str:
        return self.written(decimal) + ("" if self.valid_if is True else f" if {self.valid_if}")

    def _repr_latex_(self) -> str:
        proviso = "" if self.valid_if is True else rf"\text{{ if }} {expression_text(self.valid_if, True)}"
        return f"${self.written(functools.partial(decimal, latex=True), latex=True)}{proviso}$"
