"""The maximisers of a likelihood, and the values that a function takes on them."""

from __future__ import annotations

from sympy import Symbol

from ..expr.algebra import evaluate, fix, has_value
from ..expr.domain import provided, requirements
from ..expr.nodes import ONE_NODE, Node, Var, is_zero
from ..real import HALF, Piece, Region
from ..spaces.level_sets import image_region
from ..spaces.space import Space

Place = dict[Symbol, Piece]


def merged(places: list[Place]) -> list[Place]:
    """The places, with each flat stretch joined to its ends."""
    joined: list[Place] = []
    for place in places:
        for known in joined:
            differing = [x for x in place if place[x] != known[x]]
            if len(differing) == 1 and len(both := Region.union([place[x := differing[0]], known[x]]).pieces) == 1:
                known[x] = both[0]
                break
        else:
            joined.append(dict(place))
    return merged(joined) if len(joined) < len(places) else joined


def values_on(places: list[Place], g: Node) -> Region:
    """The values of g on these points and boxes. One where g has no value adds nothing."""
    return Region.union(piece for place in places for piece in _values_on(place, g))


def _values_on(place: Place, g: Node) -> tuple[Piece, ...]:
    if type(g) is Var:
        return (place[g.symbol],)
    point = {x: piece.low for x, piece in place.items() if piece.is_point}
    # A step that is zero at the point must not hide that another factor has no value there.
    if not has_value(g, point) or (g.has_branches and is_zero(fix(provided(requirements(g, place)), point))):
        return ()
    if g.variables <= point.keys():
        return (Piece(value := evaluate(g, point), value),)
    # The points are not put into g here, since a hole could then cancel.
    box = Space({x: Region([piece]) for x, piece in place.items() if x in g.variables})
    return image_region(box, ONE_NODE, HALF, False, g, ((ONE_NODE,), (g,))).pieces
