"""A symbolic answer has no formula where numbers are refused, and keeps its limits. The values are by hand."""

import pytest
import sympy
from sympy import Abs, acos, exp, nan, oo, stats
from sympy import Rational as R

import exactlik as el

t, x, y, r = sympy.symbols("t x y r")
UNIT, HALF = {t: (0, 1)}, R(1, 2)


def likelihood(formula, space=UNIT):
    return el.Likelihood(formula, space, constants=[r])


def between():
    return el.LikelihoodBounds(likelihood(t), likelihood(t + r))


ANSWERS = {
    "divergent": (lambda: el.Contamination(likelihood(t**r)).upper(t <= HALF), {-1: nan, -HALF: 1}),
    "gap": (lambda: el.NormalizedLikelihood(between()).consistency(t <= HALF), {-1: nan, 1: 3}),
    "gap, upper": (lambda: el.Contamination(between(), epsilon=HALF).upper(t <= HALF), {-1: nan, 0: R(5, 8)}),
    "e-value": (lambda: el.NormalizedLikelihood(likelihood(t)).e_value(t <= r), {-1: oo, 0: oo, HALF: 1}),
    "sharpened": (
        lambda: el.NormalizedLikelihood(likelihood(t + r, {t: {0, 1}}), sharpen=True).consistency(t >= 1),
        {0: oo, 1: 2},
    ),
    "not real": (lambda: likelihood(t * (9 + acos(r) ** 2)).sup(), {2: nan, 1: 9}),
    "sd": (lambda: el.Likelihood.normal_mean(0, r, mu=t).sup(t >= 1), {-1: nan, 1: exp(-HALF)}),
    "exposure": (lambda: el.Likelihood.poisson(1, r, t).sup(t <= 1), {-1: nan, 0: nan, 1: exp(-1)}),
    "unbounded": (lambda: likelihood(t**r).glr(t >= HALF), {-1: nan, 1: 1}),
    "zero scale": (lambda: likelihood(r**2 * t).posterior(t >= HALF), {0: nan, 1: R(3, 4)}),
    "zero times infinity": (lambda: likelihood(r * x / y, {x: (0, 1), y: (0, 1)}).sup(), {0: 0, 1: oo}),
    "range": (lambda: likelihood(t + 1, {t: (0, r)}).sup(), {-1: nan, 0: nan, 1: 2}),
    "count": (lambda: el.Likelihood.poisson(r, 1, t).sup(t >= 1), {-1: nan, 1: exp(-1)}),
    "family": (lambda: likelihood(t).integral(q=stats.Beta("q", r, 2)), {-HALF: nan, 0: nan, 2: HALF}),
    "support": (lambda: likelihood(t).integral(q=stats.Uniform("q", 0, r)), {-1: nan, 2: nan, 1: HALF}),
    "masses": (lambda: likelihood(t + 1).integral(q={0: r, 1: 1 - r}), {-1: nan, 2: nan, 0: 2}),
    "no mass": (lambda: el.Contamination(likelihood(t), {0: r, 1: 1 - r}).upper(t <= HALF), {1: nan, 0: R(5, 14)}),
    "atom": (lambda: likelihood(t).integral(q={t: {r: HALF, 1: HALF}}), {-1: nan, 2: nan, 0: HALF}),
    "density": (lambda: likelihood(t).integral(q={t: r * t}), {0: nan, 1: nan, 2: R(2, 3)}),
    "flat exponent": (lambda: likelihood(t * exp(-(t ** Abs(r)))).integral(), {0: exp(-1) / 2}),
}


@pytest.mark.parametrize(("answer", "values"), ANSWERS.values(), ids=ANSWERS)
def test_a_formula_holds_just_where_the_input_is_valid(answer, values):
    formula = answer().exact
    assert {v: formula.subs(r, v) for v in values} == values


@pytest.mark.parametrize("formula", [exp(-Abs(t - r)), 1 / (1 + Abs(t - r))])
def test_the_case_of_a_set_is_a_possible_one(formula):
    found = likelihood(formula).mle()
    assert found.valid_if.subs(r, HALF) == sympy.true
    assert found.low.exact.subs(r, HALF) == HALF


def plan(k):
    return el.Plan(stats.Normal("x", 0, 1), stats.Normal("x", 1, 1), k)


@pytest.mark.parametrize(
    ("answer", "number", "name"),
    [
        (lambda: el.Contamination(likelihood(t), epsilon=r).upper(t >= HALF), 2, "epsilon"),
        (lambda: plan(r).weak(1), HALF, "k"),
        (lambda: el.binomial_test(3, 3, r, "greater"), 2, "p"),
        (lambda: el.ImpreciseBeta(0, 2, t).credible_set(r), 1, "alpha"),
        (lambda: el.ImpreciseDirichlet([0, 1], s=r).predictive(0).upper, -HALF, "s"),
    ],
)
def test_subs_refuses_a_setting_outside_its_range(answer, number, name):
    with pytest.raises(el.InputError, match=f"{name} must be"):
        answer().subs(r, number)


