"""Bounds from Cauchy's estimate and the mean value theorem: incomplete integrals as functions, and polygons."""

import math

import mpmath
from flint import acb, arb, arb_series, fmpq

from exactlik.distributions.student import StudentTail
from exactlik.enclosure.asymptotic import Neighbourhood
from exactlik.expr.nodes import Var, call
from exactlik.imprecise.trapezia import Segment, Trapezia, _BetaKernel, _expanded, _modulus, _PolygonChance, _Stretch
from exactlik.real import INFINITY, MINUS_INFINITY, ZERO, Exact
from exactlik.real.interval import Interval
from exactlik.solve.inner_integral import Antiderivative, gamma_area
from exactlik.solve.tail_in_shape import Tail

from .containment import as_mpf, at_precision, containment, fraction, interval, points, true_beta, value_at, x


def true_chances(limit, b, upper, shape, length=1):
    """Taylor coefficients in the shape, from the series of the integral below the limit, term by term."""
    s = arb_series([shape, 1], prec=length)
    total, weight = 0, arb(1)
    for k in range(130):
        total += weight / (s + k)
        weight *= (-1 if b is None else k + 1 - b) * limit / arb(k + 1)
    below = total * (s * arb(limit).log()).exp() * s.rgamma()
    if b is not None:
        below *= (s + b).gamma() * arb(b).rgamma()
    return (1 - below if upper else below).coeffs()


def random_tail(rng, order):
    b = rng.choice([None, fraction(rng, 0.5, 4)])
    limit, upper = fraction(rng, 0.125, 3 if b is None else 0.5), rng.random() < 0.5
    return Tail(Exact(limit), None if b is None else Exact(b), upper, order), (limit, b, upper)


@containment(draws=30)
def test_derivatives_in_the_shape(rng):
    order, bits = rng.randint(0, 2), rng.randint(6, 20)
    tail, details = random_tail(rng, order)
    low = fraction(rng, 0.125, 6)
    high = low + rng.choice([0, 0, fmpq(1, 8)])
    ball = arb(low).union(high)
    found = at_precision(bits, tail.on_ball, ball), at_precision(bits, tail.on_interval, Interval(ball))
    for shape in {low, high}:
        truth = true_chances(*details, shape, order + 1)[order] * math.factorial(order)
        yield from ((enclosure, truth, order, shape, details) for enclosure in found)


@containment(draws=30)
def test_complex_shapes(rng):
    tail, (limit, b, upper) = random_tail(rng, 0)
    centre, wide, tall = fraction(rng, 0.125, 4), fraction(rng, 0, 0.25), fraction(rng, 0, 4)
    found = at_precision(20, tail.on_box, acb(arb(centre, wide), arb(0, tall)))
    z = acb(centre + rng.choice([-wide, wide]) + fmpq(1, 10**30), tall)
    below = acb(limit).gamma_lower(z, regularized=1) if b is None else acb(limit).beta_lower(z, b, regularized=1)
    yield found, 1 - below if upper else below, limit, b, upper, z


@containment(draws=10)
def test_large_shapes(rng):
    tail, (limit, b, upper) = random_tail(rng, 0)
    neighbourhood = Neighbourhood(arb(16))
    expansion = at_precision(53, tail.on_expansion, neighbourhood.approach(INFINITY, -1))
    for shape in (16, 40):
        yield value_at(expansion, mpmath.mpf(shape)), true_chances(limit, b, upper, shape)[0], limit, b, upper


@containment(draws=20)
def test_an_integral_as_a_function_of_its_limit(rng):
    shape, upper, (low, high) = fraction(rng, 0.5, 4), rng.random() < 0.5, interval(rng, 1, 3)
    function = Antiderivative(Var(x) ** Exact(shape - 1) * call("exp", -Var(x)), x, ZERO, INFINITY, upper)

    def truth(z):
        return acb(z).gamma_upper(shape) if upper else acb(z).gamma_lower(shape)

    ball, tiny = arb(low).union(high), fmpq(1, 2**36)
    for point in points(rng, low, high):
        yield at_precision(12, function.on_interval, Interval(ball)), truth(point).real, shape, point
        yield at_precision(12, function.on_box, acb(ball, arb(0, 0.25))), truth(acb(point, 0.25)), shape, point
    yield at_precision(60, function.on_ball, arb(low, tiny)), truth(low + tiny).real, shape, low


