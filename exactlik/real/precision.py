"""The one owner of flint's precision, and the work budget.

flint keeps a single precision for the whole process, so every ball operation in
exactlik runs inside `working`, which holds a lock and restores the caller's setting.

A time-out or a failed witness must not be taken for a route that merely failed, so inside `working` each travels
as a `BaseException`, which `except Undecided` lets pass. A time-out becomes an `Undecided` as it leaves the block
whose clock ran out, and a failed witness as it leaves the outermost block.
"""

import math
import numbers
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from threading import Event, RLock, Thread, get_ident
from typing import NamedTuple, Self

from flint import ctx

from ..errors import InputError, Reason, Undecided, WitnessFailed
from ..limits import MAX_BITS, MAX_DIGITS
from .interrupts import interrupt_sympy
from .waiting import WaitingLine

MAX_RADICAND_BITS = 6000  # sympy tests what is under a root for primality, in one call that nothing interrupts
_WATCH_SECONDS = 0.2


class Budget(NamedTuple):
    seconds: float = 40.0
    extra_bits: int = 20_000


class OutOfTime(Undecided):
    """The clock ran out, so trying another route is pointless."""

    reason = Reason.TIME


class TimeUp(BaseException):
    """A time-out on its way to the block that owns the clock."""

    has_estimate = True  # as for `Undecided`


class _Withheld(BaseException):
    """A `WitnessFailed`, its one argument, on its way to the outermost block."""


DEFAULT_BUDGET = Budget()
_budget = ContextVar("budget", default=DEFAULT_BUDGET)
_wanted_bits = ContextVar("wanted_bits", default=0)
_lock = RLock()
_owner: int | None = None  # the thread that holds the lock
_deadline = math.inf  # that of the owner
_callers_bits = 0  # flint's precision before the owner took it
_watcher: Thread | None = None
_wake_watcher = Event()
_waiting = WaitingLine()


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
    if not all(map(_is_positive, new)) or extra_bits == 0:
        raise InputError(f"seconds and extra_bits must be positive numbers, not {seconds!r}, {extra_bits!r}")
    token = _budget.set(Budget(float(new.seconds), math.ceil(min(new.extra_bits, MAX_BITS))))
    try:
        yield
    finally:
        _budget.reset(token)


def _is_positive(limit: object) -> bool:
    is_duration = getattr(getattr(limit, "dtype", None), "kind", "") == "m"  # numpy counts these as integers
    return isinstance(limit, numbers.Real) and not (isinstance(limit, bool) or is_duration) and float(limit) > 0


def short_of_a_tie() -> AbstractContextManager[None]:
    """A budget for a comparison that only tidies an answer, so that a tie does not use up the clock."""
    return budget(extra_bits=min(current_budget().extra_bits, 1000))


def current_budget() -> Budget:
    return _budget.get()


class working:
    """Run a block at a precision in bits. The outermost block starts the budget's clock."""

    __slots__ = ("bits", "outer_bits", "outermost")

    def __init__(self, bits: int = 64) -> None:
        self.bits = bits

    def __enter__(self) -> Self:
        global _callers_bits, _deadline, _owner
        if self.bits > MAX_BITS:
            raise Undecided(f"that needs more than {MAX_BITS} bits of precision", reason=Reason.SIZE)
        # Inner blocks leave the lock alone, so a Ctrl-C inside their bookkeeping is mended by the outermost.
        self.outermost = _owner != get_ident()
        if not self.outermost:
            self.outer_bits, ctx.prec = ctx.prec, self.bits
            return self
        owner, seconds = get_ident(), _budget.get().seconds
        try:
            _lock.acquire()
            if _watcher is None:
                _start_watcher()
            _waiting.since = time.monotonic()
            _deadline, _callers_bits = _waiting.since + seconds, ctx.prec
        except BaseException:
            with suppress(RuntimeError):  # a Ctrl-C may have come before the lock was won
                _lock.release()
            raise
        _owner, self.outer_bits, ctx.prec = owner, ctx.prec, self.bits
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: object) -> None:
        global _owner
        ctx.prec = self.outer_bits
        if self.outermost:
            _owner = None
            _lock.release()
            _waiting.clear()
            if kind is RecursionError:
                raise Undecided("the formula is nested too deeply to evaluate", reason=Reason.SIZE) from None
            if kind is TimeUp:
                raise out_of_time() from None
            if isinstance(error, _Withheld):
                raise error.args[0] from None
        elif kind is WitnessFailed:
            raise _Withheld(error)


