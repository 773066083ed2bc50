"""The chances of weak, misleading and strong evidence."""

import itertools
import math
import pickle

import mpmath
import pytest
import sympy
from sympy import Rational as R
from sympy import stats
from sympy.stats import Bernoulli, Binomial, Exponential, Normal, Poisson

import exactlik as el

from ..stress.evidence import enumerate_chances, shares, variable

THIRDS = el.Plan(Bernoulli("x", R(1, 3)), Bernoulli("x", R(2, 3)))
UNIT_SHIFT = el.Plan(Normal("x", 0, 1), Normal("x", 1, 1))


@pytest.fixture(autouse=True)
def forty_digits():
    with mpmath.workdps(40):
        yield


def close(value, expected):
    return mpmath.almosteq(mpmath.mpf(value), expected, 1e-30, 0)


def test_a_ratio_of_exactly_k_is_strong():
    # The ratio is 2**(5 - 2S), so only S = 2 and 3 are weak: (80 + 40) / 243.
    assert [chance.exact for chance in THIRDS.chances(5)] == [R(112, 243), R(40, 81), R(11, 243)]
    assert THIRDS.misleading(5, under=2).exact == R(11, 243)
    assert THIRDS.strong(5, under=2).exact == R(112, 243)


def test_a_ratio_a_hair_below_k_is_weak():
    plan = el.Plan(Bernoulli("x", R(1, 3)), Bernoulli("x", R(2, 3)), k=8 + R(1, 10**80))
    assert plan.weak(5).exact == 1 - R(32 + 1, 243)


@pytest.mark.parametrize(
    ("h1", "h2", "k", "first"),
    [
        (Bernoulli("x", 1 / sympy.sqrt(2)), Bernoulli("x", R(1, 2)), 2, R(1, 2)),  # two successes give 2
        (Poisson("x", 1), Poisson("x", 2), sympy.exp(2), sympy.exp(-2)),  # no events give exp(2)
    ],
)
def test_ties_between_irrational_numbers(h1, h2, k, first):
    assert el.Plan(h1, h2, k).strong(2) == first


def test_no_observations_are_weak_evidence():
    assert tuple(THIRDS.chances(0)) == tuple(UNIT_SHIFT.chances(0)) == (0, 1, 0)


@pytest.mark.parametrize(
    ("one", "two", "n"),
    [
        (shares(1, 2, 3), shares(3, 2, 1), 25),  # powers of 3
        (shares(1, 4, 4), shares(4, 4, 1), 12),  # Hardy-Weinberg genotypes
        (shares(5, 9, 6), shares(7, 8, 5), 30),
        (shares(9, 3, 3, 1), shares(4, 6, 3, 3), 12),
        (shares(1, 1, 1, 1, 1, 1), shares(1, 2, 3, 5, 7, 6), 7),
        (shares(0, 1, 2, 5), shares(1, 3, 2, 2), 9),  # one outcome rules out H1
        (shares(1, 1, 0), shares(0, 1, 1), 4),
    ],
)
def test_finite_distributions_agree_with_enumeration(one, two, n):
    plan = el.Plan(variable(one), variable(two))
    for under, truth in ((1, one), (2, two)):
        expected = next(itertools.islice(enumerate_chances(one, two, truth, 8), n - 1, None))
        found = plan.chances(n, under)
        assert [*map(float, found)] == [*map(float, expected)]
        assert [chance.exact for chance in found] == [*map(R, expected)]


def test_genotypes_are_two_binomial_trials_even_far_in_the_tail():
    genotypes = el.Plan(variable(shares(1, 4, 4)), variable(shares(4, 4, 1)))
    assert f"{genotypes.weak(3000):.20e}" == f"{THIRDS.weak(6000):.20e}"


def test_outcomes_may_be_labels():
    plan = el.Plan(stats.Coin("x", R(1, 3)), stats.Coin("x", R(2, 3)))
    assert plan.weak(5).exact == R(40, 81)


def test_binomials_of_different_sizes_and_uniforms_can_rule_a_hypothesis_out():
    plan = el.Plan(Binomial("x", 1, R(1, 2)), Binomial("x", 2, R(1, 2)), k=2)
    assert tuple(plan.chances(1, under=2)) == (R(1, 4), R(1, 2), R(1, 4))
    plan = el.Plan(stats.Uniform("x", 0, 1), stats.Uniform("x", 0, 2))
    assert [plan.misleading(n, under=2) for n in (2, 3)] == [0, R(1, 8)]


def test_poisson_against_a_direct_sum():
    weak = [s for s in range(60) if abs(12 - s * math.log(2)) < math.log(8)]
    expected = mpmath.fsum(mpmath.exp(-12) * 12**s / mpmath.factorial(s) for s in weak)
    assert close(el.Plan(Poisson("x", 1), Poisson("x", 2)).weak(12), expected)


def test_exponential_against_the_gamma_distribution():
    # log(L1/L2) = T - 10 log 2, where T is the total time.
    expected = mpmath.gammainc(10, 0, 7 * mpmath.log(2), regularized=True)
    plan = el.Plan(Exponential("x", 1), Exponential("x", 2))
    assert close(plan.misleading(10), expected)
    assert plan.misleading(3) == 0  # a ratio of 1/8 needs T = 0


def test_a_third_distribution():
    assert tuple(THIRDS.chances(5, Bernoulli("x", 0.5))) == (R(6, 32), R(20, 32), R(6, 32))
    midway = UNIT_SHIFT.chances(10, Normal("x", 0.5, 1))
    tail = mpmath.ncdf(-mpmath.log(8) / mpmath.sqrt(10))
    assert close(midway.first, tail) and close(midway.second, tail) and close(midway.weak, 1 - 2 * tail)


