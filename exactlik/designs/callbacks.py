"""Calling a user's function on each outcome, and reading what it returns."""

from __future__ import annotations

import inspect
import itertools
import operator
import time
from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from typing import Any, TypeVar

import sympy

from ..errors import InputError
from ..likelihood.sets import JointSet
from ..real import ONE, ZERO, Piece, Region, Value, as_value, compare
from ..spaces.space import Space
from ..validation import as_function

Outcome = Any  # a tuple is spread over a callback's arguments; anything else is its one argument
Answer = Any  # whatever a user's function returned, before it is read
Callback = Callable[..., Answer]
Item = TypeVar("Item")

QUIET_SECONDS = 2.0
_FRACTIONS = {int, Fraction}
EVERY_POINT, NO_POINT = ~Region(), Region()


def progress(items: Collection[Item], task: str) -> Iterator[Item]:
    """The items, with a bar on stderr once the loop has run for a while. Short loops do not pay for one."""
    left, loud_from = iter(items), time.monotonic() + QUIET_SECONDS
    for done, item in enumerate(left, 1):
        yield item
        if time.monotonic() >= loud_from and done < len(items):
            from tqdm import tqdm

            yield from tqdm(left, desc=task, initial=done, total=len(items), leave=False)


def ask(function: Callback, outcome: Outcome) -> Answer:
    arguments = outcome if isinstance(outcome, tuple) else (outcome,)
    try:
        return function(*arguments)
    except TypeError:
        require_arguments(function, "it", len(arguments))
        raise


def require_arguments(function: Callback, name: str, count: int, what: str = "the outcome") -> None:
    try:
        inspect.signature(function).bind(*range(count))
    except ValueError:  # some built-in functions have no signature
        pass
    except TypeError:
        raise InputError(f"{name} must take {what} as {count} argument{'s' * (count != 1)}") from None


def reader(function: Callback, name: str, read: Callable[[Answer], Item]) -> Callable[[Outcome], Item]:
    """`function` as a map from an outcome to a checked answer. An error names the outcome."""
    as_function(function, name, "the outcome")

    def answer(outcome: Outcome) -> Item:
        try:
            return read(ask(function, outcome))
        except InputError as error:
            raise InputError(f"{name} at the outcome {outcome!r}: {error}") from None

    return answer


def read_truth(answer: Answer) -> bool:
    if answer is True or answer is False:
        return answer
    if type(answer).__name__ in ("bool", "bool_", "BooleanTrue", "BooleanFalse"):  # numpy's and sympy's
        return bool(answer)
    if hasattr(answer, "__index__"):
        return operator.index(answer) != 0
    raise InputError(f"it must return True or False, not {answer!r:.60}")


def read_number(answer: Answer) -> Value:
    if type(answer).__name__ in ("bool", "bool_"):
        return ONE if answer else ZERO
    return _computed(answer, "its value")


def _computed(number: Answer, name: str) -> Value:
    try:
        return as_value(number, name)
    except InputError as error:
        if isinstance(number, float) and number == number:
            raise InputError(f"{error}. Compute with Fraction, or return str() of each float") from None
        if isinstance(number, sympy.Expr) and number.has(sympy.Float):
            raise InputError(
                f"{error}. In a formula write decimals exactly, as in Rational('1.96') / sqrt(n)"
            ) from None
        raise


def read_region(answer: Answer, among_points: bool = False) -> Region:
    """A `Region`, a sympy set, a set of points, or a closed (low, high). `among_points` is for a finite space."""
    if type(answer) is tuple:
        return _closed(answer)
    if isinstance(answer, JointSet):
        raise InputError("it returned a set in several parameters, where one in a single quantity is needed")
    if among_points and isinstance(answer, list):
        if len(answer) == 2:
            raise InputError("a list of two could be an interval or two points; write (low, high) or {a, b}")
        answer = Region.union(Piece(point, point) for point in map(read_number, answer))
    if isinstance(answer, sympy.Set | set | frozenset | range):
        x = sympy.Dummy()
        answer = Space({x: answer}).regions[x] if answer is not sympy.EmptySet and answer else NO_POINT
    if not isinstance(answer, Region):
        return _closed(answer)
    _require_numbers(*itertools.chain(*answer.intervals))
    return answer


def between_fractions(answer: Answer, p: int, q: int) -> bool | None:
    """Whether p / q lies in a closed (low, high) of Python's own fractions. None for any other answer."""
    if type(answer) is not tuple or len(answer) != 2 or not {type(answer[0]), type(answer[1])} <= _FRACTIONS:
        return None
    (a, b), (c, d) = answer[0].as_integer_ratio(), answer[1].as_integer_ratio()
    return a * q <= p * b and p * d <= c * q if a * d <= c * b else None


def as_pair(pair: Answer) -> tuple[Answer, Answer]:
    if isinstance(pair, str | dict) or not hasattr(pair, "__iter__") or len(ends := [*pair]) != 2:
        raise InputError(f"it must return a Region or a closed (low, high), not {pair!r:.60}")
    return ends[0], ends[1]


def read_ends(pair: Answer) -> tuple[Value, Value]:
    low, high = map(_computed, as_pair(pair), ("low", "high"))
    _require_numbers(low, high)
    return low, high


def _closed(pair: Answer) -> Region:
    low, high = read_ends(pair)
    if (order := compare(low, high)) > 0:
        raise InputError(f"low ({low}) is above high ({high}); write Region() for an empty set")
    return Region([Piece(low, high if order else low)])


def _require_numbers(*ends: Value) -> None:
    for end in ends:
        if end.free_symbols:
            raise InputError("the ends of its set must be numbers, but they have free symbols")


def as_event(event: Callback, name: str = "event") -> Callable[[Outcome], bool]:
    return reader(event, name, read_truth)


def as_condition(given: Callback | None) -> Callable[[Outcome], bool] | None:
    return None if given is None else as_event(given, "given")
