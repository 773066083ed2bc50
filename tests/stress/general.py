"""Random expressions and samples, checked against pointwise mpmath, quadrature and scipy's densities."""

import itertools
import math
import warnings
from fractions import Fraction

import numpy as np
import scipy.integrate
import scipy.optimize
import scipy.stats
import sympy
from sympy import Abs, Max, Min, Piecewise, Rational, exp, oo, stats

import exactlik as el

from ._shared import budgeted, mp, random_hypothesis, real

t, u = sympy.symbols("t u", real=True)
BOUNDED = [sympy.sin, sympy.cos, sympy.tanh, sympy.atan, sympy.erf, sympy.erfc]
OF_POSITIVE = [sympy.log, sympy.sqrt, sympy.loggamma, sympy.digamma, sympy.asinh]
OF_SMALL = [sympy.tan, sympy.sinh, sympy.cosh, sympy.asin, sympy.acos, sympy.atanh]


def small(rng):
    return Rational(rng.choice([-1, 1]) * rng.randint(1, 12), rng.choice([2, 4, 5]))


def signed(rng, depth, x=t):
    """A real function of x that is finite everywhere."""
    if depth <= 0:
        return rng.choice([x, x - small(rng), small(rng) * x + small(rng), x**2 - small(rng)])
    a = signed(rng, depth - 1, x)
    return rng.choice(
        [
            lambda: rng.choice(BOUNDED)(a),
            lambda: rng.choice(BOUNDED)(a),
            lambda: rng.choice(OF_POSITIVE)(positive(rng, depth - 1, x)),
            lambda: rng.choice(OF_SMALL)(a / (1 + a**2)),
            lambda: a + small(rng) * signed(rng, depth - 1, x),
            lambda: a * signed(rng, depth - 2, x),
            lambda: Abs(a, evaluate=False),
            lambda: rng.choice([Min, Max])(a, signed(rng, depth - 2, x), evaluate=False),
        ]
    )()


def positive(rng, depth, x=t):
    """A positive function of x, which may have jumps."""
    a = signed(rng, depth - 1, x)
    simple = [
        lambda: exp(-(a**2) / 8),
        lambda: exp(sympy.sin(a)),
        lambda: abs(small(rng)) + a**2,
        lambda: 1 / (1 + a**2),
        lambda: Rational(5, 2) + rng.choice(BOUNDED)(a),
        lambda: sympy.gamma(abs(small(rng)) + 1 / (1 + a**2)),
    ]
    joined = [
        lambda: positive(rng, depth - 1, x) * positive(rng, depth - 1, x),
        lambda: positive(rng, depth - 1, x) + positive(rng, depth - 1, x),
        lambda: positive(rng, depth - 1, x) ** small(rng),
        lambda: positive(rng, depth - 1, x) ** sympy.cos(a),
        lambda: Piecewise((positive(rng, depth - 1, x), x < small(rng)), (positive(rng, depth - 2, x), True)),
    ]
    return rng.choice(simple + joined * (depth > 0))()


def random_likelihood(rng):
    """An expression and the ends of its range. It may touch zero, be flat, or vanish on a part."""
    depth = rng.choice([1, 1, 2, 2, 3])
    expr = rng.choice(
        [
            lambda: positive(rng, depth),
            lambda: positive(rng, depth),
            lambda: positive(rng, depth),
            lambda: signed(rng, depth - 1) ** 2,
            lambda: Abs(t - small(rng)) ** abs(small(rng)) * positive(rng, depth - 1),
            lambda: Min(positive(rng, depth - 1), abs(small(rng)), evaluate=False),
            lambda: Piecewise((positive(rng, depth - 1), t >= small(rng)), (0, True)),
        ]
    )()
    low = Fraction(rng.randint(-12, 4), 4)
    return expr, low, low + Fraction(rng.randint(1, 16), 4)


