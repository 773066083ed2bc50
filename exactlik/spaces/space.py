"""Parameter spaces, and the subsets that hypotheses pick out."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import sympy
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from ..errors import InputError
from ..expr.algebra import times
from ..expr.domain import hull
from ..expr.nodes import ONE_NODE, Const, Node
from ..hints import ExpressionLike, HypothesisLike, ParameterSpace, PointLike
from ..limits import MAX_POINTS
from ..reading.from_sympy import Reader
from ..real import INFINITY, MINUS_INFINITY, ONE, ZERO, Piece, Region, Value, as_value, compare, total
from ..real.arithmetic import as_integer
from ..real.comparison import distinct_sorted, order_if_known
from ..real.embedding import embed
from ..real.expressions import check_depth
from ..real.region import piece as piece_between

SIMPLEX = "simplex"
Regions = dict[Symbol, Region]
Point = dict[Symbol, Value]


class Subset(NamedTuple):
    """The points that lie in each of the `limits` and where the `indicator` is 1."""

    limits: dict[Symbol, Region]
    indicator: Node

    def restrict(self, f: Node) -> Node:
        return times(f, self.indicator)


EVERYWHERE = Subset({}, ONE_NODE)


class Hypothesis(NamedTuple):
    """A checked condition. Its subset is read separately, since symbols in it can split the work into cases."""

    condition: Boolean
    is_symbolic: bool = False
    complement: bool = False  # whether it is the rest: the points where the condition is false or has no truth value

    def __invert__(self) -> Hypothesis:
        return self._replace(complement=not self.complement)

    @property
    def written(self) -> Boolean:
        """The condition as a derivation states it."""
        return sympy.Not(self.condition) if self.complement else self.condition


WHOLE_SPACE = Hypothesis(sympy.true)


class Space:
    """A product of intervals, finite sets and simplices, one factor to a parameter or group."""

    _last_read = WHOLE_SPACE, EVERYWHERE

    def __init__(self, factors: ParameterSpace) -> None:
        if not isinstance(factors, Mapping) or not factors:
            raise InputError("space must map each parameter to its range, as in {theta: (0, 1)}")
        self.regions: dict[Symbol, Region] = {}
        self.simplices: list[tuple[Symbol, ...]] = []
        for key, extent in factors.items():
            group = key if isinstance(key, tuple) else (key,)
            if isinstance(key, tuple):
                if not (isinstance(extent, str) and extent == SIMPLEX) or len(key) < 2:
                    raise InputError(f"a tuple of parameters must map to 'simplex', as in {{{key}: 'simplex'}}")
                self.simplices.append(key)
            for symbol in group:
                if not isinstance(symbol, Symbol) or symbol in self.regions:
                    raise InputError(f"each parameter must be a sympy Symbol, listed once, not {symbol!r}")
                self.regions[symbol] = _read_range(symbol, (0, 1) if isinstance(key, tuple) else extent)
                if _contradicts(symbol, self.regions[symbol], ends=False):
                    raise InputError(f"the assumptions on the symbol {symbol} exclude part of its range {extent}")
        _check_product(self.regions)

    def __repr__(self) -> str:
        grouped = {x for group in self.simplices for x in group}
        parts = [f"{x} in {region}" for x, region in self.regions.items() if x not in grouped]
        return ", ".join(parts + [f"{group} in the simplex" for group in self.simplices])

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        return tuple(self.regions)

    @functools.cached_property
    def is_symbolic(self) -> bool:
        return any(_has_symbols(region) for region in self.regions.values())

    @property
    def size(self) -> int | None:
        """The number of points, if that is finite."""
        finite = len(self.discrete) == len(self.regions)
        return math.prod(len(region.pieces) for region in self.regions.values()) if finite else None

    def points(self) -> Iterable[Point]:
        """Every point of a finite space."""
        check_count(self.size or 0)
        combinations = itertools.product(*[region.pieces for region in self.regions.values()])
        return ({x: piece.low for x, piece in zip(self.regions, pieces)} for pieces in combinations)

    def joined(self, other: Space) -> Space:
        """The space of two experiments together. A shared parameter must have the same range in both."""
        for x in self.regions.keys() & other.regions.keys():
            groups = [[group for group in space.simplices if x in group] for space in (self, other)]
            if self.regions[x] != other.regions[x] or groups[0] != groups[1]:
                raise InputError(f"{x} has different ranges in the two likelihoods: {self} and {other}")
        _check_product(self.regions | other.regions)
        return Space._of(self.regions | other.regions, list(dict.fromkeys(self.simplices + other.simplices)))

    def only(self, parameters: Iterable[Symbol]) -> Space:
        regions = {x: self.regions[x] for x in parameters}
        return Space._of(regions, [group for group in self.simplices if group[0] in regions])

    @staticmethod
    def _of(regions: dict[Symbol, Region], simplices: list[tuple[Symbol, ...]]) -> Space:
        space = Space.__new__(Space)
        space.regions, space.simplices = regions, simplices
        return space

    @functools.cached_property
    def discrete(self) -> frozenset[Symbol]:
        return frozenset(x for x, region in self.regions.items() if all(p.is_point for p in region.pieces))

    def reader(self, name: str) -> Reader:
        return Reader(self.regions, name, self.discrete, hull(self.regions))

    def as_typed(self, given: Any) -> Any:
        """A `Value` that holds a parameter is a function of it, so it is read as its formula and not as a constant."""
        names = {x.name for x in self.regions} if isinstance(given, Value) and given.free_symbols else set()
        if not names or names.isdisjoint(x.name for x in given.free_symbols):
            return given
        if given.exact is None:
            raise InputError("a value that depends on a parameter must have a closed form")
        return given.exact

    def read_function(
        self, given: ExpressionLike, name: str, constants: frozenset[Symbol] = frozenset(), where_real: bool = False
    ) -> Node:
        """A user's function of the parameters, or a number. With `where_real`, it has no value where it is not real."""
        if not isinstance(given := self.as_typed(given), sympy.Expr):
            return Const(as_value(given, f"{name}, unless it is a sympy expression,"))
        self.other_symbols(given, name, constants)
        reader = self.reader(name)
        return reader.read_where_real(given) if where_real else reader.read(given)

    def read_point(self, given: PointLike, name: str = "the point") -> Point:
        """A number for one parameter; a dict, or a tuple in the space's order, for several."""
        if not isinstance(given, Mapping):
            values = given if isinstance(given, tuple | list) else [given]
            given = dict(zip(self.regions, values)) if len(values) == len(self.regions) else {}
        if given.keys() != self.regions.keys():
            raise InputError(f"{name} must give one value for each of {self.parameters}")
        return {x: as_value(given[x], name) for x in self.regions}

    def holds(self, point: Point) -> bool:
        """A coordinate with free symbols is taken to lie in its range."""
        return self.holds_in_this_case({x: value for x, value in point.items() if not value.free_symbols})

    def holds_in_this_case(self, point: Point) -> bool:
        sums = (total(point[x] for x in group) for group in self.simplices if point.keys() >= set(group))
        return all(value in self.regions[x] for x, value in point.items()) and all(s == ONE for s in sums)

    def hypothesis(self, given: HypothesisLike | Hypothesis, constants: frozenset[Symbol] = frozenset()) -> Hypothesis:
        """Check a user's hypothesis. `constants` are the other symbols that it may use."""
        if given is None or isinstance(given, Hypothesis):
            return given or WHOLE_SPACE
        if isinstance(given, sympy.Set | Region):
            if len(self.regions) > 1:
                raise InputError("a set is a hypothesis only for one parameter; use relations such as c >= e")
            given = _membership(self.parameters[0], given)
        elif isinstance(given, bool) or type(given).__name__ == "bool":  # numpy's too
            raise InputError(
                f"the hypothesis is Python's {given}, which is what theta == 0.5 and theta != 0.5 give; "
                "write Eq(theta, 0.5) or Ne(theta, 0.5)"
            )
        elif not isinstance(given, Boolean) or isinstance(given, Symbol):
            raise InputError(f"a hypothesis must be a sympy relation such as theta >= 0.5, not {given!r:.60}")
        elif given.is_Atom:
            for x, region in self.regions.items():
                if _contradicts(x, region, ends=True):
                    raise InputError(
                        f"sympy reduced the hypothesis to {given} using the assumptions on {x}, which exclude "
                        "part of its range; use a plain Symbol, or None for the whole space"
                    )
        others = self.other_symbols(given, "the hypothesis", constants)
        return Hypothesis(given, bool(others))

    def other_symbols(self, expression: sympy.Basic, name: str, allowed: frozenset[Symbol] | None) -> set[Symbol]:
        """The symbols that are not parameters. Refuses namesakes, and any that are not `allowed`."""
        check_depth(expression, name)
        others = expression.free_symbols - self.regions.keys()
        if others:
            check_names([*self.regions, *others, *(allowed or ())])
        if allowed is not None and not others <= allowed:
            unknown = ", ".join(sorted(map(str, others - allowed)))
            raise InputError(
                f"{name} has the unknown symbol {unknown}; the parameters are {self.parameters}. "
                "To keep it symbolic, build the likelihood as Likelihood(expression, space, constants=[...])"
            )
        return others

    def subset(self, hypothesis: Hypothesis) -> Subset:
        """Plain bounds on a parameter become limits, which are quick. The rest becomes an indicator."""
        if hypothesis is WHOLE_SPACE:
            return EVERYWHERE
        last = self._last_read
        if hypothesis.is_symbolic or last[0] is not hypothesis:  # an integral and a supremum often share one
            last = self._last_read = hypothesis, self._read_subset(hypothesis)
        return last[1]

    def _read_subset(self, hypothesis: Hypothesis) -> Subset:
        if hypothesis.complement:
            if (bound := self._bound(hypothesis.condition)) is not None:
                return Subset({bound[0]: ~bound[1]}, ONE_NODE)
            return Subset({}, self.reader("the hypothesis").indicator(hypothesis.condition, complement=True))
        limits: dict[Symbol, Region] = {}
        rest = []
        for part in sympy.And.make_args(hypothesis.condition):
            if (bound := self._bound(part)) is None:
                rest.append(part)
            else:
                limits[bound[0]] = limits[bound[0]] & bound[1] if bound[0] in limits else bound[1]
        if not rest:
            return Subset(limits, ONE_NODE)
        return Subset(limits, self.reader("the hypothesis").indicator(rest[0] if len(rest) == 1 else sympy.And(*rest)))

    def _bound(self, part: Boolean) -> tuple[Symbol, Region] | None:
        if not isinstance(part, sympy.Rel):
            return None
        (x, other), relation = part.args, part.rel_op
        if x not in self.regions:
            x, other, relation = other, x, relation.translate(str.maketrans("<>", "><"))
        if x not in self.regions or not (other.is_Number or other.free_symbols.isdisjoint(self.regions)):
            return None
        if self.simplices and any(x in group for group in self.simplices):
            return None
        at = as_value(other, "the hypothesis")
        pieces = [
            piece_between(MINUS_INFINITY, at, True, relation != "<=") if relation in ("<", "<=", "!=") else None,
            piece_between(at, at) if relation == "==" else None,
            piece_between(at, INFINITY, relation != ">=", True) if relation in (">", ">=", "!=") else None,
        ]
        return x, Region(filter(None, pieces))


