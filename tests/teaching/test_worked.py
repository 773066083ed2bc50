"""The derived formulas against the ones that Walley (2002) prints, and against numerical routes."""

import mpmath
import pytest
import sympy
from sympy import Rational, log, pi, sqrt, stats, symbols

import exactlik as el
from exactlik import teaching

theta, mu = symbols("theta mu")


def same(worked, printed, name=None):
    """`printed` takes the symbols by name."""
    found = worked.result if name is None else worked.results[name]
    arguments = printed.__code__.co_varnames[: printed.__code__.co_argcount]
    return sympy.simplify(found - printed(*[worked.symbols[argument] for argument in arguments])) == 0


def test_the_beta_integral():
    worked = el.derive_beta_integral()
    for x, y in ((1, 5), (4, 4), (11, 1), (0, 3)):
        assert worked.at(x=x, y=y).exact == sympy.integrate(theta**x * (1 - theta) ** y, (theta, 0, 1))
    assert worked.at("supremum", x=11, y=1).exact == Rational(11**11, 12**12)


def test_large_counts_are_not_multiplied_out():
    found = el.derive_beta_integral().at(x=10**9, y=10**9)
    assert f"{found:.10e}" == f"{el.Likelihood.binomial(10**9, 2 * 10**9).integral():.10e}"


def test_equations_3_3_and_3_5_and_5_3():
    assert same(el.derive_point_consistency(), lambda L, I, tau: L / (I / tau + L))  # noqa: E741
    assert same(el.derive_confidence_set(), lambda alpha, I: alpha * I)  # noqa: E741
    identity = el.derive_upper_from_consistency()
    assert same(identity, lambda Q_A, rho, tau: (Q_A + tau * rho) / (1 + tau * rho))
    assert identity.at(Q_A="1/16", rho="21/32", tau="10/9").exact == Rational(38, 83)


def test_the_normal_interval():
    worked = el.derive_normal_interval()
    assert same(worked, lambda xi, kappa, alpha: xi**2 / (1 + kappa**2) + log(1 + kappa**-2) - 2 * log(alpha))
    zeta = worked.at("zeta", xi=2, kappa=1 / sqrt(20), alpha=0.05)
    assert f"{zeta:.2f}" == "3.58"
    L = el.Likelihood.normal_mean(2 * sqrt(2), 1, 10)
    high = el.Contamination(L, {mu: stats.Normal("Q", 0, sqrt(2))}).confidence_set(0.05).high
    assert f"{high:.25f}" == f"{zeta / sqrt(10) + 2 * sqrt(2):.25f}"


def test_the_normal_limit_and_its_error():
    limit, setting = el.derive_normal_limit(), {"xi": 2, "v": 3, "sigma": 2, "alpha": 0.05, "n": 10**8}
    assert same(limit, lambda n, xi, v, sigma, alpha: log(n) + xi**2 + log(v**2 / sigma**2) - 2 * log(alpha))
    exact = el.derive_normal_interval().at(xi=2, kappa=Rational(2, 3 * 10**4), alpha=0.05)
    assert float((exact - limit.at(**setting)) * 10**8) == pytest.approx(float(limit.at("next", **setting)))


def test_the_large_sample_width():
    worked = el.derive_large_sample_width()
    assert same(worked, lambda n, p, alpha: sqrt(-log(2 * pi * alpha**2 * p * (1 - p) / n)))
    ratios = [f"{worked.at(n=n, p=0.3, alpha=0.05) / 1.959964:.4f}" for n in (10**3, 10**6, 10**10)]
    assert ratios == ["1.8127", "2.2548", "2.7352"]
    region = el.Contamination(el.Likelihood.binomial(3 * 10**9, 10**10)).confidence_set(0.05)
    half = worked.at("half_width", n=10**10, p=0.3, alpha=0.05)
    assert float((region.high - region.low) / (2 * half)) == pytest.approx(1, abs=1e-8)


def test_the_thresholds():
    general, finite = el.derive_epsilon0(), el.derive_epsilon0_finite()
    assert [general.at("tau0", alpha0=level).exact for level in (0.1, 0.2, 0.05, 0)] == [
        Rational(10, 9), Rational(5, 4), Rational(20, 19), 1,
    ]  # fmt: skip
    assert same(general, lambda alpha0: 1 / (2 - alpha0))
    assert same(finite, lambda r, alpha0: (r - 2 + alpha0) / ((r - 1) * (2 - alpha0)))
    assert same(finite, lambda alpha0: 1 / (2 - alpha0), "limit")
    slope = mpmath.diff(lambda r: (r - 1.9) / ((r - 1) * 1.9), 5)
    assert float(finite.at("slope_in_r", r=5, alpha0=0.1)) == pytest.approx(float(slope))


@pytest.mark.parametrize("r", [2, 3, 7])
def test_the_finite_threshold_is_sharp(r):
    """Data with chance alpha under the truth and 1 under every other value sit exactly on the bound."""
    L = el.Likelihood(sympy.Piecewise((Rational(1, 10), sympy.Eq(theta, 0)), (1, True)), {theta: range(r)})
    model = el.Contamination(L, epsilon=el.derive_epsilon0_finite().at(r=r, alpha0=0.1))
    assert model.upper(sympy.Eq(theta, 0)).exact == Rational(1, 10)


def test_the_level_that_an_epsilon_buys():
    assert el.derive_alpha0().at(epsilon=0.6).exact == Rational(1, 3)
    L = el.Likelihood(1 + theta, {theta: range(5)})
    assert el.derive_alpha0(finite=True).at(epsilon=0.45, r=5) == el.Contamination(L, epsilon=0.45).alpha0


@pytest.mark.parametrize("name", [name for name in teaching.__all__ if name != "Worked"])
def test_each_derivation_shows_its_result(name):
    worked = getattr(el, name)()
    assert worked.steps and "$$" in worked.markdown() and max(map(len, str(worked).splitlines())) <= 80


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"alpha0": 1}, "alpha0 must"), ({"r": 1}, "r must"), ({"r": 2.5}, "r must"), ({"s": 1}, "no symbol 's'")],
)
def test_bad_numbers_are_refused(arguments, cause):
    with pytest.raises(el.InputError, match=cause):
        el.derive_epsilon0_finite().at(**arguments)


def test_the_ravens():
    worked = el.derive_raven_ratios()
    assert same(worked, lambda x, alpha: x / alpha)
    assert same(worked, lambda x, y, alpha: (1 - y) / (1 - x - y + alpha), "nonblack_nonraven")


def test_numbers_outside_a_formulas_range_are_refused():
    with pytest.raises(el.InputError, match="only where alpha <= x"):
        el.derive_raven_ratios().at(x=0.01, alpha=0.5)
    with pytest.raises(el.InputError, match="only where"):
        el.derive_large_sample_width().at(n=1, p=0.5, alpha=0.99)
    with pytest.raises(el.InputError, match="xi must be finite"):
        el.derive_normal_interval().at(xi=sympy.oo)
    with pytest.raises(el.InputError, match="rho must be at least 0"):
        el.derive_upper_from_consistency().at(rho=-1)


def test_a_result_at_numbers_explains_itself():
    assert "5! / 7!" in str(el.derive_beta_integral().at(x=1, y=5).explain())


def test_symbols_left_free_are_named():
    with pytest.raises(el.InputError, match="free: alpha0"):
        float(el.derive_epsilon0_finite().at(r=3))
