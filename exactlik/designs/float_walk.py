"""The sums of `gaussian_walk` in arrays of floats, for up to about ten digits.

Claim: each array of `Bounds` holds a lower and an upper bound on the numbers that `BallRule` would enclose, or on the
same sums with more of their terms. No factor of a term is negative, so lower bounds multiply and add to a lower bound,
and upper to upper. The factors come from `Balls`, and `_summed` allows for every rounding after that.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from flint import arb
from numpy.lib.stride_tricks import sliding_window_view

from ..real import spend
from ..solve.concave.bounded import TINY, Balls, U, dot_error
from .gaussian_walk import Bridge, HalfwayRule, Lattice

Bounds: TypeAlias = np.ndarray  # the lower bounds, and then the upper, along the first axis
Integers: TypeAlias = np.ndarray
_BLOCK = 1 << 18  # terms held at once


class FloatRule(HalfwayRule[Bounds]):
    """For at most 2**30 observations and a depth of at most 350. Each look costs a relative error of about 2**-46.

    That size keeps a point's index below 2**25 and a step times its stride below 2**32, so no integer overflows. That
    depth keeps R below 23, where `Balls` knows the normal distribution.
    """

    def _first(self, lattice: Lattice, height: arb) -> Bounds:
        return _summed(_bell(_array(lattice.points), lattice.spacing**2 / lattice.step, height), 1)

    def _landing(self, masses: Bounds, part: slice, points: range, low: arb, high: arb, unit: arb) -> arb:
        least, most = _summed((masses[:, part] * self._inside(_array(points), low, high, unit)).sum(1), len(points))
        return arb(least).union(arb(most))

    def _advanced(self, old: Lattice, masses: Bounds, new: Lattice, bridge: Bridge) -> Bounds:
        low, high, unit, old_stride, new_stride, height, span = bridge
        common = math.gcd(old.step * old_stride, new.step * new_stride)
        old_gap, new_gap = old.step * old_stride // common, new.step * new_stride // common  # in a common unit
        rate = (old.spacing / old_gap) ** 2 / (old.step + new.step)
        width = min(2 * span + 1, len(old.points))
        sources, rows, blocks = sliding_window_view(masses, width, axis=1), 1 + _BLOCK // width, []
        for start in range(0, len(new.points), rows):
            spend()
            j = _array(new.points[start : start + rows])
            i = np.clip(j * new_gap // old_gap - span, old.points.start, old.points.stop - width)  # a row's first
            steps = _rows(lambda k: _bell(k, rate, height), i * old_gap - j * new_gap, old_gap, width)
            inside = _rows(
                lambda m: self._inside(m, low, high, unit), i * old_stride + j * new_stride, old_stride, width
            )
            blocks.append(np.einsum("bji,bji,bji->bj", sources[:, i - old.points.start], steps, inside))
        return _summed(np.concatenate(blocks, axis=1), width)

    def _inside(self, multiples: Integers, low: arb, high: arb, unit: arb) -> Bounds:
        """The chance of (low, high) for each mean multiple * unit and variance 1/2, by the tails that do not cancel.

        An end is measured from the multiple nearest to it, as it may be far from 0.
        """
        nearest = [round(float(end / unit)) for end in (low, high)]
        root_two = arb(2).sqrt()
        given = Balls.of([root_two * x for x in (low - nearest[0] * unit, high - nearest[1] * unit, unit)])
        with np.errstate(all="ignore"):
            z = given[:2, None] - given[2] * _as_balls(multiples - np.array(nearest)[:, None])
            is_above = z.mid[0] > 0
            mid, rad = np.where(is_above, -z.mid[::-1], z.mid), np.where(is_above, z.rad[::-1], z.rad)
            outward = (rad + 2 * U * abs(mid)) * [[-1.01], [1.01]]
            cdf = self._cdf(np.stack([mid - outward, mid + outward]))  # at the narrowest ends, and at the widest
            chances = cdf[:, 1] - cdf[:, 0]
            return np.stack([_bounds(chances[0])[0], _bounds(chances[1])[1]])

    def _cdf(self, z: np.ndarray) -> Balls:
        """Beyond R it is within t of 0 or 1."""
        found = Balls((z > 0).astype(float), np.full_like(z, 2 * float(self.tail.upper())))
        if (near := ~(abs(z) > float(self.reach))).any():
            series = Balls(z[near], np.asarray(0.0)).normal_cdf()
            found.mid[near], found.rad[near] = series.mid, series.rad
        return found


def _array(points: range) -> Integers:
    return np.arange(points.start, points.stop, dtype=np.int64)


def _as_balls(integers: Integers) -> Balls:
    """Adding 0 allows for the rounding of a large one."""
    return Balls(integers.astype(float), np.asarray(0.0)) + 0.0


def _bell(k: Integers, rate: arb, height: arb) -> Bounds:
    """height * exp(-rate * k**2)."""
    given, x = Balls.of([-rate, height]), _as_balls(k)
    with np.errstate(all="ignore"):
        exponent = given[0] * x * x
        exponent.rad[exponent.mid + exponent.rad < -400] = 0  # its exponential is within TINY of 0 throughout
        return _bounds(exponent.exp() * given[1])


def _bounds(balls: Balls) -> Bounds:
    """Of numbers that are not negative, but for one rounding. An entry that is not finite claims nothing."""
    known = np.isfinite(balls.mid + balls.rad)
    return np.where(known, [np.maximum(balls.mid - balls.rad, 0), balls.mid + balls.rad], [[0], [np.inf]])


def _rows(f: Callable[[Integers], Bounds], starts: Integers, stride: int, width: int) -> Bounds:
    """f at start + stride * k for k < width, with a row for each start. It is tabulated if that is less work."""
    least, reach = int(starts.min()), stride * (width - 1) + 1
    if len(table := range(least, int(starts.max()) + reach)) < len(starts) * width:
        return sliding_window_view(f(_array(table)), reach, axis=1)[:, :, ::stride][:, starts - least]
    return f((starts[:, None] + stride * _array(range(width))).ravel()).reshape(2, -1, width)


def _summed(sums: Bounds, terms: int) -> Bounds:
    """Widens sums of products of up to three bounds. Beside those of the sum, a term meets at most 8 roundings."""
    error = dot_error(terms + 8)
    return np.stack([np.maximum(sums[0] * (1 - error) - TINY, 0), sums[1] * (1 + error) + TINY])
