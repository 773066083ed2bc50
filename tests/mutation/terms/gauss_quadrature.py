"""For each test in test_gauss_quadrature.py, the snippets whose replacement must make it fail."""

TERMS = {
    "one_axis": [("for count in counts]) + arb(0, error.upper())", "for count in counts])")],
    "two_axes": [("(error for _, error in plans)", "(error for _, error in ())")],
    "each_axis_brings_its_own_error": [
        ("(error for _, error in plans)", "(error for _, error in plans[:1])"),
        ("(error for _, error in plans)", "(error for _, error in plans[1:])"),
    ],
    "the_bound_from_an_ellipse": [
        ("arb(rho) ** (2 * count - 2)", "arb(rho) ** (2 * count + 2)"),
        ("wide, narrow = arb(rho) / 2, 1 / arb(2 * rho)", "wide, narrow = arb(0), arb(0)"),
    ],
    "singular_and_infinite_ends": [("(mass.ball(), []) if", "(arb(0), []) if")],
    "unbounded_cells_in_two_axes": [("mass = EVERYTHING\n        if all(", "mass = Interval(arb(0))\n        if all(")],
    "masses_of_cells": [("bounds.high * (edge.high.ball()", "bounds.low * (edge.high.ball()")],
}
