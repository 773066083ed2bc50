"""Jobs that pause between their steps, so that many rows can take each step together.

The code for a whole row is too long for a processor's caches. Taking turns saves about a quarter of the time.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import TypeAlias, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Steps: TypeAlias = Generator[None, None, Outcome]
"""A job that yields between its steps, never inside `working`, and returns its outcome."""

_MOST_TOGETHER = 64
_QUICK_SECONDS = 0.1  # slower rows go one by one, so that a progress bar keeps moving


def finished(job: Steps[Outcome]) -> Outcome:
    return _together([job])[0]


def in_step(job: Callable[[Item], Steps[Outcome]], items: Sequence[Item]) -> Iterator[Outcome]:
    """The outcome for each item, in order."""
    done, size = 0, 1
    while done < len(items):
        started = time.monotonic()
        outcomes = _together([job(item) for item in items[done : done + size]])
        done, size = done + size, min(2 * size, _MOST_TOGETHER) if time.monotonic() - started < _QUICK_SECONDS else 1
        yield from outcomes


def _together(jobs: Sequence[Steps[Outcome]]) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    while len(outcomes) < len(jobs):
        for place, job in enumerate(jobs):
            if place not in outcomes:
                try:
                    next(job)
                except StopIteration as stop:
                    outcomes[place] = stop.value
    return [outcomes[place] for place in range(len(jobs))]
