"""The continued fraction for the tails of beta and gamma kernels. Call it inside `working`.

A series for a tail needs some ten terms for each standard deviation of the count. This fraction needs about a hundred
steps at the usual levels, however large the shapes.
"""

from __future__ import annotations

import math

from flint import arb

from ..real.balls import UNKNOWN

MAX_FRACTION_BITS = 400  # the steps grow with the square of the bits, so past this a series is quicker
_MOST_STEPS = 5000
_FLOAT_NATS = 32  # the accuracy that the steps in floats keep, as a natural logarithm
_FLOAT_RANGE = 1e100


def continued_fraction(start: arb, step: arb, top: int | None, goal: int) -> arb:
    """start + r(1), to about `goal` bits, or NaN if that would be slow or `start` is not positive.

    The caller has proved that r(k) = m(k) / (start + k * step + r(k + 1)), where m(k) = k * (top - k) for k <= top, or
    k if there is no top; and that no such r(k) is negative. So at any depth r lies in [0, oo], and the recurrence
    carries that enclosure back to r(1). The depths only decide how narrow it becomes.
    """
    first, rise, accuracy = float(start), float(step), min(start.rel_accuracy_bits(), step.rel_accuracy_bits(), 53)
    is_in_range = 0 < first < _FLOAT_RANGE and 1 / _FLOAT_RANGE < rise < _FLOAT_RANGE and (top or 1) < 2**53
    if not is_in_range or accuracy < 10 or goal > MAX_FRACTION_BITS:
        return UNKNOWN
    shallow, depth = _depths(first, rise, top, 0.7 * goal + 1)
    if depth > _MOST_STEPS:
        return UNKNOWN
    low, high = _in_floats(first, rise, top, depth, shallow, 2.0 ** (1 - accuracy))
    rest, denominator = arb(low).union(high), start + shallow * step
    for k in range(shallow, 0, -1):
        rest = (k * (top - k) if top else k) / (denominator + rest)
        denominator -= step
    return start + rest


def _in_floats(start: float, step: float, top: int | None, depth: int, stop: int, error: float) -> tuple[float, float]:
    """Bounds on r(stop + 1), given that `start` and `step` have at most this relative error before their rounding.

    The deep steps hardly move the result, so doubles serve for them. Every operand is positive and far from overflow,
    so each bound is off by `error` and by at most eight roundings of 2**-53 each, and `slack` exceeds that.
    """
    slack = error + 10 * 2.0**-53
    down, up = 1 - slack, 1 + slack
    low, high, k = 0.0, math.inf, float(depth)
    size, fall = (float(top), 1.0) if top else (1.0, 0.0)
    for _ in range(depth - stop):
        numerator, denominator = k * (size - fall * k), start + k * step
        low, high = numerator * down / (denominator + high), numerator * up / (denominator + low)
        k -= 1.0
    return low, high


def _depths(start: float, step: float, top: int | None, nats: float) -> tuple[int, int]:
    """How many steps need balls, and how many are needed in all, which is more. No proof rests on these.

    A step with numerator m and denominator d shrinks an error by a factor of about exp(2 * asinh(d / sqrt(4 * m))).
    """
    k, shrunk, last, depths = 0, 0.0, top - 1 if top else _MOST_STEPS, []
    for wanted in (nats - _FLOAT_NATS, nats):
        while shrunk < wanted and k < last:
            stride = min(10 + k, last - k)
            middle = k + stride / 2 + 0.5
            rate = 2 * math.asinh((start + middle * step) / math.sqrt(4 * middle * (top - middle if top else 1)))
            if stride * rate > wanted - shrunk:
                stride = int((wanted - shrunk) / rate) + 1
            k, shrunk = k + stride, shrunk + stride * rate
        depths.append(k)
    return depths[0], k + 1 + (k // 16 if k + k // 16 < last else last - k)
