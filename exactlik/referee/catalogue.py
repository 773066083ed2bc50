"""Every named quantity. Most are a method applied to a kind of data, and are built as that product."""

from __future__ import annotations

import difflib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import exactlik as el

from ..errors import InputError
from ..report.tables import Table
from . import columns as col
from .registry import HardCase, Input, Quantity, Result, simplified


class Data(NamedTuple):
    """A kind of data: its columns, and how they make a likelihood, a Q and a hypothesis."""

    name: str
    inputs: tuple[Input, ...]
    likelihood: Callable[..., Any]
    hard: Sequence[HardCase]
    largest: int
    hypothesis: tuple[Input, ...]  # the value, if any, then the side
    points: tuple[Input, ...] = ()
    q_inputs: tuple[Input, ...] = ()
    q: Callable[..., Any] = lambda: None
    scale: Callable[[Any], Any] = lambda mu: mu  # the psi of the bounded derivative model


class Study:
    """One row of inputs, read as a likelihood `L`, a measure `q` and a hypothesis `A`."""

    def __init__(self, data: Data, inputs: dict[str, Any]) -> None:
        self.data, self.inputs = data, inputs
        self.L = data.likelihood(*self.values(data.inputs))
        first, *others = self.L.parameters
        self.of = first - others[0] if others else None  # two arms are compared by their difference

    def values(self, columns: Sequence[Input]) -> list[Any]:
        return [self.inputs[column.name] for column in columns]

    def __getitem__(self, name: str) -> Any:
        return self.inputs[name]

    @property
    def q(self) -> Any:
        found = self.data.q(*[value.exact for value in self.values(self.data.q_inputs)])
        return None if found is None else {self.L.parameters[0]: found}

    @property
    def A(self) -> Any:
        *value, side = self.values(self.data.hypothesis)
        return _relation(self.L.parameters[0], side, value[0] if value else self.L.parameters[1])

    def bounds(self, model: Any) -> tuple[Any, Any]:
        return model.lower(self.A), model.upper(self.A)

    def bounded_derivative(self) -> Any:
        return el.BoundedDerivative(self.L, self.data.scale(self.L.parameters[0]), self["c"])


def _relation(parameter: Any, side: str, other: Any) -> Any:
    import sympy

    from ..numbers.expressions import embed

    relation = {"at-most": sympy.Le, "at-least": sympy.Ge, "equal": sympy.Eq}[side]
    return relation(parameter, embed(other) if isinstance(other, el.Value) else other, evaluate=False)


def _symbol(name: str) -> Any:
    import sympy

    return sympy.Symbol(name)


def _log(argument: Any) -> Any:
    import sympy

    return sympy.log(argument)


def _variable(family: str, *parameters: Any) -> Any:
    from sympy import stats

    return getattr(stats, family)("x", *[el.value(parameter).exact for parameter in parameters])


def _two_arms(x1: int, n1: int, x2: int, n2: int) -> Any:
    return el.Likelihood.binomial(x1, n1, _symbol("p1")) * el.Likelihood.binomial(x2, n2, _symbol("p2"))


_CHANCES = col.two_points("level", "p", "the chance", 0.1, 0.25, 0.3, 0.5, 0.6, 0.75)
_RATES = col.two_points("positive", "rate", "the rate", 0.5, 1, 1.5, 2, 4)
_MEANS = col.two_points("real", "mu", "the mean", -1, 0, 0.5, 1, 2)
BINOMIAL = Data(
    "binomial", (col.X, col.N), lambda x, n: el.Likelihood.binomial(x, n), col.HARD_BINOMIAL, 10**9,
    (col.P, col.SIDE), _CHANCES, (col.Q_A, col.Q_B), lambda a, b: None if a == b == 1 else _variable("Beta", a, b),
    lambda theta: _log(theta / (1 - theta)),
)  # fmt: skip
TWO_ARM = Data("two-arm", col.ARMS, _two_arms, col.HARD_ARMS, 10**5, (col.ARM_SIDE,))
POISSON = Data(
    "poisson", (col.COUNT, col.EXPOSURE), lambda count, exposure: el.Likelihood.poisson(count, exposure),
    col.HARD_POISSON, 10**9, (col.RATE, col.SIDE), _RATES, (col.Q_RATE,),
    lambda mean: _variable("Exponential", 1 / mean), _log,
)  # fmt: skip
NORMAL = Data(
    "normal", (col.MEAN, col.SD, col.OBSERVATIONS), lambda mean, sd, n: el.Likelihood.normal_mean(mean, sd, n),
    col.HARD_NORMAL, 10**9, (col.MU, col.SIDE), _MEANS, (col.Q_MEAN, col.Q_SD),
    lambda mean, sd: _variable("Normal", mean, sd),
)  # fmt: skip


