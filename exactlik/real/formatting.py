"""Values as text: format specifications, and a display that never fails."""

from __future__ import annotations

import re
from contextlib import suppress

import sympy
from flint import fmpq, fmpz
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from ..errors import ExactlikError, InputError, Undecided
from ..escapes import escape_latex
from .base import Real
from .digits import Mode, written_figures, written_places
from .precision import DEFAULT_BUDGET, OutOfTime, at_most, budget, current_budget
from .proving import undecided
from .rounding import to_figures, to_places

DISPLAY_DIGITS = 6
DISPLAY_SECONDS = 10
_LONGEST_FORM = 200
_QUICK = (sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.atan, sympy.erf, sympy.erfc, sympy.gamma)
_SPEC = re.compile(
    r"(?P<align>.?[<>^=])?(?P<sign>[-+ ])?(?P<all>#)?(?P<zero>0)?(?P<width>\d+)?"
    r"(?P<group>[,_])?(?:\.(?P<digits>\d+))?(?P<kind>[eEfFgG%])?",
    re.DOTALL,
)


def format_value(value: Real, spec: str, mode: Mode = "nearest") -> str:
    """Python's format specification for floats, with every digit proved."""
    match = _SPEC.fullmatch(spec)
    if match is None:
        raise InputError(f"{spec!r} is not a format for a real number; try '.6f', '.6e' or '.6g'")
    align, sign, keep_zeros, zero, width, group, digits, kind = match.groups("")
    if not (kind or digits):
        text = with_fraction(value)
    else:
        text = _number(value, kind or "g", int(digits or 6), mode, bool(keep_zeros))
    return _laid_out(text, align, sign, zero, width, group) if sign or width or group else text


def _laid_out(text: str, align: str, sign: str, zero: str, width: str, group: str) -> str:
    """The text with the sign, grouping and padding that these fields of a format specification ask for."""
    prefix, text = ("-", text[1:]) if text.startswith("-") else (sign.strip("-"), text)
    fill, align = align[:-1] or zero or " ", (align or ("=" if zero else ">"))[-1]
    room = int(width or 0) - len(prefix)
    if group and (integer := re.match(r"\d+", text)):
        rest = text[integer.end() :]
        places = room - len(rest) if fill + align == "0=" else 0  # padding zeros are grouped too
        text = re.sub(r"(?<=\d)(?=(\d{3})+$)", group, integer[0].zfill(places - (places - 1) // 4)) + rest
    return prefix + text.rjust(room, fill) if align == "=" else format(prefix + text, fill + align + width)


def _number(value: Real, kind: str, digits: int, mode: Mode, keep_zeros: bool) -> str:
    if kind.isupper():
        return _number(value, kind.lower(), digits, mode, keep_zeros).upper()
    if kind == "%":
        return _number(value * 100, "f", digits, mode, keep_zeros) + "%"
    if kind == "f":
        try:
            return written_places(to_places(value, digits, mode), digits)
        except InputError:
            if value.free_symbols or not value.is_infinite():
                raise
    figures = digits + 1 if kind == "e" else max(digits, 1)
    return written_figures(to_figures(value, figures, mode), figures, kind, keep_zeros)


def decimal(value: Real, latex: bool = False) -> str:
    """Six proved digits, the formula if symbols are free, or why there are none. It is brief unless a budget is set."""
    seconds = DISPLAY_SECONDS if current_budget() is DEFAULT_BUDGET else current_budget().seconds
    try:
        with budget(seconds), at_most(seconds):
            if value.free_symbols:
                exact = value.exact
                return "<no closed form>" if exact is None else expression_text(exact, latex)
            text = _number(value, "g", DISPLAY_DIGITS, "nearest", keep_zeros=False)
            if text.lstrip("-").isdigit() and short_fraction(value) != int(text):  # it must not pass for a whole number
                text = _number(value, "g", DISPLAY_DIGITS, "nearest", keep_zeros=True)
    except ExactlikError as error:
        if isinstance(error, OutOfTime) and not (latex or value.free_symbols):
            with suppress(ExactlikError):
                error = undecided(value, f"{DISPLAY_DIGITS} significant digits", error)
        text = "undecided" if isinstance(error, Undecided) else "undefined"
        return rf"\text{{{text}}}" if latex else f"<{text}: {error}>"
    if not latex:
        return text
    return re.sub(r"e([-+]\d+)", lambda power: rf" \times 10^{{{int(power[1])}}}", text).replace("inf", r"\infty")


def short_fraction(value: Real) -> fmpq | None:
    """The value as a fraction, if that is quickly found and short enough to read."""
    try:
        with at_most(1):
            fraction = value.rational()
    except ExactlikError:
        return None
    return fraction if fraction is not None and fraction.height_bits() <= 64 else None


def with_fraction(value: Real, latex: bool = False) -> str:
    """A short fraction with its decimal, or the decimal alone."""
    text = decimal(value, latex)
    fraction = None if "<" in text else short_fraction(value)
    if fraction is None:
        return text
    if fraction.q == 1:
        return str(fraction)
    return rf"\frac{{{fraction.p}}}{{{fraction.q}}} \approx {text}" if latex else f"{fraction} ({text})"


def typeset(value: Real) -> str:
    """LaTeX for the closed form, where it is quickly found and short enough to read, or else for six digits."""
    with suppress(ExactlikError), at_most(1):
        exact = None if value.free_symbols else value.exact
        if exact is not None and len(text := expression_text(exact, latex=True)) <= _LONGEST_FORM:
            return text
    return decimal(value, latex=True)


class _TextPrinter(StrPrinter):
    def _print_Rational(self, number: sympy.Rational) -> str:
        return str(fmpq(number.p, number.q))

    _print_Integer = _print_Rational


class _LatexPrinter(LatexPrinter):
    def _print_Piecewise(self, cases: sympy.Piecewise, exp: str | None = None) -> str:
        """sympy's own fails on a power that was left unevaluated."""
        written = str(super()._print_Piecewise(cases))
        return written if exp is None else rf"\left({written}\right)^{{{exp}}}"

    def _print_Rational(self, number: sympy.Rational) -> str:
        sign, numerator, denominator = "-" if number.p < 0 else "", fmpz(abs(number.p)), fmpz(number.q)
        return sign + (str(numerator) if denominator == 1 else rf"\frac{{{numerator}}}{{{denominator}}}")

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", symbol.name):
            return str(super()._print_Symbol(symbol, style))
        return rf"\text{{{escape_latex(symbol.name)}}}"


def expression_text(expression: sympy.Basic, latex: bool = False) -> str:
    """sympy's text or LaTeX, also for integers past Python's 4300-digit limit, with odd names escaped."""
    # sympy orders terms by their numerical values, which can stall on a special function.
    plain = all(not call.is_number or call.func in _QUICK for call in expression.atoms(sympy.Function))
    return str((_LatexPrinter if latex else _TextPrinter)({} if plain else {"order": "none"}).doprint(expression))
