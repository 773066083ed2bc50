"""Values as the cells of a table."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from flint import arb, fmpq, fmpz

from ..errors import ExactlikError, Undecided
from ..real import Exact, Region, Value, as_value
from ..real.digits import Figures, Mode, figures_of_ball, written_figures
from ..real.formatting import format_value
from ..real.precision import bits_for
from ..real.rounding import to_figures
from ..real.value import operand
from ..report.tables import Absent, Cell, Numeral, numeral_or_label
from ..validation import as_choice

StyleName = Literal["figures", "decimals", "fractions"]
STYLES = get_args(StyleName)
UNDECIDED, UNDEFINED = Absent("undecided"), Absent("undefined")
_OUTWARD: dict[str, Mode] = {"low": "floor", "lower": "floor", "high": "ceiling", "upper": "ceiling"}


def given_number(number: fmpq) -> int | Numeral:
    """A fraction with nothing lost: an int, a decimal that ends, or a ratio."""
    if number.q == 1 and number.height_bits() < 1000:
        return int(number.p)
    return _written_in_full(number.p, number.q)


@functools.lru_cache(256)  # a level recurs from row to row
def _written_in_full(numerator: fmpz, denominator: fmpz) -> Numeral:
    number, places = fmpq(numerator, denominator), denominator.bit_length()
    if (number * fmpq(10) ** places).q != 1 or number.q == 1:
        return Numeral(number)
    return Numeral(format_value(Exact(number), f".{places}f").rstrip("0"))


def given_cell(given: object) -> Cell:
    """An input, shown as the user gave it."""
    if type(given) is int and given.bit_length() < 1000:
        return given
    if isinstance(given, numbers.Integral) and not isinstance(given, bool):
        return given_number(fmpq(int(given)))
    if isinstance(given, Value):
        return given_number(given.number) if type(given) is Exact else str(given)
    return numeral_or_label(str(given))


def is_proved(result: object) -> bool:
    """Whether this is an exact number or a Value, which a float is not."""
    is_float = isinstance(result, float) or hasattr(result, "dtype") or type(result).__name__ == "mpf"
    return not is_float and not isinstance(result, str) and operand(result) is not None


def absent(error: ExactlikError) -> Absent:
    return UNDECIDED if isinstance(error, Undecided) else UNDEFINED


@dataclass(frozen=True)
class Style:
    """How results are rounded. With "fractions", a value not known to be one gets significant figures."""

    digits: int = 6
    style: str = "figures"
    outward: bool = False

    def __post_init__(self) -> None:
        as_choice(self.style, "style", STYLES)
        if (self.style, self.digits) != ("decimals", 0):
            bits_for(self.digits)

    def number(self, value: Value, name: str = "") -> Numeral:
        """Correctly rounded; on request outwards, if the column's name says that it is a limit."""
        if self.style == "fractions" and (fraction := value.rational()) is not None:
            return Numeral(fraction)
        mode = _OUTWARD.get(name.rpartition("_")[2], "nearest") if self.outward else "nearest"
        if self.style == "decimals":
            return Numeral(format_value(value, f".{self.digits}f", mode))
        return self._written(to_figures(value, self.digits, mode))

    def figures(self, ball: arb) -> Numeral | None:
        """The nearest significant figures, if an enclosure in hand settles them. Call it inside `working`."""
        rounded = figures_of_ball(ball, self.digits, "nearest", 10)
        return None if rounded is None else self._written(rounded)

    def _written(self, rounded: Figures) -> Numeral:
        return Numeral(written_figures(rounded, self.digits, keep_zeros=True) if rounded[0] else "0")

    def cell(self, name: str, result: object) -> Cell:
        if result is None:
            return None
        if isinstance(result, Region):
            return result.written(lambda end: self.number(end, _end_name(result, end)))
        if isinstance(result, numbers.Integral) or not is_proved(result):  # there are no digits to round
            return given_cell(result)
        return self.number(as_value(result), name)

    def cells(self, results: Mapping[str, object]) -> tuple[dict[str, Cell], ExactlikError | None]:
        """A cell for each result, and the first error. A failure in one cell does not lose the others."""
        row: dict[str, Cell] = {}
        errors = []
        for name, result in results.items():
            try:
                row[name] = self.cell(name, result)
            except ExactlikError as error:
                row[name] = absent(error)
                errors.append(error)
        return row, errors[0] if errors else None


def _end_name(region: Region, end: Value) -> str:
    piece = next(piece for piece in region.pieces if end is piece.low or end is piece.high)
    return "point" if piece.is_point else "low" if end is piece.low else "high"


def flattened(result: object, name: str = "") -> dict[str, object]:
    """What a function returned, as named columns. An interval becomes `low` and `high`."""
    parts: Iterable[tuple[object, object]]
    if isinstance(result, Region):
        if len(result.pieces) != 1:
            return {name or "set": result}
        parts = zip(("low", "high"), result.intervals[0])
    elif isinstance(result, Mapping):
        parts = result.items()
    elif all(isinstance(getattr(result, side, None), Value) for side in ("lower", "upper")):
        parts = [(side, getattr(result, side)) for side in ("lower", "upper")]
    elif isinstance(result, tuple | list):
        default = [f"{'' if name else 'value'}{k}" for k in range(1, len(result) + 1)]
        parts = zip(getattr(result, "_fields", default), result)
    else:
        return {name or "value": result}
    prefix = f"{name}_" if name else ""
    return {column: leaf for key, part in parts for column, leaf in flattened(part, f"{prefix}{key}").items()}
