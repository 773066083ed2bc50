"""What an entry of the table of functions may say, and what holds where it says nothing."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Protocol, Self, TypeAlias, TypeVar

import sympy
from flint import acb, arb, fmpq

from ...errors import InputError, Undecided
from ..balls import INFINITE, UNKNOWN, magnitude
from ..interval import EVERYTHING, Interval
from ..precision import bits, working
from ..value import Exact, Formula, Value

Operand: TypeAlias = Any  # a rule is written once for Values, balls and nodes, and nodes are of a later layer
Same = TypeVar("Same")
NOT_ANALYTIC = acb(UNKNOWN, UNKNOWN)


class Expansion(Protocol):
    """What a rule may ask of its argument next to a singular or infinite end. See `enclosure.asymptotic`."""

    @property
    def order(self) -> int: ...
    @property
    def direction(self) -> int: ...
    @property
    def tends_to_zero(self) -> bool: ...
    def interval(self) -> Interval: ...
    def scaled(self, coefficient: Value | Interval) -> Self: ...
    def shifted(self, constant: Value | Interval) -> Self: ...
    def square(self) -> Self: ...
    def power(self, exponent: Value) -> Self: ...
    def log(self, absolute: bool = False) -> Self: ...
    def exp(self) -> Self: ...
    def by_taylor(self, function: Function) -> Self: ...
    def __add__(self, other: Self) -> Self: ...
    def __sub__(self, other: Self) -> Self: ...
    def __mul__(self, other: Self) -> Self: ...
    def __truediv__(self, other: Self) -> Self: ...


class Function:
    """A function of one real argument that is analytic inside its domain: what a node may call.

    Each default claims nothing, so what is left out can cost an answer but cannot make one wrong.
    """

    name = ""
    has_symbols = False
    size = 1  # how many parts it has when it is written out
    needs_positive = False  # it is analytic for x > 0 only, and is not taken below 0
    has_pole_at_zero = False
    at_pole = ""  # the words for it there, if its name would not do
    if_negative = ""  # the words for it below 0, if it is known not to be real there
    is_positive = False  # wherever it has a value
    trend = 0  # 1 if it increases strictly throughout its domain, -1 if it decreases
    centre: Value | None = None  # f(0), if f(x) + f(-x) = 2 f(0)
    bounds: tuple[Value, Value] | None = None

    def __call__(self, x: Operand) -> Operand:
        """The function of a Value, a node or an expansion."""
        return self.on_value(x) if isinstance(x, Value) else x.under(self)

    @property
    def key(self) -> Hashable:
        return self.name, *[value.key for value in self.constants()]

    def constants(self) -> Iterable[Value]:
        """The Values in the function's own definition."""
        return ()

    def outside_domain(self) -> Exception:
        if self.if_negative:
            return InputError(f"it takes {self.if_negative}, which is not real")
        return Undecided(f"the function {self.name} is supported for positive arguments only")

    def is_defined_on(self, x: arb) -> bool:
        """A proof that the ball lies in the domain. A finite enclosure may bound just the part inside."""
        return x.is_finite() and (not self.needs_positive or x > 0)

    def on_value(self, x: Value) -> Value:
        return Applied(self, x)

    def on_ball(self, x: arb) -> arb:
        raise NotImplementedError

    def on_interval(self, x: Interval) -> Interval:
        return Interval(self.on_ball(x.ball())) if self.is_defined_on(x.ball()) else EVERYTHING

    def on_box(self, z: acb) -> acb:
        """An enclosure on a complex box, or NaN unless the function is analytic all over it."""
        return NOT_ANALYTIC

    def on_expansion(self, x: Operand) -> Operand | None:
        """The expansion, where the function has a rule of its own that beats Taylor's theorem."""
        return None

    def derivative(self, x: Operand) -> Operand:
        raise NotImplementedError

    def on_expression(self, x: sympy.Expr) -> sympy.Expr:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class Entry(Function):
    """One of sympy's functions, under sympy's name. Making an entry puts it in the table.

    With a `ball` it has values: in `value`, and at the points of a finite space. With a `formula` or a `slope` it
    may also be applied to a continuous parameter. A family with constant parameters gives a `formula` that applies
    a `Function` of its own, as polygamma does.
    """

    name: str
    _: KW_ONLY
    arity: int = 1
    parameters: int = 0  # so many leading arguments must be constant, and reach the `formula` as Values
    formula: Callable[..., Operand | None] | None = None  # in terms of other functions; None where that fails
    at_zero: Value | None = None  # the value at 0, if the formula has none there
    written: Callable[[sympy.Expr], sympy.Expr] | None = None  # for a function that sympy lacks

    # Its values.
    ball: Callable[..., arb] | None = None  # by default the `formula`, or else flint's method of the same name
    plain: Callable[..., arb] | None = None  # for the plain evaluator, which never uses a formula; `ball` by default
    domain: tuple[float, float] | None = None  # outside which the last argument gives no real value
    rational_points: dict[int, int] = field(default_factory=dict)
    on_fraction: Callable[[fmpq], fmpq | None] | None = None
    closed_form: Callable[[sympy.Expr], sympy.Expr | None] | None = None  # where sympy's own is unsafe
    lost_bits: int = 0  # for each bit that the argument has before the point
    jumps: bool = False  # sympy would settle such a function in floating point, so it is left as it was typed

    # Its calculus. The methods of `Function` state the contracts.
    slope: Callable[[Operand], Operand] | None = None
    interval: Callable[[Interval], Interval] | None = None
    box: Callable[[acb], acb] | None = None
    wide_ball: Callable[[arb], arb] | None = None  # if it is tighter than `ball`
    expansion: Callable[[Expansion], Expansion | None] | None = None

    # What proofs of signs may use.
    needs_positive: bool = False
    has_pole_at_zero: bool = False
    is_positive: bool = False
    trend: int = 0
    centre: Value | None = None
    bounds: tuple[Value, Value] | None = None
    positive_on_positives: bool = False  # it is real and not negative where none of its arguments is negative
    if_negative: str = ""

    def __post_init__(self) -> None:
        if self.ball is None and self.arity == 1 and self.formula is None:
            self.ball = getattr(arb, self.name, None)
        self.plain = self.plain or self.ball
        self.kind: type | None = None
        if not self.written:
            named = getattr(sympy, self.name)
            self.kind = named if self.arity else type(named)
            _BY_KIND[self.kind] = self
        TABLE[self.name] = self
        # Programs call these in their inner loops, so the rules stand in for the methods themselves.
        self.on_ball = self.wide_ball or self.ball or self.on_ball  # type: ignore[method-assign, assignment]
        self.on_interval = self.interval or self.on_interval  # type: ignore[method-assign, assignment]
        self.on_box = self.box or self.on_box  # type: ignore[method-assign, assignment]

    def __reduce__(self) -> tuple[Callable[[str], Entry], tuple[str]]:
        return _named, (self.name,)

    def __call__(self, *arguments: Same) -> Same:
        """The function of Values, balls, nodes or expansions. It is None where the `formula` fails."""
        x: Operand = arguments[-1]
        found: Operand
        if isinstance(x, Value) and self.is_elementary:
            known = self.rational_points.get(x.number) if type(x) is Exact else None
            found = Elementary(self.name, x) if known is None else Exact(known)
        elif isinstance(x, arb) and self.ball:
            found = self.ball(*arguments)
        elif self.slope and not isinstance(x, Value | arb):
            found = x.under(self)
        else:
            found = self.formula(*arguments) if self.formula else None
        return found

    @property
    def key(self) -> Hashable:
        return self.name

    @property
    def is_elementary(self) -> bool:
        """Whether its values are `Elementary` ones."""
        return self.arity == 1 and self.ball is not None and not self.jumps

    @property
    def is_abbreviation(self) -> bool:
        """Whether its formula is all that is known of it."""
        return self.formula is not None and self.ball is None and self.slope is None

    def is_outside_domain(self, x: arb) -> bool:
        """A proof that there is no real value."""
        return self.domain is not None and (x < self.domain[0] or x > self.domain[1])

    def enclose(self, *balls: arb) -> arb:
        """The `ball`, with a refusal outside the domain."""
        if self.ball is None:
            raise Undecided(f"the function {self.name} is not supported")
        if self.domain and self.is_outside_domain(balls[-1]):
            cause = self.if_negative or f"{self.name} of a number outside {list(self.domain)}"
            raise InputError(f"{cause} is not real")
        return -INFINITE if self.name == "log" and balls[0].is_zero() else self.ball(*balls)

    def on_value(self, x: Value) -> Value:
        return self(x)

    def on_expansion(self, x: Expansion) -> Expansion | None:
        return self.expansion(x) if self.expansion else None

    def derivative(self, x: Operand) -> Operand:
        assert self.slope is not None  # only such entries are called by nodes
        return self.slope(x)

    def on_expression(self, x: sympy.Expr) -> sympy.Expr:
        return self.written(x) if self.written else getattr(sympy, self.name)(x, evaluate=False)


