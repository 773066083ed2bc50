"""Cauchy and Student samples with unknown centre m and scale s, whose likelihood has one peak.

The half plane s > 0, with s stretched by sqrt(c), is the hyperbolic plane. There log((c s**2 + (m - x)**2) / s) and
-log(s) are Busemann functions, so they are convex along every geodesic. Hence

    f = s**k / the product of (c s**2 + (m - x)**2)**w,    with each w > 0 and k at least their sum,

has a concave logarithm along geodesics (Kent and Tyler 1991; Auderset, Mazza and Ruh 2005). So its level sets are
connected, and an isolated stationary point is its only maximiser.
"""

from __future__ import annotations

import statistics
from collections.abc import Iterator
from typing import NamedTuple

from flint import arb, fmpq
from sympy import Symbol

from ...caching import remembered
from ...enclosure.climbing import Climber
from ...enclosure.column import OBSERVATION, Column
from ...enclosure.column_sum import sums_in
from ...enclosure.krawczyk import Solution, System
from ...enclosure.taylor import RangeEnclosure, range_enclosure
from ...expr.algebra import linear, substitute
from ...expr.nodes import ZERO_NODE, Node, Sum, Var, add, call, exponent_of, factors
from ...expr.program import BALLS
from ...real import ZERO, Exact, Piece, Value, working
from ...real.arithmetic import as_integer
from ...real.box import Ranges
from ..suprema import Point

_ORIGIN = Column([fmpq(0)], [1])


class Peak(NamedTuple):
    point: Point
    centre: Symbol
    data: Piece  # the range of the observations, beyond which f falls as the centre moves away


def heavy_tailed_peak(f: Node, ranges: Ranges) -> Peak | None:
    """The maximiser, if f has that form on the whole half plane and has just one."""
    if len(ranges) != 2 or f.has_symbols or not all(piece.high.is_infinite() for piece in ranges.values()):
        return None
    for m, s in (tuple(ranges), tuple(reversed(ranges))):
        if ranges[m].low.is_infinite() and ranges[s].low == 0 and (data := _observations(f, m, s)):
            with working(96):
                point = _peak(f, tuple(ranges), m, data, ranges) if factors(f)[0] > 0 else None
            return Peak(point, m, Piece(Exact(min(data)), Exact(max(data)))) if point else None
    return None


def _peak(f: Node, variables: tuple[Symbol, ...], m: Symbol, data: list[fmpq], ranges: Ranges) -> Point | None:
    if not (known := _known_peak(f, variables)):
        centre = statistics.median_low(data)
        spread = statistics.median_high(abs(x - centre) for x in data)
        enclosure = range_enclosure(f, variables)
        guess = Climber(enclosure, ranges).peak([arb(centre if x == m else spread).mid() for x in variables])
        solution = guess and isolated(System(enclosure.gradient, variables), guess, enclosure, ranges)
        known.append(solution.point if solution else None)
    return known[0]


@remembered
def _known_peak(f: Node, variables: tuple[Symbol, ...]) -> list[Point | None]:
    return []


def isolated(system: System, guess: list[arb], f: RangeEnclosure, ranges: Ranges) -> Solution | None:
    """The solution next to a guess, if Krawczyk's test proves one inside the ranges. f's curvature sets the scale."""
    curvatures = f.hessians.run(BALLS, *guess)[::3]
    for share in (1e-6, 1e-8):
        box = [arb(x, (share / abs(curvature).sqrt()).upper()) for x, curvature in zip(guess, curvatures)]
        is_inside = all(piece.low.ball() < side < piece.high.ball() for side, piece in zip(box, ranges.values()))
        if is_inside and system.isolates(box):
            return Solution(system, box)
    return None


@remembered
def _observations(f: Node, m: Symbol, s: Symbol) -> list[fmpq] | None:
    """Each x, if f has the form above."""
    data, stretches, excess = [], set(), fmpq(0)  # k less the sum of w
    for base, power, column in _shifted_factors(f, m):
        if type(power) is not Exact or OBSERVATION in base.variables:
            return None
        if base == Var(s):
            excess += power.number * column.count
        elif power.number < 0 and (form := _sum_of_squares(base, m, s)) is not None:
            x, stretch, degree = form
            data += [x + shift for shift in column.numbers]
            stretches.add(stretch)
            excess += power.number * (1 + degree) * column.count
        else:
            return None
    return data if len(stretches) == 1 and excess >= 0 else None


def _shifted_factors(f: Node, m: Symbol) -> Iterator[tuple[Node, Value, Column]]:
    """f is a positive multiple of the product of each power at m - x, for x in its column, if no base holds x."""
    for base, power in factors(f)[1].items():
        exponent = exponent_of(base) or ZERO_NODE
        sums = list(sums_in(exponent))
        if not sums or (exponent - add(each.whole for each in sums)).variables:
            yield base, power, _ORIGIN
            continue
        for _, term, column in sums:
            shifted = substitute(call("exp", term), {m: Var(m) + Var(OBSERVATION)})
            yield from ((inner, n * power, column) for inner, n in factors(shifted)[1].items())


def _sum_of_squares(base: Node, m: Symbol, s: Symbol) -> tuple[fmpq, fmpq, int] | None:
    """(x, c, j) if the base is a positive multiple of s**j * (c s**2 + (m - x)**2), with c > 0."""
    if type(base) is not Sum:
        return None
    terms: list[tuple[dict[Node, Value], Value]] = [(factors(term)[1], size) for term, size in base.terms.items()]
    terms += [({}, base.constant)] if base.constant.sign() else []
    terms.sort(key=lambda term: any(m in part.variables for part in term[0]))
    if len(terms) != 2:
        return None
    (plain, first), (moving, second) = terms
    lines = [part for part in moving if part != Var(s)]
    if not plain.keys() <= {Var(s)} or len(lines) != 1 or moving[lines[0]] != 2:
        return None
    degree = moving.get(Var(s), ZERO)
    if (line := linear(lines[0], m)) is None or plain.get(Var(s), ZERO) != degree + 2 or not (first > 0 and second > 0):
        return None
    x, stretch, j = (-line[0] / line[1]).rational(), (first / second / line[1] ** 2).rational(), as_integer(degree)
    return None if x is None or stretch is None or j is None else (x, stretch, j)
