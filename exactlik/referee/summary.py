"""`Verification`: the verdicts on a file or a function, worst first."""

from __future__ import annotations

import collections
import heapq
import html
import statistics
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..report.tables import WIDTH, Cell, Numeral, Table, numeral_or_label, wrapped
from .cells import given_cell
from .verdicts import INACCURATE, INVALID, OK, OUT_OF_RANGE, ROUNDED, UNDECIDED, UNDETERMINED, WRONG, Check
from .work import rare_collections

_ORDER = (WRONG, INVALID, UNDECIDED, OK)
_RANKS = {verdict: rank for rank, verdict in enumerate(_ORDER)}
_SHOWN = 10
_LONGEST = 26


class Row(NamedTuple):
    """`place` is the row's number in a file, or the kind of case that a function was given."""

    place: int | str
    inputs: dict[str, Any]
    checks: Sequence[Check]
    remarks: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        found = OK
        for check in self.checks:
            if _RANKS[check.verdict] < _RANKS[found]:
                found = check.verdict
        return found


def _severity(pair: tuple[Row, Check]) -> tuple[int, float]:
    _, check = pair
    return _RANKS[check.verdict], -check.log_error


def _worst(pairs: Iterable[tuple[Row, Check]], count: int | None) -> list[tuple[Row, Check]]:
    return sorted(pairs, key=_severity) if count is None else heapq.nsmallest(count, pairs, key=_severity)


