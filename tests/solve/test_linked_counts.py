"""Counts whose means link three parameters. Each end is checked by solving the equations of tangency with mpmath."""

import mpmath
import pytest
import sympy
from sympy import Rational, exp, oo, symbols

import exactlik as el
from exactlik.enclosure.saturated import saturated
from exactlik.reading.from_sympy import Reader
from exactlik.real.precision import OutOfTime, working

p, s, c, b = symbols("p s c b")
UNIT = (0, 1)
POSITIVE_TEST = p * s + (1 - p) * (1 - c)
PREVALENCE = POSITIVE_TEST**40 * (1 - POSITIVE_TEST) ** 60 * s**18 * (1 - s) ** 2 * c**23 * (1 - c) ** 2
SIGNAL = (c * s + b) ** 14 * b**17 * exp(-c * s - 4 * b) * c**40 * (1 - c) ** 10
MODELS = {
    "prevalence": (
        PREVALENCE,
        {p: UNIT, s: UNIT, c: UNIT},
        {p: Rational(16, 41), s: Rational(9, 10), c: Rational(23, 25)},
        [(0.2, 0.9, 0.85), (0.57, 0.82, 0.93)],
    ),
    "signal": (
        SIGNAL,
        {s: (0, oo), b: (0, oo), c: UNIT},
        {s: Rational(125, 12), b: Rational(17, 3), c: Rational(4, 5)},
        [(1.5, 6.5, 0.8), (22, 5.3, 0.77)],
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_the_estimate_fits_each_count_and_the_ends_are_tangent(name):
    expression, space, fitted, guesses = MODELS[name]
    L, (first, *others) = el.Likelihood(expression, space), space
    assert L.mle(of=first).low.exact == fitted[first]
    drop = sympy.expand_log(sympy.log(8 * expression / expression.subs(fitted)), force=True)
    equations = sympy.lambdify(list(space), [drop, *[drop.diff(x) for x in others]], "mpmath")
    with mpmath.workdps(30):
        for end, guess in zip(L.support_set(8, of=first), guesses, strict=True):
            assert abs(mpmath.mpf(f"{end:.20e}") - mpmath.findroot(equations, guess)[0]) < 1e-18


def test_a_face_that_holds_the_maximum_is_kept():
    # Fewer test positive than the false positives alone would explain, so p = 0 and the two samples pool.
    L = el.Likelihood(
        POSITIVE_TEST * (1 - POSITIVE_TEST) ** 29 * s**8 * (1 - s) ** 2 * c**16 * (1 - c) ** 4,
        {p: UNIT, s: (0.5, 1), c: (0.5, 1)},
    )
    (found,) = L.mle()
    assert {x: at.exact for x, at in found.items()} == {p: 0, s: Rational(4, 5), c: Rational(9, 10)}


def test_a_face_on_which_two_parameters_merge_does_not_stop_the_set():
    # Where c = 0 only s + b matters, so the maximisers there fill a line. Each mean is then best at 20.
    means = {30: s + b, 18: s * (1 - c) + b, 12: s * (1 - c) ** 2 + b}
    L = el.Likelihood(sympy.prod(u**y * exp(-u) for y, u in means.items()), {s: (5, 40), b: (0, 30), c: UNIT})
    assert L.profile(c, 0).exact == Rational(2, 3) ** 30 * Rational(10, 9) ** 18 * Rational(5, 3) ** 12
    assert 0 not in L.support_set(8, of=c) and 0 in L.support_set(70, of=c)


def test_multiplying_out_the_cells_stops_with_the_clock():
    f = Reader((p, s), "the formula").read((1 - s * (1 - p) ** 50) ** 2 * (p + s))
    with pytest.raises(OutOfTime), el.budget(seconds=1e-9), working():
        saturated(f, (p, s))
