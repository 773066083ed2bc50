"""Questions of order beyond `compare`: ranges, extremes, sorting, and signs that hold whatever the symbols are."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence

from ..errors import InputError
from .assumptions import order_in_every_case, with_real_symbols
from .order import FIRST_BITS
from .precision import working
from .provisos import Checked
from .value import Exact, Infinity, Value, compare


def order_if_known(left: Value, right: Value) -> int | None:
    """Like `compare`, but with free symbols it uses their assumptions, and is None if those leave it open."""
    return order_in_every_case(left, right) if left.free_symbols or right.free_symbols else compare(left, right)


def is_never_negative(value: Value) -> bool:
    """Whether value >= 0 whatever its symbols are, within their assumptions. It opens no case."""
    if not value.free_symbols:
        return value.sign() >= 0
    return value.exact is not None and bool(with_real_symbols(value.exact).is_nonnegative)


def extremes(values: Sequence[Value], direction: int = 1) -> list[Value]:
    """The largest values (or with direction -1 the smallest), ties included."""
    with working(FIRST_BITS):
        contenders = list(values)
        if len(values) > 2 and not any(value.free_symbols for value in values):
            balls = [value.ball() if direction > 0 else -value.ball() for value in values]
            lower_bound = max((ball.lower() for ball in balls if ball.is_finite()), default=None)
            contenders = [value for value, ball in zip(values, balls) if lower_bound is None or not ball < lower_bound]
        best = contenders[:1]
        for value in contenders[1:]:
            order = compare(value, best[0]) * direction
            best = [value] if order > 0 else [*best, value] if order == 0 else best
    return best


def distinct_sorted(values: Iterable[Value]) -> list[Value]:
    """In increasing order, with equal values merged."""
    ordered = sorted(values, key=functools.cmp_to_key(compare))
    return [value for i, value in enumerate(ordered) if i == 0 or compare(ordered[i - 1], value)]


def require_between(name: str, value: Value, low: int, high: int | None, closed: str = "") -> Value:
    """Check an argument's range. `closed` holds "[" or "]" for each end that is allowed.

    If symbols leave that open, the value that is returned carries the check with it.
    """
    if type(value) is Exact and value.number > low and (high is None or value.number < high):
        return value
    if _check_range(name, low, high, closed, order_if_known, value):
        return value
    return Checked(value, functools.partial(_check_range, name, low, high, closed, compare))


def _check_range(
    name: str, low: int, high: int | None, closed: str, order: Callable[[Value, Value], int | None], value: Value
) -> bool:
    """Raises if the value is shown to be out of range, and says whether it is shown to be in it."""
    above = order(value, Exact(low))
    below = order(Infinity(1) if high is None else Exact(high), value)
    if above == -1 or below == -1 or (above == 0 and "[" not in closed) or (below == 0 and "]" not in closed):
        wanted = f"at least {low}" if "[" in closed else f"greater than {low}"
        wanted += " and finite" if high is None else f" and {'at most' if ']' in closed else 'less than'} {high}"
        raise InputError(f"{name} must be {wanted}, not {value}")
    return above is not None and below is not None
