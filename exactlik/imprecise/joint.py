"""Hypotheses about two chances: which way they point, and their probability under two beta distributions."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from contextlib import suppress

import sympy
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from ..errors import Undecided
from ..expr.algebra import defined, fix, in_powers_of, rebuild, substitute
from ..expr.nodes import (
    NO_VALUE,
    ONE_NODE,
    ZERO_NODE,
    Branch,
    Const,
    Node,
    Product,
    Undefined,
    Var,
    branch,
    is_zero,
    multiply,
    summands,
)
from ..expr.to_sympy import expression_of
from ..real import ONE, ZERO, Label, Value
from ..solve.decompose.cylindrical import without_logs
from ..solve.univariate.piecewise import as_piecewise
from ..spaces.level_sets import level_region
from ..spaces.space import Space
from .gambles import Integrand, Posteriors, RegionEvent, Shape
from .trapezia import polygon_chance

JOINT_CHANCE = Label("P", "P", "the chance of A when {0} is Beta({1}, {2}) and {3} is Beta({4}, {5})")
_MAX_DEGREE = 12


class JointEvent(Integrand):
    """The indicator of a set in the unit square."""

    def at_end(self, axis: int, end: Value) -> Node:
        x = self.variables[axis]
        try:
            limit = defined(_limit_at_zero(self.g if end is ZERO else substitute(self.g, {x: 1 - Var(x)}), x))
            # This refuses a limit that is unknown on a whole interval.
            as_piecewise(limit, self.variables[1 - axis], ZERO, ONE)
        except Undefined:
            raise Undecided(f"the limit of the hypothesis as {x} nears {end} could not be found") from None
        return limit

    def section(self, axis: int, end: Value) -> RegionEvent:
        """What the event asks of the other chance, as one nears an end."""
        rest = self.space.only([self.variables[1 - axis]])
        return RegionEvent(level_region(rest, self.at_end(axis, end), ZERO, strict=True))

    def complement(self) -> JointEvent:
        return JointEvent(ONE_NODE - self.g, self.variables)

    def mean(self, shapes: Sequence[Shape]) -> Value:
        names = [detail for x, shape in zip(self.variables, shapes) for detail in (x, *shape)]
        return self._chance(shapes).named(JOINT_CHANCE, *names)

    def _chance(self, shapes: Sequence[Shape]) -> Value:
        for axis, shape in enumerate(shapes):
            if (end := shape.end) is not None:
                return self.section(axis, end).mean([shapes[1 - axis]])
        return self.mean_of(self.g, shapes)

    def mean_of(self, f: Node, shapes: Sequence[Shape]) -> Value:
        return polygon_chance(f, self.variables, shapes, functools.partial(super().mean_of, f, shapes))

    def size(self, shapes: Sequence[Shape]) -> Value:
        for axis, shape in enumerate(shapes):
            if (end := shape.end) is not None:  # this axis is held at a point mass
                flat = [Shape(ONE, ONE) if each is shape else each for each in shapes]
                return JointEvent(self.at_end(axis, end), self.variables, self.divisor).size(flat)
        return super().size(shapes)


def _limit_at_zero(node: Node, x: Symbol) -> Node:
    """The limit as x falls to 0, for almost every value of the other variable."""
    if x not in node.variables:
        return node
    if not node.has_branches:
        return fix(node, {x: ZERO})
    if type(node) is Product:  # a factor that only nears zero hides nothing, and 0 / 0 must not cancel
        pairs = [(defined(_limit_at_zero(base, x)), n) for base, n in node.powers.items()]
        holes = [(branch(base, ONE_NODE, NO_VALUE, ONE_NODE), ONE) for base, n in pairs if base.has_branches and n < 0]
        return multiply(pairs + holes)
    if type(node) is not Branch:
        return rebuild(node, lambda part: defined(_limit_at_zero(part, x)))
    below, at, above = (_limit_if_any(option, x) for option in node.options)
    if x not in node.test.variables:
        return branch(node.test, below, at, above)
    # Where the limit of a test is zero its side is unknown, so no value is claimed there.
    return branch(_leading_sign(node.test, x), below, NO_VALUE, above)


def _limit_if_any(option: Node, x: Symbol) -> Node:
    with suppress(Undefined):
        return _limit_at_zero(option, x)
    return NO_VALUE


def _leading_sign(test: Node, x: Symbol) -> Node:
    """A function of the other variable that has the sign of the test for all small x: that of the lowest powers."""
    ratio = None if test.has_branches else in_powers_of(_without_logs(test), x, _MAX_DEGREE)
    if ratio is None:
        return defined(_limit_at_zero(test, x))
    numerator, denominator = (next((term for term in side if not is_zero(term)), ZERO_NODE) for side in ratio)
    return numerator * denominator


def _without_logs(test: Node) -> Node:
    raised = without_logs(test)
    return test if raised is None else raised - Const(ONE)


def _has_values(relation: sympy.Rel) -> bool:
    """A proof that both sides have a value almost everywhere in the square. Shortcuts cancel terms, and need it."""
    for part in (part for side in relation.args for part in sympy.preorder_traversal(side) if part.free_symbols):
        if part.is_Pow and part.exp.is_Integer:
            sound = part.exp > 0 or part.base.is_rational_function() or _sign(part.base) is not None
        elif part.is_Pow or isinstance(part, sympy.log):
            sound = _sign(part.args[0]) == 1
        else:
            sound = isinstance(part, Symbol | sympy.Add | sympy.Mul | sympy.exp | sympy.Abs)
        if not sound:
            return False
    return True


def trend(space: Space, condition: Boolean, x: Symbol) -> int | None:
    """1 if raising x can only make the condition true, -1 if only false, 0 if neither; None if not proved."""
    if x not in condition.free_symbols:
        return 0
    if isinstance(condition, sympy.And | sympy.Or):
        trends = {trend(space, part, x) for part in condition.args} - {0}
        return None if len(trends) > 1 else trends.pop() if trends else 0
    if not isinstance(condition, sympy.Rel) or not _has_values(condition):
        return None
    left, right = map(space.reader("the hypothesis").read, condition.args)
    rising = None if (left - right).has_branches else _derivative_sign(_without_logs(left - right), x, space)
    # An equation with one solution in x has probability zero, whatever the prior.
    return rising and rising * {">": 1, "<": -1}.get(condition.rel_op[0], 0)


def _is_inequality(condition: Boolean) -> bool:
    return isinstance(condition, sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge) and _has_values(condition)


def larger_chance(space: Space, condition: Boolean) -> Symbol | None:
    """The chance that a condition says is the larger, if it says only that, as e / c >= 1 or a log odds ratio may."""
    if not _is_inequality(condition):
        return None
    read, (c, e) = space.reader("the hypothesis").read, space.parameters
    if (excess := read(condition.gts) - read(condition.lts)).has_branches:
        return None
    numerator, denominator = sympy.cancel(expression_of(_without_logs(excess)) / (c - e)).as_numer_denom()
    sign = None if numerator.free_symbols else _sign(numerator * denominator)
    return None if sign is None else c if sign > 0 else e


def has_one_peak(condition: Boolean, chances: Sequence[Symbol], families: Sequence[Posteriors]) -> bool:
    """Whether the condition's probability is proved least where each t is 0 or 1, by having one peak in t.

    It has one if it does as a function of that arm's chance, since the posteriors are an exponential family.
    That holds for a convex set if the other arm's density is log-concave (Prekopa), and for a range of the
    difference if that density has one peak. The second arm needs it only with the first at t = 0 or 1.
    """
    parts = sympy.And.make_args(sympy.to_nnf(condition, simplify=False))
    if not all(map(_is_inequality, parts)):
        return False
    excesses, (c, e) = [part.lts - part.gts for part in parts], chances
    if not all(_is_convex(term) for excess in excesses for term in sympy.Add.make_args(excess)):
        return False
    if not any(sympy.expand(excess.xreplace({c: c + e})).has(e) for excess in excesses):
        return all(x + y >= 1 for x, y, _ in families)
    always = [x >= 1 and y >= 1 for x, y, _ in families]
    return any(always) and all(concave or family.s >= 1 for concave, family in zip(always, families))


def _is_convex(term: sympy.Expr) -> bool:
    """Whether it is linear, or a positive multiple of |linear|."""
    size, rest = term.as_coeff_Mul()
    inner = rest.args[0] if isinstance(rest, sympy.Abs) and size > 0 else rest
    return bool(inner.is_polynomial()) and not any(inner.diff(x).free_symbols for x in inner.free_symbols)


def _derivative_sign(test: Node, x: Symbol, space: Space) -> int | None:
    """The strict direction in x of a smooth function that has the test's sign throughout the open square.

    That function is the test's numerator times the sign of its denominator. It is smooth since each root,
    denominator and logarithm in it is first shown to have an argument of one sign.
    """
    terms = summands(test)[1]
    if Var(x) in terms and all(type(term) is Var for term in terms):
        return terms[Var(x)].sign()
    if not (expression := expression_of(test)).free_symbols <= set(space.parameters):
        return None
    numerator, denominator = sympy.together(expression).as_numer_denom()
    for part in sympy.preorder_traversal(expression):
        is_root = part.is_Pow and not (part.exp.is_Integer and part.exp > 0)
        if (is_root or isinstance(part, sympy.log)) and _sign(part.args[0]) is None:
            return None
        if part.is_Function and part.free_symbols and not isinstance(part, sympy.exp | sympy.log):
            return None
    signs = _sign(numerator.diff(x)), _sign(denominator)
    return None if signs[0] is None or signs[1] is None else signs[0] * signs[1]


def _sign(expression: sympy.Expr) -> int | None:
    """The sign in the open square, where it shows once each chance is written as odds / (1 + odds).

    The odds are then any positive numbers, which sympy's assumptions can reason about. None means no proof.
    """
    odds = {x: sympy.Dummy(positive=True) for x in expression.free_symbols}
    form = sympy.factor(expression.xreplace({x: u / (1 + u) for x, u in odds.items()}), deep=True)
    return 1 if form.is_positive else -1 if form.is_negative else None
