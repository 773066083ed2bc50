"""Proving that a likelihood is log-concave in (location / scale, 1 / scale).

If a density is log-concave, then so is its integral from u to v, as a function of both ends where u < v (Prekopa 1973).
"""

from __future__ import annotations

import statistics

from sympy import Symbol

from ...caching import Caching, remembered
from ...enclosure.column import OBSERVATION
from ...enclosure.column_sum import Summed, sums_in
from ...expr.nodes import (
    ZERO_NODE,
    Call,
    Node,
    Sum,
    Var,
    add,
    call,
    children_first,
    exponent_of,
    factors,
    multiply,
    unscaled,
)
from ...real import Exact, Value, log
from ...real.value import MINUS_ONE
from ..maximise.location_scale import LocationScale, changes_of_variable
from .linear import Linear
from .objective import as_floats
from .reading import Coordinates
from .terms import Terms, concave_terms

_OF_PREDICTORS = ("exp", "expit", "erfc", "erf")
_MIRRORED = {"erf": 0, "expit": 1, "erfc": 2}  # F(u) + F(-u), for the symmetric densities
_SMALL = 30  # parts


class ScaleTerms(Caching):
    """After the change, log f is the terms plus the logarithm of `factor`, wherever the scale is positive.

    The factor is log-concave. It holds the chances of intervals, and the sums over columns.
    """

    def __init__(self, change: LocationScale, terms: Terms, factor: Node, start: list[float]) -> None:
        self.change, self.terms, self.factor, self.start = change, terms, factor, start
        self.is_algebraic = not factor.variables and all(term.kind in ("log", "square") for term in terms.terms)


@remembered
def scale_terms(f: Node, symbols: tuple[Symbol, ...], positive: tuple[Symbol, ...]) -> ScaleTerms | None:
    """None says only that no change of variable was found."""
    coordinates = Coordinates.plain(symbols)
    sums = [each for base in factors(f)[1] for each in sums_in(exponent_of(base) or ZERO_NODE)]
    over_columns = call("exp", add(each.whole for each in sums))
    for change in changes_of_variable(symbols, positive):
        if not _looks_straight(f, change):
            continue
        axis = symbols.index(change.scale)
        summed = [_forms_of(each, change) for each in sums]
        if None in summed:
            continue
        size, powers = factors(change.straightened(f / over_columns if sums else f))
        ends = {base: _interval(base, coordinates, axis) for base, n in powers.items() if type(n) is Exact and n > 0}
        chances = multiply([pair for pair in powers.items() if ends.get(pair[0])])
        terms = concave_terms(multiply([pair for pair in powers.items() if not ends.get(pair[0])], size), coordinates)
        if terms is None:
            continue
        logs = [term.forms[0] for term in terms.terms if term.kind == "log"]
        if (logs or chances.variables) and all(
            _is_on_axis(form, axis) and form.coefficients[axis] > 0 for form in logs
        ):
            forms = [term.forms[-1] for term in terms.terms] + [form for pair in ends.values() for form in pair or ()]
            forms += [form for each in summed for form in each or ()]
            factor = chances * change.moved(over_columns)
            return ScaleTerms(change, terms, factor, _start(forms, axis, len(symbols)))
    return None


def _forms_of(summed: Summed, change: LocationScale) -> list[Linear] | None:
    """Some of the sum's predictors, if its term is concave for every observation.

    The observation, or its logarithm, is read as one more location. Over the scale it is linear in 1 / scale, so a
    term that is concave in all the coordinates stays so when the observation is given its value.
    """
    symbols, numbers = (*change.parameters, OBSERVATION), summed.column.numbers
    data: list[Value] = [Exact(numbers[i]) for i in (0, len(numbers) // 2, -1)]
    options: list[tuple[Node, list[Value]]] = [(Var(OBSERVATION), data)]
    options += [(call("exp", Var(OBSERVATION)), [*map(log, data)])] if numbers[0] > 0 else []
    for observation, locations in options:
        wider = change._replace(parameters=change.parameters | {OBSERVATION: observation})
        found = concave_terms(wider.straightened(call("exp", summed.term)), Coordinates.plain(symbols))
        if found is not None and all(term.kind != "log" for term in found.terms):
            precision = Linear.coordinate(symbols.index(change.scale), len(symbols) - 1)
            predictors = [term.forms[-1].coefficients for term in found.terms]
            return [Linear(each[:-1]).plus(precision.times(each[-1] * x)) for each in predictors for x in locations]
    return None


def _looks_straight(f: Node, change: LocationScale) -> bool:
    """A quick trial on one small part that links the scale to a location, so that a wrong change costs little."""
    symbols = tuple(change.parameters)
    calls = (part for part in children_first(f) if type(part) is Call and part.function.name in _OF_PREDICTORS)
    part = next((each for each in calls if change.scale in each.variables and len(each.variables) > 1), None)
    if part is None:
        return False
    return (
        part.size() > _SMALL
        or concave_terms(change.straightened(call("exp", part.argument)), Coordinates.plain(symbols)) is not None
    )


def _interval(base: Node, coordinates: Coordinates, axis: int) -> tuple[Linear, Linear] | None:
    """(u, v), if the base is c (F(u) - F(v)) for a log-concave density, and u - v is a multiple of 1 / scale."""
    if type(base) is not Sum or len(base.terms) != 2:
        return None
    (first, u), (second, v) = (_tail(term, coordinates) for term in base.terms)
    if first != second or u is None or v is None:
        return None
    c, other, constant = *base.terms.values(), base.constant
    if first in _MIRRORED and c == other:  # F(v) = total - F(-v)
        v, other, constant = v.times(MINUS_ONE), -other, constant + other * _MIRRORED[first]
    if constant.sign() or (c + other).sign():
        return None
    return (u, v) if _is_on_axis(u.plus(v.times(MINUS_ONE)), axis) else None


def _tail(node: Node, coordinates: Coordinates) -> tuple[str, Linear | None]:
    """The kind of tail area that a node is, and the form at which it is taken."""
    if type(node) is Call and node.function.name in _MIRRORED:
        return node.function.name, coordinates.linear(node.argument)
    hazard, size = unscaled(exponent_of(node) or ZERO_NODE)
    if (inner := exponent_of(hazard)) is not None and size < 0:
        return "extreme value", coordinates.linear(inner + log(-size))
    return "", None


def _is_on_axis(form: Linear, axis: int) -> bool:
    """Whether the form is a multiple of one coordinate, and not zero."""
    signs = [each.sign() for each in (*form.coefficients, form.constant)]
    return all(bool(sign) == (j == axis) for j, sign in enumerate(signs))


def _start(forms: list[Linear], axis: int, dimension: int) -> list[float]:
    """A guess at which no form is large: the scale is the data's range, and one location is their middle."""
    rows = [as_floats(form.coefficients) for form in forms]
    location = max((j for j in range(dimension) if j != axis), key=lambda j: sum(row[j] != 0 for row in rows))
    data = [-row[axis] / row[location] for row in rows if row[location]] or [0.0]
    precision = 4 / (max(data) - min(data) or 1)
    guess = {axis: precision, location: statistics.median(data) * precision}
    return [guess.get(j, 0.0) for j in range(dimension)]
