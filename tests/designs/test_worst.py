"""Worst cases over the whole space, and where they lie."""

import math
import pickle
import random
from fractions import Fraction

import pytest
from scipy import stats
from sympy import Abs, Eq, Interval, Ne, Rational, exp, oo, sqrt, symbols

import exactlik as el
from exactlik import Design, InputError, Undecided

from . import design_routes as routes
from .design_routes import theta

c, e = symbols("c e")
LEAD = Design.bernoulli(lambda x, y: abs(x - y) >= 10, 100)


def clopper_pearson(x, y):
    return el.clopper_pearson(x, x + y, 0.05)


def test_clopper_pearson_fails_under_optional_stopping():
    worst = LEAD.worst_coverage(clopper_pearson)
    assert f"{worst:.15f}" == "0.898290187479489"
    assert not worst.attained and [place.side for place in worst.places] == [-1, 1]
    at = Fraction(float(worst.where) - 1e-10)
    chances = routes.chances(lambda x, y: abs(x - y) >= 10, 100, at)
    intervals = {(x, y): stats.binomtest(x, x + y).proportion_ci() for x, y in chances}
    covered = sum(chances[o] for o, (low, high) in intervals.items() if low <= at <= high)
    assert abs(covered - float(worst)) < 1e-8


def test_walleys_set_does_not():
    worst = LEAD.worst_coverage(lambda x, y: el.Contamination(LEAD.likelihood(x, y)).confidence_set(0.05))
    assert f"{worst:.15f}" == "0.991354517889553"
    assert worst.attained  # the sets are open


@pytest.mark.parametrize("seed", range(8))
def test_worst_coverage_of_random_sets(seed):
    rng = random.Random(seed)
    stop = routes.random_rule(rng, 6)
    counts = routes.paths(stop, 6)
    sets = {
        (x, y): (Fraction(x - rng.randint(1, 3), 6), Fraction(6 - y + rng.randint(1, 3), 6), x % 2 == 0, y % 3 == 0)
        for x, y in counts
    }
    worst = Design.bernoulli(stop, 6).worst_coverage(lambda x, y: el.Region.interval(*sets[x, y]))
    assert abs(worst - routes.least_coverage(counts, sets)) < Rational(1, 10**35)


def test_a_hole_that_no_grid_would_find():
    worst = Design.binomial(5).worst_coverage(lambda x, y: Interval(0, 1) - Interval(sqrt(2) / 2, sqrt(2) / 2))
    assert worst == 0 and worst.attained and worst.where == sqrt(2) / 2


def test_walds_interval_has_no_coverage_near_the_ends():
    def wald(x, y):
        half = 1.96 * math.sqrt(x * y / 30**3)
        return x / 30 - half, x / 30 + half

    worst = Design.binomial(30).worst_coverage(wald)
    assert worst == 0 and not worst.attained and worst.where == 0


@pytest.mark.parametrize("trials", [3, 10, 40])
@pytest.mark.parametrize("kind", ["less", "greater"])
def test_a_one_sided_limit_ties_with_its_level(trials, kind):
    worst = Design.binomial(trials).worst_coverage(lambda x, y: el.clopper_pearson(x, x + y, 0.05, kind))
    assert worst.exact == Rational(19, 20) and not worst.attained


def test_worst_chance_at_a_turning_point():
    worst = Design.binomial(200).worst_chance(lambda x, y: x == 50)
    assert worst.exact == Fraction(math.comb(200, 50) * 3**150, 4**200) and worst.where == Rational(1, 4)


def test_the_highest_of_many_turning_points():
    counts = {(x, 40 - x): math.comb(40, x) for x in range(41)}
    expected = routes.highest(routes.polynomial(counts, lambda x, y: x % 7 == 3), Fraction(1, 5), Fraction(4, 5))
    worst = Design.binomial(40).worst_chance(lambda x, y: x % 7 == 3, Interval(0.2, 0.8))
    assert abs(worst - expected) < Rational(1, 10**35)


