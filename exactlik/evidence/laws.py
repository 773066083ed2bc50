"""From `sympy.stats` variables to the walk that their likelihood ratio takes."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Hashable
from typing import NamedTuple

import sympy

from ..distributions.families import FAMILIES, Range
from ..distributions.summable import BinomialCount, SummableCount
from ..distributions.variables import Variable, finite_masses, read_variable
from ..errors import InputError
from ..expr.nodes import constant_power
from ..hints import RandomVariable
from ..limits import MAX_VALUES
from ..real import (
    HALF,
    ONE,
    ZERO,
    Exact,
    Value,
    as_value,
    binomial,
    compare,
    log,
    product,
    total,
)
from ..real.comparison import distinct_sorted, order_if_known
from ..validation import as_count, as_positive, as_probability
from .count_walk import CountWalk
from .finite_walk import FiniteWalk
from .gamma_walk import GammaWalk
from .walks import DELTA, DecisiveWalk, NormalWalk, SteadyWalk, Step, Walk

NO_SYMBOLS = "only a plan for normal hypotheses with one standard deviation may have symbols in it"
SUPPORTED = (
    "two finite distributions, or two of one family: Normal, LogNormal, Poisson, Geometric, Exponential, "
    "Uniform, Gamma with one shape, or NegativeBinomial with one r"
)
FINITE, COUNTS = {"Binomial", "Finite"}, {"Poisson", "NegativeBinomial"}
# The other families that a third distribution may have. For counts, only their sum matters to the ratio.
TRUTHS = dict.fromkeys(FINITE, FINITE) | dict.fromkeys(COUNTS, COUNTS | {"Binomial"})


class Law(NamedTuple):
    """A distribution with checked, exact parameters. Families that are cases of another take its name."""

    family: str
    parameters: tuple[Value, ...]
    given: Variable
    name: str

    def __repr__(self) -> str:
        parts = self.given.exactly(self.name).args[: len(self.given.parameters)]
        name = "FiniteRV" if self.given.name.startswith("Finite") else self.given.name.removeprefix("Relabelled")
        return f"{name}({', '.join(map(str, parts))})"

    @property
    def is_symbolic(self) -> bool:
        """A finite distribution's points may be symbols, such as a coin's H and T: they are only labels."""
        return any(part.free_symbols for part in self.parameters)

    def is_same_as(self, other: Law) -> bool:
        if self.family == other.family != "Finite":
            return all(order_if_known(*pair) == 0 for pair in zip(self.parameters, other.parameters))
        return bool(self.given.exactly(self.name) == other.given.exactly(other.name))

    def masses(self) -> dict[Hashable, Value]:
        """The mass of each point, by the point's key."""
        masses: list[tuple[Value, Value]]
        if self.family == "Binomial":  # sympy's own table is slow
            n, p = self.parameters
            points = map(Exact, range(min(as_count(n, f"the number of trials in {self.name}"), MAX_VALUES) + 1))
            masses = [(x, binomial(n, x) * constant_power(p, x) * constant_power(1 - p, n - x)) for x in points]
        else:
            masses = finite_masses(self.given, self.name, MAX_VALUES) or []
        if len(masses) > MAX_VALUES:
            raise InputError(f"{self.name} has more than {MAX_VALUES} values, the limit for this kind of plan")
        if any(mass.free_symbols for _, mass in masses):
            raise InputError(NO_SYMBOLS)
        found: dict[Hashable, Value] = {}
        for point, mass in masses:
            found[point.key] = found.get(point.key, ZERO) + mass
        return found


def read_law(variable: RandomVariable, name: str) -> Law:
    given = read_variable(variable, name)
    family = given.family
    if family is not None and family.in_plans is not None:
        ranges = enumerate(family.parameters.values())
        parameters = [_read_parameter(given.parameters[index], index, allowed, name) for index, allowed in ranges]
        return Law(*family.in_plans(*parameters), given, name)
    if hasattr(type(given.source), "dict"):
        return Law("Finite", (), given, name)
    raise InputError(f"{name} has the {given.name} distribution, but a plan needs {SUPPORTED}")


def _read_parameter(given: sympy.Expr, index: int, allowed: Range, name: str) -> Value:
    value = as_value(given, name)
    if value.is_infinite():
        raise InputError(f"the parameters of {name} must be finite")
    if allowed == "real":
        return value
    if allowed == "positive":
        return as_positive(value, f"parameter {index + 1} of {name}")
    return as_probability(value, f"the chance in {name}", "[]" if allowed == "chance" else "")


def walk_of(k: Value, first: Law, second: Law, truth: Law) -> Walk:
    """The walk of log(L_first / L_second) for observations from `truth`."""
    laws = first, second, truth
    families = {law.family for law in laws}
    if truth.family not in TRUTHS.get(first.family, {first.family}):
        raise InputError(f"under must be of the same family as the hypotheses, not {truth}")
    normal = families in ({"Normal"}, {"LogNormal"})
    if normal and order_if_known(first.parameters[1], second.parameters[1]) == 0:
        return _normal_means(k, *laws)
    if k.free_symbols or any(law.is_symbolic for law in laws):
        raise InputError(NO_SYMBOLS)
    if normal:
        return _normal_variances(k, *laws)
    if families == {"Uniform"} or (families <= FINITE and not _are_like_binomials(laws)):
        return _finite(k, _cells_of(laws))
    if first.family != second.family or (len(first.parameters) > 1 and first.parameters[0] != second.parameters[0]):
        raise InputError(f"a plan needs {SUPPORTED}; not {first} and {second}")
    _require_different(first.parameters[-1] != second.parameters[-1])
    if families == {"Gamma"}:
        (shape, one), (_, two), (true_shape, scale) = (law.parameters for law in laws)
        return GammaWalk(k, shape * log(two / one), scale / two - scale / one, true_shape)
    return _counts(k, *laws)


