"""`verify`: another program's numbers, from a file or a function, against proved values."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

from ..errors import InputError, Undecided
from .calling import Caller
from .cases import generated, own_cases
from .catalogue import lookup
from .functions import verify_calls
from .layout import read_layout
from .records import verify_records
from .registry import Quantity
from .summary import Verification
from .verdicts import INVALID, UNDECIDED, WRONG, Rules
from .work import Runner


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
    run = Runner(executor, jobs, progress)
    if callable(source):
        _refuse_options("a file", columns=columns, sheet=sheet, decimal=decimal)
        seeded = functools.partial(generated, chosen, count, seed, max_n)
        todo = seeded if cases is None else functools.partial(own_cases, chosen, cases)
        return verify_calls(Caller(source, chosen, wanted), given, todo, rules, run)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"verify takes a function or a file's path, not {type(source).__name__}")
    _refuse_options("a function", cases=cases, max_n=max_n)
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}")
    renamed = {(chosen.column(name) or chosen.input(name)).name: header for name, header in (columns or {}).items()}
    read = {name: chosen.input(name).read(value) for name, value in given.items()}
    layout = read_layout(source, chosen, read, renamed, wanted, sheet)
    return verify_records(layout._replace(mark=decimal or layout.mark), chosen, read, rules, run)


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
