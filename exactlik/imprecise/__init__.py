"""The more powerful models of Walley's sections 6 and 7, and the exact tests that they match."""

from .beta import ImpreciseBeta
from .classical import binomial_test, clopper_pearson, fisher_exact, negative_binomial_test

__all__ = ["ImpreciseBeta", "binomial_test", "clopper_pearson", "fisher_exact", "negative_binomial_test"]
