"""Random negative binomial samples and long samples, against scipy's densities and mpmath's."""

import math

import scipy.stats
import sympy
from sympy import Interval, oo, stats

import exactlik as el

from ._shared import budgeted, mp
from .general import climbed

t, u = sympy.symbols("t u")


@budgeted
def negative_binomial_chance(rng):
    """At each inner end of the chance's set, the best size brings the likelihood to the level."""
    counts = [rng.randint(1, 6), *[rng.randint(0, rng.choice([4, 15])) for _ in range(rng.randint(4, 12))]]
    L = el.Likelihood.from_sample(stats.NegativeBinomial("x", t, u), counts, {t: Interval.open(0, oo), u: (0, 1)})
    level = math.log(L.sup() / 8)
    for p in map(float, L.support_set(8, of=u)):
        if p < 1:
            best = climbed(lambda s, p=p: scipy.stats.nbinom.logpmf(counts, math.exp(s), p).sum(), -6, 12, 100)
            assert abs(best - level) < 1e-5, counts


def _logistic(z):
    return -z - 2 * mp.log1p(mp.exp(-z))


STANDARD = {  # the variable, its standard log density and survival, and whether censoring allows two unknowns
    "cauchy": (stats.Cauchy, lambda z: -mp.log(mp.pi * (1 + z * z)), lambda z: 0.5 - mp.atan(z) / mp.pi, False),
    "logistic": (stats.Logistic, _logistic, lambda z: 1 / (1 + mp.exp(z)), True),
    "laplace": (
        stats.Laplace,
        lambda z: -abs(z) - mp.ln2,
        lambda z: (z < 0) + mp.exp(-abs(z)) / (2 - 4 * (z < 0)),
        False,
    ),
    "norm": (stats.Normal, lambda z: -(z * z + mp.log(2 * mp.pi)) / 2, lambda z: mp.ncdf(-z), True),
}


def long_sample(rng):
    """One or both of a centre and a scale, with censoring, ties or a far observation. L is summed by mpmath.

    The estimate has the supremum and beats its neighbours, and at each end of a set the profile is at the level.
    """
    name, size, places = rng.choice(list(STANDARD)), rng.choice([130, 700, 1100]), rng.choice([2, 5])
    (variable, log_density, survival, is_concave), unknown = STANDARD[name], rng.choice([(t,), (u,), (t, u)])
    data = getattr(scipy.stats, name).rvs(1, 2, size, random_state=rng.randrange(10**6))
    data = [round(x, places) for x in data.tolist()] + [rng.choice([1, 60])]
    share = rng.choice([0, 0.1, 0.7]) if is_concave or len(unknown) == 1 else 0
    censored, held = [rng.random() < share for _ in data], {t: 1, u: 2}
    space = {x: Interval.open(0 if x == u else -oo, oo) for x in unknown}
    with el.budget(seconds=20):
        L = el.Likelihood.from_sample(
            variable("x", *[x if x in unknown else held[x] for x in held]), data, space, censored
        )
        best = held | {x: L.mle(x).pieces[0].low.bounds(20)[0] for x in unknown}
        highest, ends = mp.log(L.sup().bounds(20)[0]), [end.bounds(20)[0] for end in L.support_set(8, of=unknown[-1])]

    def height(point):
        centre, scale = mp.mpf(point[t]), mp.mpf(point[u])
        standard = [(mp.mpf(str(x)) - centre) / scale for x in data]
        return mp.fsum(mp.log(survival(z)) if c else log_density(z) - mp.log(scale) for z, c in zip(standard, censored))

    about = name, size, places, unknown, share
    with mp.workdps(30):
        assert abs(height(best) - highest) < 1e-17, about
        assert all(height(best | {x: best[x] + h}) < highest + 1e-17 for x in unknown for h in (-1e-6, 1e-6)), about
        for point in (best | {unknown[-1]: end} for end in ends):
            if len(unknown) == 1:
                assert abs(height(point) - highest + mp.log(8)) < 1e-16, about
            else:
                profile = climbed(
                    lambda m, point=point: float(height(point | {t: m})), float(best[t]) - 3, float(best[t]) + 3, 4
                )
                assert abs(profile - highest + mp.log(8)) < 1e-4, about


CHECKS = [negative_binomial_chance, long_sample]
