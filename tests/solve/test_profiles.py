"""Profile sets across kinks, and of polynomials that are linear in neither parameter."""

from contextlib import suppress

import mpmath
import pytest
import sympy
from sympy import Abs, Max, Piecewise, exp, log, sqrt
from sympy import Rational as R

import exactlik as el

from ..oracle import HALF, LINE, assert_ends, t, u

SQUARE = {t: (0, 1), u: (0, 1)}


def test_a_kink_that_links_the_parameters():
    """|t - u| >= 1/2 on two corner triangles, and Max(t, u) >= 1/2 outside a square."""
    L = el.Likelihood(Abs(t - u), SQUARE)
    assert L.support_set(2, of=t + u).as_set() == sympy.Interval(HALF, R(3, 2))
    assert_ends(L.support_set(R(4, 3), of=t), [(0, R(1, 4)), (R(3, 4), 1)])
    assert el.Likelihood(Max(t, u), SQUARE).support_set(2, of=t + 2 * u).as_set() == sympy.Interval(HALF, 3)


def test_a_jump_that_links_the_parameters_leaves_an_open_end():
    L = el.Likelihood(Piecewise((1 + t, t + u < 1), (R(1, 8), True)), SQUARE)
    assert L.support_set(R(4, 3), of=t + 2 * u).as_set() == sympy.Interval.Ropen(HALF, R(3, 2))


def test_a_level_that_is_reached_only_in_the_limit():
    L = el.Likelihood(Piecewise((2, t < HALF), (0, t <= HALF), (1 - (t - HALF) * (1 + u), True)), SQUARE)
    assert L.support_set(2, of=u / (1 + t) + 4 * t).as_set() == sympy.Interval.Ropen(0, R(8, 3))


def test_the_squared_distance_from_the_origin():
    """The set is a disc of radius sqrt(log(8)), which holds the origin in the first case only."""
    radius = sqrt(log(8))
    for centre, least in ((1, 0), (3, (3 - radius) ** 2)):
        L = el.Likelihood(exp(-((t - centre) ** 2) - u**2), {t: LINE, u: LINE})
        assert_ends(L.support_set(8, of=t**2 + u**2), [(least, (centre + radius) ** 2)], 15)


def test_a_product_of_cells_of_a_simplex():
    """With p = t * u, the likelihood p * w peaks at 1/27, and its profile is p * (1 - 2 sqrt(p))."""
    w = sympy.Symbol("w")
    region = el.Likelihood(t * u * w, {(t, u, w): "simplex"}).support_set(R(32, 27), of=t * u)
    assert_ends(region, [(R(1, 16), ((1 + sqrt(5)) / 8) ** 2)], 12)


def test_a_level_from_an_integral_in_the_plane_gives_any_number_of_digits():
    """The integral is 3 log 3 - 4 log 2, and the profile of t is 1 / (1 + t)."""
    found = el.Contamination(el.Likelihood(1 / (1 + t + u), SQUARE)).confidence_set(0.99, of=t)
    for digits in (6, 25):
        assert_ends(found, [(0, 1 / (R(99, 100) * (3 * log(3) - 4 * log(2))) - 1)], digits)


def test_an_integral_that_keeps_running_out_of_time_goes_on_where_it_stopped():
    integral = el.Likelihood(1 / (R(1, 100) + t + u), SQUARE).integral()
    for attempt in range(1, 1000):
        with suppress(el.Undecided), el.budget(seconds=0.004 * attempt):
            shown = f"{integral:.11e}"
            break
    a = R(1, 100)
    assert shown == f"{float((2 + a) * log(2 + a) - 2 * (1 + a) * log(1 + a) + a * log(a)):.11e}"