def test_a_boundary_where_the_general_formula_has_no_value_keeps_its_own():
    assert el.Likelihood.binomial(x, y, t).sup().subs({x: 0, y: 0}) == 1
    model = el.ImpreciseBeta(x, y, t)  # with no successes, some posteriors have nearly all their mass near 0
    assert model.lower(t >= HALF).subs({x: 0, y: 5}) == 0
    assert model.lower((t >= R(1, 4)) & (t <= R(3, 4))).subs({x: 0, y: 5}) == 0


def test_maximisers_are_not_claimed_where_a_factor_vanishes():
    a = sympy.Symbol("a", nonnegative=True)
    found = el.Likelihood(a * x * y, {x: (0, 1), y: (0, 1)}).mle(of=x)
    assert (found.valid_if, found.subs(a, 2).low) == (a > 0, 1)


def test_a_search_over_priors_refuses_symbols_at_once():
    with pytest.raises(el.Undecided, match="no formula in symbols"):
        el.ImpreciseBeta(0, 0, t, constants=r).upper_expectation((t - r) ** 2)


def test_subs_in_steps_passes_over_a_case_that_has_no_value():
    a, b = sympy.symbols("a b")
    line = el.Likelihood(a * t + b, {t: (0, 1)})
    assert line.glr(t <= HALF).subs(b, 0).subs(a, 2) == HALF
    assert line.posterior(t <= HALF).subs(b, 0).subs(a, 2) == R(1, 4)
    with pytest.raises(el.InputError, match="this shape only if"):
        line.support_set(2).subs(a, 0)


def test_subs_in_steps_through_many_cases():
    a, b = sympy.symbols("a b")
    highest = el.Likelihood(t, {t: (0, 1)}, [a, b]).sup(a / (t - b) < 1).subs(b, HALF)
    assert [highest.subs(a, number) for number in (-1, R(1, 4), 1)] == [1, 1, HALF]


def test_subs_in_steps_still_refuses_a_setting_outside_its_range():
    a = sympy.Symbol("a", positive=True)
    upper = el.Contamination(el.Likelihood(t**a, {t: (0, 1)}), epsilon=r).upper(t >= HALF)
    assert upper.subs(a, 1).subs(r, HALF) == R(11, 12)  # (3/8 + 1) / (1/2 + 1)
    for first, last in [({a: 1}, {r: 2}), ({r: 2 * a}, {a: 1})]:
        with pytest.raises(el.InputError, match="epsilon must be"):
            upper.subs(first).subs(last)


def test_a_condition_of_another_case_is_not_evaluated_where_it_has_no_value():
    assert el.Likelihood(t, {t: (0, 1)}, [r]).sup(r**t <= HALF).subs(r, 0) == 1


def test_a_hypothesis_about_a_constant_alone():
    L = el.Likelihood(x * y, {x: (0, 1), y: (0, 1)}, [r])
    assert [(L.sup(r > 0).subs(r, v), L.integral(r > 0).subs(r, v)) for v in (0, 1)] == [(0, 0), (1, R(1, 4))]


def test_a_set_is_not_given_under_conditions_that_contradict_each_other():
    roots = el.Likelihood(1, {t: (r, 4)}).mle(of=sympy.sqrt(t))
    assert roots.subs(r, 1) == el.Region.interval(1, 2)
    powers = el.Likelihood(t, {t: (0, 1)}, [r]).support_set(2, of=r**t)
    number, ends = (4, (2, 4)) if powers.valid_if.subs(r, 4) else (R(1, 4), (R(1, 4), HALF))
    assert powers.subs(r, number) == el.Region.interval(*ends)


def test_a_case_that_no_number_meets_gives_no_bare_error():
    n = sympy.Symbol("n", nonnegative=True, integer=True)
    ridge = sympy.Piecewise((y, sympy.Eq(1 / (x * y - n), 1)), (2, True)) / Abs(x - 1) ** n
    with pytest.raises(el.Undecided, match="contradict"):
        el.Likelihood(ridge, {x: (0, n), y: (0, n)}).mle(of=x)


def test_a_zero_numerator_does_not_hide_that_the_likelihood_vanishes():
    L = el.Likelihood(sympy.Piecewise((1, t > r), (0, True)), {t: (0, 1)})
    for answer in (L.glr(t > 2), L.posterior(t > 2)):
        assert answer.subs(r, HALF) == 0
        with pytest.raises(el.InputError, match="no value there"):
            answer.subs(r, 1)


def test_a_set_is_refused_where_its_level_has_no_value():
    a = sympy.Symbol("a", positive=True)
    L = el.Likelihood(exp(a * y - Abs(a - y)), {x: (0, 1), y: (a, sympy.oo)})  # unbounded if a > 1
    with pytest.raises(el.InputError, match="no value there"):
        L.support_set(2, of=x).subs(a, 2)
