"""Royall's planning of studies: the chances of weak and misleading evidence, and sample sizes."""

from __future__ import annotations

from collections.abc import Iterator

import exactlik as el

from ..columns import (
    ALPHA,
    CHANCES,
    MEANS,
    OBSERVATIONS,
    RATES,
    SD,
    K,
    choice,
    one_of,
    only,
)
from ..computing import for_all_rows, variable
from ..deferred import sympy
from ..hard import FAR, HUGE, TIE, hard_cases
from ..quantity import Input, Inputs, Quantity, Result

UNDER = choice("under", "which hypothesis is true", {"1": ("h1", "1-0"), "2": ("h2", "2-0")})
TRIALS = Input("trials", "the trials in one observation", "size", one_of(2, 3, 10))
TARGETS = (
    Input("weak", "the most chance of weak evidence", "level", one_of(0.05, 0.1, 0.2), "0.05"),
    Input("misleading", "the most chance of misleading evidence", "probability", one_of(1, 0.02), "1"),
)
BETA = Input("beta", "the most that the type II error rate may be", "level", one_of(0.05, 0.1, 0.2), "0.05")
EVIDENCE = (
    Result("weak", "the chance of weak evidence", ("w",)),
    Result("misleading", "the chance of strong evidence for the false hypothesis", ("m",)),
    Result("strong", "the chance of strong evidence for the true hypothesis"),
)
MISLEADING_BOUNDS = (
    Result("universal", "for any model and stopping rule"),
    Result("normal", "for two normal means and a fixed sample size"),
)
ERROR_RATES = (
    Result("size", "the chance of choosing the second hypothesis when the first is true", ("type1", "typei")),
    Result("beta", "the chance of choosing the first when the second is true", ("type2", "typeii")),
)
SIZES = (
    Result("first", "the smallest n that meets the bounds", ("n", "samplesize")),
    Result("holds_from", "the n from which they always hold"),
)

HARD_PLANS = hard_cases("n", {"one observation": [(1,)], FAR: [(5000,)], HUGE: [(10**6,)]})
HARD_TESTS = hard_cases("n", {"one observation": [(1,)], FAR: [(1000,)]})
TIED_PLANS = hard_cases(
    "p1 p2 k n", {TIE: [(0.25, 0.75, 9, 4), (0.25, 0.75, 27, 5), (0.25, 0.5, 8, 3), (0.25, 0.75, 243, 45)]}
)


def chance_names(under: int | sympy.Expr) -> tuple[str, ...]:
    """Strong evidence is named by its truth under H1 or H2, and by what it favours under a third distribution."""
    return ("weak", "misleading", "strong") if isinstance(under, int) else ("weak", "favours_1", "favours_2")


def evidence_chances(study: el.Plan, n: int, under: int | sympy.Expr) -> dict[str, el.Value]:
    first, weak, second = study.chances(n, under)
    return dict(zip(chance_names(under), (weak, second, first) if under == 1 else (weak, first, second)))


def _for_family(
    family: str, points: tuple[Input, Input], before: tuple[Input, ...] = (), after: tuple[Input, ...] = ()
) -> Iterator[Quantity]:
    """`points` hold the parameter that the hypotheses differ in. sympy lists the others `before` or `after` it."""
    name, model = family.lower(), (*points, *before, *after)

    def plan(given: Inputs) -> el.Plan:
        return for_all_rows(new_plan, given, given, (*model, K) if "k" in given else model)

    def new_plan(given: Inputs) -> el.Plan:
        h1, h2 = (variable(family, *(given[column.name] for column in (*before, point, *after))) for point in points)
        return el.Plan(h1, h2, given.get("k", 8))

    yield Quantity(
        f"plan-{name}",
        "chances of weak, misleading and strong evidence",
        (*model, OBSERVATIONS, K, UNDER),
        EVIDENCE,
        lambda n, under, **given: tuple(evidence_chances(plan(given), n, int(under)).values()),
        [*HARD_PLANS, *TIED_PLANS] if family == "Bernoulli" else HARD_PLANS,
    )
    yield Quantity(
        f"sample-size-{name}",
        "sample size for strong evidence",
        (*model, *TARGETS, K),
        SIZES,
        lambda weak, misleading, **given: plan(given).sample_size(weak, None if misleading == 1 else misleading),
    )
    size = ALPHA._replace(meaning="the most that the test's size may be")
    yield Quantity(
        f"error-rates-{name}",
        "error rates of the Neyman-Pearson test",
        (*model, OBSERVATIONS, size),
        ERROR_RATES,
        lambda n, alpha, **given: plan(given).error_rates(n, alpha),
        HARD_TESTS,
    )
    small_size = size._replace(hard=tuple(case for case in size.hard if case[0] == FAR))  # alpha + beta must be below 1
    yield Quantity(
        f"neyman-pearson-{name}",
        "sample size of the Neyman-Pearson test",
        (*model, small_size, BETA),
        only("n", "the smallest n that has these rates"),
        lambda alpha, beta, **given: plan(given).neyman_pearson_size(alpha, beta).first,
    )


QUANTITIES = [
    Quantity(
        "misleading-bound",
        "Royall's bounds on the chance of misleading evidence",
        (K,),
        MISLEADING_BOUNDS,
        lambda k: (el.universal_bound(k), el.normal_bound(k)),
    ),
    *_for_family("Bernoulli", CHANCES),
    *_for_family("Binomial", CHANCES, before=(TRIALS,)),
    *_for_family("Geometric", CHANCES),
    *_for_family("Poisson", RATES),
    *_for_family("Exponential", RATES),
    *_for_family("Normal", MEANS, after=(SD,)),
]
