"""For each test in test_cauchy_estimates.py, the snippets whose replacement must make it fail."""

TERMS = {
    "flints_incomplete_gamma": [("x.gamma_upper(s) if self.upper else x.gamma_lower(s)", "x.gamma_upper(s)")],
    "students_tail": [
        ("half - x.sgn() * (square", "half - (square"),
        ("tail if x.direction > 0 else tail.scaled(-ONE).shifted(ONE)", "tail"),
    ],
    "derivatives_in_the_shape": [("quotient + arb(0, error.upper())", "quotient")],
    "complex_shapes": [
        ("((1 + (tall / least) ** 2).log() / 2 + tall * tall / (2 * least + 1)).exp()", "arb(1)"),
        ("(self.on_ball(centre), change)", "(self.on_ball(centre), arb(0))"),
    ],
    "large_shapes": [("mean | Interval(arb(1))", "mean")],
    "an_integral_as_a_function_of_its_limit": [
        (" + slope * arb(0, x.rad())", ""),
        ("(steepest * (z - centre).abs_upper()).upper()", "0"),
    ],
    "power_series_of_a_beta_kernel": [(" + arb(0, (2 * modulus / arb(_RADIUS) ** count).upper())", "")],
    "chance_of_a_triangle": [("sloping * span.scale", "sloping * abs(span.scale)")],
    "a_triangle_under_narrow_densities": [("y.before.union(y.after)", "y.before")],
    "the_modulus_of_a_beta_kernel": [(" + bends).exp()", ").exp()"), ("reach if exponent > 0 else -reach", "-reach")],
}
