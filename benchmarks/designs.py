"""Coverage, worst cases, verdicts and Royall's bound. Each answer includes building the design.

The rivals for worst cases prove nothing: they trust that the worst coverage lies at the end of some
interval, or that one search finds the highest point.
"""

import functools
import itertools
import math
import random
from collections import defaultdict
from fractions import Fraction

import mpmath
import numpy as np
import sympy
from mpmath import mpf
from scipy import special

import exactlik as el

from .harness import Workload

theta, c, e = sympy.symbols("theta c e")
careful = mpmath.workdps(40)


def real(fraction):
    return mpf(fraction.numerator) / fraction.denominator


def shown(number):
    with mpmath.workdps(40):
        return mpmath.nstr(real(number) if isinstance(number, Fraction) else number, 30)


def lead_of_ten(x, y):
    return abs(x - y) >= 10


def peeking(x, y):
    return (x - y) ** 2 >= 6 * (x + y)


def trials(stop, most):
    """A rule, its maximum, a value of theta and a level."""

    def make(seed):
        rng = random.Random(seed)
        return stop, most - seed, Fraction(rng.randrange(401, 600, 2), 1000), Fraction(rng.randint(45, 55), 1000)

    return make


def step(going, success, failure):
    following = defaultdict(int)
    for x, mass in going.items():
        following[x] += mass * failure
        following[x + 1] += mass * success
    return following


def walk(stop, most, start, success, failure):
    """The mass that stops at each outcome. With 1 for all three numbers, that counts the paths."""
    going, ended = {0: start}, {}
    for n in range(1, most + 1):
        following, going = step(going, success, failure), {}
        for x, mass in following.items():
            if n == most or stop(x, n - x):
                ended[x, n - x] = mass
            else:
                going[x] = mass
    return ended


def mixture(paths, t):
    return mpmath.fsum(ways * t**x * (1 - t) ** y for (x, y), ways in paths.items())


def rough_interval(x, y):
    half = Fraction(1, math.isqrt(x + y))
    return Fraction(x, x + y) - half, Fraction(x, x + y) + half


def covered(masses, at):
    return {o: mass for o, mass in masses.items() if (ends := rough_interval(*o))[0] <= at <= ends[1]}


def coverage(given):
    stop, most, at, _ = given
    return f"{el.Design.bernoulli(stop, most).coverage(rough_interval, at):.29e}"


def coverage_fraction(given):
    stop, most, at, _ = given
    return shown(sum(covered(walk(stop, most, Fraction(1), at, 1 - at), at).values()))


@careful
def coverage_mpmath(given):
    stop, most, at, _ = given
    return shown(mixture(covered(walk(stop, most, 1, 1, 1), at), real(at)))


def worst_clopper_pearson(given):
    stop, most, _, alpha = given
    return f"{el.Design.bernoulli(stop, most).worst_coverage(lambda x, y: el.clopper_pearson(x, x + y, alpha)):.29e}"


def worst_walley(given):
    stop, most, _, alpha = given
    design = el.Design.bernoulli(stop, most)
    return f"{design.worst_coverage(lambda x, y: el.Contamination(design.likelihood(x, y)).confidence_set(alpha)):.29e}"


def newton(f, slope, t):
    while abs(move := f(t) / slope(t)) > mpf(10) ** -20 * t:
        t -= move
    return t - move


def least_at_the_ends(paths, lower_limit):
    """Both rules treat successes and failures alike, so only the lower limits need be tried."""
    lows = {o: lower_limit(*o) if o[0] else mpf(0) for o in paths}
    ends = {(x, y): (low, 1 - lows[y, x]) for (x, y), low in lows.items()}
    return min(mixture({o: paths[o] for o in paths if ends[o][0] < t <= ends[o][1]}, t) for t in lows.values() if t)


@careful
def worst_clopper_pearson_mpmath(given):
    stop, most, _, alpha = given

    def lower_limit(x, y):
        area, start = real(alpha) / 2 * mpmath.beta(x, y + 1), mpf(special.betaincinv(x, y + 1, float(alpha) / 2))
        return newton(lambda t: mpmath.betainc(x, y + 1, 0, t) - area, lambda t: t ** (x - 1) * (1 - t) ** y, start)

    return shown(least_at_the_ends(walk(stop, most, 1, 1, 1), lower_limit))


