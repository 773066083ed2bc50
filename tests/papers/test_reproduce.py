"""The papers' numbers: each status comes from rounding, and the table fits a terminal."""

import pytest
from sympy import Rational, pi, symbols

import exactlik as el
from exactlik import papers
from exactlik.papers.printed import Printed


@pytest.fixture(scope="module")
def rows():
    return papers.reproduce()


def test_only_the_two_misprints_differ_and_each_says_why(rows):
    differing = [row for row in rows if row["status"] == "differs"]
    assert [(row["paper"], row["printed"], row["computed"]) for row in differing] == [
        ("walley", "2.2", "2.25476"),
        ("royall", ".979", "0.479292"),
    ]
    assert differing == [row for row in rows if row["known_misprint"]]
    assert all(row["note"] for row in differing)


def test_a_number_is_quoted_only_where_the_paper_withholds_the_data(rows):
    quoted = [row for row in rows if row["status"] == "quoted"]
    assert [row["printed"] for row in quoted] == ["0.00049", "1/22", "0.045", "0.62", "120", "1/4"]
    assert all(row["note"] and row["computed"] is None for row in quoted)


@pytest.mark.parametrize(
    ("printed", "exact"),
    [
        ("0.458", "38/83"),
        ("0.015", "2187/144367"),
        ("0.466", "131488578962053/281947774026373"),
        ("0.00040", "3/7553"),
        ("0.107", "55/512"),
        ("0.083", "1/12"),
        (".84", "47/56"),
    ],
)
def test_exact_values(rows, printed, exact):
    assert [row["exact"] for row in rows if row["printed"] == printed] == [exact]


@pytest.mark.parametrize(
    ("text", "value", "options", "status"),
    [
        ("3.14", pi, {}, "agrees"),
        ("3.141", pi, {}, "differs"),
        ("0.50", Rational(51, 100), {}, "differs"),
        ("22/7", pi, {}, "differs"),
        ("120", Rational(124), {"figures": 2}, "agrees"),
        ("120", Rational(126), {"figures": 2}, "differs"),
        ("< .05", Rational(1, 20), {}, "differs"),
        ("1/x", 2 / symbols("x"), {"means": 1 / symbols("x")}, "differs"),
        ("3", None, {}, "quoted"),
    ],
)
def test_the_status_is_decided_at_the_printed_precision(text, value, options, status):
    assert Printed("1", "a number", text, value, **options).status == status


@pytest.mark.parametrize("digits", [3, 6, 12, 18])
def test_the_text_fits_80_columns_with_a_line_for_each_number(digits):
    rows = papers.reproduce(digits=digits)
    lines = papers.as_text(rows).splitlines()
    assert max(map(len, lines)) <= 80
    assert sum(line.endswith(("agrees", "differs", "quoted")) for line in lines) == len(rows)


def test_a_long_formula_is_shown_whole(rows):
    assert "Printed: (1 - y)/(1 - x - y + alpha)." in papers.as_text(rows)


def test_figures(tmp_path):
    paths = papers.write_figures(tmp_path / "new")
    assert [path.stem for path in paths][3:] == ["royall-5.1", "royall-5.2", "royall-5.3"]
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in paths)
    with pytest.raises(el.InputError, match="cannot write"):
        papers.write_figures(paths[0], "royall")


@pytest.mark.parametrize("options", [{"paper": "fisher"}, {"digits": 0}])
def test_bad_input(options):
    with pytest.raises(el.InputError, match=next(iter(options))):
        papers.reproduce(**options)
