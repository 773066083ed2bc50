"""`Region`: a subset of the line."""

from __future__ import annotations

import bisect
import functools
import itertools
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy
from flint import arb

from .. import display
from ..errors import InputError, Undecided
from .assumptions import free_symbols_error
from .embedding import for_sympy
from .formatting import decimal, expression_text, typeset
from .inputs import as_value
from .substitution import Replaced, Replacement, Substitution
from .value import Exact, Infinity, Label, Operand, Value, compare, operand, read_foreign

_FEW_PIECES = 8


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
        return _is_above(x, self.low, strictly=self.low_open) and _is_above(self.high, x, strictly=self.high_open)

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


def _is_above(x: Value, y: Value, strictly: bool) -> bool:
    """x > y, or x >= y unless `strictly`."""
    order = compare(x, y)
    return order > 0 if strictly else order >= 0


def piece(low: Value, high: Value, low_open: bool = False, high_open: bool = False) -> Piece | None:
    """The interval between two Values, or None if it is empty. Infinite ends are open."""
    low_open, high_open = low_open or type(low) is Infinity, high_open or type(high) is Infinity
    order = compare(low, high)
    if order < 0:
        return Piece(low, high, low_open, high_open)
    return Piece(low, low) if order == 0 and not (low_open or high_open) else None


def _by_start(first: Piece, second: Piece) -> int:
    """Of two pieces with one start, the closed one comes first."""
    return compare(first.low, second.low) or int(first.low_open) - int(second.low_open)


def _evenly_spaced(points: list[Value]) -> bool:
    """Only then can an ellipsis hide no gap."""
    numbers = [point.number for point in points if type(point) is Exact]
    return len(numbers) == len(points) and len({b - a for a, b in itertools.pairwise(numbers)}) == 1


def _checked(pieces: Iterable[Piece]) -> tuple[Piece, ...]:
    given = tuple(pieces) if isinstance(pieces, Iterable) and type(pieces) is not Region else (pieces,)
    if not all(type(each) is Piece for each in given):
        raise InputError("write a set as Region.interval(low, high), join several with |, and write Region() for none")
    return given


def _is_real_only_if(formula: sympy.Expr, condition: sympy.Basic) -> bool:
    """Whether the formula is u + v*sqrt(w), with u and v real, v not 0, and w > 0 just where the condition holds."""
    if not isinstance(condition, sympy.Gt | sympy.Lt):
        return False
    more, less = condition.gts, condition.lts
    gaps = [more - less]
    if more.is_positive and less.is_positive:
        gaps.append(sympy.log(more / less))
    unknown = [term for term in sympy.Add.make_args(formula) if not term.is_real]
    roots = [factor for term in unknown for factor in sympy.Mul.make_args(term) if not factor.is_nonzero]
    if len(unknown) != 1 or len(roots) != 1 or roots[0].as_base_exp()[1] != sympy.S.Half:
        return False
    return any((roots[0].base / gap).is_positive for gap in gaps)


class _End(Value):
    """An end of a set, which has no value where the set's condition fails."""

    method = "an end of the set, where the set has this shape"

    def __init__(self, end: Value, condition: sympy.Basic) -> None:
        self.parts, self.condition = (end,), condition

    @property
    def free_symbols(self) -> frozenset[sympy.Symbol]:
        return self.parts[0].free_symbols | self.condition.free_symbols

    def _enclose(self) -> arb:
        raise free_symbols_error(self)

    def _find_closed_form(self) -> sympy.Expr | None:
        formula = self.parts[0].exact
        if formula is None or _is_real_only_if(formula, self.condition):
            return formula
        return sympy.Piecewise((formula, self.condition))

    def _find_key(self) -> Hashable:
        return self.parts[0].key, self.condition


