"""Walley's first method: posterior upper and lower probabilities from an epsilon-contamination class."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable
from typing import TypeVar

from ..errors import InputError
from ..expr.nodes import Node
from ..hints import ExpressionLike, HypothesisLike, NumberLike
from ..likelihood.bounds import LikelihoodBounds
from ..likelihood.credible import smallest_level_set, subset_of
from ..likelihood.labels import LEVEL
from ..likelihood.likelihood import Likelihood
from ..likelihood.sets import JointSet, likelihood_set
from ..real import ONE, ZERO, Exact, Label, Region, Value, working
from ..real.comparison import order_if_known
from ..real.extremes import UnlessInfinite
from ..real.formatting import with_fraction
from ..real.provisos import given
from ..spaces.measure import MeasureLike
from ..spaces.space import Hypothesis, Point
from ..spaces.validity import read_gamble
from ..spaces.witness import Probability
from ..validation import as_probability
from .expectations import upper_expectation
from .method import ALPHA, WeightedMethod
from .thresholds import least_epsilon

EPSILON = Label("epsilon", r"\varepsilon", "The weight of the contamination")
EPSILON0 = Label("epsilon", r"\varepsilon", "The least weight of contamination that Theorem 3.1 allows")
ALPHA0 = Label("alpha0", r"\alpha_0", "The largest level at which the guarantee is to hold")
TAU = Label("tau", r"\tau", "The odds of contamination")
UPPER = Label("upper(A)", r"\overline{P}(A \mid x)", "The posterior upper probability, Walley (3.1)")
POINT_UPPER = Label("upper(A)", r"\overline{P}(A \mid x)", "The upper probability of a point, Walley (3.1) and (3.3)")
LOWER = Label("lower(A)", r"\underline{P}(A \mid x)", "The posterior lower probability, Walley (3.2)")
CONFIDENCE = Label("C", "C^*", "The likelihood confidence set, Walley (3.4) and (3.5): the points where L > {0}")
CREDIBLE = Label("C", "C", "The smallest likelihood set that meets Walley (3.6): the points where {1:L} exceeds {0}")
UPPER_MEAN = Label("upper E(g)", r"\overline{E}(g \mid x)", "The posterior upper expectation of g = {0}")
LOWER_MEAN = Label("lower E(g)", r"\underline{E}(g \mid x)", "The posterior lower expectation of g = {0}, through -g")


Number = TypeVar("Number", Value, float)


def _upper_probability(inside: Number, total: Number, tau: Number, supremum: Number) -> Number:
    """(3.1), from the integrals of L over A and over the space, and its finite supremum over A."""
    contamination = tau * supremum
    return (inside + contamination) / (total + contamination)


def _lower_probability(inside: Value, total: Value, tau: Value, supremum_outside: Value, zero: Value) -> Value:
    """(3.2), which is `zero` if L is unbounded outside A."""
    return UnlessInfinite(supremum_outside, inside / (total + tau * supremum_outside), zero)


def _with_odds(epsilon: Value) -> tuple[Value, Value]:
    return epsilon, (epsilon / (1 - epsilon)).named(TAU)


def _least(alpha0: Value) -> tuple[Value, Value]:
    """The epsilon and tau of Theorem 3.1."""
    return _with_odds(least_epsilon(alpha0.named(ALPHA0)).named(EPSILON0))


_DEFAULT = _least(Exact(1) / 10)


class Contamination(WeightedMethod):
    """Inference from all priors (1 - epsilon) Q + epsilon P, where P is arbitrary (Walley, section 3).

    Give `alpha0` (default 1/10), the largest level at which the frequentist guarantee must
    hold, or `epsilon` itself. Choose Q and the space without looking at the data.

    >>> from sympy import symbols
    >>> from exactlik import Likelihood
    >>> theta = symbols("theta")
    >>> model = Contamination(Likelihood(theta * (1 - theta)**5, {theta: (0, 1)}))
    >>> model.upper(theta >= 0.5).exact, model.confidence_set(0.05)
    (38/83, (0.00119763, 0.722421))
    """

    consistency_name = "upper probability"

    def __init__(
        self,
        L: Likelihood | LikelihoodBounds,
        q: MeasureLike = None,
        *,
        alpha0: NumberLike | None = None,
        epsilon: NumberLike | None = None,
    ) -> None:
        if alpha0 is not None and epsilon is not None:
            raise InputError("give alpha0 or epsilon, not both")
        super().__init__(L, q)
        if epsilon is not None:
            self.epsilon, self.tau = _with_odds(as_probability(epsilon, "epsilon").named(EPSILON))
        else:
            self.epsilon, self.tau = _DEFAULT if alpha0 is None else _least(as_probability(alpha0, "alpha0", "["))

    def upper(self, A: HypothesisLike) -> Value:
        """(3.1): the largest posterior probability of A. It is 1 if L is unbounded on A."""
        L, over = self.likelihood, self.likelihood.hypothesis(A)
        inside, supremum = L.integral(over, self.q), L.sup(over)
        total = self.normaliser if self._is_precise else self._mixed_total(over, inside)
        finite = _upper_probability(inside, total, self.tau, supremum)
        label = POINT_UPPER if getattr(over.condition, "rel_op", None) == "==" else UPPER
        return Probability(UnlessInfinite(supremum, finite, given(ONE, self.normaliser)), label, ())

    consistency = upper

    def likelihood_level(self, alpha: Value) -> Value:
        """(3.3) solved for L: the level above which a point without mass has an upper probability above alpha."""
        return alpha / (self.tau * (1 - alpha)) * self.normaliser

    def exceptional_points(self) -> list[Point]:
        """The points at which Q has mass, which adds to their upper probability."""
        return [point for point, _ in self.q.atoms()]

    def point_consistency(self, ratio: float, point: Point | None = None) -> float:
        """In floats, (3.1) for a single point where L / normaliser = ratio. With no mass there, it is (3.3)."""
        if ratio == math.inf:
            return 1.0
        mass, total = 0.0, 1.0
        if point is not None:
            mass = self._masses.get(self._key_of(point), 0.0)
            if not self._is_precise:
                total += mass * (ratio - float(self.lower_likelihood.value_at(point) / self.normaliser))
        return _upper_probability(mass * ratio, total, self._rough_tau, ratio)

    @functools.cached_property
    def _rough_tau(self) -> float:
        return float(self.tau)

    @functools.cached_property
    def _masses(self) -> dict[Hashable, float]:
        return {self._key_of(point): float(mass) for point, mass in self.q.atoms()}

    def _key_of(self, point: Point) -> Hashable:
        return tuple(point[x].key for x in self.likelihood.parameters)

    def confidence_level(self, alpha: Value) -> Value:
        """(3.5): `likelihood_level` with tau = 1 / (1 - alpha), whatever the model's own tau."""
        return alpha * self.normaliser

    def lower(self, A: HypothesisLike) -> Value:
        """(3.2): the smallest posterior probability of A. It is 0 if L is unbounded outside A."""
        L, over = self.likelihood, self.likelihood.hypothesis(A)
        inside, supremum = self.lower_likelihood.integral(over, self.q), L.sup(over, outside=True)
        total = (
            self.normaliser if self._is_precise else self._mixed_total(~over, L.integral(over, self.q, outside=True))
        )
        return Probability(
            _lower_probability(inside, total, self.tau, supremum, given(ZERO, self.normaliser)), LOWER, ()
        )

    def _mixed_total(self, favoured: Hypothesis, its_integral: Value) -> Value:
        """The integral of the upper likelihood on a set and the lower one off it."""
        # `normaliser` refuses a lower likelihood whose integral is zero or infinite.
        return given(its_integral + self.lower_likelihood.integral(favoured, self.q, outside=True), self.normaliser)

    def confidence_set(
        self, alpha: NumberLike = 0.05, of: ExpressionLike | None = None, *, outer: bool = False
    ) -> Region | JointSet:
        """(3.4): the points whose upper probability exceeds alpha, with tau = 1 / (1 - alpha).

        It covers the truth with chance at least 1 - alpha under every stopping rule. With `outer` it is a superset,
        which needs only a lower bound on the integral.
        """
        size = as_probability(alpha, "alpha").named(ALPHA)
        integral, label = self._cut_by(outer, CONFIDENCE)
        level, tau, extra = (size * integral if outer else self.confidence_level(size)).named(LEVEL), 1 / (1 - size), []
        for point, mass in self.q.atoms() if outer else self._atoms_near(level):
            # (3.5) holds only where Q has no mass
            high, low = self.likelihood.value_at(point), self.lower_likelihood.value_at(point)
            total = integral if self._is_precise else integral + mass * (high - low)
            if _upper_probability(mass * high, total, tau, high) > size and not high > level:
                extra.append(point)
        return likelihood_set(self.likelihood, level, True, of, label, level, extra=extra)

    def _atoms_near(self, level: Value) -> list[tuple[Point, Value]]:
        """Q's atoms, less any shown to lie outside level / 2 <= L <= level, where no mass can change the verdict."""
        atoms = self.q.atoms()
        if not atoms or level.free_symbols or self.q.is_symbolic:
            return atoms
        with working():
            if (balls := self.likelihood.enclosures_at([point for point, _ in atoms])) is None:
                return atoms
            ratios = [ball / level.ball() for ball in balls]
        return [atom for atom, ratio in zip(atoms, ratios) if not (ratio > 1 or ratio < 0.5)]

    def credible_set(self, alpha: NumberLike = 0.05) -> Region:
        """The smallest likelihood set whose lower probability is at least 1 - alpha (3.6). One parameter only."""
        L, wanted = self.likelihood, 1 - as_probability(alpha, "alpha")
        atoms = [next(iter(point.values())) for point, _ in self.q.atoms()]
        model = (
            "the lower probability I(C) / (I + tau S(not C)) = {0}, under {1:Q} and the odds {2}",
            (self.q, self.tau),
        )
        region, level = smallest_level_set(L.space, L.node, self._lower_of, wanted, model, atoms)
        return region.named(CREDIBLE, level.named(LEVEL), L.node)

    def _lower_of(self, region: Region) -> Value:
        L = self.likelihood
        inside, rest = self.lower_likelihood.mass(subset_of(L.space, region), self.q), subset_of(L.space, ~region)
        total = self.normaliser if self._is_precise else inside + L.mass(rest, self.q)
        supremum = L.supremum(rest)
        return _lower_probability(inside, total, self.tau, supremum, ZERO)

    def upper_expectation(self, g: ExpressionLike) -> Value:
        """The largest posterior mean of g. With g the chance of a future event, a predictive probability."""
        return self._upper_mean(node := self._gamble(g)).named(UPPER_MEAN, node)

    def lower_expectation(self, g: ExpressionLike) -> Value:
        """The smallest posterior mean of g."""
        return (-self._upper_mean(-(node := self._gamble(g)))).named(LOWER_MEAN, node)

    def _gamble(self, g: ExpressionLike) -> Node:
        return read_gamble(self.likelihood.space, g, self.likelihood.constants)

    def _upper_mean(self, g: Node) -> Value:
        self.normaliser  # noqa: B018 (refuses an integral of zero or infinity)
        return upper_expectation(
            self.likelihood.space, g, self.lower_likelihood.node, self.likelihood.node, self.q, self.tau
        )

    @property
    def alpha0(self) -> Value | None:
        """The largest level at which the frequentist guarantee holds; None if epsilon is too small for any."""
        size = self.likelihood.space.size
        if size is not None and size > 1 and self.q.is_uniform():  # section 3.2, solved for alpha0
            level = (2 * self.epsilon * (size - 1) - (size - 2)) / (self.epsilon * (size - 1) + 1)
        else:
            level = 2 - 1 / self.epsilon
        return None if order_if_known(level, ZERO) == -1 else level

    def __repr__(self) -> str:
        level = self.alpha0
        promise = (
            f"The frequentist guarantee holds for every alpha up to alpha0 = {with_fraction(level)}."
            if level is not None
            else "No frequentist guarantee holds for upper probabilities: epsilon is too small."
        )
        return self._summary(f"Contamination model with epsilon = {self.epsilon}", promise)
