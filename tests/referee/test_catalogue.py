"""Every named quantity against its definition, written again in floats with scipy."""

import itertools
import math

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import exactlik as el
from exactlik.referee.catalogue import CATALOGUE

ALPHA, ALPHA0, K, C = 0.1, 0.25, 8, 2
TAU = 1 / (1 - ALPHA0)


def root(function, low, high):
    return optimize.brentq(function, low, high, xtol=1e-13)


def one_parameter(L, mle, space, q, posterior, tilted, cut, other):
    """Each method for the hypothesis that the parameter is at least `cut`, which is above the mle."""
    whole = L(mle) * q.pdf(mle) / posterior.pdf(mle)
    inside = whole * posterior.sf(cut)

    def level_set(level, f=L, peak=mle):
        return [root(lambda t: f(t) - level, *sorted([peak, end])) for end in space]

    def mass(ends):
        return posterior.cdf(ends[1]) - posterior.cdf(ends[0])

    def mean(sign):
        def balance(m):
            best = optimize.minimize_scalar(lambda t: -sign * (t - m) * L(t), bounds=sorted([m, space[sign > 0]]))
            return sign * whole * (posterior.mean() - m) - TAU * best.fun

        return root(balance, *posterior.ppf([0.01, 0.99]))

    mode = optimize.minimize_scalar(lambda t: -posterior.logpdf(t), bounds=space).x
    top, height = L(mle), posterior.pdf(mode)
    credible = root(lambda c: whole * mass(level_set(c)) / (whole + TAU * c) - 1 + ALPHA, top / 1000, top / 2)
    dense = root(lambda c: mass(level_set(c, posterior.pdf, mode)) - 1 + ALPHA, height / 100, height / 2)
    return {
        "support": level_set(top / K),
        "glr": L(cut) / top,
        "posterior": inside / whole,
        "contamination": [inside / (whole + TAU * top), (inside + TAU * L(cut)) / (whole + TAU * L(cut))],
        "confidence": level_set(ALPHA * whole),
        "normalized": L(cut) / whole,
        "normalized-bounds": [max(0, 1 - top / whole), min(1, L(cut) / whole)],
        "e-value": whole / L(cut),
        "mle": mle,
        "mean": [mean(-1), mean(1)],
        "ratio": L(cut) / L(other),
        "credible": level_set(credible),
        "hpd": level_set(dense, posterior.pdf, mode),
        "bounded": [tilted(-C).sf(cut), tilted(C).sf(cut)],
        "bounded-set": [tilted(-C).ppf(ALPHA / 2), tilted(C).isf(ALPHA / 2)],
    }


def two_arms(x1, n1, x2, n2):
    """The hypothesis is p1 >= p2, and the data lean the other way."""

    def L(p1, p2):
        return stats.binom.pmf(x1, n1, p1) * stats.binom.pmf(x2, n2, p2)

    def profile(d):
        bounds = max(0, -d), min(1, 1 - d)
        return -optimize.minimize_scalar(lambda p: -L(p + d, p), bounds=bounds, options={"xatol": 1e-9}).fun

    def level_set(level):
        return [root(lambda d: profile(d) - level, *sorted([x1 / n1 - x2 / n2, end])) for end in (-0.99, 0.99)]

    def above(t1, t2):
        first, second = stats.beta(x1 + t1[0], n1 - x1 + t1[1]), stats.beta(x2 + t2[0], n2 - x2 + t2[1])
        return integrate.fixed_quad(lambda p: first.sf(p) * second.pdf(p), 0, 1, n=30)[0]

    whole, top, best, chance = 1 / (n1 + 1) / (n2 + 1), L(x1 / n1, x2 / n2), profile(0), above((1, 1), (1, 1))
    return {
        "support": level_set(top / K),
        "glr": best / top,
        "posterior": chance,
        "contamination": [chance / (1 + TAU * top / whole), (chance * whole + TAU * best) / (whole + TAU * best)],
        "confidence": level_set(ALPHA * whole),
        "normalized": best / whole,
        "normalized-bounds": [0, min(1, best / whole)],
        "e-value": whole / best,
        "imprecise-beta": [above((0, 2), (2, 0)), above((2, 0), (0, 2))],
    }


def plans(total, log_ratio):
    """`total(which, n)` is the law of a sum that `log_ratio(sum, n)`, of H2 over H1, increases with."""

    def cut(level, n):
        return (level - log_ratio(0, n)) / (log_ratio(1, n) - log_ratio(0, n))

    def chances(n, which):
        low, high = total(which, n).cdf(cut(-math.log(K), n)), total(which, n).sf(cut(math.log(K), n))
        return [1 - low - high, *([high, low] if which == 1 else [low, high])]

    def rates(n):
        critical = total(1, n).isf(ALPHA)
        return [total(1, n).sf(critical), total(2, n).cdf(critical)]

    sizes = np.arange(1, 200)
    met = np.maximum(chances(sizes, 1)[0], chances(sizes, 2)[0]) <= 0.2
    return {
        "plan": chances(7, 2),
        "sample-size": [sizes[met][0], sizes[~met][-1] + 1],
        "error-rates": rates(7),
        "neyman-pearson": sizes[rates(sizes)[1] <= 0.2][0],
    }


def binomial_plans(trials):
    chance = {1: 0.3, 2: 0.6}
    return plans(
        lambda which, n: stats.binom(trials * n, chance[which]),
        lambda s, n: s * math.log(2) + (trials * n - s) * math.log(4 / 7),
    )


