"""What the catalogue's topics share in computing their results."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol, TypeVar

from ..caching import shared
from ..distributions.families import FAMILIES
from .deferred import notation, stats, sympy

if TYPE_CHECKING:
    from ..hints import RandomVariable
    from ..real import Value
    from .quantity import Input, Inputs

Row = TypeVar("Row")
Made = TypeVar("Made")


class _ImpreciseModel(Protocol):
    def lower(self, A: sympy.Rel, /) -> Value: ...
    def upper(self, A: sympy.Rel, /) -> Value: ...


def lower_and_upper(model: _ImpreciseModel, A: sympy.Rel) -> tuple[Value, Value]:
    return model.lower(A), model.upper(A)


def for_all_rows(make: Callable[[Row], Made], row: Row, given: Inputs, columns: Iterable[Input]) -> Made:
    """`make(row)`, which only these inputs may affect. Rows that agree in them share it, and all that it has proved."""
    inputs: list[object] = [type(row), *[given[column.name] for column in columns]]
    return shared(tuple(getattr(each, "key", each) for each in inputs), make, row)


def variable(family: str, *parameters: Value | int) -> RandomVariable:
    """The `sympy.stats` variable of a family in `FAMILIES`, with its parameters in sympy's order."""
    return exact_variable(family, *notation.exact_parameters(family, *parameters))


@functools.lru_cache(256)  # they recur from row to row
def exact_variable(family: str, *parameters: sympy.Expr) -> RandomVariable:
    """The same for sympy's numbers. sympy raises `ValueError` for one that is out of range."""
    entry = FAMILIES[family]
    return getattr(stats, entry.sympy_name)("x", *parameters, *entry.settings)
