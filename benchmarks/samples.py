"""Every family on a long sample, how its cost grows, and profiles of two parameters that do not factor."""

import functools
import gc
import itertools
import math
import statistics
import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

import iminuit
import matplotlib.figure
import numpy as np
import scipy.stats as sp
import sympy
from scipy.special import gammaln
from sympy import Interval, Range, oo, stats
from sympy.core.cache import clear_cache

import exactlik as el

from .harness import Workload

LINE, POSITIVE, CHANCE = Interval(-oo, oo), Interval.open(0, oo), Interval(0, 1)
LONG, MOST_GROWTH = 10_000, 13


class Family(NamedTuple):
    variable: Callable  # sympy's
    model: Callable  # scipy's, of the same parameters
    parameters: dict  # the range of each, and the value that the data are drawn at


def placed(model):
    return model, {"centre": (LINE, 2), "scale": (POSITIVE, 3)}


GUMBEL = {"scale": (POSITIVE, 3), "mode": (LINE, 2)}
FAMILIES = {
    "Bernoulli": Family(stats.Bernoulli, sp.bernoulli, {"p": (CHANCE, 0.3)}),
    "beta": Family(stats.Beta, sp.beta, {"a": (POSITIVE, 2), "b": (POSITIVE, 3)}),
    "binomial": Family(stats.Binomial, sp.binom, {"n": (Range(1, 101), 20), "p": (CHANCE, 0.3)}),
    "Cauchy": Family(stats.Cauchy, *placed(sp.cauchy)),
    "die": Family(stats.Die, lambda sides: sp.randint(1, sides + 1), {"sides": (Range(1, 101), 20)}),
    "exponential": Family(stats.Exponential, lambda rate: sp.expon(0, 1 / rate), {"rate": (POSITIVE, 2)}),
    "gamma": Family(stats.Gamma, lambda k, s: sp.gamma(k, 0, s), {"shape": (POSITIVE, 2.5), "scale": (POSITIVE, 3)}),
    "geometric": Family(stats.Geometric, sp.geom, {"p": (CHANCE, 0.2)}),
    "Gumbel": Family(stats.Gumbel, lambda s, m: sp.gumbel_r(m, s), GUMBEL),
    "Gumbel minimum": Family(functools.partial(stats.Gumbel, minimum=True), lambda s, m: sp.gumbel_l(m, s), GUMBEL),
    "hypergeometric": Family(
        lambda name, size, marked: stats.Hypergeometric(name, size, marked, 12),
        lambda size, marked: sp.hypergeom(size, marked, 12),
        {"population": (Range(40, 81), 60), "marked": (Range(41), 25)},
    ),
    "Laplace": Family(stats.Laplace, *placed(sp.laplace)),
    "logistic": Family(stats.Logistic, *placed(sp.logistic)),
    "log-normal": Family(
        stats.LogNormal, lambda m, s: sp.lognorm(s, 0, math.exp(m)), {"mean": (LINE, 2), "sd": (POSITIVE, 1)}
    ),
    "negative binomial": Family(stats.NegativeBinomial, sp.nbinom, {"r": (POSITIVE, 2), "p": (CHANCE, 0.2)}),
    "normal": Family(stats.Normal, *placed(sp.norm)),
    "Pareto": Family(stats.Pareto, lambda m, k: sp.pareto(k, 0, m), {"least": (POSITIVE, 2), "shape": (POSITIVE, 3)}),
    "Poisson": Family(stats.Poisson, sp.poisson, {"mean": (POSITIVE, 7)}),
    "Rayleigh": Family(stats.Rayleigh, lambda s: sp.rayleigh(0, s), {"scale": (POSITIVE, 3)}),
    "t": Family(stats.StudentT, sp.t, {"df": (POSITIVE, 5)}),
    "shifted t": Family(lambda name, m, s: m + s * stats.StudentT(name, 4), *placed(lambda m, s: sp.t(4, m, s))),
    "uniform": Family(stats.Uniform, lambda a, b: sp.uniform(a, b - a), {"low": (LINE, 2), "high": (LINE, 5)}),
    "Weibull": Family(
        stats.Weibull, lambda s, k: sp.weibull_min(k, 0, s), {"scale": (POSITIVE, 3), "shape": (POSITIVE, 1.5)}
    ),
}


class Problem(NamedTuple):
    name: str
    unknown: tuple[str, ...]  # the first is the one of interest
    censored: bool = False

    def __str__(self):
        return f"{'censored ' * self.censored}{self.name}, {' and '.join(self.unknown)}"

    def draw(self, size, seed):
        """The observations and their flags. Each is censored by a second draw, if the first of two others is less."""
        family, rng = FAMILIES[self.name], np.random.default_rng(seed)
        model = family.model(*[value for _, value in family.parameters.values()])
        life, *others = np.round(model.rvs((3, size), random_state=rng), 6)
        end = np.maximum(*others) if self.censored else life
        return np.minimum(life, end), end < life

    def likelihood(self, data):
        family = FAMILIES[self.name]
        given = [sympy.Symbol(x) if x in self.unknown else value for x, (_, value) in family.parameters.items()]
        space = {sympy.Symbol(x): where for x, (where, _) in family.parameters.items() if x in self.unknown}
        return el.Likelihood.from_sample(family.variable("x", *given), data[0], space, data[1])

    def support_set(self, data):
        return f"{self.likelihood(data).support_set(8, of=self.unknown[0]):.6g}"

    def plot(self, data):
        axes = matplotlib.figure.Figure().add_subplot()
        self.likelihood(data).plot(of=self.unknown[0], ax=axes)

    def derivation(self, data):
        return str(self.likelihood(data).support_set(8, of=self.unknown[0]).explain())


