"""What the pictures draw, read back from the axes."""

import sys

import numpy
import pytest
from pytest import approx
from scipy.stats import beta, gamma, norm
from sympy import Rational as R
from sympy import exp, log, oo, sqrt, stats, symbols

import exactlik as el
from exactlik.report.plots.axes import new_axes

theta, c, e = symbols("theta c e")
COIN, MARBLES = el.Likelihood.binomial(9, 17, theta), el.Likelihood.binomial(1, 6, theta)
TRIAL = el.Likelihood((1 - c) * e**11, {c: (0, 1), e: (0, 1)})


@pytest.fixture
def ax():
    return new_axes(on_screen=False)


def curve(ax, label="_"):
    """The x and y of the first line whose label starts so. Unlabelled lines start with an underscore."""
    return next(line for line in ax.lines if line.get_label().startswith(label)).get_xydata().T


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_scaled_likelihood_with_its_sets(ax):
    assert COIN.plot(ax) is ax
    x, y = curve(ax)
    assert y == approx((17 * x / 9) ** 9 * (17 * (1 - x) / 8) ** 8)
    assert legend(ax) == ["best supported: 0.529", "1/8 set: [0.292, 0.757]", "1/32 set: [0.233, 0.811]"]
    ends, height = curve(ax, "1/8")
    assert ends[:2] == approx([0.2924097, 0.7574953]) and height[0] == 1 / 8


def test_a_narrow_peak_fills_the_window(ax):
    el.Likelihood.binomial(3 * 10**9, 10**10, theta).plot(ax)
    x, y = curve(ax)
    assert 0.2999 < x[0] < x[-1] < 0.3001
    assert y == approx(numpy.exp(-((x - 0.3) ** 2) * 10**10 / 0.42), abs=1e-3)


def test_a_set_with_a_gap_is_drawn_with_the_gap(ax):
    el.Likelihood(exp(-((theta**2 - 4) ** 2)), {theta: (-oo, oo)}).plot(ax, k=8)
    inner, outer = numpy.sqrt(4 + numpy.array([-1, 1]) * numpy.log(8) ** 0.5)
    assert curve(ax, "1/8")[0] == approx([-outer, -inner, numpy.nan, inner, outer, numpy.nan], nan_ok=True)


def test_the_end_points_of_a_finite_space_are_drawn(ax):
    """The float 0.1 is above 1/10, and 0.7 is below 7/10."""
    el.Likelihood(theta, {theta: [0.1, 0.3, 0.7]}).plot(ax)
    assert curve(ax) == approx(numpy.array([[0.1, 0.3, 0.7], [1 / 7, 3 / 7, 1]]))


def test_a_profile(ax):
    """Where e - c is d, and d is at least 1/11, the best fit has e = 1 and L = d."""
    TRIAL.plot(ax, of=e - c)
    x, y = curve(ax)
    assert (x > 0.1).sum() > 8 and y[x > 0.1] == approx(x[x > 0.1], abs=1e-9)
    assert ax.get_xlabel() == "$e - c$" and legend(ax)[0] == "best supported: 1"


def test_a_profile_has_its_true_height_at_an_edge_of_its_range(ax):
    el.Likelihood((3 + 2 * c) * e, {c: (0, 1), e: (0, 1)}).plot(ax, of=c)
    assert curve(ax)[:, 0] == approx([0, 3 / 5])


def test_overlaid_curves_keep_their_own_colours_labels_and_ranges(ax):
    for mean, n in [(0, 18), (2, 36), (1, 100)]:
        el.Likelihood.normal_mean(mean, 1, n).plot(ax, label=f"n = {n}", lw=3)
    lines = ax.get_legend_handles_labels()[0]
    assert legend(ax) == ["n = 18", "n = 36", "n = 100"]
    assert len({line.get_color() for line in lines}) == 3 and {line.get_linewidth() for line in lines} == {3}
    assert ax.get_xlim()[0] < -0.6 and ax.get_xlim()[1] > 2.4


def test_overlaid_curves_without_labels_have_one_entry_each(ax):
    COIN.plot(ax, c="black")
    MARBLES.plot(ax)
    assert [text[:7] for text in legend(ax)] == ["1/8 set"] * 2 and ax.lines[0].get_color() == "black"


def test_the_imprecise_beta_model_is_a_band_between_two_beta_distributions(ax):
    el.ImpreciseBeta(1, 5).plot(ax)
    x, y = curve(ax)
    (gap,) = numpy.flatnonzero(numpy.isnan(y))
    assert y[:gap] == approx(beta.cdf(x[:gap], 1, 6)) and y[gap + 1 :] == approx(beta.cdf(x[gap + 1 :], 2, 5))


def test_the_bounded_derivative_model_is_a_band_between_two_gamma_distributions(ax):
    el.BoundedDerivative(el.Likelihood.poisson(3, rate=theta), psi=log(theta)).plot(ax)
    x, y = curve(ax)
    (gap,) = numpy.flatnonzero(numpy.isnan(y))
    assert y[:gap] == approx(gamma.cdf(x[:gap], 2)) and y[gap + 1 :] == approx(gamma.cdf(x[gap + 1 :], 4))


