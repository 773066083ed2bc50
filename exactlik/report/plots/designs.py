"""Pictures of coverage and power against theta. Each function returns matplotlib axes."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Callable, Iterable, Mapping

from sympy import Symbol

from ... import display
from ...designs.callbacks import Callback, Outcome, progress, reader
from ...designs.methods import rejection
from ...designs.sampling import Sampling
from ...designs.sweep import stretches
from ...errors import InputError
from ...hints import HypothesisLike, NumberLike
from ...real import ONE, Piece, Region, Value, as_value, working
from ...validation import as_probability
from .axes import DASHES, Style, new_axes, styled, typeset
from .grid import Limits, TypedLimits, flat, grid, is_drawable, read_limits

Curve = list[tuple[Value, float]]
_POINTS = 200
_UNSEEN = 1e-4  # the most by which the paths still going may leave a drawn line in doubt


class _Section:
    """A design seen along one parameter, with any others held at the values in `at`."""

    def __init__(self, sampling: Sampling, at: Mapping[Symbol, NumberLike] | None, xlim: TypedLimits | None) -> None:
        held = {} if at is None else at
        free = [x for x in sampling.parameters if x not in held] if isinstance(held, Mapping) else []
        if len(free) != 1 or len(held) != len(sampling.parameters) - 1 or sampling.space.simplices:
            raise InputError(f"a plot follows one of {sampling.parameters}; hold any others with at={{symbol: number}}")
        self.x, self.held = free[0], {x: as_value(value, "at") for x, value in held.items()}
        self.sampling, self.unfinished = sampling.cut_short()
        self.outcomes = [outcome for outcome in self.sampling.outcomes if outcome not in self.unfinished]
        self.region = sampling.space.regions[self.x]
        self.limits = _span(self.region) if xlim is None else read_limits(xlim, "xlim")
        if xlim is not None:  # as typed: the double nearest 0.1 would shut out the point 1/10
            low, high = (as_value(end, "xlim", observed=True) for end in xlim)
            self.region &= Region.interval(low, high)
        self.points = flat(grid(self.region, self.limits, _POINTS))
        if not self.points or any(value.free_symbols for value in self.held.values()):
            raise InputError(f"`at` must hold numbers, and xlim must meet the space, where {sampling.space}")
        self.floats = [float(point) for point in self.points]
        sampling.point(self.held | {self.x: self.points[0]})

    def curve(self, outcomes: Iterable[Outcome], places: Iterable[Value]) -> Curve:
        """The chance of these outcomes at each place."""
        scores, found = dict.fromkeys(outcomes, ONE), []
        for place in places:
            point = {x: self.held.get(x, place) for x in self.sampling.parameters}
            with working():
                chance = self.sampling.weigh(scores, point)
                ball = chance.ball()
            found.append((place, float(ball if is_drawable(ball) else chance)))
        return found

    def coverage(self, rule: Callback) -> Curve:
        """Both sides of every jump are drawn, so no dip can fall between two points."""
        region_of = reader(rule, "rule", self.sampling.read_set)
        regions = {outcome: region_of(outcome) for outcome in progress(self.outcomes, "asking about each outcome")}
        found: Curve = []
        inside: set[Outcome] = set()
        for piece, entering, leaving in progress(stretches(regions, self.region), "drawing"):
            inside = inside.union(entering).difference(leaving)
            places = self._along(piece)
            same = found[-1:] if found and found[-1][0] is places[0] and not (entering or leaving) else []
            found += same + self.curve(inside, places[len(same) :])
        return found

    def _along(self, piece: Piece) -> list[Value]:
        if piece.is_point:
            return [piece.low]
        first, last = (bisect.bisect(self.floats, float(end)) for end in (piece.low, piece.high))
        return [piece.low, *self.points[first:last], piece.high]

    def draw(
        self,
        ax: display.Axes | None,
        given: Callback | Mapping[str, Callback],
        ylabel: str,
        curve_of: Callable[[Callback], Curve],
        level: Value | None,
        style: Style,
    ) -> display.Axes:
        named = given.items() if isinstance(given, Mapping) else [(None, given)]
        curves, ax = [(name, curve_of(each)) for name, each in named], ax or new_axes()
        dashes = DASHES if ylabel == "power" else DASHES[:1]  # power curves often coincide
        for (name, curve), dash in zip(curves, itertools.cycle(dashes)):
            label = None if name is None else str(name).replace("$", r"\$")
            self._draw_curve(ax, curve, styled(style, linestyle=dash, linewidth=1.2, label=label))
        if level is not None and (name := f"level {level:g}") not in ax.get_legend_handles_labels()[1]:
            ax.axhline(float(level), color="0.3", linestyle="dashed", linewidth=1, label=name)
        margin = (self.limits[1] - self.limits[0]) * 0.02
        where = "".join(f" at {typeset(x)} = {value:g}" for x, value in self.held.items())
        ax.set_xlim(self.limits[0] - margin, self.limits[1] + margin)
        ax.set(xlabel=typeset(self.x), ylabel=ylabel + where)
        if ax.get_legend_handles_labels()[0]:
            ax.legend(fontsize="small", frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=4)
        return ax

    def _draw_curve(self, ax: display.Axes, curve: Curve, style: Style) -> None:
        places, heights = zip(*curve)
        xs = [*map(float, places)]
        if all(piece.is_point for piece in self.region.pieces):
            dots = {"marker": "o", "markersize": 4 if len(xs) <= 120 else 1.5}
            ax.plot(xs, heights, **styled({**style, "linestyle": "none"}, **dots))
            return
        doubts = [doubt for _, doubt in self.curve(self.unfinished, places)] if self.unfinished else [0.0] * len(xs)
        gaps = {float(piece.high) for piece in self.region.pieces[:-1]}
        broken = []
        for x, height, doubt, following in zip(xs, heights, doubts, [*xs[1:], math.inf]):
            broken.append((x, height if doubt <= _UNSEEN else math.nan))
            if any(x <= gap < following for gap in gaps):
                broken.append((x, math.nan))  # lifts the pen
        (line,) = ax.plot(*zip(*broken), **style)
        if max(doubts) > _UNSEEN:
            tops = [height + doubt for height, doubt in zip(heights, doubts)]
            shown = ax.dataLim.frozen()  # the band may reach 0, and must not flatten the line
            ax.fill_between(xs, heights, tops, color=line.get_color(), alpha=0.2, lw=0, label="known only to lie here")
            if shown.height > 0:
                ax.dataLim.intervaly = shown.intervaly


def _span(domain: Region) -> Limits:
    low, high = float(domain.pieces[0].low), float(domain.pieces[-1].high)
    if math.isinf(high - low):
        raise InputError("the space is unbounded, so a plot needs xlim=(low, high)")
    return (low, high) if low < high else (low - 1, high + 1)


def plot_coverage(
    sampling: Sampling,
    rules: Callback | Mapping[str, Callback],
    ax: display.Axes | None = None,
    *,
    alpha: NumberLike | None = 0.05,
    at: Mapping[Symbol, NumberLike] | None = None,
    xlim: TypedLimits | None = None,
    **style: object,
) -> display.Axes:
    """The chance that the rule's set holds the parameter drawn. `alpha=None` omits the line at 1 - alpha."""
    line, level = _Section(sampling, at, xlim), None if alpha is None else 1 - as_probability(alpha, "alpha")
    return line.draw(ax, rules, "coverage", line.coverage, level, style)


def plot_power(
    sampling: Sampling,
    tests: Callback | Mapping[str, Callback],
    ax: display.Axes | None = None,
    *,
    hypothesis: HypothesisLike = None,
    alpha: NumberLike | None = 0.05,
    at: Mapping[Symbol, NumberLike] | None = None,
    xlim: TypedLimits | None = None,
    **style: object,
) -> display.Axes:
    """The chance of rejecting, with a line at alpha. `tests` and `hypothesis` are as in `Design.power`."""
    line, level = _Section(sampling, at, xlim), None if alpha is None else as_probability(alpha, "alpha", "[]")

    def power(test: Callback) -> Curve:
        rejects = rejection(sampling, test, hypothesis, alpha)
        rejecting = filter(rejects, progress(line.outcomes, "asking about each outcome"))
        return line.curve(rejecting, progress(line.points, "drawing"))

    ax = line.draw(ax, tests, "power", power, level, style)
    ax.set_ylim(-0.02, 1.02)
    return ax
