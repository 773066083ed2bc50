"""The commands as a user runs them."""

import csv
import io
import json
import shlex
import subprocess
import sys
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from fractions import Fraction
from typing import NamedTuple

import pytest

from exactlik.cli import main
from exactlik.report.tables import FORMATS

MARBLES = 'test "theta*(1-theta)^5" --space "theta=0..1" --hypothesis "theta >= 1/2"'
SOUND = "x,n,alpha,low,high\n0,10,0.05,0,0.3085\n1,6,0.05,0.004211,0.6412\n"
COMMANDS = [
    "reproduce royall",
    MARBLES,
    'plan "Bernoulli(1/3)" "Bernoulli(2/3)" -n 5',
    "table clopper-pearson x=0..10 n=10 alpha=0.05,0.01",
    "verify clopper-pearson sound.csv",
    "vectors clopper-pearson --count 1 --max-n 2",
    "list",
    "list fisher-exact",
]


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sound.csv").write_text(SOUND)
    return lambda line: Run(main(shlex.split(line)), *capsys.readouterr())


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_every_format(run, command, format):
    status, out, _ = run(f"{command} --format {format} --digits 8")
    assert status == 0
    well_formed = {
        "text": lambda: len(out.splitlines()) > 2,
        "json": lambda: json.loads(out),
        "csv": lambda: len({len(row) for row in csv.reader(io.StringIO(out))}) == 1,
        "markdown": lambda: all(line.startswith("|") for line in out.splitlines()),
        "latex": lambda: out.startswith(r"\begin{tabular}") and out.endswith("\\end{tabular}\n"),
    }
    assert well_formed[format]()


def test_reproduce_reports_misprints_without_failing(run):
    status, out, _ = run("reproduce --format json")
    rows = json.loads(out)
    assert status == 0 and {row["status"] for row in rows} == {"agrees", "differs", "quoted"}
    assert all(row.keys() >= {"paper", "section", "label", "printed", "computed", "exact"} for row in rows)


def methods(run, line):
    return {row["method"]: row for row in json.loads(run(f"{line} --format json").out)}


def test_walleys_marbles(run):
    found = methods(run, f"{MARBLES} --digits 30")
    exact = [found[name]["upper_exact"] for name in ("contamination", "normalized likelihood", "imprecise beta")]
    assert exact == ["38/83", "21/32", "7/64"]
    assert abs(Fraction(found["contamination"]["upper"]) - Fraction(38, 83)) < Fraction(1, 2 * 10**30)
    assert "38/83" in run(f"{MARBLES} --explain").out.partition("=====")[2]


@pytest.mark.parametrize(
    ("arguments", "posterior"),
    [
        ('t --space t=0..1 --hypothesis "t<1/2" --q "t ~ Beta(2, 1)"', "1/8"),
        ('t --space t=0..1 --hypothesis "t<1/2" --q "Beta(2, 1)"', "1/8"),
        ('t --space t=0..1 --hypothesis "t<1/2" --q "t ~ 2*t"', "1/8"),
        ('t --space t=0..1 --hypothesis "t=1/4" --q "t ~ 0.5*{1/4: 1} + 0.5*Uniform(0, 1)"', "1/3"),
        ('1/N --space "N={1..3}" --hypothesis "N>=2"', "5/11"),
        ('"exp(-lambda)" --space lambda=0..oo --hypothesis "lambda>log(2)" --q "Exponential(2)"', "1/8"),
        ('"-t+1" --space t=-1..1 --hypothesis "-1<t<0"', "3/4"),
        ('"(1-c)*e^11" --space c=0..1,e=0..1 --hypothesis "c>=e"', "1/91"),
        ('a --space a+b+c=1 --hypothesis "a>1/2"', "1/2"),
    ],
)
def test_typed_models(run, arguments, posterior):
    found = methods(run, f"test {arguments} --digits 30")["Bayesian posterior"]["upper"]
    assert abs(Fraction(found) - Fraction(posterior)) < 1e-30


def test_a_closed_form_that_sympy_cannot_print_is_left_out(run):
    found = methods(run, 'test "t^2*(1-t)^1e9" --space t=0..1 --hypothesis "t^2 < 0.5"')
    assert found["contamination"]["upper"] == "1.00000"


def test_plot(run, tmp_path):
    assert run(f"{MARBLES} --plot L.png").status == 0
    assert (tmp_path / "L.png").read_bytes().startswith(b"\x89PNG")


def test_plan(run):
    # The ratio is 2**(2x - 3), so only x = 0 and x = 3 reach 8.
    out = run('plan "Bernoulli(1/3)" "Bernoulli(2/3)" -n 3 --under 1 --style fractions --format csv').out
    assert out == "n,under,weak,misleading,strong\n3,1,2/3,1/27,8/27\n"
    assert json.loads(run('plan "Normal(0,1)" "Normal(1,1)" --format json').out)[0]["n"] == 18  # Royall's figure


def test_options_and_settings_come_in_any_order(run, tmp_path):
    assert run("table --digits 3 imprecise-dirichlet x=1 -j 2 n=2 -o t.csv") == (0, "", "")
    assert (tmp_path / "t.csv").read_text() == "x,n,s,lower,upper\n1,2,1,0.333,0.667\n"


