"""A long sample, held as one term over a column, against the same sample held as a tree."""

import math
import pickle
import random
from fractions import Fraction

import mpmath
import pytest
from sympy import Symbol, oo, stats

import exactlik as el
from exactlik.distributions import rising
from exactlik.likelihood import samples

from ..oracle import LINE, POSITIVE, t

s = Symbol("s")
CASES = {
    "cauchy centre": (stats.Cauchy("x", t, 1), LINE, False),
    "cauchy scale": (stats.Cauchy("x", 2, t), (0, oo), False),
    "censored cauchy": (stats.Cauchy("x", t, 1), LINE, True),
    "logistic scale": (stats.Logistic("x", 2, t), POSITIVE, False),
    "censored normal": (stats.Normal("x", t, 1), LINE, True),
    "log-normal": (stats.LogNormal("x", t, 1), LINE, False),
    "gumbel": (stats.Gumbel("x", 1, t), LINE, False),
    "weibull shape": (stats.Weibull("x", 2, t), POSITIVE, True),
    "student centre": (t + stats.StudentT("x", 4), LINE, False),
    "laplace centre": (stats.Laplace("x", t, 2), LINE, False),
    "censored laplace centre": (stats.Laplace("x", t, 2), (1, 4), True),
    "censored laplace scale": (stats.Laplace("x", 2, t), POSITIVE, True),
    "censored student": (t + 2 * stats.StudentT("x", 3), LINE, True),
    "censored gamma rate": (stats.Gamma("x", 2.5, 1 / t), POSITIVE, True),
    "student df": (stats.StudentT("x", t), POSITIVE, False),
}


def take_all_as_long(monkeypatch):
    monkeypatch.setattr(samples, "MANY_OBSERVATIONS", 0)
    monkeypatch.setattr(samples, "MANY_KINKS", 0)
    monkeypatch.setattr(rising, "FEW_FACTORS", 2)


def both_forms(name, monkeypatch):
    rv, space, censor = CASES[name]
    rng = random.Random(1)
    data = [round(rng.gammavariate(2, 1), 1) + 0.5 for _ in range(14)]
    censored = [censor and i % 2 == 0 for i in range(len(data))]
    tree = el.Likelihood.from_sample(rv, data, {t: space}, censored)
    take_all_as_long(monkeypatch)
    return tree, el.Likelihood.from_sample(rv, data, {t: space}, censored)


@pytest.mark.parametrize("name", CASES)
def test_a_column_agrees_with_a_tree(name, monkeypatch):
    tree, column = both_forms(name, monkeypatch)
    assert column.form is not column or column.node != tree.node
    for ask in (lambda L: L.mle(), lambda L: L.sup(t > 3), lambda L: L.support_set(8), lambda L: L(2)):
        assert f"{ask(column):.10g}" == f"{ask(tree):.10g}"
    assert float(column.expr.subs(t, 2)) == pytest.approx(float(tree(2)), rel=1e-10)


def test_integrals_derivations_and_pickles(monkeypatch):
    tree, column = both_forms("cauchy centre", monkeypatch)
    q = stats.Normal("q", 0, 3)
    assert f"{column.integral(q=q):.6g}" == f"{tree.integral(q=q):.6g}"
    assert f"{column.standard_error():.8g}" == f"{tree.standard_error():.8g}"
    assert str(column.support_set(8)) in str(column.support_set(8).explain())
    assert str(pickle.loads(pickle.dumps(column)).mle()) == str(tree.mle())


