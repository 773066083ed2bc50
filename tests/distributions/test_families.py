"""One battery for every entry of `FAMILIES`. sympy's own density is the reference, so a new entry needs no new test."""

import math
import subprocess
import sys

import pytest
import scipy.integrate
import scipy.stats
import sympy
from sympy import Rational as R
from sympy import log, oo, sqrt, stats

import exactlik as el
from exactlik.distributions.conditional import HypergeometricCount
from exactlik.distributions.families import FAMILIES
from exactlik.distributions.summable import BinomialCount, NegativeBinomialCount, PoissonCount
from exactlik.distributions.variables import read_variable
from exactlik.real import HALF, Exact

from ..oracle import LINE, POSITIVE, assert_close, assert_ends, mp, t, u

from_sample = el.Likelihood.from_sample
TYPICAL = {"real": R(1, 3), "positive": R(5, 2), "chance": R(2, 7), "open chance": R(2, 7)}
CONSTRAINED = {"Binomial": [5, R(2, 7)], "Die": [6], "Hypergeometric": [12, 5, 4], "Uniform": [R(1, 4), 4]}
every_family = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)


def typical(family):
    return CONSTRAINED.get(family.name) or [
        TYPICAL[allowed] + R(index, 9) for index, allowed in enumerate(family.parameters.values())
    ]


def variable(family, parameters):
    return getattr(stats, family.sympy_name)("x", *parameters, *family.settings)


def reference(family):
    """sympy's density in floats, two points of the support, and its upper end."""
    source = variable(family, typical(family)).pspace.distribution
    if hasattr(source, "dict"):
        masses = {int(point): float(mass) for point, mass in source.dict.items()}
        return masses.get, sorted(masses)[:2], max(masses)
    low, high = max(source.set.inf, -1), source.set.sup
    points = [low, low + 1] if family.integer else [low + R(1, 5), low + R(3, 4)]
    return sympy.lambdify(t, source.pdf(t), "mpmath"), points, float(high)


def chance_above(family, x):
    density, _, high = reference(family)
    if family.integer:
        return math.fsum(density(k) for k in range(x + 1, int(min(high, 200)) + 1))
    cuts = [float(x), *[cut for cut in (1, 10, 100) if x < cut < high], high]
    if family.sympy_name == "Gumbel":  # the rest is below 1e-15, and its density overflows
        cuts.pop()
    return sum(scipy.integrate.quad(density, *ends, epsabs=1e-12)[0] for ends in zip(cuts, cuts[1:]))


@every_family
def test_the_variable_is_recognised(family):
    found = read_variable(variable(family, typical(family)), "rv")
    assert found.family is family and list(found.parameters) == typical(family)


@every_family
def test_density_and_censoring_with_each_parameter_unknown(family):
    density, (a, b), _ = reference(family)
    expected = float(density(a) * density(b) ** 2) * chance_above(family, a)
    for index, truth in enumerate(typical(family)):
        rv = variable(family, [t if i == index else each for i, each in enumerate(typical(family))])
        L = from_sample(rv, [a, b, a, b], {t: [truth]}, censored=[0, 0, 1, 0])
        assert float(L(truth)) == pytest.approx(expected, rel=1e-8), index


@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if not family.integer])
def test_as_q(name):
    family = FAMILIES[name]
    x = reference(family)[1][1]
    found = el.Likelihood(1, {t: LINE}).posterior(t > x, variable(family, typical(family)))
    assert float(found) == pytest.approx(chance_above(family, x), rel=1e-8)


