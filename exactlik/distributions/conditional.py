"""The first cells of 2 by 2 tables, added over the strata, given all the margins."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

import sympy
from flint import arb, fmpq, fmpz_poly

from ..errors import InputError
from ..hints import ColumnLike
from ..limits import MAX_COUNT, MAX_EXACT_BITS, MAX_MARGIN, MAX_NONCENTRAL_MARGIN
from ..real import ONE, Exact, Value, binomial, compare, working
from ..real.arithmetic import is_exactly
from ..real.balls import UNKNOWN
from ..real.inputs import is_time
from ..special.hypergeometric import hypergeometric_tail
from ..special.noncentral import Stratum, Tilted, Weights
from ..validation import as_count
from .counts import Count

MAX_WRITTEN_DEGREE = 60  # of a polynomial in the odds that a closed form spells out

TableLike: TypeAlias = Iterable[ColumnLike]
TablesLike: TypeAlias = TableLike | Iterable[TableLike]


class Cells(NamedTuple):
    """The table [[a, b], [c, d]]."""

    a: int
    b: int
    c: int
    d: int

    @property
    def stratum(self) -> Stratum:
        a, b, c, d = self
        return Stratum(min(a, d) + min(b, c), abs(a - d), abs(b - c))

    @property
    def rows(self) -> list[list[int]]:
        return [[self.a, self.b], [self.c, self.d]]


def _items(given: object) -> list[object] | None:
    """The rows of a table, or the entries of a row; None for anything else."""
    if is_time(given) or isinstance(given, str | bytes | set | dict):
        return None
    items = given.tolist() if hasattr(given, "tolist") else getattr(given, "values", given)
    return list(items) if isinstance(items, Iterable) and not is_time(items) else None


def _cells(rows: Sequence[list[object] | None], given: object, name: str) -> Cells:
    cells = [cell for row in rows if row is not None and len(row) == 2 for cell in row]
    if len(rows) != 2 or len(cells) != 4:
        raise InputError(f"{name} must be 2 by 2, as in [[3, 1], [1, 3]], not {given!r:.60}")
    return Cells(*[as_count(cell, "each cell of the table", 0, MAX_COUNT) for cell in cells])


def read_table(table: object) -> Cells:
    return _cells([*map(_items, _items(table) or ())], table, "table")


def read_tables(tables: object) -> list[Cells]:
    """One table, or a list with one for each stratum."""
    parts = [*map(_items, _items(tables) or ())]
    if not (parts and parts[0] and isinstance(parts[0][0], Iterable) and _items(parts[0][0]) is not None):
        return [_cells(parts, tables, "table")]
    return [_cells([*map(_items, part or ())], part, f"table {number}") for number, part in enumerate(parts, 1)]


class HypergeometricCount(Count):
    """The marked items among draws without replacement."""

    def __init__(self, population: int, marked: int, draws: int) -> None:
        self.population, self.marked, self.draws = population, marked, draws
        self.first, self.last = max(0, marked + draws - population), min(marked, draws)

    def factorials(self, k: int) -> tuple[list[int], list[int]]:
        return [], [k, self.marked - k, self.draws - k, self.population - self.marked - self.draws + k]

    @functools.cached_property
    def mean(self) -> Value:
        return Exact(self.marked * self.draws) / self.population

    def is_symmetric(self) -> bool:
        return self.population in (2 * self.marked, 2 * self.draws)

    def term(self, k: int) -> Value:
        unmarked = binomial(Exact(self.population - self.marked), Exact(self.draws - k))
        return binomial(Exact(self.marked), Exact(k)) * unmarked

    @property
    def total(self) -> Value:
        return binomial(Exact(self.population), Exact(self.draws))

    def _tail(self, k: int, upper: bool) -> Value:
        if upper:
            return hypergeometric_tail(self.population, self.marked, self.draws, k)
        return hypergeometric_tail(self.population, self.population - self.marked, self.draws, self.draws - k + 1)


def first_cells(tables: Sequence[Cells], odds: Value) -> Count:
    """The distribution of the sum of the first cells, when each table has this odds ratio."""
    if len(tables) > 1 or not is_exactly(odds, 1):
        return ConditionalCount.of(tables, odds)
    a, b, c, d = tables[0]
    if tables[0].stratum.size > MAX_MARGIN:
        raise InputError("every margin of the table is past the limit of 10^13")
    return HypergeometricCount(a + b + c + d, a + b, a + c)


@functools.lru_cache(maxsize=1)
def _weights_of(strata: tuple[Stratum, ...]) -> Weights:
    """A test, an estimate and a set are usually asked of the same tables, one after another."""
    return Weights(strata)


class ConditionalCount(Count):
    """`first` plus a count with these weights: Fisher's noncentral hypergeometric distribution, or a sum of several."""

    last: int

    def __init__(self, weights: Weights, first: int, odds: Value) -> None:
        self.weights, self.first, self.last, self.odds = weights, first, first + weights.size, odds

    @classmethod
    def of(cls, tables: Sequence[Cells], odds: Value = ONE) -> ConditionalCount:
        weights = _weights_of(tuple(table.stratum for table in tables))
        if weights.size > MAX_NONCENTRAL_MARGIN:
            raise InputError("the least margin, added over the tables, is past the limit of 10^9")
        return cls(weights, sum(max(0, table.a - table.d) for table in tables), odds)

    def with_odds(self, odds: Value) -> ConditionalCount:
        return ConditionalCount(self.weights, self.first, odds)

    @property
    def key(self) -> Hashable:
        return self.weights.strata, self.first

    def sums_at(self, odds: arb) -> Tilted:
        return self.weights.tilted(odds)

    def factorials(self, k: int) -> tuple[list[int], list[int]]:
        """For a single stratum."""
        (size, low_gap, high_gap), t = self.weights.strata[0][0], k - self.first
        return [], [t, t + low_gap, size - t, size - t + high_gap]

    def weight_ratio(self, k: int, other: int) -> Value:
        if self.weights.is_single:
            return super().weight_ratio(k, other)
        if self.weights.is_symmetric and k + other == self.first + self.last:
            return ONE
        return _Weight(self.weights, k - self.first) / _Weight(self.weights, other - self.first)

    def exceeds(self, k: int, observed: int) -> bool:
        if self.weights.is_single or not self.is_possible(k):
            return super().exceeds(k, observed)
        return compare(self.weight_ratio(k, observed), self.odds ** (observed - k)) > 0

    @functools.cached_property
    def mean(self) -> Value:
        with working():
            return Exact(self.first + round(self.weights.rough_moments(float(self.odds.ball().mid().log()))[0]))

    def rough_centre(self, k: int, offset: float) -> tuple[float, float]:
        return self.weights.rough_centre(k - self.first + offset)

    def is_symmetric(self) -> bool:
        return self.weights.is_symmetric and self.odds.key == ONE.key

    def _tail(self, k: int, upper: bool) -> Value:
        return _Tail(self, k - self.first, upper)

    def tail_slope(self, k: int) -> Value:
        return _TailSlope(self, k - self.first, True)

    def term(self, k: int) -> Value:
        t = k - self.first
        weight = _Weight(self.weights, t)
        return (Exact(weight.rational()) if self.weights.size <= MAX_WRITTEN_DEGREE else weight) * self.odds**t

    @property
    def total(self) -> Value:
        return GeneratingFunction(self)


