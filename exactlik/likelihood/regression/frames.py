"""A user's data frame or dict of columns, read as exact numbers and categories."""

from __future__ import annotations

import difflib
from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from flint import fmpq

from ...errors import InputError
from ...limits import MAX_DATA_ROWS
from ...real import as_value
from ...real.inputs import CHOOSE_A_UNIT, is_time
from ...validation import as_column
from ..regression_options import FrameLike
from .columns import Array, Column, Entry

_ROWS_NAMED = 8
_WHOLE_FLOATS = 2**53


class Categories(NamedTuple):
    """Row i is in the category `labels[codes[i]]`. Each label occurs."""

    labels: list[Hashable]
    codes: Array


class Frame:
    """Named columns of one length. Only those that a model asks for are read."""

    def __init__(self, data: FrameLike) -> None:
        if not isinstance(data, Mapping) and not hasattr(data, "columns"):
            raise InputError(f"data must be a data frame or a dict of columns, not {type(data).__name__}")
        self.data: FrameLike = data
        self.names = list(data if isinstance(data, Mapping) else data.columns)
        self.index = data.index if isinstance(data, pd.DataFrame) else None
        self._read: dict[Hashable, Column | Categories] = {}
        self._first: tuple[Hashable, int] | None = None

    @property
    def rows(self) -> int:
        """The length of the columns that have been read."""
        if self._first is None:
            raise InputError("the outcome must use a column of the data")
        return self._first[1]

    def __getitem__(self, name: str) -> Column | Categories:
        if name not in self._read:
            self._read[name] = self._column(name)
        return self._read[name]

    def given(self, name: str) -> pd.Series:
        """The column as it stands, checked for its length and for missing values."""
        if self.names.count(name) != 1:
            raise InputError(self._unknown(name))
        column = self.data[name]
        if not isinstance(column, pd.Series):
            if isinstance(column, np.ndarray | pd.api.extensions.ExtensionArray) and column.ndim == 1:
                column = pd.Series(column)
            else:
                column = _as_series(as_column(column, f"the column {name!r}"))
        self._first = self._first or (name, len(column))
        if len(column) != self.rows:
            raise InputError(f"the column {name!r} has {len(column)} rows, but {self._first[0]!r} has {self.rows}")
        if not 0 < self.rows <= MAX_DATA_ROWS:
            raise InputError(f"the data have {self.rows} rows; a regression takes from 1 to {MAX_DATA_ROWS}")
        advice = "; fill or drop them first, since no row is dropped silently"
        self.refuse(pd.isna(column.to_numpy()), f"the column {name!r} has missing values", advice)
        return column

    def _unknown(self, name: Hashable) -> str:
        if name in self.names:
            return f"the data have more than one column named {name!r}"
        near = difflib.get_close_matches(str(name), list(map(str, self.names)), n=1)
        listed = ", ".join(map(str, self.names))
        hint = f"did you mean {near[0]!r}?" if near else f"the columns are {listed:.300}"
        return f"the data have no column named {name!r:.60}; {hint}"

    def _column(self, name: str) -> Column | Categories:
        column, role = self.given(name), f"the column {name!r}"
        if isinstance(column.dtype, pd.CategoricalDtype):
            return categories_of(column)
        array = column.to_numpy()
        if is_time(array) or (array.dtype.kind == "O" and any(map(_is_dated, array))):
            raise InputError(f"{role} {CHOOSE_A_UNIT}")
        if array.dtype.kind == "f":
            self.refuse(np.isinf(array), f"{role} has infinite values")
        is_whole = array.dtype.kind in "biu" and np.abs(array.astype(float)).max() < _WHOLE_FLOATS
        if is_whole or array.dtype == np.float64:
            return Column.of_floats(array).check_size(role)
        is_text = np.array([isinstance(x, str) for x in array])
        if is_text.all():
            return categories_of(column)
        if is_text.any():
            self.refuse(is_text if is_text.mean() <= 0.5 else ~is_text, f"{role} mixes text and numbers, as")
        return Column.of_entries(_entry(x, f"an entry of {role}") for x in array).check_size(role)

    def refuse(self, bad: Array, fault: str, advice: str = "") -> None:
        """Raise an error that names the bad rows, if there are any."""
        if bad.any():
            raise InputError(f"{fault} in {self.rows_named(np.flatnonzero(bad))}{advice}")

    def rows_named(self, rows: Array) -> str:
        shown = rows[:_ROWS_NAMED] if self.index is None else self.index[rows[:_ROWS_NAMED]]
        more = f" and {len(rows) - _ROWS_NAMED} more" if len(rows) > _ROWS_NAMED else ""
        counted = "counting from 0" if self.index is None else "by the frame's index"
        return f"row{'s' if len(rows) > 1 else ''} {', '.join(map(str, shown))}{more} ({counted})"


def _as_series(items: list[object]) -> pd.Series:
    """pandas would round a large integer that stands among floats, and widen a narrow float."""
    kinds = set(map(type, items))
    is_large = any(type(x) is int and abs(x) >= _WHOLE_FLOATS for x in items)
    is_plain = len(kinds) == 1 or (kinds == {int, float} and not is_large)
    return pd.Series(items, dtype=None if is_plain else object)


def _is_dated(item: object) -> bool:
    return isinstance(item, pd.Period) or is_time(item)


def _entry(item: object, name: str) -> Entry:
    if isinstance(item, bool | np.bool_):
        return fmpq(int(item))
    value = as_value(item, name, observed=True)
    if value.free_symbols or value.is_infinite():
        raise InputError(f"{name} must be a finite number, not {item!s:.60}")
    return value


def categories_of(column: pd.Series) -> Categories:
    """In formulaic's order: that of a pandas category, and otherwise sorted."""
    codes, labels = pd.factorize(column, sort=True)
    return Categories(labels.tolist(), codes)
