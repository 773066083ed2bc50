"""A change point typed as one piece for each place. Each equation has the rest of the pieces on both its sides."""

import pytest
from sympy import Eq, Piecewise, Rational, exp, oo, stats, symbols

import exactlik as el

k, rate = symbols("k rate")


def likelihood(count):
    pieces = [(rate**j * exp(-rate), Eq(k, j)) for j in range(count)]
    return el.Likelihood(Piecewise(*pieces), {k: range(count), rate: (0, oo)})


def test_sixty_equations():
    # Under this Q the piece at j has the integral j! / 2**(j + 1).
    L, q = likelihood(60), {rate: stats.Exponential("q", 1)}
    assert L.integral(k <= 2, q=q).exact == (Rational(1, 2) + Rational(1, 4) + Rational(2, 8)) / 60
    assert L.sup().exact == 59**59 * exp(-59)


def test_too_many_are_refused():
    with pytest.raises(el.Undecided, match="nested too deeply"):
        likelihood(500).sup().exact  # noqa: B018
