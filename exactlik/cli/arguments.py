"""The command's arguments and help text."""

from __future__ import annotations

import argparse
import functools
import re
import textwrap
from collections.abc import Iterable
from typing import Any

from .. import __version__
from ..referee.catalogue import CATALOGUE
from ..report.tables import FORMATS

# sympy.stats families, with their parameters in sympy's order.
FAMILIES = {
    "Bernoulli": "p", "Beta": "a, b", "Binomial": "n, p", "Cauchy": "centre, scale", "Exponential": "rate",
    "Gamma": "shape, scale", "Geometric": "p", "Laplace": "centre, scale", "Logistic": "centre, scale",
    "LogNormal": "mean, sd", "NegativeBinomial": "r, p", "Normal": "mean, sd", "Poisson": "mean",
    "StudentT": "df", "Uniform": "low, high", "Weibull": "scale, shape",
}  # fmt: skip
_OVERVIEW = """\
examples:
  exactlik reproduce
  exactlik test "theta*(1-theta)^5" --space theta=0..1 --hypothesis "theta>=1/2"
  exactlik plan "Bernoulli(1/3)" "Bernoulli(2/3)" --n 5,10,20
  exactlik table clopper-pearson x=0..10 n=10 alpha=0.05,0.01
  exactlik verify clopper-pearson results.csv

exit status:
  0 success, 1 a checked number is wrong, 2 bad input, 3 undecided"""


def _listed(title: str, entries: Iterable[str]) -> str:
    return f"{title}:\n" + textwrap.indent(textwrap.fill(", ".join(entries), 77, break_on_hyphens=False), "  ")


_NAMES = _listed("quantities (`exactlik list NAME` explains the columns)", CATALOGUE)
_LAWS = _listed("distributions", [f"{name}({parameters.replace(' ', '')})" for name, parameters in FAMILIES.items()])


def _command(commands: Any, name: str, purpose: str, digits: int = 6, epilog: str | None = None) -> Any:
    parser = commands.add_parser(
        name,
        help=purpose,
        description=purpose,
        epilog=epilog,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, help="default: from the name of the output file, or else text")
    add("--digits", type=int, default=digits, metavar="N", help=f"significant figures (default {digits})")
    add("-o", "--output", metavar="FILE", help="write here, whole or not at all")
    add("--seconds", type=float, metavar="S", help="the time allowed for each number (default 40)")
    return parser


def _over_rows(commands: Any, name: str, purpose: str, digits: int) -> Any:
    parser = _command(commands, name, purpose, digits, _NAMES)
    parser.add_argument("quantity", metavar="QUANTITY")
    parser.add_argument("-j", "--jobs", type=int, default=1, metavar="N", help="the number of processes")
    parser.add_argument("--progress", action=argparse.BooleanOptionalAction, help="default: in a terminal")
    return parser


def _styles(parser: Any) -> None:
    parser.add_argument(
        "--style", choices=("figures", "decimals", "fractions"), default="figures",
        help="what --digits counts (default: figures), or exact fractions where there are any",
    )  # fmt: skip
    parser.add_argument("--outward", action="store_true", help="round lower limits down and upper limits up")


def _reproduce(commands: Any) -> None:
    add = _command(commands, "reproduce", "recompute the numbers that the papers print").add_argument
    add("paper", nargs="?", type=str.lower, choices=("walley", "royall"), help="default: both")
    add("--figures", metavar="DIR", help="also draw the papers' figures here")


def _test(commands: Any) -> None:
    parser = _command(commands, "test", "weigh one hypothesis by every method, side by side", epilog=_LAWS)
    add = parser.add_argument
    add("likelihood", help='a formula such as "theta*(1-theta)^5"')
    add("--space", action="append", required=True, help="theta=0..1, mu=-oo..oo, s=(0,5], k={1,2,3} or a+b+c=1")
    add("--hypothesis", required=True, help='such as "theta >= 1/2", "c = e" or "0.4 < theta < 0.6"')
    add("--q", action="append", default=[], help='such as "theta ~ Beta(1/2, 1/2)" (default: uniform)')
    add("--alpha0", help="the largest level with a guarantee under contamination (default 0.1)")
    add("--s", default="1", help="the weight of the imprecise beta priors (default 1)")
    add("--psi", metavar="FORMULA", help='the scale of the bounded derivative model, such as "log(theta)"')
    add("--c", default="1", help="and its bound on the log prior's derivative (default 1)")
    add("--explain", action="store_true", help="show the derivations too")
    add("--plot", metavar="FILE", help="draw the likelihood (png, pdf or svg)")
    _styles(parser)


