"""An integral as a function of its limit: the inner integral of a nested one, or an incomplete gamma."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator

import sympy
from flint import acb, arb
from sympy import Symbol

from ..enclosure.asymptotic import Expansion
from ..enclosure.taylor import range_enclosure
from ..errors import InputError
from ..expr.algebra import rebuild, substitute
from ..expr.nodes import ONE_NODE, ZERO_NODE, Const, Node, Opaque, Var, add, branch, call, constants_in, walk
from ..expr.program import BALLS, INTERVALS, program
from ..expr.to_sympy import expression_of
from ..real import INFINITY, ONE, ZERO, Value, working
from ..real.arithmetic import as_integer
from ..real.balls import UNKNOWN
from ..real.functions import NOT_ANALYTIC, Function
from ..real.inputs import point_value
from ..real.interval import EVERYTHING, UNIT_INTERVAL, Interval
from ..real.precision import bits
from .univariate.piecewise import as_piecewise

_T = Var(sympy.Dummy("t"))
_MOST_TERMS = 12
_GUARD_BITS = 24
MODERATE_SHAPE = 200  # past it flint's incomplete integrals can be slow
_FARTHEST = arb((1, 4096))  # an integral up to x is computed with as many extra bits as x has before the point


class Antiderivative(Function):
    """The integral of g >= 0 from `low` up to the argument, or if `upper` from the argument up to `high`."""

    name = "integral"

    def __init__(self, g: Node, t: Symbol, low: Value, high: Value, upper: bool) -> None:
        self.g, self.t, self.low, self.high, self.upper = g, t, low, high, upper
        self.has_symbols = g.has_symbols or bool(low.free_symbols or high.free_symbols)

    def constants(self) -> Iterator[Value]:
        yield from (*constants_in(self.g), self.low, self.high)

    @property
    def key(self) -> Hashable:
        return self.g, self.low.key, self.high.key, self.upper

    def on_value(self, x: Value) -> Value:
        if x < self.low or x > self.high:
            raise InputError(f"an incomplete integral from {self.low} to {self.high} is given the limit {x}")
        integrand = as_piecewise(self.g, self.t, self.low, self.high)
        return integrand.integral(x, self.high) if self.upper else integrand.integral(self.low, x)

    def is_defined_on(self, x: arb) -> bool:
        return x.is_finite() and self.low.ball() <= x <= self.high.ball()

    def quickly(self, x: arb) -> arb:
        """flint's enclosure at an exact inner point, where it has one. It may be wide."""
        return UNKNOWN

    def _at(self, point: arb, side: int) -> arb:
        """The value at an exact point, moved to the end of the range if it may lie beyond that."""
        if point > self.low.ball() and point < self.high.ball():
            if abs(point) <= _FARTHEST:
                with working(bits() + _GUARD_BITS):
                    found = self.quickly(point)
                return found if found.rel_accuracy_bits() >= bits() else self.on_value(point_value(point)).ball()
            # Since g >= 0, the integral is monotone: it lies between its values on either side of the point.
            near, end = _FARTHEST * point.sgn(), self.high if point > 0 else self.low
            return self._at(near, -1 if point > 0 else 1).union(self.on_value(end).ball())
        beyond = point >= self.high.ball() or (side > 0 and not point <= self.low.ball())
        return self.on_value(self.high if beyond else self.low).ball()

    def on_interval(self, x: Interval) -> Interval:
        return (Interval(self._at(x.low, -1)) | Interval(self._at(x.high, 1))) & Interval(ZERO.ball(), arb.pos_inf())

    def on_ball(self, x: arb) -> arb:
        if x.rel_accuracy_bits() > 30 and x > self.low.ball() and x < self.high.ball():
            slope = range_enclosure(self.g, (self.t,)).values.run(BALLS, x)[0]
            return self._at(x.mid(), 0) + slope * arb(0, x.rad())
        return self.on_interval(Interval(x)).ball() if x.is_finite() else UNKNOWN

    def on_box(self, z: acb) -> acb:
        centre = z.real.mid()
        if not (centre > self.low.ball() and centre < self.high.ball() and z.imag.contains(0)):
            return NOT_ANALYTIC
        steepest = range_enclosure(self.g, (self.t,)).modulus([z])
        if not steepest.is_finite():
            return NOT_ANALYTIC
        reach = arb(0, (steepest * (z - centre).abs_upper()).upper())
        return acb(self._at(centre, 0) + reach, reach)

    def derivative(self, x: Node) -> Node:
        slope = substitute(self.g, {self.t: x})
        return -slope if self.upper else slope

    def on_expression(self, x: sympy.Expr) -> sympy.Expr:
        limits = (x, self.high.exact) if self.upper else (self.low.exact, x)
        return sympy.Integral(expression_of(self.g), (self.t, *limits))


class _Area(Antiderivative):
    """An incomplete gamma or beta integral, whose behaviour is known as its limit nears either end."""

    def small_part(self, x: Expansion, upper: bool) -> Expansion | None:
        """The integral above or below x, if x tends to that end and the integral converges there."""
        raise NotImplementedError

    def on_expansion(self, x: Expansion) -> Expansion | None:
        if (part := self.small_part(x, self.upper)) is not None:
            return part
        if (rest := self.small_part(x, not self.upper)) is None:
            return None
        total = self.on_value(self.low if self.upper else self.high)
        return None if total.is_infinite() else rest.scaled(-ONE).shifted(total)


