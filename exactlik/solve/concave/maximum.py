"""The supremum of a concave function over a polyhedron.

Forget the inequalities, and go from any point of the polyhedron towards the maximiser, or along a direction of
recession. The function does not fall. So either no inequality bars the way, or the supremum is that on one of the faces
that do.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...caching import remembered
from ...errors import Undecided
from ...real import INFINITY, ZERO, Exact, Value, budget, maximum, spend, working
from ...real.arithmetic import is_exactly
from .guesses import Guess, climb, float_forms
from .linear import Constraint, Flat, Linear, is_feasible
from .objective import FLOAT_BITS, Objective, Recession
from .stationary import SLOW_PROOFS, Stationary
from .values import Coordinate, Height, Squeezed

_TIE_BITS = 120


class NoMaximum(Undecided):
    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "the log-likelihood is concave, but no single maximum was found: it may keep rising towards infinity, "
            "or be flat in some direction, or some covariates may be nearly collinear"
        )


class Peak(NamedTuple):
    """A supremum of exp(f). Unless it is a limit, it is reached: at `point` alone, if that is known."""

    value: Value
    point: tuple[Value, ...] | None = None
    is_limit: bool = False


class Summit:
    """What is known of an objective on a flat, with no inequalities."""

    def __init__(self, objective: Objective, flat: Flat) -> None:
        self.objective, self.flat = objective, flat
        self.guess: Guess = climb(objective, float_forms(flat.equations, objective.dimension))
        self.stationary = Stationary(objective, flat.equations, self.guess)
        self.recession: Recession | None = None
        self.peak: Peak | None = None
        self.is_proved_in_floats = self.guess.converged and self.stationary.prove(FLOAT_BITS)
        if not self.is_proved_in_floats:
            self.recession = objective.recession(flat.equations)
        if self.recession is None and self.stationary.prove(*SLOW_PROOFS):
            self.peak = self._overall_peak() or Peak(Height(self.stationary), self._point())

    def _overall_peak(self) -> Peak | None:
        """The peak with no constraint, if it lies exactly on the flat. The two then tie."""
        multipliers = self.stationary.enclosure().box[self.objective.dimension :]
        if not len(multipliers) or not all(each.contains(0) for each in multipliers):
            return None
        peak = summit_on(self.objective, Flat()).peak
        if peak is None or peak.point is None:
            return None
        return peak if all(is_exactly(equation.at(peak.point), 0) for equation in self.flat.equations) else None

    def _point(self) -> tuple[Value, ...]:
        """The pivots are written in the free coordinates, so that the point lies on the flat exactly."""
        point: list[Value] = [Coordinate(self.stationary, j) for j in range(self.objective.dimension)]
        zeros = [j for j, ball in enumerate(self.stationary.enclosure().box) if ball.contains(0)]
        if zeros and not self.flat.equations and self.objective.peaks_at_zero(zeros):
            point = [ZERO if j in zeros else each for j, each in enumerate(point)]
        return self.flat.point(point)


@remembered
def _summits(objective: Objective) -> dict[Hashable, Summit]:
    return {}


def summit_on(objective: Objective, flat: Flat) -> Summit:
    known = _summits(objective)
    if flat.key not in known:
        with working():
            known[flat.key] = Summit(objective, flat)
    return known[flat.key]


def rough_sign(value: Value) -> int | None:
    """None for what seems to be a tie."""
    try:
        with budget(extra_bits=_TIE_BITS):
            return value.sign()
    except Undecided:
        return None


class Polyhedron(NamedTuple):
    """The part of a flat that meets some inequalities, each of which varies on it."""

    flat: Flat
    inequalities: tuple[Constraint, ...] = ()

    @property
    def key(self) -> Hashable:
        return self.flat.key, frozenset((form.key, relation) for form, relation in self.inequalities)

    def meet(self, objective: Objective, constraints: Sequence[Constraint]) -> Polyhedron | None:
        """None if no point of the objective's domain is left."""
        flat = self.flat.cut(*[form for form, relation in constraints if relation == "="])
        inequalities = [*self.inequalities, *[each for each in constraints if each.relation != "="]]
        if flat is None or not is_feasible(flat, [*inequalities, *[Constraint(h, ">") for h in objective.domain]]):
            return None
        return Polyhedron(flat, tuple(each for each in inequalities if flat.constant(each.form) is None))

    def faces(self, objective: Objective, walls: Sequence[Constraint]) -> Iterator[tuple[Polyhedron, Linear]]:
        """The faces of the closure on which one of these inequalities is tight, each with that one's form."""
        closure = Polyhedron(self.flat, tuple(Constraint(form, ">=") for form, _ in self.inequalities))
        for form, _ in walls:
            spend()
            if (face := closure.meet(objective, [Constraint(form, "=")])) is not None:
                yield face, form

    def walls_along(self, direction: Sequence[Value]) -> list[Constraint]:
        return [each for each in self.inequalities if each.form.along(direction).sign() < 0]

    def far_along(self, direction: tuple[Value, ...]) -> Polyhedron:
        """A cross-section, far along a direction that no wall bars."""
        flat = self.flat.cut(Linear(direction))
        assert flat is not None
        return Polyhedron(flat, tuple(each for each in self.inequalities if each.form.along(direction).sign() == 0))

    def holds(self, point: Sequence[Value]) -> bool:
        """Whether a point of the closure meets the strict inequalities."""
        return all(form.at(point).sign() > 0 for form, relation in self.inequalities if relation == ">")


