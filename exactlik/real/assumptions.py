"""The signs of expressions with free symbols: from the symbols' own assumptions, and from those of the case in hand."""

from __future__ import annotations

import functools
import math
from contextvars import ContextVar

import sympy

from ..errors import ExactlikError, InputError, Undecided
from .base import Real
from .conditions import Assumptions

case_in_hand: ContextVar[Assumptions | None] = ContextVar("case in hand", default=None)


class OpenSign(Exception):
    """The assumptions so far do not settle the sign of its one argument, so `each_case` splits there."""


def is_splitting() -> bool:
    return case_in_hand.get() is not None


@functools.lru_cache(maxsize=1024)
def with_real_symbols(expression: sympy.Expr) -> sympy.Expr:
    """For asking about signs: sympy takes a bare symbol to be complex, but here every symbol is real."""
    bare = [x for x in expression.free_symbols if x.is_real is None]
    return expression.xreplace({x: sympy.Dummy(**x.assumptions0 | {"real": True}) for x in bare})


def free_symbols_error(*values: Real) -> ExactlikError:
    if is_splitting():  # the case is valid, so it must not be dropped as bad input
        return Undecided("one case has no closed form")
    names = ", ".join(sorted(map(str, frozenset().union(*[value.free_symbols for value in values]))))
    return InputError(f"there are no digits while these symbols are free: {names}. Use .exact and substitute")


def order_in_every_case(left: Real, right: Real) -> int | None:
    """The sign of left - right, which has free symbols, if the symbols' own assumptions settle it."""
    for infinity, other, side in ((left, right, 1), (right, left, -1)):
        if infinity._is_literal and infinity.is_infinite():
            form = other.exact
            if form == infinity.exact:
                return 0
            may_be_infinite = form is not None and form.free_symbols and form.has(sympy.oo, -sympy.oo)
            return None if may_be_infinite else side * infinity.sign()
    if left.exact is None or right.exact is None:
        return None
    difference = with_real_symbols(left.exact - right.exact)
    for form in (difference, sympy.together(difference)):
        if form.is_zero or form.is_extended_positive or form.is_extended_negative:
            return 0 if form.is_zero else 1 if form.is_extended_positive else -1
    return None


def order_in_this_case(left: Real, right: Real) -> int:
    """The sign of left - right, which has free symbols, in the case in hand. It may raise `OpenSign`."""
    order = order_in_every_case(left, right)
    if order is not None:
        return order
    assumed = case_in_hand.get()
    if assumed is None:
        raise free_symbols_error(left, right)
    if left.exact is None or right.exact is None:
        raise Undecided("a comparison with free symbols has no closed form")
    return sign_under(left.exact - right.exact, assumed)


def sign_under(difference: sympy.Expr, assumed: Assumptions) -> int:
    """The sign under the assumptions, factor by factor so that conditions stay short."""
    possible = possible_signs(difference)
    if len(possible) == 1:
        return possible[0]
    if (plain := _without_choices(difference, assumed)) != difference:
        return sign_under(plain, assumed)
    if (gap := _gap_of_exponents(difference)) is not None:
        return sign_under(gap, assumed)
    if (rest := _without_positive_factors(difference)) is not None:
        return sign_under(rest, assumed)
    factored = sympy.factor(difference) if difference.is_rational_function() else difference
    if factored.is_Mul:
        return math.prod(sign_under(factor, assumed) for factor in factored.args)
    if factored.is_Pow and factored.exp.is_Rational:
        return _sign_of_power(sign_under(factored.base, assumed), factored.exp)
    if factored.is_Pow and sign_under(factored.base, assumed) > 0:
        return 1
    if isinstance(difference, sympy.log):
        return sign_under(difference.args[0] - 1, assumed)
    if difference.could_extract_minus_sign():
        return -sign_under(-difference, assumed)
    return _sign_from_assumed(difference, assumed)


