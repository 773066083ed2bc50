"""`exactlik vectors`: inputs with proved answers."""

from __future__ import annotations

from argparse import Namespace

from ...referee.catalogue import lookup
from ...referee.reference import vectors
from ..options import read_pairs, row_options
from ..output import (
    chosen_format,
    emit_table,
    status_of,
)


def run(options: Namespace) -> int:
    format, quantity = chosen_format(options, "json"), lookup(options.quantity)
    fixed = read_pairs(options.settings, "alpha=0.05")
    found = vectors(
        quantity.name, fixed, count=options.count, seed=options.seed, max_n=options.max_n, **row_options(options)
    )
    emit_table(options, format, found)
    return status_of(found.errors)
