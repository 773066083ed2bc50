"""Branch and bound: the one loop behind every proved search. Each problem brings its own bound and its own cuts.

    search = BranchAndBound(domain, incumbent=incumbent)
    for cell in search:
        if not settled(cell.box):
            search.branch(cell, halves(cell.box), upper_bound(cell.box))

The loop ends only when each point of the domain lies in a box that its body settled, or whose bound
is below a value that is reached elsewhere. For that, the parts of a cell must cover whatever the body
has not settled, and their bound must hold on all of it. The order of the cells affects only the cost.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from flint import arb

from ..real import spend
from ..real.balls import INFINITE
from ..real.interval import Interval

BoxT = TypeVar("BoxT")  # a box, with whatever else the problem keeps about it


class Incumbent:
    """A proved lower bound on a supremum: the best value so far."""

    def __init__(self, value: arb = -INFINITE) -> None:
        self.value = value

    def offer(self, reached: arb) -> None:
        """Takes note of a ball that holds a value, or a limit, of the function."""
        self.value = max(self.value, Interval(reached).low)

    def beats(self, bound: arb) -> bool:
        """True proves that the supremum is not where this upper bound holds. A tie is never ruled out."""
        return bool(bound < self.value)


@dataclass(slots=True)
class SearchNode(Generic[BoxT]):
    box: BoxT
    bound: arb
    depth: int  # the cuts that led to it
    number: int  # how many were made before it


class BranchAndBound(Generic[BoxT]):
    """Hands out the cell with the highest bound. Among equals the oldest goes first, so that none starves.

    With `depth_first` the newest goes first, which keeps few waiting where all must be visited anyway.
    """

    def __init__(self, *boxes: BoxT, incumbent: Incumbent | None = None, depth_first: bool = False) -> None:
        self._incumbent, self._depth_first = incumbent, depth_first
        self._waiting: list[tuple[arb, int, SearchNode[BoxT]]] = []
        self._current: SearchNode[BoxT] | None = None
        self._numbers = itertools.count()
        for box in boxes:
            self.add(box)

    def add(self, box: BoxT, bound: arb = INFINITE, depth: int = 0) -> None:
        cell = SearchNode(box, bound, depth, next(self._numbers))
        heapq.heappush(self._waiting, (bound.neg(exact=True), -cell.number if self._depth_first else cell.number, cell))

    def branch(self, cell: SearchNode[BoxT], parts: Iterable[BoxT], bound: arb = INFINITE) -> None:
        for part in parts:
            self.add(part, bound, cell.depth + 1)

    def __iter__(self) -> Iterator[SearchNode[BoxT]]:
        while self._waiting:
            spend()
            *_, cell = heapq.heappop(self._waiting)
            if self._incumbent is None or not self._incumbent.beats(cell.bound):
                self._current = cell
                yield cell
                self._current = None

    def unsettled(self) -> list[BoxT]:
        """What is left of a search that was interrupted, with the box that was in hand."""
        in_hand = [] if self._current is None else [self._current.box]
        return in_hand + [cell.box for *_, cell in self._waiting]
