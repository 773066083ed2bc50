"""`verify`: another program's numbers, from a file or a function, against proved values."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, Literal

from ..errors import InputError, Undecided
from ..hints import NumberLike
from ..validation import one_or_many
from .calling import Caller, parameters_of
from .cases import Case, doubles, generated, listed_cases, own_cases
from .catalogue import lookup
from .files import sheets
from .frames import Frame, frame_sheet
from .functions import received, verify_calls
from .inputs import read_input
from .layout import Layout, read_layout
from .own import OwnQuantity, own_quantity
from .quantity import Quantity
from .records import inputs_of, verify_records
from .summary import Verification
from .verdicts import INVALID, UNDECIDED, WRONG, Rounding, Rules
from .work import Runner, rare_collections

Source = Callable[..., object] | str | os.PathLike[str] | Frame
"""A function, the path of a file, or a data frame."""

Reference = str | Callable[..., object]
"""The name of a quantity, or a function that returns Values or Regions."""

_COLUMNS = "columns must map names to the file's headers, as in {'low': 'LCL'}"

Option = NumberLike | Iterable[str] | Iterable[Case] | Executor | None
"""What a keyword of `verify` may be."""


def _texts(things: list[Any], demand: str) -> list[str]:
    if others := [thing for thing in things if not isinstance(thing, str)]:
        raise InputError(f"{demand}; {others[0]!r:.60} is not a name")
    return things


def _mapping(given: object, demand: str) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"{demand}, not {given!r:.60}")
    return dict(zip(_texts([*given], demand), given.values()))


def _headers(quantity: Quantity, columns: object) -> dict[str, str]:
    given = _mapping(columns, _COLUMNS)
    names = [(quantity.column(name) or quantity.input(name)).name for name in given]
    return dict(zip(names, _texts([*given.values()], _COLUMNS)))


def _result_names(quantity: Quantity, names: Iterable[str] | None) -> list[str]:
    if names is None:
        return []
    listed = one_or_many(names)
    columns = dict(zip(_texts(listed, "only must name results, as in only=['low']"), map(quantity.column, listed)))
    if unknown := [name for name, column in columns.items() if column not in quantity.results]:
        known = ", ".join(result.name for result in quantity.results)
        raise InputError(f"{quantity.name} has no result {unknown[0]!r}; its results are {known}")
    return [column.name for column in columns.values() if column]


def _refuse_options(meant_for: str, **options: object) -> None:
    if given := [name for name, option in options.items() if option is not None]:
        raise InputError(f"{given[0]} is only for {meant_for}")


def _demanded(function: Callable[..., object], cases: Iterable[Case]) -> list[str]:
    """The names that a function requires, and those that its cases set."""
    required = [each.name for each in parameters_of(function) if each.default is each.empty]
    return [*required, *[name for case in cases if isinstance(case, Mapping) for name in case]]


@rare_collections()
def verify(
    source: Source,
    quantity: Reference,
    fixed: Mapping[str, NumberLike] | None = None,
    /,
    *,
    rtol: NumberLike = "1e-10",
    rounding: Rounding = "nearest",
    digits: int = 17,
    only: Iterable[str] | None = None,
    cases: Iterable[Case] | None = None,
    count: int = 100,
    seed: int = 0,
    max_n: int | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
    executor: Executor | None = None,
    jobs: int = 1,
    progress: bool | None = None,
    **settings: NumberLike,
) -> Verification:
    """Judge a function, a data frame, or a CSV, TSV, JSON or xlsx file, against a named quantity.

    A number passes if it is correctly rounded or within `rtol`. A function gets the hard inputs and
    `count` ordinary ones, or your own `cases`, and is compared at the very doubles that it received.
    Other keywords fix an input, as `alpha=0.01` does. `columns`, `sheet` and `decimal` are for files.
    In place of the name, your own function of Values may be the reference, as in `table`.

    >>> verify(lambda x, n: (x / (n + 1), (x + 1) / (n + 1)), "imprecise-dirichlet").passed
    True
    """
    chosen = own_quantity(quantity) if callable(quantity) else lookup(quantity)
    rules, run = Rules.read(rtol, rounding, digits), Runner(executor, jobs, progress)
    fixed = _mapping(fixed, "the fixed inputs must be a dict, as in {'alpha': 0.05}") | settings
    if callable(source):
        _refuse_options("a file", columns=columns, sheet=sheet, decimal=decimal)
        cases = None if cases is None else listed_cases(cases)
        chosen = chosen.including([*fixed, *_demanded(source, cases or [])])
        given = chosen.named(fixed)
        if isinstance(chosen, OwnQuantity):
            if cases is None:
                raise InputError("your own reference has no cases of its own; give cases=[...]")
            chosen = chosen.learning(received(inputs) for _, inputs in own_cases(chosen, cases, doubles(chosen, given)))
        seeded = functools.partial(generated, chosen, count, seed, max_n)
        todo = seeded if cases is None else functools.partial(own_cases, chosen, cases)
        return verify_calls(Caller(source, chosen, _result_names(chosen, only)), given, todo, rules, run)
    found = sheets(source) if isinstance(source, str | os.PathLike) else [frame_sheet(source)]
    _refuse_options("a function", cases=cases, max_n=max_n)
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}")
    read = {name: read_input(chosen.widened.input(name), value) for name, value in chosen.widened.named(fixed).items()}

    def layout(of: Quantity, renamed: object, wanted: list[str]) -> Layout:
        laid_out = read_layout(found, of, read, _headers(of.widened, renamed), wanted, sheet)
        return laid_out._replace(mark=decimal or laid_out.mark)

    if isinstance(chosen, OwnQuantity):
        renamed = {name: header for name, header in _mapping(columns, _COLUMNS).items() if chosen.widened.column(name)}
        chosen = chosen.learning(read | inputs for inputs in inputs_of(layout(chosen, renamed, []), chosen))
    return verify_records(layout(chosen, columns, _result_names(chosen.widened, only)), chosen, read, rules, run)


def assert_correct(source: Source, quantity: Reference, /, **options: Option) -> Verification:
    """`verify` for pytest: an `AssertionError` that lists the worst numbers, unless all pass.

    It takes the keywords of `verify`.

    >>> _ = assert_correct(lambda x, n: (x / (n + 1), (x + 1) / (n + 1)), "imprecise-dirichlet", count=10)
    """
    __tracebackhide__ = True
    found = verify(source, quantity, **options)  # type: ignore[arg-type]
    for verdict, error in ((WRONG, AssertionError), (INVALID, InputError), (UNDECIDED, Undecided)):
        if found.counts[verdict]:
            raise error(found.summary())
    return found
