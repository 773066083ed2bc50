"""Symbolic answers: run a numeric algorithm once for each way its comparisons can fall.

A comparison that free symbols leave open splits the computation into cases, so every
algorithm yields a piecewise formula without being written a second time.
"""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

import sympy
from flint import arb

from ..errors import InputError, Undecided
from . import comparison, conditions, expressions
from .conditions import Assumptions
from .precision import spend, working
from .value import Value

if TYPE_CHECKING:
    from .region import Region

MAX_CASES = 400
Result = TypeVar("Result")
_assumed: ContextVar[Assumptions | None] = ContextVar("assumed", default=None)


class _Open(Exception):
    """A sign that the assumptions so far do not settle."""


def is_splitting() -> bool:
    return _assumed.get() is not None


def order_in_this_case(left: Value, right: Value) -> int:
    order = comparison.order_if_known(left, right)
    if order is not None:
        return order
    assumed = _assumed.get()
    if assumed is None:
        raise expressions.free_symbols_error(left - right)
    if left.exact is None or right.exact is None:
        raise Undecided("a comparison with free symbols has no closed form")
    return _sign(left.exact - right.exact, assumed)


def _sign(difference: sympy.Expr, assumed: Assumptions) -> int:
    """The sign under the assumptions, factor by factor so that conditions stay short."""
    if difference.is_zero or difference.is_positive or difference.is_negative:
        return 0 if difference.is_zero else 1 if difference.is_positive else -1
    if difference.is_rational_function() and not (factored := sympy.factor(difference)).is_Add:
        if factored.is_Mul:
            return int(sympy.prod(_sign(factor, assumed) for factor in factored.args))
        if factored.is_Pow:
            return int(_sign(factored.base, assumed) ** abs(factored.exp))
    if difference.could_extract_minus_sign():
        return -_sign(-difference, assumed)
    for known, sign in assumed.items():
        for scale in _scales(difference, known):
            gap, side = difference - scale * known, sign if scale > 0 else -sign
            if gap.is_zero or (side >= 0 and gap.is_positive):
                return side if gap.is_zero else 1
            if side <= 0 and gap.is_negative:
                return -1
    positive = [known * sign for known, sign in assumed.items() if sign]
    terms = sympy.Add.make_args(difference)
    if all(
        term.is_positive or (term.as_coeff_Mul(rational=True)[1] in positive and term.as_coeff_Mul()[0] > 0)
        for term in terms
    ):
        return 1
    raise _Open(difference)


def _scales(difference: sympy.Expr, known: sympy.Expr) -> set[sympy.Expr]:
    """The multiples of `known` worth taking from the difference: those that cancel a term."""
    ours, theirs = difference.as_coefficients_dict(), known.as_coefficients_dict()
    shared = [ours[term] / size for term, size in theirs.items() if term.free_symbols and term in ours]
    return {sympy.S.One, sympy.S.NegativeOne, *[scale for scale in shared if scale.is_Rational]}


def each_case(compute: Callable[[], Result]) -> list[tuple[Assumptions, Result]]:
    """(assumptions, result) for every case. One in which the input is invalid is left out."""
    if is_splitting():
        return [({}, compute())]  # an enclosing call is already splitting
    found: list[tuple[Assumptions, Result]] = []
    waiting: list[Assumptions] = [{}]
    errors = []
    with working():
        while waiting:
            spend()
            assumed = waiting.pop()
            token = _assumed.set(assumed)
            try:
                result = compute()
                found.append((assumed, result))
            except _Open as split:
                waiting += [assumed | {split.args[0]: sign} for sign in _possible_signs(split.args[0])]
            except InputError as error:
                errors.append(error)
            finally:
                _assumed.reset(token)
            if len(found) + len(errors) + len(waiting) > MAX_CASES:
                raise Undecided("the answer has too many cases; give the symbols assumptions such as positive=True")
    if not found:
        raise errors[0]
    return found


def _possible_signs(difference: sympy.Expr) -> list[int]:
    ruled_out = {0: difference.is_zero is False, -1: difference.is_nonnegative, 1: difference.is_nonpositive}
    return [sign for sign, impossible in ruled_out.items() if not impossible]


class Cases(Value):
    """A symbolic Value with a different formula under each condition."""

    method = "found separately in each case"

    def __init__(self, cases: list[tuple[Assumptions, Value]]) -> None:
        self.assumptions = [assumed for assumed, _ in cases]
        self.conditions = list(map(conditions.condition, self.assumptions))
        self.parts = tuple(value for _, value in cases)

    @property
    def free_symbols(self) -> frozenset[sympy.Symbol]:
        return frozenset().union(*[each.free_symbols for each in (*self.conditions, *self.parts)])

    def _enclose(self) -> arb:
        raise expressions.free_symbols_error(self)

    def _find_closed_form(self) -> sympy.Expr | None:
        forms = [part.exact for part in self.parts]
        if any(form is None for form in forms):
            return None
        return conditions.piecewise(list(zip(self.assumptions, forms)))


def value_by_cases(compute: Callable[[], Value]) -> Value:
    cases = each_case(compute)
    return Cases(cases) if cases[0][0] else cases[0][1]


def region_by_cases(compute: Callable[[], Region]) -> Region:
    """A Region has one shape, so this is the case with the most symbolic ends; `valid_if` states it."""

    def richness(case: tuple[Any, Region]) -> int:
        return sum(bool(end.free_symbols) for piece in case[1].pieces if not piece.is_point for end in piece[:2])

    assumed, region = max(each_case(compute), key=richness)
    if assumed:
        region = type(region)(region.pieces, region.label, region.details)
        region.valid_if = conditions.condition(assumed)
    return region
