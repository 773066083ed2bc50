"""Random functions with singular ends, slow tails and large powers, against mpmath to 25 digits."""

import itertools
from fractions import Fraction

import sympy
from sympy import Rational, atan, erf, erfc, exp, gamma, log, oo, sqrt, tanh

import exactlik as el

from ._shared import budgeted, mp, real
from .general import assert_matches_points, pointwise, t

POSITIVE = sympy.Interval.open(0, oo)


def factor(rng):
    """A positive function on (0, oo), with its own behaviour at each end."""
    x = Rational(rng.randint(1, 8), rng.choice([1, 2, 3])) * t ** rng.choice([1, 1, 1, -1, 2, Rational(1, 2)])
    return rng.choice(
        [
            x, 1 + x, x + t**2, 1 - exp(-x), exp(-x), log(1 + x), 1 + log(x) ** 2, atan(x), tanh(x), erf(x),
            erfc(x - 1), erfc(1 - x), 1 + exp(-x), sqrt(1 + x) - 1, gamma(x + 1) / gamma(x + Rational(5, 2)),
            exp(-log(x) ** 2), 1 / gamma(x), (1 + 1 / x) ** x, sympy.polygamma(1, x), exp(-x) + 1 / (1 + t),
        ]
    )  # fmt: skip


def random_function(rng):
    powers = [1, 1, 1, 2, 5, -1, Rational(1, 2), Rational(-1, 3)]
    return sympy.prod(factor(rng) ** rng.choice(powers) for _ in range(rng.randint(1, 3)))


def careful(expr):
    """The function at enough digits to outlast the cancellation in 1 - exp(-x) and its like."""
    z = sympy.Wild("z")
    # No precision outlasts the cancellation in 2 - erfc(z), so that is written as a tail.
    tails = {s: sympy.erfc(-m[z], evaluate=False) for s in expr.atoms(sympy.Add) if (m := s.match(2 - sympy.erfc(z)))}
    with sympy.evaluate(False):
        expr = expr.xreplace(tails)
    f = pointwise(expr)

    def at(x):
        with mp.workdps(50 + 2 * int(abs(mp.log10(x)))):
            return f(mp.mpf(x))

    return at


@budgeted
def integrals(rng):
    """In s = log t the trapezoid rule converges fast, and two step sizes show whether it has."""
    q = rng.choice([exp(-t), exp(-t) / sqrt(sympy.pi * t), 2 / (1 + t) ** 3])
    expr = random_function(rng)
    value, f = el.Likelihood(expr, {t: POSITIVE}).integral(q={t: q}), careful(expr * q * t)
    rough = value.bounds(rng.choice([1, 3, 8]))
    places = [mp.mpf(k) / 32 for k in range(-168, 169)]
    terms = [f(mp.exp(mp.sinh(s))) * mp.cosh(s) for s in places]
    fine, coarse = mp.fsum(terms) / 32, mp.fsum(terms[::2]) / 16
    error = 10 * abs(fine - coarse) + 100 * (terms[0] + terms[-1]) + fine * 1e-28
    if value.is_infinite():
        assert error > fine * 1e-3, (expr, q)
    elif error < fine * 1e-3:
        for low, high in (rough, value.bounds(25)):
            assert mp.mpf(low) - error <= fine <= mp.mpf(high) + error, (expr, q, fine)


@budgeted
def suprema_and_sets(rng):
    expr = random_function(rng)
    L, f = el.Likelihood(expr, {t: POSITIVE}), careful(expr)
    places = [Fraction(5, 4) ** k for k in (*range(-40, 41), -600, -200, -90, 90, 200, 600)]
    heights = [f(real(x)) for x in places]
    low, high = map(mp.mpf, L.sup().bounds(12))
    assert max(heights) <= high * (1 + mp.mpf(1e-30)), expr
    rising = any(heights[far] > heights[near] for far, near in ((-1, -2), (-6, -5)))
    assert rising if mp.isinf(low) else rising or low <= max(heights) * 3, expr
    if not mp.isinf(low):
        assert_matches_points(L.support_set(8), f, mp.mpf(L.sup().evalf(20)) / 8, places[:81], expr)


@budgeted
def large_powers(rng):
    """A product of large powers is a narrow peak, which Gauss-Legendre takes piece by piece."""
    size = 10 ** rng.randint(2, 8)
    bases = [t, 1 - t, *rng.sample([2 + t, 1 - t**2 / 2, 1 - exp(-3 * t), erfc(t), sympy.cos(t), atan(t), exp(t)], 2)]
    powers = [(base, rng.randint(size, 4 * size)) for base in bases]
    L = el.Likelihood(sympy.Mul(*[base**n for base, n in powers]), {t: (0, 1)})
    height = sum(n * log(base) for base, n in powers)
    log_l, slope, bend = (pointwise(height.diff(t, k)) for k in range(3))
    with mp.workdps(45):
        mode = mp.findroot(slope, (mp.mpf(0.05), mp.mpf(0.95)), solver="illinois", maxsteps=300, verify=False)
        sd, top = 1 / mp.sqrt(-bend(mode)), log_l(mode)
        cut = Fraction(float(mode + sd * rng.uniform(-2, 2)))
        ends = [real(cut), *[min(mode + k * sd, 1) for k in (3, 7, 16)]]
        tail = sum(
            mp.quad(lambda x: mp.exp(log_l(x) - top), piece, method="gauss-legendre", maxdegree=4)
            for piece in itertools.pairwise(ends)
        )
        assert abs(mp.log(L.sup().evalf(25)) - top) < 1e-22, powers
        assert abs(mp.log(L.integral(t >= Rational(cut)).evalf(25)) - top - mp.log(tail)) < 1e-22, (powers, cut)
        for end in L.support_set(8).intervals[0]:
            assert abs(log_l(mp.mpf(end.evalf(30))) - top + mp.log(8)) < 1e-22, powers


CHECKS = [integrals, suprema_and_sets, large_powers]
