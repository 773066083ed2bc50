"""What a derivation says of a regression's likelihood."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from ...errors import Undecided
from ..regression_options import Family

_BINARY = "over the trials of p for a success and 1 - p for a failure, where p = "
_TIMES = "over the rows of the density of T at a death and P(T > t) at a censored time t, where "
_FACTORS = {
    "logistic": _BINARY + "1 / (1 + exp(-eta))",
    "probit": _BINARY + "Phi(eta)",
    "poisson": "over the rows of mu^y exp(-mu), where y is the count and mu is exp(eta) times any exposure",
    "normal": "over the rows of exp(-(y - eta)^2 / (2 sigma^2)) / sigma, where y is the response",
    "exponential": _TIMES + "T is exponential with mean exp(eta)",
    "weibull": _TIMES + "T is Weibull with scale exp(eta) and shape 1 / sigma",
    "lognormal": _TIMES + "log T is normal with mean eta and standard deviation sigma",
    "cox": "over the deaths of exp(eta) divided by its sum over the risk set, adjusted for any ties",
    "conditional-logistic": "over the strata of exp(the cases' total eta) divided by its sum over every choice of "
    "as many cases",
}


class Wording:
    """Written only when a derivation is, since finding a separation takes work."""

    def __init__(self, name: str, family: Family, separation: Callable[[], str | None]) -> None:
        self.name, self.family, self.separation = name, family, separation

    def __str__(self) -> str:
        words = (
            f"the likelihood {self.name}. With eta for a row's linear predictor, it is proportional to the "
            f"product {_FACTORS[self.family]}"
        )
        with suppress(Undecided):
            if separation := self.separation():
                return f"{words}. {separation.rstrip('.')}"
        return words
