"""For each test in test_hypergeometric_series.py, the snippets whose replacement must make it fail."""

TERMS = {
    "sums_in_fixed_point": [("error = steps * steps + ", "error = ")],
    "terms_left_out_of_a_sum_in_fixed_point": [(" + (term + steps) * max(0, most - steps)", "")],
    "hypergeometric_tails": [("arb((result, -places), (error, -places))", "arb((result, -places))")],
    "incomplete_beta": [("n=count).real", "n=count).real.mid()")],
    "incomplete_gamma": [("(-x).exp() / s * series *", "(-x).exp() / s * series.mid() *")],
    "the_rest_of_a_poisson_tail": [("term * (1 + (left / (x - left)).union(0))", "term")],
    "a_limit_whose_ball_holds_zero": [
        ("** a / a * arb(1, 1)", "** a / a * 0"),
        ("** s / s * arb(1, 1)", "** s / s * 0"),
    ],
    "order_of_two_beta_variables": [("return found + left_out", "return found")],
    "beta_binomial_runs": [("up_to_last - before, key=arb.rad)", "up_to_last - before, key=arb.rad).mid()")],
    "shapes_beyond_the_range_of_floats": [("return self._by_masses(a, b)", "return self._by_masses(a, b).mid()")],
}
