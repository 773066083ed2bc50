"""Shrinking an unbounded search in several variables to a box, where structure proves that safe.

Near a corner at infinity interval arithmetic cannot follow a ridge, but these two rules can.
"""

from __future__ import annotations

import itertools

from sympy import Symbol

from ...errors import Undecided
from ...expr.algebra import independent_parts, log_abs, split_indicators
from ...expr.nodes import (
    Call,
    Node,
    Product,
    Sum,
    Var,
    call,
    combine,
    exponent_of,
    factors,
    summands,
)
from ...expr.program import interval_over
from ...real import ONE, Exact, Piece, Value, working
from ...real.arithmetic import is_exactly
from ...real.box import Ranges, point_between
from ...real.functions import gamma
from ..closed_profiles import ClosedProfile, closed_profiles
from ..decompose.envelopes import suits_algebra
from ..decompose.subproblems import held_variables
from ..ranges import ends_of, is_bounded
from ..univariate.piecewise import as_piecewise
from .supremum import maximise

_REACHES = [Exact(4) ** (k * k) for k in range(1, 6)]


def bounded_by_concavity(f: Node, ranges: Ranges, level: Value | None = None) -> Ranges:
    """Ranges outside which f stays below the level (by default, below its supremum)."""
    if (smooth := _linked_smooth_factor(f, ranges)) is None:
        return ranges
    profiles = closed_profiles(smooth, ranges)
    if level is None and not f.has_branches and any(profile.covered for profile in profiles):
        return ranges  # the supremum will come from that profile instead
    if not _is_concave(log_abs(smooth), ranges):
        return _bounded_by_profiles(f, ranges, profiles, level)
    if (box := _box_with_low_faces(f, smooth, ranges, level)) is not None or is_bounded(ranges):
        return box or ranges
    if level is None and len(ranges) == 2 and suits_algebra([smooth], ranges):
        return ranges  # a ridge that runs off to infinity is then followed exactly
    raise Undecided("the function keeps rising towards infinity; bound the parameter space")


def _linked_smooth_factor(f: Node, ranges: Ranges) -> Node | None:
    """f less its indicators, if that links all the variables, and a search would meet infinity or a gamma's pole."""
    if len(ranges) < 2 or f.has_symbols or held_variables(ranges):
        return None
    if is_bounded(ranges) and not any(map(_is_gamma, factors(f)[1])):
        return None
    smooth = split_indicators(f)[1]
    if smooth.has_branches or smooth.variables != ranges.keys() or len(independent_parts(smooth)[1]) > 1:
        return None
    return smooth


def _bounded_by_profiles(f: Node, ranges: Ranges, profiles: list[ClosedProfile], level: Value | None) -> Ranges:
    """In two variables, f reaches the level only at an x where its profile over y does."""
    if len(ranges) == 2 and profiles and not is_bounded(ranges):
        level = _some_value(f, ranges) / 2 if level is None else level
        for profile in profiles:
            (x,) = ranges.keys() - {profile.y}
            ranges = ranges | {x: _where_high(profile.maximum, x, ranges[x], level)}
    return ranges


def _is_gamma(node: Node) -> bool:
    return type(node) is Call and node.function.name == "gamma"


def _box_with_low_faces(f: Node, smooth: Node, ranges: Ranges, level: Value | None) -> Ranges | None:
    """A log-concave function that is lower all round a box than somewhere inside is lower everywhere outside."""
    for reach in _REACHES:
        box = {x: _off_poles(smooth, x, _within(piece, reach), reach) for x, piece in ranges.items()}
        faces = [(x, end) for x in box for end, old in zip(ends_of(box[x]), ends_of(ranges[x])) if end is not old]
        suprema = [maximise(smooth, box | {x: Piece(end, end)}).value for x, end in faces]
        best = maximise(f, box).value
        with working(64):
            if all(face.ball() < best.ball() and (level is None or face < level) for face in suprema):
                return box
    return None


