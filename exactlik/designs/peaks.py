"""The supremum over theta of a chance that is a different polynomial on each stretch of [0, 1].

In the odds r = theta / (1 - theta), a chance is A(r) / B(r), where A and B have integer
coefficients that are never negative; B is (1 + r)**n unless the chance is conditional. One pass
encloses the limits at the ends of every stretch. Inside a stretch, log A is convex in log r, which
bounds the rise above the ends. Where that does not rule a stretch out, its critical points are isolated.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping

from flint import arb, arb_poly, fmpq, fmpz, fmpz_poly
from sympy import Symbol

from ..real import ONE, Piece, Region, Value, spend, working
from ..real.box import point_between
from ..real.order import FIRST_BITS
from ..solve.bernstein.critical import critical_points, derivative_in_odds, lowest_power, rise
from ..solve.bernstein.sums import Counts, Terms, Weight, bernstein_sum, in_odds
from ..spaces.worst import Place
from .callbacks import progress
from .sweep import Stretch, stretches

_MANY_STRETCHES = 1000


def candidates(
    theta: Symbol, weights: Terms, regions: Mapping[Counts, Region], over: Region, given: Terms | None = None
) -> list[tuple[Value, Place]]:
    """Every place where the weight of the outcomes whose region holds theta may be highest, with that weight.

    With `given`, the weight is divided by that of those terms, and must not exceed it in any power of the odds.
    """
    with working(FIRST_BITS):  # enough to rule most places out, and the ends are already enclosed that far
        parts = stretches(regions, over)
        if given is None and len(parts) > _MANY_STRETCHES:
            from .screening import contenders  # it loads numpy

            parts = contenders({outcome: weights[outcome] for outcome in regions}, parts)
        return list(_StretchSearch(theta, weights, parts, given).run())


class _StretchSearch:
    def __init__(self, theta: Symbol, weights: Terms, parts: list[Stretch], given: Terms | None) -> None:
        self.theta, self.weights, self.parts, self.given = theta, weights, parts, given
        outcomes = given or {outcome: weights[outcome] for part in parts for outcome in part.entering}
        self.degree = max(map(sum, outcomes), default=0)
        self.scale = functools.reduce(fmpz.lcm, {fmpq(weight).q for weight in outcomes.values()}, fmpz(1))
        self.growth = functools.lru_cache(64)(lambda trials: fmpz_poly([1, 1]) ** trials)
        self.denominator = self.growth(self.degree) * self.scale if given is None else self.odds_of([*given], given)
        self.denominator_balls = arb_poly(self.denominator)
        self.is_unconditional = given is None

    def odds_of(self, outcomes: list[Counts], weights: Terms) -> fmpz_poly:
        if len(outcomes) == 1:
            ((x, y),) = outcomes
            weight = fmpq(weights[x, y] * self.scale).p
            return (self.growth(self.degree - x - y) * weight).left_shift(x)
        odds = in_odds({outcome: weights[outcome] for outcome in outcomes}) * self.scale
        return odds.numer() * self.growth(self.degree - max(map(sum, outcomes)))

    def polynomials(self, task: str) -> Iterator[tuple[Piece, fmpz_poly, Terms]]:
        """Each stretch with its A(r) and its terms. The terms change in place."""
        odds = fmpz_poly()
        terms: dict[Counts, Weight] = {}
        for piece, entering, leaving in progress(self.parts, task):
            spend()
            if entering:
                odds = odds + self.odds_of(entering, self.weights)
                terms.update({outcome: self.weights[outcome] for outcome in entering})
            if leaving:
                odds = odds - self.odds_of(leaving, self.weights)
                for outcome in leaving:
                    del terms[outcome]
            yield piece, odds, terms

    def chance_at(self, odds: fmpz_poly, balls: arb_poly, point: Value) -> arb:
        """A(r) / B(r) at a point, or its limit there."""
        if odds == self.denominator:
            return arb(1)
        if point is not ONE and not (chance := point.ball()).is_zero() and (rest := (ONE - point).ball()) != 0:
            total = self.scale / rest**self.degree if self.is_unconditional else self.denominator_balls(chance / rest)
            return balls(chance / rest) / total
        if point.ball().is_zero() or point.ball() == 1:
            k = self.denominator.degree() if point.ball() == 1 else lowest_power(self.denominator)
            return arb(odds[k]) / self.denominator[k]
        return arb(0.5, 0.5)  # too near an end to tell from it here

    def rise(self, piece: Piece) -> arb:
        return rise(self.degree, piece.low.ball().lower(), piece.high.ball().upper(), self.is_unconditional)

    def end_values(self) -> list[list[arb]]:
        """The chance at each stretch that is a point, and its limits at both ends of the others."""
        found: list[list[arb]] = []
        last = reached = None
        for piece, odds, _ in self.polynomials("bounding each stretch"):
            if odds is not last:
                last, balls, reached = odds, arb_poly(odds), None
            start = found[-1][-1] if piece.low is reached else self.chance_at(odds, balls, piece.low)
            found.append([start] if piece.is_point else [start, self.chance_at(odds, balls, piece.high)])
            reached = piece.high
        return found

    def run(self) -> Iterator[tuple[Value, Place]]:
        end_values = self.end_values()
        incumbent = max([arb(0), *[end.lower() for ends in end_values for end in ends if end.is_finite()]])
        for (piece, odds, terms), ends in zip(self.polynomials("searching the stretches"), end_values):
            if incumbent == 1 and odds != self.denominator:  # then the chance is below 1 except at 0 and 1
                sides = [(piece.low, 0)] if piece.is_point else [(piece.low, 1), (piece.high, -1)]
                points = [side for side, end in zip(sides, ends) if end == 1]
            elif piece.is_point:
                points = [] if ends[0] < incumbent else [(piece.low, 0)]
            elif all(end * self.rise(piece) < incumbent for end in ends):
                continue
            else:
                points = self.maximisers_in(piece, odds, [not end < incumbent for end in ends])
            held = dict(terms) if points else terms
            for point, side in points:
                yield self.value(held, point), Place({self.theta: point}, side == 0, side)
            if points and odds == self.denominator and points[0][1] == 0:
                return  # certainty is reached, so nothing can be higher

    def maximisers_in(self, piece: Piece, odds: fmpz_poly, high_ends: list[bool]) -> list[tuple[Value, int]]:
        """The points of an open stretch, and the ends to approach, at which its supremum may lie."""
        if self.is_unconditional:
            derivative, degree = derivative_in_odds(odds, self.degree), self.degree - 1
        else:
            derivative = odds.derivative() * self.denominator - odds * self.denominator.derivative()
            degree = derivative.degree()
        if derivative.is_zero():
            return [(point_between(piece.low, piece.high), 0)] if all(high_ends) else []
        limits = itertools.compress([(piece.low, 1), (piece.high, -1)], high_ends)
        return [*[(point, 0) for point in critical_points(derivative, degree, piece.low, piece.high)], *limits]

    def value(self, terms: Terms, point: Value) -> Value:
        if self.given is None:
            return bernstein_sum(terms, point)
        # Dividing out the common powers leaves a ratio that holds at 0 and 1 too.
        x0, y0 = (min(counts) for counts in zip(*self.given))
        above, below = (
            bernstein_sum({(x - x0, y - y0): weight for (x, y), weight in each.items()}, point)
            for each in (terms, self.given)
        )
        return above / below