def _from_zero(x: Expansion, s: Value, weight: Callable[[Expansion], Expansion]) -> Expansion | None:
    """The integral of t**(s - 1) * w(t) up to an x that falls to 0: x**s / s * w(c x) for some c in [0, 1]."""
    if not (x.gauge.trend < 0 and x.weak_sign() > 0 and x.interval().high < 1 and s > 0):
        return None
    if x.neighbourhood.order > (as_integer(s) or math.inf):  # Taylor's theorem then gives more terms
        return None
    return (x.power(s) * weight(x.scaled(UNIT_INTERVAL))).scaled(1 / s)


class _GammaArea(_Area):
    def __init__(self, s: Value, upper: bool) -> None:
        super().__init__(_T ** (s - 1) * call("exp", -_T), _T.symbol, ZERO, INFINITY, upper)
        self.s, self.is_positive = s, upper

    def quickly(self, x: arb) -> arb:
        if not 0 < (s := self.s.ball()) < MODERATE_SHAPE:
            return UNKNOWN
        return x.gamma_upper(s) if self.upper else x.gamma_lower(s)

    def small_part(self, x: Expansion, upper: bool) -> Expansion | None:
        if not upper:
            return _from_zero(x, self.s, lambda t: t.scaled(-ONE).exp())
        if x.direction <= 0 or not x.interval().low > 2 * abs(self.s.ball() - 1):
            return None
        # With t = x + v, the factor (1 + v/x)**(s - 1) lies between 1 and exp((s - 1) v / x). So the
        # integral is x**(s - 1) * exp(-x) / (1 - c (s - 1) / x) for some c in [0, 1].
        divisor = x.power(-ONE).scaled(UNIT_INTERVAL).scaled(1 - self.s).shifted(ONE)
        return (x.log().scaled(self.s - 1) - x).exp() / divisor


class BetaArea(_Area):
    def __init__(self, a: Value, b: Value, upper: bool) -> None:
        super().__init__(_T ** (a - 1) * (1 - _T) ** (b - 1), _T.symbol, ZERO, ONE, upper)
        self.a, self.b = a, b

    def small_part(self, x: Expansion, upper: bool) -> Expansion | None:
        gap, near, far = (_one_minus(x), self.b, self.a) if upper else (x, self.a, self.b)
        return _from_zero(gap, near, lambda t: _one_minus(t).power(far - 1))


def _one_minus(x: Expansion) -> Expansion:
    return x.scaled(-ONE).shifted(ONE)


def gamma_area(s: Value, x: Node, upper: bool) -> Node:
    """The integral of t**(s - 1) * exp(-t) below or above x >= 0."""
    return call(_GammaArea(s, upper), x)


def beta_area(a: Value, b: Value, x: Node, upper: bool = False) -> Node:
    """The integral of t**(a - 1) * (1 - t)**(b - 1) below or above x in [0, 1]."""
    return call(BetaArea(a, b, upper), x)


def incomplete_gamma(s: Value, x: Node, upper: bool) -> Node:
    """sympy's `lowergamma` or `uppergamma`."""
    continued = Opaque(sympy.uppergamma if upper else sympy.lowergamma, Const(s), x)
    return _where_integral(gamma_area(s, x, upper), continued, [] if upper else [s], [(s, x)])


def incomplete_beta(a: Value, b: Value, x: Node, upper: bool = False) -> Node:
    """sympy's `betainc` from 0 to x, or from x to 1."""
    first, second = as_integer(a) or 0, as_integer(b) or 0
    if min(first, second) > 0 and (n := first + second - 1) <= _MOST_TERMS:  # a binomial tail, for every x
        counts = range(first) if upper else range(first, n + 1)
        return add(math.comb(n, k) * x**k * (1 - x) ** (n - k) for k in counts) / (first * math.comb(n, first))
    continued = Opaque(sympy.betainc, Const(a), Const(b), *((x, ONE_NODE) if upper else (ZERO_NODE, x)))
    shapes = [a, b] if x == (ZERO_NODE if upper else ONE_NODE) else [b if upper else a]
    return _where_integral(beta_area(a, b, x, upper), continued, shapes, [(a, x), (b, 1 - x)])


def _is_never_negative(node: Node) -> bool:
    """Whatever its variables are, as with exp(u) and expit(u)."""
    if node.has_symbols or node.has_branches or any(type(part) is Opaque for part in walk(node)):
        return False
    variables = tuple(node.variables)
    with working():
        return bool(program((node,), variables).run(INTERVALS, *[EVERYTHING] * len(variables))[0].low >= 0)


def _where_integral(area: Node, continued: Node, shapes: list[Value], ends: list[tuple[Value, Node]]) -> Node:
    """The area where sympy's function is that integral. Elsewhere it is a continuation, known at exact points only.

    The integral converges if `shapes` are positive. `ends` has the shape at each end of the range, and the
    argument's distance inside that end: past it the function stays real if the shape is an integer.
    """
    for shape, inside in ends:
        if as_integer(shape) is not None and not _is_never_negative(inside):
            area = branch(inside, continued, area, area)
    for shape in shapes:
        area = branch(Const(shape), continued, continued, area)
    return area if area.variables or area is not continued else rebuild(area, lambda part: part)
