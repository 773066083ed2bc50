"""Regressions whose sets have no ordinary end, whose estimates are exactly 0, or whose scale defeats floats."""

import mpmath
import pytest
from sympy import Heaviside, Rational, Symbol, exp, oo

import exactlik as el

regression = el.Likelihood.regression
intercept, x = Symbol("Intercept"), Symbol("x")


@pytest.mark.parametrize("family", ["logistic", "probit"])
def test_an_ld50_under_complete_separation_lies_between_the_doses(family):
    # The profile is 1 between the doses 2 and 4, and at most 2**-10 elsewhere.
    data = {"x": [1, 2, 4, 8], "y": [0, 0, 10, 10], "n": [10] * 4}
    plain = regression("y ~ x", data, family, trials="n").support_set(8, -intercept / x)
    logged = regression("y ~ log(x)", data, family, trials="n").support_set(8, exp(-intercept / Symbol("log(x)")))
    for (found,) in (plain.pieces, logged.pieces):
        assert (f"{found.low:.12g}", f"{found.high:.12g}") == (f"{el.value(2):.12g}", f"{el.value(4):.12g}")
        assert found.low_open and found.high_open


def test_an_ld50_with_a_slope_of_exactly_zero():
    L = regression("y ~ x", {"x": [0, 1], "y": [9, 9], "n": [10, 10]}, "logistic", trials="n")
    left, right = L.support_set(8, -intercept / x).pieces

    def log_l(*etas):
        return sum(9 * eta - 10 * mpmath.log(1 + mpmath.exp(eta)) for eta in etas)

    def profile(t):
        slope = mpmath.findroot(lambda b: mpmath.diff(lambda b: log_l(-b * t, b * (1 - t)), b), -1)
        return log_l(-slope * t, slope * (1 - t)) - log_l(mpmath.log(9), mpmath.log(9))

    assert left.low == -oo and right.high == oo
    assert float(profile(float(right.low))) == pytest.approx(-float(mpmath.log(8)))
    assert float(left.high + right.low) == pytest.approx(1)  # the two doses may change places


@pytest.mark.parametrize(
    ("formula", "columns", "family", "options"),
    [
        ("y ~ x", {"y": [1, 3, 1, 3]}, "weibull", {}),
        ("y ~ x", {"y": [1, 3, 2, 2]}, "exponential", {}),
        ("y ~ x", {"y": [3, 7, 20, 5], "t": [40, 60, 100, 150]}, "poisson", {"exposure": "t"}),
        ("y ~ x + log(z)", {"y": [1, 3, 1, 3], "z": [2, 3, 2, 3]}, "poisson", {}),
    ],
)
def test_two_groups_that_agree_have_a_coefficient_of_exactly_zero(formula, columns, family, options):
    assert regression(formula, {"x": [0, 0, 1, 1], **columns}, family, **options).mle(x).low == 0


def test_two_groups_that_nearly_agree_do_not():
    # The ratio of the two rates is 1 + 10**-30.
    data = {"x": [0, 1], "y": [10, 25], "t": [100 * (1 + Rational(1, 10**30)), 250]}
    assert float(regression("y ~ x", data, "poisson", exposure="t").mle(x)) == pytest.approx(1e-30, abs=1e-36)


def test_a_change_of_units_leaves_the_intercept_alone():
    plain, tiny = (
        regression("y ~ x", {"x": column, "y": [0, 1, 0, 1]}, "logistic").profile_interval(of=intercept)
        for column in ([1, 2, 3, 4], [1e-200, 2e-200, 3e-200, 4e-200])
    )
    assert f"{tiny:.15g}" == f"{plain:.15g}"


def test_a_ratio_when_every_outcome_is_zero():
    # At t the predictors are b (x - t). Between the doses they differ in sign, and the profile dips to 1/8.
    left, right = (
        regression("y ~ x", {"x": [0, 1, 3], "y": [0, 0, 0]}, "logistic").support_set(7, -intercept / x).pieces
    )
    assert left.low == -oo and right.high == oo and left.high < Rational(4, 3) < right.low
    for t in (float(left.high), float(right.low)):

        def log_l(b, t=t):
            return -sum(mpmath.log(1 + mpmath.exp(b * (dose - t))) for dose in (0, 1, 3))

        slope = mpmath.findroot(lambda b: mpmath.diff(log_l, b), 0)
        assert float(mpmath.exp(log_l(slope))) == pytest.approx(1 / 7)


def test_an_ld50_that_passes_the_separated_doses():
    # L = (1 - p1)**2 p2**2 tends to 1/4 with the LD50 at either dose, which is above the level.
    L = regression("y ~ x", {"x": [1, 1, 2, 2], "y": [0, 0, 1, 1]}, "probit")
    low, high = map(float, L.support_set(7, -intercept / x))

    def root_l(b):
        return mpmath.ncdf(-b * (1 - low)) * mpmath.ncdf(b * (2 - low))

    slope = mpmath.findroot(lambda b: mpmath.diff(root_l, b), 1)
    assert float(root_l(slope)) ** 2 == pytest.approx(1 / 7) and low + high == pytest.approx(3)


def test_a_cox_model_with_an_outlier_past_the_range_of_floats():
    # The outlier dies first, and for a positive coefficient its factor is 1 to hundreds of digits.
    whole = regression("t ~ x", {"x": [0, 1, 2, 3, 5000], "t": [5, 3, 4, 2, 1]}, "cox").support_set(8, x)
    rest = regression("t ~ x", {"x": [0, 1, 2, 3], "t": [5, 3, 4, 2]}, "cox").support_set(8, x)
    assert f"{whole.high:.15g}" == f"{rest.high:.15g}" and rest.low < 0 < whole.low


@pytest.mark.parametrize(
    ("of", "at_the_hole", "elsewhere"),
    [
        (1 / (1 + 1 / x), 0, Rational(1, 10)),
        (1 / (1 + intercept / x), 0, 1),
        (exp(1 / (1 + intercept / x)), 1, 2),
        (1 / (1 + 1 / (intercept + x)), 0, Rational(1, 10)),
        ((intercept + x) / (2 * intercept + 2 * x) + Heaviside(intercept + x), 1, Rational(3, 2)),
    ],
)
def test_a_hole_of_a_quantity_adds_nothing_to_its_set(of, at_the_hole, elsewhere):
    """L is greatest at (0, 0), so the set holds a disc around it. With the hole filled, each takes a new value."""
    L = regression("y ~ x", {"x": [-1, 1], "y": [2, 2], "n": [4, 4]}, "logistic", trials="n")
    found = L.support_set(8, of)
    assert at_the_hole not in found and elsewhere in found