@careful
def worst_walley_mpmath(given):
    stop, most, _, alpha = given

    def lower_limit(x, y):
        level = mpmath.log(real(alpha) * mpmath.beta(x + 1, y + 1))
        start = mpmath.exp(level / x)  # below the root, where the function is concave
        return newton(lambda t: x * mpmath.log(t) + y * mpmath.log1p(-t) - level, lambda t: x / t - y / (1 - t), start)

    return shown(least_at_the_ends(walk(stop, most, 1, 1, 1), lower_limit))


def worst_clopper_pearson_scipy(given):
    stop, most, _, alpha = given
    paths = walk(stop, most, 1, 1, 1)
    (x, y), ways = np.array([*paths]).T, np.array([*map(math.log, paths.values())])
    low = np.where(x > 0, special.betaincinv(x, y + 1, float(alpha) / 2), 0)
    high = np.where(y > 0, special.betaincinv(x + 1, y, 1 - float(alpha) / 2), 1)
    t = low[x > 0, None]
    return str((np.exp(ways + x * np.log(t) + y * np.log1p(-t)) * ((low < t) & (t <= high))).sum(axis=1).min())


def highest(f, slope):
    """The best of a grid, polished."""
    start = max((mpf(k) / 20 for k in range(1, 20)), key=f)
    return f(mpmath.findroot(slope, (start, start + mpf("0.001")), tol=mpf(10) ** -40))


def highest_mixture(paths):
    def slope(t):
        return mpmath.fsum(ways * t**x * (1 - t) ** y * (x / t - y / (1 - t)) for (x, y), ways in paths.items())

    return highest(functools.partial(mixture, paths), slope)


def middling(x, y):
    return 30 < x + y < 90 and x > y


def worst_chance(given):
    return f"{el.Design.bernoulli(*given[:2]).worst_chance(middling):.29e}"


@careful
def worst_chance_mpmath(given):
    return shown(highest_mixture({o: ways for o, ways in walk(*given[:2], 1, 1, 1).items() if middling(*o)}))


