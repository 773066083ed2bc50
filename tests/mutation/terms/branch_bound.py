"""For each test in test_branch_bound.py, the snippets whose replacement must make it fail."""

TERMS = {
    "among_equal_bounds_the_oldest_goes_first_unless_depth_first": [
        ("-cell.number if self._depth_first else cell.number", "cell.number")
    ],
    "the_highest_bound_goes_first_and_a_tie_with_the_incumbent_is_kept": [
        ("bool(bound < self.value)", "bool(bound <= self.value)")
    ],
    "bounds_with_more_bits_than_the_working_precision_keep_their_order": [("bound.neg(exact=True)", "(-bound).mid()")],
    "an_incumbent_takes_only_what_a_ball_proves": [("Interval(reached).low", "Interval(reached).high")],
    "an_interrupted_search_keeps_the_box_in_hand": [("return in_hand + [", "return [")],
}
