"""Judging one claimed number, and one row of them, against proved values."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from flint import arb

from ..errors import ExactlikError, Undecided
from ..hints import NumberLike
from ..limits import MAX_DIGITS
from ..real import Value, as_value, compare, working
from ..real.balls import is_infinite, magnitude
from ..real.digits import figures_of_ball, written_figures
from ..real.inputs import point_value
from ..real.precision import bits_for
from ..real.proving import decide
from ..real.rounding import to_figures
from ..report.tables import Cell
from ..validation import as_choice, as_probability
from .cells import Style, absent
from .claims import DOUBLE_FIGURES, Claim
from .quantity import Inputs, Quantity
from .steps import Steps

Rounding = Literal["nearest", "outward", "none"]
OK, WRONG, UNDECIDED, INVALID = "ok", "wrong", "undecided", "invalid"
ROUNDED, INACCURATE = "correctly rounded", "neither correctly rounded nor within rtol"
OUT_OF_RANGE = "beyond the range of doubles"
UNDETERMINED = "the data do not determine it"
_BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SPARE_BITS, _GUARD_BITS = 5, 11  # past the digits compared: to measure the error, and for the loss in computing
_LEAST_EXPONENT = -1074  # of a double


class Rules(NamedTuple):
    """What passes. `rounding` is "nearest", "outward" (limits may be rounded outwards too) or "none"."""

    rtol: Value
    rounding: str
    style: Style

    @classmethod
    def read(cls, rtol: NumberLike, rounding: str, digits: int) -> Rules:
        as_choice(rounding, "rounding", get_args(Rounding))
        return cls(as_probability(rtol, "rtol", "["), rounding, Style(digits))


class Check(NamedTuple):
    """One number judged. `digits` is how many of its significant digits are proved correct."""

    column: str
    given: str
    verdict: str
    reason: str
    true: Cell = None
    digits: int | None = None
    ulps: str | None = None
    log_error: float = math.inf  # about log10 of the relative error; it only orders the report


class _Enclosed(NamedTuple):
    """A true value, with a ball that is narrow enough to judge a claim by, and the precision that suits it."""

    truth: Value
    ball: arb
    bits: int


def _enclosed(truth: Value | int, claim: Claim, rules: Rules) -> _Enclosed | ExactlikError:
    goal = bits_for(min(MAX_DIGITS, max(claim.figures, DOUBLE_FIGURES, rules.style.digits))) + _SPARE_BITS
    value, bits = truth if isinstance(truth, Value) else as_value(truth), goal + _GUARD_BITS

    def narrow(ball: arb) -> arb | None:
        return ball if ball.rel_accuracy_bits() >= goal or is_infinite(ball) else None

    try:
        with working(bits):  # so that a failure gives no advice about a Value that the user does not hold
            return _Enclosed(value, decide(value, narrow, bits, "the true value"), bits)
    except ExactlikError as error:
        return error


def _within(truth: Value, said: Value, gap: arb, below: Value, above: Value) -> bool:
    """Whether said - below <= truth <= said + above: from `gap`, which encloses truth - said, or else exactly."""
    least, most = -below.ball(), above.ball()
    if least < gap < most:
        return True
    return not (gap < least or gap > most) and said - below <= truth <= said + above


def _why_it_passes(claim: Claim, said: Value, truth: Value, gap: arb, rules: Rules, side: int) -> str | None:
    """The first rule that is proved to let the number pass. `side` is that of `Result`."""
    is_positive = said.sign() > 0
    if claim.inner is not None and claim.outer is not None and (claim.is_double or rules.rounding != "none"):
        below, above = (claim.inner, claim.outer) if is_positive else (claim.outer, claim.inner)
        if _within(truth, said, gap, below, above):
            return ROUNDED
        if claim.is_rounded and rules.rounding == "outward" and side:
            is_next = said - 2 * below < truth <= said if side > 0 else said <= truth < said + 2 * above
            if is_next:
                return "rounded outwards"
    error, allowed = abs(gap), rules.rtol.ball() * abs(truth.ball())
    if error > allowed:
        return None
    # With rtol < 1, |said - truth| <= rtol |truth| gives both one sign, and solving it for the truth gives this.
    slack = rules.rtol if is_positive else -rules.rtol
    return "within rtol" if error < allowed or said / (1 + slack) <= truth <= said / (1 - slack) else None


def _ulps(error: arb, ball: arb) -> str:
    """The error over the spacing of doubles at the true value: a proved upper bound, to two figures."""
    least = ball.abs_lower()  # the ball may span a power of two, below which doubles lie closer
    unit = max(magnitude(least) - 53, _LEAST_EXPONENT) if not least.is_zero() else _LEAST_EXPONENT
    ulps = (error.abs_upper() * arb((1, -unit))).upper()
    if 100 * ulps < 1:
        return "0.01"
    rounded = figures_of_ball(ulps, 2, "ceiling", 10) or to_figures(point_value(ulps), 2, "ceiling")
    return written_figures(rounded, 2, keep_zeros=True)


def _judged(name: str, claim: Claim, enclosed: _Enclosed, rules: Rules, side: int) -> Check:
    truth, ball, bits = enclosed
    with working(bits):
        true = rules.style.figures(ball) or rules.style.number(truth)
        if (said := claim.value) is None:
            return Check(name, claim.text, WRONG, "not a number" if claim.text else "missing", true, 0)
        if claim.bound:
            is_right = _BOUNDS[claim.bound](truth, said)
            reason = "the bound holds" if is_right else "the bound does not hold"
        elif not ball.is_finite() or said.is_infinite():
            is_right, reason = _judged_infinite(claim, said, truth, ball)
        else:
            return _judged_finite(name, claim, said, truth, ball, true, rules, side)
        if is_right:  # with no error to measure
            return Check(name, claim.text, OK, reason, true, log_error=-math.inf)
        return Check(name, claim.text, WRONG, reason, true, 0)


def _judged_infinite(claim: Claim, said: Value, truth: Value, ball: arb) -> tuple[bool, str]:
    # An infinite double is also what a true value past the largest double rounds to.
    if said == truth or (claim.is_double and said.is_infinite() and float(truth) == float(said)):
        return True, "exact" if is_infinite(ball) else OUT_OF_RANGE
    return False, "overflow" if said.is_infinite() else "the true value is infinite"


def _judged_finite(
    name: str, claim: Claim, said: Value, truth: Value, ball: arb, true: Cell, rules: Rules, side: int
) -> Check:
    """The count of digits comes from an upper bound on the error, so it is never too high."""
    gap = ball - said.ball()
    if gap.is_zero():
        ulps = "0" if claim.is_double else None
        return Check(name, claim.text, OK, "exact", true, claim.figures or DOUBLE_FIGURES, ulps, -math.inf)
    relative = (gap / ball).abs_upper()
    log_error = float((relative.log() / arb.const_log10()).upper()) if relative.is_finite() else math.inf
    log_error = math.nextafter(log_error, math.inf)  # `float` may have rounded it down to a whole number
    digits: int | None = min(claim.figures, math.floor(-log_error)) if log_error < 0 else 0
    verdict, reason = OK, _why_it_passes(claim, said, truth, gap, rules, side)
    if reason is None:
        verdict, reason = WRONG, _why_it_fails(claim, said)
    elif claim.is_double and said.sign() == 0:
        reason, digits, log_error = OUT_OF_RANGE, None, -math.inf
    elif reason == ROUNDED and claim.is_rounded:
        digits = claim.figures
    return Check(
        name, claim.text, verdict, reason, true, digits, _ulps(gap, ball) if claim.is_double else None, log_error
    )


def _why_it_fails(claim: Claim, said: Value) -> str:
    if claim.stands_for_itself:
        return f"{claim.text} is read as exact, and is not within rtol"
    return "underflow" if not claim.is_rounded and said.sign() == 0 else INACCURATE


def _unjudged(name: str, claim: Claim, error: ExactlikError) -> Check:
    return Check(name, claim.text, UNDECIDED if isinstance(error, Undecided) else INVALID, str(error), absent(error))


def _judged_undetermined(name: str, claim: Claim) -> Check:
    """Any value from 0 on is right, and so is none."""
    if claim.value is not None and ">" not in claim.bound and not _BOUNDS[claim.bound or "<="](0, claim.value):
        return Check(name, claim.text, WRONG, "it cannot be negative")
    return Check(name, claim.text, OK, UNDETERMINED, log_error=-math.inf)


def judge(name: str, claim: Claim, truth: Value | int | None, rules: Rules, side: int = 0) -> Check:
    """The verdict on one number. It is proved, or it is "undecided"."""
    return _verdict(name, claim, truth, None if truth is None else _enclosed(truth, claim, rules), rules, side)


def _verdict(
    name: str, claim: Claim, truth: object, enclosed: _Enclosed | ExactlikError | None, rules: Rules, side: int
) -> Check:
    if enclosed is None:
        return _judged_undetermined(name, claim)
    if isinstance(enclosed, ExactlikError):
        return _unjudged(name, claim, enclosed)
    try:
        check = _judged(name, claim, enclosed, rules, side)
    except ExactlikError as error:
        return _unjudged(name, claim, error)
    if not isinstance(truth, int):
        return check
    if check.verdict == OK and not claim.bound and claim.value != truth:  # a sample size is not rounded
        check = check._replace(verdict=WRONG, reason="a whole number must be exact")
    return check._replace(true=truth)


def judge_row(quantity: Quantity, inputs: Inputs, claims: Mapping[str, Claim], rules: Rules) -> Steps[list[Check]]:
    """A verdict for each claimed result, at inputs that have been read."""
    yield
    try:
        truths = quantity.answers(inputs)
    except ExactlikError as error:
        return [_unjudged(name, claim, error) for name, claim in claims.items()]
    yield
    enclosed = {name: _enclosed(x, claim, rules) for name, claim in claims.items() if (x := truths[name]) is not None}
    yield
    checks = [
        _verdict(name, claims[name], truths[name], enclosed.get(name), rules, result.side)
        for result in quantity.results
        if (name := result.name) in claims
    ]
    if _descending(quantity, claims) and (
        all(check.verdict == OK for check in checks) or _crossed(quantity, claims, truths, rules)
    ):
        return [check._replace(verdict=WRONG, reason="the limits are swapped") for check in checks]
    return checks


def _descending(quantity: Quantity, claims: Mapping[str, Claim]) -> bool:
    """Whether the lower limit is said to be above the upper one."""
    if not quantity.is_interval or len(claims) < 2:
        return False
    low, high = claims[quantity.results[0].name], claims[quantity.results[1].name]
    return (
        not (low.bound or high.bound or low.value is None or high.value is None) and compare(low.value, high.value) > 0
    )


def _crossed(
    quantity: Quantity, claims: Mapping[str, Claim], truths: Mapping[str, Value | int | None], rules: Rules
) -> bool:
    """Whether each limit would pass in the other's place."""
    pairs = zip(quantity.results, reversed(quantity.results))
    return all(judge("", claims[a.name], truths[b.name], rules, b.side).verdict == OK for a, b in pairs)
