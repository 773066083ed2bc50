"""A sum over a column of data, as a function of the one or two parameters of its term.

Over a wide range of the parameters the sorted data are taken in bins: each of a bin's terms lies in the term's range
over the bin, so their sum lies in that range times their number.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple, cast

import sympy
from flint import acb, arb, fmpq
from sympy import Symbol

from ..caching import Caching, remembered
from ..expr.algebra import derivative, evaluate, fix, is_defined, substitute
from ..expr.nodes import Binary, Call, Const, Node, Undefined, Var, call, combine, factors, summands, walk
from ..expr.program import BOXES, INTERVALS, WIDE_BALLS, Arithmetic, Number, Program, program
from ..real import ONE, ZERO, Exact, Value, spend, total, working
from ..real.arithmetic import is_exactly
from ..real.functions import NOT_ANALYTIC, Function
from ..real.interval import EVERYTHING, Interval
from ..real.precision import bits
from .asymptotic import Expansion
from .column import OBSERVATION, Column

_FEW_BINS, _MANY_BINS = 16, 96
_BINS_PAY = 4  # the fewest observations to a bin
_NARROW = 24  # bits


class ColumnTotal(Value):
    """The sum of a term over a column, with the term's other variables at a point."""

    method = "a sum over the observations, with ball arithmetic"

    def __init__(self, term: Node, column: Column, point: dict[Symbol, Value]) -> None:
        self.term, self.column, self.variables, self.parts = term, column, tuple(point), tuple(point.values())

    def _enclose(self) -> arb:
        with working(bits() + 2 * len(self.column).bit_length()):
            return self.column.sum(self.term, {x: part.ball() for x, part in zip(self.variables, self.parts)})

    def _terms(self) -> Iterator[Value]:
        point = dict(zip(self.variables, self.parts))
        for x, count in zip(self.column.numbers, self.column.counts):
            spend()
            yield count * evaluate(self.term, point | {OBSERVATION: Exact(x)})

    def _find_rational(self) -> fmpq | None:
        found = fmpq(0)
        for term in self._terms():
            if (fraction := term.rational()) is None:
                return None
            found += fraction
        return found

    def _find_closed_form(self) -> sympy.Expr | None:
        return total(list(self._terms())).exact if all(part.exact is not None for part in self.parts) else None

    def _find_key(self) -> Hashable:
        return self.term, self.column.key, self.variables, *[part.key for part in self.parts]


