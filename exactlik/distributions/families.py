"""The families of distributions, one entry each. Samples, Q, plans and the command all read this table.

To add a family, add a `Distribution` to `FAMILIES`, with its name and parameters as `sympy.stats` has them.
The command's help lists the table, so importing it must not load sympy: formulas reach their functions through `f`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..deferred import Deferred

if TYPE_CHECKING:
    from ..expr.nodes import Node
    from ..real import Value
    from . import formulas as f
    from .formulas import Sample
    from .summable import SummableCount
else:
    f = Deferred(".formulas", __package__)

# A likelihood takes each range with its ends. In a plan only a "chance" may be at an end.
Range = Literal["real", "positive", "chance", "open chance"]


class Distribution(NamedTuple):
    """A family. Each formula takes the parameters last, and need hold only within the support."""

    name: str
    parameters: dict[str, Range]  # in sympy's order
    joint: Callable[..., Node]  # the density of a `Sample`; a density for Q is that of a sample of one
    survival: Callable[..., Node]  # P(X > x)
    support: Callable[..., tuple[Node | Value | int, Node | Value | int]] = lambda *_: (-f.INFINITY, f.INFINITY)
    open_ends: bool = False  # whether the ends of the support cannot be observed
    positive: bool = False  # whether a support that moves with the parameters always lies above 0
    integer: bool = False  # whether observations are integers
    tabled: bool = False  # whether it is a finite table of chances at any numbers
    margins: Callable[..., tuple[Node, ...]] = lambda *_: ()  # where one is negative there is no such distribution
    jointly_bounded: bool = False  # whether the parameters can rule out an observation within the support
    variant_of: str | None = None  # sympy's name, where two entries share it
    settings: tuple[int, ...] = ()  # what sympy's arguments after the parameters must be
    typed: bool = True  # whether the command reads it
    in_plans: Callable[..., tuple[str, tuple[Value, ...]]] | None = None  # the family and parameters that a plan sees
    as_count: Callable[..., SummableCount] | None = None  # its tails and sums, from the parameters that a plan sees

    @property
    def sympy_name(self) -> str:
        return self.variant_of or self.name

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"


def _from(low: int) -> Callable[..., tuple[int, Value]]:
    return lambda *_: (low, f.INFINITY)


def _binomial(s: Sample, n: Node, p: Node) -> Node:
    ways = s.product(lambda x: f.choose(n, x))
    return ways * f.integer_power(p, s.total) * f.integer_power(1 - p, s.n * n - s.total)


def _negative_binomial(s: Sample, r: Node, p: Node) -> Node:
    ways = f.rising_factorials(s, r) / s.product(lambda x: f.gamma(x + 1))
    if r.variables & p.variables:  # as with a mean for a parameter: p tends to 1 as r grows, and 1 - p would cancel
        odds = f.factorised((1 - p) / p)
        return ways * odds**s.total * (1 + odds) ** -s.total * (1 + odds) ** (-s.n * r)
    return ways * p ** (s.n * r) * (1 - p) ** s.total


def _hypergeometric(s: Sample, population: Node, marked: Node, draws: Node) -> Node:
    ways = s.product(lambda x: f.choose(marked, x) * f.choose(population - marked, draws - x))
    return f.where_not_negative(population - draws, ways / f.choose(population, draws) ** s.n)


def _hypergeometric_survival(x: Node, *parameters: Node) -> Node:
    counts = range(math.floor(f.value_of(x)) + 1)
    return 1 - f.add(_hypergeometric(f.Sample([f.lift(k)], [1]), *parameters) for k in counts)


def _gamma(s: Sample, shape: Node, scale: Node) -> Node:
    return s.product() ** (shape - 1) * f.exp(-s.total / scale) * scale ** (-s.n * shape) / f.gamma(shape) ** s.n


def _normal(s: Sample, mean: Node, sd: Node) -> Node:
    return sd**-s.n * f.lift(2 * f.PI) ** (-f.HALF * s.n) * f.exp(-s.squares_about(mean) / (2 * sd**2))


def _student(s: Sample, df: Node) -> Node:
    constant = df**f.HALF * f.beta(f.lift(f.HALF), df / 2)
    if not df.variables:
        return s.product(lambda x: (1 + x**2 / df) ** (-(df + 1) / 2)) / constant**s.n
    return s.product(lambda x: 1 + x**2 / df) ** (-(df + 1) / 2) / constant**s.n


def _student_survival(x: Node, df: Node) -> Node:
    if smooth := f.student_tail(x, df):
        return smooth
    tail = f.beta_tail(df / 2, f.lift(f.HALF), df / (df + x**2), upper=False) / 2
    return f.branch(x, 1 - tail, tail, tail)


def _laplace_survival(x: Node, centre: Node, scale: Node) -> Node:
    return f.branch(x - centre, 1 - f.exp((x - centre) / scale) / 2, f.lift(f.HALF), f.exp((centre - x) / scale) / 2)


def _logistic(s: Sample, centre: Node, scale: Node) -> Node:
    return s.product(lambda x: f.expit((x - centre) / scale) * f.expit((centre - x) / scale)) / scale**s.n


def _weibull(s: Sample, scale: Node, shape: Node) -> Node:
    front = shape**s.n * scale ** (-s.n * shape) * s.product() ** (shape - 1)
    return front * f.exp(-s.sum(lambda x: x**shape * scale**-shape))


def _gumbel(s: Sample, scale: Node, mode: Node, side: int) -> Node:
    """exp(z - exp(z)) / scale at z = side * (x - mode) / scale, where side is 1 for a minimum and -1 for a maximum."""
    # The mode is kept apart from the data, so that it can be maximised out in closed form.
    hazards = f.exp(-side * mode / scale) * s.sum(lambda x: f.exp(side * x / scale))
    return scale**-s.n * f.exp(side * (s.total - s.n * mode) / scale - hazards)


def _rayleigh(s: Sample, scale: Node) -> Node:
    return s.product() * scale ** (-2 * s.n) * f.exp(-s.squares_about(f.lift(0)) / (2 * scale**2))


_DISCRETE = [
    Distribution(
        "Bernoulli",
        {"p": "chance"},
        joint=lambda s, p: p**s.total * (1 - p) ** (s.n - s.total),
        survival=lambda x, p: p,
        support=lambda p: (0, 1),
        integer=True,
        settings=(1, 0),  # the values of a success and a failure
        in_plans=lambda p: ("Binomial", (f.ONE, p)),
    ),
    Distribution(
        "Binomial",
        {"n": "real", "p": "chance"},
        joint=_binomial,
        survival=lambda x, n, p: f.beta_tail(x + 1, n - x, p, upper=False),
        support=lambda n, p: (0, n),
        integer=True,
        settings=(1, 0),
        in_plans=lambda n, p: ("Binomial", (n, p)),
        as_count=lambda n, p: f.BinomialCount(math.floor(n), p),
    ),
    Distribution(
        "Geometric",
        {"p": "open chance"},
        joint=lambda s, p: p**s.n * (1 - p) ** (s.total - s.n),
        survival=lambda x, p: (1 - p) ** x,
        support=_from(1),
        integer=True,
        in_plans=lambda p: ("Geometric", (f.ONE, p)),
        as_count=lambda r, p: f.NegativeBinomialCount(r, p),  # of the failures, which are one fewer than the trials
    ),
    Distribution(
        "NegativeBinomial",
        {"r": "positive", "p": "open chance"},
        joint=_negative_binomial,
        survival=lambda x, r, p: f.beta_tail(r, x + 1, p, upper=True),
        support=_from(0),
        integer=True,
        in_plans=lambda r, p: ("NegativeBinomial", (r, p)),
        as_count=lambda r, p: f.NegativeBinomialCount(r, p),
    ),
    Distribution(
        "Poisson",
        {"mean": "positive"},
        joint=lambda s, mean: mean**s.total * f.exp(-s.n * mean) / s.product(lambda x: f.gamma(x + 1)),
        survival=lambda x, mean: f.gamma_tail(x + 1, mean, upper=False),
        support=_from(0),
        integer=True,
        in_plans=lambda mean: ("Poisson", (mean,)),
        as_count=lambda mean: f.PoissonCount(mean),
    ),
    Distribution(
        "Hypergeometric",
        {"population": "real", "marked": "real", "draws": "real"},
        joint=_hypergeometric,
        survival=_hypergeometric_survival,
        support=lambda population, marked, draws: (0, draws),
        integer=True,
        margins=lambda population, marked, draws: (marked, population - marked, population - draws),
        jointly_bounded=True,
        typed=False,
    ),
    Distribution(
        "Die",
        {"sides": "real"},
        joint=lambda s, sides: sides**-s.n,
        survival=lambda x, sides: 1 - x / sides,
        support=lambda sides: (1, sides),
        integer=True,
        typed=False,
    ),
]

_CONTINUOUS = [
    Distribution(
        "Exponential",
        {"rate": "positive"},
        joint=lambda s, rate: rate**s.n * f.exp(-rate * s.total),
        survival=lambda x, rate: f.exp(-rate * x),
        support=_from(0),
        in_plans=lambda rate: ("Gamma", (f.ONE, 1 / rate)),
    ),
    Distribution(
        "Gamma",
        {"shape": "positive", "scale": "positive"},
        joint=_gamma,
        survival=lambda x, shape, scale: f.gamma_tail(shape, x / scale, upper=True),
        support=_from(0),
        open_ends=True,
        in_plans=lambda shape, scale: ("Gamma", (shape, scale)),
    ),
    Distribution(
        "Normal",
        {"mean": "real", "sd": "positive"},
        joint=_normal,
        survival=lambda x, mean, sd: f.normal_survival(x, mean, sd),
        in_plans=lambda mean, sd: ("Normal", (mean, sd)),
    ),
    Distribution(
        "LogNormal",
        {"mean": "real", "sd": "positive"},
        joint=lambda s, mean, sd: _normal(s.map(f.log), mean, sd) / s.product(),
        survival=lambda x, mean, sd: f.normal_survival(f.log(x), mean, sd),
        support=_from(0),
        open_ends=True,
        in_plans=lambda mean, sd: ("LogNormal", (mean, sd)),
    ),
    Distribution(
        "Cauchy",
        {"centre": "real", "scale": "positive"},
        joint=lambda s, centre, scale: (scale / f.PI) ** s.n / s.product(lambda x: scale**2 + (x - centre) ** 2),
        survival=lambda x, centre, scale: f.lift(f.HALF) - f.call("atan", (x - centre) / scale) / f.PI,
    ),
    Distribution("StudentT", {"df": "positive"}, joint=_student, survival=_student_survival),
    Distribution(
        "Laplace",
        {"centre": "real", "scale": "positive"},
        joint=lambda s, centre, scale: f.exp(-s.sum(lambda x: f.absolute(x - centre)) / scale) / (2 * scale) ** s.n,
        survival=_laplace_survival,
    ),
    Distribution(
        "Logistic",
        {"centre": "real", "scale": "positive"},
        joint=_logistic,
        survival=lambda x, centre, scale: f.expit((centre - x) / scale),
    ),
    Distribution(
        "Uniform",
        {"low": "real", "high": "real"},
        joint=lambda s, low, high: (high - low) ** -s.n,
        survival=lambda x, low, high: (high - x) / (high - low),
        support=lambda low, high: (low, high),
        margins=lambda low, high: (high - low,),
        in_plans=lambda low, high: ("Uniform", (low, high)),
    ),
    Distribution(
        "Weibull",
        {"scale": "positive", "shape": "positive"},
        joint=_weibull,
        survival=lambda x, scale, shape: f.exp(-(x**shape) * scale**-shape),
        support=_from(0),
        open_ends=True,
    ),
    Distribution(
        "Beta",
        {"a": "positive", "b": "positive"},
        joint=lambda s, a, b: s.product() ** (a - 1) * s.product(lambda x: 1 - x) ** (b - 1) / f.beta(a, b) ** s.n,
        survival=lambda x, a, b: f.beta_tail(a, b, x, upper=True),
        support=lambda a, b: (0, 1),
        open_ends=True,
    ),
    Distribution(
        "Gumbel",
        {"scale": "positive", "mode": "real"},
        joint=lambda s, scale, mode: _gumbel(s, scale, mode, -1),
        survival=lambda x, scale, mode: 1 - f.exp(-f.exp((mode - x) / scale)),
        settings=(False,),
    ),
    Distribution(
        "GumbelMin",
        {"scale": "positive", "mode": "real"},
        joint=lambda s, scale, mode: _gumbel(s, scale, mode, 1),
        survival=lambda x, scale, mode: f.exp(-f.exp(x / scale) * f.exp(-mode / scale)),
        variant_of="Gumbel",
        settings=(True,),
    ),
    Distribution(
        "Pareto",
        {"least": "positive", "shape": "positive"},
        joint=lambda s, least, shape: shape**s.n * least ** (s.n * shape) * s.product() ** (-shape - 1),
        survival=lambda x, least, shape: least**shape * x**-shape,
        support=lambda least, shape: (least, f.INFINITY),
        positive=True,
    ),
    Distribution(
        "Rayleigh",
        {"scale": "positive"},
        joint=_rayleigh,
        survival=lambda x, scale: f.exp(-(x**2) / (2 * scale**2)),
        support=_from(0),
        open_ends=True,
    ),
]

FAMILIES = {family.name: family for family in sorted(_DISCRETE + _CONTINUOUS, key=lambda family: family.name.lower())}
