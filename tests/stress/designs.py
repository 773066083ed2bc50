"""Chances, worst cases and verdicts of random designs, against enumeration in Fractions."""

import itertools
import math
from fractions import Fraction

from sympy import Abs, Eq, Interval, Ne, Rational, symbols

import exactlik as el

from ..designs import design_routes as routes
from ..designs.design_routes import theta
from ._shared import assert_agrees, assert_encloses, budgeted, mp, real

c, e = symbols("c e")


def fraction(rng, ends=True):
    bottom = rng.choice([2, 3, 4, 10, 12, 97])
    return Fraction(rng.randint(not ends, bottom - (not ends)), bottom)


def random_design(rng, most):
    trials = rng.randint(1, most)
    stop = routes.random_rule(rng, trials, rng.choice([0, 0.1, 0.3]))
    return el.Design.bernoulli(stop, trials), stop, trials


def random_event(rng, outcomes):
    chosen = {outcome for outcome in outcomes if rng.random() < 0.4}
    return lambda *outcome: outcome in chosen


@budgeted
def expectation(rng):
    (design, stop, trials), at = random_design(rng, 25), fraction(rng)
    chances = routes.chances(stop, trials, at)
    scores = {outcome: Fraction(rng.randint(-9, 9), rng.randint(1, 3)) for outcome in chances}
    expected = sum(scores[outcome] * chance for outcome, chance in chances.items())
    assert design.expectation(lambda x, y: scores[x, y], at).exact == expected
    assert_agrees(rng, design.expected_size(at), sum(sum(o) * chance for o, chance in chances.items()), "the size")


@budgeted
def worst_chance(rng):
    design, stop, trials = random_design(rng, 9)
    counts, (low, high) = routes.paths(stop, trials), sorted([fraction(rng), fraction(rng)])
    event, given = random_event(rng, counts), random_event(rng, counts)
    if low == high or rng.random() < 0.6 or not any(itertools.starmap(given, counts)):
        worst = design.worst_chance(event, Interval(Rational(low), Rational(high)))
        expected = routes.highest(routes.polynomial(counts, event), low, high)
    else:
        worst = design.worst_chance(event, Interval(Rational(low), Rational(high)), given)
        both = routes.polynomial(counts, lambda x, y: event(x, y) and given(x, y))
        expected = routes.highest(both, low, high, routes.polynomial(counts, given))
    assert_agrees(rng, worst, expected, f"{counts} on [{low}, {high}]")
    assert low <= worst.where <= high


@budgeted
def worst_coverage(rng):
    """The same design as trials, and as a table of formulas."""
    design, stop, trials = random_design(rng, 5)
    counts, sets = routes.paths(stop, trials), {}
    for x, y in counts:
        ends = Fraction(x, x + y) - fraction(rng), Fraction(x, x + y) + fraction(rng)
        sets[x, y] = (*ends, rng.random() < 0.3, rng.random() < 0.3)
    if rng.random() < 0.3:
        formulas = {(x, y): ways * theta**x * (1 - theta) ** y for (x, y), ways in counts.items()}
        design = el.Design.table(formulas, {theta: (0, 1)})

    def rule(x, y):
        return el.Region.interval(*sets[x, y])

    worst = design.worst_coverage(rule)
    assert_agrees(rng, worst, routes.least_coverage(counts, sets), f"{counts} with {sets}")
    if worst.places[0].attained:
        assert_encloses(design.coverage(rule, worst.where), routes.least_coverage(counts, sets), 20, "at its place")


@budgeted
def no_maximum(rng):
    at, r, cut = Fraction(rng.randint(3, 9), 10), rng.randint(1, 4), rng.randint(1, 12)
    tail = el.Design.negative_binomial(r).chance(lambda x, y: y >= cut, at)
    assert_encloses(tail, mp.betainc(cut, r, 0, real(1 - at), regularized=True), rng.choice([3, 15, 30]), "the tail")
    up, down = rng.randint(1, 4), rng.randint(1, 4)
    wins = el.Design.bernoulli(lambda x, y: not -down < x - y < up, None).chance(lambda x, y: x > y, at)
    odds = (1 - at) / at
    ruin = Fraction(down, up + down) if odds == 1 else (1 - odds**down) / (1 - odds ** (up + down))
    assert_encloses(wins, ruin, 15, "the gambler's ruin")


