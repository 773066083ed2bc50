"""Functions of the parameters, as trees that keep large powers unexpanded.

sympy is too slow to differentiate or substitute in a product of a thousand factors, and
it multiplies out powers of fractions. These few node types do neither. Their constants
are Values, so they are exact, lazy and may be symbolic.
"""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterable, Iterator
from typing import Protocol, TypeAlias

import sympy
from sympy import Symbol

from ..caching import Caching
from ..errors import InputError
from ..real import ONE, ZERO, Exact, Value, as_value
from ..real import value as on_values
from ..real.arithmetic import as_integer, is_exactly
from ..real.arithmetic import product as product_of_values
from ..real.assumptions import is_splitting
from ..real.comparison import is_never_negative
from ..real.functions import TABLE, Function
from ..real.functions.entry import Operand
from .to_sympy import constant_as_sympy, term_as_sympy, text_of

NodeLike: TypeAlias = "Node | Value | int"
OpaqueFunction: TypeAlias = "sympy.FunctionClass"  # or `pow`
NO_VARIABLES: frozenset[Symbol] = frozenset()


class Undefined(InputError):
    """The function has no value at a point: 0/0, 1/0 or log(0)."""


class Node(Caching):
    """A real function of some variables. Equal nodes are the same formula."""

    variables: frozenset[Symbol] = NO_VARIABLES
    has_branches = False
    children: tuple[Node, ...] = ()
    _key: Hashable = None
    _hash = 0
    has_symbols = False  # whether a constant in it has free symbols

    def _find_key(self) -> Hashable:
        raise NotImplementedError

    def _adopt(self, children: Iterable[Node], constants: Iterable[Value] = ()) -> None:
        self.children = children = tuple(children)
        variables = NO_VARIABLES
        for child in children:
            if child.variables is not variables:
                variables = variables | child.variables if variables else child.variables
            if child.has_branches:
                self.has_branches = True
            if child.has_symbols:
                self.has_symbols = True
        self.variables = variables
        for value in constants:
            if type(value) is not Exact and value.free_symbols:
                self.has_symbols = True

    def __hash__(self) -> int:
        if self._key is None:
            self._key = self._find_key()
            self._hash = hash(self._key)
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not (isinstance(other, Node) and hash(self) == hash(other)):
            return False
        if self._key is not other._key and self._key == other._key:
            other._key = self._key  # so that a part which occurs many times, as in a long Piecewise, is compared once
        return self._key is other._key

    def __repr__(self) -> str:
        return text_of(self)

    def size(self) -> int:
        return sum(part.function.size if isinstance(part, Call | Binary) else 1 for part in walk(self))

    def as_sympy(self) -> sympy.Expr:
        """Unevaluated, for display."""
        raise NotImplementedError

    def under(self, function: Function) -> Node:
        return call(function, self)

    def __add__(self, other: NodeLike) -> Node:
        return add([self, lift(other)])

    def __sub__(self, other: NodeLike) -> Node:
        return combine([(self, ONE), (lift(other), on_values.MINUS_ONE)])

    def __rsub__(self, other: NodeLike) -> Node:
        return lift(other) - self

    def __neg__(self) -> Node:
        return combine([(self, on_values.MINUS_ONE)])

    def __mul__(self, other: NodeLike) -> Node:
        return multiply([(self, ONE), (lift(other), ONE)])

    def __truediv__(self, other: NodeLike) -> Node:
        return multiply([(self, ONE), (lift(other), on_values.MINUS_ONE)])

    def __rtruediv__(self, other: NodeLike) -> Node:
        return lift(other) / self

    def __pow__(self, other: NodeLike) -> Node:
        exponent = lift(other)
        if type(exponent) is Const:
            return multiply([(self, exponent.value)])
        return call("exp", exponent * call("log", self))

    def __rpow__(self, other: NodeLike) -> Node:
        return lift(other) ** self

    __radd__, __rmul__ = __add__, __mul__


class Const(Node):
    def __init__(self, value: Value) -> None:
        self.value = value
        if type(value) is not Exact and value.free_symbols:
            self.has_symbols = True

    def _find_key(self) -> Hashable:
        return self.value.key

    def as_sympy(self) -> sympy.Expr:
        return constant_as_sympy(self.value)


class Var(Node):
    def __init__(self, symbol: Symbol) -> None:
        self.symbol = symbol
        self.variables = frozenset((symbol,))

    def _find_key(self) -> Hashable:
        return self.variables

    def as_sympy(self) -> sympy.Expr:
        return self.symbol


