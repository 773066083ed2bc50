"""Areas under beta and gamma kernels from their differential equation. Call these inside `working`.

Each kernel f has f' / f = p / q with p linear and q quadratic, as Pearson's densities do. So its Taylor
coefficients obey a recurrence of three terms, and so do the moments of a tail about its end. Hence the cost of an area
does not grow with the exponents.
"""

from __future__ import annotations

from flint import arb

from ..real import spend, working
from ..real.balls import UNKNOWN, magnitude
from ..real.precision import bits
from .continued_fraction import continued_fraction

_LARGE = 400
Terms = tuple[arb, arb, arb, arb]  # p0, p1, q1, q2, where f'(x + u) / f(x + u) = (p0 + p1 u) / (1 + q1 u + q2 u**2)


class Pearson:
    """A kernel f on an interval."""

    def is_steep(self, side: int) -> bool:
        """Whether f is log-concave, and falls fast enough towards that end for `tail` to be quick."""
        raise NotImplementedError

    def log_value(self, x: arb) -> arb:
        raise NotImplementedError

    def log_derivative(self, x: arb) -> arb:
        raise NotImplementedError

    def terms(self, x: arb) -> Terms:
        raise NotImplementedError

    def near_side(self, x: arb) -> int:
        """The side of x whose tail is about the smaller one."""
        raise NotImplementedError

    def tail_ratio(self, x: arb, side: int, goal: int) -> arb:
        """The area from x to the near end on this side, over f(x), to about `goal` bits. NaN if it would be slow."""
        raise NotImplementedError

    def point_past(self, x: arb, area: arb) -> arb:
        """The point x + h such that the area from x to it is `area` times f(x), or NaN unless that is near x.

        Let the ball G hold f' / f within 2 |area| of x. There f(x + u) / f(x) lies between exp(g u) at the two ends g
        of G, so its integral up to h is (exp(g h) - 1) / g for some g in G. With t = g * area and |t| < 1/4, that
        passes `area` before |h| = 2 |area|, and equals it at h = area * log(1 + t) / t. The series of that quotient
        is 1 - t / 2 and a rest below t**2 / 2. So the step triples the correct digits.
        """
        around = arb(x, 2 * area)
        t = self.log_derivative(around) * area
        if not (self.is_inside(around) and abs(t) < 0.25):
            return UNKNOWN
        return x + area * (1 - (t + arb(0, t * t)) / 2)

    def is_inside(self, x: arb) -> bool:
        raise NotImplementedError

    def value(self, x: arb) -> arb:
        """f over a ball, by the mean value theorem, since the large terms of its logarithm cancel."""
        if x.is_exact():
            return self.log_value(x).exp()
        return (self.log_value(x.mid()) + self.log_derivative(x) * (x - x.mid())).exp()

    def mean_near(self, x: arb, width: arb, reach: float = 1) -> arb | None:
        """The mean of f(x + u) / f(x) for u from 0 to `width`. None if log f may move by more than about `reach`."""
        p0, p1, q1, q2 = self.terms(x)
        p0, p1, q1, q2 = p0 * width, p1 * width * width, q1 * width, q2 * width * width
        fading, lasting = abs(p0) + abs(p1), abs(q1) + abs(q2)
        if not (fading < reach and lasting < 0.3):
            return None
        before, term, found = arb(0), arb(1), arb(1)
        k, least, tolerance = 0, 4 * float(fading.upper()), arb((1, 4 - bits()))
        p1 += q2
        while k <= least or abs(before.mid()) + abs(term.mid()) > tolerance:
            before, term = term, ((p0 - k * q1) * term + (p1 - k * q2) * before) / (k + 1)
            k += 1
            found += term / (k + 1)
            if k % 256 == 0:
                spend()
        # Each further term is under 0.25 + 0.3 times the larger of the two before it.
        return found + arb(0, 3 * (abs(before) + abs(term)).upper())

    def tail(self, x: arb, side: int) -> arb:
        """The area from an exact x to the low end (side -1) or high end (side 1), if f `is_steep` there."""
        goal, found = bits(), arb(0)
        while True:
            spend()
            value, (p0, p1, q1, q2) = self.value(x), self.terms(x)
            # log f is concave, so it lies below its tangent.
            if side * p0 < 0 and (rest := value / abs(p0)) < found * arb((1, -goal)):
                return found + rest * arb(0.5, 0.5)
            reach = goal // 4 + 8
            with working(12):
                width = (side / (abs(p0) / reach + (abs(p1) / reach).sqrt() + 4 * (abs(q1) + abs(q2).sqrt()))).mid()
            following = (x + width).mid()
            spare = max(0, -magnitude(value * width / found)) if found > 0 else 0
            with working(max(goal - spare, 32) + 2 * reach):
                mean = self.mean_near(x, following - x, 2 * reach)
            if mean is None:
                return arb.nan()
            found, x = found + value * abs(following - x) * mean, following


