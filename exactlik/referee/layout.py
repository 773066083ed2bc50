"""Finding a quantity's columns in a file, and its rows under them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from ..errors import InputError
from ..limits import MAX_ROWS
from ..real import Value, as_value
from ..report.tables import Numeral
from .claims import decimal_mark, plain_number
from .inputs import read_input
from .printed import with_bounds_joined
from .quantity import Input, Inputs, Quantity, simplified
from .sheet import Line, Sheet
from .vector_format import VECTORS_FORMAT, check_vectors_version

_LINES_BEFORE_HEADER = 200
NUMBER_START = re.compile(r"[-+]?[.,]?\d")
_LEVEL = re.compile(r"(?<![\d.])([5-9]\d(?:\.\d{1,9})?)\s?%")
_VAGUE = {"statistic", "parameter", "method"}  # R's words, which give way to any other name for the column
_OF_VECTORS = {"format", "version", "quantity", "case", "note"}
TOTALS = {"total", "totals", "grand total", "sum"}


class Record(NamedTuple):
    """One row of a file: the text under each known column, or what is wrong with its shape."""

    number: int
    cells: dict[str, str]
    damage: str | None = None


class Layout(NamedTuple):
    records: list[Record]
    headers: dict[str, str]  # the file's own name for each column
    mark: str | None
    notes: list[str]
    is_vectors: bool = False


class Header(NamedTuple):
    sheet: Sheet
    number: int
    cells: list[str]
    places: dict[str, list[int]]  # where each known column is
    tops_numbers: bool  # a title may name the columns too, but has no numbers under it

    @property
    def title(self) -> str:
        return f"the header in row {self.number}" if self.number else "the table"


def _places(quantity: Quantity, cells: list[str], renamed: Mapping[str, str]) -> dict[str, list[int]]:
    """The positions that could hold each column. Its own name beats an alias."""
    ranked: dict[str, dict[int, list[int]]] = {}
    for place, cell in enumerate(cells):
        chosen = [name for name, header in renamed.items() if header.strip() == cell]
        column = quantity.column(chosen[0] if chosen else cell) or quantity.complemented(cell)
        if column and (chosen or column.name not in renamed):
            # R heads its row names "X" when it reads them back, so that is no better than an alias.
            spelled = simplified(cell) == simplified(column.name) and (place, cell) != (0, "X")
            rank = 0 if chosen or cell == column.name else 1 if spelled else 2
            rank = 3 if not chosen and simplified(cell) in _VAGUE else rank
            ranked.setdefault(column.name, {}).setdefault(rank, []).append(place)
    return {name: ranks[min(ranks)] for name, ranks in ranked.items()}


def opening_rows(sheet: Sheet) -> Iterator[tuple[Line, list[str]]]:
    """The first rows that are not blank, each with the cells of the next."""
    lines: list[Line] = []
    with suppress(InputError):  # damage further down is reported when the rows are read
        lines.extend(line for line in islice(sheet.lines(), _LINES_BEFORE_HEADER) if any(line[1]))
    return ((line, below) for line, (_, below) in pairwise([*lines, (0, [])]))


def _candidates(quantity: Quantity, sheet: Sheet, renamed: Mapping[str, str]) -> Iterator[Header]:
    """The rows, among the first of a sheet, that name any column."""
    for (number, cells), below in opening_rows(sheet):
        if places := _places(quantity, cells, renamed):
            yield Header(sheet, number, cells, places, sum(bool(NUMBER_START.match(cell)) for cell in below) > 1)


def _header(quantity: Quantity, found: Sequence[Sheet], renamed: Mapping[str, str]) -> Header:
    """The row that names the most columns."""
    candidates = [row for sheet in found for row in _candidates(quantity, sheet, renamed)]
    if not candidates:
        names = ", ".join(column.name for column in quantity.columns)
        raise InputError(f"no row of the file is a header for {quantity.name}, whose columns are {names}")
    best = max(candidates, key=lambda row: (len(row.places), row.tops_numbers))
    _check_alone(quantity, best, candidates)
    for name, places in best.places.items():
        if len(places) > 1:
            both = " and ".join(f"{best.cells[place]!r} (column {place + 1})" for place in places)
            raise InputError(f"in {best.title}, {both} could each be {name}; use --column {name}=HEADER")
    return best


def _check_alone(quantity: Quantity, best: Header, candidates: Sequence[Header]) -> None:
    """Refuses a second table, whose rows would be left out or read under the wrong header."""
    results = {result.name for result in quantity.results}
    rivals = [row for row in candidates if len(row.places) > 1 and results & row.places.keys()]
    if len(tables := dict.fromkeys(row.sheet.name for row in rivals)) > 1:
        raise InputError(f"the file has several tables, {', '.join(map(repr, tables))}; choose one with --sheet")
    needed = {column.name for column in quantity.inputs if column.default is None} & best.places.keys()
    for row in rivals:
        if row.sheet is best.sheet and row.tops_numbers and needed <= row.places.keys() and row.places != best.places:
            first, second = sorted([row.number, best.number])
            raise InputError(f"rows {first} and {second} are headers with different columns; save each table by itself")


def _check_columns(quantity: Quantity, header: Header, fixed: Inputs, only: Sequence[str]) -> list[str]:
    """Refuses a file that lacks a column, and says what is assumed where one may be left out."""
    present, notes = header.places.keys(), []
    heading = f"{header.title} has {', '.join(filter(None, header.cells)):.200}"
    for column in quantity.inputs:
        name = column.name
        if name in present and name in fixed:
            raise InputError(f"{name} is both a column of the file and a setting; give only one")
        if name not in present and name not in fixed and name not in quantity.optional:
            if column.is_needed:
                raise InputError(
                    f"the column {name} is missing: {heading}. "
                    f"Name it with --column {name}=HEADER, or set it, as in {name}={column.default or '...'}"
                )
            notes.append(f"The file has no column {name}, so {name} = {column.default} was used.")
    results = [result.name for result in quantity.results]
    missing = [name for name in only or results if name not in present and (only or name not in quantity.optional)]
    if missing and (only or quantity.is_interval or present.isdisjoint(results)):
        raise InputError(
            f"the column {missing[0]} is missing: {heading}. Name it with --column {missing[0]}=HEADER"
            + (", or check the other limit with --only" if quantity.is_interval and len(missing) == 1 else "")
        )
    return notes + [f"The file has no column {name}, so that was not checked." for name in missing]


def check_level(heading: str, side: int, alpha: Value, setting: str) -> None:
    """Refuses a limit whose heading names another level, as "Lower 90%" does. An upper one may name its percentile."""
    if side and (named := _LEVEL.search(heading)):
        outside = 1 - as_value(named[1]) / 100
        if outside != alpha and not (side > 0 and 2 * outside == alpha):
            raise InputError(f"the column {heading!r:.60} is not at alpha = {alpha:g}; give {setting}{outside:g}")


def rows_under(header: Header) -> Iterator[Line]:
    """The rows under the header, without blank rows, comments, rules and repeats of the header."""
    for number, cells in header.sheet.lines():
        joined = "".join(cells)
        # A full row is never a comment, as its label may start with "#".
        comment = joined[:1] == "#" and (joined in cells or (header.sheet.delimiter and len(cells) < len(header.cells)))
        if number > header.number and joined.strip("-=:_` ") and not comment and cells != header.cells:
            is_printed = header.sheet.delimiter == " "
            yield number, with_bounds_joined(cells, header.places.get("side", [])) if is_printed else cells


def has_row_names(header: Header) -> bool:
    """R's write.table starts each row with a distinct name, and gives that column no header."""
    names: set[str] = set()
    last_is_used = False
    for _, cells in rows_under(header):
        if len(cells) != len(header.cells) + 1 or cells[0] in names or not cells[0]:
            return False
        names.add(cells[0])
        last_is_used |= bool(cells[-1])
    return last_is_used


