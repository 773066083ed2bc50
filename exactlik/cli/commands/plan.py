"""`exactlik plan`: the chances of each kind of evidence, and sample sizes."""

from __future__ import annotations

from argparse import Namespace

import exactlik as el

from ...errors import ExactlikError
from ...referee.catalogue.plans import chance_names, evidence_chances
from ...referee.cells import Style, absent
from ...referee.grids import typed_values
from ...report.tables import Table
from ...validation import as_count
from ..models import read_distribution
from ..output import (
    chosen_format,
    emit_table,
    status_of,
)


def run(options: Namespace) -> int:
    """The chances of each kind of evidence at the given sample sizes, and at those that meet the bounds."""
    format, style = chosen_format(options), Style(options.digits, options.style, options.outward)
    study = el.Plan(read_distribution(options.h1, "H1"), read_distribution(options.h2, "H2"), options.k)
    sizes = [(as_count(n, "n"), "") for n in typed_values(options.n, "n")] if options.n else []
    remarks = [f"{study}."]
    errors: list[ExactlikError] = []
    if options.weak or options.misleading or not sizes:
        weak = options.weak or "0.05"
        try:
            found = study.sample_size(weak, options.misleading)
        except el.Undecided as undecided:
            if not sizes:
                raise
            errors.append(undecided)  # the sizes that were asked for are still shown
            remarks.append("The sample size is undecided.")
        else:
            both = [(found.first, "first"), (found.holds_from, "holds_from")]
            sizes += [(found.first, "first, holds_from")] if found.first == found.holds_from else both
            bounds = f"weak <= {weak}" + (f" and misleading <= {options.misleading}" if options.misleading else "")
            remarks.append(f"For {bounds} under both hypotheses, {found}.")
    third = options.under not in (None, "1", "2")
    truths = [read_distribution(options.under, "--under")] if third else list(map(int, options.under or "12"))
    rows = []
    for n, role in sizes:
        for truth in truths:
            try:
                cells, error = style.cells(evidence_chances(study, n, truth))
            except el.Undecided as undecided:
                cells, error = dict.fromkeys(chance_names(truth), absent(undecided)), undecided
            if error:
                errors.append(error)
            rows.append(
                {"n": n, "under": options.under if third else truth, **cells} | ({"size": role} if role else {})
            )
    emit_table(options, format, Table(rows), remarks)
    return status_of(errors)
