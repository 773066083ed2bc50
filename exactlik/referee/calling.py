"""Calling another program's function with a quantity's inputs, and reading what it returns."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ..errors import InputError
from ..real import Region
from .claims import Claim, returned_claim
from .quantity import Input, Inputs, Quantity, simplified

_KINDS = inspect.Parameter
_TABLE = ("a", "b", "c", "d")
TRUTHS = {"true": True, "false": False}


def parameters_of(function: Callable[..., object]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # compiled code may have no signature
        return [_KINDS("inputs", _KINDS.VAR_POSITIONAL)]


class Caller:
    """Matches parameters to inputs by name, and other required parameters by position."""

    def __init__(self, function: Callable[..., object], quantity: Quantity, only: Sequence[str]) -> None:
        self.function, self.quantity, self.only = function, quantity, only
        self.positional: list[str] = []
        self.keywords: dict[str, str] = {}
        self.complemented: set[str] = set()  # inputs that the function takes as one minus their value
        self.defaults: Inputs = {}  # its own, for the inputs that have one
        self.preset: Inputs = {}  # inputs that `functools.partial` has set, which are left as they are
        parameters = parameters_of(function)
        for name, value in function.keywords.items() if isinstance(function, functools.partial) else ():
            if isinstance(column := quantity.column(name), Input):
                self.preset[column.name] = value
                parameters = [each for each in parameters if each.name != name]
        self._match(parameters)

    def _named(self, name: str) -> str | None:
        if simplified(name) == "table" and tuple(c.name for c in self.quantity.inputs[:4]) == _TABLE:
            return "table"
        if column := self.quantity.complemented(name):
            self.complemented.add(column.name)
            return column.name
        found = self.quantity.column(name)
        return found.name if isinstance(found, Input) else None

    def _match(self, parameters: list[inspect.Parameter]) -> None:
        plain = [each for each in parameters if each.kind not in (_KINDS.VAR_POSITIONAL, _KINDS.VAR_KEYWORD)]
        named = {each.name: self._named(each.name) for each in plain}
        free = self._free_inputs(named.values())
        kinds = {each.kind for each in parameters}
        has_args = _KINDS.VAR_POSITIONAL in kinds
        for each in plain:
            if name := named[each.name] or self._by_position(each, free):
                self._bind(each, name, has_args)
        needed = [column.name for column in free if column.is_needed]
        if has_args:
            self.positional += needed
        elif _KINDS.VAR_KEYWORD in kinds and not plain:
            self.keywords = dict(zip(needed, needed))

    def _free_inputs(self, named: Collection[str | None]) -> list[Input]:
        """The inputs that are not preset, and that no parameter names."""
        taken = [*named, *self.preset, *(_TABLE if "table" in named else ())]
        if twice := [name for name in taken if name and taken.count(name) > 1]:
            raise InputError(f"two of the function's parameters could be {twice[0]}; wrap it in a lambda")
        return [column for column in self.quantity.inputs if column.name not in taken]

    def _by_position(self, parameter: inspect.Parameter, free: list[Input]) -> str | None:
        """A required parameter takes the first free input, and an optional one takes none."""
        if parameter.default is not _KINDS.empty:
            return None
        if not free:
            names = ", ".join(column.name for column in self.quantity.inputs)
            raise InputError(f"the function needs {parameter.name}, but {self.quantity.name} has only {names}")
        return free.pop(0).name

    def _bind(self, parameter: inspect.Parameter, name: str, has_args: bool) -> None:
        is_required = parameter.default is _KINDS.empty
        before_args = has_args and parameter.kind is not _KINDS.KEYWORD_ONLY
        if parameter.kind is _KINDS.POSITIONAL_ONLY or (before_args and is_required):
            self.positional.append(name)
        else:
            self.keywords[parameter.name] = name
        if not is_required:
            self.defaults[name] = parameter.default

    @functools.cached_property
    def unused(self) -> list[str]:
        """The inputs that the function does not take."""
        taken = {*self.positional, *self.keywords.values()}
        taken |= set(_TABLE) if "table" in taken else set()
        return [column.name for column in self.quantity.inputs if column.name not in taken]

    def call(self, inputs: Inputs) -> object:
        def argument(name: str) -> object:
            if name == "table":
                return [[inputs["a"], inputs["b"]], [inputs["c"], inputs["d"]]]
            if name in self.complemented:
                return 1 - inputs[name]
            return int(inputs[name]) if name == "under" else TRUTHS.get(inputs[name], inputs[name])

        keywords = {parameter: argument(name) for parameter, name in self.keywords.items()}
        return self.function(*map(argument, self.positional), **keywords)

    @property
    def results(self) -> list[str]:
        return [result.name for result in self.quantity.results if result.name in self.only or not self.only]

    def unchecked(self, returned: object) -> list[str]:
        """The named parts of what the function returned that are neither a result to judge nor an input."""
        names = returned if isinstance(returned, Mapping) else getattr(returned, "_fields", ())
        known = {*self.results, *[column.name for column in self.quantity.inputs]}
        return [str(name) for name in names if getattr(self.quantity.column(str(name)), "name", None) not in known]

    def claims(self, returned: object) -> dict[str, Claim]:
        """A number, a sequence in the order of the results, or a mapping or object that names them."""
        names = self.results
        if isinstance(returned, Region):
            returned = {"low": returned.low, "high": returned.high}
        fields = returned if isinstance(returned, Mapping) else _attributes(returned, self.quantity)
        parts = {column.name: part for key, part in fields.items() if (column := self.quantity.column(str(key)))}
        if not parts.keys() >= set(names):
            if returned is None or (isinstance(returned, float) and math.isnan(returned)):
                return dict.fromkeys(names, Claim(str(returned), None))
            listed = _listed(returned)
            order = [result.name for result in self.quantity.results] if len(listed) > len(names) else names
            if len(listed) != len(order) or isinstance(returned, Mapping):
                raise InputError(
                    f"the function must return {', '.join(names)}, but it returned {returned!r:.60}; "
                    "only=[...] checks some of the results"
                )
            parts = dict(zip(order, listed))
        return {name: returned_claim(parts[name]) for name in names}


def _listed(returned: Any) -> list[object]:
    """The numbers of a sequence or of an array of any shape, or else the one thing."""
    if getattr(returned, "ndim", 0) > 1 and hasattr(returned, "ravel"):
        return list(returned.ravel())
    several = hasattr(returned, "__len__") and getattr(returned, "ndim", 1) != 0
    return list(returned) if several and not isinstance(returned, str | Mapping) else [returned]


def _attributes(returned: object, quantity: Quantity) -> dict[str, Any]:
    if type(returned) in (float, tuple, list):
        return {}
    names = [name for result in quantity.results for name in (*result.aliases, result.name)]
    found = {name: getattr(returned, name) for name in names if hasattr(returned, name)}
    return {name: part for name, part in found.items() if not callable(part)}
