"""The imprecise beta, imprecise Dirichlet and bounded derivative models.

Each answer includes building the model and formatting 30 digits.
"""

import math
import random

import mpmath
import sympy
from mpmath import mpf
from sympy import Rational

import exactlik as el

from .classical import Z, beta_below, counts, ends, halley, table_mass, table_tail, tables
from .core import careful, shown
from .harness import Workload

theta, c, e, mu, k = sympy.symbols("theta c e mu k")


def two_samples(cells):
    return f"{(el.ImpreciseBeta(*cells[:2], c) * el.ImpreciseBeta(*cells[2:], e)).upper(C_AHEAD):.29e}"


@careful
def two_samples_mpmath(cells):
    return shown(table_mass(*cells) * table_tail(*cells))


def margin(cells):
    return f"{(el.ImpreciseBeta(*cells[:2], c) * el.ImpreciseBeta(*cells[2:], e)).upper(E_WELL_AHEAD):.29e}"


@careful
def margin_mpmath(cells):
    x1, y1, x2, y2 = cells
    whole, gap = mpmath.beta(x1, y1 + 1), mpf("0.1")
    return shown(
        mpmath.quad(
            lambda t: t ** (x1 - 1) * (1 - t) ** y1 / whole * beta_below(y2, x2 + 1, 1 - gap - t),
            [0, 1 - gap],
            method="gauss-legendre",
        )
    )


C_AHEAD, E_WELL_AHEAD = c >= e, e - c >= Rational(1, 10)
HIGH, BETWEEN = theta >= Rational(2, 5), (theta >= Rational(1, 4)) & (theta <= Rational(2, 5))
ENTROPY = -theta * sympy.log(theta) - (1 - theta) * sympy.log(1 - theta)


def one_sided(given):
    return f"{el.ImpreciseBeta(*given, theta).upper(HIGH):.29e}"


@mpmath.workdps(50)
def one_sided_mpmath(given):
    return shown(beta_below(given[1], given[0] + 1, mpf("0.6")))


def one_sided_sympy(given):
    kernel = theta ** given[0] * (1 - theta) ** (given[1] - 1)
    tail, whole = (sympy.integrate(kernel, (theta, low, 1)) for low in (Rational(2, 5), 0))
    return str((tail / whole).evalf(30))


def peak(f):
    """The greatest value of a smooth f with one peak inside (0, 1), by successive parabolas."""
    points = [(t, f(t)) for t in (mpf(0.25), mpf(0.75), mpf(0.5))]
    while abs(points[-1][0] - points[-2][0]) > 1e-15:
        (t0, f0), (t1, f1), (t2, f2) = points[-3:]
        first, second = (f1 - f0) / (t1 - t0), (f2 - f1) / (t2 - t1)
        t = (t1 + t2) / 2 - second * (t2 - t0) / (2 * (second - first))
        points.append((t, f(t)))
    return points[-1][1]


def inner_optimum(given):
    return f"{el.ImpreciseBeta(*given, theta, s=20).upper(BETWEEN):.29e}"


@careful
def inner_optimum_mpmath(given):
    def chance(t):
        a, b = given[0] + 20 * t, given[1] + 20 * (1 - t)
        return beta_below(a, b, mpf("0.4")) - beta_below(a, b, mpf("0.25"))

    return shown(peak(chance))


def entropy(given):
    return f"{el.ImpreciseBeta(*given, theta, s=30).upper_expectation(ENTROPY):.29e}"


@careful
def entropy_mpmath(given):
    def mean(t):
        a, b = given[0] + 30 * t, given[1] + 30 * (1 - t)
        return mpmath.psi(0, a + b + 1) - (a * mpmath.psi(0, a + 1) + b * mpmath.psi(0, b + 1)) / (a + b)

    return shown(peak(mean))


def likelihood_set(given):
    return ends(el.ImpreciseBeta(*given, theta).credible_set(0.05, "likelihood"))


@careful
def likelihood_set_mpmath(given):
    x, y = given

    def equations(low, high):
        least = min(beta_below(*shape, high) - beta_below(*shape, low) for shape in ((x + 1, y), (x, y + 1)))
        return least - mpf("0.95"), x * mpmath.log(low / high) + y * mpmath.log((1 - low) / (1 - high))

    mode, width = x / (x + y), Z * math.sqrt(x * y / (x + y) ** 3)
    return shown(*mpmath.findroot(equations, (mode - width, mode + width)))


def future_masses(a, b, m):
    mass = mpmath.beta(a, b + m) / mpmath.beta(a, b)
    for j in range(m):
        yield mass
        mass = mass * ((a + j) * (m - j)) / ((b + m - j - 1) * (j + 1))


def prediction(given):
    return f"{el.ImpreciseBeta(*given, theta).predictive(100).upper(range(40)):.29e}"


