"""Normal random walks on coarse, short lattices, against direct integration and Spitzer's formula."""

import itertools

import numpy as np
from flint import arb, fmpq

from exactlik.designs.ever_misled import EarlyLooks, Renewal
from exactlik.designs.float_walk import FloatRule, _summed
from exactlik.designs.gaussian_walk import BallRule, Look
from exactlik.real import INFINITY, MINUS_INFINITY, ONE, ZERO, Exact
from exactlik.real.interval import Interval

from .containment import at_order, containment, exacts, fraction, interval, true_integral

NEARLY_ONE = ONE + fmpq(1, 10**30)


def upper_tail(x):
    return (x / arb(2).sqrt()).erfc() / 2


@containment(draws=12, finite=1)
def test_a_coarse_lattice(rng):
    """The error oscillates with the lattice, so only a narrow target shows all of it."""
    low = fraction(rng, -2, 2, 16)
    high = low + fmpq(1, 16)
    rule = BallRule([Look(1, (ZERO, ZERO), [exacts(low, high)])], ZERO, 1, 60)
    yield rule.mean({0: 1}), upper_tail(arb(low)) - upper_tail(arb(high)), low


@containment(draws=30, finite=1)
def test_a_short_lattice(rng):
    first, step, drift = rng.choice([1, 2, 9]), rng.choice([1, 3, 40]), fraction(rng, -0.5, 0.5)
    (low, high), cut, n = interval(rng, -3, 3), fraction(rng, -2, 6), first + step
    looks = [Look(first, exacts(low, high), []), Look(n, (MINUS_INFINITY, INFINITY), [(Exact(cut), INFINITY)])]

    def density(z):
        gap, rest = z - drift * arb(first).sqrt(), cut * arb(n).sqrt() - z * arb(first).sqrt() - drift * step
        return (-gap * gap / 2).exp() / (2 * arb.pi()).sqrt() * upper_tail(rest / arb(step).sqrt())

    truth, accuracy, depth = true_integral(density, low, high), rng.choice([1, 40]), rng.choice([1, 6, 30])
    for rule in (BallRule, FloatRule):
        yield rule(looks, Exact(drift), accuracy, depth).mean({1: 1}), truth, looks


@containment(draws=25, finite=1)
def test_floats_against_balls(rng):
    """With steps of very different sizes, and bands that are narrow, empty, one-sided or far out."""
    steps = [rng.choice([1, 1, 2, 7, 1000, 1001]) for _ in range(rng.randint(2, 5))]
    looks = []
    for n in itertools.accumulate(steps):
        low, high = exacts(*interval(rng, -3, 3))
        bands = [(low, high), (MINUS_INFINITY, high), (low, INFINITY), (low, low + fmpq(1, 10**6)), (low, high + 5)]
        low, high = rng.choice([(low, low), *bands * 3])
        looks.append(Look(n, (low, high), rng.choice([[(high, INFINITY)], [(MINUS_INFINITY, low), (high, INFINITY)]])))
    drift = Exact(fraction(rng, -1, 1) / 32)
    floats, balls = FloatRule(looks, drift, 60, 60), BallRule(looks, drift, 70, 110)
    for index in range(len(looks)):
        found = floats.mean({index: 1})
        assert found.rad() < 1e-11
        yield found, balls.mean({index: 1}), looks


@containment(draws=10, finite=1)
def test_the_rounding_of_a_sum_in_floats(rng):
    factors = np.array([[rng.random() for _ in range(30)] for _ in range(3)])
    least, most = _summed(np.full(2, factors.prod(axis=0).sum()), 30)
    yield Interval(arb(least), arb(most)), sum(arb(a) * b * c for a, b, c in factors.T.tolist())


@containment(draws=5, finite=1)
def test_the_tails_in_floats(rng):
    rule = FloatRule([Look(1, (ZERO, ZERO), [])], ZERO, 10, rng.randint(1, 20))
    end = arb(rng.choice([-1, 1])) * (rule.reach + 0.125)
    least, most = rule._inside(np.array([0]), end / arb(2).sqrt(), arb(100), arb(1))[:, 0]
    yield Interval(arb(least), arb(most)), upper_tail(end), end


@containment(draws=10, finite=1)
def test_a_rough_end_in_floats(rng):
    rule, (low, high) = FloatRule([Look(1, (ZERO, ZERO), [])], ZERO, 30, 30), interval(rng, -3, 3)
    least, most = rule._inside(np.array([0]), arb(low, 0.01), arb(high, 0.01), arb(1))[:, 0]
    for shift in (-0.01, 0.01):
        yield Interval(arb(least), arb(most)), ((arb(low) + shift).erfc() - (arb(high) - shift).erfc()) / 2, low, high


def ever_ahead(distance):
    terms = (upper_tail(arb(n).sqrt() * distance / 2) / n for n in range(1, int(400 / distance**2)))
    return -(-sum(terms)).expm1() + arb(0, 1e-20)


@containment(draws=8, finite=1)
def test_the_residual_of_the_renewal_equation(rng):
    distance = fraction(rng, 0.5, 4)
    value = Renewal(Exact(distance), NEARLY_ONE)
    yield at_order(rng.randint(-8, 0), Renewal, value.ball), ever_ahead(distance), distance


@containment(draws=3, finite=1)
def test_the_later_looks(rng):
    distance = fraction(rng, 2, 4)
    value = EarlyLooks(Exact(distance), NEARLY_ONE)
    yield at_order(rng.randint(0, 1), EarlyLooks, value.ball), ever_ahead(distance), distance
