"""A line on the terminal that says how long an answer has taken so far. A proof has no share done to report."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm

QUIET_SECONDS = 3


def is_terminal() -> bool:
    """Whether a person sees the messages as they come."""
    return sys.stderr is not None and sys.stderr.isatty()


class WaitingLine:
    """The watcher's thread calls `show`. The working thread calls `clear`, before its caller can print."""

    def __init__(self) -> None:
        self.since = 0.0
        self.line: tqdm | None = None
        self._lock = Lock()

    def show(self, is_working: Callable[[], bool]) -> None:
        seconds = time.monotonic() - self.since
        if seconds < QUIET_SECONDS or not is_terminal():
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
