"""Each method on each kind of data. A new method is one entry of `_methods`, and new data are one class in `_DATA`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, NamedTuple, cast

import exactlik as el

from ..columns import (
    ALPHA,
    ALPHA0,
    ARM_SIDE,
    ARMS,
    BOUNDS,
    CHANCES,
    EVENTS,
    EXPOSURE,
    INTERVAL,
    MEAN,
    MEANS,
    MU,
    OBSERVATIONS,
    ONE_SIDE,
    RATE,
    RATES,
    SD,
    SIDE,
    TAILS,
    K,
    N,
    P,
    X,
    one_of,
    only,
)
from ..computing import for_all_rows, lower_and_upper, variable
from ..deferred import binomial_bounds, notation, sympy
from ..hard import FAR, HARD_ARMS, HARD_BINOMIAL, HUGE, ZERO, hard_cases
from ..quantity import HardCase, Input, Inputs, Quantity, Result

Q_RATE = Input("q_mean", "the mean of Q, which is exponential", "positive", one_of(1, 10, 100))
Q_MEAN = Input("q_mean", "the mean of Q, which is normal", "real", one_of(0, 0, 1), "0")
Q_SD = Input("q_sd", "the sd of Q", "positive", one_of(1, 3, 10))
Q_A = Input("q_a", "the first shape of Q, which is a beta", "positive", one_of(1, 1, 0.5, 2), "1")
Q_B = Input("q_b", "the second shape of Q", "positive", one_of(1, 1, 0.5, 2), "1")
C = Input("c", "the bound on the log prior's derivative", "positive", one_of(1, 1, 2), "1")
EXPECTATIONS = (Result("lower", "the lower mean", ("low",), -1), Result("upper", "the upper mean", ("high",), 1))

HARD_POISSON = hard_cases("x exposure", {ZERO: [(0, 1), (0, 1e6)], FAR: [(1, 1e4)], HUGE: [(10**6, 1e4), (10**9, 1e7)]})
HARD_NORMAL = hard_cases("mean sd n", {FAR: [(30, 1, 1), (0.5, 2**-10, 4)], HUGE: [(0.25, 1, 10**6), (0, 1, 10**9)]})


class _Data:
    """A kind of data. The class lists its columns, and an instance is one row of them, with its likelihood."""

    name: ClassVar[str]
    columns: ClassVar[tuple[Input, ...]]
    hard: ClassVar[Sequence[HardCase]]
    hypothesis_columns: ClassVar[tuple[Input, ...]]  # the parameter's value, if it has one, then the side
    q_columns: ClassVar[tuple[Input, ...]] = ()
    point_columns: ClassVar[tuple[Input, ...]] = ()  # two values to compare, if there is just one parameter

    def __init__(self, given: Inputs) -> None:
        self.given = given

    @functools.cached_property
    def L(self) -> el.Likelihood:
        return for_all_rows(type(self).likelihood, self, self.given, self.columns)

    def likelihood(self) -> el.Likelihood:
        raise NotImplementedError

    @property
    def q(self) -> dict[sympy.Symbol, sympy.Expr] | None:
        return None

    @property
    def A(self) -> sympy.Rel:
        return notation.hypothesis(notation.THETA, self.given["side"], self.given[self.hypothesis_columns[0].name])

    @property
    def psi(self) -> sympy.Expr:
        """The scale of the bounded derivative model."""
        return notation.THETA

    @property
    def interest(self) -> sympy.Expr | None:
        """What a set is about, if there are several parameters."""
        return None

    @property
    def contamination(self) -> el.Contamination:
        return for_all_rows(type(self)._contamination, self, self.given, (*self.columns, *self.q_columns, ALPHA0))

    def _contamination(self) -> el.Contamination:
        return el.Contamination(self.L, self.q, alpha0=self.given["alpha0"])

    def contamination_bounds(self) -> tuple[el.Value, el.Value]:
        return lower_and_upper(self.contamination, self.L.hypothesis(self.A))

    @property
    def normalized(self) -> el.NormalizedLikelihood:
        return el.NormalizedLikelihood(self.L, self.q)

    @property
    def bounded(self) -> el.BoundedDerivative:
        return el.BoundedDerivative(self.L, self.psi, self.given["c"])


class _Binomial(_Data):
    name, columns, hard = "binomial", (X, N), HARD_BINOMIAL
    hypothesis_columns, q_columns, point_columns = (P, SIDE), (Q_A, Q_B), CHANCES

    def likelihood(self) -> el.Likelihood:
        return el.Likelihood.binomial(self.given["x"], self.given["n"], notation.THETA)

    @property
    def q(self) -> dict[sympy.Symbol, sympy.Expr] | None:
        a, b = self.given["q_a"], self.given["q_b"]
        return None if a == b == 1 else {notation.THETA: variable("Beta", a, b)}

    @property
    def psi(self) -> sympy.Expr:
        return notation.LOG_ODDS

    def contamination_bounds(self) -> tuple[el.Value, el.Value]:
        return binomial_bounds.contamination_bounds(self.given, super().contamination_bounds)


class _TwoArm(_Data):
    name, columns, hard = "two-arm", ARMS, HARD_ARMS
    hypothesis_columns = (ARM_SIDE,)

    def likelihood(self) -> el.Likelihood:
        first = el.Likelihood.binomial(self.given["x1"], self.given["n1"], notation.P1)
        return first * el.Likelihood.binomial(self.given["x2"], self.given["n2"], notation.P2)

    @property
    def A(self) -> sympy.Rel:
        return notation.hypothesis(notation.P1, self.given["side"], notation.P2)

    @property
    def interest(self) -> sympy.Expr:
        return notation.P1 - notation.P2


class _Poisson(_Data):
    name, columns, hard = "poisson", (EVENTS, EXPOSURE), HARD_POISSON
    hypothesis_columns, q_columns, point_columns = (RATE, SIDE), (Q_RATE,), RATES

    def likelihood(self) -> el.Likelihood:
        return el.Likelihood.poisson(self.given["x"], self.given["exposure"], notation.THETA)

    @property
    def q(self) -> dict[sympy.Symbol, sympy.Expr]:
        return {notation.THETA: variable("Exponential", 1 / self.given["q_mean"])}

    @property
    def psi(self) -> sympy.Expr:
        return notation.LOG


class _Normal(_Data):
    name, columns, hard = "normal", (MEAN, SD, OBSERVATIONS), HARD_NORMAL
    hypothesis_columns, q_columns, point_columns = (MU, SIDE), (Q_MEAN, Q_SD), MEANS

    def likelihood(self) -> el.Likelihood:
        return el.Likelihood.normal_mean(self.given["mean"], self.given["sd"], self.given["n"], notation.THETA)

    @property
    def q(self) -> dict[sympy.Symbol, sympy.Expr]:
        return {notation.THETA: variable("Normal", self.given["q_mean"], self.given["q_sd"])}


_DATA = (_Binomial, _TwoArm, _Poisson, _Normal)


class _Method(NamedTuple):
    name: str
    meaning: str
    inputs: tuple[Input, ...]  # after those of the data
    results: tuple[Result, ...]
    compute: Callable[[_Data], object]


def _mean_bounds(row: _Data) -> tuple[el.Value, el.Value]:
    model = row.contamination
    return model.lower_expectation(notation.THETA), model.upper_expectation(notation.THETA)


def _methods(data: type[_Data]) -> Iterator[_Method]:
    """The methods that suit the data."""
    A, q, points = data.hypothesis_columns, data.q_columns, data.point_columns
    of = "" if points else " for p1 - p2"
    yield _Method(
        "support",
        f"Royall's 1/k support interval{of}",
        (K,),
        INTERVAL,
        lambda row: row.L.support_set(row.given["k"], row.interest),
    )
    yield _Method(
        "glr", "generalized likelihood ratio (4.2)", A, only("glr", "the ratio"), lambda row: row.L.glr(row.A)
    )
    yield _Method(
        "posterior",
        "Bayesian posterior probability",
        (*A, *q),
        only("posterior", "the probability"),
        lambda row: row.L.posterior(row.A, row.q),
    )
    yield _Method(
        "contamination",
        "Walley's probabilities (3.1), (3.2)",
        (*A, *q, ALPHA0),
        BOUNDS,
        lambda row: row.contamination_bounds(),
    )
    yield _Method(
        "confidence",
        f"likelihood confidence set (3.4){of}",
        (ALPHA, *q),
        INTERVAL,
        lambda row: el.Contamination(row.L, row.q).confidence_set(row.given["alpha"], row.interest),
    )
    yield _Method(
        "normalized",
        "normalized likelihood (5.2)",
        (*A, *q),
        only("consistency", "it can exceed 1"),
        lambda row: row.normalized.consistency(row.A),
    )
    yield _Method(
        "normalized-bounds",
        "its lower and upper probabilities",
        (*A, *q),
        BOUNDS,
        lambda row: lower_and_upper(row.normalized, row.L.hypothesis(row.A)),
    )
    yield _Method(
        "e-value",
        "reciprocal of (5.2)",
        (*A, *q),
        only("evalue", "the evidence against the hypothesis"),
        lambda row: row.normalized.e_value(row.A),
    )
    if not points:  # the rest need a single parameter
        return
    yield _Method(
        "mle",
        "maximum likelihood estimate",
        (),
        only("mle", "the estimate"),
        lambda row: cast(el.Region, row.L.mle()).low,
    )
    yield _Method("mean", "contamination bounds on the parameter's mean", (*q, ALPHA0), EXPECTATIONS, _mean_bounds)
    yield _Method(
        "ratio",
        "likelihood ratio of two points",
        points,
        only("ratio", "first over second"),
        lambda row: row.L.ratio(*(row.given[point.name] for point in points)),
    )
    yield _Method(
        "credible",
        "contamination credible set (3.6)",
        (ALPHA, *q, ALPHA0),
        INTERVAL,
        lambda row: row.contamination.credible_set(row.given["alpha"]),
    )
    yield _Method(
        "hpd",
        "highest posterior density interval",
        (ALPHA, *q),
        INTERVAL,
        lambda row: row.L.highest_density_set(row.given["alpha"], row.q),
    )
    yield _Method(
        "bounded",
        "bounded derivative probabilities",
        (A[0], ONE_SIDE, C),
        BOUNDS,
        lambda row: lower_and_upper(row.bounded, row.A),
    )
    yield _Method(
        "bounded-set",
        "bounded derivative interval",
        (ALPHA, TAILS, C),
        INTERVAL,
        lambda row: row.bounded.credible_set(row.given["alpha"], row.given["kind"]),
    )


def _quantity(data: type[_Data], method: _Method) -> Quantity:
    name, inputs = f"{data.name}-{method.name}", (*data.columns, *method.inputs)
    return Quantity(
        name, method.meaning, inputs, method.results, lambda **given: method.compute(data(given)), data.hard
    )


QUANTITIES = [_quantity(data, method) for data in _DATA for method in _methods(data)]
