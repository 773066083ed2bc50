"""Spaces large enough to be tabulated, against sums of fractions."""

import pickle
from fractions import Fraction
from math import comb

import pytest
import sympy
from sympy import stats

import exactlik as el

theta, size = sympy.symbols("theta size")
GRID = [Fraction(k, 60) for k in range(61)]
MODELS = [
    (el.Likelihood(theta**3 * (1 - theta) ** 3, {theta: GRID}), {p: p**3 * (1 - p) ** 3 for p in GRID}),
    (el.Likelihood(abs(theta - sympy.Rational(1, 2)), {theta: GRID}), {p: abs(p - Fraction(1, 2)) for p in GRID}),
    (
        el.Likelihood.from_sample(stats.Hypergeometric("x", theta, 10, 8), [2], {theta: range(10, 150)}),
        {n: Fraction(comb(10, 2) * comb(n - 10, 6), comb(n, 8)) for n in range(10, 150)},
    ),
]


def points(region):
    return [Fraction(str(low.exact)) for low, _ in region.intervals]


@pytest.mark.parametrize(("L", "heights"), MODELS)
def test_the_three_operations(L, heights):
    cut, top, mean = sorted(heights)[40], max(heights.values()), sum(heights.values()) / len(heights)
    beyond = [height for point, height in heights.items() if point >= cut]
    assert L.integral(theta >= cut) == sum(beyond) / len(heights)
    assert L.sup(theta >= cut) == max(beyond)
    assert points(L.mle()) == [point for point, height in heights.items() if height == top]
    assert points(L.support_set(2)) == [point for point, height in heights.items() if 2 * height >= top]
    assert pickle.loads(pickle.dumps(L.integral())) == mean


@pytest.mark.parametrize(("L", "heights"), MODELS)
def test_the_confidence_set_counts_each_points_own_mass(L, heights):
    mass, alpha = Fraction(1, len(heights)), Fraction(1, 2)
    whole, tau = sum(heights.values()) * mass, 1 / (1 - alpha)
    expected = [point for point, h in heights.items() if (mass + tau) * h / (whole + tau * h) > alpha]
    assert points(el.Contamination(L).confidence_set(alpha)) == expected


def test_one_negative_point_is_found():
    with pytest.raises(el.InputError, match="negative"):
        el.Likelihood((theta - 70) ** 2 - 1, {theta: range(100)}).integral()


def test_an_ellipsis_never_hides_a_gap():
    assert repr(el.Likelihood(size, {size: range(41)}).support_set(2)) == "{20, 21, ..., 40}"
    assert "..." not in repr(el.Likelihood(abs(size - 20), {size: range(41)}).support_set(2))


@pytest.mark.parametrize(
    "expr",
    [
        sympy.uppergamma(sympy.Rational(1, 3), 20 - theta),
        sympy.betainc(sympy.Rational(3, 2), sympy.Rational(5, 2), 0, theta / 20),
        1 + 1 / (1 + sympy.exp(1 / (theta - 15))),
        1 + sympy.log(20 - theta) ** (2 * sympy.Max(0, 20 - theta)),
    ],
)
def test_a_point_without_a_value_is_refused_as_in_a_small_space(expr):
    with pytest.raises(el.InputError, match="not valid on its space"):
        el.Likelihood(expr, {theta: range(30)}).integral()


def test_a_profile_set_on_a_grid_keeps_ties_and_leaves_out_holes():
    """theta * size >= 50 on a 10 by 10 grid, with equality at (5, 10) and (10, 5)."""
    L = el.Likelihood(theta * size, {theta: range(1, 11), size: range(1, 11)})
    high = [(a, b) for a in range(1, 11) for b in range(1, 11) if a * b >= 50]
    assert points(L.support_set(2, of=theta - size)) == sorted({a - b for a, b in high})
    assert points(L.support_set(2, of=1 / (theta - size))) == sorted({Fraction(1, a - b) for a, b in high if a != b})


@pytest.mark.parametrize("low_open", [False, True])
@pytest.mark.parametrize("high_open", [False, True])
@pytest.mark.parametrize(("low", "high"), [(2, 40), (3, 41), (-5, 4), (30, 99), (4, 5), (2.5, 40.5), (60, 70)])
def test_many_pieces_meet_an_interval_as_each_does_alone(low, high, low_open, high_open):
    parts = [el.Region.interval(k, k + 1, k % 4 == 0, k % 3 == 0) for k in range(0, 50, 2)]
    window, many, expected = el.Region.interval(low, high, low_open, high_open), el.Region(), el.Region()
    for part in parts:
        many, expected = many | part, expected | (part & window)
    assert many & window == expected == window & many
