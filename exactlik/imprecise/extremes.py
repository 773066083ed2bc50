"""Upper and lower means over the imprecise beta posteriors. Direction 1 is upper and -1 is lower."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from contextlib import suppress

from flint import arb, fmpq, fmpq_mat, fmpq_poly

from ..errors import Undecided
from ..expr.polynomial import polynomial_at, real_roots, strictly_between
from ..real import HALF, ONE, ZERO, Label, Value, maximum, minimum, spend, working
from ..real.box import UNIT_EDGE, RationalBox, RationalEdge
from ..real.precision import at_most
from .corners import bound_at_corner
from .gambles import Event, FunctionGamble, Gamble, Posteriors
from .joint import JointEvent
from .optimum import Optimum
from .reading import course_of

MAX_EXACT_DEGREE = 12
MONOTONE = Label.candidate(
    "the posteriors rise with the prior mean t, so the bound is their limit at t = {0}", is_clause=True
)
ONE_PEAK = Label.candidate(
    "the chance of an interval has one peak in the prior mean t, so it is least at t = 0 or t = 1", is_clause=True
)
BALANCED = Label.candidate(
    "the chance of a central interval peaks where the posterior is most symmetric, at t = {0}", is_clause=True
)
AT_PRIOR = Label.candidate("the value at t = {0}")
SEARCHED = Label.candidate("the optimum over 0 < t < 1 under Beta({0} + s t, {1} + s (1 - t)), with s = {2}")


def best(direction: int, values: Iterable[Value]) -> Value:
    """The largest value, or with direction -1 the least."""
    return maximum(values) if direction > 0 else minimum(values)


def _at_end(gamble: Gamble, family: Posteriors, rising: int) -> Value:
    t = ONE if rising > 0 else ZERO
    return gamble.mean([family.at(t)]).named(MONOTONE, t)


def event_bound(event: Event, family: Posteriors, direction: int) -> Value:
    """The upper or lower probability of an event.

    The posterior density is a fixed function times exp(t s logit(theta)), up to a constant. That kernel is totally
    positive, so it diminishes variation: as t rises, the chance of an event minus any constant changes sign no more
    often than the event's indicator minus that constant does, and if as often then in the same order. Hence:

    - the chance of a tail is monotone in t, and both bounds are limits at t = 0 or 1;
    - that of an interval rises and then falls, so it is least at an end (and its complement's is greatest there);
    - for an interval centred on 1/2, swapping the shapes leaves the chance as it is, so it peaks where they are equal.
    """
    from_zero, to_one = event.reaches(ZERO), event.reaches(ONE)
    changes = 2 * len(event.runs) - [from_zero, to_one].count(True)  # of the indicator, inside (0, 1)
    if changes == 0:
        return ONE if event.runs else ZERO
    if changes == 1:
        return _at_end(event, family, direction if to_one else -direction)
    if changes == 2 and (direction > 0) == from_zero:
        return best(direction, [event.mean([family.at(t)]) for t in (ZERO, ONE)]).named(ONE_PEAK)
    if changes == 2 and (event.complement() if from_zero else event).is_symmetric():
        t = HALF + (family.y - family.x) / (2 * family.s)
        t = ZERO if t <= 0 else ONE if t >= 1 else t
        return event.mean([family.at(t)]).named(BALANCED, t)
    _require_numbers(family)
    return searched_bound(event, [family], direction, [None], one_peak=changes == 2)


def searched_bound(
    event: Event | JointEvent,
    families: Sequence[Posteriors],
    direction: int,
    held: Sequence[int | None],
    one_peak: bool = False,
) -> Value:
    """The upper or lower probability where no theorem names the prior. `held` fixes t on an axis."""
    if (found := bound_at_corner(event, families, direction, held)) is not None:
        return found
    box = tuple(UNIT_EDGE if t is None else RationalEdge(fmpq(t), fmpq(0)) for t in held)
    if one_peak:
        box = (_around_the_peak(event, families[0], direction),)
    middle = [family.at(t) for family, (t, _) in zip(families, box)]
    with working(16):  # a chance near 1 hides how it varies, while its complement shows it
        likely = event.mean(middle).ball() > 0.75
    if likely:
        return 1 - _optimum(event.complement(), families, -direction, box)
    return _optimum(event, families, direction, box)


def _around_the_peak(event: Event | JointEvent, family: Posteriors, direction: int) -> RationalEdge:
    """The centre and half-width of a range of t that holds the only peak. A large s makes that peak sharp.

    With one peak, it lies on the side of any point that is proved higher than the centre, and between any two
    that are proved lower. Either way the range halves; where the balls prove neither, it stays.
    """

    @functools.cache
    def odds(t: fmpq) -> arb:
        """The odds, which keep their relative accuracy where the chance is near 0 or 1."""
        return direction * (event.mean([family.at(t)]) / event.complement().mean([family.at(t)])).ball()

    t, half = UNIT_EDGE
    with working(48):
        while family.s.ball() * half > 2:
            spend()
            higher = [u for u in (t - half / 2, t + half / 2) if not odds(u) < odds(t)]
            if higher and not odds(higher[0]) > odds(t):
                break
            t, half = higher[0] if higher else t, half / 2
    return RationalEdge(t, half)


def mean_bound(g: FunctionGamble, family: Posteriors, direction: int) -> Value:
    """The upper or lower expectation of a function.

    The posteriors have a monotone likelihood ratio in t, so the mean of a monotone g is monotone in t.
    """
    trends = {-1, 1}
    with suppress(Undecided), at_most(5):
        trends = set.union(*course_of(g.g, g.variables[0], ZERO, ONE)) - {0}
    if len(trends) < 2:
        found = _at_end(g, family, rising := direction * sum(trends))
        if g.may_barely_converge and not found.is_infinite():
            _require_finite_nearby(g, family, rising)
        return found
    _require_numbers(family)
    for end in (g.mean([family.at(t)]) for t in (ZERO, ONE)):
        if end.is_infinite():
            if end.sign() != direction:
                raise Undecided("g is not monotone and its mean is infinite at an end of the range of priors")
            return end
    if g.g.has_symbols:
        raise Undecided("this bound has no formula in symbols; substitute numbers for those in g first")
    return _optimum(g, [family], direction, (UNIT_EDGE,))


def _require_finite_nearby(g: FunctionGamble, family: Posteriors, rising: int) -> None:
    """The limit posterior is not a member. Its mean is the limit of the members' means if one of those is finite."""
    steps = (fmpq(1, 2**k) for k in (1, 4, 10))
    if all(g.mean([family.at(1 - step if rising > 0 else step)]).is_infinite() for step in steps):
        raise Undecided("the mean of g is finite at an end of the range of priors, but infinite close to that end")


def _require_numbers(family: Posteriors) -> None:
    if any(number.free_symbols for number in family):
        raise Undecided("this bound has no formula in symbols; substitute numbers for the counts and s first")


def _optimum(gamble: Gamble, families: Sequence[Posteriors], direction: int, box: RationalBox) -> Value:
    if len(families) > 1:
        return Optimum(gamble, families, direction, box)
    mean = _mean_as_polynomial(gamble, family := families[0])
    if mean is None:
        return Optimum(gamble, families, direction, box).named(SEARCHED, *family)
    places = [ZERO, *strictly_between(real_roots(mean.derivative()), ZERO, ONE), ONE]
    return best(direction, [polynomial_at(mean, t).named(AT_PRIOR, t) for t in places]).named(SEARCHED, *family)


def _mean_as_polynomial(gamble: Gamble, family: Posteriors) -> fmpq_poly | None:
    """The mean of a polynomial is a polynomial in t of the same degree, so a few values fix it.

    Moment k is the product over j < k of (x + s t + j) / (x + y + s + j), whose denominator is free of t.
    """
    if gamble.degree is None or gamble.degree > MAX_EXACT_DEGREE or family.s.rational() is None:
        return None
    points = [fmpq(k + 1, gamble.degree + 2) for k in range(gamble.degree + 1)]
    means = fmpq_mat([[gamble.mean([family.at(t)]).rational()] for t in points])
    return fmpq_poly(fmpq_mat([[t**k for k in range(len(points))] for t in points]).solve(means).entries())
