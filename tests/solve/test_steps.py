"""A step that is zero where another factor is not real. Each value is derived by hand."""

import pytest
from sympy import Abs, Heaviside, Max, Piecewise, Rational, log, sign, sqrt, symbols

import exactlik as el

x, y = symbols("x y")
UNIT = {x: (0, 1)}
u = x - Rational(3, 4)
ROOTS = [  # sqrt(u) where u > 0, and 0 where u < 0
    lambda u: Piecewise((sqrt(u), u > 0), (0, True)),
    lambda u: Heaviside(u) * sqrt(u),
    lambda u: Heaviside(u, 0) * sqrt(u),
    lambda u: Max(u, 0) / sqrt(u),
    lambda u: Piecewise((2, u > 0), (0, True)) * sqrt(u) / 2,
    lambda u: Heaviside(u, 0) * Piecewise((sqrt(u), u > 0)),
]


@pytest.mark.parametrize("root", ROOTS)
def test_a_likelihood_is_zero_where_its_step_is(root):
    L = el.Likelihood(root(u), UNIT)
    assert (L(0), L.sup(), L.integral(), (L**2).integral()) == (0, Rational(1, 2), Rational(1, 12), Rational(1, 32))
    assert el.Likelihood(root(x - y), UNIT | {y: (0, 1)}).integral() == Rational(4, 15)


@pytest.mark.parametrize("root", ROOTS)
def test_a_gamble_is_zero_where_its_step_is(root):
    """With a flat L, half of the prior goes to a point where g is 0, or else 1/2. The other half has the mean 1/12."""
    model = el.Contamination(el.Likelihood(1, UNIT), epsilon=Rational(1, 2))
    assert f"{model.lower_expectation(root(u)):.6f} {model.upper_expectation(root(u)):.6f}" == "0.041667 0.291667"


@pytest.mark.parametrize("root", ROOTS)
def test_a_quantity_is_zero_where_its_step_is(root):
    assert str(el.Likelihood(x * (1 - x), UNIT).mle(of=root(u))) == "{0}"


@pytest.mark.parametrize(
    "g",
    [
        1 + Heaviside(u) * sqrt(u),
        (1 + sign(u)) * sqrt(u),
        (u + Abs(u)) * sqrt(u),
        1 + Heaviside(u) * Piecewise((x, u > 0)),
        (1 + sign(u)) * Piecewise((x, u > 0)),
        Heaviside(u) * u / (u + Abs(u)),
        Heaviside(u) * log(Max(u, 0)),
    ],
)
@pytest.mark.parametrize("model", [el.Contamination(el.Likelihood(1, UNIT)), el.ImpreciseBeta(2, 3, x)])
def test_a_gamble_with_no_value_on_a_stretch_is_refused(model, g):
    with pytest.raises(el.InputError, match=r"not real|no value"):
        f"{model.lower_expectation(g):.6g}"


def test_a_step_of_zero_and_one_hides_a_pole_from_the_mean_and_the_supremum_alike():
    """Half of the prior goes to a point where g is 0. The other half has the mean 1/8, and then 1/2."""
    half, third = Rational(1, 2), Rational(1, 3)
    flat = el.Contamination(el.Likelihood(1, UNIT), epsilon=half)
    assert flat.lower_expectation(Heaviside(u, 0) * u / (u + Abs(u))) == Rational(1, 16)
    atoms = el.Contamination(el.Likelihood(1, {x: (0, 2)}), {x: {0: third, 1: third, 2: third}}, epsilon=half)
    assert atoms.lower_expectation(Heaviside(x, 0) / x) == Rational(1, 4)


def test_a_step_that_comes_too_early_hides_nothing():
    with pytest.raises(el.InputError, match="not real"):
        el.Likelihood(Heaviside(x - Rational(1, 4)) * sqrt(u), UNIT).sup()


@pytest.mark.parametrize(
    ("of", "expected"),
    [
        (Abs(x) / sqrt(x + x**2), "(0, 0.57735]"),
        (sign(x) * log(x), "(-inf, -0.693147]"),
        (Max(x, 0) / x ** Rational(3, 2), "[1.41421, inf)"),
        (Heaviside(x, 0) / x, "[2, inf)"),
        (Heaviside(x, 0) * log(x), "(-inf, -0.693147]"),
        (Abs(x) * sqrt(x - Rational(3, 4)), "{}"),
    ],
)
def test_a_factor_that_is_zero_at_one_point_fills_no_hole(of, expected):
    """The set is 0 <= x <= 1/2, and no quantity has a value at 0."""
    L = el.Likelihood(1 - x, UNIT)
    assert (str(L.support_set(2, of=of)), str(L.mle(of=of))) == (expected, "{}")


@pytest.mark.parametrize("f", [sqrt(u) * log(2 * x), sqrt(u) / sqrt(x), sqrt(u) + 1 / x, sqrt(u) / x])
def test_a_root_that_is_cut_off_hides_no_pole(f):
    """The maximisers are 0, where f has a pole, and 1/2, where it is only not real."""
    assert str(el.Likelihood(1 - x, UNIT).mle(of=Heaviside(u) * f)) == "{}"
    assert str(el.Likelihood(x * (1 - x), UNIT).mle(of=Heaviside(u) * f)) == "{0}"
