"""Series with a rational term ratio, cut short: incomplete beta and gamma integrals, and discrete tails."""

import math

from flint import arb, fmpq

from exactlik.imprecise.beta_binomial import _RunChance
from exactlik.imprecise.gambles import Shape
from exactlik.real import INFINITY, ZERO, Exact, working
from exactlik.special.beta import BetaIntegral
from exactlik.special.beta_order import Order
from exactlik.special.gamma import GammaIntegral, _poisson_tail
from exactlik.special.hypergeometric import FallingTail
from exactlik.special.kernel_integral import KernelIntegral
from exactlik.special.series import falling_sum

from .containment import at_order, at_precision, containment, exacts, fraction, interval, true_beta


def at_low_order(bits, compute, *arguments):
    """`at_order`, for every module that a series passes through."""
    for owner in (falling_sum, KernelIntegral, BetaIntegral, GammaIntegral):
        compute, arguments = at_order, (bits, owner, compute, *arguments)
    return compute(*arguments)


def rough_balls(rng, make):
    """A Value's enclosure at a low precision, and at a low order."""
    value = make()
    return at_precision(rng.randint(2, 12), make().ball), at_low_order(rng.randint(2, 12), value.ball)


def beta_binomial_mass(trials, a, b, k):
    def rising(start, count):
        return math.prod((start + j for j in range(count)), start=fmpq(1))

    return math.comb(trials, k) * rising(a, k) * rising(b, trials - k) / rising(a + b, trials)


@containment(draws=100, finite=1)
def test_sums_in_fixed_point(rng):
    bottoms = [rng.randint(2, 50) for _ in range(rng.randint(0, 60))]
    tops = [rng.randint(bottom // 2, bottom) for bottom in bottoms]
    truth = sum(fmpq(math.prod(tops[:k]), math.prod(bottoms[:k])) for k in range(len(tops) + 1))
    yield at_order(rng.randint(2, 10), falling_sum, falling_sum, tops, bottoms, len(tops)), truth


@containment(draws=20, finite=1)
def test_terms_left_out_of_a_sum_in_fixed_point(rng):
    """The terms drop at once to where the sum stops, and then stay there."""
    count = rng.randint(500, 1000)
    drop = 2 ** (count.bit_length() + 7)
    found = at_order(2, falling_sum, falling_sum, [1] * count, [drop] + [1] * (count - 1), count)
    yield found, 1 + fmpq(count, drop)


@containment(draws=40, finite=1)
def test_hypergeometric_tails(rng):
    marked, others, draws = rng.randint(20, 90), rng.randint(20, 90), rng.randint(5, 40)
    count = min((marked + 1) * (draws + 1) // (marked + others + 2) + rng.randint(0, 3), marked, draws)
    ways = [math.comb(marked, k) * math.comb(others, draws - k) for k in range(count, draws + 1)]
    for found in rough_balls(rng, lambda: FallingTail(marked + others, marked, draws, count)):
        yield found, fmpq(sum(ways), ways[0])


@containment(draws=80)
def test_incomplete_beta(rng):
    a, b = (fraction(rng, 1, 60, rng.choice([1, 3])) / rng.choice([1, 1, 16]) for _ in range(2))
    low, high = interval(rng, 0, 1)
    for found in rough_balls(rng, lambda: BetaIntegral(*exacts(a, b, low, high))):
        yield found, true_beta(a, b, low, high), a, b, low, high


@containment(draws=80)
def test_incomplete_gamma(rng):
    shape = rng.choice([fraction(rng, 0.125, 40), fraction(rng, 1, 40, 1), fraction(rng, 501, 600, 1)])
    low, high = (shape * end for end in interval(rng, 0, 2))
    endless = rng.random() < 0.3
    with working(2000):
        truth = arb(low).gamma_upper(shape) - (0 if endless else arb(high).gamma_upper(shape))
    for found in rough_balls(rng, lambda: GammaIntegral(*exacts(shape, low), INFINITY if endless else Exact(high))):
        yield found, truth, shape, low, high, endless


@containment(draws=20, finite=1)
def test_the_rest_of_a_poisson_tail(rng):
    power = rng.randint(500, 600)
    x = arb(power * fraction(rng, 1.125, 3))
    yield at_low_order(rng.randint(2, 12), _poisson_tail, power, x), x.gamma_upper(power + 1), power, x


@containment(draws=10, finite=1)
def test_a_limit_whose_ball_holds_zero(rng):
    shape, reach = fraction(rng, 0.25, 3), fmpq(1, rng.randint(8, 99))
    balls = ZERO.ball(), arb(0, reach)
    yield GammaIntegral().on_balls(arb(shape), *balls), arb(reach).gamma_lower(shape)
    yield BetaIntegral().on_balls(arb(shape), arb(2), *balls), true_beta(shape, 2, 0, reach)


@containment(draws=30, finite=1)
def test_order_of_two_beta_variables(rng):
    """X exceeds the k-th smallest of m uniform variables when k or more of them lie below it."""
    a, b, trials = fraction(rng, 0.25, 6), fraction(rng, 0.25, 6), rng.randint(8, 20)
    k = rng.randint(1, trials)
    truth = sum(beta_binomial_mass(trials, a, b, j) for j in range(k, trials + 1))
    shapes = map(arb, (a, b, k, trials - k + 1))
    above, below = at_low_order(rng.randint(2, 8), lambda: Order(*shapes).both_ways())
    yield above, truth, a, b, trials, k
    yield below, 1 - truth, a, b, trials, k


@containment(draws=10, finite=1)
def test_beta_binomial_runs(rng):
    a, b, trials = fraction(rng, 0.25, 9), fraction(rng, 0.25, 9), rng.choice([12, 150])
    first, last = rng.choice([0, trials // 8]), rng.choice([trials, trials - trials // 8, trials // 4])
    value = _RunChance(trials, Shape(*exacts(a, b)), (first, last))
    truth = sum(beta_binomial_mass(trials, a, b, k) for k in range(first, last + 1))
    yield at_low_order(3, at_precision, 4, value.ball), truth, a, b, trials, first, last


@containment(draws=1, finite=1)
def test_shapes_beyond_the_range_of_floats(rng):
    a, b = fmpq(10**400), fmpq(1, 2)
    value = _RunChance(5, Shape(*exacts(a, b)), (2, 4))
    yield at_precision(30, value.ball), sum(beta_binomial_mass(5, a, b, k) for k in (2, 3, 4))
