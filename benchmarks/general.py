"""Likelihoods with no closed form: samples, kinks, several modes, margins and linked parameters."""

import random

import flint
import mpmath
import sympy
from mpmath import mpf
from sympy import Rational, stats

import exactlik as el

from .core import around, c, careful, e, shown, theta, trial_data
from .harness import Workload

a, b = sympy.symbols("a b")
WIDE = {theta: (-10, 10)}
CAUCHY = stats.Cauchy("x", theta, 1)


def cauchy_data(size):
    def make(seed):
        chance = random.Random(seed)
        return [round(chance.gauss(0, 1) / chance.gauss(0, 1), 3) for _ in range(size)]

    return make


def cauchy(data):
    return f"{el.Likelihood.from_sample(CAUCHY, data, WIDE).integral():.29e}"


@careful
def cauchy_mpmath(data):
    points = [mpf(str(x)) for x in data]

    def height(t):
        return 1 / mpmath.fprod(1 + (x - t) ** 2 for x in points)

    peak, width = mpf(sorted(data)[len(data) // 2]), (2 / len(data)) ** 0.5
    top = height(peak)
    area = mpmath.quad(lambda t: height(t) / top, around(peak, width, -10, 10), method="gauss-legendre")
    return shown(top * area / 20 / mpmath.pi ** len(data))


def cauchy_flint(data):
    with flint.ctx.workprec(130):
        points = [flint.acb(str(x)) for x in data]

        def height(t, _=None):
            bottom = flint.acb(1)
            for x in points:
                bottom *= 1 + (x - t) ** 2
            return 1 / bottom

        top = height(sorted(data)[len(data) // 2]).real.mid()
        area = flint.acb.integral(lambda t, _: height(t) / top, -10, 10).real
        return shown(top * area / 20 / flint.arb.pi() ** len(data))


def everything(L, cut, q=None):
    """An upper probability and a confidence set: the integral, the supremum and the level set."""
    model = el.Contamination(L, q)
    ends = [end for piece in model.confidence_set(0.05).intervals for end in piece]
    return " ".join(f"{value:.29e}" for value in [model.upper(theta >= cut), *ends])


def on_cauchy(data):
    return everything(el.Likelihood.from_sample(CAUCHY, data, WIDE), Rational(1, 10))


def one_parameter(build, space, q=None):
    def make(seed):
        chance = random.Random(seed)
        return build(*[Rational(chance.randrange(100, 700), 100) for _ in range(3)])

    return make, lambda expression: everything(el.Likelihood(expression, {theta: space}), 5, q)


ONE_PARAMETER = {
    "three modes on the whole line": one_parameter(
        lambda x, y, z: 1 / sympy.prod(1 + (theta - at) ** 2 for at in (-x - 3, y / 10, z + 3)),
        (-sympy.oo, sympy.oo),
        {theta: stats.Normal("q", 0, 10)},
    ),
    "kinks": one_parameter(lambda *data: sympy.exp(-sum(abs(theta - x) for x in data)), (0, 10)),
    "censored normal": one_parameter(
        lambda x, y, z: sympy.exp(-((theta - x) ** 2) / 2) * sympy.erfc(y - theta) * sympy.erfc(z - theta), (-5, 12)
    ),
    "gamma shape": one_parameter(lambda x, y, z: (x * y * z) ** theta / sympy.gamma(theta) ** 3, (0, 20)),
}


def margin_data(seed):
    x1, x2, n, L, _ = trial_data(1000)(seed)
    return x1, x2, n, L, e <= c + Rational(1, 50)


def margin(given):
    return f"{el.Contamination(el.Likelihood(given[3], {c: (0, 1), e: (0, 1)})).upper(given[4]):.29e}"


@careful
def margin_mpmath(given):
    x1, x2, n = given[:3]
    gap = mpf(1) / 50

    def kernel(x, t):
        return t**x * (1 - t) ** (n - x)

    def slope(t):
        return x1 / t - (n - x1) / (1 - t) + x2 / (t + gap) - (n - x2) / (1 - t - gap)

    def below(t):  # the integral of the second arm up to t, as a series of positive terms
        return t * (1 - t) * kernel(x2, t) / (x2 + 1) * mpmath.hyp2f1(n + 2, 1, x2 + 2, t)

    peak, width = mpmath.findroot(slope, 0.4), 0.35 / n**0.5
    top, whole = kernel(x1, peak) * kernel(x2, peak + gap), mpmath.beta(x1 + 1, n - x1 + 1)
    whole *= mpmath.beta(x2 + 1, n - x2 + 1)
    points = around(peak, width, peak - 14 * width, peak + 17 * width)
    inside = top * mpmath.quad(lambda t: kernel(x1, t) * below(t + gap) / top, points, method="gauss-legendre")
    return shown((inside + top * 10 / 9) / (whole + top * 10 / 9))


def dose_data(seed):
    chance = random.Random(seed)
    doses = [Rational(k + chance.randrange(-9, 10), 100) for k in (-80, -30, 0, 70)]
    return sympy.prod(
        sympy.exp(a + b * x) ** y / (1 + sympy.exp(a + b * x)) ** 5 for x, y in zip(doses, (0, 1, 3, 5), strict=True)
    )


def dose_response(L):
    return f"{el.Contamination(el.Likelihood(L, {a: (-5, 10), b: (-10, 40)})).upper(b <= 0):.9e}"


def normal_data(size):
    def make(seed):
        chance = random.Random(seed)
        return [chance.gauss(0.1, 2) for _ in range(size)]

    return make


def normal_mean(data):
    return everything(el.Likelihood.from_sample(stats.Normal("x", theta, 2), data, WIDE), Rational(1, 10))


def normal_both(data):
    L = el.Likelihood.from_sample(stats.Normal("x", a, b), data, {a: (-10, 10), b: (0, 10)})
    return f"{el.Contamination(L).upper(a >= 1):.9e}"


WORKLOADS = [
    Workload("Cauchy integral, 12 points", cauchy_data(12), cauchy, {"mpmath": cauchy_mpmath, "flint": cauchy_flint}),
    Workload("Cauchy integral, 1000 points", cauchy_data(1000), cauchy, {"mpmath": cauchy_mpmath}, repeats=1),
    Workload("Two arms of 1000 with a margin", margin_data, margin, {"mpmath": margin_mpmath}, limit=1, repeats=3),
    *[Workload(f"Upper and set, {name}", *work, limit=1, repeats=3) for name, work in ONE_PARAMETER.items()],
    Workload("Upper and set, Cauchy sample of 1000", cauchy_data(1000), on_cauchy, limit=10, repeats=1),
    Workload("Upper and set, normal sample of 1,000,000", normal_data(10**6), normal_mean, limit=10, repeats=1),
    Workload("Normal mean and sd, 10 digits", normal_data(30), normal_both, limit=20, repeats=3),
    Workload("Logistic dose-response, 10 digits", dose_data, dose_response, limit=20, repeats=3),
]
