"""Level sets, and their images under a function of the variables (profile sets)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from sympy import Symbol

from ...errors import Undecided
from ...expr.algebra import (
    evaluate,
    has_value,
    is_infinite_constant,
    substitute,
    times,
)
from ...expr.domain import Requirement, possible_signs, provided, requirements
from ...expr.nodes import (
    ZERO_NODE,
    Const,
    Node,
    Undefined,
    Var,
    call,
    factors,
    is_zero,
    product,
)
from ...real import INFINITY, MINUS_INFINITY, Piece, Region, Value, compare
from ...real.box import Ranges
from ..closed_profiles import ClosedProfile, in_order_of_use
from ..decompose.cylindrical import decompose, without_logs
from ..decompose.envelopes import envelopes, holes_in, unmarked_holes
from ..decompose.subproblems import fibres, held_variables, independent_factors, lone_variable, slabs
from ..maximise.brief import briefly
from ..maximise.concave import bounded_by_concavity
from ..maximise.supremum import maximise
from ..misfits import is_misfit_positive
from ..ranges import ends_of, open_interval, without
from ..univariate.branches import front_tests, resolve
from ..univariate.piecewise import as_piecewise
from ..univariate.smooth import passes
from ..univariate.zeros import landmarks, zeros
from .coordinates import T, as_coordinate, as_function_of, composition
from .images import image, image_of_sum, is_separable
from .tangency import Profile

_LINE = open_interval(MINUS_INFINITY, INFINITY)


def level_set(f: Node, x: Symbol, piece: Piece, level: Value, strict: bool) -> list[Piece]:
    """Where f > level in one variable, or f >= level if not strict."""
    if not piece.is_point:
        return as_piecewise(f, x, piece.low, piece.high).above(piece, level, strict)
    with suppress(Undefined):  # such a point is not in the space
        return [piece] if passes(compare(evaluate(f, {x: piece.low}), level), strict) else []
    return []


def profile_set(f: Node, ranges: Ranges, level: Value, strict: bool, g: Node) -> Region:
    """The values of g on the set where f is above the level."""
    held = held_variables(ranges)
    ranges = without(ranges, *held)
    try:
        f, g = _substituted(f, g, {x: Const(at) for x, at in held.items()}, ranges)
    except Undefined:
        return Region()
    if is_zero(f):
        return Region()
    scale, parts, _ = independent_factors(f, ranges)
    near = product(part.f for part in parts if part.f.variables & g.variables)
    linked = {x: piece for x, piece in ranges.items() if x in near.variables | g.variables}
    # The factors that g does not touch stand at their best.
    far = product([Const(scale), *[part.f for part in parts if not part.f.variables & g.variables]])
    best = maximise(far, without(ranges, *linked))
    if type(g) is Const and (order := compare(best.value, level)):
        return Region([Piece(g.value, g.value)] if order > 0 else [])
    if far.variables and not strict:
        strict = not any(best.maximisers())
    if type(g) is Const:
        return Region([] if strict else [Piece(g.value, g.value)])
    if best.value.sign() == 0:
        return Region()
    if far.variables or far.has_symbols:
        return _linked(near, linked, level / best.value, strict or best.value.is_infinite(), g)
    # A face that is reached by two routes then has one equation, so that its ends tie.
    return _linked(near * far, linked, level, strict, g)


def _linked(f: Node, ranges: Ranges, level: Value, strict: bool, g: Node) -> Region:
    """The profile set, where every factor of f shares a variable with g."""

    def over(parts: Iterable[tuple[Node, Ranges, Node]]) -> Region:
        return Region.union(p for f, ranges, g in parts for p in profile_set(f, ranges, level, strict, g).pieces)

    def composed(outer: Node, t: Symbol, inner: Node) -> Region:
        return image(outer, t, list(over([(f, ranges, inner)]).pieces))

    if len(ranges) == 1:
        ((x, piece),) = ranges.items()
        return image(g, x, level_set(f, x, piece, level, strict))
    if len(g.variables) == 1 and type(g) is not Var:
        (x,) = g.variables
        return composed(g, x, Var(x))
    if (lone := lone_variable(f)) is not None:
        return over((*slab, g) for slab in _slabs_with_holes(f, ranges, lone))
    if (parts := composition(g)) is not None:
        return composed(parts[0], T, parts[1])
    if g.has_branches:
        return over((part, ranges, h) for part, h in _by_first_test(f, g))
    for profile in in_order_of_use(f, ranges):
        if profile.y not in g.variables and (peak := _at_peak(f, profile, ranges[profile.y], level)) is not None:
            return over([(peak, profile.others, g)])
    if (raised := without_logs(g)) is not None:
        f = _with_holes(f, unmarked_holes(g, ranges), requirements(call("log", raised), ranges), ranges)
        return composed(call("log", Var(T)), T, raised)
    if (region := _by_algebra(f, ranges, level, strict, g)) is not None:
        return region
    if f.has_branches and len(ranges) == 2:
        return over(_straightened_cells(f, ranges, g))
    if parts_between := _between_lines_of_holes(f, ranges, g):
        return over((f, part, g) for part in parts_between)
    searched = Profile(f, bounded_by_concavity(f, ranges, level), level, strict, g, profile_set)
    return briefly(Profile.region, len(ranges), searched)


def _substituted(f: Node, g: Node, replacements: dict[Symbol, Node], ranges: Ranges) -> tuple[Node, Node]:
    """f and g on a fibre or a cell, whose ranges are given. f is zero at any hole of either that cancels there."""
    if is_zero(moved := substitute(f, replacements)):  # g need then have no value
        return moved, g
    there = substitute(g, replacements)
    holes = unmarked_holes(f, {}) + unmarked_holes(g, {}) if replacements and ranges else []
    holes = [hole._replace(test=substitute(hole.test, replacements)) for hole in holes]
    return _with_holes(moved, holes, unmarked_holes(there, ranges), ranges), there


def _with_holes(f: Node, holes: list[Requirement], shown: list[Requirement], ranges: Ranges) -> Node:
    """f, made zero at the holes if one has cancelled. A set may touch its end at just such a point, or lose a fibre."""

    def vanishing(needed: list[Requirement]) -> set[Node]:
        return {base for each in needed for base, n in factors(each.test)[1].items() if not n < 0}

    holes = [hole for hole in holes if not hole.is_met_on(ranges)]
    lost = vanishing(holes) - vanishing(shown + unmarked_holes(f, ranges)) if holes else set()
    return times(f, provided(holes)) if any(0 in possible_signs(base, ranges) for base in lost) else f


def _slabs_with_holes(f: Node, ranges: Ranges, x: Symbol) -> Iterator[tuple[Node, Ranges]]:
    """At a cut a slab's formula has x put in, so a hole may have cancelled."""
    for part, box in slabs(f, ranges, x, keep_continuous_ends=True):
        yield f if box[x].is_point and not is_zero(part) and unmarked_holes(f, box) else part, box


