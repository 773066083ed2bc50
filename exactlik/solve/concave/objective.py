"""What the concave route needs to know of a log-likelihood."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from flint import arb, arb_mat, fmpq

from ...caching import Caching
from ...real import ZERO, Exact, Value, working
from .linear import Linear, Ratio

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[numpy.float64]"
FLOAT_BITS = 53  # at this working precision or less, an objective may bound the errors of floats instead of using balls


class Recession(NamedTuple):
    """A direction d, not zero, along which f(x + s d) never falls as s grows, whatever x is.

    `limit` is x -> lim f(x + s d). It is f itself if f is constant along d, and None if f grows without bound.
    """

    direction: tuple[fmpq | Value, ...]
    limit: Objective | None


class ClosedPeak(NamedTuple):
    """A maximiser and exp(f) there, as formulas."""

    point: tuple[Value, ...]
    height: Value


class Objective(Caching):
    """A smooth concave function f on the open set where every form in `domain` is positive. It must pickle.

    f tends to -oo at the edge of that set. Outside it the methods return NaN, and do not raise.
    """

    dimension: int
    domain: tuple[Linear, ...] = ()

    def start(self) -> Sequence[float]:
        """Where Newton's method sets out."""
        return [0.0] * self.dimension

    def floats(self, x: Floats) -> tuple[float, Floats, Floats]:
        """Guesses at f, its gradient and the information, which is minus its Hessian."""
        raise NotImplementedError

    def enclose(self, x: Sequence[arb]) -> tuple[arb, list[arb]]:
        """Balls around f and its gradient, at the working precision."""
        raise NotImplementedError

    def information(self, box: Sequence[arb]) -> arb_mat:
        """Balls around minus the Hessian at every point of a narrow box."""
        raise NotImplementedError

    def constant_value(self) -> Value | None:
        """exp(f), if f is known to be constant."""
        return None

    def peaks_at_zero(self, coordinates: Sequence[int]) -> bool:
        """Whether it is proved that where these coordinates are 0 and the other scores vanish, so do theirs."""
        return False

    def closed_peak(self, equations: Sequence[Linear], near: Callable[[], list[arb]]) -> ClosedPeak | None:
        """A point that is proved to be highest where the equations hold, if the balls `near()` suggest a formula."""
        return None

    def recession(self, fixed: Sequence[Linear]) -> Recession | None:
        """A proved direction of recession along which the `fixed` forms do not change, or None if none is known.

        If f is constant along any such direction, it is one of those.
        """
        return None

    def farthest_recession(self, fixed: Sequence[Linear], ratio: Ratio) -> Recession | None:
        """Such a direction, guessed to be the one with D(d) > 0 in which the ratio N(d) / D(d) is greatest."""
        return self.recession(fixed)


def as_floats(values: Iterable[Value]) -> list[float]:
    """Floats within relative 2**-52 of the values, unless they overflow or underflow."""
    with working(64):
        return [0.0 if x is ZERO else float(x.ball() if type(x) is Exact else _sharp(x)) for x in values]


def _sharp(x: Value) -> arb | Value:
    ball = x.ball()
    return ball if ball.rel_accuracy_bits() > 56 else x
