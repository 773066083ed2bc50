"""A few weighted nodes that stand for a long run of data, in the sum of any analytic term.

Claim. Let the data be c + h u with |u| <= 1, and let g be analytic, and within S of some number, on the disc
|u| <= REACH. Then the sum of g over the nodes is within S * `error` of that over the data.

By Cauchy's estimate the coefficient of u**k in g is at most S / REACH**k, for k >= 1. The two sums differ by those
coefficients times the differences of the k-th moments, which are computed up to `_MOMENTS`, and beyond it are at most
the count plus the sizes of the weights. The weights add up to the count. The nodes are close to Gauss's for the data,
which makes the first differences tiny, but nothing is taken on trust from them.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat, fmpq

REACH = 4
_NODES, _MOMENTS = 14, 42


class Rule(NamedTuple):
    nodes: list[arb]
    weights: list[arb]
    error: arb  # not finite if no rule was found


def gauss_rule(numbers: Sequence[fmpq], counts: Sequence[int]) -> Rule:
    """For distinct numbers in order. Call it inside `working`."""
    centre, radius = (numbers[0] + numbers[-1]) / 2, (numbers[-1] - numbers[0]) / 2
    places = [arb((x - centre) / radius) for x in numbers]
    nodes, moments = _nodes(places, counts), list(_moments(places, counts))
    powers = arb_mat([[u**k for u in nodes] for k in range(_NODES)])
    weights = powers.solve(arb_mat(_NODES, 1, moments[:_NODES]), nonstop=True).entries()
    error = (sum(counts) + sum(map(abs, weights))) / (arb(REACH) ** _MOMENTS * (REACH - 1))
    for k, (moment, own) in enumerate(zip(moments, _moments(nodes, weights))):
        error += abs(moment - own) / REACH**k
    return Rule([arb(centre) + arb(radius) * u for u in nodes], weights, error.upper())


def _moments(places: Sequence[arb], weights: Sequence[arb | int]) -> Iterator[arb]:
    terms = [*map(arb, weights)]
    for _ in range(_MOMENTS + 1):
        yield sum(terms, arb(0))
        terms = [*map(operator.mul, terms, places)]


def _nodes(places: Sequence[arb], counts: Sequence[int]) -> list[arb]:
    """In [-1, 1], by Golub and Welsch's method."""
    u = np.array([*map(float, places)])
    basis = np.linalg.qr(np.polynomial.chebyshev.chebvander(u, _NODES - 1) * np.sqrt(counts)[:, None])[0]
    return [*map(arb, np.linalg.eigvalsh(basis.T * u @ basis).clip(-1, 1).tolist())]
