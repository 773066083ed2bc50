"""Exact likelihood inference: every digit shown is proved, or the call raises `Undecided`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import *  # noqa: F403

__version__ = "0.1.0"

# Loaded on first use, so that `exactlik --help` does not wait for sympy.
_PUBLIC = {
    "errors": "ExactlikError InputError Undecided",
    "numbers": "Value Region budget",
    "model.likelihood": "Likelihood",
    "inference.contamination": "Contamination",
    "inference.normalized": "NormalizedLikelihood",
    "inference.thresholds": "epsilon0 epsilon0_finite",
    "inference.classical": "clopper_pearson binomial_test fisher_exact negative_binomial_test",
    "inference.imprecise_beta": "ImpreciseBeta",
    "inference.imprecise_dirichlet": "ImpreciseDirichlet",
    "inference.bounded_derivative": "BoundedDerivative",
    "inference.planning": "Plan",
    "designs": "Design",
}
_HOME = {name: module for module, names in _PUBLIC.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name == "value":
        return import_module(".numbers", __name__).as_value
    if name not in _HOME:
        raise AttributeError(f"module 'exactlik' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f".{_HOME[name]}", __name__), name)
    return found
