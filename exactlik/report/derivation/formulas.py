"""What a derivation can see in a Value: its formula, its size, and its closed form where that is cheap."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress

import sympy
from flint import fmpq

from ...enclosure.column_sum import ColumnSum, ColumnTotal
from ...errors import ExactlikError
from ...expr import nodes
from ...expr.program import At
from ...expr.to_sympy import expression_of
from ...real import Exact, Formula, Root, Value
from ...real.arithmetic import is_exactly
from ...real.expressions import Expression
from ...real.extremes import Extreme
from ...real.functions import ELEMENTARY, Elementary
from ...real.precision import at_most
from ...real.value import Alias, Infinity, Named, Negative, Power, Product, Quotient, Sum

MOST_PARTS = 12  # of one sum or product that is written out
_MOST_NODES = 60  # of a function that is written out
_LARGE = 3000  # an exponent or count past which no closed form is short
_UNREADABLE = sympy.CRootOf, sympy.RootSum, sympy.betainc, sympy.lowergamma, sympy.uppergamma, sympy.Piecewise
Point = Mapping[sympy.Symbol, Value]


def behind(value: Value) -> Value:
    """The Value that does the work, past any that merely forward to it."""
    if isinstance(value, Alias) and not _explains_itself(value):
        return behind(value.target)
    return behind(value.parts[0]) if isinstance(value, Extreme) and _has_no_choice(value) else value


def _has_no_choice(extreme: Extreme) -> bool:
    """Whether it is of one number, which mirror images may offer twice."""
    first, *others = extreme.parts
    return all(not isinstance(other, Named) and other.key == first.key for other in others)


def _explains_itself(alias: Alias) -> bool:
    """Whether it has a label, or its class overrides what a derivation shows of any Value."""
    kind = type(alias)
    return isinstance(alias, Named) or kind.method is not Value.method or kind.written_out is not Value.written_out


def is_small(node: nodes.Node) -> bool:
    few = len(list(itertools.islice(nodes.walk(node), _MOST_NODES + 1))) <= _MOST_NODES
    return few and all(len(part.children) <= MOST_PARTS for part in nodes.walk(node))


def is_plain(node: nodes.Node) -> bool:
    """Whether the function is small and made only of arithmetic and elementary functions."""
    return is_small(node) and all(map(_unfolds, nodes.walk(node)))


def _unfolds(node: nodes.Node) -> bool:
    if type(node) is nodes.Call:
        return node.function.name in ELEMENTARY
    return type(node) in (nodes.Var, nodes.Const, nodes.Sum, nodes.Product)


class _OverColumn(Formula):
    text, latex = "sum({0}, over {1} values x_i)", r"\sum_{{{1}\text{{ values }}x_i}}\left({0}\right)"


def unfolded(node: nodes.Node, point: Point) -> Value:
    """The function at a point, with none of its arithmetic done. Other variables stay symbols."""
    if isinstance(node, nodes.Call | nodes.Binary) and isinstance(function := node.function, ColumnSum):
        return _OverColumn(unfolded(function.term_at(*node.children), point), Exact(function.column.count))
    if not _unfolds(node):
        return Expression(expression_of(node))
    if type(node) is nodes.Var:
        return point[node.symbol] if node.symbol in point else Expression(node.symbol)
    if type(node) is nodes.Call:
        return Elementary(node.function.name, unfolded(node.argument, point))
    if type(node) is nodes.Sum:
        terms = [_times(size, unfolded(term, point)) for term, size in node.terms.items()]
        constant = [] if is_exactly(node.constant, 0) else [node.constant]
        return Sum(*terms, *constant) if len(terms) + len(constant) > 1 else terms[0]
    if type(node) is nodes.Product:
        powers = [(unfolded(base, point), n) for base, n in node.powers.items()]
        return Product(*[base if is_exactly(n, 1) else Power(base, n) for base, n in powers])
    return node.value  # type: ignore[attr-defined]


def _times(size: Value, term: Value) -> Value:
    return term if is_exactly(size, 1) else Negative(term) if is_exactly(size, -1) else Product(size, term)


def spelled(value: Value) -> Value:
    """As `behind`, with a small function's value at a point as a formula."""
    value = behind(value)
    if isinstance(value, Sum) and value.free_symbols and _cancels(value):
        return Expression(value.exact)
    if isinstance(value, At) and is_plain(value.node):
        return spelled(unfolded(value.node, dict(zip(value.variables, value.parts))))
    return value


def _terms(value: Value) -> list[Value]:
    value = behind(value)
    return [term for part in value.parts for term in _terms(part)] if isinstance(value, Sum | Negative) else [value]


def _cancels(total: Value) -> bool:
    """Whether a sum of plain symbols and numbers gets shorter when collected, as x + n - x does."""
    terms = _terms(total)
    if not all(isinstance(term, Exact | Expression) for term in terms):
        return False
    return len(sympy.Add.make_args(total.exact)) < sum(len(sympy.Add.make_args(term.exact)) for term in terms)


def _simplified(formula: sympy.Expr, when: sympy.Basic) -> tuple[sympy.Expr, sympy.Basic]:
    if isinstance(when, sympy.Eq) and when.lhs.is_Symbol and (there := formula.subs(*when.args)) is not sympy.nan:
        formula = there
    return min(formula, sympy.factor(formula), sympy.factor(sympy.gammasimp(formula)), key=sympy.count_ops), when


