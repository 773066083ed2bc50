"""A level that holds an integral in several dimensions or of a long sample, where each further bit is dear."""

from __future__ import annotations

from collections.abc import Hashable

from flint import arb

from ..enclosure.gauss import Quadrature
from ..real import Value, working
from ..real.precision import bits
from ..real.value import Alias
from .pending import Pending

_SPARE_BITS = 96  # about what a search adds to the digits asked for, to cover its own rounding


class _Sparing(Alias):
    """The same number, enclosed without a search's spare bits. A search that does need them raises its precision."""

    def __init__(self, level: Value, cheap_bits: int) -> None:
        self.parts, self.cheap_bits = (level,), cheap_bits

    @property
    def target(self) -> Value:
        return self.parts[0]

    def _enclose(self) -> arb:
        with working(max(min(bits(), self.cheap_bits), bits() - _SPARE_BITS)):
            return self.target.ball()

    def _find_key(self) -> Hashable:
        return self.target.key


def for_search(level: Value) -> Value:
    return _Sparing(level, cheap_bits) if (cheap_bits := _cheap_bits(level)) else level


def _cheap_bits(value: Value) -> int:
    if isinstance(value, Quadrature):
        return value.cheap_bits
    if isinstance(value, Pending):
        return 0 if value.found is None else _cheap_bits(value.found)
    return min(filter(None, map(_cheap_bits, value.parts)), default=0)
