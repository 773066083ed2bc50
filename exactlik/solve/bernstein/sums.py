"""`BernsteinPolynomial`: a weighted sum of terms theta**x * (1 - theta)**y, which is what every chance in trials is."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Mapping
from typing import TypeAlias

import sympy
from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly, fmpz, fmpz_mat, fmpz_poly

from ...enclosure.bernstein import ControlNet
from ...expr.bernstein_basis import from_odds, to_odds
from ...limits import MAX_EXACT_BITS
from ...real import ONE, ZERO, Exact, Value, spend, total, working
from ...real.arithmetic import is_exactly
from ...real.assumptions import free_symbols_error
from ...real.balls import integer_power, simplest_in, to_sympy
from ...real.precision import bits
from .algebraic import takes_value

Counts = tuple[int, ...]  # successes and failures, for each arm in turn
Weight: TypeAlias = int | fmpz | fmpq
Terms = Mapping[Counts, Weight]

MAX_CLOSED_DEGREE = 60  # of a polynomial that is written out at an irrational number


def in_odds(terms: Terms) -> fmpq_poly:
    """A(r) such that the terms add up to (1 - theta)**n * A(theta / (1 - theta)), for the most trials n."""
    rows: dict[int, dict[int, Weight]] = {}
    for (x, y), weight in terms.items():
        rows.setdefault(x + y, {})[x] = weight
    if not rows:
        return fmpq_poly()
    _, first, odds = _joined(sorted(rows.items()))
    return odds.left_shift(first)


def _joined(rows: list[tuple[int, dict[int, Weight]]]) -> tuple[int, int, fmpq_poly]:
    """The most trials, the least power of r, and A(r) over that power. Joining by halves keeps most products short."""
    if len(rows) == 1:
        ((n, row),) = rows
        return n, min(row), fmpq_poly([row.get(x, 0) for x in range(min(row), max(row) + 1)])
    spend()
    (m, start, early), (n, first, late) = _joined(rows[: len(rows) // 2]), _joined(rows[len(rows) // 2 :])
    least = min(start, first)
    return n, least, (early * fmpz_poly([1, 1]) ** (n - m)).left_shift(start - least) + late.left_shift(first - least)


def control_net(terms: Terms) -> ControlNet:
    """The terms of two arms on the unit square. Each is multiplied by (1 + odds) for each trial that it is short of."""
    scale = functools.reduce(
        fmpz.lcm, {weight.q for weight in terms.values() if not isinstance(weight, int | fmpz)}, fmpz(1)
    )
    by_size: dict[int, dict[int, dict[Counts, Weight]]] = {}
    for counts, weight in terms.items():
        by_size.setdefault(counts[0] + counts[1], {}).setdefault(counts[0], {})[counts[2:]] = weight
    m, width = max(by_size, default=0), max((counts[2] + counts[3] for counts in terms), default=0) + 1
    odds = fmpz_poly()  # the rows of the matrix, end to end
    for size in range(min(by_size, default=0), m + 1):
        odds += odds.left_shift(width)
        entries = [0] * (width * (size + 1))
        for x, second in by_size.get(size, {}).items():
            row = (in_odds(second) * scale).numer() * fmpz_poly([1, 1]) ** (width - 1 - max(map(sum, second)))
            entries[x * width : x * width + row.length()] = row.coeffs()
        odds += fmpz_poly(entries)
    return ControlNet(fmpz_mat(m + 1, width, odds.coeffs() + [0] * ((m + 1) * width - odds.length())), scale)


def in_bernstein(polynomial: fmpq_poly, degree: int) -> Terms:
    """The terms, all with `degree` trials, that add up to a polynomial in theta."""
    return {(x, degree - x): weight for x, weight in enumerate(to_odds(polynomial, degree).coeffs()) if weight}


def bernstein_sum(terms: Terms, *point: Value) -> Value:
    """The sum of the terms where each arm has the chance of success given for it."""
    return BernsteinPolynomial(terms, *point) if terms else ZERO


def weigh(weights: Terms, scores: Mapping[Counts, Value], point: tuple[Value, ...]) -> Value:
    """The sum of each score times its term. Fractions go into one polynomial, which is quick."""
    terms, others = {}, []
    sides = [side for chance in point for side in (chance, ONE - chance)]
    for counts, score in scores.items():
        if type(score) is not Exact:
            if not any(count and is_exactly(side, 0) for side, count in zip(sides, counts)):  # else oo * 0 may arise
                others.append(score * bernstein_sum({counts: weights[counts]}, *point))
        elif score is ONE:
            terms[counts] = weights[counts]
        elif number := score.rational():
            terms[counts] = weights[counts] * (number.p if number.q == 1 else number)
    return total([bernstein_sum(terms, *point), *others])


class BernsteinPolynomial(Value):
    method = "a sum over the outcomes, each weighted by the paths that lead to it"

    def __init__(self, terms: Terms, *point: Value) -> None:
        self.terms, self.parts = terms, point

    def _enclose(self) -> arb:
        if self.free_symbols:
            raise free_symbols_error(self)
        with working(bits() + 2 * self._degree.bit_length() + 8):
            bases = [side.ball() for chance in self.parts for side in (chance, ONE - chance)]
            powers = [functools.cache(functools.partial(integer_power, base)) for base in bases]
            result = arb(0)
            spend()
            for counts, term in self.terms.items():
                for power, count in zip(powers, counts):
                    term = power(count) * term
                result += term
            return result

    @functools.cached_property
    def _degree(self) -> int:
        return max(map(sum, self.terms))

    @functools.cached_property
    def _polynomial(self) -> fmpq_poly:
        return from_odds(in_odds(self.terms), self._degree)

    def _find_rational(self) -> fmpq | None:
        if self.free_symbols:
            return None
        point = [number for chance in self.parts if (number := chance.rational()) is not None]
        if len(point) == len(self.parts):
            return self._at_fractions(point)
        if len(self.parts) > 1:
            return None
        with working(192):
            guess = simplest_in(self.ball())
        return guess if guess is not None and self._equals(Exact(guess)) else None

    def _equals(self, other: Value) -> bool:
        if len(self.parts) > 1 or self.free_symbols or (number := other.rational()) is None:
            return False
        return self._polynomial == number or takes_value(self._polynomial, self.parts[0], number)

    def _at_fractions(self, point: list[fmpq]) -> fmpq | None:
        """In integers over one denominator, by Horner's rule in the number of trials."""
        scale = functools.reduce(fmpz.lcm, [chance.q for chance in point])
        if self._degree * (scale - 1).bit_length() > MAX_EXACT_BITS:
            return None
        bases = [(side * scale).p for chance in point for side in (chance, 1 - chance)]
        rows: dict[int, Weight] = {}
        for counts, term in self.terms.items():
            spend()
            for base, count in zip(bases, counts):
                term = base**count * term
            rows[sum(counts)] = rows.get(sum(counts), 0) + term
        result, last = fmpz(0), 0
        for n, row in sorted(rows.items()):
            result, last = result * scale ** (n - last) + row, n
        return fmpq(result) / scale**last

    def _find_closed_form(self) -> sympy.Expr | None:
        if self._degree > MAX_CLOSED_DEGREE and not self.free_symbols:
            return None
        point = [form for chance in self.parts if (form := chance.exact) is not None]
        if len(point) < len(self.parts):
            return None
        if len(point) == 1:
            monomials = {(k,): c for k, c in enumerate(self._polynomial.coeffs())}
        else:
            monomials = in_all_powers(self.terms).to_dict()
        return sympy.Add(
            *[
                sympy.Mul(to_sympy(c), *[base ** int(k) for base, k in zip(point, powers)])
                for powers, c in monomials.items()
                if c
            ]
        )

    def _find_key(self) -> Hashable:
        return frozenset(self.terms.items()), *[chance.key for chance in self.parts]


def in_all_powers(terms: Terms) -> fmpq_mpoly:
    """The terms of two arms, expanded as a flint polynomial in the two chances."""
    ring = fmpq_mpoly_ctx.get(("x", 2))
    second_arms: dict[Counts, dict[Counts, Weight]] = {}
    for counts, weight in terms.items():
        second_arms.setdefault(counts[:2], {})[counts[2:]] = weight
    first, result = ring.gen(0), ring.constant(0)
    for (x, y), second in second_arms.items():
        expanded = BernsteinPolynomial(second)._polynomial.coeffs()
        result += first**x * (1 - first) ** y * ring.from_dict({(0, k): c for k, c in enumerate(expanded)})
    return result
