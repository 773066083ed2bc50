"""A posterior density in one parameter whose integral may diverge at one end: its tails and quantiles."""

from __future__ import annotations

import functools
import heapq
from collections.abc import Hashable
from typing import NamedTuple

from flint import arb
from sympy import Symbol

from ..caching import Caching
from ..expr.nodes import Node
from ..expr.program import BALLS, program
from ..real import (
    INFINITY,
    ONE,
    Equation,
    Exact,
    Label,
    Piece,
    Root,
    Value,
    compare,
    normal_quantile,
    spend,
    sqrt,
    working,
)
from ..real.balls import INFINITE, dyadic
from ..real.roots import middle
from ..solve.univariate.kernels import Beta, Gamma, Normal, PowerLaw
from ..solve.univariate.piecewise import PiecewiseFunction, as_piecewise
from ..solve.univariate.smooth import SmoothFunction
from ..special.quantiles import beta_quantile, gamma_quantile

AREA = Label("J", "J", "the integral of the posterior kernel {0} from {1} to {2}")
_CUTS = 100


class _Slice(NamedTuple):
    """A stretch with the values of f at its ends. That at an end of a smooth piece is taken as 0."""

    f: Node
    low: arb
    high: arb
    at_low: arb
    at_high: arb

    @property
    def width(self) -> arb:
        """An infinite stretch counts as far as its next cut."""
        ends = (end if end.is_finite() else middle(self.low, self.high) for end in (self.high, self.low))
        return next(ends) - next(ends)


class Density(Caching):
    """The distribution proportional to f on an interval."""

    def __init__(self, f: Node, x: Symbol, domain: Piece) -> None:
        self.f, self.x, self.low, self.high = f, x, domain.low, domain.high

    @property
    def piecewise(self) -> PiecewiseFunction:
        return as_piecewise(self.f, self.x, self.low, self.high)

    def area(self, low: Value, high: Value) -> Value:
        return self.piecewise.integral(low, high).named(AREA, self.f, low, high)

    def tail(self, point: Value, upper: bool) -> Value:
        return self.area(point, self.high) if upper else self.area(self.low, point)

    @functools.cached_property
    def total(self) -> Value:
        kernel = self._kernel
        if type(kernel) is Gamma and self._on_half_line(kernel) and ((kernel.a + 1) / kernel.k).sign() <= 0:
            # u = x**k makes it a gamma integral of shape (a + 1) / k. With symbols, no quadrature could find that.
            return INFINITY
        return self.area(self.low, self.high)

    @functools.cached_property
    def _kernel(self) -> SmoothFunction | None:
        """The form of f, if it has one throughout."""
        (_, _, kernel), *others = self.piecewise.pieces_in(self.low, self.high)
        return None if others else kernel

    def _starts_at_origin(self, kernel: PowerLaw) -> bool:
        return kernel.origin == (self.low if kernel.direction > 0 else self.high)

    def _on_half_line(self, kernel: PowerLaw) -> bool:
        return self._starts_at_origin(kernel) and (self.low.is_infinite() or self.high.is_infinite())

    @functools.cached_property
    def _sketch(self) -> list[_Slice]:
        """Slices in order, from halving the one that may be heaviest. Nothing is proved of them."""
        pieces = self.piecewise.pieces_in(self.low, self.high)
        slices = [_Slice(smooth.f, low.ball().mid(), high.ball().mid(), arb(0), arb(0)) for low, high, smooth in pieces]
        waiting = [(-INFINITE, order, each) for order, each in enumerate(slices)]
        for order in range(len(slices), len(slices) + 2 * _CUTS, 2):
            spend()
            whole = heapq.heappop(waiting)[2]
            cut = middle(whole.low, whole.high)
            height = program((whole.f,), (self.x,)).run(BALLS, cut)[0].mid()
            height = height if height.is_finite() else arb(0)
            halves = whole._replace(high=cut, at_high=height), whole._replace(low=cut, at_low=height)
            for k, half in enumerate(halves):
                heapq.heappush(waiting, ((-max(half.at_low, half.at_high) * half.width).mid(), order + k, half))
        return sorted((each for *_, each in waiting), key=lambda each: each.low)

    def rough_quantile(self, chance: arb, upper: bool) -> float | None:
        """By the trapezoid rule, as a start for Newton's method."""
        slices = self._sketch[:: -1 if upper else 1]
        masses = [(each.at_low + each.at_high) * each.width / 2 for each in slices]
        left = chance * sum(masses)
        for each, mass in zip(slices, masses):
            if mass > left:
                return float(each.high - each.width * left / mass if upper else each.low + each.width * left / mass)
            left -= mass
        return None

    def quantile(self, chance: Value, upper: bool) -> Value:
        """The point with this chance above it (if `upper`) or below it. The whole integral must be finite."""
        found = self._known_quantile(chance, upper)
        return Root(_TailEquation(self, chance, upper), self.low, self.high, not upper) if found is None else found

    def _known_quantile(self, chance: Value, upper: bool) -> Value | None:
        """For the beta, gamma and normal families on their natural ranges."""
        kernel = self._kernel
        if type(kernel) is Normal and self.low.is_infinite() and self.high.is_infinite():
            return kernel.mode + (-1 if upper else 1) * normal_quantile(chance) / sqrt(2 * kernel.rate)
        if type(kernel) is Beta and kernel.left == self.low and kernel.right == self.high:
            return self.low + kernel.width * beta_quantile(kernel.a + 1, kernel.b + 1, chance, upper)
        if not isinstance(kernel, PowerLaw) or not self._starts_at_origin(kernel):
            return None
        outward = upper == (kernel.direction > 0)
        if type(kernel) is Gamma and self._on_half_line(kernel):
            standard = gamma_quantile((kernel.a + 1) / kernel.k, chance, outward == (kernel.k > 0))
            return kernel.origin + kernel.direction * (standard / kernel.rate) ** (1 / kernel.k)
        if type(kernel) is PowerLaw:
            share = beta_quantile(kernel.a + 1, ONE, chance, outward)
            return kernel.origin + kernel.direction * (self.high - self.low) * share
        return None


