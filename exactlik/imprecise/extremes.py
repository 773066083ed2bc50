"""Upper and lower means over the imprecise beta posteriors. Direction 1 is upper and -1 is lower."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from flint import fmpq, fmpq_mat, fmpq_poly

from ..errors import Undecided
from ..expr.polynomial import polynomial_at, real_roots, strictly_between
from ..real import HALF, ONE, ZERO, Label, Value, maximum, minimum, working
from ..real.box import UNIT_EDGE, RationalEdge
from ..real.precision import at_most
from .corners import bound_at_corner
from .gambles import Event, FunctionGamble, Gamble, Posteriors
from .joint import JointEvent
from .one_peak import OnePeak
from .optimum import Optimum
from .reading import course_of

MAX_EXACT_DEGREE = 12
MONOTONE = Label.candidate(
    "the posteriors rise with the prior mean t, so the bound is their limit at t = {0}", is_clause=True
)
ONE_PEAK = Label.candidate(
    "the chance of an interval has one peak in the prior mean t, so it is least at t = 0 or t = 1", is_clause=True
)
ONE_TURN = Label.candidate(
    "g turns once, so its mean turns at most once in the prior mean t, and the bound is at t = 0 or t = 1",
    is_clause=True,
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
    if changes > 2:
        return searched_bound(event, [family], direction, [None])
    if (found := bound_at_corner(event, [family], direction, [None])) is not None:
        return found
    bottom, top = (ZERO, ONE) if direction > 0 else (-ONE, ZERO)
    return _optimum(OnePeak(event, family, direction, bottom, top))


def searched_bound(
    event: Event | JointEvent, families: Sequence[Posteriors], direction: int, held: Sequence[int | None]
) -> Value:
    """The upper or lower probability where no theorem names the prior. `held` fixes t on an axis."""
    if (found := bound_at_corner(event, families, direction, held)) is not None:
        return found
    box = tuple(UNIT_EDGE if t is None else RationalEdge(fmpq(t), fmpq(0)) for t in held)
    middle = [family.at(t) for family, (t, _) in zip(families, box)]
    with working(16):  # a chance near 1 hides how it varies, while its complement shows it
        likely = event.mean(middle).ball() > 0.75
    if likely:
        return 1 - _optimum(Optimum(event.complement(), families, -direction, box))
    return _optimum(Optimum(event, families, direction, box))


def mean_bound(g: FunctionGamble, family: Posteriors, direction: int) -> Value:
    """The upper or lower expectation of a function.

    By the argument for events, the mean of a monotone g is monotone in t, and that of a g with one peak has one peak.
    """
    course = None
    with suppress(Undecided), at_most(5):
        course = course_of(g.g, g.variables[0], ZERO, ONE)
    if course is not None and len(course.trends) < 2:
        found = _at_end(g, family, rising := direction * sum(course.trends))
        if g.may_barely_converge and not found.is_infinite():
            _require_finite_nearby(g, family, rising)
        return found
    _require_numbers(family)
    ends = [g.mean([family.at(t)]) for t in (ZERO, ONE)]
    is_bounded = course is not None and not any(value.is_infinite() for value in course.values)
    for end in () if is_bounded else ends:
        if end.is_infinite():
            if end.sign() != direction:
                raise Undecided("g is not monotone and its mean is infinite at an end of the range of priors")
            return end
    if g.g.has_symbols:
        raise Undecided("this bound has no formula in symbols; substitute numbers for those in g first")
    if course is not None and course.trends == [-direction, direction]:
        return best(direction, ends).named(ONE_TURN)
    if course is not None and course.trends == [direction, -direction]:
        heights = [direction * value for value in course.values]
        bottom, top = minimum([heights[0], heights[-1]]), maximum(heights)
        if not (bottom.is_infinite() and top.is_infinite()):
            return _optimum(OnePeak(g, family, direction, bottom, top))
    return _optimum(Optimum(g, [family], direction, (UNIT_EDGE,)))


def _require_finite_nearby(g: FunctionGamble, family: Posteriors, rising: int) -> None:
    """The limit posterior is not a member. Its mean is the limit of the members' means if one of those is finite."""
    steps = (fmpq(1, 2**k) for k in (1, 4, 10))
    if all(g.mean([family.at(1 - step if rising > 0 else step)]).is_infinite() for step in steps):
        raise Undecided("the mean of g is finite at an end of the range of priors, but infinite close to that end")


def _require_numbers(family: Posteriors) -> None:
    if any(number.free_symbols for number in family):
        raise Undecided("this bound has no formula in symbols; substitute numbers for the counts and s first")


def _optimum(search: Optimum) -> Value:
    """The search, unless the mean is a polynomial in t, whose optimum has a closed form."""
    family, *others = search.families
    if others:
        return search
    if (mean := _mean_as_polynomial(search.gamble, family)) is None:
        return search.named(SEARCHED, *family)
    places = [ZERO, *strictly_between(real_roots(mean.derivative()), ZERO, ONE), ONE]
    values = [polynomial_at(mean, t).named(AT_PRIOR, t) for t in places]
    return best(search.direction, values).named(SEARCHED, *family)


def _mean_as_polynomial(gamble: Gamble, family: Posteriors) -> fmpq_poly | None:
    """The mean of a polynomial is a polynomial in t of the same degree, so a few values fix it.

    Moment k is the product over j < k of (x + s t + j) / (x + y + s + j), whose denominator is free of t.
    """
    if gamble.degree is None or gamble.degree > MAX_EXACT_DEGREE or family.s.rational() is None:
        return None
    points = [fmpq(k + 1, gamble.degree + 2) for k in range(gamble.degree + 1)]
    means = fmpq_mat([[gamble.mean([family.at(t)]).rational()] for t in points])
    return fmpq_poly(fmpq_mat([[t**k for k in range(len(points))] for t in points]).solve(means).entries())
