"""Second-order Taylor forms hold a function and its gradient on a box, and bound its modulus off the real axis."""

import functools

import mpmath
import sympy
from flint import acb, arb, fmpq
from sympy import atan, cos, exp, gamma, sin, sqrt

from exactlik.enclosure.taylor import range_enclosure
from exactlik.expr.nodes import Var, call
from exactlik.real import HALF, INFINITY, ONE, ZERO, Exact, working
from exactlik.real.box import Edge
from exactlik.real.interval import Interval

from .containment import as_mpf, at_precision, containment, exacts, fraction, node, points, true_value, x, y

FORMULAS = [  # all positive on the unit square
    x * y + 1,
    3 + x**2 - y**2,
    2 + sin(3 * x) * cos(y),
    x**30 * (1 - x) ** 20 * exp(-x * y),
    exp(-40 * (x - y) ** 2) / (1 + x**2),
    gamma(1 + x + y) * sqrt(x + 2 * y),
    (x + y) ** sympy.Rational(-7, 2) * atan(y),
    3 * (2 + x * y - exp(-x) * y**2) ** -5,
    (x * y - 2 + sin(x)) ** 4 / 7,
]


@functools.cache
def shape_of(formula):
    return range_enclosure(node(formula), (x, y))


def random_sides(rng):
    starts = [fraction(rng, 0.125, 0.625) for _ in range(2)]
    return [(start, start + fmpq(1, rng.choice([4, 16, 64]))) for start in starts]


def box_of(sides):
    return tuple(Edge(*exacts(*side)) for side in sides)


@containment(draws=70)
def test_range_and_gradient(rng):
    formula, sides, bits = rng.choice(FORMULAS), random_sides(rng), rng.choice([12, 30])
    shape, box = shape_of(formula), box_of(sides)
    bounds, taylor = at_precision(bits, shape.bounds, box), at_precision(bits, shape.taylor_form, box)
    for point in zip(*[points(rng, *side) for side in sides]):
        truth = true_value(formula, *point)
        yield bounds, truth, formula, sides
        if taylor:
            yield taylor[0], truth, formula, sides
            for variable, slope in zip((x, y), taylor[1]):
                true_slope = true_value(formula, *point, slopes=(variable,))
                yield slope, true_slope / truth if shape.logarithmic else true_slope, formula, sides


@containment(draws=30)
def test_the_hessian_of_a_power(rng):
    formula, sides = rng.choice(FORMULAS[-2:]), random_sides(rng)
    taylor = at_precision(30, shape_of(formula).taylor_form, box_of(sides))
    for point in zip(*[points(rng, *side) for side in sides]):
        for bounds, slopes in zip(taylor.hessian, [(x, x), (x, y), (y, x), (y, y)]):
            yield bounds, true_value(sympy.log(formula), *point, slopes=slopes), formula, sides


@containment(draws=120)
def test_modulus(rng):
    formula, centres = rng.choice(FORMULAS), [fraction(rng, 0.25, 0.75) for _ in range(2)]
    wide, tall = (fmpq(1, rng.choice([5, 8, 32])) for _ in range(2))
    box = [acb(arb(centres[0], wide), arb(0, tall)), acb(centres[1])]
    modulus = at_precision(rng.choice([12, 30]), shape_of(formula).modulus, box)
    for across in (-wide, fmpq(0), wide):
        z = mpmath.mpc(as_mpf(centres[0] + across), as_mpf(rng.choice([fmpq(0), tall])))
        yield Interval(-modulus, modulus), abs(true_value(formula, z, centres[1])), formula, box


def test_a_branch_point_has_no_modulus():
    with working(30):
        box = [acb(arb(0.25, 0.5), arb(0, 0.5)), acb(0)]
        assert not shape_of(sqrt(x + y) * exp(x)).modulus(box).is_finite()


def test_a_slope_of_one_sign_proves_no_trend_across_a_jump():
    strip = Edge(ZERO, ONE), Edge(Exact(16), INFINITY, False, True)
    with working(30):
        assert shape_of(2 + atan(1 / (y - x - 100))).trend(strip, 1) == 0
        assert shape_of(2 + atan(1 / (y - x - 10))).trend(strip, 1) == -1


@containment(draws=10, finite=1)
def test_kinks_and_jumps_whose_derivatives_cancel(rng):
    size, low, high = (Var(x) ** 2) ** HALF, -fraction(rng, 0.125, 0.375), fraction(rng, 0.5, 1)
    kink, jump = (2 - size, 2 - abs(x), (1, -1)), (2 + call("sin", Var(x) / size), 2 + sin(x / abs(x)), (0,))
    for f, formula, true_slopes in (kink, jump):
        shape, box = range_enclosure(f, (x,)), box_of([(low, high)])
        taylor = at_precision(30, shape.taylor_form, box)
        found = taylor[0] if taylor else at_precision(30, shape.bounds, box)
        yield from ((found, true_value(formula, point), formula) for point in (low, high))
        if taylor:
            yield from ((taylor[1][0], slope, formula) for slope in true_slopes)
