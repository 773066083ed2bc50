"""What the random checks of the core have in common."""

import functools
import operator
import pickle
from fractions import Fraction

import mpmath
import sympy
from sympy import Eq, Ne, Rational

import exactlik as el

mp = mpmath.mp.clone()
mp.dps = 90
RELATIONS = [
    (sympy.Lt, operator.lt), (sympy.Le, operator.le), (sympy.Gt, operator.gt), (sympy.Ge, operator.ge),
    (Eq, operator.eq), (Ne, operator.ne),
]  # fmt: skip


def budgeted(check):
    @functools.wraps(check)
    def run(rng):
        with el.budget(seconds=3):
            check(rng)

    return run


def real(number):
    return mp.mpf(number.numerator) / number.denominator if isinstance(number, Fraction) else mp.mpf(number)


def assert_encloses(value, expected, digits, about=""):
    """The bounds hold the expected number, up to the error of the route that gave it, and are narrow."""
    low, high = map(mp.mpf, value.bounds(digits))
    expected = real(expected)
    slack = 0 if mp.isinf(expected) else abs(expected) * mp.mpf("1e-40")
    assert low - slack <= expected <= high + slack, f"{about}: {mp.nstr(expected, 35)} is not in [{low}, {high}]"
    assert low == high or high - low <= abs(expected) * mp.mpf(10) ** -digits, f"{about}: wide bounds"


def assert_agrees(rng, value, expected, about):
    """Enclosures at a random precision, and now and then the closed form and a pickled copy."""
    if rng.random() < 0.1:
        value = pickle.loads(pickle.dumps(value))
    assert_encloses(value, expected, rng.choice([1, 3, 8, 15, 30]), about)
    if rng.random() < 0.15 and value.exact is not None:
        closed, expected = mp.mpf(value.exact.evalf(30, maxn=2000)), real(expected)
        assert closed == expected or abs(closed - expected) <= abs(expected) * 1e-25, f"{about}: exact {value.exact}"


def random_hypothesis(rng, x, cuts, depth=2):
    """A sympy condition on x and the same condition as a function of a fraction."""
    if depth == 0 or rng.random() < 0.5:
        (relation, test), cut = rng.choice(RELATIONS), rng.choice(cuts)
        if rng.random() < 0.15:
            return relation(3 * Rational(cut) - 3 * x, 0), lambda t: test(cut, t)
        return relation(x, Rational(cut)), lambda t: test(t, cut)
    (A, a), (B, b) = (random_hypothesis(rng, x, cuts, depth - 1) for _ in range(2))
    return rng.choice(
        [
            (A & B, lambda t: a(t) and b(t)),
            (A | B, lambda t: a(t) or b(t)),
            (~(A & B), lambda t: not (a(t) and b(t))),
            (A ^ B, lambda t: a(t) != b(t)),
        ]
    )
