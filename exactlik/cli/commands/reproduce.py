"""`exactlik reproduce`: the papers' numbers beside ours."""

from __future__ import annotations

from argparse import Namespace

from ... import papers
from ...report.tables import Table, numeral_or_label
from ..output import (
    SUCCESS,
    WRONG,
    chosen_format,
    emit,
    emit_table,
    tell,
)


def run(options: Namespace) -> int:
    format = chosen_format(options)
    rows = papers.reproduce(options.paper, options.digits)
    for path in papers.write_figures(options.figures, options.paper) if options.figures else ():
        tell(f"wrote {path}")
    if format == "text":
        emit(options, papers.as_text(rows))
    else:
        numbers = ("printed", "computed", "exact")
        cells = [row | {name: row[name] and numeral_or_label(row[name]) for name in numbers} for row in rows]
        emit_table(options, format, Table(cells))
    return WRONG if any(row["status"] == "differs" and not row["known_misprint"] for row in rows) else SUCCESS