class Sum(Node):
    """constant + the sum of coefficient * term."""

    def __init__(self, constant: Value, terms: dict[Node, Value]) -> None:
        self.constant, self.terms = constant, terms
        self._adopt(terms, (constant, *terms.values()))

    def _find_key(self) -> Hashable:
        return "+", self.constant.key, frozenset([(term, c.key) for term, c in self.terms.items()])

    def as_sympy(self) -> sympy.Expr:
        terms = [term_as_sympy(term.as_sympy(), coefficient) for term, coefficient in self.terms.items()]
        constant = [] if is_exactly(self.constant, 0) else [constant_as_sympy(self.constant)]
        return sympy.Add(*constant, *terms, evaluate=False)


class Product(Node):
    """The product of base**exponent."""

    def __init__(self, powers: dict[Node, Value]) -> None:
        self.powers = powers
        self._adopt(powers, powers.values())

    def _find_key(self) -> Hashable:
        return "*", frozenset([(base, exponent.key) for base, exponent in self.powers.items()])

    def as_sympy(self) -> sympy.Expr:
        powers = [
            base.as_sympy() if is_exactly(n, 1) else sympy.Pow(base.as_sympy(), constant_as_sympy(n), evaluate=False)
            for base, n in self.powers.items()
        ]
        return sympy.Mul(*powers, evaluate=False)


class Call(Node):
    def __init__(self, function: Function, argument: Node) -> None:
        self.function, self.argument = function, argument
        self._adopt((argument,))
        if function.has_symbols:
            self.has_symbols = True

    def _find_key(self) -> Hashable:
        return self.function.key, self.argument

    def as_sympy(self) -> sympy.Expr:
        return self.function.on_expression(self.argument.as_sympy())


class FunctionOfTwo(Protocol):
    """A `Function` of two arguments: each method has the contract that it has there."""

    size: int

    @property
    def key(self) -> Hashable: ...
    @property
    def poles(self) -> list[int]:
        """The positions of the arguments at whose zero it has no value."""

    def __call__(self, *arguments: Node) -> Node: ...
    def partial(self, position: int, *arguments: Node) -> Node: ...
    def is_defined_on(self, *point: Operand) -> bool: ...
    def on_ball(self, *point: Operand) -> Operand: ...
    def on_box(self, *point: Operand) -> Operand: ...
    def on_interval(self, *point: Operand) -> Operand: ...
    def on_expansion(self, *point: Operand) -> Operand: ...
    def on_expression(self, *arguments: sympy.Expr) -> sympy.Expr: ...


class Binary(Node):
    """A smooth function of two arguments, neither of which is constant."""

    def __init__(self, function: FunctionOfTwo, *arguments: Node) -> None:
        self.function = function
        self._adopt(arguments)

    def _find_key(self) -> Hashable:
        return self.function.key, *self.children

    def as_sympy(self) -> sympy.Expr:
        return self.function.on_expression(*[child.as_sympy() for child in self.children])


class Branch(Node):
    """One of three options, as `test` is negative, zero or positive: every kink, jump and hypothesis."""

    has_branches = True

    def __init__(self, test: Node, below: Node, at: Node, above: Node) -> None:
        self.test, self.options = test, (below, at, above)
        self._adopt((test, below, at, above))
        hash(self)  # now, while the children's hashes are fresh: a long Piecewise nests deeply

    def _find_key(self) -> Hashable:
        return "?", *self.children

    def as_sympy(self) -> sympy.Expr:
        test, below, at, above = (child.as_sympy() for child in self.children)
        if at in (below, above):
            return sympy.Piecewise((below, test <= 0 if at == below else test < 0), (above, True))
        return sympy.Piecewise((at, sympy.Eq(test, 0)), (below, test < 0), (above, True))


class Opaque(Node):
    """A sympy function that has values at exact points, but no enclosures."""

    def __init__(self, function: OpaqueFunction, *arguments: Node) -> None:
        self.function = function
        self._adopt(arguments)

    def _find_key(self) -> Hashable:
        return self.function, *self.children

    def as_sympy(self) -> sympy.Expr:
        return self.function(*[child.as_sympy() for child in self.children])


class Nowhere(Node):
    """No value: the option of a branch at a hole, or where none of a Piecewise's conditions holds."""

    def _find_key(self) -> Hashable:
        return "nowhere"

    def as_sympy(self) -> sympy.Expr:
        return sympy.nan


ZERO_NODE: Node = Const(ZERO)
ONE_NODE: Node = Const(ONE)
NO_VALUE: Node = Nowhere()


