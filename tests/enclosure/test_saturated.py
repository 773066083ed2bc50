"""The saturated model bounds a likelihood of counts, and a short search bounds a supremum."""

import functools

import mpmath
from flint import arb
from sympy import Rational, exp, sqrt

from exactlik.enclosure.saturated import saturated
from exactlik.real import Piece
from exactlik.real.balls import INFINITE
from exactlik.real.interval import Interval
from exactlik.solve.outline import _narrowing

from .containment import at_precision, containment, exacts, interval, node, points, true_value, x, y

FORMULAS = [
    (x * y + x) ** 3 * (1 - x * y - x) ** 5,
    (x * y + (1 - x) / 4) ** 6 * (x * (1 - y) + 3 * (1 - x) / 4) ** 2 * y**4 * (1 - y) ** 2,
    x**2 * y**4 * (1 - x - y) ** 2 * exp(x * y),
    (x + y) ** 4 * y**2 * exp(-3 * x - 5 * y),
    (x * exp(-y) + 1) ** 6 * exp(-2 * x * exp(-y) - y**2) / (3 + x),
    (sqrt(2) * x - y) ** 2 * (1 - sqrt(2) * x + y) ** 4,
    Rational(7, 2) * (x - y) ** 2 * exp(y - x),
]


@functools.cache
def bound_for(formula):
    return saturated(node(formula), (x, y))


@containment(draws=150)
def test_the_bound_holds_on_either_side_of_a_zero(rng):
    formula, sides = rng.choice(FORMULAS), [interval(rng, -1, 2) for _ in range(2)]
    box = [Interval(arb(low), arb(high)) for low, high in sides]
    highest = at_precision(rng.choice([12, 30]), bound_for(formula).highest, box)
    for first in points(rng, *sides[0]):
        for second in points(rng, *sides[1]):
            if truth := abs(true_value(formula, first, second)):
                yield Interval(-INFINITE, highest), mpmath.log(truth), formula, sides


@containment(draws=4)
def test_a_short_search_brackets_the_supremum(rng):
    a, b, c = (rng.randint(1, 9) for _ in range(3))
    formula, unit = x**a * y**b * (1 - x * y) ** c, Piece(*exacts(0, 1))
    power = mpmath.mpf(min(a, b))  # the variable with the higher power is best at 1
    truth = (power / (power + c)) ** power * (c / (power + c)) ** c
    for bounds in _narrowing(node(formula), {x: unit, y: unit}):
        yield bounds, truth, formula
