"""Where a normal random walk ends, if it is stopped at the first look that finds it outside a band.

Let W be the sum less its mean, in units of the sd, so that its step to a look is normal with variance d, the number of
new observations. Halve each step: with p(t; d) the normal density, p(s' - s; d) is the integral over the halfway point
x of p(x - s; d/2) p(s' - x; d/2). That product is p(s' - s; d) times a normal density in x of variance d/4. So by
Poisson's summation formula the trapezoid rule with spacing h gives p(s' - s; d) (1 + e), for every s and s', where

    |e| <= 2q / (1 - q),    q = exp(-pi**2 d / (2 h**2)).

Doing this at K steps changes the density of every path, and so the chance of every event however rare, by a factor
within (1 +- e)**K. The value of W at a look then lies between two lattice points, and is integrated out over the band
in closed form. What remains is a sum of positive terms over the lattices.

The lattices are cut off at R standard deviations. Let t = exp(-R**2 / 2). A normal variable passes R sd with chance at
most t, and its trapezoid sum beyond R sd is at most 2t if h <= 1.25 sd. Each look gives up at most 6t (1 + e)**K:

- t, as ends beyond R sd of W are moved in to there;
- 2t, for halfway points more than R sd of a half step from the band before them;
- 2t, for pairs of halfway points more than R sd apart;
- t, for halfway points more than R sd of a half step from the set in which the walk is to end.
"""

from __future__ import annotations

import functools
import math
import operator
import statistics
from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from flint import arb, fmpq

from ..errors import Reason, Undecided
from ..limits import MAX_LATTICE_POINTS
from ..real import Value, spend, working
from ..real.balls import UNKNOWN, is_infinite

_LEAST_ACCURACY = 10  # it keeps h**2 below 0.72 d, and so h below 1.25 sd of a half step

Ends = tuple[Value, Value]
Masses = TypeVar("Masses")


class Look(NamedTuple):
    """After n observations the walk goes on if z is inside `band`. It counts if it ends with z in one of `targets`.

    The targets do not overlap, and lie outside the band unless no look follows. One with its ends reversed is empty.
    """

    n: int
    band: Ends
    targets: Sequence[Ends]


class Lattice(NamedTuple):
    """The halfway points i * spacing of a step, for i in `points`."""

    step: int
    octave: int
    spacing: arb  # it is proportional to step * 2**octave
    points: range


class Bridge(NamedTuple):
    """The passage from point i of one lattice to point j of the next, through the look between them.

    With half steps u and v, x leads to y with density p(y - x; u + v) times the chance that the bridge between them is
    inside the band. The bridge is normal, with variance w = uv / (u + v) and mean m = w (x/u + y/v). The spacings make
    m a whole multiple of one unit, so that chance can be tabulated.
    """

    low: arb  # the band, over sqrt(2w)
    high: arb
    unit: arb  # m / sqrt(2w) is this times i * old_stride + j * new_stride
    old_stride: int
    new_stride: int
    height: arb  # the new spacing times p(0; u + v)
    span: int  # how many old points on each side of y are within reach