def problems(name):
    names = tuple(FAMILIES[name].parameters)
    choices = [(x,) for x in names] + ([names, names[::-1]] if len(names) == 2 else [])
    return [Problem(name, unknown, censored) for censored in (False, True) for unknown in choices]


def profile_interval(problem, data):
    low, high = problem.likelihood(data).profile_interval(of=problem.unknown[0])
    return f"{low:.6g} {high:.6g}"


def minos(problem, data):
    """From the values that the data were drawn at. Its ends are good to about three digits."""
    family, (x, _) = FAMILIES[problem.name], data
    log_density = LOG_DENSITIES[problem.name]
    ranges, start = zip(*family.parameters.values())
    fit = iminuit.Minuit(lambda a, b: -log_density(x, a, b).sum(), *start)
    fit.errordef, fit.limits = fit.LIKELIHOOD, [(float(each.inf), float(each.sup)) for each in ranges]
    which = "ab"[list(family.parameters).index(problem.unknown[0])]
    errors = fit.migrad().minos(which, cl=0.95).merrors[which]
    return f"{errors.min + errors.lower} {errors.min + errors.upper}"


LOG_DENSITIES = {  # written out, since scipy's checks of its arguments would cost MINOS more than the sums do
    "gamma": lambda x, k, s: (k - 1) * np.log(x) - x / s - k * np.log(s) - gammaln(k),
    "Weibull": lambda x, s, k: np.log(k / s) + (k - 1) * np.log(x / s) - (x / s) ** k,
    "negative binomial": lambda x, r, p: gammaln(x + r) - gammaln(r) + r * np.log(p) + x * np.log1p(-p),
    "Cauchy": lambda x, m, s: np.log(s) - np.log(s**2 + (x - m) ** 2),
}
UNANSWERED = {  # within the target, or at all: docs/limits.md lists them
    *(f"censored beta, {x}" for x in ("a", "b", "a and b")),
    *(f"censored gamma, {x}" for x in ("shape", "shape and scale")),
    "censored negative binomial, r and p",
    *(f"censored {name}, centre and scale" for name in ("Cauchy", "Laplace", "shifted t")),
    "censored binomial, n and p",
    "censored t, df",
}
GROWING = [  # one for each way in which a sample is held
    Problem("normal", ("centre",)),
    Problem("gamma", ("shape",)),
    Problem("negative binomial", ("r",)),
    Problem("Laplace", ("centre",)),
    Problem("Cauchy", ("centre",)),
    Problem("Weibull", ("shape",)),
]
WORKLOADS = [
    Workload(
        f"{each}: support set, n = {LONG}", functools.partial(each.draw, LONG), each.support_set, limit=10, repeats=1
    )
    for name, family in FAMILIES.items()
    for each in problems(name)
    if (len(each.unknown) == 1 or each.unknown == tuple(family.parameters)) and str(each) not in UNANSWERED
] + [
    Workload(
        f"{each}: profile interval, n = 200",
        functools.partial(each.draw, 200),
        functools.partial(profile_interval, each),
        {"MINOS": functools.partial(minos, each)},
        agree=3,
        limit=1,
        repeats=3,
    )
    for name in LOG_DENSITIES
    for each in problems(name)[2:4]
]


def cost(job, draw):
    """CPU seconds, and the peak of Python's heap, on fresh data. tracemalloc does not see flint's own memory."""
    seconds = []
    while sum(seconds) < 0.2 and len(seconds) < 3:  # a short run is repeated, since one would be mostly noise
        given = draw()
        clear_cache()
        gc.collect()  # else a pause for earlier runs' garbage may fall in this one
        start = time.process_time()
        job(given)
        seconds.append(time.process_time() - start)
    given = draw()
    tracemalloc.start()
    job(given)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return statistics.median(seconds), peak


def own_table(match):
    """What ten times the data costs."""
    rows, seeds = [], itertools.count(1)

    def fresh(problem, size):
        return problem.draw(size, next(seeds))

    for problem in GROWING:
        if match in (name := f"{problem}: growth"):
            row, factors = [name], []
            for job in (problem.support_set, problem.plot, problem.derivation):
                job(problem.draw(20, 9))  # so that no import counts
                short, long = (cost(job, functools.partial(fresh, problem, n)) for n in (LONG // 10, LONG))
                factors += [after / before for before, after in zip(short, long)]
                row += [f"{1000 * long[0]:.0f} ms, {factors[-2]:.1f}x", f"{long[1] / 1e6:.1f} MB, {factors[-1]:.1f}x"]
            rows.append([*row, f"{MOST_GROWTH}x {'met' if max(factors) <= MOST_GROWTH else 'MISSED'}"])
    jobs = [f"{job}: {what}" for job in ("set", "plot", "derivation") for what in ("time", "memory")]
    return [f"n = {LONG}, and over n = {LONG // 10}", *jobs, "target"], rows
