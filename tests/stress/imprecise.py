"""Random problems for the imprecise models and exact tests, each checked by an independent route."""

import math
from fractions import Fraction

import mpmath
import sympy
from sympy import Rational

import exactlik as el

theta, c, e = sympy.symbols("theta c e")
ALTERNATIVES = ("two-sided", "less", "greater")


def fraction(value):
    exact = value.exact
    return Fraction(int(exact.p), int(exact.q))


def real(number):
    return mpmath.mpf(int(number.numerator)) / int(number.denominator)


def close(found, expected, digits=25):
    return abs(mpmath.mpf(found) - expected) <= abs(expected) * mpmath.mpf(10) ** -digits


def p_value(masses, observed, alternative):
    keep = {
        "less": lambda k: k <= observed,
        "greater": lambda k: k >= observed,
        "two-sided": lambda k: masses[k] <= masses[observed],
    }[alternative]
    return Fraction(sum(mass for k, mass in enumerate(masses) if keep(k))) / sum(masses)


def binomial_masses(n, p):
    return [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]


def table_masses(a, b, c, d):
    return [math.comb(a + b, k) * math.comb(c + d, a + c - k) for k in range(a + c + 1)]


def beta_binomial_masses(m, a, b):
    """By Polya's urn, one draw at a time."""
    masses = [Fraction(1)]
    for drawn in range(m):
        wins = [mass * (a + k) / (a + b + drawn) for k, mass in enumerate(masses)]
        masses = [mass - win + gain for mass, win, gain in zip([*masses, 0], [*wins, 0], [0, *wins])]
    return masses


def highest(f, steps=24):
    """The maximum of f on [0, 1], from a grid and a golden-section search round each peak of the grid."""
    grid = [mpmath.mpf(k) / steps for k in range(steps + 1)]
    heights = [f(t) for t in grid]
    best, golden = max(heights), (mpmath.sqrt(5) - 1) / 2
    for k, height in enumerate(heights):
        if height >= max(heights[max(k - 1, 0) : k + 2]):
            low, high = grid[max(k - 1, 0)], grid[min(k + 1, steps)]
            left = high - golden * (high - low)
            at_left = f(left)
            for _ in range(45):
                at_right = f(right := low + high - left)
                low, high, left, at_left = (
                    (right, low, left, at_left) if at_left > at_right else (left, high, right, at_right)
                )
            best = max(best, at_left)
    return best


def chance_of(runs, a, b):
    if a == 0 or b == 0:
        return mpmath.mpf(runs[0][0] == 0 if a == 0 else runs[-1][1] == 1)
    return sum(mpmath.betainc(a, b, real(low), real(high), regularized=True) for low, high in runs)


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
