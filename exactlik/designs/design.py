"""`Design`: a sampling model, and the frequentist properties that follow from it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from sympy import Expr, Symbol, sympify

from .. import display
from ..errors import InputError
from ..expr.algebra import evaluate
from ..hints import ExpressionLike, HypothesisLike, NumberLike, ParameterSpace, PointLike
from ..likelihood.likelihood import Likelihood
from ..likelihood.sets import JointSet
from ..real import Exact, Label, Value
from ..spaces.worst import Worst
from ..validation import as_positive
from . import tables
from .callbacks import Answer, Callback, Outcome, as_condition, as_event, between_fractions, read_number, reader
from .looks import BandLike
from .methods import rejection
from .normal import NormalDesign
from .principles import USUAL_LEVELS, Checker
from .ratios import SequentialRatio
from .relevance import Bias, negative_bias
from .sampling import Sampling
from .trials import Bernoulli, FixedTrials, NegativeBinomial, TwoStage, up_to
from .two_arm import FixedArms, PlayTheWinner, SequentialArms
from .verdicts import Audit

CHANCE = Label("P(E)", r"P_\theta(E)", "The chance of the event where {0}")
MEAN = Label("E(f)", r"E_\theta(f)", "The expectation where {0}")
COVERAGE = Label("coverage", r"P_\theta[\theta \in C(X)]", "The chance of covering the truth where {0}")
POWER = Label("power", r"\mathrm{power}", "The chance of rejecting where {0}")
SIZE = Label("E(N)", r"E_\theta(N)", "The expected number of trials where {0}")
WORST_CHANCE = Label("sup P(E)", r"\sup_\theta P_\theta(E)", "The supremum of the event's chance over {0}{1}")
WORST_MISS = Label("m", "m", "The supremum of the chance that the set misses the truth")
WORST_COVERAGE = Label(
    "inf coverage", r"\inf_\theta P_\theta[\theta \in C(X)]", "The infimum of the coverage over {0}{1}"
)


class Design:
    """The possible outcomes of an experiment, and the chance of each under each parameter value.

    Build one with a constructor such as `bernoulli` or `table`. Events and rules are functions
    of the outcome; for Bernoulli trials that is (successes, failures).

    >>> design = Design.bernoulli(stop=lambda x, y: abs(x - y) >= 2, max_trials=4)
    >>> design.chance(lambda x, y: x > y, at="1/2").exact
    3/8
    """

    def __init__(self, sampling: Sampling) -> None:
        if not isinstance(sampling, Sampling):
            raise InputError("build a design with a constructor such as Design.bernoulli or Design.table")
        self.sampling = sampling

    @classmethod
    def bernoulli(cls, stop: Callback, max_trials: NumberLike | None = None, theta: Symbol | None = None) -> Design:
        """Trials that end when stop(successes, failures), asked after each, is true; or at `max_trials` <= 5000.

        With no maximum, an answer carries a proved bound on the paths still going, or is `Undecided`.

        >>> Design.bernoulli(stop=lambda x, y: x >= 1).chance(lambda x, y: y >= 5, at=0.5)
        0.03125
        """
        return cls(Bernoulli(stop, max_trials, theta, f"Bernoulli trials stopped by a rule{up_to(max_trials)}"))

    @classmethod
    def binomial(cls, trials: NumberLike, theta: Symbol | None = None) -> Design:
        """A fixed number of Bernoulli trials."""
        return cls(FixedTrials(trials, theta))

    @classmethod
    def negative_binomial(
        cls, successes: NumberLike, max_trials: NumberLike | None = None, theta: Symbol | None = None
    ) -> Design:
        """Bernoulli trials until there are this many successes."""
        return cls(NegativeBinomial(successes, max_trials, theta))

    @classmethod
    def sequential_ratio(
        cls,
        null: NumberLike,
        alternative: NumberLike,
        k: NumberLike = 8,
        k_null: NumberLike | None = None,
        max_trials: NumberLike | None = None,
        theta: Symbol | None = None,
    ) -> Design:
        """Bernoulli trials until L(alternative) / L(null) is at least k, or at most 1 / k_null (default 1 / k)."""
        return cls(SequentialRatio(null, alternative, k, k_null, max_trials, theta))

    @classmethod
    def two_stage(
        cls,
        first: NumberLike,
        futility: NumberLike,
        trials: NumberLike,
        efficacy: NumberLike | None = None,
        theta: Symbol | None = None,
    ) -> Design:
        """`trials` in all, unless the `first` of them give at most `futility` or at least `efficacy` successes."""
        return cls(TwoStage(first, futility, trials, efficacy, theta))

    @classmethod
    def two_arm(cls, controls: NumberLike, treated: NumberLike, parameters: Sequence[Symbol] | None = None) -> Design:
        """Fixed arms of up to 200 each, with chances c and e. The outcome is (xc, yc, xe, ye)."""
        return cls(FixedArms(controls, treated, parameters))

    @classmethod
    def two_arm_sequential(
        cls, looks: Iterable[Sequence[NumberLike]], stop: Callback, parameters: Sequence[Symbol] | None = None
    ) -> Design:
        """Two arms of up to 200 each, examined at the cumulative sizes (controls, treated) that `looks` lists.

        The trial ends at the first look where stop(xc, yc, xe, ye) is true, or at the last.

        >>> Design.two_arm_sequential([(1, 1), (2, 2)], lambda xc, yc, xe, ye: xe != xc).expected_size(("1/2", "1/2"))
        3
        """
        return cls(SequentialArms(looks, stop, parameters))

    @staticmethod
    def normal(looks: Iterable[NumberLike], band: BandLike, sd: NumberLike = 1) -> NormalDesign:
        """Normal observations with mean mu and a known sd, examined at the sample sizes `looks`.

        Sampling goes on while z = sum / (sd sqrt(n)) lies inside `band`: a (low, high), a list of them,
        a function of n that gives one, or a `Band`. Ends may be infinite, and equal ends stop every trial.

        >>> Design.normal(range(1, 6), (-1.96, 1.96)).crossing(at=0)
        0.141679
        """
        return NormalDesign(looks, band, sd)

    @classmethod
    def play_the_winner(
        cls,
        patients: NumberLike,
        balls: NumberLike = 1,
        added: NumberLike = 1,
        parameters: Sequence[Symbol] | None = None,
    ) -> Design:
        """Up to 60 patients, each sent to an arm by a draw from an urn that starts with `balls` for each arm.

        A success adds `added` balls for the same arm, a failure for the other. Outcomes are as in `two_arm`.

        >>> Design.play_the_winner(12).likelihood(0, 1, 11, 0).expr
        6617*e**11*(1 - c)/27720
        """
        return cls(PlayTheWinner(patients, balls, added, parameters))

    @classmethod
    def table(cls, chances: tables.Chances, space: ParameterSpace | None = None, theta: Symbol | None = None) -> Design:
        """A finite sampling model: {theta value: {outcome: chance}}, or with a `space`, {outcome: formula}.

        >>> test = Design.table({1: {"+": 0.94, "-": 0.06}, 0: {"+": 0.02, "-": 0.98}})
        >>> test.likelihood("+").ratio(1, 0).exact
        47
        """
        return cls(tables.from_rows(chances, theta) if space is None else tables.from_formulas(chances, space))

    @classmethod
    def birnbaum(cls, size: NumberLike = 100, theta: Symbol | None = None) -> Design:
        """Example 1.1: the outcome is theta, unless theta is 0, when it is uniform on 1, ..., size."""
        return cls(tables.birnbaum(size, theta))

    @classmethod
    def least_favourable(cls, L: Likelihood) -> Design:
        """(4.1): the outcome "observed" has the chance L / sup L, and "other" has the rest."""
        return cls(tables.least_favourable(L))

    def __repr__(self) -> str:
        return f"Design: {self.sampling.description}, for {self.sampling.space}"

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        return self.sampling.parameters

    @property
    def outcomes(self) -> list[Outcome]:
        """Every outcome at which the experiment can end."""
        return self.sampling.outcomes

    def likelihood(self, *outcome: Outcome) -> Likelihood:
        """The chance of an outcome as a function of the parameters, constants included."""
        return self.sampling.likelihood(outcome[0] if len(outcome) == 1 else outcome)

    def chance(self, event: Callback, at: PointLike, given: Callback | None = None) -> Value:
        """The chance of ending at an outcome in the event, conditional on `given` if there is one.

        >>> Design.binomial(2).chance(lambda x, y: x == 1, at=Symbol("theta")).exact
        -2*theta**2 + 2*theta
        """
        point = self.sampling.point(at)
        return self.sampling.chance(as_event(event), point, as_condition(given)).named(CHANCE, point)

    def expectation(self, f: Callback, at: PointLike, bound: NumberLike | None = None) -> Value:
        """The mean of f(outcome), which may be a formula in the parameters, as a squared error is.

        A design with no maximum needs a `bound` on the absolute value of f.
        """
        size = None if bound is None else as_positive(bound, "bound", or_zero=True)
        point, limits = self.sampling.point(at), None if size is None else (-size, size)

        def read(answer: Answer) -> Value:
            answer = self.sampling.space.as_typed(answer)
            if isinstance(answer, Expr) and not answer.free_symbols.isdisjoint(point):
                answer = answer.xreplace({x: sympify(value) for x, value in point.items()})
            return read_number(answer)

        return self.sampling.mean(reader(f, "f", read), point, limits).named(MEAN, point)

    def expected_size(self, at: PointLike) -> Value:
        """The expected number of trials.

        >>> Design.negative_binomial(3).expected_size(at=0.2)
        15
        """
        point = self.sampling.point(at)
        return self.sampling.mean_size(point).named(SIZE, point)

    def power(
        self, test: Callback, at: PointLike, hypothesis: HypothesisLike = None, alpha: NumberLike = 0.05
    ) -> Value:
        """The chance of rejecting. `test` says whether an outcome rejects.

        With a `hypothesis`, `test` is a method as in `check`, and rejects where the consistency is at most alpha.
        """
        point, rejects = self.sampling.point(at), rejection(self.sampling, test, hypothesis, alpha)
        return self.sampling.chance(rejects, point).named(POWER, point)

    def coverage(
        self, rule: Callback, at: PointLike, given: Callback | None = None, of: ExpressionLike | None = None
    ) -> Value:
        """The chance that rule(outcome) holds the true parameter, or the true value of the expression `of`.

        >>> Design.binomial(2).coverage(lambda x, y: (x / 4, (x + 2) / 4), at=0.6).exact
        21/25
        """
        point = self.sampling.point(at)
        if any(value.free_symbols for value in point.values()):
            raise InputError("coverage jumps at the end of each set, so `at` must be a number, not a symbol")
        truth = next(iter(point.values()))
        if of is not None:
            truth = evaluate(self.sampling.space.read_function(of, "of"), point)

        ratio = None
        if type(truth) is Exact and (len(point) == 1 or of is not None):
            ratio = int(truth.number.p), int(truth.number.q)

        def covers(found: Answer) -> bool:
            if ratio is not None and (inside := between_fractions(found, *ratio)) is not None:
                return inside
            if isinstance(found, JointSet) and of is None:
                return point in found
            if len(point) > 1 and of is None:
                raise InputError("it returned a set of numbers; say what they estimate, as in of=e - c")
            return truth in self.sampling.read_set(found)

        covered = reader(rule, "rule", covers)
        return self.sampling.chance(covered, point, as_condition(given)).named(COVERAGE, point)

    def worst_chance(self, event: Callback, over: HypothesisLike = None, given: Callback | None = None) -> Worst:
        """The supremum of an event's chance, over the whole space or a hypothesis; 0 if that is empty.

        >>> Design.binomial(6).worst_chance(lambda x, y: x <= 1, over=Symbol("theta") > 0.5)
        7/64 (0.109375) as theta -> 0.5 from above
        """
        A = self.sampling.hypothesis(over)
        peak = self.sampling.event_peak(as_event(event), A, as_condition(given))
        return Worst(peak, peak, WORST_CHANCE, self.sampling.space if over is None else A.written)

    def worst_coverage(self, rule: Callback, over: HypothesisLike = None, given: Callback | None = None) -> Worst:
        """The infimum of the coverage over the space or a hypothesis, often a one-sided limit. One parameter only.

        >>> Design.binomial(2).worst_coverage(lambda x, y: (x / 4, (x + 2) / 4))
        9/16 (0.5625) as theta -> 0.25 from below or as theta -> 0.75 from above
        """
        region = self.sampling.region(over)
        misses = reader(rule, "rule", lambda found: ~self.sampling.read_set(found))
        peak = self.sampling.region_peak(misses, region, as_condition(given))
        searched = self.sampling.space if over is None else region
        return Worst(1 - peak.named(WORST_MISS), peak, WORST_COVERAGE, searched)

    def _bernoulli(self) -> Bernoulli:
        if not isinstance(self.sampling, Bernoulli):
            raise InputError("only one sequence of Bernoulli trials has a stopping boundary")
        return self.sampling

    def is_monotone(self) -> bool:
        """Whether stopping at (u, v) means stopping wherever x >= u and y >= v (section 6.1).

        What `stop` says at points that no path reaches does not count, so x + y == 10 is monotone.

        >>> Design.binomial(5).is_monotone(), Design.bernoulli(lambda x, y: abs(x - y) >= 2, 9).is_monotone()
        (True, False)
        """
        return self._bernoulli().is_monotone()

    def boundary(self) -> list[tuple[int, int]]:
        """The stopping points that one more trial can reach (Lemma 6.1), by successes and then falling failures.

        >>> Design.negative_binomial(1, max_trials=3).boundary()
        [(0, 3), (1, 2), (1, 1), (1, 0)]
        """
        return sorted(self._bernoulli().outcomes, key=lambda counts: (counts[0], -counts[1]))

    def check(
        self,
        method: Callback,
        principles: str | Iterable[str] | None = None,
        *,
        hypotheses: HypothesisLike | Iterable[HypothesisLike] = (),
        levels: NumberLike | Iterable[NumberLike] = USUAL_LEVELS,
        statistic: Callback | None = None,
        credible: Callback | None = None,
        thetas: Iterable[PointLike] | None = None,
        versus: tuple[Design, Callback] | None = None,
    ) -> Audit:
        """A verdict on each principle of section 2 (LP, FFP, HTP, WSEP, SSEP, CFP), for this design.

        method(outcome) returns a model with `consistency(A)`, a function of a hypothesis A, or a
        formula for the consistency of theta; or a p-value, if there is one hypothesis.
        HTP needs `hypotheses`, and CFP an ancillary `statistic`.
        credible(model, alpha) confines WSEP to those sets. `thetas` are tried where a method is opaque.
        `versus` is a second design and method, for LP.

        >>> design = Design.birnbaum(20)
        >>> design.check(lambda x: design.likelihood(x).glr, "FFP", levels=0.05)
        FFP fails: at theta = 0 and alpha = 0.05 the truth is rejected with chance 1.
        """
        if versus is not None and not (
            isinstance(versus, tuple) and len(versus) == 2 and isinstance(versus[0], Design)
        ):
            raise InputError("versus must be a pair: another Design, and the method as a function of its outcome")
        other = None if versus is None else (versus[0].sampling, versus[1])
        checker = Checker(self.sampling, method, hypotheses, levels, statistic, credible, thetas, other)
        return checker.audit(principles)

    def negative_bias(
        self, rule: Callback, subset: Callback, alpha: NumberLike = 0.05, over: HypothesisLike = None
    ) -> Bias:
        """Whether a subset of the outcomes is a negatively biased relevant subset for a rule (section 2.7).

        It is if its chance is positive for every theta, and the supremum of the coverage given the
        subset is below 1 - alpha. For trials theta ranges over (0, 1), unless `over` says otherwise.

        >>> bool(Design.binomial(3).negative_bias(lambda x, y: (0, x), subset=lambda x, y: x == 0))
        True
        """
        return negative_bias(self.sampling, rule, subset, alpha, over)

    def plot_coverage(
        self,
        rules: Callback | Mapping[str, Callback],
        ax: display.Axes | None = None,
        *,
        alpha: NumberLike | None = 0.05,
        at: Mapping[Symbol, NumberLike] | None = None,
        xlim: Sequence[NumberLike] | None = None,
        **style: object,
    ) -> display.Axes:
        """Coverage against theta, for one rule or a dict of named rules. Returns matplotlib axes.

        A line marks the level, unless `alpha` is None. `at` holds any other parameters fixed.
        `style` holds matplotlib's line options, such as `label` and `color`.
        """
        return display.plot_coverage(self.sampling, rules, ax, alpha=alpha, at=at, xlim=xlim, **style)

    def plot_power(
        self,
        tests: Callback | Mapping[str, Callback],
        ax: display.Axes | None = None,
        *,
        hypothesis: HypothesisLike = None,
        alpha: NumberLike | None = 0.05,
        at: Mapping[Symbol, NumberLike] | None = None,
        xlim: Sequence[NumberLike] | None = None,
        **style: object,
    ) -> display.Axes:
        """Power against theta, for one test or a dict of named tests. Returns matplotlib axes.

        A line marks the level, unless `alpha` is None. `at` holds any other parameters fixed.
        `style` holds matplotlib's line options, such as `label` and `color`.
        """
        return display.plot_power(
            self.sampling, tests, ax, hypothesis=hypothesis, alpha=alpha, at=at, xlim=xlim, **style
        )
