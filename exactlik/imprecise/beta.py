"""The imprecise beta model for Bernoulli data."""

from __future__ import annotations

from typing import Any

from ..errors import InputError
from ..numbers import (
    ONE,
    ZERO,
    Exact,
    Label,
    Region,
    Value,
    as_probability,
    as_value,
    require_between,
    working,
)
from ..spaces.primitives import level_region
from ..spaces.space import Space
from .classical import beta_limits, read_choice, read_count
from .quantiles import beta_tail

UPPER = Label("upper(A)", r"\overline{P}(A \mid x)", "The imprecise beta upper probability, Walley (6.2)")


class ImpreciseBeta:
    """Inference from all priors Beta(s t, s (1 - t)) with 0 < t < 1 (Walley, section 6)."""

    def __init__(self, successes: Any, failures: Any, theta: Any, s: Any = 1) -> None:
        self.x, self.y = Exact(read_count(successes, "successes")), Exact(read_count(failures, "failures"))
        self.s = require_between("s", as_value(s, "s"), 0, None)
        self.theta, self.space = theta, Space({theta: (0, 1)})

    def upper(self, A: Any) -> Value:
        with working():
            subset = self.space.subset(self.space.hypothesis(A))
            region = level_region(self.space, subset.indicator, ZERO, True)
        region &= subset.limits.get(self.theta, region)
        if len(region.pieces) != 1 or (region.low != 0 and region.high != 1):
            raise InputError("the hypothesis must be one-sided")
        if region.low == 0:
            return (ONE if self.x == 0 else beta_tail(self.x, self.y + self.s, region.high, False)).named(
                UPPER
            )
        return (ONE if self.y == 0 else beta_tail(self.x + self.s, self.y, region.low, True)).named(UPPER)

    consistency = upper

    def lower(self, A: Any) -> Value:
        return 1 - self.upper(~self.space.hypothesis(A))

    def credible_set(self, alpha: Any = 0.05, kind: str = "equitailed") -> Region:
        size = as_probability(alpha, "alpha")
        tails = {"equitailed": (size / 2, size / 2), "upper": (None, size), "lower": (size, None)}
        return beta_limits(self.x, self.y, self.s, *tails[read_choice(kind, "kind", tuple(tails))])
