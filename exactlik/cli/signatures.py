"""The arguments of each command. They stand apart from the work, so that help and complaints need no sympy."""

from __future__ import annotations

from argparse import ArgumentParser

from ..likelihood.regression_options import FAMILIES, TIES
from .options import (
    FAMILIES_HELP,
    FIT_COLUMNS,
    add_output_options,
    add_quantity_options,
    add_style_options,
    add_verdict_options,
)

_FIT_HELP = """\
examples:
  exactlik fit births.csv "low ~ age + C(race) + smoke" --family logistic
  exactlik fit trial.xlsx "time ~ arm" --family cox --event died --exponentiate

A formula has column names, the operators + - * : / ^, C() for a category,
I() for arithmetic, and a few functions such as log. It is never executed."""


def _reproduce(parser: ArgumentParser) -> None:
    add_output_options(parser)
    add = parser.add_argument
    add("paper", nargs="?", type=str.lower, choices=("walley", "royall"), help="default: both")
    add("--figures", metavar="DIR", help="also draw the papers' figures here")


def _test(parser: ArgumentParser) -> None:
    add_output_options(parser)
    parser.epilog = FAMILIES_HELP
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
    add_style_options(parser)


def _fit(parser: ArgumentParser) -> None:
    add_output_options(parser)
    parser.set_defaults(digits=None)  # --check shows more
    parser.epilog = _FIT_HELP
    add = parser.add_argument
    add("file", metavar="FILE", help="CSV, TSV, JSON or xlsx; - is standard input")
    add("formula", help='such as "low ~ age + smoke"')
    add("--family", required=True, choices=FAMILIES, metavar="FAMILY", help=", ".join(FAMILIES))
    for name, meaning in FIT_COLUMNS.items():
        add(f"--{name}", metavar="COLUMN", help=meaning)
    add("--ties", choices=TIES, default=TIES[0], help="cox (default: efron)")
    add("--alpha", default="0.05", help="of the profile intervals (default 0.05)")
    add("--k", default="8", help="of the 1/k intervals (default 8)")
    add("--exponentiate", action="store_true", help="odds, rate or hazard ratios")
    add("--plot", metavar="FILE", help="draw the profile likelihoods (png, pdf or svg)")
    add("--of", action="append", default=[], metavar="NAME", help="plot only this coefficient")
    add("--check", metavar="FILE", help="judge a table of coefficients, as R's broom writes it")
    add_style_options(parser)
    add_verdict_options(parser)


def _plan(parser: ArgumentParser) -> None:
    add_output_options(parser)
    parser.epilog = FAMILIES_HELP
    add = parser.add_argument
    add("h1", metavar="H1", help='one observation under the first hypothesis, such as "Bernoulli(1/2)"')
    add("h2", metavar="H2", help='and under the second, such as "Bernoulli(0.7)"')
    add("-k", "--k", default="8", help="the likelihood ratio that counts as strong (default 8)")
    add("-n", "--n", help="sample sizes, such as 10,20 or 5..50:5 (default: those that meet the bounds)")
    add("--weak", help="find the sample size that keeps weak evidence this rare (default 0.05 without --n)")
    add("--misleading", help="and misleading evidence this rare")
    add("--under", metavar="TRUTH", help="1, 2 or a third distribution (default: both 1 and 2)")
    add_style_options(parser)


def _table(parser: ArgumentParser) -> None:
    add_output_options(parser)
    add_quantity_options(parser)
    parser.add_argument(
        "settings", nargs="*", metavar="NAME=VALUES", help="n=10, x=0..n, p=0.1..0.9:0.1, alpha=0.05,0.01"
    )
    add_style_options(parser)


def _verify(parser: ArgumentParser) -> None:
    add_output_options(parser, digits=17)
    add_quantity_options(parser)
    add_verdict_options(parser)
    add = parser.add_argument
    add("file", metavar="FILE", help="CSV, TSV, JSON or xlsx; - is standard input")
    add("settings", nargs="*", metavar="NAME=VALUE", help="an input that the file lacks, such as alpha=0.05")
    add("--column", action="append", default=[], metavar="NAME=HEADER", help="a column with another header")
    add("--only", action="append", default=[], metavar="NAME", help="check only this result")


def _vectors(parser: ArgumentParser) -> None:
    add_output_options(parser, digits=30)
    add_quantity_options(parser)
    add = parser.add_argument
    add("settings", nargs="*", metavar="NAME=VALUE", help="hold an input fixed, such as alternative=two-sided")
    add("--count", type=int, default=100, metavar="N", help="ordinary cases, after the hard ones (default 100)")
    add("--seed", type=int, default=0, metavar="N", help="for the ordinary cases (default 0)")
    add("--max-n", type=int, metavar="N", help="leave out cases with a larger count")


def _list(parser: ArgumentParser) -> None:
    add_output_options(parser)
    parser.add_argument("quantity", nargs="?", metavar="WORD", help="a quantity to explain, or a word to search for")


# Each names a module of `commands`.
COMMANDS = {
    "reproduce": ("recompute the numbers that the papers print", _reproduce),
    "test": ("weigh one hypothesis by every method, side by side", _test),
    "fit": ("a regression on a file of data", _fit),
    "plan": ("the chances of weak and misleading evidence, and sample sizes", _plan),
    "table": ("a named quantity over a grid", _table),
    "verify": ("check another program's numbers", _verify),
    "vectors": ("inputs with proved answers, for other test suites", _vectors),
    "list": ("the named quantities and their columns", _list),
}
