"""Derivations, read off the very formula that computes a Value."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sympy

from ..calculus.nodes import Node, walk
from ..calculus.writing import MAX_SHOWN_NODES, expression_of, text_of
from ..errors import ExactlikError
from ..numbers import Exact, Label, Region, Root, Value, working
from ..numbers.arithmetic import Named, Product, Sum
from ..numbers.functions import Extreme
from ..numbers.precision import at_most
from .notation import Math, Writer, behind, has_notation, of_expression, rounded
from .steps import Derivation, Step, sentence

__all__ = ["Derivation", "explain_region", "explain_value"]

_SHORT = 48  # characters of a closed form that is worth substituting
_LONG = 400  # characters of a form that is worth showing at all
_MOST_STEPS = 80
_END = Label("end", r"\mathrm{end}", "An end of the set")


class _Quantity:
    """A Value that gets a step: its labels (the outermost gives the symbol) and what lies behind them."""

    def __init__(self, value: Value) -> None:
        self.value = value
        self.labels: list[tuple[Label, tuple[object, ...]]] = []
        self.body = behind(value)
        while isinstance(self.body, Named):
            self.labels.append((self.body.label, self.body.details))
            self.body = behind(self.body.target)
        if not has_notation(self.body):
            self.labels.append(_how_found(self.body))
        self.symbol = Math(*self.labels[0][0][:2]) if self.labels else Math("x", "x")


def _how_found(value: Value) -> tuple[Label, tuple[object, ...]]:
    if isinstance(value, Root):
        equation, details = value.equation.describe()
        count = len(details)
        meaning = f"the one solution of {equation} between {{{count}}} and {{{count + 1}}}, {value.method}"
        return Label("r", "r", meaning), (*details, _Plain(value.low), _Plain(value.high))
    if isinstance(value, Extreme) and not value.free_symbols and (winner := value.winner()) is not None:
        kind = "largest" if value.direction > 0 else "smallest"
        return Label("m", "m", f"the {kind} of {len(value.parts)} candidates, which is {{0}}"), (winner,)
    if isinstance(value, Sum | Product):
        return Label("s", "s", f"a {type(value).__name__.lower()} of {len(value.parts)} terms"), ()
    return Label("z", "z", value.method.replace("{", "{{").replace("}", "}}")), ()


class _Plain:
    """A Value to show as a number, without deriving it."""

    def __init__(self, value: Value) -> None:
        self.value = value


def _closed_form(value: Value, longest: int) -> Math | None:
    """The closed form, if it is quickly found and short."""
    with suppress(ExactlikError), at_most(5 if value.free_symbols else 1):
        fraction = value.rational()
        if fraction is not None and fraction.height_bits() > 3 * longest:
            return None
        exact = value.exact
        if exact is not None and not exact.has(sympy.CRootOf) and exact.count_ops() < longest:
            written = of_expression(exact)
            return written if len(written.text) <= longest else None
    return None


def _number(value: Value) -> Math:
    return _closed_form(value, 10 * _LONG if value.free_symbols else _SHORT) or rounded(value)


class _Explanation:
    def __init__(self) -> None:
        self.quantities: dict[Any, _Quantity] = {}  # ingredients before what is made of them
        self.visited: dict[int, tuple[Value, _Quantity]] = {}

    def quantity(self, value: Value) -> _Quantity:
        if id(value) not in self.visited:
            found = _Quantity(value)
            identity = found.symbol, found.body.key
            if identity not in self.quantities:
                if has_notation(found.body):
                    Writer(lambda part: self.quantity(part).symbol).write(found.body)
                for _, details in found.labels:
                    list(map(self.detail, details))
                self.quantities[identity] = found
            self.visited[id(value)] = value, self.quantities[identity]
        return self.visited[id(value)][1]

    def number_namesakes(self) -> None:
        totals, seen = Counter(each.symbol for each in self.quantities.values()), Counter[Math]()
        for each in self.quantities.values():
            if totals[symbol := each.symbol] > 1:
                seen[symbol] += 1
                each.symbol = Math(f"{symbol.text}_{seen[symbol]}", f"{{{symbol.latex}}}_{{{seen[symbol]}}}")

    def detail(self, thing: object) -> str | Math:
        if isinstance(thing, Value) and isinstance(behind(thing), Named):
            return self.quantity(thing).symbol
        if isinstance(thing, Value | _Plain):
            return _number(thing if isinstance(thing, Value) else thing.value)
        if isinstance(thing, Node):
            small = sum(1 for _ in walk(thing)) <= MAX_SHOWN_NODES
            return of_expression(expression_of(thing)) if small else text_of(thing)
        if isinstance(thing, sympy.Basic):
            return of_expression(thing)
        if isinstance(thing, Mapping) and all(isinstance(value, Value) for value in thing.values()):
            pairs = [(of_expression(x), _number(value)) for x, value in thing.items()]
            return Math(*[", ".join(f"{x[form]} = {at[form]}" for x, at in pairs) for form in (0, 1)])
        return str(thing)

    def words(self, labels: list[tuple[Label, tuple[object, ...]]]) -> list[str | Math]:
        words: list[str | Math] = []
        for label, details in labels:
            meaning = (
                label.meaning[:1].upper() + label.meaning[1:]
                if not words
                else ": " + _decapitalised(label.meaning)
            )
            words += sentence(meaning, [self.detail(detail) for detail in details])
        return [*words, "."]

    def chain(self, each: _Quantity) -> list[Math]:
        """The symbol, the formula, the substitution, and the result."""
        forms = [each.symbol]
        if has_notation(each.body):
            forms.append(Writer(lambda part: self.quantity(part).symbol).write(each.body))
            forms += [Writer(_number, factorials).write(each.body) for factorials in (False, True)]
        exact = _closed_form(each.value, 10 * _LONG if each.value.free_symbols else 2 * _SHORT)
        if exact is not None:  # a rounded substitution would break the chain of equalities
            forms = [form for form in forms if not form.is_rounded] + [exact]
        if not each.value.free_symbols and not (exact and re.fullmatch(r"-?(\d+|oo)", exact.text)):
            forms.append(rounded(each.value))
        kept: list[Math] = []
        for form in forms:
            same = kept and kept[-1].text.replace(" ", "") == form.text.replace(" ", "")
            if not same and (len(form.text) <= _LONG or form is forms[-1]):
                kept.append(form)
        return kept

    def steps(self, chosen: list[_Quantity]) -> list[Step]:
        shown = chosen if len(chosen) <= _MOST_STEPS else chosen[-_MOST_STEPS:]
        skipped = (
            [Step([f"The first {len(chosen) - len(shown)} steps are left out."])]
            if shown is not chosen
            else []
        )
        return skipped + [Step(self.words(each.labels), self.chain(each)) for each in shown]


def _decapitalised(meaning: str) -> str:
    return re.sub(r"^(The|An?)\b", lambda word: word[0].lower(), meaning)


def explain_value(value: Value) -> Derivation:
    """The defining equation, each ingredient, then the substitution and the result."""
    with working():
        if not value.free_symbols:
            format(value, ".6g")  # an undecided value has no derivation, and says why
        explanation = _Explanation()
        top = explanation.quantity(value)
        explanation.number_namesakes()
        ingredients = [each for each in explanation.quantities.values() if each is not top]
        words, chain = explanation.words(top.labels) if top.labels else ["The value."], explanation.chain(top)
        if not ingredients or not has_notation(top.body):
            return Derivation([*explanation.steps(ingredients), Step(words, chain)])
        result = Step(["Substituting:"], [chain[0], *chain[2:]])
        return Derivation([Step(words, chain[:2]), *explanation.steps(ingredients), result])


def explain_region(region: Region) -> Derivation:
    """The set's definition, its level, and how each end was found."""
    label = region.label or Label("C", "C", "A set")
    with working():
        explanation = _Explanation()
        list(map(explanation.detail, region.details))
        ends = [end for piece in region.pieces for end in piece[: 1 if piece.is_point else 2]]
        for end in ends:
            if not isinstance(behind(end), Exact) and not end.is_infinite():
                explanation.quantity(end if isinstance(end, Named) else end.named(_END))
        explanation.number_namesakes()
        steps = [
            Step(explanation.words([(label, region.details)])),
            *explanation.steps([*explanation.quantities.values()]),
        ]
        if ends:
            written = {id(end): _number(end) for end in ends}
            forms = [
                region.written(lambda end, form=form: written[id(end)][form], latex=bool(form))
                for form in (0, 1)
            ]
            whole = Math(forms[0], forms[1], is_rounded=any(end.is_rounded for end in written.values()))
            proviso = (
                [":"]
                if region.valid_if is True
                else [", provided that ", of_expression(region.valid_if), ":"]
            )
            steps.append(Step(["So the set is", *proviso], [Math(*label[:2]), whole]))
        return Derivation(steps)
