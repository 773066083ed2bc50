"""Every named quantity. Most are a method applied to a kind of data, and are built as that product."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..errors import InputError
from ..report.tables import Table
from .columns import (
    ALPHA,
    ALPHA0,
    ALTERNATIVE,
    ARM_SIDE,
    ARMS,
    BETA,
    BOUNDS,
    CELLS,
    CHANCES,
    ERROR_RATES,
    EVENTS,
    EVIDENCE,
    EXPECTATIONS,
    EXPOSURE,
    FAILURES,
    FUTURE,
    INTERVAL,
    KIND,
    MEAN,
    MEANS,
    MISLEADING_BOUNDS,
    MU,
    OBSERVATIONS,
    ONE_SIDE,
    P_VALUE,
    POPULATION,
    Q_A,
    Q_B,
    Q_MEAN,
    Q_RATE,
    Q_SD,
    RATE,
    RATES,
    SD,
    SIDE,
    SIZES,
    SUCCESSES,
    TAILS,
    TARGETS,
    TRIALS,
    UNDER,
    C,
    K,
    N,
    P,
    S,
    X,
    only,
)
from .hard import (
    HARD_ARMS,
    HARD_BINOMIAL,
    HARD_NORMAL,
    HARD_PLANS,
    HARD_POISSON,
    HARD_TABLES,
    HARD_TESTS,
    HARD_WAITING,
    TIED_PLANS,
)
from .registry import HardCase, Input, Quantity, Result, simplified

_OWN = [
    Quantity(name, meaning, inputs, results, (name.replace("-", "_"),), hard)
    for name, meaning, inputs, results, hard in [
        ("clopper-pearson", "exact binomial confidence interval",
         (X, N, ALPHA, ALTERNATIVE), INTERVAL, HARD_BINOMIAL),
        ("binomial-test", "exact binomial test",
         (X, N, P, ALTERNATIVE), P_VALUE, HARD_BINOMIAL),
        ("negative-binomial-test", "exact test after inverse sampling",
         (SUCCESSES, FAILURES, P._replace(kind="level"), ALTERNATIVE), P_VALUE, HARD_WAITING),
        ("fisher-exact", "Fisher's test of [[a, b], [c, d]]",
         (*CELLS, ALTERNATIVE), P_VALUE, HARD_TABLES),
        ("imprecise-beta", "imprecise beta probabilities",
         (X, N, P, ONE_SIDE, S), BOUNDS, HARD_BINOMIAL),
        ("imprecise-beta-set", "imprecise beta credible interval",
         (X, N, ALPHA, KIND, S), INTERVAL, HARD_BINOMIAL),
        ("imprecise-beta-future", "chances of y successes in m further trials",
         (X, N, *FUTURE, S), BOUNDS, HARD_BINOMIAL),
        ("imprecise-beta-population", "chances of y successes in a finite population",
         (X, N, *POPULATION, S), BOUNDS, HARD_BINOMIAL),
        ("imprecise-dirichlet", "chances that the next is in a set seen x times in n",
         (X, N, S), BOUNDS, HARD_BINOMIAL),
        ("two-arm-imprecise-beta", "imprecise beta probabilities for two arms",
         (*ARMS, ARM_SIDE, S), BOUNDS, HARD_ARMS),
        ("misleading-bound", "Royall's bounds on the chance of misleading evidence",
         (K,), MISLEADING_BOUNDS, ()),
    ]
]  # fmt: skip


class _Data(NamedTuple):
    """A kind of data, with the columns that give its hypothesis, its Q and two points to compare."""

    name: str
    inputs: tuple[Input, ...]
    hard: Sequence[HardCase]
    hypothesis: tuple[Input, ...]
    q: tuple[Input, ...] = ()
    points: tuple[Input, ...] = ()


_DATA = [
    _Data("binomial", (X, N), HARD_BINOMIAL, (P, SIDE), (Q_A, Q_B), CHANCES),
    _Data("two-arm", ARMS, HARD_ARMS, (ARM_SIDE,)),
    _Data("poisson", (EVENTS, EXPOSURE), HARD_POISSON, (RATE, SIDE), (Q_RATE,), RATES),
    _Data("normal", (MEAN, SD, OBSERVATIONS), HARD_NORMAL, (MU, SIDE), (Q_MEAN, Q_SD), MEANS),
]


def _methods(data: _Data) -> Iterator[tuple[str, str, tuple[Input, ...], tuple[Result, ...]]]:
    """The name, meaning, further inputs and results of each method that suits the data."""
    A, q, of = data.hypothesis, data.q, "" if data.points else " for p1 - p2"
    yield "support", f"Royall's 1/k support interval{of}", (K,), INTERVAL
    yield "glr", "generalized likelihood ratio (4.2)", A, only("glr", "the ratio")
    yield "posterior", "Bayesian posterior probability", (*A, *q), only("posterior", "the probability")
    yield "contamination", "Walley's probabilities (3.1), (3.2)", (*A, *q, ALPHA0), BOUNDS
    yield "confidence", f"likelihood confidence set (3.4){of}", (ALPHA, *q), INTERVAL
    yield "normalized", "normalized likelihood (5.2)", (*A, *q), only("consistency", "it can exceed 1")
    yield "normalized-bounds", "its lower and upper probabilities", (*A, *q), BOUNDS
    yield "e-value", "reciprocal of (5.2)", (*A, *q), only("evalue", "the evidence against the hypothesis")
    if data.points:
        yield "mle", "maximum likelihood estimate", (), only("mle", "the estimate")
        yield "mean", "contamination bounds on the parameter's mean", (*q, ALPHA0), EXPECTATIONS
        yield "ratio", "likelihood ratio of two points", data.points, only("ratio", "first over second")
        yield "credible", "contamination credible set (3.6)", (ALPHA, *q, ALPHA0), INTERVAL
        yield "hpd", "highest posterior density interval", (ALPHA, *q), INTERVAL
        yield "bounded", "bounded derivative probabilities", (A[0], ONE_SIDE, C), BOUNDS
        yield "bounded-set", "bounded derivative interval", (ALPHA, TAILS, C), INTERVAL


def _on_likelihoods() -> Iterator[Quantity]:
    for data in _DATA:
        for name, meaning, more, results in _methods(data):
            compute = ("on_likelihood", data.name, name)
            yield Quantity(f"{data.name}-{name}", meaning, (*data.inputs, *more), results, compute, data.hard)


def _plans() -> Iterator[Quantity]:
    families = {
        "Bernoulli": CHANCES,
        "Binomial": (*CHANCES, TRIALS),
        "Geometric": CHANCES,
        "Poisson": RATES,
        "Exponential": RATES,
        "Normal": (*MEANS, SD),
    }
    for family, inputs in families.items():
        name, model = family.lower(), (family, inputs[0].name.removesuffix("1"))
        yield Quantity(
            f"plan-{name}",
            "chances of weak, misleading and strong evidence",
            (*inputs, OBSERVATIONS, K, UNDER),
            EVIDENCE,
            ("plan", *model),
            [*HARD_PLANS, *(TIED_PLANS if name == "bernoulli" else ())],
        )
        meaning = "sample size for strong evidence"
        yield Quantity(f"sample-size-{name}", meaning, (*inputs, *TARGETS, K), SIZES, ("sample_size", *model))
        size = ALPHA._replace(meaning="the most that the test's size may be")
        tested, meaning = (*inputs, OBSERVATIONS, size), "error rates of the Neyman-Pearson test"
        yield Quantity(f"error-rates-{name}", meaning, tested, ERROR_RATES, ("error_rates", *model), HARD_TESTS)
        meaning, least = "sample size of the Neyman-Pearson test", only("n", "the smallest n that has these rates")
        size = size._replace(hard=size.hard[:2])  # a wide level and beta would sum to over 1
        yield Quantity(f"neyman-pearson-{name}", meaning, (*inputs, size, BETA), least, ("neyman_pearson", *model))


CATALOGUE = {q.name: q for q in (*_OWN, *_on_likelihoods(), *_plans())}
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
