"""Rounding, arithmetic, comparison and conversion of Values."""

import math
import operator
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational as R
from sympy import exp, log, oo, pi, sqrt

import exactlik as el

from ..oracle import assert_close, likelihood, mp, t

value = el.value
TINY = R(1, 10**200)


@pytest.mark.parametrize(
    ("number", "spec", "text"),
    [
        ("0.125", ".2f", "0.12"),
        ("0.375", ".2f", "0.38"),
        ("2.675", ".2f", "2.68"),
        ("-2.5", ".0f", "-2"),
        (R(1, 8) + TINY * pi, ".2f", "0.13"),
        (R(3, 8) - TINY * pi, ".2f", "0.37"),
        ("9.995", ".2e", "1.00e+01"),
        ("0.000099996", ".4g", "0.0001"),
        ("1e-357350006", ".2e", "1.00e-357350006"),
        ("1e-357350006", ".3f", "0.000"),
        (0, ".2e", "0.00e+00"),
        ("1/3", ".1%", "33.3%"),
        ("1234567.891", ",.1f", "1,234,567.9"),
        ("1.5", "+08.2f", "+0001.50"),
        (oo, ".3f", "inf"),
        (-oo, ".3e", "-inf"),
        (exp(pi * sqrt(163)), ".13f", "262537412640768743.9999999999993"),
    ],
)
def test_formats(number, spec, text):
    assert format(value(number), spec) == text


def test_a_tie_hidden_in_radicals_rounds_to_even():
    assert f"{value(sqrt(2)) * value(sqrt(8)) / 32:.2f}" == "0.12"


def test_digits_past_pythons_limit_for_integers():
    with mp.workdps(5020):
        expected = mp.nstr(+mp.pi, 5001, strip_zeros=False)
    assert f"{value(pi):.5000f}" == expected


@given(st.fractions(max_denominator=4000), st.integers(-2, 6))
def test_rounding_is_that_of_fractions(x, places):
    assert round(value(x), places) == round(x, places)
    assert (round(value(x)), math.floor(value(x)), math.ceil(value(x))) == (round(x), math.floor(x), math.ceil(x))
    assert float(value(x)) == float(x)


@given(st.fractions(), st.fractions(), st.integers(0, 5))
def test_arithmetic_is_that_of_fractions(x, y, n):
    assert (abs(value(x) - y) * (x + value(y)) ** n / (1 + value(y) ** 2)).exact == R(
        abs(x - y) * (x + y) ** n / (1 + y**2)
    )


@pytest.mark.parametrize(
    "x", [1 + Fraction(1, 2**53), 1 + Fraction(3, 2**53), Fraction(3, 2**1075), Fraction(1, 10**400)]
)
def test_floats_round_to_even_also_below_the_normal_range(x):
    assert float(value(x)) == float(x)


@pytest.mark.parametrize(
    "expr",
    [sympy.gamma(R(1, 3)), sympy.erfc(30), sympy.tan(10**6), sympy.acosh(3), sympy.atanh(R(9, 10)), 2**pi,
     sympy.digamma(R(1, 7)), sympy.uppergamma(R(1, 3), 5), sympy.acot(-2), sympy.beta(R(1, 3), R(5, 7)),
     sympy.CRootOf(t**5 - 3 * t + 1, 1), sympy.Max(pi, sqrt(10))],
    ids=lambda expr: type(expr).__name__,
)  # fmt: skip
def test_functions_agree_with_mpmath(expr):
    assert_close(value(expr), expr.evalf(400), 30)


def test_cancellation_costs_no_digits():
    assert f"{(value(exp(TINY)) - 1) / TINY:.30f}" == "1." + "0" * 30


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (value(log(2)) + log(3), log(6)),
        (value(sqrt(2)) + sqrt(3), sqrt(5 + 2 * sqrt(6))),
        (value(sympy.erf(1)) + sympy.erfc(1), 1),
        (value(8) ** R(2, 3), 4),
        (value("1/6") ** (1 / value(log(6))), exp(-1)),
    ],
)
def test_ties_are_proved_exactly(left, right):
    assert left == right and left <= right and left >= right and not left < right


