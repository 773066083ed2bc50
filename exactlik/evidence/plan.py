"""`Plan`: the chances of weak and misleading evidence, and the sample size that controls them (Royall 2004)."""

from __future__ import annotations

from typing import Any

from ..errors import InputError
from ..numbers import (
    ZERO,
    Label,
    Value,
    as_count,
    as_probability,
    as_value,
    log,
    normal_cdf,
    require_between,
    sqrt,
    working,
)
from ..numbers.comparison import order_if_known
from ..spaces.variables import is_random
from .laws import read_law, walk_of
from .neyman_pearson import TESTABLE, ErrorRates, NeymanPearsonSize, error_rates, smallest_size
from .sample_size import SampleSize, find_sample_size
from .walks import ALWAYS_WEAK, Chances, NormalWalk, Walk, check_size

WEAK = Label("W(n)", "W(n)", "The chance of a likelihood ratio strictly between 1/k and k, with {0}")
MISLEADING = Label("M(n)", "M(n)", "The chance of a ratio of k or more for the false hypothesis, with {0}")
STRONG = Label("S(n)", "S(n)", "The chance of a ratio of k or more for the true hypothesis, with {0}")
FAVOURS = Label("P", "P", "The chance of a ratio of k or more in favour of H{1}, with {0}")
UNIVERSAL = Label("1/k", "1/k", "The universal bound on the chance of misleading evidence")
NORMAL_BOUND = Label("max M", r"\max M", "The largest chance of misleading evidence about a normal mean")
WORST = Label("n", "n", "The sample size at which misleading evidence about a normal mean is most probable")
SMALLEST_BOUND = as_value("1e-1000")


def _benchmark(k: Any) -> Value:
    return require_between("k", as_value(k, "k"), 1, None)


def universal_bound(k: Any = 8) -> Value:
    """1/k, which no chance of misleading evidence exceeds, whatever the model and the stopping rule.

    >>> universal_bound(47)
    1/47 (0.0212766)
    """
    return (1 / _benchmark(k)).named(UNIVERSAL)


def normal_bound(k: Any = 8) -> Value:
    """Phi(-sqrt(2 ln k)): the most that M(n) can be for two normal means and a fixed sample size.

    >>> normal_bound(8)
    0.0207084
    """
    return normal_cdf(-sqrt(2 * log(_benchmark(k)))).named(NORMAL_BOUND)


