"""Judging the rows of a file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from ..errors import InputError
from ..real import Value, as_value
from ..report.tables import Numeral
from .claims import Claim, Precision, fraction_meant, is_not_a_number, plain_number, written_claim
from .inputs import read_input, read_number
from .layout import Layout, Record, check_level
from .quantity import Input, Inputs, Quantity, simplified
from .sheet import Share
from .steps import Steps, finished
from .summary import Row, Verification
from .verdicts import INVALID, OK, WRONG, Check, Rules, judge_row
from .work import Runner

_IN_PERCENT = re.compile(r"(?<![\d\s])\s*%")  # in a header; "lower 95%" names a level instead
_USUAL_LEVELS = ("0.1", "0.01")
_MOST_REMARKS, _MOST_SEEN = 3, 10_000


class _Column(NamedTuple):
    """How to read the cells under one header."""

    name: str
    part: Quantity | None  # that uses it, if any. Other processes can be sent a quantity, but not its columns
    header: str
    mark: str | None
    is_input: bool
    in_percent: bool
    is_complement: bool
    precision: Precision
    ones_are_rounded: bool  # as in vectors that were written to one or two figures
    seen: dict[tuple[type, str], int | str | Value]  # the inputs read so far, which recur from row to row

    def fraction(self, text: str) -> str | None:
        return None if self.in_percent else fraction_meant(text, self.mark)

    def read(self, text: str) -> int | str | Value | Claim:
        """An input's exact value, or a result's claim."""
        if (known := self.seen.get(key := (type(text), text))) is not None:
            return known
        if self.part is None:
            return text
        mark = "." if isinstance(text, Numeral) else self.mark
        if self.in_percent and not isinstance(text, Share) and not text.endswith("%") and not is_not_a_number(text):
            text += "%"
        if not isinstance(column := self.part.columns_by_name[self.name], Input):
            return self.precision.applied(written_claim(text, mark, self.ones_are_rounded), mark)
        found = self._input(column, text, mark)
        if len(self.seen) < _MOST_SEEN:
            self.seen[key] = found
        return found

    def _input(self, column: Input, text: str, mark: str | None) -> int | str | Value:
        if column.choices or (column.kind == "any" and text[:1].isalpha() and not is_not_a_number(text)):
            return read_input(column, text)
        if is_not_a_number(text):
            raise InputError(f"the input is {text or 'empty'}, where a number is needed")
        if self.is_complement:
            return 1 - read_number(column._replace(name="the confidence level", kind="level"), plain_number(text, mark))
        return read_input(column, plain_number(text, mark))


class _Referee(NamedTuple):
    """Judges one row at a time. `parts` are the quantities to compute, each with the inputs that no column gives."""

    parts: Sequence[tuple[Quantity, Inputs]]
    columns: Mapping[str, _Column]
    rules: Rules

    def row(self, record: Record) -> Steps[Row]:
        """A tie that breaks when 1/3 is written as a decimal is no fault of the program, so a failure is retried."""
        row = yield from self._as_written(record)
        if row.verdict != WRONG:
            return row
        inputs = {name: record.cells[name] for name in row.inputs}
        meant = {name: found for name, text in inputs.items() if (found := self.columns[name].fraction(text))}
        if meant and (again := finished(self._as_written(record._replace(cells=record.cells | meant)))).verdict == OK:
            return again._replace(remarks=tuple(f"{name} = {inputs[name]} was read as {meant[name]}" for name in meant))
        return row

    def passes(self, record: Record) -> bool:
        return finished(self.row(record)).verdict == OK

    def _as_written(self, record: Record) -> Steps[Row]:
        read, faults = {}, []
        for name, text in record.cells.items():
            try:
                read[name] = self.columns[name].read(text)
            except InputError as error:
                faults.append(Check(self.columns[name].header, text, INVALID, str(error)))
        shown = {name: read.get(name, record.cells.get(name, "")) for name, c in self.columns.items() if c.is_input}
        if record.damage or faults:
            return Row(record.number, shown, faults or [Check("", "", INVALID, record.damage or "")])
        checks = []
        for part, settings in self.parts:
            inputs = settings | {column.name: read[column.name] for column in part.inputs if column.name in read}
            claims = {r.name: claim for r in part.results if isinstance(claim := read.get(r.name), Claim)}
            checks += yield from judge_row(part, inputs, claims, self.rules)
        return Row(record.number, shown, checks)


def _columns(layout: Layout, quantity: Quantity, parts: Sequence[Quantity]) -> dict[str, _Column]:
    """Each column of the file, read as the first of the parts that has it would read it."""
    columns, known = {}, {column.name: part for part in reversed(parts) for column in part.columns}
    for column in quantity.columns:
        if (header := layout.headers.get(column.name)) is not None:
            texts = () if isinstance(column, Input) else (r.cells.get(column.name, "") for r in layout.records)
            precision = Precision.of(texts, layout.mark)
            columns[column.name] = _Column(
                column.name,
                known.get(column.name),
                header,
                layout.mark,
                is_input=isinstance(column, Input),
                in_percent=bool(_IN_PERCENT.search(header)),
                is_complement=bool(quantity.complemented(header)),
                precision=precision,
                ones_are_rounded=layout.is_vectors and precision.figures <= 2,
                seen={},
            )
    return columns


def inputs_of(layout: Layout, quantity: Quantity) -> Iterator[Inputs]:
    """The inputs of each row that can be read."""
    columns = _columns(layout, quantity.widened, [quantity.widened])
    for record in layout.records:
        with suppress(InputError):
            inputs = [column for column in quantity.widened.inputs if column.name in record.cells]
            if not record.damage:
                yield {column.name: columns[column.name].read(record.cells[column.name]) for column in inputs}


def _other_conventions(
    referee: _Referee, layout: Layout, rows: Sequence[Row], fixed: Inputs, run: Runner
) -> Iterator[str]:
    """Each choice that the user left open, and under which all the wrong numbers of a part would pass."""
    wrong = [(record, row) for record, row in zip(layout.records, rows) if row.verdict == WRONG]
    for part, settings in referee.parts:
        results = {result.name for result in part.results}
        failed = [
            record for record, row in wrong if any(c.verdict == WRONG and c.column in results for c in row.checks)
        ]
        left_open = [c for c in (*part.inputs, *part.options) if c.name not in fixed | layout.headers]
        for column in left_open if failed else ():
            for word in column.choices or (_USUAL_LEVELS if column.complements else ()):
                setting = {column.name: read_input(column, word)}
                other = referee._replace(parts=[(part.including(setting), settings | setting)])
                if word != column.default and run.holds_for_all(other.passes, failed):
                    names = " and ".join(result.name for result in part.results if result.name in layout.headers)
                    yield f"Every wrong {names} is right under another convention: give {column.name}={word}."


def _translations(layout: Layout, quantity: Quantity) -> Iterator[str]:
    """The words that were read as another choice."""
    for column in quantity.inputs:
        for word in sorted({record.cells.get(column.name, "") for record in layout.records}) if column.choices else ():
            with suppress(InputError):
                if simplified(choice := str(read_input(column, word))) != simplified(word):
                    yield f"Read {column.name} = {word} as {choice}."


def _remarks(rows: Sequence[Row]) -> Iterator[str]:
    counts = Counter(remark for row in rows for remark in row.remarks)
    for remark, count in counts.most_common(_MOST_REMARKS):
        yield f"The input {remark} in {count} row{'' if count == 1 else 's'}, where the decimal itself would fail."
    if len(counts) > _MOST_REMARKS:
        yield f"{len(counts) - _MOST_REMARKS} more inputs were read as fractions."


def _each_once(referee: _Referee, records: Sequence[Record], run: Runner) -> list[Row]:
    """Rows that say the same, as those of a simulation do, share one judgement."""
    keys = [(record.damage, *record.cells.values(), *map(type, record.cells.values())) for record in records]
    distinct = dict(zip(keys, records))
    judged = dict(zip(distinct, run(referee.row, list(distinct.values()))))
    return [Row(record.number, *judged[key][1:]) for key, record in zip(keys, records)]


def verify_records(layout: Layout, quantity: Quantity, fixed: Inputs, rules: Rules, run: Runner) -> Verification:
    """`fixed` holds the inputs, already read, that the user has set for every row."""
    parts, notes = [], list(layout.notes)
    for part in quantity.parts([*layout.headers, *fixed]):
        unset = [column for column in part.inputs if column.name not in fixed | layout.headers]
        settings = {column.name: fixed[column.name] for column in part.inputs if column.name in fixed}
        parts.append((part, settings | {column.name: read_input(column, column.default) for column in unset}))
        assumed = [column for column in unset if column.name in quantity.widened.optional]
        for level, result in product([column for column in assumed if column.complements], part.results):
            check_level(layout.headers.get(result.name, ""), result.side, as_value(level.default), f"{level.name}=")
        notes += [f"The file has no column {c.name}, so {c.name} = {c.default} was used." for c in assumed]
    referee = _Referee(parts, _columns(layout, quantity.widened, [part for part, _ in parts]), rules)
    rows = _each_once(referee, layout.records, run)
    notes += [*_translations(layout, quantity.widened), *_remarks(rows)]
    return Verification(quantity.name, rows, [*_other_conventions(referee, layout, rows, fixed, run), *notes])
