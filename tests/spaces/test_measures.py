"""The ways to give Q. With L = t the integral is the mean of Q."""

import pytest
from sympy import Eq, exp, oo, pi, sqrt, stats
from sympy import Rational as R

import exactlik as el

from ..oracle import HALF, assert_close, likelihood, t, u

SQUARE = el.Likelihood(t * u, {t: (0, 1), u: (0, 1)})


@pytest.mark.parametrize(
    ("q", "high", "mean"),
    [
        (None, 3, R(3, 2)),
        (stats.Beta("q", 0.5, 1.5), 1, R(1, 4)),
        (stats.Uniform("q", 0.1, 0.3), 1, R(1, 5)),
        (stats.Triangular("q", 0, 1, 0.2), 1, R(2, 5)),
        (stats.Exponential("q", 0.4), oo, R(5, 2)),
        (stats.Gamma("q", 2.5, 3), oo, R(15, 2)),
        (stats.GammaInverse("q", 3, 4), oo, 2),
        (stats.ChiSquared("q", 5), oo, 5),
        (stats.Weibull("q", 2, 2), oo, sqrt(pi)),
        (stats.Pareto("q", 2, 3), oo, 3),
        (stats.Rayleigh("q", 1), oo, sqrt(pi / 2)),
        (stats.Binomial("q", 4, 0.3), 5, R(6, 5)),
        (stats.Die("q", 6), 6, R(7, 2)),
        (2 * t, 1, R(2, 3)),
        ({0.25: 0.2, 1: 0.8}, 1, R(17, 20)),
        (el.mixture((0.25, {1: 1}), (0.75, None)), 1, R(5, 8)),
        (el.truncated(stats.Normal("q", 0, 1)), oo, sqrt(2 / pi)),
        (el.truncated(stats.Exponential("q", 1), to=(2, oo)), oo, 3),
        (el.truncated(exp(t)), 1, 1 / (exp(1) - 1)),
        (el.truncated(el.mixture((HALF, {0.25: 1}), (HALF, None)), to=(0, HALF)), 1, R(1, 4)),
    ],
)
def test_the_mean_of_q(q, high, mean):
    assert_close(likelihood(t, 0, high).integral(q={t: q}), mean)


def test_strict_and_weak_inequalities_differ_at_a_point_mass():
    L, q = likelihood(t), {t: el.mixture((HALF, {HALF: 1}), (HALF, None))}
    assert [L.integral(A, q).exact for A in (t > HALF, t >= HALF, Eq(t, HALF))] == [R(3, 16), R(7, 16), R(1, 4)]


def test_an_infinite_discrete_q_is_truncated_to_a_finite_space():
    L = el.Likelihood(t, {t: range(3)})
    assert_close(L.integral(q={t: el.truncated(stats.Poisson("q", 2))}), R(6, 5))


@pytest.mark.parametrize(
    ("q", "expected"),
    [
        ({t: stats.Beta("q", 2, 1)}, R(1, 3)),
        ({(t, u): t + u}, R(1, 3)),
        ({(t, u): {(1, 1): 0.25, (0.5, 0.5): 0.75}}, R(7, 16)),
        ({t: {1: 1}}, HALF),
        (el.mixture((HALF, {t: {1: 1}, u: {1: 1}}), (HALF, None)), R(5, 8)),
    ],
)
def test_q_for_two_parameters(q, expected):
    assert SQUARE.integral(q=q).exact == expected


@pytest.mark.parametrize(
    ("q", "cause"),
    [
        ({t: {0.25: 0.5, 0.5: 0.6}}, "not a probability measure"),
        ({t: {0.25: 1.5, 0.5: -0.5}}, "negative"),
        ({t: {2: 1}}, "outside the space"),
        ({t: stats.FiniteRV("q", {0: 0.5, 1: 0.6})}, "not a probability measure"),
        ({t: stats.Normal("q", 0, 1)}, "truncated"),
        ({t: stats.Poisson("q", 1)}, "outside the space"),
        ({t: 3 * t}, "not a probability measure"),
        ({t: 4 * t - 1}, "negative"),
        ({t: el.haldane(t)}, "improper"),
        ({t: el.mixture((0.5, None), (0.6, None))}, "not a probability measure"),
        ({t: el.truncated(stats.Uniform("q", 2, 3))}, "mass"),
        ({t: stats.Beta("q", t, 1)}, "depends on a parameter"),
        ({t: el.Dirichlet(1, 1)}, "simplex"),
        ({u: None}, "parameters"),
        ({t: "uniform"}, "Q for t"),
    ],
)
def test_bad_q(q, cause):
    with pytest.raises(el.InputError, match=cause):
        likelihood(t).integral(q=q).bounds()


@pytest.mark.parametrize("method", [el.Contamination, el.NormalizedLikelihood, el.Likelihood.integral])
def test_an_unbounded_space_has_no_default(method):
    with pytest.raises(el.InputError, match=r"no default.*without looking at the data"):
        method(likelihood(exp(-t), 0, oo))


def test_only_the_posterior_takes_an_improper_prior():
    assert likelihood(t * (1 - t) ** 5).posterior(t > HALF, {t: el.haldane(t)}).exact == R(1, 32)
    assert_close(likelihood(exp(-t), 0, oo).posterior(t > 2, {t: 1}), exp(-2))
    with pytest.raises(el.InputError, match="improper"):
        el.Contamination(likelihood(t * (1 - t)), {t: el.haldane(t)})
