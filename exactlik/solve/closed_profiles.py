"""The supremum over one variable in closed form, where it acts as a normal mean, a scale or a chance."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy
from sympy import Symbol

from ..caching import remembered
from ..errors import InputError, Undecided
from ..expr.algebra import (
    derivative,
    fix,
    in_powers_of,
    log_abs,
    split_indicators,
    substitute,
    times,
)
from ..expr.domain import with_domain_of
from ..expr.nodes import (
    ZERO_NODE,
    Call,
    Const,
    Node,
    Sum,
    Undefined,
    Var,
    add,
    call,
    combine,
    exponent_of,
    factors,
    is_zero,
    multiply,
    summands,
    unscaled,
)
from ..expr.rational import factorised, unmasked
from ..real import HALF, PI, ZERO, Exact, Piece, Value, sqrt, working
from ..real.box import Ranges
from .decompose.envelopes import unmarked_holes
from .misfits import is_misfit_positive, is_positive, parabola_in
from .ranges import ends_of, open_interval, without

_W = sympy.Dummy("w")


class ClosedProfile(NamedTuple):
    """Over y, f is highest at `position` alone, where it is `maximum`. `covered` says that y's range always holds that.

    Where `position` has no value, `maximum` is only a bound.
    """

    y: Symbol
    maximum: Node
    position: Node
    covered: bool
    others: Ranges
    rate: Node | None = None  # for a normal mean: f = maximum * exp(-rate * (y - position)**2)

    def has_whole_fibres(self, f: Node, piece: Piece) -> bool:
        """A proof that inside y's range f has no hole that depends on y. The peak could otherwise fall into one."""
        inside = self.others | {self.y: open_interval(*ends_of(piece))}
        tests = [hole.test for hole in unmarked_holes(f, inside) if self.y in hole.test.variables]
        return all(is_misfit_positive(test, inside) for test in tests)

    def normal_area(self, piece: Piece) -> Node | None:
        """The integral of f over y, for a normal mean on the line or a half of it."""
        ends = [(end, side) for end, side in zip(ends_of(piece), (1, -1)) if not end.is_infinite()]
        if self.rate is None or len(ends) == 2:
            return None
        area = self.maximum * sqrt(PI) * self.rate**-HALF
        for end, side in ends:
            area *= call("erfc", side * (Const(end) - self.position) * self.rate**HALF) / 2
        return area


def closed_profiles(f: Node, ranges: Ranges) -> list[ClosedProfile]:
    """Every profile found for a function that is not negative, the covered ones first."""
    if f.has_symbols or not any(exponent_of(base) or _is_misfit(base, n) for base, n in factors(f)[1].items()):
        return []
    conditions, smooth = split_indicators(f)
    if smooth.has_branches:
        return []
    found: list[ClosedProfile] = []
    with working():
        ranges = without_void_zeros(smooth, ranges)
        for rule, y in itertools.product((_over_mean, _over_misfit, _over_scale, _over_chance), ranges):
            with suppress(InputError, Undecided):
                found += rule(smooth, y, ranges) if y in smooth.variables - conditions.variables else ()
    found = [profile._replace(maximum=times(profile.maximum, conditions)) for profile in found]
    return sorted(found, key=lambda profile: not profile.covered)


def in_order_of_use(f: Node, ranges: Ranges) -> Iterator[ClosedProfile]:
    """The profiles, first those that leave another to follow."""
    last = []
    for profile in closed_profiles(f, ranges):
        if len(ranges) > 2 and not closed_profiles(profile.maximum, profile.others):
            last.append(profile)
        else:
            yield profile
    yield from last


def without_void_zeros(f: Node, ranges: Ranges) -> Ranges:
    return {x: piece._replace(low_open=True) if _void_at_zero(f, x, piece) else piece for x, piece in ranges.items()}


