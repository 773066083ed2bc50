"""The global optimum of a posterior mean over the priors, where no theorem says which prior attains it.

The mean h(t) = N(t) / B(t) is analytic in t: N integrates the gamble against the beta kernel and B is the
beta function. Off the real line |N| is at most the same integral of |g| at the real part. So a few real
values bound h on an ellipse, a Chebyshev interpolant stands in for it, and only cells that may hold
the optimum are kept.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy
from flint import acb, arb, fmpq

from ..enclosure.branch_bound import BranchAndBound, Incumbent
from ..enclosure.chebyshev import ChebyshevInterpolant, nodes, truncation
from ..real import ONE, ZERO, Exact, Value, maximum, minimum, spend, working
from ..real.balls import INFINITE, UNKNOWN, dyadic, magnitude
from ..real.box import RationalBox, RationalEdge, split
from ..real.precision import bits
from ..special.beta import beta_integral
from .gambles import Gamble, Posteriors, Shape

_NODES = {1: 9, 2: 7}  # on each axis, by the number of free axes
_UNIFORM = Shape(ONE, ONE)


class _Cell(NamedTuple):
    """A box of values of t that may hold the optimum."""

    box: RationalBox
    bound: arb = INFINITE
    bits: int = 0  # the precision at which no more could be learnt of it


class _Axis(NamedTuple):
    """How one axis enters a bound: shapes with their weights, one for each end of the ellipse."""

    stations: list[tuple[Shape, arb]]
    factor: arb


class Optimum(Value):
    """The supremum (direction 1) or infimum (direction -1) of a gamble's mean, known to lie in a box."""

    method = "optimised over every prior, with branch and bound on polynomials and proved error bounds"
    _cells: list[_Cell] | None = None
    _incumbent: Incumbent
    _spare = 0  # the bits that a mean loses to cancellation, as the chance of a very short interval does

    def __init__(self, gamble: Gamble, families: Sequence[Posteriors], direction: int, box: RationalBox) -> None:
        self.gamble, self.families, self.direction = gamble, tuple(families), direction
        self.box = (*box, RationalEdge(fmpq(0), fmpq(0))) if len(box) == 1 else box

    def _mean(self, point: Sequence[fmpq]) -> Value:
        return self.gamble.mean([family.at(t) for family, t in zip(self.families, point)])

    def _enclose(self) -> arb:
        """The optimum is at least the incumbent, and at most the highest bound of the cells that are left."""
        goal = bits()
        if self._cells is None:
            self._spare, self._incumbent = self._lost_bits(), Incumbent()
            self._cells = [_Cell(self.box)]
        with working(goal + 40 + self._spare):
            self._search(self._cells, goal)
            found = self._incumbent.value.union(max(cell.bound for cell in self._cells))
            return self.direction * found if found.is_finite() else UNKNOWN

    def _search(self, cells: list[_Cell], goal: int) -> None:
        """Narrows `_cells` until each is settled at this precision. A later call goes on from them."""
        search: BranchAndBound[_Cell] = BranchAndBound(incumbent=self._incumbent)
        for cell in cells:
            search.add(cell, cell.bound)
        settled: list[_Cell] = []
        corners: set[RationalBox] = set()  # several cells may lead to the same one
        try:
            for cell in (node.box for node in search):
                if cell.bits >= goal or self._is_close(cell, goal):
                    settled.append(cell)
                elif not _is_point(cell.box):
                    for part in self._refined(cell, goal):
                        search.add(part, part.bound)
                elif cell.box not in corners:
                    settled.append(self._evaluated(cell, goal))
                    corners.add(cell.box)
        finally:
            self._cells = [cell for cell in settled + search.unsettled() if not self._incumbent.beats(cell.bound)]

    def _lost_bits(self) -> int:
        size = self.gamble.size([family.at(t) for family, (t, _) in zip(self.families, self.box)])
        for spare in (0, 16, 48, 150, 500):
            with working(16 + spare):
                if size.ball().rel_accuracy_bits() > 6:
                    return spare
        return 0

    def _is_close(self, cell: _Cell, goal: int) -> bool:
        best = self._incumbent.value
        return best.is_finite() and cell.bound - best < abs(best) * arb((1, -goal))

    def _at_a_corner(self) -> Value | None:
        """The optimum as a plain mean, if it is proved to lie where each t is 0 or 1."""
        with working(64):
            self.ball()
        boxes = dict.fromkeys(cell.box for cell in self._cells or ())
        if not all(map(_is_point, boxes)):
            return None
        return (maximum if self.direction > 0 else minimum)(self._mean([t for t, _ in box]) for box in boxes)

    def _find_rational(self) -> fmpq | None:
        corner = self._at_a_corner()
        return None if corner is None else corner.rational()

    def _find_closed_form(self) -> sympy.Expr | None:
        corner = self._at_a_corner()
        return None if corner is None else corner.exact

    def _signed_mean(self, point: Sequence[fmpq]) -> arb:
        return self.direction * self._mean(point).ball()

    def _evaluated(self, point: _Cell, goal: int) -> _Cell:
        with working(goal + 4 + self._spare):
            value = self._signed_mean([edge.centre for edge in point.box])
        if not value.is_finite():
            return point._replace(bits=goal)
        self._incumbent.offer(value)
        return _Cell(point.box, value.upper(), goal)

    def _typical_size(self, box: RationalBox) -> arb:
        """The size of the gamble's mean at the centre, where the mean itself is offered to the incumbent."""
        with working(16 + self._spare):
            shapes = [family.at(edge.centre) for family, edge in zip(self.families, box)]
            typical = self.gamble.size(shapes).ball().mid()
            if (central := self.direction * self.gamble.mean(shapes).ball()).is_finite():
                self._incumbent.offer(central)
        return typical

    def _at_nodes(self, box: RationalBox, count: int, precision: int) -> list[list[arb]]:
        first, second = ([edge.at(u) for u in nodes(count if edge.radius else 1)] for edge in box)
        with working(precision + self._spare):
            return [[self._signed_mean((t1, t2)) for t2 in second] for t1 in first]

    def _refined(self, cell: _Cell, goal: int) -> list[_Cell]:
        """Cells that cover the part of this one that may hold the optimum."""
        box = cell.box
        count, typical = _NODES[sum(edge.radius > 0 for edge in box)], self._typical_size(box)
        if (
            all(0 < edge.radius for edge in box) and box != self.box
        ):  # a mean that needed smaller cells repays more nodes
            count = _NODES[1]
        modulus, rhos = self._ellipses(box, count, typical)
        if self._incumbent.beats(modulus):
            return []
        if not modulus.is_finite() or not 64 * modulus * (share := truncation(rhos, count)) <= typical:
            return _halves(cell)
        precision = min(goal + 12, max(24, 12 - magnitude(share * modulus / typical) if typical > 0 else 0))
        values = self._at_nodes(box, count, precision)
        flat = list(itertools.chain(*values))
        if not all(value.is_finite() for value in flat):
            return [cell._replace(bits=goal)]
        for value in flat:
            self._incumbent.offer(value)
        noise = max(value.rad() + value.abs_upper() * arb((1, -precision)) for value in flat)
        settled = precision == goal + 12 and modulus * share < noise
        kept = self._candidates(box, ChebyshevInterpolant(values, modulus, rhos))
        if settled:
            return [part if _is_point(part.box) else part._replace(bits=goal) for part in kept]
        return [smaller for part in kept for smaller in _at_most_half(part, box)]

    def _candidates(self, box: RationalBox, interpolant: ChebyshevInterpolant) -> Iterator[_Cell]:
        """Hulls of the parts of a box that may hold the optimum: one inside, and one on each face."""
        square = tuple(RationalEdge(fmpq(0), fmpq(1 if edge.radius else 0)) for edge in box)
        search = BranchAndBound(square)  # with no bounds it goes breadth first, so that the incumbent rises early
        kept: dict[tuple[fmpq | None, ...], list[_Cell]] = {}
        for cell in search:
            centre, moves, signs = interpolant.on(cell.box)
            self._incumbent.offer(centre)
            if self._incumbent.beats(bound := (centre + sum(moves)).upper()):
                continue
            part = tuple(map(RationalEdge.part, box, cell.box))
            if any(signs):  # where h is monotone, only an end of the range of t can hold the optimum
                if all(edge.at(sign) in (0, 1) for edge, sign in zip(part, signs) if sign):
                    search.branch(cell, [_face(cell.box, signs)])
            elif sum(moves) > centre.rad():
                search.branch(cell, split(cell.box, moves.index(max(moves))))
            else:
                face = tuple(None if edge.radius else edge.centre for edge in part)
                kept.setdefault(face, []).append(_Cell(part, bound))
        for cells in kept.values():
            if cells := [cell for cell in cells if not self._incumbent.beats(cell.bound)]:
                yield _Cell(_hull([cell.box for cell in cells]), max(cell.bound for cell in cells))

    def _ellipses(self, box: RationalBox, count: int, typical: arb) -> tuple[arb, list[arb | None]]:
        """M and each rho. Where h is steep M is far above its typical size, and smaller ellipses may do better."""
        best: tuple[arb, list[arb | None]] = (INFINITE, [])
        least = INFINITE
        reaches = [self._reach(family, *edge) for family, edge in zip(self.families, box)]
        while all(2 * reach > 3 * half for reach, (_, half) in zip(reaches, box) if half):
            spend()
            ratios = [arb(reach / half) if half else None for reach, (_, half) in zip(reaches, box)]
            rhos = [None if r is None else r + (r * r - 1).sqrt() for r in [*ratios, None][:2]]
            modulus = self._modulus(box, reaches)
            if (error := modulus * truncation(rhos, count)) < least:
                best, least = (modulus, rhos), error.upper()
                if modulus <= 2**count * typical:
                    break
            elif least.is_finite():
                break
            reaches = [reach / 2 for reach in reaches]
        return best

    def _reach(self, family: Posteriors, t: fmpq, half: fmpq) -> fmpq:
        """How far from t an ellipse may run and keep both shapes positive."""
        if half == 0:
            return half
        room = min(shape.ball().lower() for shape in _lifted(family, t, half)[1].at(t))
        s = family.s.ball()
        with working(10):
            return dyadic(min((0.7 * room / s).mid(), (4 * half + 4 / s).mid()))

    def _modulus(self, box: RationalBox, reaches: list[fmpq]) -> arb:
        """A bound on |h| over the ellipses."""
        terms: list[tuple[Gamble, list[_Axis]]] = [(self.gamble, [])]
        for axis, (family, (t, half), reach) in enumerate(zip(self.families, box, reaches)):
            end, lifted = _lifted(family, t, half)
            around = _around(lifted, t, reach)
            if end is None:
                terms = [(gamble, [*axes, around]) for gamble, axes in terms]
                continue
            # B(a + 1, b) = B(a, b) a / (a + b), which moves the pole at a = 0 out of the way.
            shrink = family.s * Exact((t if end is ZERO else 1 - t) + reach) / (family.x + family.y + family.s)
            choices = (
                _Axis([(_UNIFORM, arb(1))], arb(1)),
                around._replace(factor=around.factor * shrink.ball()),
            )
            terms = [(g, [*axes, own]) for gamble, axes in terms for g, own in zip(gamble.split(axis, end), choices)]
        bound = arb(0)
        for gamble, axes in terms:
            sizes = []
            for corner in itertools.product(*[axis.stations for axis in axes]):
                with working(16 + self._spare):
                    size = gamble.size([shape for shape, _ in corner]).ball()
                if not size.is_finite():
                    return INFINITE
                sizes.append((size * math.prod(weight for _, weight in corner)).abs_upper())
            bound += max(sizes) * math.prod(axis.factor for axis in axes)
        return bound.upper() if bound.is_finite() else INFINITE


