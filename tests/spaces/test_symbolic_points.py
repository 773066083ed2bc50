"""`subs` refuses a symbolic point that lands outside its space. The values are by hand."""

import pickle

import pytest
from sympy import Interval, Symbol, log, symbols
from sympy import Rational as R

import exactlik as el
from exactlik.real import Piece, Region

t, u, v, a, b = symbols("t u v a b")
p = Symbol("p", positive=True)
HALF, SIMPLEX = R(1, 2), {(t, u, v): "simplex"}
THREE, L = el.Design.binomial(3), el.Likelihood.binomial(2, 3, t)


def most(x, y):
    return x > y


ANSWERS = {
    "chance": (lambda: THREE.chance(most, at=a), HALF, 2),
    "power": (lambda: THREE.power(most, at=a), HALF, -1),
    "expectation": (lambda: THREE.expectation(lambda x, y: x, at=a), R(3, 2), 2),
    "size": (lambda: el.Design.negative_binomial(2).expected_size(at=a), 4, 2),
    "two arms": (lambda: el.Design.two_arm(1, 1).chance(lambda xc, yc, xe, ye: xe > xc, (HALF, a)), R(1, 4), 2),
    "table": (lambda: el.Design.table({1: t, 2: u, 3: v}, SIMPLEX).chance(lambda k: k == 1, (a, a, 0)), HALF, 1),
    "likelihood": (lambda: L(a), R(1, 8), 2),
    "logarithm": (lambda: L.log(a), -log(8), -1),
    "score": (lambda: L.score(a), 2, 2),
    "information": (lambda: L.information(a), 12, 2),
    "ratio": (lambda: L.ratio(a, HALF), 1, 2),
    "open end": (lambda: el.Likelihood(t, {t: Interval.Ropen(0, 1)})(a), HALF, 1),
    "finite": (lambda: el.Likelihood(t, {t: {0, HALF, 1}})(a), HALF, R(1, 4)),
    "unused coordinate": (lambda: el.Likelihood(t * u, SIMPLEX)((a, R(1, 4), R(3, 4) - a)), R(1, 8), R(7, 8)),
    "in steps": (lambda: L(a).subs(a, b / 2).subs(b, 2 * a), R(1, 8), 2),
    "pickled": (lambda: pickle.loads(pickle.dumps(L(a))), R(1, 8), 2),
}


@pytest.mark.parametrize(("answer", "at_half", "outside"), ANSWERS.values(), ids=ANSWERS)
def test_a_point_is_checked_when_it_becomes_a_number(answer, at_half, outside):
    assert answer().subs(a, HALF) == at_half
    with pytest.raises(el.InputError, match="outside the space"):
        answer().subs(a, outside)


@pytest.mark.parametrize(
    ("pieces", "inside", "outside"),
    [
        ([(0, p, False, False)], [0, 1], [-1, 2]),
        ([(0, p, True, False), (p + 1, p + 2, True, True)], [1, R(5, 2)], [0, R(3, 2), 2, 3]),
        ([(0, p, False, True), (p, p + 1, True, False)], [0, HALF, 2], [1]),
    ],
)
def test_a_space_with_symbolic_ends(pieces, inside, outside):
    region = Region([Piece(el.value(low), el.value(high), *are_open) for low, high, *are_open in pieces])
    height = el.Likelihood(t, {t: region})(a)
    assert [height.subs({a: number, p: 1}) for number in inside] == inside
    for number in outside:
        with pytest.raises(el.InputError, match="outside the space"):
            height.subs(p, 1).subs(a, number)


@pytest.mark.parametrize(("event", "at_half"), [(most, 1), (lambda x, y: False, 0), (lambda x, y: y == 0, R(1, 4))])
def test_a_conditional_chance_is_refused_where_its_condition_is_impossible(event, at_half):
    chance = THREE.chance(event, at=a, given=most)
    assert chance.subs(a, HALF) == at_half
    with pytest.raises(el.InputError, match="has chance 0 there"):
        chance.subs(a, 0)


def test_a_value_that_holds_the_parameter_is_a_function_of_it():
    design = el.Design.binomial(3, t)
    one = design.chance(lambda x, y: x == 1, at=t)  # 3 t (1 - t)**2
    assert el.Likelihood(one, {t: (0, 1)}).sup() == R(4, 9)
    assert L.mle(of=one).low == R(2, 9)
    assert L.integral(q=4 * one) == R(12, 140)  # 12 B(4, 4)
    assert design.expectation(lambda x, y: one, at=HALF) == R(3, 8)
    assert el.Design.table({1: one, 0: 1 - one}, {t: (0, 1)}).worst_chance(lambda k: k == 1) == R(4, 9)
    with pytest.raises(el.InputError, match="two different symbols"):
        el.Likelihood(one, {Symbol("t", real=True): (0, 1)})


def test_a_range_cannot_end_at_a_parameter():
    with pytest.raises(el.InputError, match="range of t depends on the parameter u"):
        el.Likelihood(t * u, {t: (0, u), u: (0, 1)})
    with pytest.raises(el.InputError, match="range of t depends on the parameter u"):
        el.Likelihood(t, {t: (0, u)}) * el.Likelihood(u, {u: (0, 1)})
