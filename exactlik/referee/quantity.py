"""What a named quantity is: its input columns, its results and how they are computed.

Nothing here or in the catalogue loads sympy or flint until a number is asked for.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..errors import InputError

if TYPE_CHECKING:
    from ..real import Value

Inputs = dict[str, Any]
HardCase = tuple[str, Inputs]  # what makes it hard, and the inputs that matter for that
Draw = Callable[[Random, Inputs], float | str]
Kind = Literal["count", "size", "probability", "level", "positive", "factor", "real", "choice", "any"]
DOMAINS: dict[Kind, str] = {
    "count": "whole, 0 or more",
    "size": "whole, 1 or more",
    "probability": "from 0 to 1",
    "level": "between 0 and 1",
    "positive": "above 0",
    "factor": "1 or more",
    "real": "finite",
}


@functools.lru_cache(4096)
def simplified(name: str) -> str:
    """A name without case, spaces, punctuation, a level or a remark in brackets: "Lower 95% (exact)" is "lower"."""
    return re.sub(r"(?<=\w)\s*[(\[].*[)\]]\s*$|\b\d\d(\.\d+)?\s?%|[\W_]+", "", name[:200].casefold())


class Input(NamedTuple):
    """An input column. `draw` gives an ordinary value for it, given the inputs drawn so far."""

    name: str
    meaning: str
    kind: Kind
    draw: Draw
    default: str | None = None
    aliases: tuple[str, ...] = ()
    hard: tuple[tuple[str, float], ...] = ()  # values that are hard in any row, each with the reason
    choices: Mapping[str, tuple[str, ...]] = {}  # each choice, with its other spellings
    at_most: str | None = None  # the column that this one may not exceed
    complements: tuple[str, ...] = ()  # names for one minus this column, such as "confidence"
    ambiguous: Mapping[str, str] = {}  # words that programs use in opposite senses, each with what to say of it

    @property
    def is_count(self) -> bool:
        return self.kind in ("count", "size")

    @property
    def is_needed(self) -> bool:
        """Whether another program must state it. Levels differ too often to assume one."""
        return self.default is None or bool(self.complements)

    @property
    def domain(self) -> str:
        bound = f", at most {self.at_most}" if self.at_most else ""
        return " | ".join(self.choices) if self.choices else DOMAINS[self.kind] + bound


class Result(NamedTuple):
    """A result column. `side` is -1 for a lower limit and 1 for an upper one."""

    name: str
    meaning: str
    aliases: tuple[str, ...] = ()
    side: int = 0


@dataclass(frozen=True)
class Quantity:
    """An entry of the catalogue.

    `compute` takes the inputs by name: an int for a count, a word for a choice, and otherwise a `Value`.
    It returns a Value or int for each result (several as a tuple), or a `Region` that is one interval.
    None is a result that the data do not determine, and that may be anything from 0 on.

    `options` are further inputs, which `compute` gets only where the user gives them. `companions` are the
    quantities that programs print beside this one: their results are judged too, where a file has them.
    """

    name: str
    meaning: str
    inputs: tuple[Input, ...]
    results: tuple[Result, ...]
    compute: Callable[..., object]
    hard: Sequence[HardCase] = ()
    options: tuple[Input, ...] = ()
    companions: tuple[Quantity, ...] = ()
    optional: frozenset[str] = frozenset()  # the columns that a file need not have

    def including(self, names: Iterable[str]) -> Quantity:
        """With the options that any of these names mean as ordinary inputs."""
        meant = {simplified(str(name)) for name in names}
        chosen = tuple(option for option in self.options if meant & {simplified(option.name), *option.aliases})
        others = tuple(option for option in self.options if option not in chosen)
        return replace(self, inputs=self.inputs + chosen, options=others) if chosen else self

    @functools.cached_property
    def widened(self) -> Quantity:
        """With every column that a file may have. It serves to read the file, and computes nothing."""
        inputs: dict[str, Input] = {}
        for part in self, *self.companions:
            inputs |= {column.name: column for column in (*part.inputs, *part.options) if column.name not in inputs}
        results = tuple(result for part in (self, *self.companions) for result in part.results)
        added = {*inputs, *[result.name for result in results]} - {column.name for column in self.columns}
        return replace(self, inputs=tuple(inputs.values()), results=results, optional=self.optional | added)

    def parts(self, names: Iterable[str]) -> list[Quantity]:
        """What to compute where these columns are known: this quantity and its companions, if they have a result."""
        known = set(names)
        return [part.including(known) for part in (self, *self.companions) if known & {r.name for r in part.results}]

    @functools.cached_property
    def is_interval(self) -> bool:
        """Whether the results are a lower and an upper limit."""
        return [result.side for result in self.results if result.name not in self.optional] == [-1, 1]

    @property
    def columns(self) -> list[Input | Result]:
        return [*self.inputs, *self.results]

    @functools.cached_property
    def columns_by_name(self) -> dict[str, Input | Result]:
        return {column.name: column for column in self.columns}

    @functools.cached_property
    def _by_name(self) -> dict[str, Input | Result]:
        aliases = {alias: column for column in reversed(self.columns) for alias in column.aliases}
        return aliases | {simplified(column.name): column for column in self.columns}

    def column(self, name: str) -> Input | Result | None:
        """The column that a header, parameter or attribute means. A column's own name beats an alias."""
        return self._by_name.get(simplified(str(name)))

    def complemented(self, name: str) -> Input | None:
        """The input that is one minus what this name means, as alpha is for "conf.level"."""
        wanted = simplified(name)
        return next((column for column in self.inputs if wanted in column.complements), None)

    def input(self, name: str) -> Input:
        if not isinstance(column := self.column(name), Input):
            names = ", ".join(dict.fromkeys(column.name for column in (*self.inputs, *self.options)))
            raise InputError(f"{self.name} has no input {name!r:.40}; its inputs are {names}")
        return column

    def named(self, given: Mapping[str, object]) -> Inputs:
        """The same settings under the inputs' own names."""
        renamed = {self.input(name).name: value for name, value in given.items()}
        if len(renamed) < len(given):
            raise InputError(f"two of {', '.join(given)} are names for the same input")
        return renamed

    def conflict(self, inputs: Inputs) -> str | None:
        """Why these counts cannot occur together, if they cannot."""
        for column in self.inputs:
            if (bound := column.at_most) and inputs[column.name] > inputs[bound]:
                return f"{column.name} ({inputs[column.name]}) exceeds {bound} ({inputs[bound]})"
        return None

    def answers(self, inputs: Inputs) -> dict[str, Value | int | None]:
        """Each result, for inputs that have been through `read_input`."""
        if conflict := self.conflict(inputs):
            raise InputError(conflict)
        found = self.compute(**inputs)
        if (intervals := getattr(found, "intervals", None)) is not None:
            if len(intervals) != 1:
                raise InputError(f"the set is {found}, which is not one interval")
            found = intervals[0]
        parts: tuple[Any, ...] = found if isinstance(found, tuple) else (found,)
        return {result.name: part for result, part in zip(self.results, parts, strict=True)}
