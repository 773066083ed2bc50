"""The precision loop: raise the precision until a ball settles a question."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import mpmath
from flint import arb, fmpq

from ..errors import InputError, Undecided
from . import expressions
from .balls import UNKNOWN, mpf_bounds, to_mpf
from .precision import at_most, bits_for, current_budget, spend, working
from .value import Value

GUARD_BITS = 16
Answer = TypeVar("Answer")


def precisions(start: int) -> Iterator[int]:
    """Precisions to try in turn, within the budget."""
    yield start
    extra, most = 40, current_budget().extra_bits
    while extra < most:
        spend()
        yield start + extra
        extra *= 3
    yield start + most


def decide(
    value: Value,
    on_ball: Callable[[arb], Answer | None],
    start: int,
    question: str,
    on_fraction: Callable[[fmpq], Answer] | None = None,
) -> Answer:
    """The first answer that an enclosure proves. No ball settles a tie, so that goes to `on_fraction`."""
    with working(start):
        try:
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
            reason = "it may be an exact tie, or need more precision than budget(extra_bits=...) allows"
        except Undecided as error:
            reason = reason_for(error)
        except InputError:
            if value.free_symbols:  # name them all, not just those of the part that failed
                raise expressions.free_symbols_error(value) from None
            raise
        raise undecided(value, question, reason) from None


def proved_fraction(value: Value) -> fmpq | None:
    """The value as a fraction, also where only its closed form shows that it is one."""
    from .arithmetic import Exact
    from .balls import simplest_in
    from .comparison import provably_equal

    if (fraction := value.rational()) is not None:
        return fraction
    guess = simplest_in(value.ball())
    return guess if guess is not None and provably_equal(value, Exact(guess)) else None


def reason_for(error: Undecided) -> str:
    return getattr(error, "reason", str(error))


def undecided(value: Value, question: str, reason: str) -> Undecided:
    """The error for a question left open, with the best enclosure that a short extra try gives."""
    with at_most(min(1, current_budget().seconds / 10), afresh=True):
        ball = _best_known(value)
        bounds = mpf_bounds(ball)
    known = ""
    with suppress(Undecided), at_most(1, afresh=True):
        if ball.is_finite():
            known = f" It lies between {_end(ball.lower(), 'floor')} and {_end(ball.upper(), 'ceiling')}."
    error = Undecided(f"cannot decide {question}: {reason}.{known} estimate() gives an unproved value.", bounds)
    error.reason = reason  # type: ignore[attr-defined]
    return error


def _end(point: arb, mode: Any) -> str:
    from .arithmetic import Exact
    from .formatting import format_value

    mantissa, exponent = point.man_exp()
    return format_value(Exact(mantissa) * Exact(2) ** exponent, ".12g", mode)


def _best_known(value: Value) -> arb:
    if value._bits:
        return value._ball
    with suppress(Undecided), working(24):
        return value.ball()
    with suppress(Undecided, InputError):
        if (combined := value._combine(_best_known)) is not None:
            return combined
    return UNKNOWN if value._ball is None else value._ball


def estimate(value: Value, digits: int) -> Any:
    """The formula evaluated on unproved stand-ins for the parts that resist proof."""
    guesses: dict[int, arb] = {}

    def guess(part: Value) -> arb:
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
