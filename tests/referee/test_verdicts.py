"""Which numbers pass. True values are simple fractions, so each verdict can be checked by hand."""

import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import exactlik as el

# P(X <= x) for n trials with chance p.
EIGHTH, THIRD, TINY, ZERO = "0,3,0.5", "0,1,2/3", "0,2000,0.5", "0,3,1"  # TINY is 2**-2000 = 8.7098098162172e-603
NEAR_A_THOUSANDTH = "0,1,0.99904"  # 0.00096


@pytest.fixture
def judged(tmp_path):
    def judged(inputs, text, **options):
        (path := tmp_path / "claims.csv").write_text(f"x,n,p,pvalue\n{inputs},{text}\n", "utf-8")
        return el.verify(path, "binomial-test", alternative="less", **options).rows[0].checks[0]

    return judged


@pytest.mark.parametrize(
    ("inputs", "text"),
    [
        *[(THIRD, text) for text in ("0.3", "0.333", ".33", "3.33E-01", "33.3%", "1/3", "0.33333333333999")],
        *[(THIRD, text) for text in ("3.33D-1", "3.33 x 10^-1", "+0.33", "<0.5", "> 0.3", "0." + "3" * 500)],
        *[(EIGHTH, text) for text in ("0.12", "0.13", "0.125", "0.12500000000000000000")],  # a tie goes either way
        *[(TINY, text) for text in ("8.7e-603", "0.000", "<2.2e-16", "9e-603")],
        *[(ZERO, text) for text in ("0", "0.0", "-0.0", "0e0", "0.000")],
        *[(NEAR_A_THOUSANDTH, text) for text in ("0.0010", "1e-3", "9.6e-4", "9.6f-4", "3//3125")],
        *[(EIGHTH, text) for text in ("<=0.125", "\N{GREATER-THAN OR EQUAL TO} 0.125")],
        ("0,1,0.99994", "1e-04"),  # R's round(0.00006, 4)
    ],
)
def test_passes(judged, inputs, text):
    assert judged(inputs, text).verdict == "ok"


@pytest.mark.parametrize(
    ("inputs", "text", "reason"),
    [
        *[(THIRD, text, "neither") for text in ("0.334", "0.330", "0.3333333334", "-0.33", "1/4", "1e999999999")],
        *[(THIRD, text, "not a number") for text in ("NaN", "nan", "NA", "#NUM!", "#DIV/0!", "null")],
        *[(TINY, text, "underflow") for text in ("0", "0.0", "0.00E+00", "-0")],
        (TINY, "8.8e-603", "neither"),
        (THIRD, "", "missing"),
        (THIRD, "Inf", "overflow"),
        (THIRD, "<0.3", "bound does not hold"),
        *[(EIGHTH, text, "bound does not hold") for text in ("<0.125", ">0.125")],
        ("0,1000,0.5", "1e-300", "neither"),  # 9.3e-302
        ("0,997,0.5", "1e-300", "neither"),  # 7.5e-301
        (ZERO, "1e-300", "neither"),
        (NEAR_A_THOUSANDTH, "1.0e-3", "neither"),  # two figures would be 9.6e-4
    ],
)
def test_fails(judged, inputs, text, reason):
    check = judged(inputs, text)
    assert check.verdict == "wrong" and reason in check.reason


def test_the_tolerance_is_relative_to_the_truth_and_includes_its_ends(judged):
    verdicts = [judged(EIGHTH, text, rtol="0.01").verdict for text in ("0.12625", "0.126251", "0.12375", "0.123749")]
    assert verdicts == ["ok", "wrong", "ok", "wrong"]


def test_rounding_can_be_ruled_out(judged):
    assert [judged(THIRD, text, rounding="none").verdict for text in ("0.333", "0.333333333333")] == ["wrong", "ok"]


@pytest.mark.parametrize(("text", "digits"), [("0.333", 3), ("0.333340", 4), ("0.9", 0), ("0.3333333333333000", 12)])
def test_correct_digits(judged, text, digits):
    check = judged(THIRD, text)
    assert (check.digits, check.true) == (digits, "0.33333333333333333")


def test_digits_beyond_a_double_are_read(judged):
    assert judged(THIRD, "0.33333333333333333333333339", rtol=0).verdict == "wrong"
    assert judged(THIRD, "0.33333333333333333333333333", rtol=0).verdict == "ok"


@pytest.mark.parametrize(
    ("limits", "rounding", "reasons"),
    [
        ("0.33,0.67", "nearest", ["correctly rounded"] * 2),
        ("0.67,0.33", "nearest", ["the limits are swapped"] * 2),
        ("0.33,0.67", "outward", ["correctly rounded"] * 2),
        ("0.34,0.66", "outward", ["neither correctly rounded nor within rtol"] * 2),
    ],
)
def test_limits(tmp_path, limits, rounding, reasons):
    (path := tmp_path / "limits.csv").write_text(f"x,n,lower,upper\n1,2,{limits}\n")  # 1/3 and 2/3
    assert [c.reason for c in el.verify(path, "imprecise-dirichlet", rounding=rounding).rows[0].checks] == reasons


def test_outward_rounding_passes_only_on_request(tmp_path):
    (path := tmp_path / "limits.csv").write_text("x,n,lower,upper\n1,5,0.16,0.34\n")  # 1/6 and 1/3
    assert not el.verify(path, "imprecise-dirichlet")
    assert el.verify(path, "imprecise-dirichlet", rounding="outward")


def returned(number, case=(0, 3, 0.5), **options):
    found = el.verify(lambda x, n, p: number, "binomial-test", alternative="less", cases=[case], **options)
    return found.rows[0].checks[0]


@pytest.mark.parametrize("kind", [float, Decimal, Fraction, str, mpmath.mpf, np.float32, np.longdouble, np.array])
def test_a_function_may_return_any_kind_of_number(kind):
    assert (returned(kind(0.125)).verdict, returned(kind(0.25)).verdict) == ("ok", "wrong")


@pytest.mark.parametrize("number", [math.nan, None, Decimal("NaN"), mpmath.nan, math.inf, 0.12, 0.125 + 1j])
def test_a_returned_double_is_not_a_rounded_decimal(number):
    assert returned(number).verdict == "wrong"


@pytest.mark.parametrize(("steps", "ulps"), [(0, "0.34"), (1, "0.67"), (30, "30"), (-1000, "1.1e+03")])
def test_ulps_are_rounded_up(steps, ulps):
    def nearly(x, n):
        return 1 / 3 + steps * math.ulp(1 / 3)  # the double 1 / 3 is a third of an ulp too small

    assert el.verify(nearly, "imprecise-dirichlet", only="lower", cases=[(1, 2)]).rows[0].checks[0].ulps == ulps


def test_ulps_just_below_a_power_of_two_are_those_of_the_closer_doubles():
    """The true value is 1 - 2**-200, where doubles are 2**-53 apart."""
    assert 3 <= float(returned(1 - 3 * 2**-53, (199, 200, 0.5)).ulps) <= 3.1


def test_an_error_just_over_a_tenth_leaves_no_digit():
    found = el.verify(lambda x, n, p1, p2: "1.1000000000000000001", "binomial-ratio", cases=[(1, 2, 0.75, 0.25)])
    assert found.rows[0].checks[0].digits == 0  # the ratio is 1


def test_zero_passes_from_a_function_only_where_no_double_is_nearer():
    assert returned(0.0, (0, 1074, 0.5)).reason.startswith("underflow")
    assert returned(0.0, (0, 1076, 0.5)).reason == "beyond the range of doubles"
