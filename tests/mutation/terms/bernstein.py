"""For each test in test_bernstein.py, the snippets whose replacement must make it fail."""

TERMS = {
    "values": [("term = power(count) * term", "term = power(count).mid() * term")],
    "rise_above_the_ends": [("variance * width * width / 8", "variance * width * width / 16")],
    "a_control_net_bounds_its_polynomial": [("common // binomial for", "common // binomial**2 for")],
    "no_inner_peak_is_ruled_out": [
        ("max(map(max, rows)) <= level * denominator", "max(rows[0]) <= level * denominator"),
        ("all(all(map(order, row, row[1:]))", "all(any(map(order, row, row[1:]))"),
    ],
}
