"""Each quick route of a design gives what the general one does."""

from fractions import Fraction

import pytest
from sympy import Rational, symbols

import exactlik as el
from exactlik.designs.lattice import PathCounts
from exactlik.errors import InputError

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
