"""`Value`, and the formulas that its own operators build.

They stand together because each needs the other: `a + b` is a `Sum`, and a `Sum` is a `Value`. Digits and proofs of
order come from the modules below, and numbers of other types through `read_foreign`.
"""

from __future__ import annotations

import functools
import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple, SupportsFloat, TypeAlias, cast, overload

import sympy
from flint import arb, fmpq, fmpz
from mpmath import mpf
from mpmath.libmp import NoConvergence

from .. import display
from ..errors import InputError, Undecided
from ..limits import MAX_EXACT_BITS, MAX_EXACT_TERMS
from . import formatting, proving, rounding
from .assumptions import order_in_every_case, order_in_this_case
from .balls import INFINITE, UNKNOWN, integer_power, is_infinite, magnitude, mpf_bounds
from .base import Real, from_below
from .embedding import embed, for_sympy
from .identities import provably_equal
from .order import order_of_numbers
from .powers import exact_power, expression_power, radicand_bits, size_in_bits
from .precision import MAX_RADICAND_BITS, bits, bits_for, short_of_a_tie, spend, working
from .substitution import Replaced, Replacement, Substitution

FOLD_BITS = 64  # a power of fractions stays lazy, and so readable, past this size
Operand: TypeAlias = SupportsFloat | str


class Label(NamedTuple):
    """How a derivation names a quantity. `meaning` may hold {0}, {1}, ... for details."""

    text: str
    latex: str
    meaning: str
    is_clause: bool = False  # the meaning is a statement ("the peak is not inside, so ..."), not a noun phrase
    is_at_point: bool = False  # it is a function's value at the point that the details give
    is_candidate: bool = False  # it is one of the values that a maximum or minimum compares

    @classmethod
    def candidate(cls, meaning: str, *, is_clause: bool = False) -> Label:
        """For one of the values that a maximum or minimum compares."""
        return cls("v", "v", meaning, is_clause, is_at_point=True, is_candidate=True)


