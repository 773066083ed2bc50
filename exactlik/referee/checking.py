"""`verify`: another program's numbers, from a file or a function, against proved values."""

from __future__ import annotations

import functools
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from subprocess import SubprocessError
from typing import Any, NamedTuple

from ..errors import ExactlikError, InputError, Undecided
from ..report.tables import Numeral
from .calling import Caller
from .cases import generated, size_of, smaller
from .catalogue import lookup
from .claims import Claim, exact_double, is_not_a_number, plain_number, written_claim
from .layout import Record, read_layout
from .registry import HardCase, Input, Inputs, Quantity, Result
from .summary import Row, Verification
from .verdicts import INVALID, UNDECIDED, WRONG, Check, Rules, judge_row
from .work import each

_SHRINKING_CALLS, _SHRINKING_SECONDS = 400, 5
_IN_PERCENT = re.compile(r"(?<![\d\s])\s*%")  # in a header; "lower 95%" names a level instead
# What a function raises when it fails on an input. Anything else, such as a NameError, is left to its author.
_FAILURES = (ArithmeticError, AssertionError, ExactlikError, LookupError, MemoryError, OSError, RuntimeError,
             SubprocessError, TypeError, ValueError, Warning)  # fmt: skip


class _Column(NamedTuple):
    """How to read the cells under one header."""

    header: str
    mark: str | None
    in_percent: bool
    is_complement: bool

    def read(self, column: Input | Result, text: str) -> Any:
        """An input's exact value, or a result's claim."""
        mark = "." if isinstance(text, Numeral) else self.mark
        if self.in_percent and not text.endswith("%") and not is_not_a_number(text):
            text += "%"
        if not isinstance(column, Input):
            return written_claim(text, mark)
        if column.choices:
            return column.read(text)
        if is_not_a_number(text):
            raise InputError(f"the input is {text or 'empty'}, where a number is needed")
        if self.is_complement:
            return 1 - column._replace(name="the confidence level").read(plain_number(text, mark))
        return column.read(plain_number(text, mark))


def _columns(quantity: Quantity, headers: Mapping[str, str], mark: str | None) -> dict[str, _Column]:
    return {
        name: _Column(header, mark, bool(_IN_PERCENT.search(header)), bool(quantity.complemented(header)))
        for name, header in headers.items()
    }


def _judge_record(name: str, columns: Mapping[str, _Column], fixed: Inputs, rules: Rules, record: Record) -> Row:
    quantity, read, faults = lookup(name), {}, []
    for column in quantity.columns:
        if (text := record.cells.get(column.name)) is not None:
            try:
                read[column.name] = columns[column.name].read(column, text)
            except InputError as error:
                faults.append(Check(columns[column.name].header, text, INVALID, str(error)))
    shown = {c.name: read.get(c.name, record.cells.get(c.name, "")) for c in quantity.inputs if c.name in columns}
    if record.damage or faults:
        return Row(record.number, shown, faults or [Check("", "", INVALID, record.damage or "")])
    claims = {column: claim for column, claim in read.items() if isinstance(claim, Claim)}
    return Row(record.number, shown, judge_row(quantity, fixed | shown, claims, rules))


def doubles(quantity: Quantity, given: Mapping[str, Any]) -> Inputs:
    """The inputs as a function receives them: ints, doubles and words."""
    found = {}
    for name, value in quantity.named(given).items():
        column = quantity.input(name)
        read = column.read(exact_double(value) if isinstance(value, float) and value == value else value)
        found[name] = read if column.is_whole or column.choices else float(read)
        if isinstance(found[name], float):
            column.read(exact_double(found[name]))  # rounding may have taken it out of range
    return found


def _judge_call(caller: Caller, rules: Rules, case: HardCase) -> Row:
    why, inputs = case
    received = {name: exact_double(x) if isinstance(x, float) else x for name, x in inputs.items()}
    received |= {name: 1 - exact_double(1 - inputs[name]) for name in caller.complemented}
    try:
        returned, crash = caller.call(inputs), None
    except _FAILURES as error:
        returned, crash = None, f"it raised {type(error).__name__}: {error}"
    checks = judge_row(caller.quantity, received, caller.claims(returned), rules)
    if crash:
        checks = [c._replace(given="error", reason=crash) if c.verdict == WRONG else c for c in checks]
    return Row(why, {name: x for name, x in inputs.items() if name not in caller.unused}, checks)


def _smallest(caller: Caller, rules: Rules, rows: Sequence[Row], fixed: Inputs) -> Row | None:
    """The failure with the smallest counts, shrunk for as long as it still fails."""
    failed = [row for row in rows if row.verdict == WRONG]
    best = min(failed, key=lambda row: size_of(caller.quantity, fixed | row.inputs), default=None)
    calls, deadline = _SHRINKING_CALLS, time.monotonic() + _SHRINKING_SECONDS
    while best is not None:
        for inputs in smaller(caller.quantity, fixed | best.inputs, fixed):
            if (calls := calls - 1) < 0 or time.monotonic() > deadline:
                return best
            if (row := _judge_call(caller, rules, ("shrunk", inputs))).verdict == WRONG:
                best = row
                break
        else:
            return best
    return None