def _methods(
    data: Data,
) -> Iterator[tuple[str, str, tuple[Input, ...], tuple[Result, ...], Callable[[Study], Any]]]:
    """Name, meaning, further inputs, results and computation of each method that suits the data."""
    A, q = data.hypothesis, data.q_inputs
    of = "" if data.points else " for p1 - p2"
    yield ("support", f"Royall's 1/k support interval{of}", (col.K,), col.INTERVAL,
           lambda s: s.L.support_set(s["k"], s.of))  # fmt: skip
    yield ("glr", "generalized likelihood ratio (4.2)", A, col.only("glr", "the ratio"),
           lambda s: s.L.glr(s.A))  # fmt: skip
    yield ("posterior", "Bayesian posterior probability", (*A, *q), col.only("posterior", "the probability"),
           lambda s: s.L.posterior(s.A, s.q))  # fmt: skip
    yield ("contamination", "Walley's probabilities (3.1), (3.2)", (*A, *q, col.ALPHA0), col.BOUNDS,
           lambda s: s.bounds(el.Contamination(s.L, s.q, alpha0=s["alpha0"])))  # fmt: skip
    yield ("confidence", f"likelihood confidence set (3.4){of}", (col.ALPHA, *q), col.INTERVAL,
           lambda s: el.Contamination(s.L, s.q).confidence_set(s["alpha"], s.of))  # fmt: skip
    yield ("normalized", "normalized likelihood (5.2)", (*A, *q), col.only("consistency", "it can exceed 1"),
           lambda s: el.NormalizedLikelihood(s.L, s.q).consistency(s.A))  # fmt: skip
    yield ("e-value", "reciprocal of (5.2)", (*A, *q), col.only("evalue", "the evidence against the hypothesis"),
           lambda s: el.NormalizedLikelihood(s.L, s.q).e_value(s.A))  # fmt: skip
    if not data.points:
        return
    yield ("ratio", "likelihood ratio of two points", data.points, col.only("ratio", "first over second"),
           lambda s: s.L.ratio(*s.values(data.points)))  # fmt: skip
    yield ("credible", "contamination credible set (3.6)", (col.ALPHA, *q, col.ALPHA0), col.INTERVAL,
           lambda s: el.Contamination(s.L, s.q, alpha0=s["alpha0"]).credible_set(s["alpha"]))  # fmt: skip
    yield ("hpd", "highest posterior density interval", (col.ALPHA, *q), col.INTERVAL,
           lambda s: s.L.highest_density_set(s["alpha"], s.q))  # fmt: skip
    yield ("bounded", "bounded derivative probabilities", (A[0], col.ONE_SIDE, col.C), col.BOUNDS,
           lambda s: s.bounds(s.bounded_derivative()))  # fmt: skip
    yield ("bounded-set", "bounded derivative interval", (col.ALPHA, col.C), col.INTERVAL,
           lambda s: s.bounded_derivative().credible_set(s["alpha"]))  # fmt: skip


def _on_study(data: Data, method: Callable[[Study], Any], /, **inputs: Any) -> Any:
    return method(Study(data, inputs))