def test_strong_evidence_under_a_third_distribution_is_given_by_the_hypothesis_favoured():
    # A ratio of 8 needs at most one success in five, or at most one failure.
    expected = {1: R(3**5 + 5 * 3**4, 4**5), 2: R(1 + 5 * 3, 4**5)}
    assert THIRDS.strong(5, Bernoulli("x", 0.25)) == THIRDS.misleading(5, Bernoulli("x", 0.25)) == expected


@pytest.mark.parametrize(
    ("truth", "mass"),
    [
        (stats.NegativeBinomial("x", 2, 0.5), lambda total: R(math.comb(total + 19, total), 2 ** (total + 20))),
        (Binomial("x", 3, 0.5), lambda total: R(math.comb(30, total), 2**30)),
        (Bernoulli("x", 1), lambda total: int(total == 10)),
        (Bernoulli("x", 0), lambda total: int(total == 0)),
    ],
)
def test_poisson_hypotheses_when_the_counts_are_not_poisson(truth, mass):
    """Ten counts that sum to S have the ratio exp(10) / 2**S: at least 8 up to S = 11, at most 1/8 from 18."""
    first, weak = (sum(map(mass, totals)) for totals in (range(12), range(12, 18)))
    found = el.Plan(Poisson("x", 1), Poisson("x", 2)).chances(10, truth)
    assert [chance.exact for chance in found] == [first, weak, 1 - first - weak]


@pytest.mark.parametrize("two", [2.0, "2", R(2), el.value(2)])
def test_under_is_any_kind_of_number(two):
    assert el.Plan(Exponential("x", 1), Exponential("x", 2)).weak(1, two).exact == R(255, 256)


def test_a_hypothesis_may_be_given_again_as_the_truth():
    assert THIRDS.misleading(5, under=Binomial("y", 1, R(2, 3))).exact == R(11, 243)


def test_the_normal_formulas():
    n, k, delta = sympy.symbols("n k Delta", positive=True)
    plan = el.Plan(Normal("x", 0, 1), Normal("x", delta, 1), k)
    centre, reach = mpmath.sqrt(7) * 0.75 / 2, mpmath.log(5) / (mpmath.sqrt(7) * 0.75)
    at = {n: 7, k: 5, delta: R(3, 4)}
    assert close(plan.misleading(n).exact.subs(at).evalf(40), mpmath.ncdf(-centre - reach))
    assert close(plan.weak(n).exact.subs(at).evalf(40), mpmath.ncdf(centre + reach) - mpmath.ncdf(centre - reach))
    assert plan.worst_n().exact == 2 * sympy.log(k) / delta**2
    assert plan.misleading(plan.worst_n()).exact == el.normal_bound(k).exact


def test_the_bounds_on_misleading_evidence():
    assert close(UNIT_SHIFT.misleading_bound(), mpmath.ncdf(-mpmath.sqrt(2 * mpmath.log(8))))
    assert THIRDS.misleading_bound() == R(1, 8)
    assert all(UNIT_SHIFT.misleading(n) < el.normal_bound(8) for n in range(1, 12))


def test_a_billion_trials_are_near_the_normal_limit():
    plan = el.Plan(Bernoulli("x", 0.5), Bernoulli("x", 0.50005))
    limit = el.Plan(Normal("x", 0.5, 0.5), Normal("x", 0.50005, 0.5))
    assert abs(plan.weak(10**9) - limit.weak(10**9)) < 1e-4


def test_the_derivation_states_the_cutoffs():
    assert "2 <= S < 4" in " ".join(str(THIRDS.weak(5).explain()).split())


def test_plans_and_chances_pickle_after_use():
    plan = el.Plan(variable(shares(5, 9, 6)), variable(shares(7, 8, 5)))
    values = [plan.weak(150), plan.error_rates(20).beta]
    shown = [*map(float, values)]
    again, *copies = pickle.loads(pickle.dumps([plan, *values]))
    assert [*map(float, copies)] == shown and float(again.weak(150)) == shown[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: el.Plan(Normal("x", 0, 1), Normal("y", 0, 1)), "same distribution"),
        (lambda: el.Plan(stats.Die("x", 2), stats.DiscreteUniform("x", [1, 2])), "same distribution"),
        (lambda: el.Plan(Poisson("x", 1), Poisson("x", 2), k=1), "k must be greater than 1"),
        (lambda: el.Plan(0.3, 0.4), "sympy.stats variable"),
        (lambda: el.Plan(Bernoulli("x", 1 / 3), Bernoulli("x", 0.5)), r"Rational\(1, 3\)"),
        (lambda: el.Plan(Poisson("x", 1), Normal("x", 1, 1)), "one family"),
        (lambda: el.Plan(stats.FiniteRV("x", {0: 0.2, 1: 0.9}), Bernoulli("x", 0.5)), "sum to 11/10"),
        (lambda: el.Plan(Poisson("x", sympy.Symbol("m", positive=True)), Poisson("x", 1)), "symbols"),
        (lambda: THIRDS.weak(2.5), "whole number"),
        (lambda: THIRDS.weak(10**19), "limit"),
        (lambda: UNIT_SHIFT.weak(-1), "at least 0"),
        (lambda: THIRDS.weak(5, under=0), "under must be 1, 2"),
        (lambda: THIRDS.weak(5, under=Binomial("x", 2, 0.5)), "both hypotheses call impossible"),
        (lambda: THIRDS.weak(5, under=True), "under must be 1, 2"),
        (lambda: THIRDS.weak(5, under=Poisson("x", 1)), "same family"),
        (lambda: THIRDS.worst_n(), "normal"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(el.InputError, match=message):
        call()
