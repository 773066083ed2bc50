"""Parameter spaces and the hypotheses on them."""

import numpy as np
import pytest
import sympy
from sympy import Abs, Eq, FiniteSet, Interval, Ne, Symbol, oo
from sympy import Rational as R

import exactlik as el

from ..oracle import HALF, likelihood, t, u

RISING = likelihood(t)


@pytest.mark.parametrize(
    ("A", "area", "top"),
    [
        (None, HALF, 1),
        (t <= 0.4, R(2, 25), R(2, 5)),
        (Eq(t, 0.5), 0, HALF),
        (Ne(t, 1), HALF, 1),
        ((t < 0.2) | Eq(t, 0.7), R(1, 50), R(7, 10)),
        ((t > 0.2) & ~(t > 0.4), R(3, 50), R(2, 5)),
        ((t < 0.2) ^ (t < 0.4), R(3, 50), R(2, 5)),
        (sympy.Implies(t > 0.2, t > 0.8), R(1, 5), 1),
        (Abs(t - HALF) <= 0.1, R(1, 10), R(3, 5)),
        (t * (1 - t) >= R(1, 4), 0, HALF),
        (t * (1 - t) > R(1, 4), 0, 0),
        (t >= 1, 0, 1),
        (t > 1, 0, 0),
        (Interval.open(0.2, 0.4), R(3, 50), R(2, 5)),
        (FiniteSet(0.3, 7), 0, R(3, 10)),
        (Interval(-1, 0.2) | FiniteSet(0.7), R(1, 50), R(7, 10)),
        (sympy.EmptySet, 0, 0),
        (sympy.Reals, HALF, 1),
        (el.Region.interval(0.2, 0.4), R(3, 50), R(2, 5)),
        (t <= el.value("2/5"), R(2, 25), R(2, 5)),
    ],
    ids=str,
)
def test_hypotheses(A, area, top):
    assert (RISING.integral(A).exact, RISING.sup(A).exact) == (area, top)


@pytest.mark.parametrize(
    ("A", "cause"),
    [
        (t == 0.5, "Eq"),
        (t != 0.5, "Ne"),
        (np.True_, "Eq"),
        (t >= 1 / 3, r"Rational\(1, 3\)"),
        (u > 0, "unknown symbol u"),
        (Symbol("t", real=True) > 0, "two different symbols are named t"),
        ("t > 0", "relation"),
        (t, "relation"),
        (0.5, "relation"),
    ],
    ids=str,
)
def test_bad_hypotheses(A, cause):
    with pytest.raises(el.InputError, match=cause):
        RISING.sup(A).bounds()


def test_a_hypothesis_that_assumptions_settled_is_refused():
    p = Symbol("p", positive=True)
    with pytest.raises(el.InputError, match="assumptions"):
        el.Likelihood(1 - p, {p: (0, 1)}).sup(Eq(p, 0))


def test_a_set_needs_one_parameter():
    with pytest.raises(el.InputError, match="one parameter"):
        el.Likelihood(t * u, {t: (0, 1), u: (0, 1)}).sup(Interval(0, 1))


@pytest.mark.parametrize(
    "points", [[1, 2, 3], [3, 1, 2, 1], {1, 2, 3}, range(1, 4), FiniteSet(1, 2, 3), np.arange(1, 4)], ids=str
)
def test_finite_spaces(points):
    L = el.Likelihood(t**2, {t: points})
    assert (L.integral().exact, L.integral(t >= 2).exact, L.sup(t < 3).exact) == (R(14, 3), R(13, 3), 4)


def test_an_open_end_is_not_in_the_space():
    L = el.Likelihood(t, {t: Interval.Ropen(0, 1)})
    assert (L.sup().exact, L.sup(t >= 1).exact) == (1, 0)
    with pytest.raises(el.InputError, match="outside"):
        L(1)


def test_a_space_with_a_gap():
    L = el.Likelihood(t, {t: Interval(0, 1) | Interval(3, 4)})
    assert (L.integral().exact, L.sup(t < 3).exact) == (2, 1)


@pytest.mark.parametrize(
    ("space", "cause"),
    [
        ({t: [0, 1]}, "list of two"),
        ({t: (1, 0)}, "low < high"),
        ({t: (0, 1, 2)}, "low, high"),
        ({t: []}, "empty"),
        ({t: {0, oo}}, "finite"),
        ({t: sympy.Naturals}, "finite"),
        ({"t": (0, 1)}, "Symbol"),
        ({}, "each parameter"),
        ((0, 1), "each parameter"),
        ({(t, u): (0, 1)}, "simplex"),
        ({Symbol("p", positive=True): (-1, 1)}, "assumptions"),
        ({Symbol("t", real=True): (0, 1)}, "two different symbols"),
    ],
    ids=str,
)
def test_bad_spaces(space, cause):
    with pytest.raises(el.InputError, match=cause):
        el.Likelihood(t**2, space)
