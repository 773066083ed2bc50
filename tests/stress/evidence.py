"""Random plans, checked against enumeration in fractions, mpmath and scipy."""

import functools
import itertools
import math
from collections import defaultdict
from fractions import Fraction

import mpmath
import numpy
from scipy import special
from scipy import stats as floats
from sympy import Rational, Symbol, stats

import exactlik as el

BENCHMARKS = [Fraction(3, 2), 2, 3, 4, 6, 8, 9, 16, 32]


def shares(*weights):
    return [Fraction(weight, sum(weights)) for weight in weights]


def random_masses(rng, size, zeros):
    """Small weights, so that ratios often repeat and land exactly on k."""
    weights = [rng.choice([0] * zeros + [1, 1, 2, 2, 3, 4, 6, 8]) for _ in range(size)]
    return shares(*weights) if any(weights) else random_masses(rng, size, zeros)


def variable(masses):
    return stats.FiniteRV("x", {i: Rational(mass) for i, mass in enumerate(masses)})


def enumerate_chances(one, two, truth, k):
    """(for H1, weak, for H2) at n = 1, 2, ..., by carrying the exact ratio of every sample."""
    ratios = {Fraction(1): Fraction(1)}
    while True:
        following = defaultdict(Fraction)
        for ratio, chance in ratios.items():
            for a, b, mass in zip(one, two, truth):
                if mass:
                    following[math.inf if ratio == math.inf or not b else ratio * a / b] += chance * mass
        ratios = following
        first = sum(chance for ratio, chance in ratios.items() if ratio >= k)
        second = sum(chance for ratio, chance in ratios.items() if ratio <= 1 / Fraction(k))
        yield first, 1 - first - second, second


def distinct_masses(rng, size, zeros):
    one, two = random_masses(rng, size, zeros), random_masses(rng, size, zeros)
    return (one, two) if one != two else distinct_masses(rng, size, zeros)


def close(value, expected):
    return abs(value.evalf(25) - expected) <= 1e-22 * abs(expected) + mpmath.mpf("1e-45")


def exact_mpf(number):
    return mpmath.mpf(number.numerator) / number.denominator


def finite_plan_matches_enumeration(rng):
    one, two = distinct_masses(rng, rng.randint(2, 5), rng.choice([0, 0, 2]))
    k, n, under = rng.choice(BENCHMARKS), rng.randint(1, 6), rng.randint(1, 3)
    truth = (one, two, [mass * bool(a) for mass, a in zip(random_masses(rng, len(one), 0), one)])[under - 1]
    truth = [mass / sum(truth) for mass in truth] if any(truth) else one
    expected = next(c for i, c in enumerate(enumerate_chances(one, two, truth, k), 1) if i == n)
    found = el.Plan(variable(one), variable(two), k).chances(n, variable(truth) if under == 3 else under)
    for value, wanted in zip(found, expected):
        assert float(value) == float(wanted)
        assert value.exact == Rational(wanted)


def sample_size_matches_a_scan(rng):
    one, two = distinct_masses(rng, rng.choice([2, 2, 2, 3]), rng.choice([0, 0, 1]))
    if sum(math.sqrt(a * b) for a, b in zip(one, two)) > 0.9:
        return sample_size_matches_a_scan(rng)  # the scan would be long
    k, weak = rng.choice(BENCHMARKS), Fraction(rng.randint(2, 10), 16)
    misleading = rng.choice([None, Fraction(1, 32)])
    size = el.Plan(variable(one), variable(two), k).sample_size(weak, misleading)
    scans = zip(range(size.holds_from + 6), *[enumerate_chances(one, two, truth, k) for truth in (one, two)])
    met = [max(a[1], b[1]) <= weak and max(a[2], b[0]) <= (misleading or 1) for _, a, b in scans]
    assert met.index(True) + 1 == size.first
    assert all(met[size.holds_from - 1 :]) and (size.holds_from == 1 or not met[size.holds_from - 2])


