"""A user's observations: read, tallied and summed."""

from __future__ import annotations

import decimal
import functools
import math
import operator
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

import sympy
from flint import fmpq

from ..distributions.formulas import Sample
from ..distributions.long_samples import LongSample
from ..enclosure.column import Column
from ..errors import InputError
from ..expr.nodes import Const, Node, value_of
from ..real import Exact, Value
from ..real.box import Ranges
from ..real.expressions import check_depth
from ..real.inputs import CHOOSE_A_UNIT, is_time
from .covariates import as_observed

Observation: TypeAlias = Any  # as the user gave it, before `read` checks it
_EXACT_DECIMALS = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)


class Observations(Sample):
    """A user's observations. Plain floats and ints are summed as decimals, which is exact and quick."""

    def __init__(self, raw: list[Observation], positions: Sequence[int]) -> None:
        self.raw, self.positions = raw, positions
        try:
            tally = Counter(raw)
        except (TypeError, ValueError, RecursionError):  # Values, for one, do not hash
            tally = None
        kinds = set(map(type, raw))  # the tally merges equal things of different types, which may be read differently
        plain = all(issubclass(kind, int | float) for kind in kinds) and all(abs(x) < math.inf for x in tally or raw)
        self.distinct = list(tally) if tally is not None and (plain or len(kinds) == 1) else raw
        self.counts = [1] * len(raw) if self.distinct is raw else list(tally.values())  # type: ignore[union-attr]
        self.n = len(raw)
        self.decimals = [_as_decimal(x) for x in self.distinct] if plain else None
        self.least, self.greatest = self._extremes()

    def _extremes(self) -> tuple[Any, Any]:
        if self.decimals is not None:
            return min(self.distinct), max(self.distinct)
        numeric = [(value_of(node), x) for node, x in zip(self.observations, self.distinct) if not node.has_symbols]
        by_value = operator.itemgetter(0)
        return (min(numeric, key=by_value)[1], max(numeric, key=by_value)[1]) if numeric else (None, None)

    def read(self, x: Observation) -> Value:
        try:
            value = as_observed(x)
        except InputError:
            if isinstance(x, sympy.Expr):
                check_depth(x, "an observation")  # one that is too deep cannot be printed
            timed = is_time(x) and x == x  # a missing time differs from itself
            raise self.error(x, CHOOSE_A_UNIT if timed else "is missing or not a number") from None
        if value.is_infinite():
            raise self.error(x, "is not finite")
        return value

    def error(self, x: object, cause: str) -> InputError:
        index = next(i for i, other in enumerate(self.raw) if other is x)
        return InputError(f"the observation at position {self.positions[index]} (counting from 0), {x!s:.40}, {cause}")

    @functools.cached_property
    def observations(self) -> list[Node]:  # type: ignore[override]
        if self.decimals is None:
            return [Const(self.read(x)) for x in self.distinct]
        return [Const(Exact(fmpq(*x.as_integer_ratio()))) for x in self.decimals]

    def _moment(self, power: int) -> Node:
        with decimal.localcontext(_EXACT_DECIMALS):
            terms = self.decimals if power == 1 else map(operator.mul, self.decimals, self.decimals)  # type: ignore[arg-type]
            return Const(Exact(fmpq(*sum(map(operator.mul, terms, self.counts)).as_integer_ratio())))  # type: ignore[arg-type]

    @functools.cached_property
    def total(self) -> Node:
        return self.sum(lambda x: x) if self.decimals is None else self._moment(1)

    def scatter(self, mean: Node) -> Node:
        return super().scatter(mean) if self.decimals is None else self._moment(2) - self.n * mean**2

    @property
    def are_fractions(self) -> bool:
        return self.decimals is not None or all(type(value_of(x)) is Exact for x in self.observations)

    def column(self, exact_limits: bool) -> Column:
        if self.decimals is not None:
            order = sorted(range(len(self.counts)), key=self.decimals.__getitem__)
            numbers = [fmpq(*self.decimals[i].as_integer_ratio()) for i in order]
        else:
            fractions = [value_of(x).rational() or fmpq(0) for x in self.observations]
            order = sorted(range(len(self.counts)), key=fractions.__getitem__)
            numbers = [fractions[i] for i in order]
        return Column.of(numbers, [self.counts[i] for i in order], exact_limits)


class LongObservations(LongSample):
    """Many observations as a column, with their exact moments."""

    def __init__(self, data: Observations, ranges: Ranges, exact_limits: bool) -> None:
        super().__init__(functools.partial(data.column, exact_limits), data.n, ranges)
        self.data = data

    @functools.cached_property
    def total(self) -> Node:
        return self.data.total

    def scatter(self, mean: Node) -> Node:
        return self.data.scatter(mean)


def _as_decimal(x: float) -> decimal.Decimal:
    return decimal.Decimal(float.__repr__(x) if isinstance(x, float) else x)
