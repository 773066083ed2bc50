"""Redirections, closed streams, failed writes and worker processes."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import exactlik as el
from exactlik.papers import write_figures
from exactlik.report.table_files import write_whole

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a shell")
SOUND = "x,n,alpha,low,high\n1,6,0.05,0.00421074,0.641235\n"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("r.csv").write_text(SOUND)
    Path("log").write_text("earlier\n")
    define = 'exactlik() { "$0" -c "import sys, exactlik.cli; sys.exit(exactlik.cli.main())" "$@"; }; '
    return lambda line: subprocess.run(["sh", "-c", define + line, sys.executable], capture_output=True, text=True)


@pytest.mark.parametrize("ends", ["- -o r.csv < r.csv", "/dev/stdin -o soft < r.csv", "r.csv -o hard", "soft >> r.csv"])
def test_the_file_being_checked_is_never_written(shell, ends):
    run = shell(f"ln -s r.csv soft; ln r.csv hard; exactlik verify clopper-pearson {ends}")
    assert run.returncode == 2 and "being checked" in run.stderr and Path("r.csv").read_text() == SOUND


@pytest.mark.parametrize("ends", ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log", "log >> log"])
def test_a_log_is_added_to(shell, ends):
    assert shell(f"exactlik list -o {ends}").returncode == 0
    assert Path("log").read_text().startswith("earlier\n") and "clopper-pearson" in Path("log").read_text()


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("list >&-", 2, "standard output is closed"),
        ("list -o log >&-", 0, ""),
        ("verify clopper-pearson - <&-", 2, "standard input"),
        ("list nothing 2>&-", 2, ""),
    ],
)
def test_a_closed_stream_is_not_a_wrong_number(shell, line, status, message):
    run = shell(f"exactlik {line}")
    assert (run.returncode, run.stdout) == (status, "") and message in run.stderr and "Traceback" not in run.stderr


def test_a_link_to_a_file_is_followed_and_kept(tmp_path):
    (tmp_path / "file").write_text("old")
    (tmp_path / "link").symlink_to("file")
    write_whole(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "file").read_text() == "new"


def test_a_failed_write_leaves_the_earlier_picture(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("part")
        raise OSError(errno.ENOSPC, "No space left on device")

    (earlier := tmp_path / "royall-5.1.png").write_text("good")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(el.InputError, match="No space"):
        write_figures(tmp_path, "royall")
    assert earlier.read_text() == "good" and list(tmp_path.iterdir()) == [earlier]


def test_only_may_be_none_and_bad_options_are_named(shell):
    assert el.verify("r.csv", "clopper-pearson", only=None).passed
    for bad in ({"only": 3}, {"only": [1]}, {"columns": "abc"}, {"columns": {"low": 1}}, {"columns": {1: "low"}}):
        with pytest.raises(el.InputError, match=f"{next(iter(bad))} must"):
            el.verify("r.csv", "clopper-pearson", **bad)


def test_jobs_without_a_main_guard_says_so(shell):
    Path("script.py").write_text(
        "import multiprocessing\nfrom exactlik.referee.work import Runner\n"
        "multiprocessing.set_start_method('forkserver', force=True)\nRunner(jobs=2)(abs, [1, 2])\n"
    )
    last = shell('"$0" script.py').stderr.partition("exactlik.errors.InputError")[2]
    assert '__name__ == "__main__"' in last


def test_ctrl_c_ends_the_workers_at_once(shell):
    Path("script.py").write_text(
        "import time\nfrom exactlik.referee.work import Runner\n"
        "def nap(seconds):\n    yield\n    print(flush=True)\n    time.sleep(seconds)\n"
        "if __name__ == '__main__':\n"
        "    import signal\n    signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "    Runner(jobs=2)(nap, [100] * 8)\n"
    )
    with subprocess.Popen([sys.executable, "script.py"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        errors = run.communicate(timeout=30)[1]  # the pipes close only when every worker has ended
    assert errors.count(b"Traceback") == 1 and b"KeyboardInterrupt" in errors