def pointwise(expr):
    functions = {name: getattr(mp, name) for name in dir(mp) if not name.startswith("_")}
    return sympy.lambdify(t, expr, [functions, "mpmath"])


def corners(expr, low, high):
    """The ends, and the places between them where the expression has a kink or a jump."""
    tests = [part.args[0] for part in expr.atoms(Abs)] + [part.lhs - part.rhs for part in expr.atoms(sympy.Rel)]
    tests += [a - b for part in expr.atoms(Min, Max) for a, b in itertools.combinations(part.args, 2)]
    found, grid = {float(low), float(high)}, np.linspace(float(low), float(high), 211)
    for test in tests:
        f = sympy.lambdify(t, test, ["math", "scipy"])
        pairs = itertools.pairwise(zip(grid, map(f, grid)))
        found |= {scipy.optimize.brentq(f, a, b, xtol=1e-15) for (a, left), (b, right) in pairs if left * right <= 0}
    return sorted(found)


def quadrature(f, ends):
    """scipy's integral and a generous allowance for its error."""
    with warnings.catch_warnings(action="ignore"):
        parts = [scipy.integrate.quad(f, a, b, epsabs=0, epsrel=1e-11, limit=300) for a, b in itertools.pairwise(ends)]
    area, error = map(sum, zip(*parts))
    return area, 100 * error + 1e-8 * area


def assert_near(rng, value, expected, allowance, about):
    low, high = value.bounds(rng.choice([1, 3, 6, 12]))
    assert low - allowance <= expected <= high + allowance, f"{about}: {expected} is not in [{low}, {high}]"
    if rng.random() < 0.3 and value.exact is not None:
        assert abs(complex(value.exact.evalf(20, maxn=1000)) - expected) <= allowance, f"{about}: {value.exact}"


def climbed(f, low, high, points=120):
    """The best value on a grid, with each local peak refined."""
    grid = np.linspace(low, high, points)
    heights = [-math.inf, *map(f, grid), -math.inf]
    peaks = [i for i in range(points) if heights[i] < heights[i + 1] >= heights[i + 2]]
    best = max(heights)
    for i in peaks:
        around = grid[max(i - 1, 0)], grid[min(i + 1, points - 1)]
        best = max(best, -scipy.optimize.minimize_scalar(lambda x: -f(x), bounds=around, options={"xatol": 1e-11}).fun)
    return best


@budgeted
def integrals(rng):
    expr, low, high = random_likelihood(rng)
    L, f, about = el.Likelihood(expr, {t: (low, high)}), sympy.lambdify(t, expr, ["math", "scipy"]), (expr, low, high)
    cuts = [low + (high - low) * Fraction(rng.randint(0, 8), 8) for _ in range(2)]
    A, holds = random_hypothesis(rng, t, cuts, depth=1)
    # A corner that rounding alone parts from a cut would give a point of A some area.
    ends = sorted(
        {*[x for x in corners(expr, low, high) if min(abs(x - cut) for cut in cuts) > 1e-13], *map(float, cuts)}
    )
    area, error = quadrature(lambda x: f(x) * holds(x) / float(high - low), ends)
    assert_near(rng, L.integral(A), area, error + 1e-200, (*about, A))


@budgeted
def suprema(rng):
    expr, low, high = random_likelihood(rng)
    L, f, about = el.Likelihood(expr, {t: (low, high)}), sympy.lambdify(t, expr, ["math", "scipy"]), (expr, low, high)
    stretches = [(a + 1e-13, b - 1e-13) for a, b in itertools.pairwise(corners(expr, low, high)) if b - a > 1e-12]
    best = max(f(float(low)), f(float(high)), *[climbed(f, *stretch) for stretch in stretches])
    if L.sup().bounds(8)[0] > best * (1 + 1e-7):  # a grid misses fast wiggles, so look at the claimed place too
        best = max([best, *[f(float(place)) for place, _ in L.mle().intervals]])
    assert_near(rng, L.sup(), best, 1e-7 * best + 1e-200, about)


