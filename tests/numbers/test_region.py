"""Regions keep their gaps and their open ends."""

import pytest
from sympy import EmptySet, FiniteSet, Interval, oo, sqrt
from sympy import Rational as R

import exactlik as el

interval = el.Region.interval


def test_open_and_closed_ends():
    region = interval(0, sqrt(2), low_open=True)
    assert [x in region for x in (0, "1e-999", sqrt(2), sqrt(2) + R(1, 10**99))] == [False, True, True, False]
    assert region.as_set() == Interval.Lopen(0, sqrt(2))


def test_pieces_merge_only_if_the_shared_end_belongs():
    left = interval(0, 1, high_open=True)
    assert (left | interval(1, 2)).as_set() == Interval(0, 2)
    assert len((left | interval(1, 2, low_open=True)).intervals) == 2


def test_set_algebra():
    assert (interval(0, 1) & interval(1, 2)).as_set() == FiniteSet(1)
    assert (interval(0, 2) - interval(1, 1)).as_set() == Interval(0, 2) - FiniteSet(1)
    assert (~interval(0, oo)).as_set() == Interval.open(-oo, 0)
    assert (~interval(-oo, oo)).as_set() == EmptySet
    assert oo not in interval(0, oo)


@pytest.mark.parametrize("region", [interval(0, 1) | interval(2, 3), el.Region()], ids=["gap", "empty"])
@pytest.mark.parametrize("end", ["low", "high"])
def test_a_gap_is_never_hidden(region, end):
    with pytest.raises(el.InputError, match="intervals"):
        getattr(region, end)


def test_display():
    region = interval(0, "1/3", high_open=True) | interval(1, 1) | interval(2, oo)
    assert repr(region) == "[0, 0.333333) U {1} U [2, inf)"
    assert f"{region:.2f}" == "[0.00, 0.33) U {1.00} U [2.00, inf)"
    assert r"\cup" in region._repr_latex_()