class Verification:
    """The result of `verify`. It is true if every number passed.

    `rows` holds each row's inputs and checks, `failures` the rows that did not pass, and `smallest`
    the smallest failing input found for a function. `table()` gives every verdict.
    """

    def __init__(
        self, quantity: str, rows: Sequence[Row], notes: Sequence[str] = (), smallest: Row | None = None
    ) -> None:
        self.quantity, self.rows, self.notes, self._smallest = quantity, rows, list(notes), smallest
        self.counts = collections.Counter(row.verdict for row in rows)
        checks = [check for row in rows for check in row.checks]
        # Among 17-digit numbers, a 1.0 that stands for 0.96 is a correct rounding, but more likely a fault.
        few = max(2, statistics.median_low(check.digits or 0 for check in checks) // 2)
        if coarse := sum(c.reason == ROUNDED and (c.digits or 0) < few and c.log_error > -10 for c in checks):
            self.notes.append(f"{coarse} of the numbers passed only as roundings to fewer than {few} figures.")
        if beyond := sum(check.reason == OUT_OF_RANGE for check in checks):
            self.notes.append(f"{beyond} of the numbers passed as 0.0 or inf because no double is nearer.")
        if free := sum(check.reason == UNDETERMINED for check in checks):
            self.notes.append(f"{free} of the numbers passed because the data do not determine them.")

    @property
    def passed(self) -> bool:
        return self.counts[OK] == len(self.rows)

    def __bool__(self) -> bool:
        return self.passed

    @property
    def failures(self) -> list[Row]:
        """The rows that did not pass, worst first."""
        failed = (row for row in self.rows if row.verdict != OK)
        return sorted(failed, key=lambda row: min(_severity((row, check)) for check in row.checks))

    @property
    def smallest(self) -> dict[str, int | float | str] | None:
        return None if self._smallest is None else self._smallest.inputs

    def _pairs(self) -> Iterable[tuple[Row, Check]]:
        return ((row, check) for row in self.rows for check in row.checks)

    def _worst_pairs(self, count: int | None) -> list[tuple[Row, Check]]:
        return _worst(self._pairs(), count)

    @rare_collections()
    def table(self) -> Table:
        """One line for each number, in the order given."""
        return Table(line for row in self.rows for line in _lines(row, row.checks))

    def worst(self, count: int | None = _SHOWN) -> Table:
        """The same lines, worst first."""
        return Table(_line(*pair) for pair in self._worst_pairs(count))

    def headline(self) -> str:
        tally = ", ".join(f"{self.counts[verdict]} {verdict}" for verdict in _ORDER if self.counts[verdict])
        return f"{self.quantity}: {len(self.rows)} row{'' if len(self.rows) == 1 else 's'}, {tally}"

    def problems(self, count: int | None = _SHOWN, verdict: str | None = None) -> list[str]:
        """A sentence for each of the worst numbers that did not pass, or that have this verdict."""
        return _sentences(self._failed(count, verdict))

    def _failed(self, count: int | None, verdict: str | None = None) -> list[tuple[Row, Check]]:
        wanted = [verdict] if verdict else [WRONG, INVALID, UNDECIDED]
        return _worst(((row, check) for row, check in self._pairs() if check.verdict in wanted), count)

    def _remarks(self, count: int | None) -> list[str]:
        """What the table of the worst numbers does not say."""
        unusual = _sentences((row, check) for row, check in self._failed(count) if check.reason != INACCURATE)
        smallest = [f"Smallest failing input found: {_call(self.smallest)}"] if self.smallest else []
        return [*unusual, *smallest, *self.notes]

    def _brief(self, count: int | None) -> tuple[str, Table]:
        pairs, numbers = self._worst_pairs(count), sum(len(row.checks) for row in self.rows)
        title = f"The worst {len(pairs)} of {numbers} numbers:" if len(pairs) < numbers else "Worst first:"
        has_one_column = len({check.column for _, check in self._pairs()}) == 1
        hidden = {"reason", "case", "column"} if has_one_column else {"reason", "case"}
        return title, Table(
            {
                name: cell if name == "true" else _short(cell)
                for name, cell in _line(*pair).items()
                if name not in hidden
            }
            for pair in pairs
        )

    def summary(self, count: int | None = _SHOWN) -> str:
        """The tally, the worst `count` numbers, and why they failed. None gives every number, on a line each."""
        title, table = self._brief(count)
        body = table.text()
        if count is not None and max(map(len, body.splitlines()), default=0) > WIDTH:
            body = "\n".join(_stacked(*pair) for pair in self._worst_pairs(count))
        remarks = [wrapped(remark) for remark in self._remarks(count)]
        return "\n".join([self.headline(), "", title, body, "", *remarks]).rstrip()

    __repr__ = summary

    def _repr_html_(self) -> str:
        title, lines = self._brief(_SHOWN)
        remarks = "".join(f"<li>{html.escape(remark)}</li>" for remark in self._remarks(_SHOWN))
        return f"<p><b>{html.escape(self.headline())}</b></p><p>{title}</p>{lines.html()}<ul>{remarks}</ul>"


def _short(cell: Cell) -> Cell:
    """A long input or claim with its middle left out. The table itself has every digit."""
    return type(cell)(f"{cell[:14]}...{cell[-7:]}") if isinstance(cell, str) and len(cell) > _LONGEST else cell


def _lines(row: Row, checks: Iterable[Check]) -> Iterator[dict[str, Cell]]:
    is_in_file = isinstance(row.place, int)
    inputs = {name: given_cell(given) for name, given in row.inputs.items()}
    for check in checks:
        yield {
            "row" if is_in_file else "case": row.place,
            **inputs,
            "column": check.column,
            "given": numeral_or_label(check.given),
            "true": check.true,
            "digits": check.digits,
            **({} if is_in_file else {"ulps": check.ulps and Numeral(check.ulps)}),
            "verdict": check.verdict,
            "reason": check.reason,
        }


def _line(row: Row, check: Check) -> dict[str, Cell]:
    return next(_lines(row, [check]))


def _call(inputs: dict[str, Any]) -> str:
    return ", ".join(f"{name}={given}" for name, given in inputs.items())


def _stacked(row: Row, check: Check) -> str:
    """One number on a few short lines, with the true digits under the given ones."""
    inputs = _call({name: _short(given_cell(given)) for name, given in row.inputs.items()})
    where = ", ".join(filter(None, [f"row {row.place}" if isinstance(row.place, int) else "", check.column]))
    errors = [] if check.digits is None else [f"correct digits: {check.digits}"]
    if check.ulps:
        errors.append(f"ulps: {check.ulps}")
    lines = [
        f"{check.verdict:5} {where}{' at ' if inputs else ''}{inputs}",
        f"      given {_short(check.given)!s:{_LONGEST}} {', '.join(errors)}",
        *([] if check.true is None else [f"      true  {check.true}"]),
    ]
    return "\n".join(wrapped(line, 8) for line in lines)


def _sentences(pairs: Iterable[tuple[Row, Check]]) -> list[str]:
    return list(dict.fromkeys(_sentence(row, check) for row, check in pairs))


def _sentence(row: Row, check: Check) -> str:
    where = f"row {row.place}" if isinstance(row.place, int) else _call(row.inputs)
    return f"{where}{f', column {check.column}' if check.column else ''}: {check.reason}"
