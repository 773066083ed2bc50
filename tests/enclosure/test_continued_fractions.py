"""The continued fraction for beta and gamma tails, and the step that turns a tail into a quantile."""

from flint import arb, fmpq

from exactlik.real import working
from exactlik.real.interval import Interval
from exactlik.special.continued_fraction import _in_floats, continued_fraction
from exactlik.special.pearson import BetaKernel, GammaKernel

from .containment import containment, fraction, true_beta


def exact_rest(start, step, top):
    """r(1), from the end of a fraction that terminates."""
    rest = fmpq(0)
    for k in range(top - 1, 0, -1):
        rest = k * (top - k) / (start + k * step + rest)
    return rest


def shape(rng):
    return rng.choice([1, 2, rng.randint(1, 12), rng.randint(1, 300)])


@containment(draws=150, finite=1)
def test_beta_tails(rng):
    a, b, point, goal = shape(rng), shape(rng), fraction(rng, 1 / 64, 63 / 64, 64), rng.choice([1, 3, 10, 50, 90])
    kernel = BetaKernel(arb(a - 1), arb(b - 1))
    side = kernel.near_side(arb(point))
    found = kernel.tail_ratio(arb(point), side, goal) * kernel.value(arb(point))
    yield found, true_beta(*((a, b, 0, point) if side < 0 else (b, a, 0, 1 - point))), a, b, point, goal
    assert found.rel_accuracy_bits() >= goal - 4


@containment(draws=100, finite=1)
def test_gamma_tails(rng):
    s, goal = shape(rng), rng.choice([1, 3, 10, 50, 90])
    point, kernel = arb(s * fraction(rng, 0.125, 3)), GammaKernel(arb(s - 1))
    side = kernel.near_side(point)
    found = kernel.tail_ratio(point, side, goal) * kernel.value(point)
    with working(2000):
        truth = point.gamma_upper(s) if side > 0 else point.gamma_lower(s)
    yield found, truth, s, point, goal


@containment(draws=40, finite=1)
def test_rounding_of_the_steps_in_floats(rng):
    """The fraction is taken to its end, so only rounding separates the bounds."""
    start, step, top = rng.uniform(0.1, 30), rng.uniform(1, 9), rng.randint(2, 30)
    low, high = _in_floats(start, step, top, top, 0, 0.0)
    yield Interval(arb(low), arb(high)), exact_rest(*(fmpq(*x.as_integer_ratio()) for x in (start, step)), top)


@containment(draws=20, finite=1)
def test_coefficients_that_are_balls(rng):
    start, step, top = fraction(rng, 1, 5), fraction(rng, 1, 4), rng.randint(2, 9)
    radius = step / 2**20
    found = continued_fraction(arb(start), arb(step, radius), top, 40)
    yield found, start + exact_rest(start, step + radius * rng.choice([-1, 1]), top)


@containment(draws=80)
def test_the_point_past_an_area(rng):
    """For exp(-x) the slope of the logarithm is constant, so no width of that ball hides the rest of the series."""
    point, shift = fraction(rng, 0.25, 0.75), fmpq(rng.choice([-1, 1]), rng.choice([8, 30, 200, 5000]))
    yield GammaKernel(arb(0)).point_past(arb(point), 1 - arb(-shift).exp()), point + shift
    a, b = (fraction(rng, 0.25, 9) for _ in range(2))
    for start in (point, (a - 1) / (a + b - 2) if min(a, b) > 2 else point):  # at the mode the slope itself is 0
        kernel = BetaKernel(arb(a - 1), arb(b - 1))
        area = true_beta(a, b, start, start + shift) / kernel.value(arb(start))
        yield kernel.point_past(arb(start), area), start + shift, a, b
