"""The proved order of two numbers that have no free symbols."""

import time

from flint import arb

from ..errors import Reason, Undecided
from .balls import is_infinite
from .base import Real
from .identities import provably_equal
from .precision import TimeUp, out_of_time, working
from .proving import precisions, undecided

FIRST_BITS = 30
_TIE = "the two may be equal, or closer than budget(extra_bits=...) can separate"
_CHEAP_BITS, _AMPLE_BITS, _QUICK_SECONDS = 400, 3000, 0.005


def order_of_numbers(left: Real, right: Real) -> int:
    """The sign of left - right. Disjoint balls prove an inequality; a tie needs one formula, or exact arithmetic."""
    with working(FIRST_BITS) as block:
        try:
            order = _order_of_balls(left.ball(), right.ball())
            if order is not None:
                return order
            if left.key == right.key:
                return 0
            patience, tried = time.monotonic() + _QUICK_SECONDS, False
            for bits in precisions(FIRST_BITS + 40):
                with working(bits):
                    order = _order_of_balls(left.ball(), right.ball())
                    if order is None:
                        order = _order_of_fractions(left, right)
                    # Closed forms can be costly, so they wait while more bits come cheaply.
                    is_due = bits >= _CHEAP_BITS or time.monotonic() > patience
                    if order is None and not tried and is_due and (bits >= _AMPLE_BITS or _are_finite(left, right)):
                        order, tried = 0 if provably_equal(left, right) else None, True
                if order is not None:
                    return order
            if not tried and provably_equal(left, right):
                return 0
            cause = Undecided(_TIE, reason=Reason.PRECISION)
        except Undecided as error:
            cause = error
        except TimeUp:
            if not block.outermost:
                raise
            cause = out_of_time()
        raise undecided(left - right, "the sign of a difference", cause) from None


def _are_finite(*numbers: Real) -> bool:
    return all(number.ball().is_finite() for number in numbers)


def _order_of_balls(left: arb, right: arb) -> int | None:
    if left < right:
        return -1
    if left > right:
        return 1
    return 0 if left == right or (is_infinite(left) and is_infinite(right)) else None


def _order_of_fractions(left: Real, right: Real) -> int | None:
    if (first := left.rational()) is not None and (second := right.rational()) is not None:
        return 0 if first == second else 1 if first > second else -1
    return None