def _counts(k: Value, first: Law, second: Law, truth: Law) -> Walk:
    # For binomials the rarer outcome has the shorter sums.
    flipped = first.family == truth.family == "Binomial" and first.parameters[1] + second.parameters[1] > 1
    a, b = _count(first, flipped), _count(second, flipped)
    if truth.family == "Binomial" and not 0 < (certain := product(truth.parameters)) < truth.parameters[0]:
        return SteadyWalk(k, a.mass_at_zero / b.mass_at_zero * (a.odds / b.odds) ** certain)
    count = a if truth is first else _count(truth, flipped)
    counted = {"Binomial": "failures" if flipped else "successes", "Poisson": "events"}.get(first.family, "failures")
    return CountWalk(k, a.mass_at_zero / b.mass_at_zero, a.odds / b.odds, count, f"the number of {counted}")


def _require_different(different: bool) -> None:
    if not different:
        raise InputError("the two hypotheses are the same distribution, so no data can tell them apart")


def _are_like_binomials(laws: tuple[Law, ...]) -> bool:
    return all(
        law.family == "Binomial" and law.parameters[0] == laws[0].parameters[0] > 0 and 0 < law.parameters[1] < 1
        for law in laws
    )


def _count(law: Law, flipped: bool) -> SummableCount:
    parameters, count = law.parameters, FAMILIES[law.family].as_count
    assert count is not None
    if law.family == "Binomial":
        trials, p = parameters
        parameters = Exact(as_count(trials, f"the number of trials in {law.name}")), 1 - p if flipped else p
    return count(*parameters)


def _normal_means(k: Value, first: Law, second: Law, truth: Law) -> NormalWalk:
    (one, sd), (two, _), (mean, true_sd) = first.parameters, second.parameters, truth.parameters
    gap = (one - two) / sd
    order = order_if_known(gap, ZERO)
    _require_different(order != 0)
    delta = (as_value(sympy.Abs(gap.exact)) if order is None else order * gap).named(DELTA)
    if truth is first:
        return NormalWalk(k, delta / 2, delta)
    direction = gap / delta if order is None else Exact(order)
    return NormalWalk(k, direction * (mean - (one + two) / 2) / true_sd, delta * true_sd / sd)


def _normal_variances(k: Value, first: Law, second: Law, truth: Law) -> GammaWalk:
    """One observation's log ratio is shift + curvature * (x - vertex)**2."""
    (one, sd_one), (two, sd_two), (mean, sd) = first.parameters, second.parameters, truth.parameters
    curvature = (1 / sd_two**2 - 1 / sd_one**2) / 2
    vertex = (two / sd_two**2 - one / sd_one**2) / (2 * curvature)
    shift = log(sd_two / sd_one) + (((vertex - two) / sd_two) ** 2 - ((vertex - one) / sd_one) ** 2) / 2
    return GammaWalk(k, shift, 2 * curvature * sd**2, HALF, ((mean - vertex) / sd) ** 2 / 2)


def _cells_of(laws: tuple[Law, ...]) -> list[tuple[Value, ...]]:
    """Each law's mass at each point or, for uniform laws, on each interval between their ends."""
    if laws[0].family != "Uniform":
        tables = [law.masses() for law in laws]
        points = dict.fromkeys(itertools.chain(*tables))
        return [tuple(table.get(point, ZERO) for table in tables) for point in points]
    ranges = [law.parameters for law in laws]
    ends = distinct_sorted(end for pair in ranges for end in pair)
    return [
        tuple((b - a) / (high - low) if low <= a and b <= high else ZERO for low, high in ranges)
        for a, b in itertools.pairwise(ends)
    ]


def _finite(k: Value, cells: list[tuple[Value, ...]]) -> Walk:
    """Each cell holds its mass under the first hypothesis, the second and the truth."""
    _require_different(any(one != two for one, two, _ in cells))
    possible = [cell for cell in cells if cell[2]]
    rules_out_first, rules_out_second = (any(not cell[i] for cell in possible) for i in (0, 1))
    if rules_out_first and rules_out_second:
        raise InputError("under can give data that both hypotheses call impossible, where they have no ratio")
    steps = _merged([(one / two, mass) for one, two, mass in possible if one and two])
    if not (rules_out_first or rules_out_second):
        return _walk_with(k, steps)
    survival = total(mass for _, mass in steps)
    inner = _walk_with(k, [(ratio, mass / survival) for ratio, mass in steps] or [(ONE, ONE)])
    return DecisiveWalk(inner, survival, for_first=rules_out_second)


def _merged(steps: list[Step]) -> list[Step]:
    """One step for each distinct ratio, in increasing order."""
    kept: list[Step] = []
    in_order = functools.cmp_to_key(compare)
    for ratio, mass in sorted(steps, key=lambda step: in_order(step[0])):
        kept.append((ratio, kept.pop()[1] + mass) if kept and kept[-1][0] == ratio else (ratio, mass))
    return kept


def _walk_with(k: Value, steps: list[Step]) -> Walk:
    if len(steps) == 1:
        return SteadyWalk(k, steps[0][0])
    if len(steps) > 2:
        return FiniteWalk(k, steps)
    (usual, _), (rare, chance) = steps if steps[1][1] <= HALF else steps[::-1]
    return CountWalk(
        k, usual, rare / usual, BinomialCount(1, chance), "the number of observations with the rarer ratio"
    )
