"""The optimum of a posterior mean that has one peak in the prior mean t, from about a dozen of its values.

Let f be the mean, or minus the mean for an infimum. Wherever both shapes are positive, which may be beyond
0 <= t <= 1, it rises and then falls (see `extremes`). So the peak lies between any two points at which f is lower than
at a point between them.

If the gamble stays on one side of a bound, the distance of its mean from that bound is N(t) / B(t), where N integrates
a function that is not negative against the beta kernel. log N is convex, so the second derivative of the logarithm of
that distance is at least -K, where K bounds that of log B. Hence between close points the peak cannot rise far.
"""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from ..errors import Undecided
from ..real import Value, spend, working
from ..real.balls import dyadic, magnitude
from ..real.box import UNIT_EDGE
from ..real.precision import at_most, bits
from ..real.proving import accurate_ball
from .gambles import Event, FunctionGamble, Gamble, Posteriors
from .optimum import Optimum

_GUARD_BITS = 32
_MOST_LOST_BITS = 500  # to cancellation, as in the chance of a very short interval
_INTERPOLATED = 8  # points
_NEAR = 0.2  # a shape so small suggests that the peak is at a point mass, where K is infinite
_HALF = fmpq(1, 2)


class _Height(NamedTuple):
    """How far f(t) lies above the bottom of its range and below the top. Either may be infinite."""

    t: fmpq
    above: arb
    below: arb
    score: arb  # log(above / below), less any infinite term: it rises with f, and is accurate near both bounds


