"""Royall's plans: chances to 30 digits, and sample sizes. Each answer includes building the plan.

The scipy scans prove nothing, and stop at the first n that meets the bound. exactlik also finds `holds_from`.
"""

import itertools
import math
import random
from fractions import Fraction

import mpmath
import numpy
from mpmath import mpf
from scipy import stats as floats
from sympy import Rational, stats

import exactlik as el

from .harness import Workload

careful = mpmath.workdps(40)


def shown(*numbers):
    return " ".join(mpmath.nstr(x, 30) for x in numbers)


def real(fraction):
    return mpf(fraction.numerator) / fraction.denominator


def pair(family, a, b, n=0, vary=True):
    """(h1, h2, their parameters, n). The second parameter moves a little with the seed."""

    def make(seed):
        p, q = Fraction(a), Fraction(b)
        q += (q - p) * Fraction(random.Random(seed).randrange(50) * vary, 1000)
        return family(Rational(p)), family(Rational(q)), p, q, n

    return make


def bernoulli(p):
    return stats.Bernoulli("x", p)


def poisson(mean):
    return stats.Poisson("x", mean)


def exponential(rate):
    return stats.Exponential("x", rate)


def normal(mean):
    return stats.Normal("x", mean, 1)


def weak_and_misleading(given):
    _, weak, misleading = el.Plan(*given[:2]).chances(given[4])
    return f"{weak:.29e} {misleading:.29e}"


@careful
def normal_mpmath(given):
    spread = real(given[3] - given[2]) * mpmath.sqrt(given[4])
    tails = [mpmath.ncdf(side * mpmath.log(8) / spread - spread / 2) for side in (1, -1)]
    return shown(tails[0] - tails[1], tails[1])


def count_sums(intercept, slope, mass, ratio):
    """W and M, where log(L2/L1) = intercept + slope * S. `ratio(s)` is P(s + 1) / P(s)."""
    low, high = (int(mpmath.ceil((side * mpmath.log(8) - intercept) / slope)) for side in (-1, 1))
    s = max(0, low)
    term, sums = mass(s), [0, 0]
    while s < high or term > sums[1] * 1e-34:
        sums[s >= high] += term
        term, s = term * ratio(s), s + 1
    return shown(*sums)


@careful
def bernoulli_mpmath(given):
    p, q, n = real(given[2]), real(given[3]), given[4]
    odds = p / (1 - p)
    return count_sums(
        n * mpmath.log((1 - q) / (1 - p)),
        mpmath.log(q / (1 - q) / odds),
        lambda s: mpmath.binomial(n, s) * p**s * (1 - p) ** (n - s),
        lambda s: odds * (n - s) / (s + 1),
    )


@careful
def poisson_mpmath(given):
    a, b = (real(mean * given[4]) for mean in given[2:4])
    return count_sums(
        a - b, mpmath.log(b / a), lambda s: mpmath.exp(-a) * a**s / mpmath.factorial(s), lambda s: a / (s + 1)
    )


@careful
def exponential_mpmath(given):
    a, b, n = real(given[2]), real(given[3]), given[4]
    ends = [a * (n * mpmath.log(b / a) + side * mpmath.log(8)) / (b - a) for side in (1, -1)]
    # The lower tail as a series of positive terms.
    tails = [x**n * mpmath.exp(-x) / mpmath.factorial(n) * mpmath.hyp1f1(1, n + 1, x, maxterms=10**6) for x in ends]
    return shown(tails[0] - tails[1], tails[1])


def three_outcomes(n):
    def make(seed):
        masses = [[Fraction(w, 1000) for w in each] for each in ((250, 500, 250), (330 + seed, 460 - seed, 210))]
        return *[stats.FiniteRV("x", dict(enumerate(map(Rational, each)))) for each in masses], *masses, n

    return make


@careful
def three_outcomes_mpmath(given):
    (p, q, r), n = map(real, given[2]), given[4]
    x, y, z = (math.log(b / a) for a, b in zip(*given[2:4]))
    sums, start, odds = [0, 0, 0], r**n, q / r
    for i in range(n + 1):
        term = start
        for j in range(n - i + 1):
            against = i * x + j * y + (n - i - j) * z
            sums[(against > -math.log(8)) + (against >= math.log(8))] += term
            term *= odds * (n - i - j) / (j + 1)
        start *= p / r * (n - i) / (i + 1)
    return shown(*sums[1:])


def first_size(given):
    return str(el.Plan(*given[:2]).sample_size(weak=0.05).first)


