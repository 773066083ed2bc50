"""The chance of a polygon under two beta distributions, by power series. A search over the priors needs hundreds."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from flint import arb, arb_poly, fmpq
from sympy import Symbol

from ..calculus.algebra import linear
from ..calculus.cells import decompose
from ..calculus.nodes import NOUGHT, UNIT, Const, Node
from ..calculus.special import beta_integral
from ..numbers import ONE, ZERO, Exact, Value, spend, total, working
from ..numbers.arithmetic import whole_number
from ..numbers.balls import magnitude
from ..numbers.precision import bits
from .gambles import UNIT_INTERVAL, Shape

MAX_COUNTS = 400  # the series lengthen with the counts, and past this quadrature is quicker
_CLEARANCE = 4  # a series is summed over a quarter of its radius of convergence, at most


class Side(NamedTuple):
    """The line y = height + slope * x, for low < x < high, within the unit square."""

    low: fmpq
    high: fmpq
    height: fmpq
    slope: fmpq

    def at(self, x: fmpq) -> fmpq:
        return self.height + self.slope * x

    def stretches(self) -> Iterator[tuple[fmpq, fmpq]]:
        """(centre, signed width), covering the side. Each is short beside its distance from any other singularity."""
        singular = [fmpq(0), fmpq(1), *[(y - self.height) / self.slope for y in (0, 1) if self.slope]]
        waiting = [(self.low, self.high)]
        for low, high in waiting:
            for centre, width in ((low, high - low), (high, low - high)):
                if all(point == centre or abs(point - centre) >= _CLEARANCE * (high - low) for point in singular):
                    yield centre, width
                    break
            else:
                waiting += [(low, (low + high) / 2), ((low + high) / 2, high)]


class Trapezia(NamedTuple):
    """A set as what lies under the roofs but not under the floors. `axis` is the one that runs across."""

    axis: int
    floors: tuple[Side, ...]
    roofs: tuple[Side, ...]


@functools.lru_cache(maxsize=16)
def _as_trapezia(f: Node, variables: tuple[Symbol, ...]) -> Trapezia | None:
    """None unless f is the indicator of a set whose sides are straight and have rational ends."""
    x, _, cells, _ = decompose(f, dict.fromkeys(variables, UNIT_INTERVAL))
    sides = []
    for cell in cells:
        if cell.floor is not cell.roof and cell.f != NOUGHT:
            for curve in (cell.floor, cell.roof):
                line = (curve.value, ZERO) if type(curve) is Const else linear(curve, x)
                if cell.f != UNIT or line is None:
                    return None
                numbers = [found for each in (cell.low, cell.high, *line) if (found := each.rational()) is not None]
                if len(numbers) < len(Side._fields):
                    return None
                sides.append(Side(*numbers))
    return Trapezia(variables.index(x), tuple(sides[::2]), tuple(sides[1::2]))


def polygon_chance(f: Node, variables: tuple[Symbol, ...], shapes: Sequence[Shape]) -> Value | None:
    """The mean of f, if it is the indicator of a polygon. Whole shapes are left to the exact route."""
    numbers = [number for shape in shapes for number in shape]
    if f.variables != set(variables) or None not in map(whole_number, numbers) or total(numbers) > MAX_COUNTS:
        return None
    if (found := _as_trapezia(f, variables)) is None:
        return None
    area = sum(_area(roof) - _area(floor) for floor, roof in zip(found.floors, found.roofs))
    return ZERO if area == 0 else ONE if area == 1 else _Chance(found, shapes[found.axis], shapes[1 - found.axis])


def _area(side: Side) -> fmpq:
    return (side.high - side.low) * side.at((side.low + side.high) / 2)


class _Chance(Value):
    method = "integrated as power series along the sides of the polygon, with Cauchy's bound on the terms left out"

    def __init__(self, polygon: Trapezia, across: Shape, up: Shape) -> None:
        self.polygon, self.across, self.up = polygon, across, up

    def _enclose(self) -> arb:
        """Roofs and floors nearly cancel where the chance is small, so the precision rises until enough is left."""
        goal, spare = bits(), 12
        while True:
            with working(goal + spare):
                roofs, floors = (sum(map(self._under, sides)) for sides in (self.polygon.roofs, self.polygon.floors))
                found = (roofs - floors) / (beta_integral(*self.across) * beta_integral(*self.up)).ball()
            if found.rel_accuracy_bits() >= goal or spare > 16 * MAX_COUNTS:
                return found
            spare = 2 * spare + 24

    def _under(self, side: Side) -> arb:
        """The integral of both kernels over the part of the square below a side."""
        if not side.slope:
            strip = beta_integral(*self.across, Exact(side.low), Exact(side.high))
            return strip.ball() * self._up_to(side.height)
        return sum((self._under_stretch(side, *stretch) for stretch in side.stretches()), arb(0))

    def _up_to(self, y: fmpq) -> arb:
        return beta_integral(*self.up, ZERO, Exact(y)).ball() if y else arb(0)

    def _under_stretch(self, side: Side, x: fmpq, width: fmpq) -> arb:
        spend()
        y, rise = side.at(x), side.slope * width
        (alpha, outer), (beta, inner) = _expanded(self.across, x, width), _expanded(self.up, y, rise)
        gained = arb_poly(_integrated(inner, beta))
        level, sloping = sum(_integrated(outer, alpha)), sum(_integrated(outer * gained, alpha + beta))
        return abs(width) * (level * self._up_to(y) + sloping * rise)

    def _find_key(self) -> Hashable:
        return self.polygon, *[number.key for number in (*self.across, *self.up)]


def _integrated(series: arb_poly, power: arb) -> list[arb]:
    """The integral of u**(power - 1) * series(u) from 0 is u**power times the series with these coefficients."""
    return [term / (power + k) for k, term in enumerate(series.coeffs())]


def _expanded(shape: Shape, centre: fmpq, width: fmpq) -> tuple[arb, arb_poly]:
    """(power, series): for 0 < u < 1 the beta kernel at centre + width * u is u**(power - 1) * series(u).

    The terms left out are in the radius of the constant term.
    """
    power = scale = modulus = arb(1)
    factors = []  # (1 + rate * u)**exponent
    for base, step, number in ((centre, width, shape.a), (1 - centre, -width, shape.b)):
        exponent = number.ball() - 1
        scale *= arb(base or step) ** exponent
        if base:
            factors.append((arb(step / base), exponent))
            reach = 3 * abs(step / base)  # Cauchy's bound, on the circle |u| = 3
            modulus *= (arb(1 - reach) ** exponent).max(arb(1 + reach) ** exponent)
        else:
            power = number.ball()
    count = (bits() + magnitude(modulus)) * 2 // 3 + 2
    series = arb_poly([1])
    for rate, exponent in factors:
        terms = [arb(1)]
        for k in range(1, count):
            terms.append(terms[-1] * rate * (exponent - (k - 1)) / k)
        series = (series * arb_poly(terms)).truncate(count)
    return power, (series + arb(0, (2 * modulus / arb(3) ** count).upper())) * scale