class OnePeak(Optimum):
    """`direction` times the gamble has one peak, and lies between `bottom` and `top`, of which one may be infinite.

    Where the values prove no bracket, as where f is very flat, the general search runs.
    """

    method = "optimised over every prior: it has one peak in t, which is enclosed between proved values"
    _corner: fmpq | None = None
    _starts: Sequence[fmpq] = (_HALF,)

    def __init__(self, gamble: Gamble, family: Posteriors, direction: int, bottom: Value, top: Value) -> None:
        super().__init__(gamble, [family], direction, (UNIT_EDGE,))
        self.family, self.bottom, self.top = family, bottom, top

    def _enclose(self) -> arb:
        if self._corner is None:
            goal = bits()
            flatness = max(0, -magnitude(self._curvature(_HALF, _HALF)))
            with working(goal + _GUARD_BITS + flatness):
                if (climbed := self._climb(goal)) is not None and (found := self._peak(*climbed)) is not None:
                    return self.direction * found
        return super()._enclose() if self._corner is None else self._mean([self._corner]).ball()

    def _at_a_corner(self) -> Value | None:
        with working(64):
            self.ball()
        if self._corner is not None:
            return self._mean([self._corner])
        return None if self._cells is None else super()._at_a_corner()

    def _height_at(self, t: fmpq) -> _Height:
        shapes = [self.family.at(t)]
        mean = self.gamble.mean(shapes)
        if isinstance(self.gamble, Event):
            chance = _accurate(mean)
            if (rest := 1 - chance).rel_accuracy_bits() < bits() - _GUARD_BITS // 2:
                rest = _accurate(self.gamble.complement().mean(shapes))
            above, below = (chance, rest) if self.direction > 0 else (rest, chance)
        else:
            f = self.direction * mean.ball()
            above, below = f - self.bottom.ball(), self.top.ball() - f
        sides = ((1, above, self.bottom), (-1, below, self.top))
        return _Height(t, above, below, sum(sign * gap.log() for sign, gap, end in sides if end.ball().is_finite()))

    def _curvature(self, low: fmpq, high: fmpq) -> arb:
        """K between two points. (log B)'' is s**2 times the sum of the shapes' trigammas, each below 1/a + 1/a**2."""
        x, y, s = (number.ball() for number in self.family)
        return s * s * sum(1 / a + 1 / (a * a) for a in (x + s * low, y + s * (1 - high)))

    def _climb(self, goal: int) -> tuple[list[_Height], _Height] | None:
        """Heights, in order, that close in on the peak, and the best of those in [0, 1]. None if that fails."""
        heights: list[_Height] = []
        points, steps, best = self._starts, [fmpq(2), fmpq(2)], None
        point_masses = [fmpq(end) for end, count in enumerate(self.family[:2]) if count.sign() == 0]
        while points:
            for height in map(self._height_at, points):
                spend()
                if not height.score.is_finite():
                    return None
                bisect.insort(heights, height, key=attrgetter("t"))
                if 0 <= height.t <= 1 and (best is None or height.score.mid() > best.score.mid()):
                    best = height
            assert best is not None
            for end in [end for end in point_masses if abs(best.t - end) * (1 + self.family.s.ball()) < _NEAR]:
                point_masses.remove(end)
                if self._peaks_at_point_mass(end):
                    self._corner = end
                    return None
            points = self._following(heights, best, goal, steps[-2])
            steps += [abs(t - best.t) for t in points]
        assert best is not None
        self._starts = [height.t for height in _nearest(heights, best, 3) if 0 <= height.t <= 1]
        return heights, best

    def _peaks_at_point_mass(self, end: fmpq) -> bool:
        """Whether f is proved highest in the limit at this end, where all the mass nears one point.

        Away from that point the gamble, less its limit there, changes sign at most once: from better to worse. So does
        its integral against the posterior kernel as t moves inward. If that integral starts out worse, it stays so.
        """
        if isinstance(self.gamble, FunctionGamble):
            with suppress(Undecided), at_most(5):
                return self.direction * self.gamble.gain_over_end(self.family.at(end)).sign() < 0
        return False

    def _following(self, heights: list[_Height], best: _Height, goal: int, earlier_step: fmpq) -> list[fmpq]:
        """Where to look next: at the interpolated peak if the steps are shrinking, or else in the wider gap."""
        t = best.t
        left, right = _neighbours(heights, t)
        ends = ((fmpq(0), left, self.family.x), (fmpq(1), right, self.family.y))
        if unseen := [end for end, near, count in ends if near is None and end != t and count.sign() > 0]:
            return unseen
        move, bend = _towards_the_peak(_nearest(heights, best, _INTERPOLATED))
        curvature = self._curvature(t, t).upper()
        # A step so short changes f too little to show, and keeps both shapes positive.
        least = fmpq(2) ** min(-4, (-max(goal, 4) - 4 - magnitude(max(curvature, bend))) // 2)
        if t in (0, 1):
            beyond = right if t else left
            if beyond is None or beyond.score > best.score:
                return [t + (least if t else -least)] if beyond is None else []
        room = (0 if left is None else left.t) - t, (1 if right is None else right.t) - t
        wider = max(room, key=abs)
        if abs(wider) <= 2 * least:
            return []
        if move is None or not (room[0] < move < room[1] and 2 * abs(move) < earlier_step):
            move = wider * (fmpq(7, 8) if (left if wider < 0 else right) is None else fmpq(3, 8))
        move = (8 * move / least).round() * least / 8
        if abs(move) < least or not (room[0] < move < room[1] and 0 < t + move < 1):
            move = least if wider > 0 else -least
        return [t + move]

    def _peak(self, heights: list[_Height], best: _Height) -> arb | None:
        """The supremum of f over [0, 1], or None. It may find that this lies at a corner."""
        if best.t in (0, 1) and heights[-1 if best.t else 0].score > best.score:  # f falls from beyond that end
            self._corner = best.t
            return None
        low, high = _neighbours([height for height in heights if height.score < best.score], best.t)
        if low is None or high is None:
            return None
        curvature, before, after = self._curvature(low.t, high.t), best.t - low.t, high.t - best.t
        if best.above.mid() < best.below.mid():
            # The derivative is zero at the peak, so at a distance d from it log(above) is at most K d**2 / 2 less.
            rise = curvature * max(before, after) ** 2 / 2
            return self.bottom.ball() + best.above * rise.exp().union(1)
        # log(below) + K (t - best)**2 / 2 is convex, so on each side it lies above the secant from the other side.
        bent = curvature * (before + after) / 2
        left, right = ((side.below / best.below).log() for side in (low, high))
        fall = (after * (left / before + bent)).max(before * (right / after + bent))
        return self.top.ball() - best.below * (-fall).exp().union(1)


def _accurate(chance: Value) -> arb:
    return accurate_ball(chance.ball, bits() - _GUARD_BITS // 2, bits(), _MOST_LOST_BITS)


def _neighbours(heights: list[_Height], t: fmpq) -> tuple[_Height | None, _Height | None]:
    return next((h for h in reversed(heights) if h.t < t), None), next((h for h in heights if h.t > t), None)


def _nearest(heights: list[_Height], best: _Height, count: int) -> list[_Height]:
    return sorted(heights, key=lambda height: abs(height.t - best.t))[:count]


def _towards_the_peak(near: list[_Height]) -> tuple[fmpq | None, arb]:
    """Guesses at the way from the first of these points to the peak, and at the score's curvature there."""
    with working(3 * bits()):
        slope = arb_poly.interpolate([h.t - near[0].t for h in near], [h.score.mid() for h in near]).derivative()
        bend, move = slope.derivative(), arb(0)
        for _ in range(3):
            if not (curvature := -bend(move).mid()) > 0:
                return None, arb(0)
            move = (move + slope(move) / curvature).mid()
    return dyadic(move), curvature
