"""The supremum with one variable maximised out in closed form."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ...errors import Undecided
from ...expr.algebra import evaluate, has_value, is_defined
from ...expr.nodes import Node, Undefined
from ...real import Piece
from ...real.box import Ranges
from ..closed_profiles import ClosedProfile, in_order_of_use
from ..ranges import ends_of
from ..suprema import (
    Candidate,
    Maximise,
    Place,
    Supremum,
    point_in,
)


def by_closed_profile(f: Node, ranges: Ranges, maximise: Maximise) -> Supremum | None:
    """A profile bounds f, so its supremum is that of f if the maximiser there lies within the ranges."""
    for profile in in_order_of_use(f, ranges):
        with suppress(Undecided):
            found = _Profiled(f, profile, ranges[profile.y], maximise(profile.maximum, profile.others))
            if profile.covered or list(found.places()):
                return found
    return None


class _Profiled(Supremum):
    """The supremum `along` a profile, with the places that it gives to the variable that was taken out."""

    def __init__(self, f: Node, profile: ClosedProfile, piece: Piece, along: Supremum) -> None:
        self.f, self.profile, self.piece, self.along, self.value = f, profile, piece, along, along.value

    def places(self) -> Iterator[tuple[Place, bool]]:
        for place, is_limit in self.along.places():
            point = {x: place[x].low for x in self.profile.position.variables}
            if not all(place[x].is_point for x in point):
                if is_limit:
                    continue
                raise Undecided("the maximisers fill a curve, so they cannot be listed")
            with suppress(Undefined):
                if not any(value.is_infinite() for value in point.values()):
                    if not (is_limit or is_defined(self.profile.position, point)) and is_defined(self.f, point):
                        raise Undecided("the profile has no single peak there")
                    peak = evaluate(self.profile.position, point)
                    # The profile can have a value where f has none, and is then a limit too.
                    is_at_rim = not self.profile.covered and peak in ends_of(self.piece)
                    if is_at_rim and (is_limit or not is_defined(self.f, point_in(place) | {self.profile.y: peak})):
                        raise Undecided("the peak may come from outside the range")
                    if self.piece.holds(peak):
                        yield place | {self.profile.y: Piece(peak, peak)}, is_limit

    def candidates(self) -> Iterator[Candidate]:
        for point, value, is_limit in self.along.candidates():
            if not any(at.is_infinite() for at in point.values()) and has_value(self.profile.position, point):
                peak = evaluate(self.profile.position, point)
                inside = self.piece.low.ball() < peak.ball() < self.piece.high.ball()
                yield Candidate(point | {self.profile.y: peak}, value, is_limit or not inside)