def _own_cases(quantity: Quantity, cases: Iterable[Any], fixed: Inputs) -> list[HardCase]:
    found = []
    names = [column.name for column in quantity.inputs if column.name not in fixed]
    for case in cases:
        if not isinstance(case, Mapping) and not (isinstance(case, Sequence) and len(case) <= len(names)):
            raise InputError(f"each case must be a dict or a tuple of {', '.join(names)}, not {case!r:.60}")
        given = quantity.named(case) if isinstance(case, Mapping) else dict(zip(names, case))
        if clash := given.keys() & fixed.keys():
            raise InputError(f"a case sets {', '.join(clash)}, which is fixed or is not taken by the function")
        inputs = {column.name: (fixed | given).get(column.name, column.default) for column in quantity.inputs}
        if missing := [name for name, value in inputs.items() if value is None]:
            raise InputError(f"the case {case!r:.60} lacks {', '.join(missing)}")
        found.append(("given", doubles(quantity, inputs)))
    if not found:
        raise InputError("cases is empty")
    return found


def _result_names(quantity: Quantity, names: Iterable[str]) -> list[str]:
    columns = {name: quantity.column(name) for name in ([names] if isinstance(names, str) else names)}
    if unknown := [name for name, column in columns.items() if column not in quantity.results]:
        known = ", ".join(result.name for result in quantity.results)
        raise InputError(f"{quantity.name} has no result {unknown[0]!r}; its results are {known}")
    return [column.name for column in columns.values() if column]


def _refuse_options(meant_for: str, **options: Any) -> None:
    if given := [name for name, option in options.items() if option is not None]:
        raise InputError(f"{given[0]} is only for {meant_for}")


def verify(
    source: Callable[..., Any] | str | os.PathLike[str],
    quantity: str,
    fixed: Mapping[str, Any] | None = None,
    /,
    *,
    rtol: Any = "1e-10",
    rounding: str = "nearest",
    digits: int = 17,
    only: Iterable[str] = (),
    cases: Iterable[Any] | None = None,
    count: int = 100,
    seed: int = 0,
    max_n: int | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    executor: Executor | None = None,
    jobs: int = 1,
    progress: bool | None = None,
    **settings: Any,
) -> Verification:
    """Judge a function, or a CSV, TSV, JSON or xlsx file, against a named quantity.

    A number passes if it is correctly rounded or within `rtol`. A function gets the hard inputs and
    `count` ordinary ones, or your own `cases`, and is compared at the very doubles that it received.
    Other keywords fix an input, as `alpha=0.01` does. `columns`, `sheet` and `decimal` are for files.

    >>> verify(lambda x, n: (x / (n + 1), (x + 1) / (n + 1)), "imprecise-dirichlet").passed
    True
    """
    chosen, rules = lookup(quantity), Rules.read(rtol, rounding, digits)
    given, wanted = chosen.named({**(fixed or {}), **settings}), _result_names(chosen, only)
    if callable(source):
        _refuse_options("a file", columns=columns, sheet=sheet, decimal=decimal)
        caller = Caller(source, chosen, wanted)
        unused = {name: chosen.input(name).default for name in caller.unused if name not in given}
        if missing := [name for name, default in unused.items() if default is None]:
            raise InputError(f"the function does not take {', '.join(missing)}; set it, as in {missing[0]}=...")
        held = doubles(chosen, unused | given)
        todo = generated(chosen, count, seed, max_n, held) if cases is None else _own_cases(chosen, cases, held)
        rows = list(each(functools.partial(_judge_call, caller, rules), todo, executor, jobs, progress))
        notes = [f"The function does not take {name}, so {name} = {unused[name]} was used." for name in unused]
        return Verification(chosen.name, rows, notes, _smallest(caller, rules, rows, held))
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"verify takes a function or a file's path, not {type(source).__name__}")
    _refuse_options("a function", cases=cases, max_n=max_n)
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}")
    known = {name: chosen.column(name) for name in columns or {}}
    renamed = {(known[name] or chosen.input(name)).name: header for name, header in (columns or {}).items()}
    read = {name: chosen.input(name).read(value) for name, value in given.items()}
    layout = read_layout(source, chosen, read, renamed, wanted, sheet)
    read |= {c.name: c.read(c.default) for c in chosen.inputs if c.name not in read | layout.headers}
    readers = _columns(chosen, layout.headers, decimal or layout.mark)
    job = functools.partial(_judge_record, chosen.name, readers, read, rules)
    return Verification(chosen.name, list(each(job, layout.records, executor, jobs, progress)), layout.notes)


def assert_correct(source: Any, quantity: str, /, **options: Any) -> Verification:
    """`verify` for pytest: an `AssertionError` that lists the worst numbers, unless all pass.

    >>> _ = assert_correct(lambda x, n: (x / (n + 1), (x + 1) / (n + 1)), "imprecise-dirichlet", count=10)
    """
    __tracebackhide__ = True
    found = verify(source, quantity, **options)
    for verdict, error in ((WRONG, AssertionError), (INVALID, InputError), (UNDECIDED, Undecided)):
        if found.counts[verdict]:
            raise error(found.summary())
    return found
