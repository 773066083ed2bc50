"""For each test in test_taylor_forms.py, the snippets whose replacement must make it fail."""

TERMS = {
    "range_and_gradient": [
        (" + half * hessian[i * count + i] * step.integer_power(2)", ""),
        ("objective += hessian[i * count + j] * step * steps[j]", "pass"),
        ("hessian[i * count + j] * step for j, step in enumerate(steps)", "step for step in ()"),
    ],
    "the_hessian_of_a_power": [("(second / u.bounds - product)", "(second / u.bounds)")],
    "modulus": [
        ("(next(hessian) * (_square(step) if i == j else step * other)).real / 2", "0"),
        ("base.real.upper().exp()", "base.real.mid().exp()"),
        ("base.abs_upper() ** count", "abs(base.mid()) ** count"),
    ],
    "a_branch_point_has_no_modulus": [("(least := base.abs_lower()) > 0", "(least := base.abs_upper()) > 0")],
    "a_slope_of_one_sign_proves_no_trend_across_a_jump": [("self._is_unbroken(box, axis, order)", "True")],
    "kinks_and_jumps_whose_derivatives_cancel": [
        ("return continuous and all(", "return all("),
        (" and all(interval.is_bounded for interval in self.tangents.intervals(intervals))", ""),
    ],
}
