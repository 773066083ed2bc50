"""What another program says that a number is: read from its text, or taken exactly from an object."""

from __future__ import annotations

import functools
import math
import numbers
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from ..errors import InputError
from ..real import INFINITY, Exact, Value, as_value
from ..real.inputs import from_text
from ..report.tables import Numeral

DOUBLE_FIGURES = 17
_MOST_PLACES = 15  # that anyone rounds to
_MANY_FIGURES = 10  # a column with numbers this long was not rounded for a reader
_LONG_INPUT, _MOST_DENOMINATOR = 12, 10_000  # R drops trailing zeros, so its 15 figures may look fewer
_ONE_FIGURE = re.compile(r"[-+]?[1-9]0*(\.0)?")  # as 2, 2.0 and 200 are
_NOT_NUMBERS = re.compile(
    r"[-+]?(s?nan.*|na|na_\w+_|n/a|<na>|none|null|nil|missing|undefined|#[a-z/0]+[!?]?|err:\d+|[-.\u2013\u2014])?"
)
_DECIMAL = re.compile(r"[-+]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([-+]?\d{1,17}))?", re.ASCII)
_EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_MARK = re.compile(r"[.,](?=\d)")
_GROUPED = {
    separator: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{separator}\d{{3}})+(\{mark}\d*)?")
    for separator, mark in (".,", ",.")
}
_SPACED_GROUP = re.compile(r"(?<=\d)[ _'\u00a0\u2009\u202f\u2019](?=\d{3}(?!\d))")
_TIMES_TEN = re.compile(r"(?<=[\d.])(?:[df]|\s*[x\u00d7*]\s*10\^|\*\^)\{?([-+]?\d+)\}?$")
_BOUND = re.compile(r"([<>]=?)?\s*(.*)", re.DOTALL)
_SYMBOLS = str.maketrans({"\N{MINUS SIGN}": "-", "\N{INFINITY}": "inf", "\u2264": "<=", "\u2265": ">="})
_SYMBOLS |= {full_width: chr(full_width - 0xFEE0) for full_width in range(0xFF01, 0xFF5F)}


class Claim(NamedTuple):
    """`value` is None for NaN and the like. It would be a correct rounding of anything from
    `value - inner` to `value + outer`, where "outer" is the side away from zero."""

    text: str
    value: Value | None
    figures: int = DOUBLE_FIGURES
    inner: Value | None = None
    outer: Value | None = None
    bound: str = ""  # the sign in "< 0.001" or ">= 0.999"
    is_double: bool = False
    is_rounded: bool = False  # whether it is a decimal, which stands for a rounding
    stands_for_itself: bool = False  # whether it is a decimal too short to be taken for one


def is_not_a_number(text: str) -> bool:
    return bool(_NOT_NUMBERS.fullmatch(text.casefold()))


def decimal_mark(text: str, is_count: bool) -> str | None:
    """What a cell shows the file's decimal mark to be, if anything."""
    if not (marks := _MARK.findall(text)):
        return None
    if (either := _EITHER_MARK.fullmatch(text)) and (not is_count or text.endswith("000")):
        return None
    only_groups = either or (len(marks) > 1 and marks[0] == marks[-1])
    return {".": ",", ",": "."}[marks[0]] if only_groups else marks[-1]


def _as_it_stands(text: str, mark: str | None) -> re.Match[str] | None:
    """The parts of a decimal that needs no rewriting, as nearly all do."""
    return _DECIMAL.fullmatch(text) if mark == "." or not _EITHER_MARK.fullmatch(text) else None


def plain_number(text: str, mark: str | None) -> str:
    """The number with a decimal point, no grouping and an `e` exponent. Never guesses at 1,234 or 1.234.

    >>> [plain_number(text, ",") for text in ("0,05", "10.089", "1 000", "2,5%", "1,5D-3")]
    ['0.05', '10089', '1000', '2.5e-2', '1.5e-3']
    """
    if _as_it_stands(text, mark):
        return text
    text = _TIMES_TEN.sub(r"e\1", _SPACED_GROUP.sub("", text.casefold().translate(_SYMBOLS)))
    if percent := text.endswith("%"):
        text = text[:-1].rstrip()
    if _EITHER_MARK.fullmatch(text):
        if mark is None:
            raise InputError(f"{text} could be a decimal or have a thousands separator; give --decimal . or ,")
        text = text if mark in text else text[:-4] + text[-3:]
    else:
        for separator, grouped in _GROUPED.items():
            text = text.replace(separator, "") if grouped.fullmatch(text) else text
    text = text.replace(",", ".").replace("//", "/")  # Julia writes 1//20
    if percent and (match := _DECIMAL.fullmatch(text)):
        return f"{text.partition('e')[0]}e{int(match[3] or 0) - 2}"
    return f"{text}%" if percent else text


