"""`Real`: what proving, rounding and comparing need to know of a number.

Those algorithms are written against this class, and `Value`, its one direct subclass, calls them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

import sympy
from flint import arb, ctx, fmpq, fmpz

from ..caching import Caching
from ..errors import Reason, Undecided
from .balls import to_sympy
from .precision import working

_UNSET: Any = object()
_STRIDE = 16  # how many steps of a formula pickle may take in one recursion


class Real(Caching):
    """A real number or infinity that finds, and keeps, its enclosure, its fraction and its closed form.

    A subclass supplies `_enclose`, and may add `_find_rational`, `_find_closed_form` and `_equals`. It lists the
    numbers that it is made from in `parts`.
    """

    parts: tuple[Real, ...] = ()
    _is_literal = False  # it is a fraction or an infinity as it stands, with nothing to evaluate

    _ball: arb = None
    _bits = 0
    _rational: Any = _UNSET
    _closed_form: Any = _UNSET
    _key: Hashable = None
    _symbols: frozenset[sympy.Symbol] | None = None
    _height = 0  # the length of the longest chain of parts, once it is counted

    def _enclose(self) -> arb:
        """A ball that contains the number, aiming at the working precision."""
        raise NotImplementedError

    def _find_rational(self) -> fmpq | None:
        return None

    def _find_closed_form(self) -> sympy.Expr | None:
        return None

    def _equals(self, other: Any) -> bool:
        """A proof of equality that only this kind of number knows. False means no proof."""
        return False

    def _find_key(self) -> Hashable:
        return id(self)

    def _guess(self) -> arb:
        """An unproved approximation, for `estimate` only."""
        return self.ball()

    def _combine(self, number_of: Callable[[Real], arb]) -> arb | None:
        """This formula applied to stand-ins for its parts; None if it is not a formula."""
        return None

    def _unnamed(self) -> Real:
        """The number without the names that a derivation gives it."""
        return self

    def ball(self) -> arb:
        """The enclosure at the working precision. Call it inside `working`."""
        bits = ctx.prec
        if self._bits < bits:
            self._ball = self._enclose()
            self._bits = bits
        return self._ball

    def rational(self) -> fmpq | None:
        """The number as a flint fraction, where exact arithmetic shows it to be one."""
        if self._rational is _UNSET:
            with working():
                self._rational = self._find_rational()
        return self._rational

    @property
    def exact(self) -> sympy.Expr | None:
        """The closed form; None where none is known or it would pass the size limit."""
        if self._closed_form is _UNSET:
            with working():
                number = self.rational()
                self._closed_form = self._find_closed_form() if number is None else to_sympy(number)
        return self._closed_form

    @property
    def key(self) -> Hashable:
        """Equal keys mean the same formula, and so the same number."""
        if self._key is None:
            self._key = self._find_key()
        return self._key

    @property
    def free_symbols(self) -> frozenset[sympy.Symbol]:
        """The symbols that must be given values before this has digits."""
        if self._symbols is None:
            try:
                self._symbols = frozenset().union(*[part.free_symbols for part in self.parts])
            except RecursionError:
                raise Undecided("the formula is nested too deeply to evaluate", reason=Reason.SIZE) from None
        return self._symbols

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        for value in from_below(self, lambda part: not part._height):
            value._height = 1 + max((part._height for part in value.parts), default=0)
        # pickle recurses until it meets an object that it has written, so a deep formula is written from below.
        if not _is_stage(self):
            return state
        below = from_below(self, lambda part: part._height >= _STRIDE)[:-1]
        return {"_stages": [*filter(_is_stage, below)], **state}

    # `Value` supplies the rest.

    @staticmethod
    def _literal(number: fmpq | fmpz | int) -> Real:
        raise NotImplementedError

    def is_infinite(self) -> bool:
        raise NotImplementedError

    def sign(self) -> int:
        raise NotImplementedError

    def __sub__(self, other: Any) -> Real:
        raise NotImplementedError

    def __mul__(self, other: Any) -> Real:
        raise NotImplementedError

    def __pow__(self, other: Any) -> Real:
        raise NotImplementedError


def _is_stage(value: Real) -> bool:
    """Whether a step down from it crosses a multiple of the stride, as one does on any long way down."""
    return any(0 < part._height // _STRIDE < value._height // _STRIDE for part in value.parts)


def from_below(root: Real, wanted: Callable[[Real], bool]) -> list[Real]:
    """`root` and the numbers reached from it through wanted parts, each after its own parts. It does not recurse."""
    found, seen, path = [], set(), [(root, iter(root.parts))]
    while path:
        for part in path[-1][1]:
            if wanted(part) and id(part) not in seen:
                seen.add(id(part))
                path.append((part, iter(part.parts)))
                break
        else:
            found.append(path.pop()[0])
    return found
