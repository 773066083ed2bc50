"""`table`: grids, styles, gaps and executors."""

from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from itertools import count

import numpy as np
import pytest
import sympy

import exactlik as el

TAILS = ["1/16", "5/16", "11/16", "15/16", "1"]  # of Binomial(4, 1/2)
GRID = {"x": "0..n", "n": 4, "p": 0.5, "alternative": "less"}


def tails(**options):
    return el.table("binomial-test", GRID, **{"style": "fractions"} | options)["pvalue"]


def test_styles_round_ties_to_even():
    assert tails() == TAILS
    assert tails(style="decimals", digits=3) == ["0.062", "0.312", "0.688", "0.938", "1.000"]
    assert tails(style="figures", digits=2) == ["0.062", "0.31", "0.69", "0.94", "1.0"]
    assert tails(style="decimals", digits=0) == ["0", "0", "1", "1", "1"]


def test_outward_rounding_widens_intervals_but_not_exact_ends():
    found = el.table("imprecise-dirichlet", x=[1, 2, 3], n=5, digits=2, outward=True)
    assert (found["lower"], found["upper"]) == (["0.16", "0.33", "0.50"], ["0.34", "0.50", "0.67"])


def test_outward_rounding_of_a_functions_sets():
    def sets(k):
        one = el.Region.interval(Fraction(k, 6), Fraction(k + 1, 6))
        return {"ci": one, "limits": (one.low, one.high), "point": one.low}

    (row,) = el.table(sets, k=1, digits=2, outward=True)
    assert (row["ci_low"], row["ci_high"], row["point"]) == ("0.16", "0.34", "0.17")


def test_a_gap_in_a_set_is_shown():
    t = sympy.Symbol("t")
    L = el.Likelihood(t**2, {t: (-1, 1)})
    (row,) = el.table(lambda k: L.support_set(k), k=3, digits=2, outward=True)
    assert "[-1.0, -0.57]" in row["set"] and "[0.57, 1.0]" in row["set"]


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ("0.1..0.5:0.1", ["0.1", "0.2", "0.3", "0.4", "0.5"]),
        ("1/3..1:1/3", ["1/3", "2/3", 1]),
        ("1..0:-0.5", [1, "0.5", 0]),
        ("0.05, 1e-7", ["0.05", "1e-7"]),
        (np.array([0.25, 0.5]), ["0.25", "0.5"]),
        (Fraction(1, 3), ["1/3"]),
    ],
)
def test_axes(given, values):
    assert el.table("binomial-test", x=0, n=1, p=given)["p"] == values


def test_impossible_counts_are_left_out():
    found = el.table("imprecise-dirichlet", n=[1, 2], x=range(3))
    assert (found["x"], found.skipped) == ([0, 1, 0, 1, 2], 1)


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"x": 1}, "needs values for n"),
        ({"x": 3, "n": 2}, "exceeds"),
        ({"x": [], "n": 2}, "no values"),
        ({"x": "2..1", "n": 2}, "never reaches"),
        ({"x": "0..2:0", "n": 2}, "never reaches"),
        ({"x": 1, "n": 2, "alpha": "0,05"}, "with a point"),
        ({"x": 1, "n": 2, "alpha": "0.1..0.5"}, "needs a step"),
        ({"x": 1, "n": 2, "alpha": [0.05, 2]}, "alpha"),
        ({"x": range(10**12), "n": 2}, "limit"),
        ({"x": count(), "n": 2}, "limit"),
        ({"x": "0..2000", "n": "1..2000"}, "limit"),
        ({"x": 1, "k": 1, "n": 2}, "same input"),
    ],
)
def test_bad_grids(grid, message):
    with pytest.raises(el.InputError, match=message):
        el.table("clopper-pearson", grid)


def test_an_undecided_cell_does_not_lose_the_rest():
    def cells(n):
        if n == 3:
            raise el.Undecided("too hard")
        hidden_zero = el.value(sympy.sin(n) ** 2 + sympy.cos(n) ** 2 - 1) if n == 2 else el.value(0)
        return {"a": el.value(n), "b": hidden_zero}

    with el.budget(extra_bits=100):
        found = el.table(cells, n=[1, 2, 3], digits=1)
    assert (found["a"], found["b"]) == (["1", "2", "undecided"], ["0", "undecided", "undecided"])
    assert found["note"][2] == "too hard" and len(found.errors) == 2


def test_progress_goes_to_standard_error(capsys):
    tails(progress=True)
    shown = capsys.readouterr()
    assert "0/5" in shown.err and not shown.out


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_executors(pool):
    with pool(2) as executor:
        assert tails(executor=executor) == TAILS


def test_jobs():
    assert tails(jobs=2) == TAILS


def test_a_local_dask_cluster_serves():
    from distributed import Client, LocalCluster

    # The scheduler serves HTTP even with no dashboard, so that too gets a free port on loopback.
    quiet = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=1, threads_per_worker=2, **quiet) as cluster, Client(cluster) as client:
        assert tails(executor=client.get_executor()) == TAILS
        found = el.table(lambda n: 1 / el.value(n), n=[0, 3], style="fractions", executor=client.get_executor())
        assert found["value"][1] == "1/3"


@pytest.mark.parametrize(
    ("quantity", "grid"),
    [
        (
            "poisson-contamination",
            {
                "x": [1, 2],
                "exposure": [1, 2],
                "rate": [1, 2],
                "side": ["at-most"],
                "q_mean": [1, 2],
                "alpha0": [0.1, 0.2],
            },
        ),
        (
            "plan-binomial",
            {"p1": [0.2, 0.3], "p2": [0.5, 0.6], "trials": [2, 3], "n": [5, 6], "k": [4, 8], "under": [1]},
        ),
    ],
)
def test_rows_that_share_a_model_are_as_they_would_be_alone(quantity, grid):
    for row in el.table(quantity, grid):
        assert el.table(quantity, {name: row[name] for name in grid}).rows == [row]