def written_claim(text: str, mark: str | None = ".", ones_are_rounded: bool = False) -> Claim:
    """A decimal claims to be rounded at its last digit. A fraction, 0 and 0.0 claim to be exact.

    So do 1 and 1.0, which is how programs write a chance that they have capped, unless `ones_are_rounded`.
    """
    sign, plain, match = "", text, _as_it_stands(text, mark)
    if not match:
        if is_not_a_number(text):
            return Claim(text, None)
        sign, rest = _BOUND.findall(text.translate(_SYMBOLS))[0]
        match = _DECIMAL.fullmatch(plain := plain_number(rest, mark))
    try:
        value = from_text(plain)
    except InputError:
        raise InputError(f"{text!r:.40} is not a number") from None
    if sign or not match:
        return Claim(text, value, bound=sign)
    integer_part, decimals, exponent = match.groups("")
    figures = (integer_part + decimals).lstrip("0")
    last, is_scientific = int(exponent or 0) - len(decimals), bool(exponent) and "%" not in text
    if not figures and (len(decimals) < 2 or is_scientific):
        return Claim(text, value)
    if (figures, last) in (("1", 0), ("10", -1)) and not plain.startswith("-") and not ones_are_rounded:
        return Claim(text, value, stands_for_itself=True)
    # In 1.0e-3 the digits are significant figures, and just below a power of ten those are ten times finer.
    # But 1e-04 is only how R and Python spell 0.0001.
    finer = is_scientific and figures.rstrip("0") == "1" and not (figures == "1" and -_MOST_PLACES <= last < 0)
    inner, outer = _half_unit(last - 1 if finer else last), _half_unit(last)
    return Claim(text, value, len(figures), inner, outer, is_rounded=True)


class Precision(NamedTuple):
    """What the numbers of a column show about the rounding of each."""

    figures: int = 0  # the most that any has
    places: int | None = None  # the decimal places of the long numbers, if all have the same

    @classmethod
    def of(cls, texts: Iterable[str], mark: str | None) -> Precision:
        shapes = {shape for text in texts if (shape := _shape(text, mark))}
        places = {places for figures, places in shapes if figures >= _MANY_FIGURES}
        return cls(max((figures for figures, _ in shapes), default=0), places.pop() if len(places) == 1 else None)

    def applied(self, claim: Claim, mark: str | None) -> Claim:
        """Nobody rounds to one figure beside numbers of ten, unless to the same fixed number of places."""
        if self.figures < _MANY_FIGURES or not claim.is_rounded or claim.figures > DOUBLE_FIGURES:
            return claim
        plain = plain_number(claim.text, mark)
        is_short = claim.figures == 1 or _ONE_FIGURE.fullmatch(plain)
        if not is_short or (self.places and _shape(plain, ".") == (claim.figures, self.places)):
            return claim
        return Claim(claim.text, claim.value, stands_for_itself=True)


def _match(text: str, mark: str | None) -> re.Match[str] | None:
    mark = "." if isinstance(text, Numeral) else mark
    try:
        return _as_it_stands(text, mark) or _DECIMAL.fullmatch(plain_number(text, mark))
    except InputError:
        return None


def _shape(text: str, mark: str | None) -> tuple[int, int | None] | None:
    """A decimal's significant figures, and its decimal places unless it has an exponent."""
    if not (match := _match(text, mark)):
        return None
    integer_part, decimals, exponent = match.groups("")
    return len((integer_part + decimals).lstrip("0")), None if exponent else len(decimals)


def fraction_meant(text: str, mark: str | None) -> str | None:
    """The simple fraction that a program wrote as this decimal, to the 15 to 17 figures of a double.

    >>> [fraction_meant(text, ".") for text in ("0.333333333333333", "0.6666666666666666", "0.3333", "0.25")]
    ['1/3', '2/3', None, None]
    """
    if len(text) < _LONG_INPUT or not (shape := _shape(text, mark)) or not _LONG_INPUT <= shape[0] <= DOUBLE_FIGURES:
        return None
    written = Decimal(plain_number(text, "." if isinstance(text, Numeral) else mark))
    if abs(written.adjusted()) > DOUBLE_FIGURES:
        return None
    number, half_unit = Fraction(written), 5 * Fraction(10) ** (written.adjusted() - 15)
    simple = number.limit_denominator(_MOST_DENOMINATOR)
    return str(simple) if 0 < abs(simple - number) <= half_unit else None


@functools.lru_cache(256)
def _half_unit(place: int) -> Value:
    return as_value(f"5e{place - 1}")


@functools.cache
def _half_gap(gap: float) -> Value:
    return exact_double(gap) / 2


def exact_double(number: float) -> Value:
    return INFINITY * (1 if number > 0 else -1) if math.isinf(number) else Exact(fmpq(*number.as_integer_ratio()))


def returned_claim(number: object) -> Claim:
    """What a function returned. A double claims only to be the nearest double."""
    if hasattr(number, "dtype") and hasattr(number, "item") and getattr(number, "size", 0) == 1:
        number = number.item()
    if number is None or isinstance(number, str):
        return written_claim(str(number).strip())
    if isinstance(number, complex):  # such as a root of a number that should not have been negative
        return Claim(repr(number), None) if number.imag else returned_claim(number.real)
    if isinstance(number, float):
        if math.isnan(number):
            return Claim("nan", None)
        if math.isinf(number):
            return Claim(repr(number), exact_double(number), is_double=True)
        below = abs(number) - math.nextafter(abs(number), 0) or math.ulp(0.0)
        inner, outer = _half_gap(below), _half_gap(math.ulp(number))
        return Claim(repr(number), exact_double(number), DOUBLE_FIGURES, inner, outer, is_double=True)
    if isinstance(number, Decimal) or hasattr(number, "_mpf_"):
        if is_not_a_number(str(number)):
            return Claim("nan", None)
        return Claim(str(number), as_value(number, observed=True), max(DOUBLE_FIGURES, len(str(number))))
    if isinstance(number, numbers.Real) and not isinstance(number, numbers.Rational):  # numpy's long double
        return returned_claim(float(number))
    value = as_value(number, "what the function returns", observed=True)
    return Claim(str(number) if type(number) is int else f"{value:.17g}", value)
