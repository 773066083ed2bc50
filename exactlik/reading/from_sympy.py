"""sympy expressions and conditions, read as nodes.

The claim: on the ranges, a node has a value just where `expr.evaluator` gives the expression one, and the same one.
Building a node may cancel a hole, as x/x does, so each step notes what it requires before it is combined with
anything, and `Reader.read` puts back the requirements that the finished node no longer shows.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress

import sympy
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from ..errors import InputError, Undecided
from ..expr.algebra import defined, fix, is_indicator, is_infinite_constant, unsupported
from ..expr.domain import (
    NOT_NEGATIVE,
    POSITIVE,
    Requirement,
    cut_off_by_steps,
    possible_signs,
    power_requirements,
    provided,
    requirements,
)
from ..expr.infinities import difference, infinities_outermost
from ..expr.nodes import (
    NO_VALUE,
    ONE_NODE,
    ZERO_NODE,
    Call,
    Const,
    Node,
    Opaque,
    OpaqueFunction,
    Product,
    Sum,
    Undefined,
    Var,
    branch,
    call,
    combine,
    factors,
    is_zero,
    multiply,
    product,
    unscaled,
    value_of,
    walk,
)
from ..expr.rational import factorised
from ..real import ONE, PI, ZERO, Exact, Value, compare, working
from ..real.arithmetic import as_integer
from ..real.assumptions import is_splitting
from ..real.box import Ranges
from ..real.expressions import check_depth, from_sympy
from ..real.functions import Entry, Operand, arguments_of, beta, entry_of
from ..solve.inner_integral import incomplete_beta, incomplete_gamma
from ..solve.tail_in_shape import tail_chance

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


def absolute(x: Node) -> Node:
    return branch(x, -x, ZERO_NODE, x)


def _extreme(parts: list[Node], largest: bool, gap: Callable[[Node, Node], Node]) -> Node:
    if len(parts) == 1:
        return parts[0]
    a, b = _extreme(parts[::2], largest, gap), _extreme(parts[1::2], largest, gap)
    return branch(gap(a, b), b, a, a) if largest else branch(gap(a, b), a, a, b)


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
                pairs[index - 1] = ONE_NODE, ONE
    return multiply(pairs)


def _in_shape(kind: OpaqueFunction, parts: list[Node]) -> Node | None:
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
        share = tail_chance(low, True, a, b) if high == ONE_NODE else is_zero(low) and tail_chance(high, False, a, b)
        if share:
            return share * beta(a, b) if kind is sympy.betainc else share
    return None


def _in_limit(kind: OpaqueFunction, parts: list[Node]) -> Node | None:
    """An incomplete gamma or beta function whose shapes are constant."""
    if kind in (sympy.lowergamma, sympy.uppergamma) and type(parts[0]) is Const:
        return incomplete_gamma(parts[0].value, parts[1], kind is sympy.uppergamma)
    if kind not in (sympy.betainc, sympy.betainc_regularized) or not type(parts[0]) is type(parts[1]) is Const:
        return None
    a, b, low, high = value_of(parts[0]), value_of(parts[1]), parts[2], parts[3]
    if high == ONE_NODE:
        area = incomplete_beta(a, b, low, upper=True)
    else:
        area = incomplete_beta(a, b, high)
        if not is_zero(low):
            area -= incomplete_beta(a, b, low)
    return area if kind is sympy.betainc else area / incomplete_beta(a, b, ONE_NODE)


def _constant_parameter(part: Node | tuple[Node, ...]) -> Value | tuple[Value, ...] | None:
    members = part if isinstance(part, tuple) else (part,)
    if any(type(member) is not Const for member in members):
        return None
    return tuple(map(value_of, part)) if isinstance(part, tuple) else value_of(part)


def _from_table(entry: Entry, parts: list[Node]) -> Node | None:
    """None if the entry has no calculus, or none for these parameters."""
    parameters = [_constant_parameter(part) for part in parts[: entry.parameters]]
    if any(parameter is None for parameter in parameters):
        return None
    arguments: list[Operand] = [*parameters, *parts[entry.parameters :]]
    if entry.at_zero is None:
        return entry(*arguments)
    if is_zero(parts[-1]):
        return Const(entry.at_zero)
    elsewhere = entry(*arguments)
    return branch(parts[-1], elsewhere, Const(entry.at_zero), elsewhere)


def _hides_a_factor(node: Node) -> bool:
    """Whether some inner product has an indicator, whose zeros would hide the holes of its other factors."""
    root = unscaled(node)[0]
    products = (part for part in walk(node) if type(part) is Product and part is not root)
    return node.has_branches and any(is_indicator(base) for part in products for base in part.powers)


def _power_of_negative(base: Node, exponent: Node) -> Node:
    """It is real just where the exponent is a whole number."""
    angle = exponent * PI
    return branch(call("sin", angle), NO_VALUE, call("cos", angle) * (-base) ** exponent, NO_VALUE)


def _whole_if_it_is(exponent: Value) -> Value:
    """A whole number in disguise, such as log(4) / log(2), written plainly. A negative base has that power."""
    if exponent.free_symbols:
        return exponent
    with working():
        near = exponent.ball()
    if not near.contains_integer():
        return exponent
    if (whole := near.unique_fmpz()) is None:
        raise Undecided("it could not be decided whether an exponent is a whole number")
    return Exact(whole) if compare(exponent, Exact(whole)) == 0 else exponent


class Reader:
    """Reads expressions in the given variables. Any other symbol becomes part of a constant.

    Functions of `discrete` variables alone are needed only at exact points, where sympy knows more of them.
    What is read need be right only on the `ranges`, for those variables that have one.
    """

    def __init__(
        self, variables: Collection[Symbol], name: str, discrete: Collection[Symbol] = (), ranges: Ranges | None = None
    ) -> None:
        self.variables, self.name, self.discrete, self.ranges = variables, name, frozenset(discrete), ranges or {}
        self._needed: dict[Requirement, None] = {}  # by the expression in hand, innermost first
        self._relations: dict[sympy.Basic, tuple[Node, list[Requirement]]] = {}
        self._partly_real = False  # whether the expression in hand need not be real throughout, as in a relation
        self._met_infinity = False

    def read(self, expression: sympy.Basic) -> Node:
        """A node with the expression's values and holes."""
        return cut_off_by_steps(self._with_holes(expression), self.ranges)

    def _with_holes(self, expression: sympy.Basic) -> Node:
        """A hole that cancels on the way is put back."""
        check_depth(expression, self.name)
        node, needed = self._with_requirements(expression)
        if not needed:
            return node
        with working():  # which gives it a clock, and refuses a Piecewise that nests too deeply
            kept = set() if _hides_a_factor(node) else set(requirements(node, self.ranges))
            lost = [hole for hole in needed if hole not in kept and not hole.is_met_on(self.ranges)]
            return provided(lost, node, NO_VALUE)

    def read_where_real(self, expression: sympy.Basic) -> Node:
        """The same for one that need not be real throughout, so that t**t keeps its value at t = -2."""
        with self._where_real():
            return self.read(expression)

    @contextmanager
    def _where_real(self) -> Iterator[None]:
        outer, self._partly_real = self._partly_real, True
        try:
            yield
        finally:
            self._partly_real = outer

    def domain(self, expression: sympy.Basic) -> Node:
        """1 where the expression has a real value, and 0 elsewhere."""
        return provided(self._in_doubt(self._with_requirements(expression)[1]))

    def _in_doubt(self, needed: list[Requirement]) -> list[Requirement]:
        return [requirement for requirement in needed if not requirement.is_met_on(self.ranges)]

    def _with_requirements(self, expression: sympy.Basic) -> tuple[Node, list[Requirement]]:
        outer, self._needed = self._needed, {}
        try:
            return self._read(expression), list(self._needed)
        finally:
            self._needed = outer

    def _noted(self, node: Node) -> Node:
        """The node, with what it requires written down before any of that can cancel."""
        self._needed |= dict.fromkeys(requirements(node, self.ranges))
        return node

    def _read(self, expression: sympy.Basic) -> Node:
        node = self._compose(expression)
        self._met_infinity |= expression is sympy.oo or expression is sympy.S.NegativeInfinity
        return self._noted(infinities_outermost(node, self.ranges)) if self._met_infinity else node

    def _compose(self, expression: sympy.Basic) -> Node:
        if expression.is_Atom:
            if expression.is_Symbol and expression in self.variables:
                return Var(expression)
            return Const(from_sympy(expression, self.name))
        kind = type(expression)
        if kind is sympy.Mul:
            return _with_expit([self._power(factor) for factor in expression.args])
        if kind is sympy.Pow:
            return _with_expit([self._power(expression)])
        if kind is sympy.Add:
            return _as_tail(combine([self._term(term) for term in expression.args]))
        if not isinstance(expression, sympy.Expr):
            raise InputError(f"{self.name} must be a number-valued expression, not {expression}")
        if expression.free_symbols.isdisjoint(self.variables):
            return Const(from_sympy(expression, self.name))
        if kind is sympy.Piecewise:
            result: Node = NO_VALUE
            for option, condition in reversed(expression.args):
                result = self.choose(condition, self._option(option), result, NO_VALUE)
            return self._noted(defined(result))
        if not isinstance(expression, sympy.Function | sympy.Min | sympy.Max | sympy.UnevaluatedExpr):
            raise InputError(f"{self.name} has an unevaluated {kind.__name__}; call .doit() or write it out")
        if not all(isinstance(part, sympy.Expr) for part in expression.args):  # it has tuples of parameters
            entry = entry_of(kind)
            node = _from_table(entry, arguments_of(expression, self._read)) if entry else None
            if node is None:
                raise unsupported(kind)
            return self._noted(node)
        if kind is sympy.Heaviside:  # its value at the step may be missing
            argument, at_step = expression.args
            return self._noted(defined(branch(self._read(argument), ZERO_NODE, self._option(at_step), ONE_NODE)))
        return self._noted(self._function(kind, [self._read(part) for part in expression.args]))

    def _option(self, option: sympy.Expr) -> Node:
        if self._partly_real and option.is_number and option.is_extended_real is False:
            return NO_VALUE  # sympy has taken a root inside a Piecewise, and left I in one case
        with suppress(Undefined):  # it has no value anywhere, as 1/r has none in the case r = 0
            return NO_VALUE if option in (sympy.nan, sympy.zoo) else self._with_holes(option)
        return NO_VALUE

    def _term(self, term: sympy.Expr) -> tuple[Node, Value]:
        if term.is_Mul and term.args[0].is_Rational:
            size, rest = term.as_coeff_Mul()
            return self._read(rest), from_sympy(size)
        return self._read(term), ONE

    def _power(self, factor: sympy.Expr) -> tuple[Node, Value]:
        if not factor.is_Pow:
            return self._read(factor), ONE
        base, exponent = self._read(factor.base), self._read(factor.exp)
        if type(exponent) is not Const:
            return self._noted(self._varying_power(base, exponent)), ONE
        power = exponent.value
        if type(power) is not Exact and base.variables and -1 in possible_signs(base, self.ranges):
            if power.free_symbols and self._partly_real:
                usual = base**exponent
                return self._noted(branch(base, _power_of_negative(base, exponent), usual, usual)), ONE
            power = _whole_if_it_is(power)
        root = self._root_of_squares(base, power) if as_integer(power) is None else None
        if base.variables:
            needed = power_requirements(base, power)
            self._needed |= dict.fromkeys(r for r in needed if root is None or r.signs != NOT_NEGATIVE)
        return (base, power) if root is None else (root, ONE)

    def _root_of_squares(self, base: Node, exponent: Value) -> Node | None:
        """(u**2 * v)**p as |u|**(2p) * v**p where v >= 0, so that the kink at u = 0 is a branch like any other."""
        scale, powers = factors(factorised(base))
        squares = {u: n for u, n in powers.items() if (as_integer(n) or 1) % 2 == 0}
        rest = multiply([pair for pair in powers.items() if pair[0] not in squares], scale)
        if not squares or not possible_signs(rest, self.ranges) <= NOT_NEGATIVE:
            return None
        sizes = [u if possible_signs(u, self.ranges) <= NOT_NEGATIVE else absolute(u) for u in squares]
        return multiply([*[(size, n * exponent) for size, n in zip(sizes, squares.values())], (rest, exponent)])

    def _varying_power(self, base: Node, exponent: Node) -> Node:
        """0**0 is 1, as in t**t, and a negative number has its whole powers."""
        known = type(base) is Const and is_splitting()
        signs = frozenset((value_of(base).sign(),)) if known else possible_signs(base, self.ranges)
        negative = self._partly_real and -1 in signs
        if exponent.variables <= self.discrete:
            usual: Node = Opaque(pow, base, exponent)
            if not negative:
                return usual
            return branch(base, branch(Opaque(sympy.frac, exponent), NO_VALUE, usual, NO_VALUE), usual, usual)
        at_zero = branch(exponent, NO_VALUE, ONE_NODE, ZERO_NODE)
        if type(base) is Const and (signs == {0} or (negative and len(signs) == 1)):
            return at_zero if signs == {0} else _power_of_negative(base, exponent)
        usual = base**exponent
        if not base.variables or not (negative or 0 in signs) or not base.variables <= self.ranges.keys():
            return usual
        if negative:
            return branch(base, _power_of_negative(base, exponent), at_zero, usual)
        return self._if_zero(base, at_zero, usual)

    def _if_zero(self, test: Node, at_zero: Node, usual: Node) -> Node:
        """A branch on test = 0, made of tests in fewer variables where its factors or terms allow."""
        if 0 not in possible_signs(test, self.ranges):
            return usual
        if len(test.variables) > 1 and type(test) is Product and not test.has_symbols:
            for factor in (base for base, n in test.powers.items() if n > 0):
                usual = self._if_zero(factor, at_zero, usual)
            return usual
        if len(test.variables) > 1 and type(test) is Sum and len(test.terms) > 1:
            terms = [Const(test.constant), *[combine([term]) for term in test.terms.items()]]
            if all(possible_signs(term, self.ranges) <= NOT_NEGATIVE for term in terms):
                return functools.reduce(lambda inner, term: self._if_zero(term, inner, usual), terms, at_zero)
        return branch(test, usual, at_zero, usual)

    def _function(self, kind: OpaqueFunction, parts: list[Node]) -> Node:
        if (node := self._by_cases(kind, parts)) is not None:
            return node
        if kind is sympy.log and len(parts) == 2:
            return call("log", parts[0]) / call("log", parts[1])
        count = as_integer(parts[-1].value) if type(parts[-1]) is Const else None
        if kind in _STEPS and count is not None and 0 <= count <= _MOST_STEPS:  # a polynomial, with no gamma poles
            steps = product(parts[0] + _STEPS[kind] * k for k in range(count))
            return steps / math.factorial(count) if kind is sympy.binomial else steps
        entry, exact_points = entry_of(kind), all(part.variables <= self.discrete for part in parts)
        if entry is None or (exact_points and entry.is_abbreviation):
            return Opaque(kind, *parts)
        if kind in _STEPS:
            return self._gamma_ratio(entry, parts)
        node = _from_table(entry, parts) or _in_limit(kind, parts)
        return node or (None if exact_points else _in_shape(kind, parts)) or Opaque(kind, *parts)

    def _by_cases(self, kind: OpaqueFunction, parts: list[Node]) -> Node | None:
        """The functions that only choose among their arguments."""
        if kind in (sympy.Max, sympy.Min):
            return _extreme(parts, kind is sympy.Max, self._gap)
        if kind is sympy.Abs:
            return absolute(parts[0])
        if kind is sympy.sign:
            return branch(parts[0], -ONE_NODE, ZERO_NODE, ONE_NODE)
        return parts[0] if kind is sympy.UnevaluatedExpr else None

    def _gamma_ratio(self, entry: Entry, parts: list[Node]) -> Node:
        """At a pole of one of its gammas the function may still have a value, as binomial(3, 4) has."""
        try:
            node = entry(*parts)
        except Undefined:
            return Opaque(entry.kind, *parts)
        if not node.variables <= self.ranges.keys():
            return node
        plain, gammas = node, [(base.argument, n) for base, n in factors(node)[1].items() if type(base) is Call]
        for divisor in (u for u, n in gammas if n < 0):
            node = self._if_zero(divisor, ZERO_NODE, node)
        for u in (u for u, n in gammas if n > 0 and node is not plain):
            if not possible_signs(u, self.ranges) <= POSITIVE:  # two poles may meet
                node = branch(u, plain, Opaque(entry.kind, *parts), node)
        return node

    def choose(self, condition: Boolean, yes: Node, no: Node, neither: Node) -> Node:
        """`yes` where the condition is true, `no` where it is false, and `neither` where it has no truth value.

        The connectives are Kleene's: one side decides where the other has no value.
        """
        if condition is sympy.true or condition is sympy.false:
            return yes if condition else no
        if isinstance(condition, sympy.Rel):
            try:
                test, needed = self._relation(condition)
            except Undefined:  # a side has no value anywhere
                return neither
            if type(test) is Const and is_splitting():  # such as a > 0, which the case in hand decides
                test = Const(Exact(test.value.sign()))
            decided = branch(test, *[yes if holds else no for holds in _SIGNS_THAT_HOLD[condition.rel_op]])
            return provided(needed, decided, neither)
        if isinstance(condition, sympy.And):
            return self._all(condition.args, yes, no, neither, self.choose)
        if isinstance(condition, sympy.Or):  # it is false where all of its parts are
            return self._all(condition.args, no, yes, neither, self._negated)
        if isinstance(condition, sympy.Not):
            return self._negated(condition.args[0], yes, no, neither)
        if isinstance(condition, sympy.Xor):
            for part in condition.args:
                yes, no = self.choose(part, no, yes, neither), self.choose(part, yes, no, neither)
            return no
        if isinstance(condition, sympy.ITE):
            if_true, if_false = (self.choose(part, yes, no, neither) for part in condition.args[1:])
            return self.choose(condition.args[0], if_true, if_false, neither)
        if isinstance(condition, sympy.Contains):
            return self.choose(condition.args[1].as_relational(condition.args[0]), yes, no, neither)
        if isinstance(condition, sympy.Implies):  # it is false where the premise holds and the conclusion fails
            premise, conclusion = condition.args
            if_doubted = self.choose(conclusion, yes, neither, neither)
            return self.choose(premise, self.choose(conclusion, yes, no, neither), yes, if_doubted)
        if isinstance(condition, sympy.Equivalent):  # all parts hold, or all fail
            all_fail = functools.partial(self._all, condition.args, choose=self._negated)
            if_not, if_doubted = all_fail(yes, no, neither), all_fail(yes, neither, neither)
            return self._all(condition.args, yes, if_not, if_doubted, self.choose)
        raise InputError(f"{self.name} must be made of relations such as theta >= 1, not {condition}")

    def _negated(self, condition: Boolean, yes: Node, no: Node, neither: Node) -> Node:
        return self.choose(condition, no, yes, neither)

    @staticmethod
    def _all(parts: Sequence[Boolean], yes: Node, no: Node, neither: Node, choose: Callable[..., Node]) -> Node:
        """A conjunction. Past a part with no value, a false part still gives `no`."""
        for part in parts:
            in_doubt = neither if neither is no else choose(part, neither, no, neither)
            yes, neither = in_doubt if yes is neither else choose(part, yes, no, neither), in_doubt
        return yes

    def _relation(self, relation: sympy.Rel) -> tuple[Node, list[Requirement]]:
        """The difference of the two sides, and what they require."""
        if relation not in self._relations:
            if not all(isinstance(side, sympy.Expr) for side in relation.args):
                raise InputError(f"{self.name} compares things that are not numbers: {relation}")
            with self._where_real():
                (left, first), (right, second) = (self._with_requirements(side) for side in relation.args)
            self._relations[relation] = self._gap(left, right), self._in_doubt(list(dict.fromkeys(first + second)))
        return self._relations[relation]

    def _gap(self, left: Node, right: Node) -> Node:
        """A node with the sign of left - right."""
        infinite = self._met_infinity or is_infinite_constant(left) or is_infinite_constant(right)
        return difference(left, right, self.ranges) if infinite else left - right

    def indicator(self, condition: Boolean, complement: bool = False) -> Node:
        """1 where the condition is true and 0 at every other point; or the reverse."""
        inside, outside = (ZERO_NODE, ONE_NODE) if complement else (ONE_NODE, ZERO_NODE)
        return self.choose(condition, inside, outside, outside)
