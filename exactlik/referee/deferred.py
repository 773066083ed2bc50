"""The slow modules that the catalogue computes with. Each loads on first use, as the names of `exactlik` do."""

from typing import TYPE_CHECKING

from ..deferred import Deferred

__all__ = ["binomial_bounds", "notation", "stats", "sympy"]

if TYPE_CHECKING:
    import sympy
    from sympy import stats

    from . import binomial_bounds, notation
else:
    sympy, stats, notation = Deferred("sympy"), Deferred("sympy.stats"), Deferred(".notation", __package__)
    binomial_bounds = Deferred(".binomial_bounds", __package__)