class Value(Real):
    """An immutable real number or infinity, evaluated lazily to any precision.

    Every digit that it shows is proved; where that fails it raises `Undecided`.

    >>> from exactlik import value
    >>> third = value(1) / 3
    >>> third.exact, f"{third:.20f}", third < 0.34
    (1/3, '0.33333333333333333333', True)
    """

    parts: tuple[Value, ...] = ()
    method = "enclosed in ball arithmetic"  # how a number with no formula was found; it completes "It is ..."
    __array_ufunc__ = None  # numpy scalars then defer to the exact operators below
    __hash__ = None  # type: ignore[assignment]

    @staticmethod
    def _literal(number: fmpq | fmpz | int) -> Value:
        return Exact(number)

    def named(self, label: Label, *details: object) -> Value:
        """The same number, as a step of its own in derivations."""
        return Named(self, label, details)

    def written_out(self) -> Value | None:
        """The same number as a formula, which may be `named`, for a derivation to show in place of `method`."""
        return None

    def is_infinite(self) -> bool:
        if self.free_symbols:
            return self.exact in (sympy.oo, -sympy.oo)

        def settled(ball: arb) -> bool | None:
            return False if ball.is_finite() else True if is_infinite(ball) else None

        return proving.decide(self, settled, 24, "whether the value is finite")

    def sign(self) -> int:
        """-1, 0 or 1, proved."""
        return compare(self, ZERO)

    def bounds(self, digits: int = 15) -> tuple[mpf, mpf]:
        """Two `mpf` numbers that enclose the value and agree to `digits` digits."""
        goal = bits_for(digits) + 2

        def narrow(ball: arb) -> tuple[mpf, mpf] | None:
            return mpf_bounds(ball) if is_infinite(ball) or ball.rel_accuracy_bits() >= goal else None

        return proving.decide(self, narrow, goal + proving.GUARD_BITS, f"{digits} digits")

    def evalf(self, digits: int = 15) -> mpf:
        """An `mpf` that prints as the value correctly rounded to `digits` digits."""
        return rounding.to_decimal_mpf(self, digits)

    def estimate(self, digits: int = 15) -> mpf:
        """An unproved `mpf`, from mpmath's quadrature and search where no proof is in reach."""
        return proving.estimate(self, digits)

    def explain(self, proof: bool = False) -> display.Derivation:
        """The derivation: text in a terminal, typeset in a notebook. `proof` adds how the digits were proved."""
        return display.explain_value(self, proof)

    def subs(self, old: Replaced, new: Replacement | None = None) -> Value:
        """The value with numbers or expressions for its free symbols: `subs(n, 10)` or `subs({x: 3, n: 10})`."""
        substitution = Substitution(old, new, self.free_symbols, operand)
        return self._substituted(substitution, substitution.proviso)

    def _substituted(self, substitution: Substitution, proviso: sympy.Basic = sympy.true) -> Value:
        if self.free_symbols.isdisjoint(substitution.values):
            return self
        pending = [check for part in self._symbolic_parts() if (check := part._admit(substitution)) is not None]
        if self.exact is None:
            raise Undecided("it has no closed form to substitute into; build the likelihood with the numbers")
        form = substitution.into(self.exact)
        if proviso is not sympy.true:
            form = sympy.Piecewise((form, proviso), (sympy.nan, True))
        found = cast(Value, substitution.number(form))
        return Awaiting(found, *pending) if pending and found.free_symbols else found

    def _symbolic_parts(self) -> list[Value]:
        """Every Value with free symbols from which this one is built, itself included."""
        return cast(list[Value], from_below(self, lambda part: bool(part.free_symbols)))

    def _admit(self, substitution: Substitution) -> Value | None:
        """An input raises here if the substitution takes it out of its range. It returns what is still to check."""
        return None

    def _latex(self, printer: object) -> str:
        return formatting.typeset(self)

    def __format__(self, spec: str) -> str:
        return formatting.format_value(self, spec)

    def __repr__(self) -> str:
        return formatting.with_fraction(self)

    def _repr_latex_(self) -> str:
        return f"${formatting.with_fraction(self, latex=True)}$"

    @overload
    def __round__(self, places: None = None) -> int: ...
    @overload
    def __round__(self, places: int) -> Value: ...
    def __round__(self, places: int | None = None) -> int | Value:
        """An int, or with `places` an exact `Value`, so that no float blurs the digits."""
        if places is None:
            return int(rounding.to_places(self, 0))
        return Exact(rounding.to_places(self, places)) / Exact(10) ** places

    def __floor__(self) -> int:
        return int(rounding.to_places(self, 0, "floor"))

    def __ceil__(self) -> int:
        return int(rounding.to_places(self, 0, "ceiling"))

    def __trunc__(self) -> int:
        return self.__floor__() if self.sign() >= 0 else self.__ceil__()

    __int__ = __trunc__

    def __float__(self) -> float:
        return rounding.to_float(self)

    def __bool__(self) -> bool:
        return self.sign() != 0

    def _mpmath_(self, bits: int, mode: str) -> mpf:
        return rounding.for_mpmath(self, bits)

    def _sympy_(self) -> sympy.Expr:
        return for_sympy(self)

    def __add__(self, other: Operand) -> Value:
        return _operate(add, self, other)

    def __radd__(self, other: Operand) -> Value:
        return _operate(add, other, self)

    def __sub__(self, other: Operand) -> Value:
        return _operate(subtract, self, other)

    def __rsub__(self, other: Operand) -> Value:
        return _operate(subtract, other, self)

    def __mul__(self, other: Operand) -> Value:
        return _operate(multiply, self, other)

    def __rmul__(self, other: Operand) -> Value:
        return _operate(multiply, other, self)

    def __truediv__(self, other: Operand) -> Value:
        return _operate(divide, self, other)

    def __rtruediv__(self, other: Operand) -> Value:
        return _operate(divide, other, self)

    def __pow__(self, other: Operand) -> Value:
        return _operate(power, self, other)

    def __rpow__(self, other: Operand) -> Value:
        return _operate(power, other, self)

    def __neg__(self) -> Value:
        return negate(self)

    def __pos__(self) -> Value:
        return self

    def __abs__(self) -> Value:
        return Exact(abs(self.number)) if type(self) is Exact else Absolute(self)

    def __lt__(self, other: Operand) -> bool:
        return _relate(self, other, (-1,), sympy.Lt)

    def __le__(self, other: Operand) -> bool:
        return _relate(self, other, (-1, 0), sympy.Le)

    def __gt__(self, other: Operand) -> bool:
        return _relate(self, other, (1,), sympy.Gt)

    def __ge__(self, other: Operand) -> bool:
        return _relate(self, other, (0, 1), sympy.Ge)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            try:
                other = operand(other)
            except InputError:
                return False
        if isinstance(other, sympy.Basic) and other.free_symbols and not self.free_symbols:
            return False
        return _relate(self, other, (0,), None)


