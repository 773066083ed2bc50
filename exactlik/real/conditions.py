"""The cases of a symbolic answer, merged into a Piecewise that a reader can take in."""

from __future__ import annotations

import itertools
import random
from contextlib import suppress

import sympy
from sympy import Interval, oo

from .precision import spend

Assumptions = dict[sympy.Expr, int]  # the sign taken for each difference
Ranges = dict[sympy.Expr, sympy.Set]  # where each symbol or difference lies

_MOST_TO_TIDY = 60
_MOST_POINTS = 60
_STEPS = [sympy.Rational(step) for step in ("1/2", 1, "1/4", 2, "1/20", 5, 30)]
_LINE = Interval(-oo, oo)


def condition(assumed: Assumptions) -> sympy.Basic:
    return _written(_ranges(assumed))


def piecewise(cases: list[tuple[Assumptions, sympy.Expr]]) -> sympy.Expr:
    grouped: dict[sympy.Expr, list[Ranges]] = {}
    tidy = len(cases) <= _MOST_TO_TIDY
    for assumed, form in sorted(cases, key=lambda case: list(case[0].values()).count(0)):
        agreeing = (other for other in grouped if tidy and _agree(other, form, assumed))
        grouped.setdefault(form if form in grouped else next(agreeing, form), []).append(_ranges(assumed))
    merged = {form: _merged(when) if tidy else when for form, when in grouped.items()}
    return sympy.Piecewise(*[(form, sympy.Or(*map(_written, when))) for form, when in merged.items()])


def seems_possible(assumed: Assumptions) -> bool:
    """Whether one of some trial points meets the assumptions. It is a guess, and only chooses which case to show."""
    ranges = _ranges(assumed)
    symbols = sorted(sympy.Tuple(*assumed).free_symbols, key=str)
    axes = [_trial_values(x, ranges.get(x, _LINE)) for x in symbols]
    points, chance = list(itertools.islice(itertools.product(*axes), _MOST_POINTS + 1)), random.Random(0)
    if len(points) > _MOST_POINTS:
        points = [tuple(map(chance.choice, axes)) for _ in range(_MOST_POINTS)]
    tests = sorted(assumed, key=sympy.count_ops)
    for point in points:
        spend()
        with suppress(TypeError, ValueError):  # a part is not real there
            if all(sympy.sign(test.xreplace(dict(zip(symbols, point))).evalf()) == assumed[test] for test in tests):
                return True
    return False


def _trial_values(x: sympy.Symbol, where: sympy.Set) -> list[sympy.Expr]:
    ends = list(where.boundary)
    near = [end + side * step for step in _STEPS for end in (*ends, sympy.S.Zero) for side in (1, -1)]
    near += [(low + high) / 2 for low, high in itertools.pairwise(ends)] + ends
    inside = [value for value in dict.fromkeys(near) if where.contains(value) is sympy.true]
    return [value for value in inside if sympy.check_assumptions(value, **x.assumptions0)]


def in_order(cases: list[tuple[sympy.Expr, sympy.Basic]]) -> sympy.Expr:
    """A `Piecewise`. Neighbours with one formula are joined first, as sympy takes exponential time over that."""
    runs = itertools.groupby(cases, key=lambda case: case[0])
    return sympy.Piecewise(*[(form, sympy.Or(*[when for _, when in run])) for form, run in runs])


def _ranges(assumed: Assumptions) -> Ranges:
    """A difference that is linear in one symbol bounds that symbol, so that its bounds combine."""
    found: Ranges = {}
    for difference, sign in assumed.items():
        offset, rest = difference.as_coeff_Add()
        factor, key = rest.as_coeff_Mul()
        at, side = (-offset / factor, sign if factor > 0 else -sign) if key.is_Symbol else (sympy.S.Zero, sign)
        key = key if key.is_Symbol else difference
        here = Interval.open(at, oo) if side > 0 else Interval.open(-oo, at) if side < 0 else sympy.FiniteSet(at)
        found[key] = found[key] & here if key in found else here
    return found


def _written(ranges: Ranges) -> sympy.Basic:
    stated = []
    for key, where in ranges.items():
        gains = sympy.Add(*[term for term in sympy.Add.make_args(key) if not term.could_extract_minus_sign()])
        stated.append(_relation(gains, gains - key, where))
    return sympy.And(*stated)


def _relation(left: sympy.Expr, right: sympy.Expr, where: sympy.Set) -> sympy.Basic:
    """left - right lies in the set."""
    if isinstance(where, Interval):
        low = (sympy.Gt if where.left_open else sympy.Ge)(left, right + where.start) if where.start != -oo else True
        high = (sympy.Lt if where.right_open else sympy.Le)(left, right + where.end) if where.end != oo else True
        return sympy.And(low, high)
    if not isinstance(where, sympy.Union):
        return sympy.Or(*[sympy.Eq(left, right + point) for point in where])
    if isinstance(gaps := _LINE - where, sympy.FiniteSet):
        return sympy.And(*[sympy.Ne(left, right + point) for point in gaps])
    return sympy.Or(*[_relation(left, right, part) for part in where.args])


def _agree(general: sympy.Expr, special: sympy.Expr, assumed: Assumptions) -> bool:
    """Whether a neighbour's formula also holds on a boundary, so that the boundary needs no case of its own."""
    forms = sympy.Tuple(general, special)
    equalities = [difference for difference, sign in assumed.items() if sign == 0]
    if not equalities or forms.has(oo):
        return False
    boundary: dict[sympy.Basic, sympy.Expr] = {}
    try:
        for equality in equalities:
            x, at = sympy.solve_linear(left := _at(equality, boundary))
            only_solution = x.is_Symbol and left.diff(x).is_zero is False
            if only_solution and not any(abs(n) > 1000 for n in (forms + (at,)).atoms(sympy.Integer)):
                boundary = {y: _at(known, {x: at}) for y, known in boundary.items()} | {x: at}
        # All at once: k/n is 1 on n = k, and yet has no value at n = k = 0.
        general, special = _at(forms, boundary)
    except (ValueError, TypeError):  # a part is undefined there, or a Max or a comparison has met one that is not real
        return False
    return bool(general == special or (general.has(sympy.gamma) and sympy.gammasimp(general) == special))


def _at(form: sympy.Basic, point: dict[sympy.Basic, sympy.Expr]) -> sympy.Basic:
    """Like `xreplace`, but it refuses a pole in any part, which sympy would lose as in 1/gamma(0) = 0."""
    if form in point or form.free_symbols.isdisjoint(point):
        return point.get(form, form)
    found = form.func(*[_at(part, point) for part in form.args])
    if found is sympy.zoo or found is sympy.nan:
        raise ValueError("it has no value there")
    return found


def _merged(cases: list[Ranges]) -> list[Ranges]:
    """The cases, with those joined that differ in just one range."""
    for first, second in itertools.combinations(cases, 2):
        differing = [key for key in first | second if first.get(key, _LINE) != second.get(key, _LINE)]
        if len(differing) <= 1:
            both = first | {key: first.get(key, _LINE) | second.get(key, _LINE) for key in differing}
            return _merged([both, *[case for case in cases if case is not first and case is not second]])
    return cases
