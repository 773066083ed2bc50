"""A long sample: its sums and products are one term over a column."""

from __future__ import annotations

import bisect
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sympy import Symbol

from ..enclosure.column import OBSERVATION, Column
from ..enclosure.column_sum import ColumnSum, ColumnTotal, has_pole
from ..errors import InputError
from ..expr.algebra import in_powers_of, independent_parts, small_factors
from ..expr.domain import POSITIVE, possible_signs
from ..expr.nodes import (
    ONE_NODE,
    Call,
    Const,
    Node,
    Opaque,
    Sum,
    Var,
    add,
    combine,
    exponent_of,
    factors,
    multiply,
    product,
    summands,
    walk,
)
from ..real import HALF, Exact, Piece, Value
from ..real.box import Ranges
from ..solve.inner_integral import Antiderivative
from ..solve.ranges import ends_of
from ..solve.univariate.branches import resolved_on
from ..solve.univariate.piecewise import as_piecewise
from ..solve.univariate.zeros import singular_parts
from .formulas import Sample, exp, log

MANY_OBSERVATIONS = 100  # distinct ones; with fewer, a tree is quick and reads better in a derivation
Term = Callable[[Node], Node]


class _Run(NamedTuple):
    """Neighbouring observations that share a formula. It is None where they are taken one by one."""

    start: int
    end: int
    term: Node | None


