"""A long answer shows its time on a terminal, and nowhere else."""

import io
import sys
import time

import pytest

from exactlik.real import waiting, working


@pytest.mark.parametrize("is_terminal", [True, False])
def test_the_line_shows_on_a_terminal_and_is_gone_when_the_work_ends(monkeypatch, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(waiting, "QUIET_SECONDS", 0)
    with working():
        for _ in range(200 if is_terminal else 5):
            if "so far" not in stream.getvalue():
                time.sleep(0.1)
    text = stream.getvalue()
    assert ("exactlik: proving" in text and text.endswith(" \r")) if is_terminal else text == ""


def test_a_notebook_counts_as_watched(monkeypatch):
    for module, is_watched in [("ipykernel.iostream", True), ("logs", False)]:
        monkeypatch.setattr(sys, "stderr", type("OutStream", (io.StringIO,), {"__module__": module})())
        assert waiting.is_watched() == is_watched