def _plan(commands: Any) -> None:
    parser = _command(commands, "plan", "the chances of weak and misleading evidence, and sample sizes", epilog=_LAWS)
    add = parser.add_argument
    add("h1", metavar="H1", help='one observation under the first hypothesis, such as "Bernoulli(1/2)"')
    add("h2", metavar="H2", help='and under the second, such as "Bernoulli(0.7)"')
    add("-k", "--k", default="8", help="the likelihood ratio that counts as strong (default 8)")
    add("-n", "--n", help="sample sizes, such as 10,20 or 5..50:5 (default: those that meet the bounds)")
    add("--weak", help="find the sample size that keeps weak evidence this rare (default 0.05 without --n)")
    add("--misleading", help="and misleading evidence this rare")
    add("--under", metavar="TRUTH", help="1, 2 or a third distribution (default: both 1 and 2)")
    _styles(parser)


def _table(commands: Any) -> None:
    parser = _over_rows(commands, "table", "a named quantity over a grid", 6)
    parser.add_argument(
        "settings", nargs="*", metavar="NAME=VALUES", help="n=10, x=0..n, p=0.1..0.9:0.1, alpha=0.05,0.01"
    )
    _styles(parser)


def _verify(commands: Any) -> None:
    add = _over_rows(commands, "verify", "check another program's numbers", 17).add_argument
    add("file", metavar="FILE", help="CSV, TSV, JSON or xlsx; - is standard input")
    add("settings", nargs="*", metavar="NAME=VALUE", help="an input that the file lacks, such as alpha=0.05")
    add("--rtol", default="1e-10", help="the relative error that passes (default 1e-10)")
    add("--rounding", choices=("nearest", "outward", "none"), default="nearest", help="which roundings pass too")
    add("--column", action="append", default=[], metavar="NAME=HEADER", help="a column with another header")
    add("--only", action="append", default=[], metavar="NAME", help="check only this result")
    add("--sheet", metavar="NAME", help="the worksheet, or the list in a JSON file")
    add("--decimal", choices=(".", ","), metavar="MARK", help=". or , where the file leaves that open")
    add("--all", action="store_true", help="in text, list every number and not just the worst")


def _vectors(commands: Any) -> None:
    add = _over_rows(commands, "vectors", "inputs with proved answers, for other test suites", 30).add_argument
    add("settings", nargs="*", metavar="NAME=VALUE", help="hold an input fixed, such as alternative=two-sided")
    add("--count", type=int, default=100, metavar="N", help="ordinary cases, after the hard ones (default 100)")
    add("--seed", type=int, default=0, metavar="N", help="for the ordinary cases (default 0)")
    add("--max-n", type=int, metavar="N", help="leave out cases with a larger count")


def _list(commands: Any) -> None:
    parser = _command(commands, "list", "the named quantities and their columns")
    parser.add_argument("quantity", nargs="?", metavar="QUANTITY", help="explain each column of this one")


@functools.cache
def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        prog="exactlik",
        description="Exact likelihood inference: every digit shown is proved.",
        epilog=_OVERVIEW,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"exactlik {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for add_command in (_reproduce, _test, _plan, _table, _verify, _vectors, _list):
        add_command(commands)
    return parser, commands.choices


def parse(arguments: list[str]) -> argparse.Namespace:
    parser, commands = _parsers()
    # argparse takes "-1<mu" for an option, unless it has a space.
    arguments = [f" {each}" if re.match(r"-(?!-).*[<>^*(+]", each) else each for each in arguments]
    if arguments and arguments[0] in commands:
        # Settings and options may come in any order, which argparse allows only below the top level.
        return commands[arguments[0]].parse_intermixed_args(arguments[1:], argparse.Namespace(command=arguments[0]))
    return parser.parse_args(arguments)