def test_a_ridge_and_the_sectors_beside_it_give_the_same_ends():
    """A dose-response curve t x / (u + x) is linear in t, so least squares gives the profile of u."""
    data = [(HALF, 2), (1, 4), (2, 5), (4, 7), (16, 9), (64, 10)]
    L = el.Likelihood(exp(-sum((y - t * x / (u + x)) ** 2 for x, y in data)), {t: (0, 30), u: (HALF, 30)})
    low, high = el.Contamination(L).confidence_set(0.05, of=u)

    def profile(at):
        shape = [(float(x) / (at + float(x)), y) for x, y in data]
        fitted = sum(s * y for s, y in shape) ** 2 / sum(s * s for s, _ in shape)
        return mpmath.exp(fitted - sum(y * y for _, y in data))

    for end in (low, high):
        assert mpmath.almosteq(profile(float(f"{end:.9g}")), float(f"{L.integral() / 20:.9g}"), 1e-6, 0)


def test_a_fibre_on_which_a_chance_never_reaches_its_best():
    """For t > 0 the chance is 1/2 at u = 1/t, so the profile is exp(-t) / 1024. At t = 0 it is 1/10 throughout."""
    chance = R(9, 10) - R(4, 5) / (1 + t * u)
    L = el.Likelihood(exp(-t) * chance**5 * (1 - chance) ** 5, {t: (0, 1), u: (0, sympy.oo)})
    assert str(L.support_set(2, of=t)) == "(0, 0.693147]"


@pytest.mark.parametrize(("weight", "low"), [(exp(-(t**2)), -1), (exp(-t), 0)])
def test_a_fibre_on_which_a_chance_is_at_its_best_throughout(weight, low):
    """The weight is highest at t = 0, where the chance is 1/2 for every u."""
    chance = HALF + t * u / 4
    L = el.Likelihood(weight * chance * (1 - chance), {t: (low, 1), u: (-1, 1)})
    assert L.mle(of=u).as_set() == L.support_set(1, of=u).as_set() == sympy.Interval(-1, 1)


def test_a_peak_that_meets_the_range_only_at_a_hole():
    """The chance lies in [7/10, 9/10]. It would be 1/2 at u = -t/2, which is in range only where it is 0/0."""
    chance, v = R(9, 10) - t / (5 * (t + u)), sympy.Symbol("v")
    L = el.Likelihood(exp(-t * (1 + v)) * chance * (1 - chance), SQUARE | {v: (0, 1)})
    assert f"{L.sup():.6f}" == "0.210000"


def test_a_ridge_that_rises_into_a_hole_has_no_maximiser():
    """The chance is 1/2 along u = t, where L = exp(-t) / 4."""
    chance = R(9, 10) - 4 * t / (5 * (t + u))
    L = el.Likelihood(exp(-t) * chance * (1 - chance), {t: (0, 1), u: (0, sympy.oo)})
    assert (f"{L.sup():.6f}", L.mle()) == ("0.250000", [])


@pytest.mark.parametrize("hole", [u + t * u**3, u - (t - 1) ** 3])
def test_an_end_that_is_touched_at_a_hole_which_cancels_in_the_profile(hole):
    """Over v the most is 1 / (1 + t**2 + u**2). At t = 1 that reaches 1/2 only for u = 0, where L has no value."""
    v = sympy.Symbol("v")
    L = el.Likelihood(1 / ((v - 1 / hole) ** 2 + 1 + t**2 + u**2), {t: (HALF, 2), u: (-HALF, HALF), v: LINE})
    assert str(L.support_set(R(8, 5), of=t)) == "[0.5, 1)"


def test_a_fibre_of_holes_is_left_out_of_a_strict_set():
    """The supremum is 1, and is not reached. The profile is 1 / (1 + t**2), but L has no value where t = 0."""
    v, w = sympy.symbols("v w")
    space = {t: (-2, 2), u: (-HALF, HALF), v: LINE, w: sympy.Interval.open(0, 1)}
    L = el.Likelihood(w / ((v - 1 / (t + t * u**4)) ** 2 + 1 + t**2 + u**2), space)
    assert str(L.support_set(2, of=t)) == "(-1, 0) U (0, 1)"


CHANCE = HALF + 1 / (4 + 20 / (u - t**3))