class _TailEquation(Equation):
    """A tail of the integral, minus `chance` times the total. As f >= 0 it is monotone, with derivative +-f."""

    extra_bits = 16
    _known: tuple[Value, Value] | None = None  # a point and its tail

    def __init__(self, density: Density, chance: Value, upper: bool) -> None:
        self.density, self.chance, self.upper = density, chance, upper
        self.parts = (chance, density.total)

    def ball(self, x: arb) -> arb:
        """Near a point whose tail is known, only the short stretch between them is integrated."""
        point, wanted = Exact(dyadic(x)), self.chance.ball() * self.density.total.ball()
        if self._known is not None:
            start, tail = self._known
            order = compare(point, start)
            between = self.density.area(*sorted((start, point))).ball() if order else arb(0)
            if 2 * between < tail.ball():
                return tail.ball() + (-order if self.upper else order) * between - wanted
        self._known = point, self.density.tail(point, self.upper)
        return self._known[1].ball() - wanted

    def guess(self, low: arb, high: arb) -> float | None:
        with working(80):
            return self.density.rough_quantile(self.chance.ball(), self.upper)

    def slope(self, x: arb) -> arb | None:
        for low, high, smooth in self.density.piecewise.pieces:
            if low.ball() < x < high.ball():
                density = program((smooth.f,), (self.density.x,)).run(BALLS, x)[0]
                return -density if self.upper else density
        return arb.nan()

    def sides(self, x: Value) -> tuple[Value, Value]:
        return self.density.tail(x, self.upper), self.chance * self.density.total

    def key(self) -> Hashable:
        return self.density.f, self.density.low.key, self.density.high.key, self.chance.key, self.upper

    def describe(self) -> tuple[str, tuple[object, ...]]:
        side = "above" if self.upper else "below"
        return f"the equation that leaves {{0}} of the integral of {{1}} {side} it", (self.chance, self.density.f)
