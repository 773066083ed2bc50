"""Estimates and ends that are exactly 0, which only exact arithmetic can show. The values are by hand."""

import pytest
from sympy import Rational, Symbol, exp, log

import exactlik as el

regression = el.Likelihood.regression
CELLS = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}
TWINS = {"t": [1, 2, 3] * 2, "g": [0, 0, 0, 1, 1, 1], "age": [5, 7, 4] * 2}
LONG = {"x": [i * i % 17 for i in range(600)], "y": [i % 5 for i in range(600)]}
ZEROS = {
    "independence": ("y ~ a * b", {"y": [2, 4, 3, 6], **CELLS}, "poisson", {}, "a:b"),
    "equal odds ratios": ("y ~ a * b", {"y": [2, 5, 5, 8], "n": [10] * 4, **CELLS}, "logistic", {"trials": "n"}, "a:b"),
    "symmetry": ("y ~ x", {"y": [2, 5, 8], "n": [10] * 3, "x": [-1, 0, 1]}, "logistic", {"trials": "n"}, "Intercept"),
    "twins": ("t ~ g + age", TWINS, "cox", {}, "g"),
    "twins with offsets": ("t ~ g", TWINS, "cox", {"offset": "age"}, "g"),
    "standardised": ("scale(y) ~ scale(x)", LONG, "normal", {}, "Intercept"),
    "equal products": ("y ~ a", {"y": [1, 6, 2, 3], **CELLS}, "lognormal", {}, "a"),
}


@pytest.mark.parametrize(("formula", "data", "family", "options", "name"), ZEROS.values(), ids=ZEROS)
def test_an_estimate_of_exactly_zero(formula, data, family, options, name):
    assert f"{regression(formula, data, family, **options).mle(of=name):.6g}" == "0"


def test_an_estimate_that_only_seems_to_be_zero():
    # The intercept is minus the offset, and the slope is half the difference of the logarithms.
    rate = regression("y ~ 1", {"y": [1], "o": [1e-50]}, "poisson", offset="o")
    assert f"{rate.mle():.3g}" == "-1e-50"
    close = regression("y ~ a", {"y": [1, 6, 2, 3 + Rational(6, 10**50)], **CELLS}, "lognormal")
    assert f"{close.mle(of='a'):.3g}" == "1e-50"


def test_a_saturated_fit_has_a_closed_form():
    L = regression("y ~ g", {"y": [1, 2], "n": [4, 3], "g": [0, 1]}, "logistic", trials="n")
    assert (L.mle(of="g").low.exact, L.sup().exact) == (log(6), Rational(27, 64) * Rational(4, 9))


@pytest.mark.parametrize(("g", "slopes", "ratios"), [([0, 1], "(-inf, 0]", "(0, 1]"), ([5, 3], "[0, inf)", "[1, inf)")])
def test_three_events_against_none_end_the_support_set_at_zero(g, slopes, ratios):
    # With equal rates, all three fall in the first group with the chance 1/8.
    L = regression("y ~ g", {"y": [3, 0], "g": g}, "poisson")
    assert (str(L.support_set(8, of="g")), str(L.support_set(8, of=exp(Symbol("g"))))) == (slopes, ratios)


def test_an_end_that_only_seems_to_be_zero():
    # (1 + exp(g))**3 = k, so near 0 the end moves by 1/12 of the change in k.
    L = regression("y ~ g", {"y": [3, 0], "g": [0, 1]}, "poisson")
    assert f"{L.support_set(8 + Rational(12, 10**50), of='g').high:.3g}" == "1e-50"


def test_a_slope_in_seconds_since_1970_is_that_in_seconds_since_the_start():
    y = [i * i % 7 for i in range(30)]
    late, early = (regression("y ~ x", {"y": y, "x": range(t, t + 30)}, "normal") for t in (1_700_000_000, 0))
    assert f"{late.profile_interval(of='x'):.10g}" == f"{early.profile_interval(of='x'):.10g}"
