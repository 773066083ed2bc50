"""Sample sizes for evidence, and for the Neyman-Pearson test."""

import math
from fractions import Fraction

import numpy
import pytest
from scipy import stats as floats
from sympy import Rational as R
from sympy.stats import Bernoulli, Exponential, Normal, Poisson, Uniform

import exactlik as el

from ..stress.evidence import enumerate_chances, enumerate_rates, scan, shares, variable


def first_and_holds_from(met):
    """From whether n = 1, 2, ... meet the bounds."""
    return met.index(True) + 1, max((n for n, ok in enumerate(met, 1) if not ok), default=0) + 1


def test_royalls_normal_study():
    plan = el.Plan(Normal("x", 0, 1), Normal("x", 1, 1))
    assert tuple(plan.sample_size(weak=0.05)) == (18, 18)
    size = plan.neyman_pearson_size()
    assert size.first == 11 and float(size.formula) == pytest.approx(4 * floats.norm.isf(0.05) ** 2)


@pytest.mark.parametrize(
    ("one", "two", "weak", "misleading"),
    [
        (shares(2, 1), shares(1, 2), Fraction(1, 20), None),
        (shares(2, 1), shares(1, 2), Fraction(40, 81), None),  # met with equality at n = 5
        (shares(2, 1), shares(1, 2), Fraction(999, 1000), Fraction(1, 100)),  # M rises before it falls
        (shares(1, 2, 3), shares(3, 2, 1), Fraction(1, 20), Fraction(1, 200)),
        (shares(1, 2, 4), shares(5, 1, 1), Fraction(1, 10), None),
        (shares(1, 0), shares(7, 3), Fraction(1, 20), None),
    ],
)
def test_against_an_exact_scan(one, two, weak, misleading):
    scans = zip(range(50), *[enumerate_chances(one, two, truth, 8) for truth in (one, two)])
    met = [max(a[1], b[1]) <= weak and max(a[2], b[0]) <= (misleading or 1) for _, a, b in scans]
    assert tuple(el.Plan(variable(one), variable(two)).sample_size(weak, misleading)) == first_and_holds_from(met)


@pytest.mark.parametrize(("p", "q", "first"), [(0.5, 0.55, 1732), (0.01, 0.02, 2353)])
def test_close_bernoulli_hypotheses(p, q, first):
    logs = math.log((1 - p) / (1 - q)), math.log(p * (1 - q) / (q * (1 - p)))
    (one, _), (two, _) = scan(*logs, [lambda n: floats.binom(n, p), lambda n: floats.binom(n, q)], 8, 6000)
    size = el.Plan(Bernoulli("x", p), Bernoulli("x", q)).sample_size(0.05)
    assert size.first == first and tuple(size) == first_and_holds_from(list(numpy.maximum(one, two) <= 0.05))


def test_exponential_with_both_bounds():
    truths = [lambda n: floats.gamma(n, scale=2 / 3), lambda n: floats.gamma(n, scale=1 / 2)]
    met = numpy.all([(w <= 0.2) & (m <= 0.02) for w, m in scan(math.log(3 / 4), 0.5, truths, 32, 500)], axis=0)
    size = el.Plan(Exponential("x", 1.5), Exponential("x", 2), 32).sample_size(0.2, 0.02)
    assert tuple(size) == first_and_holds_from(list(met))


@pytest.mark.parametrize("weak", [0.9999, 0.99, 0.5, 0.05])
@pytest.mark.parametrize("misleading", [0.03, 0.0207, 0.01, 0.001])
def test_normal_means_around_the_peak_of_misleading_evidence(weak, misleading):
    truths = [lambda n: floats.norm(0, n**0.5), lambda n: floats.norm(n / 4, n**0.5)]
    met = numpy.all([(w <= weak) & (m <= misleading) for w, m in scan(1 / 32, -1 / 4, truths, 8, 1000)], axis=0)
    size = el.Plan(Normal("x", 0, 1), Normal("x", 0.25, 1)).sample_size(weak, misleading)
    assert tuple(size) == first_and_holds_from(list(met))