@pytest.mark.parametrize(
    ("formula", "extent"), [(CHANCE * (1 - CHANCE), (-1, 2)), (exp(-((1 / (u - t**3) + t / (u - t**3)) ** -2)), LINE)]
)
def test_a_ridge_that_is_a_curve_of_holes(formula, extent):
    """Each formula would be highest along u = t**3, so a multiple of exp(-t) is approached and never reached."""
    assert str(el.Likelihood(exp(-t) * formula, {t: (0, 1), u: extent}).support_set(2, of=t)) == "[0, 0.693147)"


def test_a_fibre_of_holes_splits_the_set_around_a_ridge():
    """L has no value where t = 0."""
    hole = t + t * u**4
    L = el.Likelihood(exp(-((1 / (1 / hole + u**2 / hole) - u) ** 2) - exp(u) + u), {t: LINE, u: (-3, 3)})
    with pytest.raises(el.Undecided), el.budget(seconds=1):
        str(L.support_set(2, of=t))


RATIO = (u + 2 * t**4) / (u + t**4)  # 1 where t = 0 and 2 where u = 0, with no value where both are
ONE_OFF_A_LINE = (t**2 - (u + HALF) ** 2) / (t - u - HALF) / (t + u + HALF)


@pytest.mark.parametrize("one", [1, ONE_OFF_A_LINE])
def test_a_hole_that_cancels_on_a_face(one):
    """The first has supremum 4, and is 1 - u where t = 0. The second is 1 where t = 0, and less elsewhere."""
    assert str(el.Likelihood((1 - u) * (1 + t) * RATIO * one, SQUARE).support_set(4, of=t)) == "(0, 1]"
    assert str(el.Likelihood((1 - t) / RATIO * one, SQUARE).mle(of=u)) == "(0, 1]"


def test_a_hole_of_the_quantity_among_flat_maximisers():
    """The maximisers are t = 0, where the quantity is u + 1 for u > 0."""
    assert str(el.Likelihood(1 - t, SQUARE).mle(of=u + (u + 2 * t) / (u + t))) == "(1, 2]"


@pytest.mark.parametrize(
    ("factor", "of", "expected"),
    [
        (t / (t + u) + u / (t + u), t + 2 * u, "(0, 2]"),
        (1, t + 1 / (1 + 1 / (t + u)), "(0, 1.5]"),
        (1, log((t + u) * (1 + t + 2 * u)) - log(t + u), "(0, 1.09861]"),
    ],
)
def test_a_hole_that_cancels_when_the_quantity_is_rewritten(factor, of, expected):
    """The set is t + u <= 1. Each quantity is least at the origin, which is a hole, and greatest at another corner."""
    v = sympy.Symbol("v")
    assert str(el.Likelihood(v * (2 - t - u) * factor, SQUARE | {v: (0, 1)}).support_set(2, of=of)) == expected


TANGENT = exp(t - u**2 - t**2 / 2 - t * u**4)


def test_a_set_that_touches_a_face_along_a_contour():
    """The supremum is exp(1/2), and L >= 1 on an oval from the origin to (2, 0), where the quantity is extreme."""
    v, of = sympy.Symbol("v"), t + u**2 / 4
    L = el.Likelihood(TANGENT, {t: sympy.Interval.open(0, 3), u: (-2, 2)})
    assert str(L.support_set(exp(HALF), of=of)) == "(0, 2]"
    unreached = el.Likelihood(v * TANGENT, {t: (0, 3), u: (-2, 2), v: sympy.Interval.open(0, 1)})
    assert str(unreached.support_set(exp(HALF), of=of)) == "(0, 2)"


def test_a_value_that_an_open_face_takes_only_at_its_corners():
    """The set keeps away from u = 1/2, so the quantity is not 0. Its ends are at u = 1, t = 1/6 and u = 0, t = 1/3."""
    L = el.Likelihood(exp((2 * u - 1) ** 2 - t - t * u**4), {t: sympy.Interval.open(0, 1), u: (0, 1)})
    found = L.support_set(exp(R(1, 3)), of=(1 - 2 * u) * (u * (1 - u) + t))
    assert str(found) == "[-0.166667, 0) U (0, 0.333333]"


