"""`Likelihood`: an observed likelihood function on a parameter space."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import cast, overload

import sympy
from flint import arb
from sympy import Expr, Symbol

from .. import display
from ..distributions.conditional import TablesLike
from ..errors import InputError, Reason, Undecided
from ..expr.domain import hull, with_domain_of
from ..expr.nodes import Const, Node, Undefined, Var
from ..expr.to_sympy import text_of
from ..hints import ColumnLike, ExpressionLike, HypothesisLike, NumberLike, ParameterSpace, PointLike, RandomVariable
from ..real import (
    ONE,
    Region,
    Value,
    as_value,
    working,
)
from ..real.balls import is_infinite
from ..real.cases import each_case, region_by_cases, value_by_cases
from ..real.comparison import order_if_known
from ..real.embedding import embed
from ..real.precision import at_most
from ..real.provisos import Divisor
from ..real.value import Named
from ..spaces.lower_end import not_a_normaliser
from ..spaces.measure import Measure, MeasureLike
from ..spaces.space import WHOLE_SPACE, Hypothesis, Point, Space, check_names
from ..spaces.symbolic_points import with_checks
from ..spaces.witness import Probability
from ..validation import as_between, as_finite, as_positive, as_probability
from . import families, logarithm
from .conditional import conditional_likelihood
from .covariates import Covariates
from .credible import smallest_level_set, subset_of
from .function import LikelihoodFunction
from .held import Forwarding
from .labels import (
    AT_POINT,
    DENSEST,
    GLR,
    HIGHEST,
    HIGHEST_IN,
    HIGHEST_OUTSIDE,
    LEVEL,
    MAXIMISERS,
    OTHER_PART,
    PART,
    POSTERIOR,
    PROFILE,
    PROFILE_INTERVAL,
    SUPPORT,
    WHOLE,
)
from .maximisers import Place, merged, values_on
from .powers import Rescaled, power_of
from .ratio import FAIRLY_STRONG, STRONG, LikelihoodRatio
from .regression import Family, FrameLike, Options, Ties, regression_likelihood
from .samples import joint_density
from .sets import JointSet, likelihood_set
from .standard_errors import NormalApproximation, normal_approximation
from .wilks import degrees_of_freedom, ratio_test, wilks_level

_GLANCE = 3  # seconds that a lazy answer spends on checking its divisor


class _Normaliser(Named):
    """An integral that is divided by, so it must be positive and finite."""

    def _enclose(self) -> arb:
        ball = self.target.ball()
        if ball.is_zero() or is_infinite(ball):
            raise not_a_normaliser(ball)
        return ball


class Likelihood(LikelihoodFunction):
    """A likelihood function, given as a sympy expression, on a parameter space.

    `space` maps each parameter to a tuple (low, high), a sympy `Interval`, or a collection of
    points; a tuple of parameters may map to "simplex". Other symbols in `expr`, and those
    in `constants`, stay symbolic. That L is not negative is proved, unless you vouch
    for it with `assume_nonnegative=True`.

    >>> from sympy import symbols
    >>> theta = symbols("theta")
    >>> L = Likelihood(theta * (1 - theta)**5, {theta: (0, 1)})
    >>> L.integral().exact, L.sup(theta >= 0.5).exact, L.mle()
    (1/42, 1/64, {0.166667})
    """

    def __init__(
        self,
        expr: ExpressionLike,
        space: ParameterSpace,
        constants: Iterable[Symbol] | None = (),
        *,
        assume_nonnegative: bool = False,
    ) -> None:
        self._start(Space(space), constants, assume_nonnegative)
        if isinstance(expr := self.space.as_typed(expr), sympy.Basic):
            self._formula = self.space.reader("the likelihood").read(expr)
            if self._formula.has_symbols:
                self.constants |= self.space.other_symbols(expr, "the likelihood", None)
            self.expr, self.source = expr, (expr,)
        else:
            self._formula = Const(as_value(expr, "the likelihood, unless it is a sympy expression,"))
        self._check_constants()

    @classmethod
    def from_sample(
        cls,
        rv: RandomVariable,
        data: ColumnLike,
        space: ParameterSpace,
        censored: Iterable[bool] | None = None,
        constants: Iterable[Symbol] | None = (),
        *,
        event: Iterable[bool] | None = None,
        covariates: Covariates | None = None,
        assume_nonnegative: bool = False,
    ) -> Likelihood:
        """The joint density of independent observations of a `sympy.stats` variable, or of a + b*variable.

        `censored` holds True for each observation known only to exceed its recorded value; `event` is its opposite.
        `covariates` maps symbols in `rv` to columns, which give their values for each observation.
        """
        read = Space(space)
        with working():
            found = joint_density(rv, data, read, censored, event, covariates)
            if not isinstance(found, LikelihoodFunction):
                return cls._of(found, read, constants, assume_nonnegative)
        found._start(read, constants, assume_nonnegative)
        found._check_constants()
        return cls._held(found)

    @classmethod
    def binomial(
        cls, successes: NumberLike, trials: NumberLike, theta: Expr | None = None, space: ParameterSpace | None = None
    ) -> Likelihood:
        """theta**successes * (1 - theta)**(trials - successes) on [0, 1]. With a `space`, theta may be a formula."""
        return cls._of(*families.binomial(successes, trials, theta, space))

    @classmethod
    def poisson(
        cls, count: NumberLike, exposure: NumberLike = 1, rate: Expr | None = None, space: ParameterSpace | None = None
    ) -> Likelihood:
        """rate**count * exp(-exposure * rate) on [0, oo). With a `space`, the rate may be a formula."""
        return cls._of(*families.poisson(count, exposure, rate, space))

    @classmethod
    def normal_mean(
        cls,
        mean: NumberLike,
        sd: NumberLike = 1,
        n: NumberLike = 1,
        mu: Expr | None = None,
        space: ParameterSpace | None = None,
    ) -> Likelihood:
        """exp(-n * (mu - mean)**2 / (2 * sd**2)) on the line, for the mean of n observations with known sd.

        With a `space`, mu may be a formula.
        """
        return cls._of(*families.normal_mean(mean, sd, n, mu, space))

    @classmethod
    def multinomial(cls, counts: families.Cells, space: ParameterSpace | None = None) -> Likelihood:
        """The product of p**count over the cells, on the simplex. With a `space`, each p may be a formula.

        `counts` is a dict from p to its count, or a list of such pairs.
        """
        return cls._of(*families.multinomial(counts, space))

    @classmethod
    def odds_ratio(cls, tables: TablesLike, psi: Symbol | None = None) -> Likelihood:
        """The conditional likelihood of the odds ratio ad/bc, given the margins of [[a, b], [c, d]], on [0, oo).

        With a list of tables, one for each stratum, it is that of their common odds ratio.

        >>> Likelihood.odds_ratio([[75, 285], [1, 1140]]).support_set(8)
        [62.8804, 6247.27]
        """
        return cls._held(conditional_likelihood(tables, Symbol("psi") if psi is None else psi))

    @classmethod
    def regression(
        cls,
        formula: str,
        data: FrameLike,
        family: Family,
        *,
        trials: str | None = None,
        exposure: str | None = None,
        offset: str | None = None,
        event: str | None = None,
        strata: str | None = None,
        ties: Ties = "efron",
    ) -> Likelihood:
        """The likelihood of a regression on a data frame or a dict of columns. The options name columns.

        The parameters are Symbols with formulaic's names. Constants are included, so log(sup()) is R's `logLik`.

        >>> doses = {"dose": [0, 1, 2, 3], "dead": [1, 4, 9, 13], "n": [20, 20, 20, 20]}
        >>> L = Likelihood.regression("dead ~ dose", doses, "logistic", trials="n")
        >>> L.parameters
        (Intercept, dose)
        """
        options = Options(trials, exposure, offset, event, strata)
        return cls._held(regression_likelihood(formula, data, family, options, ties))

    @staticmethod
    def _held(form: LikelihoodFunction) -> Likelihood:
        """The `Likelihood` whose operations `form` answers."""
        return _Held(form)

    def __repr__(self) -> str:
        return f"Likelihood {self.text()} for {self.space}"

    def _repr_latex_(self) -> str:
        names = ", ".join(text_of(Var(x), latex=True) for x in self.parameters)
        return f"$L({names}) = {self.text(latex=True)}$"

    def __mul__(self, other: Likelihood | NumberLike) -> Likelihood:
        """The likelihood of two independent experiments, or this one rescaled by a positive number."""
        if not isinstance(other, Likelihood):
            factor = as_positive(other, "a factor of a likelihood")
            if self.form is not self and not factor.free_symbols:
                return _Held(Rescaled(self.form, scale=factor))
            scaled = Likelihood._of(self._formula * factor, self.space, self.constants, self.assume_nonnegative)
            scaled.source = (*self.source, Const(factor))
            return scaled
        check_names([*self.parameters, *other.parameters])
        space, vouched = self.space.joined(other.space), self.assume_nonnegative or other.assume_nonnegative
        formula = with_domain_of([self.node, other.node], self.node * other.node, hull(space.regions))
        both = Likelihood._of(formula, space, self.constants | other.constants, vouched)
        both.source = (*self.source, *other.source)
        both._doubt = None  # each factor has been checked
        return both

    __rmul__ = __mul__

    def __pow__(self, power: NumberLike) -> Likelihood:
        """A positive power of L, as in Royall and Tsou's adjusted likelihood."""
        exponent = as_positive(power, "a power of a likelihood")
        if self.form is not self and not exponent.free_symbols:
            return _Held(Rescaled(self.form, power=exponent))
        raised = Likelihood._of(power_of(self, exponent), self.space, self.constants, self.assume_nonnegative)
        raised._doubt = None  # L has been checked
        return raised

    def __call__(self, point: PointLike) -> Value:
        """L at a point: a number for one parameter, a dict or tuple for several."""
        return self._at(point)[1]

    def _at(self, given: PointLike) -> tuple[Point, Value]:
        point = self.space.read_point(given)
        if not self.space.holds(point):
            raise InputError(f"the point {given} is outside the space, where {self.space}")
        point = with_checks(self.space, point)
        try:
            return point, self.value_at(point).named(AT_POINT, self._in_derivations, point)
        except Undefined as error:
            raise InputError(f"the likelihood is not defined at {given}: {error}") from None

    def log(self, point: PointLike | None = None) -> Value | Expr:
        """The log-likelihood at a point. With no point, its sympy expression."""
        return logarithm.log_formula(self) if point is None else logarithm.log_at(self, *self._at(point))

    def score(self, point: PointLike | None = None) -> Value | list[Value] | Expr | sympy.Matrix:
        """The derivative of log L; for several parameters, a list in their order. With no point, sympy's."""
        if point is None:
            return logarithm.score_formula(self)
        return logarithm.score_at(self, *self._at(point), vars(self).get("_places", ()))

    def information(self, point: PointLike | None = None) -> Value | list[list[Value]] | Expr | sympy.Matrix:
        """Minus the second derivative of log L; for several parameters, a list of rows. With no point, sympy's."""
        return (
            logarithm.information_formula(self) if point is None else logarithm.information_at(self, *self._at(point))
        )

    def measure(self, q: MeasureLike | Measure, proper: bool = True) -> Measure:
        """A user's Q, checked against the space."""
        return q if isinstance(q, Measure) else Measure(self.space, q, proper)

    def integral(
        self, A: HypothesisLike | Hypothesis = None, q: MeasureLike | Measure = None, *, outside: bool = False
    ) -> Value:
        """The integral of L over A (or, if `outside`, over the rest) with respect to Q."""
        measure, over = self.measure(q), self.hypothesis(A)
        label = WHOLE if over is WHOLE_SPACE else PART
        if outside:
            over, label = ~over, OTHER_PART
        return self.mass(over, measure).named(label, self._in_derivations, measure, over.written)

    def normaliser(self, measure: Measure) -> Value:
        """The integral over the whole space, refused if it is zero or infinite."""
        integral = _Normaliser(self._divisor(self.mass(WHOLE_SPACE, measure)), WHOLE, (self._in_derivations, measure))
        if not integral.free_symbols:
            with suppress(Undecided), at_most(_GLANCE, bits=30 if len(self.space.regions) == 1 else 12):
                integral.ball()
        return integral

    def _divisor(self, size: Value) -> Value:
        """With free symbols, an integral or a supremum of L has no value where it is zero or infinite."""
        if not size.free_symbols:
            return size
        return Divisor(size, sympy.factor_terms(self.expr).as_independent(*self.parameters, as_Add=False)[0])

    def sup(self, A: HypothesisLike | Hypothesis = None, *, outside: bool = False) -> Value:
        """The supremum of L over A (or, if `outside`, over the rest): 0 for an empty set, and possibly infinite."""
        over = self.hypothesis(A)
        label = HIGHEST if over is WHOLE_SPACE else HIGHEST_IN
        if outside:
            over, label = ~over, HIGHEST_OUTSIDE
        is_kept = over is WHOLE_SPACE and not self.is_symbolic  # with symbols it depends on the case in hand
        return (self._highest if is_kept else self.supremum(over)).named(label, self._in_derivations, over.written)

    @functools.cached_property
    def _highest(self) -> Value:
        return self.supremum(WHOLE_SPACE)

    def _finite_sup(self, purpose: str, seconds: float = _GLANCE) -> Value:
        """The supremum, refused if `seconds` are enough to show that it is zero or infinite."""
        highest = self.sup()
        with suppress(Undecided), at_most(seconds):
            if highest.is_infinite() or (not highest.free_symbols and highest.sign() == 0):
                cause = f". {separation}" if (separation := self.separation()) else ""
                raise InputError(
                    f"{purpose} needs a positive, finite supremum of L, but the supremum is {highest}{cause}"
                )
        return self._divisor(highest)

    @overload
    def mle(self, of: None = None) -> Region | list[dict[Symbol, Value | Region]]: ...
    @overload
    def mle(self, of: ExpressionLike) -> Region: ...
    def mle(self, of: ExpressionLike | None = None) -> Region | list[dict[Symbol, Value | Region]]:
        """Every maximiser: a `Region` for one parameter, a list of dicts for several. With `of`, its values there.

        It is empty if the supremum is not attained. In a dict, a parameter on which L is flat has a `Region`.
        """
        if of is None and len(self.parameters) > 1:
            return [
                {x: piece.low if piece.is_point else Region([piece]) for x, piece in place.items()}
                for place in self._maximising_places()
            ]
        g = self.read(self.quantity(of), "of", where_real=True)
        with working():
            found = region_by_cases(lambda: self._at_maximisers(g))
            return found.named(MAXIMISERS, self.sup(), *([] if of is None else [{"of": g}]))

    def _at_maximisers(self, g: Node) -> Region:
        try:
            return values_on(self._places_in_this_case(), g)
        except Undecided as refusal:
            # Maximisers that fill a curve cannot be listed, but algebra may find the level set that they form.
            if refusal.reason is Reason.NO_METHOD and len(self.parameters) > 1 and not self.is_symbolic:
                with suppress(Undecided), at_most(3):
                    if not (highest := self.sup()).is_infinite():
                        return self.level_set(highest, False, g)
            raise

    def _places_in_this_case(self) -> list[Place]:
        return self.maximisers() if self.is_symbolic else self._places

    @functools.cached_property
    def _places(self) -> list[Place]:
        return self.maximisers()

    def _maximising_places(self) -> list[Place]:
        with working():
            (_, places), *other_cases = each_case(self._places_in_this_case)
            if other_cases:
                raise Undecided("the maximisers depend on the free symbols; give them values or assumptions")
            return merged(places)

    def standard_error(self, of: ExpressionLike | None = None) -> Value:
        """From the observed information at the maximum, by the delta method for a function of the parameters."""
        g = self.read(self.quantity(of), "of")
        with working():
            if self.is_symbolic:
                return value_by_cases(lambda: normal_approximation(self, self.maximisers()).standard_error(g))
            return self._normal_approximation.standard_error(g)

    @functools.cached_property
    def _normal_approximation(self) -> NormalApproximation:
        return normal_approximation(self, self._maximising_places())

    def profile(self, of: ExpressionLike | None = None, at: NumberLike | None = None) -> Value:
        """The supremum of L where `of` equals `at`, over the overall supremum."""
        if at is None:
            raise InputError("profile needs the value to look at, as in L.profile(theta, 0.5) or L.profile(at=0.5)")
        g, value = self.quantity(of), as_finite(at, "at")
        node = self.read(g, "of")
        return self.glr(sympy.Eq(g, embed(value), evaluate=False)).named(PROFILE, node, value)

    def profile_interval(self, alpha: NumberLike = 0.05, of: ExpressionLike | None = None) -> Region:
        """The support set at Wilks's level. Its digits are proved; its coverage of 1 - alpha is asymptotic."""
        size, g = as_probability(alpha, "alpha"), self.quantity(of)
        with working():
            level = wilks_level(self._finite_sup("a profile interval", math.inf), size)
            found = likelihood_set(self, level, False, None if of is None else g, PROFILE_INTERVAL, level, size)
        return cast(Region, found)

    def likelihood_ratio_test(self, A: HypothesisLike) -> Value:
        """The chi-square p-value of linear equations in the parameters. Like `profile_interval`, it is asymptotic."""
        null = self.hypothesis(A)
        freedom = degrees_of_freedom(self, null)
        return ratio_test(self.space, null, self.glr(null), freedom)

    def summary(
        self, alpha: NumberLike = 0.05, k: NumberLike = 8, *, exponentiate: bool = False, digits: int = 6
    ) -> display.Summary:
        """A `Table` of each parameter's estimate, standard error, intervals and likelihood ratio against 0.

        `exponentiate=True` turns coefficients into odds, rate or hazard ratios.
        """
        return display.summary_of(self, alpha, k, exponentiate, digits)

    def ratio(self, a: PointLike, b: PointLike) -> LikelihoodRatio:
        """L(a) / L(b): the strength of the evidence for the point a over the point b."""
        return LikelihoodRatio(self(a), self(b), self.space.read_point(a), self.space.read_point(b))

    def glr(self, A: HypothesisLike | Hypothesis) -> Value:
        """The generalized likelihood ratio (4.2): the supremum over A, divided by the overall one."""
        return Probability(self.sup(A) / self._finite_sup("the generalized likelihood ratio"), GLR, ())

    def glr_level(self, alpha: Value) -> Value:
        """(4.2) solved for L: the level above which a point's `glr` exceeds alpha."""
        return alpha * self.sup()

    def posterior(self, A: HypothesisLike | Hypothesis, q: MeasureLike = None) -> Value:
        """The Bayesian Q(A | x). Here alone Q may be improper, such as `haldane(theta)`."""
        measure = self.measure(q, proper=False)
        return Probability(self.integral(A, measure) / self.normaliser(measure), POSTERIOR, ())

    def support_set(self, k: NumberLike = 8, of: ExpressionLike | None = None) -> Region | JointSet:
        """Royall's 1/k set, where L >= sup L / k. With `of`, the values that this function takes there.

        It is a `Region`, unless there are several parameters and no `of`.
        """
        factor = as_between(k, "k", 1, closed="[")
        is_joint = of is None and len(self.parameters) > 1
        if order_if_known(factor, ONE) == 0 and not is_joint:
            return cast(Region, self.mle(of))  # no enclosure could tell this level from the supremum
        with working():
            level = (self._finite_sup("a support set", _GLANCE if is_joint else math.inf) / factor).named(LEVEL)
            return likelihood_set(self, level, False, of, SUPPORT, level, factor)

    def highest_density_set(self, alpha: NumberLike = 0.05, q: MeasureLike = None) -> Region:
        """The Bayesian set of highest posterior density with probability 1 - alpha. Q may be improper."""
        measure, wanted = self.measure(q, proper=False), 1 - as_probability(alpha, "alpha")
        (term, *others), (x, *_) = measure.terms, self.parameters
        if others or (term.atoms and not (q is None and self.space.size)):
            raise InputError("a highest-density set needs a Q with one density and no point masses")
        chance = functools.partial(_posterior_of, self, measure, self.normaliser(measure))
        space = Space({x: self.space.regions[x] & term.supports[x]}) if x in term.supports else self.space
        model = "the posterior probability {0} under {1:Q}", (measure,)
        region, level = smallest_level_set(space, self.node * term.density, chance, wanted, model)
        return region.named(DENSEST, level.named(LEVEL), self.node)

    def plot(
        self,
        ax: display.Axes | None = None,
        *,
        k: NumberLike | Sequence[NumberLike] = (FAIRLY_STRONG, STRONG),
        of: ExpressionLike | None = None,
        xlim: Sequence[NumberLike] | None = None,
        ylim: Sequence[NumberLike] | None = None,
        **style: object,
    ) -> display.Axes:
        """The scaled likelihood with its 1/8 and 1/32 sets, or contours for two parameters. Returns the axes.

        With `of` it is a profile. Other keywords, such as `label` and `color`, go to matplotlib's line.
        """
        return display.plot_likelihood(self, ax, k=k, of=of, xlim=xlim, ylim=ylim, **style)


class _Held(Forwarding, Likelihood):
    """A `Likelihood` that is held in another form, such as a regression's matrix."""


def _posterior_of(likelihood: Likelihood, measure: Measure, normaliser: Value, region: Region) -> Value:
    return likelihood.mass(subset_of(likelihood.space, region), measure) / normaliser


def haldane(theta: Symbol) -> sympy.Expr:
    """The density of Haldane's improper prior, 1 / (theta * (1 - theta)), for `posterior`."""
    if not isinstance(theta, Symbol):
        raise InputError(f"haldane takes the parameter's sympy Symbol, not {theta!r:.60}")
    return 1 / (theta * (1 - theta))
