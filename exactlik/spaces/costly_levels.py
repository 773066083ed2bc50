"""A level that holds an integral in several dimensions, where each further bit is dear."""

from __future__ import annotations

from collections.abc import Hashable

from flint import arb

from ..enclosure.gauss import FIRST_BITS_IN_A_PLANE, Quadrature
from ..real import Value, working
from ..real.precision import bits
from ..real.value import Alias
from .pending import Pending

_SPARE_BITS = 96  # about what a search adds to the digits asked for, to cover its own rounding


class _Sparing(Alias):
    """The same number, enclosed without a search's spare bits. A search that does need them raises its precision."""

    def __init__(self, level: Value) -> None:
        self.parts = (level,)

    @property
    def target(self) -> Value:
        return self.parts[0]

    def _enclose(self) -> arb:
        with working(max(min(bits(), FIRST_BITS_IN_A_PLANE), bits() - _SPARE_BITS)):
            return self.target.ball()

    def _find_key(self) -> Hashable:
        return self.target.key


def for_search(level: Value) -> Value:
    return _Sparing(level) if _is_costly(level) else level


def _is_costly(value: Value) -> bool:
    if isinstance(value, Quadrature):
        return len(value.box) > 1
    if isinstance(value, Pending):
        return value.found is not None and _is_costly(value.found)
    return any(map(_is_costly, value.parts))
