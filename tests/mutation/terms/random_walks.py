"""For each test in test_random_walks.py, the snippets whose replacement must make it fail."""

TERMS = {
    "tallies_with_short_weights": [
        ("arb(chance).union(chance + lost)", "arb(chance)"),
        ("in_fixed_point(share, places) - 2", "in_fixed_point(share, places) + 2"),
    ],
    "coarse_grids": [
        ("possibly + lost", "possibly"),
        ("min(left_over) - 2, max(left_over) + 2", "-2, 2"),
    ],
    "berry_esseen_over_a_block": [("[tail + error for tail in", "[tail for tail in")],
    "a_tail_carried_from_one_size_to_the_next": [("return jumps, tail.union(0)", "return jumps, arb(0)")],
    "poisson_mixtures_of_gamma_chances": [(" + (2 * (-gap * gap / (2 * (mean + gap / 3))).exp()).union(0)", "")],
    "curvature_over_a_block": [("a.union(b) + times * error", "a.union(b)")],
    "villes_bound_on_the_paths_left_out": [("(1 / up).union(1)", "(1 / up)"), ("(1 / up).union(1)", "1")],
    "paths_still_going": [
        ("trials + self.wait.ball()", "trials"),
        ("rest * self.limits[0].ball().union(self.limits[1].ball())", "arb(0)"),
    ],
    "paths_followed_in_balls": [("return found + to_come, enough", "return found, enough")],
}
