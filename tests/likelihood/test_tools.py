"""The everyday tools, against hand derivations and mpmath."""

import math
import pickle

import mpmath
import pytest
import sympy
from sympy import Abs, Eq, Interval, Rational, exp, log, oo, sqrt, stats, symbols

import exactlik as el
from exactlik import InputError, Likelihood, Region

t, a, b, c, mu, sigma = symbols("t a b c mu sigma")
x, y = symbols("x y", positive=True)
LINE = (-oo, oo)
COIN = Likelihood.binomial(3, 10, t)
TRIAL = Likelihood.binomial(12, 28, a) * Likelihood.binomial(4, 24, b)
CELLS = Likelihood.multinomial({a: 3, b: 5, c: 2})
DATA = [9.8, 10.4, 10.1, 9.6, 10.9]  # mean 10.16, sum of squares 1.052
NORMAL = Likelihood.from_sample(stats.Normal("x", mu, sigma), DATA, {mu: LINE, sigma: Interval.open(0, oo)})
Z = 1.959963984540054


def same(left, right):
    return sympy.simplify(left - right) == 0


def test_of_is_a_name_or_an_expression():
    assert TRIAL.mle(of="b").low.exact == Rational(1, 6)
    assert TRIAL.mle(of=b / a).low.exact == Rational(7, 18)
    assert (
        f"{el.NormalizedLikelihood(TRIAL).confidence_set(of='a')}"
        == f"{el.NormalizedLikelihood(TRIAL).confidence_set(of=a)}"
    )
    with pytest.raises(InputError, match="no parameter 'a/b'"):
        TRIAL.support_set(of="a/b")
    with pytest.raises(InputError, match="say which"):
        TRIAL.profile_interval()


def test_mle_of_a_flat_top_is_its_image():
    flat = Likelihood(exp(-Abs(t - 1) - Abs(t - 3)), {t: LINE})
    assert flat.mle(of=(t - 2) ** 2) == Region.interval(0, 1)


def test_a_region_unpacks_and_converts_only_where_nothing_is_hidden():
    assert (float(COIN.mle()), f"{COIN.mle():.3f}", (t >= COIN.mle()).rhs) == (0.3, "0.300", Rational(3, 10))
    low, high = Region.interval(1, 2)
    assert (low, high) == (1, 2)
    for region in (Region(), Region.interval(0, 1) | Region.interval(2, 3)):
        with pytest.raises(InputError, match="not one interval"):
            low, high = region
    with pytest.raises(InputError, match="not one point"):
        float(Region.interval(1, 2))


def test_profile_interval_and_profile_of_a_normal_mean():
    # With sigma profiled out, L is (1 + n (mu - mean)^2 / SS)^(-n/2).
    half = (1.052 / 5 * (mpmath.exp(Z**2 / 5) - 1)) ** 0.5
    found = NORMAL.profile_interval(of="mu")
    assert [*map(float, found)] == pytest.approx([10.16 - half, 10.16 + half], rel=1e-13)
    assert float(NORMAL.profile("mu", 10)) == pytest.approx((1 + 5 * 0.16**2 / 1.052) ** -2.5, rel=1e-13)
    assert "asymptotic" in str(found.explain())


def test_ratio_test_counts_independent_equations():
    def deviance(*cells):
        return 2 * sum(seen * mpmath.log(seen / expected) for seen, expected in cells)

    pooled = deviance((12, 28 * 16 / 52), (16, 28 * 36 / 52), (4, 24 * 16 / 52), (20, 24 * 36 / 52))
    for A in (Eq(a, b), Eq(a / b, 1), Eq(a, b) & Eq(2 * a, 2 * b)):
        assert float(TRIAL.likelihood_ratio_test(A)) == pytest.approx(mpmath.erfc((pooled / 2) ** 0.5), rel=1e-12)
    equal = deviance((3, 10 / 3), (5, 10 / 3), (2, 10 / 3))  # three equations, but a simplex has two dimensions
    p = CELLS.likelihood_ratio_test(Eq(a, b) & Eq(b, c) & Eq(a, Rational(1, 3)))
    assert float(p) == pytest.approx(mpmath.exp(-equal / 2), rel=1e-12)
    assert "asymptotic" in str(p.explain())
    assert (COIN.likelihood_ratio_test(Eq(t, 0.3)), COIN.likelihood_ratio_test(Eq(t, 0))) == (1, 0)


@pytest.mark.parametrize(
    "L, A, cause",
    [
        (TRIAL, a <= b, "linear"),
        (TRIAL, Eq(a**2 + b**2, 0.5), "linear"),
        (TRIAL, Eq(a, 0.1) | Eq(b, 0.1), "linear"),
        (TRIAL, Eq(a, b) & Eq(a, b + 0.1), "contradict"),
        (COIN, Eq(t, 2), "no point"),
        (CELLS, Eq(a + b + c, 1), "nothing to test"),
    ],
)
def test_ratio_test_refuses(L, A, cause):
    with pytest.raises(InputError, match=cause):
        L.likelihood_ratio_test(A)


