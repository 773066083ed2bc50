"""Means under a beta distribution that have a formula: powers of x and 1 - x, times the logarithm of such powers."""

from __future__ import annotations

from typing import NamedTuple

from sympy import Symbol

from ..calculus.algebra import linear
from ..calculus.nodes import UNIT, Call, Node, factors, summands
from ..calculus.special import beta_integral
from ..numbers import ONE, ZERO, Value, log, product, total
from ..numbers.arithmetic import is_exactly, whole_number
from ..numbers.functions import elementary

_MAX_FACTORS = 12


class Powers(NamedTuple):
    """scale * x**p * (1 - x)**q."""

    scale: Value
    p: Value
    q: Value

    def mean(self, a: Value, b: Value) -> Value:
        p, q = whole_number(self.p), whole_number(self.q)
        if p is None or q is None or min(p, q) < 0 or p + q > _MAX_FACTORS:
            return self.scale * beta_integral(a + self.p, b + self.q) / beta_integral(a, b)
        tops = [a + k for k in range(p)] + [b + k for k in range(q)]
        return product([self.scale, *[top / (a + b + k) for k, top in enumerate(tops)]])

    def mean_log(self, a: Value, b: Value) -> Value:
        """E log x = digamma(a) - digamma(a + b), and likewise for 1 - x."""
        terms = (self.p, a), (self.q, b), (-self.p - self.q, a + b)
        return log(self.scale) + total(n * elementary("digamma", at) for n, at in terms if not is_exactly(n, 0))


def as_powers(f: Node, x: Symbol) -> Powers | None:
    """f in that form on 0 < x < 1, if it has it."""
    scale, bases = factors(f)
    exponents: list[Value] = [ZERO, ZERO]
    for base, exponent in bases.items():
        if (line := linear(base, x)) is None:
            return None
        at_zero, at_one = line[0], line[0] + line[1]
        if not (is_exactly(at_zero, 0) or is_exactly(at_one, 0)):
            return None
        size = at_zero + at_one
        if whole_number(exponent) is None and (size.free_symbols or size < 0):
            return None
        exponents[is_exactly(at_one, 0)] += exponent
        scale = scale * size**exponent
    return Powers(scale, *exponents)


def mean_by_formula(g: Node, x: Symbol, a: Value, b: Value) -> Value | None:
    """The mean of g under Beta(a, b). None unless each term of g has a formula and a finite mean."""
    constant, terms = summands(g)
    means = [constant]
    for term, size in terms.items():
        logarithm = next((base for base in factors(term)[1] if _is_log(base)), UNIT)
        weight = as_powers(term / logarithm, x)
        inner = as_powers(logarithm.argument, x) if type(logarithm) is Call else None
        if weight is None or (logarithm is not UNIT and inner is None):
            return None
        shifted = a + weight.p, b + weight.q
        if any(shape.free_symbols or shape <= 0 for shape in shifted) and not _only_raises(weight):
            return None
        means.append(size * weight.mean(a, b) * (ONE if inner is None else inner.mean_log(*shifted)))
    return total(means)


def _is_log(node: Node) -> bool:
    return type(node) is Call and node.function.name == "log"


def _only_raises(weight: Powers) -> bool:
    return not any(n.free_symbols or n < 0 for n in weight[1:])
