"""Opening a file of results: telling its format, and splitting delimited text."""

from __future__ import annotations

import csv
import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import chardet

from ..errors import InputError
from ..limits import MAX_FILE_BYTES
from .json_files import json_sheets
from .printed import unwrapped
from .sheet import Line, Sheet, check_size
from .xlsx_files import worksheets

_DELIMITERS = ",;\t| "
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman")
_PACKED = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"PAR1", b"ARROW1")  # gzip (and so R's rds), bzip2, xz, Parquet, Feather


def sheets(path: str | os.PathLike[str]) -> list[Sheet]:
    """The grids that a file might hold: one for each worksheet, JSON list or delimiter. "-" is stdin."""
    if path == "-" and sys.stdin is None:
        raise InputError("cannot read standard input: it is closed")
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    check_size(len(content))
    if content.startswith(b"PK\x03\x04"):
        return worksheets(content)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old or encrypted Excel file; save it as xlsx or CSV")
    if content.startswith(_PACKED):
        raise InputError(f"{path} is compressed or binary; save it as CSV, TSV, JSON or xlsx")

    encoding = chardet.detect(content, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{path} is not a CSV, TSV, JSON or xlsx file")
    text = content.decode(encoding, errors="replace").lstrip("\ufeff").replace("\0", "")
    if not text.strip():
        raise InputError(f"{path} is empty")
    if Path(path).suffix.lower() in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\{\s*"|\[\s*[\[{])', text):
        return json_sheets(text)
    return [Sheet("", _splitter(unwrapped(text) if each == " " else text, each), each) for each in _DELIMITERS]


def _splitter(text: str, delimiter: str) -> Callable[[], Iterator[Line]]:
    def holds_rows(cell: str) -> bool:
        return "\n" in cell and cell.count(delimiter) >= 2 * cell.count("\n") + 2

    def lines() -> Iterator[Line]:
        source = io.StringIO(text, newline=None)
        reader = csv.reader(
            map(str.strip, source) if delimiter == " " else source, delimiter=delimiter, skipinitialspace=True
        )
        start = 1
        try:
            for cells in reader:
                if "\n" in "".join(cells) and any(map(holds_rows, cells)):
                    raise InputError(f"row {start}: a quotation mark is not closed, and swallows later rows")
                yield start, list(map(str.strip, cells))
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"row {start}: {error}") from None

    return lines
