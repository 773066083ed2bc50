"""Methods side by side, against the numbers in Walley's section 6.4."""

import pytest
import sympy
from sympy import Rational, exp

import exactlik as el

theta, c, e, mu = sympy.symbols("theta c e mu")
MAIN = ("contamination", "normalized likelihood", "imprecise beta")


@pytest.mark.parametrize(
    ("L", "A", "printed"),
    [
        (el.Likelihood.binomial(1, 6, theta), theta >= 0.5, ["0.458", "0.656", "0.109"]),
        (el.Likelihood(10 * theta * (1 - theta) ** 9, {theta: (0, 1)}), theta >= 0.5, ["0.112", "0.107", "0.011"]),
        (el.Likelihood((1 - c) * e**11, {c: (0, 1), e: (0, 1)}), c >= e, ["0.466", "0.768", "0.083"]),
    ],
)
def test_the_papers_comparisons(L, A, printed):
    methods = el.compare(L, A)
    assert [f"{methods[name].consistency:.3f}" for name in MAIN] == printed


def test_the_classical_tests_point_the_right_way():
    L = el.Likelihood.binomial(1, 6, theta)
    for A, binomial, negative in [(theta >= 0.5, (7, 64), (1, 32)), (theta < 0.5, (63, 64), (63, 64))]:
        assert el.compare(L, A)["binomial test"].consistency.exact == Rational(*binomial)
        assert el.compare(L, A)["negative binomial test"].consistency.exact == Rational(*negative)
    trial = el.Likelihood((1 - c) * e**11, {e: (0, 1), c: (0, 1)})
    assert el.compare(trial, c >= e)["Fisher's exact test"].consistency.exact == Rational(1, 12)
    assert el.compare(trial, c <= e)["Fisher's exact test"].consistency.exact == 1


def test_each_guarantee_names_its_conditions():
    L = el.Likelihood.binomial(1, 6, theta)
    assert "monotone stopping rule" in el.compare(L, theta >= 0.5)["imprecise beta"].guarantee
    assert "any stopping rule" in el.compare(L, theta >= 0.5)["contamination"].guarantee
    two_sided = el.compare(L, sympy.Eq(theta, 0.5))
    assert two_sided["imprecise beta"].consistency is None
    assert (
        "one-sided" in two_sided["imprecise beta"].guarantee and "one-sided" in two_sided.omitted["bounded derivative"]
    )


def test_methods_that_do_not_apply_say_why():
    methods = el.compare(el.Likelihood.poisson(3, rate=mu), mu <= 1)
    assert methods["bounded derivative"].upper.exact == 1 - 2 * exp(-1)
    assert "Bernoulli" in methods.omitted["imprecise beta"] and "Q has no default" in " ".join(str(methods).split())
    assert "imprecise beta" in el.compare(el.Likelihood(theta * (1 - theta), {theta: (0, 0.5)}), theta > 0.2).omitted


def test_errors_are_kept_and_a_zero_likelihood_is_refused():
    methods = el.compare(el.Likelihood.poisson(3, rate=mu), mu <= 1)
    assert isinstance(methods.errors["imprecise beta"], el.InputError)
    with pytest.raises(KeyError, match="Bernoulli"):
        methods["imprecise beta"]
    with pytest.raises(el.InputError, match="zero"):
        el.compare(el.Likelihood(0, {theta: (0, 1)}), theta > 0.5)


def test_tables_and_html():
    methods = el.compare(el.Likelihood.binomial(1, 6, theta), theta < 0.5)
    assert methods.table(4)["consistency"][4] == "0.9844"
    assert "theta &lt; 0.5" in methods._repr_html_()


@pytest.mark.parametrize(
    "options", [{"s": 0}, {"c": 0}, {"alpha0": 2}, {"psi": theta * (1 - theta)}, {"q": {theta: -theta}}]
)
def test_bad_options_are_not_hidden(options):
    with pytest.raises(el.InputError):
        el.compare(el.Likelihood.binomial(1, 6, theta), theta >= 0.5, **options)
