"""Incomplete gamma and beta functions: what they mean, and their bounds far out."""

import mpmath
import pytest
import sympy
from flint import arb
from sympy import Rational as R
from sympy import Symbol, betainc, betainc_regularized, exp, gamma, lowergamma, oo, stats, uppergamma

import exactlik as el
from exactlik.enclosure.asymptotic import Neighbourhood
from exactlik.expr.nodes import Var
from exactlik.real import INFINITY, ONE, ZERO, working
from exactlik.real.interval import Interval
from exactlik.solve.inner_integral import beta_area, gamma_area
from exactlik.solve.tail_in_shape import Tail

t = Symbol("t")
LINE = {t: (-oo, oo)}
CHANCE = 1 / (1 + exp(-t))
SHAPES = ["1/3", "5/2", "4"]


@pytest.mark.parametrize(
    ("formula", "at", "known"),
    [
        (lowergamma(R(-1, 3), t), 2, lambda: mpmath.gamma(-1 / 3) - mpmath.gammainc(-1 / 3, 2)),
        (betainc(R(-1, 2), 2, 0, t), R(1, 4), lambda: -5),  # -2/sqrt(t) - 2*sqrt(t)
        (betainc(20, 2, 0, t), 2, lambda: 2**20 / 20 - 2**21 / 21),
    ],
)
def test_a_continuation_has_sympys_value_or_none(formula, at, known):
    assert float(el.Likelihood(formula**2, {t: {at}}).sup()) == pytest.approx(float(known() ** 2), rel=1e-12)
    with pytest.raises(el.Undecided, match="not supported"):
        float(el.Likelihood(formula**2, {t: (at, at + R(1, 2))}).sup())


def test_small_whole_shapes_give_a_polynomial_everywhere():
    # The integral of u * (1 - u)**2 is u**2/2 - 2*u**3/3 + u**4/4, which is 1/12 at 1 and 2/3 at 2.
    assert el.Likelihood(betainc(2, 3, 0, t), {t: (0, 2)}).sup() == R(2, 3)
    assert el.Likelihood(betainc(2, 3, t, 1) ** 2, {t: (0, 2)}).sup() == R(7, 12) ** 2


def test_a_regularized_continuation_is_not_divided_by_infinity():
    formula = betainc_regularized(R(1, 2), R(-1, 3), 0, t)
    known = float(mpmath.betainc(0.5, -1 / 3, 0, 0.5, regularized=True))
    assert float(el.value(formula.subs(t, R(1, 2)))) == pytest.approx(known, rel=1e-12)
    with pytest.raises(el.Undecided):
        float(el.Likelihood(formula**2, {t: {R(1, 2)}}).sup())


@pytest.mark.parametrize("formula", [uppergamma(R(2, 3), exp(-(t**2))), lowergamma(R(2, 3), exp(t**2))])
def test_a_limit_that_is_reached_very_fast(formula):
    assert el.Likelihood(formula, {t: (0, oo)}).sup() == gamma(R(2, 3))


@pytest.mark.parametrize(
    ("rv", "likelihood"),
    [
        (stats.Poisson("x", exp(t)), lambda m, p: m**2 * mpmath.exp(-m) * mpmath.gammainc(4, 0, m)),
        (stats.Gamma("x", R(3, 2), exp(t)), lambda m, p: m**-1.5 * mpmath.exp(-2 / m) * mpmath.gammainc(1.5, 3 / m)),
        (stats.Binomial("x", 10, CHANCE), lambda m, p: p**2 * (1 - p) ** 8 * mpmath.betainc(4, 7, 0, p)),
        (stats.NegativeBinomial("x", 3, CHANCE), lambda m, p: p**3 * (1 - p) ** 2 * mpmath.betainc(3, 4, p, 1)),
    ],
    ids=["Poisson", "gamma", "binomial", "negative binomial"],
)
def test_censored_models_with_a_link_on_the_whole_line(rv, likelihood):
    def height(at):
        return mpmath.log(likelihood(mpmath.exp(at), 1 / (1 + mpmath.exp(-at))))

    known = mpmath.findroot(lambda at: mpmath.diff(height, at), (-1, 1.5), solver="anderson")
    assert float(el.Likelihood.from_sample(rv, [2, 3], LINE, censored=[0, 1]).mle().low) == pytest.approx(float(known))


def assert_expansion_holds(area, end, side, known):
    """At X = 16, the start of the neighbourhood, where the neglected terms are largest."""
    start = arb(16)
    expansion = area.function.on_expansion(Neighbourhood(start).approach(end, side))
    found = Interval(arb(0))
    for gauge, c in expansion.terms:
        size = start ** arb(float(gauge.power)) * start.log() ** arb(float(gauge.logs))
        for rate, a in gauge.exponentials:
            assert rate == (1, 0)
            size *= (start * float(a)).exp()
        found += (c if isinstance(c, Interval) else Interval(c.ball())) * Interval(size)
    assert found.low < known < found.high and found.high - found.low < known / 2


@pytest.mark.parametrize("upper", [False, True])
@pytest.mark.parametrize("s", SHAPES)
def test_gamma_expansions_contain_the_integral(s, upper):
    shape = el.value(s)
    known = arb.gamma_upper if upper else arb.gamma_lower
    with working(64):
        area = gamma_area(shape, Var(t), upper)
        assert_expansion_holds(area, ZERO, 1, known(arb(1) / 16, shape.ball()))
        assert_expansion_holds(area, INFINITY, -1, known(arb(16), shape.ball()))


@pytest.mark.parametrize("upper", [False, True])
@pytest.mark.parametrize(("a", "b"), [("1/3", "5/2"), ("4", "1/3")])
def test_beta_expansions_contain_the_integral(a, b, upper):
    a, b = el.value(a), el.value(b)
    with working(64):
        for end, side, x in ((ZERO, 1, arb(1) / 16), (ONE, -1, arb(15) / 16)):
            known = (1 - x).beta_lower(b.ball(), a.ball()) if upper else x.beta_lower(a.ball(), b.ball())
            assert_expansion_holds(beta_area(a, b, Var(t), upper), end, side, known)


@pytest.mark.parametrize("s", [2, 30, 2000])
@pytest.mark.parametrize("b", [None, "1/3", "7"])
def test_the_bound_for_large_shapes_is_above_the_chance(s, b):
    with working(200):
        x, other = arb(3) / 4, b and el.value(b)
        known = x.gamma_lower(s, regularized=1) if b is None else x.beta_lower(s, other.ball(), regularized=1)
        assert known < Tail(el.value("3/4"), other, False)._most_below(arb(s))


def test_a_sample_that_is_all_censored_nears_certainty():
    assert el.Likelihood.from_sample(stats.Poisson("x", exp(t)), [2, 3], LINE, censored=[1, 1]).sup() == 1


def test_sympy_can_evaluate_the_closed_form_of_a_far_upper_tail():
    """With u = 1 - t it is the integral of (1 - u)**(1/3) u**60.5 up to 1/10, a binomial series."""
    tail = el.Likelihood(t ** R(1, 3) * (1 - t) ** R(121, 2), {t: (0, 1)}).integral(t > R(9, 10))
    powers = [R(123, 2) + j for j in range(25)]
    series = sum(sympy.binomial(R(1, 3), j) * (-1) ** j / 10**power / power for j, power in enumerate(powers))
    assert abs(tail.exact.evalf(20) / series.evalf(20) - 1) < 1e-18