def compare(left: Value, right: Value) -> int:
    """-1, 0 or 1 as left is below, equal to or above right. Proved, or `Undecided`."""
    if left is right:
        return 0
    if type(left) is Exact and type(right) is Exact:
        return 0 if left.number == right.number else 1 if left.number > right.number else -1
    if type(left) is Infinity and type(right) is Exact:
        return left.direction
    if type(right) is Infinity and type(left) is Exact:
        return -right.direction
    if left.free_symbols or right.free_symbols:
        return order_in_this_case(left, right)
    return order_of_numbers(left, right)


def _operate(operation: Callable[[Value, Value], Value], left: Any, right: Any) -> Value:
    if not isinstance(right, Value):
        right = operand(right)
    elif not isinstance(left, Value):
        left = operand(left)
    return NotImplemented if left is None or right is None else operation(left, right)


def _relate(left: Value, right: Any, orders: tuple[int, ...], relation: Any) -> bool:
    if not isinstance(right, Value):
        if relation and isinstance(right, sympy.Expr) and right.free_symbols:
            return relation(embed(left), right)  # a hypothesis, such as theta >= value
        right = operand(right)
        if right is None:
            return NotImplemented
    return compare(left, right) in orders


def operand(number: object, name: str = "the number", observed: bool = False) -> Value | None:
    """As `as_value`, but None for a type that is not a number."""
    if type(number) is int and 0 <= number <= 1:
        return ONE if number else ZERO
    if type(number) in (int, fmpq, fmpz):
        return Exact(number)
    if type(number) is Fraction:
        return Exact(fmpq(number.numerator, number.denominator))
    return number if isinstance(number, Value) else read_foreign(number, name, observed)


@functools.singledispatch
def read_foreign(number: object, name: str, observed: bool) -> Value | None:
    """A number of another type. inputs.py and expressions.py register the readers."""
    return None


class Exact(Value):
    """A fraction."""

    _symbols = frozenset()
    _is_literal = True

    def __init__(self, number: fmpq | fmpz | int) -> None:
        self.number: fmpq = number if type(number) is fmpq else fmpq(number)

    def ball(self) -> arb:
        return arb(self.number)

    def rational(self) -> fmpq:
        return self.number

    def _find_key(self) -> Hashable:
        return int(self.number.p), int(self.number.q)

    def is_infinite(self) -> bool:
        return False

    def sign(self) -> int:
        numerator = int(self.number.p)
        return 1 if numerator > 0 else -1 if numerator < 0 else 0


class Infinity(Value):
    _symbols = frozenset()
    _is_literal = True

    def __init__(self, direction: int) -> None:
        self.direction = direction

    def ball(self) -> arb:
        return INFINITE if self.direction > 0 else -INFINITE

    def _find_closed_form(self) -> sympy.Expr:
        return self.direction * sympy.oo

    def _find_key(self) -> Hashable:
        return "oo", self.direction

    def is_infinite(self) -> bool:
        return True


ZERO: Value = Exact(0)
ONE: Value = Exact(1)
MINUS_ONE: Value = Exact(-1)
HALF: Value = Exact(fmpq(1, 2))
INFINITY: Value = Infinity(1)
MINUS_INFINITY: Value = Infinity(-1)
# Arithmetic knows these by identity, which is much quicker than comparing fractions.
_OPPOSITES = {id(ZERO): ZERO, id(ONE): MINUS_ONE, id(MINUS_ONE): ONE}


