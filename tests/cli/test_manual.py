"""The `console` examples in the manual print what they show."""

import re
import shlex
from pathlib import Path

import pytest

from exactlik.cli import main

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["command-line.md", "tables.md", "verify.md"])
def test_console_examples(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```console\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    for example in re.split(r"(?m)^\$ ", "".join(blocks))[1:]:
        line, _, shown = example.partition("\n")
        program, *arguments = shlex.split(line)
        if program == "cat":
            Path(*arguments).write_text(shown)
        else:
            assert main(arguments) in (0, 1)
            assert shown and re.fullmatch(
                ".*".join(map(re.escape, shown.split("...\n"))), capsys.readouterr().out, re.DOTALL
            )