def enumerate_rates(one, two, n, alpha):
    """The (alpha, beta) of the likelihood ratio test, without and with randomisation, from every sample."""
    ranked = defaultdict(lambda: [0, 0])
    for sample in itertools.combinations_with_replacement(range(len(one)), n):
        ways = math.factorial(n) // math.prod(math.factorial(sample.count(i)) for i in set(sample))
        a, b = (ways * math.prod(masses[i] for i in sample) for masses in (one, two))
        if b:  # nothing is gained by rejecting H1 on a sample that H2 rules out
            ranked[a / b][0] += a
            ranked[a / b][1] += b
    size, miss = Fraction(0), Fraction(1)
    for _, (a, b) in sorted(ranked.items()):
        if size + a > alpha:
            return (size, miss), (alpha, miss - b * (alpha - size) / a)
        size, miss = size + a, miss - b
    return (size, miss), (size, miss)


def error_rates_match_enumeration(rng):
    one, two = distinct_masses(rng, rng.randint(2, 5), rng.choice([0, 0, 2]))
    n, alpha = rng.randint(1, 6), Fraction(rng.randint(1, 8), rng.choice([12, 16, 100]))
    plan = el.Plan(variable(one), variable(two))
    for randomised, expected in enumerate(enumerate_rates(one, two, n, alpha)):
        for value, wanted in zip(plan.error_rates(n, alpha, randomised=bool(randomised)), expected):
            assert float(value) == float(wanted)
            assert value.exact == Rational(wanted)


def neyman_pearson_size_matches_a_scan(rng):
    one, two = distinct_masses(rng, rng.randint(2, 4), rng.choice([0, 0, 1]))
    if sum(math.sqrt(a * b) for a, b in zip(one, two)) > 0.92:
        return neyman_pearson_size_matches_a_scan(rng)  # the scan would be long
    alpha, beta, randomised = Fraction(rng.randint(1, 4), 16), Fraction(rng.randint(1, 4), 12), rng.random() < 0.5
    expected = next(n for n in itertools.count(1) if enumerate_rates(one, two, n, alpha)[randomised][1] <= beta)
    found = el.Plan(variable(one), variable(two)).neyman_pearson_size(alpha, beta, randomised=randomised)
    assert found.first == expected


def count_plan_matches_a_direct_sum(rng):
    ps = [Fraction(top, 12) for top in rng.sample(range(3, 12), 3)]
    r, n, k = rng.randint(1, 3), rng.randint(1, 6), rng.choice(BENCHMARKS)
    make, mass = rng.choice(
        [
            (
                functools.partial(stats.Binomial, "x", r),
                lambda p, s: math.comb(n * r, s) * p**s * (1 - p) ** (n * r - s),
            ),
            (
                functools.partial(stats.NegativeBinomial, "x", r),
                lambda p, s: math.comb(n * r + s - 1, s) * p ** (n * r) * (1 - p) ** s,
            ),
            (
                functools.partial(stats.Poisson, "x"),
                lambda p, s: mpmath.exp(-n * exact_mpf(p)) * exact_mpf((n * p) ** s / math.factorial(s)),
            ),
        ]
    )
    one, two, truth = (make(Rational(p)) for p in ps)
    with mpmath.workdps(60):
        weak = few = 0
        for s in range(200):  # the ratio is monotone in s, so stop at the far side
            a, b, chance = (mass(p, s) for p in ps)
            if not chance:
                break
            rising = mass(ps[0], 0) < mass(ps[1], 0)
            ratio, level = a / b if rising else b / a, Fraction(k) if isinstance(a, Fraction) else float(k)
            if ratio >= level:
                break
            weak, few = (weak + chance, few) if ratio * level > 1 else (weak, few + chance)
        found = el.Plan(one, two, k).chances(n, truth)
        weak, few = (exact_mpf(x) if isinstance(x, Fraction) else x for x in (weak, few))
        assert close(found.weak, weak) and close(found.second if rising else found.first, few)
        assert close(found.first if rising else found.second, 1 - weak - few)