def test_open_closed_and_empty_hypotheses():
    design = Design.binomial(4)
    closed, opened = (design.worst_chance(lambda x, y: x == 4, A) for A in (theta <= 0.5, theta < 0.5))
    assert closed == opened == Rational(1, 16) and closed.attained and not opened.attained
    assert "found as theta -> 0.5 from below" in " ".join(str(opened.explain()).split())
    punctured = design.worst_chance(lambda x, y: x == 2, Ne(theta, 0.5))
    assert punctured == Rational(3, 8) and [place.side for place in punctured.places] == [-1, 1]
    apart = design.worst_chance(lambda x, y: x == 1, (theta <= 0.1) | (theta >= 0.3))
    assert apart.exact == 4 * Rational(3, 10) * Rational(7, 10) ** 3
    assert design.worst_chance(lambda x, y: True, theta > 2) == 0
    with pytest.raises(InputError, match="nowhere"):
        _ = design.worst_chance(lambda x, y: True, theta > 2).where


def test_a_conditional_worst_case_can_be_a_limit_where_the_condition_is_impossible():
    worst = Design.binomial(3).worst_chance(lambda x, y: x == 1, given=lambda x, y: x >= 1)
    assert worst == 1 and not worst.attained and worst.where == 0


def test_certainty_at_an_end_settles_a_large_conditional_case():
    worst = Design.binomial(600).worst_chance(lambda x, y: x % 4 == 1, given=lambda x, y: x % 2 == 1)
    assert worst == 1 and worst.where == 0 and not worst.attained


def test_no_maximum():
    design = Design.negative_binomial(1)
    assert float(design.worst_chance(lambda x, y: y == 2, theta >= 0.25)) == 4 / 27
    with pytest.raises(Undecided, match="max_trials"):  # near 0 nearly every path is still going
        float(design.worst_chance(lambda x, y: y == 2))


def test_tables():
    worst = Design.birnbaum(10).worst_coverage(lambda x: {x})
    assert worst == 0 and worst.where == 0
    genes = Design.table({"AA": theta**2, "Aa": 2 * theta * (1 - theta), "aa": (1 - theta) ** 2}, {theta: (0, 1)})
    worst = pickle.loads(pickle.dumps(genes.worst_chance(lambda o: o == "Aa")))
    assert worst.exact == worst.where.exact == Rational(1, 2)
    counts = {0: exp(-theta), 1: theta * exp(-theta), 2: 1 - (1 + theta) * exp(-theta)}
    counter = Design.table(counts, {theta: (0, oo)})
    assert counter.worst_chance(lambda x: x == 1).exact == exp(-1)
    assert not counter.worst_chance(lambda x: x == 2).attained


@pytest.mark.parametrize(
    ("over", "expected", "attained"),
    [
        (None, 1, True),
        (c >= e, Rational(1, 16), True),
        (c > e, Rational(1, 16), False),
        (Eq(c, e), Rational(1, 16), True),
        (Abs(c - e) <= 0.2, Rational(3, 5) ** 4, True),
        ((c >= 0.5) | (e <= 0.25), Rational(1, 4), True),
        (c > 2, 0, None),
    ],
)
def test_two_arms(over, expected, attained):
    worst = Design.two_arm(2, 2).worst_chance(lambda xc, yc, xe, ye: (xc, xe) == (0, 2), over)  # (1 - c)**2 e**2
    assert worst.exact == expected
    assert worst.attained == attained if attained is not None else not worst.places


def test_two_arms_with_the_worst_case_inside():
    design = Design.two_arm(2, 4)
    worst = design.worst_chance(lambda xc, yc, xe, ye: (xc, xe) == (1, 1))
    assert worst.exact == Rational(27, 128) and worst.where == {c: Rational(1, 2), e: Rational(1, 4)}
    ridge = design.worst_chance(lambda xc, yc, xe, ye: xc == 1, (c > e) & (e > 0))
    assert ridge.exact == Rational(1, 2) and ridge.attained


def test_what_needs_one_parameter_is_undecided_with_two():
    design = Design.two_arm(2, 2)
    with pytest.raises(Undecided, match="one parameter"):
        design.worst_chance(lambda *o: o[2] == 2, Eq(c, e), given=lambda *o: o[0] + o[2] == 2)
    with pytest.raises(Undecided, match="one parameter"):
        design.worst_coverage(lambda *o: (0, 1))