@budgeted
def maximisers(rng):
    expr, low, high = random_likelihood(rng)
    L, f = el.Likelihood(expr, {t: (low, high)}), pointwise(expr)
    region, top = L.mle(), mp.mpf(L.sup().evalf(20))
    if not region:  # then the supremum is a limit at a jump
        jumps = [real(Fraction(part.rhs.p, part.rhs.q)) for part in expr.atoms(sympy.Rel)]
        limits = [(f(x + side * mp.mpf("1e-80")), f(x)) for x in jumps for side in (-1, 1)]
        assert any(abs(limit - top) <= top * 1e-17 < top - height for limit, height in limits), (expr, low, high)
    for start, end in region.intervals:
        middle = (start + end) / 2
        height = f(
            real(Fraction(str(middle.rational()))) if middle.rational() is not None else mp.mpf(middle.evalf(25))
        )
        assert abs(height - top) <= top * 1e-17, (expr, low, high, region)


def assert_matches_points(region, f, level, places, about):
    """Away from the level, and just either side of each end, membership is as the function says."""
    ends = [end for piece in region.intervals for end in piece if abs(end) < 10**1000]
    beside = [Fraction(f"{end:.14f}") + side * Fraction(1, 10**11) for end in ends for side in (-1, 1)]
    for x in [*places, *[x for x in beside if min(places) <= x <= max(places)]]:
        height = f(real(x))
        if abs(height - level) > level * 1e-17:
            assert (x in region) == (height > level), f"{about}: {x} and {region}"


@budgeted
def level_sets(rng):
    expr, low, high = random_likelihood(rng)
    L, k = el.Likelihood(expr, {t: (low, high)}), rng.choice([Fraction(101, 100), Fraction(6, 5), 2, 8])
    if L.sup() > 0:
        places = [low + (high - low) * Fraction(i, 32) for i in range(33)]
        level = mp.mpf(L.sup().evalf(20)) / real(k)
        assert_matches_points(L.support_set(k), pointwise(expr), level, places, (expr, low, high, k))


@budgeted
def unbounded_ranges(rng):
    """A decaying likelihood on the line or half-line, under a Q with light or heavy tails."""
    centre, low = small(rng), rng.choice([-oo, 0])
    decay = rng.choice([exp(-((t - centre) ** 2) / 2), exp(-Abs(t - centre)), (1 + (t - centre) ** 2) ** -3])
    expr = decay * rng.choice([2 + sympy.atan(signed(rng, 0)), 3 + rng.choice(BOUNDED[2:])(signed(rng, 0)), 1 + t**2])
    choices = [
        (stats.Exponential("q", 2), lambda x: 2 * math.exp(-2 * x)),
        (stats.Gamma("q", Rational(1, 2), 1), lambda x: math.exp(-x) / math.sqrt(math.pi * x)),
        (stats.Normal("q", 1, 2), lambda x: math.exp(-((x - 1) ** 2) / 8) / math.sqrt(8 * math.pi)),
        (stats.Cauchy("q", 0, 1), lambda x: 1 / (math.pi * (1 + x * x))),
    ]
    q, density = rng.choice(choices[:2] if low == 0 else choices[2:])
    L, f, about = el.Likelihood(expr, {t: (low, oo)}), sympy.lambdify(t, expr, "math"), (expr, low, q.pspace.args)
    ends = sorted({float(low), max(float(low), float(centre)), 1.0, math.inf})
    assert_near(rng, L.integral(q={t: q}), *quadrature(lambda x: f(x) * density(x), ends), about)
    best = max(climbed(f, max(a, -12), min(b, 12)) for a, b in itertools.pairwise(ends))
    assert_near(rng, L.sup(), best, 1e-7 * best, about)
    places = [Fraction(i, 2) for i in range(0 if low == 0 else -20, 21)]
    assert_matches_points(L.support_set(8), pointwise(expr), mp.mpf(L.sup().evalf(20)) / 8, places, about)


