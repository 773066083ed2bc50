"""Long samples whose data, parameters or hypotheses meet. Expected values are by hand or by mpmath."""

from fractions import Fraction

import mpmath
import pytest
from sympy import Eq, Symbol, oo, stats

import exactlik as el

from ..oracle import LINE, POSITIVE, t

s = Symbol("s")
PLACED = {t: LINE, s: POSITIVE}
DATA = [Fraction(k, 40) for k in range(1, 121)]


def highest(log_density, data, guess):
    """The greatest log-likelihood in one parameter."""

    def log_likelihood(at):
        return mpmath.fsum(log_density(mpmath.mpf(x.numerator) / x.denominator, at) for x in data)

    with mpmath.workdps(25):
        return float(log_likelihood(mpmath.findroot(lambda at: mpmath.diff(log_likelihood, at), (guess, guess * 1.01))))


def log_of(value):
    return float(mpmath.log(mpmath.mpf(f"{value:.12g}")))


def test_a_mirrored_laplace_variable_with_a_negative_parameter():
    """The distances from the median add up to 90, so the best scale is 3/4."""
    L = el.Likelihood.from_sample(-stats.Laplace("x", -t, -s), DATA, {t: LINE, s: (-oo, 0)})
    assert log_of(L({t: 1.5, s: -0.75})) == pytest.approx(-120 * (1 + float(mpmath.log(1.5))))


def test_the_order_of_the_parameters_does_not_make_two_sums_equal():
    def at(space, point):
        return el.Likelihood.from_sample(stats.Logistic("x", t, s), DATA, space, [True] * len(DATA))(point)

    first, second = at(PLACED, {t: 1, s: 2}), at({s: POSITIVE, t: LINE}, {t: 2, s: 1})
    expected = mpmath.fprod((1 + mpmath.exp(float(x) - 2)) / (1 + mpmath.exp((float(x) - 1) / 2)) for x in DATA)
    assert float(first / second) == pytest.approx(float(expected), abs=0, rel=1e-9)


def weibull(scale):
    return lambda x, k: mpmath.log(k / scale) + (k - 1) * mpmath.log(x / scale) - (x / scale) ** k


def test_a_weibull_scale_held_among_the_data():
    L = el.Likelihood.from_sample(stats.Weibull("x", t, s), DATA, {t: POSITIVE, s: POSITIVE})
    assert log_of(L.sup(Eq(t, 2))) == pytest.approx(highest(weibull(2), DATA, 1.8))


def test_a_known_weibull_scale_at_the_greatest_observation():
    L = el.Likelihood.from_sample(stats.Weibull("x", 3, s), DATA, {s: POSITIVE})
    assert log_of(L.sup()) == pytest.approx(highest(weibull(3), DATA, 1.6))


def test_a_gumbel_mode_held_among_the_data():
    L = el.Likelihood.from_sample(stats.Gumbel("x", s, t), DATA, PLACED)
    expected = highest(lambda x, b: (1 - x) / b - mpmath.exp((1 - x) / b) - mpmath.log(b), DATA, 0.8)
    assert log_of(L.sup(Eq(t, 1))) == pytest.approx(expected)


def test_a_cauchy_centre_held_at_most_of_the_data():
    """As the scale falls, L behaves as its power 119 - 131."""
    L = el.Likelihood.from_sample(stats.Cauchy("x", t, s), DATA + [1] * 130, PLACED)
    assert L.sup(Eq(t, 1)).is_infinite()


def test_a_logistic_sample_that_is_symmetric_about_zero():
    data = [*DATA, *[-x for x in DATA]]
    L = el.Likelihood.from_sample(stats.Logistic("x", t, s), data, PLACED)
    expected = highest(lambda x, b: -mpmath.log(4 * b * mpmath.cosh(x / b / 2) ** 2), data, 1)
    assert log_of(L.sup()) == pytest.approx(expected)


def test_a_scale_of_zero_is_named_as_a_division():
    with pytest.raises(el.InputError, match="divides by zero"):
        el.Likelihood.from_sample(stats.Logistic("x", 1, s), DATA, {s: (0, 9)})(0)


def test_an_earlier_space_does_not_hide_that_a_scale_reaches_zero():
    expected = highest(lambda x, b: -mpmath.log(4 * b * mpmath.cosh((x - 2) / b / 2) ** 2), DATA, 0.6)
    narrow, wide = (el.Likelihood.from_sample(stats.Logistic("x", 2, s), DATA, {s: (low, 5)}) for low in (1, 0))
    assert log_of(narrow.sup()) < log_of(wide.sup()) == pytest.approx(expected)


def test_a_parameter_that_is_held_at_a_symbol():
    k = Symbol("k", positive=True)
    L = el.Likelihood.from_sample(stats.Cauchy("x", t, s), DATA, PLACED, constants=[k])
    expected = mpmath.fsum(-mpmath.log(mpmath.pi * (1 + float(x - 2) ** 2)) for x in DATA)
    assert log_of(L.sup(Eq(t, k) & (Eq(s, 1) | Eq(s, 0))).subs(k, 2)) == pytest.approx(float(expected))


def test_a_space_that_holds_one_parameter_at_a_point():
    held = el.Likelihood.from_sample(stats.Weibull("x", t, s), DATA, {t: [2], s: POSITIVE})
    known = el.Likelihood.from_sample(stats.Weibull("x", 2, s), DATA, {s: POSITIVE})
    assert f"{held.support_set(8, of=s):.8g}" == f"{known.support_set(8):.8g}"
    symmetric = el.Likelihood.from_sample(stats.Logistic("x", t, s), DATA + [-x for x in DATA], {t: LINE, s: [3]})
    assert str(symmetric.mle(of=t)) == "{0}"
