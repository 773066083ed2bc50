"""The bounded derivative model: the families of section 7 by hand, and others by quadrature."""

import pickle
from fractions import Fraction

import mpmath
import pytest
import sympy
from sympy import Eq, Rational, exp, log, oo

import exactlik as el

from ..plain_routes import binomial_masses, close, fraction

theta, mu, sigma = sympy.symbols("theta mu sigma")
LOG_ODDS = log(theta / (1 - theta))


@pytest.mark.parametrize("psi", [LOG_ODDS, -LOG_ODDS, log(theta) - log(1 - theta) + 3])
@pytest.mark.parametrize(("x", "y", "c"), [(9, 8, 1), (1, 5, 1), (0, 5, 1), (5, 0, 2), (4, 6, 3)])
def test_binomial(x, y, c, psi):
    """The extreme posteriors are Beta(x - c, y + c) and Beta(x + c, y - c)."""
    model = el.BoundedDerivative(el.Likelihood.binomial(x, x + y, theta), psi, c)
    masses = binomial_masses(x + y - 1, Fraction(1, 4))
    assert fraction(model.upper(theta <= 0.25)) == sum(masses[max(x - c, 0) :])
    assert fraction(model.lower(theta <= 0.25)) == sum(masses[x + c :])
    assert fraction(model.upper(theta > 0.25)) == sum(masses[: x + c])


def test_it_is_more_cautious_than_the_imprecise_beta_model():
    wide = el.BoundedDerivative(el.Likelihood.binomial(4, 10, theta), LOG_ODDS).credible_set()
    narrow = el.ImpreciseBeta(4, 6, theta).credible_set()
    assert wide.low < narrow.low < narrow.high < wide.high
    assert (wide.low, wide.high) == (el.clopper_pearson(3, 9).low, el.clopper_pearson(4, 9).high)


@pytest.mark.parametrize("x", [2, 30, 5000])
def test_poisson(x):
    """The extreme posteriors are Gamma(x - 1) and Gamma(x + 1), with the exposure as rate."""
    found = el.BoundedDerivative(el.Likelihood.poisson(x, 4, mu), log(mu)).credible_set(0.1)
    assert close("0.05", mpmath.gammainc(x - 1, 0, 4 * mpmath.mpf(found.low), regularized=True))
    assert close("0.05", mpmath.gammainc(x + 1, 4 * mpmath.mpf(found.high), regularized=True))


def test_poisson_closed_forms():
    assert el.BoundedDerivative(el.Likelihood.poisson(3, rate=mu), log(mu)).upper(mu <= 1).exact == 1 - 2 * exp(-1)
    none = el.BoundedDerivative(el.Likelihood.poisson(0, rate=mu), log(mu))
    assert none.upper(mu <= Rational(1, 10**9)).exact == 1
    assert none.credible_set(0.05, "upper").intervals == [(0, log(20))]


def test_closed_forms_in_symbols():
    x, c = sympy.symbols("x c", positive=True)
    found = el.BoundedDerivative(el.Likelihood.poisson(x, rate=mu), log(mu), c).upper(mu <= 1).exact
    assert [found.subs({x: count, c: 1}) for count in (Rational(1, 2), 1, 3)] == [1, 1, 1 - 2 * exp(-1)]


def test_a_psi_with_slow_limits():
    """With u = -log(1 - theta) and psi = log u, the highest prior is flat in u, so its posterior is Beta(4, 7)."""
    model = el.BoundedDerivative(el.Likelihood.binomial(3, 10, theta), log(-log(1 - theta)))
    assert close(model.lower(theta < 0.1), mpmath.betainc(4, 7, 0, mpmath.mpf("0.1"), regularized=True))


def test_normal_mean():
    """The posterior mean moves by c sd**2 / n."""
    model = el.BoundedDerivative(el.Likelihood.normal_mean(1, 1, 9, mu), mu, 2)
    assert model.upper(mu <= 0).exact == sympy.erfc(7 * sympy.sqrt(2) / 6) / 2
    reach = mpmath.mpf(2) / 9 + mpmath.sqrt(2) * mpmath.erfinv(mpmath.mpf("0.95")) / 3
    assert close(model.credible_set().low, 1 - reach) and close(model.credible_set().high, 1 + reach)
    assert model.credible_set(0.05, "upper").low.exact == -oo