@careful
def prediction_mpmath(given):
    return shown(mpmath.fsum(mass for _, mass in zip(range(40), future_masses(given[0], given[1] + 1, 100))))


def prediction_set(given):
    return ends(el.ImpreciseBeta(*given, theta).population(sum(given) + 10_000).prediction_set(0.05), ".0f")


def prediction_set_mpmath(given):
    def least(a, b):
        so_far = 0
        return next(j for j, mass in enumerate(future_masses(a, b, 10_000)) if (so_far := so_far + mass) > 0.025)

    x, y = given
    return f"{x + least(x, y + 1)} {x + 10_000 - least(y, x + 1)}"


def categories(seed):
    chance = random.Random(seed)
    return {f"kind {j}": chance.randrange(50) for j in range(1000)}


def dirichlet(seen):
    bounds = el.ImpreciseDirichlet(seen, s=2).predictive({"kind 1", "kind 7", "new"})
    return f"{bounds.lower:.29e} {bounds.upper:.29e}"


def poisson_interval(given):
    return ends(el.BoundedDerivative(el.Likelihood.poisson(given[0], rate=mu), LOG_MU).credible_set(0.05))


@mpmath.workdps(45)
def poisson_interval_mpmath(given):
    def limit(shape, z, chance):
        whole = mpmath.gamma(shape)
        return halley(
            lambda x: (
                x**shape * mpmath.exp(-x) / (shape * whole) * mpmath.hyp1f1(1, shape + 1, x, maxterms=10**6) - chance
            ),
            lambda x: x ** (shape - 1) * mpmath.exp(-x) / whole,
            lambda x: (shape - 1) / x - 1,
            mpf(shape * (1 - 1 / (9 * shape) + z / math.sqrt(9 * shape)) ** 3),
            30,
        )

    return shown(limit(given[0] - 1, -Z, mpf("0.025")), limit(given[0] + 1, Z, mpf("0.975")))


LOG_MU, ROOT_MU, LOW_MU = sympy.log(mu), sympy.sqrt(mu), mu <= 30


def other_psi(given):
    return f"{el.BoundedDerivative(el.Likelihood.poisson(given[0], rate=mu), ROOT_MU).upper(LOW_MU):.29e}"


@careful
def other_psi_mpmath(given):
    x, cut = given[0], mpmath.sqrt(30)
    top = x * math.log(x) - x
    below, above = (
        mpmath.quad(lambda u: u ** (2 * x) * mpmath.exp(-u * u - u - top), part, method="gauss-legendre")
        for part in ([0, cut], [cut, cut + 9])
    )
    return shown(below / (below + above))


def side_by_side(given):
    methods = el.compare(el.Likelihood.binomial(given[0], sum(given), theta), HIGH)
    return " ".join(f"{value:.29e}" for row in methods for value in row[1:4] if value is not None)


WORKLOADS = [
    Workload(
        "imprecise beta, one-sided, n = 100",
        counts(100),
        one_sided,
        {"mpmath": one_sided_mpmath, "sympy": one_sided_sympy},
    ),
    Workload("imprecise beta, one-sided, n = 10^9", counts(10**9), one_sided, {"mpmath": one_sided_mpmath}),
    Workload("imprecise beta, an interval, n = 100", counts(100), inner_optimum, {"mpmath": inner_optimum_mpmath}),
    Workload("imprecise beta, entropy, n = 100", counts(100, 0.55), entropy, {"mpmath": entropy_mpmath}),
    Workload("imprecise beta, likelihood set, n = 100", counts(100), likelihood_set, {"mpmath": likelihood_set_mpmath}),
    Workload("two samples, c >= e, cells of 30", tables(30), two_samples, {"mpmath": two_samples_mpmath}),
    Workload("two samples, c >= e, cells of 10^6", tables(10**6), two_samples, {"mpmath": two_samples_mpmath}),
    Workload("two samples, e - c >= 0.1, cells of 30", tables(30), margin, {"mpmath": margin_mpmath}),
    Workload("prediction of 100 trials", counts(100), prediction, {"mpmath": prediction_mpmath}),
    Workload("prediction set, population of 10^4", counts(100), prediction_set, {"mpmath": prediction_set_mpmath}),
    Workload("imprecise Dirichlet, 1000 categories", categories, dirichlet),
    Workload(
        "bounded derivative, Poisson interval, 30 events",
        counts(100),
        poisson_interval,
        {"mpmath": poisson_interval_mpmath},
    ),
    Workload(
        "bounded derivative, Poisson interval, 400,000 events",
        counts(10**6),
        poisson_interval,
        {"mpmath": poisson_interval_mpmath},
    ),
    Workload("bounded derivative, psi with no closed form", counts(100), other_psi, {"mpmath": other_psi_mpmath}),
    Workload("every method side by side, n = 100", counts(100), side_by_side),
]
