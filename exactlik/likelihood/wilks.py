"""Wilks's theorem: twice the log likelihood ratio is nearly chi-square in large samples."""

from __future__ import annotations

from contextlib import suppress

import sympy
from flint import arb, fmpq

from ..errors import InputError, Undecided
from ..expr.algebra import as_fraction, derivative, evaluate
from ..expr.nodes import ONE_NODE, Const, Node, value_of
from ..real import INFINITY, ONE, ZERO, Exact, Formula, Value, exp, log, normal_quantile
from ..real.balls import UNKNOWN, is_infinite
from ..real.precision import at_most
from ..spaces.space import Hypothesis, Space
from ..spaces.supremum import supremum_over
from .derivatives import rank_of
from .function import LikelihoodFunction
from .labels import CHI_SQUARE_POINT, DEVIANCE, LEVEL, RATIO_TEST

_LINEAR = (
    "the likelihood ratio test needs a hypothesis that fixes parameters or linear combinations of them, "
    "such as Eq(a, 0) & Eq(b, c); for any other, see glr"
)


def wilks_level(highest: Value, alpha: Value) -> Value:
    """The height at which twice the log likelihood ratio is the upper alpha point of chi-square(1)."""
    point = (normal_quantile(alpha / 2) ** 2).named(CHI_SQUARE_POINT, alpha)
    return (highest * exp(-point / 2)).named(LEVEL)


class ChiSquareTail(Formula):
    """P(chi-square(d) > x). It falls as x rises, so its values at the ends of a ball enclose it."""

    text, latex = "P[chi-square({0}) > {1}]", r"P\left[\chi^2_{{{0}}} > {1}\right]"

    def on_balls(self, *balls: arb) -> arb:
        freedom, x = balls
        if not x.is_finite():
            return arb(0) if is_infinite(x) else UNKNOWN
        least, most = (
            (end / 2).gamma_upper(freedom / 2, regularized=1) if end > 0 else arb(1) for end in (x.upper(), x.lower())
        )
        return least.union(most)

    def on_fractions(self, *fractions: fmpq) -> fmpq | None:
        return fmpq(1) if fractions[1] <= 0 else None

    def on_expressions(self, *expressions: sympy.Expr) -> sympy.Expr:
        freedom, x = expressions
        return sympy.uppergamma(freedom / 2, x / 2) / sympy.gamma(freedom / 2)


def ratio_test(space: Space, A: Hypothesis, ratio: Value, freedom: int) -> Value:
    """The p-value, from the generalized likelihood ratio of A."""
    deviance = -2 * log(ratio)
    with suppress(Undecided), at_most(3):
        if not ratio.free_symbols and ratio.sign() == 0:
            if supremum_over(space, ONE_NODE, A).sign() == 0:
                raise InputError(f"no point of the space has {A.written}; the space is {space}")
            deviance = INFINITY
    return ChiSquareTail(Exact(freedom), deviance.named(DEVIANCE)).named(RATIO_TEST, freedom)


def degrees_of_freedom(likelihood: LikelihoodFunction, A: Hypothesis) -> int:
    """How many dimensions of the space A takes away: the rank of its equations, beyond those of any simplex."""
    space = likelihood.space
    sums = [[*(ONE if x in group else ZERO for x in space.parameters), -ONE] for group in space.simplices]
    rows = sums + [_coefficients(likelihood, part) for part in sympy.And.make_args(A.written)]
    rank = rank_of([row[:-1] for row in rows])
    if not A.is_symbolic and rank_of(rows) > rank:
        raise InputError(f"the equations {A.written} contradict each other or the space")
    if rank == len(sums):
        raise InputError(f"{A.written} holds on the whole space, so there is nothing to test")
    return rank - len(sums)


def _coefficients(likelihood: LikelihoodFunction, equation: sympy.Basic) -> list[Value]:
    """The coefficient of each parameter, then the constant. An equation such as a / b = 2 is read as a = 2 b."""
    if not isinstance(equation, sympy.Eq):
        raise InputError(_LINEAR)
    left, right = (likelihood.read(side, "the hypothesis") for side in equation.args)
    gap: Node = as_fraction(left - right)[0]
    if discrete := gap.variables & likelihood.space.discrete:
        raise InputError(f"{min(map(str, discrete))} has finitely many values, so no chi-square applies; see glr")
    slopes = [] if gap.has_branches else [derivative(gap, x) for x in likelihood.parameters]
    if not slopes or any(type(slope) is not Const or slope.has_symbols for slope in slopes):
        raise InputError(_LINEAR)
    return [*map(value_of, slopes), evaluate(gap, dict.fromkeys(gap.variables, ZERO))]
