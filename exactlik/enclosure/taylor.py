"""Bounds on one smooth function over real boxes, complex boxes and neighbourhoods of an end."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

from flint import acb, arb
from sympy import Symbol

from ..expr.algebra import derivative, log_abs
from ..expr.nodes import (
    Call,
    Const,
    Node,
    Sum,
    combine,
    exponent_of,
    factors,
    is_composite,
    multiply,
    summands,
)
from ..expr.program import BALLS, BOXES, INTERVALS, Program, divisors, hidden_divisors, may_kink, program
from ..real import ONE, Value
from ..real.arithmetic import as_integer, is_exactly
from ..real.balls import INFINITE
from ..real.box import Box
from ..real.interval import Interval
from .asymptotic import Expansion, Neighbourhood
from .saturated import Saturated, saturated

_CLOSE_ENOUGH = 20  # a bound within this factor of the central value is not worth refining


class TaylorForm(NamedTuple):
    """Enclosures over one box: of f, and of the first and second derivatives of the objective."""

    bounds: Interval
    gradient: list[Interval]
    hessian: list[Interval]  # row by row

    @property
    def is_monotone(self) -> bool:
        """True proves that a partial derivative keeps its sign, so that no point of the box is stationary."""
        return any(partial.sign for partial in self.gradient)


class RangeEnclosure:
    """A function f without branches. Bounds are on |f| unless f is a plain sum.

    Searches maximise the `objective`: log|f| for a product, where large exponents are mere
    coefficients, and f itself otherwise.
    """

    def __init__(self, f: Node, variables: tuple[Symbol, ...]) -> None:
        self.f, self.variables = f, variables
        self.scale, self.powers = factors(f)
        lone = next(iter(self.powers)) if len(self.powers) == 1 else None
        plain = lone is not None and is_exactly(self.powers[lone], 1) and exponent_of(lone) is None
        self.logarithmic = not (plain and (type(lone) is Sum or type(lone) is Call))
        self.values = program((f,), variables)

    @functools.cached_property
    def objective(self) -> Node:
        return log_abs(self.f) if self.logarithmic else self.f

    @functools.cached_property
    def gradient(self) -> tuple[Node, ...]:
        return tuple(derivative(self.objective, x) for x in self.variables)

    @functools.cached_property
    def objective_program(self) -> Program:
        return program((self.objective,), self.variables)

    @functools.cached_property
    def tangents(self) -> Program:
        return program((self.objective, *self.gradient), self.variables)

    @functools.cached_property
    def hessians(self) -> Program:
        """The Hessian of the objective, row by row."""
        order = list(enumerate(self.variables))
        rows = [derivative(self.gradient[min(i, j)], self.variables[max(i, j)]) for i, _ in order for j, _ in order]
        return program(tuple(rows), self.variables)

    def from_objective(self, objective: Interval) -> Interval:
        return objective.exp() if self.logarithmic else objective

    def rough(self, box: Box) -> Interval:
        """Bounds from one pass of interval arithmetic, and from expansions where that is not finite."""
        intervals = [edge.interval() for edge in box]
        objective = self.objective_program.intervals(intervals)[0]
        if self._saturated is not None:
            objective &= Interval(-INFINITE, self._saturated.highest(intervals))
        bounds = self.from_objective(objective)
        if objective.is_bounded:
            return bounds
        if self.logarithmic and not bounds.is_bounded:
            bounds &= abs(self.values.run(INTERVALS, *intervals)[0])
        if bounds.is_bounded and all(interval.is_bounded for interval in intervals):
            return bounds
        for sums in self._groupings:
            bounds &= self.from_objective(
                functools.reduce(Interval.__add__, [self._by_expansions(part, box) for part in sums])
            )
        return bounds

    @functools.cached_property
    def _saturated(self) -> Saturated | None:
        """In one variable, cutting at the turning points does as well."""
        return saturated(self.f, self.variables) if self.logarithmic and len(self.variables) > 1 else None

    @functools.cached_property
    def _groupings(self) -> list[list[Program]]:
        """The objective as it is, and as a sum of parts in separate variables, which corners need."""
        constant, terms = summands(self.objective)
        groups: dict[frozenset[Symbol], list[tuple[Node, Value]]] = {}
        for term in terms.items():
            groups.setdefault(term[0].variables, []).append(term)
        parts = [Const(constant), *map(combine, groups.values())]
        if len(groups) <= 1:
            return [[self.objective_program]]
        return [[self.objective_program], [program((part,), self.variables) for part in parts]]

    def _by_expansions(self, compiled: Program, box: Box) -> Interval:
        (bounds,) = compiled.intervals([edge.interval() for edge in box])
        for axis in range(len(box)):
            if not bounds.is_bounded and (expansion := self.expansion(compiled, box, axis)) is not None:
                bounds &= expansion.interval()
        return bounds

    def taylor_form(self, box: Box) -> TaylorForm | None:
        """Second-order bounds on f and the gradient, with the Hessian; None unless smooth on the closed box.

        By Taylor's theorem the objective at c + d is its tangent at the centre c, plus d'Hd / 2 for the Hessian H
        at some point of the box. By the mean value theorem each partial derivative moves by a row of H times d.
        """
        intervals = [edge.interval() for edge in box]
        if not all(interval.is_bounded for interval in intervals):
            return None
        if self._base is not None and (inner := self._base.taylor_form(box)) is not None and inner.bounds.sign:
            return self._form_of_power(inner)
        hessian = self.hessians.intervals(intervals)
        if not all(interval.is_bounded for interval in hessian):
            return None
        if self._may_kink and not self._is_smooth(intervals):
            return None
        centre = [interval.ball().mid() for interval in intervals]
        objective, *gradient = map(Interval, self.tangents.run(BALLS, *centre))
        steps = [interval - Interval(x) for interval, x in zip(intervals, centre)]
        count, half = len(box), Interval(arb(0.5))
        for i, step in enumerate(steps):
            objective += gradient[i] * step + half * hessian[i * count + i] * step.integer_power(2)
            for j in range(i):
                objective += hessian[i * count + j] * step * steps[j]
        for i in range(count):
            gradient[i] = sum((hessian[i * count + j] * step for j, step in enumerate(steps)), gradient[i])
        return TaylorForm(self.from_objective(objective), gradient, hessian) if objective.is_bounded else None

    @functools.cached_property
    def _base(self) -> RangeEnclosure | None:
        """u, if f is a multiple of a power of the one sum u."""
        base = next(iter(self.powers)) if self.logarithmic and len(self.powers) == 1 else None
        return range_enclosure(base, self.variables) if type(base) is Sum and not is_composite(base) else None

    def _form_of_power(self, u: TaylorForm) -> TaylorForm:
        """By the chain rule for n log|u|. Where the terms of u cancel, only its own form keeps it away from zero."""
        (n,) = (Interval(exponent.ball()) for exponent in self.powers.values())
        slopes = [partial / u.bounds for partial in u.gradient]
        products = [a.integer_power(2) if a is b else a * b for a in slopes for b in slopes]
        hessian = [n * (second / u.bounds - product) for second, product in zip(u.hessian, products)]
        bounds = abs(Interval(self.scale.ball())) * abs(u.bounds).real_power(n)
        return TaylorForm(bounds, [n * slope for slope in slopes], hessian)

    @functools.cached_property
    def _may_kink(self) -> bool:
        return may_kink([self.f])

    def _is_smooth(self, intervals: list[Interval]) -> bool:
        """Only the first derivative shows the kink of sqrt(x**2), and only its divisor its jump."""
        continuous = all(
            interval.sign for interval in hidden_divisors((self.objective,), self.variables).intervals(intervals)
        )
        return continuous and all(interval.is_bounded for interval in self.tangents.intervals(intervals))

    def bounds(self, box: Box) -> Interval:
        """The rough bounds, narrowed by the Taylor form where they are wide."""
        if self._costly_and_plain:
            costly, plain = self._costly_and_plain
            return abs(costly.rough(box)) * abs(plain.bounds(box))
        rough = self.rough(box)
        if rough.low > 0 and rough.high < _CLOSE_ENOUGH * rough.low:
            return rough
        taylor = self.taylor_form(box)
        return rough & taylor.bounds if taylor else rough

    def expansion(self, compiled: Program, box: Box, axis: int, order: int = 1) -> Expansion | None:
        """The program's output near the end of the domain that the box touches on this axis."""
        if (near := box[axis].neighbourhood()) is None:
            return None
        end, side, start = near
        neighbourhood = Neighbourhood(start, order)
        inputs = [
            neighbourhood.approach(end, side) if i == axis else neighbourhood.constant(edge.interval())
            for i, edge in enumerate(box)
        ]
        return compiled.run(neighbourhood, *inputs)[0]

    def expansions(self, box: Box, axis: int, order: int = 1) -> list[Expansion]:
        """|f| near an end, by each route that applies."""
        first = self.expansion(self.objective_program, box, axis, order)
        if first is None or not self.logarithmic:
            return [first] if first else []
        found = [first.exp()]
        if any(isinstance(c, Interval) for _, c in found[0].terms[:1]) and len(self.powers) < 20:
            direct = self.expansion(self.values, box, axis, order)
            assert direct is not None
            found += [direct.scaled(ONE * direct.weak_sign())] if direct.weak_sign() else []
        return found

    def trend(self, box: Box, axis: int, order: int = 1) -> int:
        """1 or -1 if f never falls, or never rises, along an axis near an end of it; 0 if that is not proved.

        The derivative's sign shows this only where f is continuous: atan(1 / x) has a negative one, yet jumps up.
        A function of one variable has been cut at such points already.
        """
        sign = self._partial_sign(box, axis, order)
        return sign if sign and (len(box) == 1 or self._is_unbroken(box, axis, order)) else 0

    def _is_unbroken(self, box: Box, axis: int, order: int) -> bool:
        """Whether no divisor that varies along the axis has a zero in the box."""
        for divisor in divisors([self.objective]):
            compiled = program((divisor,), self.variables)
            if (
                self.variables[axis] in divisor.variables
                and not compiled.run(INTERVALS, *[edge.interval() for edge in box])[0].sign
            ):
                expansion = self.expansion(compiled, box, axis, order)
                if expansion is None or not expansion.firm().amplitude().sign:
                    return False
        return True

    def _partial_sign(self, box: Box, axis: int, order: int) -> int:
        partial = program((self.gradient[axis],), self.variables)
        if box[axis].neighbourhood():
            (interval,) = partial.run(INTERVALS, *[edge.interval() for edge in box])
            if interval.low >= 0 or interval.high <= 0:
                return 1 if interval.low >= 0 else -1
        expansion = self.expansion(partial, box, axis, order)
        return expansion.weak_sign() if expansion else 0

    @functools.cached_property
    def _bases(self) -> tuple[Program, list[Value | None]]:
        """Each base, or the argument of exp, with its exponent (None for exp)."""
        arguments = [exponent_of(base) for base in self.powers]
        outputs = tuple(base if argument is None else argument for base, argument in zip(self.powers, arguments))
        exponents = [n if argument is None else None for n, argument in zip(self.powers.values(), arguments)]
        return program(outputs, self.variables), exponents

    @functools.cached_property
    def _costly_and_plain(self) -> tuple[RangeEnclosure, RangeEnclosure] | None:
        """Factors that hold an inner integral bound themselves well, and are slow to differentiate."""
        costly = {b: n for b, n in self.powers.items() if _is_costly(b)}
        rest = [pair for pair in self.powers.items() if pair[0] not in costly]
        if not costly or not rest:
            return None
        parts = multiply(costly.items()), multiply(rest, self.scale)
        return range_enclosure(parts[0], self.variables), range_enclosure(parts[1], self.variables)

    def modulus(self, box: Sequence[acb]) -> arb:
        """An upper bound on |f| over a complex box; infinite unless f is analytic there."""
        if self._costly_and_plain:
            first, second = (part.modulus(box) for part in self._costly_and_plain)
            return (first * second).upper() if first.is_finite() and second.is_finite() else INFINITE
        compiled, exponents = self._bases
        bound = arb(1)
        for base, exponent in zip(compiled.run(BOXES, *box), exponents):
            if not base.is_finite():
                return INFINITE
            if exponent is None:
                bound *= base.real.upper().exp()
            elif (count := as_integer(exponent)) is not None and count > 0:
                bound *= base.abs_upper() ** count
            elif (least := base.abs_lower()) > 0:  # no zero in a convex box, so the power continues analytically
                power = exponent.ball()
                bound *= least**power if power < 0 else (least**power).max(base.abs_upper() ** power)
            else:
                return INFINITE
        bound = (bound * abs(self.scale.ball())).upper()
        refinable = self.logarithmic and bound.is_finite() and not any(map(_is_costly, self.powers))
        return min(bound, self._centred_modulus(box, bound)) if refinable else bound

    def _centred_modulus(self, box: Sequence[acb], bound: arb) -> arb:
        """Taylor's theorem for log f, in which the derivatives of the factors cancel."""
        centre = [z.real.mid() for z in box]
        if bound < _CLOSE_ENOUGH**3 * abs(self.values.run(BALLS, *centre)[0]):
            return bound
        objective, *gradient = self.tangents.run(BALLS, *centre)
        steps = [z - x for z, x in zip(box, centre)]
        hessian = iter(self.hessians.run(BOXES, *box))
        for i, (partial, step) in enumerate(zip(gradient, steps)):
            objective += partial * step.real
            for j, other in enumerate(steps):
                objective += (next(hessian) * (_square(step) if i == j else step * other)).real / 2
        return objective.upper().exp().upper() if objective.is_finite() else bound


_square = BOXES.integer_power(2)


def _is_costly(base: Node) -> bool:
    return type(base) is Call and base.function.name == "integral"


@functools.lru_cache(maxsize=64)
def range_enclosure(f: Node, variables: tuple[Symbol, ...]) -> RangeEnclosure:
    return RangeEnclosure(f, variables)
