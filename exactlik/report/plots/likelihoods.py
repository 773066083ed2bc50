"""Pictures of likelihoods, profiles and joint sets. Each function returns matplotlib axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, cast

import sympy

from ... import display
from ...errors import Undecided
from ...hints import ExpressionLike, NumberLike
from ...likelihood.likelihood import Likelihood
from ...likelihood.ratio import FAIRLY_STRONG, STRONG
from ...likelihood.sets import JointSet
from ...real import Region, as_value
from ...real.precision import at_most
from ...validation import as_between, one_or_many
from .axes import digits_for, new_axes
from .curves import CURVE_POINTS, Curve
from .grid import ScaledLikelihood, TypedLimits, grid, in_view, traced
from .profiles import profile
from .surfaces import draw_surface

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BEST_SECONDS = 2
_MANY_PARTS = 2000  # a formula so long is slow, and is that of a long sample, whose curve is plain


def _scaled(likelihood: Likelihood) -> ScaledLikelihood:
    return ScaledLikelihood(likelihood, likelihood._finite_sup("scaling L to a maximum of 1"))


def plot_likelihood(
    L: Likelihood,
    ax: display.Axes | None = None,
    *,
    k: NumberLike | Sequence[NumberLike] = (FAIRLY_STRONG, STRONG),
    of: ExpressionLike | None = None,
    xlim: TypedLimits | None = None,
    ylim: TypedLimits | None = None,
    **style: object,
) -> display.Axes:
    """L over its supremum with the 1/k sets, as in Royall's figure 5.1; contours for two parameters.

    With `of`, a function of the parameters, it is the profile likelihood of that function.
    """
    factors = [as_between(factor, "k", 1) for factor in one_or_many(k)]
    outlines = {f"1/{factor:g} set": float(1 / factor) for factor in factors}
    lowest = 1 / (6 * max([as_value(STRONG), *factors]))
    heights = _scaled(L) if of is None else None
    if heights and len(heights.axes) == 2:
        return draw_surface(ax, heights, outlines, (xlim, ylim), "scaled likelihood", style)
    x = heights.axes[0] if heights else sympy.sympify(L.quantity(of), strict=True)
    shown = None if heights and len(L.parameters) == 1 else x
    sets, best = [cast(Region, L.support_set(factor, of=shown)) for factor in factors], _best(L, x)
    if heights:
        limits = heights.window(x, [lowest, "1/8", "1/2", "9/10"], xlim, "xlim")
        count = CURVE_POINTS // 4 if L.node.size() > _MANY_PARTS else CURVE_POINTS
        runs = traced(grid(L.space.regions[x], limits, count, sets), lambda run: heights.at(zip(run)))
    else:
        limits, runs = profile(L, x, sets, best, lowest, xlim)
    curve = Curve(ax, runs, limits, style)
    if best.is_point and best & in_view(limits):
        curve.mark(float(best), 1, f"best supported: {best:.{digits_for(limits)}g}")
    for region, (name, level) in zip(sets, outlines.items()):
        curve.add_set(region, level, name)
    curve.ax.set_yticks([0, 0.25, 0.5, 0.75, 1])
    return curve.finish(x, "scaled likelihood" if of is None else "scaled profile likelihood", top=1)


def _best(L: Likelihood, of: ExpressionLike) -> Region:
    """The best supported values, where a short try proves them."""
    with suppress(Undecided), at_most(_BEST_SECONDS):
        return L.mle(of)
    return Region()


def profile_panels(L: Likelihood, quantities: Sequence[ExpressionLike], k: NumberLike) -> Figure:
    """A figure, off the screen, with a profile likelihood in each panel."""
    across = math.ceil(math.sqrt(len(quantities)))
    down = math.ceil(len(quantities) / across)
    figure = cast("Figure", new_axes(on_screen=False).figure)
    figure.clear()
    figure.set_size_inches(max(6.4, 4.8 * across), max(4.8, 3.6 * down))
    for place, of in enumerate(quantities, 1):
        plot_likelihood(L, figure.add_subplot(down, across, place), k=k, of=of)
    return figure


def plot_joint_set(
    joint_set: JointSet,
    ax: display.Axes | None = None,
    *,
    xlim: TypedLimits | None = None,
    ylim: TypedLimits | None = None,
    **style: object,
) -> display.Axes:
    """The outline of a likelihood set in two parameters, on the scaled likelihood."""
    L = cast(Likelihood, joint_set.likelihood)
    if L.sup().is_infinite():
        heights, title = ScaledLikelihood(L, joint_set.level), "likelihood over the set's level"
    else:
        heights, title = _scaled(L), "scaled likelihood"
    level = joint_set.level / heights.scale
    if len(heights.axes) == 1:
        return plot_likelihood(L, ax, k=1 / level, of=None, xlim=xlim, ylim=None, **style)
    ax = draw_surface(ax, heights, {"the set": float(level)}, (xlim, ylim), title, style)
    for point in joint_set.extra:
        ax.plot(*[float(point[x]) for x in heights.axes], "o", color="C1")
    return ax
