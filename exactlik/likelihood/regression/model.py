"""A regression's data after they have been checked, in the terms that its likelihood needs."""

from __future__ import annotations

import dataclasses
import functools

import numpy as np
from flint import fmpq

from ...real import Value
from ..regression_options import Family, Ties
from .columns import Array, Column

BINARY = ("logistic", "probit")
SURVIVAL = ("exponential", "weibull", "lognormal")
SCALED = ("normal", "weibull", "lognormal")
CONDITIONAL = ("cox", "conditional-logistic")
SIGMA = "sigma"


@dataclasses.dataclass(frozen=True, eq=False)
class Model:
    """Each row has a linear predictor eta = x'b + offset, and stands for all the data's rows that equal it.

    family                  events          others
    logistic, probit        successes       failures
    poisson                 total count     rows
    normal                  rows            0
    survival times, cox     deaths          censored times
    conditional-logistic    cases           controls

    For the normal and the survival times the response (y, or log t) has been taken from the offset, so that the
    standardised residual is -eta / sigma. A Poisson offset includes the log of the exposure. The rows of the two
    conditional families are not merged.
    """

    family: Family
    design: list[Column]
    offset: Column
    events: Array
    others: Array
    constant: Value  # the logarithm of the factor that is free of the parameters
    strata: Array  # 0 throughout, if there are none
    times: Array  # their ranks, in a Cox model
    ties: Ties

    def __len__(self) -> int:
        return len(self.events)

    @property
    def has_scale(self) -> bool:
        return self.family in SCALED

    @property
    def predictors(self) -> list[Column]:
        """The columns for the coordinates in which log L is concave: b, or else (b / sigma, 1 / sigma)."""
        return [*self.design, self.offset] if self.has_scale else self.design

    @functools.cached_property
    def intercepts(self) -> Column:
        """What is left of the offset in those coordinates."""
        return Column.constant(fmpq(0), len(self)) if self.has_scale else self.offset

    def only(self, rows: Array) -> Model:
        """The model of some rows, with the same constant."""
        return dataclasses.replace(
            self,
            design=[column[rows] for column in self.design],
            offset=self.offset[rows],
            events=self.events[rows],
            others=self.others[rows],
            strata=self.strata[rows],
            times=self.times[rows],
        )

    def stratum_rows(self) -> list[Array]:
        order = np.argsort(self.strata, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.strata[order])) + 1) if len(self) else []