def _without_positive_factors(difference: sympy.Expr) -> sympy.Expr | None:
    """A sum divided by the positive factors that all its terms have, so that c - c/k > 0 reads k > 1."""
    terms = [sympy.Mul.make_args(term) for term in sympy.Add.make_args(difference)]
    shared = [part for part in terms[0] if all(term.count(part) == 1 for term in terms) and possible_signs(part) == [1]]
    if len(terms) == 1 or not shared:
        return None
    return sympy.Add(*[sympy.Mul(*[part for part in term if part not in shared]) for term in terms])


def _sign_from_assumed(difference: sympy.Expr, assumed: Assumptions) -> int:
    """The sign of a sum whose parts agree in sign: multiples of assumed differences, and terms of known sign."""
    for known, sign in assumed.items():
        for scale in _scales(difference, known):
            # difference = gap + scale * known, and the last term has the sign `side`.
            gaps, side = possible_signs(difference - scale * known), sign if scale > 0 else -sign
            if gaps == [0] or (side and -side not in gaps):
                return side
            if not side and len(gaps) == 1:
                return gaps[0]
    positive = [known * sign for known, sign in assumed.items() if sign]
    terms = [term.as_coeff_Mul(rational=True) for term in sympy.Add.make_args(difference)]
    if all(possible_signs(size * term) == [1] or (term in positive and size > 0) for size, term in terms):
        return 1
    raise OpenSign(difference)


def _without_choices(expression: sympy.Expr, assumed: Assumptions) -> sympy.Expr:
    """With each Max, Min and Abs replaced by what it is in this case, so that no condition hides an impossible one."""
    if isinstance(expression, sympy.Piecewise) or not expression.has(sympy.Max, sympy.Min, sympy.Abs):
        return expression
    parts = [_without_choices(part, assumed) for part in expression.args]
    if isinstance(expression, sympy.Abs):
        return parts[0] * sign_under(parts[0], assumed)
    if isinstance(expression, sympy.Max | sympy.Min):
        direction = 1 if isinstance(expression, sympy.Max) else -1
        return functools.reduce(
            lambda best, part: part if sign_under(part - best, assumed) == direction else best, parts
        )
    return expression if tuple(parts) == expression.args else expression.func(*parts)


def _gap_of_exponents(difference: sympy.Expr) -> sympy.Expr | None:
    """u - v for c*exp(u) - c*exp(v) with c > 0, which has the same sign. A bare c is c*exp(0)."""
    terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(difference)]
    if len(terms) != 2 or terms[0][0] != -terms[1][0]:
        return None
    powers = [(size, *part.as_base_exp()) for size, rest in terms if rest != 1 for part in sympy.Mul.make_args(rest)]
    if any(base is not sympy.E for _, base, _ in powers):
        return None
    return sympy.Add(*[sympy.sign(size) * exponent for size, _, exponent in powers])


def _sign_of_power(sign: int, exponent: sympy.Rational) -> int:
    if sign == 0 and exponent < 0:
        raise InputError("it divides by zero")
    if sign < 0 and not exponent.is_Integer:
        raise InputError("it takes a fractional power of a negative number, which is not real")
    return sign if exponent.p % 2 else abs(sign)


def _scales(difference: sympy.Expr, known: sympy.Expr) -> set[sympy.Expr]:
    """The multiples of `known` worth taking from the difference: those that cancel a term."""
    ours, theirs = difference.as_coefficients_dict(), known.as_coefficients_dict()
    shared = [ours[term] / size for term, size in theirs.items() if term.free_symbols and term in ours]
    return {sympy.S.One, sympy.S.NegativeOne, *[scale for scale in shared if scale.is_Rational]}


def possible_signs(difference: sympy.Expr) -> list[int]:
    real = with_real_symbols(difference)
    ruled_out = {0: real.is_zero is False, -1: real.is_extended_nonnegative, 1: real.is_extended_nonpositive}
    return [sign for sign, impossible in ruled_out.items() if not impossible]
