"""That a function is real and not negative on a space."""

from __future__ import annotations

import math
from contextlib import suppress

from sympy import Symbol

from ..errors import InputError, Undecided
from ..expr.algebra import independent_parts, split_indicators
from ..expr.domain import hull, provided, requirements
from ..expr.nodes import NO_VALUE, ZERO_NODE, Node, branch, call
from ..hints import ExpressionLike
from ..real import working
from ..real.cases import each_case
from ..solve.sign.nonnegative import check_not_negative
from .boxes import in_chart
from .space import Space, check_count


def check_on(space: Space, f: Node) -> None:
    """Prove that f is real and not negative, for some values of any symbols. Raises `InputError` or `Undecided`."""
    g, regions, chart = in_chart(space, f)
    for part in independent_parts(g)[1]:  # the check visits every point of a part, so count them first
        check_count(math.prod(len(regions[x].pieces) for x in part.variables))
    with working():
        if f.has_symbols or space.is_symbolic:
            each_case(lambda: check_not_negative(g, regions, chart.point if chart else None))
        else:
            check_not_negative(g, regions, chart.point if chart else None)


def read_gamble(space: Space, given: ExpressionLike, constants: frozenset[Symbol] = frozenset()) -> Node:
    """A function whose mean is wanted. A factor that is zero on a stretch must not hide that another has no value.

    An integral would take the function as zero on that stretch, while a supremum would leave the stretch out.
    """
    if not (g := space.read_function(given, "g", constants)).has_branches:
        return g
    step, rest = split_indicators(g)
    if step.variables and rest.variables:  # where a step of 0 and 1 is zero so is g, also once a constant is added
        g = branch(step, ZERO_NODE, ZERO_NODE, rest)
    with working():
        needed = requirements(g, hull(space.regions))
        if any(-1 not in each.signs for each in needed):
            try:
                check_on(space, call("exp", g))
            except InputError as error:
                raise InputError(f"g is not valid on the space: {error}") from None
        # A test with branches can be zero on a stretch, as a divisor Max(x, 0) is.
        return provided(needed, g, NO_VALUE) if any(each.test.has_branches for each in needed) else g


def check_this_case(space: Space, f: Node) -> None:
    """Drop the case in hand if f is negative in it, so that it shows no formula."""
    if space.is_symbolic and any(p.low >= p.high for r in space.regions.values() for p in r.pieces if not p.is_point):
        raise InputError("each range must have low < high")
    if f.has_symbols or space.is_symbolic:
        with suppress(Undecided):  # f has passed `check_on`, or else the user has vouched for it
            check_not_negative(*in_chart(space, f)[:2])
