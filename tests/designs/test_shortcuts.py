"""Each quick route of a design gives what the general one does."""

import itertools
import math
from fractions import Fraction

import pytest
from flint import fmpq
from sympy import Abs, Eq, Rational, symbols

import exactlik as el
from exactlik.designs import peaks
from exactlik.designs.lattice import PathCounts
from exactlik.designs.polygon_reading import as_polygons
from exactlik.designs.polygons import peak_on_edges
from exactlik.errors import InputError
from exactlik.expr.evaluator import truth_at
from exactlik.real import Exact

c, e = symbols("c e")


@pytest.mark.parametrize(
    "design",
    [
        el.Design.sequential_ratio(0.5, 0.7, max_trials=60),
        el.Design.sequential_ratio(0.9, 0.2, k=3, k_null=20, max_trials=40),
        el.Design.sequential_ratio("1/3", "2/3", k=2, max_trials=9),  # the first trial ties with both limits
        el.Design.two_stage(5, -1, 9),
        el.Design.two_stage(5, 2, 9, efficacy=3),  # no path goes on
        el.Design.two_stage(6, 0, 20, efficacy=6),
        el.Design.negative_binomial(1, max_trials=7),
        el.Design.negative_binomial(4, max_trials=3),
    ],
)
def test_a_band_is_asked_only_at_its_ends(design):
    walk = design.sampling.walk
    asked_everywhere = PathCounts(walk.stop, walk.max_trials)
    asked_everywhere.probe(0)
    assert list(design.sampling.weights.items()) == list(asked_everywhere.stopped.items())


def test_a_rule_is_not_asked_where_no_path_arrives():
    def stop(x, y):
        assert (x, y) not in {(2, 2), (3, 2), (2, 3)}
        return min(x, y) == 1 and x + y > 1

    assert el.Design.bernoulli(stop, 6).expected_size(at="1/2").exact == Rational(47, 16)


@pytest.mark.parametrize("at", [0, "1/4", "1/3", "1/2", 1])
def test_coverage_of_fractions(at):
    def rule(x, y):
        return (Fraction(x - 1, 4), Fraction(x, 4)) if y else (1, 1)

    design = el.Design.binomial(4)
    assert design.coverage(rule, at).exact == design.coverage(lambda x, y: [*map(str, rule(x, y))], at).exact
    with pytest.raises(InputError, match="is above high"):
        design.coverage(lambda x, y: (1, Fraction(1, 2)), at)
    with pytest.raises(InputError, match="say what they estimate"):
        el.Design.two_arm(1, 1).coverage(lambda *outcome: (0, 1), (at, at))


@pytest.mark.parametrize(
    "design",
    [el.Design.binomial(30), el.Design.bernoulli(lambda x, y: abs(x - y) >= 4, 40), el.Design.two_stage(9, 2, 25)],
)
@pytest.mark.parametrize("half_width", [Fraction(1, 50), Fraction(1, 4), Fraction(9, 10), Fraction(2)])
def test_screening_in_floats_changes_no_worst_case(design, half_width, monkeypatch):
    def rule(x, y):
        return Fraction(x, x + y) - half_width, Fraction(x, x + y) + half_width

    exact = design.worst_coverage(rule)
    monkeypatch.setattr(peaks, "_MANY_STRETCHES", 0)
    assert repr(design.worst_coverage(rule)) == repr(exact)


def test_the_error_rate_of_a_long_sequential_test_is_its_chance_at_the_null():
    design = el.Design.sequential_ratio(0.5, 0.6, k=20)
    worst = design.worst_chance(lambda x, y: 5 * x > 6 * y, over=design.parameters[0] <= 0.5)
    assert f"{worst:.5g}" == f"{design.chance(lambda x, y: 5 * x > 6 * y, at=0.5):.5g}"


def test_a_rare_event_is_followed_in_balls():
    """Twenty successes take more than n trials exactly when n trials have fewer than twenty."""
    found = el.Design.negative_binomial(20).chance(lambda x, y: x + y > 6000, at=Fraction(1, 400))
    truth = sum(math.comb(6000, x) * Fraction(1, 400) ** x * Fraction(399, 400) ** (6000 - x) for x in range(20))
    assert f"{found:.12g}" == f"{float(truth):.12g}"


def test_a_long_sequential_test_is_the_gamblers_ruin():
    """The steps are equal, and a lead of 38 ends it. From the middle of a fair game that takes 38**2 trials."""
    design, odds = el.Design.sequential_ratio(0.49, 0.51, k=4.5), Fraction(51, 49) ** 38
    assert f"{design.expected_size(at=0.5):.8g}" == str(38**2)
    assert f"{design.chance(lambda x, y: x > y, at=0.49):.10g}" == f"{float(1 / (1 + odds)):.10g}"


def test_a_walk_that_ends_late_is_still_exact():
    """Any success ends it, and so do 1540 failures."""
    design = el.Design.sequential_ratio(0.00005, 0.0005, k=2)
    assert Fraction(99995, 99950) ** 1539 < 2 < Fraction(99995, 99950) ** 1540
    assert design.expected_size(at=0) == 1540
    assert design.chance(lambda x, y: x == 0, at=0.001) == Fraction(999, 1000) ** 1540


