"""Polynomials in Bernstein form: their values, their rise inside an interval, and their bounds on a square."""

import math

from flint import arb, fmpq

from exactlik.designs.peaks import _StretchSearch
from exactlik.designs.polygons import _is_lower_inside
from exactlik.designs.screening import RoughChances, contenders
from exactlik.designs.sweep import stretches
from exactlik.real import Exact, Piece, Region, working
from exactlik.real.box import RationalEdge
from exactlik.real.interval import Interval
from exactlik.real.known import Known
from exactlik.solve.bernstein.sums import bernstein_sum, control_net

from .containment import at_precision, containment, exacts, fraction, x


def true_sum(terms, theta):
    return sum(weight * theta**successes * (1 - theta) ** failures for (successes, failures), weight in terms.items())


@containment(draws=60, finite=1)
def test_values(rng):
    terms = {(rng.randint(0, 20), rng.randint(0, 20)): rng.randint(-99, 99) for _ in range(5)}
    theta = fraction(rng, 0, 1, 7)
    yield at_precision(2, bernstein_sum(terms, *exacts(theta)).ball), true_sum(terms, theta), terms, theta


@containment(draws=100, finite=1)
def test_rise_above_the_ends(rng):
    """One term peaks at successes / trials, and its rise comes close to the bound."""
    trials = rng.randint(4, 40)
    successes, outcomes = rng.randint(2, trials - 2), {(k, trials - k): math.comb(trials, k) for k in range(trials + 1)}
    peak, half = fmpq(successes, trials), fmpq(1, rng.choice([1, 4]) * trials)
    terms = {(successes, trials - successes): math.comb(trials, successes)}
    with working(30):
        rise = _StretchSearch(x, outcomes, [], None if rng.random() < 0.5 else outcomes)
        rise.degree = trials
        found = rise.rise(Piece(*exacts(peak - half, peak + half)))
    higher = max(true_sum(terms, peak - half), true_sum(terms, peak + half))
    yield Interval(arb(0), found * higher), true_sum(terms, peak), terms, half


@containment(draws=60, finite=1)
def test_a_control_net_bounds_its_polynomial(rng):
    terms = {tuple(rng.randint(0, 3) for _ in range(4)): fraction(rng, -9, 9) for _ in range(4)}
    edges = [RationalEdge(fraction(rng, 0.125, 0.875), fraction(rng, -0.125, 0.125)) for _ in range(2)]
    net, share = control_net(terms).part(*edges), fraction(rng, -1, 1)
    c, e = (edge.at(share) for edge in edges)
    value = sum(w * c**i * (1 - c) ** j * e**k * (1 - e) ** m for (i, j, k, m), w in terms.items())
    rows, denominator = net.coefficients
    yield Interval(arb(min(map(min, rows))) / denominator, arb(max(map(max, rows))) / denominator), value, terms, edges
    yield arb(net.on_diagonal()((1 + share) / 2)), value, terms, edges


@containment(draws=30, finite=1)
def test_a_chance_in_floats(rng):
    """A term may be far too small to be worked out, and the point may be known only roughly."""
    n, p = rng.choice([5, 300]), fraction(rng, 0.125, 0.875)
    weights = {(x, n - x): math.comb(n, x) for x in rng.sample(range(n + 1), rng.randint(1, 4))}
    chances = RoughChances(weights)
    chances.inside[:] = 1
    found = chances.at(Known(arb(p) + arb(1e-6, 1e-6)) if rng.random() < 0.5 else Exact(p))
    yield found, sum(w * p**x * (1 - p) ** y for (x, y), w in weights.items()), weights, p


def test_a_peak_inside_a_stretch_survives_the_screen():
    """One success in ten has the chance 0.387 at 0.1, and under 0.32 at both ends. Five have 0.246 at most."""
    regions = {(1, 9): Region.interval("0.01", "0.3"), (5, 5): Region.interval("0.4", "0.6")}
    with working(30):
        kept = contenders({(1, 9): 10, (5, 5): 252}, stretches(regions, Region.interval("0.01", "0.6")))
    assert any(piece.low < fmpq(1, 10) < piece.high for piece, *_ in kept)
    assert not any(piece.is_point and piece.low == fmpq(3, 10) for piece, *_ in kept)


def test_no_inner_peak_is_ruled_out():
    """u**j (1 - u)**k peaks at j / (j + k). A floor just below a product of two such peaks cannot be proved."""
    with working(30):
        for j, k, m, n in [(1, 1, 1, 1), (1, 3, 2, 1), (4, 1, 1, 2), (2, 5, 3, 3)]:
            chance, c, e = control_net({(j, k, m, n): 1}), fmpq(j, j + k), fmpq(m, m + n)
            highest = c**j * (1 - c) ** k * e**m * (1 - e) ** n
            assert not _is_lower_inside(chance, [], highest * fmpq(99, 100))
            assert _is_lower_inside(chance, [], highest * fmpq(101, 100))