def _likelihood_quantities() -> Iterator[Quantity]:
    for data in (BINOMIAL, TWO_ARM, POISSON, NORMAL):
        for name, meaning, inputs, results, method in _methods(data):
            compute = functools.partial(_on_study, data, method)
            yield Quantity(
                f"{data.name}-{name}",
                meaning,
                (*data.inputs, *inputs),
                results,
                compute,
                data.hard,
                data.largest,
            )


def _beta(x: int, n: int, s: Any, name: str = "theta") -> Any:
    return el.ImpreciseBeta(x, n - x, _symbol(name), s)


def _beta_bounds(x: int, n: int, p: Any, side: str, s: Any) -> tuple[Any, Any]:
    model, A = _beta(x, n, s), _relation(_symbol("theta"), side, p)
    return model.lower(A), model.upper(A)


def _two_beta_bounds(x1: int, n1: int, x2: int, n2: int, side: str, s: Any) -> tuple[Any, Any]:
    model, A = _beta(x1, n1, s, "p1") * _beta(x2, n2, s, "p2"), _relation(_symbol("p1"), side, _symbol("p2"))
    return model.lower(A), model.upper(A)


def _predictive(x: int, n: int, s: Any) -> tuple[Any, Any]:
    found = el.ImpreciseDirichlet({"in": x, "out": n - x}, s).predictive({"in"})
    return found.lower, found.upper


def _exact_quantities() -> Iterator[Quantity]:
    counts, hard = (col.X, col.N), col.HARD_BINOMIAL
    yield Quantity("clopper-pearson", "exact binomial confidence interval", (*counts, col.ALPHA, col.ALTERNATIVE),
                   col.INTERVAL, lambda **inputs: el.clopper_pearson(**inputs), hard)  # fmt: skip
    yield Quantity("binomial-test", "exact binomial test", (*counts, col.P, col.ALTERNATIVE),
                   col.P_VALUE, lambda **inputs: el.binomial_test(**inputs), hard)  # fmt: skip
    yield Quantity("negative-binomial-test", "exact test after inverse sampling",
                   (col.SUCCESSES, col.FAILURES, col.P._replace(kind="level"), col.ALTERNATIVE),
                   col.P_VALUE, lambda **inputs: el.negative_binomial_test(**inputs), col.HARD_WAITING)  # fmt: skip
    yield Quantity("fisher-exact", "Fisher's test of [[a, b], [c, d]]", (*col.CELLS, col.ALTERNATIVE), col.P_VALUE,
                   lambda a, b, c, d, alternative: el.fisher_exact([[a, b], [c, d]], alternative), col.HARD_TABLES)  # fmt: skip
    yield Quantity("imprecise-beta", "imprecise beta probabilities", (*counts, col.P, col.ONE_SIDE, col.S),
                   col.BOUNDS, _beta_bounds, hard)  # fmt: skip
    yield Quantity("imprecise-beta-set", "imprecise beta credible interval", (*counts, col.ALPHA, col.KIND, col.S),
                   col.INTERVAL, lambda x, n, alpha, kind, s: _beta(x, n, s).credible_set(alpha, kind), hard)  # fmt: skip
    yield Quantity("two-arm-imprecise-beta", "two imprecise beta models", (*col.ARMS, col.ARM_SIDE, col.S),
                   col.BOUNDS, _two_beta_bounds, col.HARD_ARMS)  # fmt: skip
    yield Quantity("imprecise-dirichlet", "next in a set seen x times in n", (*counts, col.S),
                   col.BOUNDS, _predictive, hard)  # fmt: skip


Model = tuple[str, tuple[Input, ...], tuple[Input, ...]]  # a family, its two points, and what they share


def _plan(model: Model, inputs: dict[str, Any]) -> Any:
    family, points, shared = model
    others = [inputs[column.name] for column in shared]
    rows = ([*others, inputs[p.name]] if family == "Binomial" else [inputs[p.name], *others] for p in points)
    return el.Plan(*[_variable(family, *row) for row in rows], k=inputs["k"])