@budgeted
def expectations(rng):
    """The best contamination is a point mass, so the upper expectation is a maximum over its place."""
    x, y, g = rng.randint(0, 6), rng.randint(0, 6), signed(rng, rng.choice([0, 0, 1]))
    model = el.Contamination(el.Likelihood(t**x * (1 - t) ** y, {t: (0, 1)}))
    side, method = rng.choice([(1, model.upper_expectation), (-1, model.lower_expectation)])
    f, whole, ends = sympy.lambdify(t, side * g, ["math", "scipy"]), float(mp.beta(x + 1, y + 1)), corners(g, 0, 1)
    moment = quadrature(lambda p: f(p) * p**x * (1 - p) ** y, ends)[0]

    def mean(p):
        free = 10 / 9 * p**x * (1 - p) ** y
        return (moment + free * f(p)) / (whole + free)

    best = max(climbed(mean, a + 1e-13, b - 1e-13) for a, b in itertools.pairwise(ends))
    assert abs(float(f"{method(g):.7f}") - side * best) < 1e-6 * (1 + abs(best)), (x, y, g, side)


@budgeted
def two_parameters(rng):
    """A likelihood that does not factor, on a square cut by a line."""
    link = rng.choice([t + small(rng) * u, t * u, t - u**2])
    expr = positive(rng, 0).subs(t, link) * rng.choice([1, 1 + t, exp(-u), u * (1 - t)])
    slope = Rational(rng.randint(1, 4), 4)
    L, f, A = el.Likelihood(expr, {t: (0, 1), u: (0, 1)}), sympy.lambdify((t, u), expr, "math"), u <= slope * t
    if rng.random() < 0.5:
        area, error = scipy.integrate.dblquad(lambda b, a: f(a, b), 0, 1, 0, lambda a: float(slope) * a)
        low, high = L.integral(A).bounds(4)
        assert low - 100 * error - 1e-8 <= area <= high + 100 * error + 1e-8, (expr, A)
    else:
        best = climbed(lambda a: climbed(lambda share: f(a, float(slope) * a * share), 0, 1, 15), 0, 1, 15)
        low, high = L.sup(A).bounds(4)
        assert low * (1 - 1e-3) <= best <= high * (1 + 1e-12), (expr, A)


S = scipy.stats
# Each family: the sympy variable, scipy's distribution, and the kinds of their parameters.
FAMILIES = {
    "Bernoulli": (lambda p: stats.Bernoulli("x", p), S.bernoulli, "c"),
    "binomial": (lambda p: stats.Binomial("x", 7, p), lambda p: S.binom(7, p), "c"),
    "geometric": (lambda p: stats.Geometric("x", p), S.geom, "c"),
    "negative binomial": (lambda r, p: stats.NegativeBinomial("x", r, p), S.nbinom, "pc"),
    "Poisson": (lambda mean: stats.Poisson("x", mean), S.poisson, "p"),
    "hypergeometric": (lambda m: stats.Hypergeometric("x", 12, m, 5), lambda m: S.hypergeom(12, int(m), 5), "w"),
    "exponential": (lambda rate: stats.Exponential("x", rate), lambda rate: S.expon(0, 1 / rate), "p"),
    "gamma": (lambda k, scale: stats.Gamma("x", k, scale), lambda k, scale: S.gamma(k, 0, scale), "pp"),
    "normal": (lambda m, sd: stats.Normal("x", m, sd), S.norm, "rp"),
    "log-normal": (lambda m, sd: stats.LogNormal("x", m, sd), lambda m, sd: S.lognorm(sd, 0, np.exp(m)), "rp"),
    "Cauchy": (lambda m, scale: stats.Cauchy("x", m, scale), S.cauchy, "rp"),
    "Student": (lambda nu, m, scale: m + scale * stats.StudentT("x", nu), S.t, "prp"),
    "Laplace": (lambda m, scale: stats.Laplace("x", m, scale), S.laplace, "rp"),
    "logistic": (lambda m, scale: stats.Logistic("x", m, scale), S.logistic, "rp"),
    "uniform": (lambda a, b: stats.Uniform("x", -a, b), lambda a, b: S.uniform(-a, a + b), "pp"),
    "Weibull": (lambda scale, k: stats.Weibull("x", scale, k), lambda scale, k: S.weibull_min(k, 0, scale), "pp"),
    "beta": (lambda a, b: stats.Beta("x", a, b), S.beta, "pp"),
}
RANGES = {"c": (Fraction(1, 20), Fraction(19, 20)), "p": (Fraction(1, 2), 5), "r": (-2, 2), "w": range(13)}


