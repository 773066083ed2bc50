"""Work that the clock cuts short must leave no trace: a second try gives what a fresh model gives."""

import random
from contextlib import suppress

from sympy import Rational

import exactlik as el

from . import general, several
from ._shared import budgeted, random_hypothesis


def one_parameter(rng):
    expr, low, high = general.random_likelihood(rng)
    L = el.Likelihood(expr + Rational(1, 100), {general.t: (low, high)})
    A, _ = random_hypothesis(rng, general.t, [(2 * low + high) / 3, (low + high) / 2], depth=1)
    model = el.Contamination(L)
    return [lambda: model.upper(A), lambda: model.lower(A), model.confidence_set, lambda: L.support_set(2)]


def two_parameters(rng):
    L, grid = several.random_box(rng)
    A, _ = several.random_condition(rng, grid)
    return [lambda: L.sup(A), lambda: L.integral(A), L.sup]


@budgeted
def second_tries(rng):
    make, seed = rng.choice([one_parameter, two_parameters]), rng.random()
    expected = [f"{ask():.7e}" for ask in make(random.Random(seed))]
    questions, seconds = make(random.Random(seed)), 1e-5
    while seconds < 0.02:
        index, seconds = rng.randrange(len(questions)), seconds * rng.uniform(1, 2.5)
        with suppress(el.Undecided), el.budget(seconds=seconds):
            assert f"{questions[index]():.7e}" == expected[index], (make.__name__, index)
    assert [f"{ask():.7e}" for ask in questions] == expected, make.__name__


CHECKS = [second_tries]
