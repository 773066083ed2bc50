"""Explanations are read back as a student would read them: each displayed form must equal the next."""

import ast
import itertools
import operator
import pickle
import random
import re
import shutil
import subprocess

import mpmath
import pytest
from sympy import Eq, Interval, Rational, Symbol, exp, oo, stats, symbols

import exactlik as el
from exactlik import teaching
from exactlik.numbers import Label, erfc, log, maximum, normal_cdf, sqrt
from exactlik.report.notation import group_at

theta, c, e, mu, a, b = symbols("theta c e mu a b")
x, y, n = symbols("x y n", positive=True, integer=True)
epsilon, alpha, k, v, sigma, t, tau = symbols("epsilon alpha k v sigma t tau", positive=True)
xbar, omega = symbols("xbar omega", real=True)
SETTING = {x: 4, y: 3, n: 9, epsilon: 0.625, alpha: 0.125, k: 8, v: 1.5, sigma: 2, t: 0.25, tau: 0.75}
SETTING |= {xbar: 0.5, omega: -1}
Likelihood, Contamination, Normalized = el.Likelihood, el.Contamination, el.NormalizedLikelihood
binomial, value = Likelihood.binomial, el.value
MARBLES = Likelihood(theta * (1 - theta) ** 5, {theta: (0, 1)})
TRIAL = Likelihood((1 - c) * e**11, {c: (0, 1), e: (0, 1)})
COUNTS = Likelihood(theta**x * (1 - theta) ** y, {theta: (0, 1)})


def cauchy(size):
    generator = random.Random(1)
    data = [round(generator.gauss(0, 2), 2) for _ in range(size)]
    return Likelihood.from_sample(stats.Cauchy("X", mu, 1), data, {mu: (-10, 10)})


def grid(size):
    return Likelihood(theta**3 * (1 - theta) ** 7, {theta: [Rational(i, size) for i in range(size)]})


def normal(mean, sd, size, centre=0, spread=1):
    return Contamination(Likelihood.normal_mean(mean, sd, size), {mu: stats.Normal("Q", centre, spread)})


RESULTS = {
    "upper": lambda: Contamination(MARBLES).upper(theta >= 0.5),
    "lower": lambda: Contamination(binomial(7, 9)).lower((theta >= 0.25) & (theta < 0.9)),
    "point": lambda: Contamination(MARBLES).upper(Eq(theta, 0.3)),
    "two pieces": lambda: MARBLES.posterior((theta < 0.1) | (theta > 0.6)),
    "trial": lambda: Contamination(TRIAL).upper(c >= e),
    "million": lambda: Contamination(binomial(1, 10**6)).upper(theta >= Rational(1, 10**5)),
    "jeffreys": lambda: Contamination(MARBLES, {theta: stats.Beta("Q", 0.5, 0.5)}).upper(theta <= 0.1),
    "normal": lambda: normal(0.233, 1, 18).upper(mu <= 0),
    "poisson": lambda: Normalized(Likelihood.poisson(3, 2), {mu: stats.Exponential("Q", 1)}).e_value(mu >= 4),
    "gamma tail": lambda: Likelihood.poisson(3, 2).posterior(mu >= 4, {mu: stats.Exponential("Q", 1)}),
    "cauchy": lambda: Normalized(cauchy(3)).upper(mu >= 2),
    "polynomial": lambda: Likelihood(1 + theta**2, {theta: (-1, 2)}).posterior(theta < 0),
    "many peaks": lambda: Likelihood((theta**3 - theta) ** 2, {theta: (-1.1, 1.2)}).glr(theta < 0),
    "linked": lambda: Likelihood(exp(-((a - 1) ** 2) - (a * b - 1) ** 2), {a: (0, 3), b: (0, 3)}).sup(),
    "sharpened": lambda: Normalized(grid(5), sharpen=True).consistency(theta > 0.5),
    "ratio": lambda: MARBLES.ratio(0.2, 0.5),
    "two likelihoods": lambda: MARBLES.sup() / binomial(2, 5).sup() - MARBLES.integral(),
    "signs": lambda: -((2 - sqrt(value(7))) ** -3) / -log(value(3)) - (1 - abs(erfc(value(-1)) - 3)),
    "phi": lambda: normal_cdf(-sqrt(2 * log(value(8)))) + maximum([sqrt(value(2)), value(1)]),
    "confidence set": lambda: Contamination(MARBLES).confidence_set(0.05),
    "normal set": lambda: normal(0.233, 1, 18).confidence_set(0.05),
    "profile": lambda: (binomial(7, 20, c) * binomial(15, 20, e)).support_set(8, of=e - c),
    "symbolic epsilon": lambda: Contamination(MARBLES, epsilon=epsilon).upper(theta >= 0.5),
    "symbolic counts": lambda: Contamination(COUNTS, epsilon=epsilon).upper(theta >= 0.5),
    "symbolic support": lambda: Likelihood.normal_mean(xbar, sigma, n).support_set(k),
    "symbolic normal": lambda: normal(xbar, sigma, n, omega, v).confidence_set(alpha),
    "clash": lambda: Contamination(binomial(1, 6, t), epsilon=tau).upper(t >= 0.5),
}