def test_contours_follow_the_level(ax):
    TRIAL.plot(ax, k=8)
    x, y = ax.collections[-1].get_paths()[0].vertices.T
    assert (1 - x) * y**11 == approx(1 / 8, rel=0.02)
    assert (ax.get_xlabel(), ax.get_ylabel(), legend(ax)) == ("$c$", "$e$", ["1/8 set"])


def test_a_joint_set(ax):
    TRIAL.support_set(4).plot(ax)
    x, y = ax.collections[-1].get_paths()[0].vertices.T
    assert (1 - x) * y**11 == approx(1 / 4, rel=0.02)


@pytest.mark.parametrize(
    ("method", "consistency"),
    [(el.NormalizedLikelihood, lambda h: h), (el.Contamination, lambda h: 10 * h / (9 + 10 * h))],
)
def test_consistency_curves(ax, method, consistency):
    method(MARBLES).plot(ax)
    x, y = curve(ax)
    assert y == approx(consistency(42 * x * (1 - x) ** 5))
    assert legend(ax) == ["95% confidence set: (0.0012, 0.722)"]
    assert curve(ax, "95%")[1][0] == approx(consistency(0.05))


def test_a_point_mass_of_q_is_marked(ax):
    model = el.Contamination(MARBLES, {theta: {0.2: 0.5, 0.5: 0.5}})
    x, y = curve(model.plot(ax), "where Q has mass")
    likelihood = x * (1 - x) ** 5
    assert y == approx((1 / 2 + 10 / 9) * likelihood / (likelihood.mean() + 10 / 9 * likelihood))


def test_figure_5_2(ax):
    el.Plan(stats.Normal("x", 0, 1), stats.Normal("x", 1, 1)).plot(ax, n_max=30)
    n, weak = curve(ax, "W")
    centre, reach = n**0.5 / 2, numpy.log(8) / n**0.5
    assert weak == approx(norm.cdf(centre + reach) - norm.cdf(centre - reach), abs=1e-12)
    assert curve(ax, "M")[1] == approx(norm.cdf(-centre - reach), abs=1e-12)
    assert curve(ax, r"Neyman-Pearson $\beta$")[1] == approx(norm.cdf(norm.isf(0.05) - n**0.5))


def test_a_discrete_plan_names_the_true_hypothesis_only_if_it_matters(ax):
    el.Plan(stats.Bernoulli("x", R(1, 3)), stats.Bernoulli("x", R(2, 3))).plot(ax, n_max=10, alpha=None)
    assert legend(ax) == ["W, weak", "M, misleading"] and curve(ax, "W")[:, 4] == approx([5, 40 / 81])
    ax.clear()
    el.Plan(stats.Poisson("x", 1), stats.Poisson("x", 2)).plot(ax, n_max=10, alpha=None, under=2)
    assert legend(ax) == ["W, weak under H2", "M, misleading under H2"]
    assert curve(ax, "W")[1][0] == approx(7 * numpy.exp(-2))  # one count from 0 to 4


def test_a_name_is_never_read_as_mathtext(ax):
    odd = symbols(r"$\bad{$")
    el.Likelihood(odd, {odd: (0, 1)}).plot(ax).figure.draw_without_rendering()
    assert ax.get_xlabel() == r"\$\bad{\$"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ax: COIN.plot(ax, colour="red"), "refuses a line option"),
        (lambda ax: COIN.plot(ax, k=1), "k must be greater than 1"),
        (lambda ax: COIN.plot(ax, xlim=(1, 0)), "xlim must be"),
        (lambda ax: el.Likelihood(1 / sqrt(theta), {theta: (0, 1)}).plot(ax), "supremum is inf"),
        (lambda ax: (TRIAL * COIN).plot(ax), "one or two free parameters"),
        (lambda ax: el.Contamination(COIN).plot(ax, alpha=2), "alpha must be"),
    ],
)
def test_bad_input(ax, call, message):
    with pytest.raises(el.InputError, match=message):
        call(ax)


def test_without_matplotlib_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(el.InputError, match=r"exactlik\[plot\]"):
        COIN.plot()


def test_a_profile_is_finely_drawn_and_marks_its_maximum(ax):
    (el.Likelihood.binomial(3, 10, c) * el.Likelihood.binomial(4, 8, e)).plot(ax, of="c")
    x, y = curve(ax)
    assert y == approx((x / 0.3) ** 3 * ((1 - x) / 0.7) ** 7, abs=1e-9) and y.max() == 1
    assert legend(ax)[0] == "best supported: 0.3"


def test_a_profile_whose_sets_are_two_rays_shows_both(ax):
    """Where 1 / (c - 1/2) is d, the scaled profile is 1 - 4 / d**2."""
    el.Likelihood(c * (1 - c) * e, {c: (0, 1), e: (0, 1)}).plot(ax, of=2 / (2 * c - 1))
    x, y = curve(ax)
    x, y = x[y >= 0], y[y >= 0]  # NaN marks the gap
    assert x.min() < -4 and x.max() > 4 and y == approx(1 - 4 / x**2, abs=1e-9)