def bits() -> int:
    """The precision of the enclosing `working` block."""
    return int(ctx.prec)


@contextmanager
def wanting(accuracy: int) -> Iterator[None]:
    """Say how many of the working bits are needed, so that a quick route that keeps fewer is passed over."""
    token = _wanted_bits.set(accuracy)
    try:
        yield
    finally:
        _wanted_bits.reset(token)


def wanted_bits() -> int:
    return _wanted_bits.get()


def bits_for(digits: int) -> int:
    """The bits that hold this many decimal digits. Refuses a count past the limit."""
    if isinstance(digits, bool) or not hasattr(digits, "__index__") or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"the number of digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")
    return int(digits) * 3322 // 1000 + 1


def spend() -> None:
    """Stop the work once the time is up. Every long loop calls this."""
    if time.monotonic() > _deadline and _owner == get_ident():
        raise TimeUp


def afford(seconds: float) -> None:
    """Stop now, before a flint call that nothing can interrupt, if its estimated cost is more than the time left."""
    if time.monotonic() + seconds > _deadline and _owner == get_ident():
        raise TimeUp


def out_of_time() -> OutOfTime:
    return OutOfTime(f"the {_budget.get().seconds:g} s allowed ran out; raise that with budget(seconds=...)")


class at_most(working):
    """Give an attempt a short clock of its own; `afresh` lets it outlast the outer clock.

    The block raises `OutOfTime` only for its own clock. If the outer one runs out first, the time-out passes through.
    """

    __slots__ = ("afresh", "outer_deadline", "owns_clock", "seconds")

    def __init__(self, seconds: float, afresh: bool = False, bits: int = 64) -> None:
        self.seconds, self.afresh, self.bits = seconds, afresh, bits

    def __enter__(self) -> Self:
        global _deadline
        working.__enter__(self)
        self.outer_deadline, own = _deadline, time.monotonic() + self.seconds
        self.owns_clock = self.afresh or own < _deadline
        if self.owns_clock:
            _deadline = own
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: object) -> None:
        global _deadline
        _deadline = self.outer_deadline
        if kind is TimeUp and self.owns_clock:
            working.__exit__(self, None, None, None)
            raise OutOfTime(f"a step that is allowed {self.seconds:g} s did not finish") from None
        working.__exit__(self, kind, error, trace)


def _overdue_thread() -> int | None:
    return _owner if time.monotonic() > _deadline + _WATCH_SECONDS else None


def _watch() -> None:
    """Do for sympy what `spend` does for our own loops. The thread ends when nothing is being computed."""
    global _watcher
    while True:
        _wake_watcher.wait(_WATCH_SECONDS)
        _wake_watcher.clear()
        if _lock.acquire(blocking=False):
            _watcher = None
            _lock.release()
            return
        interrupt_sympy(_overdue_thread, TimeUp)
        _waiting.show(lambda: _owner is not None)


def _start_watcher() -> None:
    global _watcher
    with suppress(RuntimeError):  # no thread can start while Python exits; `spend` still holds
        watcher = Thread(target=_watch, name="exactlik budget", daemon=True)
        watcher.start()
        _watcher = watcher


def _before_fork() -> None:
    """Python warns of a fork among threads, so an idle watcher ends first."""
    if (watcher := _watcher) is not None and _owner is None:
        _wake_watcher.set()
        watcher.join(_WATCH_SECONDS)


def _after_fork() -> None:
    """Only the forking thread lives on in the child, so what another thread held is given back."""
    global _lock, _owner, _waiting, _wake_watcher, _watcher
    _watcher, _wake_watcher, _waiting = None, Event(), WaitingLine()
    if _owner != get_ident():
        if _owner is not None:
            ctx.prec = _callers_bits
        _lock, _owner = RLock(), None


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
