"""The optimum over the priors of a mean with one peak, against a polynomial that is written out by hand."""

import math
from unittest import mock

from flint import arb, fmpq

from exactlik.imprecise.beta_binomial import Counts
from exactlik.imprecise.gambles import Posteriors
from exactlik.imprecise.one_peak import OnePeak
from exactlik.imprecise.optimum import Optimum

from .containment import at_precision, containment, exacts


def highest_chance(rng, run_of):
    """The enclosure at a few bits, and the true value by ternary search."""
    trials, s = rng.randint(3, 8), fmpq(rng.choice([2, 8, 30]))
    successes, failures, (first, last) = rng.choice([0, 1, 3]), rng.choice([0, 2]), run_of(trials)

    def mass(t, k):
        a, b = successes + s * t, failures + s * (1 - t)
        ways = math.prod(a + j for j in range(k)) * math.prod(b + j for j in range(trials - k))
        return math.comb(trials, k) * ways / math.prod(successes + failures + s + j for j in range(trials))

    def chance(t):
        return sum(mass(t, k) for k in range(first, last + 1))

    low, high = fmpq(0), fmpq(1)
    for _ in range(100):
        left, right = (5 * low + 3 * high) / 8, (3 * low + 5 * high) / 8
        low, high = (left, high) if chance(left) < chance(right) else (low, right)
    search = OnePeak(Counts(trials, [(first, last)]), Posteriors(*exacts(successes, failures, s)), 1, *exacts(0, 1))
    with mock.patch.object(Optimum, "_enclose", lambda _: arb.nan()):
        return at_precision(rng.randint(2, 10), search.ball), arb(chance(low)).union(chance(high)), search.family


@containment(draws=20, finite=0.9)
def test_peak_of_a_small_chance(rng):
    yield highest_chance(rng, lambda trials: (trials // 2, trials // 2))


@containment(draws=20, finite=0.9)
def test_peak_of_a_large_chance(rng):
    yield highest_chance(rng, lambda trials: (1, trials - 1))
