"""The count of successes in further trials whose chance has a beta distribution."""

from __future__ import annotations

from collections.abc import Hashable

import sympy
from flint import arb, fmpq

from ..calculus.nodes import NOUGHT, UNIT, Var, branch
from ..calculus.special import beta_integral, exact_series, hypergeometric_tail
from ..numbers import ONE, ZERO, Exact, Label, Value, binomial, spend, total, working
from ..numbers.arithmetic import whole_number
from ..numbers.balls import magnitude
from ..numbers.precision import bits
from .gambles import Event, Gamble, Integrand, Shape

Run = tuple[int, int]  # the first and last of some consecutive counts
CHANCE = Label("P", "P", "the beta-binomial chance of {3} successes in {2} trials, with shapes {0} and {1}")
_MAX_TERMS = 20_000  # past this an integral is quicker than the sum
_THETA, _U = sympy.Dummy("theta"), sympy.Dummy("u")


class _Sum(Value):
    """The beta-binomial masses of a run of counts."""

    method = "summed term by term in ball arithmetic"

    def __init__(self, trials: int, shape: Shape, run: Run) -> None:
        self.trials, self.run, self.parts = trials, run, tuple(shape)

    def _enclose(self) -> arb:
        m, (first, last), (a, b) = self.trials, self.run, self.parts
        start = (
            binomial(Exact(m), Exact(first)) * beta_integral(a + first, b + (m - first)) / beta_integral(a, b)
        )
        with working(bits() + m.bit_length() + max(0, magnitude((a + b).ball())) + 4):
            term = found = start.ball()
            left, right = a.ball(), b.ball()
            for k in range(first, last):
                term *= (left + k) * (m - k) / ((right + (m - k - 1)) * (k + 1))
                found += term
            spend()
            return found

    def _find_rational(self) -> fmpq | None:
        m, (first, last), (a, b) = self.trials, self.run, (part.rational() for part in self.parts)
        if a is None or b is None or m > _MAX_TERMS:
            return None

        def ratio(k: int) -> tuple[int, int]:
            step = (a + k) * (m - k) / ((b + m - k - 1) * (k + 1))
            return step.p, step.q

        return (exact_series(ratio, last + 1) - exact_series(ratio, first)) / exact_series(ratio, m + 1)

    def _find_key(self) -> Hashable:
        return "beta-binomial", self.trials, self.run, *[part.key for part in self.parts]


def _at_least(trials: int, shape: Shape, count: int) -> Value:
    """That many succeed when the count-th smallest of the trials' uniform variables lies below the chance."""
    if not 0 < count <= trials:
        return ONE if count <= 0 else ZERO
    a, b = map(whole_number, shape)
    if a is not None and b is not None:
        return hypergeometric_tail(a + b + trials - 1, trials, a + count - 1, count)
    below = branch(Var(_THETA) - Var(_U), NOUGHT, UNIT, UNIT)
    return Integrand(below, (_THETA, _U)).mean_of(
        below, [shape, Shape(Exact(count), Exact(trials - count + 1))]
    )


def run_chance(trials: int, shape: Shape, run: Run) -> Value:
    """P(first <= K <= last) for a beta-binomial K."""
    first, last = run
    whole = None not in map(whole_number, shape)
    if last - first < (50 if whole else _MAX_TERMS) and not (whole and trials > _MAX_TERMS):
        return _Sum(trials, shape, run)
    if first == 0 or (last < trials and first * (shape.a + shape.b) < trials * shape.a):  # use the near tail
        shape, first, last = Shape(shape.b, shape.a), trials - last, trials - first
    return _at_least(trials, shape, first) - _at_least(trials, shape, last + 1)


class Counts(Event):
    """The event that the successes in further trials lie in one of some runs."""

    def __init__(self, trials: int, runs: list[Run], weight: Value = ONE) -> None:
        self.trials = self.degree = trials
        self.runs, self.weight = runs, weight

    def __repr__(self) -> str:
        written = [f"{first} to {last}" if first < last else f"{first}" for first, last in self.runs]
        return " or ".join(written if len(written) < 7 else [*written[:3], "...", written[-1]]) or "no count"

    def reaches(self, end: Value) -> bool:
        return bool(self.runs) and (self.runs[0][0] == 0 if end is ZERO else self.runs[-1][1] == self.trials)

    def chance(self, shape: Shape) -> Value:
        chance = total(run_chance(self.trials, shape, run) for run in self.runs)
        return chance.named(CHANCE, *shape, self.trials, self)

    def complement(self) -> Counts:
        edges = [-1, *[end for run in self.runs for end in run], self.trials + 1]
        gaps = [(before + 1, after - 1) for before, after in zip(edges[::2], edges[1::2])]
        return Counts(self.trials, [(first, last) for first, last in gaps if first <= last])

    def is_symmetric(self) -> bool:
        return sum(self.runs[0]) == self.trials

    def over_distance(self, end: Value) -> Gamble:
        """C(m, k) = m / k * C(m - 1, k - 1) takes one factor of the chance out of each term."""
        if end is ZERO:
            runs = [(first - 1, last - 1) for first, last in self.runs]
            return Counts(self.trials - 1, runs, Exact(self.trials) / self.runs[0][0])
        return Counts(self.trials - 1, self.runs, Exact(self.trials) / (self.trials - self.runs[-1][1]))
