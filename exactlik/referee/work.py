"""Running one function over many items: in order, with progress, here or on an executor."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import ExitStack
from typing import Any

from ..errors import InputError
from ..numbers.precision import Budget, budget, current_budget

MAX_JOBS = 256
_MAX_BATCH = 200


def _batch(function: Callable[[Any], Any], items: Sequence[Any], allowed: Budget) -> list[Any]:
    with budget(*allowed):  # a worker does not inherit the caller's context
        return [function(item) for item in items]


def _check_sendable(function: Callable[[Any], Any]) -> None:
    try:
        pickle.dumps(function)
    except (pickle.PicklingError, AttributeError, TypeError):
        raise InputError("other processes need a function defined at the top of a module, not a lambda") from None


def each(
    function: Callable[[Any], Any],
    items: Sequence[Any],
    executor: Executor | None = None,
    jobs: int = 1,
    progress: bool | None = None,
) -> Iterator[Any]:
    """function(item) for each item. By default a progress bar appears in a terminal after a second."""
    from tqdm import tqdm

    if type(jobs) is not int or not 1 <= jobs <= MAX_JOBS or (executor is not None and jobs > 1):
        raise InputError(f"give an executor, or jobs from 1 to {MAX_JOBS}, not jobs={jobs!r}")
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(f"executor must be a concurrent.futures executor, not {executor!r:.60}")
    if jobs > 1 or isinstance(executor, ProcessPoolExecutor):
        _check_sendable(function)
    with ExitStack() as stack:
        if jobs > 1:
            executor = ProcessPoolExecutor(jobs)
            stack.callback(executor.shutdown, cancel_futures=True)
        results: Iterator[Any] = map(function, items)
        if executor is not None:
            size = min(_MAX_BATCH, 1 + len(items) // 64)
            batches = (items[start : start + size] for start in range(0, len(items), size))
            futures = [executor.submit(_batch, function, batch, current_budget()) for batch in batches]
            stack.callback(lambda: [future.cancel() for future in futures])
            results = (result for future in futures for result in future.result())
        hidden = None if progress is None else not progress
        yield from tqdm(results, total=len(items), unit="row", disable=hidden, delay=0 if progress else 1, leave=False)