def exponential_plan_matches_mpmath(rng):
    rates, n, k = rng.sample(range(1, 12), 3), rng.randint(1, 40), rng.choice([2, 8, 32])
    one, two, truth = (stats.Exponential("x", rate) for rate in rates)
    with mpmath.workdps(60):
        a, b, t = map(mpmath.mpf, rates)
        ends = sorted(max(0, (n * mpmath.log(a / b) + side * mpmath.log(k)) / (a - b)) for side in (-1, 1))
        tails = [mpmath.gammainc(n, t * end, regularized=True) for end in ends]
        assert close(el.Plan(one, two, k).weak(n, truth), tails[0] - tails[1])


def one_normal_observation_matches_the_roots(rng):
    means, sds = [rng.randint(-3, 3) for _ in range(3)], [rng.randint(1, 4) for _ in range(3)]
    if (means[0], sds[0]) == (means[1], sds[1]):
        means[1] += 1
    one, two, truth = (stats.Normal("x", mean, sd) for mean, sd in zip(means, sds))
    with mpmath.workdps(70):
        (m1, m2, _), (s1, s2, _), k = map(mpmath.mpf, means), map(mpmath.mpf, sds), rng.choice([3, 8])
        a, b = (1 / s2**2 - 1 / s1**2) / 2, m1 / s1**2 - m2 / s2**2
        c = mpmath.log(s2 / s1 / k) + (m2**2 / s2**2 - m1**2 / s1**2) / 2
        cdf = functools.partial(mpmath.ncdf, mu=means[2], sigma=sds[2])
        if not a:
            expected = 1 - cdf(-c / b) if b > 0 else cdf(-c / b)
        else:
            reach = mpmath.sqrt(max(0, b * b - 4 * a * c)) / abs(2 * a)
            inside = cdf(-b / (2 * a) + reach) - cdf(-b / (2 * a) - reach)
            expected = 1 - inside if a > 0 else inside
        assert close(el.Plan(one, two, k).chances(1, truth).first, expected)


def scan(first, second, truths, k, last):
    """W and M under each hypothesis for n = 1 .. last, in floats, where log(L1/L2) = n * first + second * S.

    `truths` give scipy's distribution of S from n.
    """
    n = numpy.arange(1, last + 1)
    ends = [(side * math.log(k) - n * first) / second for side in (-1, 1)]
    low, high = ends if second > 0 else ends[::-1]
    found = []
    for truth, is_first in zip(truths, (True, False)):
        few, many = truth(n).cdf(low), truth(n).sf(high)
        found.append((1 - few - many, few if is_first == (second > 0) else many))
    return found


def random_pair(rng):
    """Two hypotheses, and the arguments of `scan` for them. Their ratio is never exactly k."""
    a = Fraction(rng.randint(20, 700), 1009) / rng.choice([1, 1, 10])
    b = a * Fraction(rng.randint(115, 140), 101)
    a, b = (a, b) if rng.random() < 0.5 else (b, a)
    p, q, m, family = float(a), float(b), rng.choice([1, 1, 3, 20]), rng.randrange(6)
    if family == 0:
        make, law = functools.partial(stats.Binomial, "x", m), lambda p, n: floats.binom(n * m, p)
        logs = m * math.log((1 - p) / (1 - q)), math.log(p * (1 - q) / (q * (1 - p)))
    elif family == 1:
        make, law = lambda p: stats.Poisson("x", m * p), lambda p, n: floats.poisson(n * m * p)
        logs = m * (q - p), math.log(p / q)
    elif family == 2:
        make, law = functools.partial(stats.NegativeBinomial, "x", m), lambda p, n: floats.nbinom(n * m, p)
        logs = m * math.log(p / q), math.log((1 - p) / (1 - q))
    elif family == 3:
        make, law = functools.partial(stats.Gamma, "x", m), lambda p, n: floats.gamma(n * m, scale=p)
        logs = m * math.log(q / p), 1 / q - 1 / p
    elif family == 4:
        make, law = lambda p: stats.Normal("x", m * p, 1), lambda p, n: floats.norm(n * m * p, n**0.5)
        logs = m * m * (q * q - p * p) / 2, m * (p - q)
    else:
        make, law = functools.partial(stats.Normal, "x", 1), lambda p, n: floats.chi2(n, scale=p * p)
        logs = math.log(q / p), (1 / q**2 - 1 / p**2) / 2
    return (make(Rational(a)), make(Rational(b))), (*logs, [functools.partial(law, each) for each in (p, q)])


