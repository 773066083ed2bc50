"""For each test in test_saturated.py, the snippets whose replacement must make it fail."""

TERMS = {
    "the_bound_holds_on_either_side_of_a_zero": [
        ("max(highest, term(u.low)) if u.low < 0 else highest", "highest"),
        ("u.low if u.low > peak else peak)", "u.low)"),
        ("sum(terms, rest.high)", "sum(terms, rest.low)"),
    ],
    "a_short_search_brackets_the_supremum": [("enclosure.rough(half).high", "enclosure.rough(half).low")],
}
