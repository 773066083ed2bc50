"""Nodes compiled to straight-line programs that run on balls, complex boxes, intervals or expansions."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from flint import acb, arb, fmpq
from sympy import Expr, Symbol

from ..real import ONE, Exact, Value
from ..real.arithmetic import as_integer, is_exactly
from ..real.balls import UNKNOWN, integer_power, magnitude
from ..real.box import Ranges, box_of
from ..real.functions import NOT_ANALYTIC, Function
from ..real.interval import Interval
from ..real.precision import bits, working
from .algebra import evaluate, unsupported
from .nodes import Binary, Call, Const, FunctionOfTwo, Node, Product, Sum, Var, factors, is_composite, walk

Number: TypeAlias = Any  # a ball, a box, an interval or an expansion, as the `Arithmetic` in use decides


class Arithmetic:
    """What a program needs of a kind of number, beyond + - * /. This one is for narrow balls."""

    def constant(self, value: Value) -> Number:
        return value.ball()

    def integer_power(self, exponent: int) -> Callable[[Number], Number]:
        return (lambda x: x * x) if exponent == 2 else lambda x: integer_power(x, exponent)

    def real_power(self, exponent: Value) -> Callable[[Number], Number]:
        power = self.constant(exponent)
        return lambda x: x**power

    def function(self, function: Function) -> Callable[[Number], Number]:
        return function.on_ball

    def binary(self, function: FunctionOfTwo) -> Callable[[Number, Number], Number]:
        return function.on_ball


class _WideBalls(Arithmetic):
    def integer_power(self, exponent: int) -> Callable[[Number], Number]:
        def power(x: arb) -> arb:
            if not x.is_finite() or (exponent < 0 and x.contains(0)):
                return UNKNOWN
            low, high = (x.lower(), x.upper()) if exponent % 2 else (x.abs_lower(), x.abs_upper())
            return (low**exponent).union(high**exponent)

        return power


class _Boxes(Arithmetic):
    def constant(self, value: Value) -> Number:
        return acb(value.ball())

    def integer_power(self, exponent: int) -> Callable[[Number], Number]:
        if exponent == 2:
            return _square_box
        if exponent < 0:
            power = self.integer_power(-exponent)
            return lambda z: power(1 / z)
        return lambda z: z**exponent if exponent < 8 else _polar_power(z, exponent)

    def real_power(self, exponent: Value) -> Callable[[Number], Number]:
        power = self.constant(exponent)
        return lambda z: (z.log(analytic=True) * power).exp()

    def function(self, function: Function) -> Callable[[Number], Number]:
        return lambda z: function.on_box(z) if z.is_finite() else NOT_ANALYTIC

    def binary(self, function: FunctionOfTwo) -> Callable[[Number, Number], Number]:
        return lambda z, w: function.on_box(z, w) if z.is_finite() and w.is_finite() else NOT_ANALYTIC


def _square_box(z: acb) -> acb:
    x, y = z.real, z.imag
    low, high, side = x.abs_lower(), x.abs_upper(), y.abs_upper()
    near = y.abs_lower()
    return acb((low * low - side * side).union(high * high - near * near), 2 * x * y)


def _polar_power(z: acb, exponent: int) -> acb:
    if z.real > 0 or z.real < 0:
        flip = -1 if z.real < 0 else 1
        return ((flip * z).log() * exponent).exp() * flip ** (exponent % 2)
    reach = arb(0, z.abs_upper() ** exponent)
    return acb(reach, reach)


class _Intervals(Arithmetic):
    def constant(self, value: Value) -> Number:
        return Interval(value.ball())

    def integer_power(self, exponent: int) -> Callable[[Number], Number]:
        return lambda x: x.integer_power(exponent)

    def real_power(self, exponent: Value) -> Callable[[Number], Number]:
        power = self.constant(exponent)
        return lambda x: x.real_power(power)

    def function(self, function: Function) -> Callable[[Number], Number]:
        return function.on_interval

    def binary(self, function: FunctionOfTwo) -> Callable[[Number, Number], Number]:
        return function.on_interval


BALLS, WIDE_BALLS, BOXES, INTERVALS = Arithmetic(), _WideBalls(), _Boxes(), _Intervals()
Step = tuple[Any, int, int | None]  # an operation and the registers that it reads


class Program:
    """Several nodes in the same variables, with each common part computed once."""

    def __init__(self, outputs: Sequence[Node], variables: Sequence[Symbol]) -> None:
        self._constants: list[Value] = []
        self._steps: list[Step] = []
        self._arity = len(variables)
        # Inputs and results count up from 0; constants count down from -1.
        self._registers: dict[Node, int] = {Var(symbol): i for i, symbol in enumerate(variables)}
        self._outputs = [self._compile(node) for node in outputs]
        self._scales = [factors(output)[0] for output in outputs]
        self._bound: dict[tuple[Arithmetic, int], tuple[list[Number], list[Step]]] = {}
        self._loss = 0

    def _emit(self, operation: object, first: int, second: int | None = None) -> int:
        self._steps.append((operation, first, second))
        return self._arity + len(self._steps) - 1

    def _constant(self, value: Value) -> int:
        self._constants.append(value)
        return -len(self._constants)

    def _compile(self, node: Node) -> int:
        if node not in self._registers:
            self._registers[node] = self._compile_new(node)
        return self._registers[node]

    def _compile_new(self, node: Node) -> int:
        if type(node) is Const:
            return self._constant(node.value)
        if type(node) is Call:
            return self._emit(("function", node.function), self._compile(node.argument))
        if type(node) is Binary:
            return self._emit(("binary", node.function), *map(self._compile, node.children))
        if type(node) is Sum:
            result = None if is_exactly(node.constant, 0) else self._constant(node.constant)
            for term, coefficient in node.terms.items():
                register, join = self._compile(term), operator.add
                if is_exactly(coefficient, -1) and result is not None:
                    join = operator.sub
                elif not is_exactly(coefficient, 1):
                    register = self._emit(operator.mul, self._constant(coefficient), register)
                result = register if result is None else self._emit(join, result, register)
            assert result is not None
            return result
        if type(node) is Product:
            # Dividing by each base is quicker and tighter than raising it to -1.
            divisors = [self._compile(base) for base, n in node.powers.items() if is_exactly(n, -1)]
            raised = [self._raise(base, n) for base, n in node.powers.items() if not is_exactly(n, -1)]
            result = functools.reduce(lambda a, b: self._emit(operator.mul, a, b), raised or [self._constant(ONE)])
            return functools.reduce(lambda a, b: self._emit(operator.truediv, a, b), divisors, result)
        raise unsupported(getattr(node, "function", "Piecewise"))

    def _raise(self, base: Node, exponent: Value) -> int:
        register, whole = self._compile(base), as_integer(exponent)
        if whole == 1:
            return register
        return self._emit(("real_power", exponent) if whole is None else ("integer_power", whole), register)

    @property
    def lost_bits(self) -> int:
        """About how many bits large exponents and coefficients cost. A factor of a whole output costs none."""
        if not self._loss:
            powers = [how[1] for how, _, _ in self._steps if type(how) is tuple and how[0].endswith("power")]
            with working(32):
                inner = [value for value in self._constants if not any(value is scale for scale in self._scales)]
                balls = [(Exact(n) if type(n) is int else n).ball() for n in (*powers, *inner)]
                largest = max((magnitude(ball) for ball in balls if ball.is_finite()), default=0)
            self._loss = min(max(largest, 0), 256) + len(self._steps).bit_length() + 4
        return self._loss

    def _bind(self, arithmetic: Arithmetic) -> tuple[list[Number], list[Step]]:
        key = arithmetic, bits()
        if key not in self._bound:
            if len(self._bound) > 16:
                self._bound.clear()
            constants = [arithmetic.constant(value) for value in reversed(self._constants)]
            steps = [
                (getattr(arithmetic, how[0])(how[1]) if type(how) is tuple else how, first, second)
                for how, first, second in self._steps
            ]
            self._bound[key] = [None] * len(steps) + constants, steps
        return self._bound[key]

    def run(self, arithmetic: Arithmetic, *inputs: Number) -> list[Number]:
        blank, steps = self._bind(arithmetic)
        held = [*inputs, *blank]
        for target, (operation, first, second) in enumerate(steps, self._arity):
            held[target] = operation(held[first]) if second is None else operation(held[first], held[second])
        return [held[register] for register in self._outputs]

    def run_many(self, *inputs: list[Number] | Number, on: Arithmetic = BALLS) -> list[Number]:
        """The first output at many points, one step at a time so that the loops run in C.

        An input that is not a list is the same at every point.
        """
        blank, steps = self._bind(on)
        held: list[Number] = [*inputs, *blank]
        for target, (operation, first, second) in enumerate(steps, self._arity):
            operands = (held[first],) if second is None else (held[first], held[second])
            if list in map(type, operands):
                held[target] = list(map(operation, *[x if type(x) is list else itertools.repeat(x) for x in operands]))
            else:
                held[target] = operation(*operands)
        found = held[self._outputs[0]]
        return found if type(found) is list else [found] * max(len(x) for x in inputs if type(x) is list)

    def intervals(self, box: Sequence[Interval]) -> list[Interval]:
        """Bounds on a box: by balls where those are finite, since they are much faster."""
        if all(side.is_bounded for side in box):
            balls = self.run(WIDE_BALLS, *[side.ball() for side in box])
            if all(ball.is_finite() for ball in balls):
                return [Interval(ball) for ball in balls]
        return self.run(INTERVALS, *box)


@functools.lru_cache(maxsize=128)
def program(outputs: tuple[Node, ...], variables: tuple[Symbol, ...]) -> Program:
    return Program(outputs, variables)


def divisors(nodes: Iterable[Node]) -> tuple[Node, ...]:
    """The factors of all that the nodes divide by. A bounded function of a quotient may jump at their zeros."""
    found: dict[Node, None] = {}
    waiting = [base for base, exponent in _powers_in(nodes) if not exponent.ball() > 0]
    for base in waiting:
        if is_composite(base):
            waiting += factors(base)[1]
        else:
            found[base] = None
    return tuple(found)


def may_kink(nodes: Iterable[Node]) -> bool:
    """Whether a root of a product occurs. Only then can derivatives cancel: that of x / sqrt(x**2) is zero."""
    return any(is_composite(base) for base, _ in _powers_in(nodes))


@functools.lru_cache(maxsize=64)
def hidden_divisors(nodes: tuple[Node, ...], variables: tuple[Symbol, ...]) -> Program:
    """What must be shown to have no zero on a box, before bounded derivatives prove the nodes continuous there."""
    return program(divisors(nodes) if may_kink(nodes) else (), variables)


def _powers_in(nodes: Iterable[Node]) -> Iterator[tuple[Node, Value]]:
    return (pair for node in nodes for part in walk(node) if type(part) is Product for pair in part.powers.items())


def interval_over(node: Node, ranges: Ranges) -> Interval:
    """Bounds on a node from one pass of interval arithmetic."""
    return program((node,), tuple(ranges)).run(INTERVALS, *[side.interval() for side in box_of(ranges)])[0]


class At(Value):
    """A smooth node's value at a point inside its domain."""

    method = "evaluated in ball arithmetic"

    def __init__(self, node: Node, point: dict[Symbol, Value]) -> None:
        self.node, self.variables, self.parts = node, tuple(point), tuple(point.values())

    def _enclose(self) -> arb:
        compiled = program((self.node,), self.variables)
        with working(bits() + compiled.lost_bits):
            return compiled.run(BALLS, *[part.ball() for part in self.parts])[0]

    def spelled_out(self) -> Value:
        return evaluate(self.node, dict(zip(self.variables, self.parts)))

    def _find_rational(self) -> fmpq | None:
        known = all(part.rational() is not None for part in self.parts)
        return self.spelled_out().rational() if known else None

    def _find_closed_form(self) -> Expr | None:
        return self.spelled_out().exact if all(part.exact is not None for part in self.parts) else None

    def _find_key(self) -> Hashable:
        return self.node, self.variables, *[part.key for part in self.parts]
