"""Adaptive Gauss-Legendre quadrature over a box, with a proved error bound.

If f is analytic and bounded by M inside the ellipse with foci -1 and 1 whose semi-axes
sum to rho, the n-point rule on [-1, 1] errs by at most 64/15 M rho**(2-2n) / (rho**2 - 1)
(Trefethen, SIAM Review 50, 2008, Theorem 4.5). A product rule adds one such term per axis.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import NamedTuple

import sympy
from flint import acb, arb
from sympy import Symbol

from ..errors import Undecided
from ..expr.algebra import small_factors
from ..expr.nodes import ONE_NODE, Call, Node, Product, Sum, Var, constants_in, factors, multiply, product, walk
from ..expr.program import BALLS
from ..real import ONE, Piece, Value, spend, working
from ..real.balls import INFINITE, UNKNOWN, magnitude
from ..real.box import Box, Edge, Ranges, precision_for, split
from ..real.interval import EVERYTHING, Interval
from ..real.precision import TimeUp, at_most, bits, wanting
from .asymptotic_scale import AsymptoticScale
from .branch_bound import BranchAndBound
from .column_sum import has_long_sum
from .estimate import estimate_integral
from .taylor import RangeEnclosure, range_enclosure

_ELLIPSES = (2.0, 4.0, 12.0, 60.0)
_LEAP = 6  # a neighbourhood of a singular or infinite end shrinks by 2**_LEAP at a time
_DEEPEST = 20_000
_MANY_FACTORS, _AMPLE_BITS = 50, 150
_MANY_PARTS, _COLUMN_BITS = 500, 72  # as many bits as a sum over a column gives quickly
_BITS_IN_A_PLANE = 40  # enough for six digits of what is built on it
_PROOF_SECONDS = 2  # that an estimate waits for the proved value


class Majorants(NamedTuple):
    """Two ways to bound |f| over some ranges, where interval arithmetic gives no finite bound."""

    functions: Callable[[Node, Ranges], list[Node]]  # each is at least |f| in size throughout
    supremum: Callable[[Node, Ranges], arb]  # infinite if none is proved


class Quadrature(Value):
    """The integral of a function that is analytic and not negative inside a box.

    `weight` is a factor of f that is a product of integrable functions of one variable
    each. It and the `majorants` help to bound unbounded cells in several dimensions.
    """

    method = "an integral, enclosed by Gauss-Legendre quadrature with a proved error bound"
    _paused: Integration | None = None  # a run that a short try left unfinished

    def __init__(
        self,
        f: Node,
        variables: tuple[Symbol, ...],
        box: Box,
        weight: Node = ONE_NODE,
        majorants: Majorants | None = None,
    ) -> None:
        self.f, self.variables, self.box, self.weight = f, variables, box, weight
        self.majorants = majorants
        self.parts = tuple(end for edge in box for end in edge.ends)

    @property
    def free_symbols(self) -> frozenset[Symbol]:
        values = (*self.parts, *constants_in(self.f)) if self.f.has_symbols else self.parts
        return frozenset().union(*[value.free_symbols for value in values])

    def ball(self) -> arb:
        with working(max(bits(), self._first_bits)):
            return super().ball()

    @property
    def _first_bits(self) -> int:
        """Up to this precision, planning outweighs the digits, so it is done once."""
        if len(self.box) == 1:
            if len(factors(self.f)[1]) > _MANY_FACTORS:
                return _AMPLE_BITS
            return _COLUMN_BITS if self.f.size() > _MANY_PARTS else 0
        return _BITS_IN_A_PLANE if len(self.box) == 2 else 0

    @property
    def cheap_bits(self) -> int:
        """The precision past which each further bit is dear, or 0 if there is none."""
        if len(self.box) > 1:
            return _BITS_IN_A_PLANE
        return _COLUMN_BITS if has_long_sum(self.f) else 0

    def integration(self) -> Integration:
        return Integration(self, bits())

    def _enclose(self) -> arb:
        paused, self._paused = self._paused, None
        run = paused if paused is not None and paused.asked == bits() else self.integration()
        try:
            return run.total()
        except BaseException as stop:  # a time-out too
            self._ball = self._ball if self._bits else run.so_far()
            self._paused = run if isinstance(stop, TimeUp) else None
            raise

    def _find_closed_form(self) -> sympy.Expr | None:
        with suppress(Undecided):
            return sympy.oo if len(self.box) == 1 and not self.free_symbols and self.is_infinite() else None
        return None

    def _guess(self) -> arb:
        with suppress(Undecided), at_most(_PROOF_SECONDS):
            return self.ball()
        return estimate_integral(self.f, dict(zip(self.variables, self.box)))

    def _find_key(self) -> Hashable:
        return "integral", self.f, self.variables, *[end.key for end in self.parts]


@functools.lru_cache(maxsize=256)
def legendre_rule(count: int, precision: int) -> tuple[list[arb], list[arb]]:
    with working(precision):
        half = []
        for k in range(count // 2):
            spend()
            half.append(arb.legendre_p_root(count, k, weight=True))
        return [x for x, _ in half] + [-x for x, _ in half], [w for _, w in half] * 2


def _round_up(count: int) -> int:
    """An even size from a short list, so that rules are reused."""
    step = max(2, 1 << max(0, count.bit_length() - 4))
    return max(2, step * math.ceil(count / step))


class Integration:
    """Cells wait in order of their possible mass, so the bulk is found first and sets the tolerance."""

    def __init__(self, problem: Quadrature, goal: int) -> None:
        self.problem, self.asked, self.goal = problem, goal, goal + 6
        self.f = range_enclosure(problem.f, problem.variables)
        self.loss = self.f.values.lost_bits
        self.most_nodes = self.goal // 2 + 16 if len(problem.box) == 1 else self.goal // 3 + 8
        self.may_cancel = any(map(_may_cancel, walk(problem.f)))
        self.done = arb(0)
        self.search: BranchAndBound[tuple[Box, Interval]] = BranchAndBound()

    def value(self, point: list[arb]) -> arb:
        """An integrand with a further factor overrides this, `values`, `modulus` and `mass`."""
        return self.f.values.run(BALLS, *point)[0]

    def values(self, columns: list[list[arb]]) -> list[arb]:
        return self.f.values.run_many(*columns)

    def modulus(self, box: list[acb]) -> arb:
        return self.f.modulus(box)

    def precision(self, box: Box, wanted: int) -> int:
        """Near zero a sum such as 1 - exp(-x) cancels, and costs bits in proportion to log(1/x)."""
        if self.may_cancel:
            sizes = [abs(edge.low.ball()) + abs(edge.high.ball()) for edge in box]
            wanted += 2 * max([0, *[-magnitude(size) for size in sizes if size.is_finite()]])
        return precision_for(box, wanted + self.loss)

    def so_far(self) -> arb:
        unsettled = self.search.unsettled()
        return sum((mass.ball() for _, mass in unsettled), self.done) if unsettled else UNKNOWN

    def total(self) -> arb:
        """Each cell adds an enclosure of its own integral: its mass if that is narrow enough, or a Gauss rule."""
        with working(self.goal + 20):
            if waiting := self.search.unsettled():
                self.search = BranchAndBound()
                for box, mass in waiting:
                    self.search.add((box, mass), mass.high)
            else:
                self.add([self.problem.box])
            for cell in self.search:
                box, mass = cell.box
                if mass.low == INFINITE:
                    return INFINITE
                allowed = self.done.abs_lower() * arb((1, -self.goal))
                found, parts = (mass.ball(), []) if mass.width <= allowed else self.work(box, allowed, mass.is_bounded)
                self.add(parts)
                self.done += found
            return self.done

    def add(self, boxes: list[Box]) -> None:
        """All are bounded before any is added, so that a time-out leaves no part counted twice."""
        for box, mass in [(box, self.first_enclosure(box)) for box in boxes]:
            self.search.add((box, mass), mass.high)

    def first_enclosure(self, box: Box) -> Interval:
        precision = self.precision(box, 40)
        if precision > _DEEPEST + 2 * self.goal:
            raise Undecided("the integrand has a singularity that could not be bounded")
        with working(precision):
            mass = self.mass(box)
        if len(box) == 1 and mass.is_bounded and mass.low > 0 and box[0].neighbourhood():
            with working(precision + self.goal):  # a singular end may hold much of the integral
                mass &= _end_integral(self.f, box[0])
        return mass

    def mass(self, box: Box) -> Interval:
        """An enclosure of a cell's integral without quadrature: a bound on f times the volume, or else
        a bound on one factor times the integrals of the others, which have one variable each.
        """
        if len(box) == 1:
            return _edge_mass(self.f, box[0])
        intervals = [edge.interval() for edge in box]
        mass = EVERYTHING
        if all(each.is_bounded for each in intervals):
            high = (abs(self.f.bounds(box)) * Interval(math.prod(each.width for each in intervals))).high
            mass = Interval(-high, high)
        if not mass.is_bounded:
            for rest, weights in self.splittings:
                areas = [_edge_mass(weight, edge).high for weight, edge in zip(weights, box)]
                if all(area.is_finite() for area in areas):
                    mass &= abs(rest.bounds(box)) * Interval(arb(0, math.prod(areas, start=arb(1)).upper()))
        if not mass.is_bounded and all(edge.neighbourhood() for edge in box):
            areas = [_edge_mass(weight, edge).high for weight, edge in zip(self.splittings[0][1], box)]
            if all(area.is_finite() for area in areas):
                mass &= Interval(arb(0, (self.highest * math.prod(areas)).upper()))
        return mass

    @functools.cached_property
    def ranges(self) -> Ranges:
        return {x: Piece(edge.low, edge.high, True, True) for x, edge in zip(self.problem.variables, self.problem.box)}

    @functools.cached_property
    def highest(self) -> arb:
        """The supremum of f over its weight: the last resort, for a singular corner."""
        majorants = self.problem.majorants
        return majorants.supremum(self.splittings[0][0].f, self.ranges) if majorants else INFINITE

    @functools.cached_property
    def splittings(self) -> list[tuple[RangeEnclosure, list[RangeEnclosure]]]:
        """Ways to write f as (a factor to bound) * (functions of one variable to integrate)."""
        f, variables = self.problem.f, self.problem.variables
        found = []
        for source in (self.problem.weight, f):
            pairs = small_factors(source)[1]
            weights = [multiply([pair for pair in pairs if pair[0].variables == {x}]) for x in variables]
            rest = multiply([(f, ONE), (product(weights), -ONE)])
            separate = [range_enclosure(w, (x,)) for w, x in zip(weights, variables)]
            above = self.problem.majorants.functions(rest, self.ranges) if self.problem.majorants else []
            found += [(range_enclosure(g, variables), separate) for g in (rest, *above)]
        return found

    def work(self, box: Box, allowed: arb, has_bound: bool = True) -> tuple[arb, list[Box]]:
        """The cell's integral, or else its parts."""
        with working(self.precision(box, 40)):
            intervals = [edge.interval() for edge in box]
            unbounded = [axis for axis, interval in enumerate(intervals) if not interval.is_bounded]
            if unbounded:
                axis = self.axis_to_shorten(box, intervals, unbounded, has_bound)
                return arb(0), split(box, axis, _LEAP if len(box) == 1 and box[0].neighbourhood() else 1)
            centres, radii = _centres_and_radii(box)
            volume = math.prod(2 * radius for radius in radii)
            central = self.value(centres)
            if central < 0:  # the bounds on tails would be unsound
                raise Undecided("the function is negative somewhere")
            if central.is_finite():
                allowed = max(allowed, (central * volume * arb((1, -self.goal - 2))).abs_lower())
            plans = [self.plan(centres, radii, axis, allowed / volume) for axis in range(len(box))]
            counts = [count for count, _ in plans]
            if max(counts) > self.most_nodes:
                axis = self.axis_to_halve(box, counts, centres, radii)
                singular = len(box) == 1 and counts[0] == math.inf and box[0].neighbourhood()
                return arb(0), split(box, axis, _LEAP if singular else 0)
        error = sum((error for _, error in plans), arb(0)) * volume
        with working(self.precision(box, self.goal)), wanting(self.goal):
            return self.gauss(box, [int(count) for count in counts]) + arb(0, error.upper()), []

    def axis_to_shorten(self, box: Box, intervals: list[Interval], unbounded: list[int], has_bound: bool) -> int:
        """The infinite edge that starts nearest, unless a finite edge is so wide that it spoils the bound."""

        def start(axis: int) -> arb:
            return abs(intervals[axis]).low

        nearest = min(unbounded, key=start)
        wide = [axis for axis, edge in enumerate(box) if edge.low_is_end and edge.high_is_end]
        if not has_bound:  # near a singular end there is a bound only once the neighbourhood is thin
            outer = [axis for axis, edge in enumerate(box) if edge.reaches_an_end and not edge.neighbourhood()]
            wide += [axis for axis in outer if axis not in unbounded]
        return wide[0] if wide and start(nearest) > 16 else nearest

    def axis_to_halve(self, box: Box, counts: list[float], centres: list[arb], radii: list[arb]) -> int:
        axis = counts.index(max(counts))
        if len(box) == 1:
            return axis
        domain = [edge.interval() for edge in self.problem.box]
        lengths = [interval.width if interval.is_bounded else 1 + abs(c) for interval, c in zip(domain, centres)]
        shares = [(radius / length).mid() for radius, length in zip(radii, lengths)]
        if max(counts) == math.inf:  # one wide axis spoils the bound along all of them; find it by trying each alone
            alone = [self.f.modulus(_ellipse_box(centres, radii, axis, 2.0, thin=True)) for axis in range(len(box))]
            axis = max(range(len(box)), key=lambda axis: (not alone[axis].is_finite(), shares[axis]))
        widest = shares.index(max(shares))
        if shares[widest] > 8 * shares[axis]:  # a long thin cell: cutting across it may shed most of its bound
            least = [min(self.mass(half).high for half in split(box, each)) for each in (widest, axis)]
            return widest if 8 * least[0] < least[1] else axis
        return axis

    def plan(self, centres: list[arb], radii: list[arb], axis: int, allowed: arb) -> tuple[float, arb]:
        """The fewest nodes on an axis that meet the tolerance, and their error per unit volume."""
        best: tuple[float, arb] = (math.inf, INFINITE)
        for rho in _ELLIPSES if allowed > 0 else ():
            modulus = self.modulus(_ellipse_box(centres, radii, axis, rho))
            if not modulus.is_finite():
                break
            error = modulus * 32 / 15 / (rho * rho - 1)
            excess = min(max(0, magnitude(error / allowed)), 10**9)
            count = _round_up(math.ceil(excess / (2 * math.log2(rho))) + 1)
            if count >= best[0]:
                break
            best = count, error / arb(rho) ** (2 * count - 2)
            if count <= 6 or count > 3 * self.most_nodes:
                break
        return best

    def gauss(self, box: Box, counts: list[int]) -> arb:
        centres, radii = _centres_and_radii(box)
        rules = [legendre_rule(count, bits()) for count in counts]
        axes = [[centre + radius * x for x in nodes] for centre, radius, (nodes, _) in zip(centres, radii, rules)]
        total = arb(0)
        for outer in itertools.product(*[zip(axis, rule[1]) for axis, rule in zip(axes[:-1], rules)]):
            spend()
            values = self.values([*[[x] * counts[-1] for x, _ in outer], axes[-1]])
            total += sum(map(operator.mul, values, rules[-1][1])) * math.prod(weight for _, weight in outer)
        return total * math.prod(radii)


