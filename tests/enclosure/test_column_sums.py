"""Bounds on a sum over a column, from a few bins or a few nodes, hold the sum over every observation."""

from collections import Counter
from unittest import mock

import mpmath
import sympy
from flint import acb, arb, fmpq

from exactlik.distributions.rising import rising_product
from exactlik.enclosure import column, column_rules, column_sum
from exactlik.enclosure.asymptotic import Neighbourhood
from exactlik.enclosure.column import OBSERVATION, Column
from exactlik.enclosure.column_sum import ColumnSum
from exactlik.expr.algebra import derivative, log_abs, substitute
from exactlik.expr.nodes import Var
from exactlik.expr.program import program
from exactlik.real import INFINITY
from exactlik.real.interval import Interval

from .containment import as_mpf, containment, fraction, interval, node, points, true_value, value_at, x, y

TERMS = [sympy.log(1 + (x - y) ** 2), x * y + sympy.exp(y), y / (1 + x**2)]


def random_sum(rng):
    """The function, and its true value at a point."""
    numbers = [fmpq(k, 16) for k in sorted(rng.sample(range(-40, 40), 30))]
    counts, term = [rng.randint(1, 5) for _ in numbers], rng.choice(TERMS)
    column = Column(numbers, counts, exact_limits=rng.random() < 0.5)
    function = ColumnSum(substitute(node(term), {y: Var(OBSERVATION)}), (x,), column)
    return function, lambda at: sum(count * true_value(term, at, number) for number, count in zip(numbers, counts))


def in_few_bins(compute, argument):
    with mock.patch.multiple(column_sum, _FEW_BINS=3, _MANY_BINS=6):
        return compute(argument)


@containment(draws=30)
def test_balls(rng):
    (function, truth), (low, high) = random_sum(rng), interval(rng, -3, 3)
    found = in_few_bins(function.on_ball, arb(low).union(high))
    yield from ((found, truth(at)) for at in points(rng, low, high))


@containment(draws=30)
def test_intervals(rng):
    (function, truth), at = random_sum(rng), fraction(rng, -3, 3)
    yield in_few_bins(function.on_interval, Interval(arb(at))), truth(at)


@containment(draws=12)
def test_expansions(rng):
    (function, truth), at = random_sum(rng), fraction(rng, 16, 200)
    found = in_few_bins(function.on_expansion, Neighbourhood(arb(16)).approach(INFINITY, -1))
    yield value_at(found, as_mpf(at)), truth(at)


@containment(draws=12)
def test_boxes(rng):
    (function, truth), at = random_sum(rng), fraction(rng, -3, 3)
    found = in_few_bins(function.on_box, acb(arb(at, 0.125), arb(0, 0.125)))
    yield found, truth(mpmath.mpc(as_mpf(at) + 0.125, 0.125))


@containment(draws=12, finite=1)
def test_rules(rng):
    """With two nodes to a run the moments differ. With few moments compared, the rest of the series shows."""
    (function, truth), at = random_sum(rng), fraction(rng, -3, 3)
    with (
        mock.patch.multiple(column, _LONG=0, _SHORT_RUN=3, _GOOD=9),
        mock.patch.multiple(column_rules, _NODES=2, _MOMENTS=rng.choice([3, 40])),
    ):
        found = function.column.sum(function.term, {x: arb(at)})
    yield found, truth(at)


@containment(draws=12, finite=1)
def test_rules_of_a_part(rng):
    """A part shares the runs of its whole. The data come in two tight clusters, with one far outlier."""
    numbers = [*sorted({fmpq(rng.randint(0, 999), 10**6) + rng.randint(0, 1) for _ in range(90)}), fmpq(10**9)]
    start, end, at = rng.randint(0, 9), len(numbers) - rng.randint(0, 2), fraction(rng, -1, 2)
    part = Column(numbers, [1] * len(numbers)).part(start, end)
    with mock.patch.multiple(column, _LONG=0, _SHORT_RUN=16):
        found = part.sum(substitute(node(TERMS[0]), {y: Var(OBSERVATION)}), {x: arb(at)})
    yield found, sum(true_value(TERMS[0], at, number) for number in numbers[start:end])


@containment(draws=6, finite=1)
def test_rising_factorials(rng):
    """The logarithm of the product and its slope, for large r."""
    tally, at = Counter(rng.randint(0, 60) for _ in range(20)) + Counter([50]), fraction(rng, 4096, 9000)
    near, logarithm = Neighbourhood(arb(4096)), log_abs(rising_product(Var(x), tally))
    for f, truth in ((logarithm, mpmath.loggamma), (derivative(logarithm, x), mpmath.digamma)):
        (found,) = program((f,), (x,)).run(near, near.approach(INFINITY, -1))
        yield (
            value_at(found, as_mpf(at)),
            sum(n * (truth(as_mpf(at + k)) - truth(as_mpf(at))) for k, n in tally.items()),
        )
