"""`exactlik list`: the named quantities. It loads neither sympy nor flint."""

from __future__ import annotations

from argparse import Namespace
from itertools import groupby

from ...referee.catalogue import is_named, lookup, quantities
from ...report.tables import wrapped
from ..output import (
    SUCCESS,
    chosen_format,
    emit,
    emit_table,
)


def run(options: Namespace) -> int:
    format, listing = chosen_format(options), quantities(options.quantity)
    if format != "text":
        emit_table(options, format, listing)
    elif options.quantity and is_named(options.quantity):
        quantity = lookup(options.quantity)
        width = max(len(column.name) for column in (*quantity.columns, *quantity.options)) + 2
        entries = [
            f"{row['column']:{width}}{row['meaning']} ({row['values']}"
            + (f"; default {row['default']})" if row["default"] else ")")
            for row in listing
        ]
        if beside := [result.name for companion in quantity.companions for result in companion.results]:
            entries += ["", f"verify also judges these, if a file has them: {', '.join(beside)}"]
        emit(options, "\n".join([f"{quantity.name}: {quantity.meaning}", "", *(wrapped(e, width) for e in entries)]))
    else:
        width = max(len(str(row["quantity"])) for row in listing) + 2
        entry = "{quantity:{width}}{meaning}\n    {inputs} -> {results}"
        groups = [
            "\n".join([str(topic).upper(), *[entry.format(**row, width=width) for row in rows]])
            for topic, rows in groupby(listing, key=lambda row: row["topic"])
        ]
        emit(options, "\n\n".join(groups))
    return SUCCESS
