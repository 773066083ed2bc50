"""A curve with one linear and one nonlinear parameter, and normal errors of unknown size, against mpmath."""

import mpmath
import pytest
import sympy
from sympy import Interval, Rational, exp, oo, symbols

import exactlik as el

a, k, s, r = symbols("a k s r")
POSITIVE = Interval.open(0, oo)
DATA = [(1, 21), (2, 35), (4, 47), (8, 64), (16, 71)]


def saturation(x):
    return x / (k + x)


def likelihood(data, space):
    density = sympy.prod(exp(-((y - a * saturation(x)) ** 2) / (2 * s**2)) / s for x, y in data)
    return el.Likelihood(density, space | {s: POSITIVE})


def misfit(height, half):
    return sum((y - height * x / (half + x)) ** 2 for x, y in DATA)


def least_over_height(half, top):
    shapes = [x / (half + x) for x, _ in DATA]
    return misfit(min(top, sum(y * g for (_, y), g in zip(DATA, shapes)) / sum(g * g for g in shapes)), half)


def close(value, truth):
    return abs(mpmath.mpf(f"{value:.20e}") - truth) < 1e-15


# A top of 88 cuts through the set, so that the peak over the height leaves its range.
@pytest.mark.parametrize("heights, top", [(POSITIVE, mpmath.inf), ((0, 200), 200), ((0, 88), 88)])
@mpmath.workdps(40)
def test_the_nonlinear_parameter(heights, top):
    L = likelihood(DATA, {a: heights, k: POSITIVE if top == mpmath.inf else (0, 20)})
    best = mpmath.findroot(lambda half: mpmath.diff(lambda t: least_over_height(t, mpmath.inf), half), 3)
    level = least_over_height(best, top) * mpmath.mpf(8) ** (mpmath.mpf(2) / len(DATA))
    assert close(L.mle(of=k).low, best)
    for end, guess in zip(L.support_set(8, of=k), (2.6, 3.5), strict=True):
        assert close(end, mpmath.findroot(lambda half: least_over_height(half, top) - level, guess))


@mpmath.workdps(40)
def test_the_linear_parameter_and_the_scale():
    L, count = likelihood(DATA, {a: POSITIVE, k: POSITIVE}), len(DATA)
    least = least_over_height(mpmath.findroot(lambda t: mpmath.diff(lambda u: least_over_height(u, 999), t), 3), 999)
    level = least * mpmath.mpf(8) ** (mpmath.mpf(2) / count)

    def tangency(height, half):
        return misfit(height, half) - level, mpmath.diff(lambda t: misfit(height, t), half)

    def drop(sd):
        return count / 2 * (mpmath.log(least / count / sd**2) + 1) - least / (2 * sd**2) + mpmath.log(8)

    for end, guess in zip(L.support_set(8, of=a), [(81, 2.6), (90, 3.5)], strict=True):
        assert close(end, mpmath.findroot(tangency, guess)[0])
    for end, guess in zip(L.support_set(8, of=s), (0.7, 2.5), strict=True):
        assert close(end, mpmath.findroot(drop, guess))


@pytest.mark.parametrize("halves", [(1, 9), (2, 9), Interval.Lopen(2, 9)])
def test_a_curve_that_fits_exactly_has_no_finite_supremum(halves):
    exact = [(x, Rational(12 * x, 2 + x)) for x in (1, 2, 4)]
    assert likelihood(exact, {a: (-oo, oo), k: halves}).sup().exact == oo


def test_a_correlation_with_an_unknown_common_variance():
    # With s profiled out, L is (1 - r**2)**10 / (5 - 3 r)**20, which is highest at r = 3/5.
    density = s**-40 * (1 - r**2) ** -10 * exp(-(40 - 24 * r) / (2 * s**2 * (1 - r**2)))
    L = el.Likelihood(density, {r: Interval.open(-1, 1), s: POSITIVE})
    assert L.mle(of=r).low.exact == Rational(3, 5)
    assert L.profile(r, 0).exact == Rational(16, 25) ** 10
