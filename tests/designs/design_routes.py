"""Independent routes to a design's chances: every path in Fractions, and sympy's root isolation."""

import itertools
from collections import Counter
from fractions import Fraction

from sympy import QQ, Poly, Rational, Symbol

theta = Symbol("theta")


def random_rule(rng, trials, rate=0.2):
    """A rule that stops at random points, so it is rarely monotone."""
    points = {(x, n - x) for n in range(1, trials) for x in range(n + 1) if rng.random() < rate}
    return lambda x, y: (x, y) in points


def random_monotone_rule(rng, trials):
    corners = [(rng.randint(0, trials), rng.randint(0, trials)) for _ in range(rng.randint(1, 4))]
    return lambda x, y: x + y >= trials or any(x >= u and y >= v and u + v > 0 for u, v in corners)


def paths(stop, trials):
    """How many sequences of trials end at each (successes, failures), by following every one."""

    def ends(x, y):
        if x + y and (x + y == trials or stop(x, y)):
            return [(x, y)]
        return ends(x + 1, y) + ends(x, y + 1)

    return Counter(ends(0, 0))


def chances(stop, trials, at):
    """The chance of each outcome, by pushing the mass forward one trial at a time."""
    going, ended = {(0, 0): Fraction(1)}, {}
    for n in range(1, trials + 1):
        following = Counter()
        for (x, y), mass in going.items():
            following[x + 1, y] += mass * at
            following[x, y + 1] += mass * (1 - at)
        ended |= {o: mass for o, mass in following.items() if n == trials or stop(*o)}
        going = {o: mass for o, mass in following.items() if o not in ended}
    return ended


def polynomial(counts, event=lambda x, y: True):
    t = Poly(theta, theta, domain=QQ)
    return sum((t**x * (1 - t) ** y * ways for (x, y), ways in counts.items() if event(x, y)), 0 * t)


def highest(top, low, high, bottom=None):
    """The supremum of top / bottom between two fractions, to about 40 digits."""
    top, bottom = (top, top.one) if bottom is None else top.cancel(bottom, include=True)
    slope = top.diff() * bottom - top * bottom.diff()
    points = [Rational(low), Rational(high)]
    if slope.degree() > 0 and low < high:
        points += [a for (a, _), _ in slope.sqf_part().intervals(eps=Rational(1, 10**24)) if low < a < high]
    return Fraction(max(top.eval(point) / bottom.eval(point) for point in points))


def least_coverage(counts, sets, low=0, high=1):
    """The infimum of the coverage on [low, high]. Each set is (low, high, low is open, high is open)."""

    def missed_at(t):
        def misses(x, y):
            a, b, open_a, open_b = sets[x, y]
            return not ((a < t if open_a else a <= t) and (t < b if open_b else t <= b))

        return polynomial(counts, misses)

    cuts = sorted({low, high, *[end for ends in sets.values() for end in ends[:2] if low < end < high]})
    spans = [*zip(cuts, cuts), *itertools.pairwise(cuts)]
    return 1 - max(highest(missed_at(Fraction(a + b) / 2), a, b) for a, b in spans)


def urn_chances(patients, balls, added, c, e):
    """Randomized play-the-winner, by following every sequence of draws and results."""
    found = Counter()

    def follow(counts, urn, mass):
        if sum(counts) == patients:
            found[counts] += mass
            return
        for arm, failed in itertools.product((0, 1), repeat=2):
            step = Fraction(urn[arm], sum(urn)) * (1 - (c, e)[arm] if failed else (c, e)[arm])
            following = tuple(count + (i == 2 * arm + failed) for i, count in enumerate(counts))
            follow(following, [size + added * (i == arm ^ failed) for i, size in enumerate(urn)], mass * step)

    follow((0, 0, 0, 0), [balls, balls], Fraction(1))
    return found


def random_table(rng, rows, columns):
    """{theta: {outcome: chance}}, with some zeros and some nearly certain outcomes."""
    table = {}
    for at in range(rows):
        sizes = [rng.choice([0, 1, 1, 2, 3, 10, 60]) for _ in range(columns)]
        sizes[rng.randrange(columns)] += 1
        table[at] = {outcome: Fraction(size, sum(sizes)) for outcome, size in enumerate(sizes)}
    return table
