"""A function rewritten so that each factor which vanishes in a box stands alone, where it can cancel."""

from __future__ import annotations

import functools

from flint import fmpq_mpoly

from ...expr.algebra import linear, rebuild
from ...expr.domain import possible_signs
from ...expr.expanding import with_common_factor
from ...expr.nodes import Call, Const, Node, Product, Sum, call, combine, exponent_of, factors, multiply
from ...expr.polynomial import as_multivariate
from ...expr.rational import factorised
from ...real import ONE, Value
from ...real.arithmetic import as_integer, is_exactly
from ...real.box import Ranges

_HIGHEST_DEGREE = 16


def weak_sign(node: Node, ranges: Ranges) -> int:
    """1 if the node is proved never negative in the box, -1 if never positive, and otherwise 0."""
    signs = possible_signs(node, ranges)
    return 1 if -1 not in signs else -1 if 1 not in signs else 0


def small_polynomial(node: Node, ranges: Ranges) -> fmpq_mpoly | None:
    """The node as a flint polynomial in the variables of the box, if it is one of low degree."""
    return as_multivariate(node, tuple(ranges)) if _degree(node) <= _HIGHEST_DEGREE else None


def _degree(node: Node) -> int:
    if type(node) is Product:
        return sum(abs(as_integer(n) or 1) * _degree(base) for base, n in node.powers.items())
    return max(map(_degree, node.children), default=1)


def in_factors(f: Node, ranges: Ranges) -> Node:
    """A function equal to f almost everywhere in the box, for f real and without branches.

    Sums are factored. A root or logarithm of a*b is split only if a is proved to keep one sign s:
    then s*a and s*b are not negative, since a*b is not.
    """

    @functools.cache
    def change(part: Node) -> Node:
        if type(part) is Product:
            return multiply([pair for base, n in part.powers.items() for pair in _power(change(base), n, ranges)])
        if type(part) is Call and part.function.name == "log":
            return combine([(call("log", base), n) for base, n in _positive_factors(change(part.argument), ranges)])
        if (exponent := exponent_of(part)) is not None:  # it stays a sum, whose terms may separate
            return call("exp", rebuild(exponent, change) if type(exponent) is Sum else change(exponent))
        part = rebuild(part, change)
        return _factored_sum(part, ranges) if type(part) is Sum else part

    return change(f)


def _power(base: Node, exponent: Value, ranges: Ranges) -> list[tuple[Node, Value]]:
    if as_integer(exponent) is not None:
        return [(base, exponent)]
    return [(part, n * exponent) for part, n in _positive_factors(base, ranges)]


def _positive_factors(node: Node, ranges: Ranges) -> list[tuple[Node, Value]]:
    """Powers of nodes that are not negative, whose product is this node, which is not negative."""
    scale, powers = factors(node)
    signs = {base: weak_sign(base, ranges) for base in powers}
    known = [(base * signs[base], n) for base, n in powers.items() if signs[base]]
    flips = [(Const(-ONE), n) for base, n in powers.items() if signs[base] < 0]
    if any(as_integer(n) is None for _, n in flips):
        return [(node, ONE)]
    return [*known, (multiply([*flips, *[pair for pair in powers.items() if not signs[pair[0]]]], scale), ONE)]


def _factored_sum(node: Sum, ranges: Ranges) -> Node:
    if small_polynomial(node, ranges) is None:
        return _common_factors_out(node)
    exponents = list(factors(factored := factorised(node))[1].values())
    is_irreducible = len(exponents) == 1 and is_exactly(exponents[0], 1)
    return node if is_irreducible else factored  # as written it may round better than expanded


def _common_factors_out(node: Sum) -> Node:
    """The sum with the lowest power of each variable, or straight line in one, taken out of its terms."""
    common, rest = with_common_factor(node, lambda base: linear(base, next(iter(base.variables))) is not None)
    return common * rest