class HalfwayRule(Generic[Masses]):
    """One pass over the looks, with a relative error of about 2**-accuracy and an absolute one of about 2**-depth.

    A subclass holds the masses that get to the points of a lattice, and does the sums.
    """

    def __init__(self, looks: Sequence[Look], drift: Value, accuracy: int, depth: int) -> None:
        self.accuracy, self.depth, count = accuracy, depth, len(looks)
        steps = list(map(operator.sub, [look.n for look in looks], [0, *[look.n for look in looks]]))
        self.fineness = max(_LEAST_ACCURACY, accuracy + count.bit_length() + 1)
        self.usual_step = statistics.median_low(steps)
        spread = (looks[-1].n * depth // min(steps)).bit_length()  # the bits of the largest exponent
        self.input_bits = self.fineness + spread // 2 + 4
        with working(self.fineness + spread + 12):
            self.reach = arb(math.sqrt(2 * math.log(2) * (depth + (6 * count).bit_length())))  # R
            self.scaled_reach = self.reach / arb(2).sqrt()
            self.tail = tail = (-self.reach * self.reach / 2).exp()
            self.nearly_zero, self.nearly_two = tail.union(0), 2 - tail.union(0)
            self.unit = arb(math.pi / math.sqrt(2 * math.log(2) * self.fineness * self.usual_step))
            q = (-(arb.pi() ** 2) / (2 * self.unit**2 * self.usual_step)).exp()
            growth = arb(1, (2 * q / (1 - q)).upper()) ** count
            self.factor, self.lost = 1 / growth, (6 * count * tail * growth).upper()
            self.sums = self._sums(looks, steps, drift)

    def mean(self, scores: Mapping[int, int]) -> arb:
        """The sum, over the looks with these indices, of a score above 0 times the chance of ending in a target."""
        found = sum(score * self.sums[index] for index, score in scores.items())
        return (found + arb(0, self.lost) * max(scores.values())) * self.factor

    def _sums(self, looks: Sequence[Look], steps: Sequence[int], drift: Value) -> list[arb]:
        with working(self.input_bits):
            bands = [self._centred(look.band, look.n, drift) for look in looks]
            targets = [[self._centred(ends, look.n, drift) for ends in look.targets] for look in looks]
        if not all(end.rad() < 1 for pairs in (bands, *targets) for pair in pairs for end in pair):
            return [UNKNOWN] * len(looks)
        lattice = self._lattice(steps[0], arb(0), arb(0))
        masses = self._first(lattice, lattice.spacing / (arb.pi() * steps[0]).sqrt())
        sums = [arb(0)] * len(looks)
        for index, (low, high) in enumerate(bands):
            sums[index] = sum((self._ending(lattice, masses, *ends) for ends in targets[index]), arb(0))
            if index + 1 == len(looks) or high <= low:
                break
            old, lattice = lattice, self._lattice(steps[index + 1], low, high)
            masses = self._advanced(old, masses, lattice, self._bridge(old, lattice, low, high))
        return sums

    def _centred(self, ends: Ends, n: int, drift: Value) -> tuple[arb, arb]:
        """Ends for z as ends for W, in order, and moved in to R sd."""
        spend()
        root = arb(n).sqrt()
        far = (self.reach * root).upper()
        balls = [end.ball() for end in ends]
        sums = [z if is_infinite(z) else z * root - n * drift.ball() for z in balls]
        low, high = (far if end > far else -far if end < -far else end for end in sums)
        return low, high if high >= low else high.max(low)

    def _lattice(self, step: int, low: arb, high: arb) -> Lattice:
        """The points within reach of a band.

        The octave is the highest with step * 4**octave <= the usual step, whose h**2 / d is so the greatest.
        """
        octave = (self.usual_step.bit_length() - step.bit_length()) // 2 + 1
        while step * fmpq(4) ** octave > self.usual_step:
            octave -= 1
        spacing = self.unit * step * arb((1, octave))
        points = self._within_reach(low, high, step, spacing)
        if points.stop - points.start > MAX_LATTICE_POINTS:
            raise Undecided("two looks are too close for their size, or the chance is too small", reason=Reason.SIZE)
        return Lattice(step, octave, spacing, points)

    def _within_reach(self, low: arb, high: arb, step: int, spacing: arb) -> range:
        reach = self.reach * (arb(step) / 2).sqrt()
        return range(-_ceiling((reach - low) / spacing), _ceiling((high + reach) / spacing) + 1)

    def _ending(self, lattice: Lattice, masses: Masses, low: arb, high: arb) -> arb:
        """The mass that the second half of the step takes to between low and high."""
        spend()
        near, scale = self._within_reach(low, high, lattice.step, lattice.spacing), arb(lattice.step).rsqrt()
        points = range(max(near.start, lattice.points.start), min(near.stop, lattice.points.stop))
        if not points:
            return arb(0)
        part = slice(points.start - lattice.points.start, points.stop - lattice.points.start)
        return self._landing(masses, part, points, low * scale, high * scale, lattice.spacing * scale)

    def _bridge(self, old: Lattice, new: Lattice, low: arb, high: arb) -> Bridge:
        octave, variance = min(old.octave, new.octave), arb(old.step + new.step) / 2
        width = arb(fmpq(old.step * new.step, old.step + new.step)).sqrt()  # sqrt(2w)
        return Bridge(
            low / width,
            high / width,
            self.unit * width * arb((1, octave)),
            1 << (old.octave - octave),
            1 << (new.octave - octave),
            new.spacing / (2 * arb.pi() * variance).sqrt(),
            _ceiling(self.reach * variance.sqrt() / old.spacing) + 1,
        )

    def _first(self, lattice: Lattice, height: arb) -> Masses:
        """`height` times exp(-x**2 / step) at each point x."""
        raise NotImplementedError

    def _landing(self, masses: Masses, part: slice, points: range, low: arb, high: arb, unit: arb) -> arb:
        """The sum of a part of the masses, each times the chance of (low, high) for mean i * unit and variance 1/2."""
        raise NotImplementedError

    def _advanced(self, old: Lattice, masses: Masses, new: Lattice, bridge: Bridge) -> Masses:
        """The masses halfway through the next step, of the paths that are inside the band at the look between."""
        raise NotImplementedError


class _Weighted(NamedTuple):
    masses: list[arb]
    bells: list[arb]  # exp(-x**2 / step) at each point x


class BallRule(HalfwayRule[_Weighted]):
    """The sums in ball arithmetic, for any accuracy."""

    def _first(self, lattice: Lattice, height: arb) -> _Weighted:
        bells = _bells(lattice)
        return _Weighted([height * bell for bell in bells], bells)

    def _landing(self, masses: _Weighted, part: slice, points: range, low: arb, high: arb, unit: arb) -> arb:
        return (
            sum((mass * self._twice(low, high, i * unit) for i, mass in zip(points, masses.masses[part])), arb(0)) / 2
        )

    def _advanced(self, old: Lattice, masses: _Weighted, new: Lattice, bridge: Bridge) -> _Weighted:
        """As (y - x)**2 / (u + v) = x**2 / u + y**2 / v - m**2 / w, a term is a product of three table entries."""
        low, high, unit, old_stride, new_stride, height, span = bridge

        @functools.lru_cache(1 << 14)
        def inside(multiple: int) -> arb:
            centre = unit * multiple
            return (centre * centre).exp() * self._twice(low, high, centre) / 2

        sources, found = list(map(operator.mul, *masses)), _Weighted([], _bells(new))
        for j, bell in zip(new.points, found.bells):
            spend()
            beside = j * new.step * new_stride // (old.step * old_stride) - old.points.start
            start, stop = max(0, beside - span), max(0, beside + span + 1)
            least = (old.points.start + start) * old_stride + j * new_stride
            chances = map(inside, range(least, least + (stop - start) * old_stride, old_stride))
            found.masses.append(height * bell * sum(map(operator.mul, sources[start:stop], chances)))
        return found

    def _twice(self, low: arb, high: arb, centre: arb) -> arb:
        """Twice the chance of (low, high) for a normal variable of variance 1/2, by the tails that do not cancel."""
        if low > centre:
            return self._erfc(low - centre) - self._erfc(high - centre)
        return self._erfc(centre - high) - self._erfc(centre - low)

    def _erfc(self, x: arb) -> arb:
        """For x >= 0, erfc(x) lies between 0 and exp(-x**2)."""
        if abs(x) > self.scaled_reach:
            return self.nearly_zero if x > 0 else self.nearly_two
        return x.erfc()


def _ceiling(ball: arb) -> int:
    return int(ball.upper().ceil().unique_fmpz())


def _bells(lattice: Lattice) -> list[arb]:
    rate = -lattice.spacing * lattice.spacing / lattice.step
    return [(rate * (i * i)).exp() for i in lattice.points]
