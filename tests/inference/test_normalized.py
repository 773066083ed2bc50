"""Walley's second method."""

import math

import pytest
from sympy import Eq, FiniteSet, Piecewise, oo
from sympy import Rational as R

import exactlik as el

from ..oracle import HALF, likelihood, t

L = likelihood(t * (1 - t) ** 5)
MODEL = el.NormalizedLikelihood(L)
FINITE = el.Likelihood(t, {t: [1, 2, 7]})


def test_walleys_binomial_example():
    assert (MODEL.consistency(t >= HALF).exact, MODEL.e_value(t >= HALF).exact) == (R(21, 32), R(32, 21))
    assert (MODEL.consistency(t < HALF).exact, MODEL.upper(t < HALF).exact) == (R(21875, 7776), 1)
    assert (MODEL.lower(t < HALF).exact, MODEL.lower(t >= HALF).exact) == (R(11, 32), 0)


def test_an_impossible_hypothesis_has_an_infinite_e_value():
    assert MODEL.e_value(Eq(t, 0)) == oo


def test_the_e_value_has_mean_one_under_a_point_hypothesis():
    p, models = R(3, 10), [el.NormalizedLikelihood(el.Likelihood.binomial(x, 7, t)) for x in range(8)]
    assert (
        sum(math.comb(7, x) * p**x * (1 - p) ** (7 - x) * m.e_value(Eq(t, p)).exact for x, m in enumerate(models)) == 1
    )


def test_sharpening():
    sharp = el.NormalizedLikelihood(FINITE, sharpen=True)
    assert [sharp.consistency(Eq(t, k)).exact for k in (1, 2, 7)] == [R(2, 9), HALF, R(14, 3)]
    assert sharp.confidence_set(0.25).as_set() == FiniteSet(2, 7)
    assert sharp.confidence_set(0.5).as_set() == FiniteSet(7)
    assert el.NormalizedLikelihood(FINITE).confidence_set(0.25).as_set() == FiniteSet(1, 2, 7)


def test_a_point_that_alone_explains_the_data_has_infinite_sharpened_consistency():
    alone = el.Likelihood(Piecewise((1, Eq(t, 1)), (0, True)), {t: [1, 2, 3]})
    assert el.NormalizedLikelihood(alone, sharpen=True).consistency(t < 2) == oo


@pytest.mark.parametrize(("model", "q"), [(L, None), (FINITE, {t: {1: 0.5, 2: 0.25, 7: 0.25}})])
def test_sharpening_needs_a_finite_space_with_uniform_q(model, q):
    with pytest.raises(el.InputError, match="finite space"):
        el.NormalizedLikelihood(model, q, sharpen=True)


def test_upper_and_lower_likelihoods():
    bounds = el.LikelihoodBounds(likelihood(t**2), likelihood(t))
    assert el.NormalizedLikelihood(bounds).consistency(t <= 0.1).exact == R(3, 10)
