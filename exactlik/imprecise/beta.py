"""The imprecise beta model for Bernoulli data, and the product of two such models."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import Literal

import sympy
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from .. import display
from ..errors import InputError
from ..exact_tests.classical import KINDS, beta_limits, tails_for
from ..hints import ExpressionLike, HypothesisLike, NumberLike
from ..likelihood.credible import smallest_level_set
from ..likelihood.labels import LEVEL
from ..likelihood.likelihood import Likelihood
from ..limits import MAX_COUNT
from ..real import (
    ONE,
    ZERO,
    Label,
    Piece,
    Region,
    Value,
    working,
)
from ..real.arithmetic import as_integer
from ..real.comparison import order_if_known
from ..real.formatting import with_fraction
from ..spaces.space import Hypothesis, Space, check_names
from ..spaces.validity import read_gamble
from ..spaces.witness import Probability
from ..validation import as_choice, as_count, as_count_or_symbol, as_positive, as_probability
from .extremes import event_bound, mean_bound
from .gambles import UNIT_INTERVAL, FunctionGamble, Posteriors, RegionEvent
from .joint import larger_chance
from .pairs import joint_bound, joint_mean_bound
from .prediction import Prediction
from .reading import IntervalKind, region_of, side_of, solved

_MODEL = "under the imprecise beta model with s = {1}, Walley (6.1)"
UPPER = Label("upper(A)", r"\overline{P}(A \mid x)", f"The upper probability of A = [{{0}}] {_MODEL} and (6.2)")
LOWER = Label("lower(A)", r"\underline{P}(A \mid x)", f"The lower probability of A = [{{0}}] {_MODEL} and (6.2)")
UPPER_MEAN = Label("upper E(g)", r"\overline{E}(g \mid x)", f"The upper expectation of g = {{0}} {_MODEL}")
LOWER_MEAN = Label("lower E(g)", r"\underline{E}(g \mid x)", f"The lower expectation of g = {{0}} {_MODEL}")
CREDIBLE = Label("C", "C", "The {0} imprecise beta credible interval with alpha = {1}, Walley section 6.3")
SMALLEST = Label("C", "C", "The smallest likelihood set with a lower probability of at least {1}: where L >= {0}")
_OF_A = "probability of A = [{0}] under two models, Walley section 6.4"
PAIR_UPPER = Label("upper(A)", r"\overline{P}(A \mid x)", f"The upper {_OF_A}")
PAIR_LOWER = Label("lower(A)", r"\underline{P}(A \mid x)", f"The lower {_OF_A}")
PAIR_UPPER_MEAN = Label("upper E(g)", r"\overline{E}(g \mid x)", "The upper expectation of g = {0} under two models")
PAIR_LOWER_MEAN = Label("lower E(g)", r"\underline{E}(g \mid x)", "The lower expectation of g = {0} under two models")
GUARANTEE = (
    "Under a monotone stopping rule, upper probabilities of one-sided hypotheses are valid p-values, "
    "and one-sided and equitailed credible intervals are confidence intervals."
)
PAIR_GUARANTEE = "With fixed sample sizes, the upper probability that one chance is the larger is a valid p-value."
NO_GUARANTEE = "No frequentist guarantee holds unless s is at least 1."


class ImpreciseBeta:
    """Inference from all priors Beta(s t, s (1 - t)) with 0 < t < 1, Walley (6.1).

    The posteriors are Beta(successes + s t, failures + s (1 - t)). With s >= 1, one-sided
    inferences are valid under every monotone stopping rule. The counts and s may be
    symbols, and so may the `constants` in a hypothesis, wherever the bound has a formula.

    >>> from sympy import symbols
    >>> theta = symbols("theta")
    >>> model = ImpreciseBeta(1, 5, theta)
    >>> model.upper(theta >= 0.5).exact, model.credible_set(0.05)
    (7/64, [0.00421074, 0.641235])
    """

    def __init__(
        self,
        successes: NumberLike,
        failures: NumberLike,
        theta: Symbol | None = None,
        s: NumberLike = 1,
        constants: Symbol | Iterable[Symbol] = (),
    ) -> None:
        self.successes = as_count_or_symbol(successes, "successes", most=MAX_COUNT)
        self.failures = as_count_or_symbol(failures, "failures", most=MAX_COUNT)
        self.s = as_positive(s, "s")
        self.theta = Symbol("theta") if theta is None else theta
        if not isinstance(self.theta, Symbol):
            raise InputError(f"theta must be the sympy Symbol for the chance of success, not {theta!r:.60}")
        self.space = Space({self.theta: (ZERO, ONE)})
        self.posteriors = Posteriors(self.successes, self.failures, self.s)
        given = [constants] if isinstance(constants, Symbol) else constants
        self.constants = frozenset(given).union(*[number.free_symbols for number in self.posteriors])
        if self.theta in self.constants:
            raise InputError(f"the counts, s and constants must not hold the parameter {self.theta}")

    @functools.cached_property
    def likelihood(self) -> Likelihood:
        """theta**successes * (1 - theta)**failures."""
        return Likelihood.binomial(self.successes, self.successes + self.failures, self.theta)

    def upper(self, A: HypothesisLike) -> Value:
        """The largest posterior probability of A. For a one-sided A it is (6.2)."""
        return self._probability(A, 1, UPPER)

    def lower(self, A: HypothesisLike) -> Value:
        """The smallest posterior probability of A."""
        return self._probability(A, -1, LOWER)

    def consistency(self, A: HypothesisLike) -> Value:
        """The upper probability of a one-sided hypothesis, which for s >= 1 is a valid p-value (Theorem 6.1)."""
        return self._probability(A, 1, UPPER, one_sided=True)

    def is_one_sided(self, A: HypothesisLike) -> bool:
        """Whether A says only that theta is below some value, or only that it is above."""
        with working():
            return side_of(region_of(self.space, self._hypothesis(A)), UNIT_INTERVAL) is not None

    def _hypothesis(self, A: HypothesisLike | Hypothesis) -> Hypothesis:
        return self.space.hypothesis(A, self.constants)

    def _probability(self, given: HypothesisLike, direction: int, label: Label, one_sided: bool = False) -> Value:
        def bound() -> Value:
            if one_sided and not self.is_one_sided(given):
                raise InputError(
                    f"consistency needs a one-sided hypothesis such as {self.theta} >= 0.5, since the upper "
                    f"probability of {A.written} is not a valid p-value; use upper for that"
                )
            return self._bound(direction, region_of(self.space, A))

        A = self._hypothesis(given)
        return Probability(solved(bound, bool(self.constants)), label, (A.written, self.s))

    def _bound(self, direction: int, region: Region) -> Value:
        return event_bound(RegionEvent(region), self.posteriors, direction)

    def upper_expectation(self, g: ExpressionLike) -> Value:
        """The largest posterior mean of a function g of theta."""
        return self._expectation(g, 1, UPPER_MEAN)

    def lower_expectation(self, g: ExpressionLike) -> Value:
        """The smallest posterior mean of g."""
        return self._expectation(g, -1, LOWER_MEAN)

    def _expectation(self, g: ExpressionLike, direction: int, label: Label) -> Value:
        function = FunctionGamble(read_gamble(self.space, g, self.constants), (self.theta,))
        bound = functools.partial(mean_bound, function, self.posteriors, direction)
        return solved(bound, bool(self.constants)).named(label, function.g, self.s)

    def credible_set(
        self, alpha: NumberLike = 0.05, kind: IntervalKind | Literal["likelihood"] = "equitailed"
    ) -> Region:
        """A closed interval with a lower probability of at least 1 - alpha (section 6.3).

        "upper" has an upper limit, "lower" a lower one, and "equitailed" both, each at alpha / 2.
        "likelihood" is the smallest likelihood set; it alone has no frequentist guarantee.
        """
        size = as_probability(alpha, "alpha")
        if as_choice(kind, "kind", (*KINDS, "likelihood")) != "likelihood":
            return beta_limits(*self.posteriors, *tails_for(size, kind)).named(CREDIBLE, kind, size)
        if size.free_symbols or any(number.free_symbols for number in self.posteriors):
            raise InputError("a likelihood set needs numbers, not symbols, for the counts, s and alpha")
        lower = functools.partial(self._bound, -1)
        model = "the lower probability {0}", ()
        region, level = smallest_level_set(self.space, self.likelihood.node, lower, 1 - size, model)
        return Region([Piece(region.low, region.high)]).named(SMALLEST, level.named(LEVEL), 1 - size)

    def predictive(self, trials: NumberLike = 1) -> Prediction:
        """Bounds on the number of successes in further trials."""
        count = as_count(trials, "trials", most=MAX_COUNT)
        return Prediction(self.posteriors, self.theta, count, 0, f"the successes in {count} further trials")

    def population(self, size: NumberLike) -> Prediction:
        """Bounds on the number of successes in a whole population, sampled without replacement."""
        count = as_count(size, "size", most=MAX_COUNT)
        x, y = as_integer(self.successes) or 0, as_integer(self.failures) or 0
        if count < x + y:
            raise InputError(f"the population's size {count} must be at least the sample's, {x + y}")
        return Prediction(self.posteriors, self.theta, count - x - y, x, f"the successes in the population of {count}")

    def plot(
        self,
        ax: display.Axes | None = None,
        *,
        alpha: NumberLike = 0.05,
        xlim: Sequence[NumberLike] | None = None,
        **style: object,
    ) -> display.Axes:
        """The band of posterior distribution functions, with the credible interval. Returns matplotlib axes."""
        return display.plot_posteriors(self, ax, alpha=alpha, xlim=xlim, **style)

    def __mul__(self, other: ImpreciseBeta) -> ImpreciseBetaPair:
        """The model for two independent samples, each with its own chance."""
        return ImpreciseBetaPair(self, other) if isinstance(other, ImpreciseBeta) else NotImplemented

    @property
    def summary(self) -> str:
        x, y, s = map(with_fraction, self.posteriors)
        return f"{self.theta}: successes = {x}, failures = {y}, s = {s}"

    @property
    def guarantee(self) -> str:
        """What is promised of the model's frequentist behaviour."""
        return GUARANTEE if order_if_known(self.s, ONE) in (0, 1) else NO_GUARANTEE

    def __repr__(self) -> str:
        return f"Imprecise beta model for {self.summary}\n{self.guarantee}"


