"""The parameters for which sets are reported. Each is an increasing function of the odds of a count."""

from __future__ import annotations

from ..distributions.counts import Count
from ..distributions.summable import BinomialCount, PoissonCount, chance_of
from ..real import HALF, INFINITY, ONE, ZERO, Exact, Root, Value
from ..special.quantiles import beta_quantile, gamma_quantile
from .equations import Balance, Tail


class Parameter:
    """The odds of the family that `count` belongs to, in some unit."""

    highest = INFINITY

    def __init__(self, count: Count, unit: Value = ONE) -> None:
        self.count, self.unit = count, unit

    def at(self, odds: Value) -> Value:
        return self.highest if odds is INFINITY else ZERO if odds is ZERO else self._at_finite(odds)

    def _at_finite(self, odds: Value) -> Value:
        return odds / self.unit

    def limit(self, tail: Tail, level: Value) -> Value:
        """The value at which a tail that is neither empty nor everything has this chance."""
        return self.at(Root(Balance(self.count, [tail], level=level), ZERO, INFINITY, tail.side > 0))


def _beta_limit(trials: int, tail: Tail, level: Value) -> Value:
    k = tail.k if tail.side > 0 else tail.k + 1
    return beta_quantile(Exact(k), Exact(trials - k + 1), level, upper=tail.side < 0)


class BinomialChance(Parameter):
    highest = ONE

    def __init__(self, trials: int) -> None:
        super().__init__(BinomialCount(trials, HALF))
        self.trials = trials

    def _at_finite(self, odds: Value) -> Value:
        return chance_of(odds)

    def limit(self, tail: Tail, level: Value) -> Value:
        return _beta_limit(self.trials, tail, level)


class BinomialOdds(Parameter):
    def __init__(self, trials: int, unit: Value) -> None:
        super().__init__(BinomialCount(trials, HALF), unit)
        self.trials = trials

    def limit(self, tail: Tail, level: Value) -> Value:
        chance = _beta_limit(self.trials, tail, level)
        return self.at(chance / (1 - chance))


class PoissonRate(Parameter):
    def __init__(self, exposure: Value) -> None:
        super().__init__(PoissonCount(ONE), exposure)

    def limit(self, tail: Tail, level: Value) -> Value:
        return self.at(gamma_quantile(Exact(tail.k if tail.side > 0 else tail.k + 1), level, upper=tail.side < 0))
