"""Walley's two general methods, with the names that are needed to use them."""

from ..model.bounds import LikelihoodBounds
from ..model.likelihood import Likelihood, haldane
from ..model.ratio import LikelihoodRatio
from ..model.sets import JointSet
from ..numbers import Region, Value, budget
from ..numbers import as_value as value
from ..spaces.measures import Dirichlet, mixture, truncated
from .contamination import Contamination
from .normalized import NormalizedLikelihood
from .thresholds import epsilon0, epsilon0_finite

__all__ = [
    "Contamination", "Dirichlet", "JointSet", "Likelihood", "LikelihoodBounds", "LikelihoodRatio",
    "NormalizedLikelihood", "Region", "Value", "budget", "epsilon0", "epsilon0_finite", "haldane", "mixture",
    "truncated", "value",
]  # fmt: skip
