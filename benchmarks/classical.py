"""Clopper-Pearson intervals, and the binomial and Fisher tests. Each answer includes formatting its digits."""

import math
import random
from statistics import NormalDist

import flint
import mpmath
from flint import arb
from mpmath import mpf

import exactlik as el

from .core import careful, shown
from .harness import Workload

Z = NormalDist().inv_cdf(0.975)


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
]
