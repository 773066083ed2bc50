"""What a user may say of a regression, besides its formula."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Literal, NamedTuple, Protocol, TypeAlias, get_args

Family: TypeAlias = Literal[
    "normal", "logistic", "probit", "poisson", "exponential", "weibull", "lognormal", "cox", "conditional-logistic"
]
Ties: TypeAlias = Literal["efron", "breslow"]

FAMILIES: tuple[Family, ...] = get_args(Family)
TIES: tuple[Ties, ...] = get_args(Ties)


class DataFrame(Protocol):
    @property
    def columns(self) -> Collection[Hashable]: ...
    def __getitem__(self, name: str, /) -> Iterable[object]: ...


FrameLike: TypeAlias = DataFrame | Mapping[str, Iterable[object]]


class Options(NamedTuple):
    """The names of the columns that play these parts."""

    trials: str | None
    exposure: str | None
    offset: str | None
    event: str | None
    strata: str | None
