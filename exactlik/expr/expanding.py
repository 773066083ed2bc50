"""Products of sums multiplied out, and common factors taken out of sums."""

from __future__ import annotations

from collections.abc import Callable

from ..real import ZERO, Exact, spend
from ..real.arithmetic import as_integer
from .nodes import ONE_NODE, Const, Node, Product, Sum, add, combine, factors, is_zero, multiply, summands

_MOST_DEGREE = 60
_MOST_TERMS = 200


def expanded(f: Node) -> Node | None:
    """f with its products of sums multiplied out; None if that takes too many terms."""
    if type(f) is Sum:
        parts = [(part, c) for term, c in f.terms.items() if (part := expanded(term)) is not None]
        return combine(parts, f.constant) if len(parts) == len(f.terms) else None
    if type(f) is not Product:
        return f
    result = ONE_NODE
    for base, n in f.powers.items():
        count = as_integer(n) or 0
        opens = type(base) is Sum and 0 < count <= _MOST_DEGREE
        if (factor := expanded(base) if opens else multiply([(base, n)])) is None:
            return None
        for _ in range(count if opens else 1):
            spend()
            left, right = _terms(result), _terms(factor)
            if len(left) * len(right) > _MOST_TERMS:
                return None
            result = add(a * b for a in left for b in right)
    return result


def with_common_factor(f: Sum, is_wanted: Callable[[Node], bool]) -> tuple[Node, Node]:
    """The lowest power in f's terms of each wanted base, and what remains of f."""
    terms = [term for term in _terms(f) if not is_zero(term)]
    powers = [factors(term)[1] for term in terms]
    exponents = {base: [own.get(base, ZERO) for own in powers] for each in powers for base in each if is_wanted(base)}
    common = multiply([(base, min(ns)) for base, ns in exponents.items() if all(type(n) is Exact for n in ns)])
    return common, add(term / common for term in terms)


def _terms(f: Node) -> list[Node]:
    constant, terms = summands(f)
    return [Const(constant), *[combine([term]) for term in terms.items()]]
