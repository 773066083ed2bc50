"""`table`: a named quantity, or any function that returns Values, over a grid."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor

from ..errors import ExactlikError, InputError
from ..report.tables import Cell, Table
from .catalogue import lookup
from .cells import Style, StyleName, absent, flattened, given_cell
from .grids import Axis, points
from .inputs import read_input
from .quantity import Inputs, Quantity
from .steps import Steps
from .work import Runner, rare_collections

Outcome = tuple[dict[str, Cell], ExactlikError | None]


class Sweep(Table):
    """A table of results. `errors` holds what each incomplete row raised; its `note` says the same."""

    errors: Sequence[ExactlikError] = ()
    skipped = 0  # grid points with impossible counts, such as x > n


def named_results(quantity: Quantity, style: Style, given: Inputs) -> Steps[Outcome]:
    try:
        inputs = {column.name: read_input(column, given.get(column.name, column.default)) for column in quantity.inputs}
        answers = quantity.answers(inputs)
        yield
        return style.cells(answers)
    except ExactlikError as error:
        return {result.name: absent(error) for result in quantity.results}, error


def _function_results(function: Callable[..., object], style: Style, given: Inputs) -> Steps[Outcome]:
    try:
        results = flattened(function(**given))
        yield
        return style.cells(results)
    except ExactlikError as error:
        return {}, error


def _named_points(quantity: Quantity, grid: Inputs) -> tuple[list[Inputs], int]:
    """The possible points of the grid, each input checked once, and how many were impossible."""
    given = quantity.named(grid)
    if missing := [c.name for c in quantity.inputs if c.name not in given and c.default is None]:
        raise InputError(f"{quantity.name} needs values for {', '.join(missing)}")
    # A default is shown, unless it is only the usual choice among words.
    given |= {c.name: c.default for c in quantity.inputs if c.name not in given and not c.choices}
    everywhere = points(given, typed=True)
    for column in quantity.inputs:
        if column.name in given:
            distinct = {id(point[column.name]): point[column.name] for point in everywhere}
            read = {key: read_input(column, value) for key, value in distinct.items()}
            for point in everywhere if column.is_count or column.choices else ():
                point[column.name] = read[id(point[column.name])]
    possible = [point for point in everywhere if not quantity.conflict(point)]
    if not possible:
        raise InputError(quantity.conflict(everywhere[0]) if everywhere else "the grid is empty")
    return possible, len(everywhere) - len(possible)


def _check_takes(function: Callable[..., object], point: Inputs) -> None:
    try:
        inspect.signature(function).bind(**point)
    except TypeError as error:
        raise InputError(f"the grid does not fit the function, which is called with keywords: {error}") from None


def assembled(inputs: Sequence[Mapping[str, Cell]], outcomes: Sequence[Outcome]) -> Sweep:
    """Inputs beside their results. Raises if no row had valid inputs."""
    errors = [error for _, error in outcomes if error is not None]
    if len(errors) == len(outcomes) and all(
        isinstance(error, InputError) and set(cells.values()) <= {absent(error)} for cells, error in outcomes
    ):
        raise errors[0]
    names = list(dict.fromkeys(name for cells, _ in outcomes for name in cells)) or ["value"]
    headers = {name: f"{name}_result" if name in inputs[0] else name for name in names}
    note = "error" if "note" in [*inputs[0], *names] else "note"
    rows = []
    for given, (cells, error) in zip(inputs, outcomes):
        cells = dict.fromkeys(names, absent(error)) if error and not cells else cells
        row = {**given, **{headers[name]: cell for name, cell in cells.items()}}
        rows.append(row | {note: str(error)} if error else row)
    found = Sweep(rows, [*inputs[0], *headers.values(), *([note] if errors else [])])
    found.errors = errors
    return found


@rare_collections()
def table(
    what: str | Callable[..., object],
    grid: Mapping[str, Axis] | None = None,
    /,
    *,
    digits: int = 6,
    style: StyleName = "figures",
    outward: bool = False,
    executor: Executor | None = None,
    jobs: int = 1,
    progress: bool | None = None,
    **axes: Axis,
) -> Sweep:
    """Evaluate a named quantity, or a function that returns Values or Regions, at each point of a grid.

    Each axis is one value or several. `style` is "figures", "decimals" or "fractions"; `outward` rounds
    lower limits down and upper ones up. A cell that cannot be proved says so, and the rest are kept.

    >>> table("clopper-pearson", x=[0, 1], n=6, digits=4)
      x    n    alpha       low    high
    ---  ---  -------  --------  ------
      0    6     0.05         0  0.4593
      1    6     0.05  0.004211  0.6412
    """
    rounding, skipped = Style(digits, style, outward), 0
    if grid is not None and not isinstance(grid, Mapping):
        raise InputError("the grid must map each input's name to its values, as in {'n': range(1, 11)}")
    if callable(what):
        rows = points({**(grid or {}), **axes}, typed=False)
        _check_takes(what, rows[0])
        job = functools.partial(_function_results, what, rounding)
    else:
        quantity = lookup(what).including([*(grid or {}), *axes])
        rows, skipped = _named_points(quantity, {**(grid or {}), **axes})
        job = functools.partial(named_results, quantity, rounding)
    outcomes = Runner(executor, jobs, progress)(job, rows)
    found = assembled([{name: given_cell(given) for name, given in row.items()} for row in rows], outcomes)
    found.skipped = skipped
    return found
