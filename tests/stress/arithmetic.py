"""Random numbers and regions, checked against fractions, decimals and mpmath."""

import decimal
import functools
import math
import operator
from fractions import Fraction

import sympy
from sympy import Rational

import exactlik as el

from ._shared import RELATIONS, assert_encloses, budgeted, mp, real


def random_fraction(rng):
    scale = rng.choice([1, 1, 1, Fraction(10) ** rng.randint(-40, 40)])
    return Fraction(rng.randint(-2000, 2000), rng.choice([1, 2, 3, 7, 8, 10, 40, 1000])) * scale


def random_formula(rng, depth, rational):
    """A Value, and the same number as a fraction or, unless `rational`, an mpf."""
    if depth == 0:
        number = random_fraction(rng)
        if rational or rng.random() < 0.4:
            given = rng.choice([number, Rational(number), str(number)])
            return el.value(given), number if rational else real(number)
        name, number = rng.choice(["exp", "log", "sqrt", "atan", "erf", "gamma"]), Fraction(rng.randint(1, 99), 23)
        return el.value(getattr(sympy, name)(Rational(number))), getattr(mp, name)(real(number))
    (a, x), (b, y) = (random_formula(rng, rng.randrange(depth), rational) for _ in range(2))
    if rng.random() < 0.2 and x:
        power = rng.randint(-3, 4)
        return rng.choice([(a**power, x**power), (abs(a), abs(x)), (-a, -x)])
    operation = rng.choice([operator.add, operator.sub, operator.mul, *[operator.truediv] * bool(y)])
    return operation(a, b), operation(x, y)


def rounded(fraction, figures):
    with decimal.localcontext(prec=figures):
        return decimal.Decimal(fraction.numerator) / fraction.denominator


@budgeted
def rational_arithmetic(rng):
    value, expected = random_formula(rng, 3, rational=True)
    places, other = rng.randint(0, 12), rng.choice([expected, random_fraction(rng), expected + Fraction(1, 10**90)])
    assert Fraction(format(value, f".{places}f")) == round(expected, places), (expected, places)
    assert decimal.Decimal(format(value, f".{places}e")) == rounded(expected, places + 1), (expected, places)
    assert round(value, places - 4) == round(expected, places - 4), (expected, places)
    assert (round(value), math.floor(value), math.ceil(value)) == (round(expected), expected // 1, -(-expected // 1))
    if abs(expected) < 1e300:
        assert float(value) == float(expected), expected
    for _, test in RELATIONS:
        assert test(value, other) == test(expected, other) == test(-Rational(other), -value), (expected, other, test)
    assert value.exact == Rational(expected)


@budgeted
def formats_match_python(rng):
    """A float's exact binary value must print as Python prints the float."""
    number = rng.choice([rng.uniform(-1, 1) * 10.0 ** rng.randint(-12, 12), rng.randint(1, 99999) / 64, 0.0, 999.9996])
    spec = "".join(
        rng.choice(options)
        for options in (["", "", "<", "*^", ">", "="], ["", "+", " "], ["", "", "14", "014"], ["", "", ","])
    )
    spec += rng.choice(["", f".{rng.randint(0, 20)}"]) + rng.choice("eEfFgG")
    if not (number < 0 and float(format(number, "." + spec.partition(".")[2] if "." in spec else spec[-1])) == 0):
        assert format(el.value(Fraction(number)), spec) == format(number, spec), (number, spec)


@budgeted
def irrational_arithmetic(rng):
    state, digits = rng.getstate(), rng.choice([1, 2, 5, 17, 30])
    with mp.workdps(400):
        rng.setstate(state)
        value, expected = random_formula(rng, 3, rational=False)
        if abs(expected) > mp.mpf("1e-200"):
            assert_encloses(value, expected, digits)
            shown = mp.mpf(format(value, f".{digits - 1}e"))
            unit = mp.mpf(10) ** (mp.floor(mp.log10(abs(expected)) + mp.mpf("1e-300")) - digits + 1)
            assert abs(shown - expected) <= unit * (0.5 + mp.mpf("1e-100")), (value.exact, digits)


@budgeted
def region_algebra(rng):
    def random_region():
        ends = [(*sorted(rng.choices(range(6), k=2)), rng.random() < 0.5, rng.random() < 0.5) for _ in range(3)]
        region = functools.reduce(operator.or_, [el.Region.interval(*each) for each in ends])
        return region, {k for a, b, left, right in ends for k in range(2 * a + left, 2 * b + 1 - right)}

    (one, first), (two, second), every = random_region(), random_region(), set(range(-1, 13))
    pairs = [
        (one | two, first | second),
        (one & two, first & second),
        (one - two, first - second),
        (~one, every - first),
    ]
    for region, halves in pairs:
        assert {k for k in every if Fraction(k, 2) in region} == halves, (one, two)
        assert len(region.intervals) == sum(k - 1 not in halves for k in halves), (one, two)
    assert (one == two) == (first == second)


CHECKS = [rational_arithmetic, formats_match_python, irrational_arithmetic, region_algebra]
