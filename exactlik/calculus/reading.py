"""sympy expressions and conditions, read as nodes."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Collection
from typing import Any

import sympy
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from ..errors import InputError
from ..numbers import HALF, ONE, PI, ZERO, Exact, Value
from ..numbers.arithmetic import whole_number
from ..numbers.expressions import REWRITES, from_sympy
from .algebra import fix, is_infinite_constant
from .functions import FUNCTIONS, Polygamma
from .inner import incomplete_beta, incomplete_gamma
from .nodes import (
    NOUGHT,
    NOWHERE,
    UNIT,
    Call,
    Const,
    Node,
    Opaque,
    Sum,
    Var,
    branch,
    call,
    combine,
    is_zero,
    multiply,
    product,
)
from .tails import tail_chance

MAX_DEPTH = 100
_S = Var(sympy.Dummy("s"))
_STEPS = {sympy.binomial: -1, sympy.FallingFactorial: -1, sympy.RisingFactorial: 1}
_MOST_STEPS = 40
_SIGNS_THAT_HOLD = {
    "<": (1, 0, 0),
    "<=": (1, 1, 0),
    "==": (0, 1, 0),
    "!=": (1, 0, 1),
    ">=": (0, 1, 1),
    ">": (0, 0, 1),
}


def apply(name: str, x: Node) -> Node:
    """A function by its sympy name, in terms of the few that nodes call."""
    return call(name, x) if name in FUNCTIONS else _DERIVED[name](x)


def absolute(x: Node) -> Node:
    return branch(x, -x, NOUGHT, x)


_DERIVED: dict[str, Callable[[Node], Node]] = {
    "tan": lambda x: call("sin", x) / call("cos", x),
    "sinh": lambda x: (call("exp", x) - call("exp", -x)) / 2,
    "cosh": lambda x: (call("exp", x) + call("exp", -x)) / 2,
    "tanh": lambda x: 2 * call("expit", 2 * x) - 1,
    "asin": lambda x: 2 * call("atan", x / (1 + (1 - x**2) ** HALF)),
    "acos": lambda x: Const(PI / 2) - apply("asin", x),
    "acot": lambda x: branch(x, angle := call("atan", 1 / x), Const(PI / 2), angle),
    "sinc": lambda x: branch(x, ratio := call("sin", x) / x, UNIT, ratio),
    "asinh": lambda x: call("log", x + (1 + x**2) ** HALF),
    "acosh": lambda x: call("log", x + (x**2 - 1) ** HALF),
    "atanh": lambda x: call("log", (1 + x) / (1 - x)) / 2,
    "digamma": lambda x: call(Polygamma(0), x),
    "trigamma": lambda x: call(Polygamma(1), x),
    "Abs": absolute,
    "sign": lambda x: branch(x, -UNIT, NOUGHT, UNIT),
}


def _extreme(parts: list[Node], largest: bool) -> Node:
    if len(parts) == 1:
        return parts[0]
    a, b = _extreme(parts[::2], largest), _extreme(parts[1::2], largest)
    return branch(a - b, b, a, a) if largest else branch(a - b, a, a, b)


def _lone_call(node: Node) -> tuple[Value, Value, Call] | None:
    """(a, b, f(u)) if the node is a + b * f(u), with a and b fractions."""
    if type(node) is Sum and len(node.terms) == 1:
        ((term, size),) = node.terms.items()
        if type(term) is Call and type(size) is Exact and type(node.constant) is Exact:
            return node.constant, size, term
    return None


def _as_tail(node: Node) -> Node:
    """1 - expit(u), 1 - erf(u) and their like as one function, so that the far tail does not cancel."""
    if (found := _lone_call(node)) is None:
        return node
    a, b, term = found
    name, u = term.function.name, term.argument
    if (name == "expit" and a == -b) or (name == "erfc" and a == -2 * b):
        return call(name, -u) * -b
    return call("erfc", u * (-b / a)) * a if name == "erf" and abs(a) == abs(b) else node


def _with_expit(pairs: list[tuple[Node, Value]]) -> Node:
    """The product, with 1 / (1 + exp(u)) and exp(u) / (1 + exp(u)) written as expit."""
    for index, (base, exponent) in enumerate(pairs):
        found = _lone_call(base) if type(base) is Sum and type(exponent) is Exact else None
        if found and exponent < 0 and found[2].function.name == "exp" and found[0] == found[1] == 1:
            u = found[2].argument
            cancels = len(pairs) < 4 and multiply([pairs[index - 1]]) == found[2] ** -exponent
            pairs[index] = call("expit", u if cancels else -u), -exponent
            if cancels:
                pairs[index - 1] = UNIT, ONE
    return multiply(pairs)


def _in_shape(kind: Any, parts: list[Node]) -> Node | None:
    """An incomplete gamma or beta function in which only one shape varies."""
    if kind in (sympy.lowergamma, sympy.uppergamma):
        s, upper = parts[0], kind is sympy.uppergamma
        if type(chance := tail_chance(parts[1], upper, s)) is not Call:
            return None
        area = chance * call("gamma", s)
        at_zero = fix(chance.function.derivative(_S), {_S.symbol: ZERO})  # the limit of chance / s
        return branch(s, Opaque(kind, *parts), at_zero, area) if upper else area
    if kind in (sympy.betainc, sympy.betainc_regularized):
        a, b, low, high = parts
        share = tail_chance(low, True, a, b) if high == UNIT else is_zero(low) and tail_chance(high, False, a, b)
        if share:
            return share * REWRITES[sympy.beta](apply, a, b) if kind is sympy.betainc else share
    return None


class Reader:
    """Reads expressions in the given variables. Any other symbol becomes part of a constant.

    Functions of `discrete` variables alone are needed only at exact points, where sympy knows more of them.
    """

    def __init__(self, variables: Collection[Symbol], name: str, discrete: Collection[Symbol] = ()) -> None:
        self.variables, self.name, self.discrete = variables, name, frozenset(discrete)

    def read(self, expression: sympy.Basic, depth: int = 0) -> Node:
        if expression.is_Atom:
            if expression.is_Symbol and expression in self.variables:
                return Var(expression)
            return Const(from_sympy(expression, self.name))
        if depth > MAX_DEPTH:
            raise InputError(f"{self.name} is nested more than {MAX_DEPTH} levels deep")
        kind = type(expression)
        if kind is sympy.Mul:
            return _with_expit([self._power(factor, depth + 1) for factor in expression.args])
        if kind is sympy.Pow:
            return _with_expit([self._power(expression, depth)])
        if kind is sympy.Add:
            return _as_tail(combine([self._term(term, depth + 1) for term in expression.args]))
        if not isinstance(expression, sympy.Expr):
            raise InputError(f"{self.name} must be a number-valued expression, not {expression}")
        if expression.free_symbols.isdisjoint(self.variables):
            return Const(from_sympy(expression, self.name))
        if kind is sympy.Piecewise:
            result: Node = NOWHERE
            for option, condition in reversed(expression.args):
                chosen = NOWHERE if option is sympy.nan else self.read(option, depth + 1)
                result = self.choose(condition, chosen, result)
            return result
        if not isinstance(expression, sympy.Function | sympy.Min | sympy.Max | sympy.UnevaluatedExpr):
            raise InputError(f"{self.name} has an unevaluated {kind.__name__}; call .doit() or write it out")
        return self._function(kind, [self.read(part, depth + 1) for part in expression.args])

    def _term(self, term: sympy.Expr, depth: int) -> tuple[Node, Value]:
        if term.is_Mul and len(term.args) == 2 and term.args[0].is_Rational:
            return self.read(term.args[1], depth), from_sympy(term.args[0])
        return self.read(term, depth), ONE

    def _power(self, factor: sympy.Expr, depth: int) -> tuple[Node, Value]:
        if not factor.is_Pow:
            return self.read(factor, depth), ONE
        if factor.exp.is_Rational:
            return self.read(factor.base, depth + 1), from_sympy(factor.exp)
        base, exponent = self.read(factor.base, depth + 1), self.read(factor.exp, depth + 1)
        if type(exponent) is Const:
            return base, exponent.value
        variables = base.variables | exponent.variables
        if exponent.variables <= self.discrete:
            return Opaque(pow, base, exponent), ONE
        if len(variables) == 1 and (base.variables or is_zero(base)):  # 0**0 is 1, as in t**t
            usual = base**exponent if base.variables else NOWHERE
            return branch(base, usual, branch(exponent, NOWHERE, UNIT, NOUGHT), usual), ONE
        return base**exponent, ONE

    def _function(self, kind: Any, parts: list[Node]) -> Node:
        name, first = kind.__name__, parts[0]
        known = kind.__module__ is not None and kind.__module__.startswith("sympy.functions")
        if known and (name in FUNCTIONS or name in _DERIVED):
            return apply(name, first)
        count = whole_number(parts[-1].value) if type(parts[-1]) is Const else None
        if kind in _STEPS and count is not None and 0 <= count <= _MOST_STEPS:  # a polynomial, with no gamma poles
            steps = product(first + _STEPS[kind] * k for k in range(count))
            return steps / math.factorial(count) if kind is sympy.binomial else steps
        if kind in REWRITES and not (known and all(part.variables <= self.discrete for part in parts)):
            return REWRITES[kind](apply, *parts)
        if kind in (sympy.Max, sympy.Min):
            return _extreme(parts, kind is sympy.Max)
        if kind is sympy.Heaviside:
            return branch(first, NOUGHT, parts[1], UNIT)
        fixed = [part.value for part in parts if type(part) is Const]
        order = whole_number(first.value) if type(first) is Const else None
        if kind is sympy.polygamma and order is not None and order >= 0:
            return call(Polygamma(order), parts[1])
        if type(first) is Const and kind in (sympy.lowergamma, sympy.uppergamma):
            return incomplete_gamma(first.value, parts[1], kind is sympy.uppergamma)
        if kind in (sympy.betainc, sympy.betainc_regularized) and type(first) is type(parts[1]) is Const:
            a, b = fixed[:2]
            tail = parts[3] == UNIT
            area = incomplete_beta(a, b, parts[2 if tail else 3], upper=tail)
            area = area if tail or is_zero(parts[2]) else area - incomplete_beta(a, b, parts[2])
            return area if kind is sympy.betainc else area / incomplete_beta(a, b, UNIT)
        exact_points = all(part.variables <= self.discrete for part in parts)
        return (None if exact_points else _in_shape(kind, parts)) or Opaque(kind, *parts)

    def choose(self, condition: Any, yes: Node, no: Node) -> Node:
        """`yes` where the condition holds and `no` elsewhere."""
        if condition is sympy.true or condition is sympy.false:
            return yes if condition else no
        if isinstance(condition, sympy.Rel):
            left, right = condition.args
            if not isinstance(left, sympy.Expr) or not isinstance(right, sympy.Expr):
                raise InputError(f"{self.name} compares things that are not numbers: {condition}")
            sides = self.read(left), self.read(right)
            test = sides[0] - sides[1]
            if type(test) is not Const and any(map(is_infinite_constant, sides)):
                test = sides[0] if is_infinite_constant(sides[0]) else -sides[1]
            return branch(test, *[yes if holds else no for holds in _SIGNS_THAT_HOLD[condition.rel_op]])
        if isinstance(condition, sympy.And):
            return functools.reduce(lambda then, part: self.choose(part, then, no), condition.args, yes)
        if isinstance(condition, sympy.Or):
            return functools.reduce(lambda otherwise, part: self.choose(part, yes, otherwise), condition.args, no)
        if isinstance(condition, sympy.Not):
            return self.choose(condition.args[0], no, yes)
        if isinstance(condition, sympy.Contains):
            return self.choose(condition.args[1].as_relational(condition.args[0]), yes, no)
        if isinstance(condition, Boolean) and hasattr(condition, "to_nnf") and not condition.is_Atom:
            return self.choose(condition.to_nnf(simplify=False), yes, no)
        raise InputError(f"{self.name} must be made of relations such as theta >= 1, not {condition}")

    def indicator(self, condition: Any) -> Node:
        return self.choose(condition, UNIT, NOUGHT)
