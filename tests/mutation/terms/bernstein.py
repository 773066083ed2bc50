"""For each test in test_bernstein.py, the snippets whose replacement must make it fail."""

TERMS = {
    "values": [("term = power(count) * term", "term = power(count).mid() * term")],
    "rise_above_the_ends": [("variance * width * width / 8", "variance * width * width / 16")],
    "a_control_net_bounds_its_polynomial": [("common // binomial for", "common // binomial**2 for")],
    "a_chance_in_floats": [
        (" + self.left_out) * self.factor", " + arb(0)) * self.factor"),
        ("arb(0, error.upper()).exp() if error < 1", "arb(1) if error < 1"),
    ],
    "a_peak_inside_a_stretch_survives_the_screen": [("highest * rise(chances.degree, *ends)", "highest")],
    "no_inner_peak_is_ruled_out": [
        ("max(map(max, rows)) <= level * denominator", "max(rows[0]) <= level * denominator"),
        ("all(all(map(order, row, row[1:]))", "all(any(map(order, row, row[1:]))"),
    ],
}
