"""`exactlik verify`: verdicts on a file of another program's numbers."""

from __future__ import annotations

import sys
from argparse import Namespace

from ...errors import InputError
from ...referee.catalogue import lookup
from ...referee.checking import verify
from ...report.table_files import same_file
from ..options import read_pairs, row_options
from ..output import chosen_format, emit_verdicts


def run(options: Namespace) -> int:
    format, quantity = chosen_format(options), lookup(options.quantity)
    if same_file(options.output or sys.stdout, sys.stdin if options.file == "-" else options.file):
        place = options.output or "standard output"
        raise InputError(f"{place} is the file being checked; write the verdicts to another")
    found = verify(
        options.file,
        quantity.name,
        read_pairs(options.settings, "alpha=0.05"),
        rtol=options.rtol,
        rounding=options.rounding,
        only=options.only,
        columns=read_pairs(options.column, "--column low=LCL"),
        sheet=options.sheet,
        decimal=options.decimal,
        **row_options(options),
    )
    return emit_verdicts(options, format, found)