TABLE: dict[str, Entry] = {}
_BY_KIND: dict[type, Entry] = {}


def _named(name: str) -> Entry:
    return TABLE[name]


def entry_of(kind: type) -> Entry | None:
    """The entry for a class of sympy's. A user's own Function has none, even if it is named "gamma"."""
    return _BY_KIND.get(kind)


class Elementary(Formula):
    """An entry of one argument, at a Value."""

    def __init__(self, name: str, argument: Value) -> None:
        self.name = name
        self.parts = (argument,)

    def _enclose(self) -> arb:
        argument, lost_bits = self.parts[0].ball(), TABLE[self.name].lost_bits
        if lost_bits and argument.is_finite() and 8 < (size := magnitude(argument)) < 4096:
            with working(bits() + size * lost_bits + 8):
                return super()._enclose()
        return super()._enclose()

    def on_balls(self, *balls: arb) -> arb:
        return TABLE[self.name].enclose(*balls)

    def on_fractions(self, *fractions: fmpq) -> fmpq | None:
        entry, (x,) = TABLE[self.name], fractions
        if x.q == 1 and int(x.p) in entry.rational_points:
            return fmpq(entry.rational_points[int(x.p)])
        return entry.on_fraction(x) if entry.on_fraction else None

    def on_expressions(self, *expressions: sympy.Expr) -> sympy.Expr | None:
        return (TABLE[self.name].closed_form or getattr(sympy, self.name))(*expressions)

    def _find_key(self) -> Hashable:
        return self.name, self.parts[0].key


class Applied(Formula):
    """A member of a family of functions, at a Value."""

    def __init__(self, function: Function, argument: Value) -> None:
        self.function, self.parts = function, (argument,)

    @property
    def text(self) -> str:  # type: ignore[override]
        return str(self.function.on_expression(sympy.Symbol("{0}")))

    def on_balls(self, *balls: arb) -> arb:
        return self.function.on_ball(*balls) if balls[0].is_finite() else UNKNOWN

    def _at_infinity(self, balls: list[arb]) -> arb:
        return UNKNOWN

    def on_expressions(self, *expressions: sympy.Expr) -> sympy.Expr | None:
        return self.function.on_expression(*expressions)

    def _find_key(self) -> Hashable:
        return self.function.key, self.parts[0].key
