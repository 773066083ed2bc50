"""Random problems for the imprecise models and exact tests, each checked by an independent route."""

import math
from fractions import Fraction

import mpmath
import sympy
from sympy import Rational

import exactlik as el

from ..imprecise.plain_routes import (
    ALTERNATIVES,
    beta_binomial_masses,
    binomial_masses,
    chance_of,
    close,
    fraction,
    highest,
    p_value,
    real,
    table_masses,
)

theta, c, e = sympy.symbols("theta c e")


def count(rng, most=25):
    return rng.choice([0, 1, rng.randint(0, 5), rng.randint(0, most)])


def strength(rng):
    return rng.choice([Fraction(1), Fraction(1), Fraction(2), Fraction(1, 2), Fraction(rng.randint(1, 30), 7)])


def binomial_test_by_enumeration(rng):
    n, bottom = count(rng, 60), rng.choice([2, 3, 4, 10, 1000])
    x, p, side = rng.randint(0, n), Fraction(rng.randint(0, bottom), bottom), rng.choice(ALTERNATIVES)
    assert fraction(el.binomial_test(x, n, p, side)) == p_value(binomial_masses(n, p), x, side)


def negative_binomial_test_by_enumeration(rng):
    r, y, p = rng.randint(1, 6), rng.randint(0, 15), Fraction(rng.randint(2, 6), 6)
    masses = [math.comb(r + k - 1, k) * p**r * (1 - p) ** k for k in range(70)]
    expected = {
        "greater": sum(masses[: y + 1]),
        "less": 1 - sum(masses[:y]),
        "two-sided": 1 - sum(mass for mass in masses if mass > masses[y]),
    }
    side = rng.choice(ALTERNATIVES)
    assert fraction(el.negative_binomial_test(r, y, p, side)) == expected[side]


def fisher_by_enumeration(rng):
    a, b, c, d = (count(rng, 60) for _ in range(4))
    side = rng.choice(ALTERNATIVES)
    assert fraction(el.fisher_exact([[a, b], [c, d]], side)) == p_value(table_masses(a, b, c, d), a, side)


def clopper_pearson_brackets_the_tail(rng):
    n = rng.choice([rng.randint(1, 30), rng.randint(1, 200), 10 ** rng.randint(3, 15)])
    x = rng.randint(1, min(n, 200))
    alpha = Fraction(rng.randint(1, 99), 10 ** rng.choice([2, 2, 3, 9, 40]))
    low, high = el.clopper_pearson(x, n, alpha).low, el.clopper_pearson(x - 1, n, alpha).high
    with mpmath.workdps(120):
        for limit, wanted in ((low, 1 - real(alpha) / 2), (high, real(alpha) / 2)):
            ends = limit.bounds(25)
            fewer = [sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(x)) for p in ends]
            assert ends[1] >= 1 or fewer[0] + mpmath.mpf(10) ** -100 >= wanted >= fewer[1] - mpmath.mpf(10) ** -100


def one_sided_bounds_are_binomial_tails(rng):
    x, y, s, p = count(rng), count(rng), rng.randint(1, 3), Fraction(rng.randint(1, 19), 20)
    model, masses = el.ImpreciseBeta(x, y, theta, s), binomial_masses(x + y + s - 1, p)
    assert fraction(model.upper(theta <= p)) == sum(masses[x:])
    assert fraction(model.lower(theta <= p)) == sum(masses[x + s :])


def two_models_match_a_table(rng):
    x1, y1, x2, y2 = (count(rng) for _ in range(4))
    model = el.ImpreciseBeta(x1, y1, c) * el.ImpreciseBeta(x2, y2, e)
    assert fraction(model.upper(c >= e)) == p_value(table_masses(x1, y1, x2, y2), x1, "less")


def predictions_match_an_urn(rng):
    x, y, s, m = count(rng), count(rng), strength(rng), rng.choice([rng.randint(1, 12), rng.randint(1, 12), 90])
    k = rng.randint(0, m)
    future = el.ImpreciseBeta(x, y, theta, s).predictive(m)
    expected = sum(beta_binomial_masses(m, x + s, y)[k:])
    with mpmath.workdps(40):
        assert close(future.upper(range(k, m + 1)), real(expected))


def any_set_matches_a_search(rng):
    """mpmath is slow at this, so most draws check only that the bounds enclose one prior's answer."""
    x, y, s = count(rng, 12), count(rng, 12), strength(rng)
    cuts = sorted(Rational(k, 40) for k in rng.sample(range(41), rng.choice([2, 2, 4, 6])))
    runs = list(zip(cuts[::2], cuts[1::2]))
    model, A = el.ImpreciseBeta(x, y, theta, s), sympy.Union(*[sympy.Interval(*run) for run in runs])
    sign = rng.choice([1, -1])
    with mpmath.workdps(30):
        found = sign * mpmath.mpf(model.upper(A) if sign > 0 else model.lower(A))

        def signed(t):
            return sign * chance_of(runs, x + real(s) * t, y + real(s) * (1 - t))

        if rng.random() < 0.1:
            assert abs(found - highest(signed)) < 1e-17
        else:
            assert signed(mpmath.mpf(rng.random())) <= found + mpmath.mpf(10) ** -25


def bounded_derivative_is_a_shifted_binomial(rng):
    x, y, k, p = count(rng), count(rng), rng.randint(1, 3), Fraction(rng.randint(1, 19), 20)
    if x + y > 0:
        L = el.Likelihood.binomial(x, x + y, theta)
        found = el.BoundedDerivative(L, sympy.log(theta / (1 - theta)), k).upper(theta <= p)
        assert fraction(found) == sum(binomial_masses(x + y - 1, p)[max(x - k, 0) :])


CHECKS = [
    binomial_test_by_enumeration,
    negative_binomial_test_by_enumeration,
    fisher_by_enumeration,
    clopper_pearson_brackets_the_tail,
    one_sided_bounds_are_binomial_tails,
    two_models_match_a_table,
    predictions_match_an_urn,
    any_set_matches_a_search,
    bounded_derivative_is_a_shifted_binomial,
]