def test_the_normal_size_scales_with_the_square_of_the_distance():
    small, large = (el.Plan(Normal("x", 0, 1), Normal("x", d, 1)).sample_size(0.05).first for d in (1e-3, 1e-7))
    assert small == -(-large // 10**8)


@pytest.mark.parametrize(
    ("q", "bounds", "message"),
    [
        (0.6, (0,), "weak must be greater than 0"),
        (0.6, (0.1, 0), "misleading must be greater than 0"),
        (0.6, ("1e-200",), "at least 1e-100"),
        (0.500000001, (0.05,), "limit"),
    ],
)
def test_a_target_out_of_reach(q, bounds, message):
    with pytest.raises(el.InputError, match=message):
        el.Plan(Bernoulli("x", 0.5), Bernoulli("x", q)).sample_size(*bounds)


@pytest.mark.parametrize(
    ("one", "two", "n", "alpha"),
    [
        (shares(1, 1), shares(1, 3), 6, Fraction(7, 64)),  # a test has exactly this size
        (shares(1, 1, 2), shares(4, 2, 1), 2, Fraction(3, 16)),  # here too
        (shares(1, 2, 1), shares(5, 3, 2), 2, Fraction(1, 16)),  # and here
        (shares(1, 2, 3), shares(3, 2, 1), 12, Fraction(1, 20)),
        (shares(5, 9, 6, 2), shares(7, 8, 4, 3), 10, Fraction(1, 20)),
        (shares(1, 1, 1, 1, 1, 1), shares(1, 2, 3, 5, 7, 6), 7, Fraction(1, 10**7)),
        (shares(0, 1, 2, 5, 1), shares(1, 3, 2, 2, 0), 5, Fraction(1, 10)),
        (shares(1, 1, 0), shares(0, 1, 1), 3, Fraction(1, 10)),
        (shares(1, 1, 0), shares(0, 1, 1), 4, Fraction(1, 10)),
    ],
)
@pytest.mark.parametrize("randomised", [False, True])
def test_error_rates_against_enumeration(one, two, n, alpha, randomised):
    expected = enumerate_rates(one, two, n, alpha)[randomised]
    found = el.Plan(variable(one), variable(two)).error_rates(n, alpha, randomised=randomised)
    assert [*map(float, found)] == [*map(float, expected)]
    assert [rate.exact for rate in found] == [*map(R, expected)]


def test_error_rates_of_large_samples():
    alpha, beta = el.Plan(Poisson("x", 1), Poisson("x", 1.05)).error_rates(5000)
    cutoff = floats.poisson.isf(0.05, 5000)
    assert float(alpha) == pytest.approx(floats.poisson.sf(cutoff, 5000), rel=1e-9)
    assert float(beta) == pytest.approx(floats.poisson.cdf(cutoff, 5250), rel=1e-9)
    beta = el.Plan(Exponential("x", 1), Exponential("x", 1.05)).error_rates(5000).beta
    assert float(beta) == pytest.approx(floats.gamma.sf(1.05 * floats.gamma.ppf(0.05, 5000), 5000), rel=1e-9)


def test_the_neyman_pearson_size_for_close_hypotheses():
    n = numpy.arange(1, 3000)
    beta = floats.binom.cdf(floats.binom.isf(0.05, n, 0.5), n, 0.55)
    assert el.Plan(Bernoulli("x", 0.5), Bernoulli("x", 0.55)).neyman_pearson_size().first == n[beta <= 0.05][0]


def test_the_neyman_pearson_size_for_three_ratios():
    plan = el.Plan(variable(shares(5, 10, 5)), variable(shares(7, 9, 4)))

    def beta(n):
        counts = numpy.array([(i, j, n - i - j) for i in range(n + 1) for j in range(n + 1 - i)])
        one, two = (floats.multinomial.logpmf(counts, n, p) for p in ([0.25, 0.5, 0.25], [0.35, 0.45, 0.2]))
        order = numpy.argsort(one - two)
        return numpy.exp(two)[order][numpy.exp(one)[order].cumsum() > 0.05].sum()

    first = plan.neyman_pearson_size().first
    assert beta(first) <= 0.05 < min(beta(first - 1), beta(first - 2))


def test_a_test_that_waits_for_an_impossible_observation():
    size = el.Plan(Uniform("x", 0, 1), Uniform("x", 0, 1.000001)).neyman_pearson_size()
    assert size.first == math.ceil(math.log(20) / math.log1p(1e-6))


def test_rates_that_a_coin_toss_meets_are_refused():
    with pytest.raises(el.InputError, match="less than 1"):
        el.Plan(Poisson("x", 1), Poisson("x", 2)).neyman_pearson_size(0.5, 0.5)
