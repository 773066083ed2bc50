"""The supremum of a two-arm chance over a hypothesis made of straight lines, such as c >= e.

Along each edge the chance is a polynomial in one variable. The inside is then ruled out box by box:
Bernstein coefficients show that the chance is too low there, or that a partial derivative keeps its sign.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any

import sympy
from flint import fmpq, fmpq_mat, fmpq_poly
from sympy import Symbol

from ..calculus.boxes import point_between
from ..calculus.polynomials import as_multivariate
from ..numbers import ONE, ZERO, Exact, Region, Value, spend, working
from ..numbers.balls import dyadic
from ..spaces.space import Hypothesis
from .callbacks import EVERY_POINT
from .mixtures import Terms, in_all_powers, in_bernstein
from .peaks import candidates
from .sampling import Sampling
from .worst import Peak, Place, highest

Corner = tuple[fmpq, fmpq]
Line = tuple[fmpq, fmpq, fmpq]  # (a, b, k) keeps the points with a*c + b*e + k >= 0
Span = tuple[fmpq, fmpq]

MAX_DEPTH = 14
MAX_BOXES = 4000
_T = sympy.Dummy("t")
_UNIT: Span = (fmpq(0), fmpq(1))
_SQUARE = [(fmpq(a), fmpq(b)) for a, b in ((0, 0), (1, 0), (1, 1), (0, 1))]
_HALVES = (fmpq(0), fmpq(9, 16)), (fmpq(7, 16), fmpq(1))  # they overlap, so no point hides on a seam


def peak_on_edges(sampling: Sampling, terms: Terms, over: Hypothesis) -> Peak | None:
    """The supremum, if the hypothesis is a convex polygon and it is proved to lie on an edge."""
    with working():
        if (lines := _lines(sampling, over.condition)) is None:
            return None
        corners = functools.reduce(_clipped, lines, _SQUARE)
        centre = [Exact(sum(axis) / len(corners)) for axis in zip(*corners)]
        if not corners or not sampling.allowed(over, [dict(zip(sampling.parameters, centre))]):
            return highest([])
        chance = in_all_powers(terms)
        edges = [*zip(corners, [*corners[1:], corners[0]])][: len(corners) if len(corners) > 2 else 1]
        degree = max(map(sum, terms), default=0)
        found = [each for start, end in edges for each in _along(chance, degree, start, end, sampling, over)]
        if len(corners) <= 2:
            return highest(found)
        if chance.is_constant():
            return highest([(found[0][0], Place(dict(zip(sampling.parameters, centre))))])
        if 0 in chance.degrees() and over.condition.has(sympy.Gt, sympy.Lt):
            return None  # a ridge may then reach inside a value that an open edge only approaches
        peak = highest(found)
        floor = dyadic(peak.ball().lower())
        return peak if (peak.ball().contains(1) and peak == ONE) or _is_lower_inside(chance, lines, floor) else None


def _lines(sampling: Sampling, condition: Any) -> list[Line] | None:
    """The closed half-planes whose intersection is the hypothesis, apart from its edges."""
    lines = []
    for part in () if condition is sympy.true else sympy.And.make_args(condition):
        if not isinstance(part, sympy.Rel) or part.rel_op == "!=":
            return None
        read = sampling.space.reader("the hypothesis").read
        gap = as_multivariate(read(part.lhs) - read(part.rhs), sampling.parameters)
        if gap is None or gap.total_degree() > 1:
            return None
        a, b, k = gap[1, 0], gap[0, 1], gap[0, 0]
        signs = {">": [1], "<": [-1], "=": [1, -1]}[part.rel_op[0]]
        lines += [(sign * a, sign * b, sign * k) for sign in signs]
    return lines


def _clipped(corners: list[Corner], line: Line) -> list[Corner]:
    a, b, k = line
    kept = []
    for p, q in zip(corners, corners[1:] + corners[:1]):
        here, there = a * p[0] + b * p[1] + k, a * q[0] + b * q[1] + k
        kept += [p] * (here >= 0)
        if here * there < 0:
            share = here / (here - there)
            kept.append((p[0] + share * (q[0] - p[0]), p[1] + share * (q[1] - p[1])))
    return list(dict.fromkeys(kept))


def _along(
    chance: Any, degree: int, start: Corner, end: Corner, sampling: Sampling, over: Hypothesis
) -> Iterator[tuple[Value, Place]]:
    """The candidates on one edge. Each chance on it is a mixture of its values at the ends, so no term is negative."""
    t = chance.context().gen(0)
    on_edge = chance.compose(*[a + (b - a) * t for a, b in zip(start, end)])
    terms = in_bernstein(fmpq_poly([on_edge[k, 0] for k in range(degree + 1)]), degree)

    def point_at(share: Value) -> dict[Symbol, Value]:
        sides = zip(sampling.parameters, start, end)
        return {x: Exact(a) if a == b else Exact(a) + Exact(b - a) * share for x, a, b in sides}

    for value, place in candidates(_T, terms, dict.fromkeys(terms, EVERY_POINT), Region.interval(0, 1)):
        share = place.point[_T]
        sample = share if share in (ZERO, ONE) else point_between(ZERO, ONE)  # an edge is all in, or all out
        yield value, Place(point_at(share), bool(sampling.allowed(over, [point_at(sample)])))


@functools.lru_cache(maxsize=16)
def _restriction(degree: int, span: Span) -> fmpq_mat:
    """Takes Bernstein coefficients on [0, 1] to those on a part of it."""
    low, high = (fmpq_poly([1 - end, end]) for end in span)
    rows = [low ** (degree - k) * high**k for k in range(degree + 1)]
    return fmpq_mat([[row[j] for j in range(degree + 1)] for row in rows])


def _to_bernstein(degree: int) -> fmpq_mat:
    size = range(degree + 1)
    return fmpq_mat([[fmpq(math.comb(k, j), math.comb(degree, j)) for j in size] for k in size])


def _is_lower_inside(chance: Any, lines: list[Line], floor: fmpq) -> bool:
    """Whether no stationary point inside the polygon can rise above the floor. False means no proof."""
    m, n = map(int, chance.degrees())
    powers = fmpq_mat([[chance[i, j] for j in range(n + 1)] for i in range(m + 1)])
    waiting = [(_to_bernstein(m) * powers * _to_bernstein(n).transpose(), _UNIT, _UNIT, 0)]
    for _ in range(MAX_BOXES):
        if not waiting:
            return True
        spend()
        net, across, up, depth = waiting.pop()
        whole, scale = net.numer_denom()
        rows = whole.tolist()
        if max(map(max, rows)) <= floor * scale or _keeps_slope(rows) or _keeps_slope(list(zip(*rows))):
            continue
        if depth == MAX_DEPTH:
            return False
        for first, second in itertools.product(_HALVES, repeat=2):
            box = _part(across, first), _part(up, second)
            if all(max(a * c + b * e + k for c, e in itertools.product(*box)) > 0 for a, b, k in lines):
                part = _restriction(m, first) * net * _restriction(n, second).transpose()
                waiting.append((part, *box, depth + 1))
    return False


def _part(span: Span, half: Span) -> Span:
    low, width = span[0], span[1] - span[0]
    return low + half[0] * width, low + half[1] * width


def _keeps_slope(rows: list[Any]) -> bool:
    """Whether the coefficients never fall along the rows, or never rise.

    The partial derivative is then nonzero throughout the open box, or else it is zero
    everywhere, so that every value is also taken on an edge.
    """
    steps = [pair for row in rows for pair in itertools.pairwise(row)]
    return all(a <= b for a, b in steps) or all(a >= b for a, b in steps)
