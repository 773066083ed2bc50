"""Guesses at the peak of a function of two variables, and at the furthest points of a contour. Nothing is proved."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb

from ..expr.program import BALLS
from ..real import spend
from ..real.box import Ranges
from ..real.roots import middle
from .taylor import RangeEnclosure

_MOST_STEPS = 60
_CLOSE = 1e-8  # a change in the objective so small that one more Newton step is the last


class Climber:
    """Damped Newton steps on the objective, inside the ranges. Each method returns None if they do not converge."""

    def __init__(self, f: RangeEnclosure, ranges: Ranges) -> None:
        self.f = f
        self.ends = [(ranges[x].low.ball().mid(), ranges[x].high.ball().mid()) for x in f.variables]

    def _tangent(self, point: Sequence[arb]) -> list[arb]:
        return [ball.mid() for ball in self.f.tangents.run(BALLS, *point)]

    def _hessian(self, point: Sequence[arb]) -> list[arb]:
        return [ball.mid() for ball in self.f.hessians.run(BALLS, *point)]

    def peak(self, point: list[arb], only: int | None = None) -> list[arb] | None:
        """A stationary point, reached along both axes or `only` one."""
        height, *gradient = self._tangent(point)
        for _ in range(_MOST_STEPS):
            spend()
            step = _uphill(gradient, self._hessian(point), only)
            if step[0] * gradient[0] + step[1] * gradient[1] < _CLOSE:
                return [(x + change).mid() for x, change in zip(point, step)]
            for _ in range(_MOST_STEPS):
                trial = [(x + change).mid() for x, change in zip(point, step)]
                is_inside = all(low < x < high for x, (low, high) in zip(trial, self.ends))
                if is_inside and (tangent := self._tangent(trial))[0] > height:
                    break
                step = [change / 3 for change in step]
            else:
                return None
            point, (height, *gradient) = trial, tangent
        return None

    def furthest(self, inner: list[arb], target: arb, axis: int, side: int) -> list[arb] | None:
        """The point of the contour at `target` that lies furthest along an axis, from a point within the contour."""
        near, far = inner[axis], self.ends[axis][side > 0]
        drop, curvature = self._tangent(inner)[0] - target, self._hessian(inner)[3 * axis]
        following, point = near + side * abs(2 * drop / curvature).sqrt(), inner
        for _ in range(_MOST_STEPS):
            low, high = (near, far) if side > 0 else (far, near)
            moved = list(point)
            moved[axis] = following.mid() if low < following < high else middle(low, high)
            if (found := self.peak(moved, only=1 - axis)) is None:
                return None
            point, (height, *gradient) = found, self._tangent(found)
            near, far = (point[axis], far) if height > target else (near, point[axis])
            following = point[axis] - (height - target) / gradient[axis]
            if abs(height - target) < _CLOSE:
                return [following.mid() if j == axis else x for j, x in enumerate(point)]
        return None


def _uphill(gradient: list[arb], hessian: list[arb], only: int | None) -> list[arb]:
    """Newton's step where the function is concave, and otherwise one for each axis alone."""
    (u, v), (a, b, _, c) = gradient, hessian
    if only is None and a < 0 and (determinant := a * c - b * b) > 0:
        return [(b * v - c * u) / determinant, (b * u - a * v) / determinant]
    return [u / abs(a) if only != 1 else arb(0), v / abs(c) if only != 0 else arb(0)]
