"""The one step to a quantile, against the general search over series."""

import itertools

import pytest
from flint import arb, fmpq

import exactlik as el
from exactlik.real import HALF, ONE, Exact, working
from exactlik.real.proving import accurate_ball
from exactlik.real.value import unnamed
from exactlik.special import pearson
from exactlik.special.quantiles import beta_quantile, gamma_quantile

USUAL = [fmpq(1, 40), fmpq(1, 2), fmpq(39, 40)]
CHANCES = [*USUAL, fmpq(1, 10**400), 1 - fmpq(1, 10**30)]


def assert_agrees_with_the_search(monkeypatch, make):
    for chance, upper in itertools.product(CHANCES, (False, True)):
        with monkeypatch.context() as patch:
            patch.setattr(pearson, "continued_fraction", lambda *_: arb.nan())
            searched = accurate_ball(make(Exact(chance), upper).ball, 90, 100)
        assert searched.rel_accuracy_bits() >= 90
        for bits in (12, 73):
            with working(bits):
                found = make(Exact(chance), upper).ball()
            assert found.overlaps(searched), (chance, upper, bits)
            assert chance not in USUAL or found.rel_accuracy_bits() >= bits - 8


@pytest.mark.parametrize(
    "shapes", [(2, 2), (2, 3), (9, 2), (50, 50), (300, 701), (2, 10**6), (10**18, 3), (5000, 10**5)]
)
def test_beta_quantiles(monkeypatch, shapes):
    assert_agrees_with_the_search(monkeypatch, lambda *given: beta_quantile(*map(Exact, shapes), *given))


@pytest.mark.parametrize("shape", [2, 3, fmpq(1, 3), fmpq(7, 2), 1000, 10**5])
def test_gamma_quantiles(monkeypatch, shape):
    assert_agrees_with_the_search(monkeypatch, lambda *given: gamma_quantile(Exact(shape), *given))


def test_quantiles_that_are_fractions():
    """Beta(2, 2) has 3 x**2 - 2 x**3 below x, which is 5/32 at 1/4. That is a tie in rounding to one figure."""
    assert beta_quantile(Exact(400), Exact(400), HALF) == HALF
    quarter = beta_quantile(Exact(2), Exact(2), ONE * 5 / 32)
    assert (f"{quarter:.1g}", f"{1 - quarter:.1g}", quarter.rational()) == ("0.2", "0.8", fmpq(1, 4))


def test_rows_share_mirror_images_and_nothing_else():
    regions = []

    def interval(x, alpha):
        regions.append(el.clopper_pearson(x, 10, alpha))
        return regions[-1]

    found = el.table(interval, alpha=[0.05, 0.1], x=range(11), digits=20)
    assert unnamed(regions[3].low) is unnamed(regions[7].high).parts[0]
    for row in found:
        alone = el.clopper_pearson(row["x"], 10, row["alpha"])
        assert [el.value(row[end]) for end in ("low", "high")] == [el.value(f"{end:.20g}") for end in alone]
    assert unnamed(el.clopper_pearson(3, 10).low) is not unnamed(regions[3].low)