class Formula(Value):
    """A function of other Values, defined once for balls, fractions and sympy expressions.

    `text` and `latex` are templates that show it in a derivation, with {0}, {1}, ... for its parts.
    """

    text = latex = ""

    def __init__(self, *parts: Value) -> None:
        self.parts = parts

    def on_balls(self, *balls: arb) -> arb:
        raise NotImplementedError

    def on_fractions(self, *fractions: fmpq) -> fmpq | None:
        return None

    def on_expressions(self, *expressions: sympy.Expr) -> sympy.Expr | None:
        return None

    def _enclose(self) -> arb:
        balls = [part.ball() for part in self.parts]
        result = self.on_balls(*balls)
        if result.is_finite() or not any(map(is_infinite, balls)):
            return result
        return self._at_infinity(balls)

    def _at_infinity(self, balls: list[arb]) -> arb:
        """sympy's rules for infinity, given only the proved signs of the finite parts."""
        stand_ins = [_stand_in(ball) for ball in balls]
        result = None if None in stand_ins else self.on_expressions(*stand_ins)
        if result is sympy.nan:
            raise InputError("the value is undefined, as oo - oo, 0 * oo and oo / oo are")
        limit = None if result is None or result.free_symbols else operand(result)
        return UNKNOWN if limit is None else limit.ball()

    def _combine(self, number_of: Callable[[Value], arb]) -> arb | None:
        balls = [number_of(part) for part in self.parts]
        return self._at_infinity(balls) if any(map(is_infinite, balls)) else self.on_balls(*balls)

    def _find_rational(self) -> fmpq | None:
        fractions = []
        for part in self.parts:
            spend()
            if (fraction := part.rational()) is None:
                return None
            fractions.append(fraction)
        result = self.on_fractions(*fractions)
        return None if result is None or result.height_bits() > MAX_EXACT_BITS else result

    def _find_closed_form(self) -> sympy.Expr | None:
        if len(self.parts) > MAX_EXACT_TERMS:
            return None
        expressions = []
        for part in self.parts:
            spend()
            if (expression := part.exact) is None:
                return None
            expressions.append(expression)
        if sum(map(size_in_bits, expressions)) > MAX_EXACT_BITS:
            return None
        if not isinstance(self, Sum) and radicand_bits(expressions) > MAX_RADICAND_BITS:
            return None
        try:
            result = self.on_expressions(*expressions)
        except (OverflowError, NoConvergence):  # sympy evaluates terms in floating point to learn their signs
            return None
        if result is not None and (result is sympy.nan or result is sympy.zoo):
            raise InputError("the value is undefined, as 1/0 and oo - oo are")
        return result

    def _find_key(self) -> Hashable:
        return (type(self).__module__, type(self).__qualname__, self.text, *[part.key for part in self.parts])


def _stand_in(ball: arb) -> sympy.Expr | None:
    if is_infinite(ball):
        return sympy.oo if ball > 0 else -sympy.oo
    if not ball.is_finite():
        return None
    if ball.is_zero():
        return sympy.S.Zero
    if ball.contains(0):
        return sympy.Dummy(real=True)
    return sympy.Dummy(positive=True) * (1 if ball > 0 else -1)


def _reduce_exactly(operation: Callable[[fmpq, fmpq], fmpq], fractions: Iterable[fmpq]) -> fmpq | None:
    """Combine in pairs, which keeps big operands balanced; None once past the size limit."""
    level = list(fractions)
    while len(level) > 1:
        spend()
        unpaired = level[-1:] if len(level) % 2 else []
        level = [*map(operation, level[::2], level[1::2]), *unpaired]
        if any(fraction.height_bits() > MAX_EXACT_BITS for fraction in level):
            return None
    return level[0]


class _Commutative(Formula):
    neutral: Value

    def _find_key(self) -> Hashable:
        """Lazy parts may turn out to be 0 or 1, which must not hide that two formulas are the same."""
        keys = [part.key for part in self.parts if part.key != self.neutral.key] or [self.neutral.key]
        return keys[0] if len(keys) == 1 else (type(self).__name__, frozenset(Counter(keys).items()))


class Sum(_Commutative):
    neutral = ZERO

    def on_balls(self, *balls: arb) -> arb:
        return functools.reduce(operator.add, balls)

    def on_fractions(self, *fractions: fmpq) -> fmpq | None:
        return _reduce_exactly(operator.add, fractions)

    def on_expressions(self, *expressions: sympy.Expr) -> sympy.Expr:
        return sympy.Add(*expressions)