def worst_weak(law, intercept, slope):
    """W(n) under the worse hypothesis, where log(L2/L1) = n * intercept(p, q) + slope(p, q) * S."""

    def weak(n, p, q):
        ends = [(side * math.log(8) - n * intercept(p, q)) / slope(p, q) for side in (-1, 1)]
        return numpy.maximum(*[abs(law(ends[1], n, truth) - law(ends[0], n, truth)) for truth in (p, q)])

    return weak


WEAK = {
    bernoulli: worst_weak(
        floats.binom.cdf, lambda p, q: math.log((1 - q) / (1 - p)), lambda p, q: math.log(q * (1 - p) / (p * (1 - q)))
    ),
    poisson: worst_weak(lambda s, n, p: floats.poisson.cdf(s, n * p), lambda p, q: p - q, lambda p, q: math.log(q / p)),
    exponential: worst_weak(
        lambda t, n, p: floats.gamma.cdf(t * p, n), lambda p, q: math.log(q / p), lambda p, q: p - q
    ),
}


def scans(chance, one_by_one=True):
    """The first n with chance(n, p, q) <= 0.05: by a loop, and by arrays of doubling length."""

    def loop(given):
        return str(next(n for n in itertools.count(1) if chance(n, *map(float, given[2:4])) <= 0.05))

    def arrays(given):
        for power in itertools.count(8):
            n = numpy.arange(2 ** (power - 1) if power > 8 else 1, 2**power)
            if (met := n[chance(n, *map(float, given[2:4])) <= 0.05]).size:
                return str(met[0])

    return ({"scipy scan": loop} if one_by_one else {}) | {"scipy arrays": arrays}


@careful
def normal_size_mpmath(given):
    def weak(spread):
        return mpmath.ncdf(mpmath.log(8) / spread - spread / 2) - mpmath.ncdf(-mpmath.log(8) / spread - spread / 2)

    spread = mpmath.findroot(lambda spread: weak(spread) - mpf(1) / 20, 4)
    return str(int(mpmath.ceil((spread / real(given[3] - given[2])) ** 2)))


def neyman_pearson_size(given):
    return str(el.Plan(*given[:2]).neyman_pearson_size().first)


def binomial_beta(n, p, q):
    return floats.binom.cdf(floats.binom.isf(0.05, n, p), n, q)


def chances(name, make, rival):
    return Workload(f"W and M, {name}", make, weak_and_misleading, {"mpmath": rival})


def size(family, a, b, vary=True, one_by_one=True):
    name, rivals = f"sample size, {family.__name__} {a} against {b}", scans(WEAK[family], one_by_one)
    return Workload(name, pair(family, a, b, vary=vary), first_size, rivals, repeats=3)


WORKLOADS = [
    chances("normal, n = 18", pair(normal, "0", "1", 18), normal_mpmath),
    chances("Bernoulli, n = 40", pair(bernoulli, "0.5", "0.7", 40), bernoulli_mpmath),
    chances("Bernoulli, n = 2000", pair(bernoulli, "0.5", "0.55", 2000), bernoulli_mpmath),
    chances("Bernoulli, n = 10^7", pair(bernoulli, "0.5", "0.5005", 10**7), bernoulli_mpmath),
    chances("Poisson, n = 12", pair(poisson, "1", "2", 12), poisson_mpmath),
    chances("Poisson, n = 5000", pair(poisson, "3", "3.1", 5000), poisson_mpmath),
    chances("exponential, n = 10", pair(exponential, "1", "2", 10), exponential_mpmath),
    chances("exponential, n = 5000", pair(exponential, "1", "1.05", 5000), exponential_mpmath),
    chances("three outcomes, n = 30", three_outcomes(30), three_outcomes_mpmath),
    chances("three outcomes, n = 300", three_outcomes(300), three_outcomes_mpmath),
    size(bernoulli, "0.5", "0.55", vary=False),
    size(bernoulli, "0.01", "0.02", vary=False),
    size(bernoulli, "0.3", "0.5"),
    size(bernoulli, "0.5", "0.502", one_by_one=False),
    size(poisson, "3", "3.2"),
    size(exponential, "1", "1.1"),
    Workload("sample size, normal", pair(normal, "0", "0.1"), first_size, {"mpmath": normal_size_mpmath}),
    Workload("sample size, three outcomes", three_outcomes(0), first_size, repeats=3),
    Workload(
        "Neyman-Pearson size", pair(bernoulli, "0.5", "0.55"), neyman_pearson_size, scans(binomial_beta), repeats=3
    ),
]
