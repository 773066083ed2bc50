"""The incomplete gamma integral, right at every size and in every tail."""

from __future__ import annotations

import itertools

import sympy
from flint import arb

from ..expr.nodes import Node, call
from ..real import INFINITY, ZERO, Exact, Value, gamma, working
from ..real.arithmetic import as_integer, is_exactly
from ..real.balls import INFINITE, is_infinite
from ..real.precision import bits
from .kernel_integral import KernelIntegral
from .pearson import GammaKernel, Pearson
from .series import MAX_SERIES_TERMS, ball_series, falling_sum, gauss_series, has_short_tails


class GammaIntegral(KernelIntegral):
    """The integral of t**(s-1) * exp(-t) from low to high, for s > 0 and 0 <= low <= high <= oo."""

    text, latex = "gammainc({0}, {1}, {2})", r"\int_{{{1}}}^{{{2}}} t^{{{0} - 1}} e^{{-t}} \, dt"

    def _enclose(self) -> arb:
        s, (low, high) = as_integer(self.parts[0]), self.parts[1:]
        if s and has_short_tails(s) and type(low) is Exact and high is INFINITY and s <= (x := low.number):
            with working(bits() + x.height_bits() + 8):  # a Poisson tail
                p, q = int(x.p), int(x.q)
                series = falling_sum(range((s - 1) * q, 0, -q), itertools.repeat(p), s - 1)
                return arb(x) ** (s - 1) * arb(-x).exp() * series
        return super()._enclose()

    def integrand(self, t: Node) -> Node:
        return t ** (self.parts[0] - 1) * call("exp", -t)

    def kernel(self, shapes: list[arb]) -> Pearson:
        return GammaKernel(shapes[0] - 1)

    def centre(self, shapes: list[arb]) -> arb:
        return shapes[0] + 1

    def complete(self, shapes: list[arb]) -> arb:
        return shapes[0].gamma()

    def series_tail(self, shapes: list[arb], x: arb, upper: bool) -> arb | None:
        return _upper_gamma(shapes[0], x) if upper else _lower_gamma(shapes[0], x)

    def on_expressions(self, *expressions: sympy.Expr) -> sympy.Expr | None:
        s, low, high = expressions
        expand = bool(not s.is_Rational or s <= 100)  # sympy writes out a term for each unit of s
        if low == 0:
            return sympy.lowergamma(s, high, evaluate=expand)
        beyond = 0 if high is sympy.oo else sympy.uppergamma(s, high, evaluate=expand)
        return sympy.uppergamma(s, low, evaluate=expand) - beyond


def _lower_gamma(s: arb, x: arb) -> arb | None:
    """x**s * exp(-x) / s * 1F1(1; s + 1; x). Where the ball of x holds 0, it lies between 0 and x**s / s."""
    if not x > 0:
        return x if x.is_zero() else x.abs_upper() ** s / s * arb(1, 1)
    shape, point = float(s), float(x)
    # flint bounds the tail of 1F1 only after x terms, so sum 2F1(M, 1; s + 1; x/M) for a huge M.
    # Its term k is larger by a factor between 1 and exp(k**2 / M), which the last factor allows for.
    huge = arb((1, 2 * bits() + 64))
    series = gauss_series(huge, s + 1, x / huge, lambda k: point / (shape + 1 + k))
    return None if series is None else x**s * (-x).exp() / s * series * arb(1, (1, -2 * bits()))


def _upper_gamma(s: arb, x: arb) -> arb | None:
    if is_infinite(x):
        return arb(0)
    if s > 500 and not x > 3 * s:  # there flint's own method can take a second, and still fail
        if not s.is_integer() or (x - s < s * bits() / MAX_SERIES_TERMS and s > MAX_SERIES_TERMS**2 / (2 * bits())):
            return None
        return _poisson_tail(int(s.unique_fmpz()) - 1, x)
    found = x.gamma_upper(s)
    return found if found.is_finite() else None if x < INFINITE else found


def _poisson_tail(power: int, x: arb) -> arb:
    """The integral of t**power * exp(-t) from x on, by parts.

    The ratios (power - k) / x fall, so once one is below 1 a geometric series bounds the rest.
    """

    def remainder(k: int, term: arb) -> arb:
        left = power - k
        return term * (1 + (left / (x - left)).union(0)) if x > left else arb.nan()

    return ball_series(x**power * (-x).exp(), lambda k: (power - k) / x, power, remainder)


def gamma_integral(s: Value, low: Value = ZERO, high: Value = INFINITY) -> Value:
    """The integral of t**(s-1) * exp(-t) from low to high, for s > 0."""
    return gamma(s) if is_exactly(low, 0) and high.key == INFINITY.key else GammaIntegral(s, low, high)


def gamma_chance(s: Value, low: Value = ZERO, high: Value = INFINITY) -> Value:
    """P(low <= Gamma(s, 1) <= high). Ask for a tail directly, not as 1 minus the rest."""
    return gamma_integral(s, low, high) / gamma(s)