def arms(n):
    return lambda seed: (n + seed, n + 2, n // 3)


def size_of_test(given):
    m, n, lead = given
    return f"{el.Design.two_arm(m, n).worst_chance(lambda xc, yc, xe, ye: xe - xc >= lead, c >= e):.29e}"


@careful
def size_of_test_mpmath(given):
    """Trusts that the worst case has c = e."""
    (m, n, lead), paths = given, defaultdict(int)
    for i, j in itertools.product(range(m + 1), range(n + 1)):
        if j - i >= lead:
            paths[i + j, m + n - i - j] += math.comb(m, i) * math.comb(n, j)
    return shown(highest_mixture(paths))


def urn(given):
    patients, at = given
    return f"{el.Design.play_the_winner(patients).expectation(lambda xc, yc, xe, ye: xe * ye, at):.29e}"


@careful
def urn_mpmath(given):
    patients, (u, v) = given[0], map(real, given[1])
    masses = {(0, 0, 0, 0): mpf(1)}
    for n in range(patients):
        following = defaultdict(int)
        for (xc, yc, xe, ye), mass in masses.items():
            control = mass * (1 + xc + ye) / (2 + n)
            treated = mass - control
            following[xc + 1, yc, xe, ye] += control * u
            following[xc, yc + 1, xe, ye] += control * (1 - u)
            following[xc, yc, xe + 1, ye] += treated * v
            following[xc, yc, xe, ye + 1] += treated * (1 - v)
        masses = following
    return shown(mpmath.fsum(xe * ye * mass for (_, _, xe, ye), mass in masses.items()))


def rivals_of_a_half(seed):
    return Fraction(1, 2), Fraction(75 + seed, 100), 8


def log_steps(given):
    truth, rival, k = given
    return math.log(rival / truth), math.log((1 - rival) / (1 - truth)), math.log(k)


def misleading(given):
    return f"{el.optional_stopping(*given).chance:.29e}"


@careful
def misleading_mpmath(given):
    """Follows the paths until those left can add less than 1e-32."""
    (up, down, level), truth = log_steps(given), real(given[0])
    going, reached = {0: mpf(1)}, 0
    for n in itertools.count(1):
        following = step(going, truth, 1 - truth)
        ratios = {x: x * up + (n - x) * down for x in following}
        reached += mpmath.fsum(mass for x, mass in following.items() if ratios[x] >= level)
        going = {x: m for x, m in following.items() if ratios[x] < level and float(m) * math.exp(ratios[x]) > 1e-36}
        if not going:
            return shown(reached)


def sequential_size(given):
    return f"{el.Design.sequential_ratio(*given).expected_size(given[0]):.29e}"


@careful
def sequential_size_mpmath(given):
    (up, down, level), truth = log_steps(given), real(given[0])
    going, size = {0: mpf(1)}, 0
    for n in itertools.count(1):
        if (left := mpmath.fsum(going.values())) < 1e-33:
            return shown(size)
        size, following = size + left, step(going, truth, 1 - truth)
        going = {x: mass for x, mass in following.items() if abs(x * up + (n - x) * down) < level}


def polynomial(given):
    return str(el.Design.bernoulli(*given[:2]).chance(lambda x, y: x > y, theta).exact.coeff(theta, 14))


def polynomial_sympy(given):
    terms = [ways * theta**x * (1 - theta) ** y for (x, y), ways in walk(*given[:2], 1, 1, 1).items() if x > y]
    return str(sympy.expand(sympy.Add(*terms)).coeff(theta, 14))


def audit(design, hypothesis):
    return str(int(bool(design.check(lambda *o: el.Contamination(design.likelihood(*o)), hypotheses=hypothesis))))


COVERAGE = {"mpmath": coverage_mpmath, "Fraction": coverage_fraction}
CLOPPER_PEARSON = {"mpmath": worst_clopper_pearson_mpmath, "scipy floats": worst_clopper_pearson_scipy}
WALLEY, HUNDRED, THOUSAND = {"mpmath": worst_walley_mpmath}, trials(lead_of_ten, 100), trials(lead_of_ten, 1000)
WORKLOADS = [
    Workload("coverage, 25 trials", trials(lead_of_ten, 25), coverage, COVERAGE),
    Workload("coverage, 100 trials", HUNDRED, coverage, COVERAGE),
    Workload("coverage, 1000 trials", THOUSAND, coverage, COVERAGE, repeats=3),
    Workload("coverage, peeking, 1000 trials", trials(peeking, 1000), coverage, COVERAGE, repeats=3),
    Workload("worst Clopper-Pearson, 100 trials", HUNDRED, worst_clopper_pearson, CLOPPER_PEARSON, 10, limit=1),
    Workload("worst Clopper-Pearson, 1000 trials", THOUSAND, worst_clopper_pearson, CLOPPER_PEARSON, 10, 30, 1),
    Workload("worst Walley, 100 trials", HUNDRED, worst_walley, WALLEY, limit=1),
    Workload("worst Walley, 1000 trials", THOUSAND, worst_walley, WALLEY, limit=30, repeats=1),
    Workload("worst chance, 100 trials", HUNDRED, worst_chance, {"mpmath": worst_chance_mpmath}),
    Workload("size of a test, two arms of 12", arms(12), size_of_test, {"mpmath": size_of_test_mpmath}),
    Workload("size of a test, two arms of 60", arms(60), size_of_test, {"mpmath": size_of_test_mpmath}, repeats=3),
    Workload(
        "play-the-winner, 20 patients",
        lambda seed: (20, (Fraction(20 + seed, 100), Fraction(7, 10))),
        urn,
        {"mpmath": urn_mpmath},
    ),
    Workload("ever misleading", rivals_of_a_half, misleading, {"mpmath": misleading_mpmath}, repeats=3),
    Workload("sequential ratio, expected size", rivals_of_a_half, sequential_size, {"mpmath": sequential_size_mpmath}),
    Workload("polynomial in theta, 60 trials", trials(lead_of_ten, 60), polynomial, {"sympy": polynomial_sympy}),
    Workload("five principles, 100 trials", HUNDRED, lambda g: audit(el.Design.bernoulli(*g[:2]), theta <= g[2])),
    Workload("five principles, table of 31", int, lambda seed: audit(el.Design.birnbaum(30), theta <= seed), repeats=3),
    Workload("five principles, two arms of 8", int, lambda s: audit(el.Design.two_arm(8, 8 + s), c >= e), repeats=3),
]
