"""Symbolic answers: run a numeric algorithm once for each way its comparisons can fall.

A comparison that free symbols leave open splits the computation into cases, so every
algorithm yields a piecewise formula without being written a second time.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeVar

import sympy
from flint import arb

from ..errors import InputError, Reason, Undecided
from ..limits import MAX_CASES
from . import conditions
from .assumptions import OpenSign, case_in_hand, free_symbols_error, is_splitting, possible_signs, sign_under
from .conditions import Assumptions
from .expressions import from_sympy
from .functions import entry_of
from .precision import spend, working
from .provisos import run_checks
from .region import Region
from .value import Value

Result = TypeVar("Result")


def require_real(value: Value) -> None:
    """Leave out each case in which a symbolic constant divides by zero, is not real, or fails its own check."""
    assumed = case_in_hand.get()
    if assumed is None or not value.free_symbols or value.exact is None:
        return
    run_checks(value)
    waiting, parts = [value.exact], []
    while waiting:
        parts.append(part := waiting.pop())
        waiting += [] if isinstance(part, sympy.Piecewise) else part.args  # whose options hold only here and there
    for part in reversed(parts):
        if isinstance(part, sympy.log):  # its domain has an open end
            if part.free_symbols and sign_under(part.args[0], assumed) <= 0:
                raise InputError(f"{part} is not a real number")
        elif isinstance(part, sympy.Pow) and part.base.free_symbols:
            _require_real_power(part, assumed)
        else:
            _require_in_domain(part, assumed)


def _require_in_domain(call: sympy.Basic, assumed: Assumptions) -> None:
    entry = entry_of(type(call))
    if entry is None or entry.domain is None:
        return
    for end, outside in zip(entry.domain, (-1, 1)):
        if math.isfinite(end) and sign_under(call.args[-1] - sympy.Rational(end), assumed) == outside:
            raise InputError(f"{call} is not real")


def _require_real_power(power: sympy.Pow, assumed: Assumptions) -> None:
    base, exponent = power.args
    if not exponent.is_integer and -1 in possible_signs(base) and sign_under(base, assumed) < 0:
        raise InputError(f"{power} is not real")
    may_divide = -1 in possible_signs(exponent) and 0 in possible_signs(base)
    if may_divide and sign_under(base, assumed) == 0 and sign_under(exponent, assumed) < 0:
        raise InputError("it divides by zero")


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
            token = case_in_hand.set(assumed)
            try:
                result = compute()
                found.append((assumed, result))
            except OpenSign as split:
                waiting += [assumed | {split.args[0]: sign} for sign in possible_signs(split.args[0])]
            except InputError as error:
                errors.append(error)
            except (StopIteration, IndexError, AssertionError) as error:
                if len(assumed) < 2:
                    raise
                # Cases that no numbers meet are run too, and there an interval may have no inside.
                raise Undecided("one case could not be solved, as its conditions may contradict each other") from error
            finally:
                case_in_hand.reset(token)
            if len(found) + len(errors) + len(waiting) > MAX_CASES:
                advice = "give the symbols assumptions such as positive=True"
                raise Undecided(f"the answer has too many cases; {advice}", reason=Reason.SIZE)
    if not found:
        raise errors[0]
    return found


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
        raise free_symbols_error(self)

    def _find_closed_form(self) -> sympy.Expr | None:
        forms = [part.exact for part in self.parts]
        if any(form is None for form in forms):
            return None
        return conditions.piecewise(list(zip(self.assumptions, forms)))


def value_by_cases(compute: Callable[[], Value]) -> Value:
    cases = each_case(compute)
    return Cases(cases) if cases[0][0] else cases[0][1]


def scaled_infinity(size: Value) -> Value:
    """A supremum or an integral, with c * oo settled in this case: where c = 0 the function is zero."""
    formula = size.exact if is_splitting() and size.free_symbols else None
    if formula is None or not formula.has(sympy.oo, -sympy.oo):
        return size

    def settled(product: sympy.Expr) -> sympy.Expr:
        rest = sympy.Mul(*[sympy.sign(factor) if factor.is_infinite else factor for factor in product.args])
        return {-1: -sympy.oo, 0: sympy.S.Zero, 1: sympy.oo}[from_sympy(rest).sign()]

    found = formula.replace(lambda part: part.is_Mul and any(factor.is_infinite for factor in part.args), settled)
    return size if found == formula else from_sympy(found)


def region_by_cases(compute: Callable[[], Region]) -> Region:
    """A Region has one shape, so this is the most general case that some numbers meet; `valid_if` states it."""

    def richness(case: tuple[Assumptions, Region]) -> tuple[int, int]:
        ends = {id(end): end for piece in case[1].pieces for end in (piece.low, piece.high)}
        return -list(case[0].values()).count(0), sum(bool(end.free_symbols) for end in ends.values())

    possible = [case for case in each_case(compute) if conditions.condition(case[0]) is not sympy.false]
    ranked = sorted(possible, key=richness, reverse=True)
    general = [case for case in ranked if richness(case)[0] == richness(ranked[0])[0]]
    met = (case for case in general if len(general) > 1 and conditions.seems_possible(case[0]))
    assumed, region = next(met, ranked[0])
    return region.provided(conditions.condition(assumed)) if assumed else region
