"""Inputs on which programs tend to fail, for each kind of data."""

from __future__ import annotations

from typing import Any

from .registry import HardCase

FAR, HUGE, TIE, ZERO = "far tail", "huge n", "exact tie", "zero count"
TRAP = "known trap"  # a widely used library is known to be wrong here


def _cases(names: str, groups: dict[str, list[tuple[Any, ...]]]) -> list[HardCase]:
    return [(why, dict(zip(names.split(), row))) for why, rows in groups.items() for row in rows]


# A shorter row leaves its last columns to be drawn. Ties use fractions that doubles hold exactly.
HARD_BINOMIAL = _cases("x n p alpha", {
    ZERO: [(0, 1), (1, 1), (0, 10), (10, 10), (0, 1000), (1000, 1000), (0, 10**6), (0, 10**9)],
    FAR: [(1, 1000, 0.5), (990, 1000, 0.25), (0, 1060, 0.5), (10, 5000, 0.5), (1, 10**5), (99_999, 10**5)],
    HUGE: [(5000, 10**4), (3000, 10**5), (500_000, 10**6, 0.5), (17, 10**7), (12_345_678, 10**8),
           (5 * 10**8, 10**9, 0.5), (3, 10**9), (10**9 - 3, 10**9)],
    TIE: [(1, 2, 0.5), (5, 10, 0.5), (3, 10, 0.5), (1, 7, 0.25), (2, 7, 0.25), (24, 99, 0.25),
          (470, 1000, 0.5)],
    TRAP: [(999, 10089, 0.1, 0.05), (9090, 10089, 0.9, 0.05), (30, 1100, 0.5)],
})  # fmt: skip
HARD_WAITING = _cases("successes failures p", {
    ZERO: [(1, 0), (1000, 0)],
    FAR: [(1, 1000, 0.5), (1000, 3, 0.5), (5, 5000, 0.25)],
    HUGE: [(10**6, 10**6, 0.5), (10, 10**9, 1e-8)],
    TIE: [(2, 0, 0.5), (2, 1, 0.5), (5, 3, 0.5), (5, 4, 0.5)],
})  # fmt: skip
HARD_TABLES = _cases("a b c d", {
    ZERO: [(0, 1, 1, 0), (0, 5, 0, 7), (0, 10, 11, 0), (1, 0, 0, 0), (0, 1000, 3, 997)],
    FAR: [(400, 20, 20, 400), (500, 0, 0, 500), (4000, 6000, 7000, 3000)],
    HUGE: [(10_000, 10_300, 10_200, 9900), (3, 10**6, 12, 10**6), (10**6, 10**6 + 3000, 10**6, 10**6),
           (5, 10**9, 20, 10**9)],
    TIE: [(3, 1, 1, 3), (5, 5, 5, 5), (2, 8, 8, 2), (1, 9, 11, 3), (0, 3, 4, 2), (45, 55, 55, 45)],
})  # fmt: skip
HARD_ARMS = _cases("x1 n1 x2 n2", {
    ZERO: [(0, 1, 0, 1), (0, 1, 11, 11), (0, 50, 0, 80), (20, 20, 20, 20)],
    FAR: [(5, 400, 390, 400), (1000, 1000, 0, 1000)],
    HUGE: [(4000, 10**4, 4100, 10**4), (3, 10**5, 12, 10**5)],
    TIE: [(5, 10, 5, 10), (1, 3, 2, 6)],
})  # fmt: skip
HARD_POISSON = _cases("x exposure", {ZERO: [(0, 1), (0, 1e6)], FAR: [(1, 1e4)], HUGE: [(10**6, 1e4), (10**9, 1e7)]})
HARD_NORMAL = _cases("mean sd n", {FAR: [(30, 1, 1), (0.5, 2**-10, 4)], HUGE: [(0.25, 1, 10**6), (0, 1, 10**9)]})
HARD_PLANS = _cases("n", {"one observation": [(1,)], FAR: [(5000,)], HUGE: [(10**6,)]})
HARD_TESTS = _cases("n", {"one observation": [(1,)], FAR: [(1000,)]})
TIED_PLANS = _cases(
    "p1 p2 k n", {TIE: [(0.25, 0.75, 9, 4), (0.25, 0.75, 27, 5), (0.25, 0.5, 8, 3), (0.25, 0.75, 243, 45)]}
)
