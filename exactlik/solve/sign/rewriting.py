"""Rules that prove a sum not negative by rewriting it algebraically. True is a proof."""

from __future__ import annotations

from flint import fmpq

from ...enclosure.bernstein import RationalEnds, has_positive_coefficients
from ...expr.algebra import as_fraction, in_powers_of
from ...expr.expanding import expanded, with_common_factor
from ...expr.nodes import (
    ONE_NODE,
    Const,
    Node,
    Product,
    Sum,
    Var,
    combine,
    factors,
    multiply,
)
from ...expr.rational import as_polynomial, factorised
from ...real import HALF, ONE, Exact
from ...real.arithmetic import is_exactly
from ...real.balls import dyadic
from ..ranges import ends_of
from .known_bounds import with_least_gammas
from .structure import StructuralProver


def by_recurrence(prover: StructuralProver, f: Sum) -> bool:
    """A difference of beta functions is one of them times a rational function."""
    return not f.has_branches and prover.holds(with_least_gammas(f))


def by_squaring(prover: StructuralProver, f: Sum) -> bool:
    """a >= b * sqrt(u) if a >= 0 and a**2 >= b**2 * u."""
    for term, size in f.terms.items():
        if type(term) is Product and any(n.key == HALF.key for n in term.powers.values()) and size.sign() < 0:
            rest = combine([pair for pair in f.terms.items() if pair[0] is not term], f.constant)
            return prover.holds(rest) and prover.holds(rest**2 - combine([(term, size)]) ** 2)
    return False


def by_common_factor(prover: StructuralProver, f: Sum) -> bool:
    """Large powers that all the terms share come out unexpanded."""
    common, rest = with_common_factor(f, factors(next(iter(f.terms)))[1].__contains__)
    return common != ONE_NODE and is_exactly(f.constant, 0) and prover.holds(common * rest)


def by_coefficients(prover: StructuralProver, f: Sum) -> bool:
    """Bernstein's, for f as a polynomial in its variables and in whatever else is not a polynomial."""
    found = as_polynomial(f)
    return found is not None and has_positive_coefficients(found[0], [_bounds(prover, atom) for atom in found[1]])


def by_factorising(prover: StructuralProver, f: Sum) -> bool:
    return prover.holds(factorised(f))


def by_fraction(prover: StructuralProver, f: Sum) -> bool:
    numerator, denominator = as_fraction(f)
    return type(denominator) is not Const and prover.holds(multiply([(numerator, ONE), (denominator, ONE)]))


def by_expanding(prover: StructuralProver, f: Sum) -> bool:
    """Multiplied out, which cancels terms whose coefficients are irrational or symbolic."""
    return (flat := expanded(f)) is not None and prover.holds(flat)


def by_quadratic(prover: StructuralProver, f: Sum) -> bool:
    """c + b*x + a*x**2 is lowest at an end if a <= 0, and nowhere negative if a, c and 4ac - b**2 are not."""
    for x in prover.variables(f):
        if (ratio := in_powers_of(f, x, 2)) is None or len(ratio[1]) > 1 or len(ratio[0]) < 2:
            continue
        c, b, *square = (part / ratio[1][0] for part in ratio[0])
        low, high = ends_of(prover.ranges[x])
        if square and not prover.holds(-square[0]):
            if all(map(prover.holds, (square[0], c, 4 * square[0] * c - b**2))):
                return True
            continue
        needed_trend = 1 if high.is_infinite() else -1 if low.is_infinite() else 0
        trend = 0 if square else prover.glance.sign(b) or needed_trend
        ends = {1: [low], -1: [high], 0: [low, high]}[trend]
        if any(end.is_infinite() for end in ends) or (trend and not prover.holds(trend * b)):
            continue
        if all(prover.holds(c + b * end + (square[0] * end**2 if square else 0)) for end in ends):
            return True
    return False


def _bounds(prover: StructuralProver, atom: Node) -> RationalEnds:
    if type(atom) is Var and all(type(end) is Exact for end in ends_of(prover.ranges[atom.symbol])):
        return prover.ranges[atom.symbol].low.rational(), prover.ranges[atom.symbol].high.rational()
    interval = prover.interval(atom)
    low, high = (
        dyadic(end) if end.is_zero() or 2.0**-99 < abs(end) < 2.0**99 else None for end in (interval.low, interval.high)
    )
    if low is None and prover.glance.holds(atom):
        low = fmpq(0)
    return low, high
