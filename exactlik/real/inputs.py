"""Numbers as users give them, read as exact Values."""

from __future__ import annotations

import datetime
import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction

from flint import arb, fmpq, fmpz
from mpmath.libmp import to_float

from ..errors import InputError
from ..limits import MAX_DIGITS
from .value import Exact, Infinity, Value, operand, read_foreign

_DECIMAL = re.compile(r"([-+]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d{1,18}))?", re.ASCII)
_INFINITE = re.compile(r"([-+]?)(inf|infinity|oo)", re.IGNORECASE)
_SMALL_DENOMINATOR = 10_000
CHOOSE_A_UNIT = (
    "is a duration or a date, which has no value until you choose a unit: divide durations by that unit, "
    'as in (end - start) / numpy.timedelta64(1, "D") for days'
)


def as_value(number: object, name: str = "the number", *, observed: bool = False) -> Value:
    """Read any supported number. A float means the shortest decimal that prints as it.

    A long float close to a simple fraction is refused, unless it is `observed` data.

    >>> as_value(0.45).exact, as_value("1e-7").exact, as_value("1/20").exact
    (9/20, 1/10000000, 1/20)
    """
    found = operand(number, name, observed)
    if found is None and is_time(number):
        raise InputError(f"{name}, {number!s:.40}, {CHOOSE_A_UNIT}")
    if found is None:
        raise InputError(f"{name} must be a real number, not {type(number).__name__} {number!r:.60}")
    return found


def is_time(thing: object) -> bool:
    """Whether it is a duration, a date or an array of them. numpy passes a duration off as an integer."""
    kind = getattr(getattr(thing, "dtype", None), "kind", None)
    return kind in ("m", "M") or isinstance(thing, datetime.timedelta | datetime.date | datetime.time)


@read_foreign.register(float)
def _read_float(number: float, name: str, observed: bool) -> Value:
    return _from_float(float.__repr__(number), name, observed)


@read_foreign.register(str | Decimal)
def _read_text(number: str | Decimal, name: str, observed: bool) -> Value:
    return from_text(str(number), name)


@read_foreign.register(object)
def _read_by_protocol(number: object, name: str, observed: bool) -> Value | None:
    """The numbers of other libraries, numpy and mpmath among them."""
    if isinstance(number, bool) or is_time(number):
        return None
    if isinstance(number, numbers.Rational):
        return Exact(fmpq(int(number.numerator), int(number.denominator)))
    if hasattr(number, "_mpf_"):
        return from_binary(number._mpf_, name, observed)
    if isinstance(number, numbers.Real):  # numpy's other floats print their own shortest decimal
        return _from_float(str(number), name, observed)
    return None


def from_text(text: str, name: str = "the number") -> Value:
    """A decimal, a fraction or infinity. The text is matched, never evaluated."""
    if len(text) <= MAX_DIGITS and (plain := _DECIMAL.fullmatch(text)):
        return _from_decimal(*plain.groups(""))
    numerator, slash, denominator = text.strip().replace("\N{MINUS SIGN}", "-").partition("/")
    if not slash and (infinite := _INFINITE.fullmatch(numerator)):
        return Infinity(-1 if infinite[1] == "-" else 1)
    parts = [_DECIMAL.fullmatch(part.strip()) for part in ((numerator, denominator) if slash else (numerator,))]
    if len(text) > 10 * MAX_DIGITS or not all(parts):
        raise InputError(f"{name} must be a real number such as 0.05, 1e-7 or 1/20, not {text!r:.60}")
    values = [_from_decimal(*part.groups("")) for part in parts if part]
    return values[0] / values[1] if slash else values[0]


def _from_decimal(sign: str, integer: str, decimals: str, exponent: str) -> Value:
    mantissa = fmpz(integer + decimals)
    return _scaled(-mantissa if sign == "-" else mantissa, 10, int(exponent or 0) - len(decimals))


def _scaled(mantissa: fmpz | int, base: int, exponent: int) -> Value:
    if -40 < exponent <= 0:  # Python's short powers are quicker
        return Exact(fmpq(mantissa, base**-exponent))
    if abs(exponent) <= MAX_DIGITS or mantissa == 0:
        return Exact(mantissa * fmpq(base) ** (exponent if mantissa else 0))
    return Exact(mantissa) * Exact(base) ** exponent


def point_value(point: arb) -> Value:
    """A finite ball's midpoint. An exponent that is too large to multiply out stays a power."""
    mantissa, exponent = point.mid().man_exp()
    return _scaled(mantissa, 2, int(exponent))


def _from_float(text: str, name: str, observed: bool) -> Value:
    if len(text) > 15 and not observed and len(text.partition("e")[0].replace(".", "").strip("-0")) >= 15:
        number = float(text)
        simple = Fraction(number).limit_denominator(_SMALL_DENOMINATOR)
        close = abs(simple - Fraction(number)) <= 8 * math.ulp(number)
        if close and abs(number) < 1e6 and simple != Fraction(text):
            raise InputError(
                f"{name} has the float {text}, which is close to {simple} but not equal to it: "
                f"write Rational({simple.numerator}, {simple.denominator}), or '{text}' for that very decimal"
            )
    return Exact(fmpq(*Decimal(text).as_integer_ratio())) if text[-1].isdigit() else from_text(text, name)


def from_binary(parts: tuple[int, int, int, int], name: str, observed: bool) -> Value:
    """An `mpf` or sympy `Float`: as a float if it fits one, otherwise its exact binary value."""
    sign, mantissa, exponent, length = parts
    if not mantissa or (length <= 53 and exponent >= -1074 and exponent + length <= 1024):
        return _from_float(repr(to_float(parts)), name, observed)
    return _scaled(int(-mantissa if sign else mantissa), 2, exponent)
