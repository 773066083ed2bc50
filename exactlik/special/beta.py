"""The beta function and the incomplete beta integral, right at every size and in every tail."""

from __future__ import annotations

import itertools
import math

import sympy
from flint import arb, fmpq, fmpq_poly

from ..expr.nodes import Node
from ..limits import MAX_EXACT_BITS
from ..real import ONE, ZERO, Exact, Formula, Value, binomial, gamma, product, working
from ..real.arithmetic import as_integer, is_exactly
from ..real.powers import exact_power
from ..real.precision import bits
from .kernel_integral import KernelIntegral, guard_bits
from .pearson import BetaKernel, Pearson
from .series import MAX_RATIONAL_TERMS, ball_series, exact_series, falling_sum, gauss_series, has_short_tails

_SHORT_SUM = 6  # the most terms that read better than a beta function


def log_beta(a: arb, b: arb) -> arb:
    return a.lgamma() + b.lgamma() - (a + b).lgamma()


def beta_polynomial(a: int, b: int) -> fmpq_poly:
    """The integral of t**(a-1) * (1-t)**(b-1) from 0 to x, for integers a, b >= 1."""
    return (fmpq_poly([0, 1]) ** (a - 1) * fmpq_poly([1, -1]) ** (b - 1)).integral()


def _integer_lower_beta(a: int, b: int, x: fmpq) -> arb:
    """The integral from 0 to x, for x below the mean, as a binomial tail."""
    p, q = int(x.p), int(x.q - x.p)
    series = falling_sum(range((b - 1) * p, 0, -p), itertools.count((a + 1) * q, q), b - 1)
    return arb(x) ** a * arb(1 - x) ** (b - 1) / a * series


def _lower_beta(a: arb, b: arb, x: arb, rest: arb) -> arb | None:
    """The integral from 0 to x = 1 - rest, for x below about the mean.

    It is x**a * rest**b / a * 2F1(a + b, 1; a + 1; x). Where the ball of x holds 0 and b >= 1, the factor
    (1 - t)**(b - 1) is at most 1, so the integral lies between 0 and x**a / a.
    """
    if x.is_zero():
        return x
    if not x > 0:
        return x.abs_upper() ** a / a * arb(1, 1) if x.abs_upper() < 0.5 and b >= 1 else x.beta_lower(a, b)
    first, second, point = float(a), float(b), float(x)
    if b.is_integer() and second < (30 if point < 0.6 else 300) and not rest.contains(0):
        odds = x / rest  # a short finite sum, by parts
        return ball_series(x**a * rest ** (b - 1) / a, lambda k: (b - (k + 1)) * odds / (a + (k + 1)), int(second))
    series = gauss_series(a + b, a + 1, x, lambda k: point * (first + second + k) / (first + 1 + k))
    return None if series is None else x**a * rest**b / a * series


def beta_ball(a: arb, b: arb) -> arb:
    return a.gamma() * b.gamma() * (a + b).rgamma()


class BetaIntegral(KernelIntegral):
    """The integral of t**(a-1) * (1-t)**(b-1) from low to high, for a, b > 0 and 0 <= low <= high <= 1."""

    text, latex = (
        "betainc({0}, {1}, {2}, {3})",
        r"\int_{{{2}}}^{{{3}}} t^{{{0} - 1}} (1 - t)^{{{1} - 1}} \, dt",
    )

    def _enclose(self) -> arb:
        a, b = map(as_integer, self.parts[:2])
        low, high = self.parts[2:]
        if a and b and has_short_tails(min(a, b)) and type(low) is Exact and type(high) is Exact:
            start, x = low.number, high.number
            if x == 1:
                a, b, start, x = b, a, 0, 1 - start
            if start == 0 and 0 < x < 1 and x.height_bits() <= 320:
                with working(bits() + (a + b).bit_length() + 8):
                    if x * (a + b) <= a:
                        return _integer_lower_beta(a, b, x)
                    return beta_ball(arb(a), arb(b)) - _integer_lower_beta(b, a, 1 - x)
        return super()._enclose()

    def integrand(self, t: Node) -> Node:
        return t ** (self.parts[0] - 1) * (1 - t) ** (self.parts[1] - 1)

    def kernel(self, shapes: list[arb]) -> Pearson:
        a, b = shapes
        return BetaKernel(a - 1, b - 1)

    def centre(self, shapes: list[arb]) -> arb:
        a, b = shapes
        return (a + 1) / (a + b + 2)

    def complete(self, shapes: list[arb]) -> arb:
        return beta_ball(*shapes)

    def series_tail(self, shapes: list[arb], x: arb, upper: bool) -> arb | None:
        a, b = shapes
        return _lower_beta(b, a, 1 - x, x) if upper else _lower_beta(a, b, x, 1 - x)

    def on_fractions(self, *fractions: fmpq) -> fmpq | None:
        a, b, low, high = fractions
        if b.q != 1 or (a.q == 1 and a < b):
            return self.on_fractions(b, a, 1 - high, 1 - low) if a.q == 1 else None
        count = int(b.p)
        if count > MAX_RATIONAL_TERMS or count * (a + b).p.bit_length() > 4 * MAX_EXACT_BITS:
            return None
        ends = [_exact_lower_beta(a, count, x) for x in (low, high)]
        return None if ends[0] is None or ends[1] is None else ends[1] - ends[0]

    def on_expressions(self, *expressions: sympy.Expr) -> sympy.Expr | None:
        a, b, low, high = expressions
        if a.is_Integer and b.is_Integer:
            if low.is_Rational and high.is_Rational:
                return None  # a fraction past the size limit
            if a + b <= 60:
                area = beta_polynomial(int(a), int(b)).coeffs()
                return sympy.Add(*[sympy.Rational(int(c.p), int(c.q)) * (high**k - low**k) for k, c in enumerate(area)])
        if a.free_symbols and b.is_Integer and b <= _SHORT_SUM:
            return _expanded_beta(a, int(b), low, high)
        if b.free_symbols and a.is_Integer and a <= _SHORT_SUM:
            return _expanded_beta(b, int(a), 1 - high, 1 - low)
        if high == 1 and low.is_number and low != 0:  # mpmath takes an upper tail as a difference, which cancels
            return sympy.betainc(b, a, 0, 1 - low)
        return sympy.betainc(a, b, low, high)


