"""Typed parameter spaces, distributions and measures."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import sympy

import exactlik as el

from ..distributions.families import FAMILIES
from ..errors import InputError
from ..hints import ParameterSpace, RandomVariable, RangeLike
from ..limits import MAX_TYPED_TRIALS
from ..referee.computing import exact_variable
from ..referee.deferred import stats
from ..referee.grids import typed_values
from .formulas import FUNCTIONS, NAME, Formula, chain

_FAMILIES = {name.lower(): family for name, family in FAMILIES.items() if family.typed}
_FAMILY_NAMES = ", ".join(family.name for family in _FAMILIES.values())
_Key: TypeAlias = sympy.Symbol | tuple[sympy.Symbol, ...]


def _split(text: str, separators: str) -> Iterator[str]:
    """The parts between separators that are outside all brackets."""
    depth = start = 0
    for place, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character in separators and depth == 0:
            yield text[start:place].strip()
            start = place + 1
    yield text[start:].strip()


def _declarations(texts: Iterable[str], sign: str, example: str) -> Iterator[tuple[list[str], str]]:
    """The names and the right side of each "name = ..." or "name ~ ...". One text may hold several."""
    names = rf"\(?\s*{NAME}(?:\s*[+,]\s*{NAME})*\s*\)?" if sign == "~" else rf"{NAME}(?:\s*\+\s*{NAME})*"
    start = re.compile(rf"(?:^|[,;\s]+)({names})\s*(?:{sign})")
    for text in texts:
        before, *parts = start.split(text.strip().rstrip(";")) if len(text) < 10_000 else [text]
        if before or not parts:
            raise InputError(f"cannot read {text!r:.60}; write it as in {example}")
        for left, right in zip(parts[::2], parts[1::2]):
            yield re.findall(NAME, left), right.strip()


def _extent(text: str, role: str) -> RangeLike:
    def number(part: str) -> sympy.Expr:
        return Formula(part, role).constant()

    opening, inside, closing = text[:1], text[1:-1], text[-1:]
    if opening + closing == "{}":
        parts = list(_split(inside, ","))
        typed = [typed_values(part, role) if ".." in part else [number(part)] for part in parts]
        return dict.fromkeys(point for points in typed for point in points).keys()
    if opening + closing in ("()", "[]", "(]", "[)") and len(ends := list(_split(inside.replace("..", ","), ","))) == 2:
        return el.Region.interval(number(ends[0]), number(ends[1]), opening == "(", closing == ")")
    if len(ends := text.split("..")) == 2 and ":" not in text:
        return tuple(map(number, ends))
    raise InputError(f"{role} must be an interval such as 0..1 or (0, 5], or points such as {{1, 2, 3}} or {{1..9}}")


def read_space(texts: Sequence[str]) -> ParameterSpace:
    """`Likelihood`'s space.

    >>> read_space(["theta=0..1, mu=-oo..oo", "a+b+c=1"])
    {theta: (0, 1), mu: (-oo, oo), (a, b, c): 'simplex'}
    """
    space: dict[_Key, RangeLike] = {}
    seen: list[str] = []
    for names, text in _declarations(texts, r"=|\sin\b", '--space "theta=0..1"'):
        seen += names
        if len(set(seen)) < len(seen):
            raise InputError(f"--space gives {max(seen, key=seen.count)} twice")
        symbols = tuple(map(sympy.Symbol, names))
        if len(names) == 1:
            space[symbols[0]] = _extent(text, f"the range of {names[0]}")
        elif text == "1":
            space[symbols] = "simplex"
        else:
            raise InputError(f"parameters on a simplex sum to 1: write {'+'.join(names)}=1")
    return space


def parameters_of(space: ParameterSpace) -> list[sympy.Symbol]:
    return [symbol for key in space for symbol in (key if isinstance(key, tuple) else [key])]


def _masses(formula: Formula, node: ast.Dict) -> dict[sympy.Expr, sympy.Expr]:
    if None in node.keys:
        raise formula.error("must list point masses as {point: mass, ...}")
    masses = {formula.constant(point): formula.constant(mass) for point, mass in zip(node.keys, node.values)}
    if len(masses) < len(node.keys):
        raise formula.error("lists a point twice")
    return masses


def _variable(formula: Formula, node: ast.AST) -> RandomVariable | None:
    """The `sympy.stats` variable that a call such as Beta(1, 2) names; None for anything else."""
    family = _FAMILIES.get((formula.word(node.func) or "").lower()) if isinstance(node, ast.Call) else None
    if family is None or not isinstance(node, ast.Call):
        return None
    parameters: list[sympy.Expr] = [el.value(formula.constant(each)).exact for each in node.args]
    if len(parameters) != len(family.parameters) or node.keywords or None in parameters:
        raise formula.error(f"must be written {family.signature}")
    trials = parameters[0] if family.name == "Binomial" else 0  # sympy tabulates every outcome of one
    if not all(each.is_finite for each in parameters) or trials > MAX_TYPED_TRIALS:
        raise formula.error(f"has a parameter that is infinite, or more than {MAX_TYPED_TRIALS} trials")
    try:
        return exact_variable(family.name, *parameters)
    except ValueError as error:
        raise formula.error(f"is not a {family.signature}: {error}") from None


def read_distribution(text: str, role: str) -> RandomVariable:
    """A `sympy.stats` variable, from a family such as Poisson(2) or from masses such as {0: 1/4, 1: 3/4}."""
    formula = Formula(text, role)
    if isinstance(formula.root, ast.Dict):
        masses = {el.value(x).exact: el.value(mass).exact for x, mass in _masses(formula, formula.root).items()}
        try:
            return stats.FiniteRV("x", masses)
        except (ValueError, TypeError) as error:
            raise formula.error(f"is not a distribution: {error}") from None
    if (variable := _variable(formula, formula.root)) is None:
        raise formula.error(f"must be masses such as {{0: 1/4, 1: 3/4}}, or a call of {_FAMILY_NAMES}")
    return variable


def _measure(formula: Formula, node: ast.AST) -> Any:
    """A family, masses, truncated(...) or Dirichlet(...); None for anything else."""
    if isinstance(node, ast.Dict):
        return _masses(formula, node)
    name = (formula.word(node.func) or "").lower() if isinstance(node, ast.Call) and not node.keywords else ""
    if isinstance(node, ast.Call) and name == "dirichlet":
        return el.Dirichlet(*map(formula.constant, node.args))
    if isinstance(node, ast.Call) and name == "truncated" and len(node.args) == 1:
        return el.truncated(_measure(formula, node.args[0]) or formula.expression(node.args[0]))
    return _variable(formula, node)


def _q(formula: Formula) -> Any:
    if (formula.word(formula.root) or "").lower() == "uniform":
        return None
    if (single := _measure(formula, formula.root)) is not None:
        return single
    called = formula.word(formula.root.func) if isinstance(formula.root, ast.Call) else None
    if called and called.lower() not in FUNCTIONS:
        raise formula.error(f"has the unknown family {called!r:.40}; it may be {_FAMILY_NAMES} or Dirichlet")
    terms = [term for term, _ in chain(formula.root, ast.Add)]
    weighted = [term for term in terms if isinstance(term, ast.BinOp) and isinstance(term.op, ast.Mult)]
    parts = [_measure(formula, term.right) for term in weighted]
    if len(weighted) == len(terms) > 1 and all(part is not None for part in parts):
        return el.mixture(*[(formula.constant(term.left), part) for term, part in zip(weighted, parts)])
    return formula.expression()


def read_q(texts: Sequence[str], parameters: Sequence[sympy.Symbol]) -> dict[_Key, object] | None:
    """The argument `q`. Each part is a family, a density, masses, or a weighted sum of families and masses."""
    q: dict[_Key, object] = {}
    if len(parameters) == 1:  # there is no doubt what it is for
        texts = [text if "~" in text else f"{parameters[0]} ~ {text}" for text in texts]
    for names, text in _declarations(texts, "~", '--q "theta ~ Beta(1/2, 1/2)"'):
        symbols = tuple(map(sympy.Symbol, names))
        key = symbols if len(symbols) > 1 else symbols[0]
        if key in q or not set(symbols) <= set(parameters):
            raise InputError(f"--q must name each of {', '.join(map(str, parameters))} at most once, not {key}")
        q[key] = _q(Formula(text, f"Q for {', '.join(names)}", symbols))
    return q or None
