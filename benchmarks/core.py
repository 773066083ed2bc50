"""The tuned path: binomial, Poisson, normal and two-arm data, and the genetic linkage model.

Each answer includes building the model and formatting 30 digits. The sympy expression is the input.
"""

import random
from fractions import Fraction

import flint
import mpmath
import sympy
from flint import arb, fmpq, fmpq_poly, fmpz
from mpmath import mpf
from sympy import Rational

import exactlik as el

from .harness import Workload

theta, c, e = sympy.symbols("theta c e")
HALF, UNIT = Rational(1, 2), {theta: (0, 1)}
careful = mpmath.workdps(40)


def shown(*numbers):
    return " ".join(x.str(30, radius=False) if isinstance(x, arb) else mpmath.nstr(x, 30) for x in numbers)


def around(peak, width, low, high):
    """Break points for mpmath's quadrature, which misses a narrow peak unless told of it."""
    return sorted({low, high, *[x for k in (-14, -4, 0, 4, 14) if low < (x := peak + k * width) < high]})


def binomial_data(n):
    def make(seed):
        chance = random.Random(seed)
        trials = n + chance.randrange(n // 10)
        x = int(trials / 2 - chance.uniform(0.5, 2) * trials**0.5)
        return x, trials - x, theta**x * (1 - theta) ** (trials - x), theta >= HALF

    return make


def upper(given):
    return f"{el.Contamination(el.Likelihood(given[2], UNIT)).upper(given[3]):.29e}"


def upper_sympy(given):
    inside, whole = (sympy.integrate(given[2], (theta, low, 1)) for low in (HALF, 0))
    free = Rational(10, 9) * sympy.maximum(given[2], theta, sympy.Interval(HALF, 1))
    return str(((inside + free) / (whole + free)).evalf(30))


def upper_mpmath(given):
    x, y = given[:2]
    with mpmath.workdps(50 if x > 10**5 else 40):
        whole, peak = mpmath.beta(x + 1, y + 1), mpmath.ldexp(1, -x - y)
        if x > 10**5:  # the series would be too long
            width = 1 / mpmath.sqrt(4 * (x + y))
            scaled = lambda t: mpmath.exp(x * mpmath.log(2 * t) + y * mpmath.log(2 - 2 * t))  # noqa: E731
            inside = peak * mpmath.quad(scaled, [0.5, 0.5 + 4 * width, 0.5 + 13 * width], method="gauss-legendre")
        else:  # the near tail, as a series of positive terms
            inside = peak / 4 / (y + 1) * mpmath.hyp2f1(x + y + 2, 1, y + 2, 0.5)
        return shown((inside + peak * 10 / 9) / (whole + peak * 10 / 9))


def upper_flint(given):
    x, y = given[:2]
    with flint.ctx.workprec(160):
        whole, peak = arb(x + 1).gamma() * arb(y + 1).gamma() / arb(x + y + 2).gamma(), arb(2) ** (-x - y)
        if x > 10**5:
            inside = arb(0.5).beta_lower(y + 1, x + 1)
        else:
            inside = whole * peak / 2 * sum(fmpz.bin_uiui(x + y + 1, k) for k in range(x + 1))
        return shown((inside + peak * 10 / 9) / (whole + peak * 10 / 9))


def confidence_set(given):
    found = el.Contamination(el.Likelihood(given[2], UNIT)).confidence_set(0.05)
    return f"{found.low:.29e} {found.high:.29e}"


def confidence_set_sympy(given):
    roots = sympy.real_roots(sympy.Poly(given[2] - sympy.integrate(given[2], (theta, 0, 1)) / 20, theta))
    return " ".join(str(root.evalf(30)) for root in roots if 0 < root < 1)


def newton_ends(x, y, level, log, number, steps):
    """Both solutions of x log t + y log(1 - t) = level, from the normal approximation."""
    mode, ends = number(x) / (x + y), []
    drop = x * log(mode) + y * log(1 - mode) - level
    for side in (-1, 1):
        t = mode + side * (2 * drop * mode * (1 - mode) / (x + y)) ** 0.5
        for _ in range(steps):
            step = (x * log(t) + y * log(1 - t) - level) / (x / t - y / (1 - t))
            t = (t - step).mid() if number is arb else t - step
            if abs(step) < 1e-18:
                break
        ends.append(t)
    return ends


@mpmath.workdps(50)
def confidence_set_mpmath(given):
    x, y = given[:2]
    return shown(*newton_ends(x, y, mpmath.log(mpmath.beta(x + 1, y + 1) / 20), mpmath.log, mpf, 20))


def confidence_set_flint(given):
    x, y = given[:2]
    with flint.ctx.workprec(170):
        level = arb(x + 1).lgamma() + arb(y + 1).lgamma() - arb(x + y + 2).lgamma() - arb(20).log()
        return shown(*newton_ends(x, y, level, arb.log, arb, 20))


def trial_data(n):
    def make(seed):
        chance = random.Random(seed)
        x1, x2 = (int(n * 0.4 + shift * chance.uniform(0.5, 1) * n**0.5) for shift in (-1, 1))
        return x1, x2, n, c**x1 * (1 - c) ** (n - x1) * e**x2 * (1 - e) ** (n - x2), c >= e

    return make


def trial(given):
    return f"{el.Contamination(el.Likelihood(given[3], {c: (0, 1), e: (0, 1)})).upper(given[4]):.29e}"


def trial_sympy(given):
    L = given[3]
    inside, whole = (sympy.integrate(L, (e, 0, top), (c, 0, 1)) for top in (c, 1))
    free = Rational(10, 9) * sympy.maximum(L.subs(e, c), c, sympy.Interval(0, 1))
    return str(((inside + free) / (whole + free)).evalf(30))


def trial_by_sum(given, number, beta):
    """P(c > e) is a sum of x1 + 1 beta ratios, each found from the one before."""
    x1, x2, n = given[:3]
    b1, a2, b2 = n - x1 + 1, x2 + 1, n - x2 + 1
    term = chance = beta(a2, b1 + b2) / beta(a2, b2)
    for k in range(x1):
        term = term * ((a2 + k) * (b1 + k)) / ((k + 1) * (a2 + b1 + b2 + k))
        chance += term
    whole, pooled = beta(x1 + 1, b1) * beta(a2, b2), number(x1 + x2) / (2 * n)
    free = pooled ** (x1 + x2) * (1 - pooled) ** (2 * n - x1 - x2) * 10 / 9
    return shown((whole * chance + free) / (whole + free))


@careful
def trial_mpmath(given):
    return trial_by_sum(given, mpf, mpmath.beta)


def trial_flint(given):
    with flint.ctx.workprec(140):
        return trial_by_sum(given, arb, lambda a, b: arb(a).gamma() * arb(b).gamma() / arb(a + b).gamma())


def linkage_data(n):
    def make(seed):
        chance = random.Random(seed)
        a, b, d = (int(n * share) + chance.randrange(n // 50) for share in (0.635, 0.193, 0.173))
        return a, b, d, (2 + theta) ** a * (1 - theta) ** b * theta**d

    return make


def linkage(given):
    return f"{el.Likelihood(given[3], UNIT).integral():.29e}"


def linkage_sympy(given):
    return str(sympy.integrate(given[3], (theta, 0, 1)).evalf(30))


@careful
def linkage_mpmath(given):
    a, b, d = given[:3]
    peak = mpmath.findroot(lambda t: a / (2 + t) - b / (1 - t) + d / t, 0.6)
    width = (a / (2 + peak) ** 2 + b / (1 - peak) ** 2 + d / peak**2) ** -0.5
    top = (2 + peak) ** a * (1 - peak) ** b * peak**d
    points = around(peak, width, max(0, peak - 15 * width), min(1, peak + 15 * width))
    return shown(top * mpmath.quad(lambda t: (2 + t) ** a * (1 - t) ** b * t**d / top, points, method="gauss-legendre"))


def linkage_flint(given):
    a, b, d = given[:3]
    with flint.ctx.workprec(140):
        if a < 1000:
            area = (fmpq_poly([2, 1]) ** a * fmpq_poly([1, -1]) ** b).left_shift(d).integral()
            return shown(arb(area(fmpq(1))))
        top = arb(2.627) ** a * arb(0.373) ** b * arb(0.627) ** d
        return shown(top * flint.acb.integral(lambda t, _: (2 + t) ** a * (1 - t) ** b * t**d / top, 0, 1).real)


def poisson_data(n):
    def make(seed):
        count = n + random.Random(seed).randrange(n // 2)
        return count, theta**count * sympy.exp(-3 * theta), int(count + 2 * count**0.5) // 3

    return make


def poisson(given):
    model = el.Contamination(el.Likelihood(given[1], {theta: (0, sympy.oo)}), q={theta: PRIOR})
    return f"{model.upper(theta >= given[2]):.29e}"


def poisson_sympy(given):
    _, L, cut = given
    inside, whole = (sympy.integrate(L * sympy.exp(-theta / 100) / 100, (theta, low, sympy.oo)) for low in (cut, 0))
    free = Rational(10, 9) * sympy.maximum(L, theta, sympy.Interval(cut, sympy.oo))
    return str(((inside + free) / (whole + free)).evalf(30))


@careful
def poisson_mpmath(given):
    count, _, cut = given
    rate = mpf(301) / 100
    whole = mpmath.gamma(count + 1) / rate ** (count + 1) / 100
    inside, free = whole * mpmath.gammainc(count + 1, rate * cut, regularized=True), mpf(cut) ** count
    free *= mpmath.exp(-3 * cut) * 10 / 9
    return shown((inside + free) / (whole + free))


def prior():
    from sympy import stats

    return stats.Exponential("q", Rational(1, 100))


PRIOR = prior()


def finite_data(size):
    def make(seed):
        x = random.Random(seed).randrange(20, 40)
        return x, [Fraction(k, size + 1) for k in range(1, size + 1)], theta**x * (1 - theta) ** (100 - x)

    return make


def finite(given):
    return f"{el.Contamination(el.Likelihood(given[2], {theta: given[1]})).upper(theta >= HALF):.29e}"


@careful
def finite_mpmath(given):
    x, points, _ = given
    heights = [(p >= 0.5, (t := mpf(p.numerator) / p.denominator) ** x * (1 - t) ** (100 - x)) for p in points]
    inside = [height for holds, height in heights if holds]
    free = max(inside) * len(points) * 10 / 9
    return shown((mpmath.fsum(inside) + free) / (mpmath.fsum(height for _, height in heights) + free))


def thousand_digits(answer):
    def run(given):
        found = answer(el.Contamination(el.Likelihood(given[2], UNIT)), given)
        return " ".join(f"{value:.999e}" for value in found)

    return run


def rivals(name, with_sympy):
    kinds = ("mpmath", "flint", "sympy") if with_sympy else ("mpmath", "flint")
    return {kind: globals()[f"{name}_{kind}"] for kind in kinds if f"{name}_{kind}" in globals()}


def sized(title, ours, data, sizes, sympy_up_to=0):
    return [
        Workload(f"{title} {n:,}", data(n), ours, rivals(ours.__name__, n <= sympy_up_to), repeats=21) for n in sizes
    ]


WORKLOADS = [
    *sized("Upper probability, binomial, n =", upper, binomial_data, (100, 1000, 10**9), 100),
    *sized("Confidence set, binomial, n =", confidence_set, binomial_data, (100, 10**9), 100),
    *sized("Two arms, c >= e, each of", trial, trial_data, (15, 100, 2000), 15),
    *sized("Genetic linkage integral, n =", linkage, linkage_data, (197, 20000), 197),
    *sized("Upper probability, Poisson, count", poisson, poisson_data, (20, 5000), 20),
    *sized("Upper probability, finite space of", finite, finite_data, (1000,)),
    *[
        Workload(f"1000 digits, {title}, n = {n:,}", binomial_data(n), thousand_digits(answer), limit=1, repeats=3)
        for title, answer in (
            ("upper probability", lambda model, given: [model.upper(given[3])]),
            ("confidence set", lambda model, _: model.confidence_set(0.05).intervals[0]),
        )
        for n in (100, 10**6, 10**10)
    ],
]
