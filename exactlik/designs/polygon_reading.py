"""A hypothesis about two arms as a union of polygons, whose sides are straight or have a constant odds ratio."""

from __future__ import annotations

import functools
from typing import NamedTuple

import sympy
from flint import fmpq

from ..expr.polynomial import as_multivariate
from ..expr.to_sympy import expression_of
from ..real import as_value
from ..spaces.space import Hypothesis, Space

Vertex = tuple[fmpq, fmpq]
_MOST_RELATIONS = 8
_SQUARE = [(fmpq(a), fmpq(b)) for a, b in ((0, 0), (1, 0), (1, 1), (0, 1))]


class Side(NamedTuple):
    """It keeps the points with a*c + b*e + k + d*c*e >= 0. On a box that function is greatest at a corner."""

    a: fmpq
    b: fmpq
    k: fmpq
    d: fmpq = fmpq(0)

    def at(self, c: fmpq, e: fmpq) -> fmpq:
        return self.a * c + self.b * e + self.k + self.d * c * e

    @property
    def odds_ratio(self) -> fmpq | None:
        """e (1 - c) / (c (1 - e)) along the side, if that is constant."""
        return -self.a / self.b if self.k == 0 == self.at(fmpq(1), fmpq(1)) and self.a * self.b < 0 else None


class Polygon(NamedTuple):
    """Its sides enclose the closure of `hypothesis`, unless that is empty, as it is if it lacks the `centre`.

    With an `odds_ratio`, the edge between (0, 0) and (1, 1) is that curve.
    """

    hypothesis: Hypothesis
    sides: list[Side]
    vertices: list[Vertex]
    odds_ratio: fmpq | None

    @property
    def centre(self) -> list[fmpq]:
        points = self.vertices
        if self.odds_ratio is not None:
            points = [(fmpq(1, 2), self.odds_ratio / (1 + self.odds_ratio)), *[(c, e) for c, e in points if c != e]]
        return [sum(axis) / len(axis) for axis in zip(*points)]


def as_polygons(space: Space, over: Hypothesis) -> list[Polygon] | None:
    """None unless the whole hypothesis has that form."""
    over = over._replace(condition=_cleared(space, over.condition))
    if not all(_is_piecewise_polynomial(side) for part in over.condition.atoms(sympy.Rel) for side in part.args):
        return None
    if (written := over.written).has(sympy.Abs):  # spelling it out has sympy add numbers and decide relations
        if _excludes_zero(space):
            return None
        written = written.xreplace({x: as_value(x, "the hypothesis").exact for x in written.atoms(sympy.Float)})
    polygons = []
    for part in _convex_parts(written):
        if part is not sympy.false:
            if (sides := _sides(space, part)) is None:
                return None
            ratios = {side.odds_ratio for side in sides if side.d}
            is_cut = any(side.at(*corner) < 0 for side in sides if not side.d for corner in _SQUARE)
            if ratios and (is_cut or len(ratios) > 1 or None in ratios):
                return None
            if vertices := functools.reduce(_clipped, sides, _SQUARE):
                polygons.append(Polygon(Hypothesis(part), sides, vertices, ratios.pop() if ratios else None))
    return polygons


def _excludes_zero(space: Space) -> bool:
    """Whether a symbol's assumptions would have sympy take x > 0 for granted, though the space holds 0."""
    return any(x.is_nonzero for x in space.parameters)


def _cleared(space: Space, condition: sympy.Basic) -> sympy.Basic:
    """The same set, with no division by a chance or its complement. A relation is not true where it divides by 0."""
    if isinstance(condition, sympy.And | sympy.Or):
        return type(condition)(*[_cleared(space, part) for part in condition.args])
    if not isinstance(condition, sympy.Rel) or _excludes_zero(space):
        return condition
    divisors = [side for x in space.parameters for side in (x, 1 - x) if condition.has(1 / side)]
    hidden = {1 / side: sympy.Dummy() for side in divisors}
    if not divisors or not all(_is_piecewise_polynomial(side.xreplace(hidden)) for side in condition.args):
        return condition
    left, right = map(space.reader("the hypothesis").read, condition.args)
    if (left - right).has_branches:
        return condition
    gap = sympy.cancel(expression_of(left - right) * sympy.Mul(*divisors))
    return sympy.And(type(condition)(gap, 0), *[side > 0 for side in divisors]) if gap.is_polynomial() else condition


def _is_piecewise_polynomial(side: sympy.Basic) -> bool:
    """Such a side has a value everywhere, so cancelling its terms and negating its relation lose nothing."""
    if side.is_Pow and side.free_symbols:
        return bool(side.exp.is_Integer and side.exp > 0) and _is_piecewise_polynomial(side.base)
    if isinstance(side, sympy.Add | sympy.Mul | sympy.Abs):
        return all(map(_is_piecewise_polynomial, side.args))
    return side.is_Symbol or not side.free_symbols


def _convex_parts(condition: sympy.Basic) -> tuple[sympy.Basic, ...]:
    """Conditions whose union is this one, with != and absolute values spelled out."""
    if len(condition.atoms(sympy.Rel, sympy.Abs)) > _MOST_RELATIONS:
        return (condition,)
    for absolute in condition.atoms(sympy.Abs):
        (inner,) = absolute.args
        sides = [(sign * inner >= 0) & condition.xreplace({absolute: sign * inner}) for sign in (1, -1)]
        return tuple(part for side in sides for part in _convex_parts(side))
    spelled = sympy.to_nnf(condition).replace(sympy.Ne, lambda a, b: (a < b) | (a > b))
    return sympy.Or.make_args(sympy.to_dnf(spelled))


def _sides(space: Space, condition: sympy.Basic) -> list[Side] | None:
    """The closed sets whose intersection is the hypothesis, apart from its edges."""
    sides = []
    for part in () if condition is sympy.true else sympy.And.make_args(condition):
        if not isinstance(part, sympy.Rel) or part.rel_op == "!=":
            return None
        read = space.reader("the hypothesis").read
        gap = as_multivariate(read(part.lhs) - read(part.rhs), space.parameters)
        if gap is None or max(gap.degrees()) > 1:
            return None
        if gap.total_degree() > 0:  # the centre settles a constant
            for sign in {">": [1], "<": [-1], "=": [1, -1]}[part.rel_op[0]]:
                sides.append(Side(*[sign * gap[powers] for powers in ((1, 0), (0, 1), (0, 0), (1, 1))]))
    return sides


def _clipped(vertices: list[Vertex], side: Side) -> list[Vertex]:
    kept = []
    for p, q in zip(vertices, vertices[1:] + vertices[:1]):
        here, there = side.at(*p), side.at(*q)
        if here >= 0:
            kept.append(p)
        if here * there < 0:
            share = here / (here - there)
            kept.append((p[0] + share * (q[0] - p[0]), p[1] + share * (q[1] - p[1])))
    return list(dict.fromkeys(kept))
