"""Putting numbers in place of the symbols of a closed form, with every condition in it decided by proof."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import SupportsFloat, TypeAlias

import sympy
from sympy.logic.boolalg import BooleanFunction

from ..errors import InputError
from .base import Real
from .conditions import in_order
from .embedding import embed, for_sympy

Name: TypeAlias = sympy.Symbol | str
Replacement: TypeAlias = SupportsFloat | str
Replaced: TypeAlias = Name | Mapping[Name, Replacement] | Sequence[tuple[Name, Replacement]]
_SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
_ASSUMED = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonpositive": "<=", "nonzero": "!="}
_WHOLE = {"integer": (0, 1), "even": (0, 2), "odd": (1, 2)}  # a remainder and a divisor
_OTHERS = ("prime", "composite", "irrational", "noninteger")  # with no condition to state, these must be known


class Substitution:
    """The arguments of `subs`, in any of sympy's three forms, for a result that has these `symbols`."""

    def __init__(
        self,
        old: Replaced,
        new: Replacement | None,
        symbols: Collection[sympy.Symbol],
        read: Callable[..., Real | None],
    ) -> None:
        self._read = read
        try:
            given = dict(old if new is None else [(old, new)])  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise InputError("subs takes a symbol and its value, or a dict of them") from None
        by_name = {symbol.name: symbol for symbol in symbols}
        self.values: dict[sympy.Basic, Real] = {}
        self.proviso: sympy.Basic = sympy.true  # on the symbols of the replacements
        for key, replacement in given.items():
            if not isinstance(key, sympy.Symbol | str):
                raise InputError(f"subs replaces symbols, not {key!r:.60}")
            if (symbol := by_name.get(str(key))) is None:
                if isinstance(key, sympy.Symbol) and key.is_real:  # its assumptions may be why it dropped out
                    _proviso(key, self.number(replacement, f"the value of {key}"))
                continue
            if isinstance(key, sympy.Symbol) and key not in symbols:
                raise InputError(f"two different symbols are named {key}, as happens when their assumptions differ")
            symbol = key if isinstance(key, sympy.Symbol) else symbol
            self.values[symbol] = self.number(replacement, f"the value of {symbol}")
            self.proviso &= _proviso(symbol, self.values[symbol])
        # sympy would multiply out huge powers and order numbers in floating point, so a whole number is left as typed.
        self.is_complete = self.values.keys() >= set(symbols) and not any(v.free_symbols for v in self.values.values())

    def number(self, given: object, name: str = "the result") -> Real:
        if (value := self._read(given, name)) is None:
            raise InputError(f"{name} must be a number or a sympy expression, not {given!r:.60}")
        return value

    def into(self, form: sympy.Basic) -> sympy.Basic:
        """An expression or a comparison, with the values in it."""
        if form.free_symbols.isdisjoint(self.values):
            return form
        if form in self.values:
            return (embed if self.is_complete else for_sympy)(self.values[form])
        if isinstance(form, sympy.Piecewise):
            return self._case_of(form)
        if hasattr(form, "bound_symbols"):
            return form.subs({x: for_sympy(value) for x, value in self.values.items()}, simultaneous=True)
        parts = [self.into(part) for part in form.args]
        if isinstance(form, sympy.Rel) and not any(part.free_symbols for part in parts):
            left, right = map(self.number, parts)
            return sympy.S(_order(left, right) in _SIGNS[form.rel_op])
        if self.is_complete and isinstance(form, sympy.Expr):
            return form.func(*parts, evaluate=False)
        # Each part is checked, since sympy would lose a pole, as in 1 / gamma(0) = 0.
        with suppress(TypeError, ValueError):  # a Max or a comparison has met a part that is not real
            found = form.func(*parts)
            if not (found.has(sympy.zoo) or found is sympy.nan or (found.is_number and found.has(sympy.I))):
                return found
        raise InputError(f"the result has no value there, since {form} has none")

    def truth(self, condition: sympy.Basic) -> tuple[sympy.Basic, sympy.Basic]:
        """Where a condition holds, and where it is not false. They differ if a comparison in it has no value."""
        if isinstance(condition, sympy.And | sympy.Or):
            parts = []
            for part in sorted(condition.args, key=sympy.count_ops):  # a > 0 decides before log(a) is tried
                parts.append(truth := self.truth(part))
                if truth == (condition.zero, condition.zero):
                    return truth
            return condition.func(*[holds for holds, _ in parts]), condition.func(*[may for _, may in parts])
        if isinstance(condition, BooleanFunction):
            return self.truth(condition.to_nnf(simplify=False))
        try:
            return (found := self.into(condition)), found
        except InputError:
            return sympy.false, sympy.true

    def _case_of(self, form: sympy.Piecewise) -> sympy.Basic:
        """A case with no value must not end the others, while symbols leave open which one holds."""
        cases, failure = [], InputError("the result has no value there: none of its cases holds")
        for formula, condition in form.args:
            holds, may_hold = self.truth(condition)
            if holds is not sympy.false:
                try:
                    cases.append((self.into(formula), holds))
                except InputError as error:
                    failure = error
                    cases.append((sympy.nan, holds))
            if may_hold != holds:
                cases.append((sympy.nan, may_hold))
            if may_hold is sympy.true:
                break
        if all(formula is sympy.nan for formula, _ in cases):
            raise failure
        return cases[0][0] if cases[0][1] is sympy.true else in_order(cases)


def _order(left: Real, right: Real) -> int:
    if left.is_infinite() and right.is_infinite() and left.sign() == right.sign():
        return 0
    return (left - right).sign()


def _proviso(symbol: sympy.Symbol, value: Real) -> sympy.Basic:
    """What must hold for the value to meet the symbol's assumptions, outside which a formula may be wrong."""
    if not value.free_symbols and value.is_infinite():
        raise InputError(f"the value of {symbol} must be finite; take a limit of .exact instead")
    conditions = []
    for name in (name for name in (*_ASSUMED, *_WHOLE, *_OTHERS) if _has(symbol, name)):
        if (holds := _meets(value, name)) is sympy.false:
            raise InputError(f"{symbol} was declared {name}, so it cannot be {value}")
        conditions.append(holds)
    return sympy.And(*conditions)


def _meets(value: Real, assumption: str) -> sympy.Basic:
    if not value.free_symbols and assumption in _ASSUMED:
        return sympy.S(value.sign() in _SIGNS[_ASSUMED[assumption]])
    form = for_sympy(value)
    if not value.free_symbols and (fraction := value.rational()) is not None:
        form = sympy.Rational(int(fraction.p), int(fraction.q))
    known = _has(form, assumption)
    if known is not None or not value.free_symbols or assumption in _OTHERS:
        return sympy.S(bool(known))
    if assumption in _ASSUMED:
        return sympy.Rel(form, 0, _ASSUMED[assumption])
    remainder, divisor = _WHOLE[assumption]
    return sympy.Eq(divisor * sympy.floor(form / divisor) + remainder, form)


def _has(form: sympy.Expr, assumption: str) -> bool | None:
    found: bool | None = getattr(form, f"is_{assumption}")
    return found
