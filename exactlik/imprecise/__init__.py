"""The more powerful models of Walley's sections 6 and 7, and the exact tests that they match."""

from .beta import ImpreciseBeta
from .classical import binomial_test, clopper_pearson, fisher_exact, negative_binomial_test
from .comparison import compare
from .derivative import BoundedDerivative
from .dirichlet import ImpreciseDirichlet

__all__ = [
    "BoundedDerivative", "ImpreciseBeta", "ImpreciseDirichlet", "binomial_test", "clopper_pearson",
    "compare", "fisher_exact", "negative_binomial_test",
]  # fmt: skip
