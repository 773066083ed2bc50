"""What the entries in `families` are written with: samples, functions of nodes, and the counts."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Sequence

import sympy

from ..expr.nodes import ONE_NODE, ZERO_NODE, Const, Node, Opaque, add, branch, call, lift, multiply, value_of
from ..expr.rational import factorised
from ..reading.from_sympy import absolute
from ..real import HALF, INFINITY, ONE, PI, Exact, binomial, sqrt
from ..real.arithmetic import as_integer
from ..solve.inner_integral import beta_area, gamma_area
from ..solve.tail_in_shape import tail_chance
from ..special.beta import beta_integral
from .rising import MOST_FACTORS, rising_product
from .student import student_tail
from .summable import BinomialCount, NegativeBinomialCount, PoissonCount

__all__ = [
    "HALF", "INFINITY", "ONE", "PI", "BinomialCount", "NegativeBinomialCount", "PoissonCount", "absolute", "add",
    "branch", "call", "factorised", "lift", "student_tail", "value_of",
]  # fmt: skip

_MOST_WITH_SYMBOLS = 150  # factors of a rising factorial

exp: Callable[[Node], Node] = functools.partial(call, "exp")
expit: Callable[[Node], Node] = functools.partial(call, "expit")
log: Callable[[Node], Node] = functools.partial(call, "log")
gamma: Callable[[Node], Node] = functools.partial(call, "gamma")


class Sample:
    """Observations with their multiplicities, and the sufficient statistics that families ask for."""

    def __init__(self, observations: Sequence[Node], counts: Sequence[int]) -> None:
        self.observations, self.counts, self.n = observations, counts, sum(counts)

    def sum(self, of: Callable[[Node], Node]) -> Node:
        return add(of(x) if count == 1 else count * of(x) for x, count in zip(self.observations, self.counts))

    def product(self, of: Callable[[Node], Node] = lambda x: x) -> Node:
        return multiply([(of(x), Exact(count)) for x, count in zip(self.observations, self.counts)])

    def map(self, change: Callable[[Node], Node]) -> Sample:
        return Sample([change(x) for x in self.observations], self.counts)

    @functools.cached_property
    def total(self) -> Node:
        return self.sum(lambda x: x)

    def squares_about(self, centre: Node) -> Node:
        """The sum of (x - centre)**2, with the square completed."""
        mean = self.total / self.n
        return self.n * (centre - mean) ** 2 + (self.scatter(mean) if self.varies() else 0)

    def varies(self) -> bool:
        return len(self.counts) > 1

    def scatter(self, mean: Node) -> Node:
        return self.sum(lambda x: (x - mean) ** 2)


def where_not_negative(margin: Node, formula: Node = ONE_NODE) -> Node:
    """The formula where the margin is at least 0, and 0 elsewhere."""
    return branch(margin, ZERO_NODE, formula, formula)


def choose(n: Node, k: Node) -> Node:
    if type(n) is Const and type(k) is Const:
        return Const(binomial(n.value, k.value))
    return branch(n - k, ZERO_NODE, ONE_NODE, Opaque(sympy.binomial, n, k)) * where_not_negative(k)


def rising_factorials(sample: Sample, r: Node) -> Node:
    """The product of gamma(r + x) / gamma(r)."""
    tally, most = Counter[int](), _MOST_WITH_SYMBOLS if r.has_symbols else MOST_FACTORS
    for x, count in zip(sample.observations, sample.counts):
        size = as_integer(x.value) if type(x) is Const else None
        if not r.variables or size is None or not 0 <= size <= most:
            return sample.product(lambda x: gamma(x + r) / gamma(r))
        tally[size] += count
    return rising_product(r, tally)


def integer_power(base: Node, exponent: Node) -> Node:
    """base**exponent, where an exponent that varies is an integer and the base may be zero."""
    return base**exponent if type(exponent) is Const else Opaque(pow, base, exponent)


def beta(a: Node, b: Node) -> Node:
    if type(a) is Const and type(b) is Const:
        return Const(beta_integral(a.value, b.value))
    return gamma(a) * gamma(b) / gamma(a + b)


def beta_tail(a: Node, b: Node, x: Node, upper: bool) -> Node:
    """The chance that Beta(a, b) is above x (if `upper`) or below it."""
    if type(a) is Const and type(b) is Const:
        return beta_area(a.value, b.value, x, upper) / beta(a, b)
    limits = (x, ONE_NODE) if upper else (ZERO_NODE, x)
    return tail_chance(x, upper, a, b) or Opaque(sympy.betainc, a, b, *limits) / beta(a, b)


def gamma_tail(shape: Node, x: Node, upper: bool) -> Node:
    """The chance that Gamma(shape, 1) is above x (if `upper`) or below it."""
    if type(shape) is Const:
        return gamma_area(shape.value, x, upper) / gamma(shape)
    incomplete = sympy.uppergamma if upper else sympy.lowergamma
    return tail_chance(x, upper, shape) or Opaque(incomplete, shape, x) / gamma(shape)


def normal_survival(x: Node, mean: Node, sd: Node) -> Node:
    return call("erfc", (x - mean) / (sd * sqrt(Exact(2)))) / 2
