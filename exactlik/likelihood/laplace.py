"""A long Laplace sample with an unknown centre, whose likelihood has a kink at every observation.

The density and the survival function are log-concave, so log L is concave in the centre, and with an unknown scale in
(centre / scale, 1 / scale). So the profile of the centre rises strictly to its supremum, and falls strictly from it.
Bisection among the kinks then finds the few between which an answer lies, and the general route solves the rest.
"""

from __future__ import annotations

import bisect
import functools
import operator
from collections.abc import Sequence

from flint import arb
from sympy import Symbol

from ..distributions.families import FAMILIES
from ..distributions.long_samples import LongSample
from ..enclosure.column import Column
from ..expr.domain import hull
from ..expr.nodes import ONE_NODE, Node, Var
from ..expr.pointwise import on_balls
from ..real import ZERO, Exact, Piece, Region, Value, maximum, working
from ..real.box import Ranges
from ..spaces.boxes import boxes, narrowed
from ..spaces.space import WHOLE_SPACE, Hypothesis, Point, Space, Subset
from ..spaces.witness import Source
from ..special.integer_search import first_true
from .function import LikelihoodFunction

_WINDOWS = 40  # that the points of a picture share


class LaplaceSample(LikelihoodFunction):
    """The scale is a positive constant, or else a second parameter; and then no observation is censored."""

    _doubt = None  # L is a product of densities and chances
    is_symbolic = False

    def __init__(self, seen: Column, unseen: Column | None, centre: Symbol, scale: Node, space: Space) -> None:
        self._start(space, (), False)
        self.seen, self.unseen, self.centre, self.scale = seen, unseen, centre, scale
        self.kinks = seen.numbers if unseen is None else sorted({*seen.numbers, *unseen.numbers})

    def formula_on(self, box: Ranges) -> Node:
        """L on a box. It has a branch only for each kink in there."""
        laplace, parameters = FAMILIES["Laplace"], (Var(self.centre), self.scale)
        formula = laplace.joint(LongSample.of(self.seen, box), *parameters)
        if self.unseen is None:
            return formula
        return formula * LongSample.of(self.unseen, box).product(lambda x: laplace.survival(x, *parameters))

    @functools.cached_property
    def _formula(self) -> Node:  # type: ignore[override]
        with working():
            return self.formula_on(hull(self.space.regions))

    @property
    def _in_derivations(self) -> object:
        return f"the likelihood {self.text()}"

    def text(self, latex: bool = False) -> str:
        size = self.seen.count + (0 if self.unseen is None else self.unseen.count)
        words = f"of a Laplace sample of {size} observations"
        return rf"\text{{the likelihood {words}}}" if latex else words

    @functools.cached_property
    def _whole(self) -> _Profile:
        return _Profile(self, hull(self.space.regions))

    def value_at(self, point: Point) -> Value:
        if (at := point[self.centre]).free_symbols:
            return super().value_at(point)
        with working():
            return self._whole.on(Piece(at, at)).value_at(point)

    def enclosures_at(self, points: Sequence[Point]) -> list[arb] | None:
        order = sorted(range(len(points)), key=lambda i: points[i][self.centre])
        found, step = dict[int, arb](), len(points) // _WINDOWS + 1
        for group in (order[start : start + step] for start in range(0, len(order), step)):
            window = Piece(points[group[0]][self.centre], points[group[-1]][self.centre])
            formula = on_balls(self.formula_on(self._whole.box | {self.centre: window}), self.parameters)
            found |= {i: formula([points[i][x].ball() for x in self.parameters]) for i in group}
        return [found[i] for i in range(len(points))]

    def supremum(self, over: Subset | Hypothesis) -> Value:
        if isinstance(over, Hypothesis) and over.is_symbolic:
            return super().supremum(over)
        with working():
            subset = self.space.subset(over) if isinstance(over, Hypothesis) else over
            if subset.indicator is not ONE_NODE:
                return super().supremum(over)
            if not subset.limits:
                return self._whole.highest
            found = [_Profile(self, box).highest for box in boxes(narrowed(self.space.regions, subset.limits))]
            return ZERO if not found else found[0] if len(found) == 1 else maximum(found)

    def maximisers(self) -> list[dict[Symbol, Piece]]:
        return self._whole.summit.maximisers()

    def level_set(self, level: Value, strict: bool, of: Node | None = None, of_source: Source = ()) -> Region:
        if level.free_symbols or (of is not None and of.has_symbols) or not level > 0:
            return super().level_set(level, strict, of, of_source)
        if of is not None and self.centre not in of.variables:  # the best centre is the same at every scale
            return self._whole.summit.level_set(level, strict, of, of_source)
        centres = self._whole.above(level, strict)
        if of is None or of == Var(self.centre) or not centres:
            return centres
        return self._whole.on(self._whole.around(centres.pieces[0])).level_set(level, strict, of, of_source)


