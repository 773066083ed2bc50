"""Chances of a likelihood ratio, from rounded tables, recurrences, truncated sums and bounds over a block of n."""

import itertools
import math

from flint import arb, fmpq

from exactlik.designs.endless import EndlessMean
from exactlik.designs.lattice import BandedPaths, PathCounts
from exactlik.designs.ratios import _EverReached
from exactlik.distributions.summable import BinomialCount, PoissonCount
from exactlik.evidence.count_walk import CountWalk, MovingTail
from exactlik.evidence.finite_walk import FiniteWalk
from exactlik.evidence.gamma_walk import GammaWalk, NoncentralGamma
from exactlik.evidence.grid import Grid
from exactlik.real import ONE, ZERO, Exact

from .containment import at_order, at_precision, containment, exacts, fraction


def true_chances(steps, k, n):
    """Of a ratio of k or more, of weak evidence, and of 1/k or less, by listing every sample."""
    chances = [fmpq(0)] * 3
    for sample in itertools.combinations_with_replacement(steps, n):
        ratio, mass = (math.prod(column) for column in zip(*sample))
        orders = math.factorial(n) // math.prod(math.factorial(sample.count(step)) for step in steps)
        chances[0 if ratio >= k else 2 if ratio * k <= 1 else 1] += orders * mass
    return chances


def random_steps(rng):
    ratios = rng.choice([(fmpq(1, 2), 1, 2), (fmpq(1, 3), fmpq(4, 5), 2), (fmpq(2, 7), fmpq(2, 3), fmpq(3, 2), 3)])
    weights = [rng.randint(1, 9) for _ in ratios]
    steps = [(fmpq(ratio), fmpq(weight, sum(weights))) for ratio, weight in zip(ratios, weights)]
    return steps, [tuple(exacts(*step)) for step in steps]


@containment(draws=30, finite=1)
def test_tallies_with_short_weights(rng):
    (steps, values), k, n = random_steps(rng), rng.choice([2, 3, 8]), rng.randint(1, 7)
    yield from zip(FiniteWalk(Exact(k), values).enclose(n, rng.randint(8, 16)), true_chances(steps, k, n))


@containment(draws=60, finite=1)
def test_coarse_grids(rng):
    (steps, values), k, n = random_steps(rng), rng.choice([2, 3, 8]), rng.randint(1, 7)
    grid = Grid(values, Exact(k), rng.choice([2, 4]), rng.choice([8, 30]))
    yield from zip(grid.at(n), true_chances(steps, k, n))


@containment(draws=20, finite=1)
def test_berry_esseen_over_a_block(rng):
    p, start = fraction(rng, 0.25, 0.75), rng.randint(8, 30)
    walk = CountWalk(*exacts(8, fmpq(1, 2), 4), BinomialCount(1, Exact(p)), "the successes")
    stop = start + rng.choice([0, 1, 20])
    found = at_precision(30, walk.over, start, stop)
    for n in (start, stop):
        yield from zip(found, true_chances([(fmpq(1, 2), 1 - p), (fmpq(2), p)], 8, n))


@containment(draws=20, finite=1)
def test_a_tail_carried_from_one_size_to_the_next(rng):
    mean = fraction(rng, 0.25, 2)
    tail = at_order(24 + rng.randint(2, 8), MovingTail, MovingTail, PoissonCount(Exact(mean)))
    for n in range(1, 6):
        cutoff = rng.randint(1, 12)
        yield tail.at(n, cutoff), arb(n * mean).gamma_lower(cutoff, regularized=1), mean, n, cutoff


@containment(draws=12, finite=1)
def test_poisson_mixtures_of_gamma_chances(rng):
    shape, mean, limit = fraction(rng, 0.5, 4), fraction(rng, 0.5, 20), fraction(rng, 1, 40)
    truth = (
        sum(arb(mean) ** j / arb.fac_ui(j) * arb(limit).gamma_lower(shape + j, regularized=1) for j in range(150))
        * arb(-mean).exp()
    )
    value = NoncentralGamma(*exacts(shape, mean, limit))
    yield at_order(rng.randint(2, 8), NoncentralGamma, value.ball), truth, shape, mean, limit


@containment(draws=8, finite=1)
def test_curvature_over_a_block(rng):
    """The log ratio is T - 9n/8, with T ~ Gamma(n). Its chance of reaching log k peaks inside the block."""
    k = rng.randint(6, 12)
    found = at_precision(30, GammaWalk(*exacts(k, fmpq(-9, 8), 1, 1)).over, 10, 24).first
    yield found, (arb(k).log() + fmpq(9 * 16, 8)).gamma_upper(16, regularized=1), k


@containment(draws=10, finite=1)
def test_villes_bound_on_the_paths_left_out(rng):
    """With equal steps it is the gambler's ruin."""
    p, lead = fmpq(1, rng.randint(3, 6)), rng.randint(1, 3)
    odds = p / (1 - p)
    value = _EverReached(*exacts(p, 1 - p, odds**-lead))
    yield at_order(rng.randint(1, 6), _EverReached, value.ball), odds**lead, p, lead
    short = _EverReached(*exacts(p, 1 - p, odds**-lead * (odds + fmpq(1, 100))))  # the same lead, with an overshoot
    yield at_order(rng.randint(1, 6), _EverReached, short.ball), odds**lead, p, lead


@containment(draws=10, finite=1)
def test_paths_still_going(rng):
    """Trials until the first success: their number has mean 1/p, and is odd with chance 1 / (2 - p)."""
    p = fmpq(1, rng.randint(3, 20))

    class Shallow(EndlessMean):
        most_trials = 32

    def walk():
        return PathCounts(lambda successes, failures: successes > 0, None)

    odd = Shallow(walk(), lambda counts: Exact(sum(counts) % 2), Exact(p), (ZERO, ONE))
    length = Shallow(walk(), lambda counts: Exact(sum(counts)), Exact(p), None, Exact(1 / p), is_size=True)
    yield at_precision(30, odd.ball), 1 / (2 - p), p
    yield at_precision(30, length.ball), 1 / p, p


@containment(draws=4, finite=1)
def test_paths_followed_in_balls(rng):
    p = fmpq(1, rng.randint(500, 1000))
    walk = BandedPaths(lambda successes, failures: successes > 0, None)
    length = EndlessMean(walk, lambda counts: Exact(sum(counts)), Exact(p), None, Exact(1 / p), is_size=True)
    yield at_precision(8, length.ball), 1 / p, p
