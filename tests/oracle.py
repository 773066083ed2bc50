"""Comparing Values and Regions with numbers that come from outside exactlik."""

import mpmath
import sympy

import exactlik as el

mp = mpmath.mp.clone()
mp.dps = 40
t, u, w = sympy.symbols("t u w")
HALF = sympy.Rational(1, 2)
LINE, POSITIVE = (-sympy.oo, sympy.oo), sympy.Interval.open(0, sympy.oo)


def likelihood(expr, low=0, high=1):
    return el.Likelihood(expr, {t: (low, high)})


def real(number):
    return mp.mpf(sympy.sympify(number).evalf(mp.dps)) if not hasattr(number, "_mpf_") else mp.mpf(number)


def assert_close(value, expected, digits=25):
    """The proved bounds, and the closed form if there is one, agree with the expected number."""
    if expected in (sympy.oo, -sympy.oo):
        assert value == expected
        return
    expected = real(expected)
    found = [*value.bounds(digits), *([] if value.exact is None else [value.exact.evalf(digits + 5, maxn=1000)])]
    for each in found:
        assert abs(mp.mpf(each) - expected) <= abs(expected) * mp.mpf(10) ** (1 - digits), (each, expected)


def assert_ends(region, expected, digits=25):
    assert len(region.intervals) == len(expected), region
    for found, wanted in zip(region.intervals, expected):
        for end, number in zip(found, wanted):
            assert_close(end, number, digits)


def root(f, low, high):
    return mp.findroot(f, (real(low), real(high)), solver="anderson", maxsteps=200)


def peak(f, low, high):
    """The greatest height of a smooth function: the best point of a grid, refined by ternary search."""
    grid = mp.linspace(real(low), real(high), 101)
    best = max(range(1, 100), key=lambda i: f(grid[i]))
    low, high = grid[best - 1], grid[best + 1]
    for _ in range(100):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (left, high) if f(left) < f(right) else (low, right)
    return f(low)