def test_normal_scale():
    """7 / sigma**2 is Gamma((10 + c) / 2) or Gamma((10 - c) / 2)."""
    model = el.BoundedDerivative(el.Likelihood(sigma**-10 * exp(-7 / sigma**2), {sigma: (0, oo)}), log(sigma), 2)
    assert sympy.expand(model.upper(sigma <= 1).exact) == exp(-7) * sum(
        Rational(7**j) / sympy.factorial(j) for j in range(6)
    )
    assert close("0.025", mpmath.gammainc(4, 0, 7 / mpmath.mpf(model.credible_set().high) ** 2, regularized=True))


def test_logistic_location():
    """With u = 1 / (1 + exp(-mu)), the extreme posterior for u is Beta(1 - c, 1 + c)."""
    model = el.BoundedDerivative(el.Likelihood(exp(-mu) / (1 + exp(-mu)) ** 2, {mu: (-oo, oo)}), mu, 0.5)
    assert close(model.upper(mu <= 0), mpmath.betainc(0.5, 1.5, 0, 0.5, regularized=True))
    low = mpmath.mpf(model.credible_set().low.evalf(30))
    assert close("0.025", mpmath.betainc(0.5, 1.5, 0, 1 / (1 + mpmath.exp(-low)), regularized=True))


def test_another_psi_against_quadrature():
    model = el.BoundedDerivative(el.Likelihood.poisson(3, rate=mu), sympy.sqrt(mu))
    below, above = (mpmath.quad(lambda u: u**6 * mpmath.exp(-u * u - u), ends) for ends in ([0, 1], [1, 4, 15]))
    assert close(model.upper(mu <= 1), below / (below + above))


@pytest.mark.parametrize("count", [3, 30_000])
def test_a_quantile_with_no_closed_form_leaves_its_tail(count):
    """In u = sqrt(mu) the extreme posteriors are u**(2 x) exp(-u**2 -+ u): narrow and far out for a large x."""
    interval = el.BoundedDerivative(el.Likelihood.poisson(count, rate=mu), sympy.sqrt(mu)).credible_set(0.05)
    with mpmath.workdps(30):
        mode = mpmath.sqrt(count)
        for end, side, share in ((interval.low, -1, "0.025"), (interval.high, 1, "0.975")):
            cut = mpmath.sqrt(mpmath.mpf(f"{end:.20g}"))

            def kernel(u, side=side):
                return (u / mode) ** (2 * count) * mpmath.exp(count - u * u + side * (u - mode))

            below, above = (mpmath.quad(kernel, part) for part in ([max(0, mode - 9), cut], [cut, mode + 9]))
            assert abs(below / (below + above) - mpmath.mpf(share)) < 1e-15


def test_heavy_tails_give_vacuous_bounds():
    model = el.BoundedDerivative(el.Likelihood(1 / (1 + mu**2), {mu: (-oo, oo)}), mu)
    assert (model.lower(mu <= 100), model.upper(mu <= -100)) == (0, 1)
    assert model.credible_set().as_set() == sympy.Interval(-oo, oo)


def test_pickles():
    model = el.BoundedDerivative(el.Likelihood.poisson(3, rate=mu), log(mu))
    interval = model.credible_set()
    assert f"{pickle.loads(pickle.dumps(model)).credible_set():.20g}" == f"{pickle.loads(pickle.dumps(interval)):.20g}"


def test_bad_input():
    L = el.Likelihood.binomial(3, 10, theta)
    for call, cause in [
        (lambda: el.BoundedDerivative(L, LOG_ODDS).upper((theta > 0.1) & (theta < 0.3)), "one-sided"),
        (lambda: el.BoundedDerivative(L, LOG_ODDS).lower(abs(theta - 0.5) > 0.1), "one-sided"),
        (lambda: el.BoundedDerivative(L, LOG_ODDS).upper(Eq(theta, 0.3)), "one-sided"),
        (lambda: el.BoundedDerivative(L, theta * (1 - theta)), "monotone"),
        (lambda: el.BoundedDerivative(L, log(theta - 0.5)), "not defined"),
        (lambda: el.BoundedDerivative(L, 3), "monotone"),
        (lambda: el.BoundedDerivative(L, LOG_ODDS, 0), "c must be"),
        (lambda: el.BoundedDerivative(theta**3, LOG_ODDS), "Likelihood"),
        (lambda: el.BoundedDerivative(el.Likelihood(theta * mu, {theta: (0, 1), mu: (0, 1)}), mu), "one parameter"),
    ]:
        with pytest.raises(el.InputError, match=cause):
            call()