def large_sample_size_matches_scipy(rng):
    """Large enough that whole blocks of n are settled at once."""
    (hypotheses, setting), k = random_pair(rng), rng.choice([3, 8, 32])
    weak, misleading = rng.choice([0.99, 0.3, 0.1, 0.05, 0.001]), rng.choice([None, 0.01, 0.0005])
    size = el.Plan(*hypotheses, k).sample_size(weak, misleading)
    if size.holds_from > 20_000:
        return large_sample_size_matches_scipy(rng)  # the scan would be long
    chances = scan(*setting, k, 2 * size.holds_from + 50)
    met = numpy.all([(w <= weak) & (m <= (misleading or 1)) for w, m in chances], axis=0)
    failures = numpy.flatnonzero(~met) + 1
    assert tuple(size) == (numpy.argmax(met) + 1, max(failures, default=0) + 1)


def many_ratios_match_a_float_sum(rng):
    """Large enough that the library rounds the ratios to a grid first."""
    size, n = rng.choice([(3, rng.randint(130, 200)), (5, rng.randint(18, 22))])
    one, two = (shares(*rng.sample(range(200, 300), size)) for _ in range(2))
    counts = numpy.indices([n + 1] * (size - 1)).reshape(size - 1, -1).T
    counts = counts[counts.sum(axis=1) <= n]
    counts = numpy.column_stack([counts, n - counts.sum(axis=1)])
    ways = special.gammaln(n + 1) - special.gammaln(counts + 1).sum(axis=1)
    a, b = (ways + counts @ numpy.log([*map(float, masses)]) for masses in (one, two))
    plan = el.Plan(variable(one), variable(two), 2)
    weak = numpy.exp(a)[abs(a - b) < math.log(2)].sum()
    assert Fraction(weak - 1e-3) < plan.weak(n) < Fraction(weak + 1e-3)  # a comparison starts from the grids
    assert math.isclose(plan.weak(n), weak, rel_tol=1e-9)
    order = numpy.argsort(a - b)
    cutoff = (a - b)[order][numpy.searchsorted(numpy.exp(a)[order].cumsum(), 0.05)]
    beta = numpy.exp(b)[a - b > cutoff - 1e-11].sum()
    assert math.isclose(plan.error_rates(n).beta, beta, rel_tol=1e-9)


def equivalence_follows_the_exponents(rng):
    theta = Symbol("theta")
    a, b, c, d = (rng.randint(0, 2) for _ in range(4))
    first = el.Likelihood(theta**a * (1 - theta) ** b, {theta: (0, 1)})
    second = el.Likelihood((rng.randint(1, 9) * theta**c * (1 - theta) ** d).expand(), {theta: (0, 1)})
    assert el.equivalent(first, second) == ((a, b) == (c, d))


CHECKS = [
    finite_plan_matches_enumeration,
    sample_size_matches_a_scan,
    error_rates_match_enumeration,
    neyman_pearson_size_matches_a_scan,
    count_plan_matches_a_direct_sum,
    exponential_plan_matches_mpmath,
    one_normal_observation_matches_the_roots,
    large_sample_size_matches_scipy,
    many_ratios_match_a_float_sum,
    equivalence_follows_the_exponents,
]