def integral(f, low, high):
    """Split finely near both ends, where a likelihood with large counts has its mass."""
    if mpmath.isinf(low) or mpmath.isinf(high):
        return mpmath.quad(f, [low, min(max(0, low + 1), high - 1), high])
    shares = sorted({0.5, *[abs(side - mpmath.mpf(10) ** -i) for i in (0, 1, 4, 5, 6) for side in (0, 1)]})
    return mpmath.quad(f, [low + (high - low) * share for share in shares])


FUNCTIONS = {name: getattr(mpmath, name) for name in "exp log sqrt erfc gamma beta binomial factorial".split()}  # noqa: SIM905
FUNCTIONS |= {"max": max, "min": min, "abs": abs, "Phi": mpmath.ncdf, "pi": mpmath.pi, "oo": mpmath.inf}
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
OPERATORS |= {ast.Pow: operator.pow}


def calculate(node, names, source):
    def inner(part, **more):
        return calculate(part, names | more, source)

    if isinstance(node, ast.Constant):
        return mpmath.mpf(ast.get_source_segment(source, node))
    if isinstance(node, ast.Name):
        return names[node.id]
    if isinstance(node, ast.UnaryOp):
        return -inner(node.operand)
    if isinstance(node, ast.BinOp):
        return OPERATORS[type(node.op)](inner(node.left), inner(node.right))
    if isinstance(node.func, ast.Name) and node.func.id != "integral":
        return names[node.func.id](*map(inner, node.args))
    is_integral = isinstance(node.func, ast.Name)
    body, variable, low, high = node.args if is_integral else (*node.func.elts, *node.args)

    def at(point):
        return inner(body, **{variable.id: point})

    return integral(at, inner(low), inner(high)) if is_integral else at(inner(high)) - at(inner(low))


def read(text, names):
    text = re.sub(r"(\w+) = ", r"\1, ", text).replace("..", ", ").replace("^", "**")
    text = re.sub(r"(\w+|\([^()]*\))!", r"factorial(\1)", text).strip()
    return calculate(ast.parse(text, mode="eval").body, FUNCTIONS | names, text)


def from_latex(latex):
    """The typeset formula as text, so that its brackets are checked too."""
    latex = re.sub(r"\\left\|(.*?)\\right\|", r" abs(\1)", latex)
    latex = re.sub(r"\\left|\\right|\\!", "", latex).replace(r"\bar{x}", " xbar").replace(r"\mathrm{B}", "beta")
    latex = re.sub(r"\\operatorname\{(\w+)\}", r" \1", latex).replace(r"\varepsilon", " epsilon")
    latex = re.sub(r"([\d.]+) \\times 10\^\{(-?\d+)\}", r"\1e\2", latex).replace(r"\Gamma", " gamma")
    latex = re.sub(r"\\int_\{(.*?)\}\^\{(.*?)\} (.*?) \\, d(\\?\w+)", r"integral(\3, \4, \1, \2)", latex)
    while found := re.search(r"\\(frac|binom)", latex):
        top, middle = group_at(latex, found.end())
        bottom, end = group_at(latex, middle)
        written = f" (({top})/({bottom}))" if found[1] == "frac" else f" binomial({top}, {bottom})"
        latex = latex[: found.start()] + written + latex[end:]
    latex = re.sub(r"\\cdot|\\,", "*", latex).replace(r"\infty", "oo").replace("\\", " ")
    latex = latex.replace("{", "(").replace("}", ")")
    latex = re.sub(r"([\w)!])\s+(?=[\w(])", r"\1*", latex)
    return re.sub(r"\(\((\([^()]*\)|[^()]*)\)\)!", r"(\1)!", latex)


def applicable(step):
    """A step's chain, or that of the case which holds in SETTING."""
    for item in [item for item in step.items if item.chain]:
        left, relation, right = item.words[1].text.split()
        compare = {">": operator.gt, "<": operator.lt, "<=": operator.le, ">=": operator.ge, "=": operator.eq}
        if compare[relation](*[read(side, {s.name: at for s, at in SETTING.items()}) for side in (left, right)]):
            return item
    return step


