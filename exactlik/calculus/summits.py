"""Suprema together with the places where they are reached."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from sympy import Symbol

from ..numbers import ONE, ZERO, Piece, Value, maximum, product
from ..numbers.arithmetic import is_exactly
from ..numbers.comparison import extremes

Place = dict[Symbol, Piece]  # each variable's point, or the interval on which the function is flat


class Summit:
    value: Value

    def places(self) -> Iterator[tuple[Place, bool]]:
        """Where the value is reached, and whether only as a limit from one side. Ties must be proved."""
        raise NotImplementedError


class Spot(Summit):
    def __init__(self, value: Value, place: Place, is_limit: bool = False) -> None:
        self.value, self.place, self.is_limit = value, place, is_limit

    def places(self) -> Iterator[tuple[Place, bool]]:
        yield self.place, self.is_limit


class Best(Summit):
    """The highest of several summits; zero if there are none."""

    def __init__(self, summits: Sequence[Summit]) -> None:
        self.summits = summits
        values = [summit.value for summit in summits if not is_exactly(summit.value, 0)]
        self.value = maximum(values) if values else ZERO

    def places(self) -> Iterator[tuple[Place, bool]]:
        winners = {id(value) for value in extremes([summit.value for summit in self.summits])}
        for summit in self.summits:
            if id(summit.value) in winners:
                yield from summit.places()


class Joint(Summit):
    """The summit of a product of functions that share no variable."""

    def __init__(self, summits: Sequence[Summit], scale: Value = ONE) -> None:
        self.summits = summits
        values = [scale, *[summit.value for summit in summits]]
        self.value = ZERO if any(is_exactly(value, 0) for value in values) else product(values)

    def places(self) -> Iterator[tuple[Place, bool]]:
        for parts in itertools.product(*[summit.places() for summit in self.summits]):
            yield (
                {x: piece for place, _ in parts for x, piece in place.items()},
                any(limit for _, limit in parts),
            )


def held_at(point: dict[Symbol, Value], is_limit: bool = False) -> Spot:
    """A factor of 1 that records where some variables were held."""
    return Spot(ONE, {x: Piece(value, value) for x, value in point.items()}, is_limit)
