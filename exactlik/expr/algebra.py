"""Exact operations on nodes: substitution, differentiation, factoring into independent parts."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Mapping

import sympy
from sympy import Symbol

from ..caching import remembered
from ..errors import InputError, Undecided
from ..real import INFINITY, MINUS_INFINITY, ONE, ZERO, Exact, Value
from ..real.arithmetic import as_integer
from ..real.expressions import from_sympy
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
    Undefined,
    Var,
    add,
    branch,
    call,
    combine,
    exponent_of,
    factors,
    is_composite,
    is_zero,
    lift,
    multiply,
    summands,
    value_of,
)

Point = Mapping[Symbol, Value]


def rebuild(node: Node, change: Callable[[Node], Node]) -> Node:
    """The same kind of node, with `change` applied to each child."""
    if type(node) is Sum:
        return combine([(change(term), c) for term, c in node.terms.items()], node.constant)
    if type(node) is Product:
        return _rebuild_product(node, change)
    if type(node) is Call:
        return call(node.function, change(node.argument))
    if type(node) is Branch:
        return _rebuild_branch(node, change)
    if type(node) is Binary:
        return node.function(*map(change, node.children))
    if type(node) is Opaque:
        return _apply_opaque(node.function, [change(child) for child in node.children])
    return node


def _rebuild_product(node: Product, change: Callable[[Node], Node]) -> Node:
    """Where an indicator is zero, the other factors need have no value: that is how a function is restricted."""
    if not node.has_branches:
        return multiply([(change(base), exponent) for base, exponent in node.powers.items()])
    changed, failure = {}, None
    for base, exponent in node.powers.items():
        if type(exponent) is Exact and exponent > 0 and is_indicator(base):
            try:
                changed[base] = change(base)
            except InputError as error:  # another indicator may yet hide this one
                failure = error
                continue
            if is_zero(changed[base]):
                return ZERO_NODE
    if failure is not None:
        raise failure
    return multiply([(changed[base] if base in changed else change(base), n) for base, n in node.powers.items()])


def _rebuild_branch(node: Node, change: Callable[[Node], Node]) -> Node:
    while type(node) is Branch:
        test = change(node.test)
        if type(test) is not Const:
            return branch(test, *[_or_nowhere(change, option) for option in node.options])
        node = node.options[test.value.sign() + 1]
    return change(defined(node))


def defined(node: Node) -> Node:
    if type(node) is Nowhere:
        raise Undefined("it has no value there (a Piecewise needs a last case with the condition True)")
    return node


def _or_nowhere(change: Callable[[Node], Node], option: Node) -> Node:
    try:
        return change(option)
    except InputError:
        return NO_VALUE  # harmless unless this option is chosen


def _apply_opaque(function: Callable[..., object], arguments: list[Node]) -> Node:
    if function is pow and type(arguments[1]) is Const:
        return arguments[0] ** arguments[1]
    exact = [argument.value.exact for argument in arguments if type(argument) is Const]
    if len(exact) < len(arguments):
        return Opaque(function, *arguments)
    if any(argument is None for argument in exact):
        raise unsupported(function)
    try:
        found = function(*exact)
    except (ValueError, TypeError) as error:
        raise InputError(f"{function.__name__} has no value at {', '.join(map(str, exact))}: {error}") from None
    if found is sympy.zoo:
        raise Undefined("it divides by zero" if function is pow else f"it meets a pole of {function.__name__}")
    return Const(from_sympy(found, "the function"))


def unsupported(function: object) -> Undecided:
    return Undecided(f"the function {getattr(function, '__name__', function)} is not supported here")


def substitute(node: Node, replacements: Mapping[Symbol, Node], vanishing: Collection[Node] = ()) -> Node:
    """The node with its variables replaced. The `vanishing` parts are known to become zero.

    It is right wherever the node has a value. A hole can cancel, so see `domain` for how to keep one.
    """
    done: dict[int, Node] = {}

    def change(part: Node) -> Node:
        if vanishing and part in vanishing:
            return ZERO_NODE
        if type(part) is Var:
            return replacements.get(part.symbol, part)
        if not part.has_branches and part.variables.isdisjoint(replacements):
            return part
        if id(part) not in done:
            done[id(part)] = rebuild(part, change)
        return done[id(part)]

    return change(node)


def fix(node: Node, point: Point, vanishing: Collection[Node] = ()) -> Node:
    """The node with some variables held at a point."""
    return substitute(node, {symbol: Const(value) for symbol, value in point.items()}, vanishing)


def evaluate(node: Node, point: Point) -> Value:
    """The exact value at a point. Raises `Undefined` where there is none."""
    return value_of(defined(fix(node, point)))


def is_defined(node: Node, point: Point) -> bool:
    """False if holding these variables leaves the node with no value."""
    try:
        fix(node, point)
    except Undefined:
        return False
    return True


def has_value(node: Node, point: Point) -> bool:
    """Like `is_defined`, for a node that need not be real."""
    try:
        fix(node, point)
    except InputError:
        return False
    return True


@functools.lru_cache(maxsize=256)
def derivative(node: Node, x: Symbol) -> Node:
    """The derivative of a node without branches."""

    @functools.cache
    def slope(part: Node) -> Node:
        if x not in part.variables:
            return ZERO_NODE
        if type(part) is Var:
            return ONE_NODE
        if type(part) is Sum:
            return combine([(slope(term), c) for term, c in part.terms.items()])
        if type(part) is Call:
            return part.function.derivative(part.argument) * slope(part.argument)
        if type(part) is Product:
            pairs = part.powers.items()
            return add(multiply([(part, ONE), (b, -ONE), (slope(b), ONE)], n) for b, n in pairs if x in b.variables)
        if type(part) is Binary:
            moving = [(j, child) for j, child in enumerate(part.children) if x in child.variables]
            return add(part.function.partial(j, *part.children) * slope(child) for j, child in moving)
        raise unsupported(getattr(part, "function", "Piecewise"))

    return slope(node)


def log_abs(node: Node) -> Node:
    """log|node| as a sum, in which nothing overflows and large exponents are coefficients."""
    scale, powers = factors(node)
    terms = [] if scale is ONE else [(call("log", Const(abs(scale))), ONE)]
    for base, exponent in powers.items():
        if (argument := exponent_of(base)) is not None:
            terms.append((argument, exponent))
        elif type(base) is Call and base.function.name == "gamma":
            terms.append((call("loggamma", base.argument), exponent))
        elif is_composite(base):
            terms.append((log_abs(base), exponent))
        else:
            terms.append((call("logabs", base), exponent))
    return combine(terms)


def linear(node: Node, x: Symbol) -> tuple[Value, Value] | None:
    """(a, b) if the node is a + b*x with constant a and b."""
    if type(node) is Var:
        return (ZERO, ONE) if node.symbol == x else None
    if type(node) is Sum and len(node.terms) == 1:
        ((term, coefficient),) = node.terms.items()
        if type(term) is Var:
            return (node.constant, coefficient) if term.symbol == x else None
        if (inner := linear(term, x)) is not None:
            return node.constant + coefficient * inner[0], coefficient * inner[1]
    return None


def as_fraction(node: Node) -> tuple[Node, Node]:
    """(top, bottom), with no division left at the level of sums and whole powers."""
    top, bottom = lift(node.constant) if type(node) is Sum else ONE_NODE, ONE_NODE
    if type(node) is Sum:
        for term, coefficient in node.terms.items():
            above, below = as_fraction(term)
            top, bottom = top * below + above * coefficient * bottom, bottom * below
    elif type(node) is Product:
        for base, exponent in node.powers.items():
            sides = as_fraction(base) if as_integer(exponent) else (base, ONE_NODE)
            above, below = sides if exponent > 0 else sides[::-1]
            top, bottom = top * above ** abs(exponent), bottom * below ** abs(exponent)
    else:
        top = node
    return top, bottom


Coefficients = list[Node]


def in_powers_of(node: Node, x: Symbol, degree: int) -> tuple[Coefficients, Coefficients] | None:
    """The node as a ratio of polynomials in x of at most this degree, lowest power first."""
    if x not in node.variables:
        return [node], [ONE_NODE]
    if type(node) is Var:
        return [ZERO_NODE, ONE_NODE], [ONE_NODE]
    if type(node) is Sum:
        top, bottom = [lift(node.constant)], [ONE_NODE]
        for term, coefficient in node.terms.items():
            if (part := in_powers_of(term, x, degree)) is None:
                return None
            above = _times(part[0], [Const(coefficient)])
            if part[1] == bottom:
                top = _plus(top, above)
            else:
                top, bottom = _plus(_times(top, part[1]), _times(above, bottom)), _times(bottom, part[1])
            if max(len(top), len(bottom)) > degree + 1:
                return None
        return top, bottom
    if type(node) is not Product:
        return None
    sides: list[Coefficients] = [[ONE_NODE], [ONE_NODE]]
    for base, exponent in node.powers.items():
        if x not in base.variables:
            sides[0] = _times(sides[0], [multiply([(base, exponent)])])
            continue
        count, part = as_integer(exponent), in_powers_of(base, x, degree)
        if count is None or part is None or abs(count) > degree:
            return None
        for _ in range(abs(count)):
            sides = [_times(side, more) for side, more in zip(sides, part if count > 0 else part[::-1])]
    return (sides[0], sides[1]) if max(map(len, sides)) <= degree + 1 else None


def _plus(left: Coefficients, right: Coefficients) -> Coefficients:
    result = [add(side[k] for side in (left, right) if k < len(side)) for k in range(max(len(left), len(right)))]
    while len(result) > 1 and is_zero(result[-1]):
        result.pop()
    return result


def _times(left: Coefficients, right: Coefficients) -> Coefficients:
    return [
        add(a * right[k - i] for i, a in enumerate(left) if 0 <= k - i < len(right))
        for k in range(len(left) + len(right) - 1)
    ]


def times(f: Node, weight: Node) -> Node:
    """f * weight. The last product is kept, so that what is learnt about it serves the next question too."""
    if weight is ONE_NODE:
        return f
    last = _last_product(f)
    if not last or last[0] is not weight:
        last[:] = weight, multiply([(weight, ONE), (f, ONE)])
    return last[1]


@remembered
def _last_product(f: Node) -> list[Node]:
    """Empty, or a weight and f times that weight."""
    return []


def is_indicator(node: Node) -> bool:
    """Whether the node is plainly 0 or 1 everywhere."""
    waiting, seen = [node], set()
    while waiting:
        if type(part := waiting.pop()) is Branch:
            waiting += [] if id(part) in seen else part.options
            seen.add(id(part))
        elif part not in (ZERO_NODE, ONE_NODE):
            return False
    return True


def with_leaves(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node's own outer branches, with `change` applied to the options that they end in."""
    done: dict[int, Node] = {}
    waiting = [node]
    while waiting:  # without recursion, since a long Piecewise nests deeply
        part = waiting[-1]
        if type(part) is not Branch:
            done[id(waiting.pop())] = change(part)
        elif missing := {id(option): option for option in part.options if id(option) not in done}:
            waiting += missing.values()
        else:
            done[id(waiting.pop())] = branch(part.test, *[done[id(option)] for option in part.options])
    return done[id(node)]


