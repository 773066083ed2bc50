"""When a typed function takes the concave route. Where this returns None, the general routes follow."""

from __future__ import annotations

import functools
from contextlib import suppress
from typing import TYPE_CHECKING

from sympy import Symbol

from ..caching import remembered
from ..deferred import Deferred
from ..enclosure.column_sum import has_long_sum
from ..errors import Undecided
from ..expr.algebra import independent_parts, log_abs, split_indicators
from ..expr.nodes import Node, Var, call, product
from ..real import ONE, Region, Value
from ..real.box import Ranges
from ..solve.closed_profiles import closed_profiles, without_void_zeros
from ..solve.concave.reading import Coordinates, within
from ..solve.concave.scale_terms import scale_terms
from ..solve.concave.terms import Terms, concave_terms
from ..solve.maximise.concave import log_beta_terms
from ..solve.ranges import without
from ..solve.suprema import Joint, LocalSupremum, Supremum
from ..solve.univariate.branches import resolved_on

if TYPE_CHECKING:
    from ..solve.concave import expressions, factors, scales
else:
    expressions = Deferred("..solve.concave.expressions", __package__)  # it loads numpy
    factors = Deferred("..solve.concave.factors", __package__)
    scales = Deferred("..solve.concave.scales", __package__)


def concave_supremum(f: Node, box: Ranges) -> Supremum | None:
    with suppress(Undecided):
        if (found := _route(f, box)) is not None:
            unused = without(box, *f.variables)
            return Joint([found, LocalSupremum(ONE, unused)]) if unused else found
    return None


def concave_profile_set(f: Node, box: Ranges, level: Value, strict: bool, of: Node) -> Region | None:
    with suppress(Undecided):
        if not level.free_symbols and of.variables <= f.variables and (found := _route(f, box, True)) is not None:
            return found.profile_set(level, strict, of)
    return None


def _route(f: Node, box: Ranges, for_set: bool = False) -> expressions.ModelSupremum | None:
    symbols = tuple(x for x in box if x in f.variables)
    free = {x for x in symbols if not box[x].is_point}
    if f.has_symbols or any(box[x].low.free_symbols or box[x].high.free_symbols for x in symbols):
        return None
    # With a parameter held, the bins of a long sum may be too coarse to give a limit in the other.
    fewest = 1 if len(symbols) > 1 and len(free) == 1 and has_long_sum(f) else 2
    if len(free) < fewest:
        return None
    indicator, smooth = split_indicators(f)
    if smooth.has_branches and not indicator.variables:  # as 0**shape has, in an interval that starts at 0
        box = without_void_zeros(smooth, box)
        smooth = resolved_on(smooth, box)
    linked = max((len(part.variables & free) for part in independent_parts(smooth)[1]), default=0)
    if linked < fewest or smooth.has_branches:
        return None
    smooth = _shared(smooth)
    if (terms := _terms(smooth, symbols)) is None:
        own = {x: box[x] for x in symbols}
        return _with_scale(smooth, own, indicator) or _with_beta(smooth, own, indicator)
    bounded = sum(not (box[x].low.is_infinite() and box[x].high.is_infinite()) for x in free)
    is_long_search = for_set and linked > 3 and bounded > 1  # closed profiles do not remove a bounded variable
    if not is_long_search and _suits_algebra(f, box, terms, linked):
        return None
    indicator = product([indicator, *[within(Var(x), box[x]) for x in symbols]])
    found = expressions.ConcaveSupremum(smooth, terms, symbols, indicator)
    return found if linked > 2 or found.is_plain() else None


def _with_scale(f: Node, box: Ranges, indicator: Node) -> expressions.ModelSupremum | None:
    """In (location / scale, 1 / scale). Normal data alone are left to the closed forms."""
    terms = scale_terms(f, tuple(box), tuple(x for x, piece in box.items() if piece.low >= 0))
    if terms is None or terms.is_algebraic:
        return None
    bounds = [within(Var(x), piece) for x, piece in box.items() if not terms.change.stays_in(x, piece)]
    found = scales.ScaleSupremum(f, terms, product([indicator, *bounds]))
    is_beyond_algebra = has_long_sum(f) and not any(piece.is_point for piece in box.values())
    return found if found.is_plain() or (is_beyond_algebra and found.is_reached()) else None


def _with_beta(f: Node, box: Ranges, indicator: Node) -> expressions.ModelSupremum | None:
    """As for a beta sample with both shapes unknown."""
    log_f = log_abs(f)
    betas = log_beta_terms(log_f)
    if not betas.variables or any(box[x].low < 0 for x in betas.variables):
        return None
    terms = concave_terms(call("exp", log_f - betas), Coordinates.plain(tuple(box)))
    if terms is None or any(term.kind == "log" for term in terms.terms):
        return None
    model = factors.beta_model(f, terms, call("exp", betas), tuple(box))
    shapes = {x for x in betas.variables if box[x].low == 0 and box[x].high.is_infinite()}
    bounds = [within(Var(x), piece) for x, piece in box.items() if x not in shapes]
    found = expressions.ModelSupremum(f, model, product([indicator, *bounds]))
    return found if found.is_plain() else None


@functools.lru_cache(maxsize=16)
def _shared(f: Node) -> Node:
    """One object for a formula that each hypothesis builds anew, to hold what has been learnt about it."""
    return f


@remembered
def _terms(f: Node, symbols: tuple[Symbol, ...]) -> Terms | None:
    return concave_terms(f, Coordinates.plain(symbols))


def _suits_algebra(f: Node, box: Ranges, terms: Terms, linked: int) -> bool:
    """Whether the general routes are quick too, and may find closed forms, as the concave route does not."""
    is_algebraic = all(term.kind in ("log", "square") for term in terms.terms)
    is_saturated = len({form.key for term in terms.terms for form in term.forms[-1:]}) <= linked
    if (linked <= 3 and is_algebraic) or (linked == 2 and is_saturated):
        return True
    if linked > 3 and f.has_branches:
        return False
    return (is_algebraic or linked == 2) and any(profile.covered for profile in closed_profiles(f, box))