class ImpreciseBetaPair:
    """The product of two `ImpreciseBeta` models: every pair of their priors, taken independently.

    With s = 1 the upper probability of c >= e is Fisher's one-sided p-value (Walley, section 6.4).

    >>> from sympy import symbols
    >>> from exactlik import ImpreciseBeta
    >>> c, e = symbols("c e")
    >>> (ImpreciseBeta(0, 1, c) * ImpreciseBeta(11, 0, e)).upper(c >= e).exact
    1/12
    """

    def __init__(self, first: ImpreciseBeta, second: ImpreciseBeta) -> None:
        check_names([first.theta, second.theta])
        if first.theta == second.theta:
            raise InputError(f"both models are for {first.theta}; give each its own symbol, or add the counts")
        if first.constants or second.constants:
            raise InputError("a product of two models needs numbers, not symbols, for the counts and s")
        self.arms = first, second
        self.space = first.space.joined(second.space)
        self.families = {arm.theta: arm.posteriors for arm in self.arms}

    def upper(self, A: HypothesisLike) -> Value:
        """The largest posterior probability of A."""
        return self._probability(self.space.hypothesis(A), 1, PAIR_UPPER)

    def lower(self, A: HypothesisLike) -> Value:
        """The smallest posterior probability of A."""
        return self._probability(self.space.hypothesis(A), -1, PAIR_LOWER)

    def _probability(self, A: Hypothesis, direction: int, label: Label) -> Value:
        found = 1 - self._bound(A.condition, -direction) if A.complement else self._bound(A.condition, direction)
        return Probability(found, label, (A.written,))

    def consistency(self, A: HypothesisLike) -> Value:
        """The upper probability as a p-value: for c >= e, c <= e, or a one-sided hypothesis about one chance."""
        if not self.is_one_sided(A):
            c, e = self.space.parameters
            raise InputError(f"consistency needs a one-sided hypothesis such as {c} >= {e}; else use upper")
        return self.upper(A)

    def is_one_sided(self, A: HypothesisLike) -> bool:
        """Whether A only orders the two chances, or is one-sided in one of them."""
        hypothesis = self.space.hypothesis(A)
        for arm in self.arms:
            if hypothesis.condition.free_symbols <= {arm.theta}:
                return arm.is_one_sided(hypothesis)
        return self.larger(hypothesis) is not None

    def larger(self, A: Hypothesis) -> sympy.Symbol | None:
        """The chance that A says is the larger, if that is all it says."""
        with working():
            return larger_chance(self.space, A.written)

    def _bound(self, condition: Boolean, direction: int) -> Value:
        """With p and q the probabilities of a condition on each arm, p q and p + q - p q both rise with p and q."""
        with working():
            condition = sympy.to_nnf(condition, simplify=False)
            for join in (sympy.And, sympy.Or):
                if all(len(part.free_symbols) < 2 for part in join.make_args(condition)):
                    p, q = self._by_arm(join, condition, direction)
                    return p * q if join is sympy.And else p + q * (1 - p)
            return joint_bound(self.space, self.families, condition, direction)

    def _by_arm(self, join: type[sympy.And | sympy.Or], condition: Boolean, direction: int) -> list[Value]:
        parts = join.make_args(condition)
        second = [part for part in parts if self.arms[1].theta in part.free_symbols]
        own = join(*[part for part in parts if part not in second]), join(*second)
        return [(arm.upper if direction > 0 else arm.lower)(Hypothesis(A)) for arm, A in zip(self.arms, own)]

    def upper_expectation(self, g: ExpressionLike) -> Value:
        """The largest posterior mean of g: a sum such as e - c, a product such as e / c, or the log of one."""
        return self._expectation(g, 1, PAIR_UPPER_MEAN)

    def lower_expectation(self, g: ExpressionLike) -> Value:
        """The smallest posterior mean of g."""
        return self._expectation(g, -1, PAIR_LOWER_MEAN)

    def _expectation(self, g: ExpressionLike, direction: int, label: Label) -> Value:
        node = read_gamble(self.space, g)
        with working():
            return joint_mean_bound(self.families, node, direction).named(label, node)

    @property
    def guarantee(self) -> str:
        """What is promised of the model's frequentist behaviour."""
        return next((arm.guarantee for arm in self.arms if arm.s < 1), PAIR_GUARANTEE)

    def __repr__(self) -> str:
        first, second = (arm.summary for arm in self.arms)
        return f"Two independent imprecise beta models\n  {first}\n  {second}\n{self.guarantee}"
