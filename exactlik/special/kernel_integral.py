"""What the incomplete beta and gamma integrals share: the choice of route, and the subtraction of near tails."""

from __future__ import annotations

from collections.abc import Callable

import sympy
from flint import arb

from ..enclosure.gauss import Quadrature
from ..expr.nodes import Node, Var
from ..real import Formula, Value, working
from ..real.balls import magnitude
from ..real.box import Edge
from ..real.known import Known
from ..real.precision import bits
from .pearson import Pearson

_T = sympy.Dummy("t")


def guard_bits(*values: Value) -> int:
    """A power or a gamma function loses about as many bits as its argument has before the point."""
    return max(0, *[magnitude(ball) for ball in (value.ball() for value in values) if ball.is_finite()]) + 8


class KernelIntegral(Formula):
    """The integral of a kernel with one peak. Its parts are the shapes, then the two limits.

    Each limit gives its near tail, by a continued fraction or a series. Where both would be long, a steep log-concave
    kernel has Taylor steps along Pearson's equation, and any other has quadrature.
    """

    method = "found numerically, with a series or Gauss-Legendre quadrature and a proved bound on the error"

    def integrand(self, t: Node) -> Node:
        raise NotImplementedError

    def kernel(self, shapes: list[arb]) -> Pearson:
        raise NotImplementedError

    def centre(self, shapes: list[arb]) -> arb:
        """Where the series for the two tails are about equally quick."""
        raise NotImplementedError

    def complete(self, shapes: list[arb]) -> arb:
        raise NotImplementedError

    def series_tail(self, shapes: list[arb], x: arb, upper: bool) -> arb | None:
        """The integral above x (if `upper`) or below it, where that is the near tail. None if it would be slow."""
        raise NotImplementedError

    def _enclose(self) -> arb:
        goal = bits()
        with working(goal + guard_bits(*self.parts)):
            found = self.on_balls(*[part.ball() for part in self.parts])
        if found is not None:
            return found
        return Quadrature(self.integrand(Var(_T)), (_T,), (Edge(self.parts[-2], self.parts[-1]),)).ball()

    def _combine(self, number_of: Callable[[Value], arb]) -> arb:
        return type(self)(*[Known(number_of(part)) for part in self.parts]).ball()

    def on_balls(self, *balls: arb) -> arb | None:
        *shapes, low, high = balls
        centre = self.centre(shapes).mid()
        low_is_above, high_is_above = low.mid() > centre, high.mid() > centre
        at_low, at_high = self._near_tail(shapes, low, low_is_above), self._near_tail(shapes, high, high_is_above)
        if at_low is None or at_high is None:
            return None
        if low_is_above == high_is_above:
            return at_low - at_high if low_is_above else at_high - at_low
        between = self.complete(shapes) - at_low - at_high
        return between if high_is_above else -between

    def _near_tail(self, shapes: list[arb], x: arb, upper: bool) -> arb | None:
        kernel, side, start = self.kernel(shapes), 1 if upper else -1, x.mid()
        if kernel.is_inside(x) and (ratio := kernel.tail_ratio(x, side, bits())).is_finite():
            return kernel.value(x) * ratio
        if (found := self.series_tail(shapes, x, upper)) is not None:
            return found
        if not kernel.is_steep(side) or kernel.value(start).rel_accuracy_bits() < bits() // 4:
            return None
        # By the mean value theorem, from the midpoint of x to any point of it.
        found = kernel.tail(start, side) - side * kernel.value(x) * (x - start)
        return found if found.is_finite() else None
