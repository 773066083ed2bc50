"""Rules out most stretches of a large design in floats, so that exact polynomials are built only for the rest."""

from __future__ import annotations

import numpy as np
from flint import arb

from ..enclosure import ieee
from ..real import ONE, Value, spend
from ..solve.bernstein.critical import rise
from ..solve.bernstein.sums import Terms
from .callbacks import Outcome
from .sweep import Stretch

_LEAST_LOG = -45  # of a term that is worked out


class RoughChances:
    """Enclosures, at one point, of the sum of the terms that are marked `inside`.

    A term's logarithm is log w + x log p + y log q. The floats of the three logarithms, and the four operations, move
    it by at most 16 UNIT times the sum of their sizes, beside the radii of the balls. So each term is right to within a
    factor that also covers `ieee.exp` and the additions. A term that is left out is below that factor times exp(-45).
    """

    def __init__(self, weights: Terms) -> None:
        logs = [arb(weight).log() for weight in weights.values()]
        self.logs, (self.x, self.y) = np.array(list(map(float, logs))), np.array(list(weights), float).T.copy()
        self.inside, self.degree = np.zeros(len(logs)), max(map(sum, weights))
        self.slack = max(map(_slack, logs)) + 2 * (len(logs) + 8) * ieee.UNIT
        self.left_out = (len(logs) * arb(_LEAST_LOG).exp()).union(0)
        self.point: Value | None = None

    def at(self, point: Value) -> arb:
        if point is not self.point:
            spend()
            self.point, sides = point, [side.ball().log() for side in (point, ONE - point)]
            error = self.slack + self.degree * sum(map(_slack, sides))
            self.factor = arb(0, error.upper()).exp() if error < 1 else None
            if self.factor is not None:
                logs = self.logs + self.x * float(sides[0]) + self.y * float(sides[1])
                self.kept = np.flatnonzero(logs > _LEAST_LOG)
                self.terms = ieee.exp(logs[self.kept])
        if self.factor is None:
            return arb(0.5, 0.5)
        return (float((self.terms * self.inside[self.kept]).sum()) + self.left_out) * self.factor


def _slack(log: arb) -> arb:
    return (log.rad() + 16 * ieee.UNIT * abs(log)).upper()


def contenders(weights: Terms, parts: list[Stretch]) -> list[Stretch]:
    """The stretches on which the chance may reach its supremum. No term may exceed 1, or have a weight of 0."""
    chances, position = RoughChances(weights), {outcome: i for i, outcome in enumerate(weights)}
    incumbent, bounds = arb(0), []
    for piece, entering, leaving in parts:
        for outcome in (*entering, *leaving):
            chances.inside[position[outcome]] = 1 - chances.inside[position[outcome]]
        highest = chances.at(piece.low).max(chances.at(piece.high))
        incumbent = max(incumbent, highest.lower())
        ends = piece.low.ball().lower(), piece.high.ball().upper()
        bounds.append(highest if piece.is_point else highest * rise(chances.degree, *ends))
    kept = []
    changed: dict[Outcome, bool] = {}  # since the last stretch kept: whether it entered
    for (piece, entering, leaving), bound in zip(parts, bounds):
        for outcomes, enters in ((entering, True), (leaving, False)):
            for outcome in outcomes:
                if changed.pop(outcome, None) is None:
                    changed[outcome] = enters
        if not bound < incumbent:
            kept.append(Stretch(piece, *[[o for o in changed if changed[o] is way] for way in (True, False)]))
            changed = {}
    return kept
