"""What the check of the principles proves, refutes, or says that it only tried."""

import pickle
from fractions import Fraction

import pytest
from sympy import Eq, Piecewise, Rational, binomial, symbols

import exactlik as el
from exactlik import Design, InputError, Undecided

from .design_routes import theta

c, e = symbols("c e")
SIX = Design.binomial(6)


def walley(x, y):
    return el.Contamination(el.Likelihood.binomial(x, x + y, theta))


def test_an_opaque_method_is_only_tried():
    audit = SIX.check(lambda x, y: lambda A: walley(x, y).upper(A), hypotheses=theta <= 0.5, thetas=[0.2, 0.5])
    assert [verdict.status for verdict in audit.values()] == ["proved", "tried", "proved", "tried", "tried"]
    assert "only 2 values of theta" in repr(audit["FFP"])
    with pytest.raises(Undecided, match="opaque"):
        bool(audit)


def test_an_opaque_method_can_still_be_refuted():
    verdict = SIX.check(lambda x, y: SIX.likelihood(x, y).posterior, "HTP", hypotheses=theta <= 0.5, levels=0.01)["HTP"]
    # Six successes leave a posterior chance of 1/128, and happen with chance 1/64.
    assert verdict.counterexample[:3] == (Rational(1, 2), Rational(1, 100), Rational(1, 64))
    assert pickle.loads(pickle.dumps(verdict)).counterexample.chance == Rational(1, 64)


def test_a_formula_is_searched_everywhere():
    hole = Piecewise((0, Eq(theta, Rational(1, 997))), (1, True))
    assert SIX.check(lambda x, y: hole, "FFP")["FFP"].counterexample.theta == Rational(1, 997)


def test_a_chance_of_exactly_alpha_is_allowed():
    design = Design.table({0: [0.05, 0.95], 1: [0.5, 0.5]})

    def method(x):
        return Piecewise((0, Eq(theta, x)), (1, True)) if x == 0 else theta**0

    assert design.check(method, "FFP", levels=0.05)
    assert not design.check(method, "FFP", levels=0.0499)
    favourable = Design.least_favourable(el.Likelihood.binomial(1, 6, theta))
    assert favourable.check(lambda o: favourable.likelihood(o).glr, "FFP")  # a tie at an irrational theta


def test_one_undecided_level_does_not_hide_a_counterexample():
    def method(x, y):
        def consistency(A):
            return (
                0 if x == 6 else el.value("1/10") if x else Design.negative_binomial(1).chance(lambda *o: True, 0.5) / 2
            )

        return consistency

    with el.budget(extra_bits=100):
        assert SIX.check(method, "HTP", hypotheses=theta <= 0.5, levels=0.5)["HTP"].status == "undecided"
        assert SIX.check(method, "HTP", hypotheses=theta <= 0.5, levels=[0.5, 0.01])["HTP"].status == "fails"


def test_p_values_break_the_likelihood_principle():
    fixed, inverse = Design.binomial(12), Design.bernoulli(lambda x, y: y == 3, 40)
    audit = fixed.check(
        lambda x, y: fixed.chance(lambda u, v: u >= x, 0.5),
        hypotheses=theta <= 0.5,
        versus=(inverse, lambda x, y: inverse.chance(lambda u, v: u >= x, 0.5)),
    )
    assert list(audit) == ["LP", "HTP"] and audit["HTP"]
    assert audit["LP"].counterexample.outcomes == ((9, 3), (9, 3))
    assert audit["LP"].counterexample.consistencies == (Rational(299, 4096), Rational(134, 4096))
    assert fixed.check(walley, "LP", hypotheses=theta <= 0.5, versus=(inverse, walley))


def test_proportional_outcomes_within_one_table():
    design = Design.table({0: [0.1, 0.2, 0.7], 1: [0.3, 0.6, 0.1]})
    assert design.check(lambda x: el.NormalizedLikelihood(design.likelihood(x)), "LP")
    assert set(design.check(lambda x: design.likelihood(x).sup, "LP")["LP"].counterexample.outcomes) == {0, 1}