class Region:
    """A union of intervals and points whose ends are Values.

    >>> region = Region.interval(0, "1/2", high_open=True) | Region.interval(1, 2)
    >>> region, 0.5 in region, region.as_set()
    ([0, 0.5) U [1, 2], False, Union(Interval.Ropen(0, 1/2), Interval(1, 2)))

    With free symbols, `pieces` is the set only where `valid_if` holds. Every other member carries that condition
    into its answer, or refuses.
    """

    __hash__ = None  # type: ignore[assignment]
    valid_if: sympy.Basic | bool = True  # with free symbols: the sympy condition under which this is the set

    def __init__(
        self, pieces: Iterable[Piece] = (), label: Label | None = None, details: tuple[object, ...] = ()
    ) -> None:
        """The pieces must be non-empty, in order and apart. `Region.union` takes any."""
        self.pieces = _checked(pieces)
        self.label, self.details = label, details

    @classmethod
    def interval(cls, low: Operand, high: Operand, low_open: bool = False, high_open: bool = False) -> Region:
        start, end = as_value(low, "low"), as_value(high, "high")
        found = piece(start, end, bool(low_open), bool(high_open))
        if found is None and compare(start, end) > 0:
            raise InputError(f"low ({start}) is above high ({end}); write Region() for an empty set")
        return cls([found] if found else [])

    @classmethod
    def union(cls, pieces: Iterable[Piece]) -> Region:
        """The union of pieces that may overlap or be out of order."""
        merged: list[Piece] = []
        for following in sorted(_checked(pieces), key=functools.cmp_to_key(_by_start)):
            last = merged[-1] if merged else None
            # Pieces that touch stay apart only if neither holds the shared end.
            if last is None or _is_above(following.low, last.high, not (following.low_open and last.high_open)):
                merged.append(following)
            # At an equal end, the new piece adds something only by closing it.
            elif _is_above(following.high, last.high, following.high_open or not last.high_open):
                merged[-1] = Piece(last.low, following.high, last.low_open, following.high_open)
        return cls(merged)

    def named(self, label: Label, *details: object) -> Region:
        """The same set, with its definition for `explain`. Values among the details are derived too."""
        return Region(self.pieces, label, details).provided(self.valid_if)

    def provided(self, *conditions: sympy.Basic | bool) -> Region:
        """The same set, claimed only where these conditions hold too."""
        if all(condition is True for condition in conditions):
            return self
        found, joint = Region(self.pieces, self.label, self.details), sympy.And(self.valid_if, *conditions)
        if joint is sympy.false:
            raise InputError("the sets are known under conditions that cannot hold together")
        found.valid_if = True if joint is sympy.true else joint
        return found

    def unconditional(self, consequence: str) -> tuple[Piece, ...]:
        """The pieces, for a use that has no way to carry a condition."""
        if self.valid_if is not True:
            raise InputError(f"the set is {self}, so {consequence}; give the symbols values or assumptions")
        return self.pieces

    def _end(self, end: Value) -> Value:
        return end if self.valid_if is True else _End(end, self.valid_if)

    @property
    def intervals(self) -> list[tuple[Value, Value]]:
        """The ends of each interval. `pieces` also says which ends are open."""
        pieces = self.pieces or self.unconditional("it may not be empty")
        return [(self._end(each.low), self._end(each.high)) for each in pieces]

    def _only(self) -> Piece:
        if len(self.pieces) != 1:
            raise InputError(f"the region has {len(self.pieces)} pieces, not one interval; use .intervals")
        return self.pieces[0]

    @property
    def low(self) -> Value:
        return self._end(self._only().low)

    @property
    def high(self) -> Value:
        return self._end(self._only().high)

    def __iter__(self) -> Iterator[Value]:
        """The two ends, as in `low, high = region`. Only one interval has them, so a gap is never hidden."""
        return iter((self.low, self.high))

    @property
    def is_point(self) -> bool:
        return len(self.pieces) == 1 and self.pieces[0].is_point

    def __float__(self) -> float:
        if not self.is_point:
            raise InputError(f"the set is {self}, not one point; use .intervals")
        return float(self.low)

    def _sympy_(self) -> sympy.Expr:
        """Without this, sympy would take the float."""
        if not self.is_point:
            raise sympy.SympifyError("a Region that is not one point; use .as_set()")
        return for_sympy(self.low)

    def subs(self, old: Replaced, new: Replacement | None = None) -> Region:
        """The set with numbers or expressions for its free symbols. They must meet `valid_if`."""
        condition = sympy.S(self.valid_if)
        ends = [end for each in self.pieces for end in (each.low, each.high)]
        symbols = frozenset(condition.free_symbols).union(*[end.free_symbols for end in ends])
        substitution = Substitution(old, new, symbols, operand)
        if (holds := substitution.truth(condition)[0]) is sympy.false:
            raise InputError(f"the set has this shape only if {condition}; build the likelihood with the numbers")
        for level in (detail for detail in self.details if isinstance(detail, Value)):  # the ends may not show it
            with suppress(Undecided):
                level.subs(old, new)
        moved = []
        for each in self.pieces:
            low = each.low._substituted(substitution)
            moved.append(each._replace(low=low, high=low if each.is_point else each.high._substituted(substitution)))
        if substitution.is_complete:
            return Region.union(found for each in moved if (found := piece(*each)))
        return Region(moved).provided(holds, substitution.proviso)

    def __contains__(self, number: Operand) -> bool:
        return self.holds(as_value(number, "the point"))

    def holds(self, x: Value) -> bool:
        if len(self.unconditional("membership depends on the symbols")) == 1:
            return self.pieces[0].holds(x)
        # Only the last piece that starts at or before x can hold it, or the one before if that start is open.
        after = bisect.bisect_right(self.pieces, x, key=operator.attrgetter("low"))
        return any(each.holds(x) for each in self.pieces[max(0, after - 2) : after])

    def surrounds(self, x: Value) -> bool:
        """Whether x lies strictly between the ends of one interval."""
        return any(each.low < x < each.high for each in self.unconditional("that depends on the symbols"))

    def __bool__(self) -> bool:
        return bool(self.unconditional("whether it is empty depends on the symbols"))

    def __or__(self, other: Region) -> Region:
        if not isinstance(other, Region):
            return NotImplemented
        return Region.union(self.pieces + other.pieces).provided(self.valid_if, other.valid_if)

    def __and__(self, other: Region) -> Region:
        if not isinstance(other, Region):
            return NotImplemented
        shared = [both for window in other.pieces for both in self._within(window)]
        return Region(shared).provided(self.valid_if, other.valid_if)

    def _within(self, window: Piece) -> list[Piece]:
        """The parts in one interval. Of many pieces, only those next to its ends need cutting."""

        def cut(pieces: Iterable[Piece]) -> list[Piece]:
            return [both for each in pieces if (both := each.meet(window))]

        if len(self.pieces) <= _FEW_PIECES:
            return cut(self.pieces)
        first = bisect.bisect_left(self.pieces, window.low, key=operator.attrgetter("high"))
        near = self.pieces[first : bisect.bisect_right(self.pieces, window.high, key=operator.attrgetter("low"))]
        return cut(near) if len(near) < 4 else [*cut(near[:2]), *near[2:-2], *cut(near[-2:])]

    def __invert__(self) -> Region:
        starts = [(Infinity(-1), True), *[(each.high, not each.high_open) for each in self.pieces]]
        ends = [*[(each.low, not each.low_open) for each in self.pieces], (Infinity(1), True)]
        gaps = (piece(low, high, low_open, high_open) for (low, low_open), (high, high_open) in zip(starts, ends))
        return Region([gap for gap in gaps if gap]).provided(self.valid_if)

    def __sub__(self, other: Region) -> Region:
        return self & ~other if isinstance(other, Region) else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Region):
            return NotImplemented
        if self.valid_if == other.valid_if and self.pieces == other.pieces:
            return True
        for region in (self, other):
            region.unconditional("equality depends on the symbols")
        return False

    def as_set(self) -> sympy.Set:
        """The sympy set. An end with no closed form stays a Value inside it, never a Float.

        Under a condition it is a `Piecewise` with the set as its one case.
        """
        # sympy would order the ends again in floating point, and lose a piece or a gap that is too narrow for that.
        points, sets = [], []
        for each in self.pieces:
            low, high = for_sympy(each.low), for_sympy(each.high)
            if each.is_point or low == high:
                points.append(low)
            else:
                flags = sympy.S(bool(each.low_open)), sympy.S(bool(each.high_open))
                sets.append(sympy.Basic.__new__(sympy.Interval, low, high, *flags))
        if points:
            sets.append(sympy.FiniteSet(*points))
        found = sympy.Union(*sets, evaluate=False) if len(sets) > 1 else sets[0] if sets else sympy.EmptySet
        return found if self.valid_if is True else sympy.Piecewise((found, self.valid_if))

    def explain(self, proof: bool = False) -> display.Derivation:
        """The derivation of the set and of each end."""
        return display.explain_region(self, proof)

    def written(self, number: Callable[[Value], str], latex: bool = False) -> str:
        """The set in interval notation, with `number` writing each end, and then its condition."""
        if self.valid_if is True:
            return self._notation(number, latex)
        word = r"\text{ if } " if latex else " if "
        return self._notation(number, latex) + word + expression_text(self.valid_if, latex)

    def _notation(self, number: Callable[[Value], str], latex: bool) -> str:
        if not self.pieces:
            return r"\emptyset" if latex else "{}"
        left, right = (r"\{", r"\}") if latex else "{}"
        if all(each.is_point for each in self.pieces):
            points = [each.low for each in self.pieces]
            if len(points) > 8 and _evenly_spaced(points):
                return f"{left}{number(points[0])}, {number(points[1])}, ..., {number(points[-1])}{right}"
            return left + ", ".join(map(number, points)) + right
        texts = []
        for each in self.pieces:
            opening, closing = "(" if each.low_open else "[", ")" if each.high_open else "]"
            if each.is_point:
                texts.append(left + number(each.low) + right)
            else:
                texts.append(f"{opening}{number(each.low)}, {number(each.high)}{closing}")
        return (r" \cup " if latex else " U ").join(texts)

    def __format__(self, spec: str) -> str:
        if spec and self.is_point and self.valid_if is True:
            return format(self.low, spec)
        return self.written(lambda end: format(end, spec)) if spec else repr(self)

    def _latex(self, printer: object) -> str:
        return self.written(typeset, latex=True)

    def __repr__(self) -> str:
        return self.written(decimal)

    def _repr_latex_(self) -> str:
        return f"${self.written(functools.partial(decimal, latex=True), latex=True)}$"


@read_foreign.register(Region)
def _read_point(region: Region, name: str, observed: bool) -> Value | None:
    """A set of one point stands for that point, so that `L.score(L.mle())` works."""
    return region.low if region.is_point else None