def _may_cancel(node: Node) -> bool:
    if type(node) is Call:
        return node.function.name in ("integral", "log") and type(node.argument) is not Var
    sums = [base for base in node.children if type(base) is Sum] if type(node) is Product else []
    return any(type(term) is Call for base in sums for term in base.children)


def _centres_and_radii(box: Box) -> tuple[list[arb], list[arb]]:
    ends = [(edge.low.ball(), edge.high.ball()) for edge in box]
    return [(low + high) / 2 for low, high in ends], [(high - low) / 2 for low, high in ends]


def _ellipse_box(centres: list[arb], radii: list[arb], axis: int, rho: float, thin: bool = False) -> list[acb]:
    """A complex box that covers the ellipse on one axis and the real cell on the others."""
    box = [acb(centre if thin else centre + arb(0, radius)) for centre, radius in zip(centres, radii)]
    wide, narrow = arb(rho) / 2, 1 / arb(2 * rho)
    box[axis] = acb(centres[axis] + arb(0, radii[axis] * (wide + narrow)), arb(0, radii[axis] * (wide - narrow)))
    return box


def _edge_mass(f: RangeEnclosure, edge: Edge) -> Interval:
    """Bounds on the integral of |f|, a function of one variable, without quadrature."""
    interval, mass = edge.interval(), EVERYTHING
    if interval.is_bounded:
        bounds = abs(f.bounds((edge,)))
        if bounds.is_bounded:
            return Interval(arb(0, (bounds.high * (edge.high.ball() - edge.low.ball())).upper()))
    if edge.neighbourhood():
        mass = _end_integral(f, edge)
    return Interval(max(mass.low, arb(0)), mass.high)


def _end_integral(f: RangeEnclosure, edge: Edge) -> Interval:
    """Of |f|, since a factor such as log(x) may be negative."""
    finite_end = edge.interval().is_bounded
    mass = EVERYTHING
    for order in (1, 3):
        for expansion in f.expansions((edge,), 0, order):
            mass &= abs((expansion.scaled(ONE, AsymptoticScale(power=-2)) if finite_end else expansion).integral())
        if mass.high.is_finite() or mass.low == INFINITE or len(f.powers) > 20:
            break
    return mass
