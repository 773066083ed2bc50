"""The bounded derivative model, which carries the imprecise beta model to other likelihoods."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from .. import display
from ..caching import Caching, remembered
from ..errors import InputError
from ..exact_tests.classical import tails_for
from ..expr.algebra import derivative
from ..expr.nodes import Call, Var, call
from ..expr.polynomial import factored
from ..hints import ExpressionLike, HypothesisLike, NumberLike
from ..likelihood.likelihood import Likelihood
from ..real import (
    ONE,
    ZERO,
    Label,
    Piece,
    Region,
    Value,
    working,
)
from ..real.box import point_between
from ..real.cases import region_by_cases
from ..spaces.witness import Probability
from ..validation import as_positive, as_probability
from .reading import IntervalKind, course_of, region_of, side_of, solved
from .tilted import Density

_MODEL = (
    "under the bounded derivative model with psi = {1} and c = {2}, Walley section 7. Its two extreme priors have "
    "densities in psi proportional to exp(c psi) and exp(-c psi), and a posterior kernel is the likelihood times "
    "one of these"
)
UPPER = Label("upper(A)", r"\overline{P}(A \mid x)", f"The upper probability of A = [{{0}}] {_MODEL}")
LOWER = Label("lower(A)", r"\underline{P}(A \mid x)", f"The lower probability of A = [{{0}}] {_MODEL}")
CREDIBLE = Label("C", "C", f"The {{0}} credible interval with alpha = {{3}} {_MODEL}")
LOW = Label("low", r"\theta_*", "The lower limit: the posterior kernel {0} has {1} of its integral below it")
HIGH = Label("high", r"\theta^*", "The upper limit: the posterior kernel {0} has {1} of its integral above it")
DIVERGES = Label.candidate(
    "the integral of {0} diverges, so some priors put nearly all the posterior at that end", is_clause=True
)
GUARANTEE = (
    "For a sample of fixed size, one-sided inferences are valid with psi = log odds and c >= 1 (binomial, negative "
    "binomial), psi = log mean and c >= 1 (Poisson), or any c and psi = location or log scale. "
    "Nothing is proved for other models."
)


class BoundedDerivative(Caching):
    """Inference from all prior densities f for psi with |f'| <= c f (Walley, section 7).

    `L` has one parameter, on an interval, and `psi` is a smooth, strictly monotone function of it.
    The bounds for psi <= psi0 come from the priors exp(-c psi) and exp(c psi).

    >>> from sympy import log, symbols
    >>> from exactlik import Likelihood
    >>> mu = symbols("mu")
    >>> model = BoundedDerivative(Likelihood.poisson(3, rate=mu), psi=log(mu))
    >>> model.upper(mu <= 1).exact, model.credible_set(0.05)
    (1 - 2*exp(-1), [0.242209, 8.76727])
    """

    def __init__(self, L: Likelihood, psi: ExpressionLike, c: NumberLike = 1) -> None:
        if not isinstance(L, Likelihood):
            raise InputError(f"L must be a Likelihood, not {L!r:.60}")
        (self.theta, region), *others = L.space.regions.items()
        if others or len(region.pieces) > 1 or region.pieces[0].is_point:
            raise InputError(f"the bounded derivative model needs one parameter on one interval, not {L.space}")
        self.likelihood, self.domain = L, region.pieces[0]
        self.psi, self.c = L.read(psi, "psi"), as_positive(c, "c")
        if self.theta in self.c.free_symbols:
            raise InputError(f"c must not depend on the parameter {self.theta}")
        if self.psi.has_branches or not self.psi.variables:
            raise InputError(f"psi must be a smooth, strictly monotone function of {self.theta}, not {psi}")
        self.is_symbolic = bool(L.constants or self.c.free_symbols or L.space.is_symbolic)
        with working():
            self.trend = None if self.psi.has_symbols or L.space.is_symbolic else self._psi_trend()

    def _psi_trend(self) -> int:
        if self._is_usual_psi():
            return 1
        try:
            course = course_of(self.psi, self.theta, self.domain.low, self.domain.high)
        except InputError as error:
            raise InputError(f"psi = {self.psi} is not defined for all {self.likelihood.space}: {error}") from None
        if course.has_jumps or len(course.trends) != 1:
            raise InputError(f"psi = {self.psi} is not continuous and strictly monotone for {self.likelihood.space}")
        return course.trends[0]

    def _is_usual_psi(self) -> bool:
        """The three transformations of section 7 rise wherever they are defined."""
        x, low, high = Var(self.theta), self.domain.low, self.domain.high
        if self.psi == x:
            return True
        inner = self.psi.argument if type(self.psi) is Call and self.psi.function.name == "log" else None
        return (inner == x or (inner == x / (1 - x) and high <= 1)) and low >= 0

    def _density(self, side: int) -> Density:
        """The posterior under the prior that leans furthest towards low theta (side -1) or high theta (side 1)."""
        return self._new_density(side) if self.is_symbolic else self._kept_density(side)  # symbols have cases

    def _new_density(self, side: int) -> Density:
        """Any prior with |f'| <= c f, over exp(c psi), falls as psi rises, and over exp(-c psi) it rises.

        So do the ratios of the posteriors. A monotone ratio of densities orders their tails, which makes these
        two priors the extreme ones for every one-sided hypothesis.
        """
        rising = self.psi * (self.trend or self._psi_trend())
        x, slope = Var(self.theta), factored(derivative(rising, self.theta), self.theta)
        if slope == factored(usual := 1 / (x * (1 - x)), self.theta):
            slope = usual  # factoring writes theta - 1, which would not cancel against a binomial's 1 - theta
        prior = call("exp", rising * (side * self.c)) * slope
        return Density(self.likelihood.node * prior, self.theta, self.domain)

    @remembered
    def _kept_density(self, side: int) -> Density:
        return self._new_density(side)

    def _diverges(self, side: int) -> bool:
        """Whether the posterior that leans to a side has an infinite integral there."""
        density = self._density(side)
        if not density.total.free_symbols and density.total.sign() == 0:
            raise InputError("the integral of L is zero, so there is no posterior")
        if not density.total.is_infinite():
            return False
        middle = point_between(self.domain.low, self.domain.high)
        if any(self._density(-end).tail(middle, end > 0).is_infinite() for end in (-1, 1)):
            raise InputError(f"L grows too fast for any prior with c = {self.c} to give a posterior")
        return True

    def upper(self, A: HypothesisLike) -> Value:
        """The largest posterior probability of a one-sided hypothesis."""
        return self._probability(A, 1, UPPER)

    consistency = upper

    def lower(self, A: HypothesisLike) -> Value:
        """The smallest posterior probability of a one-sided hypothesis."""
        return self._probability(A, -1, LOWER)

    def _probability(self, given: HypothesisLike, direction: int, label: Label) -> Value:
        def bound() -> Value:
            region = region_of(self.likelihood.space, A)
            if (side := side_of(region, self.domain)) is None:
                raise InputError(
                    f"the bounded derivative model needs a one-sided hypothesis, such as {self.theta} <= 0.5, "
                    f"not {A.written}"
                )
            if side == 0:
                return ONE if region else ZERO
            density = self._density(side * direction)
            if self._diverges(side * direction):
                return (ONE if direction > 0 else ZERO).named(DIVERGES, density.f)
            return density.area(region.low, region.high) / density.total

        A = self.likelihood.hypothesis(given)
        return Probability(solved(bound, self.is_symbolic), label, (A.written, self.psi, self.c))

    def credible_set(self, alpha: NumberLike = 0.05, kind: IntervalKind = "equitailed") -> Region:
        """A closed interval for the parameter with a lower probability of at least 1 - alpha.

        "upper" has an upper limit, "lower" a lower one, and "equitailed" both, each at alpha / 2.
        """
        size = as_probability(alpha, "alpha")
        interval = functools.partial(self._interval, *tails_for(size, kind))
        with working():
            found = region_by_cases(interval) if self.is_symbolic else interval()
        return found.named(CREDIBLE, kind, self.psi, self.c, size)

    def _interval(self, below: Value | None, above: Value | None) -> Region:
        low, high, low_open, high_open = self.domain
        if below is not None and not self._diverges(-1):
            density = self._density(-1)
            low, low_open = density.quantile(below, upper=False).named(LOW, density.f, below), False
        if above is not None and not self._diverges(1):
            density = self._density(1)
            high, high_open = density.quantile(above, upper=True).named(HIGH, density.f, above), False
        return Region([Piece(low, high, low_open, high_open)])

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

    def __repr__(self) -> str:
        return f"Bounded derivative model with psi = {self.psi} and c = {self.c}\n  {self.likelihood}\n{GUARANTEE}"
