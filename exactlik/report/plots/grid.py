"""Where to look at a likelihood, and its heights there as floats."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from flint import arb, fmpq
from sympy import Symbol

from ...errors import InputError, Undecided
from ...expr.nodes import Opaque, Undefined, Var, walk
from ...expr.program import BALLS, program
from ...hints import NumberLike
from ...likelihood.likelihood import Likelihood
from ...real import Exact, Region, Value, as_value, spend, total, working
from ...spaces.space import Point

Limits = tuple[float, float]
Run = list[tuple[float, float]]  # points to be joined by a line
TypedLimits = Sequence[NumberLike]  # (low, high), as a user gives them
LINE = Region.interval("-inf", "inf", True, True)


def exactly(x: float) -> Value:
    return Exact(fmpq(*x.as_integer_ratio()))


def in_view(limits: Limits) -> Region:
    """A shade wider than the limits, so that a point such as 1/10 stays in view when its float is a limit."""
    low, high = limits
    return Region.interval(exactly(low - math.ulp(low or high)), exactly(high + math.ulp(high or low)))


def is_drawable(ball: arb) -> bool:
    """Whether the ball is narrow enough for its midpoint to stand for it in a picture."""
    return bool(ball.is_finite() and ball.rad() < 1e-7 * (1 + abs(ball.mid())))


class ScaledLikelihood:
    """L / scale, as a function of the free parameters: all but the last of each simplex."""

    def __init__(self, likelihood: Likelihood, scale: Value) -> None:
        self.likelihood, self.space, self.scale, formula = likelihood, likelihood.space, scale, likelihood.node
        if likelihood.is_symbolic or scale.free_symbols:
            raise InputError("a plot needs numbers in place of the free symbols")
        self.axes = [x for x in self.space.regions if not any(x == group[-1] for group in self.space.simplices)]
        if len(self.axes) > 2:
            raise InputError(f"a plot takes one or two free parameters, not {len(self.axes)}; L.plot(of=...) profiles")
        smooth = not formula.has_branches and not any(type(part) is Opaque for part in walk(formula))
        self.program = program((formula,), self.space.parameters) if smooth else None

    def completed(self, coordinates: Sequence[Value]) -> Point:
        point = dict(zip(self.axes, coordinates))
        point |= {group[-1]: 1 - total(point[x] for x in group[:-1]) for group in self.space.simplices}
        return {x: point[x] for x in self.space.regions}

    def at(self, places: Iterable[Sequence[Value]]) -> list[float]:
        """The heights at points within the parameters' ranges; NaN where L has no value."""
        with working(64 + (self.program.lost_bits if self.program else 0)):
            scale = self.scale.ball()
            return [self._height(self.completed(place), scale) for place in places]

    def _height(self, point: Point, scale: arb) -> float:
        spend()
        if any(point[group[-1]].sign() < 0 for group in self.space.simplices):
            return math.nan
        if self.program is not None:
            ball = self.program.run(BALLS, *[value.ball() for value in point.values()])[0] / scale
            if is_drawable(ball):
                return float(ball)
        with suppress(Undefined):
            return float(self.likelihood.value_at(point) / self.scale)
        return math.nan

    def above(self, x: Symbol, height: NumberLike) -> Region:
        """The values of x at which the height can pass a level."""
        with working():
            return self.likelihood.level_set(self.scale * as_value(height), strict=True, of=Var(x))

    def window(self, x: Symbol, heights: Sequence[NumberLike], given: TypedLimits | None, name: str) -> Limits:
        """The user's limits, or a stretch that shows where the height passes each of these levels."""
        if given is not None:
            return read_limits(given, name)
        try:
            sets = [self.above(x, heights[0])]
            if not is_bounded(sets[0]):
                sets += [self.above(x, height) for height in heights[1:]]
        except Undecided as error:
            raise Undecided(f"cannot tell where to look ({error}); pass {name}=(low, high)") from None
        return around(sets, self.space.regions[x])


def read_limits(given: TypedLimits, name: str) -> Limits:
    is_pair = isinstance(given, tuple | list) and len(given) == 2
    ends = [float(as_value(end, name, observed=True)) for end in given] if is_pair else []
    if not (ends and -math.inf < ends[0] < ends[1] < math.inf):
        raise InputError(f"{name} must be two finite numbers (low, high), not {given!r:.60}")
    return ends[0], ends[1]


def is_bounded(region: Region) -> bool:
    return bool(region) and not (region.pieces[0].low.is_infinite() or region.pieces[-1].high.is_infinite())


def around(sets: list[Region], domain: Region) -> Limits:
    least, greatest = float(domain.pieces[0].low), float(domain.pieces[-1].high)
    outer = [piece for region in sets if region for piece in (region.pieces[0], region.pieces[-1])]
    ends = [float(end) for piece in outer for end in (piece.low, piece.high)]
    finite = [end for end in ends or (least, greatest) if math.isfinite(end)] or [0.0]
    low, high = min(finite), max(finite)
    span = high - low or max(1.0, abs(high))
    if not ends or 3 * span > greatest - least or len(domain.pieces) in range(2, 13):
        low, high = (
            (least if least > -math.inf else low - span),
            (greatest if greatest < math.inf else high + span),
        )
    else:
        low -= span * (0.6 if -math.inf in ends else 0.08)
        high += span * (0.6 if math.inf in ends else 0.08)
    low, high = max(low, least), min(high, greatest)
    return (low, high) if low < high else (low - 1, high + 1)


def grid(region: Region, limits: Limits, count: int, busy: Iterable[Region] = ()) -> list[list[Value]]:
    """Points within the limits, a list for each piece of the region. The `busy` sets get points of their own."""
    view = in_view(limits)
    stretches = [each for found in busy for each in (found & view).pieces if not each.is_point][:20]
    extra = [x for each in stretches for x in _spread(float(each.low), float(each.high), count // 4)]
    runs = []
    for piece in (region & view).pieces:
        low, high = float(piece.low), float(piece.high)
        # An open end is approached closely, since L may have no value there.
        near = [low + (high - low) * 1e-6, high - (high - low) * 1e-6]
        inner = () if piece.is_point else sorted({*_spread(low, high, count), *extra, *near})
        run = [exactly(x) for x in inner if low < x < high]
        if not piece.low_open:
            run.insert(0, piece.low)
        if not (piece.high_open or piece.is_point):
            run.append(piece.high)
        runs.append(run)
    return runs


def _spread(low: float, high: float, count: int) -> list[float]:
    return [low + (high - low) * i / count for i in range(count + 1)]


def traced(runs: list[list[Value]], heights: Callable[[list[Value]], list[float]]) -> list[Run]:
    return [list(zip(map(float, run), heights(run))) for run in runs]


def flat(runs: list[list[Value]]) -> list[Value]:
    return list(itertools.chain(*runs))
