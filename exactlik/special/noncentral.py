"""Sums over Fisher's noncentral hypergeometric distribution, for one 2 by 2 table or several strata.

The count T runs from 0, and P(T = t) is proportional to w(t) * odds**t, with w(0) = 1. The polynomial Z with these
coefficients is a product of Jacobi polynomials, one a stratum, so its zeros are real and negative. Hence w is strictly
log-concave, and T is a sum of independent Bernoulli variables (Kou and Ying, Statistica Sinica 6, 1996).

Call what returns a ball inside `working`.
"""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from flint import arb, arb_poly, fmpz, fmpz_poly

from ..caching import Caching
from ..real import Exact, Value, binomial, spend, working
from ..real.balls import UNKNOWN, dyadic
from ..real.precision import bits
from .integer_search import first_true

_MOST_WHOLE = 300  # up to this size every term is kept
_MOST_EXACT_BITS = 3 * 10**8  # of all the coefficients together
_MOST_WINDOWS, _MOST_KEPT_TERMS = 24, 500_000
_SPARE_BITS = 56  # of depth, which a window loses when it serves odds other than its own
_BLOCK = 32  # terms between looks at their size


class Stratum(NamedTuple):
    """The tables with some margins: [[t, size - t], [size - t + high_gap, t + low_gap]] for t = 0, ..., size."""

    size: int
    low_gap: int
    high_gap: int

    def step(self, t: int) -> tuple[int, int]:
        """w(t + 1) / w(t), as two integers. It falls as t rises."""
        left = self.size - t
        return left * (left + self.high_gap), (t + 1) * (t + 1 + self.low_gap)

    def weight(self, t: int) -> Value:
        ways = binomial(Exact(self.size), Exact(t)) * binomial(Exact(self.size + self.high_gap), Exact(t))
        return ways / binomial(Exact(self.low_gap + t), Exact(t))

    def polynomial(self) -> fmpz_poly:
        """A multiple of Z."""
        terms = [fmpz(self.low_gap + 1).rising(self.size)]
        for t in range(self.size):
            above, below = self.step(t)
            terms.append(terms[-1] * above // below)
            spend()
        whole = fmpz_poly(terms)
        return whole // whole.content()

    def rough_moments(self, odds: float) -> tuple[float, float]:
        """The mean and variance, from Cornfield's quadratic with Levin's correction."""
        e, b, c = self.low_gap, self.size, self.size + self.high_gap
        mean = variance = 0.0
        for _ in range(3):
            square = e * e + odds * (2 * e * (b + c) + 4 * b * c + odds * (c - b) ** 2) - 4 * (odds - 1) ** 2 * variance
            constant = odds * b * c + (odds - 1) * variance
            mean = min(max(2 * constant / (e + odds * (b + c) + math.sqrt(max(square, 0))), 0), b)
            cells = mean, e + mean, b - mean, c - mean
            variance = (1 + 1 / (e + b + c - 1)) / sum(1 / max(cell, 1e-300) for cell in cells)
        return mean, variance

    def rough_centre(self, t: float) -> tuple[float, float]:
        a, b, c, d = (cell + 0.25 for cell in (t, self.size - t, self.size - t + self.high_gap, t + self.low_gap))
        return math.log(a * d / (b * c)), 1 / (1 / a + 1 / b + 1 / c + 1 / d)

    def near_mode(self, odds: arb, depth: int) -> tuple[_Truncated, arb]:
        """The terms w(t) * odds**t down to 2**-depth of the largest, in units of that one; and that one."""
        fraction = dyadic(odds)
        p, q = int(fraction.p), int(fraction.q)

        def falls(t: int) -> bool:
            above, below = self.step(t)
            return above * p <= below * q

        mode = first_true(falls, 0, self.size)
        least, missing, halves = arb((1, -depth)), arb(0), []
        for steps in (range(mode - 1, -1, -1), range(mode, self.size)):
            term, terms = arb(1), list[arb]()
            while len(terms) < len(steps) and not term < least:
                spend()
                for above, below in map(self.step, steps[len(terms) : len(terms) + _BLOCK]):
                    term = term * (above * p) / (below * q) if steps.step > 0 else term * (below * q) / (above * p)
                    terms.append(term)
            missing += term * (len(steps) - len(terms))  # the terms fall away from the mode
            halves.append(terms)
        before, after = halves
        kept = arb_poly([*reversed(before), arb(1), *after])
        return _Truncated(mode - len(before), kept, missing), self.weight(mode).ball() * odds**mode


class _Truncated(NamedTuple):
    """A sequence is `kept`, moved up by `start`, plus terms that are not negative and add up to at most `missing`."""

    start: int
    kept: arb_poly
    missing: arb

    def convolved(self, other: _Truncated, depth: int) -> _Truncated:
        """The total of a convolution is the product of the totals, which gives what the kept parts miss."""
        spend()
        missing = self.missing * (other.kept(arb(1)) + other.missing) + other.missing * self.kept(arb(1))
        terms = (self.kept * other.kept).coeffs()
        least = terms[_peak(terms)] * arb((1, -depth))
        low = next(i for i in range(len(terms)) if not terms[i] < least)
        high = next(i for i in range(len(terms), 0, -1) if not terms[i - 1] < least)
        missing += sum(terms[:low]) + sum(terms[high:])
        return _Truncated(self.start + other.start + low, arb_poly(terms[low:high]), missing)

    def power(self, times: int, depth: int) -> _Truncated:
        if times == 1:
            return self
        even = self.convolved(self, depth).power(times // 2, depth)
        return even.convolved(self, depth) if times % 2 else even


def _peak(terms: list[arb]) -> int:
    """About where the terms are largest."""
    return first_true(lambda i: terms[i + 1].mid() < terms[i].mid(), 0, len(terms) - 1)


class Window:
    """Enclosures of w(t) * anchor**t / scale for t = start, ..., stop, and bounds on the terms outside.

    By log-concavity the terms past an edge fall at least as fast as they do, on average, from the peak to that edge.
    So a geometric series bounds them.
    """

    def __init__(self, size: int, start: int, terms: list[arb], anchor: arb, scale: arb) -> None:
        self.size, self.start, self.stop = size, start, start + len(terms) - 1
        self.terms, self.anchor, self.scale, self.bits = terms, anchor, scale, bits()
        self.polynomials: dict[tuple[int, int, int], arb_poly] = {}

    @functools.cached_property
    def peak(self) -> int:
        return self.start + _peak(self.terms)

    @functools.cached_property
    def decays(self) -> list[arb]:
        """Bounds on the ratio of a term to its inner neighbour, below the window and above it."""
        top = self.terms[self.peak - self.start]
        edges = (self.terms[0], self.peak - self.start), (self.terms[-1], self.stop - self.peak)
        return [((term / top).upper().log() / distance).exp().upper() for term, distance in edges]

    def is_central(self, t: int) -> bool:
        """Whether the term at t is large enough for a sum that starts there to be accurate."""
        if self.stop - self.start == self.size:
            return self.terms[t].rel_accuracy_bits() >= bits()
        return self.start <= t <= self.stop and self.terms[t - self.start] * 2**16 > self.terms[self.peak - self.start]

    def unit(self, z: arb) -> arb:
        """What `sum` leaves out of w(t) * odds**t, where odds = z * anchor."""
        return self.scale * z**self.start

    def polynomial(self, low: int, high: int, order: int) -> arb_poly:
        if (low, high, order) not in self.polynomials:
            if len(self.polynomials) > 16:
                self.polynomials.clear()
            if order:
                found = self.polynomial(low, high, order - 1).derivative().left_shift(1)
            elif (low, high) == (0, self.size):
                found = arb_poly(self.terms)
            else:
                found = self.polynomial(0, self.size, 0).truncate(max(0, high + 1 - self.start))
                skipped = min(max(0, low - self.start), len(self.terms))
                found = found.right_shift(skipped).left_shift(skipped)
            self.polynomials[low, high, order] = found
        return self.polynomials[low, high, order]

    def sum(self, z: arb, low: int, high: int, order: int = 0) -> arb:
        """The sum over low <= t <= high of (t - start)**order * term * z**(t - start), for z > 0."""
        found = self.polynomial(low, high, order)(z)
        if low >= self.start and high <= self.stop:
            return found
        outside = arb(0)
        if low < self.start:
            outside += self.terms[0] * _geometric(self.decays[0] / z)
        if high > self.stop:
            outside += self.terms[-1] * z ** (self.stop - self.start) * _geometric(self.decays[1] * z)
        return found + arb(0, (outside * self.size**order).abs_upper()) if outside.is_finite() else UNKNOWN


def _geometric(ratio: arb) -> arb:
    return ratio / (1 - ratio) if ratio < 1 else UNKNOWN


class Weights(Caching):
    """The weights w of the total count over some strata."""

    _whole: Window | None = None
    _recent: tuple[Tilted, ...] = ()
    _windows: tuple[tuple[float, float, Window], ...] = ()  # each with the range of log odds that it serves

    def __init__(self, strata: Iterable[Stratum]) -> None:
        self.strata = tuple(sorted(Counter(stratum for stratum in strata if stratum.size).items()))
        self.size = sum(stratum.size * times for stratum, times in self.strata)
        self.is_single = sum(times for _, times in self.strata) == 1

    @functools.cached_property
    def is_symmetric(self) -> bool:
        """True is a proof that w(size - t) = w(t). Reversing a stratum swaps its gaps."""
        return {(size, high, low): times for (size, low, high), times in self.strata} == dict(self.strata)

    @functools.cached_property
    def _exact(self) -> fmpz_poly | None:
        height = sum(times * s.size * (s.size + s.low_gap + s.high_gap).bit_length() for s, times in self.strata)
        if height * self.size > _MOST_EXACT_BITS:
            return None
        return math.prod((stratum.polynomial() ** times for stratum, times in self.strata), start=fmpz_poly([1]))

    def polynomial(self) -> fmpz_poly | None:
        """A multiple of Z, unless it is too large to write down."""
        return self._exact

    def rough_moments(self, log_odds: float) -> tuple[float, float]:
        odds = math.exp(min(max(log_odds, -170), 170))
        each = [(stratum.rough_moments(odds), times) for stratum, times in self.strata]
        return sum(mean * times for (mean, _), times in each), sum(variance * times for (_, variance), times in each)

    def rough_centre(self, t: float) -> tuple[float, float]:
        """The log odds at which the mean is about t, and the variance there."""
        t = min(max(t, 0.3), self.size - 0.3)
        if self.is_single:
            return self.strata[0][0].rough_centre(t)
        low, high, log_odds = -170.0, 170.0, 0.0
        for _ in range(100):
            mean, variance = self.rough_moments(log_odds)
            if (mean - t) ** 2 < 1e-4 * variance:
                break
            low, high = (log_odds, high) if mean < t else (low, log_odds)
            log_odds += min(max((t - mean) / max(variance, 1e-300), -4), 4)
            if not low < log_odds < high:
                log_odds = (low + high) / 2
        return log_odds, max(variance, 0.01)

    def window_at(self, odds: arb) -> Window:
        """One that holds the bulk of the distribution at these odds."""
        if self.size <= _MOST_WHOLE:
            if self._whole is None or self._whole.bits < bits():
                with working(max(bits(), 80) + 16):
                    self._whole = self._whole_window()
            return self._whole
        log_odds = float(odds.mid().log())
        for low, high, window in self._windows:
            if low <= log_odds <= high and window.bits >= bits():
                return window
        with working(53):
            anchor = (+odds.mid()).mid()
        with working(max(bits(), 64) + 16):
            window = self._window(anchor, bits() + _SPARE_BITS)
        reach = 3 / (6 + math.sqrt(self.rough_moments(log_odds)[1]))
        others = self._windows[: min(_MOST_WINDOWS, 1 + _MOST_KEPT_TERMS // len(window.terms))]
        self._windows = ((log_odds - reach, log_odds + reach, window), *others)
        return window

    def window_around(self, t: int) -> Window:
        """One in which w(t) is accurate."""
        for _, _, window in self._windows:
            if window.bits >= bits() and window.is_central(t):
                return window
        return self.window_at(arb(1) if self.size <= _MOST_WHOLE else arb(self.rough_centre(t)[0]).exp())

    def _whole_window(self) -> Window:
        whole = arb_poly([1])
        for stratum, times in self.strata:
            terms = [arb(1)]
            for above, below in map(stratum.step, range(stratum.size)):
                terms.append(terms[-1] * above / below)
            whole *= arb_poly(terms) ** times
        return Window(self.size, 0, whole.coeffs(), arb(1), arb(1))

    def _window(self, anchor: arb, depth: int) -> Window:
        parts, scale = [], arb(1)
        with working(bits() + self.size.bit_length()):
            for stratum, times in self.strata:
                part, largest = stratum.near_mode(anchor, depth)
                parts.append(part.power(times, depth))
                scale *= largest**times
            while len(parts) > 1:  # in pairs, which keeps the lengths balanced
                unpaired = parts[-1:] if len(parts) % 2 else []
                parts = [first.convolved(second, depth) for first, second in zip(parts[::2], parts[1::2])] + unpaired
            start, kept, missing = parts[0]
            if not self.is_single:  # what is missing may belong to any term
                kept += arb_poly([arb(0, missing.abs_upper())] * kept.length())
        return Window(self.size, start, kept.coeffs(), anchor, scale)

    def tilted(self, odds: arb) -> Tilted:
        """The distribution at a narrow ball of positive odds. Several quantities are often wanted at one point."""
        for known in self._recent:
            if known.bits >= bits() and (known.odds is odds or known.odds == odds):
                return known
        self._recent = (Tilted(self, odds), *self._recent[:7])
        return self._recent[0]

    def weight(self, t: int) -> arb:
        window = self.window_around(t)
        if not window.start <= t <= window.stop:
            return UNKNOWN
        return window.terms[t - window.start] * window.scale / window.anchor**t


class Tilted:
    """The distribution of T at a narrow ball of positive odds."""

    def __init__(self, weights: Weights, odds: arb) -> None:
        self.weights, self.odds, self.bits = weights, odds, bits()
        self.window = weights.window_at(odds)
        self.tails: dict[tuple[int, bool], arb] = {}
        self.z = odds / self.window.anchor
        self.total = self.window.sum(self.z, 0, weights.size)

    def generating_function(self) -> arb:
        """Z(odds)."""
        return self.total * self.window.unit(self.z)

    def _moment(self, order: int) -> arb:
        """About the start of the window."""
        return self.window.sum(self.z, 0, self.weights.size, order) / self.total

    @functools.cached_property
    def mean(self) -> arb:
        return self.window.start + self._moment(1)

    def cumulant(self, order: int) -> arb:
        if order == 1:
            return self.mean
        moments, found = [arb(1), self.mean - self.window.start, *map(self._moment, range(2, order + 1))], [arb(0)]
        for r in range(1, order + 1):
            found.append(moments[r] - sum(math.comb(r - 1, i - 1) * found[i] * moments[r - i] for i in range(1, r)))
        return found[order]

    def _part(self, t: int, upper: bool, order: int) -> tuple[arb, int]:
        """The expectation of (T - origin)**order over T >= t if `upper`, or else over T < t; and that origin."""
        window, (low, high) = self.window, (t, self.weights.size) if upper else (0, t - 1)
        edge = low if upper else high
        if self.weights.size <= _MOST_WHOLE or (edge <= window.peak) == upper or window.is_central(edge):
            return window.sum(self.z, low, high, order) / self.total, window.start
        window = self.weights.window_around(edge)
        z = self.odds / window.anchor
        return window.sum(z, low, high, order) * window.unit(z) / self.generating_function(), window.start

    def tail(self, t: int, upper: bool) -> arb:
        """P(T >= t) if `upper`, otherwise P(T < t), for 0 < t <= size."""
        if (t, upper) not in self.tails:
            self.tails[t, upper] = self._part(t, upper, 0)[0]
        return self.tails[t, upper]

    def tail_slope(self, t: int) -> arb:
        """The derivative of P(T >= t) in the log odds, which is the covariance of T with that event."""
        upper = t > self.mean.mid()
        moment, origin = self._part(t, upper, 1)
        covariance = moment - (self.mean - origin) * self.tail(t, upper)
        return covariance if upper else -covariance
