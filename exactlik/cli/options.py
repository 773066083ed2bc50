"""The options and help text that several commands share."""

from __future__ import annotations

import textwrap
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable, Sequence
from typing import TypedDict

from ..distributions.families import FAMILIES
from ..errors import InputError
from ..referee.catalogue import CATALOGUE
from ..report.tables import FORMATS


def listed(title: str, entries: Iterable[str]) -> str:
    return f"{title}:\n" + textwrap.indent(textwrap.fill(", ".join(entries), 77, break_on_hyphens=False), "  ")


FAMILIES_HELP = listed("distributions", [each.signature.replace(" ", "") for each in FAMILIES.values() if each.typed])
FIT_COLUMNS = {
    "trials": "logistic, probit: the outcome counts successes out of these",
    "exposure": "poisson: it multiplies the mean",
    "offset": "it is added to the linear predictor",
    "event": "survival: 1 for an event, 0 for a censored time",
    "strata": "cox, conditional-logistic",
}


def add_output_options(parser: ArgumentParser, digits: int = 6) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, help="default: from the name of the output file, or else text")
    add("--digits", type=int, default=digits, metavar="N", help=f"significant figures (default {digits})")
    add("-o", "--output", metavar="FILE", help="write here, whole or not at all")
    add("--seconds", type=float, metavar="S", help="the time allowed for each number (default 40)")


def add_quantity_options(parser: ArgumentParser) -> None:
    """For a command that computes a named quantity on many rows."""
    parser.epilog = listed("quantities (`exactlik list NAME` explains the columns)", CATALOGUE)
    parser.add_argument("quantity", metavar="QUANTITY")
    parser.add_argument("-j", "--jobs", type=int, default=1, metavar="N", help="the number of processes")
    parser.add_argument("--progress", action=BooleanOptionalAction, help="default: in a terminal")


def add_style_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--style", choices=("figures", "decimals", "fractions"), default="figures",
        help="what --digits counts (default: figures), or exact fractions where there are any",
    )  # fmt: skip
    parser.add_argument("--outward", action="store_true", help="round lower limits down and upper limits up")


def add_verdict_options(parser: ArgumentParser) -> None:
    """For a command that reads a file and judges numbers."""
    add = parser.add_argument
    add("--rtol", default="1e-10", help="the relative error that passes (default 1e-10)")
    add("--rounding", choices=("nearest", "outward", "none"), default="nearest", help="which roundings pass too")
    add("--sheet", metavar="NAME", help="the worksheet, or the list in a JSON file")
    add("--decimal", choices=(".", ","), metavar="MARK", help=". or , where the file leaves that open")
    add("--all", action="store_true", help="in text, list every number and not just the worst")


def read_pairs(texts: Sequence[str], example: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        name, equals, value = map(str.strip, text.partition("="))
        if not (name and equals and value):
            raise InputError(f"cannot read {text!r:.60}; write it as in {example}")
        if name in found:
            raise InputError(f"{name} is given twice")
        found[name] = value
    return found


class RowOptions(TypedDict):
    digits: int
    jobs: int
    progress: bool | None


def row_options(options: Namespace) -> RowOptions:
    return {"digits": options.digits, "jobs": options.jobs, "progress": options.progress}