def _chances(model: Model, **inputs: Any) -> tuple[Any, ...]:
    plan, n, under = _plan(model, inputs), inputs["n"], int(inputs["under"])
    return plan.weak(n, under), plan.misleading(n, under), plan.strong(n, under)


def _sizes(model: Model, **inputs: Any) -> tuple[int, ...]:
    misleading = None if inputs["misleading"] == 1 else inputs["misleading"]
    return tuple(_plan(model, inputs).sample_size(inputs["weak"], misleading))


_EVIDENCE = (
    Result("weak", "the chance of weak evidence", ("w",)),
    Result("misleading", "the chance of strong evidence for the false hypothesis", ("m",)),
    Result("strong", "the chance of strong evidence for the true hypothesis"),
)
_SIZES = (
    Result("first", "the smallest n that meets the bounds", ("n", "samplesize")),
    Result("holds_from", "the n from which they always hold"),
)
_TARGETS = (
    Input("weak", "the largest chance of weak evidence", "level", col.one_of(0.05, 0.1, 0.2), "0.05"),
    Input("misleading", "the largest chance of misleading evidence", "probability", col.one_of(1, 0.02), "1"),
)
_TRIALS = Input("trials", "the trials in one observation", "size", col.one_of(2, 3, 10))


def _planning_quantities() -> Iterator[Quantity]:
    families: list[Model] = [
        ("Bernoulli", _CHANCES, ()),
        ("Binomial", _CHANCES, (_TRIALS,)),
        ("Poisson", _RATES, ()),
        ("Exponential", _RATES, ()),
        ("Normal", _MEANS, (col.SD,)),
    ]
    for model in families:
        name, inputs = model[0].lower(), (*model[1], *model[2])
        hard = [*col.HARD_PLANS, *(col.TIED_PLANS if name == "bernoulli" else ())]
        yield Quantity(f"plan-{name}", "weak, misleading and strong evidence", (*inputs, col.OBSERVATIONS, col.K, col.UNDER),
                       _EVIDENCE, functools.partial(_chances, model), hard)  # fmt: skip
        yield Quantity(f"sample-size-{name}", "sample size for strong evidence", (*inputs, *_TARGETS, col.K),
                       _SIZES, functools.partial(_sizes, model))  # fmt: skip


CATALOGUE = {q.name: q for q in (*_exact_quantities(), *_likelihood_quantities(), *_planning_quantities())}
_BY_SIMPLE_NAME = {simplified(name): quantity for name, quantity in CATALOGUE.items()}


def lookup(name: Any) -> Quantity:
    """The quantity with this name, whatever its case and punctuation."""
    if not isinstance(name, str):
        raise InputError(f"a quantity is given by its name, such as 'clopper-pearson', not {name!r:.60}")
    if simplified(name) not in _BY_SIMPLE_NAME:
        close = difflib.get_close_matches(name[:60].casefold(), CATALOGUE, 3, 0.5)
        hint = f" Did you mean {' or '.join(close)}?" if close else ""
        raise InputError(f"there is no quantity {name!r:.60}; `exactlik list` shows them all.{hint}")
    return _BY_SIMPLE_NAME[simplified(name)]


def quantities(name: str | None = None) -> Table:
    """The named quantities with their columns, or the meaning of each column of one.

    >>> quantities("binomial-test")["column"]
    ['x', 'n', 'p', 'alternative', 'pvalue']
    """
    if name is None:
        return Table(
            {
                "quantity": each.name,
                "inputs": " ".join(column.name for column in each.inputs),
                "results": " ".join(result.name for result in each.results),
                "meaning": each.meaning,
            }
            for each in CATALOGUE.values()
        )
    quantity = lookup(name)
    inputs = [(c.name, c.meaning, c.domain, c.default) for c in quantity.inputs]
    results = [(result.name, result.meaning, "result", None) for result in quantity.results]
    return Table(dict(zip(("column", "meaning", "values", "default"), row)) for row in [*inputs, *results])
