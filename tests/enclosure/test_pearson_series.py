"""Areas under beta and gamma kernels from their differential equation, and the quantiles that rest on them."""

from flint import acb, arb, fmpq

from exactlik.real import working
from exactlik.real.interval import Interval
from exactlik.special.beta import BetaIntegral
from exactlik.special.gamma import GammaIntegral
from exactlik.special.pearson import BetaKernel, GammaKernel, Pearson
from exactlik.special.quantiles import _GammaTail, beta_quantile, gamma_quantile

from .containment import at_order, at_precision, containment, exacts, fraction, power, true_beta, true_integral


def random_kernel(rng):
    """The kernel, the same function for flint, and a point inside."""
    a, b, point = fraction(rng, -0.75, 9), fraction(rng, -0.75, 9), fraction(rng, 0.25, 0.75)
    if rng.random() < 0.5:
        return BetaKernel(arb(a), arb(b)), lambda z: power(z, a) * power(1 - z, b), point
    return GammaKernel(arb(a)), lambda z: power(z, a) * (-z).exp(), 8 * point


@containment(draws=60)
def test_short_areas(rng):
    kernel, f, point = random_kernel(rng)
    width = point * rng.choice([-1, 1]) / rng.choice([8, 16, 64])
    mean = at_order(rng.randint(2, 12), Pearson, kernel.mean_near, arb(point), arb(width), 4)
    found = arb.nan() if mean is None else mean * width * kernel.value(arb(point))
    yield found, true_integral(f, point, point + width), vars(kernel), point, width


@containment(draws=30)
def test_values_over_a_ball(rng):
    kernel, f, point = random_kernel(rng)
    found = at_precision(rng.choice([10, 30]), kernel.value, arb(point, fmpq(1, 64)))
    yield found, f(acb(point + fmpq(1, 64))).real, vars(kernel), point


@containment(draws=20, finite=1)
def test_tails(rng):
    a, b, side, bits = rng.randint(401, 500), rng.randint(401, 500), rng.choice([-1, 1]), rng.randint(2, 12)
    point = fraction(rng, 0.4, 0.6, 64)
    found = at_order(bits, Pearson, BetaKernel(arb(a), arb(b)).tail, arb(point), side)
    truth = true_beta(a + 1, b + 1, *((point, 1) if side > 0 else (0, point)))
    yield found, truth, a, b, point, side
    point = arb(a + rng.randint(-50, 50))
    found = at_order(bits, Pearson, GammaKernel(arb(a)).tail, point, side)
    yield found, at_precision(2000, point.gamma_upper if side > 0 else point.gamma_lower, a + 1), a, point, side


@containment(draws=20, finite=1)
def test_the_tangent_bounds_the_rest_of_a_tail(rng):
    """For exp(-x) the tangent is exact, and far from zero the series adds almost no error of its own."""
    point = arb(rng.randint(20, 900))
    yield at_order(rng.randint(12, 24), Pearson, GammaKernel(arb(0)).tail, point, 1), (-point).exp(), point


@containment(draws=24, finite=1)
def test_quantiles(rng):
    """The chances below the two ends of the enclosure lie on either side of the chance asked for."""
    a, b = (rng.choice([fmpq(1), fraction(rng, 0.5, 30), fraction(rng, 402, 450)]) for _ in range(2))
    chance, upper, bits = fmpq(1, rng.choice([2, 3, 40, 10**6])), rng.random() < 0.5, rng.randint(4, 30)
    beta = Interval(at_precision(bits, beta_quantile(*exacts(a, b, chance), upper).ball)) & Interval(arb(0), arb(1))
    gamma = Interval(at_precision(bits, gamma_quantile(*exacts(a, chance), upper).ball))
    with working(1200):
        found = [
            Interval(*[end.beta_lower(a, b, regularized=1) for end in (beta.low, beta.high)]),
            Interval(*[end.gamma_lower(a, regularized=1) for end in (gamma.low, gamma.high)]),
        ]
    yield from ((chances, 1 - chance if upper else chance, a, b, upper) for chances in found)


@containment(draws=12, finite=1)
def test_a_tail_from_its_value_nearby(rng):
    shape, chance, upper = fraction(rng, 0.5, 30), fmpq(1, 40), rng.random() < 0.5
    equation, first = _GammaTail(*exacts(shape, chance), upper), arb(fraction(rng, 1, 30))
    second = first + arb((rng.choice([-1, 1]), -rng.randint(8, 20)))
    at_precision(120, equation.ball, first)
    truth = (second.gamma_upper if upper else second.gamma_lower)(shape) - chance * arb(shape).gamma()
    yield at_precision(120, equation.ball, second), truth, shape, upper, second


@containment(draws=4, finite=1)
def test_incomplete_integrals_at_large_shapes(rng):
    """Too large for a series. The limit is a ball, and the true value is taken at one end of it."""
    shape, radius = 10**8 + rng.randint(0, 99), fmpq(1, 2**20)
    # Beta(a, a) has half of its mass on each side of 1/2.
    half, limit = (
        arb(shape).gamma() ** 2 / arb(2 * shape).gamma() / 2,
        arb(fmpq(1, 2) + radius * rng.choice([-1, 1]), radius),
    )
    yield at_precision(80, BetaIntegral().on_balls, arb(shape), arb(shape), arb(0), limit), half
    # Ramanujan: P(Gamma(n) <= n) is 1/2 + theta * P(Poisson(n) = n), with 1/3 < theta < 1/2.
    n = arb(10**14 + rng.randint(0, 99))
    below = arb(1) / 2 + (n**n * (-n).exp() / (n + 1).gamma()) * arb(fmpq(5, 12), fmpq(1, 12))
    found = at_precision(120, GammaIntegral().on_balls, n, arb(0), n) / n.gamma()
    assert below.contains(found)
