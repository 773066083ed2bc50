"""Symbolic values that mean something for only some values of their symbols."""

from __future__ import annotations

from collections.abc import Callable, Hashable

import sympy

from ..errors import InputError
from .conditions import in_order
from .substitution import Substitution
from .value import Alias, Value


class Checked(Alias):
    """An input whose check depends on its symbols, and so is made in each case of an answer, and again by `subs`.

    `check(value)` raises `InputError` for a value that is ruled out, and must pickle.
    """

    def __init__(self, value: Value, check: Callable[[Value], object]) -> None:
        self.parts, self.check = (value,), check

    @property
    def target(self) -> Value:
        return self.parts[0]

    def _find_key(self) -> Hashable:
        return self.target.key

    def _admit(self, substitution: Substitution) -> Value | None:
        if (number := self.target._substituted(substitution)).free_symbols:
            return Checked(number, self.check)
        self.check(number)
        return None


def run_checks(value: Value) -> None:
    """Make the check of each `Checked` input from which the value is built."""
    for part in value._symbolic_parts():
        if isinstance(part, Checked):
            part.check(part.target)


def in_each_branch(formula: sympy.Expr, change: Callable[[sympy.Expr], sympy.Expr]) -> sympy.Expr:
    """The formula as one `Piecewise` at most, with each of its options changed."""
    folded = sympy.piecewise_fold(formula)
    if not isinstance(folded, sympy.Piecewise):
        return change(formula)
    return in_order([(change(option), when) for option, when in folded.args])


def _unless_zero_or_infinite(size: sympy.Expr) -> sympy.Expr:
    if size.is_infinite or size == 0 or size is sympy.nan:
        return sympy.nan
    may_vanish = size.is_polynomial() and size.is_zero is None  # as a sum over point masses can
    return sympy.Piecewise((size, sympy.Ne(size, 0))) if may_vanish else size


def _check_divisor(size: Value) -> None:
    if not size.free_symbols and (size.is_infinite() or size.sign() == 0):
        raise InputError(f"the result has no value there: it divides by an integral or a supremum of L that is {size}")


class Divisor(Alias):
    """An integral or a supremum, with no value where it is zero or infinite.

    `scale` is the function's constant factor. A quotient cancels it, which would leave no trace of its zeros.
    """

    def __init__(self, size: Value, scale: sympy.Expr) -> None:
        self.parts, self.scale = (size,), scale

    @property
    def target(self) -> Value:
        return self.parts[0]

    def _admit(self, substitution: Substitution) -> Value | None:
        """A numerator that is zero leaves no trace of its divisor in the formula."""
        return Checked(self.target, _check_divisor)._admit(substitution)

    def _find_closed_form(self) -> sympy.Expr | None:
        if (size := self.target.exact) is None:
            return None
        usable = in_each_branch(size, _unless_zero_or_infinite)
        bases = [factor.as_base_exp()[0] for factor in sympy.Mul.make_args(self.scale)]
        return sympy.Piecewise((usable, sympy.And(*[sympy.Ne(base, 0) for base in bases if base.is_zero is None])))


class Given(Alias):
    """A value that is claimed only in the cases where another one has a value."""

    def __init__(self, value: Value, needed: Value) -> None:
        self.parts = (value, needed)

    @property
    def target(self) -> Value:
        return self.parts[0]

    def _find_rational(self) -> None:
        return None

    def _find_closed_form(self) -> sympy.Expr | None:
        formula, needed = (part.exact for part in self.parts)
        if formula is None or needed is None:
            return None
        return in_each_branch(needed, lambda option: sympy.nan if option is sympy.nan else formula)


def given(value: Value, needed: Value) -> Value:
    return Given(value, needed) if needed.free_symbols else value