def lift(thing: NodeLike) -> Node:
    return thing if isinstance(thing, Node) else Const(as_value(thing))


def value_of(node: Node) -> Value:
    """The value of a node that has no variables."""
    assert type(node) is Const
    return node.value


def is_zero(node: Node) -> bool:
    return type(node) is Const and is_exactly(node.value, 0)


def combine(pairs: Iterable[tuple[Node, Value]], constant: Value = ZERO) -> Node:
    """constant + the sum of coefficient * node, with like terms collected."""
    terms: dict[Node, Value] = {}
    for node, coefficient in pairs:
        if type(node) is not Const:
            _collect(terms, node, coefficient)
        elif not is_exactly(node.value, 0):
            constant = on_values.add(constant, on_values.multiply(coefficient, node.value))
    while Sum in map(type, terms):
        nested, terms = terms, {}
        for node, coefficient in nested.items():
            if type(node) is not Sum:
                _collect(terms, node, coefficient)
                continue
            if not is_exactly(node.constant, 0):
                constant = on_values.add(constant, on_values.multiply(coefficient, node.constant))
            for term, inner in node.terms.items():
                _collect(terms, term, on_values.multiply(coefficient, inner))
    if not terms:
        return Const(constant)
    if len(terms) == 1 and is_exactly(constant, 0):
        return scaled(*terms.popitem())
    return Sum(constant, terms)


def _collect(counts: dict[Node, Value], node: Node, amount: Value) -> None:
    if (earlier := counts.get(node)) is not None:
        cancels = type(amount) is not Exact and earlier.key == on_values.negate(amount).key
        amount = ZERO if cancels else on_values.add(earlier, amount)
    if is_exactly(amount, 0):
        counts.pop(node, None)
    else:
        counts[node] = amount


def add(nodes: Iterable[Node]) -> Node:
    return combine([(node, ONE) for node in nodes])


def scaled(node: Node, scale: Value) -> Node:
    """scale * node, for a node that `unscaled` would leave as it is."""
    return node if is_exactly(scale, 1) else Sum(ZERO, {node: scale})


def unscaled(node: Node) -> tuple[Node, Value]:
    if type(node) is Sum and len(node.terms) == 1 and is_exactly(node.constant, 0):
        return next(iter(node.terms.items()))
    return node, ONE


def is_composite(node: Node) -> bool:
    """Whether `factors` would take the node apart."""
    return type(node) is Product or (type(node) is Sum and len(node.terms) == 1 and is_exactly(node.constant, 0))


def factors(node: Node) -> tuple[Value, dict[Node, Value]]:
    """The node as scale * the product of base**exponent."""
    if type(node) is Const:
        return node.value, {}
    node, scale = unscaled(node)
    return scale, node.powers if type(node) is Product else {node: ONE}


def exponent_of(node: Node) -> Node | None:
    """u, if the node is exp(u)."""
    return node.argument if type(node) is Call and node.function.name == "exp" else None


def constant_power(base: Value, exponent: Value) -> Value:
    """base**exponent, refusing at once where it is undefined."""
    if base is ONE or exponent is ONE:
        return base
    integer = as_integer(exponent)
    if (integer is None or integer < 0) and (type(base) is Exact or _sign_matters(base, exponent)):
        sign = base.sign()
        if sign == 0:
            direction = exponent.sign()
            if direction < 0:
                raise Undefined("it divides by zero")
            return ZERO if direction else ONE
        if sign < 0 and integer is None:
            raise InputError("it takes a fractional power of a negative number, which is not real")
    return on_values.power(base, exponent)


def _sign_matters(base: Value, exponent: Value) -> bool:
    """With free symbols, a power that could have no value becomes a case."""
    return not base.free_symbols or (is_splitting() and not (is_never_negative(base) and is_never_negative(exponent)))


def multiply(pairs: Iterable[tuple[Node, Value]], scale: Value = ONE) -> Node:
    """scale * the product of node**exponent, with like bases and all exponentials collected."""
    powers: dict[Node, Value] = {}
    exponentials: list[tuple[Node, Value]] = []
    constants = [scale]
    for node, exponent in pairs:
        if type(node) is Const:
            constants.append(constant_power(node.value, exponent))
            continue
        inner = [(node, exponent)]
        # (a*b)**p splits only for whole p, since a and b may both be negative.
        if is_composite(node) and as_integer(exponent) is not None:
            coefficient, bases = factors(node)
            if coefficient is not ONE:
                constants.append(constant_power(coefficient, exponent))
            inner = [(base, on_values.multiply(power, exponent)) for base, power in bases.items()]
        for base, power in inner:
            if (argument := exponent_of(base)) is not None:
                exponentials.append((argument, power))
            else:
                _collect(powers, base, power)
    if len(constants) > 1:
        scale = _product_of(constants)
        if is_exactly(scale, 0):
            return ZERO_NODE
    if exponentials:
        merged = call("exp", combine(exponentials))
        if exponent_of(merged) is None:
            return multiply([*powers.items(), (merged, ONE)], scale)
        powers[merged] = ONE
    return _as_product(powers, scale)