def test_a_fibre_of_holes_that_lies_wholly_above_the_level():
    """L is between 1 and 2, but has no value where t = 0."""
    L = el.Likelihood(1 + exp(-(t**2) - u**2) / (1 + 1 / (t * exp(u) + t * u**4) ** 2), {t: (-1, 2), u: LINE})
    assert str(L.support_set(8, of=t)) == "[-1, 0) U (0, 2]"


def test_a_contour_of_the_quantity_that_is_made_of_holes():
    """Each set straddles the curve on which the quantity would be 0."""
    v = sympy.Symbol("v")
    L = el.Likelihood(exp(-(t**2) - u**2 - t * u - u**4), {t: (-HALF, HALF), u: (-HALF, HALF)})
    with pytest.raises(el.Undecided, match="no value"):
        str(L.support_set(exp(R(1, 20)), of=(1 + u**2) / (1 + 1 / (t + u**3))))
    L = el.Likelihood(exp(-((t - 1) ** 2) - (u - HALF) ** 2 - t * (u - HALF) ** 4), {t: (HALF, 2), (u, v): "simplex"})
    with pytest.raises(el.Undecided, match="no value"):
        str(L.support_set(exp(R(1, 20)), of=t / (1 + 1 / (u**2 - R(1, 4)))))


def test_a_chance_from_which_a_parameter_cancels():
    """The chance is 3/8 wherever it has a value, so it cannot be moved to 1/2."""
    chance = R(1, 8) + (u + t**3) / (4 * u + 4 * t**3)
    L = el.Likelihood(chance**2 * (1 - chance) ** 2 * exp(-t), {t: (0, 1), u: LINE})
    assert L.sup().exact == R(15, 64) ** 2
    assert str(L.support_set(2, of=t)) == "[0, 0.693147]"


def test_a_positive_sum_of_squares_is_no_hole():
    """Where t is held, the least sum of squares is its minimum plus (t - estimate)**2 / variance."""
    v = sympy.Symbol("v")
    X, y = sympy.Matrix([[1, x, x**2] for x in (1, 2, 4, 8, 16)]), sympy.Matrix([3, 5, 6, 8, 9])
    inverse = (X.T * X).inv()
    best = inverse * X.T * y
    misfit = sum(residual**2 for residual in y - X * sympy.Matrix([t, u, v]))
    reach = sqrt(inverse[0, 0] * (y - X * best).dot(y - X * best))
    L = el.Likelihood(misfit**-3, {t: LINE, u: LINE, v: LINE})
    assert_ends(L.support_set(8, of=t), [(best[0] - reach, best[0] + reach)])


def test_a_hole_that_cancels_at_a_cut():
    """The quantity is real only where u = 1/2. There L is 1, but has no value at t = 0."""
    v = sympy.Symbol("v")
    L = el.Likelihood((t + 2 * (u - HALF) ** 4) / (t + (u - HALF) ** 4), {t: (0, 1), (u, v): "simplex"})
    assert str(L.support_set(4, of=t + sqrt(-((u - HALF) ** 2)))) == "(0, 1]"


def test_a_hole_that_cancels_in_a_function_of_a_sum():
    """The quantity is 2 + s**51, with no value at s = 0, and the set is s**2 <= 1."""
    s = t + u**3
    L = el.Likelihood(1 / (1 + s**2), {t: (-1, 1), u: (-1, 1)})
    assert str(L.support_set(2, of=s**51 + (2 * t + 2 * u**3) / s)) == "[1, 2) U (2, 3]"


def test_a_hole_is_no_maximiser_of_a_likelihood_that_is_zero():
    v = sympy.Symbol("v")
    L = el.Likelihood(((v + 1) ** 2 - v**2 - 2 * v - 1) / (t + u**3), SQUARE | {v: (0, 1)})
    assert str(L.mle(of=t + u)) == "(0, 2]"
