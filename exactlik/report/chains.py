"""Each step of a derivation: its sentence and its chain of equal forms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import sympy
from flint import arb, fmpq

from ..calculus.nodes import Node
from ..calculus.polynomials import as_ratio
from ..errors import ExactlikError
from ..numbers import Exact, Value, as_value, spend, working
from ..numbers import arithmetic as on_values
from ..numbers.cases import Cases
from ..numbers.expressions import Expression
from ..numbers.precision import at_most
from .formulas import behind, has_notation, is_plain, spelled, unfolded
from .glossary import is_own_symbol
from .notation import (
    DOTS,
    LINE,
    Math,
    between_limits,
    call_of,
    integral_of,
    of_expression,
    of_fraction,
    product_of,
    rounded,
    sum_of,
    width,
)
from .phrases import BRIEF, LONG, SHORT, Phrases, Sentence
from .quantities import Integral, Quantity
from .steps import Step
from .writer import EVALUATED, MOST_TERMS, SOLVED, STATED, polynomial

_MOST_RIVALS, _MOST_CASES = 4, 8


class Chains(Phrases):
    def _substituted(self, formula: Value, stage: int, literal: bool = False) -> Math | None:
        """The formula with numbers in it: exact ones if they fit, and none if rounding would mislead."""
        for longest in (BRIEF + 4,) if formula.free_symbols else (SHORT - 8, BRIEF):
            shown: dict[int, Math] = {}

            def number(part: Value, longest: int = longest, shown: dict[int, Math] = shown) -> Math:
                return shown.setdefault(id(part), self.compact(part, longest))

            writer = self.writer(number, stage)
            writer.literal = literal
            written = writer.write(formula, split=not literal)
            if not written.is_rounded and width(written.latex) <= LINE and len(written.text) <= 130:
                break
        if written.is_rounded and (formula.free_symbols or not _survives_rounding(formula, shown)):
            return None
        return written if len(written.text) <= LONG else None

    def _integral_forms(self, integral: Integral, each: Quantity) -> Iterator[Math]:
        written = self.function(integral.f)
        for x, low, high in integral.limits:
            ends = [self.detail(end)[0] for end in (low, high)]
            written = integral_of(written, of_expression(x), *ends)  # type: ignore[arg-type]
        yield written
        ratio = as_ratio(integral.f, 200) if len(integral.limits) == 1 else None
        if ratio is None or ratio[1].degree() or (not isinstance(each.body, Exact) and each.formula is not None):
            return
        terms = [(c, k) for k, c in enumerate((ratio[0] / ratio[1][0]).integral().coeffs()) if c]
        if 0 < len(terms) <= MOST_TERMS + 2:
            area = polynomial([(c, Expression(x), Exact(k)) for c, k in terms])
            yield between_limits(self.writer(rounded).write(area, split=False), of_expression(x), *ends)  # type: ignore[arg-type]

    def _worked_forms(self, each: Quantity) -> Iterator[Math | None]:
        formula = each.formula
        known = [given.thing for given in self.glossary.given.values() if isinstance(given.thing, Node)]
        if (f := each.function(known)) is not None:
            point = each.point()
            if f in self.glossary.given:
                arguments = [self.detail(point[x])[0] for x in sorted(point, key=str)]
                yield call_of(self.glossary.given[f].symbol, arguments)  # type: ignore[arg-type]
            if is_plain(f):
                yield self._substituted(unfolded(f, point), STATED, literal=True)
                return
        if (integral := each.integral()) is not None:
            yield from self._integral_forms(integral, each)
        if formula is None:
            if isinstance(each.body, on_values.Sum | on_values.Product) and not each.body.free_symbols:
                first, second, last = (self.compact(each.body.parts[i], 9) for i in (0, 1, -1))
                terms = [first, second, DOTS, last]
                is_sum = isinstance(each.body, on_values.Sum)
                yield sum_of([(1, term) for term in terms]) if is_sum else product_of(terms)
        elif not isinstance(formula, Exact):
            yield self.writer(self.symbol).write(formula)
            yield from (self._substituted(formula, stage) for stage in (STATED, SOLVED, EVALUATED))

    def _result_forms(self, each: Quantity, is_last: bool) -> Iterator[Math | None]:
        value, exact = each.value, self.exact(each.value)
        if value.free_symbols:
            yield self.closed(value, LONG if is_last else 2 * SHORT)
        elif isinstance(exact, fmpq):
            forms = [of_fraction(exact, powers) for powers in (True, False)] if exact.height_bits() < 4000 else []
            yield from (
                form for form in forms[: 1 + is_last] if len(form.text) <= (2 * SHORT if is_last else SHORT - 8)
            )
            if exact.q != 1 or exact.height_bits() > 40:
                digits = rounded(value)
                is_exact = exact.height_bits() < 64 and as_value(digits.text, observed=True).rational() == exact
                yield digits._replace(is_rounded=not is_exact)
        else:
            yield self.closed(value, 2 * SHORT if is_last else SHORT)
            yield rounded(value)._replace(is_rounded=not value.is_infinite())

    def chain(self, each: Quantity, is_last: bool = False) -> list[Math]:
        """The symbol, the formula, the substitution, and the result."""
        forms = [form for form in (*self._worked_forms(each), *self._result_forms(each, is_last)) if form]
        if len(forms) > 2 and not forms[-1].is_rounded:
            forms = forms[:1] + [form for form in forms[1:] if not form.is_rounded]
        if each.value.free_symbols and len(forms) > 1 and len(forms[-1].text) > 2 * SHORT:
            forms.pop()  # the closed form would only repeat its ingredients
        first = [form for form in forms[:1] if form.is_rounded and len(forms) > 1]
        kept: dict[str, Math] = {each.symbol.text: each.symbol}
        # Exact forms come before rounded ones, so that their equalities can be claimed.
        for form in sorted(forms, key=lambda form: form.is_rounded and form not in first):
            kept.setdefault(form.text.replace(" ", ""), form)
        return list(kept.values())

    # Steps

    def _rivals(self, each: Quantity) -> tuple[Sentence, list[Step]]:
        """A remark on the candidates that lost, and a line for each of the nearest."""
        ranked = sorted(each.rivals, key=lambda rival: -each.direction * rival.ball().mid())
        items = []
        for rival in ranked[:_MOST_RIVALS]:
            where = [reason for reason in Quantity(rival).reasons if reason[0].text == "v"]
            words = self.words(where, derive=False)[:-1] if where else ["Another value"]
            height = self.compact(rival, 12)
            items.append(Step([*words, " is about " if height.is_rounded else " is ", height, "."]))
        best = "highest" if each.direction > 0 else "lowest"
        which = "other is" if len(ranked) == 1 else "others are" if len(ranked) == len(items) else "nearest are"
        return [f" It is the {best} of {len(ranked) + 1} candidates; the {which} listed."], items

    def _cases(self, each: Quantity, cases: Cases) -> list[Step]:
        alike: dict[Any, tuple[Quantity, list[Any]]] = {}
        for condition, part in zip(cases.conditions, cases.parts):
            case = Quantity(part)
            formula = id(part) if part.exact is None else part.exact
            alike.setdefault((formula, *[label for label, _ in case.reasons]), (case, []))[1].append(condition)
        items = []
        for case, conditions in list(alike.values())[:_MOST_CASES]:
            case.symbol = each.symbol
            why = [" ", *self.words(case.reasons)] if case.reasons else []
            when = sympy.Or(*conditions)
            when = when.simplify() if len(conditions) == 2 and when.count_ops() < 8 else when
            items.append(Step(["If ", *self.detail(when), ":", *why], self.chain(case)))
        left = len(alike) - _MOST_CASES
        return items + [Step([f"There are {left} more cases; .exact holds them all."])] * (left > 0)

    def step(self, each: Quantity) -> Step:
        spend()
        self.current = each
        is_last = self.glossary.depths[id(each)] == 0
        words = self.words(each.reasons) if each.reasons else ["A part of the formula."]
        if is_own_symbol(each):
            return Step([*words[:-1], " is the symbol ", *self.detail(each.value.exact), "."])
        if isinstance(each.body, Cases):
            return Step(words, items=self._cases(each, each.body))
        step = Step(words, self.chain(each, is_last))
        if each.rivals:
            remark, items = self._rivals(each)
            return Step([*words, *remark], step.chain, items)
        return step

    def ingredients(self, top: Quantity) -> list[Step]:
        """The steps that `top` mentions, each after those that it mentions itself."""
        steps, seen = [], {id(top)}
        self.glossary.order = []

        def visit(user: Quantity) -> None:
            for each in self.uses.pop(id(user), []):
                if id(each) not in seen:
                    seen.add(id(each))
                    step = self.step(each)
                    visit(each)
                    steps.append(step)
                    self.glossary.order.append(each)

        visit(top)
        return steps


def _survives_rounding(formula: Value, shown: Mapping[int, Math]) -> bool:
    """Whether a reader who works with the six digits shown gets the first four of the result."""

    def number(part: Value) -> arb:
        written = shown.get(id(behind(part)))
        if written is not None:
            return as_value(written.text, observed=True).ball() if written.is_rounded else part.ball()
        found = spelled(part)._combine(number) if has_notation(spelled(part)) else None
        return part.ball() if found is None else found

    with suppress(ExactlikError), at_most(2), working(96):
        true = formula.ball()
        return bool(abs(number(formula) - true) <= abs(true) / 10**4)
    return False
