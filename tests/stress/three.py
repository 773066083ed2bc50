"""Three linked parameters, in counts and in curves with normal errors, against scipy's optimiser from many starts."""

import itertools
import math

import numpy as np
import scipy.optimize
import sympy
from sympy import Rational, exp

import exactlik as el

from ._shared import budgeted

a, b, c = PARAMETERS = sympy.symbols("a b c")
TOLERANCE = 1e-5  # in log L


def counts(rng):
    """Small counts, so that zeros put the maximum on a face."""
    if rng.random() < 0.5:
        cells = [a * b + (1 - a) * c, b, c]
        terms = [(u, rng.randint(0, 6)) for chance in cells for u in (chance, 1 - chance)]
        return terms, 0, {a: (0, 1), b: (Rational(1, 2), 1), c: (0, Rational(2, 5))}
    means = [a * c + b, 2 * b]
    terms = [(u, rng.randint(1, 9)) for u in [*means, c, 1 - c]]
    return terms, -sum(means), {a: (0, rng.choice([4, 30])), b: (0, 10), c: (0, 1)}


def curve(rng):
    shape = rng.choice([lambda x: x / (b + x), lambda x: exp(-b * x)])
    points = [
        (x, round(20 * shape(x).subs(b, 1) + rng.gauss(0, 1), 1)) for x in map(Rational, ("0.25", "0.5", 1, 2, 4))
    ]
    misfit = sum((Rational(str(y)) - a * shape(x)) ** 2 for x, y in points)
    space = {a: (0, rng.choice([20, 60])), b: (rng.choice([0, 1]), 5), c: (rng.choice([Rational(1, 100), 1]), 20)}
    return [(c, -len(points))], -misfit / (2 * c**2), space


def best(log_l, space, held):
    free = [x for x in PARAMETERS if x not in held]
    box = [(float(space[x][0]) + 1e-11, float(space[x][1]) - 1e-11) for x in free]

    def drop(point):
        given = held | dict(zip(free, point))
        return min(1e300, -log_l(*[np.float64(given[x]) for x in PARAMETERS]))

    starts = itertools.product(*[[low + share * (high - low) for share in (0.1, 0.6)] for low, high in box])
    with np.errstate(all="ignore"):
        fits = [scipy.optimize.minimize(drop, start, bounds=box, method="SLSQP", tol=1e-13) for start in starts]
        start = min(fits, key=lambda fit: fit.fun).x
        return -scipy.optimize.minimize(drop, start, bounds=box, method="Nelder-Mead", tol=1e-10).fun


@budgeted
def suprema_and_ends(rng):
    """At an inner end the profile likelihood equals the level, and at an end of the space it is no lower."""
    terms, exponent, space = rng.choice([counts, curve])(rng)
    L = el.Likelihood(sympy.prod(u**n for u, n in terms) * exp(exponent), space)
    log_l = sympy.lambdify(PARAMETERS, exponent + sum(n * sympy.log(u) for u, n in terms if n), "numpy")
    top, x = best(log_l, space, {}), rng.choice(PARAMETERS)
    assert abs(math.log(float(L.sup())) - top) < TOLERANCE, (L, top)
    for end in (float(end) for ends in L.support_set(4, of=x).intervals for end in ends):
        is_outer = end in map(float, space[x])
        inside = min(max(end, float(space[x][0]) + 1e-11), float(space[x][1]) - 1e-11)
        gap = best(log_l, space, {x: inside}) - top + math.log(4)
        assert gap > -TOLERANCE and (is_outer or gap < TOLERANCE), (L, x, end, gap)


CHECKS = [suprema_and_ends]
