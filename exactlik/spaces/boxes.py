"""A function on a space, restated on boxes, which is what the solvers take."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from sympy import Symbol

from ..errors import InputError, Undecided
from ..expr.algebra import independent_parts
from ..expr.nodes import Node, multiply
from ..expr.nodes import product as node_product
from ..real import ONE, Value, spend
from ..real.box import Ranges
from ..solve.sign.nonnegative import check_not_negative
from .holes import without_holes
from .simplex import Chart, tests_in
from .space import Regions, Space, Subset, check_count

Item = TypeVar("Item")


def narrowed(regions: Regions, *limits: Regions) -> Regions:
    for limit in limits:
        if limit:
            regions = {x: region & limit[x] if x in limit else region for x, region in regions.items()}
    return regions


def boxes(regions: Regions, wanted: Iterable[bool] = itertools.repeat(True)) -> Iterator[Ranges]:
    """Each product of pieces, or those that `wanted` picks out."""
    for pieces in itertools.compress(_combinations([region.pieces for region in regions.values()]), wanted):
        spend()
        yield dict(zip(regions, pieces))


def points_of(regions: Regions) -> Iterator[tuple[Value, ...]]:
    """The points of a product of finite sets, in the order of its `boxes`."""
    return _combinations([[piece.low for piece in region.pieces] for region in regions.values()])


def _combinations(axes: Sequence[Sequence[Item]]) -> Iterator[tuple[Item, ...]]:
    check_count(math.prod(map(len, axes)))
    return itertools.product(*axes)


def independent_blocks(f: Node, groups: Sequence[Sequence[Symbol]], regions: Regions) -> list[tuple[Node, set[Symbol]]]:
    """Independent factors of f, none negative, each with its variables and keeping each group together.

    A sum or a supremum over a product of sets is then the product of those of the factors. Where a sign is not
    proved, f stays in one block.
    """
    scale, parts = independent_parts(f)
    blocks: list[tuple[Node, set[Symbol]]] = [(part, set(part.variables)) for part in parts]
    for group in groups:
        touched = [block for block in blocks if block[1] & set(group)]
        merged = node_product(part for part, _ in touched), set(group).union(*[names for _, names in touched])
        blocks = [block for block in blocks if not block[1] & set(group)] + [merged]
    signed = []
    for part, names in blocks[1:]:
        own = {x: region for x, region in regions.items() if x in names}
        if not _never_negative(part, own):
            part, scale = -part, -scale
            if not _never_negative(part, own):
                return [(f, set(regions))]
        signed.append((part, names))
    first, names = multiply([(blocks[0][0], ONE)], scale), blocks[0][1]
    sound = not signed or _never_negative(first, {x: region for x, region in regions.items() if x in names})
    return [(first, names), *signed] if sound else [(f, set(regions))]


def _never_negative(f: Node, regions: Regions) -> bool:
    with suppress(InputError, Undecided):
        check_not_negative(f, regions)
        return True
    return False


def in_chart(space: Space, f: Node, focus: Sequence[Node] = ()) -> tuple[Node, Regions, Chart | None]:
    """f and its ranges, with each simplex made a cube."""
    if not space.simplices:
        return f, space.regions, None
    chart = Chart(space.simplices, [*focus, *tests_in(f)])
    return chart.pull(f), chart.regions(space.regions), chart


def on_boxes(space: Space, f: Node, subset: Subset, of: Node | None = None) -> tuple[Node, Regions, Chart | None]:
    """f on a subset as a function on boxes, extended by zero wherever it or `of` has no value."""
    g, regions = without_holes(space, f, narrowed(space.regions, subset.limits), subset.indicator, of)
    if not space.simplices:
        return g, regions, None
    chart = Chart(space.simplices, [*([of] if of else []), *tests_in(g)])
    return chart.pull(g), chart.regions(regions), chart