class ColumnSum(Function, Caching):
    """The sum of a term over a column. With two parameters it is the function of a `Binary` node.

    The caller has proved the term analytic wherever the observation is between the ends of the column and the
    parameters are in the ranges on which the sum will be used; except where a `positive` parameter is 0.
    """

    name = "sum"
    at_pole = "a term of its sum over the observations divides by zero, or takes log of zero"

    def __init__(
        self, term: Node, parameters: tuple[Symbol, ...], column: Column, positive: frozenset[Symbol] = frozenset()
    ) -> None:
        self.term, self.parameters, self.column, self.positive = term, parameters, column, positive
        self.needs_positive = not positive.isdisjoint(parameters)
        self.size = len(column) * term.size()
        self.original = term  # before any differentiation

    @property
    def key(self) -> Hashable:
        return self.name, self.term, self.parameters, self.positive.intersection(self.parameters), self.column.key

    def __call__(self, *arguments: Node) -> Node:
        held = {x: each.value for x, each in zip(self.parameters, arguments) if type(each) is Const}
        if len(arguments) == 1 or not held:
            return call(self, *arguments) if len(arguments) == 1 else Binary(self, *arguments)
        hides_symbols = len(held) == 1 and any(value.free_symbols for value in held.values())
        if hides_symbols or any(x in self.positive and value.sign() <= 0 for x, value in held.items()):
            moved = {x: each for x, each in zip(self.parameters, arguments) if x not in held and each != Var(x)}
            return substitute(self._written(fix(self.term, held)), moved)  # a term must be smooth and numerical
        if len(held) == 2:
            return Const(ColumnTotal(self.term, self.column, held))
        return self._like(fix(self.term, held), fix(self.original, held), arguments)

    def term_at(self, *arguments: Node) -> Node:
        return substitute(self.term, dict(zip(self.parameters, arguments)))

    def _like(self, term: Node, original: Node, arguments: Sequence[Node]) -> Node:
        """The sum of another term that is analytic where this one is."""
        given = {x: argument for x, argument in zip(self.parameters, arguments) if x in term.variables}
        if OBSERVATION not in term.variables:
            return self.column.count * substitute(term, given)
        if not given:
            return Const(ColumnTotal(term, self.column, {}))
        found = type(self)(term, tuple(given), self.column, self.positive)
        found.original = original if original.variables == term.variables else term
        return found(*given.values())

    @remembered
    def _written(self, term: Node) -> Node:
        terms = []
        for number, count in zip(self.column.numbers, self.column.counts):
            spend()
            terms.append((fix(term, {OBSERVATION: Exact(number)}), Exact(count)))
        return combine(terms)

    @functools.cached_property
    def poles(self) -> list[int]:
        """The positions of the parameters at whose zero the sum has no value, whatever another one is."""
        return [j for j, x in enumerate(self.parameters) if x in self.positive and has_pole(self.term, x, self.column)]

    @property
    def has_pole_at_zero(self) -> bool:  # type: ignore[override]
        return bool(self.poles)

    def partial(self, position: int, *arguments: Node) -> Node:
        return self._like(derivative(self.term, self.parameters[position]), self.original, arguments)

    def derivative(self, x: Node) -> Node:
        return self.partial(0, x)

    def on_value(self, x: Value) -> Value:
        if self.needs_positive and not x.free_symbols and x.sign() == 0 and self.term is not self.original:
            raise Undefined("the sum may have no derivative at zero")
        point = {self.parameters[0]: x}
        if is_exactly(x, 0) and type(same := fix(self.term, point)) is Const:
            return self.column.count * same.value
        return ColumnTotal(self.term, self.column, point)

    def on_expression(self, *arguments: sympy.Expr) -> sympy.Expr:
        changed = {x: argument for x, argument in zip(self.parameters, arguments) if argument != x}
        written = self._written(self.term).as_sympy()
        return written.xreplace(changed) if changed else written

    def is_defined_on(self, *point: arb) -> bool:
        return all(at.is_finite() and (x not in self.positive or at > 0) for x, at in zip(self.parameters, point))

    def on_ball(self, *point: arb) -> arb:
        if all(x.rel_accuracy_bits() > _NARROW for x in point):
            return self.column.sum(self.term, dict(zip(self.parameters, point)))
        return self._over_wide(point, WIDE_BALLS)

    def on_box(self, *point: acb) -> acb:
        return self._over_wide(point, BOXES) if self.is_defined_on(*[z.real for z in point]) else NOT_ANALYTIC

    def _over_wide(self, point: Sequence[Number], arithmetic: Arithmetic) -> Number:
        for most in (most for most in (_FEW_BINS, _MANY_BINS) if _BINS_PAY * most < len(self.column)):
            found = self._in_bins(point, most, arithmetic)
            if found.is_finite() or most == _MANY_BINS:
                central = self._in_bins([x.mid() for x in point], most, arithmetic)
                if central.is_finite() and not (found.is_finite() and found.rad() <= 2 * central.rad()):
                    return found  # its width is due to the parameters, so finer bins would gain little
        return self.column.sum(self.term, dict(zip(self.parameters, point)), arithmetic)

    def _in_bins(self, point: Sequence[Number], most: int, arithmetic: Arithmetic) -> Number:
        ranges, counts = self.column.bins(most)
        data = [acb(each.ball()) if arithmetic is BOXES else each.ball() for each in ranges]
        return sum(map(operator.mul, self._program(self.term).run_many(*point, data, on=arithmetic), counts))

    def on_interval(self, *point: Interval) -> Interval:
        if any(x in self.positive and at.low < 0 for x, at in zip(self.parameters, point)):
            return EVERYTHING
        ranges, counts = self.column.bins(_FEW_BINS)
        terms = self._program(self.term).run_many(*point, ranges, on=INTERVALS)
        found = functools.reduce(operator.add, [term * Interval(arb(count)) for term, count in zip(terms, counts)])
        if found.is_bounded and all(x.is_bounded for x in point):
            found &= Interval(self._in_bins([x.ball() for x in point], _MANY_BINS, WIDE_BALLS))
        return found

    def on_expansion(self, *point: Expansion) -> Expansion:
        """Bins do for a sum that diverges, and for its derivatives. A finite limit needs exact coefficients."""
        x, *others = point
        if not others and x.direction and (reciprocal := self._of_reciprocal()) is not None:
            return x.power(-ONE).by_taylor(reciprocal)
        if not others and x.tends_to_zero and not self.needs_positive:
            return x.by_taylor(self)
        ranges, counts = self.column.bins_or_numbers(_FEW_BINS)
        found = self._expansion(self.original, point, ranges, counts)
        is_steady = found.gauge.trend == 0 and found.amplitude().is_bounded
        if self.column.exact_limits and not others and x.gauge.trend > 0 and is_steady and found.limit() is None:
            return self._expansion(self.term, point, [*map(Exact, self.column.numbers)], self.column.counts)
        return found if self.term is self.original else self._expansion(self.term, point, ranges, counts)

    @remembered
    def _of_reciprocal(self) -> ColumnSum | None:
        """The same sum as a function of 1 / x, if that is analytic at 0."""
        (x,), (ranges, _) = self.parameters, self.column.bins(_FEW_BINS)
        term = substitute(self.term, {x: 1 / Var(x)})
        boxes = self._program(term).run_many(acb(0), [acb(each.ball()) for each in ranges], on=BOXES)
        return ColumnSum(term, (x,), self.column) if all(box.is_finite() for box in boxes) else None

    def _expansion(
        self, term: Node, point: Sequence[Expansion], data: Sequence[Interval | Value], counts: Sequence[int]
    ) -> Expansion:
        near, compiled = point[0].neighbourhood, self._program(term)
        found = near.expansion([])
        for each, count in zip(data, counts):
            spend()
            found += compiled.run(near, *point, near.constant(each))[0].scaled(Exact(count))
        return found

    def _program(self, term: Node) -> Program:
        return program((term,), (*self.parameters, OBSERVATION))


