"""Gambles: the quantities whose posterior mean is bounded over the priors."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, fmpq
from sympy import Symbol

from ..expr.algebra import derivative
from ..expr.nodes import ONE_NODE, ZERO_NODE, Call, Const, Node, Var, branch, multiply, walk
from ..expr.polynomial import as_ratio
from ..expr.program import BALLS, program
from ..inference.expectations import signed_integral
from ..real import HALF, ONE, ZERO, Exact, Label, Piece, Region, Value, product, total
from ..real.arithmetic import is_exactly
from ..real.known import Known
from ..solve.univariate.piecewise import as_piecewise
from ..spaces.integral import integral_over
from ..spaces.measure import Measure
from ..spaces.space import EVERYWHERE, Space
from ..special.beta import beta_chance, beta_integral
from ..special.quantiles import beta_tail
from .moments import Term, as_terms, mean_by_formula

MAX_MOMENTS = 60
UNIT_INTERVAL = Piece(ZERO, ONE)
CHANCE = Label("P", "P", "the chance that Beta({0}, {1}) lies in {2}")
MEAN = Label("E", "E", "the mean of {2} under Beta({0}, {1})")


class Shape(NamedTuple):
    """The distribution Beta(a, b). A parameter of zero stands for the limit, in which all mass nears one end."""

    a: Value
    b: Value

    @property
    def end(self) -> Value | None:
        return ZERO if self.a.sign() == 0 else ONE if self.b.sign() == 0 else None


class Posteriors(NamedTuple):
    """Beta(x + s t, y + s (1 - t)) for 0 < t < 1."""

    x: Value
    y: Value
    s: Value

    def at(self, t: Value | fmpq | int) -> Shape:
        """The posterior for t, or its limit at 0 and 1."""
        t = t if isinstance(t, Value) else Exact(t)
        if is_exactly(t, 0) or is_exactly(t, 1):
            return Shape(self.x + self.s, self.y) if is_exactly(t, 1) else Shape(self.x, self.y + self.s)
        return Shape(self.x + self.s * t, self.y + self.s * (1 - t))


class Gamble:
    """A function g of one or two chances, each of which has a beta distribution."""

    degree: int | None = None  # if g is a polynomial in one chance

    def mean(self, shapes: Sequence[Shape]) -> Value:
        raise NotImplementedError

    def size(self, shapes: Sequence[Shape]) -> Value:
        """An upper bound on the mean of |g|, for positive shapes."""
        return self.mean(shapes)

    def split(self, axis: int, end: Value) -> tuple[Gamble, Gamble]:
        """(g0, r), where g0 does not depend on that chance and |g - g0| <= |r| times its distance from the end."""
        raise NotImplementedError


class ConstantGamble(Gamble):
    def __init__(self, value: Value) -> None:
        self.value = value

    def mean(self, shapes: Sequence[Shape]) -> Value:
        return self.value


class Event(Gamble):
    """`weight` on a union of `runs` and zero elsewhere. Runs are in order and apart."""

    runs: list
    weight: Value = ONE

    def reaches(self, end: Value) -> bool:
        """Whether the event becomes certain as the chance nears this end."""
        raise NotImplementedError

    def chance(self, shape: Shape) -> Value:
        raise NotImplementedError

    def complement(self) -> Event:
        raise NotImplementedError

    def is_symmetric(self) -> bool:
        """Whether a single run is its own mirror image."""
        raise NotImplementedError

    def over_distance(self, end: Value) -> Gamble:
        """A bound on g over the distance from an end that the event does not reach."""
        raise NotImplementedError

    def mean(self, shapes: Sequence[Shape]) -> Value:
        (shape,) = shapes
        if (end := shape.end) is not None:
            return ONE if self.reaches(end) else ZERO
        return self.weight * self.chance(shape)

    def split(self, axis: int, end: Value) -> tuple[Gamble, Gamble]:
        if self.reaches(end):
            return ConstantGamble(ONE), self.complement().over_distance(end)
        return ConstantGamble(ZERO), self.over_distance(end)


class RegionEvent(Event):
    """The event that the chance lies in a region. Single points make no difference, so runs are closed."""

    def __init__(self, region: Region, weight: Value = ONE) -> None:
        self.region = Region.union(Piece(piece.low, piece.high) for piece in region.pieces if not piece.is_point)
        self.runs, self.weight = self.region.intervals, weight

    def reaches(self, end: Value) -> bool:
        return bool(self.runs) and (self.runs[0][0] if end is ZERO else self.runs[-1][1]) == end

    def chance(self, shape: Shape) -> Value:
        return total(_chance_between(shape, *run) for run in self.runs).named(CHANCE, *shape, self.region)

    def complement(self) -> RegionEvent:
        return RegionEvent(Region([UNIT_INTERVAL]) - self.region)

    def is_symmetric(self) -> bool:
        sum_of_ends = (self.region.low + self.region.high).rational()
        return sum_of_ends is not None and sum_of_ends == 1

    def over_distance(self, end: Value) -> Gamble:
        return RegionEvent(self.region, 1 / (self.runs[0][0] if end is ZERO else 1 - self.runs[-1][1]))


def _chance_between(shape: Shape, low: Value, high: Value) -> Value:
    if is_exactly(low, 0) or is_exactly(high, 1):
        return beta_tail(*shape, high, upper=False) if is_exactly(low, 0) else beta_tail(*shape, low, upper=True)
    return beta_chance(*shape, low, high)


class Integrand(Gamble):
    """g / divisor, whose means the general calculus finds."""

    def __init__(self, g: Node, variables: tuple[Symbol, ...], divisor: Node = ONE_NODE) -> None:
        self.g, self.variables, self.divisor = g, variables, divisor
        self.space = Space(dict.fromkeys(variables, (ZERO, ONE)))
        self.uniform = Measure(self.space)

    def at_end(self, axis: int, end: Value) -> Node:
        """The limit of g as one chance nears an end."""
        raise NotImplementedError

    def kernel(self, shapes: Sequence[Shape]) -> Node:
        pairs = zip(map(Var, self.variables), shapes)
        return multiply([power for x, (a, b) in pairs for power in ((x, a - 1), (1 - x, b - 1))])

    def mean_of(self, f: Node, shapes: Sequence[Shape]) -> Value:
        """The mean of an f that is not negative."""
        integral = integral_over(self.space, f * self.kernel(shapes), EVERYWHERE, self.uniform.terms)
        return integral / product(beta_integral(*shape) for shape in shapes)

    def size(self, shapes: Sequence[Shape]) -> Value:
        return self.mean_of(branch(self.g, -self.g, ZERO_NODE, self.g) / self.divisor, shapes)

    def split(self, axis: int, end: Value) -> tuple[Gamble, Gamble]:
        x, limit, kind = Var(self.variables[axis]), self.at_end(axis, end), type(self)
        distance = x if end is ZERO else 1 - x
        return kind(limit, self.variables, self.divisor), kind(self.g - limit, self.variables, self.divisor * distance)


class FunctionGamble(Integrand):
    """Any function of one chance."""

    def __init__(self, g: Node, variables: tuple[Symbol, ...], divisor: Node = ONE_NODE) -> None:
        super().__init__(g, variables, divisor)
        ratio = as_ratio(g, MAX_MOMENTS)
        if ratio is not None and ratio[1].degree() == 0:
            self.coefficients = [Exact(c / ratio[1][0]) for c in ratio[0].coeffs()]
            self.degree = ratio[0].degree()

    @functools.cached_property
    def terms(self) -> list[Term] | None:
        return as_terms(self.g, self.variables[0])

    @property
    def may_barely_converge(self) -> bool:
        """Whether the mean may be finite for one shape and for none smaller, as that of 1 / (x log(x)**2) is."""
        has_log = any(type(part) is Call and part.function.name == "log" for part in walk(self.g))
        return has_log and self.terms is None

    @functools.cached_property
    def _majorants(self) -> list[Term] | None:
        terms = as_terms(self.g / self.divisor, self.variables[0])
        return terms and [term.majorant() for term in terms]

    def size(self, shapes: Sequence[Shape]) -> Value:
        found = mean_by_formula(self._majorants, *shapes[0])
        return super().size(shapes) if found is None else found

    def at_end(self, axis: int, end: Value) -> Const:
        pieces = list(as_piecewise(self.g, self.variables[0], ZERO, ONE).pieces_in(ZERO, ONE))
        low, high, smooth = pieces[0 if end is ZERO else -1]
        return Const(smooth.limit(low, high) if end is ZERO else smooth.limit(high, low))

    def split(self, axis: int, end: Value) -> tuple[Gamble, Gamble]:
        """By the mean value theorem r may be a bound on |g'| over [0, 1], which saves integrating 0 / 0."""
        if self.degree is None and not self.g.has_branches:
            gradient = derivative(self.g, self.variables[0])
            values, derivatives = program((self.g, gradient), self.variables).run(BALLS, arb(0.5, 0.5))
            if values.is_finite() and derivatives.is_finite():
                return ConstantGamble(self.at_end(axis, end).value), ConstantGamble(Known(derivatives.abs_upper()))
        return super().split(axis, end)

    def mean(self, shapes: Sequence[Shape]) -> Value:
        (shape,) = shapes
        return (self._by_moments(*shape) if self.degree is not None else self._mean(shape)).named(MEAN, *shape, self.g)

    def _by_moments(self, a: Value, b: Value) -> Value:
        """Horner's rule, since moment k + 1 is moment k times (a + k) / (a + b + k)."""
        mean: Value = ZERO
        for k, coefficient in reversed(list(enumerate(self.coefficients))):
            mean = coefficient if mean is ZERO else coefficient + (a + k) / (a + b + k) * mean
        return mean

    def _mean(self, shape: Shape) -> Value:
        if (end := shape.end) is None:
            found = mean_by_formula(self.terms, *shape)
            return self._integral(self.g, shape) / beta_integral(*shape) if found is None else found
        # The mass left at the far end vanishes, but that does not help if its mean is infinite.
        beyond = (Var(self.variables[0]) - HALF) * (ONE if end is ZERO else -ONE)
        nearby = Shape(ONE, shape.b) if end is ZERO else Shape(shape.a, ONE)
        far = self._integral(branch(beyond, ZERO_NODE, ZERO_NODE, ONE_NODE) * self.g, nearby)
        return self.at_end(0, end).value + (far if far.is_infinite() else ZERO)

    def gain_over_end(self, limit: Shape) -> Value:
        """The integral of g, less its limit at the end where a shape is zero, against that improper kernel."""
        assert limit.end is not None
        change, kernel = self.g - self.at_end(0, limit.end), self.kernel([limit])
        gain, loss = (branch(part, ZERO_NODE, ZERO_NODE, part) * kernel for part in (change, -change))
        return operator.sub(*[integral_over(self.space, f, EVERYWHERE, self.uniform.terms) for f in (gain, loss)])

    def _integral(self, g: Node, shape: Shape) -> Value:
        return signed_integral(self.space, g, self.kernel([shape]), self.uniform)
