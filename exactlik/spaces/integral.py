"""The integral of a function over part of a space."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterator

from flint import arb
from sympy import Symbol

from ..enclosure.estimate import estimate_integral
from ..errors import InputError
from ..expr.algebra import fix, independent_parts, is_defined, times
from ..expr.domain import hull, requirements
from ..expr.nodes import ONE_NODE, Node, Undefined, is_zero, value_of
from ..expr.pointwise import TableSum, table_of
from ..real import ONE, ZERO, Value, product, spend, total
from ..real.arithmetic import is_exactly
from ..real.box import Ranges
from ..solve.integrate.integral import integrate
from .boxes import boxes, in_chart, independent_blocks, narrowed
from .estimates import Estimate
from .pending import lazily
from .space import Hypothesis, Regions, Space, Subset
from .terms import AtomsByGroup, MeasureTerm, combinations

Route = Callable[[Node, Ranges, Node], Value]  # integrates a function over a box, given the density that is in it


def integral_over(
    space: Space, f: Node, over: Subset | Hypothesis, terms: list[MeasureTerm], symbolic: bool = False
) -> Value:
    """The integral of f >= 0 over a subset. `symbolic` says whether the measure has free symbols."""
    return lazily(_integral, _integral_estimate, symbolic, space, f, over, terms)


def _integral(space: Space, f: Node, subset: Subset, terms: list[MeasureTerm], route: Route = integrate) -> Value:
    f = subset.restrict(f)
    areas = [(term.weight, _term_integral(space, f, subset.limits, term, route)) for term in terms]
    return total([weight * area for weight, area in areas if not is_exactly(weight, 0) and not is_exactly(area, 0)])


def _term_integral(space: Space, f: Node, limits: Regions, term: MeasureTerm, route: Route) -> Value:
    if not term.atoms:
        g, regions, chart = in_chart(space, times(f, term.density))
        g = g if chart is None else g * chart.jacobian
        return total([route(g, box, term.density) for box in boxes(narrowed(regions, term.supports, limits))])
    groups = [*term.atoms, *space.simplices, *[(x,) for x in space.regions]]
    f, areas = times(f, term.density), []
    regions = narrowed(space.regions, term.supports, limits) if len(space.regions) > 1 else space.regions
    for part, names in independent_blocks(f, groups, regions) if len(regions) > 1 else [(f, set(regions))]:
        atoms = {group: masses for group, masses in term.atoms.items() if group[0] in names}
        supports = {x: region for x, region in narrowed(limits | term.supports, limits).items() if x in names}
        rest = space.only(x for x in space.regions if x in names and not any(x in group for group in atoms))
        areas.append(total(_at_atoms(part, atoms, supports, rest, route)))
    return ZERO if any(is_exactly(area, 0) for area in areas) else product(areas)


def _at_atoms(f: Node, atoms: AtomsByGroup, supports: Regions, rest: Space, route: Route) -> Iterator[Value]:
    """Each point's mass, times f there or its integral over the `rest` of the parameters."""
    held, smooth = tuple(x for group in atoms for x in group), MeasureTerm(ONE, ONE_NODE, {}, supports)
    numeric = not rest.regions and not any(v.free_symbols for masses in atoms.values() for at, _ in masses for v in at)
    table = table_of(f, held, math.prod(map(len, atoms.values()))) if numeric else None
    others = combinations(atoms, supports)
    if table:
        balls = table.balls(at for at, _ in others)
        is_plain = [ball > 0 and not mass.free_symbols for ball, (_, mass) in zip(balls, others)]
        if plain := list(itertools.compress(others, is_plain)):
            yield TableSum(table, *zip(*plain))
        others = list(itertools.compress(others, map(operator.not_, is_plain)))
    for values, mass in others:
        spend()
        if not is_exactly(mass, 0) and not is_zero(g := _held(f, dict(zip(held, values)))):
            yield mass * (_term_integral(rest, g, {}, smooth, route) if rest.regions else value_of(g))


def hole_with_mass(space: Space, f: Node, terms: list[MeasureTerm]) -> dict[Symbol, Value] | None:
    """Values of some parameters that have positive mass, and at which f has no value."""
    if f.has_symbols or not (needed := requirements(f, hull(space.regions))):
        return None
    for part in independent_parts(f)[1]:
        if not any(requirement.test.variables <= part.variables for requirement in needed):
            continue
        for term in terms:
            atoms = {group: masses for group, masses in term.atoms.items() if part.variables & set(group)}
            held = tuple(x for group in atoms for x in group)
            table = table_of(part, held, math.prod(map(len, atoms.values())))
            for values, mass in combinations(atoms, term.supports) if atoms else ():
                spend()
                point = dict(zip(held, values))
                if (table and table.ball(values).is_finite()) or any(v.free_symbols for v in (mass, *values)):
                    continue
                if not is_defined(part, point) and mass.sign() and not is_zero(fix(term.density, point)):
                    return point
    return None


def _held(f: Node, point: dict[Symbol, Value]) -> Node:
    try:
        return fix(f, point)
    except Undefined as error:
        raise InputError(f"Q has mass at {point}, where the likelihood or hypothesis is undefined: {error}") from None


def _integral_estimate(space: Space, f: Node, subset: Subset, terms: list[MeasureTerm]) -> arb:
    def route(g: Node, box: Ranges, weight: Node) -> Value:
        return ZERO if any(piece.is_point for piece in box.values()) else Estimate(estimate_integral, g, box)

    return _integral(space, f, subset, terms, route).ball().mid()