def cases_of(value: Value) -> list[tuple[sympy.Expr, sympy.Basic]]:
    """(formula, condition) for each case in which a symbolic Value has one; none if that would take long."""
    with suppress(ExactlikError), at_most(2):
        if value.exact is None:
            return []
        folded = sympy.piecewise_fold(value.exact)
        pairs = folded.args if isinstance(folded, sympy.Piecewise) else [(folded, sympy.true)]
        simplified = sympy.Piecewise(*[_simplified(formula, when.simplify()) for formula, when in pairs])
        if not isinstance(simplified, sympy.Piecewise):
            return [(simplified, sympy.true)]
        # Each case holds only where the earlier ones fail, so one with no value may be dropped only from the end.
        cases = [tuple(pair) for pair in simplified.args]
        while cases and cases[-1][0] is sympy.nan:
            cases.pop()
        return [] if any(formula is sympy.nan for formula, _ in cases) else cases
    return []


def candidates(value: Value) -> list[Value]:
    """What a numerical maximum or minimum chose among, if that is better listed than written as a formula."""
    if not isinstance(value, Extreme) or value.free_symbols:
        return []
    found, waiting = [], list(value.parts[::-1])
    while waiting:
        part = behind(waiting.pop())
        if isinstance(part, Extreme) and part.direction == value.direction:
            waiting += part.parts[::-1]
        else:
            found.append(part)
    return found if len(found) > 3 or any(map(is_candidate, found)) else []


def is_candidate(value: Value) -> bool:
    return isinstance(value, Named) and value.label.is_candidate


def has_notation(value: Value) -> bool:
    """Whether the value can be written in terms of its parts. If not, it needs a step of its own."""
    if isinstance(value, Formula):
        known = isinstance(value, Sum | Negative | Product | Quotient | Power | Elementary) or value.text
        return bool(known) and len(value.parts) <= MOST_PARTS and not candidates(value)
    return isinstance(value, Exact | Infinity | Expression)


def _leaves(value: Value) -> Iterator[Value]:
    waiting = [value]
    while waiting:
        if has_notation(part := spelled(waiting.pop())) and part.parts:
            waiting += part.parts
        else:
            yield part


def is_within(value: Value, most: int) -> bool:
    """Whether the written formula has at most this many numbers and symbols."""
    return len(list(itertools.islice(_leaves(value), most + 1))) <= most


def _ingredients(value: Value) -> Iterator[Value]:
    seen, waiting = set(), [value]
    while waiting:
        part = waiting.pop()
        if id(part) not in seen:
            seen.add(id(part))
            yield part
            waiting += [part.target] if isinstance(part, Alias) else part.parts


def _written_size(value: Value, sizes: dict[int, int]) -> int:
    """The number of parts once each shared one is repeated, as sympy would repeat it."""
    if id(value) not in sizes:
        parts = [value.target] if isinstance(value, Alias) else value.parts
        sizes[id(value)] = 1 + sum(_written_size(part, sizes) for part in parts)
    return sizes[id(value)]


def _is_large(value: Value) -> bool:
    if isinstance(value, ColumnTotal) or (isinstance(value, At) and value.node.size() > _LARGE):
        return True
    if isinstance(value, Sum | Product | Quotient | Negative | Extreme) or not isinstance(value, Formula):
        return False
    if isinstance(value, Elementary) and value.name != "gamma":
        return False
    counts = value.parts[1:] if isinstance(value, Power) else value.parts
    return any(type(count) is Exact and abs(count.number) > _LARGE for count in counts)


def exact_form(value: Value) -> fmpq | sympy.Expr | None:
    """The fraction or closed form, unless the formula shows that it would be long or slow to find."""
    with suppress(ExactlikError), at_most(2):
        if type(body := behind(value)) is Exact:
            return body.number
        inner = list(itertools.islice(_ingredients(value), 20_000))
        if any(map(_is_large, inner)):
            return None
        if not value.free_symbols and (fraction := value.rational()) is not None:
            return fraction
        is_short = len(inner) < 400 and _written_size(value, {}) < 3000
        if is_short and all(_is_readable(part.exact) for part in inner if isinstance(part, Root)):
            return _tidiest(value.exact) if _is_readable(value.exact) else None
    return None


def _is_readable(expression: sympy.Expr | None) -> bool:
    return expression is not None and not expression.has(*_UNREADABLE) and expression.count_ops() < 120


@functools.lru_cache(maxsize=256)
def _tidiest(expression: sympy.Expr) -> sympy.Expr:
    """With powers of one base joined, or small polynomials over one denominator, if that is shorter."""
    if any(power.exp.free_symbols for power in expression.atoms(sympy.Pow)):
        return min(expression, sympy.powsimp(expression, combine="exp"), key=sympy.count_ops)
    small = all(power.exp.is_Integer and abs(power.exp) <= 12 for power in expression.atoms(sympy.Pow))
    if not (expression.free_symbols and small and expression.is_rational_function()):
        return expression
    size, factors = sympy.factor(expression).as_coeff_mul()
    flipped: list[sympy.Expr] = []  # 1 - y, not y - 1
    for base, power in (factor.as_base_exp() for factor in factors):
        sign = -1 if base.as_coeff_Add()[0] < 0 else 1
        size, flipped = size * sign**power, [*flipped, (sign * base) ** power]
    tidy = sympy.Mul(size, *flipped) if size > 0 else sympy.factor(expression)
    return min(tidy, expression, key=sympy.count_ops)