def _check_stamp(quantity: Quantity, cells: list[str]) -> None:
    """A row of vectors starts with the format, its version and the quantity."""
    if cells[0] == VECTORS_FORMAT and len(cells) > 2:
        check_vectors_version(cells[1])
        if cells[2] != quantity.name:
            raise InputError(f"these vectors are for {cells[2]:.40}, not {quantity.name}")


def _records(quantity: Quantity, header: Header, lines: Sequence[Line], shift: int) -> Iterator[Record]:
    places = {name: at + shift for name, (at,) in header.places.items()}
    width, reach = len(header.cells) + shift, max(places.values()) + 1
    while not header.cells[width - shift - 1]:
        width -= 1
    for number, cells in lines:
        extra = any(cells[len(header.cells) + shift :])
        _check_stamp(quantity, cells)
        if header.sheet.delimiter and (extra or len(cells) < reach):
            hint = "; a decimal comma needs quotes, or semicolons between cells" if extra else ""
            yield Record(number, {}, f"the header has {width} cells, but this row has {len(cells)}{hint}")
        else:
            yield Record(number, {name: cells[at] if at < len(cells) else "" for name, at in places.items()})


def _mark(quantity: Quantity, records: Sequence[Record], delimiter: str | None) -> str | None:
    """The decimal mark of the cells that are text, unless they leave it open or disagree."""
    counts = {column.name for column in quantity.inputs if column.is_count}
    cells = {cell for record in records for cell in record.cells.items() if not isinstance(cell[1], Numeral)}
    marks = {decimal_mark(text, name in counts) for name, text in cells} - {None}
    if not marks and delimiter in (",", None) and not any("," in text for _, text in cells):
        return "."
    return marks.pop() if len(marks) == 1 else None