def _void_at_zero(f: Node, x: Symbol, piece: Piece) -> bool:
    """Whether the range holds its start at 0, where f is zero or undefined and so cannot matter."""
    return not piece.low_open and piece.low == 0 and _is_void_at_zero(f, x)


@remembered
def _is_void_at_zero(f: Node, x: Symbol) -> bool:
    with suppress(Undefined):
        return is_zero(unmasked(fix(f, {x: ZERO})))
    return True


def _over_mean(f: Node, y: Symbol, ranges: Ranges) -> Iterator[ClosedProfile]:
    """f = rest * exp(a parabola in y that opens downward)."""
    scale, powers = factors(f)
    moving = [base for base in powers if y in base.variables]
    exponent = exponent_of(moving[0]) if len(moving) == 1 else None
    parabola = None if exponent is None else parabola_in(exponent, y)
    if parabola is not None and is_misfit_positive(-parabola.leading, ranges):
        rest = multiply([pair for pair in powers.items() if pair[0] is not moving[0]], scale)
        covered = _lies_inside(parabola.centre, y, ranges)
        yield ClosedProfile(
            y, rest * call("exp", parabola.extreme), parabola.centre, covered, without(ranges, y), -parabola.leading
        )


def _over_misfit(f: Node, y: Symbol, ranges: Ranges) -> Iterator[ClosedProfile]:
    """f = rest / (a positive parabola in y)**n, which is what remains of a normal mean once its scale is taken out."""
    scale, powers = factors(f)
    moving = [base for base in powers if y in base.variables]
    if len(moving) == 1 and _is_misfit(moving[0], powers[moving[0]]) and (parabola := parabola_in(moving[0], y)):
        extreme, leading, centre = parabola
        if is_misfit_positive(leading, ranges) and is_misfit_positive(extreme, ranges):
            maximum = multiply([(extreme if base is moving[0] else base, n) for base, n in powers.items()], scale)
            yield ClosedProfile(y, maximum, centre, _lies_inside(centre, y, ranges), without(ranges, y))


def _is_misfit(base: Node, exponent: Value) -> bool:
    return type(base) is Sum and len(base.variables) > 1 and type(exponent) is Exact and exponent < 0


def _over_scale(f: Node, y: Symbol, ranges: Ranges) -> Iterator[ClosedProfile]:
    """log f = c + a*w - b*exp(k*w) with b > 0 and a / k > 0, where w is log y for a scale and y for a location."""
    is_scale = ranges[y].low >= 0
    if not any(exponent_of(base) and y in base.variables for base in factors(f)[1]):
        return
    log_f = log_abs(substitute(f, {y: call("exp", Var(_W)) if is_scale else Var(_W)}))
    if (form := _line_less_exponential(log_f)) is None:
        return
    line, a, b, k = form
    shape = a / k
    if is_positive(shape, ranges) and is_positive(k**2, ranges) and is_misfit_positive(b, ranges):
        maximum = fix(line, {_W: ZERO}) + shape * (call("log", shape) - _log_of_sum(b) - 1)
        covered = (ranges[y].low == 0 or ranges[y].low.is_infinite()) and ranges[y].high.is_infinite()
        position = (shape / b) ** (1 / k) if is_scale else call("log", shape / b) / k
        yield ClosedProfile(y, call("exp", maximum), position, covered, without(ranges, y))


def _log_of_sum(b: Node) -> Node:
    """log(b). In a sum of terms exp(c*u) the greatest c is taken out, so that the sum has a limit as u grows."""
    constant, terms = summands(b)
    exponents = [unscaled(exponent_of(term) or ZERO_NODE) for term in terms]
    if len(terms) < 2 or constant.sign() or len({u for u, _ in exponents}) > 1 or is_zero(exponents[0][0]):
        return call("log", b)
    largest = exponents[0][0] * max((c for _, c in exponents), key=lambda c: c.ball().mid())
    return largest + call("log", add(term * size * call("exp", -largest) for term, size in terms.items()))


