"""Caches on immutable objects, which pickles leave out, and a cache that the rows of one table share."""

import functools
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, TypeVarTuple

Owner = TypeVar("Owner", bound="Caching")
Arguments = TypeVarTuple("Arguments")
Fact = TypeVar("Fact")
_MOST_SHARED = 5000
_shared: ContextVar[dict[Hashable, Any] | None] = ContextVar("shared", default=None)


class Caching:
    """An object whose attributes that start with an underscore are caches: they may hold balls, which do not pickle."""

    _facts: dict[Hashable, Any] | None = None  # what `remembered` functions have found

    def __getstate__(self) -> dict[str, object]:
        return {name: held for name, held in self.__dict__.items() if not name.startswith("_")}


def remembered(find: Callable[[Owner, *Arguments], Fact]) -> Callable[[Owner, *Arguments], Fact]:
    """Keep each answer of `find(owner, *arguments)` for as long as the owner lives.

    The owner is known by identity and the other arguments by equality. An error is not kept.
    """

    @functools.wraps(find)
    def recall(owner: Owner, *arguments: *Arguments) -> Fact:
        facts, key = owner._facts, (find, arguments)
        if facts is None:
            facts = owner._facts = {}
        if key not in facts:
            facts[key] = find(owner, *arguments)
        return facts[key]

    return recall


@contextmanager
def sharing() -> Iterator[None]:
    """Within the block, `shared` makes each thing once."""
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)


def shared(key: Hashable, make: Callable[[*Arguments], Fact], *arguments: *Arguments) -> Fact:
    """`make(*arguments)`, which must be immutable, and which the key must determine."""
    if (made := _shared.get()) is None:
        return make(*arguments)
    if (found := made.get(key := (make, key))) is None:
        if len(made) >= _MOST_SHARED:
            made.clear()
        found = made[key] = make(*arguments)
    return found
