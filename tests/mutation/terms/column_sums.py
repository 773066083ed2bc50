"""For each test in test_column_sums.py, the snippets whose replacement must make it fail."""

TERMS = {
    "balls": [("run_many(*point, data, on=arithmetic), counts))", "run_many(*point, data, on=arithmetic), [1] * 99))")],
    "intervals": [("arb(self.numbers[start]), arb(self.numbers[end - 1])", "arb(self.numbers[start])")],
    "expansions": [("near.constant(each))[0].scaled(Exact(count))", "near.constant(each))[0]")],
    "boxes": [("self._over_wide(point, BOXES) if", "self._over_wide([z.real for z in point], BOXES) if")],
    "rules": [
        ("error += spread * run.rule.error", "pass"),
        ("/ (arb(REACH) ** _MOMENTS * (REACH - 1))", "* 0"),
        ("error += abs(moment - own) / REACH**k", "pass"),
    ],
    "rules_of_a_part": [("if start <= self.start and self.end <= end:", "if start <= self.start < end:")],
    "rising_factorials": [("series + r.log().scaled(Exact(count)) if count else series", "series")],
}