class _Profile:
    """The supremum of L on a box, as a function of the centre. The kinks inside its range are numbered from 0."""

    def __init__(self, sample: LaplaceSample, box: Ranges) -> None:
        self.sample, self.box, self.range = sample, box, box[sample.centre]
        self.first = bisect.bisect_right(sample.kinks, self.range.low, key=Exact)
        self.count = max(0, bisect.bisect_left(sample.kinks, self.range.high, key=Exact) - self.first)
        self.heights: dict[int, Value] = {}

    def on(self, centres: Piece) -> LikelihoodFunction:
        box = self.box | {self.sample.centre: centres}
        found = LikelihoodFunction._of(self.sample.formula_on(box), Space({x: Region([p]) for x, p in box.items()}))
        found._doubt = None
        return found

    def between(self, start: int, end: int) -> Piece:
        """From one kink to another. A number that is out of range stands for that end of the range."""
        (low, high, low_open, high_open), kinks = self.range, self.sample.kinks
        if start >= 0:
            low, low_open = Exact(kinks[self.first + start]), False
        if end < self.count:
            high, high_open = low if end == start else Exact(kinks[self.first + end]), False
        return Piece(low, high, low_open, high_open)

    def around(self, centres: Piece) -> Piece:
        """The least stretch between kinks that holds a piece well inside."""
        start = bisect.bisect_left(self.sample.kinks, centres.low, key=Exact) - 1
        end = bisect.bisect_right(self.sample.kinks, centres.high, key=Exact)
        return self.between(start - self.first, end - self.first)

    def height(self, k: int) -> Value:
        if k not in self.heights:
            self.heights[k] = self.on(self.between(k, k)).supremum(WHOLE_SPACE)
        return self.heights[k]

    @functools.cached_property
    def peak(self) -> int:
        """The first of the highest kinks."""
        seen = self.sample.seen
        below = seen.running_sums(0)
        median = seen.numbers[bisect.bisect_left(below, below[-1] / 2) - 1]
        guess = bisect.bisect_left(self.sample.kinks, median) - self.first
        return first_true(lambda k: self.height(k) >= self.height(k + 1), 0, max(0, self.count - 1), guess)

    @functools.cached_property
    def summit(self) -> LikelihoodFunction:
        """L where it is highest. The slope changes at each kink, or bends after it, so no flat stretch crosses one."""
        return self.on(self.between(self.peak - 1, self.peak + 1))

    @functools.cached_property
    def highest(self) -> Value:
        return self.summit.supremum(WHOLE_SPACE)

    def above(self, level: Value, strict: bool) -> Region:
        """The centres at which the profile passes a positive level."""
        centre = Var(self.sample.centre)
        if not self.count or not self.height(self.peak) > level:
            return self.summit.level_set(level, strict, centre)
        first = first_true(lambda k: self.height(k) > level, 0, self.peak)
        beyond = first_true(lambda k: not self.height(k) > level, self.peak, self.count, 2 * self.peak - first)
        ends = [self.on(self.between(k - 1, k)).level_set(level, strict, centre) for k in (first, beyond)]
        return functools.reduce(operator.or_, ends, Region([self.between(first, beyond - 1)]))
