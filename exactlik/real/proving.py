"""The precision loop: raise the precision until a ball settles a question."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import mpmath
from flint import arb, fmpq

from ..errors import InputError, Reason, Undecided, WitnessFailed
from ..limits import MAX_BITS
from .assumptions import free_symbols_error
from .balls import UNKNOWN, dyadic, magnitude, mpf_bounds, to_mpf
from .base import Real
from .digits import Mode, figures_of_ball, figures_of_fraction, written_figures
from .identities import proved_fraction
from .precision import TimeUp, afford, at_most, bits_for, current_budget, out_of_time, spend, wanting, working

GUARD_BITS = 16
_BOUND_FIGURES = 12  # of each end of the enclosure in a message
_COSTLY_BITS = 16_000  # past this one call of flint can take seconds
_TIE = "it may be an exact tie, or need more precision than budget(extra_bits=...) allows"
Answer = TypeVar("Answer")


def precisions(start: int, most_extra: int = MAX_BITS) -> Iterator[int]:
    """Precisions to try in turn: `start`, and then up to the budget's `extra_bits` more, or `most_extra` if less."""
    yield start
    extra, most = 40, min(most_extra, current_budget().extra_bits)
    while extra < most:
        spend()
        yield start + extra
        extra *= 3
    yield start + most


def accurate_ball(enclose: Callable[[], arb], accuracy: int, start: int, most_extra: int = MAX_BITS) -> arb:
    """`enclose()` at the first of the `precisions` that leaves `accuracy` relative bits, or else at the last."""
    for bits in precisions(start, most_extra):
        with working(bits):
            ball = enclose()
        if ball.rel_accuracy_bits() >= accuracy:
            break
    return ball


@contextmanager
def without_estimate() -> Iterator[None]:
    """Around work that `estimate` could only repeat, so that its failure does not bring the advice to call that."""
    try:
        yield
    except (Undecided, TimeUp) as failure:
        failure.has_estimate = False
        raise


def decide(
    value: Real,
    on_ball: Callable[[arb], Answer | None],
    start: int,
    question: str,
    on_fraction: Callable[[fmpq], Answer | None] | None = None,
) -> Answer:
    """The first answer that an enclosure proves. No ball settles a tie, so that goes to `on_fraction`."""
    with working(start) as block, wanting(start):
        try:
            if start > _COSTLY_BITS:
                _rehearse(value, start)
            answer = on_ball(value.ball())
            if answer is not None:
                return answer
            for attempt, bits in enumerate(precisions(start)):
                with working(bits):
                    answer = on_ball(value.ball())
                    if answer is None and attempt == 1 and (fraction := proved_fraction(value)) is not None:
                        answer = on_fraction(fraction) if on_fraction else on_ball(arb(fraction))
                if answer is not None:
                    return answer
            cause = Undecided(_TIE, reason=Reason.PRECISION)
        except Undecided as error:
            cause = error
        except TimeUp as stop:
            if not block.outermost:
                raise
            cause = out_of_time()
            cause.has_estimate = stop.has_estimate
        except InputError:
            if value.free_symbols:  # name them all, not just those of the part that failed
                raise free_symbols_error(value) from None
            raise
        raise undecided(value, question, cause, advise=block.outermost) from None


def _rehearse(value: Real, bits: int) -> None:
    """Nothing interrupts flint, so the costs at fewer bits must foretell that the next step fits in the time left."""
    cost = math.inf
    for share in (64, 16, 4):
        started = time.thread_time()
        with working(bits // share):
            value.ball()
        before, cost = cost, max(time.thread_time() - started, 1e-6)
        afford(cost * min(max(cost / before, 4), 32))


def reason_for(error: Undecided) -> str:
    """Why a question stayed open, for an error that words it anew. A failed witness is raised again as it is."""
    if isinstance(error, WitnessFailed):
        raise error
    return error.obstacle


def undecided(value: Real, question: str, cause: Undecided, advise: bool = False) -> Undecided:
    """The error for a question left open, with the best enclosure that a short extra try gives.

    `advise` says that the caller holds this very Value, and so can ask for its estimate.
    """
    obstacle = reason_for(cause)
    with working():
        ball = _best_known(value, time.monotonic() + min(1, current_budget().seconds / 10))
        bounds = mpf_bounds(ball)
    known = ""
    with suppress(Undecided), at_most(1, afresh=True):
        if ball.is_finite():
            low, high = _written_bound(ball.lower(), "floor"), _written_bound(ball.upper(), "ceiling")
            known = f" It lies between {low} and {high}."
    advice = " estimate() gives an unproved value." if advise and cause.has_estimate else ""
    summary = f"cannot decide {question}: {obstacle}"
    error = Undecided(f"{summary}.{known}{advice}", bounds, reason=cause.reason, obstacle=obstacle, summary=summary)
    error.has_estimate = cause.has_estimate
    return error


def _written_bound(point: arb, mode: Mode) -> str:
    """An end of an enclosure, rounded outwards."""
    with working(128 + magnitude(point).bit_length()):
        rounded = figures_of_ball(point, _BOUND_FIGURES, mode, 10)
        rounded = rounded or figures_of_fraction(dyadic(point), _BOUND_FIGURES, mode, 10)
    if rounded is None:
        raise Undecided("a bound could not be rounded")
    return written_figures(rounded, _BOUND_FIGURES)


def _best_known(value: Real, until: float) -> arb:
    if value._bits:
        return value._ball
    with suppress(Undecided), at_most(until - time.monotonic(), afresh=True, bits=24):
        return value.ball()
    with suppress(Undecided, InputError), at_most(until - time.monotonic(), afresh=True):
        if (combined := value._combine(lambda part: _best_known(part, until))) is not None:
            return combined
    return UNKNOWN if value._ball is None else value._ball


def estimate(value: Real, digits: int) -> mpmath.mpf:
    """The formula evaluated on unproved stand-ins for the parts that resist proof."""
    guesses: dict[int, arb] = {}

    def guess(part: Real) -> arb:
        if id(part) not in guesses:
            combined = part._combine(guess)
            guesses[id(part)] = part._guess() if combined is None else combined
        return guesses[id(part)]

    start = bits_for(digits) + GUARD_BITS
    with working(start):
        for bits in precisions(start):
            guesses.clear()
            with working(bits):
                ball = guess(value)
            if ball.is_exact() or ball.rel_accuracy_bits() >= start - GUARD_BITS:
                break
        return mpmath.nan if ball.is_nan() else to_mpf(ball.mid())