def random_sample(rng, family=None, censor=None):
    """A likelihood in one of a family's parameters, the true value, and scipy's version of the likelihood."""
    family = family or rng.choice(list(FAMILIES))
    variable, distribution, kinds = FAMILIES[family]
    truth = [
        rng.randint(2, 10)
        if kind == "w"
        else RANGES[kind][0] + (RANGES[kind][1] - RANGES[kind][0]) * Fraction(share, 8)
        for kind in kinds
        for share in [rng.randint(1, 7)]
    ]
    free, size = rng.randrange(len(kinds)), rng.randint(1, 6)
    drawn = distribution(*map(float, truth)).rvs(size, random_state=rng.randrange(2**32))
    data = np.array([float(f"{x:.3g}") for x in drawn])
    data = np.clip(data, *{"beta": (0.001, 0.999), "uniform": (-0.5, 0.5)}.get(family, (-np.inf, np.inf)))
    censor = rng.random() < 0.5 if censor is None else censor
    possible = distribution(*map(float, truth)).sf(data) > 0
    censored = np.array([censor and (i == 0 or rng.random() < 0.3) for i in range(size)]) & possible
    rv = variable(*[t if i == free else Rational(p) for i, p in enumerate(truth)])
    L = el.Likelihood.from_sample(rv, data, {t: RANGES[kinds[free]]}, censored=censored)

    def f(x):
        law = distribution(*[x if i == free else float(p) for i, p in enumerate(truth)])
        density = law.pmf if hasattr(law.dist, "pmf") else law.pdf
        column = data[:, None] if np.ndim(x) else data
        return np.where(censored.reshape(column.shape), law.sf(column), density(column)).prod(axis=0)

    return L, truth[free], f, (family, free, list(map(str, truth)), data.tolist(), censored.tolist())


@budgeted
def sample_densities(rng):
    L, truth, f, about = random_sample(rng)
    expected = f(float(truth))
    assert_near(rng, L(truth), expected, 1e-9 * expected, about)


@budgeted
def sample_inference(rng):
    L, _, f, about = random_sample(rng, rng.choice([name for name in FAMILIES if name != "hypergeometric"]))
    low, high = map(float, RANGES[FAMILIES[about[0]][2][about[1]]])
    grid = np.unique([*np.linspace(low, high, 4001), *np.clip(about[3], low, high)])
    heights, task = f(grid), rng.choice(["integral", "sup", "set"])
    if task == "integral":
        area = scipy.integrate.trapezoid(heights, grid) / (high - low)
        assert_near(rng, L.integral(), area, 1e-3 * area, about)
    elif task == "sup":
        bottom, top = L.sup().bounds(12)
        assert bottom * (1 - 1e-3) <= heights.max() <= top * (1 + 1e-9), about
    else:
        region, level = L.support_set(8), float(L.sup()) / 8
        for x, height in zip(grid[1:-1:97], heights[1:-1:97]):
            assert abs(height / level - 1) < 1e-8 or (Fraction(x) in region) == (height > level), (about, x, region)


CHECKS = [
    integrals, suprema, maximisers, level_sets, unbounded_ranges, expectations, two_parameters, sample_densities,
    sample_inference,
]  # fmt: skip
