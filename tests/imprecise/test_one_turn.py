"""A gamble that turns once needs no search over the priors. The search gives the values that it must match."""

import pytest
import sympy
from sympy import Abs, Piecewise, Rational, log

import exactlik as el
from exactlik.imprecise import extremes
from exactlik.imprecise.optimum import Optimum
from exactlik.real.box import UNIT_EDGE

theta = sympy.Symbol("theta")
ENTROPY = -theta * log(theta) - (1 - theta) * log(1 - theta)
STEPS = Piecewise((1, theta < Rational(1, 4)), (3, theta < Rational(1, 2)), (2, True))
BETWEEN = (theta > Rational(1, 10)) & (theta < Rational(2, 5))


def searched(monkeypatch):
    def search(gamble, family, direction, bottom, top):
        return Optimum(gamble, [family], direction, (UNIT_EDGE,))

    monkeypatch.setattr(extremes, "OnePeak", search)
    monkeypatch.setattr(extremes, "course_of", lambda *_: None)


@pytest.mark.parametrize(
    ("g", "x", "y", "s"),
    [
        (ENTROPY, 5, 5, 2),
        (ENTROPY, 0, 0, 1),
        (ENTROPY, 0, 7, 1),
        (ENTROPY, 9, 1, 2),
        (ENTROPY, 3, 5, 2),  # the peak is exactly at t = 1
        (ENTROPY, 10**9, 10**9 + 1, 3),
        (-ENTROPY, 2, 7, 30),
        (log(theta) + 2 * log(1 - theta), 2, 4, 3),
        (1 / theta + 1 / (1 - theta), 2, 3, 4),
        (STEPS, 2, 2, 6),
        (theta * log(theta) + 2 * theta**3 * (1 - theta), 1, 1, 9),  # two turns
    ],
)
def test_expectations_agree_with_the_search(monkeypatch, g, x, y, s):
    def bounds():
        model = el.ImpreciseBeta(x, y, theta, s)
        return f"{model.lower_expectation(g):.8g} {model.upper_expectation(g):.8g}"

    found = bounds()
    searched(monkeypatch)
    assert found == bounds()


@pytest.mark.parametrize(("x", "y", "s"), [(0, 0, 1), (0, 3, 2), (4, 0, 20), (3, 9, "1/2"), (30, 90, 4), (1, 1, 100)])
def test_intervals_agree_with_the_search(monkeypatch, x, y, s):
    def bounds():
        model = el.ImpreciseBeta(x, y, theta, s)
        counts = model.predictive(40).upper(range(3, 12))
        return f"{model.upper(BETWEEN):.15g} {model.lower(~BETWEEN):.15g} {counts:.15g}"

    found = bounds()
    searched(monkeypatch)
    assert found == bounds()


def test_a_peak_beyond_the_priors_leaves_a_closed_form():
    """Under Beta(2, 4) the entropy has the mean H(6) - (2 H(2) + 4 H(4)) / 6, in harmonic numbers."""
    assert el.ImpreciseBeta(1, 4, theta).upper_expectation(ENTROPY).exact == Rational(101, 180)


@pytest.mark.parametrize("mirrored", [False, True])
def test_an_optimum_at_or_near_a_point_mass(mirrored):
    """With no successes the loss falls at first only if the integral of (loss(theta) - loss(0)) / theta is negative."""
    model = el.ImpreciseBeta(*((1, 0) if mirrored else (0, 1)), theta)
    chance = 1 - theta if mirrored else theta
    assert model.lower_expectation(Abs(chance - Rational(1, 100))).exact == Rational(1, 100)
    assert model.lower_expectation(Abs(chance - Rational(1, 4))) < Rational(1, 4)


def test_a_chance_near_one_keeps_its_distance_from_one():
    model, wide = el.ImpreciseBeta(300, 700, theta, 40), (theta > Rational(1, 10)) & (theta < Rational(59, 100))
    assert 0 < model.lower(~wide) < 1e-60
    assert f"{1 - model.upper(wide):.6g}" == f"{model.lower(~wide):.6g}"
