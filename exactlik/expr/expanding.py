"""Products of sums multiplied out."""

from __future__ import annotations

from ..real.arithmetic import as_integer
from .nodes import ONE_NODE, Const, Node, Product, Sum, add, combine, multiply, summands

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
            left, right = _terms(result), _terms(factor)
            if len(left) * len(right) > _MOST_TERMS:
                return None
            result = add(a * b for a in left for b in right)
    return result


def _terms(f: Node) -> list[Node]:
    constant, terms = summands(f)
    return [Const(constant), *[combine([term]) for term in terms.items()]]
