"""Regression likelihoods from a formula and a data frame. numpy, pandas and formulaic load when the first is built."""

from typing import TYPE_CHECKING

from ...deferred import Deferred
from ..function import LikelihoodFunction
from ..regression_options import FAMILIES, TIES, Family, FrameLike, Options, Ties

if TYPE_CHECKING:
    from . import form as _form
else:
    _form = Deferred(".form", __package__)

__all__ = ["FAMILIES", "TIES", "Family", "FrameLike", "Options", "Ties", "regression_likelihood"]


def regression_likelihood(
    formula: str, data: FrameLike, family: Family, options: Options, ties: Ties
) -> LikelihoodFunction:
    return _form.Regression(formula, data, family, options, ties)