def split_indicators(node: Node) -> tuple[Node, Node]:
    """The product of the factors that are plainly 0 or 1, and that of the rest."""
    if not node.has_branches:
        return ONE_NODE, node
    scale, powers = factors(node)
    indicators = {base: n for base, n in powers.items() if type(n) is Exact and n > 0 and is_indicator(base)}
    return multiply(indicators.items()), multiply([pair for pair in powers.items() if pair[0] not in indicators], scale)


def is_infinite_constant(node: Node) -> bool:
    return type(node) is Const and node.value.key in (INFINITY.key, MINUS_INFINITY.key)


def small_factors(node: Node) -> tuple[Value, list[tuple[Node, Value]]]:
    """Like `factors`, with exp(u + v) split into exp(u) and exp(v)."""
    scale, powers = factors(node)
    pairs = []
    for base, exponent in powers.items():
        argument = exponent_of(base)
        if argument is None or len(argument.variables) < 2:
            pairs.append((base, exponent))
            continue
        constant, terms = summands(argument)
        scale = scale * evaluate(call("exp", Const(constant)), {})
        pairs += [(call("exp", combine([term])), ONE) for term in terms.items()]
    return scale, pairs


def independent_parts(node: Node) -> tuple[Value, list[Node]]:
    """The node as a constant times factors that share no variable. They are kept, with what is learnt about them."""
    scale, parts = _independent_parts(node)
    return scale, list(parts)


@remembered
def _independent_parts(node: Node) -> tuple[Value, list[Node]]:
    scale, pairs = small_factors(node)
    groups: dict[frozenset[Symbol], list[tuple[Node, Value]]] = {}
    for pair in pairs:
        variables, members = pair[0].variables, [pair]
        for linked in [group for group in groups if not group.isdisjoint(variables)]:
            variables, members = variables | linked, groups.pop(linked) + members
        groups[variables] = members
    return scale, [multiply(members) for members in groups.values()]