def _off_poles(f: Node, x: Symbol, piece: Piece, reach: Value) -> Piece:
    """The range, kept clear of a start at which a gamma function has its pole."""
    if piece.low == 0 and Call(gamma, Var(x)) in factors(f)[1]:
        return piece._replace(low=min(piece.high, ONE) / reach)
    return piece


def _within(piece: Piece, reach: Value) -> Piece:
    low, high = piece.low, piece.high
    if low.is_infinite():
        return piece._replace(low=-reach, high=reach) if high.is_infinite() else piece._replace(low=high - reach)
    return piece._replace(high=low + reach) if high.is_infinite() else piece


def _is_linear(node: Node) -> bool:
    return all(type(term) is Var for term in summands(node)[1])


def log_beta_terms(log_f: Node) -> Node:
    """The negative multiples of log B(x, y) in a sum. They are concave where x and y are positive, by Holder."""
    terms, found = dict(summands(log_f)[1]), []
    for x, y in itertools.combinations(log_f.variables, 2):
        parts = [call("loggamma", u) for u in (Var(x) + Var(y), Var(x), Var(y))]
        if all(part in terms for part in parts) and 0 < terms[parts[0]] == -terms[parts[1]] == -terms[parts[2]]:
            found += [(part, terms.pop(part)) for part in parts]
    return combine(found)


def _is_concave(log_f: Node, ranges: Ranges) -> bool:
    """True for the usual regression log-likelihoods. False only means that no rule applied."""
    terms = summands(log_f - log_beta_terms(log_f))[1]
    curvatures = [(_curvature(term, ranges), coefficient.sign()) for term, coefficient in terms.items()]
    return all(curvature is not None and curvature * sign <= 0 for curvature, sign in curvatures)


def _curvature(term: Node, ranges: Ranges) -> int | None:
    """1 if the term is convex, -1 if concave, 0 if linear."""
    if type(term) is Var:
        return 0
    if type(term) is Product and len(term.powers) == 1:
        ((base, exponent),) = term.powers.items()
        return 1 if _is_linear(base) and is_exactly(exponent, 2) else None
    if type(term) is not Call:
        return None
    inner = term.argument
    if term.function.name != "logabs":
        return 1 if term.function.name == "exp" and _is_linear(inner) else None
    return _curvature_of_log(inner, ranges)


def _curvature_of_log(inner: Node, ranges: Ranges) -> int | None:
    if _is_linear(inner):
        interval = interval_over(inner, ranges)
        return -1 if interval.low >= 0 or interval.high <= 0 else None
    if type(inner) is Call and inner.function.name in ("erfc", "expit") and _is_linear(inner.argument):
        return -1
    if type(inner) is Sum and inner.constant >= 0:  # the logarithm of a sum of exponentials
        exponents = [exponent_of(part) if size > 0 else None for part, size in inner.terms.items()]
        return 1 if all(exponent is not None and _is_linear(exponent) for exponent in exponents) else None
    return None


def _some_value(f: Node, ranges: Ranges) -> Value:
    """A positive lower bound on the supremum, from a box well inside the ranges."""
    for reach in _REACHES:
        boxes = {x: _within(piece, reach) for x, piece in ranges.items()}
        margins = {x: (box.high - box.low) / reach**2 for x, box in boxes.items()}
        found = maximise(f, {x: Piece(box.low + margins[x], box.high - margins[x]) for x, box in boxes.items()}).value
        if found > 0:
            return found
    raise Undecided("no point was found at which the function is positive")


def _where_high(profile: Node, x: Symbol, piece: Piece, level: Value) -> Piece:
    """A range with simple ends that holds every x at which the profile reaches the level."""
    found = as_piecewise(profile, x, piece.low, piece.high).above(piece, level, strict=False)
    if not found:
        return piece
    low, high = found[0].low, found[-1].high
    start = piece.low if low == piece.low else point_between(piece.low, low)
    end = piece.high if high == piece.high else point_between(high, piece.high)
    return Piece(start, end, piece.low_open and start is piece.low, piece.high_open and end is piece.high)
