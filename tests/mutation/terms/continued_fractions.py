"""For each test in test_continued_fractions.py, the snippets whose replacement must make it fail."""

TERMS = {
    "beta_tails": [("0.0, math.inf, float(depth)", "0.0, 0.0, float(depth)")],
    "gamma_tails": [("arb(low).union(high)", "arb(low)")],
    "rounding_of_the_steps_in_floats": [("error + 10 * 2.0**-53", "error")],
    "coefficients_that_are_balls": [("2.0 ** (1 - accuracy)", "0.0")],
    "the_point_past_an_area": [
        ("(t + arb(0, t * t)) / 2", "t / 2"),
        ("self.log_derivative(around) * area", "self.log_derivative(x) * area"),
    ],
}
