"""Royall's likelihood paradigm: measuring evidence and planning studies."""

from .equivalence import equivalent
from .measures import (
    difference_measure,
    likelihood_ratio,
    posterior_probability,
    prior_needed,
    probability_under_negation,
    raven_ratios,
)
from .plan import Plan, normal_bound, universal_bound

__all__ = [
    "Plan", "difference_measure", "equivalent", "likelihood_ratio", "normal_bound", "posterior_probability",
    "prior_needed", "probability_under_negation", "raven_ratios", "universal_bound",
]  # fmt: skip