class Negative(Formula):
    def on_balls(self, *balls: arb) -> arb:
        return -balls[0]

    on_fractions = on_expressions = on_balls


class Product(_Commutative):
    neutral = ONE

    def _find_key(self) -> Hashable:
        vanishes = any(part.key == ZERO.key for part in self.parts) and not self.free_symbols and not self.is_infinite()
        return ZERO.key if vanishes else super()._find_key()

    def on_balls(self, *balls: arb) -> arb:
        return functools.reduce(operator.mul, balls)

    def on_fractions(self, *fractions: fmpq) -> fmpq | None:
        return _reduce_exactly(operator.mul, fractions)

    def on_expressions(self, *expressions: sympy.Expr) -> sympy.Expr:
        return sympy.Mul(*expressions)

    def _find_rational(self) -> fmpq | None:
        found = super()._find_rational()
        if found is not None or self.free_symbols:
            return found
        return fmpq(0) if any(part.rational() == 0 for part in self.parts) and not self.is_infinite() else None


class Quotient(Formula):
    def on_balls(self, *balls: arb) -> arb:
        numerator, denominator = balls
        if denominator.is_zero():
            raise InputError("division by zero")
        return numerator / denominator

    def on_fractions(self, *fractions: fmpq) -> fmpq:
        numerator, denominator = fractions
        if denominator == 0:
            raise InputError("division by zero")
        return numerator / denominator

    def on_expressions(self, *expressions: sympy.Expr) -> sympy.Expr:
        return expressions[0] / expressions[1]

    def _find_rational(self) -> fmpq | None:
        found = super()._find_rational()
        if found is not None or self.free_symbols:
            return found
        numerator, denominator = self.parts
        same = numerator.key == denominator.key
        if (same or numerator.rational() == 0) and denominator.sign() != 0 and not numerator.is_infinite():
            return fmpq(int(same))
        return None


class Power(Formula):
    def _enclose(self) -> arb:
        base, exponent = self.parts
        if type(exponent) is not Exact:
            return super()._enclose()
        n = exponent.number.p
        with working(bits() + n.bit_length()):  # raising to the n loses log2(n) bits of the base
            if type(base) is Exact and base.number and exponent.number.q == 1:
                return base.ball() ** n
            return super()._enclose()

    def on_balls(self, *balls: arb) -> arb:
        base, exponent = balls
        if base.is_zero() and exponent < 0:
            raise InputError("division by zero")
        if exponent.is_integer() and magnitude(exponent) <= MAX_EXACT_BITS:  # a larger one would abort flint
            return integer_power(base, exponent.unique_fmpz())
        if base < 0 and not exponent.contains_integer():
            raise InputError("a fractional power of a negative number is not real")
        return base**exponent

    def on_fractions(self, *fractions: fmpq) -> fmpq | None:
        return exact_power(fractions[0], fractions[1], MAX_EXACT_BITS)

    def on_expressions(self, *expressions: sympy.Expr) -> sympy.Expr | None:
        return expression_power(*expressions)


class Absolute(Formula):
    text, latex = "abs({0})", r"\left|{0}\right|"

    def on_balls(self, *balls: arb) -> arb:
        return abs(balls[0])

    def _at_infinity(self, balls: list[arb]) -> arb:
        return INFINITE

    def _resolved(self) -> Value | None:
        """x or -x, if the sign of x is proved. sympy's `Abs` would find that sign in floating point."""
        (x,) = self.parts
        try:
            with short_of_a_tie():
                sign = order_in_every_case(x, ZERO) if x.free_symbols else x.sign()
        except Undecided:
            return None
        return None if sign is None else -x if sign < 0 else x

    def _equals(self, other: Value) -> bool:
        return (resolved := self._resolved()) is not None and provably_equal(resolved, other)

    def _find_rational(self) -> fmpq | None:
        resolved = None if self.free_symbols else self._resolved()
        return None if resolved is None else resolved.rational()

    def _find_closed_form(self) -> sympy.Expr | None:
        if (resolved := self._resolved()) is not None:
            return resolved.exact
        form = self.parts[0].exact if self.free_symbols else None
        return None if form is None else sympy.Max(form, -form, evaluate=False)