def check_names(symbols: Iterable[Symbol]) -> None:
    by_name: dict[str, Symbol] = {}
    for symbol in symbols:
        if by_name.setdefault(symbol.name if type(symbol) is Symbol else str(symbol), symbol) != symbol:
            raise InputError(
                f"two different symbols are named {symbol}, as happens when their assumptions differ; use one object"
            )


def _check_product(regions: Regions) -> None:
    for x, region in regions.items():
        for piece in region.pieces:
            if held := (piece.low.free_symbols | piece.high.free_symbols) & regions.keys():
                raise InputError(
                    f"the range of {x} depends on the parameter {min(held, key=str)}; "
                    "give it fixed ends, and make L zero elsewhere with a Piecewise"
                )


def check_count(points: int) -> None:
    if points > MAX_POINTS:
        raise InputError(f"that needs {points} points of a finite space; the limit is {MAX_POINTS}")


def _read_range(symbol: Symbol, extent: Any) -> Region:
    name = f"the range of {symbol.name}"
    if isinstance(extent, tuple):
        if len(extent) != 2:
            raise InputError(f"{name} is a tuple, so it must be (low, high); give points as a set or list")
        low, high = as_value(extent[0], name), as_value(extent[1], name)
        if order_if_known(low, high) in (0, 1):
            raise InputError(f"{name} must have low < high, not {extent}")
        return Region([Piece(low, high, low.is_infinite(), high.is_infinite())])
    if isinstance(extent, list) and len(extent) == 2:
        raise InputError(
            f"{name} is a list of two, which could be an interval or two points; "
            f"write {tuple(extent)} for the interval or {{{extent[0]}, {extent[1]}}} for the points"
        )
    region = extent if isinstance(extent, Region) else _read_set(extent, name)
    if not region:
        raise InputError(f"{name} is empty")
    return region


