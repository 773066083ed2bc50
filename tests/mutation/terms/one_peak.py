"""For each test in test_one_peak.py, the snippets whose replacement must make it fail."""

TERMS = {
    "peak_of_a_small_chance": [
        ("best.above * rise.exp().union(1)", "best.above"),
    ],
    "peak_of_a_large_chance": [("best.below * (-fall).exp().union(1)", "best.below")],
}
