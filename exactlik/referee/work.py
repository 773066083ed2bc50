"""Running one function over many items: in order, with progress, here or on an executor."""

from __future__ import annotations

import gc
import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import TypeAlias

from ..caching import sharing
from ..errors import InputError
from ..limits import MAX_JOBS
from ..real.precision import Budget, budget, current_budget
from ..real.waiting import with_progress
from .steps import Item, Outcome, Steps, in_step

Job: TypeAlias = Callable[[Item], Steps[Outcome]]
_MAX_BATCH = 200
_BETWEEN_COLLECTIONS = 100_000  # new objects


@contextmanager
def rare_collections() -> Iterator[None]:
    """By default Python would search all of sympy and every finished row for cycles, each few thousand rows."""
    youngest, *others = gc.get_threshold()
    gc.set_threshold(youngest and max(youngest, _BETWEEN_COLLECTIONS), *others)
    try:
        yield
    finally:
        gc.set_threshold(youngest, *others)


def _batch(function: Job[Item, Outcome], items: Sequence[Item], allowed: Budget) -> list[Outcome]:
    with budget(*allowed), sharing(), rare_collections():  # a worker does not inherit the caller's context
        return list(in_step(function, items))


def _check_sendable(function: Job[Item, Outcome]) -> None:
    try:
        pickle.dumps(function)
    except (pickle.PicklingError, AttributeError, TypeError):
        raise InputError("other processes need a function defined at the top of a module, not a lambda") from None


@dataclass(frozen=True)
class Runner:
    """Where the work is done. By default a progress bar appears in a terminal after a second."""

    executor: Executor | None = None
    jobs: int = 1
    progress: bool | None = None

    def __post_init__(self) -> None:
        most = MAX_JOBS if self.executor is None else 1
        if not hasattr(self.jobs, "__index__") or not 1 <= self.jobs <= most:
            raise InputError(f"jobs must be from 1 to {MAX_JOBS}, or 1 with an executor, not {self.jobs!r}")
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise InputError(f"executor must be a concurrent.futures executor, not {self.executor!r:.60}")

    def __call__(self, function: Job[Item, Outcome], items: Sequence[Item]) -> list[Outcome]:
        with sharing(), ExitStack() as stack:
            results = in_step(function, items)
            executor = stack.enter_context(_workers(self.jobs)) if self.jobs > 1 else self.executor
            if executor is not None:
                futures = _submitted(executor, function, items)
                if executor is self.executor:  # the caller's workers live on, so they must not be left our work
                    stack.callback(lambda: [future.cancel() for future in futures])
                results = (result for future in futures for result in future.result())
            return list(with_progress(results, len(items), self.progress))

    def holds_for_all(self, test: Callable[[Item], bool], items: Sequence[Item]) -> bool:
        """The first failure ends the work, so it is done here."""
        with sharing():
            return all(with_progress(map(test, items), len(items), self.progress))


@contextmanager
def _workers(count: int) -> Iterator[Executor]:
    """Processes that leave Ctrl-C to this one, which ends them at once on that or on any error."""
    with ProcessPoolExecutor(count, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            _check_started(pool)
            yield pool
        except BaseException:
            for process in list(pool._processes.values()):  # `kill_workers` comes only with Python 3.14
                process.kill()
            raise


def _check_started(pool: Executor) -> None:
    with suppress(ConnectionError, EOFError):  # how a fork server's failure shows
        if pool.submit(int).exception() is None:
            return
    raise InputError(
        "the worker processes could not start. Each imports the main script, "
        'so put the call with jobs= under `if __name__ == "__main__":`'
    )


def _submitted(executor: Executor, function: Job[Item, Outcome], items: Sequence[Item]) -> list[Future[list[Outcome]]]:
    if isinstance(executor, ProcessPoolExecutor):
        _check_sendable(function)
    size = min(_MAX_BATCH, 1 + len(items) // 64)
    batches = (items[start : start + size] for start in range(0, len(items), size))
    return [executor.submit(_batch, function, batch, current_budget()) for batch in batches]
