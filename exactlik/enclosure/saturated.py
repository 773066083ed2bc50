"""An upper bound on a likelihood of counts, from its saturated model, in which each cell's mean is free.

For any rates k, log|f| is the sum over cells u**y of y log|u| - k u, plus a rest. Each such term depends on u alone, so
its supremum over the range of u is known. The rates decide only how tight the bound is. They are chosen so that the
rest is constant: for chances that add up to 1, k is the number of trials, and for a Poisson mean it is the exposure.
Plain interval arithmetic takes the log of a chance and of its complement both at their highest, which loses a
multiple of the counts, and a Taylor form does not exist where a cell may be zero.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat
from sympy import Symbol

from ..expr.algebra import log_abs
from ..expr.expanding import expanded
from ..expr.nodes import ONE_NODE, ZERO_NODE, Node, combine, exponent_of, factors, is_composite, multiply, summands
from ..expr.program import program
from ..real import ONE, Exact, Value, working
from ..real.balls import INFINITE
from ..real.interval import Interval

_MOST_CELLS, _MOST_TERMS = 300, 3000
Coefficients = dict[Node, fmpq]  # of each term, with the constant under ONE_NODE


class _Cell(NamedTuple):
    mean: Node
    count: fmpq
    multiplied_out: Node


class Saturated:
    def __init__(self, f: Node, rates: dict[_Cell, fmpq], variables: tuple[Symbol, ...]) -> None:
        """Every count and rate must be positive."""
        self.rates, means = rates, [cell.mean for cell in rates]
        scale, powers = factors(f)
        others = log_abs(multiply([pair for pair in powers.items() if pair[0] not in means], scale))
        rest = combine([(expanded(others) or others, ONE), *[(u.multiplied_out, Exact(k)) for u, k in rates.items()]])
        self.parts = program((rest, *means), variables)

    def highest(self, box: Sequence[Interval]) -> arb:
        """An upper bound on log|f|, wherever f has a value in the box."""
        rest, *means = self.parts.intervals(box)
        terms = [_highest_term(arb(cell.count), arb(rate), u) for (cell, rate), u in zip(self.rates.items(), means)]
        return Interval(sum(terms, rest.high)).high


def _highest_term(count: arb, rate: arb, u: Interval) -> arb:
    """count log|u| - rate u falls until u = 0, rises from there until count / rate, and then falls."""

    def term(x: arb) -> arb:
        return -INFINITE if x.is_zero() else Interval(count * abs(x).log() - rate * x).high

    peak = count / rate
    highest = term(u.high if u.high < peak else u.low if u.low > peak else peak)
    return max(highest, term(u.low)) if u.low < 0 else highest


def saturated(f: Node, variables: tuple[Symbol, ...]) -> Saturated | None:
    """None unless some factors of f are the cells of a multinomial, or have Poisson means."""
    powers = factors(f)[1]
    if f.has_symbols or len(powers) > _MOST_CELLS:
        return None
    cells = list(_cells(powers))
    rates = _multinomial_rates(cells)
    exponent = next(filter(None, map(exponent_of, powers)), ZERO_NODE)
    rates |= _poisson_rates([cell for cell in cells if cell not in rates], expanded(-exponent) or ZERO_NODE)
    return Saturated(f, rates, variables) if rates else None


def _cells(powers: dict[Node, Value]) -> Iterator[_Cell]:
    """The factors that may be cells, as far as they are quickly multiplied out."""
    room = _MOST_TERMS
    for base, count in powers.items():
        if room > 0 and type(count) is Exact and count > 0 and not (exponent_of(base) or is_composite(base)):
            flat = expanded(base)
            room -= _MOST_TERMS // 10 if flat is None else len(summands(flat)[1])
            if flat is not None:
                yield _Cell(base, count.number, flat)


def _multinomial_rates(cells: list[_Cell]) -> dict[_Cell, fmpq]:
    """For cells whose means, with positive weights, add up to a positive constant."""
    rates: dict[_Cell, fmpq] = {}
    columns = [_coefficients(cell.multiplied_out) for cell in cells]
    for weights in _relations(columns):
        total = sum(weight * columns[i].get(ONE_NODE, 0) for i, weight in weights.items())
        if total > 0 and all(weight > 0 and cells[i] not in rates for i, weight in weights.items()):
            trials = sum(cells[i].count for i in weights)
            rates |= {cells[i]: trials * weight / total for i, weight in weights.items()}
    return rates


def _poisson_rates(cells: list[_Cell], expected: Node) -> dict[_Cell, fmpq]:
    """For cells whose means, each times its exposure, add up to the terms that they share with `expected`."""
    columns = [_coefficients(cell.multiplied_out) for cell in cells]
    shared = {term: c for term, c in _coefficients(expected).items() if any(term in column for column in columns)}
    weights = next((each for each in _relations([*columns, shared]) if len(cells) in each), {})
    return {cells[i]: -weight for i, weight in weights.items() if weight < 0}


def _coefficients(node: Node) -> Coefficients:
    constant, terms = summands(node)
    return {term: _nearly(c) for term, c in [(ONE_NODE, constant), *terms.items()]}


def _nearly(value: Value) -> fmpq:
    """A fraction close enough for choosing rates."""
    if type(value) is Exact:
        return value.number
    with working(128):
        number = float(value.ball().mid())
    return fmpq(*number.as_integer_ratio()) if math.isfinite(number) else fmpq(0)


def _relations(columns: list[Coefficients]) -> Iterator[dict[int, fmpq]]:
    """Weights under which columns add up to a constant: one set for each that earlier ones span, which has weight 1."""
    terms = list(dict.fromkeys(term for column in columns for term in column if term != ONE_NODE))
    entries = [column.get(term, 0) for term in terms for column in columns]
    echelon, rank = fmpq_mat(len(terms), len(columns), entries).rref()
    pivots: list[int] = []
    for j in range(len(columns)):
        if len(pivots) < rank and echelon[len(pivots), j]:
            pivots.append(j)
        else:
            yield {j: fmpq(1)} | {i: -echelon[row, j] for row, i in enumerate(pivots) if echelon[row, j]}
