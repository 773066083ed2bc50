"""Laws that hold for every likelihood and hypothesis."""

from fractions import Fraction
from math import comb

from hypothesis import given
from hypothesis import strategies as st
from sympy import Abs, Eq, Piecewise, exp, sin, sqrt, stats
from sympy import Rational as R

import exactlik as el

from ..oracle import HALF, likelihood, t

counts = st.integers(0, 25)
cuts = st.integers(0, 20).map(lambda k: R(k, 20))
kernels = st.builds(lambda x, y: t**x * (1 - t) ** y, counts, counts)
others = st.sampled_from(
    [1, 1, (2 + t) ** 3, sqrt(t), exp(-Abs(t - R(1, 3))), 2 + sin(9 * t), Piecewise((1, t < HALF), (3, True))]
)
likelihoods = st.builds(lambda a, b: likelihood(a * b), kernels, others)
relations = st.builds(lambda k, cut: [t < cut, t <= cut, t > cut, t >= cut, Eq(t, cut)][k], st.integers(0, 4), cuts)
hypotheses = st.one_of(
    relations, st.builds(lambda A, B: A | B, relations, relations), st.builds(lambda A, B: A & ~B, relations, relations)
)
measures = st.sampled_from([None, stats.Beta("q", HALF, 2), el.mixture((HALF, {HALF: 1}), (HALF, None))]).map(
    lambda q: {t: q}
)
methods = st.sampled_from([el.Contamination, el.NormalizedLikelihood])
# Equal quantities that are reached by different formulas need not be provably equal.
SLACK = R(1, 10**20)


@given(methods, likelihoods, measures, hypotheses)
def test_lower_and_upper_are_conjugate(method, L, q, A):
    model = method(L, q)
    assert abs(model.lower(A) + model.upper(~A) - 1) < SLACK


@given(methods, likelihoods, measures, hypotheses, hypotheses)
def test_a_larger_hypothesis_is_no_less_probable(method, L, q, A, B):
    model = method(L, q)
    assert model.upper(A) < model.upper(A | B) + SLACK and model.lower(A) < model.lower(A | B) + SLACK


@given(likelihoods, measures, hypotheses)
def test_the_posterior_lies_between_lower_and_upper(L, q, A):
    model = el.Contamination(L, q)
    assert model.lower(A) - SLACK < L.posterior(A, q) < model.upper(A) + SLACK


@given(methods, likelihoods, hypotheses, st.sampled_from([R(1, 10**600), 7, exp(10**4)]))
def test_rescaling_changes_nothing(method, L, A, factor):
    model, scaled = method(L), method(likelihood(L.expr * factor))
    assert (
        f"{model.upper(A):.20e} {model.confidence_set():.15e}"
        == f"{scaled.upper(A):.20e} {scaled.confidence_set():.15e}"
    )


@given(likelihoods, cuts, st.integers(1, 9))
def test_the_two_methods_agree_on_points(L, point, tenths):
    """Identity (5.3): the upper probability of a point is tau rho / (1 + tau rho)."""
    tau, rho = R(tenths, 10 - tenths), el.NormalizedLikelihood(L).consistency(Eq(t, point))
    assert abs(el.Contamination(L, epsilon=R(tenths, 10)).upper(Eq(t, point)) - tau * rho / (1 + tau * rho)) < SLACK


@given(likelihoods, st.sampled_from([0.01, 0.05, 0.3]))
def test_the_two_methods_give_one_confidence_set(L, alpha):
    first, second = (method(L).confidence_set(alpha) for method in (el.Contamination, el.NormalizedLikelihood))
    assert f"{first:.15e}" == f"{second:.15e}"


@given(counts, st.integers(1, 25), st.fractions(0, 1, max_denominator=50))
def test_agreement_with_fractions(x, y, cut):
    def area(p):
        return sum(Fraction((-1) ** k * comb(y, k), x + k + 1) * p ** (x + k + 1) for k in range(y + 1))

    best = max(cut, Fraction(x, x + y))
    free = Fraction(10, 9) * best**x * (1 - best) ** y
    expected = (area(1) - area(cut) + free) / (area(1) + free)
    assert el.Contamination(el.Likelihood.binomial(x, x + y, t)).upper(t >= R(cut)).exact == R(expected)
