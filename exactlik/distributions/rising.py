"""The product of r (r + 1) ... (r + x - 1) over a sample of counts x, which a negative binomial likelihood holds."""

from __future__ import annotations

import itertools
from collections import Counter

from flint import fmpq
from sympy import Symbol

from ..enclosure.asymptotic import Expansion
from ..enclosure.column import OBSERVATION, Column
from ..enclosure.column_sum import ColumnSum
from ..expr.algebra import substitute
from ..expr.nodes import Node, Var, call, multiply
from ..expr.rational import cancelled
from ..real import ONE, Exact

FEW_FACTORS, MOST_FACTORS = 40, 200_000
_R = Symbol("r")
_LOG_FACTOR = call("log", Var(_R) + Var(OBSERVATION))


class _LogFactors(ColumnSum):
    """The sum of log(r + j), or of a derivative of that."""

    def on_expansion(self, *point: Expansion) -> Expansion:
        """For large r it is a count times log(r), plus a series in 1 / r. Its exact terms cancel against others."""
        (r,) = point
        if r.direction <= 0:
            return super().on_expansion(r)
        if self.term == _LOG_FACTOR:
            term, count = call("log", 1 + Var(OBSERVATION) * Var(_R)), self.column.count
        else:
            term, count = cancelled(substitute(self.term, {_R: 1 / Var(_R)})), 0
        series = r.power(-ONE).by_taylor(ColumnSum(term, (_R,), self.column))
        return series + r.log().scaled(Exact(count)) if count else series


def rising_product(r: Node, tally: Counter[int]) -> Node:
    """For r >= 0. Multiplied out, it has no large terms that cancel as r grows, which a ratio of gammas has."""
    powers = [*itertools.accumulate(tally[x] for x in range(max(tally), 0, -1))][::-1]  # of r + j
    if len(powers) <= FEW_FACTORS or r.has_symbols:
        return multiply([(r + j, Exact(count)) for j, count in enumerate(powers)])
    shifts = Column([*map(fmpq, range(1, len(powers)))], powers[1:])
    return r ** powers[0] * call("exp", _LogFactors(_LOG_FACTOR, (_R,), shifts)(r))