def _as_product(powers: dict[Node, Value], scale: Value) -> Node:
    if not powers or is_exactly(scale, 0):
        return Const(scale)
    for base in filter(is_composite, powers):
        if as_integer(powers[base]) is not None:  # fractional powers have added up to a whole one
            return multiply(list(powers.items()), scale)
    if len(powers) == 1 and is_exactly(next(iter(powers.values())), 1):
        return scaled(next(iter(powers)), scale)
    return scaled(Product(powers), scale)


def _product_of(constants: list[Value]) -> Value:
    if any(is_exactly(constant, 0) for constant in constants):
        return ZERO
    return product_of_values(constants) if len(constants) > 3 else functools.reduce(on_values.multiply, constants)


def product(nodes: Iterable[Node]) -> Node:
    kept = [node for node in nodes if node is not ONE_NODE]
    return multiply([(node, ONE) for node in kept]) if len(kept) > 1 else kept[0] if kept else ONE_NODE


def call(function: Function | str, argument: Node) -> Node:
    if isinstance(function, str):
        function = TABLE[function]
    if type(argument) is Const:
        return Const(_value_under(function, argument.value))
    if function.name in ("log", "logabs") and (inner := exponent_of(argument)) is not None:
        return inner
    if function.name == "exp" and type(argument) in (Sum, Call):
        # exp(c * log(u)) is u**c, which lets a typed log-likelihood show its kernel.
        constant, terms = summands(argument)
        logs = {term: c for term, c in terms.items() if type(term) is Call and term.function.name == "log"}
        if logs:
            rest = combine([(term, c) for term, c in terms.items() if term not in logs], constant)
            return multiply([*[(term.argument, c) for term, c in logs.items()], (call(function, rest), ONE)])
    return Call(function, argument)


def _value_under(function: Function, x: Value) -> Value:
    """function(x), refusing at once outside its domain. With free symbols that may open a case."""
    if function.name == "logabs":
        function, x = TABLE["log"], abs(x)
    if function.needs_positive and (not x.free_symbols or is_splitting()):
        sign = x.sign()
        if sign < 0:
            raise function.outside_domain()
        if sign == 0 and function.has_pole_at_zero:
            raise Undefined(function.at_pole or f"it takes {function.name} of zero")
    return function.on_value(x)


def summands(node: Node) -> tuple[Value, dict[Node, Value]]:
    """The node as constant + the sum of coefficient * term."""
    if type(node) is Sum:
        return node.constant, node.terms
    return (node.value, {}) if type(node) is Const else (ZERO, {node: ONE})


def branch(test: Node, below: Node, at: Node, above: Node) -> Node:
    if type(test) is Const and not test.value.free_symbols:
        return (below, at, above)[test.value.sign() + 1]
    return below if below == at == above else Branch(test, below, at, above)


def walk(node: Node) -> Iterator[Node]:
    """Each distinct node of the tree, parents first."""
    seen, waiting = {id(node)}, [node]
    while waiting:
        yield (node := waiting.pop())
        for child in node.children:
            if id(child) not in seen:
                seen.add(id(child))
                waiting.append(child)


def children_first(node: Node) -> Iterator[Node]:
    """Each distinct node of the tree, after its children. It does not recurse, since a long Piecewise nests deeply."""
    seen, waiting = {id(node)}, [(node, iter(node.children))]
    while waiting:
        child = next(waiting[-1][1], None)
        if child is None:
            yield waiting.pop()[0]
        elif id(child) not in seen:
            seen.add(id(child))
            waiting.append((child, iter(child.children)))


def constants_in(node: Node) -> Iterator[Value]:
    for part in walk(node):
        if type(part) is Const:
            yield part.value
        elif type(part) is Sum:
            yield part.constant
            yield from part.terms.values()
        elif type(part) is Product:
            yield from part.powers.values()
        elif type(part) is Call:
            yield from part.function.constants()
