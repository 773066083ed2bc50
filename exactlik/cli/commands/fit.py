"""`exactlik fit`: a regression on a file of data."""

from __future__ import annotations

import sys
from argparse import Namespace

from sympy import exp

from ...errors import InputError
from ...likelihood.likelihood import Likelihood
from ...referee.cells import Style
from ...referee.coefficient_tables import verify_coefficients
from ...referee.data_files import read_data
from ...referee.verdicts import Rules
from ...report.coefficients import Coefficients, tabulated
from ...report.plots.likelihoods import profile_panels
from ...report.table_files import same_file, write_picture
from ..options import FIT_COLUMNS
from ..output import check_plot, chosen_format, emit, emit_table, emit_verdicts, paragraphs, status_of, tell


def run(options: Namespace) -> int:
    format = chosen_format(options)
    digits = (17 if options.check else 6) if options.digits is None else options.digits
    style, rules = (
        Style(digits, options.style, options.outward),
        Rules.read(options.rtol, options.rounding, digits or 1),
    )
    _check_files(options)
    L = _likelihood(options)
    drawn = [L.quantity(name) for name in options.of] or L.parameters
    numbers = Coefficients(L, options.alpha, options.k, options.exponentiate)
    if options.check:
        status = emit_verdicts(options, format, verify_coefficients(options.check, numbers, rules, options.decimal))
    else:
        summary = tabulated(numbers, style.number)
        if format == "text":
            emit(options, f"{paragraphs([f'Likelihood {L.text()}'])}\n\n{summary.text()}")
        else:
            emit_table(options, format, summary, summary.notes)
        status = status_of(summary.undecided)
    if options.plot:
        write_picture(
            options.plot, profile_panels(L, [exp(x) if x in numbers.exponentiated else x for x in drawn], options.k)
        )
    return status


def _check_files(options: Namespace) -> None:
    check_plot(options)
    if options.of and not options.plot:
        raise InputError("--of chooses what --plot draws, so it needs --plot FILE")
    if options.file == options.check == "-":
        raise InputError("the data and the table to check cannot both come from standard input")
    for source in filter(None, (options.file, options.check)):
        for target in (options.output or sys.stdout, options.plot):
            if same_file(target, sys.stdin if source == "-" else source):
                raise InputError(f"the output would overwrite {source}; write it to another file")


def _likelihood(options: Namespace) -> Likelihood:
    columns = {name: getattr(options, name) for name in FIT_COLUMNS if getattr(options, name) is not None}
    try:
        data, notes = read_data(options.file, options.formula, columns.values(), options.sheet, options.decimal)
    except ImportError:
        raise InputError("fit needs pandas and formulaic: pip install 'exactlik[frames]'") from None
    for note in notes:
        tell(note)
    return Likelihood.regression(options.formula, data, options.family, ties=options.ties, **columns)
