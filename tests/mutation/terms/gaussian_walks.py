"""For each test in test_gaussian_walks.py, the snippets whose replacement must make it fail."""

TERMS = {
    "a_coarse_lattice": [("max(scores.values())) * self.factor", "max(scores.values()))")],
    "a_short_lattice": [(" + arb(0, self.lost) * max(scores.values())", "")],
    "floats_against_balls": [("j * new_gap // old_gap - span,", "j * new_gap // old_gap - span // 2,")],
    "the_rounding_of_a_sum_in_floats": [("error = dot_error(terms + 8)", "error = 0")],
    "the_tails_in_floats": [("2 * float(self.tail.upper())", "0")],
    "a_rough_end_in_floats": [("(rad + 2 * U * abs(mid)) * [[-1.01], [1.01]]", "0")],
    "the_residual_of_the_renewal_equation": [(" + arb(0, (residual * steps).upper())", "")],
    "the_later_looks": [("early + later.union(0)", "early")],
}
