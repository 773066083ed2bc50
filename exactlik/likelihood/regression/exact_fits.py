"""Exact facts about a fit, for the ties that no enclosure settles: a coefficient of 0, or a likelihood ratio of 8."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress

from flint import arb
from sympy import Dummy

from ...errors import Undecided
from ...expr.algebra import derivative, evaluate, fix, log_abs
from ...expr.nodes import is_zero
from ...expr.rational import factorised, unmasked
from ...limits import MAX_EXACT_TERMS
from ...real import ZERO, Exact, Value, log, total, working
from ...real.balls import simplest_in
from ...real.precision import at_most
from ...solve.concave.linear import Flat, Linear
from ...solve.concave.objective import ClosedPeak
from ..derivatives import gradient_at, rank_of
from .formulas import formula_of, formula_size
from .model import Model

_EXACT_TERMS = 20_000  # of a formula that is written out only to settle a tie
_SECONDS = 3
_GUESS_BITS, _SHORT_BITS = 128, 40
_ROOTS = range(1, 13)


def closed_peak(model: Model, equations: Sequence[Linear], near: Callable[[], list[arb]]) -> ClosedPeak | None:
    """A guess is proved if it meets the equations, and the scores along their flat vanish there."""
    if model.has_scale or formula_size(model) > _EXACT_TERMS:
        return None
    with suppress(Undecided), at_most(_SECONDS):
        if (flat := Flat().cut(*equations)) is None or (guess := _guess(model, flat, near)) is None:
            return None
        symbols = [Dummy() for _ in guess]
        formula, point = formula_of(model, symbols), dict(zip(symbols, guess))
        if flat.constant(Linear(tuple(gradient_at(log_abs(formula), symbols, point)))) is not None:
            return ClosedPeak(guess, evaluate(formula, point))
    return None


def _guess(model: Model, flat: Flat, near: Callable[[], list[arb]]) -> tuple[Value, ...] | None:
    """In a table of counts a coefficient, or else a linear predictor, is often the log of a root of a fraction."""
    p = len(model.design)
    rows = (Linear(tuple(x.value(i) for x in model.design), model.offset.value(i)) for i in range(len(model)))
    with working(_GUESS_BITS):
        balls = near()
        for k, form in enumerate(itertools.chain((Linear.coordinate(j, p) for j in range(p)), rows)):
            if len(flat.equations) < p and flat.constant(form) is None:
                if (found := _as_logarithm(form.ball(balls))) is not None:
                    flat = flat.cut(form._replace(constant=form.constant - found)) or flat
                elif k >= p:
                    return None
    return flat.point([ZERO] * p)


def _as_logarithm(ball: arb) -> Value | None:
    for k in _ROOTS if abs(ball) < _SHORT_BITS else ():
        if (fraction := simplest_in((k * ball).exp())) and fraction.height_bits() <= _SHORT_BITS:
            return ZERO if fraction == 1 else log(Exact(fraction)) / k
    return None


def scores_vanish(model: Model, coordinates: Sequence[int]) -> bool:
    """Whether these coefficients' scores are 0 wherever they are, as when matched pairs are evenly split."""
    if formula_size(model) > _EXACT_TERMS:
        return False
    symbols = [Dummy() for _ in model.design]
    f, held = log_abs(formula_of(model, symbols)), {symbols[j]: ZERO for j in coordinates}
    return all(is_zero(unmasked(factorised(fix(derivative(f, x), held)))) for x in held)


def least_squares_vanish(model: Model, coordinates: Sequence[int]) -> bool:
    """Whether the normal equations can be solved with these coefficients at 0, as an intercept is after `scale`."""
    is_least_squares = model.family in ("normal", "lognormal") and not model.others.any()
    if not is_least_squares or formula_size(model) > _EXACT_TERMS:
        return False
    with suppress(Undecided), at_most(_SECONDS):
        columns = [[column.value(i) for i in range(len(model))] for column in model.predictors]
        kept, repeats = [x for j, x in enumerate(columns) if j not in coordinates], model.events.tolist()
        # The last that is kept is the response, which must add nothing to the rank of the others.
        equations = [[_long_sum([n * a * b for n, a, b in zip(repeats, x, y)]) for y in kept] for x in columns[:-1]]
        return rank_of(equations) < len(kept)
    return False


def _long_sum(terms: list[Value]) -> Value:
    """In parts that each have a closed form, in which like terms collect."""
    return total(total(terms[i : i + MAX_EXACT_TERMS]) for i in range(0, len(terms), MAX_EXACT_TERMS))