def _between_lines_of_holes(f: Node, ranges: Ranges, g: Node) -> list[Ranges]:
    """The ranges cut at a hole in one variable, across which f or g may jump. A chart or a face can leave one."""
    for test, _ in holes_in(f, ranges) + holes_in(g, ranges):
        if len(test.variables) == 1 and not (test.has_branches or is_misfit_positive(test, ranges)):
            (x,) = test.variables
            if cuts := Region.union(Piece(at, at) for at in zeros(test, x, *ends_of(ranges[x]))):
                return [ranges | {x: piece} for piece in (Region([ranges[x]]) - cuts).pieces]
    return []


def _at_peak(f: Node, profile: ClosedProfile, piece: Piece, level: Value) -> Node | None:
    """The profile, if f passes the level on just those fibres where it does."""
    if not (profile.has_whole_fibres(f, piece) and (profile.covered or _is_covered_above(profile, piece, level))):
        return None
    holes = [hole for hole in unmarked_holes(f, profile.others) if profile.y not in hole.test.variables]
    return _with_holes(profile.maximum, holes, [], profile.others)


def _is_covered_above(profile: ClosedProfile, piece: Piece, level: Value) -> bool:
    """Whether the peak lies inside its range wherever the profile reaches the level. Elsewhere f misses it too."""
    if len(profile.position.variables) == 1:
        with suppress(Undecided):
            no_peak = provided(requirements(profile.position, profile.others), ZERO_NODE, profile.maximum)
            if not is_zero(no_peak) and maximise(no_peak, profile.others).value >= level:
                return False
            peaks = profile_set(profile.maximum, profile.others, level, False, profile.position)
            return not (peaks - Region([open_interval(*ends_of(piece))])).pieces
    return False


