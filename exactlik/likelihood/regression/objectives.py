"""Each family's log-likelihood as a concave objective, which knows its directions of recession."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from flint import arb

from ...caching import remembered
from ...real import ONE, Value, exp
from ...real.arithmetic import is_exactly
from ...solve.concave.guesses import float_forms
from ...solve.concave.linear import Linear, Ratio
from ...solve.concave.objective import ClosedPeak, Objective, Recession
from ...solve.concave.row_functions import EXP, LOG, LOG_PHI, SOFTPLUS, SQUARE, RowFunction
from ...solve.concave.rows import Block, Matrix, Rows
from .columns import Array, Column, Entry, as_entry
from .conditional import MatchedSets, RiskSets
from .exact_fits import closed_peak, least_squares_vanish, scores_vanish
from .model import CONDITIONAL, Model
from .separation import Guesses, find_separation, guess_farthest, guess_widest


class _Receding(Objective):
    model: Model

    def recession(self, fixed: Sequence[Linear]) -> Recession | None:
        known, key = self._recessions(), frozenset(Linear(form.coefficients).key for form in fixed)
        if key not in known:
            known[key] = self._search(fixed, guess_widest)
        return known[key]

    def farthest_recession(self, fixed: Sequence[Linear], ratio: Ratio) -> Recession | None:
        return self._search(fixed, functools.partial(guess_farthest, *float_forms(ratio, self.dimension)[:, :-1]))

    def _search(self, fixed: Sequence[Linear], guesses: Guesses) -> Recession | None:
        found = find_separation(self.model, [[as_entry(a) for a in form.coefficients] for form in fixed], guesses)
        return found and Recession(tuple(found.direction), self._objective(found.limit))

    @remembered
    def _recessions(self) -> dict[Hashable, Recession | None]:
        return {}

    def _objective(self, limit: Model | None) -> Objective | None:
        return None if limit is None else self if limit is self.model else objective_of(limit)

    def constant_value(self) -> Value | None:
        return None if len(self.model) else constant_factor(self.model)

    def closed_peak(self, equations: Sequence[Linear], near: Callable[[], list[arb]]) -> ClosedPeak | None:
        return closed_peak(self.model, equations, near)


class _RowSum(_Receding, Rows):
    def __init__(self, model: Model) -> None:
        self.model = model
        Rows.__init__(self, len(model.predictors), _blocks(model), constant_factor(model), _start(model))

    def peaks_at_zero(self, coordinates: Sequence[int]) -> bool:
        return super().peaks_at_zero(coordinates) or least_squares_vanish(self.model, coordinates)


class _Conditional(_Receding):
    def peaks_at_zero(self, coordinates: Sequence[int]) -> bool:
        return scores_vanish(self.model, coordinates)


class _Cox(_Conditional, RiskSets):
    pass


class _Matched(_Conditional, MatchedSets):
    pass


def objective_of(model: Model) -> Objective:
    if len(model) and model.family in CONDITIONAL:
        return _Cox(model) if model.family == "cox" else _Matched(model)
    return _RowSum(model)


def constant_factor(model: Model) -> Value:
    return ONE if is_exactly(model.constant, 0) else exp(model.constant)


def _blocks(model: Model) -> list[Block]:
    """With z = -eta, a death has log density z - e^z or -z^2/2, and a censored time has -e^z or log Phi(-z)."""
    if not len(model):
        return []
    events, others, none = model.events, model.others, np.zeros_like(model.events)
    # The function, the sign of eta in it, its weight, and the weight of that signed eta itself.
    parts: dict[str, list[tuple[RowFunction, int, Array, Array]]] = {
        "logistic": [(SOFTPLUS, 1, events + others, events)],
        "probit": [(LOG_PHI, 1, events, none), (LOG_PHI, -1, others, none)],
        "poisson": [(EXP, 1, others, events)],
        "exponential": [(EXP, -1, events + others, events)],
        "weibull": [(EXP, -1, events + others, events)],
        "normal": [(SQUARE, 1, events, none)],
        "lognormal": [(SQUARE, 1, events, none), (LOG_PHI, 1, others, none)],
    }
    blocks = [
        Block(function, _matrix(model, sign, weights, slopes))
        for function, sign, weights, slopes in parts[model.family]
        if weights.any()
    ]
    if model.has_scale:  # each density has the factor 1 / sigma
        blocks.append(Block(LOG, Matrix.of([[0] * len(model.design) + [1, 0, int(events.sum()), 0]])))
    return blocks


def _matrix(model: Model, sign: int, weights: Array, slopes: Array) -> Matrix:
    rows = np.flatnonzero(weights)
    columns = [column[rows] for column in (*model.predictors, model.intercepts)]
    counts = np.column_stack([weights[rows], slopes[rows]])
    floats = np.column_stack([*[sign * column.floats for column in columns], counts])
    return Matrix(floats, functools.partial(_exact_rows, columns, sign, counts))


def _exact_rows(columns: list[Column], sign: int, counts: Array) -> list[list[Entry | int]]:
    entries = [column.entries if sign > 0 else -column.entries for column in columns]
    return np.column_stack([*entries, counts.astype(object)]).tolist()


def _start(model: Model) -> list[float]:
    """Least squares on a rough guess at each row's linear predictor."""
    if not len(model):
        return [0.0] * len(model.design)
    events, others = model.events, model.others
    if model.family in ("logistic", "probit"):
        target = np.log((events + 0.5) / (others + 0.5)) / (1.7 if model.family == "probit" else 1)
    else:
        target = np.log((events + 0.5) / others) if model.family == "poisson" else np.zeros(len(model))
    target = target - model.offset.floats
    design = np.column_stack([np.empty((len(model), 0)), *[column.floats for column in model.design]])
    sizes = np.maximum(np.abs(design).max(axis=0), 1e-300)
    b = np.linalg.lstsq(design / sizes, target)[0] / sizes
    if not model.has_scale:
        return b.tolist()
    residuals = design @ b - target
    sigma = max(residuals.std(), np.abs(residuals).max() / 5) or 1.0
    return [*(b / sigma).tolist(), 1 / sigma]