def _ends_with_totals(quantity: Quantity, records: Sequence[Record], cells: list[str], mark: str | None) -> bool:
    """Whether the last row, which has these cells, only adds up the others. One that pools their data has results."""
    *above, last = records
    says_total = not last.damage and any(cell.strip(":").casefold() in TOTALS for cell in cells)

    def is_sum(name: str) -> bool:
        *parts, total = (float(plain_number(record.cells.get(name, ""), mark or ".")) for record in records)
        return math.isclose(sum(parts), total, rel_tol=1e-3)

    filled = [result.name for result in quantity.results if last.cells.get(result.name, "").strip("-")]
    with suppress(ValueError):
        return says_total and len(above) > 1 and all(map(is_sum, filled))
    return False


def chosen_sheets(found: Sequence[Sheet], name: str | None) -> Sequence[Sheet]:
    if name is None:
        return found
    if chosen := [sheet for sheet in found if sheet.name == name]:
        return chosen
    names = ", ".join(repr(sheet.name) for sheet in found if sheet.name)
    raise InputError(f"the file has no sheet {name!r}" + (f", only {names}" if names else ""))


def _notes_on_columns(headers: Mapping[str, str], records: Sequence[Record]) -> Iterator[str]:
    """Which columns went by another name, and which are empty."""
    if others := [f"{given!r} as {name}" for name, given in headers.items() if simplified(given) != simplified(name)]:
        yield f"Read {', '.join(others)}."
    for name in headers:
        if not any(record.cells.get(name) for record in records):
            yield f"The column {name} is empty. So is a formula whose result was never saved."


def _titles(quantity: Quantity, header: Header, shift: int) -> set[str]:
    """The optional choices whose column only has a title in it, as R's `method` has "Exact binomial test"."""
    found = set()
    for name in quantity.optional & header.places.keys():
        (at,), column = header.places[name], quantity.column(name)
        if isinstance(column, Input) and column.choices and simplified(header.cells[at]) in _VAGUE:
            words = {cells[at + shift] for _, cells in rows_under(header) if at + shift < len(cells)}
            if not any(_is_choice(column, word) for word in words):
                found.add(name)
    return found


def _is_choice(column: Input, word: str) -> bool:
    with suppress(InputError):
        return bool(read_input(column, word))
    return False


def _unchecked(header: Header, shift: int, own: set[str]) -> list[str]:
    """The columns that are not read. A first one with no header holds the rows' names."""
    read = {at for (at,) in header.places.values()}
    others = [(at, cell) for at, cell in enumerate(header.cells) if at not in read and cell not in own]
    blank = {at for at, cell in others if not cell and at > 0}
    rows = rows_under(header) if blank else ()
    filled = {at for _, cells in rows for at in blank if any(cells[at + shift : at + shift + 1])}
    return [f"{cell!r:.60}" if cell else f"column {at + shift + 1}" for at, cell in others if cell or at in filled]


def read_layout(
    found: Sequence[Sheet],
    quantity: Quantity,
    fixed: Inputs,
    columns: Mapping[str, str],
    only: Sequence[str],
    sheet: str | None,
) -> Layout:
    """The rows of a file or a data frame. `columns` gives the header for any column that goes by another name."""
    core, quantity = quantity, quantity.widened
    header = _header(quantity, chosen_sheets(found, sheet), columns)
    if absent := [given for name, given in columns.items() if name not in header.places]:
        raise InputError(f"{header.title} has no column {absent[0]!r}")
    shift = 1 if header.sheet.delimiter and has_row_names(header) else 0
    unwanted = {result.name for result in quantity.results if only and result.name not in only}
    used = {column.name for part in core.parts(header.places.keys() - unwanted) for column in part.columns}
    unwanted |= (quantity.optional - used) | _titles(quantity, header, shift)
    header = header._replace(places={name: at for name, at in header.places.items() if name not in unwanted})
    notes = _check_columns(quantity, header, fixed, only)
    if shift:
        notes.append("The first cell of each row has no header, and was taken as the row's name.")
    lines = list(islice(rows_under(header), MAX_ROWS + 1))
    records = list(_records(quantity, header, lines, shift))
    if not 0 < len(records) <= MAX_ROWS:
        raise InputError(f"the file has {f'over {MAX_ROWS:,}' if records else 'no'} rows under its header")
    headers = {name: header.cells[at] for name, (at,) in header.places.items()}
    notes += _notes_on_columns(headers, records)
    mark = _mark(quantity, records, header.sheet.delimiter)
    if _ends_with_totals(quantity, records, lines[-1][1], mark):
        notes.append(f"Row {records.pop().number} holds the totals of the columns, and was left out.")
    is_vectors = lines[0][1][0] == VECTORS_FORMAT
    if unchecked := _unchecked(header, shift, _OF_VECTORS if is_vectors else set()):
        notes.append(f"Not checked: {', '.join(unchecked)}.")
    return Layout(records, headers, mark, notes, is_vectors)
