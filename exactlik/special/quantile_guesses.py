"""Where to start looking for a beta or gamma quantile, in floats. Nothing is proved from these guesses.

The unknown is v, the log odds less log(a / b). Its density is log-concave, with its peak at 0.
"""

from __future__ import annotations

import functools
import math
from statistics import NormalDist

from flint import arb

from ..real import Value
from ..real.precision import bits

_MAX_FRACTION_STEPS = 400


def rough_quantile(a: arb, b: arb, chance: Value, upper: bool) -> arb | None:
    """About where Beta(a, b) has this chance below, or above if `upper`. Call it inside `working`."""
    shift = _rough_shift(float(a), float(b), chance, upper)
    return None if shift is None else (a / (a + b * arb(-shift).exp())).mid()


def rough_gamma_quantile(shape: arb, chance: Value, upper: bool) -> arb | None:
    """Gamma(a) is the limit of b * Beta(a, b)."""
    shift = _rough_shift(float(shape), (float(shape) + 1000) * 1e18, chance, upper)
    return None if shift is None else (shape * arb(shift).exp()).mid()


def _rough_shift(a: float, b: float, chance: Value, upper: bool) -> float | None:
    """The quantile of v, to a third of the working precision if floats allow."""
    share = chance.ball()
    if share > 0.5:
        share, upper = (1 - chance).ball(), not upper
    try:
        shift = _lower_shift(
            *((b, a) if upper else (a, b)), float(share.log()), 2.0 ** -min(max(bits() / 3 - 1, 13), 45)
        )
    except (ArithmeticError, ValueError):
        return None
    return -shift if upper else shift


def _lower_shift(a: float, b: float, log_chance: float, tolerance: float) -> float:
    """Halley's method on the logarithm of the lower tail. That is concave, so Newton's converges from any start."""
    z, total, width = _normal_quantile(log_chance), a + b, math.sqrt(1 / a + 1 / b)
    v = _cornish_fisher(a, b, z)
    if (1 + z * z) ** 2 * width**3 < 300 * tolerance:  # the expansion is good enough
        return v
    log_peak = _stirling_error(total) - _stirling_error(a) - _stirling_error(b) - math.log(width * math.tau**0.5)
    least, sign = (a, 1) if a < b else (b, -1)  # measured from the nearer end, which avoids cancellation
    for _ in range(40):
        growth = math.expm1(sign * v) * least / total
        log_density = log_peak + least * sign * v - total * math.log1p(growth)
        near, far = math.exp(sign * v) * least / total / (1 + growth), (1 - least / total) / (1 + growth)
        x, y = (near, far) if sign > 0 else (far, near)
        slope = sign * (least - total * near)  # of the log density
        if slope + x > 0.5 * min(1, a):
            log_tail = log_density - math.log(_fraction(slope + x, x, b, tolerance))
        else:
            log_tail = math.log1p(-math.exp(log_density) / _fraction(y - slope, y, a, tolerance))
        hazard = math.exp(log_density - log_tail)
        step = (log_tail - log_chance) / hazard
        bend = step * (slope - hazard) / 2
        v -= step / (1 - bend) if abs(bend) < 0.3 else step
        if abs(step / min(width, 1)) ** 3 < 8 * tolerance:
            break
    return v


@functools.lru_cache(64)  # the same few levels recur
def _normal_quantile(log_chance: float) -> float:
    return NormalDist().inv_cdf(math.exp(log_chance)) if log_chance > -700 else -math.sqrt(-2 * log_chance)


def _stirling_error(t: float) -> float:
    """log(gamma(t)) less Stirling's formula."""
    if t > 300:
        return (1 / 12 - 1 / (360 * t * t)) / t
    return math.lgamma(t) - (t - 0.5) * math.log(t) + t - 0.9189385332046728


def _cornish_fisher(a: float, b: float, z: float) -> float:
    """The quantile of v, from its first four cumulants."""
    p, q, square = 1 / a, 1 / b, z * z
    if max(p, q) * max(1, square) > 2:
        return z * math.sqrt(p + q) if z < -1 and q < p else 0.0
    variance = p + q + (p * p + q * q) / 2
    width = math.sqrt(variance)
    skew, kurtosis = (q - p) * (p + q) / variance / width, 2 * (p * (p / variance) ** 2 + q * (q / variance) ** 2)
    z += skew * (square - 1) / 6 + kurtosis * z * (square - 3) / 24 - skew * skew * z * (2 * square - 5) / 36
    return (q - p) / 2 + width * z


def _fraction(start: float, x: float, b: float, tolerance: float) -> float:
    """The density of the log odds over its lower tail: the fraction of `BetaKernel.tail_ratio`, by Steed's method."""
    step, k = 1 + x, 1.0
    denominator = start + step
    ratio = 1 / denominator
    change = (b - 1) * x * ratio
    found, small = start + change, tolerance * start
    while (change > small or change < -small) and k < _MAX_FRACTION_STEPS:
        k += 1.0
        denominator += step
        carried = k * (b - k) * x * ratio
        ratio = 1.0 / (denominator + carried)
        change *= -carried * ratio
        found += change
    return found - change / 2