class _Weight(Value):
    method = "the number of ways to get this total of the first cells, over that for the least total"

    def __init__(self, weights: Weights, t: int) -> None:
        self.weights, self.t = weights, t

    def _enclose(self) -> arb:
        return self.weights.weight(self.t)

    def _find_rational(self) -> fmpq | None:
        whole = self.weights.polynomial()
        return None if whole is None else fmpq(whole[self.t], whole[0])

    def _find_key(self) -> Hashable:
        return "weight", self.weights.strata, self.t


class OfCount(Value):
    """A quantity of a `ConditionalCount`, which is a ratio of polynomials in its odds."""

    def __init__(self, count: ConditionalCount, *details: int) -> None:
        self.count, self.details, self.parts = count, details, (count.odds,)

    def on_sums(self, tilted: Tilted) -> arb:
        raise NotImplementedError

    def as_ratio(self, whole: fmpz_poly) -> tuple[fmpz_poly, fmpz_poly]:
        """Given a multiple of Z."""
        raise NotImplementedError

    def _enclose(self) -> arb:
        odds = self.count.odds.ball()
        return self.on_sums(self.count.weights.tilted(odds)) if odds > 0 and odds.is_finite() else UNKNOWN

    def _find_rational(self) -> fmpq | None:
        odds, weights = self.count.odds.rational(), self.count.weights
        if odds is None or weights.size * odds.height_bits() > MAX_EXACT_BITS or not (whole := weights.polynomial()):
            return None
        above, below = self.as_ratio(whole)
        return above(odds) / below(odds)

    def _find_closed_form(self) -> sympy.Expr | None:
        weights = self.count.weights
        if weights.size > MAX_WRITTEN_DEGREE or (odds := self.count.odds.exact) is None:
            return None
        above, below = (
            sympy.Add(*[int(coefficient) * odds**t for t, coefficient in enumerate(part.coeffs())])
            for part in self.as_ratio(weights.polynomial())
        )
        return above / below

    def _find_key(self) -> Hashable:
        return type(self).__name__, self.count.weights.strata, self.details, self.count.odds.key


def log_slope(polynomial: fmpz_poly) -> fmpz_poly:
    """The derivative in the logarithm of the variable."""
    return polynomial.derivative().left_shift(1)


class GeneratingFunction(OfCount):
    method = "the sum of the terms of all the tables with these margins, with a bound on those that are negligible"

    def on_sums(self, tilted: Tilted) -> arb:
        return tilted.generating_function()

    def as_ratio(self, whole: fmpz_poly) -> tuple[fmpz_poly, fmpz_poly]:
        return whole, whole.truncate(1)


class _Tail(OfCount):
    method = "a sum of the chances of tables with these margins, with a bound on the terms that are negligible"

    def on_sums(self, tilted: Tilted) -> arb:
        t, upper = self.details
        return tilted.tail(t, bool(upper))

    def as_ratio(self, whole: fmpz_poly) -> tuple[fmpz_poly, fmpz_poly]:
        t, upper = self.details
        return whole - whole.truncate(t) if upper else whole.truncate(t), whole


class _TailSlope(_Tail):
    def on_sums(self, tilted: Tilted) -> arb:
        return tilted.tail_slope(self.details[0])

    def as_ratio(self, whole: fmpz_poly) -> tuple[fmpz_poly, fmpz_poly]:
        part, _ = super().as_ratio(whole)
        return log_slope(part) * whole - part * log_slope(whole), whole * whole
