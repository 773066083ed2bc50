"""The direct contamination bounds of a table, against the model."""

import pytest
from sympy import Rational, Symbol, stats

import exactlik as el

THETA = Symbol("theta")
COUNTS = [(0, 1), (1, 1), (3, 10), (0, 500), (700, 2000), (10**9 - 2, 10**9)]


@pytest.mark.parametrize("shapes", [("1", "1"), ("1/2", "3")])
@pytest.mark.parametrize("side", ["at-most", "at-least"])
def test_they_agree_with_the_model(side, shapes):
    q = {THETA: stats.Beta("q", *map(Rational, shapes))}
    grid = {"p": ["0", "1e-30", "0.3", "0.999999999", "1"], "side": side, "alpha0": ["0.1", "0.7"]}
    for x, n in COUNTS:
        for row in el.table("binomial-contamination", grid, x=x, n=n, q_a=shapes[0], q_b=shapes[1], digits=25):
            model, p = (
                el.Contamination(el.Likelihood.binomial(x, n, THETA), q, alpha0=row["alpha0"]),
                Rational(row["p"]),
            )
            A = THETA <= p if side == "at-most" else THETA >= p
            for name in ("lower", "upper"):
                assert row[name].strip("0.") == f"{getattr(model, name)(A):#.25g}".strip("0."), (row, name)


def test_fractions_come_from_the_model():
    """For L = t and p = 1/2, I(A) = 1/8, I = 1/2, the suprema are 1/2 and 1, and tau = 2."""
    grid = {"x": 1, "n": 1, "p": "1/2", "side": "at-most", "alpha0": "1/2"}
    (row,) = el.table("binomial-contamination", grid, style="fractions")
    assert (row["lower"], row["upper"]) == ("1/20", "3/4")
    assert el.table("binomial-contamination", grid, digits=1)["upper"] == ["0.8"]  # a tie goes to even
