"""Walley's (3.1) and (3.2) for binomial data and a one-sided hypothesis, without building a model for each row."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable

from flint import arb, fmpq

from ..real import ZERO, Exact, Value, working
from ..real.precision import bits
from ..real.value import Alias
from ..special.beta import BetaIntegral, beta_ball
from .quantity import Inputs

Bounds = tuple[Value, Value]


def contamination_bounds(given: Inputs, general: Callable[[], Bounds]) -> Bounds:
    """`general` gives the same numbers from the model. It settles what no enclosure can, such as a tie."""
    numbers = [given[name] for name in ("p", "q_a", "q_b", "alpha0")]
    if given["side"] == "equal" or any(type(each) is not Exact for each in numbers) or not 0 < numbers[0].number < 1:
        return general()
    x, y, (p, a, b, alpha0) = given["x"], given["n"] - given["x"], (each.number for each in numbers)
    data = (x, y, p, a, b) if given["side"] == "at-most" else (y, x, 1 - p, b, a)
    row = _Row(*data, alpha0, general)
    return _Bound(row, 0), _Bound(row, 1)


class _Row:
    """L = t**x * (1 - t)**y, Q is Beta(a, b), and the hypothesis is t <= p.

    L rises to x / (x + y) and then falls, so its supremum on each side of p is there or at p.
    """

    _bits = 0

    def __init__(self, x: int, y: int, p: fmpq, a: fmpq, b: fmpq, alpha0: fmpq, general: Callable[[], Bounds]) -> None:
        self.x, self.y, self.p, self.a, self.b, self.alpha0, self.find_general = x, y, p, a, b, alpha0, general

    @functools.cached_property
    def general(self) -> Bounds:
        return self.find_general()

    def balls(self) -> tuple[arb, arb]:
        if self._bits < bits():
            self._balls, self._bits = self._enclose(), bits()
        return self._balls

    def _enclose(self) -> tuple[arb, arb]:
        x, y, p, a, b = self.x, self.y, self.p, self.a, self.b
        inside, mode = BetaIntegral(Exact(x + a), Exact(y + b), ZERO, Exact(p)).ball(), fmpq(x, x + y)
        with working(bits() + (x + y + a + b).ceil().bit_length() + 8):
            # The integrals leave out Q's constant, so the suprema are multiplied by it. Theorem 3.1 gives tau.
            total, tau = beta_ball(arb(x + a), arb(y + b)), beta_ball(arb(a), arb(b)) / (1 - self.alpha0)
            within, outside = (tau * arb(t) ** x * arb(1 - t) ** y for t in ((mode, p) if mode < p else (p, mode)))
            return inside / (total + outside), (inside + within) / (total + within)


class _Bound(Alias):
    def __init__(self, row: _Row, place: int) -> None:
        self.row, self.place = row, place

    @property
    def target(self) -> Value:
        return self.row.general[self.place]

    def _enclose(self) -> arb:
        return self.row.balls()[self.place]

    def _find_key(self) -> Hashable:
        return self.target.key
