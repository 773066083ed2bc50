"""The classical exact methods, and the imprecise beta, imprecise Dirichlet and bounded derivative models.

Each answer includes building the model and formatting 30 digits, unless its name says otherwise.
"""

import math
import random
from statistics import NormalDist

import flint
import mpmath
import sympy
from flint import arb
from mpmath import mpf
from sympy import Rational

import exactlik as el

from .harness import Workload

theta, c, e, mu, k = sympy.symbols("theta c e mu k")
Z = NormalDist().inv_cdf(0.975)
careful = mpmath.workdps(40)


def shown(*numbers):
    return " ".join(x.str(30, radius=False) if isinstance(x, arb) else mpmath.nstr(x, 30) for x in numbers)


def ends(region, spec=".29e"):
    return f"{region.low:{spec}} {region.high:{spec}}"


def counts(n, share=0.4):
    """About n trials, whose successes lie one or two standard deviations below that share."""

    def make(seed):
        chance = random.Random(seed)
        trials = n + chance.randrange(n // 10)
        x = int(trials * share - chance.uniform(0.5, 1) * trials**0.5)
        return x, trials - x

    return make


def tables(n):
    def make(seed):
        chance = random.Random(seed)
        return [n + int(chance.uniform(*shift) * n**0.5) for shift in ((-2, -1), (0, 1), (1, 2), (-1, 0))]

    return make


def beta_below(a, b, x):
    """The regularised lower tail, as a series of positive terms or, where that is long, by quadrature."""
    if x > mpf(a) / (a + b):
        return 1 - beta_below(b, a, 1 - x)
    if a + b < 10**5:
        if x > 0.8 and isinstance(b, int):  # there mpmath would leave the series for a slow transformation
            return x**a * (1 - x) ** (b - 1) / (a * mpmath.beta(a, b)) * mpmath.hyp2f1(1 - b, 1, a + 1, x / (x - 1))
        return x**a * (1 - x) ** b / (a * mpmath.beta(a, b)) * mpmath.hyp2f1(a + b, 1, a + 1, x)
    width, whole = mpmath.sqrt(x * (1 - x) / (a + b)), mpmath.log(mpmath.beta(a, b))
    return mpmath.quad(
        lambda t: mpmath.exp((a - 1) * mpmath.log(t) + (b - 1) * mpmath.log(1 - t) - whole),
        [x - 13 * width, x - 4 * width, x],
        method="gauss-legendre",
    )


def halley(gap, density, log_slope, x, digits):
    """The zero of `gap`, whose slope is `density`. Each step triples the digits."""
    while True:
        step = gap(x) / density(x)
        bend = step * log_slope(x)
        x -= step / (1 - bend / 2)
        if abs(step / x * bend**2) < mpf(10) ** -(digits + 3) and abs(step / x) < mpf(10) ** -(digits // 3):
            return x


def low_limit(a, b, digits):
    """The 2.5% point of Beta(a, b), from Wilson's limit."""
    n, whole = a + b - 1, mpmath.beta(a, b)
    start = (a - 0.5 + Z * Z / 2 - Z * math.sqrt((a - 0.5) * (b - 0.5) / n + Z * Z / 4)) / (n + Z * Z)
    return halley(
        lambda x: beta_below(a, b, x) - mpf(1) / 40,
        lambda x: x ** (a - 1) * (1 - x) ** (b - 1) / whole,
        lambda x: (a - 1) / x - (b - 1) / (1 - x),
        mpf(start),
        digits,
    )


def interval(given):
    return ends(el.clopper_pearson(given[0], sum(given), 0.05))


def interval_mpmath(given, digits=30):
    x, y = given
    with mpmath.workdps(digits + 5 + len(str(x + y))):
        return shown(low_limit(x, y + 1, digits), 1 - low_limit(y, x + 1, digits))


def interval_flint(given):
    def limit(a, b):
        whole, x = arb(a).gamma() * arb(b).gamma() / arb(a + b).gamma(), arb(a) / (a + b)
        x -= Z * (x * (1 - x) / (a + b)).sqrt()
        while abs(step := (x.beta_lower(a, b) - whole / 40) / (x ** (a - 1) * (1 - x) ** (b - 1))) > 1e-20:
            x = (x - step).mid()
        return x - step

    x, y = given
    with flint.ctx.workprec(200):
        return shown(limit(x, y + 1), 1 - limit(y, x + 1))


def many_counts(seed):
    chance = random.Random(seed)
    sizes = [chance.randint(10, 1000) for _ in range(200)]
    return [(x := chance.randint(1, n - 1), n - x) for n in sizes]


def many_intervals(rows):
    return " ".join(ends(el.clopper_pearson(x, x + y, 0.05), ".16e") for x, y in rows)


def many_intervals_mpmath(rows):
    return " ".join(interval_mpmath(row, 17) for row in rows)


def binomial(given):
    return f"{el.binomial_test(given[0], sum(given), 0.4):.29e}"


@mpmath.workdps(55)
def binomial_mpmath(given):
    x, n, p = given[0], sum(given), mpf("0.4")

    def log_mass(j):
        return j * mpmath.log(p / (1 - p)) - mpmath.loggamma(j + 1) - mpmath.loggamma(n - j + 1)

    seen, far = log_mass(x), int(2 * n * p - x)
    while log_mass(far) <= seen:
        far -= 1
    while log_mass(far) > seen:
        far += 1
    return shown(beta_below(n - x, x + 1, 1 - p) + beta_below(far, n - far + 1, p))


def fisher(cells):
    return f"{el.fisher_exact([cells[:2], cells[2:]]):.29e}"


def table_mass(a, b, c, d):
    return mpmath.binomial(a + b, a) * mpmath.binomial(c + d, c) / mpmath.binomial(a + b + c + d, a + c)


def table_tail(a, b, c, d):
    """The chance of a first cell of at most a, summed until the terms are negligible."""
    term = found = mpf(1)
    while term > 1e-38:
        term = term * (a * d) / ((b + 1) * (c + 1))
        found, a, b, c, d = found + term, a - 1, b + 1, c + 1, d - 1
    return found


@careful
def fisher_mpmath(cells):
    a, b, c, d = cells
    seen, shift = table_mass(*cells), 2 * ((a + b) * (a + c) // sum(cells) - a) - 1
    while (other := table_mass(a + shift, b - shift, c - shift, d + shift)) > seen * (1 + mpf("1e-35")):
        shift += 1
    return shown(seen * table_tail(*cells) + other * table_tail(b - shift, a + shift, d + shift, c - shift))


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
        "Clopper-Pearson, n = 100",
        counts(100),
        interval,
        {"mpmath": interval_mpmath, "flint": interval_flint},
        limit=0.005,
    ),
    *[
        Workload(
            f"Clopper-Pearson, n = 10^{power}", counts(10**power), interval, {"mpmath": interval_mpmath}, limit=0.5
        )
        for power in (3, 4, 6, 9, 12)
    ],
    Workload(
        "200 Clopper-Pearson intervals, n to 1000, 17 digits",
        many_counts,
        many_intervals,
        {"mpmath": many_intervals_mpmath},
        agree=16,
        repeats=3,
    ),
    Workload("two-sided binomial test, n = 100", counts(100), binomial, {"mpmath": binomial_mpmath}),
    Workload("two-sided binomial test, n = 10^9", counts(10**9), binomial, {"mpmath": binomial_mpmath}),
    Workload("two-sided Fisher test, cells of 30", tables(30), fisher, {"mpmath": fisher_mpmath}),
    Workload("two-sided Fisher test, cells of 10^4", tables(10**4), fisher, {"mpmath": fisher_mpmath}),
    Workload(
        "two-sided Fisher test, cells of 10^9", tables(10**9), fisher, {"mpmath": fisher_mpmath}, limit=1, repeats=3
    ),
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
