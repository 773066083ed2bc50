"""With symbols for data and settings, `.exact` is a formula that agrees with the numerical call."""

import pytest
import sympy
from sympy import Eq, Rational, exp, log, sqrt, stats, symbols

import exactlik as el

theta, mu = symbols("theta mu")
x, y, n = symbols("x y n", positive=True, integer=True)
epsilon, alpha, k, sigma, v = symbols("epsilon alpha k sigma v", positive=True)
xbar, omega = symbols("xbar omega", real=True)


def counts(x, y):
    return el.Likelihood(theta**x * (1 - theta) ** y, {theta: (0, 1)})


def normal(xbar, sigma, n, omega, v):
    return el.Contamination(el.Likelihood.normal_mean(xbar, sigma, n), {mu: stats.Normal("Q", omega, v)})


CALLS = {
    "upper": lambda s: el.Contamination(counts(s[x], s[y]), epsilon=s[epsilon]).upper(theta >= 0.5),
    "lower": lambda s: el.Contamination(counts(s[x], s[y]), epsilon=s[epsilon]).lower(theta >= 0.5),
    "point": lambda s: el.Contamination(counts(s[x], s[y]), alpha0=s[alpha]).upper(Eq(theta, 0.3)),
    "trials": lambda s: el.NormalizedLikelihood(el.Likelihood.binomial(s[x], s[n])).consistency(theta <= 0.5),
    "glr": lambda s: counts(s[x], s[y]).glr(theta >= 0.5),
    "poisson": lambda s: el.Likelihood.poisson(s[x], s[v]).sup(mu >= 2),
    "normal": lambda s: normal(s[xbar], s[sigma], s[n], s[omega], s[v]).upper(mu <= 0),
    "interval": lambda s: normal(s[xbar], s[sigma], s[n], s[omega], s[v]).confidence_set(s[alpha]).high,
    "support": lambda s: el.Likelihood.normal_mean(s[xbar], s[sigma], s[n]).support_set(s[k]).low,
}
SYMBOLS = x, y, n, epsilon, alpha, k, sigma, v, xbar, omega
SETTINGS = [
    (1, 5, 6, "10/19", "1/20", 8, 1, 2, "1/4", 0),
    (7, 2, 9, "3/5", "1/10", 32, 3, "1/2", -2, 1),
    (3, 3, 6, "1/4", "1/2", 2, 2, "3/2", 0, -1),
]


@pytest.mark.parametrize("name", CALLS)
def test_the_formula_agrees_with_the_numbers_in_every_case(name):
    formula = CALLS[name]({symbol: symbol for symbol in SYMBOLS}).exact
    for numbers in SETTINGS:
        setting = dict(zip(SYMBOLS, map(Rational, numbers)))
        assert float(formula.subs(setting).evalf(30)) == pytest.approx(float(CALLS[name](setting)), 1e-12)


def test_equation_3_3_from_symbolic_counts():
    height = Rational(3, 10) ** x * Rational(7, 10) ** y
    printed = height / ((1 - epsilon) / epsilon * sympy.beta(x + 1, y + 1).rewrite(sympy.gamma) + height)
    found = el.Contamination(counts(x, y), epsilon=epsilon).upper(Eq(theta, 0.3)).exact
    assert sympy.simplify(found / printed) == 1


def test_the_integral_of_section_4_4():
    xi, kappa2 = (xbar - omega) / v, sigma**2 / (n * v**2)
    found = el.Likelihood.normal_mean(xbar, sigma, n).integral(q={mu: stats.Normal("Q", omega, v)}).exact
    assert sympy.simplify(found * sqrt(1 + 1 / kappa2) / exp(-(xi**2) / (2 * (1 + kappa2)))) == 1


def test_royalls_normal_support_interval():
    high = el.Likelihood.normal_mean(xbar, sigma, n).support_set(k).high.exact
    assert sympy.simplify(high - xbar - sigma * sqrt(2 * log(k) / n)) == 0


def test_asking_for_digits_names_the_free_symbols():
    with pytest.raises(el.InputError, match="epsilon, x, y"):
        format(CALLS["upper"]({symbol: symbol for symbol in SYMBOLS}), ".3f")
