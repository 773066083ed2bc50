"""Series given by the ratio of successive terms, summed in balls or exactly. Call the first kind inside `working`."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable

from flint import acb, arb, fmpq, fmpz

from ..real import spend, working
from ..real.balls import magnitude
from ..real.precision import bits
from .continued_fraction import MAX_FRACTION_BITS

MAX_SERIES_TERMS = 6000  # past this a series is slower than the other routes
MAX_RATIONAL_TERMS = 200_000
_MAX_CALL = 10**9  # terms times bits: past this one call of flint would hold off Ctrl-C for a second or more
_BLOCK = 16  # terms between looks at the remainder
_MANY_BITS = 1000  # from here it pays to give small terms fewer bits


def ball_series(
    term: arb, ratio: Callable[[int], arb], count: float = math.inf, remainder: Callable[[int, arb], arb] | None = None
) -> arb:
    """t0 + t1 + ..., where t0 is `term` and t(k+1) = tk * ratio(k).

    Without `remainder` it is the sum of `count` terms. `remainder(k, tk)` must enclose the sum from tk on, or be NaN.
    It is added in place of those terms, as soon as it is negligible or `count` terms have been taken.
    """
    goal, found, start = bits(), arb(0), 0
    tolerance = arb((1, -goal))

    def block(term: arb, indices: range) -> tuple[arb, arb]:
        part = arb(0)
        for k in indices:
            part += term
            if remainder is not None or k + 1 < count:  # the ratio past a last term may not exist
                term *= ratio(k)
        return part, term

    while True:
        stop = int(min(start + _BLOCK, count))
        if remainder is not None and goal > _MANY_BITS and found > 0 and term > 0:
            with working(max(64, goal + min(0, magnitude(term) - magnitude(found)))):
                part, term = block(term, range(start, stop))
        else:
            part, term = block(term, range(start, stop))
        found, start = found + part, stop
        if remainder is None:
            if stop == count:
                return found
        elif stop == count or abs(term.mid()) < tolerance * abs(found.mid()):
            left_out = remainder(stop, term)
            if stop == count or (left_out.is_finite() and abs(left_out.mid()) < tolerance * abs(found.mid())):
                return found + left_out
        spend()


def has_short_tails(count: int) -> bool:
    """Whether `falling_sum` is the quickest route to a binomial or Poisson tail near this count."""
    return count < (1000 if bits() < MAX_FRACTION_BITS - 64 else 10**7)


def falling_sum(numerators: Iterable[int], denominators: Iterable[int], most: int) -> arb:
    """1 + r0 + r0*r1 + ..., for at most `most` ratios of integers, each in [0, 1].

    This is `ball_series` in fixed point: Python's integers beat balls in this loop.
    """
    places = bits() + 2 * most.bit_length() + 4
    term = result = 1 << places
    ratios, steps = zip(numerators, denominators), 0
    while term > most and steps < most:
        stride = 8 + steps // 8
        for numerator, denominator in itertools.islice(ratios, stride):
            term = term * numerator // denominator
            result += term
        steps += stride
        spend()
    # Each division loses under 1, and what is left of the terms is no larger than the last.
    error = steps * steps + (term + steps) * max(0, most - steps)
    return arb((result, -places), (error, -places))


def exact_series(ratio: Callable[[int], tuple[int | fmpz, int | fmpz]], count: int) -> fmpq:
    """1 + r0 + r0*r1 + ... with `count` terms, where ratio(k) is rk as two integers. By binary splitting."""

    def block(start: int, stop: int) -> tuple[fmpz, fmpz, fmpz]:
        if stop - start == 1:
            numerator, denominator = map(fmpz, ratio(start))
            return numerator, denominator, numerator
        if stop - start > 1000:
            spend()
        (p1, q1, t1), (p2, q2, t2) = block(start, (start + stop) // 2), block((start + stop) // 2, stop)
        return p1 * p2, q1 * q2, t1 * q2 + p1 * t2

    if count <= 1:
        return fmpq(max(count, 0))
    _, denominator, tail = block(0, count - 1)
    return fmpq(denominator + tail, denominator)


def gauss_series(a: arb, c: arb, z: arb, ratio: Callable[[int], float]) -> arb | None:
    """2F1(a, 1; c; z), by flint's series with its proved tail bound; None if it would be long.

    `ratio(k)` is about term k+1 over term k. It only chooses where to stop.
    """
    needed, count, size = -0.7 * (bits() + 8), 0, 0.0
    while size > needed:
        step = 8 + count // 6
        size += step * math.log(max(ratio(count + step // 2), ratio(count + step) if count else 0, 1e-300))
        count += step
        if count > MAX_SERIES_TERMS + bits():
            return None
    if count * bits() > _MAX_CALL and not (a.is_exact() and c.is_exact()):  # short parameters are far quicker
        return _series_by_steps(a, c, z, count)
    return _series_at_once(a, c, z, count)


def _series_at_once(a: arb, c: arb, z: arb, count: int) -> arb:
    return acb(z).hypgeom([acb(a), acb(1)], [acb(c)], n=count).real


def _series_by_steps(a: arb, c: arb, z: arb, count: int) -> arb:
    """The terms from the n-th on add up to that term times 2F1(a + n, 1; c + n; z), which flint bounds."""

    def remainder(n: int, term: arb) -> arb:
        return term * _series_at_once(a + n, c + n, z, 1)

    with working(bits() + 32):
        az = a * z
        return ball_series(arb(1), lambda k: (az + k * z) / (c + k), count, remainder)