class BetaKernel(Pearson):
    """x**a * (1 - x)**b."""

    def __init__(self, a: arb, b: arb) -> None:
        self.a, self.b = a, b

    def is_steep(self, side: int) -> bool:
        return bool(self.a >= 0 and self.b >= 0 and (self.b if side > 0 else self.a) > _LARGE)

    def log_value(self, x: arb) -> arb:
        return self.a * x.log() + self.b * (-x).log1p()

    def log_derivative(self, x: arb) -> arb:
        return self.a / x - self.b / (1 - x)

    def terms(self, x: arb) -> Terms:
        scale = 1 / (x * (1 - x))
        return self.log_derivative(x), -(self.a + self.b) * scale, (1 - 2 * x) * scale, -scale

    def is_inside(self, x: arb) -> bool:
        return bool(0 < x < 1)

    def near_side(self, x: arb) -> int:
        return -1 if (self.a + self.b + 1) * x < self.a + 0.5 else 1

    def tail_ratio(self, x: arb, side: int, goal: int) -> arb:
        """For the tail below x, with y = 1 - x and a whole b. The tail above is its mirror image.

        In the odds w = t / (1 - t) the kernel is g = w**a / (1 + w)**(a + b + 2), and (w (1 + w) g)' is
        (a + 1 - b w) g. Let J(k) be the integral of (x / y - w)**k * g up to x / y, so that J(0) is the tail.
        Integrating by parts, with c = (a + 1) y - b x and r(k) = (b + 1 - k) * y * J(k) / J(k - 1), gives

            r(k) = k (b + 1 - k) x / (c + k (1 + x) + r(k + 1))   and   J(0) = x y f(x) / (c + r(1)).

        No r(k) up to b + 1 is negative. Dividing them all by sqrt(x) leaves whole numerators.
        """
        a, b, x, y = (self.a, self.b, x, 1 - x) if side < 0 else (self.b, self.a, 1 - x, x)
        if (top := _whole(b + 1)) is None:
            return UNKNOWN
        root = x.sqrt()
        return root * y / continued_fraction(((a + 1) * y - b * x) / root, (1 + x) / root, top, goal)


class GammaKernel(Pearson):
    """x**a * exp(-x)."""

    def __init__(self, a: arb) -> None:
        self.a = a

    def is_steep(self, side: int) -> bool:
        return bool(self.a >= (0 if side > 0 else _LARGE))

    def log_value(self, x: arb) -> arb:
        return self.a * x.log() - x

    def log_derivative(self, x: arb) -> arb:
        return self.a / x - 1

    def terms(self, x: arb) -> Terms:
        return self.log_derivative(x), -1 / x, 1 / x, arb(0)

    def is_inside(self, x: arb) -> bool:
        return bool(x > 0)

    def near_side(self, x: arb) -> int:
        return -1 if x < self.a + 0.5 else 1

    def tail_ratio(self, x: arb, side: int, goal: int) -> arb:
        """Let J(k) be the integral of |t - x|**k * f over the tail, and integrate (t f)' = (a + 1 - t) f by parts.

        Below, r(k) = J(k) / J(k - 1) is k x / (c + k + r(k + 1)), with c = a + 1 - x. Above, for a whole a, weigh by
        (1 - x / t)**k instead: r(k) = (a + 1 - k) J(k) / J(k - 1) is k (a + 1 - k) / (c + 2 k + r(k + 1)), with
        c = x - a. In both, J(0) = x f(x) / (c + r(1)), and no r(k) in use is negative.
        """
        if side < 0:
            root = x.sqrt()
            return root / continued_fraction((self.a + 1 - x) / root, 1 / root, None, goal)
        top = _whole(self.a + 1)
        return UNKNOWN if top is None else x / continued_fraction(x - self.a, arb(2), top, goal)


def _whole(shape: arb) -> int | None:
    size = float(shape)
    return int(size) if 0 < size < 2.0**53 and shape.is_integer() else None
