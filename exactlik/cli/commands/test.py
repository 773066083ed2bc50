"""`exactlik test`: every method's answer for one likelihood and hypothesis."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, cast

from sympy import Rational, betainc, hyper

import exactlik as el

from ...errors import ExactlikError, InputError
from ...real.formatting import expression_text
from ...real.precision import at_most
from ...referee.cells import Style
from ...report.plots.axes import new_axes
from ...report.table_files import write_picture
from ...report.tables import Cell, Numeral, Table, numeral_or_label
from ...spaces.measure import BLIND_CHOICE
from ..formulas import Formula
from ..models import parameters_of, read_q, read_space
from ..output import (
    check_plot,
    chosen_format,
    emit,
    emit_table,
    paragraphs,
    status_of,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NUMBERS = ("consistency", "lower", "upper")
_SOME_Q = '--q "mu ~ Normal(0, 10)" or --q "rate ~ Exponential(1)"'
_SECTION_TITLES = {"markdown": "## {}", "latex": r"\subsection*{{{}}}"}


class _Answer(NamedTuple):
    """One method's numbers, as values and as cells."""

    method: str
    guarantee: str
    values: dict[str, el.Value]
    cells: dict[str, Cell]
    derivations: dict[str, str]  # by title


def run(options: Namespace) -> int:
    format, style = chosen_format(options), Style(options.digits, options.style, options.outward)
    check_plot(options)
    L, methods = _compared(options)
    notes = [f"{method} is left out: {reason}" for method, reason in methods.omitted.items()]
    errors: list[ExactlikError] = [error for error in methods.errors.values() if isinstance(error, el.Undecided)]
    if not methods.rows:
        raise errors[0] if errors else InputError(f"no method applies: {'; '.join(notes)}")
    answers = []
    for row in methods.rows:
        values = {name: getattr(row, name) for name in _NUMBERS}
        cells, error = style.cells(values)
        if error:
            errors.append(error)
        derivations = dict(_derivations(row.method, values, format)) if options.explain else {}
        answers.append(_Answer(row.method, row.guarantee, values, cells, derivations))
    if format == "text":
        emit(options, _as_text(options, L, answers, notes))
    else:
        rows = [_row(answer, format, options.explain) for answer in answers]
        emit_table(options, format, Table(rows), notes, _sections(answers, format))
    if options.plot:
        write_picture(options.plot, cast("Figure", L.plot(new_axes(on_screen=False)).figure))
    return status_of(errors)


def _compared(options: Namespace) -> tuple[el.Likelihood, el.Comparison]:
    parameters = parameters_of(space := read_space(options.space))
    L = el.Likelihood(Formula(options.likelihood, "the likelihood", parameters).expression(), space)
    A = Formula(options.hypothesis, "the hypothesis", parameters).condition()
    psi = options.psi and Formula(options.psi, "psi", parameters).expression()
    q = read_q(options.q, parameters)
    if q is None and any(end.is_infinite() for r in L.space.regions.values() for ends in r.intervals for end in ends):
        raise InputError(f"the space is unbounded, so Q has no default; give one, as in {_SOME_Q}. {BLIND_CHOICE}")
    return L, el.compare(L, A, q, alpha0=options.alpha0, s=options.s, psi=psi, c=options.c)


def _derivations(method: str, values: dict[str, el.Value], format: str) -> Iterator[tuple[str, str]]:
    """The title and derivation of each of a method's numbers, once."""
    seen: list[el.Value] = []
    for name, value in values.items():
        if value is not None and not any(value is other for other in seen):
            seen.append(value)
            with suppress(el.Undecided):  # the table has already said so
                found = value.explain()
                yield f"{method}: {name}", getattr(found, format)() if format in _SECTION_TITLES else str(found)


def _sections(answers: Sequence[_Answer], format: str) -> Iterator[str]:
    """The derivations, in a format that puts them after the table."""
    for answer in answers:
        for title, text in answer.derivations.items():
            if format == "text":
                yield f"{title}\n{'=' * len(title)}\n{text}"
            elif format in _SECTION_TITLES:
                yield f"{_SECTION_TITLES[format].format(title)}\n\n{text}"


def _row(answer: _Answer, format: str, explain: bool) -> dict[str, Cell]:
    row: dict[str, Cell] = {"method": answer.method, **answer.cells}
    if format in ("json", "csv"):
        row |= {f"{name}_exact": _closed_form(value, answer.cells[name]) for name, value in answer.values.items()}
        if explain:
            row["explanation"] = "\n\n".join(answer.derivations.values())
    return row | {"guarantee": answer.guarantee}


def _as_text(options: Namespace, L: el.Likelihood, answers: Sequence[_Answer], notes: Sequence[str]) -> str:
    heading = paragraphs([str(L), f"Hypothesis: {options.hypothesis.strip()}", *[f"Q: {q}" for q in options.q]])
    numbers = Table({"method": answer.method, **answer.cells} for answer in answers).text()
    promises = paragraphs([*[f"{answer.method}: {answer.guarantee}" for answer in answers], *notes, BLIND_CHOICE])
    return "\n\n".join([heading, numbers, *_exact_consistencies(answers), promises, *_sections(answers, "text")])


def _exact_consistencies(answers: Sequence[_Answer]) -> list[str]:
    lines = [
        f"  {answer.method}: {form}"
        for answer in answers
        if (form := _closed_form(answer.values["consistency"], answer.cells["consistency"], 48))
    ]
    return ["\n".join(["Exact consistencies:", *lines])] if lines else []


def _closed_form(value: el.Value, cell: Cell, longest: int = 200) -> str | None:
    """The closed form, where it is quickly found and short."""
    with suppress(ExactlikError, OverflowError), at_most(0.2):
        form = value.exact if isinstance(cell, Numeral) else None
        if form is None or form.has(betainc, hyper):  # sympy sums their series in order to print them
            return None
        if any(max(abs(part.p), part.q) > 10**longest for part in form.atoms(Rational)):
            return None
        if len(text := expression_text(form)) <= longest:
            return numeral_or_label(text)
    return None