def _lifted(family: Posteriors, t: fmpq, half: fmpq) -> tuple[Value | None, Posteriors]:
    """An end at which the posteriors of this edge come close to a point mass, and the family with 1 added there."""
    if half and family.x.sign() == 0 and t <= 2 * half and 2 * t <= 1:
        return ZERO, family._replace(x=ONE)
    if half and family.y.sign() == 0 and 1 - t <= 2 * half:
        return ONE, family._replace(y=ONE)
    return None, family


def _around(family: Posteriors, t: fmpq, reach: fmpq) -> _Axis:
    """log N is convex and log B lies above its tangent, so their difference is bounded by its ends."""
    centre = family.at(t)
    if reach == 0:
        return _Axis([(centre, arb(1))], arb(1))
    low, high = family.at(t - reach), family.at(t + reach)
    with working(64 + max(0, magnitude((centre.a + centre.b).ball()))):
        radius = family.s.ball() * reach
        tilt = (centre.a.ball().digamma() - centre.b.ball().digamma()) * radius
        weights = [
            (beta_integral(*shape) / beta_integral(*centre)).ball() * (side * tilt).exp()
            for shape, side in ((low, 1), (high, -1))
        ]
        # Gamma(a) / |Gamma(a + iv)| rises with |v| and falls with a.
        losses = [a.lgamma() - acb(a, radius).lgamma().real for a in (low.a.ball(), high.b.ball())]
        return _Axis(list(zip((low, high), weights)), (losses[0] + losses[1]).exp())


def _is_point(box: RationalBox) -> bool:
    return not any(edge.radius for edge in box)


def _face(box: RationalBox, signs: list[int]) -> RationalBox:
    """The high end of each edge whose sign is 1, and the low end for -1."""
    return tuple(RationalEdge(edge.at(sign), fmpq(0)) if sign else edge for edge, sign in zip(box, signs))


def _halves(cell: _Cell) -> list[_Cell]:
    radii = [edge.radius for edge in cell.box]
    return [_Cell(box, cell.bound) for box in split(cell.box, radii.index(max(radii)))]


def _at_most_half(part: _Cell, box: RationalBox) -> list[_Cell]:
    """A part of a box, cut in two unless one of its edges has halved already. So the search always advances."""
    has_shrunk = any(old.radius and 2 * new.radius <= old.radius for new, old in zip(part.box, box))
    return [part] if has_shrunk else _halves(part)


def _hull(boxes: list[RationalBox]) -> RationalBox:
    ends = [[end for edge in edges for end in edge.ends] for edges in zip(*boxes)]
    return tuple(RationalEdge((min(each) + max(each)) / 2, (max(each) - min(each)) / 2) for each in ends)
