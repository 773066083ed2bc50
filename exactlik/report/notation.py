"""A Value's formula as text and LaTeX, with nothing multiplied out."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import sympy

from ..calculus.programs import At
from ..calculus.special import BetaFunction
from ..calculus.nodes import walk
from ..numbers import Exact, Formula, Value
from ..numbers.arithmetic import Alias, Infinity, Named, Negative, Power, Product, Quotient, Sum, whole_number
from ..numbers.expressions import Expression
from ..numbers.formatting import decimal, expression_text
from ..numbers.functions import Elementary, Extreme

SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a piece of notation binds
MOST_PARTS = 12
_MOST_BITS = 200  # of a fraction that is written out


class Math(NamedTuple):
    text: str
    latex: str
    binding: int = ATOM
    is_rounded: bool = False

    def inside(self, binding: int) -> Math:
        if self.binding >= binding:
            return self
        return self._replace(text=f"({self.text})", latex=rf"\left({self.latex}\right)", binding=ATOM)


def of_expression(expression: sympy.Basic) -> Math:
    text = expression_text(expression).replace("**", "^")
    if expression.is_Add or text.startswith("-"):
        binding = SUM
    elif expression.is_Mul or expression.is_Pow or (expression.is_Rational and not expression.is_Integer):
        binding = PRODUCT
    else:
        binding = ATOM
    return Math(text, expression_text(expression, latex=True), binding)


def rounded(value: Value) -> Math:
    text = decimal(value)
    binding = SUM if text.startswith("-") else PRODUCT if "e" in text else ATOM
    return Math(text, decimal(value, latex=True), binding, is_rounded=True)


def filled(text: str, latex: str, parts: list[Math], binding: int = ATOM) -> Math:
    """Two templates, filled with the same parts."""
    return Math(
        text.format(*[part.text for part in parts]),
        latex.format(*[part.latex for part in parts]),
        binding,
        any(part.is_rounded for part in parts),
    )


def _slots(count: int, separator: str) -> str:
    return separator.join(f"{{{index}}}" for index in range(count))


def behind(value: Value) -> Value:
    """The Value that does the work, past any that merely forward to it."""
    while True:
        if isinstance(value, Alias) and not isinstance(value, Named) and value.method is Value.method:
            value = value.target
        elif isinstance(value, At) and sum(1 for _ in walk(value.node)) <= 3 * MOST_PARTS:
            value = value.spelled_out()
        else:
            return value


def has_notation(value: Value) -> bool:
    """Whether the value can be written in terms of its parts. If not, it needs a step of its own."""
    if isinstance(value, Formula):
        known = bool(value.text) or isinstance(
            value, Sum | Negative | Product | Quotient | Power | Elementary
        )
        return known and len(value.parts) <= MOST_PARTS
    return isinstance(value, Exact | Infinity | Expression)


class Writer:
    """Writes formulas. `stand_in` writes each part that has a name or no notation."""

    def __init__(self, stand_in: Callable[[Value], Math], factorials: bool = False) -> None:
        self.stand_in, self.factorials = stand_in, factorials

    def write(self, value: Value) -> Math:
        value = behind(value)
        if not has_notation(value):
            return self.stand_in(value)
        if isinstance(value, Exact) and value.number.height_bits() > _MOST_BITS:
            return rounded(value)
        if not isinstance(value, Formula):
            return of_expression(value.exact)
        if isinstance(value, Sum):
            return self._sum(value.parts)
        if self.factorials and isinstance(value, BetaFunction) and all(map(whole_number, value.parts)):
            a, b = value.parts
            counts = [self.write(n - 1).inside(ATOM) for n in (a, b, a + b)]
            return filled("{0}! * {1}! / {2}!", r"\frac{{{0}!\,{1}!}}{{{2}!}}", counts, PRODUCT)
        return self._applied(value, [self.write(part) for part in value.parts])

    def _sum(self, terms: tuple[Value, ...]) -> Math:
        parts, template = [], ""
        for index, term in enumerate(map(behind, terms)):
            minus = index and (isinstance(term, Negative) or (isinstance(term, Exact) and term < 0))
            written = self.write(-term if minus else term)
            parts.append(
                written.inside(PRODUCT) if minus or (index and written.text.startswith("-")) else written
            )
            template += (" - " if minus else " + " if index else "") + f"{{{index}}}"
        return filled(template, template, parts, SUM)

    def _applied(self, value: Formula, parts: list[Math]) -> Math:
        if isinstance(value, Negative):
            return filled("-{0}", "-{0}", [parts[0].inside(PRODUCT)], SUM)
        if isinstance(value, Product):
            factors = [part.inside(PRODUCT) for part in parts]
            return filled(_slots(len(parts), " * "), _slots(len(parts), r" \cdot "), factors, PRODUCT)
        if isinstance(value, Quotient):
            text = filled("{0} / {1}", "", [parts[0].inside(PRODUCT), parts[1].inside(POWER)], PRODUCT)
            return text._replace(latex=rf"\frac{{{parts[0].latex}}}{{{parts[1].latex}}}")
        if isinstance(value, Power):
            if parts[1].text == "1/2":
                return filled("sqrt({0})", r"\sqrt{{{0}}}", parts[:1], POWER)
            text = filled("{0}^{1}", "", [part.inside(ATOM) for part in parts], POWER)
            return text._replace(latex=f"{{{parts[0].inside(ATOM).latex}}}^{{{parts[1].latex}}}")
        if isinstance(value, Elementary | Extreme):
            name, slots = (
                value.name if isinstance(value, Elementary) else value.text,
                _slots(len(parts), ", "),
            )
            operator = r"\Gamma" if name == "gamma" else rf"\operatorname{{{{{name}}}}}"
            return filled(f"{name}({slots})", rf"{operator}\left({slots}\right)", parts)
        is_call = value.text.endswith(")") or not parts
        parts = parts if is_call else [part.inside(ATOM) for part in parts]
        return filled(value.text, value.latex, parts, ATOM if is_call else SUM)
