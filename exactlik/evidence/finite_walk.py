"""The likelihood ratio when one observation has three or more possible ratios.

The ratios are split into two halves. For each half a table holds the distribution of the log ratio after
each number of observations, and the two are joined by bisection. Weights are integers. They are exact, or
rounded down: then every chance found is a lower bound, and what the three lack of 1 bounds the error.
"""

from __future__ import annotations

import bisect
import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from flint import arb, fmpq

from ..errors import Undecided
from ..numbers import ONE, ZERO, Exact, Value, log, spend, total
from ..numbers.precision import bits
from .counts import Moments
from .grid import Grid
from .walks import Chances, Step, Walk, check_size, in_fixed_point, order_of_ratio

MAX_OBSERVATIONS = 20_000
MAX_TABLE_BYTES = 10**9
_MAX_GRID_POINTS = 3_000_000
_ROUGH_BITS = 32  # up to this precision a grid may stand in for the tables


class _TooManyRatios(Undecided):
    """The tables would pass their limit."""


def _coprime_base(numbers: Iterable[int]) -> list[int]:
    """Pairwise coprime integers of which each number is a product, found without factoring."""
    base: list[int] = []
    waiting = list(numbers)
    while waiting:
        number = waiting.pop()
        shared = next((other for other in base if math.gcd(number, other) > 1), None)
        if shared is not None:
            base.remove(shared)
            common = math.gcd(number, shared)
            waiting += [common, number // common, shared // common]
        elif number > 1:
            base.append(number)
    return base


def _multiplicity(factor: int, number: int) -> int:
    return next(count for count in itertools.count() if number % factor ** (count + 1))


def _log_keys(ratios: list[Value], places: int) -> tuple[list[int], int]:
    """Integers that add as the logarithms do, and a margin beyond which sums of them order as those do.

    A key's high bits are the logarithm in fixed point. Its low bits are the exponents over a coprime base,
    so sums of keys are equal only if the products are: that is how a ratio of exactly k is recognised.
    """
    fractions = [ratio.rational() for ratio in ratios]
    base = _coprime_base(int(part) for f in fractions if f is not None for part in (f.p, f.q))
    others = [i for i, fraction in enumerate(fractions) if fraction is None]
    rows = [
        [0 if f is None else _multiplicity(b, int(f.p)) - _multiplicity(b, int(f.q)) for b in base]
        + [int(i == other) for other in others]
        for i, f in enumerate(fractions)
    ]
    largest = (MAX_OBSERVATIONS + 1) * max(sum(map(abs, row)) for row in rows)
    width = largest.bit_length() + 2
    logs = [in_fixed_point(log(value), places) for value in [*map(Exact, base), *[ratios[i] for i in others]]]
    units = [(fixed << width * len(logs)) + (1 << width * i) for i, fixed in enumerate(logs)]
    return [sum(map(int.__mul__, row, units)) for row in rows], 4 * largest << width * len(logs)


class _Table:
    """The distribution of a sum of keys after 0, 1, 2, ... steps. With `places` None it is exact."""

    def __init__(self, keys: list[int], masses: list[Value], places: int | None, room: list[int]) -> None:
        whole = total(masses)
        shares = [mass / whole for mass in masses]
        if places is None:
            fractions: list[Any] = [share.rational() for share in shares]
            self.denominator = math.lcm(*[int(fraction.q) for fraction in fractions])
            weights = [int((fraction * self.denominator).p) for fraction in fractions]
        else:
            self.denominator = 1
            weights = [max(0, in_fixed_point(share, places) - 2) for share in shares]
        self.moves, self.shift, self.room = list(zip(keys, weights)), places or 0, room
        self.levels = [([0], [1 << self.shift], [0, 1 << self.shift])]

    def scale(self, steps: int) -> int:
        return int(self.denominator**steps) << self.shift

    def level(self, steps: int) -> tuple[list[int], list[int], list[int]]:
        """The sorted keys, their weights, and the total weight before each."""
        while len(self.levels) <= steps:
            keys, weights, _ = self.levels[-1]
            sums: dict[int, int] = defaultdict(int)
            for move, chance in self.moves:
                spend()
                for key, weight in zip(keys, weights):
                    sums[key + move] += weight * chance
                if len(sums) * 400 > self.room[0]:
                    raise _TooManyRatios("there are too many possible likelihood ratios at this n to add them up")
            keys = sorted(key for key, weight in sums.items() if weight >> self.shift)
            weights = [sums[key] >> self.shift for key in keys]
            self.levels.append((keys, weights, [0, *itertools.accumulate(weights)]))
            self.room[0] -= len(keys) * (150 + self.scale(len(self.levels)).bit_length() // 4)
        return self.levels[steps]


class _Tally:
    """Lower bounds on the three chances, at one precision."""

    def __init__(self, steps: list[Step], k: Value, places: int | None) -> None:
        (*keys, self.edge), self.margin = _log_keys([*[ratio for ratio, _ in steps], k], (places or 400) + 40)
        masses, half, room = [mass for _, mass in steps], len(steps) // 2, [MAX_TABLE_BYTES]
        self.small = _Table(keys[:half], masses[:half], places, room)
        self.large = _Table(keys[half:], masses[half:], places, room)
        self.split = _Table([1, 0], [total(masses[:half]), total(masses[half:])], places, room)
        self.found: dict[int, list[fmpq]] = {}

    def chances(self, n: int) -> list[fmpq]:
        if n not in self.found:
            sums = [fmpq(0)] * 3
            for j, weight in zip(*self.split.level(n)[:2]):
                spend()
                share = fmpq(weight, self.small.scale(j) * self.large.scale(n - j))
                sums = [before + share * part for before, part in zip(sums, self._joined(j, n - j))]
            self.found[n] = [part / self.split.scale(n) for part in sums]
        return self.found[n]

    def _joined(self, few: int, rest: int) -> tuple[int, int, int]:
        """Weights for the first, weak and second. One too near k or 1/k to place, yet not equal, is left out."""
        keys, weights, before = self.large.level(rest)
        edge, margin, size, find = self.edge, self.margin, len(keys), bisect.bisect_left
        first = weak = second = 0
        for key, weight in zip(*self.small.level(few)[:2]):
            bottom, top = -edge - key, edge - key
            a = b = find(keys, bottom - margin)
            low = before[a]
            while b < size and keys[b] <= bottom + margin:
                low += weights[b] * (keys[b] == bottom)
                b += 1
            c = d = find(keys, top - margin, b)
            high = before[size]
            while d < size and keys[d] <= top + margin:
                high += weights[d] * (keys[d] == top)
                d += 1
            first += weight * (high - before[d])
            weak += weight * (before[c] - before[b])
            second += weight * low
        return first, weak, second


class FiniteWalk(Walk):
    """`steps` are distinct, positive and finite ratios in increasing order, with chances that sum to 1."""

    largest_search = MAX_OBSERVATIONS

    def __init__(self, k: Value, steps: list[Step]) -> None:
        self.k, self.steps = k, steps
        mean = total(mass * log(ratio) for ratio, mass in steps)
        second, fourth = (total(mass * (log(r) - mean) ** power for r, mass in steps) for power in (2, 4))
        self.step = Moments(mean, second, fourth / second**2)

    @functools.cached_property
    def _tallies(self) -> dict[int | None, _Tally]:
        return {}

    def _lower_bounds(self, n: int, places: int | None) -> list[fmpq]:
        if places not in self._tallies:
            self._tallies.clear()  # the tables are large
            self._tallies[places] = _Tally(self.steps, self.k, places)
        try:
            return self._tallies[places].chances(n)
        except Undecided:
            self._tallies.clear()
            raise

    def enclose(self, n: int, places: int) -> Chances:
        found = self._lower_bounds(n, places)
        lost = 1 - sum(found)
        return Chances(*[arb(chance).union(chance + lost) for chance in found])

    @functools.cached_property
    def _grids(self) -> dict[tuple[int, int], Grid]:
        return {}

    def on_grids(self, n: int, places: int) -> Iterator[Chances]:
        """Balls from finer and finer grids, for as long as those are less work than the tables."""
        larger_half = (len(self.steps) + 1) // 2
        work = min(_MAX_GRID_POINTS, math.comb(n + larger_half, larger_half))
        for cells in (8**power for power in range(2, 8)):
            if cells * min(n, 8 * math.isqrt(n)) > work:
                return
            if (cells, places) not in self._grids:
                self._grids[cells, places] = Grid(self.steps, self.k, cells, places)
            yield self._grids[cells, places].at(n)

    def closing_in(self, n: int) -> Iterator[Chances]:
        yield from self.on_grids(n, bits() - 24)
        yield self.enclose(n, bits() - 24)

    def at(self, n: int) -> Chances:
        return next(self.closing_in(n))

    def exactly(self, n: int) -> list[fmpq] | None:
        with suppress(_TooManyRatios):
            if all(mass.rational() is not None for _, mass in self.steps):
                found = self._lower_bounds(n, None)
                return found if sum(found) == 1 else None
        return None

    def chances(self, n: int) -> Chances:
        check_size(n, MAX_OBSERVATIONS)
        (least, _), (greatest, _) = self.steps[0], self.steps[-1]
        first, weak, second = (_Chance(self, n, outcome) for outcome in range(3))
        if order_of_ratio([(least, n)], self.k) >= 0:
            return Chances(ONE, ZERO, ZERO)
        if order_of_ratio([(greatest, -n)], self.k) >= 0:
            return Chances(ZERO, ZERO, ONE)
        return Chances(
            ZERO if order_of_ratio([(greatest, n)], self.k) < 0 else first,
            weak,
            ZERO if order_of_ratio([(least, -n)], self.k) < 0 else second,
        )


class _Chance(Value):
    method = "summed over the multinomial counts of the possible ratios, with ties at k decided exactly"

    def __init__(self, walk: FiniteWalk, n: int, outcome: int) -> None:
        self.walk, self.n, self.outcome = walk, n, outcome

    def _enclose(self) -> arb:
        if bits() <= _ROUGH_BITS:
            found = None
            for balls in self.walk.on_grids(self.n, 48):
                found = balls[self.outcome]
                if found.rad() < arb((1, 10 - bits())):
                    break
            if found is not None:
                return found
        return self.walk.enclose(self.n, (bits() + 63) // 32 * 32)[self.outcome]

    def _find_rational(self) -> fmpq | None:
        found = self.walk.exactly(self.n)
        return None if found is None else found[self.outcome]

    def _find_key(self) -> Any:
        return id(self.walk), self.n, self.outcome