def test_log_score_and_information():
    assert same(COIN.log(), 3 * log(t) + 7 * log(1 - t)) and same(COIN.score(), 3 / t - 7 / (1 - t))
    assert same(TRIAL.information()[1, 1], 4 / b**2 + 20 / (1 - b) ** 2)
    assert (COIN.score(0.5), COIN.information(0.5), COIN.score(COIN.mle())) == (-8, 40, 0)
    assert float(COIN.log(0)) == float("-inf") and same(COIN.log(0.5).exact, -10 * log(2))
    J = NORMAL.information((10, 1))
    assert (J[0][0], J[0, 1], J[1][0]) == (5, 1.6, 1.6)  # n / sigma^2 and 2 n (mean - mu) / sigma^3
    kinked = Likelihood(exp(-Abs(t - 1)), {t: LINE})
    assert (kinked.score(0), kinked.score(2)) == (1, -1)
    for L, point, cause in ((kinked, 1, "kink"), (COIN, 0, "zero")):
        with pytest.raises(InputError, match=cause):
            L.score(point)


def test_the_score_vanishes_at_an_inner_maximiser_only():
    L = Likelihood(exp(-(t**2)) / (1 + exp(t)), {t: LINE})  # its maximiser has no closed form
    edge = Likelihood.binomial(0, 5, t)
    assert (L.score(L.mle()), edge.score(edge.mle())) == (0, -5)


def test_standard_errors_are_the_textbook_ones():
    woolf = TRIAL.standard_error(log(a / (1 - a)) - log(b / (1 - b)))
    assert same(woolf.exact, sqrt(sum(Rational(1, n) for n in (12, 16, 4, 20))))
    assert same(CELLS.standard_error("c").exact, sqrt(Rational(2 * 8, 1000)))
    assert same(CELLS.standard_error(a - b).exact, sqrt((Rational(8, 10) - Rational(4, 100)) / 10))
    assert same(Likelihood(t**x * (1 - t) ** y, {t: (0, 1)}).standard_error().exact ** 2, x * y / (x + y) ** 3)
    # a, b - a and c - b are independent with unit variance, so c has variance 3.
    walk = Likelihood(exp(-(a**2 + (b - a) ** 2 + (c - b) ** 2) / 2), dict.fromkeys((a, b, c), LINE))
    assert f"{pickle.loads(pickle.dumps(walk.standard_error('c'))):.12f}" == "1.732050807569"


@pytest.mark.parametrize(
    "formula, extent, cause",
    [
        ((1 - t) ** 5, (0, 1), "boundary"),
        (exp(-Abs(t)), LINE, "kink"),
        (exp(-(t**4)), LINE, "singular"),
        (1 / (1 + exp(t)), LINE, "no maximum"),
        (exp(-((t**2 - 1) ** 2)), LINE, "more than one"),
        (t * (4 - t), [1, 2, 3], "finitely many"),
    ],
)
def test_no_standard_error(formula, extent, cause):
    with pytest.raises(InputError, match=cause):
        Likelihood(formula, {t: extent}).standard_error()


@pytest.mark.parametrize("L", [COIN, Likelihood._held(COIN)])
def test_a_power_is_a_likelihood_of_more_data(L):
    twice, doubled = 5 * L**2, Likelihood.binomial(6, 20, t)
    assert f"{twice.support_set():.12f}" == f"{doubled.support_set():.12f}"
    assert (twice.sup(), twice.information(0.5)) == (5 * doubled.sup(), 80)
    assert (L**0.5).integral().exact == 7 * sympy.pi / 1024  # B(5/2, 9/2)
    with pytest.raises(InputError, match="power"):
        L**0


def test_a_root_keeps_a_factor_that_changes_sign():
    assert (Likelihood((t - 1) ** 2, {t: (0, 3)}) ** 0.5)(0) == 1


def test_families_take_expressions():
    assert f"{Likelihood.binomial(3, 10, 1 / (1 + exp(-a)), space={a: LINE}).mle():.10f}" == f"{math.log(3 / 7):.10f}"
    assert Likelihood.poisson(3, 2, a**2, space={a: (0, oo)}).mle(of=a**2).low == 1.5
    assert f"{Likelihood.normal_mean(4, 1, 4, a**2, space={a: LINE}).mle()}" == "{-2, 2}"
    # Rao's genetic linkage data, whose estimate solves 197 t^2 - 15 t - 68 = 0.
    cells = [((2 + t) / 4, 125), ((1 - t) / 4, 18), ((1 - t) / 4, 20), (t / 4, 34)]
    assert float(Likelihood.multinomial(cells, space={t: (0, 1)}).mle()) == pytest.approx((15 + 53809**0.5) / 394)
    with pytest.raises(InputError, match="add up to 1"):
        Likelihood.multinomial(dict(cells), space={t: (0, 1)})
    with pytest.raises(InputError, match="between 0 and 1"):
        Likelihood.binomial(2, 10, a, space={a: (-1, 1)})
    with pytest.raises(InputError, match="space="):
        Likelihood.poisson(3, 2, exp(a))


