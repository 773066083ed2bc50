"""Proved behaviour next to an infinite or singular end.

There interval arithmetic meets oo - oo and 0 * oo. An expansion writes a function, for all
X >= start, as a short sum of coefficient * gauge, where X is the variable or the
reciprocal of its distance to the end. That gives limits, signs and tail integrals.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction

import sympy
from flint import arb, fmpq

from ..errors import InputError, Undecided
from ..expr.algebra import derivative, evaluate
from ..expr.nodes import FunctionOfTwo, Node, Var, call
from ..expr.program import INTERVALS, Arithmetic, program
from ..real import INFINITY, MINUS_INFINITY, ONE, ZERO, Exact, Value
from ..real.arithmetic import is_exactly
from ..real.balls import INFINITE, dyadic, simplest_in
from ..real.functions import Function
from ..real.identities import provably_equal
from ..real.interval import EVERYTHING, FROM_ONE, NOTHING_BUT_ZERO, UNIT_INTERVAL, Interval
from .asymptotic_scale import LOG, STEADY, AsymptoticScale, Power, to_ball

Coefficient = Value | Interval  # a Value is exact; an Interval holds a bounded unknown function of X
Term = tuple[AsymptoticScale, Coefficient]
_T = sympy.Dummy("t")


@functools.cmp_to_key
def _fastest_first(a: Term, b: Term) -> int:
    return b[0].over(a[0]).trend


def _interval(coefficient: Coefficient) -> Interval:
    return coefficient if isinstance(coefficient, Interval) else Interval(coefficient.ball())


def _plus(a: Coefficient, b: Coefficient) -> Coefficient:
    if isinstance(a, Interval) or isinstance(b, Interval):
        return _interval(a) + _interval(b)
    both = a + b
    cancels = type(both) is not Exact and both.ball().contains(0) and provably_equal(a, -b)
    return ZERO if cancels else both


def _times(a: Coefficient, b: Coefficient) -> Coefficient:
    return _interval(a) * _interval(b) if isinstance(a, Interval) or isinstance(b, Interval) else a * b


def _plain(coefficient: Coefficient) -> Coefficient:
    """A fraction in disguise, such as sqrt(2)**2 or cos(pi/2), as that fraction."""
    if isinstance(coefficient, Interval | Exact) or (guess := simplest_in(coefficient.ball())) is None:
        return coefficient
    return Exact(guess) if provably_equal(coefficient, Exact(guess)) else coefficient


def _power(number: fmpq) -> Power:
    return int(number.p) if number.q == 1 else Fraction(int(number.p), int(number.q))


def _exact(power: Power) -> Value:
    return Exact(fmpq(power.numerator, power.denominator))


class Neighbourhood(Arithmetic):
    """The range X >= start, as an arithmetic for programs. `order` is the length of Taylor expansions."""

    def __init__(self, start: arb, order: int = 1) -> None:
        self.start, self.order = start, order
        self.range_of = functools.cache(lambda gauge: gauge.interval(start))

    def approach(self, end: Value, side: int) -> Expansion:
        """The variable near an end: above it if side is 1, below it if side is -1."""
        if end.is_infinite():
            return self.expansion([(AsymptoticScale(power=1), Exact(-side))])
        return self.expansion([(STEADY, end), (AsymptoticScale(power=-1), Exact(side))])

    def expansion(self, terms: Iterable[Term]) -> Expansion:
        merged: dict[AsymptoticScale, Coefficient] = {}
        for gauge, coefficient in terms:
            merged[gauge] = _plus(merged[gauge], coefficient) if gauge in merged else coefficient
        kept = [term for term in merged.items() if type(term[1]) is Interval or not is_exactly(term[1], 0)]  # type: ignore[arg-type]
        if len(kept) > 1:
            kept.sort(key=_fastest_first)
        if len(kept) > (most := self.order + 4):
            kept[most - 1 :] = [(kept[most - 1][0], self.in_units_of_first(kept[most - 1 :]))]
        return Expansion(kept, self)

    def in_units_of_first(self, terms: list[Term]) -> Interval:
        unit = terms[0][0]
        return sum((_interval(c) * self.range_of(gauge.over(unit)) for gauge, c in terms[1:]), _interval(terms[0][1]))

    def constant(self, value: Coefficient) -> Expansion:
        return self.expansion([(STEADY, value)])

    def integer_power(self, exponent: int) -> Callable[[Expansion], Expansion]:
        return (lambda u: u.square()) if exponent == 2 else self.real_power(Exact(exponent))

    def real_power(self, exponent: Value) -> Callable[[Expansion], Expansion]:
        return lambda u: u.power(exponent)

    def function(self, function: Function) -> Callable[[Expansion], Expansion]:
        return lambda u: u.under(function)

    def binary(self, function: FunctionOfTwo) -> Callable[[Expansion, Expansion], Expansion]:
        return function.on_expansion


class Expansion:
    def __init__(self, terms: list[Term], neighbourhood: Neighbourhood) -> None:
        self.terms, self.neighbourhood = terms, neighbourhood

    def __add__(self, other: Expansion) -> Expansion:
        return self.neighbourhood.expansion(self.terms + other.terms)

    def __sub__(self, other: Expansion) -> Expansion:
        return self + other.scaled(-ONE)

    def __mul__(self, other: Expansion) -> Expansion:
        return self.neighbourhood.expansion([(g.times(h), _times(a, b)) for g, a in self.terms for h, b in other.terms])

    def __truediv__(self, other: Expansion) -> Expansion:
        return self * other.power(-ONE)

    def scaled(self, coefficient: Coefficient, gauge: AsymptoticScale = STEADY) -> Expansion:
        return Expansion([(g.times(gauge), _times(coefficient, c)) for g, c in self.terms], self.neighbourhood)

    def shifted(self, constant: Coefficient) -> Expansion:
        return self + self.neighbourhood.constant(constant)

    @property
    def gauge(self) -> AsymptoticScale:
        return self.terms[0][0] if self.terms else STEADY

    @property
    def order(self) -> int:
        return self.neighbourhood.order

    @property
    def direction(self) -> int:
        """1 or -1 if the function is proved to head for that infinity."""
        return self.amplitude().sign if self.gauge.trend > 0 else 0

    @property
    def tends_to_zero(self) -> bool:
        """Whether its scale does. Its amplitude may yet be unbounded."""
        return self.gauge.trend < 0

    def under(self, function: Function) -> Expansion:
        return function.on_expansion(self) or self.by_taylor(function)

    def by_taylor(self, function: Function) -> Expansion:
        return self.through(call(function, Var(_T)))

    def amplitude(self) -> Interval:
        """The range of the function divided by its leading gauge."""
        return self.neighbourhood.in_units_of_first(self.terms) if self.terms else NOTHING_BUT_ZERO

    def interval(self) -> Interval:
        termwise = sum((_interval(c) * self.neighbourhood.range_of(gauge) for gauge, c in self.terms), NOTHING_BUT_ZERO)
        return termwise & (self.amplitude() * self.neighbourhood.range_of(self.gauge))

    def weak_sign(self) -> int:
        """1 if the function is never negative in the neighbourhood, -1 if never positive, otherwise 0."""
        amplitude = self.amplitude()
        return 1 if amplitude.low >= 0 else -1 if amplitude.high <= 0 else 0

    def limit(self) -> Value | None:
        if not self.terms:
            return ZERO
        (gauge, leading), amplitude = self.terms[0], self.amplitude()
        if gauge.trend > 0:
            return {1: INFINITY, -1: MINUS_INFINITY, 0: None}[amplitude.sign]
        if not amplitude.is_bounded:
            return None
        return ZERO if gauge.trend < 0 else leading if isinstance(leading, Value) else None

    def integral(self) -> Interval:
        """The integral with respect to X over the neighbourhood; `low` is infinite if that is proved to diverge."""
        gauge, amplitude, start = self.gauge, self.amplitude(), self.neighbourhood.start
        if not self.terms:
            return NOTHING_BUT_ZERO
        if gauge.times(AsymptoticScale(power=1, logs=1)).trend >= 0:  # no faster decay than 1/(X log X)
            return Interval(INFINITE) if amplitude.sign > 0 else EVERYTHING
        if not gauge.exponentials and gauge.power == -1:
            return amplitude * Interval(start.log() ** to_ball(gauge.logs + 1) / to_ball(-1 - gauge.logs))
        # Compare with a power of X, whose integral is known.
        decay = -2 if gauge.exponentials else Fraction(gauge.power - 1, 2) if gauge.logs else gauge.power
        area = Interval(start ** to_ball(decay + 1) / to_ball(-1 - decay))
        return amplitude * self.neighbourhood.range_of(gauge.over(AsymptoticScale(power=decay))) * area

    def firm(self) -> Expansion:
        """A leading term that may vanish hides that the rest is positive; count it as a factor of 1 or more."""
        if len(self.terms) > 1 and _interval(self.terms[0][1]).low.is_zero():
            rest = Expansion(self.terms[1:], self.neighbourhood).firm()
            if rest.amplitude().sign > 0:
                return Expansion([(rest.gauge, rest.amplitude() * FROM_ONE)], self.neighbourhood)
        return self

    def square(self) -> Expansion:
        return self * self if all(type(c) is not Interval for _, c in self.terms) else self.power(Exact(2))

    def power(self, exponent: Value) -> Expansion:
        if not self.terms:
            return self if exponent > 0 else self.neighbourhood.constant(EVERYTHING)
        if (firm := self.firm()) is not self and exponent < 0:
            return firm.power(exponent)
        if type(exponent) is not Exact:
            return self.log().scaled(exponent).exp()
        bounded = self.scaled(ONE, self.gauge.raised(-1))
        return bounded.through(Var(_T) ** exponent).scaled(ONE, self.gauge.raised(_power(exponent.number)))

    def log(self, absolute: bool = False) -> Expansion:
        if not self.terms:
            return self.neighbourhood.constant(EVERYTHING)
        if (firm := self.firm()) is not self:
            return firm.log()
        if not (amplitude := self.amplitude()).sign and (interval := self.interval()).sign:
            return self.neighbourhood.constant(abs(interval).log())
        terms: list[Term] = []
        for rate, a in self.gauge.logarithm():
            if rate >= LOG:
                terms.append((AsymptoticScale((), *rate), _exact(a)))
            else:  # log(log(X)) is concave in log(X), so it lies below its tangent
                first, weight = self.neighbourhood.start.log(), Interval(to_ball(a))
                terms += [
                    (STEADY, weight * Interval(first.log())),
                    (AsymptoticScale(logs=1), weight * Interval(arb(0), 1 / first)),
                ]
        bounded = self.scaled(-ONE if absolute and amplitude.sign < 0 else ONE, self.gauge.raised(-1))
        return self.neighbourhood.expansion(terms) + bounded.through(call("logabs" if absolute else "log", Var(_T)))

    def exp(self) -> Expansion:
        """Unbounded terms move into the gauge; an inexact one keeps only the bound that matters."""
        bounded = Expansion([term for term in self.terms if term[0].trend <= 0], self.neighbourhood)
        result = bounded.through(call("exp", Var(_T)))
        explodes = self.amplitude().sign > 0
        # A power of X stands in for an exponential. It must grow, since the rates in an AsymptoticScale do.
        fastest = max([0, *[gauge.power for gauge, _ in self.terms if not gauge.exponentials]])
        for gauge, coefficient in self.terms[: len(self.terms) - len(bounded.terms)]:
            if gauge.exponentials or gauge.logs < 0 or (gauge.power, gauge.logs) < LOG:
                simpler = (
                    AsymptoticScale(power=math.floor(fastest) + 2)
                    if gauge.exponentials
                    else AsymptoticScale((), gauge.power, 1)
                )
                gauge, coefficient = simpler, _interval(coefficient) * self.neighbourhood.range_of(gauge.over(simpler))
            slack: Coefficient = ONE
            if type(coefficient := _plain(coefficient)) is Exact:
                rate = _power(coefficient.number)
            elif (bound := _short_bound(_interval(coefficient), explodes)).is_finite():
                rate, slack = _power(dyadic(bound)), FROM_ONE if explodes else UNIT_INTERVAL
            else:
                return self.neighbourhood.constant(self.interval().exp())
            of = (gauge.power, gauge.logs)
            result = result.scaled(
                slack, AsymptoticScale(power=rate) if of == LOG or not rate else AsymptoticScale(((of, rate),))
            )
        return result

    def through(self, outer: Node) -> Expansion:
        """outer(self) by Taylor's theorem around the limit, or else just its range.

        Lagrange's remainder takes the last derivative somewhere between the limit and the function's value, and
        `hull` holds both. The series is used only if that derivative is bounded on the hull.
        """
        reach = self.interval()
        centre = self.limit() if self.gauge.trend <= 0 else None
        if centre is not None:
            hull, step = reach | _interval(centre), self.shifted(-centre)
            slopes = [outer]
            for _ in range(self.neighbourhood.order):
                slopes.append(derivative(slopes[-1], _T))
            (last,) = program((slopes[-1],), (_T,)).run(INTERVALS, hull)
            with suppress(InputError, Undecided):
                if last.is_bounded:
                    result = self.neighbourhood.constant(last)
                    for k in reversed(range(self.neighbourhood.order)):
                        slope = evaluate(slopes[k], {_T: centre})
                        result = (result * step).scaled(Exact(fmpq(1, k + 1)))
                        result = result.shifted(_plain(slope) if slope.ball().contains(0) else slope)
                    return result
        return self.neighbourhood.constant(program((outer,), (_T,)).run(INTERVALS, reach)[0])


def _short_bound(interval: Interval, downward: bool) -> arb:
    """A lower or an upper bound that is short as a fraction, or else infinite."""
    bound, limit = interval.low if downward else interval.high, arb(2) ** 400
    if abs(bound) > limit:
        return (limit if (bound > 0) == downward else INFINITE) * bound.sgn()
    return bound if abs(bound) > 1 / limit else arb(0) if (bound > 0) == downward else bound.sgn() / limit
