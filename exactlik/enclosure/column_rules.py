"""A few weighted nodes that stand for a long run of data, in the sum of any analytic term.

Claim. Let the data be c + h u with |u| <= 1, and let g be analytic, and within S of some number, on the disc
|u| <= REACH. Then the sum of g over the nodes is within S * `error` of that over the data.

By Cauchy's estimate the coefficient of u**k in g is at most S / REACH**k, for k >= 1. The two sums differ by those
coefficients times the differences of the k-th moments, which are computed up to `_MOMENTS`, and beyond it are at most
twice the count. The weights add up to the count. The nodes are Gauss's for the data, which makes the first differences
tiny, but nothing is taken on trust from them.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from .ieee import UNIT, Array

REACH = 4
_NODES, _MOMENTS = 8, 26


class Rule(NamedTuple):
    nodes: list[arb]
    weights: list[arb]
    error: arb


def gauss_rule(numbers: Sequence[fmpq], counts: Sequence[int]) -> Rule:
    """For distinct numbers in order. Call it inside `working`."""
    centre, radius, count = (numbers[0] + numbers[-1]) / 2, (numbers[-1] - numbers[0]) / 2, sum(counts)
    places = np.array([int(u.p) / int(u.q) for u in ((x - centre) / radius for x in numbers)])
    powers = np.array(counts, dtype=float)
    nodes, shares = ([*map(arb, each.tolist())] for each in _guess(places, powers))
    scale = count / sum(shares)
    own = weights = [share * scale for share in shares]
    error = 2 * count / (arb(REACH) ** _MOMENTS * (REACH - 1))
    for k in range(1, _MOMENTS + 1):
        powers, own = powers * places, [*map(operator.mul, own, nodes)]
        # Each term holds k rounded places and k products, and fsum rounds once. The rest is room for underflow.
        moment = arb(math.fsum(powers.tolist()), (2 * k + 2) * UNIT * count)
        error += abs(moment - sum(own)) / REACH**k
    return Rule([arb(centre) + arb(radius) * u for u in nodes], weights, error.upper())


def _guess(places: Array, counts: Array) -> tuple[Array, Array]:
    """Nodes in [-1, 1] and weights that are not negative, by Golub and Welsch's method."""
    basis = np.linalg.qr(np.polynomial.chebyshev.chebvander(places, _NODES - 1) * np.sqrt(counts)[:, None])[0]
    nodes, vectors = np.linalg.eigh(np.einsum("ij,i,ik->jk", basis, places, basis))
    return nodes.clip(-1, 1), vectors[0] ** 2
