"""Likelihoods with a scale, rewritten in (location / scale, 1 / scale), where many are log-concave (Pratt 1981).

Each variable keeps its symbol through both changes: to a location or a scale, and then to those coordinates.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import NamedTuple

from sympy import Symbol

from ...expr.algebra import log_abs, rebuild, substitute
from ...expr.nodes import Call, Const, Node, Product, Sum, Var, add, call, exponent_of, factors, multiply, summands
from ...real import Piece, spend
from ...real.arithmetic import is_exactly


class LocationScale(NamedTuple):
    """The parameters, as functions of locations and a scale."""

    scale: Symbol
    parameters: dict[Symbol, Node]

    def stays_in(self, x: Symbol, piece: Piece) -> bool:
        """Whether the piece is the positive half line, and the parameter is positive by the change itself."""
        return piece.low == 0 and piece.high.is_infinite() and (x == self.scale or self.parameters[x] != Var(x))

    def moved(self, f: Node) -> Node:
        """f with m / s written as m for each location, and 1 / s as s."""
        coordinates = {x: (1 if x == self.scale else Var(x)) / Var(self.scale) for x in self.parameters}
        return substitute(f, {x: substitute(node, coordinates) for x, node in self.parameters.items()})

    def straightened(self, f: Node) -> Node:
        """The same, simplified so that its linear predictors show. It is right where s > 0."""
        precision = Var(self.scale)

        @functools.cache
        def inside_calls(node: Node) -> Node:
            spend()
            if type(node) is not Call:
                return rebuild(node, inside_calls)
            argument = inside_calls(node.argument)
            size, powers = factors(argument)
            if node.function.name == "log" and all(map(exponent_of, powers)) and size > 0:
                return log_abs(argument)
            return call(node.function, _expanded(argument, precision))

        return inside_calls(self.moved(f))


def changes_of_variable(symbols: tuple[Symbol, ...], positive: tuple[Symbol, ...]) -> Iterator[LocationScale]:
    """Each positive parameter as the scale, or as a Weibull's shape, for which the others are on the log scale."""
    plain: dict[Symbol, Node] = {x: Var(x) for x in symbols}
    for s in positive:
        yield LocationScale(s, plain)
        yield LocationScale(s, plain | {s: 1 / Var(s)})
        if len(positive) == 2:
            yield LocationScale(s, plain | {x: call("exp", Var(x)) for x in positive} | {s: 1 / Var(s)})


def _expanded(node: Node, precision: Node) -> Node:
    """The node with each product that has one sum in it multiplied out, and (u**2) * precision**2 as one square."""
    if type(node) is Sum:
        return add([*[_expanded(term, precision) * size for term, size in node.terms.items()], Const(node.constant)])
    sums = [base for base in node.powers if type(base) is Sum] if type(node) is Product else []
    if type(node) is not Product or len(sums) != 1:
        return node
    power, rest = node.powers[sums[0]], multiply([pair for pair in node.powers.items() if pair[0] is not sums[0]])
    if is_exactly(power, 2) and rest == precision**2:
        return _expanded(sums[0] * precision, precision) ** 2
    if not is_exactly(power, 1):
        return node
    constant, terms = summands(sums[0])
    return add([rest * constant, *[_expanded(term * rest, precision) * size for term, size in terms.items()]])
