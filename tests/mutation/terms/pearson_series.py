"""For each test in test_pearson_series.py, the snippets whose replacement must make it fail."""

TERMS = {
    "short_areas": [(" + arb(0, 3 * (abs(before) + abs(term)).upper())", "")],
    "values_over_a_ball": [(" + self.log_derivative(x) * (x - x.mid())", "")],
    "tails": [("abs(following - x) * mean", "abs(following - x)")],
    "the_tangent_bounds_the_rest_of_a_tail": [("found + rest * arb(0.5, 0.5)", "found")],
    "incomplete_integrals_at_large_shapes": [(" - side * kernel.value(x) * (x - start)", "")],
    "quantiles": [("tail.solved_from(found.mid(), goal + 2)", "tail.solved_from(found.mid(), goal + 2).mid()")],
    "a_tail_from_its_value_nearby": [("(x - point) * mean", "(x - point)")],
}