ODDS_RATIO = e * (1 - c) / (c * (1 - e))
RATIOS = [
    e / c <= Rational(6, 5),
    1 - e / c > Rational(1, 2),
    (1 - e) / (1 - c) >= 2,
    (e / c <= Rational(4, 5)) | (e / c >= Rational(5, 4)),
    e / c <= 0,
    c / e + 1 / e <= 1,  # only the corner (0, 1)
    ODDS_RATIO <= 2,
    ODDS_RATIO > 50,
    Eq(ODDS_RATIO, Rational(1, 3)),
    (ODDS_RATIO <= Rational(1, 2)) | (ODDS_RATIO >= 2),
    e * (1 - c) <= 3 * c * (1 - e),
]
EVENTS = [
    lambda xc, yc, xe, ye: xe > xc,
    lambda xc, yc, xe, ye: xe <= xc - 1,
    lambda xc, yc, xe, ye: xc == 1,
    lambda xc, yc, xe, ye: xe == 0,
    lambda xc, yc, xe, ye: xc == 0 and xe == 3,
    lambda xc, yc, xe, ye: True,
]


@pytest.mark.parametrize("over", RATIOS, ids=str)
def test_a_ratio_is_searched_along_its_edges(over):
    """The peak is the chance at its place, which is in the hypothesis if attained, and no point of a grid is higher."""
    design, steps = el.Design.two_arm(2, 3), [fmpq(k, 20) for k in range(21)]
    inside = [point for point in itertools.product(steps, steps) if truth_at(over, dict(zip((c, e), point)))]
    for event in EVENTS:
        terms = {outcome: weight for outcome, weight in design.sampling.weights.items() if event(*outcome)}
        peak = peak_on_edges(design.sampling, terms, design.sampling.hypothesis(over))
        for p, q in inside:
            assert (
                Exact(sum(w * p**i * (1 - p) ** j * q**k * (1 - q) ** m for (i, j, k, m), w in terms.items())) <= peak
            )
        for place in peak.places():
            assert abs(float(design.chance(event, at=place.point)) - float(peak)) < 1e-12
            if None not in (point := {x: value.rational() for x, value in place.point.items()}).values():
                assert place.attained == bool(truth_at(over, point))


def test_an_odds_ratio_by_hand():
    """With odds r and 4 r, the chance that only the treated patient succeeds is 4 r / ((1 + r) (1 + 4 r))."""
    worst = el.Design.two_arm(1, 1).worst_chance(lambda xc, yc, xe, ye: xe > xc, over=ODDS_RATIO <= 4)
    assert (worst, worst.where[c], worst.where[e]) == (Rational(4, 9), Rational(1, 3), Rational(2, 3))


@pytest.mark.parametrize(
    "over", [(ODDS_RATIO <= 2) & (c <= 0.5), (ODDS_RATIO <= 2) & (ODDS_RATIO >= 0.5), c * e <= 0.1]
)
def test_other_curves_are_left_to_the_general_search(over):
    sampling = el.Design.two_arm(1, 1).sampling
    assert as_polygons(sampling.space, sampling.hypothesis(over)) is None


@pytest.mark.parametrize("over", [(c > 0) & (c < 1), (e / c <= 2) & (c < 1), (e > 0) & (e < 1)], ids=str)
def test_certainty_is_attained_on_an_edge_whose_ends_are_left_out(over):
    """The event is certain where c or e is 0."""
    worst = el.Design.two_arm(2, 2).worst_chance(lambda xc, yc, xe, ye: xc == 0 or xe == 0, over)
    assert (worst, worst.attained) == (1, True)
    assert truth_at(over, {x: value.rational() for x, value in worst.where.items()})


@pytest.mark.parametrize(
    ("over", "least"),
    [
        (Abs(e - 1e-20) + 0.5 <= 0.5, Rational(1, 10**20)),
        (Abs(e - 0.1) + 0.2 <= 0.2, Rational(1, 10)),
        (Abs(e - 0.7) / 3 <= 0.1, Rational(2, 5)),
    ],
)
def test_decimals_beside_an_absolute_value_are_exact(over, least):
    assert el.Design.two_arm(1, 1).worst_chance(lambda xc, yc, xe, ye: xe == 0, over) == 1 - least


def test_positive_symbols_do_not_lose_an_edge_of_the_square():
    """|c - e| >= c holds on the edge e = 0."""
    x, y = symbols("c e", positive=True)
    assert el.Design.two_arm(1, 1, (x, y)).worst_chance(lambda xc, yc, xe, ye: xc > xe, Abs(x - y) >= x) == 1


def test_an_odds_ratio_next_to_zero():
    """As above, with k for 4 the supremum is k / (1 + sqrt(k))**2."""
    worst = el.Design.two_arm(1, 1).worst_chance(lambda xc, yc, xe, ye: xe > xc, over=ODDS_RATIO <= 1e-100)
    assert worst == Rational(1, (10**50 + 1) ** 2)


def test_a_corner_that_another_polygon_holds_is_not_called_a_limit():
    over = Eq(e, 1) | (ODDS_RATIO < 1)
    worst = el.Design.two_arm(1, 1).worst_chance(lambda xc, yc, xe, ye: xc + xe > 0, over)
    assert worst == 1
    assert all(place.attained for place in worst.places)