class Summed(NamedTuple):
    """`whole` is the sum of `term` over the column."""

    whole: Node
    term: Node
    column: Column


def sums_in(node: Node) -> Iterator[Summed]:
    """The summands of a node that are one sum over a column, times anything else."""
    for part, size in summands(node)[1].items():
        powers = factors(part)[1]
        found = [base for base in powers if isinstance(base, Call | Binary) and type(base.function) is ColumnSum]
        if len(found) == 1 and is_exactly(powers[found[0]], 1):
            function = cast(ColumnSum, found[0].function)
            term = function.term_at(*found[0].children)
            yield Summed(part * size, part * size / found[0] * term, function.column)


def has_long_sum(node: Node) -> bool:
    return any(isinstance(part, Call | Binary) and type(part.function) is ColumnSum for part in walk(node))


def has_pole(term: Node, x: Symbol, column: Column) -> bool:
    """Whether the term has no value at x = 0, for some observation and every value of any other parameter."""
    if not is_defined(term, {x: ZERO}):
        return True
    if (rest := fix(term, {x: ZERO})).variables != {OBSERVATION}:
        return False
    with working(64):
        balls = program((rest,), (OBSERVATION,)).run_many(column.balls(128))
    doubtful = [number for number, ball in zip(column.numbers, balls) if not ball.is_finite()]
    return not all(is_defined(rest, {OBSERVATION: Exact(number)}) for number in doubtful)