class Plan:
    """A study of n independent observations that compares two simple hypotheses.

    `h1` and `h2` are `sympy.stats` variables for one observation. A likelihood ratio of k or more, either way,
    is strong evidence. For normal hypotheses with one standard deviation, n, k and the parameters may be symbols.

    >>> from sympy import Rational, stats
    >>> plan = Plan(stats.Bernoulli("x", Rational(1, 3)), stats.Bernoulli("x", Rational(2, 3)))
    >>> plan.weak(5)
    40/81 (0.493827)
    >>> plan.sample_size(weak=0.05)
    n = 31 is the first that meets the bounds; every n from 37 on does
    """

    def __init__(self, h1: Any, h2: Any, k: Any = 8) -> None:
        self.k = _benchmark(k)
        self.h1, self.h2 = one, two = read_law(h1, "h1"), read_law(h2, "h2")
        with working():
            self._walks = [walk_of(self.k, one, two, one), walk_of(self.k, two, one, two)]

    def __repr__(self) -> str:
        return f"Plan for H1: {self.h1} against H2: {self.h2}, with k = {self.k}"

    @property
    def is_normal(self) -> bool:
        """Whether the hypotheses are normal with one standard deviation, so that Royall's formulas apply."""
        return isinstance(self._walks[0], NormalWalk)

    @property
    def has_error_rates(self) -> bool:
        """Whether `error_rates` and `neyman_pearson_size` are available for these hypotheses."""
        return all(isinstance(walk, TESTABLE) for walk in self._walks)

    def _size(self, n: Any, least: int = 0) -> Any:
        if self.is_normal:
            return require_between("n", as_value(n, "n"), 0, None, "" if least else "[")
        return check_size(as_count(n, "n", least))

    def _chances(self, n: Any, walk: Walk) -> Chances:
        size = self._size(n)
        with working():
            return ALWAYS_WEAK if order_if_known(as_value(size), ZERO) == 0 else walk.chances(size)

    def _true_walk(self, under: Any) -> Walk:
        if is_random(under):
            raise InputError(
                "neither hypothesis is true under a third distribution; "
                "use chances(n, under).first and .second for the evidence in favour of each"
            )
        if isinstance(under, bool) or under not in (1, 2):
            raise InputError(f"under must be 1, 2 or a sympy.stats variable, not {under!r:.60}")
        return self._walks[int(under) - 1]

    def _setting(self, n: Any, under: Any) -> str:
        truth = read_law(under, "under") if is_random(under) else f"H{under}"
        return f"n = {n} from {truth}"

    def chances(self, n: Any, under: Any = 1) -> Chances:
        """Strong evidence for H1 (`.first`), `.weak`, and strong for H2 (`.second`). `under` may be a variable."""
        if is_random(under):
            with working():
                found = self._chances(n, walk_of(self.k, self.h1, self.h2, read_law(under, "under")))
        else:
            found = self._chances(n, self._true_walk(under))
            found = found if under == 1 else found.swapped()
        setting = self._setting(n, under)
        first, second = found.first.named(FAVOURS, setting, 1), found.second.named(FAVOURS, setting, 2)
        return Chances(first, found.weak.named(WEAK, setting), second)

    def weak(self, n: Any, under: Any = 1) -> Value:
        """W(n): the chance that the likelihood ratio lies strictly between 1/k and k."""
        return self.chances(n, under).weak

    def misleading(self, n: Any, under: Any = 1) -> Value:
        """M(n): the chance of strong evidence for the false hypothesis."""
        return self._chances(n, self._true_walk(under)).second.named(MISLEADING, self._setting(n, under))

    def strong(self, n: Any, under: Any = 1) -> Value:
        """The chance of strong evidence for the true hypothesis: 1 - W(n) - M(n)."""
        return self._chances(n, self._true_walk(under)).first.named(STRONG, self._setting(n, under))

    def misleading_bound(self) -> Value:
        """A bound on M(n) for every n: `normal_bound` where that applies, otherwise `universal_bound`."""
        return (normal_bound if self.is_normal else universal_bound)(self.k)

    def worst_n(self) -> Value:
        """2 ln k / Delta**2, the real n at which M(n) is largest. For normal means only."""
        walk = self._walks[0]
        if not isinstance(walk, NormalWalk):
            raise InputError("worst_n needs normal hypotheses with one standard deviation")
        return (2 * log(self.k) / walk.spread**2).named(WORST)

    def sample_size(self, weak: Any, misleading: Any = None) -> SampleSize:
        """The sizes at which W(n) <= weak and M(n) <= misleading under both hypotheses."""
        bounds = _target(weak, "weak"), None if misleading is None else _target(misleading, "misleading")
        if self.k.free_symbols or getattr(self._walks[0], "spread", ZERO).exact.free_symbols:
            raise InputError("a sample size needs numbers for k and the hypotheses, not symbols")
        return find_sample_size(self._walks, *bounds)

    def error_rates(self, n: Any, alpha: Any = 0.05, *, randomised: bool = False) -> ErrorRates:
        """The Neyman-Pearson rates of the likelihood ratio test of H1 whose size is at most alpha.

        With discrete data the size is usually below alpha, unless the test is `randomised`.
        """
        with working():
            return error_rates(*self._walks, self._size(n, 1), as_probability(alpha, "alpha"), randomised)

    def neyman_pearson_size(
        self, alpha: Any = 0.05, beta: Any = 0.05, *, randomised: bool = False
    ) -> NeymanPearsonSize:
        """The smallest n at which that test also has a type II error rate of at most beta."""
        rates = as_probability(alpha, "alpha"), as_probability(beta, "beta")
        with working():
            return smallest_size(*self._walks, *rates, randomised)

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """W and M against n, with the Neyman-Pearson rates, as in Royall's figure 5.2. Returns matplotlib axes."""
        from ..report.plots import plot_plan

        return plot_plan(self, ax, **options)


def _target(bound: Any, name: str) -> Value:
    value = as_probability(bound, name)
    if value.free_symbols or value < SMALLEST_BOUND:
        raise InputError(f"{name} must be a number of at least 1e-1000, not {value}")
    return value
