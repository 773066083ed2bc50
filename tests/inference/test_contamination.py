"""Walley's first method."""

import pytest
import sympy
from sympy import Eq, FiniteSet, Interval, Piecewise, exp, log, oo, sqrt, stats
from sympy import Rational as R

import exactlik as el

from ..oracle import HALF, assert_close, assert_ends, likelihood, mp, peak, root, t, u

L = likelihood(t * (1 - t) ** 5)
MODEL = el.Contamination(L)


def test_walleys_binomial_example():
    assert (MODEL.upper(t >= HALF).exact, MODEL.lower(t >= HALF).exact) == (R(38, 83), R(2187, 144367))
    assert (MODEL.consistency(Eq(t, HALF)).exact, MODEL.lower(Eq(t, HALF)).exact) == (R(35, 83), 0)


def test_walleys_ecmo_example():
    model = el.Contamination(el.Likelihood((1 - t) * u**11, {t: (0, 1), u: (0, 1)}))
    assert (model.upper(t >= u).exact, model.lower(t >= u).exact) == (R(131488578962053, 281947774026373), R(3, 7553))


def test_the_empty_and_the_sure_hypothesis():
    assert [method(A).exact for A in (t > 2, None) for method in (MODEL.lower, MODEL.upper)] == [0, 0, 1, 1]


def test_conventions_for_an_infinite_supremum():
    model = el.Contamination(likelihood(1 / sqrt(t)))
    assert (model.upper(t <= 0.25).exact, model.lower(t > 0.25).exact) == (1, 0)
    assert model.upper(t > 0.25).exact == R(29, 38)


def test_epsilon_and_alpha0():
    assert el.Contamination(L, epsilon=HALF).upper(t >= HALF).exact == R(23, 53)
    assert el.Contamination(L, alpha0=0.05).epsilon.exact == R(20, 39)
    assert "alpha0 = 1/10" in repr(MODEL) and "without looking at the data" in repr(MODEL)
    assert "No frequentist guarantee" in repr(el.Contamination(L, epsilon=0.1))


def test_thresholds():
    r, level = sympy.symbols("r a")
    assert (el.epsilon0(0.1), el.epsilon0_finite(2, 0.1)) == (R(10, 19), R(1, 19))
    assert sympy.simplify(el.epsilon0(level) - 1 / (2 - level)) == 0
    assert sympy.limit(el.epsilon0_finite(r, R(1, 10)), r, oo) == R(10, 19)
    assert el.Contamination(el.Likelihood(t, {t: [1, 2, 3]}), epsilon=el.epsilon0_finite(3, 0.2)).alpha0 == 0.2


def test_the_confidence_set_is_open_at_its_inner_ends():
    region = MODEL.confidence_set(0.05)
    assert_ends(region, [[root(lambda p: 840 * p * (1 - p) ** 5 - 1, *ends) for ends in ((0, 0.1), (0.6, 0.9))]])
    assert el.Contamination(likelihood(t)).confidence_set(0.1).as_set() == Interval.Lopen(R(1, 20), 1)


def test_the_confidence_set_for_a_normal_mean():
    model = el.Contamination(likelihood(exp(-((t - 2) ** 2) / 2), -oo, oo), {t: stats.Normal("q", 0, sqrt(3))})
    reach = sqrt(1 + 2 * log(40))
    assert_ends(model.confidence_set(0.05), [(2 - reach, 2 + reach)])


def test_a_point_mass_keeps_its_point_in_the_confidence_set():
    """The integral is 0.26, so the level is 0.026; by (3.1) the point 0.02 has upper probability 0.114."""
    model = el.Contamination(likelihood(t), {t: el.mixture((HALF, {0.02: 1}), (HALF, None))})
    assert model.confidence_set(0.1).as_set() == FiniteSet(R(1, 50)) | Interval.Lopen(R(13, 500), 1)


def test_the_credible_set_has_the_lower_probability_asked_for():
    """For L = t the set above c has lower probability (1 - c**2) / (1 + 20 c / 9)."""
    cut = root(lambda c: (1 - c**2) / (1 + 20 * c / 9) - mp.mpf(19) / 20, 0, 1)
    assert_ends(el.Contamination(likelihood(t)).credible_set(0.05), [(cut, 1)])


def test_a_credible_set_takes_a_flat_stretch_whole():
    model = el.Contamination(likelihood(Piecewise((100, t < HALF), (1, True))))
    assert model.credible_set(0.05).as_set() == Interval.Ropen(0, HALF)
    assert model.credible_set(0.01).as_set() == Interval(0, 1)


@pytest.mark.parametrize(
    ("g", "f"),
    [
        (t, lambda p: p),
        ((1 - t) ** 2, lambda p: (1 - p) ** 2),
        (log(t), mp.log),
    ],
    ids=["one success", "two failures", "unbounded"],
)
def test_expectations_are_those_of_the_best_point_contamination(g, f):
    moment = mp.quad(lambda p: f(p) * p * (1 - p) ** 5, [0, 1])

    def mean(p):
        free = p * (1 - p) ** 5 * 10 / 9
        return (moment + free * f(p)) / (mp.mpf(1) / 42 + free)

    assert_close(MODEL.upper_expectation(g), peak(mean, 0, 1), 15)
    assert_close(MODEL.lower_expectation(g), -peak(lambda p: -mean(p), 0, 1), 15)


def test_the_expectation_of_an_indicator_is_a_probability():
    indicator = Piecewise((1, t >= HALF), (0, True))
    assert_close(MODEL.upper_expectation(indicator), R(38, 83), 15)
    assert_close(MODEL.lower_expectation(indicator), R(2187, 144367), 15)
    assert MODEL.upper_expectation(3) == 3


def test_upper_and_lower_likelihoods():
    """Between t and 1, with A the upper half: the integrals are 1/8 or 1/2 off A, and 3/8 or 1/2 on it."""
    model, tau = el.Contamination(el.LikelihoodBounds(likelihood(t), likelihood(1))), R(10, 9)
    assert model.upper(t > HALF).exact == (HALF + tau) / (R(5, 8) + tau)
    assert model.lower(t > HALF).exact == R(3, 8) / (R(7, 8) + tau)
    assert el.Contamination(el.LikelihoodBounds(L, L)).upper(t >= HALF).exact == R(38, 83)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: el.Contamination(L, alpha0=1), "alpha0"),
        (lambda: el.Contamination(L, alpha0=-0.1), "alpha0"),
        (lambda: el.Contamination(L, epsilon=0), "epsilon"),
        (lambda: el.Contamination(L, epsilon=1), "epsilon"),
        (lambda: el.Contamination(L, alpha0=0.1, epsilon=0.5), "not both"),
        (lambda: el.Contamination(t), "Likelihood"),
        (lambda: el.Contamination(L, {t: {0: 1}}).upper(t > HALF), "zero"),
        (lambda: MODEL.confidence_set(0), "alpha"),
        (lambda: MODEL.confidence_set(95), "alpha"),
        (lambda: MODEL.credible_set(1), "alpha"),
        (lambda: MODEL.upper_expectation(u), "unknown symbol"),
        (lambda: el.Contamination(L * el.Likelihood(u, {u: (0, 1)})).credible_set(0.05), "one parameter"),
        (lambda: el.LikelihoodBounds(2 * L, L), "negative"),
        (lambda: el.epsilon0(1), "alpha0"),
        (lambda: el.epsilon0_finite(1, 0.1), "r must"),
    ],
)
def test_bad_input(make, cause):
    with pytest.raises(el.InputError, match=cause):
        make()
