"""The tails that the searches use, against sums of masses."""

import math
import random

import pytest
from flint import arb, fmpq

from exactlik.distributions.summable import BinomialCount, PoissonCount
from exactlik.real import HALF, ONE, working

ODDS = [fmpq(1, 10**250), fmpq(1, 1000), fmpq(3, 7), fmpq(1), fmpq(9), fmpq(41, 2), fmpq(300)]


def assert_agrees(count, odds, masses, mean, cuts, bits):
    """The slope of a tail in log(odds) is its covariance with the count."""
    with working(bits):
        sums = count.sums_at(arb(odds))
        found = [(sums.tail(t, False), sums.tail(t, True), sums.tail_slope(t)) for t in cuts]
    with working(4000):
        for t, balls in zip(cuts, found):
            near = range(t) if t < mean else range(t, len(masses))
            slope = abs(sum((k - mean) * masses[k] for k in near))
            for ball, true in zip(balls, (sum(masses[:t]), sum(masses[t:]), slope)):
                assert ball.overlaps(true) and ball.rel_accuracy_bits() > bits - 22, (odds, t, bits)


@pytest.mark.parametrize("bits", [50, 500])
@pytest.mark.parametrize("trials", [1, 2, 25])
def test_binomial_sums(trials, bits):
    for seed, odds in enumerate([*ODDS, fmpq(10**250)]):
        p, cuts = odds / (1 + odds), random.Random(seed).sample(range(1, trials + 1), trials)
        with working(4000):
            masses = [math.comb(trials, k) * arb(p) ** k * arb(1 - p) ** (trials - k) for k in range(trials + 1)]
        assert_agrees(BinomialCount(trials, HALF), odds, masses, trials * p, cuts, bits)


@pytest.mark.parametrize("bits", [50, 500])
def test_poisson_sums(bits):
    for seed, mean in enumerate(ODDS):
        with working(4000):
            masses = [arb(-mean).exp() * arb(mean) ** k / math.factorial(k) for k in range(1200)]
        assert_agrees(PoissonCount(ONE), mean, masses, mean, random.Random(seed).sample(range(1, 26), 25), bits)