def follow(derivation):
    """Work through every chain with mpmath. Returns each symbol's number, and how many links were checked."""
    names = {symbol.name: mpmath.mpf(number) for symbol, number in SETTING.items()}
    steps = [step for step in map(applicable, derivation.steps) if step.chain]
    functions = [step for step in steps if step.words in (["Given:"], ["and"])]
    for step in functions:
        name, arguments = re.fullmatch(r"(\w+)\((.*)\)", step.chain[0].text).groups()
        names[name] = lambda *at, step=step, arguments=arguments: read(
            step.chain[1].text, names | dict(zip(arguments.split(", "), at))
        )
    steps = [step for step in steps if step not in functions and not step.words[0].startswith("So the set")]
    heads = sorted({step.chain[0] for step in steps}, key=lambda head: -len(head.latex))
    spelled = {head: f"q{i}q" for i, head in enumerate(heads)}
    assert len({head.text for head in heads}) == len(heads)
    if steps[-1].words == ["Substituting:"]:
        steps = [*steps[1:-1], steps[0], steps[-1]]
    rough, checked = False, 0

    def number(form, side):
        source = form[side]
        for head in sorted(heads, key=lambda head: -len(head[side])):
            source = re.sub(rf"(?<![\w\\]){re.escape(head[side])}(?![\w(])", spelled[head], source)
        return read(from_latex(source) if side else source, names)

    for step in steps:
        forms = [form for form in step.chain[1:] if "..." not in form.text]
        numbers = [number(form, 0) for form in forms]
        if spelled[step.chain[0]] in names:
            forms, numbers = [step.chain[0], *forms], [names[spelled[step.chain[0]]], *numbers]
        for (before, first), (after, second) in itertools.pairwise(zip(forms, numbers)):
            loose = rough or before.is_rounded or after.is_rounded
            assert first == second or abs(first - second) <= abs(second) * (2e-4 if loose else 1e-12), step
            checked += 1
        for form, expected in zip(forms, numbers):
            if not re.search(r"\\left\[|L.*_|\\Phi.*\\int", form.latex):
                assert mpmath.almosteq(number(form, 1), expected, 1e-12, 0), form
        rough = rough or forms[0].is_rounded
        names.setdefault(spelled[step.chain[0]], numbers[0])
    return {head.text: names[spelled[head]] for head in heads}, checked


@pytest.mark.parametrize("name", RESULTS)
def test_each_displayed_form_equals_the_next(name):
    result = RESULTS[name]()
    derivation = result.explain()
    with mpmath.workdps(22):
        numbers, checked = follow(derivation)
    assert checked >= 1
    if isinstance(result, el.Value):
        found, wanted = [numbers[derivation.steps[-1].chain[0].text]], [result]
    else:
        found, wanted = [numbers["low"], numbers["high"]], [result.low, result.high]
    for number, each in zip(found, wanted):
        assert float(number) == pytest.approx(float(each.exact.subs(SETTING) if each.free_symbols else each), 2e-4)
    printed = re.sub(r"\s", "", str(derivation))
    assert all(form.text.replace(" ", "") in printed for step in derivation.steps for form in step.chain)
    assert max(map(len, str(derivation).splitlines())) <= 80


def test_the_reader_of_these_tests_notices_a_wrong_step():
    derivation = RESULTS["upper"]().explain()
    last = derivation.steps[-1]
    wrong = last.chain[1]._replace(text=last.chain[1].text.replace("10/9", "10/19"))
    derivation.steps[-1] = last._replace(chain=[last.chain[0], wrong, *last.chain[2:]])
    with pytest.raises(AssertionError):
        follow(derivation)


def flat(result):
    return " ".join(str(result.explain()).split())


def test_the_marbles_read_like_the_paper():
    text = flat(RESULTS["upper"]())
    assert text.startswith("The posterior upper probability, Walley (3.1). upper(A) = (I(A) + tau * S(A))")
    for piece in ("(1/2)^6 / 6 - (1/2)^7 / 7", "1! * 5! / 7!", "(10/19) / (1 - 10/19)", "1/10 = 0.1"):
        assert piece in text
    assert "L(1/2) = 1/2 * (1 - 1/2)^5 = 1/64" in text and "stationary point theta = 1/6" in text
    assert text.count("Given") == 1 and text.endswith("38/83 ~ 0.457831")


def test_powers_stay_powers_and_negative_ones_become_fractions():
    assert "11^11/12^12" in flat(TRIAL.sup(c >= e))
    assert not re.search(r"\^\(?-", flat(RESULTS["cauchy"]()) + flat(RESULTS["symbolic normal"]()))


