"""A profile likelihood's curve. Each point takes a search, so points go only where the curve bends."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import cast

from ...errors import Undecided
from ...hints import ExpressionLike
from ...likelihood.likelihood import Likelihood
from ...real import Exact, Piece, Region, Value, as_value
from ...real.precision import at_most
from .grid import LINE, Limits, Run, TypedLimits, around, in_view, is_bounded, read_limits

_FIRST_PARTS, _SECONDS_TO_SMOOTH = 6, 3
_DIGITS = 7  # of a height; all those of a float would cost a long sample several times as much
_VISIBLE = 0.002  # a share of the picture's height or width


def profile(
    L: Likelihood, of: ExpressionLike, sets: Sequence[Region], best: Region, lowest: Value, xlim: TypedLimits | None
) -> tuple[Limits, list[Run]]:
    """The limits, and runs of (value of `of`, scaled profile likelihood) above the `lowest` height.

    `sets` are support sets, and `best` holds the values where the height is 1.
    """
    foot = cast(Region, L.support_set(1 / lowest, of=of))
    if xlim is not None:
        limits = read_limits(xlim, "xlim")
    else:
        limits = around([foot] if is_bounded(foot) else [foot, *sets, cast(Region, L.support_set(2, of=of))], LINE)
    peaks = {float(end): 1.0 for end in itertools.chain(*best.intervals)}
    marks = [float(end) for region in sets for end in itertools.chain(*region.intervals)]

    def height(at: Value) -> float:
        return float(L.profile(of, at).bounds(_DIGITS)[0])

    runs = []
    for piece in (foot & in_view(limits)).pieces:
        if piece.is_point:
            runs.append({float(piece.low): height(piece.low)})
        else:
            run = {x: y for x, y in peaks.items() if float(piece.low) <= x <= float(piece.high)}
            runs.append({float(x): height(x) for x in _first_places(piece, marks) if float(x) not in run} | run)
    with suppress(Undecided), at_most(_SECONDS_TO_SMOOTH):
        _smooth(runs, height, _VISIBLE * (limits[1] - limits[0]))
    return limits, [sorted(run.items()) for run in runs]


def _near(x: float, within: float) -> Value:
    """A short decimal, since a search at one is quicker."""
    return round(as_value(x, observed=True), math.ceil(-math.log10(within)))


def _first_places(piece: Piece, marks: list[float]) -> list[Value]:
    low, high = float(piece.low), float(piece.high)
    if not low < high:
        return []
    step = (high - low) * 1e-6
    inner = [low + (high - low) * part / _FIRST_PARTS for part in range(1, _FIRST_PARTS)]
    inner += [x for x in marks if low + step < x < high - step]
    # L may have no value at an open end, and may tie with a face at one that is no fraction.
    ends = [
        end if type(end) is Exact and not is_open else _near(float(end) + inwards, step)
        for end, is_open, inwards in ((piece.low, piece.low_open, step), (piece.high, piece.high_open, -step))
    ]
    return [*ends, *[_near(x, step) for x in inner]]


def _smooth(runs: list[dict[float, float]], height: Callable[[Value], float], shortest: float) -> None:
    """Halve each chord, those beside the worst miss first, until the middle of each lies on the curve."""
    chords = [(-1.0, index, *ends) for index, run in enumerate(runs) for ends in itertools.pairwise(sorted(run))]
    while chords:
        _, index, start, end = heapq.heappop(chords)
        run = runs[index]
        if end - start > shortest and start < float(middle := _near((start + end) / 2, (end - start) / 50)) < end:
            x = float(middle)
            run[x] = height(middle)
            miss = abs(run[x] - run[start] - (run[end] - run[start]) * (x - start) / (end - start))
            for half in ((start, x), (x, end)) if miss > _VISIBLE else ():
                heapq.heappush(chords, (-miss, index, *half))
