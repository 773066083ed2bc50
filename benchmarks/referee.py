"""Tables, the referee and test vectors, through the library and through the command line.

The mpmath rivals do only the arithmetic: they read clean input, and prove nothing.
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import mpmath
import pandas
from mpmath import mpf
from scipy import special, stats

import exactlik as el

from .harness import Workload

FOLDER = tempfile.TemporaryDirectory()
MOST_MEGABYTES = 500
careful = mpmath.workdps(40)


def limits_in_doubles(x, n, alpha):
    low = special.betaincinv(x, n - x + 1, alpha / 2) if x else 0.0
    return float(low), float(special.betainccinv(x + 1, n - x, alpha / 2)) if x < n else 1.0


def at_least(x, n, p):
    """P(X >= x) and P(X = x). The near tail is a finite sum of positive terms."""
    if x < n * p:
        rest, mass = at_least(n - x + 1, n, 1 - p) if x else (0, 0)
        return 1 - rest, mass * (n - x + 1) * p / (x * (1 - p)) if x else (1 - p) ** n
    mass = mpmath.binomial(n, x) * p**x * (1 - p) ** (n - x)
    return mass * mpmath.hyp2f1(x - n, 1, x + 1, p / (p - 1)), mass


def lower_limit(x, n, tail, start, digits):
    """Newton's method from scipy's double, which stops as soon as the next step could not matter."""
    p = mpf(start)
    while x:
        chance, mass = at_least(x, n, p)
        p -= (step := (chance - tail) * p / (x * mass))
        if abs(step) < min(p, 1 - p) * 10 ** (-digits / 2 - 2):
            break
    return p


def limits_mpmath(x, n, alpha, digits):
    low, high = limits_in_doubles(x, n, float(alpha))
    tail = mpf(alpha) / 2
    return lower_limit(x, n, tail, low, digits), 1 - lower_limit(n - x, n, tail, 1 - high, digits)


def random_cases(rows, seed):
    chance = random.Random(seed)
    sizes = [chance.randint(1, 1000) for _ in range(rows)]
    return [(chance.randint(0, n), n, chance.choice([0.1, 0.05, 0.01])) for n in sizes]


def results_file(rows, suffix=".csv"):
    def make(seed):
        lines = [[*case, *limits_in_doubles(*case)] for case in random_cases(rows, seed)]
        frame, path = (
            pandas.DataFrame(lines, columns=["x", "n", "alpha", "low", "high"]),
            Path(FOLDER.name, "r" + suffix),
        )
        (frame.to_excel if suffix == ".xlsx" else frame.to_csv)(path, index=False)
        return path

    return make


def verify_file(path):
    return str(el.verify(path, "clopper-pearson", progress=False).counts["ok"])


@mpmath.workdps(25)
def count_sound(rows):
    def is_sound(x, n, alpha, *claimed):
        true = limits_mpmath(int(x), int(n), alpha, 17)
        return all(abs(mpf(said) - limit) <= 1e-10 * limit for said, limit in zip(claimed, true))

    return str(sum(is_sound(*row) for row in rows))


def verify_file_mpmath(path):
    return count_sound(list(csv.reader(path.read_text().splitlines()))[1:])


def verify_function(cases):
    return str(el.verify(limits_in_doubles, "clopper-pearson", cases=cases, progress=False).counts["ok"])


def verify_function_mpmath(cases):
    return count_sound([*case, *limits_in_doubles(*case)] for case in cases)


def size_near(n):
    return lambda seed: n + random.Random(seed).randrange(n // 5)


def joined(numbers):
    return " ".join(number if isinstance(number, str) else mpmath.nstr(number, 30) for number in numbers)


def some_counts(n):
    return range(1, n, max(1, n // 40))


def limits_table(n):
    found = el.table("clopper-pearson", x=some_counts(n), n=n, digits=30, progress=False)
    return joined(row[end] for row in found for end in ("low", "high"))


@careful
def limits_table_mpmath(n):
    return joined(limit for x in some_counts(n) for limit in limits_mpmath(x, n, "0.05", 30))


def tails_table(n):
    grid = {"x": some_counts(n), "n": n, "p": "0.3", "alternative": "greater"}
    return joined(el.table("binomial-test", grid, digits=30, progress=False)["pvalue"])


@careful
def tails_table_mpmath(n):
    return joined(at_least(x, n, mpf("0.3"))[0] for x in some_counts(n))


def contamination_table(n):
    found = el.table("binomial-contamination", x=some_counts(n), n=n, p="0.3", side="at-least", digits=30)
    return joined(row[end] for row in found for end in ("lower", "upper"))


@careful
def contamination_table_mpmath(n):
    def bounds(x):
        cut, mode = mpf("0.3"), mpf(x) / n
        inside, scale = at_least(n + 1 - x, n + 1, 1 - cut)[0], mpf(10) / 9 / mpmath.beta(x + 1, n - x + 1)
        against, free = (scale * t**x * (1 - t) ** (n - x) for t in (min(cut, mode), max(cut, mode)))
        return inside / (1 + against), (inside + free) / (1 + free)

    return joined(bound for x in some_counts(n) for bound in bounds(x))


def command(*arguments):
    """Runs the command in a new process, and fails if that took too much memory."""
    line = [sys.executable, "-m", "exactlik", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    assert status == 0 and megabytes < MOST_MEGABYTES, (status, megabytes)
    return str(len(output))


def typed(name, line, limit=None):
    """The line has no spaces inside an argument, and {n} is a fresh size."""
    return Workload(name, size_near(100), lambda n: command(*line.format(n=n).split()), limit=limit, repeats=3)


def verified(rows, suffix, limit, *options):
    name = f"exactlik verify, {rows:,} rows of {' '.join([suffix[1:], *options])}, under {MOST_MEGABYTES} MB"
    make = results_file(rows, suffix)
    return Workload(
        name, make, lambda path: command("verify", "clopper-pearson", path, *options), limit=limit, repeats=1
    )


WORKLOADS = [
    Workload("Verify a file, 500 rows", results_file(500), verify_file, {"mpmath": verify_file_mpmath}, repeats=3),
    Workload(
        "Verify a function, 200 cases",
        lambda seed: random_cases(200, seed),
        verify_function,
        {"mpmath": verify_function_mpmath},
    ),
    Workload(
        "Verify scipy's binomtest, hard cases too",
        int,
        lambda seed: str(len(el.verify(stats.binomtest, "binomial-test", seed=seed).rows)),
        repeats=3,
    ),
    Workload("Vectors for Fisher's test", int, lambda seed: str(len(el.vectors("fisher-exact", seed=seed))), repeats=3),
    *[
        Workload(f"Table of 40 {title}, n = {n:,}", size_near(n), ours, {"mpmath": rival})
        for title, ours, rival in [
            ("Clopper-Pearson intervals", limits_table, limits_table_mpmath),
            ("binomial tests", tails_table, tails_table_mpmath),
            ("contamination bounds", contamination_table, contamination_table_mpmath),
        ]
        for n in (40, 2000)
    ],
    typed("exactlik --help", "--help", 0.2),
    typed("exactlik test --help", "test --help", 0.2),
    typed("exactlik list", "list"),
    typed("exactlik reproduce", "reproduce", 2),
    typed("exactlik test", "test t^40*(1-t)^{n} --space t=0..1 --hypothesis t>=1/2"),
    typed("exactlik test --explain", "test t^40*(1-t)^{n} --space t=0..1 --hypothesis t>=1/2 --explain"),
    typed("exactlik plan", "plan Bernoulli(0.3) Bernoulli(0.{n}) --weak 0.05"),
    typed("exactlik table, 200 intervals", "table clopper-pearson x=0..99 n={n} alpha=0.05,0.01"),
    typed("exactlik vectors", "vectors clopper-pearson --seed {n}"),
    verified(10_000, ".csv", 20),
    verified(10_000, ".xlsx", 20),
    verified(100_000, ".csv", 20, "--format", "markdown"),
]
