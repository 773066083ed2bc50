"""A proved solution of Lagrange's equations, to any precision.

Claim (interval Newton; Neumaier, Interval Methods for Systems of Equations, theorem 5.1.7). Let J hold the Jacobian of
F at every point of a box Z, let every matrix in J be regular, and let z be in Z. Then N = z - J**-1 F(z) holds every
zero of F in Z, and if N lies in Z then there is exactly one.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat

from ...caching import Caching, remembered
from ...errors import Reason, Undecided
from ...real import Value, spend, working
from ...real.precision import bits
from .guesses import Guess
from .lagrange import Array, Lagrange
from .linear import Linear, Ratio
from .objective import FLOAT_BITS, ClosedPeak, Objective

QUICK_BITS = 64  # up to here the first proof's enclosure serves, though it may have only 30 bits or so
SLOW_PROOFS = (128, 400)  # the precisions for a problem that is too ill-conditioned for floats


class _Enclosure(NamedTuple):
    """A box around the solution and the objective there, with two matrices that hold throughout the box."""

    box: Array
    value: arb
    jacobian: arb_mat
    information: Array


def _array(balls: Sequence[arb]) -> Array:
    return np.fromiter(balls, dtype=object, count=len(balls))


def _ball_form(form: Linear) -> list[arb]:
    return [each.ball() for each in (*form.coefficients, form.constant)]


def _middle(box: Array) -> Array:
    return _array([ball.mid() for ball in box])


def _solve(jacobian: arb_mat, residual: Array, algorithm: str = "precond") -> Array:
    """NaN unless every matrix in the ball is proved regular."""
    right = arb_mat(len(residual), 1, residual.tolist())
    return _array(jacobian.solve(right, nonstop=True, algorithm=algorithm).entries())


class Stationary(Caching):
    """The maximiser on a flat; or, given a ratio and a level of exp(f), the point at which the ratio is extreme."""

    _known: _Enclosure | None = None
    _bits = QUICK_BITS

    def __init__(
        self,
        objective: Objective,
        equations: Sequence[Linear],
        guess: Guess,
        ratio: Ratio | None = None,
        level: Value | None = None,
    ) -> None:
        self.objective, self.equations, self.guess, self.ratio, self.level = objective, equations, guess, ratio, level

    def system(self) -> Lagrange:
        return self._system(self.ratio, self.level)

    def _system(self, ratio: Ratio | None, level: Value | None) -> Lagrange:
        forms = [*self.equations, ratio.numerator] if ratio else self.equations
        rows = _array([ball for form in forms for ball in _ball_form(form)]).reshape(-1, self.objective.dimension + 1)
        if ratio is None or level is None:
            return Lagrange(rows)
        return Lagrange(rows, _array(_ball_form(ratio.denominator)), level.ball().log())

    @remembered
    def closed_peak(self) -> ClosedPeak | None:
        """The maximiser is unique, since the Jacobian is regular, so any highest point is this one."""
        if self.ratio is not None:
            return None
        with working(QUICK_BITS):
            return self.objective.closed_peak(self.equations, self._coordinates)

    def _coordinates(self) -> list[arb]:
        return list(self.enclosure().box[: self.objective.dimension])

    def wald_limit(self, ratio: Ratio, level: Value, side: int) -> Array:
        """From a maximiser, a guess in floats at an end of the ratio's set."""
        top, system = self.enclosure(), self._system(ratio, level)
        solve = functools.partial(_solve, top.jacobian, algorithm="approx")
        return system.wald_limit(top.box, solve, top.value - system.level, side).astype(float)

    def prove(self, *precisions: int) -> bool:
        """Whether a solution is proved to lie near the guess, at one of these precisions."""
        if self._known is None and np.isfinite(self.guess.z).all():
            z = _array([arb(each) for each in self.guess.z.tolist()])
            for precision in precisions:
                with working(precision):
                    self._known = self._near(z if precision <= FLOAT_BITS else (z := self._polished(z)))
                if self._known is not None:
                    break
        return self._known is not None

    def _evaluate(self, system: Lagrange, z: Array) -> tuple[arb, Array, Array]:
        """The objective, its gradient, and the equations' residual."""
        spend()
        value, slopes = self.objective.enclose(z[: self.objective.dimension].tolist())
        gradient = _array(slopes)
        return value, gradient, system.residual(z, value, gradient)

    def _jacobian(self, system: Lagrange, box: Array, z: Array, gradient: Array) -> tuple[arb_mat, Array]:
        """The Jacobian and the information over a box, from the gradient at its point z."""
        p = len(gradient)
        information = _array(self.objective.information(box[:p].tolist()).entries()).reshape(p, p)
        over_box = gradient if self.ratio is None else _moved(gradient, information, box[:p] - z[:p])
        return arb_mat(system.jacobian(box, over_box, information).tolist()), information

    def _polished(self, z: Array) -> Array:
        """A better guess, by Newton's steps at the working precision."""
        system = self.system()
        for _ in range(15):
            _, gradient, residual = self._evaluate(system, z)
            step = _solve(self._jacobian(system, z, z, gradient)[0], residual, "approx")
            if not all(each.is_finite() for each in step):
                break
            z = _middle(z - step)
            if max(abs(each) for each in _middle(step)) < max(abs(each) for each in z) * 2.0 ** (-bits() // 2):
                break
        return z

    def _near(self, z: Array) -> _Enclosure | None:
        """The claim, on boxes about z that are a few times as wide as Newton's step."""
        system, p = self.system(), self.objective.dimension
        value, gradient, residual = self._evaluate(system, z)
        step = self._rough_step(system, z, gradient, residual)
        for _ in range(3):
            if not all(each.is_finite() for each in step):
                break
            box = _array([arb(at, 4 * each.abs_upper()) for at, each in zip(z, step)])
            if not all(form.ball(box.tolist()) > 0 for form in self.objective.domain):
                break
            jacobian, information = self._jacobian(system, box, z, gradient)
            step = _solve(jacobian, residual)
            if all(each.is_finite() and outer.contains(each) for outer, each in zip(box, z - step)):
                return _Enclosure(
                    z - step, _value_after(value, gradient, information, -step[:p]), jacobian, information
                )
        return None

    def _rough_step(self, system: Lagrange, z: Array, gradient: Array, residual: Array) -> Array:
        """About how far the solution may be. The floor leaves room for the rounding of z."""
        floor = z * arb((1, 2 - bits()))
        if bits() <= FLOAT_BITS:
            with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
                sizes = abs(np.linalg.inv(self.guess.jacobian)) @ [float(each.abs_upper()) for each in residual]
                return abs(floor) + sizes
        return abs(floor) + abs(_solve(self._jacobian(system, z, z, gradient)[0], residual))

    def enclosure(self) -> _Enclosure:
        """At the working precision."""
        if not self.prove(FLOAT_BITS, *SLOW_PROOFS) or self._known is None:
            raise Undecided("a stationary point could not be enclosed", reason=Reason.PRECISION)
        goal = bits()
        if self._bits < goal:
            with working(goal + 32):
                self._known = self._narrowed(self._known, goal)
            self._bits = goal
        return self._known

    def _narrowed(self, known: _Enclosure, goal: int) -> _Enclosure:
        """Newton's steps inside the box. The Jacobian, which costs most, is renewed only if many bits are missing."""
        system, p = self.system(), self.objective.dimension
        sizes = [ball.abs_upper() + ball.rad() * 2**30 for ball in known.box]

        def accuracy(box: Array) -> float:
            widths = [ball.rad() / size for ball, size in zip(box, sizes) if ball.rad() > 0]
            return -float(max(width.upper() for width in widths).log()) / np.log(2) if widths else np.inf

        gain = 30.0
        while True:
            box, _, jacobian, information = known
            z, had = _middle(box), accuracy(box)
            value, gradient, residual = self._evaluate(system, z)
            if is_fresh := goal - had > 4 * gain:
                jacobian, information = self._jacobian(system, box, z, gradient)
            step = _solve(jacobian, residual)
            if not all(each.is_finite() for each in step):
                return known
            box = _array([old.intersection(new) for old, new in zip(box, z - step)])
            if not all(old.contains(new.mid()) for old, new in zip(known.box, box)):
                return known  # the matrices might not hold at the next point
            known = _Enclosure(box, _value_after(value, gradient, information, -step[:p]), jacobian, information)
            gain = accuracy(box) - had
            if not accuracy(box) < goal or (is_fresh and not gain > 2):
                return known


def _moved(gradient: Array, information: Array, shift: Array) -> Array:
    """The gradient at z + shift, by the mean value theorem."""
    return gradient - information @ shift


def _value_after(value: arb, gradient: Array, information: Array, shift: Array) -> arb:
    """f(z + shift), by Taylor's theorem."""
    return value + shift @ _moved(gradient, information, shift / 2)
