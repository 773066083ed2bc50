"""How a workload is described and timed."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Workload:
    """One job, done by exactlik and by each rival on the same input.

    `make(seed)` builds a fresh input, untimed, so that no cache helps. `ours` and each rival take
    that input and return the answer as text (several numbers separated by spaces). The first
    `agree` significant digits of each number must match. `limit` is a target in seconds.
    """

    name: str
    make: Callable
    ours: Callable
    rivals: dict[str, Callable] = field(default_factory=dict)  # "mpmath", "sympy", "flint" or any other name
    agree: int = 25
    limit: float | None = None
    repeats: int = 7


def timed(function, given):
    start = time.perf_counter()
    answer = function(given)
    return time.perf_counter() - start, answer
