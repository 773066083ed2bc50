"""Seeded random problems against independent routes: `python -m tests.stress --problems 100000`."""

import argparse
import random
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from itertools import count, islice
from pathlib import Path

from tabulate import tabulate
from tqdm import tqdm

import exactlik as el

AREAS = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if not path.stem.startswith(("_", "test_")))
COSTLY = ("ends.integrals", "general.two", "linked", "several", "teaching")  # these run a quarter as often


def checks(areas=AREAS):
    modules = [import_module(f"tests.stress.{area}") for area in areas]
    return {f"{area}.{c.__name__}": c for area, m in zip(areas, modules) for c in getattr(m, "CHECKS", ())}


def attempt(job):
    """The seed is text, so a problem can be replayed from its report alone."""
    name, check, number = job
    try:
        check(random.Random(f"{name} {number}"))
    except el.Undecided:
        return name, "undecided", None
    except Exception:  # a failed assertion or a crash: both are reported, and the run goes on
        return name, "failed", f"{name} with --start {number}\n{traceback.format_exc()}"
    return name, "right", None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", default=[""], help="run the checks whose names start so")
    parser.add_argument("--problems", type=int, default=100_000, help="in all")
    parser.add_argument("--start", type=int, default=0, help="the number of each check's first problem")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    chosen = {name: check for name, check in checks().items() if name.startswith(tuple(options.only))}
    rounds = ((name, check, number) for number in count(options.start) for name, check in chosen.items())
    jobs = list(islice((job for job in rounds if not job[0].startswith(COSTLY) or job[2] % 4 == 0), options.problems))
    counts = Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        for name, outcome, report in tqdm(pool.map(attempt, jobs, chunksize=20), total=len(jobs), disable=None):
            counts.update([(name, outcome), ("all", outcome)])
            if report:
                print(report, flush=True)
    outcomes = ["right", "undecided", "failed"]
    print(tabulate([[name, *[counts[name, o] for o in outcomes]] for name in [*chosen, "all"]], ["check", *outcomes]))
    return bool(counts["all", "failed"])


if __name__ == "__main__":
    sys.exit(main())