def test_near_ties_are_separated():
    assert value(pi) + TINY > pi and value(pi) != pi + TINY


def test_a_tie_without_proof_is_undecided():
    with el.budget(extra_bits=200), pytest.raises(el.Undecided, match="extra_bits") as caught:
        bool(likelihood(exp(-(t**4)), -1, 1).integral(t > 0) * 2 > likelihood(exp(-16 * t**4), 0, "1/2").integral())
    low, high = caught.value.enclosure
    assert low <= 0 <= high


def test_comparisons_from_the_other_side_are_exact_too():
    above = value(R(1, 20)) + TINY * pi
    assert R(1, 20) < above and Fraction(1, 20) < above and 0.05 < above and np.float64(0.05) < above


def test_conversions():
    third = value("1/3")
    assert sympy.sympify(third) == R(1, 3)
    with mpmath.workdps(50):
        assert mpmath.mpf(third) == mpmath.mpf(1) / 3
    low, high = value(pi).bounds(30)
    assert mp.mpf(low) < mp.pi < mp.mpf(high)
    assert mpmath.nstr(value(pi).evalf(20), 20) == "3.1415926535897932385"


def test_sympy_never_gets_a_float():
    area = likelihood(exp(sympy.sin(t))).integral()
    atom = sympy.sympify(area)
    assert area.exact is None and not atom.has(sympy.Float) and value(atom) is area
    assert sympy.sympify(value(sqrt(2)) + pi) == sqrt(2) + pi


_SYMPY_NUMBERS = [sympy.S.Zero, sympy.S.One, R(7), R(1, 2), R(1, 20), sympy.Float(0.05), pi, sympy.E, sqrt(2), log(6)]


@pytest.mark.parametrize("number", _SYMPY_NUMBERS, ids=str)
@pytest.mark.parametrize("side", [-1, 0, 1])
def test_sympy_leaves_each_comparison_with_a_value_to_be_proved(number, side):
    zero_in_disguise = value(sympy.erf(1)) + sympy.erfc(1) - 1
    near = value(number) + zero_in_disguise + side * TINY * pi
    for relation in (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt):
        assert relation(number, near) is relation(0, side)
        assert relation(oo, near) is relation(1, 0) and relation(-oo, near) is relation(-1, 0)


def test_a_value_stands_on_either_side_of_a_hypothesis():
    for end in (value(sqrt(2)), likelihood(exp(sympy.sin(t))).integral()):
        for hypothesis in (t >= end, end <= t, sympy.Ge(t, end)):
            assert hypothesis.gts == t and value(hypothesis.lts) == end


def test_the_sign_under_an_absolute_value_is_proved():
    assert abs(value(pi) - (pi + TINY)).exact == TINY
    assert abs(value(3) - pi).exact == pi - 3 and abs(value(-2)).exact == 2 and abs(value(-oo)).exact == oo
    assert abs(value(t)).exact.subs(t, -3) == 3


def test_values_do_not_hash():
    with pytest.raises(TypeError):
        hash(value(1))


@pytest.mark.parametrize(
    "make",
    [
        lambda: value(1) / 0,
        lambda: value(oo) - oo,
        lambda: value(0) * oo,
        lambda: value(-2) ** 0.5,
        lambda: value(0) ** -1,
    ],
)
def test_undefined_arithmetic_is_refused(make):
    with pytest.raises(el.InputError):
        make().bounds()


def test_free_symbols_have_a_closed_form_but_no_digits():
    symbolic = value(t) / 2
    assert symbolic.exact == t / 2
    with pytest.raises(el.InputError, match="free: t"):
        float(symbolic)


def test_a_format_for_other_types_is_refused():
    with pytest.raises(el.InputError, match="format"):
        format(value(1), "x")


def test_an_exponent_too_long_for_pythons_integers():
    """exp(-exp(10000)) is 10 to the power -exp(10000) / log(10), which is -3.8247... times 10**4342."""
    exponent = f"{value(exp(-exp(10000))):.3g}".partition("e")[2]
    assert exponent.startswith(str(-int(mp.exp(10000) / mp.log(10) / 10**4330))) and len(exponent) == 4344
