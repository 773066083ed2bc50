"""A column of data, and the sum of one term over it."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

from flint import acb, arb, fmpq
from sympy import Symbol

from ..caching import Caching, remembered
from ..deferred import Deferred
from ..expr.nodes import Call, Node
from ..expr.program import BALLS, BOXES, Arithmetic, Number, program
from ..real import Exact, spend, working
from ..real.interval import Interval
from ..real.precision import bits, wanted_bits

if TYPE_CHECKING:
    from . import column_rules
else:
    column_rules = Deferred(".column_rules", __package__)  # it loads numpy

OBSERVATION = Symbol("x_i", observation=True)  # the assumption keeps it apart from any symbol of the user's
RULE_BITS = 80  # about as many as Gauss's rules keep
_QUICK_BITS = 300  # up to this working precision they serve all the same
_LONG, _SHORT_RUN = 500, 30
_SAMPLES = 12
_COMMON = 8  # a number is common if more than one observation in so many has it
_GOOD = 2.0**-70  # the largest error of a rule, for each observation
_TAME = 8  # the most by which a run's spread may exceed the size of the whole sum


class Column(Caching):
    """Distinct numbers in order, each with its count.

    With `exact_limits`, a sum's finite limit is always found exactly, which can be slow. Otherwise it may be bounded.
    """

    def __init__(self, numbers: Sequence[fmpq], counts: Sequence[int], exact_limits: bool = True) -> None:
        self.numbers, self.counts, self.count, self.exact_limits = numbers, counts, sum(counts), exact_limits
        self.whole, self.start = self, 0  # of which it is a part, and whose rules it shares

    @classmethod
    def of(cls, numbers: Sequence[fmpq], counts: Sequence[int], exact_limits: bool) -> Column:
        """From numbers in order, some of which may be equal."""
        distinct, tally = [numbers[0]], [0]
        for x, count in zip(numbers, counts):
            if x == distinct[-1]:
                tally[-1] += count
            else:
                distinct.append(x)
                tally.append(count)
        return cls(distinct, tally, exact_limits)

    def __len__(self) -> int:
        return len(self.numbers)

    @functools.cached_property
    def key(self) -> Hashable:
        if self.whole is self:
            return repr((self.numbers, self.counts, self.exact_limits))
        return self.whole.key, self.start, len(self)

    def part(self, start: int, end: int) -> Column:
        if end - start == len(self):
            return self
        part = Column(self.numbers[start:end], self.counts[start:end], self.exact_limits)
        part.whole, part.start = self.whole, self.start + start
        return part

    @remembered
    def running_sums(self, power: int) -> list[fmpq]:
        """The sum of x**power over the first k numbers, for each k."""
        return [*itertools.accumulate((n * x**power for x, n in zip(self.numbers, self.counts)), initial=fmpq(0))]

    @remembered
    def balls(self, precision: int) -> list[arb]:
        with working(precision):
            return [arb(x) for x in self.numbers]

    @remembered
    def _binned(self, most: int) -> list[tuple[int, int]]:
        """Bins in the tails are short, since the data thin out there. An extreme or a common number is alone."""
        cuts = {len(self) * k**3 // (k**3 + (most - k) ** 3) for k in range(most + 1)}
        alone = [0, len(self) - 1, *[i for i, count in enumerate(self.counts) if count * _COMMON > self.count]]
        return list(itertools.pairwise(sorted({*cuts, *alone, *[i + 1 for i in alone]})))

    def bins_or_numbers(self, most: int) -> tuple[list[Interval | Exact], list[int]]:
        """Like `bins`, but a number that is alone stays exact, so that it can cancel a parameter's value."""
        ranges, counts = self.bins(most)
        pairs = zip(self._binned(most), ranges)
        return [Exact(self.numbers[start]) if end - start == 1 else each for (start, end), each in pairs], counts

    @remembered
    def bins(self, most: int) -> tuple[list[Interval], list[int]]:
        """The ranges and counts of runs of the data."""
        runs = self._binned(most)
        with working(128):
            ranges = [Interval(arb(self.numbers[start]), arb(self.numbers[end - 1])) for start, end in runs]
        return ranges, [sum(self.counts[start:end]) for start, end in runs]

    def sum(self, term: Node, point: dict[Symbol, Number], arithmetic: Arithmetic = BALLS) -> Number:
        """The term at every observation, added up. It must be one whose value on a complex box means what it says."""
        spend()
        compiled = program((term,), (*point, OBSERVATION))

        def terms(data: list[Number], on: Arithmetic = arithmetic) -> list[Number]:
            inputs = [[*map(acb, each)] if on is BOXES else each for each in (point.values(), data)]
            return compiled.run_many(*inputs[0], inputs[1], on=on)

        if point and len(self) > _LONG and bits() <= _QUICK_BITS and wanted_bits() <= RULE_BITS:
            return self._by_rules(terms, functools.partial(terms, on=BOXES))
        data = self.balls(64 * (bits() // 64 + 1))
        if arithmetic is BALLS and type(term) is Call and term.function.name == "log":  # one logarithm, not thousands
            factors = program((term.argument,), (*point, OBSERVATION)).run_many(*point.values(), data)
            if all(map(arb(0).__lt__, factors)):
                return math.prod((u if n == 1 else u**n for u, n in zip(factors, self.counts)), start=arb(1)).log()
        return sum(map(operator.mul, terms(data), self.counts))

    def _by_rules(self, terms: Callable[..., list[Number]], on_boxes: Callable[..., list[acb]]) -> Number:
        """Each run is halved until the term is analytic and tame on a disc around it, or the run is short."""
        ranges, counts = self.bins(_SAMPLES)
        sampled = terms([each.low for each in ranges])
        size = sum((count * abs(term) for term, count in zip(sampled, counts)), arb(0))
        if not size.is_finite():
            return sampled[0] * arb.nan()
        error, waiting, taken = arb(0), self._runs(), list[_Run]()
        while waiting:
            spend()
            taken += [run for run in waiting if run.is_short]
            runs, waiting = [run for run in waiting if not run.is_short], []
            for run, box in zip(runs, on_boxes([run.disc for run in runs])):
                spread = box.real.rad() + box.imag.rad()
                if box.is_finite() and run.count * spread <= _TAME * size.abs_upper() and run.has_good_rule:
                    taken.append(run)
                    error += spread * run.rule.error
                else:
                    waiting += run.halves
        nodes = [node for run in taken for node in run.rule.nodes]
        weights = [weight for run in taken for weight in run.rule.weights]
        found, slack = sum(map(operator.mul, terms(nodes), weights)), arb(0, error.upper())
        return found + (acb(slack, slack) if isinstance(found, acb) else slack)

    @remembered
    def _runs(self) -> list[_Run]:
        if self.whole is self:
            return [_Run(self, 0, len(self))]
        return list(self.whole._runs()[0].within(self.start, self.start + len(self)))


class _Run:
    """Neighbouring numbers of a column. The rule of a short run is the run itself."""

    def __init__(self, column: Column, start: int, end: int) -> None:
        self.column, self.start, self.end = column, start, end
        self.count, self.is_short = sum(column.counts[start:end]), end - start <= _SHORT_RUN

    @functools.cached_property
    def halves(self) -> tuple[_Run, _Run]:
        middle = (self.start + self.end) // 2
        return _Run(self.column, self.start, middle), _Run(self.column, middle, self.end)

    def within(self, start: int, end: int) -> Iterator[_Run]:
        """The fewest of its halves, and of theirs, that make up its overlap with a range of positions."""
        if start <= self.start and self.end <= end:
            yield self
        elif self.start < end and start < self.end:
            yield from (run for half in self.halves for run in half.within(start, end))

    @functools.cached_property
    def disc(self) -> acb:
        """A box around the disc on which the rule needs a bound."""
        low, high = self.column.numbers[self.start], self.column.numbers[self.end - 1]
        with working(_QUICK_BITS):
            reach = arb(0, arb(column_rules.REACH * (high - low) / 2).upper())
            return acb(arb((low + high) / 2) + reach, reach)

    @property
    def has_good_rule(self) -> bool:
        """Data in a few tight clusters may have none."""
        return bool(self.rule.error <= _GOOD * self.count)

    @functools.cached_property
    def rule(self) -> column_rules.Rule:
        numbers, counts = self.column.numbers[self.start : self.end], self.column.counts[self.start : self.end]
        with working(_QUICK_BITS):
            if self.is_short:
                return column_rules.Rule([*map(arb, numbers)], [*map(arb, counts)], arb(0))
            return column_rules.gauss_rule(numbers, counts)
