"""Rows take their steps together, and keep their order."""

import pytest

import exactlik as el
from exactlik.referee import steps


def test_outcomes_keep_their_order_though_jobs_end_at_different_steps(monkeypatch):
    monkeypatch.setattr(steps, "_QUICK_SECONDS", 1e9)
    taken = []

    def job(item):
        for step in range(item % 3):
            taken.append((item, step))
            yield
        return -item

    assert list(steps.in_step(job, range(200))) == [-item for item in range(200)]
    assert taken[:6] == [(1, 0), (2, 0), (2, 1), (4, 0), (5, 0), (5, 1)]
    assert taken[6:10] == [(7, 0), (8, 0), (10, 0), (11, 0)]


@pytest.mark.parametrize("quantity", ["binomial-test", "binomial-contamination"])
def test_other_processes_judge_a_file_alike(tmp_path, quantity):
    path = tmp_path / "r.csv"
    path.write_text(
        "x,n,p,side,method,pvalue,lower,upper\n1,6,0.5,at-least,blaker,0.22,0.1,0.46\n2,6,0.5,at-most,blaker,0.5,0,1\n"
    )
    alone = el.verify(path, quantity)
    assert alone.counts["wrong"] and el.verify(path, quantity, jobs=2).table().rows == alone.table().rows