def _by_first_test(f: Node, g: Node) -> Iterator[tuple[Node, Node]]:
    """f kept to each sign of one test in g, and g there."""
    test = front_tests(g)[0]
    needed = requirements(test, {})
    for sign in (-1, 0, 1):
        with suppress(Undefined):
            there = resolve(g, {test: sign}.get)
            yield f * provided([*needed, Requirement(test, frozenset((sign,)))]), there


def _by_algebra(f: Node, ranges: Ranges, level: Value, strict: bool, g: Node) -> Region | None:
    """The profile set without a search; None if algebra does not find it."""
    if is_separable(g) and (along := as_function_of(f, g)) is not None:  # the contours of f and g coincide
        return Region.union(p for piece in image_of_sum(g, ranges) for p in level_set(along, T, piece, level, strict))
    if len(ranges) != 2:
        return None
    if type(g) is Var:
        return _by_envelopes(f, ranges, level, strict, g.symbol)
    with suppress(Undecided, Undefined):
        return _by_coordinate(f, ranges, level, strict, g)
    return None


def _by_coordinate(f: Node, ranges: Ranges, level: Value, strict: bool, g: Node) -> Region | None:
    """In two variables, with g in place of one of them."""
    if (coordinate := as_coordinate(f, ranges, g)) is None:
        return None
    x, moved, needed, determinant = coordinate
    if (region := _by_envelopes(provided(needed, moved), {T: _LINE, x: ranges[x]}, level, strict, T)) is None:
        return None
    # Where the determinant vanishes g does not depend on y, so it is no coordinate there.
    for fibre in fibres(f, ranges, x, landmarks(determinant, x, *ends_of(ranges[x]))):
        at = {x: fibre.ranges[x].low}
        if not has_value(determinant, at) or evaluate(determinant, at).sign() == 0:
            region |= profile_set(*fibre, level, strict, g)
    return region


def _by_envelopes(f: Node, ranges: Ranges, level: Value, strict: bool, x: Symbol) -> Region | None:
    """The x at which f passes the level for some y; None if algebra cannot find the cells' envelopes."""
    (y,) = ranges.keys() - {x}
    with suppress(Undecided):
        plane, found = envelopes(decompose(f, ranges), f, ranges, y)
        if any(is_infinite_constant(envelope.supremum) for envelope in found):
            return None
        pieces: list[Piece] = []
        for cell, supremum, is_limit in found:
            pieces += level_set(supremum, x, cell.base, level, strict or is_limit)
        for fibre in fibres(f, ranges, x, plane.base_points):
            pieces += profile_set(*fibre, level, strict, Var(x)).pieces
        return Region.union(pieces)
    return None


def _straightened_cells(f: Node, ranges: Ranges, g: Node) -> Iterator[tuple[Node, Ranges, Node]]:
    """f and g on each fibre and straightened cell of a plane that is cut along the kinks and jumps of f."""
    x, y, cells, base_points = decompose(f, ranges)
    yield from ((*fibre, g) for fibre in fibres(f, ranges, x, base_points))
    for cell in cells:
        if not is_zero(cell.f):
            position, _, box = cell.chart()
            with suppress(Undefined):
                moved, there = _substituted(cell.f, g, {y: position}, box)
                yield moved, box, there
