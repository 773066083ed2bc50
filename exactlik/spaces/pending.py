"""Integrals and suprema that are worked out only when they are needed."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress

from flint import arb, fmpq

from ..errors import Undecided
from ..expr.nodes import Node
from ..real import Value, working
from ..real.cases import scaled_infinity, value_by_cases
from ..real.precision import at_most
from ..real.value import Alias
from .space import Hypothesis, Space, Subset
from .validity import check_this_case


class Pending(Alias):
    """A Value whose very formula takes a search to find, so the search waits until it is needed."""

    _symbols = frozenset()
    found: Value | None = None

    def __init__(self, find: Callable[..., Value], estimate: Callable[..., arb], *arguments: object) -> None:
        self.find, self.estimator, self.arguments = find, estimate, arguments

    @property
    def target(self) -> Value:
        if self.found is None:
            with working():
                self.found = self.find(*self.arguments)
        return self.found

    def _find_rational(self) -> fmpq | None:
        with suppress(Undecided):
            return self.target.rational()
        return None

    def _find_key(self) -> Hashable:
        return self.target.key

    def _combine(self, number_of: Callable[[Value], arb]) -> arb | None:
        with suppress(Undecided), at_most(2):
            self.target  # noqa: B018 (resolves it)
        return None if self.found is None else number_of(self.found)

    def _guess(self) -> arb:
        return self.estimator(*self.arguments)


def _subset(space: Space, over: Subset | Hypothesis) -> Subset:
    return space.subset(over) if isinstance(over, Hypothesis) else over


def lazily(
    find: Callable[..., Value],
    estimate: Callable[..., arb],
    symbolic: bool,
    space: Space,
    f: Node,
    over: Subset | Hypothesis,
    *more: object,
) -> Value:
    """find(space, f, subset, *more): when it is first needed, or with free symbols at once, for each case."""

    def in_this_case() -> Value:
        check_this_case(space, f)
        return scaled_infinity(find(space, f, _subset(space, over), *more))

    if symbolic or f.has_symbols or space.is_symbolic or getattr(over, "is_symbolic", False):
        try:
            return value_by_cases(in_this_case)
        except Undecided as error:
            raise type(error)(f"{error}; substitute numbers for the symbols first") from None
    return Pending(find, estimate, space, f, _subset(space, over), *more)
