"""The inputs that a function is given: hard ones, then seeded ordinary ones, or else the user's own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from random import Random

from ..errors import InputError
from ..hints import NumberLike
from ..limits import MAX_ROWS, MAX_TABULATED_COUNT
from ..validation import as_count
from .claims import exact_double
from .inputs import read_input
from .quantity import HardCase, Inputs, Quantity

Case = Mapping[str, NumberLike] | Sequence[NumberLike]
"""The inputs of one call, by name or in the order of the columns."""


def completed(quantity: Quantity, given: Inputs, rng: Random) -> Inputs:
    """The given inputs, with the others drawn. Counts are ints, and other numbers are doubles."""
    drawn = {column.name: given[column.name] for column in quantity.inputs if column.name in given}
    # A bound is drawn before the count that it limits, and data before a hypothesis near them.
    bounds = {column.at_most for column in quantity.inputs}
    for column in sorted(quantity.inputs, key=lambda column: column.name not in bounds):
        if column.name not in drawn:
            drawn[column.name] = column.draw(rng, drawn)
    return {
        column.name: drawn[column.name] if column.is_count or column.choices else float(drawn[column.name])
        for column in quantity.inputs
    }


def size_of(quantity: Quantity, inputs: Inputs) -> int:
    return max([inputs[column.name] for column in quantity.inputs if column.is_count], default=0)


def generated(quantity: Quantity, count: int, seed: int, max_n: int | None, fixed: Inputs) -> list[HardCase]:
    """Every hard case and `count` ordinary ones, less repeats and those with a count above `max_n`."""
    count = as_count(count, "count", most=MAX_ROWS)
    if max_n is not None and not (isinstance(max_n, Real) and max_n >= 1):
        raise InputError(f"max_n must be a number of at least 1, not {max_n!r}")
    rng = Random(f"{quantity.name} {seed}")
    found: dict[tuple[object, ...], HardCase] = {}
    extremes = [(why, {column.name: value}) for column in quantity.inputs for why, value in column.hard]
    hard = [*quantity.hard, *extremes]
    for column in quantity.inputs:
        if column.choices and column.name not in fixed:  # a hard case is hard in only some directions, so try each
            hard = [(why, {column.name: choice} | given) for why, given in hard for choice in column.choices]
    for why, given in [*hard, *[("ordinary", {})] * count]:
        inputs = completed(quantity, given | fixed, rng)
        if size_of(quantity, inputs) <= (max_n or MAX_TABULATED_COUNT) and not quantity.conflict(inputs):
            changed = any(fixed.get(name, value) != value for name, value in given.items())
            found.setdefault(tuple(inputs.values()), ("ordinary" if changed else why, inputs))
    if not found:
        raise InputError("no case fits the fixed inputs and the largest count allowed")
    return list(found.values())


def doubles(quantity: Quantity, given: Mapping[str, NumberLike]) -> Inputs:
    """The inputs as a function receives them: ints, doubles and words."""
    found: Inputs = {}
    for name, value in quantity.named(given).items():
        column = quantity.input(name)
        read = read_input(column, exact_double(value) if isinstance(value, float) and value == value else value)
        if isinstance(read, int | str):
            found[name] = read
        elif isinstance(value, float):
            found[name] = float(value) + 0.0  # which turns -0.0 into 0.0
        else:
            found[name] = float(read)
            read_input(column, exact_double(found[name]))  # rounding may have taken it out of range
    return found


def listed_cases(cases: Iterable[Case]) -> list[Case]:
    if not isinstance(cases, Iterable):
        raise InputError(f"cases must be a list of dicts or tuples, not {cases!r:.60}")
    return cases.tolist() if hasattr(cases, "tolist") else list(cases)


def own_cases(quantity: Quantity, cases: Iterable[Case], fixed: Inputs) -> list[HardCase]:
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


def smaller(quantity: Quantity, inputs: Inputs, fixed: Inputs) -> Iterator[Inputs]:
    """Inputs with smaller counts, boldest first, for shrinking a failure."""
    counts = [column for column in quantity.inputs if column.is_count and column.name not in fixed]
    for group in [counts, *[[column] for column in counts]]:
        for share in (1, 2, 4, 16, 64, 10**19):
            less = {
                column.name: max(
                    1 if column.kind == "size" else 0, inputs[column.name] - 1 - (inputs[column.name] - 1) // share
                )
                for column in group
            }
            if (candidate := inputs | less) != inputs and not quantity.conflict(candidate):
                yield candidate
