"""The upper tail of Student's distribution, as one analytic function on the line."""

from __future__ import annotations

import sympy
from flint import arb

from ..enclosure.asymptotic import Expansion
from ..expr.nodes import Const, Node, Var, call, value_of
from ..real import HALF, INFINITY, MINUS_INFINITY, ONE, ZERO, Value
from ..solve.inner_integral import MODERATE_SHAPE, Antiderivative, BetaArea, beta_area
from ..special.beta import beta_integral

_T = Var(sympy.Dummy("t"))


class StudentTail(Antiderivative):
    """The chance above x. For x >= 0 it is half of the chance that Beta(df / 2, 1 / 2) is below df / (df + x**2)."""

    is_positive, trend, bounds = True, -1, (ZERO, ONE)

    def __init__(self, df: Value) -> None:
        self.df, self.whole = df, beta_integral(df / 2, HALF)
        density = (1 + _T**2 / df) ** (-(df + 1) / 2) / (df**HALF * self.whole)
        super().__init__(density, _T.symbol, MINUS_INFINITY, INFINITY, upper=True)

    def on_value(self, x: Value) -> Value:
        share = ZERO if x.is_infinite() else self.df / (self.df + x**2)
        tail = value_of(beta_area(self.df / 2, HALF, Const(share))) / (2 * self.whole)
        return 1 - tail if x < 0 else tail

    def quickly(self, x: arb) -> arb:
        if not (df := self.df.ball()) < MODERATE_SHAPE:
            return super().quickly(x)
        square, half = x * x, arb(0.5)
        if square < df:
            return half - x.sgn() * (square / (df + square)).beta_lower(half, df / 2) / (2 * self.whole.ball())
        tail = (df / (df + square)).beta_lower(df / 2, half) / (2 * self.whole.ball())
        return 1 - tail if x < 0 else tail

    def on_expansion(self, x: Expansion) -> Expansion | None:
        if not x.direction:
            return None
        share = x.square().shifted(self.df).power(-ONE).scaled(self.df)
        tail = share.under(BetaArea(self.df / 2, HALF, upper=False)).scaled(1 / (2 * self.whole))
        return tail if x.direction > 0 else tail.scaled(-ONE).shifted(ONE)


def student_tail(x: Node, df: Node) -> Node | None:
    """None unless the degrees of freedom are a positive number, and x varies with the parameters alone."""
    if type(df) is not Const or df.has_symbols or x.has_symbols or not x.variables or not ZERO < df.value < INFINITY:
        return None
    return call(StudentTail(df.value), x)