def test_summary():
    logit = Likelihood.binomial(3, 10, 1 / (1 + exp(-a)), space={a: LINE})
    (row,) = logit.summary(exponentiate=True)
    assert (row["estimate"], row["standard_error"]) == (f"{3 / 7:.6f}", f"{(1 / 3 + 1 / 7) ** 0.5:.6f}")
    assert row["likelihood_ratio"] == f"{0.3**3 * 0.7**7 * 2**10:.5f}"
    assert NORMAL.summary(exponentiate=True)["estimate"][1] == f"{(1.052 / 5) ** 0.5:.6f}"  # sigma is no logarithm
    modes = Likelihood.from_sample(stats.Cauchy("x", t, 1), [-5, 0.3, 6], {t: LINE}).summary(k=4)
    assert modes["support_low"] == ["none"] and "has gaps" in str(modes)


def test_subs_decides_cases_and_keeps_assumptions():
    L = Likelihood(t**x * (1 - t) ** y, {t: (0, 1)})
    assert L.integral().subs({x: 3, y: 7}).exact == Rational(1, 1320)
    assert L.integral().subs(x, 1).subs("y", 5).exact == Rational(1, 42)
    assert L.sup(t >= 0.5).subs({x: 1, y: 5}).exact == Rational(1, 64)
    assert L.sup(t >= 0.5).subs({x: 3, y: 1}).exact == Rational(27, 256)
    assert L.mle().subs([(x, 0.1), (y, "3/10")]).low.exact == Rational(1, 4)
    with pytest.raises(InputError, match="declared positive"):
        L.integral().subs(x, -1)
    with pytest.raises(InputError):
        L.integral().subs(x, "1 + len('text')")


def test_subs_keeps_assumptions_of_parity():
    e = sympy.Symbol("e", even=True)
    for extra, at_two in ((e**2, 7), (0, 3)):  # sympy drops (-1)**e, so at e = 3 each formula is 1 too high
        highest = Likelihood((-1) ** e * t + 2 + extra, {t: (0, 1)}).sup()
        assert highest.subs(e, 2) == at_two
        with pytest.raises(InputError, match="declared even"):
            highest.subs(e, 3)


def test_subs_of_an_expression_carries_the_assumptions_over():
    r, n = sympy.Symbol("r", real=True), sympy.Symbol("n", integer=True)
    size = Likelihood(t * abs(x), {t: (0, 1)}).sup().subs(x, r)
    ends = Likelihood(sympy.exp(-abs(x) * t), {t: (0, oo)}).support_set(sympy.E).subs(x, r)
    wave = Likelihood(t * (n**2 + sympy.cos(2 * sympy.pi * n)), {t: (0, 1)}).sup().subs(n, r)
    assert (size.subs(r, 2), ends.subs(r, 2).high, wave.subs(r, 2)) == (2, Rational(1, 2), 5)
    for result, outside in ((size, -1), (ends, -1), (wave, 1.5)):
        with pytest.raises(InputError):
            result.subs(r, outside)


def test_latex():
    assert sympy.latex(COIN.integral()) == r"\frac{1}{1320}"
    assert sympy.latex(Region.interval("1/2", oo)) == r"[\frac{1}{2}, \infty)"


def test_a_logistic_model_typed_through_odds_is_the_regression():
    """With p = exp(eta) / (1 + exp(eta)), only 1 - p as one fraction shows that L is not negative."""
    rows = [[(i * i + 3 * j * i + j) % 5 - 2 for j in range(5)] for i in range(1, 6)] + [[0] * 5, [1, 0, 2, 0, 0]]
    rows += [[int(i == j) for j in range(5)] for i in range(5)]
    slopes, counts = sympy.symbols("b0:5"), [1 + i % 3 for i in range(len(rows))]
    odds = [sympy.exp(sum(b * x for b, x in zip(slopes, row))) for row in rows]
    typed = sympy.Mul(*[(o / (1 + o)) ** k * (1 - o / (1 + o)) ** (4 - k) for o, k in zip(odds, counts)])
    L = el.Likelihood(typed, dict.fromkeys(slopes, (-sympy.oo, sympy.oo)))
    data = {str(b): column for b, column in zip(slopes, zip(*rows))} | {"k": counts, "n": [4] * len(rows)}
    fitted = el.Likelihood.regression("k ~ 0 + b0 + b1 + b2 + b3 + b4", data, "logistic", trials="n")
    assert f"{L.support_set(8, of='b2'):.10g}" == f"{fitted.support_set(8, of='b2'):.10g}"


def test_a_power_keeps_a_zero_at_which_another_factor_is_negative():
    L = Likelihood(t * (t - 1), {t: {0, 1, 2, 3}}) ** Rational(1, 2)
    assert L(0) == 0 and same(L(3), sqrt(6))


def test_a_function_on_maximisers_that_fill_a_curve():
    x, y, z = sympy.symbols("x y z")
    ridge = el.Likelihood((x * y) ** 3 * (1 - x * y) ** 7, {x: (0, 1), y: (0, 1)})
    assert (str(ridge.mle(of=x * y)), str(ridge.mle(of=x))) == ("{0.3}", "[0.3, 1]")
    assert str(el.Likelihood((x + y) * z, {(x, y, z): "simplex"}).mle(of=z)) == "{0.5}"
