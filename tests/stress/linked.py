"""Random two-parameter samples and regressions, against scipy's densities and optimiser."""

import math

import numpy as np
import scipy.integrate
import scipy.optimize
import scipy.special
import sympy
from sympy import Eq, Interval, Rational, exp, oo

import exactlik as el

from ._shared import budgeted
from .general import FAMILIES, climbed

t, u = sympy.symbols("t u")
RANGES = {
    "r": [(-oo, oo), (-oo, oo), (-4, 6), (1, oo)],
    "p": [Interval.open(0, oo), (0, oo), (0.25, 6), (2, oo), (0, 1)],
}
REACH = 60  # scipy searches this far along an unbounded range


def random_sample(rng):
    name = rng.choice(["normal", "normal", "log-normal", "gamma", "Weibull", "Laplace", "logistic", "Cauchy"])
    variable, distribution, kinds = FAMILIES[name]
    data = np.array(rng.sample(range(2, 60), rng.randint(4, 8))) / 10
    censored = np.array(
        [i > 3 and name in ("normal", "Weibull", "logistic") and rng.random() < 0.3 for i in range(len(data))]
    )
    space = {x: rng.choice(RANGES[kind]) for x, kind in zip((t, u), kinds)}
    family = distribution(1, 1).dist

    def log_l(a, b):
        # Freezing a distribution is slow, so only the arguments are taken from the usual one.
        shapes = {"log-normal": (b, 0, math.exp(min(a, 700))), "gamma": (a, 0, b), "Weibull": (b, 0, a)}.get(
            name, (a, b)
        )
        return family.logpdf(data[~censored], *shapes).sum() + (
            family.logsf(data[censored], *shapes).sum() if censored.any() else 0
        )

    return el.Likelihood.from_sample(variable(t, u), data, space, censored=censored), log_l, space


def random_regression(rng):
    """Logistic, Poisson or normal, with counts that keep the maximum finite."""
    doses, link = np.array(rng.sample(range(-3, 4), 3)) / 2, rng.choice(["logistic", "Poisson", "normal"])
    counts = np.array([rng.randint(1, 5) for _ in doses])
    cumulant = {"logistic": 6 * sympy.log(1 + exp(t)), "Poisson": exp(t), "normal": t**2 / 2}[link]
    height = sum(int(y) * (t + u * Rational(x)) - cumulant.subs(t, t + u * Rational(x)) for x, y in zip(doses, counts))
    space = {x: rng.choice(RANGES["r"]) for x in (t, u)}
    return el.Likelihood(exp(height), space), sympy.lambdify((t, u), height, "math"), space


def random_model(rng):
    L, log_l, space = rng.choice([random_sample, random_regression])(rng)
    ends = {x: extent if isinstance(extent, tuple) else extent.args[:2] for x, extent in space.items()}
    return L, log_l, {x: (max(float(low), -REACH) + 1e-10, min(float(high), REACH)) for x, (low, high) in ends.items()}


def profile(log_l, box, x, value):
    """The best log-likelihood with x held, and whether it was found short of the search's artificial ends."""
    low, high = box[u if x == t else t]

    def height(s):
        with np.errstate(all="ignore"):
            return max(-1e300, log_l(value, math.sinh(s)) if x == t else log_l(math.sinh(s), value))

    best = climbed(height, math.asinh(low), math.asinh(high), 100)
    return best, all(height(math.asinh(end)) < best - 1e-3 for end in (low, high) if abs(end) == REACH)


@budgeted
def profile_ends(rng):
    """At an inner end the profile likelihood equals the level, and at an end of the space it is no lower."""
    L, log_l, box = random_model(rng)
    x, k = rng.choice([t, u]), rng.choice([2, 8])
    region, level = L.support_set(k, of=x), math.log(L.sup() / k)
    for end in map(float, [region.intervals[0][0], region.intervals[-1][1]]):
        if abs(end) < REACH and end != 0:
            best, found = profile(log_l, box, x, end)
            inner = box[x][0] < end < box[x][1]
            assert not found or (abs(best - level) < 1e-5 if inner else best > level - 1e-5), (L, x, k, region)


@budgeted
def restricted_suprema(rng):
    L, log_l, box = random_model(rng)
    x, cut = rng.choice([t, u]), rng.randint(2, 12) / 4
    if not box[x][0] < cut < box[x][1]:
        return
    best, found = profile(log_l, box, x, cut)
    on_line, below, above, top = (L.sup(A).evalf(9) for A in (Eq(x, cut), x < cut, x > cut, None))
    assert not found or abs(float(sympy.log(on_line)) - best) < 1e-5, (L, x, cut)
    assert on_line <= min(below, above) and max(below, above) == top, (L, x, cut)
    start = [min(max(1.5, low), high) for low, high in box.values()]
    with np.errstate(all="ignore"):
        climb = scipy.optimize.minimize(lambda p: -log_l(*p), start, bounds=list(box.values()), method="Nelder-Mead")
    assert -climb.fun <= float(sympy.log(top)) + 1e-6, L


CHECKS = [profile_ends, restricted_suprema]
