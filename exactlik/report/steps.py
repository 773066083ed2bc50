"""`Derivation`: a list of steps, shown as text, LaTeX or Markdown."""

from __future__ import annotations

import re
import string
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from ..numbers.formatting import escape_latex
from .notation import Math

WIDTH = 80
_LATEX_LINE = 110  # characters of LaTeX that still fit on one line of a page or slide
_RELATIONS = {">=": r"$\geq$", "<=": r"$\leq$"}
Words = Sequence[str | Math]


class Step(NamedTuple):
    """A sentence, then a chain of forms, each equal to the next (or close to it, where one is rounded)."""

    words: Words
    chain: Sequence[Math] = ()


def sentence(template: str, details: Sequence[str | Math]) -> list[str | Math]:
    """A template with {0}, {1}, ... as alternating words and mathematics."""
    words: list[str | Math] = []
    for literal, index, _, _ in string.Formatter().parse(template):
        words += [literal] if index is None else [literal, details[int(index)]]
    return words


def _escape_markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]$|#]", r"\\\g<0>", text).replace(">=", "\u2265").replace("<=", "\u2264")
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _escape_prose(text: str) -> str:
    return "".join(_RELATIONS.get(part) or escape_latex(part) for part in re.split("([<>]=)", text))


def _links(chain: Sequence[Math], equal: str, close: str) -> list[str]:
    return [
        close if before.is_rounded or after.is_rounded else equal for before, after in zip(chain, chain[1:])
    ]


def _display(chain: Sequence[Math]) -> str:
    links = _links(chain, "=", r"\approx")
    rows = [f"{link} {form.latex}" for link, form in zip(links, chain[1:])]
    if len(chain[0].latex) + sum(map(len, rows)) <= _LATEX_LINE or not rows:
        return " ".join([chain[0].latex, *rows])
    return f"\\begin{{aligned}}\n{chain[0].latex} &" + " \\\\[1ex]\n&".join(rows) + "\n\\end{aligned}"


class Derivation:
    """How a result was found. It prints as text and is typeset in a notebook."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = list(steps)

    def __repr__(self) -> str:
        blocks = []
        for words, chain in self.steps:
            lines = textwrap.wrap(
                "".join(w if isinstance(w, str) else w.text for w in words), WIDTH, break_on_hyphens=False
            )
            if chain:
                rows = [f"{link} {form.text}" for link, form in zip(_links(chain, "=", "~"), chain[1:])]
                if len(whole := " ".join([chain[0].text, *rows])) <= WIDTH - 4 or not rows:
                    rows = [whole]
                else:
                    margin = " " * min(len(chain[0].text) + 1, 12)
                    rows = [f"{chain[0].text} {rows[0]}", *[margin + row for row in rows[1:]]]
                for row in rows:
                    lines += textwrap.wrap(
                        row,
                        WIDTH,
                        initial_indent="    ",
                        subsequent_indent=" " * 12,
                        break_long_words=False,
                        break_on_hyphens=False,
                    )
            blocks.append("\n".join(lines))
        return "\n\n".join(blocks)

    def latex(self, document: bool = False) -> str:
        """LaTeX that needs only amsmath; with `document`, a whole file."""
        blocks = []
        for words, chain in self.steps:
            prose = "".join(_escape_prose(w) if isinstance(w, str) else f"${w.latex}$" for w in words)
            blocks.append(rf"\noindent {prose}" + (f"\n\\[\n{_display(chain)}\n\\]" if chain else ""))
        body = "\n\n".join(blocks)
        if not document:
            return body
        preamble = "\\documentclass{article}\n\\usepackage{amsmath}\n\\usepackage[margin=2.5cm]{geometry}"
        return f"{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"

    def markdown(self) -> str:
        """Markdown with mathematics between dollar signs."""
        blocks = []
        for words, chain in self.steps:
            blocks.append(
                "".join(_escape_markdown(w) if isinstance(w, str) else f"${w.latex}$" for w in words)
            )
            blocks += [f"$$\n{_display(chain)}\n$$"] if chain else []
        return "\n\n".join(blocks)

    _repr_markdown_ = markdown
