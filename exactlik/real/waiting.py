"""Signs of life during long work: a bar for many rows, and the time so far for a proof, which has no share done."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

QUIET_SECONDS = 3
Item = TypeVar("Item")


def is_watched() -> bool:
    """Whether a person sees the messages as they come, in a terminal or a notebook."""
    return sys.stderr is not None and (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel."))


def with_progress(rows: Iterable[Item], count: int | None = None, shown: bool | None = None) -> Iterator[Item]:
    """The rows as they come. Unless `shown` says otherwise, a bar appears after a second if a person would see it."""
    if not (is_watched() if shown is None else shown):
        yield from rows
        return
    from tqdm import tqdm

    yield from tqdm(rows, total=count, unit="row", delay=0 if shown else 1, leave=False)


class WaitingLine:
    """The watcher's thread calls `show`. The working thread calls `clear`, before its caller can print."""

    def __init__(self) -> None:
        self.since = 0.0
        self.line: tqdm | None = None
        self._lock = Lock()

    def show(self, is_working: Callable[[], bool]) -> None:
        seconds = time.monotonic() - self.since
        if seconds < QUIET_SECONDS or not is_watched():
            return
        from tqdm import tqdm

        with self._lock:
            if is_working():
                if self.line is None:
                    self.line = tqdm(bar_format="{desc}", leave=False)
                self.line.set_description_str(f"exactlik: proving, {seconds:.0f} s so far")

    def clear(self) -> None:
        with self._lock:
            if self.line is not None:
                self.line.close()
                self.line = None