def _expanded_beta(a: sympy.Expr, b: int, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """Multiply out (1 - t)**(b - 1) and integrate each term. As a > 0, each is 0 at t = 0."""

    def area_to(t: sympy.Expr) -> sympy.Expr:
        terms = [math.comb(b - 1, j) * (-t) ** j / (a + j) for j in range(b)]
        return t if t == 0 else t**a * sympy.factor(sympy.Add(*terms))

    return area_to(high) - area_to(low)


class BetaFunction(Formula):
    text, latex = "beta({0}, {1})", r"\mathrm{{B}}({0}, {1})"

    def _enclose(self) -> arb:
        a, b = map(as_integer, self.parts)
        if a and b:  # exact arguments lose no bits
            return arb(a).gamma() * arb(b).gamma() * arb(a + b).rgamma()
        with working(bits() + guard_bits(*self.parts)):
            return super()._enclose()

    def on_balls(self, *balls: arb) -> arb:
        return beta_ball(*balls)

    def on_fractions(self, *fractions: fmpq) -> fmpq | None:
        a, b = fractions
        if a.q == 1 and b.q == 1:
            ways = binomial(Exact(a + b - 2), Exact(a - 1)).rational()
            return None if ways is None else 1 / (ways * (a + b - 1))
        return BetaIntegral().on_fractions(a, b, fmpq(0), fmpq(1))

    def on_expressions(self, *expressions: sympy.Expr) -> sympy.Expr | None:
        a, b = self.parts
        integers = as_integer(a) is not None and as_integer(b) is not None
        for whole, other in (expressions, expressions[::-1]):
            if other.free_symbols and whole.is_Integer and whole <= _SHORT_SUM:
                return _expanded_beta(other, int(whole), sympy.S.Zero, sympy.S.One)
        return None if integers else (gamma(a) * gamma(b) / gamma(a + b)).exact


def beta_integral(a: Value, b: Value, low: Value = ZERO, high: Value = ONE) -> Value:
    """The integral of t**(a-1) * (1-t)**(b-1) from low to high, for a, b > 0."""
    return BetaFunction(a, b) if is_exactly(low, 0) and is_exactly(high, 1) else BetaIntegral(a, b, low, high)


def beta_chance(a: Value, b: Value, low: Value = ZERO, high: Value = ONE) -> Value:
    """P(low <= Beta(a, b) <= high), for a, b > 0. Ask for a tail directly, not as 1 minus the rest."""
    return beta_integral(a, b, low, high) / BetaFunction(a, b)


def _exact_lower_beta(a: fmpq, b: int, x: fmpq) -> fmpq | None:
    if x == 0:
        return x
    if x == 1:
        if a.q == 1:
            return BetaFunction(Exact(a), Exact(b)).rational()
        return (product(Exact(k / (a + k)) for k in range(1, b)) / Exact(a)).rational()
    front, back = exact_power(x, a, MAX_EXACT_BITS), exact_power(1 - x, fmpq(b - 1), MAX_EXACT_BITS)
    if front is None or back is None:
        return None
    odds = x / (1 - x)
    series = exact_series(lambda k: ((b - 1 - k) * a.q * odds.p, (a.p + (k + 1) * a.q) * odds.q), b)
    return front * back / a * series
