"""Ratios, priors and posteriors, and the equivalence of likelihoods."""

import pytest
from sympy import Piecewise, cos, exp, oo, sin, sqrt, stats, symbols
from sympy import Rational as R

import exactlik as el

theta, c, e = symbols("theta c e")


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (0.94, 0.02, ": strong evidence for the first"),
        (0.32, 0.01, ": strong evidence for the first"),
        (0.1, 0.8, "fairly strong evidence for the second"),
        (0.79, 0.1, "weak evidence for the first"),
        (0.3, 0.3, "no evidence"),
        (0.3, 0, ": strong evidence for the first"),
    ],
)
def test_the_display_names_the_strength(first, second, words):
    assert words in repr(el.likelihood_ratio(first, second))


def test_the_diagnostic_test():
    ratio = el.likelihood_ratio(0.94, 0.02)
    assert el.posterior_probability(0.1, ratio).exact == R(94, 94 + 18)
    assert el.difference_measure(0.1, ratio).exact == R(94, 112) - R(1, 10)
    assert el.prior_needed(ratio).exact == R(1, 48)
    assert el.posterior_probability(el.prior_needed(ratio, 0.95), ratio) == 0.95
    assert el.probability_under_negation(0.112, 0.94, 0.1) == 0.02


def test_certainty_stays():
    assert [el.posterior_probability(*given) for given in ((0, 47), (1, 0.1), (0.2, oo), (0.2, 0))] == [0, 1, 1, 0]


def test_the_negation_of_several_hypotheses():
    # 0.4 = 0.5 * 0.2 + 0.25 * 0.4 + 0.5 * 0.4
    assert el.probability_under_negation(0.4, [0.5, 0.25], [0.2, 0.4]) == 0.5


def test_symbols_give_formulas():
    p, r = symbols("p r", positive=True)
    assert (el.posterior_probability(p, r).exact - p * r / (p * r + 1 - p)).cancel() == 0
    assert el.prior_needed(r).exact == 1 / (1 + r)


def test_the_derivation_shows_the_formula():
    assert "P(H) * LR" in str(el.posterior_probability(0.1, 47).explain())


def test_ravens():
    black, nonblack = el.raven_ratios(0.01, 0.1, 0.005)
    assert (black.exact, nonblack.exact) == (2, R(900, 895))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: el.likelihood_ratio(0, 0), "no ratio"),
        (lambda: el.likelihood_ratio(-1, 2), "first must be at least 0"),
        (lambda: el.posterior_probability(1.5, 2), "prior must be"),
        (lambda: el.posterior_probability(1, 0), "impossible"),
        (lambda: el.prior_needed(0), "whatever the prior"),
        (lambda: el.probability_under_negation(0.01, 0.94, 0.1), "inconsistent"),
        (lambda: el.probability_under_negation(0.5, 0.5, 1), "less than 1"),
        (lambda: el.probability_under_negation(0.5, [0.5, 0.1], 0.2), "given has 2"),
        (lambda: el.raven_ratios(0.1, 0.2, 0.15), "negative"),
        (lambda: el.universal_bound(1), "greater than 1"),
        (lambda: el.equivalent(theta, theta), "Likelihood objects"),
        (lambda: el.equivalent(el.Likelihood(c, {c: (0, 1)}), el.Likelihood(e, {e: (0, 1)})), "parameters differ"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(el.InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("f", "g", "space", "same"),
    [
        (24310 * theta**9 * (1 - theta) ** 8, 12870 * theta**9 * (1 - theta) ** 8, (0, 1), True),
        (theta**10**9 * (1 - theta), theta ** (10**9 + 1) * (1 - theta), (0, 1), False),
        (sqrt(theta * (1 - theta)), 3 * sqrt(theta - theta**2), (0, 1), True),
        (1 + theta, 1 + theta + theta**2 / 10**200, (0, 1), False),
        (exp(-((theta - 1) ** 2)), exp(2 * theta - theta**2), (-oo, oo), True),
        (sin(theta) ** 2, 1 - cos(2 * theta), (0, 3), True),
        (exp(-abs(theta)), Piecewise((2 * exp(theta), theta < 0), (2 * exp(-theta), True)), (-oo, oo), True),
        (Piecewise((1, theta >= R(1, 7)), (0, True)), Piecewise((1, theta > R(1, 7)), (0, True)), (0, 1), False),
        (theta**2, theta**4, [-1, 0, 1], True),
        (theta**2, theta**4, [0, 1, 2], False),
    ],
)
def test_equivalence(f, g, space, same):
    first, second = (el.Likelihood(each, {theta: space}) for each in (f, g))
    assert el.equivalent(first, second) is el.equivalent(second, first) is same


def test_counting_events_and_waiting_for_them_can_be_the_same_evidence():
    space = {theta: (0, oo)}
    counts = el.Likelihood.from_sample(stats.Poisson("x", theta), [1, 2, 3], space)
    waits = el.Likelihood.from_sample(stats.Exponential("x", theta), [0.5] * 6, space)
    assert el.equivalent(counts, waits)


def test_equivalence_in_two_parameters():
    square = {c: (0, 1), e: (0, 1)}
    trial = el.Likelihood((1 - c) * e**11, square)
    assert el.equivalent(trial, el.Likelihood(2 * e**11 - 2 * c * e**11, square))
    assert not el.equivalent(trial, el.Likelihood((1 - e) * c**11, square))
