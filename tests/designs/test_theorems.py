"""Walley's theorems on seeded random designs, and methods that the checker must catch."""

import math
import random
from fractions import Fraction

import pytest
from sympy import Eq, Rational, exp, symbols

import exactlik as el
from exactlik import Design

from . import design_routes as routes
from .design_routes import theta

c, e = symbols("c e")
LEAD = Design.bernoulli(lambda x, y: abs(x - y) >= 10, 100)


def any_design(seed):
    """A design, hypotheses for it, and an ancillary statistic."""
    rng = random.Random(seed)
    if seed % 3 == 0:
        trials, cut = rng.randint(4, 16), Rational(rng.randint(1, 9), 10)
        design = Design.bernoulli(routes.random_rule(rng, trials), trials)
        return design, [theta <= cut, theta > cut, Eq(theta, cut)], lambda x, y: 0
    if seed % 3 == 1:  # a coin picks one of two tables
        first, second = (routes.random_table(rng, 4, rng.randint(2, 4)) for _ in range(2))
        rows = {t: {(i, o): p / 2 for i, each in enumerate((first, second)) for o, p in each[t].items()} for t in first}
        return Design.table(rows), [theta <= 1, Eq(theta, 3)], lambda coin, o: coin
    return Design.play_the_winner(rng.randint(2, 4), rng.randint(1, 2)), [c >= e], lambda *o: 0


def assert_all_six_hold(method, levels, seed):
    design, hypotheses, statistic = any_design(seed)
    audit = design.check(
        lambda *o: method(design.likelihood(*o)), hypotheses=hypotheses, levels=levels, statistic=statistic
    )
    assert {name: verdict.status for name, verdict in audit.items()} == dict.fromkeys(
        ["LP", "FFP", "HTP", "WSEP", "SSEP", "CFP"], "proved"
    )


@pytest.mark.parametrize("seed", range(12))
def test_theorem_3_1(seed):
    alpha0 = Rational(1 + seed % 4, 10)
    assert_all_six_hold(lambda L: el.Contamination(L, alpha0=alpha0), [0, alpha0 / 3, alpha0], seed)


@pytest.mark.parametrize("seed", range(100, 112))
def test_theorem_5_1(seed):
    assert_all_six_hold(el.NormalizedLikelihood, [0.05, 0.5, 0.99, 1], seed)


def monotone_design(seed):
    rng = random.Random(seed)
    trials = rng.randint(3, 20)
    design = Design.bernoulli(routes.random_monotone_rule(rng, trials), trials)
    assert design.is_monotone()
    return design, rng


@pytest.mark.parametrize("seed", range(12))
def test_theorem_6_1(seed):
    design, rng = monotone_design(seed)
    null, weight = theta <= Rational(rng.randint(1, 9), 10), rng.randint(1, 5)
    for x, y in design.outcomes:
        p_value = design.worst_chance(lambda u, v, seen=weight * x - y: weight * u - v >= seen, null)
        assert p_value <= el.ImpreciseBeta(x, y).upper(null)
    assert design.check(el.ImpreciseBeta, "HTP", hypotheses=[null, ~null], levels=[0.01, 0.05, 0.3])


def test_theorem_6_1_is_sharp_for_a_fixed_size():
    p_value = Design.binomial(9).worst_chance(lambda x, y: x >= 6, theta <= 0.3)
    assert p_value == el.ImpreciseBeta(6, 3).upper(theta <= 0.3)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", ["upper", "lower", "equitailed"])
def test_theorem_6_2(seed, kind):
    design, rng = monotone_design(seed)
    alpha = Rational(1, rng.choice([4, 10, 20, 100]))
    assert design.worst_coverage(lambda x, y: el.ImpreciseBeta(x, y).credible_set(alpha, kind)) >= 1 - alpha


def test_the_generalized_ratio_fails_in_example_1_1():
    design = Design.birnbaum(100)
    audit = design.check(lambda x: design.likelihood(x).glr, hypotheses=Eq(theta, 0), levels=0.01)
    assert not audit and audit["LP"]
    for name in ("FFP", "HTP", "WSEP", "SSEP"):
        example = audit[name].counterexample
        assert (example.theta, example.alpha, example.chance) == (0, Rational(1, 100), 1)
    assert design.check(lambda x: el.Contamination(design.likelihood(x)), "HTP", hypotheses=Eq(theta, 0))


def test_an_epsilon_just_below_the_threshold_fails():
    """Q almost ignores theta = 0, which gives a chance just over alpha to an outcome that is certain elsewhere."""
    chance, q = Rational(1001, 10000), {theta: {0: Rational(1, 10**6), 1: 1 - Rational(1, 10**6)}}
    design = Design.table({0: {"x": chance, "other": 1 - chance}, 1: {"x": 1}})

    def verdict(epsilon):
        return design.check(lambda o: el.Contamination(design.likelihood(o), q, epsilon=epsilon), "FFP", levels=0.1)

    assert verdict(el.epsilon0(0.1))
    assert verdict(el.epsilon0(0.1) - Rational(1, 1000))["FFP"].counterexample[:3] == (0, Rational(1, 10), chance)


@pytest.mark.parametrize("L", [el.Likelihood.binomial(1, 6, theta), el.Likelihood(exp(-(theta**2)), {theta: (-2, 2)})])
def test_a_small_epsilon_fails_on_the_least_favourable_model(L):
    design = Design.least_favourable(L)
    audit = design.check(lambda o: el.Contamination(design.likelihood(o), epsilon=0.2), "FFP", levels=0.05)
    assert audit["FFP"].counterexample.chance > 0.05
    assert design.check(lambda o: el.Contamination(design.likelihood(o)), "FFP")


def test_the_imprecise_beta_model_fails_under_a_rule_that_is_not_monotone():
    assert not LEAD.is_monotone()
    example = LEAD.check(el.ImpreciseBeta, "HTP", hypotheses=theta <= 0.4, levels=0.01)["HTP"].counterexample
    at = Fraction(example.theta.exact)

    def p_value(x, y):
        return Fraction(sum(math.comb(x + y, k) * 2**k * 3 ** (x + y - k) for k in range(x, x + y + 1)), 5 ** (x + y))

    chances = routes.chances(lambda x, y: abs(x - y) >= 10, 100, at)
    assert at <= Fraction(2, 5)
    assert example.chance.exact == sum(p for o, p in chances.items() if p_value(*o) <= Fraction(1, 100)) > 0.01
    sets = LEAD.check(el.ImpreciseBeta, "WSEP", credible=lambda model, alpha: model.credible_set(alpha), levels=0.05)
    assert sets["WSEP"].status == "fails"
