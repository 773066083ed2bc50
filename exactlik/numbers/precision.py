"""The one owner of flint's precision, and the work budget.

flint keeps a single precision for the whole process, so every ball operation in
exactlik runs inside `working`, which holds a lock and restores the caller's setting.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import RLock, get_ident
from typing import NamedTuple

from flint import ctx

from ..errors import InputError, Undecided

MAX_DIGITS = 100_000
MAX_EXACT_DIGITS = 500_000
MAX_EXACT_TERMS = 500  # of one sum or product that is not a fraction
MAX_EXACT_BITS = int(MAX_EXACT_DIGITS * math.log2(10))


class Budget(NamedTuple):
    seconds: float = 40.0
    extra_bits: int = 20_000


class OutOfTime(Undecided):
    """The clock ran out, so trying another route is pointless."""


_budget = ContextVar("budget", default=Budget())  # noqa: B039 (a Budget is immutable)
_lock = RLock()
_owner: int | None = None  # the thread that holds the lock
_deadline = math.inf  # that of the owner


@contextmanager
def budget(seconds: float | None = None, extra_bits: int | None = None) -> Iterator[None]:
    """Set how hard each call in the block may try before it raises `Undecided`.

    `seconds` is the time for one answer (default 40). `extra_bits` is the precision
    that may be added to get past cancellation or a near tie (default 20,000).

    >>> with budget(seconds=600):
    ...     pass
    """
    old = _budget.get()
    new = Budget(old.seconds if seconds is None else seconds, extra_bits or old.extra_bits)
    if not all(isinstance(limit, int | float) and limit > 0 for limit in new) or extra_bits == 0:
        raise InputError(f"seconds and extra_bits must be positive numbers, not {seconds!r}, {extra_bits!r}")
    token = _budget.set(new)
    try:
        yield
    finally:
        _budget.reset(token)


def current_budget() -> Budget:
    return _budget.get()


class working:
    """Run a block at a precision in bits. The outermost block starts the budget's clock."""

    __slots__ = ("bits", "outer_bits", "outermost")

    def __init__(self, bits: int = 64) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        global _deadline, _owner
        # Inner blocks leave the lock alone, so a Ctrl-C inside their bookkeeping is mended by the outermost.
        self.outermost = _owner != get_ident()
        if not self.outermost:
            self.outer_bits, ctx.prec = ctx.prec, self.bits
            return
        owner, seconds = get_ident(), _budget.get().seconds
        try:
            _lock.acquire()
            _deadline = time.monotonic() + seconds
        except KeyboardInterrupt:
            with suppress(RuntimeError):  # it may have come before the lock was won
                _lock.release()
            raise
        _owner, self.outer_bits, ctx.prec = owner, ctx.prec, self.bits

    def __exit__(self, kind: type | None, error: object, trace: object) -> None:
        global _owner
        ctx.prec = self.outer_bits
        if self.outermost:
            _owner = None
            _lock.release()
            if kind is RecursionError:
                raise Undecided("the formula is nested too deeply to evaluate") from None


def bits() -> int:
    """The precision of the enclosing `working` block."""
    return int(ctx.prec)


def bits_for(digits: int) -> int:
    """The bits that hold this many decimal digits. Refuses a count past the limit."""
    if isinstance(digits, bool) or not hasattr(digits, "__index__") or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"the number of digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")
    return int(digits) * 3322 // 1000 + 1


def spend() -> None:
    """Raise `Undecided` once the time is up. Every long loop calls this."""
    if time.monotonic() > _deadline and _owner == get_ident():
        raise OutOfTime(f"the {_budget.get().seconds:g} s allowed ran out; raise that with budget(seconds=...)")


class at_most(working):
    """Give an attempt a short clock of its own; `afresh` lets it outlast the outer clock."""

    __slots__ = ("afresh", "outer_deadline", "seconds")

    def __init__(self, seconds: float, afresh: bool = False, bits: int = 64) -> None:
        self.seconds, self.afresh, self.bits = seconds, afresh, bits

    def __enter__(self) -> None:
        global _deadline
        working.__enter__(self)
        self.outer_deadline, own = _deadline, time.monotonic() + self.seconds
        if self.afresh or own < _deadline:
            _deadline = own

    def __exit__(self, kind: type | None, error: object, trace: object) -> None:
        global _deadline
        _deadline = self.outer_deadline
        working.__exit__(self, kind, error, trace)
