"""`Sampling`: what each kind of sampling model supplies to a `Design`."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Mapping

import sympy
from sympy import Symbol

from ..errors import InputError, Undecided
from ..expr.algebra import evaluate
from ..hints import HypothesisLike, PointLike
from ..imprecise.reading import region_of
from ..likelihood.likelihood import Likelihood
from ..real import ONE, ZERO, Exact, Label, Piece, Region, Value, working
from ..real.comparison import order_if_known
from ..real.provisos import Checked
from ..spaces.space import Hypothesis, Point, Space
from ..spaces.symbolic_points import with_checks
from ..spaces.worst import Peak
from .callbacks import Answer, Outcome, progress, read_region

Event = Callable[[Outcome], bool]
Limits = tuple[Value, Value] | None  # of a score
CHANCES = (ZERO, ONE)
CONDITION = Label("P(B)", r"P_\theta(B)", "The chance of the condition")


class Sampling:
    """The outcomes of an experiment, and the chance of each at each point of a space."""

    space: Space
    description: str
    interior: HypothesisLike = (
        None  # where a subset's chance must be positive for it to be relevant; None is everywhere
    )

    @property
    def outcomes(self) -> list[Outcome]:
        raise NotImplementedError

    @property
    def is_finite(self) -> bool:
        """Whether all the outcomes can be listed."""
        return True

    def some_outcomes(self) -> list[Outcome]:
        """All the outcomes, or the earliest where there is no end to them."""
        return self.outcomes

    def cut_short(self) -> tuple[Sampling, set[Outcome]]:
        """A design with finitely many outcomes, and those of them at which this one would have gone on."""
        return self, set()

    def likelihood(self, outcome: Outcome) -> Likelihood:
        raise NotImplementedError

    def weigh(self, scores: Mapping[Outcome, Value], point: Point) -> Value:
        """The sum of each score times the chance of its outcome."""
        raise NotImplementedError

    def event_peak(self, event: Event, over: Hypothesis, given: Event | None = None) -> Peak:
        """The supremum of an event's chance."""
        raise NotImplementedError

    def region_peak(self, region_of: Callable[[Outcome], Region], over: Region, given: Event | None) -> Peak:
        """The supremum of the chance that the outcome's region holds the one parameter."""
        raise NotImplementedError

    def mean(self, score: Callable[[Outcome], Value], point: Point, limits: Limits = CHANCES) -> Value:
        """The expectation of a score. A design with no maximum needs `limits` on it."""
        return self.weigh({outcome: score(outcome) for outcome in self.each_outcome()}, point)

    def mean_size(self, point: Point) -> Value:
        raise InputError("this design is not made of trials; give expectation() your own measure of size")

    def chance(self, event: Event, point: Point, given: Event | None = None) -> Value:
        if given is None:
            return self.mean(lambda outcome: ONE if event(outcome) else ZERO, point)
        condition = self.chance(given, point).named(CONDITION)
        if condition.free_symbols:  # the quotient may cancel its zeros
            condition = Checked(condition, _require_possible)
        else:
            _require_possible(condition)
        return self.chance(lambda outcome: given(outcome) and event(outcome), point) / condition

    def each_outcome(self) -> Iterable[Outcome]:
        return progress(self.outcomes, "asking about each outcome")

    def outcomes_given(self, given: Event | None) -> list[Outcome]:
        if not (kept := self.outcomes if given is None else [*filter(given, self.each_outcome())]):
            raise InputError("the condition holds at no outcome")
        return kept

    def read_set(self, answer: Answer) -> Region:
        """What a rule returned, as a set of values of one parameter."""
        return read_region(answer, self.space.size is not None)

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        return self.space.parameters

    def point(self, at: PointLike) -> Point:
        """A checked point of the space. Its coordinates may be symbols."""
        point = self.space.read_point(at, "at")
        outside = (
            order_if_known(point[x], region.pieces[0].low) == -1
            or order_if_known(point[x], region.pieces[-1].high) == 1
            for x, region in self.space.regions.items()
        )
        if any(outside) or not self.space.holds(point):
            raise InputError(f"at={at} is outside the design's space, where {self.space}")
        return with_checks(self.space, point)

    def grid(self, count: int) -> list[Point]:
        """Every point of a finite space; otherwise up to `count` values inside each parameter's range."""
        axes = [
            [value for piece in region.pieces for value in _spread(piece, count)]
            for region in self.space.regions.values()
        ]
        points = (dict(zip(self.parameters, values)) for values in itertools.product(*axes))
        if not self.space.simplices:
            return list(points)
        return [self._scaled(point) for point in points]

    def _scaled(self, point: Point) -> Point:
        sums = {x: sum(point[y] for y in group) for group in self.space.simplices for x in group}
        return {x: value / sums.get(x, 1) for x, value in point.items()}

    def hypothesis(self, A: HypothesisLike) -> Hypothesis:
        """A checked hypothesis. With one parameter it may use any one symbol for it."""
        if isinstance(A, sympy.Basic) and len(self.parameters) == len(A.free_symbols) == 1:
            A = A.xreplace(dict.fromkeys(A.free_symbols, self.parameters[0]))
        return self.space.hypothesis(A)

    def region(self, A: HypothesisLike) -> Region:
        """The values of the only parameter that a hypothesis allows."""
        if len(self.parameters) > 1:
            raise Undecided("a worst case of coverage is proved only for one parameter; use coverage(rule, at)")
        with working():
            return region_of(self.space, self.hypothesis(A))

    def allowed(self, A: Hypothesis, points: Iterable[Point]) -> list[Point]:
        """Those of the points that lie in the space and in the hypothesis."""
        with working():
            limits, indicator = self.space.subset(A)
            return [
                point
                for point in points
                if all(point[x] in region for x, region in limits.items())
                and (self.space.size is not None or self.space.holds(point))
                and evaluate(indicator, point).sign() > 0
            ]


def _require_possible(condition: Value) -> None:
    if condition.sign() == 0:
        raise InputError("`given` has chance 0 there, so the conditional chance is undefined")


def refuse_condition(given: Event | None) -> None:
    """Where the condition's chance is 0, a ratio in several parameters has a different limit along each path."""
    if given is not None:
        raise Undecided("a conditional worst case is proved only for one parameter; use chance(event, at, given)")


def _spread(piece: Piece, count: int) -> list[Value]:
    if piece.is_point:
        return [piece.low]
    shares = [Exact(k) / (count + 1) for k in range(1, count + 1)]
    if not (piece.low.is_infinite() or piece.high.is_infinite()):
        return [piece.low + share * (piece.high - piece.low) for share in shares]
    odds = [share / (1 - share) for share in shares]
    if piece.low.is_infinite():
        return [r - 1 / r if piece.high.is_infinite() else piece.high - 1 / r for r in odds]
    return [piece.low + r for r in odds]
