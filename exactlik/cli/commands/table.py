"""`exactlik table`: a named quantity over a grid."""

from __future__ import annotations

from argparse import Namespace

from ...referee.catalogue import lookup
from ...referee.sweeps import table
from ...report.tables import Table
from ..options import read_pairs, row_options
from ..output import (
    chosen_format,
    emit_table,
    status_of,
    tell,
)


def run(options: Namespace) -> int:
    format, quantity = chosen_format(options), lookup(options.quantity)
    grid = read_pairs(options.settings, "x=0..10 or alpha=0.05,0.01")
    found = table(quantity.name, grid, style=options.style, outward=options.outward, **row_options(options))
    if format == "text" and found.errors:  # as a column, the notes would make every line too long
        shown = Table(found.rows, [name for name in found.headers if name != "note"])
        emit_table(options, format, shown, list(dict.fromkeys(map(str, found.errors))))
    else:
        emit_table(options, format, found)
    if found.skipped:
        tell(f"left out {found.skipped} of the combinations, which have more successes than trials")
    return status_of(found.errors)