def test_a_test_can_hold_overall_and_fail_given_an_ancillary_statistic():
    """A coin picks one of two instruments, and all of the errors are made with the first."""
    design = Design.table({t: {("poor", "wrong"): 0.05, ("poor", "right"): 0.45, ("good", t): 0.5} for t in (0, 1)})
    audit = design.check(
        lambda tool, result: lambda A: 0 if result == "wrong" else 1, levels=0.05, statistic=lambda tool, result: tool
    )
    assert audit["FFP"] and audit["WSEP"]
    assert audit["CFP"].counterexample[2:] == (Rational(1, 10), None, "poor")


def test_a_random_sample_size_is_ancillary():
    cells = {(x, n - x): binomial(n, x) * theta**x * (1 - theta) ** (n - x) / 2 for n in (2, 7) for x in range(n + 1)}
    assert Design.table(cells, {theta: (0, 1)}).check(walley, "CFP", statistic=lambda x, y: x + y)


def test_without_monotony_weak_set_estimation_can_fail_alone():
    design = Design.table({t: [1] for t in range(3)})

    def consistency(A):
        return 0 if sum(bool(A.subs(theta, t)) for t in range(3)) == 2 else 1

    audit = design.check(lambda x: consistency, ["FFP", "WSEP"])
    assert audit["FFP"] and not audit["WSEP"]


def test_fishers_test_holds_its_level():
    def fisher(xc, yc, xe, ye):
        return el.fisher_exact([[xc, yc], [xe, ye]], "less")

    assert Design.two_arm(6, 5).check(fisher, hypotheses=c >= e)


def test_no_maximum_is_never_proved():
    audit = Design.negative_binomial(1).check(walley, ["LP", "HTP"], hypotheses=theta <= 0.5, levels=0.05)
    assert [verdict.status for verdict in audit.values()] == ["tried", "undecided"]


def test_negative_bias():
    def rule(x, y):
        return (0, 1) if x != 1 else (0, 0.5)

    # Given one or two successes in two trials, the coverage is 1 up to theta = 1/2.
    assert not Design.binomial(2).negative_bias(rule, lambda x, y: x >= 1)
    found = Design.binomial(2).negative_bias(lambda x, y: (0, 1) if x == 1 else el.Region(), lambda x, y: True)
    assert found and found.coverage.exact == Rational(1, 2)
    assert not Design.binomial(2).negative_bias(lambda x, y: (0, int(x == 1)), lambda x, y: True, alpha=0.5)


def test_a_subset_that_can_be_impossible_is_not_relevant():
    found = Design.birnbaum(3).negative_bias(lambda x: set(), lambda x: x == 1)
    assert not found and found.impossible == el.Region.interval(2, 2) | el.Region.interval(3, 3)


@pytest.mark.parametrize("subset", [lambda x, y: x == 0, lambda x, y: x % 2 == 0, lambda x, y: 2 <= x <= 4])
def test_credible_sets_have_no_negatively_biased_subset(subset):
    assert not SIX.negative_bias(lambda x, y: walley(x, y).credible_set(0.05), subset)


BAD = [
    ("not ancillary", lambda: SIX.check(walley, "CFP", statistic=lambda x, y: x % 2)),
    ("needs an ancillary", lambda: SIX.check(walley, "CFP")),
    ("needs hypotheses", lambda: SIX.check(walley, "HTP")),
    ("must be one of", lambda: SIX.check(walley, "XYZ")),
    ("at most 1", lambda: SIX.check(walley, levels=5)),
    ("must be a pair", lambda: SIX.check(walley, versus=())),
    ("p-value if one hypothesis", lambda: SIX.check(lambda x, y: 0.5)),
    ("more than a p-value", lambda: SIX.check(lambda x, y: 0.5, "FFP", hypotheses=theta < 0.5)),
    ("not negative", lambda: SIX.check(lambda x, y: lambda A: -1, "FFP")),
    ("but the design is for", lambda: SIX.check(lambda x, y: el.Likelihood(c * e, {c: (0, 1), e: (0, 1)}).glr)),
    ("single points", lambda: SIX.check(lambda x, y: el.ImpreciseBeta(x, y).consistency, "FFP")),
    ("not credible", lambda: SIX.check(walley, "WSEP", credible=lambda model, alpha: (0, Fraction(1, 2)))),
    ("no outcome", lambda: SIX.negative_bias(lambda x, y: (0, 1), lambda x, y: False)),
]


@pytest.mark.parametrize(("cause", "call"), BAD)
def test_bad_input_names_its_cause(cause, call):
    with pytest.raises(InputError, match=cause):
        call()