def direction_of(recession: Recession) -> tuple[Value, ...]:
    return tuple(each if isinstance(each, Value) else Exact(each) for each in recession.direction)


def flat_directions(objective: Objective, fixed: Sequence[Linear]) -> list[tuple[Value, ...]]:
    """A basis of the directions that change neither f nor the `fixed` forms."""
    directions: list[tuple[Value, ...]] = []
    while (found := objective.recession([*fixed, *map(Linear, directions)])) is not None and found.limit is objective:
        directions.append(direction_of(found))
    return directions


def peaks(objective: Objective, region: Polyhedron) -> list[Peak]:
    """Suprema over parts of the closure of a polyhedron that is not empty. The greatest is that over all of it."""
    known = _peaks(objective)
    if (key := region.key) not in known:
        known[key] = _find_peaks(objective, region)
    return known[key]


@remembered
def _peaks(objective: Objective) -> dict[Hashable, list[Peak]]:
    return {}


def _find_peaks(objective: Objective, region: Polyhedron) -> list[Peak]:
    if (constant := objective.constant_value()) is not None:
        return [Peak(constant)]
    summit = summit_on(objective, region.flat)
    if summit.recession is not None:
        return _along(objective, region, summit.recession)
    if summit.peak is None or summit.peak.point is None:
        raise NoMaximum
    signs = [(each, rough_sign(each.form.at(summit.peak.point))) for each in region.inequalities]
    if not (walls := [each for each, sign in signs if sign is None or sign < 0]):
        return [summit.peak]
    if len(walls) > 1 and (peak := _by_active_set(objective, region)) is not None:
        return [peak]
    on_faces = _on_faces(objective, region, walls)
    if any(sign == -1 for _, sign in signs):
        return on_faces
    return [Peak(Squeezed(greatest(on_faces), summit.peak.value))]


def _by_active_set(objective: Objective, region: Polyhedron) -> Peak | None:
    """A short cut past the faces' great number, by the Karush-Kuhn-Tucker conditions.

    A point of the polyhedron that is highest on some independent walls is highest of all if their multipliers are
    positive. One's is, if the highest point on the other walls breaks its inequality.
    """

    def peak_on(walls: Iterable[Linear]) -> Peak | None:
        face = Polyhedron(region.flat).meet(objective, [Constraint(form, "=") for form in walls])
        return None if face is None else summit_on(objective, face.flat).peak

    def side(form: Linear, peak: Peak | None) -> int | None:
        return None if peak is None or peak.point is None else rough_sign(form.at(peak.point))

    active: list[Linear] = []
    for _ in range(3 * len(region.inequalities)):
        spend()
        peak = peak_on(active)
        others = [form for form, _ in region.inequalities if not any(form is each for each in active)]
        signs = [side(form, peak) for form in others]
        if peak is None or None in signs:
            return None
        if -1 in signs:
            active.append(others[signs.index(-1)])
            continue
        freed = [side(form, peak_on(active[:k] + active[k + 1 :])) for k, form in enumerate(active)]
        if not (idle := [k for k, sign in enumerate(freed) if sign != -1]):
            return peak
        del active[idle[0]]
    return None


def _on_faces(objective: Objective, region: Polyhedron, walls: Sequence[Constraint]) -> list[Peak]:
    found = [peak for face, _ in region.faces(objective, walls) for peak in peaks(objective, face)]
    return list({id(peak.value): peak for peak in found}.values())


def _along(objective: Objective, region: Polyhedron, recession: Recession) -> list[Peak]:
    direction, is_flat = direction_of(recession), recession.limit is objective
    if walls := region.walls_along(direction):
        found = _on_faces(objective, region, walls)
        return [peak._replace(point=None) for peak in found] if is_flat else found
    if recession.limit is None:
        return [Peak(INFINITY, is_limit=True)]
    found = peaks(recession.limit, region.far_along(direction))
    return [Peak(peak.value, None, peak.is_limit or not is_flat) for peak in found]


def greatest(found: Sequence[Peak]) -> Value:
    return ZERO if not found else found[0].value if len(found) == 1 else maximum([peak.value for peak in found])