def definitions():
    """The name, inputs and expected results of each quantity."""
    data = {
        "binomial": ({"x": 4, "n": 20, "p": 0.5, "p1": 0.5, "p2": 0.1, "q_a": 2, "q_b": 3}, one_parameter(
            lambda t: t**4 * (1 - t) ** 16, 0.2, (0, 1), stats.beta(2, 3), stats.beta(6, 19),
            lambda c: stats.beta(4 + c, 16 - c), 0.5, 0.1)),
        "poisson": ({"x": 6, "exposure": 2, "rate": 7, "rate1": 7, "rate2": 1, "q_mean": 4}, one_parameter(
            lambda t: t**6 * math.exp(-2 * t), 3, (0, 25), stats.expon(0, 4), stats.gamma(7, 0, 1 / 2.25),
            lambda c: stats.gamma(6 + c, 0, 1 / 2), 7, 1)),
        "normal": ({"mean": 1, "sd": 2, "n": 4, "mu": 3, "mu1": 3, "mu2": 0, "q_mean": -1, "q_sd": 3}, one_parameter(
            lambda t: math.exp(-((t - 1) ** 2) / 2), 1, (-8, 9), stats.norm(-1, 3), stats.norm(0.8, 0.9**0.5),
            lambda c: stats.norm(1 + c), 3, 0)),
        "two-arm": ({"x1": 2, "n1": 9, "x2": 8, "n2": 11, "s": 2}, two_arms(2, 9, 8, 11)),
    }  # fmt: skip
    families = {
        "bernoulli": ({"p1": 0.3, "p2": 0.6}, binomial_plans(1)),
        "binomial": ({"p1": 0.3, "p2": 0.6, "trials": 3}, binomial_plans(3)),
        "geometric": ({"p1": 0.6, "p2": 0.3}, plans(
            lambda h, n: stats.nbinom(n, [0.6, 0.3][h - 1]), lambda s, n: s * math.log(7 / 4) - n * math.log(2))),
        "poisson": ({"rate1": 2, "rate2": 3}, plans(
            lambda h, n: stats.poisson(n * (h + 1)), lambda s, n: s * math.log(1.5) - n)),
        "exponential": ({"rate1": 3, "rate2": 2}, plans(
            lambda h, n: stats.gamma(n, 0, 1 / (4 - h)), lambda s, n: s - n * math.log(1.5))),
        "normal": ({"mu1": 1, "mu2": 2, "sd": 2}, plans(
            lambda h, n: stats.norm(n * h, 2 * n**0.5), lambda s, n: (s - 1.5 * n) / 4)),
    }  # fmt: skip
    for kind, (inputs, methods) in data.items():
        yield from ((f"{kind}-{method}", inputs, expected) for method, expected in methods.items())
    for family, (inputs, methods) in families.items():
        inputs |= {"n": 7, "under": 2, "weak": 0.2, "misleading": 1, "beta": 0.2}
        yield from ((f"{method}-{family}", inputs, expected) for method, expected in methods.items())
    low, high = stats.beta(4, 18), stats.beta(6, 16)  # the extreme posteriors for 4 of 20, with s = 2
    own = {
        "clopper-pearson": [0, stats.beta(5, 16).isf(ALPHA)],
        "binomial-test": stats.binom.cdf(4, 20, 0.3),
        "negative-binomial-test": stats.nbinom.sf(15, 4, 0.3),
        "fisher-exact": stats.fisher_exact([[1, 4], [C, 3]], "less").pvalue,
        "imprecise-beta": [low.sf(0.3), high.sf(0.3)],
        "imprecise-beta-set": [low.ppf(ALPHA / 2), high.isf(ALPHA / 2)],
        "imprecise-beta-future": [stats.betabinom(10, *beta.args).sf(5) for beta in (low, high)],
        "imprecise-beta-population": [stats.betabinom(10, *beta.args).sf(1) for beta in (low, high)],
        "imprecise-dirichlet": [4 / 22, 6 / 22],
        "misleading-bound": [1 / K, stats.norm.sf(math.sqrt(2 * math.log(K)))],
    }
    inputs = {"x": 4, "n": 20, "p": 0.3, "s": 2, "y": 6, "m": 10, "population": 30, "alternative": "less"}
    inputs |= {"successes": 4, "failures": 16, "a": 1, "b": 4, "d": 3}
    yield from ((name, inputs, expected) for name, expected in own.items())


@pytest.fixture(scope="module")
def defined():
    return {name: (inputs, expected) for name, inputs, expected in definitions()}


@pytest.mark.parametrize("name", CATALOGUE)
def test_each_quantity_is_its_definition(defined, name):
    (inputs, expected), quantity = defined[name], CATALOGUE[name]
    inputs = {"alpha": ALPHA, "alpha0": ALPHA0, "k": K, "c": C, "side": "at-least", "kind": "equitailed"} | inputs
    (row,) = el.table(name, {column.name: inputs[column.name] for column in quantity.inputs}, digits=12)
    found = [float(row[result.name]) for result in quantity.results]
    assert found == pytest.approx(np.ravel(expected), rel=1e-7)


@pytest.mark.parametrize("name", CATALOGUE)
def test_no_two_columns_can_be_confused(name):
    quantity = CATALOGUE[name]
    assert [quantity.column(column.name) for column in quantity.columns] == quantity.columns
    for first, second in itertools.combinations(quantity.columns, 2):
        assert not set(first.aliases) & set(second.aliases)


def test_the_listing_has_every_quantity_with_its_columns():
    listing = {row["quantity"]: (row["inputs"], row["results"]) for row in el.quantities()}
    assert listing.keys() == CATALOGUE.keys()
    assert listing["clopper-pearson"] == ("x n alpha alternative", "low high")


def test_names_are_forgiving_and_a_slip_gets_a_hint():
    assert el.quantities("Clopper_Pearson").rows == el.quantities("clopper-pearson").rows
    with pytest.raises(el.InputError, match="Did you mean clopper-pearson"):
        el.quantities("cloper-person")