def add(left: Value, right: Value) -> Value:
    if left is ZERO or right is ZERO:
        return right if left is ZERO else left
    if type(right) is Exact:
        if type(left) is Exact:
            return Exact(left.number + right.number)
        if right.number == 0:
            return left
    elif type(left) is Exact and left.number == 0:
        return right
    # Flat, so that a long running total does not nest.
    return Sum(*left.parts, right) if type(left) is Sum else Sum(left, right)


def negate(value: Value) -> Value:
    if type(value) is Exact:
        return _OPPOSITES[id(value)] if id(value) in _OPPOSITES else Exact(-value.number)
    if type(value) is Infinity:
        return Infinity(-value.direction)
    return value.parts[0] if type(value) is Negative else Negative(value)


def subtract(left: Value, right: Value) -> Value:
    if right is ZERO:
        return left
    if type(left) is Exact and type(right) is Exact:
        return Exact(left.number - right.number)
    return add(left, negate(right))


def multiply(left: Value, right: Value) -> Value:
    if left is ONE or right is ONE:
        return right if left is ONE else left
    if type(right) is Exact:
        if type(left) is Exact:
            return Exact(left.number * right.number)
        left, right = right, left
    if type(left) is Exact:
        if left.number == 1:
            return right
        if left.number == -1:
            return negate(right)
    if type(left) is type(right) is Power and _cancel(*left.parts, *right.parts):
        return ONE
    return Product(*left.parts, right) if type(left) is Product else Product(left, right)


def _cancel(a: Value, m: Value, b: Value, n: Value) -> bool:
    """Whether a**m * b**n is plainly 1. Left as they are, such powers may be too large for a tie to be proved."""
    if not (type(a) is Exact and type(b) is Exact and type(m) is Exact and type(n) is Exact):
        return False
    return bool(m.number == n.number and m.number.q == 1 and a.number * b.number == 1)


def divide(numerator: Value, denominator: Value) -> Value:
    if denominator is ONE:
        return numerator
    if type(denominator) is Exact:
        if denominator.number == 0:
            raise InputError("division by zero")
        if type(numerator) is Exact:
            return ONE if numerator is denominator else Exact(numerator.number / denominator.number)
        if denominator.number == 1:
            return numerator
    return Quotient(numerator, denominator)


def power(base: Value, exponent: Value) -> Value:
    if base is ONE or exponent is ONE:
        return base
    if type(exponent) is Exact:
        if exponent.number == 1:
            return base
        if exponent.number == 0:
            return ONE
        if type(base) is Exact and (folded := exact_power(base.number, exponent.number, FOLD_BITS)) is not None:
            return Exact(folded)
    return ONE if type(base) is Exact and base.number == 1 else Power(base, exponent)


class Alias(Value):
    """A Value that hands every question to another one, its `target`."""

    @property
    def target(self) -> Value:
        raise NotImplementedError

    def _enclose(self) -> arb:
        return self.target.ball()

    def _find_rational(self) -> fmpq | None:
        return self.target.rational()

    def _find_closed_form(self) -> sympy.Expr | None:
        return self.target.exact

    def _equals(self, other: Value) -> bool:
        return self.target.key == other.key or self.target._equals(other)

    def _combine(self, number_of: Callable[[Value], arb]) -> arb | None:
        return number_of(self.target)


class Awaiting(Alias):
    """A value, and then the inputs that `subs` must still check, though its formula may not show them."""

    def __init__(self, *parts: Value) -> None:
        self.parts = parts

    @property
    def target(self) -> Value:
        return self.parts[0]

    def _find_key(self) -> Hashable:
        return self.target.key


class Named(Alias):
    """A Value with a name and a reason: one step of a derivation."""

    def __init__(self, value: Value, label: Label, details: tuple[object, ...]) -> None:
        self.parts = (value,)
        self.label = label
        self.details = details

    @property
    def target(self) -> Value:
        return self.parts[0]

    def _enclose(self) -> arb:
        return self.parts[0].ball()

    def _find_key(self) -> Hashable:
        return self.parts[0].key

    def _unnamed(self) -> Value:
        return unnamed(self)


def unnamed(value: Value) -> Value:
    while isinstance(value, Named):
        value = value.target
    return value