@pytest.mark.parametrize("size", [10**6, 10**10])
def test_large_counts_stay_short(size):
    model = Contamination(binomial(3 * size // 10, size))
    for result in (model.upper(theta >= 0.301), model.confidence_set(0.05)):
        assert len(text := flat(result)) < 1700 and f"{size + 1}!" in text


def test_a_large_sample_and_a_large_space_stay_short():
    for result in (cauchy(1000).support_set(8), Contamination(grid(1000)).upper(theta >= 0.5)):
        assert len(flat(result)) < 2200
    assert "highest of 500 candidates" in flat(grid(1000).sup(theta >= 0.5))
    assert "{0.08, 0.081, 0.082, ..., 0.618}" in flat(grid(1000).support_set(8))


def test_a_long_chain_of_arithmetic_is_cut_short():
    running = sqrt(value(2))
    for step in range(60):
        running = (running + step).named(Label("w", "w", "One more round")) / 3
    assert len(running.explain().steps) <= 26
    for step in range(30):
        running = sqrt(running + step) + running
    assert len(flat(running)) < 6000


def test_a_substitution_that_rounding_would_spoil_is_left_out():
    close = (cauchy(3).sup() + Rational(1, 10**15)).named(Label("w", "w", "Almost the supremum"))
    last = (close - cauchy(3).sup()).explain().steps[-1]
    assert [form.text for form in last.chain if form.is_rounded] == ["1e-15"]


def test_numbers_without_a_closed_form_name_their_method():
    assert "Newton's method in ball arithmetic" in flat(RESULTS["confidence set"]())
    assert "Gauss-Legendre quadrature with a proved error bound" in flat(cauchy(3).integral())


def test_rival_candidates_are_listed_with_their_places():
    text = flat(cauchy(3).sup(mu >= 0))
    assert "stationary point" in text and "The value at the boundary mu = 10 is about" in text


def test_each_case_is_explained():
    text = flat(COUNTS.sup(theta >= 0.5))
    assert "If x > y: The value at the stationary point" in text and "If x <= y: The stationary" in text


def test_a_long_symbolic_formula_is_not_repeated():
    assert flat(RESULTS["symbolic normal"]()).endswith("C = (low, high)")


def test_our_symbols_give_way_to_the_users():
    text = flat(RESULTS["clash"]())
    assert "epsilon = tau" in text and "tau_1 = epsilon / (1 - epsilon)" in text
    both = flat(RESULTS["two likelihoods"]())
    assert "L_1(theta) = theta * (1 - theta)^5" in both and "L_2(theta) = theta^2 * (1 - theta)^3" in both


def test_infinite_and_empty_results():
    spike = Likelihood(1 / theta ** Rational(1, 2), {theta: Interval.Lopen(0, 1)})
    assert flat(spike.sup()).count("= oo") == 1
    assert flat(Contamination(spike).upper(theta < 0.5)).endswith("upper(A) = 1")
    assert "S(A) = 0" in flat(MARBLES.sup(theta > 2))
    assert "oo)" in flat(Likelihood(1 - exp(-mu), {mu: (0, oo)}).support_set(8))


def test_an_undecided_value_has_no_derivation():
    L = Likelihood(exp(-(theta**3)), {theta: (0, 1)})
    with el.budget(extra_bits=100), pytest.raises(el.Undecided):
        (L.integral(theta < 0.5) + L.integral(theta >= 0.5) - L.integral()).explain()


def odd_names():
    names = ["p$%&#", "\N{GREEK SMALL LETTER THETA}", r"\input{x}", "<script>", "{0}", "a_b_", "\u4e2d", "a\n\nb"]
    for odd in map(Symbol, names):
        yield Contamination(binomial(2, 5, odd), {odd: stats.Beta("Q", 2, 2)}).upper(odd >= 0.5)
    yield value(1).named(Label("w", "w", "A label about {0}"), r"50% of *all* <b>$x_1$</b> \end{document}")


def test_users_text_is_escaped_in_markdown():
    for result in odd_names():
        markdown = result.explain().markdown()
        assert "<script" not in markdown and "<b>" not in markdown and r"\input" not in markdown
        assert len(re.findall(r"(?<!\\)\$", markdown)) % 2 == 0
    assert r"\*all\*" in markdown


def test_a_notebook_gets_markdown_and_a_derivation_pickles():
    derivation = RESULTS["upper"]().explain()
    assert derivation._repr_markdown_() == derivation.markdown() and r"\frac{38}{83}" in derivation.markdown()
    assert str(pickle.loads(pickle.dumps(derivation))) == str(derivation)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_and_fits_the_page(tmp_path):
    results = [*[build() for build in RESULTS.values()], *odd_names(), grid(1000).support_set(8)]
    derivations = [result.explain() for result in results]
    derivations += [getattr(el, name)() for name in teaching.__all__ if name != "Worked"]
    whole = type(derivations[0])([step for each in derivations for step in each.steps])
    (tmp_path / "all.tex").write_text(whole.latex(document=True), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120)
    assert run.returncode == 0, run.stdout[-1500:]
    assert not [wide for wide in re.findall(r"Overfull \\hbox \(([\d.]+)pt", run.stdout) if float(wide) > 40]
