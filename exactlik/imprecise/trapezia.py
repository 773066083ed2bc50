"""The chance of a polygon under two beta distributions, by power series. A search over the priors needs hundreds.

The polygon is cut into trapezia, and the integral under each sloping side into stretches centre + width * u with
0 < u < 1. On a stretch a beta kernel is a constant, times u**(power - 1), times h(u): a product of factors
(1 + rate * u)**exponent with |rate| <= 1/4. A stretch that hardly matters is bounded from its ends instead.

Claim: h differs from its first n Taylor terms by less than 2 M / 3**n, where M bounds |h| on the circle |u| = 3.
No factor vanishes for |u| < 4, so h is analytic there, and by Cauchy's estimate coefficient k is at most M / 3**k.
The terms from n on sum to at most 1.5 M / 3**n. That error goes into the radius of the constant term. Each
coefficient is only ever integrated against a positive power of u, so the ball still encloses the result.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import arb, arb_poly, fmpq
from sympy import Symbol

from ..expr.algebra import linear
from ..expr.nodes import ONE_NODE, ZERO_NODE, Const, Node
from ..real import ONE, ZERO, Exact, Value, spend, working
from ..real.balls import magnitude
from ..real.precision import bits
from ..real.proving import accurate_ball
from ..solve.decompose.cylindrical import decompose
from ..special.beta import beta_integral
from .gambles import UNIT_INTERVAL, Shape

_MANY_COUNTS, _ROUGH_BITS = 400, 48  # past so many, a chance that is too small to show in these bits needs quadrature
_GUARD_BITS, _MODULUS_BITS = 32, 48
_CLEARANCE = 4  # a series is summed over a quarter of its radius of convergence, at most
_RADIUS = 3  # of the circle, in units of that stretch, on which the series is bounded


class Segment(NamedTuple):
    """The line y = intercept + slope * x, for low < x < high, within the unit square."""

    low: fmpq
    high: fmpq
    intercept: fmpq
    slope: fmpq

    def at(self, x: fmpq) -> fmpq:
        return self.intercept + self.slope * x

    @property
    def area(self) -> fmpq:
        return (self.high - self.low) * self.at((self.low + self.high) / 2)


class Trapezia(NamedTuple):
    """A set as what lies under the upper sides but not under the lower. `axis` is the one that runs across."""

    axis: int
    lower: tuple[Segment, ...]
    upper: tuple[Segment, ...]


def _fractions(values: Iterable[Value]) -> list[fmpq] | None:
    found = [value.rational() for value in values]
    return None if any(number is None for number in found) else found


@functools.lru_cache(maxsize=16)
def _as_trapezia(f: Node, variables: tuple[Symbol, ...]) -> Trapezia | None:
    """None unless f is the indicator of a set whose sides are straight and have rational ends."""
    x, _, cells, _ = decompose(f, dict.fromkeys(variables, UNIT_INTERVAL))
    sides = []
    for cell in cells:
        if not cell.is_section and cell.f != ZERO_NODE:
            for section in (cell.lower, cell.upper):
                line = (section.value, ZERO) if type(section) is Const else linear(section, x)
                if cell.f != ONE_NODE or line is None or not (numbers := _fractions((cell.low, cell.high, *line))):
                    return None
                sides.append(Segment(*numbers))
    return Trapezia(variables.index(x), tuple(sides[::2]), tuple(sides[1::2]))


def polygon_chance(
    f: Node, variables: tuple[Symbol, ...], shapes: Sequence[Shape], general: Callable[[], Value]
) -> Value:
    """The mean of f. `general` finds it unless f is the indicator of a polygon, and exactly for integer shapes."""
    numbers = _fractions(number for shape in shapes for number in shape)
    if not numbers or all(number.q == 1 for number in numbers):
        return general()
    if f.variables != set(variables) or (found := _as_trapezia(f, variables)) is None:
        return general()
    kernels = _kernel(*numbers[:2]), _kernel(*numbers[2:])
    area = sum(upper.area - lower.area for lower, upper in zip(found.lower, found.upper))
    if area in (0, 1):
        return ONE if area else ZERO
    chance = _PolygonChance(found, kernels[found.axis], kernels[1 - found.axis])
    if sum(numbers) > _MANY_COUNTS:
        with working(_ROUGH_BITS):
            return chance if chance.difference() > 0 else general()
    return chance


@dataclass(frozen=True, eq=False)
class _BetaKernel:
    """x**(a - 1) * (1 - x)**(b - 1)."""

    a: fmpq
    b: fmpq


@dataclass(frozen=True, eq=False)
class _Stretch:
    centre: fmpq
    width: fmpq  # signed


class _Span:
    """A part of a side. It `is_clear` if it is short beside the distance from its centre to any other singularity."""

    def __init__(self, side: Segment) -> None:
        low, high, intercept, slope = self.side = side
        singular = [fmpq(0), fmpq(1), *[(y - intercept) / slope for y in (0, 1) if slope]]
        clear = [x for x in (low, high) if all(y == x or abs(y - x) >= _CLEARANCE * (high - low) for y in singular)]
        centre, width = (high, low - high) if clear == [high] else (low, high - low)
        self.is_clear, self.scale = bool(clear), abs(width) * slope * width
        self.across, self.up = _Stretch(centre, width), _Stretch(side.at(centre), slope * width)

    @functools.cached_property
    def halves(self) -> list[_Span]:
        middle = (self.side.low + self.side.high) / 2
        return [_Span(self.side._replace(high=middle)), _Span(self.side._replace(low=middle))]


class _Measures(NamedTuple):
    """Of a kernel on a stretch."""

    before: arb  # its integral up to the centre
    after: arb  # and up to the other end
    is_gentle: bool  # whether M is so small that the series is short


class _Expansion(NamedTuple):
    """A kernel at centre + width * u, for 0 < u < 1. The terms left out are in the radius of the constant term."""

    power: arb
    series: arb_poly  # the kernel is u**(power - 1) times this
    primitive: arb_poly  # its integral over u, from 0, is u**power times this


class _PolygonChance(Value):
    method = "integrated as power series along the sides of the polygon, with Cauchy's bound on the terms left out"

    def __init__(self, polygon: Trapezia, across: _BetaKernel, up: _BetaKernel) -> None:
        self.polygon, self.across, self.up = polygon, across, up

    def _enclose(self) -> arb:
        """The integrals under the upper and lower sides nearly cancel where the chance is small."""
        return accurate_ball(self.difference, bits(), bits() + _GUARD_BITS)

    def difference(self) -> arb:
        upper, lower = (sum(map(self._under, sides)) for sides in (self.polygon.upper, self.polygon.lower))
        return (upper - lower) / (_up_to(self.across, 1, bits()) * _up_to(self.up, 1, bits()))

    def _under(self, side: Segment) -> arb:
        """The integral of both kernels over the part of the square below a side."""
        across, up, precision = self.across, self.up, bits()
        negligible = _up_to(across, 1, precision) * _up_to(up, 1, precision) * arb((1, _GUARD_BITS // 2 - precision))
        found, waiting = arb(0), [_whole_span(side)]
        for span in waiting:
            spend()
            x, y = _measured(across, span.across, precision), _measured(up, span.up, precision)
            mass = x.after - x.before if span.across.width > 0 else x.before - x.after
            if not side.slope or not abs(mass * (y.after - y.before)).mid() > negligible:
                found += mass * y.before.union(y.after)  # the inner integral is monotone along the side
            elif span.is_clear and x.is_gentle and y.is_gentle:
                outer, inner = _expanded(across, span.across, precision), _expanded(up, span.up, precision)
                sloping = _primitive(outer.series * inner.primitive, outer.power + inner.power)(1)
                found += mass * y.before + sloping * span.scale
            else:
                waiting += span.halves
        return found

    def _find_key(self) -> Hashable:
        return self.polygon, self.across.a, self.across.b, self.up.a, self.up.b


def _primitive(series: arb_poly, power: arb) -> arb_poly:
    """The integral of u**(power - 1) times the series, over u**power."""
    if power == 1 or power == 2:
        shift = 1 if power == 2 else 0
        return series.left_shift(shift).integral().right_shift(shift + 1)
    return arb_poly([term / (power + k) for k, term in enumerate(series.coeffs())])


# A search over a grid of priors meets each kernel and span many times. Those are kept, and known by identity, since
# fractions are slow to hash.
_kernel = functools.lru_cache(maxsize=256)(_BetaKernel)
_whole_span = functools.lru_cache(maxsize=32)(_Span)


@functools.lru_cache(maxsize=1024)
def _up_to(kernel: _BetaKernel, end: fmpq | int, precision: int) -> arb:
    return beta_integral(*map(Exact, (kernel.a, kernel.b, 0, end))).ball() if end else arb(0)


@functools.lru_cache(maxsize=8192)
def _measured(kernel: _BetaKernel, stretch: _Stretch, precision: int) -> _Measures:
    before, after = (_up_to(kernel, end, precision) for end in (stretch.centre, stretch.centre + stretch.width))
    return _Measures(before, after, bool(_modulus(kernel, stretch) < 2**_MODULUS_BITS))


def _factors(kernel: _BetaKernel, stretch: _Stretch) -> list[tuple[fmpq, fmpq]]:
    """The rate and exponent of each factor of h. A factor that vanishes at the centre gives the power of u instead."""
    sides = (stretch.centre, stretch.width, kernel.a), (1 - stretch.centre, -stretch.width, kernel.b)
    return [(step / base if base else fmpq(0), shape - 1) for base, step, shape in sides]


def _modulus(kernel: _BetaKernel, stretch: _Stretch) -> arb:
    """M. The linear terms of log h nearly cancel by the mode, and |log(1 + z) - z| <= -log(1 - |z|) - |z|."""
    factors = _factors(kernel, stretch)
    reaches = [(arb(_RADIUS * abs(rate)), exponent) for rate, exponent in factors]
    apart = sum((exponent * (reach if exponent > 0 else -reach).log1p() for reach, exponent in reaches), arb(0))
    bends = sum(abs(exponent) * (-(-reach).log1p() - reach) for reach, exponent in reaches)
    return apart.min(_RADIUS * abs(sum(rate * exponent for rate, exponent in factors)) + bends).exp().upper()


@functools.lru_cache(maxsize=2048)
def _expanded(kernel: _BetaKernel, stretch: _Stretch, precision: int) -> _Expansion:
    """The coefficients come from (1 + r u) (1 + s u) h' = (e r + f s + (e + f) r s u) h."""
    (r, e), (s, f) = _factors(kernel, stretch)
    centre, width = stretch.centre, stretch.width
    scale = arb(centre or width) ** arb(e) * arb(1 - centre or -width) ** arb(f)
    power = arb(kernel.a if centre == 0 else kernel.b if centre == 1 else 1)
    modulus = _modulus(kernel, stretch)
    count = max(0, precision - _GUARD_BITS // 2 + magnitude(modulus)) * 2 // 3 + 2
    near, far, near_step, far_step = map(arb, (e * r + f * s, (e + f + 1) * r * s, r + s, r * s))
    terms = [arb(0), arb(1)]
    for k in range(count - 1):
        terms.append(((near - k * near_step) * terms[-1] + (far - k * far_step) * terms[-2]) / (k + 1))
    # The claim at the head of the file, with M = modulus.
    series = (arb_poly(terms[1:]) + arb(0, (2 * modulus / arb(_RADIUS) ** count).upper())) * scale
    return _Expansion(power, series, _primitive(series, power))