@containment(draws=12, finite=1)
def test_flints_incomplete_gamma(rng):
    shape, upper, at = fraction(rng, 0.125, 9), rng.random() < 0.5, fraction(rng, 0.125, 30)
    truth = mpmath.gammainc(as_mpf(shape), *((as_mpf(at),) if upper else (0, as_mpf(at))))
    yield at_precision(30, gamma_area(Exact(shape), Var(x), upper).function.on_ball, arb(at)), truth


@containment(draws=8, finite=1)
def test_students_tail(rng):
    df = rng.choice([fraction(rng, 0.5, 9), fmpq(300)])
    tail, n = StudentTail(Exact(df)), as_mpf(df)

    def truth(t):
        beyond = mpmath.betainc(n / 2, 0.5, 0, n / (n + t * t), regularized=True) / 2
        return 1 - beyond if t < 0 else beyond

    for t in (-5, -0.5, 0, 0.25, 5):
        yield at_precision(30, tail.on_ball, arb(t)), truth(t), df, t
    for end, side in ((INFINITY, -1), (MINUS_INFINITY, 1)):
        expansion = at_precision(53, tail.on_expansion, Neighbourhood(arb(64)).approach(end, side))
        yield value_at(expansion, mpmath.mpf(80)), truth(-80 * side), df, side


@containment(draws=40, finite=1)
def test_power_series_of_a_beta_kernel(rng):
    a, b = (fraction(rng, 0.25, 5) * rng.choice([1, 1, 10]) for _ in range(2))
    centre, width = rng.choice([(fmpq(0), fmpq(1, 4)), (fmpq(1, 2), fmpq(-1, 8)), (fmpq(1, 5), fmpq(1, 20))])
    found = _expanded.__wrapped__(_BetaKernel(a, b), _Stretch(centre, width), rng.randint(16, 22))
    end = as_mpf(centre + width)
    yield found.series(1), end ** as_mpf(a - 1) * (1 - end) ** as_mpf(b - 1), a, b, centre
    yield found.primitive(1) * width, true_beta(a, b, centre, centre + width), a, b, centre


@containment(draws=10, finite=1)
def test_chance_of_a_triangle(rng):
    """With Y ~ Beta(c, 1), P(Y < X) is the mean of X**c."""
    a, b, c = (fraction(rng, 0.25, 5) for _ in range(3))
    diagonal, ground = (Segment(*map(fmpq, (0, 1, 0, slope))) for slope in (1, 0))
    chance = _PolygonChance(Trapezia(0, (ground,), (diagonal,)), _BetaKernel(a, b), _BetaKernel(c, fmpq(1)))
    yield at_precision(rng.randint(2, 8), chance.ball), true_beta(a + c, b, 0, 1) / true_beta(a, b, 0, 1), a, b, c


@containment(draws=10, finite=1)
def test_a_triangle_under_narrow_densities(rng):
    """Most of the side is then bounded from the ends of its stretches."""
    a, b, c = (fraction(rng, 0.25, 5) * scale for scale in (300, 50, 2))
    diagonal, ground = (Segment(*map(fmpq, (0, 1, 0, slope))) for slope in (1, 0))
    chance = _PolygonChance(Trapezia(0, (ground,), (diagonal,)), _BetaKernel(a, b), _BetaKernel(c, fmpq(1)))
    yield at_precision(rng.choice([22, 30, 90]), chance.difference), true_beta(a + c, b, 0, 1) / true_beta(a, b, 0, 1)


@containment(draws=30, finite=1)
def test_the_modulus_of_a_beta_kernel(rng):
    centre, width, n = fraction(rng, 0.25, 0.75), fmpq(rng.choice([-1, 1]), 64), rng.choice([fmpq(1, 2), 20, 1000])
    a, b = n * centre, n * (1 - centre) + rng.randint(0, 9)
    bound = _modulus(_BetaKernel(a, b), _Stretch(centre, width))
    for turn in range(8):
        u = 3 * acb(fmpq(turn, 4)).exp_pi_i() * width
        size = abs((1 + u / centre) ** arb(a - 1) * (1 - u / (1 - centre)) ** arb(b - 1))
        yield bound.union(0), size, a, b, centre