class LongSample(Sample):
    """The sample `change(x)`, for x in a column. Its formulas hold for parameters in the ranges.

    A term that is not proved smooth there is summed one by one instead.
    """

    def __init__(self, read: Callable[[], Column], n: int, ranges: Ranges, change: Term = lambda x: x) -> None:
        """`read` is called only if the column is needed, which it is not where there are sufficient statistics."""
        self._read, self.n, self.ranges, self.change = read, n, ranges, change

    @classmethod
    def of(cls, column: Column, ranges: Ranges) -> LongSample:
        return cls(lambda: column, column.count, ranges)

    @functools.cached_property
    def column(self) -> Column:
        return self._read()

    @functools.cached_property
    def counts(self) -> Sequence[int]:  # type: ignore[override]
        return self.column.counts

    @functools.cached_property
    def observations(self) -> Sequence[Node]:  # type: ignore[override]
        return self._one_by_one(_Run(0, len(self.column), None)).observations

    def varies(self) -> bool:
        return True

    def map(self, change: Term) -> Sample:
        return LongSample(lambda: self.column, self.n, self.ranges, lambda x: change(self.change(x)))

    def sum(self, of: Term) -> Node:
        return add(self._sum(run) or self._one_by_one(run).sum(of) for run in self._runs(of))

    def product(self, of: Term = lambda x: x) -> Node:
        return product(self._product(run) or self._one_by_one(run).product(of) for run in self._runs(of))

    def _one_by_one(self, run: _Run) -> Sample:
        numbers, counts = self.column.numbers[run.start : run.end], self.column.counts[run.start : run.end]
        return Sample([self.change(Const(Exact(x))) for x in numbers], counts)

    def _box(self, start: int, end: int) -> Ranges:
        numbers = self.column.numbers
        return self.ranges | {OBSERVATION: Piece(Exact(numbers[start]), Exact(numbers[end - 1]))}

    def _count(self, run: _Run) -> int:
        return self.column.part(run.start, run.end).count

    def _runs(self, of: Term) -> list[_Run]:
        """The column, cut where the term changes its formula."""
        term, numbers, runs = of(self.change(Var(OBSERVATION))), self.column.numbers, list[_Run]()
        cuts = {0, len(numbers)}
        for end in (end for piece in self.ranges.values() for end in ends_of(piece)) if term.has_branches else ():
            if type(end) is Exact:  # a guess that saves time: a formula often changes where x meets a parameter
                cuts |= {bisect.bisect_left(numbers, end.number), bisect.bisect_right(numbers, end.number)}
        for run in (run for ends in itertools.pairwise(sorted(cuts)) for run in self._resolved(term, *ends)):
            if runs and runs[-1].term == run.term:
                run = run._replace(start=runs.pop().start)
            runs.append(run)
        return runs

    def _resolved(self, term: Node, start: int, end: int) -> Iterator[_Run]:
        term = resolved_on(term, self._box(start, end)) if term.has_branches and not term.has_symbols else term
        if not term.has_branches:
            yield _Run(start, end, term if _is_plain(term) else None)
        elif term.has_symbols or all(resolved_on(term, self._box(i, i + 1)).has_branches for i in (start, end - 1)):
            yield _Run(start, end, None)
        else:
            yield from self._resolved(term, start, middle := (start + end) // 2)
            yield from self._resolved(term, middle, end)

    def _product(self, run: _Run) -> Node | None:
        if run.term is None:
            return None
        common, own = _separated(run.term)
        powers = factors(own)[1]
        positive = [base for base in powers if exponent_of(base) is None]
        logarithm = combine([(exponent_of(base) or log(base), n) for base, n in powers.items()])
        found = self._sum(run._replace(term=logarithm), own, positive)
        return found and common ** self._count(run) * exp(found)

    def _sum(self, run: _Run, source: Node | None = None, positive: Sequence[Node] = ()) -> Node | None:
        """The sum of a term that has a value wherever `source` does, provided the `positive` nodes are so."""
        if run.term is None:
            return None
        box = self._box(run.start, run.end)
        if (at_zero := _singular_at_zero([*_singular_parts(run.term), *positive], box)) is None:
            return None
        column, sums = self.column.part(run.start, run.end), []
        if source is not None and any(has_pole(run.term, x, column) > has_pole(source, x, column) for x in at_zero):
            return None  # the logarithm would make a hole of a zero
        for common, own in _grouped(run.term):
            if (found := self._sum_of(own, run, at_zero)) is None:
                return None
            sums.append(common * found)
        return add(sums)

    def _sum_of(self, term: Node, run: _Run, at_zero: frozenset[Symbol]) -> Node | None:
        ratio, column = in_powers_of(term, OBSERVATION, 2), self.column.part(run.start, run.end)
        if ratio is not None and len(ratio[1]) == 1:  # the moments are sufficient, and keep closed forms
            return add(c / ratio[1][0] * self._moment(run, power) for power, c in enumerate(ratio[0]))
        parameters = tuple(x for x in self.ranges if x in term.variables)
        if len(parameters) > 2:
            return None
        if not parameters:
            return Const(ColumnTotal(term, column, {}))
        box = self._box(run.start, run.end)
        positive = at_zero and _singular_at_zero(_singular_parts(term), box)
        return None if positive is None else ColumnSum(term, parameters, column, positive)(*map(Var, parameters))

    def _moment(self, run: _Run, power: int) -> Value:
        if not power:
            return Exact(self._count(run))
        sums = self.column.running_sums(power)
        return Exact(sums[run.end] - sums[run.start])


def _is_plain(term: Node) -> bool:
    """Whether it has numerical bounds on complex boxes. Of log|u| only the real part has."""
    parts = walk(term)
    return not term.has_symbols and not any(
        type(part) is Opaque or (type(part) is Call and part.function.name == "logabs") for part in parts
    )


def _singular_parts(term: Node) -> list[Node]:
    """The term is analytic where these are positive. An incomplete integral is so inside its range."""
    parts = singular_parts(term)
    for part in walk(term):
        if type(part) is Call and isinstance(area := part.function, Antiderivative):
            ends = (area.low, 1), (area.high, -1)
            parts += [side * (part.argument - end) for end, side in ends if not end.is_infinite()]
    return parts


def _singular_at_zero(parts: list[Node], box: Ranges) -> frozenset[Symbol] | None:
    """The fewest parameters that must be kept off 0, for the parts to be positive on the closed box. Or None."""
    closed = {x: Piece(p.low, p.high, p.low.is_infinite(), p.high.is_infinite()) for x, p in box.items()}
    starting = [x for x, piece in box.items() if x != OBSERVATION and piece.low == 0 and not piece.is_point]
    found: set[Symbol] = set()
    for part in parts:
        own = [x for x in starting if x in part.variables]
        for choice in [[], *[[x] for x in own], own]:
            if possible_signs(part, closed | {x: closed[x]._replace(low_open=True) for x in choice}) == POSITIVE:
                found.update(choice)
                break
        else:
            return None
    return frozenset(found)


def _separated(term: Node) -> tuple[Node, Node]:
    """The term as a factor that all observations share, and the rest, which holds as few parameters as it can."""
    options = []
    for scale, pairs in ((factors(term)[0], list(factors(term)[1].items())), small_factors(term)):
        own = [pair for pair in pairs if OBSERVATION in pair[0].variables]
        options.append((multiply([pair for pair in pairs if pair not in own], scale), multiply(own)))
    return min(options, key=lambda option: len(option[1].variables))


def _grouped(term: Node) -> list[tuple[Node, Node]]:
    """The term as a sum of products: of a factor that all observations share, and of the rest.

    Parts with the same shared factor and the same variables stay together, so that one pass sums them.
    """
    constant, terms = summands(term)
    groups: dict[tuple[Node, frozenset[Symbol]], list[Node]] = defaultdict(list)
    for part, size in terms.items():
        common, own = _separated(part)
        for inner, rest in _grouped(own) if type(own) is Sum else [(ONE_NODE, own)]:
            scale, powers = factors(common * inner * size)
            groups[multiply(powers.items()), rest.variables].append(rest * scale)
    return [(Const(constant), ONE_NODE), *[(common, add(parts)) for (common, _), parts in groups.items()]]


def narrowed_to(indicator: Node, ranges: Ranges) -> Ranges:
    """Ranges outside which the indicator is zero."""
    for part in () if indicator.has_symbols else independent_parts(indicator)[1]:
        x, *others = part.variables
        if not others and not ranges[x].is_point:
            with suppress(InputError):
                if found := as_piecewise(part, x, ranges[x].low, ranges[x].high).above(ranges[x], HALF, strict=True):
                    ranges = ranges | {x: Piece(found[0].low, found[-1].high, found[0].low_open, found[-1].high_open)}
    return ranges
