"""Nodes in the parameters, read as linear forms, ratios and polyhedra in an objective's coordinates."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping

from sympy import Symbol

from ...errors import Reason, Undecided
from ...expr.algebra import as_fraction, substitute
from ...expr.domain import NONZERO, Requirement, provided, requirements
from ...expr.nodes import (
    NO_VALUE,
    ONE_NODE,
    ZERO_NODE,
    Const,
    Node,
    Undefined,
    Var,
    branch,
    is_zero,
    lift,
    product,
    summands,
)
from ...real import HALF, INFINITY, MINUS_INFINITY, ONE, ZERO, Piece, Region, spend
from ...real.value import MINUS_ONE
from ..level_set.coordinates import T, composition
from ..ranges import open_interval
from ..univariate.branches import front_tests, resolve
from ..univariate.piecewise import as_piecewise
from .linear import Constraint, Flat, Linear, Ratio, Relation

MAX_POLYHEDRA = 500


class NotLinear(Undecided):
    """The question is not one for the concave route."""


class Coordinates:
    """Each parameter as a ratio of linear forms. They share one denominator, which is positive on the domain."""

    def __init__(self, ratios: Mapping[Symbol, Ratio]) -> None:
        self.ratios = dict(ratios)
        self.denominator = next(iter(ratios.values())).denominator

    @classmethod
    def plain(cls, symbols: tuple[Symbol, ...]) -> Coordinates:
        return cls({x: Ratio.of(Linear.coordinate(j, len(symbols))) for j, x in enumerate(symbols)})

    def linear(self, node: Node) -> Linear | None:
        """The node times the denominator, if the node is linear in the parameters."""
        constant, terms = summands(node)
        if node.has_symbols or not all(type(term) is Var for term in terms):
            return None
        forms = [self.ratios[x].numerator.times(size) for term, size in terms.items() for x in term.variables]
        if constant is not ZERO or not forms:
            forms.append(self.denominator.times(constant))
        return functools.reduce(Linear.plus, forms)

    def ratio(self, node: Node) -> Ratio | None:
        if (form := self.linear(node)) is not None:
            return Ratio(form, self.denominator)
        if node.has_branches:
            return None
        numerator, denominator = map(self.linear, as_fraction(node))
        return None if numerator is None or denominator is None else Ratio(numerator, denominator)

    def outside_holes(self, node: Node, ratio: Ratio) -> Node:
        """An indicator that leaves out the holes of a node which its ratio fills, as x/(x + 1) does for 1/(1 + 1/x)."""

        def is_kept(needed: Requirement) -> bool:
            if needed.signs != NONZERO or (test := self.linear(needed.test)) is None:
                return False
            if (hole := Flat().cut(test)) is None:
                return True
            return (height := hole.constant(ratio.denominator)) is not None and height.sign() == 0

        needed = requirements(node, {})
        return ONE_NODE if all(map(is_kept, needed)) else provided(needed)

    def polyhedra(self, indicator: Node) -> list[list[Constraint]]:
        """Polyhedra whose union is the set on which a node with linear tests is 1."""
        found = list(itertools.islice(self._cases(indicator), MAX_POLYHEDRA + 1))
        if len(found) > MAX_POLYHEDRA:
            raise Undecided(f"the hypothesis falls into more than {MAX_POLYHEDRA} polyhedra", reason=Reason.SIZE)
        return found

    def _cases(self, indicator: Node) -> Iterator[list[Constraint]]:
        spend()
        if is_zero(indicator) or indicator is NO_VALUE:
            return
        if type(indicator) is Const and indicator.value == 1:
            yield []
            return
        if not indicator.has_branches:
            raise NotLinear("the hypothesis is not made of linear conditions")
        test = front_tests(indicator)[0]
        options = {sign: _resolved(indicator, test, sign) for sign in (-1, 0, 1)}
        joined = next((sign for sign in (-1, 1) if options[sign] == options[0]), None)
        for sign, option in options.items():
            if sign or joined is None:
                relation: Relation = "=" if not sign else ">=" if sign == joined else ">"
                for rest in self._cases(option):
                    for own in self._where(-test if sign < 0 else test, relation):
                        yield [*own, *rest]

    def _where(self, test: Node, relation: Relation) -> list[list[Constraint]]:
        """Polyhedra on which the test stands in that relation to zero."""
        if (form := self.linear(test)) is not None:
            return [[Constraint(form, relation)]]
        if (ratio := self.ratio(test)) is not None:
            return [
                [Constraint(ratio.numerator.times(sign), relation), Constraint(ratio.denominator.times(sign), ">")]
                for sign in (ONE, MINUS_ONE)
            ]
        if (parts := self.composition(test)) is None:
            raise NotLinear(f"the condition on {test} is not linear in the parameters")
        outer, inner = parts
        held = branch(outer, ZERO_NODE, ZERO_NODE if relation == ">" else ONE_NODE, lift(int(relation != "=")))
        pieces = _where_one(provided(requirements(outer, {}), held)).pieces
        return [case for each in pieces for case in self.polyhedra(within(inner, each))]

    def composition(self, node: Node) -> tuple[Node, Node] | None:
        """(h, g), where the node is h(g), h is a function of T, and g is a ratio of linear forms."""
        if self.ratio(node) is not None:
            return Var(T), node
        if len(node.variables) == 1:
            (x,) = node.variables
            return substitute(node, {x: Var(T)}), Var(x)
        if (parts := composition(node)) is None or (inner := self.composition(parts[1])) is None:
            return None
        return substitute(parts[0], {T: inner[0]}), inner[1]


def _where_one(indicator: Node) -> Region:
    line = open_interval(MINUS_INFINITY, INFINITY)
    if indicator is ONE_NODE:
        return Region([line])
    return Region(as_piecewise(indicator, T, line.low, line.high).above(line, HALF, strict=True))


def where_real(h: Node) -> Region:
    """Where a function of T has a value."""
    return _where_one(provided(requirements(h, {})))


def _resolved(indicator: Node, test: Node, sign: int) -> Node:
    try:
        return resolve(indicator, {test: sign}.get)
    except Undefined:
        return ZERO_NODE


def within(node: Node, piece: Piece) -> Node:
    """The indicator that the node lies in the piece."""
    if piece.is_point:
        return branch(node - piece.low, ZERO_NODE, ONE_NODE, ZERO_NODE)
    ends = [(piece.low, piece.low_open, ONE), (piece.high, piece.high_open, MINUS_ONE)]
    return product(
        branch((node - end) * sign, ZERO_NODE, ZERO_NODE if is_open else ONE_NODE, ONE_NODE)
        for end, is_open, sign in ends
        if not end.is_infinite()
    )
