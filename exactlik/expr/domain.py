"""Where a function has a value.

Simplification may enlarge a domain, as when x/x becomes 1, but never shrinks it. So the domain is written down
before anything is rewritten, as an indicator that itself has a value everywhere. The product of the two is the
function extended by zero, and stays so under every substitution, cancellation and chart.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

import sympy
from sympy import Symbol

from ..errors import Undecided
from ..real import ONE, ZERO, Exact, Piece, Region, Value, spend, working
from ..real.arithmetic import as_integer, is_exactly
from ..real.assumptions import is_splitting
from ..real.box import Ranges
from ..real.comparison import order_if_known
from .algebra import is_indicator, linear, unsupported, with_leaves
from .nodes import (
    NO_VALUE,
    ONE_NODE,
    ZERO_NODE,
    Binary,
    Branch,
    Call,
    Const,
    Node,
    Nowhere,
    Opaque,
    Product,
    Sum,
    branch,
    children_first,
    exponent_of,
    factors,
    is_composite,
    is_zero,
    multiply,
    product,
)
from .program import interval_over

Signs = frozenset[int]
ANY_SIGN, NONZERO = frozenset((-1, 0, 1)), frozenset((-1, 1))
POSITIVE, NOT_NEGATIVE = frozenset((1,)), frozenset((0, 1))


class Requirement(NamedTuple):
    """The test must have one of these signs."""

    test: Node
    signs: Signs

    def choose(self, met: Node, failed: Node) -> Node:
        if self.signs == POSITIVE and is_indicator(self.test):
            if (met, failed) == (ONE_NODE, ZERO_NODE):  # a copy would double a Piecewise at each of its equations
                return self.test
            return with_leaves(self.test, lambda leaf: met if leaf == ONE_NODE else failed)
        return branch(self.test, *[met if sign in self.signs else failed for sign in (-1, 0, 1)])

    def is_met_on(self, ranges: Ranges) -> bool:
        """True is a proof, for the points of the ranges at which the test has a value."""
        return possible_signs(self.test, ranges) <= self.signs


def provided(needed: Iterable[Requirement], met: Node = ONE_NODE, failed: Node = ZERO_NODE) -> Node:
    """`met` where all requirements hold, and `failed` elsewhere. A test is read only where the earlier ones pass."""
    for requirement in reversed(list(needed)):
        met = requirement.choose(met, failed)
    return met


def requirements(node: Node, ranges: Ranges) -> list[Requirement]:
    """What must hold for the node to have a value, innermost first, less what plainly holds on the ranges."""
    found: dict[int, dict[Requirement, None]] = {}
    for part in children_first(node):
        spend()
        unconditional = part.children[:1] if type(part) is Branch else part.children
        needed = {requirement: None for child in unconditional for requirement in found[id(child)]}
        if type(part) is Branch:
            options = [
                ZERO_NODE if option == NO_VALUE else provided(r for r in found[id(option)] if r not in needed)
                for option in part.options
            ]
            own = [Requirement(branch(part.test, *options), POSITIVE)]
        else:
            own = _own_requirements(part)
        found[id(part)] = needed | {r: None for r in own if r not in needed and not r.is_met_on(ranges)}
    return list(found[id(node)])


def with_domain_of(parts: Iterable[Node], node: Node, ranges: Ranges) -> Node:
    """A node that was made from these parts, with any of their holes that have cancelled put back."""
    holes = [hole for part in parts for hole in requirements(part, ranges) if hole.signs != NOT_NEGATIVE]
    kept = set(requirements(node, ranges)) if holes else set()
    return provided([hole for hole in holes if hole not in kept], node, NO_VALUE)


def cut_off_by_steps(node: Node, ranges: Ranges) -> Node:
    """A product whose factors need not be real where another takes a case that is zero, as in Heaviside(x) * sqrt(x).

    Those factors are made zero there, which lasts inside a sum or a power. It changes no value which the product had,
    and 1/0 and log(0) still have none.
    """
    if not (node.has_branches and is_composite(node)):
        return node
    scale, powers = factors(node)
    steps = [base for base, n in powers.items() if type(base) is Branch and type(n) is Exact and n > 0]
    needs = {base: requirements(multiply([(base, n)]), ranges) for base, n in powers.items()} if steps else {}
    partly_real = {base: powers[base] for base in needs if any(-1 not in each.signs for each in needs[base])}
    inner = multiply(partly_real.items())
    support = product(
        with_leaves(step, lambda leaf: ZERO_NODE if is_zero(leaf) else ONE_NODE)
        for step in steps
        if step not in partly_real and step.variables & inner.variables and not _is_abs_or_sign(step)
    )
    if type(support) is Const:
        return node
    others = [pair for pair in powers.items() if pair[0] not in partly_real]
    return multiply([*others, (branch(support, ZERO_NODE, _zero_where_not_real(inner, ranges), inner), ONE)], scale)


def _zero_where_not_real(node: Node, ranges: Ranges) -> Node:
    """The node, made zero where a root or logarithm in it is not real. Its poles still have no value."""
    needed = requirements(node, ranges)
    real = [r if is_indicator(r.test) else r._replace(signs=r.signs | {0}) for r in needed]
    cut = provided(real, node)
    if len(needed) == 1:  # no other root can hide a pole
        return cut
    poles = [r.test for r in needed if 0 not in r.signs and not is_indicator(r.test)]
    for pole in poles:
        is_clear = provided(requirements(pole, ranges), branch(pole, ONE_NODE, ZERO_NODE, ONE_NODE), ONE_NODE)
        cut = Requirement(is_clear, POSITIVE).choose(cut, NO_VALUE)
    return cut


def _is_abs_or_sign(step: Branch) -> bool:
    below, _, above = step.options
    return not is_zero(above) and below == -above


def require_known_domain(node: Node, ranges: Ranges) -> None:
    """Refuse a node that may lack a value where its `requirements` hold, which only evaluating it would show."""
    for part in children_first(node):
        if type(part) is Opaque and part.function not in (pow, sympy.factorial, sympy.frac, sympy.floor, sympy.ceiling):
            raise unsupported(part.function)
        one_sided = type(part) is Call and part.function.needs_positive and not part.function.if_negative
        if type(part) is Call and one_sided and -1 in possible_signs(part.argument, ranges):
            raise Undecided(f"the function {part.function.name} is supported for positive arguments only")


def _own_requirements(node: Node) -> list[Requirement]:
    if type(node) is Product:
        return [r for base, exponent in node.powers.items() for r in power_requirements(base, exponent)]
    if type(node) is Call and node.function.if_negative:
        return [Requirement(node.argument, POSITIVE if node.function.has_pole_at_zero else NOT_NEGATIVE)]
    if type(node) is Call and node.function.has_pole_at_zero:  # a negative argument is refused where it is met
        return [Requirement(node.argument, NONZERO)]
    if type(node) is Binary:
        return [Requirement(node.children[j], NONZERO) for j in node.function.poles]
    if type(node) is Opaque and node.function is pow:
        base, power = node.children
        return [Requirement(branch(power, base, ONE_NODE, ONE_NODE), NONZERO)]
    if type(node) is Opaque and node.function is sympy.factorial:  # its poles are the negative whole numbers
        (n,) = node.children
        return [Requirement(branch(n, Opaque(sympy.frac, n), ONE_NODE, ONE_NODE), POSITIVE)]
    return []


def power_requirements(base: Node, exponent: Value) -> list[Requirement]:
    if (integer := as_integer(exponent)) is not None:
        return [Requirement(base, NONZERO)] if integer < 0 else []
    sign = exponent.sign() if is_splitting() else order_if_known(exponent, ZERO)
    if sign == 0:
        return []
    if exponent.free_symbols and exponent.exact is not None and exponent.exact.is_integer:
        return [Requirement(base, NONZERO)] if sign == -1 else []
    return [Requirement(base, POSITIVE if sign == -1 else NOT_NEGATIVE)]


def hull(regions: Mapping[Symbol, Region]) -> Ranges:
    """The least interval around each region."""
    ends = {x: (region.pieces[0], region.pieces[-1]) for x, region in regions.items() if region.pieces}
    return {x: Piece(first.low, last.high, first.low_open, last.high_open) for x, (first, last) in ends.items()}


def possible_signs(node: Node, ranges: Ranges) -> Signs:
    """A set that holds the sign of the node at each point of the ranges where it has a value.

    By the rules of signs, which see that an open end is not reached, and then by interval arithmetic.
    """
    signs = _by_structure(node, ranges)
    numeric = type(node) in (Sum, Call) and not (node.has_branches or node.has_symbols)
    if len(signs) > 1 and numeric and node.variables <= ranges.keys():
        own = {x: ranges[x] for x in ranges if x in node.variables}
        if not any(end.free_symbols for piece in own.values() for end in (piece.low, piece.high)):
            with suppress(Undecided), working():
                interval = interval_over(node, own)
                signs &= {
                    s for s, may in ((-1, interval.low < 0), (0, not interval.sign), (1, interval.high > 0)) if may
                }
    return signs


def _by_structure(node: Node, ranges: Ranges) -> Signs:
    if type(node) is Nowhere:
        return frozenset()
    if type(node) is Const:
        return _signs_of(node.value)
    if len(node.variables) == 1 and (x := next(iter(node.variables))) in ranges and (line := linear(node, x)):
        return _signs_of_line(*line, ranges[x])
    if type(node) is Sum and len(node.terms) == 1:
        ((term, coefficient),) = node.terms.items()
        if (u := exponent_of(term)) is not None and is_exactly(node.constant, 1) and is_exactly(coefficient, -1):
            return frozenset(-sign for sign in possible_signs(u, ranges))  # 1 - exp(u)
        if type(term) is Call and term.function.trend and term.function.bounds and not term.function.needs_positive:
            # A function that is strictly monotone on the line never reaches its bounds.
            ends = [_signs_of(node.constant + coefficient * bound) for bound in term.function.bounds]
            if len(signs := (ends[0] | ends[1]) - {0}) == 1:
                return signs
    if type(node) is Sum:
        signs = _signs_of(node.constant)
        for term, coefficient in node.terms.items():
            signs = _sum(signs, _product(_signs_of(coefficient), possible_signs(term, ranges)))
            if signs == ANY_SIGN:
                break
        return signs
    if type(node) is Product:
        signs = POSITIVE
        for base, exponent in node.powers.items():
            signs = _product(signs, _power(possible_signs(base, ranges), exponent))
        return signs
    if type(node) is Call:
        return _signs_of_call(node, ranges)
    if type(node) is Branch and not any(option.has_branches for option in node.options):
        reached = [(sign, node.options[sign + 1]) for sign in possible_signs(node.test, ranges)]
        return frozenset().union(*[_signs_given(node.test, sign, option, ranges) for sign, option in reached])
    return ANY_SIGN


def _signs_of_call(node: Call, ranges: Ranges) -> Signs:
    function = node.function
    if function.trend > 0 and function.centre is ZERO:
        return possible_signs(node.argument, ranges)
    if not function.is_positive:
        return ANY_SIGN
    # Below 0 a function may go on with either sign, as gamma does, though the table says nothing of it there.
    return NONZERO if function.needs_positive and -1 in possible_signs(node.argument, ranges) else POSITIVE


def _signs_given(test: Node, sign: int, option: Node, ranges: Ranges) -> Signs:
    if option == test or option == -test:  # as in Abs
        return frozenset((sign if option == test else -sign,))
    return possible_signs(option, ranges)


def _signs_of(value: Value) -> Signs:
    sign = order_if_known(value, ZERO)
    return ANY_SIGN if sign is None else frozenset((sign,))


def _signs_of_line(offset: Value, slope: Value, piece: Piece) -> Signs:
    if not (direction := order_if_known(slope, ZERO)):
        return ANY_SIGN
    root = -offset / slope
    for end, is_open, side in ((piece.low, piece.low_open, 1), (piece.high, piece.high_open, -1)):
        if (order := order_if_known(end, root)) in (0, side):
            return frozenset((side * direction,) if order or is_open else (0, side * direction))
    return ANY_SIGN


def _sum(left: Signs, right: Signs) -> Signs:
    pairs = [(a, b) for a in left for b in right]
    return ANY_SIGN if any(a * b < 0 for a, b in pairs) else frozenset(a or b for a, b in pairs)


def _product(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def _power(base: Signs, exponent: Value) -> Signs:
    integer, direction = as_integer(exponent), order_if_known(exponent, ZERO)
    if integer is None and -1 in base and exponent.free_symbols:
        return ANY_SIGN  # the symbols may make it a whole number
    signs = base if integer is not None and integer % 2 else frozenset(map(abs, base))
    if integer is None and -1 in base and exponent.rational() is None:
        signs |= base  # it may be a whole number in disguise
    return signs if direction == 1 else signs - {0} if direction == -1 else signs | POSITIVE
