"""Rewriting a profile set of g, by taking g or a part of it as a new variable `T`."""

from __future__ import annotations

import functools
import itertools
from contextlib import suppress
from typing import NamedTuple

import sympy
from sympy import Symbol

from ...errors import InputError
from ...expr.algebra import (
    derivative,
    in_powers_of,
    log_abs,
    rebuild,
    substitute,
)
from ...expr.domain import NONZERO, NOT_NEGATIVE, POSITIVE, Requirement, requirements, with_domain_of
from ...expr.nodes import (
    ZERO_NODE,
    Call,
    Node,
    Sum,
    Var,
    call,
    factors,
    is_zero,
    summands,
    walk,
)
from ...expr.rational import factorised
from ...real.box import Ranges
from ..decompose.envelopes import unmarked_holes

T = sympy.Dummy("t")
_MOST_NODES = 80


def composition(g: Node) -> tuple[Node, Node] | None:
    """(h, u) with g = h(u), where h is one function or u is a sum inside g, as in |a - b|."""
    if type(g) is Call:
        return call(g.function, Var(T)), g.argument
    for part in itertools.islice(walk(g), 1, None):
        inner = type(part) is Sum and part.variables == g.variables and not part.has_branches
        if inner and (outer := as_function_of(g, part)) is not None:
            return outer, part
    return None


def as_function_of(f: Node, inner: Node) -> Node | None:
    """h with f = h(inner), if that shows when one term of the sum `inner` is written through the others."""
    term, size = next(iter(summands(inner)[1].items()))
    replacement = term + (Var(T) - inner) / size

    @functools.cache
    def change(part: Node) -> Node:
        return replacement if part == term else rebuild(part, change)

    with suppress(InputError):
        if (outer := change(f)).variables <= {T}:
            outer = with_domain_of([1 / change(hole.test) for hole in unmarked_holes(f, {})], outer, {})
        return outer if outer.variables <= {T} else None
    return None


class Coordinate(NamedTuple):
    """With T = g in place of y, the function is `f` where the requirements hold. They fail if `determinant` is 0."""

    x: Symbol
    f: Node
    needed: list[Requirement]
    determinant: Node


def as_coordinate(f: Node, ranges: Ranges, g: Node) -> Coordinate | None:
    """In two variables, for g = (a + b*y) / (c + d*y); None if g is not so, or a search would be quicker.

    Where bc - ad is not zero, y = (c*T - a) / (b - d*T) is the one point of the fibre over x at which g = T.
    """
    solved = [(y, ratio) for y in ranges if y in g.variables and (ratio := in_powers_of(g, y, 1)) is not None]
    if not solved or sum(1 for _ in walk(f)) > _MOST_NODES:
        return None
    y, ratio = min(solved, key=lambda pair: len(pair[1][1]))
    (x,), t, piece = ranges.keys() - {y}, Var(T), ranges[y]
    (a, b, *_), (c, d, *_) = ([*coefficients, ZERO_NODE] for coefficients in ratio)
    determinant, divisor = b * c - a * d, b - d * t
    if is_zero(factorised(determinant)):
        return None
    position = (c * t - a) / divisor
    needed = [*requirements(determinant, ranges), Requirement(determinant, NONZERO), Requirement(divisor, NONZERO)]
    for end, is_open, side in ((piece.low, piece.low_open, 1), (piece.high, piece.high_open, -1)):
        if not end.is_infinite():
            needed.append(Requirement(side * (position - end), POSITIVE if is_open else NOT_NEGATIVE))
    # A hole can cancel in `position`, or later on a fibre.
    holes = dict.fromkeys(unmarked_holes(f, ranges) + unmarked_holes(g, ranges))
    needed += [hole._replace(test=substitute(hole.test, {y: position})) for hole in holes]
    moved = substitute(f, {y: position})
    return Coordinate(x, moved, needed, determinant) if f.has_branches or _has_linear_cuts(moved, x) else None


def _has_linear_cuts(f: Node, x: Symbol) -> bool:
    """Whether each factor of df/dx is linear in x."""
    score = factorised(derivative(log_abs(f), x))
    return all(in_powers_of(base, x, 1) is not None for base, n in factors(score)[1].items() if n > 0)