def _read_set(extent: Any, name: str) -> Region:
    if isinstance(extent, sympy.Interval):
        ends = as_value(extent.start, name), as_value(extent.end, name)
        return Region([Piece(*ends, bool(extent.left_open), bool(extent.right_open))])
    if isinstance(extent, sympy.Union):
        return Region.union(piece for part in extent.args for piece in _read_set(part, name).pieces)
    extent = extent.to_numpy() if hasattr(extent, "to_numpy") else extent  # iterating over pandas would widen float32
    infinite = isinstance(extent, sympy.Set) and not extent.is_finite_set
    if infinite or isinstance(extent, str | Mapping) or not hasattr(extent, "__len__"):
        raise InputError(f"{name} must be (low, high), an Interval, or a finite collection, not {extent!r:.60}")
    check_count(max(0, (extent.stop - extent.start) // extent.step) if isinstance(extent, range) else len(extent))
    points = [as_value(point, name) for point in extent]
    if any(point.free_symbols or point.is_infinite() for point in points):
        raise InputError(f"the points in {name} must be finite numbers")
    return Region([Piece(point, point) for point in distinct_sorted(points)])


def _membership(x: Symbol, members: sympy.Set | Region) -> Boolean:
    if isinstance(members, sympy.Set):
        if isinstance(members, sympy.FiniteSet):
            return sympy.Or(*[sympy.Eq(x, point, evaluate=False) for point in members.args])
        if isinstance(members, sympy.Union | sympy.Intersection):
            join = sympy.Or if isinstance(members, sympy.Union) else sympy.And
            return join(*[_membership(x, part) for part in members.args])
        if isinstance(members, sympy.Complement):
            return _membership(x, members.args[0]) & ~_membership(x, members.args[1])
        members = _read_set(members, "the hypothesis") if members is not sympy.EmptySet else Region()
    conditions = []
    for low, high, low_open, high_open in members.unconditional("it cannot be a hypothesis"):
        bounds = [(sympy.Gt if low_open else sympy.Ge, low), (sympy.Lt if high_open else sympy.Le, high)]
        conditions.append(
            sympy.And(*[rel(x, embed(end), evaluate=False) for rel, end in bounds if not end.is_infinite()])
        )
    return sympy.Or(*conditions)


def _has_symbols(region: Region) -> bool:
    return any(piece.low.free_symbols or piece.high.free_symbols for piece in region.pieces)


def _contradicts(x: Symbol, region: Region, ends: bool) -> bool:
    """Whether the symbol's assumptions rule out inner points of its range or, if `ends`, any at all."""
    if len(x.assumptions0) <= 1 or _has_symbols(region):
        return False
    if x.is_integer and not all(piece.is_point and as_integer(piece.low) is not None for piece in region.pieces):
        return True
    if (x.is_nonnegative and compare(region.pieces[0].low, ZERO) < 0) or (
        x.is_nonpositive and compare(region.pieces[-1].high, ZERO) > 0
    ):
        return True
    return ends and x.is_zero is False and ZERO in region