def _line_less_exponential(log_f: Node) -> tuple[Node, Node, Node, Node] | None:
    """(c + a*w, a, b, k) if log f = c + a*w - b*exp(k*w), where a is not plainly zero."""
    constant, terms = summands(log_f)
    affine: list[Node] = [Const(constant)]
    falling: list[Node] = []
    rates = set()
    for term, size in terms.items():
        exponents = [u for u in map(exponent_of, factors(term)[1]) if u is not None and _W in u.variables]
        (falling if exponents else affine).append(term * size)
        rates |= {derivative(u, _W) for u in exponents}
    if len(rates) != 1:
        return None
    (k,), a = rates, derivative(add(affine), _W)
    b = add(-term * call("exp", -k * Var(_W)) for term in falling)
    if is_zero(a) or any(_W in node.variables for node in (k, a, b)):
        return None
    return add(affine), a, b, k


def _over_chance(f: Node, y: Symbol, ranges: Ranges) -> Iterator[ClosedProfile]:
    """log f = c + a*log(u) + b*log(1 - u) with a, b > 0, where u is a ratio of linear terms in y that lies in [0, 1].

    That is concave in u, and highest at u = a / (a + b).
    """
    rest, weights = _weighted_logs(log_abs(f), y)
    if len(weights) != 2:
        return
    (u, a), (v, b) = weights.items()
    if not is_zero(u + v - 1):
        # With v = 1 + k*u, the chances are k*u / v and 1 / v.
        (u, a), (v, b) = sorted(weights.items(), key=lambda pair: type(pair[0]) is Sum)
        if y in (k := factorised(v - 1) / u).variables or not is_positive(k, ranges):
            return
        rest, (u, v), b = rest - a * log_abs(k), (k * u / v, 1 / v), -a - b
    if (ratio := in_powers_of(u, y, 1)) is None or y not in factorised(u).variables:
        return
    inside = {x: piece._replace(low_open=True, high_open=True) for x, piece in ranges.items()}
    is_a_chance = all(is_positive(factorised(each), inside) for each in (u, v))
    if is_a_chance and is_positive(a, ranges) and is_positive(b, ranges):
        (top, top_slope, *_), (bottom, bottom_slope, *_) = ([*side, ZERO_NODE] for side in ratio)
        slope = factorised(bottom_slope * a - top_slope * (a + b))
        # Where the slope is zero, u reaches its best at no y or at every y. That hole must not cancel.
        position = with_domain_of([1 / slope], factorised((top * (a + b) - bottom * a) / slope), ranges)
        maximum = rest - a * call("log", 1 + b / a) - b * call("log", 1 + a / b)
        yield ClosedProfile(y, call("exp", maximum), position, _lies_inside(position, y, ranges), without(ranges, y))


def _lies_inside(position: Node, y: Symbol, ranges: Ranges) -> bool:
    gaps = [side * (position - end) for end, side in zip(ends_of(ranges[y]), (1, -1)) if not end.is_infinite()]
    return all(is_positive(gap, ranges) or is_positive(factorised(gap), ranges) for gap in gaps)


def _weighted_logs(log_f: Node, y: Symbol) -> tuple[Node, dict[Node, Node]]:
    """(c, {u: a}) if log f = c + the sum of a*log|u|, where y occurs in each u and nowhere else. Otherwise no u."""
    constant, terms = summands(log_f)
    weights: dict[Node, Node] = {}
    for term, size in terms.items():
        if y in term.variables:
            moving = next(base for base in factors(term)[1] if y in base.variables)
            weight = term * size / moving
            if type(moving) is not Call or moving.function.name not in ("log", "logabs") or y in weight.variables:
                return log_f, {}
            weights[moving.argument] = weights.get(moving.argument, ZERO_NODE) + weight
    return combine([pair for pair in terms.items() if y not in pair[0].variables], constant), weights