def test_the_table_loads_without_sympy():
    code = "import sys, exactlik.distributions.families; print({'sympy', 'flint'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("rv", "censored", "space", "best"),
    [
        (stats.Gumbel("x", 1, t), None, LINE, -log((sympy.exp(-2) + sympy.exp(-3) + sympy.exp(-6)) / 3)),
        (stats.Gumbel("x", 1, t, True), [0, 0, 1], LINE, log((sympy.exp(2) + sympy.exp(3) + sympy.exp(6)) / 2)),
        (stats.Pareto("x", t, 2), None, POSITIVE, 2),
        (stats.Pareto("x", t, 2), [1, 0, 0], POSITIVE, 3),
        (stats.Pareto("x", 1, t), [0, 0, 1], POSITIVE, 2 / log(36)),
        (stats.Rayleigh("x", t), [0, 1, 0], POSITIVE, sqrt(R(49, 4))),
    ],
)
def test_estimates(rv, censored, space, best):
    assert_ends(from_sample(rv, [2, 3, 6], {t: space}, censored=censored).mle(), [(best, best)])


def test_a_moving_support_stays_positive():
    with pytest.raises(el.InputError, match=r"position 1.*outside the distribution's support"):
        from_sample(stats.Pareto("x", t, 2), [3, 0], {t: (0, oo)})
    assert from_sample(stats.Pareto("x", t, 2), [3, 0], {t: (0, oo)}, censored=[0, 1])(1) == R(2, 27)


P = Exact(2) / 7
COUNTS = {
    "binomial": (BinomialCount(6, P), lambda k: math.comb(6, k) * R(2, 7) ** k * R(5, 7) ** (6 - k)),
    "Poisson": (PoissonCount(P), lambda k: sympy.exp(-R(2, 7)) * R(2, 7) ** k / math.factorial(k)),
    "negative binomial": (
        NegativeBinomialCount(Exact(3), P),
        lambda k: math.comb(k + 2, k) * R(5**k * 8, 7 ** (k + 3)),
    ),
    "hypergeometric": (HypergeometricCount(14, 5, 6), lambda k: R(math.comb(5, k) * math.comb(9, 6 - k), 3003)),
}


@pytest.mark.parametrize(("count", "mass"), COUNTS.values(), ids=COUNTS)
def test_tails_and_the_order_of_masses(count, mass):
    for k in range(5):
        below = sum(mass(j) for j in range(k + 1))
        assert_close(count.at_most(k), below)
        assert_close(count.at_least(k + 1), 1 - below)
        assert [count.exceeds(j, k) for j in range(6)] == [bool(mass(j) > mass(k)) for j in range(6)]


def test_symmetric_tails_are_one_half_at_any_size():
    n = 10**12
    assert BinomialCount(1, HALF).sum_of(2 * n + 1).at_least(n + 1).exact == R(1, 2)
    assert HypergeometricCount(4 * n, 2 * n, 2 * n + 1).at_most(n).exact == R(1, 2)
    assert NegativeBinomialCount(Exact(n), HALF).below(n).exact == R(1, 2)


@pytest.mark.parametrize("censored", [None, [0, 0, 1], [1, 0, 0]])
def test_a_pareto_sample_with_both_parameters_unknown(censored):
    """The least time seen, and the events over the sum of log(x / least) for the times past it."""
    (best,) = from_sample(stats.Pareto("x", t, u), [2, 3, 6], {t: POSITIVE, u: POSITIVE}, censored=censored).mle()
    seen = [x for x, flag in zip([2, 3, 6], censored or [0, 0, 0]) if not flag]
    assert best[t] == seen[0]
    assert_close(best[u], len(seen) / sum(mp.log(mp.mpf(x) / seen[0]) for x in (2, 3, 6) if x > seen[0]))


@pytest.mark.parametrize("minimum", [False, True])
def test_a_gumbel_sample_with_both_parameters_unknown(minimum):
    (best,) = from_sample(stats.Gumbel("x", u, t, minimum), [1, 3, 4, 7], {t: LINE, u: POSITIVE}).mle()
    expected = (scipy.stats.gumbel_l if minimum else scipy.stats.gumbel_r).fit([1, 3, 4, 7])
    assert (float(best[t]), float(best[u])) == pytest.approx(expected, rel=1e-6)