@budgeted
def optional_stopping(rng):
    truth, rival = (Fraction(tenths, 10) for tenths in rng.sample(range(1, 10), 2))
    k, trials = rng.choice([2, 4, 8, 32, Fraction(9, 4)]), rng.randint(1, 30)

    def ratio(x, y):
        return (rival / truth) ** x * ((1 - rival) / (1 - truth)) ** y

    chances = routes.chances(lambda x, y: ratio(x, y) >= k, trials, truth)
    early = sum(chance for outcome, chance in chances.items() if ratio(*outcome) >= k)
    assert el.optional_stopping(truth, rival, k, trials).chance.exact == early
    if abs(truth - rival) > Fraction(1, 10):
        # From a ratio r, the chance of going on to reach k is below r / k by no more than one step's overshoot.
        later = sum(chance * ratio(*outcome) / k for outcome, chance in chances.items() if ratio(*outcome) < k)
        low, high = el.optional_stopping(truth, rival, k).chance.bounds(12)
        assert real(early + later / max(ratio(1, 0), ratio(0, 1))) <= mp.mpf(high) * (1 + 1e-30)
        assert mp.mpf(low) <= real(early + later) * (1 + mp.mpf(1e-30))


@budgeted
def table_verdict(rng):
    table, alpha = routes.random_table(rng, rng.randint(2, 5), rng.randint(2, 5)), fraction(rng, ends=False) / 2
    design, epsilon = el.Design.table(table), fraction(rng, ends=False) / 2

    def upper(at, outcome):
        tau, column = epsilon / (1 - epsilon), [row[outcome] for row in table.values()]
        return (Fraction(1, len(table)) + tau) * column[at] / (sum(column) / len(table) + tau * column[at])

    errors = {at: sum(p for o, p in row.items() if p and upper(at, o) <= alpha) for at, row in table.items()}
    verdict = design.check(lambda o: el.Contamination(design.likelihood(o), epsilon=epsilon), "FFP", levels=alpha)
    assert bool(verdict) == (max(errors.values()) <= alpha), table
    if example := verdict["FFP"].counterexample:
        assert example.chance == errors[round(example.theta)] > alpha


@budgeted
def play_the_winner(rng):
    patients, balls, added, at = rng.randint(1, 4), rng.randint(1, 3), rng.randint(0, 3), (fraction(rng), fraction(rng))
    chances = routes.urn_chances(patients, balls, added, *at)
    event = random_event(rng, chances)
    expected = sum(chance for outcome, chance in chances.items() if event(*outcome))
    assert el.Design.play_the_winner(patients, balls, added).chance(event, at).exact == expected


@budgeted
def two_arm_worst_chance(rng):
    """No point of a grid in the hypothesis is higher, and the place given has the value."""
    m, n, gap = rng.randint(1, 5), rng.randint(1, 5), Fraction(rng.randint(0, 3), 10)
    slope, cut = rng.randint(-2, 3), rng.randint(0, n)
    over, holds = rng.choice(
        [
            (c >= e + gap, lambda u, v: u >= v + gap),
            (c > e, lambda u, v: u > v),
            (Eq(c, e), lambda u, v: u == v),
            (Ne(c, e), lambda u, v: u != v),
            (Abs(c - e) <= gap, lambda u, v: abs(u - v) <= gap),
            ((2 * c <= 1) & (c + e <= 1), lambda u, v: 2 * u <= 1 and u + v <= 1),
        ]
    )

    def chance(u, v):
        controls = [math.comb(m, i) * u**i * (1 - u) ** (m - i) for i in range(m + 1)]
        treated = [math.comb(n, j) * v**j * (1 - v) ** (n - j) for j in range(n + 1)]
        return sum(p * q for i, p in enumerate(controls) for j, q in enumerate(treated) if 2 * j > slope * i + cut)

    worst = el.Design.two_arm(m, n).worst_chance(lambda xc, yc, xe, ye: 2 * xe > slope * xc + cut, over)
    grid = itertools.product([Fraction(i, 10) for i in range(11)], repeat=2)
    assert max(chance(float(u), float(v)) for u, v in grid if holds(u, v)) <= float(worst) + 1e-12
    u, v = (Fraction(float(worst.where[x])) for x in (c, e))
    assert abs(chance(u, v) - Fraction(float(worst))) < 1e-12


@budgeted
def walley_covers(rng):
    """Theorem 5.1 and (3.4) under any rule; Theorem 6.2 under a monotone one."""
    (design, _, trials), alpha = random_design(rng, 8), fraction(rng, ends=False)
    method = rng.choice([el.Contamination, el.NormalizedLikelihood])
    assert design.worst_coverage(lambda x, y: method(design.likelihood(x, y)).confidence_set(alpha)) >= 1 - alpha
    monotone = el.Design.bernoulli(routes.random_monotone_rule(rng, trials), trials)
    kind = rng.choice(["upper", "lower", "equitailed"])
    assert monotone.is_monotone()
    assert monotone.worst_coverage(lambda x, y: el.ImpreciseBeta(x, y).credible_set(alpha, kind)) >= 1 - alpha


CHECKS = [
    expectation, worst_chance, worst_coverage, no_maximum, optional_stopping, table_verdict, play_the_winner,
    two_arm_worst_chance, walley_covers,
]  # fmt: skip