def test_verify_leads_with_the_worst_row(run, tmp_path):
    (tmp_path / "r.csv").write_text(SOUND + "0,10,0.05,0,0.3086\n999,10089,0.05,0.09326,0.2508\n")
    status, out, _ = run("verify clopper-pearson r.csv")
    assert status == 1 and out.startswith("clopper-pearson: 4 rows, 2 wrong, 2 ok")
    assert [line.split()[2] for line in out.splitlines() if line.startswith("wrong")] == ["5,", "4,"]


@pytest.mark.parametrize(
    "command",
    [
        MARBLES,
        "list",
        "list binomial-contamination",
        "verify clopper-pearson sound.csv",
        "table sample-size-bernoulli p1=0.5 p2=0.5,0.7",
    ],
)
def test_text_fits_a_terminal(run, command):
    assert 0 < max(map(len, run(command).out.splitlines())) <= 80


def test_an_undecided_sample_size_does_not_lose_the_other_rows(run):
    status, out, _ = run('plan "Bernoulli(0.5)" "Bernoulli(0.6)" -n 10 --weak 0.05 --seconds 1e-9 --format json')
    assert (
        status == 3 and [list(row) for row in json.loads(out)] == [["n", "under", "weak", "misleading", "strong"]] * 2
    )


def test_a_killed_worker_is_not_a_wrong_number(run, monkeypatch):
    def killed(*arguments):
        raise BrokenProcessPool

    monkeypatch.setattr(ProcessPoolExecutor, "submit", killed)
    assert run("verify clopper-pearson sound.csv -j 2").status == 3


def test_a_bad_row_gives_status_2(run, tmp_path):
    (tmp_path / "r.csv").write_text(SOUND + "one,10,0.05,0,0.3\n")
    status, _, err = run("verify clopper-pearson r.csv")
    assert status == 2 and "row 4, column x" in err


@pytest.mark.parametrize(
    "command", ["table binomial-credible x=3 n=10", 'test "exp(sin(t))" --space t=0..9 --hypothesis "t>1"']
)
def test_running_out_of_time_gives_status_3(run, command):
    status, _, err = run(f"{command} --seconds 1e-9")
    assert status == 3 and "--seconds" in err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "COMMAND"),
        ("tabel", "invalid choice"),
        ("reproduce --digits 0", "digits"),
        ("list nothing", "no quantity"),
        ("table clopper-pearson x=1 n", "cannot read 'n'"),
        ("table clopper-pearson x=1 n=2 n=3", "twice"),
        ("table clopper-pearson x=1 n=2 --digits 1000000", "digits"),
        ("table clopper-pearson x=1 n=2 --jobs 0", "jobs"),
        ("table clopper-pearson x=1 n=2 -o absent/t.csv", "cannot write"),
        ("verify clopper-pearson absent.csv", "cannot read absent.csv"),
        ("verify clopper-pearson sound.csv --rtol x", "rtol"),
        ("verify clopper-pearson sound.csv -o sound.csv", "being checked"),
        ("vectors clopper-pearson --count -1", "count"),
        ('test "9^9^9" --space t=0..1 --hypothesis "t>0"', "limit"),
        ("test \"open('made', 'w')\" --space t=0..1 --hypothesis \"t>0\"", "the likelihood"),
        ('test "t-1/2" --space t=0..1 --hypothesis "t>0"', "negative"),
        ('test t --space t=0..1 --hypothesis "u>0"', "unknown name 'u'"),
        ('test t --space t=0..1 --hypothesis "t>0" --q "t ~ Normal(0, 1)"', "not a probability measure"),
        ('test "exp(-t)" --space t=0..oo --hypothesis "t>1"', "without looking at the data"),
        (f"{MARBLES} --plot L.doc", "png"),
        ('plan "Bernoulli(2)" "Bernoulli(0.5)"', "H1"),
    ],
)
def test_bad_input_gives_status_2_and_writes_nothing(run, tmp_path, command, message):
    status, out, err = run(command)
    assert (status, out) == (2, "") and message in err
    assert [path.read_text() for path in tmp_path.iterdir()] == [SOUND]


@pytest.mark.parametrize(
    ("line", "shown"),
    [("--help", b"exit status"), ("list", b"clopper-pearson"), ("test -h", b"Beta("), ("fit -h", b"weibull")],
)
def test_help_and_the_list_load_nothing_heavy(line, shown):
    found = subprocess.run([sys.executable, "-X", "importtime", "-m", "exactlik", *line.split()], capture_output=True)
    loaded = {line.split()[-1] for line in found.stderr.decode().splitlines()}
    assert shown in found.stdout and loaded.isdisjoint({"sympy", "flint", "mpmath", "numpy", "tabulate"})


def test_verify_reads_standard_input():
    command = [sys.executable, "-m", "exactlik", "verify", "clopper-pearson", "-"]
    found = subprocess.run(command, input=SOUND.replace("0.3085", "NaN"), capture_output=True, text=True)
    assert (found.returncode, found.stderr) == (1, "")
