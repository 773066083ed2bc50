"""Reading the command line. A command is loaded only once its arguments are accepted."""

from __future__ import annotations

import functools
import re
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from importlib import import_module

from .. import __version__
from .signatures import COMMANDS

_OVERVIEW = """\
examples:
  exactlik reproduce
  exactlik test "theta*(1-theta)^5" --space theta=0..1 --hypothesis "theta>=1/2"
  exactlik fit births.csv "low ~ age + smoke" --family logistic
  exactlik plan "Bernoulli(1/3)" "Bernoulli(2/3)" --n 5,10,20
  exactlik table clopper-pearson x=0..10 n=10 alpha=0.05,0.01
  exactlik verify clopper-pearson results.csv

exit status:
  0 success, 1 a checked number is wrong, 2 bad input, 3 undecided"""


def _overview_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="exactlik",
        description="Exact likelihood inference: every digit shown is proved.",
        epilog=_OVERVIEW,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"exactlik {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (purpose, _) in COMMANDS.items():
        commands.add_parser(name, help=purpose)
    return parser


@functools.cache
def _command_parser(name: str) -> ArgumentParser:
    purpose, add_arguments = COMMANDS[name]
    parser = ArgumentParser(f"exactlik {name}", description=purpose, formatter_class=RawDescriptionHelpFormatter)
    add_arguments(parser)
    return parser


def parse(arguments: list[str]) -> Namespace:
    """The options, among them `run`, the command that takes them."""
    # argparse takes "-1<mu" for an option, unless it has a space.
    arguments = [f" {each}" if re.match(r"-(?!-).*[<>^*(+]", each) else each for each in arguments]
    start = next((place + 1 for place, word in enumerate(arguments) if word in COMMANDS), len(arguments))
    name = _overview_parser().parse_args(arguments[:start]).command
    # Settings and options may come in any order, which argparse allows only in a parser without subcommands.
    options = _command_parser(name).parse_intermixed_args(arguments[start:])
    options.run = import_module(f".commands.{name}", __package__).run
    return options