PLACED, SHAPED = {t: LINE, s: POSITIVE}, {t: POSITIVE, s: POSITIVE}
PLAIN, TIED, EQUAL, OUTLIER = [1.2, 0.4, 3.1, 2.2, 5.9, 1.7], [2, 2, 2, 2, 3, 5], [2, 2, 2], [1.2, 0.4, 3.1, 2.2, 1e6]
AWKWARD = {  # the variable, the space, the data, and how many of the first are censored
    "cauchy": (stats.Cauchy("x", t, s), PLACED, PLAIN, 0),
    "cauchy, an outlier": (stats.Cauchy("x", t, s), PLACED, OUTLIER, 0),
    "cauchy, all equal": (stats.Cauchy("x", t, 1), {t: LINE}, EQUAL, 0),
    "logistic, ties": (stats.Logistic("x", t, s), PLACED, TIED, 2),
    "logistic, all censored": (stats.Logistic("x", t, 1), {t: LINE}, PLAIN, 6),
    "gumbel": (stats.Gumbel("x", s, t), PLACED, PLAIN, 3),
    "log-normal, censored at zero": (stats.LogNormal("x", t, s), PLACED, [0, *PLAIN], 3),
    "weibull, censored at zero": (stats.Weibull("x", s, t), SHAPED, [0, *PLAIN], 3),
    "pareto, censored below the least": (stats.Pareto("x", t, s), SHAPED, [0.1, 0.4, *PLAIN], 3),
    "uniform, censored at the edge": (stats.Uniform("x", 0, t), {t: POSITIVE}, [0, 5.9, 7, *PLAIN], 3),
    "beta": (stats.Beta("x", t, s), SHAPED, [0.2, 0.5, 0.5, 0.999999], 0),
    "laplace, a flat top": (stats.Laplace("x", t, s), PLACED, PLAIN, 0),
    "laplace, ties": (stats.Laplace("x", t, s), PLACED, TIED, 0),
    "laplace, all equal": (stats.Laplace("x", t, 1), {t: LINE}, EQUAL, 1),
    "laplace, no kink in the space": (stats.Laplace("x", t, 1), {t: (6, 9)}, PLAIN, 2),
    "negative binomial": (stats.NegativeBinomial("x", t, s), {t: POSITIVE, s: (0, 1)}, [0, 0, 1, 4, 9, 30], 0),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_samples(name, monkeypatch):
    rv, space, data, unseen = AWKWARD[name]

    def answers():
        L = el.Likelihood.from_sample(rv, data, space, [i < unseen for i in range(len(data))])
        return [f"{each:.8g}" for each in (L.sup(), *[L.support_set(8, of=x) for x in space])]

    as_tree = answers()
    take_all_as_long(monkeypatch)
    assert answers() == as_tree


def test_a_derivation_writes_one_term(monkeypatch):
    _, column = both_forms("cauchy centre", monkeypatch)
    assert "over 14 values x_i" in " ".join(str(column.support_set(8).explain()).split())


def test_a_repeated_case_is_typeset_as_a_power():
    L = el.Likelihood.from_sample(stats.Binomial("x", t, 0.5), [2, 2], {t: range(1, 9)})
    assert r"\end{cases}\right)^{2}" in L.text(latex=True)


def test_both_ends_of_a_long_uniform_sample():
    """L = (high - low)**-n is highest on the range of the data, and falls to 1/8 at 8**(1/n) times that width."""
    data = [2.00057, *[3] * 998, 4.998504]
    L = el.Likelihood.from_sample(stats.Uniform("x", t, s), data, {t: LINE, s: LINE})
    assert [*map(float, L.support_set(8, of=t))] == pytest.approx([4.998504 - 2.997934 * 8**0.001, 2.00057], rel=1e-12)


def test_thirty_digits_of_a_long_sum_need_no_spare_precision():
    """Gauss's rules keep about 21 digits, so here every term must be taken at the first try."""
    data = [Fraction(k * k % 1009, 100) + Fraction(k, 10**4) for k in range(600)]
    L = el.Likelihood.from_sample(stats.Cauchy("x", t, 1), data, {t: LINE})
    with el.budget(extra_bits=1):
        found = f"{L(2):.29e}"
    exact = math.prod(1 + (x - 2) ** 2 for x in data)
    with mpmath.workdps(50):
        assert abs(mpmath.mpf(found) * mpmath.pi**600 * exact.numerator / exact.denominator - 1) < 1e-29
