"""The worksheets of an xlsx file."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from decimal import Decimal
from itertools import pairwise
from typing import TYPE_CHECKING

from ..errors import InputError
from ..real.waiting import with_progress
from ..report.tables import Numeral
from .sheet import Line, Share, Sheet, as_text, check_size

if TYPE_CHECKING:
    from openpyxl.cell.read_only import EmptyCell, ReadOnlyCell

_DAMAGE = (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, OSError, ValueError, TypeError, EOFError,
           AttributeError, RuntimeError)  # fmt: skip
_PERCENT_FORMAT = re.compile(r'([^"\\]|"[^"]*"|\\.)*%')  # a quoted % is only a label
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):\1(\d{1,7})"')
_FIXED_PLACES = re.compile(r"[#,0]+\.(0{1,30})(%|E[-+]0+)?")


def worksheets(content: bytes) -> list[Sheet]:
    import openpyxl

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_size(sum(part.file_size for part in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it skips
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            grids = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some writers record too small a size
                rows = enumerate(with_progress(sheet.iter_rows()), 1)
                grids[sheet.title] = [(number, list(map(_cell_text, row))) for number, row in rows if row]
                _fill_merged(grids[sheet.title], archive.read(sheet._worksheet_path))
    except _DAMAGE as error:
        raise InputError(f"cannot read the file as xlsx: {error}") from None
    return [Sheet(name, lines.__iter__) for name, lines in grids.items()]


def _cell_text(cell: ReadOnlyCell | EmptyCell) -> str:
    """A spreadsheet's number is a double: its shortest decimal, with any further zeros that its format shows."""
    if type(cell.value) not in (int, float):
        return as_text(cell.value)
    text = repr(cell.value)
    if match := _FIXED_PLACES.fullmatch(cell.number_format or ""):
        places, kind = len(match[1]), match[2] or ""
        shown = format(Decimal(text), f".{places}e" if "E" in kind else f".{places + 2 * len(kind)}f")
        text = shown if Decimal(shown) == Decimal(text) else text
    return Share(text) if _PERCENT_FORMAT.match(cell.number_format or "") else Numeral(text)


def _fill_merged(lines: list[Line], xml: bytes) -> None:
    """A cell merged down several rows, as pandas writes an index, holds for them all."""
    from openpyxl.utils import column_index_from_string

    numbers = [number for number, _ in lines]
    for letters, first, last in _MERGED_DOWN.findall(xml):  # openpyxl gives these only if it loads every cell
        place = column_index_from_string(letters.decode()) - 1
        merged = [cells for _, cells in lines[bisect_left(numbers, int(first)) : bisect_right(numbers, int(last))]]
        for above, below in pairwise(merged):
            below += [""] * (len(above) - len(below))
            below[place : place + 1] = above[place : place + 1]
