"""Sampling models, stopping rules, and the frequentist properties of methods under them."""

from .design import Design
from .ratios import optional_stopping

__all__ = ["Design", "optional_stopping"]
