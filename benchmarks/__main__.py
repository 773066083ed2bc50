"""Times every workload beside its rivals in one run, and checks that the answers agree."""

import argparse
import statistics
import sys
from importlib import import_module
from pathlib import Path

import mpmath
from sympy.core.cache import clear_cache
from tabulate import tabulate

from .harness import timed

AREAS = [path.stem for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))]
SLOW = 1.0  # seconds; a rival that takes longer is timed once


def agree(ours, theirs, digits):
    if ours == theirs:
        return True
    with mpmath.workdps(digits + 10):
        pairs = list(zip(map(mpmath.mpf, ours.split()), map(mpmath.mpf, theirs.split()), strict=True))
        return all(a == b or abs(a - b) <= abs(a) * mpmath.mpf(10) ** (1 - digits) for a, b in pairs)


def measure(workload):
    """Median seconds for exactlik and each rival, and the rivals that gave another answer."""
    runners = {"ours": workload.ours, **workload.rivals}
    times, differing = {name: [] for name in runners}, set()
    for seed in range(workload.repeats):
        answers = {}
        for name, runner in runners.items():
            if name == "ours" or not times[name] or times[name][0] < SLOW:
                clear_cache()
                seconds, answers[name] = timed(runner, workload.make(seed))
                times[name].append(seconds)
        differing |= {name for name, text in answers.items() if not agree(answers["ours"], text, workload.agree)}
    return {name: statistics.median(seconds) for name, seconds in times.items()}, differing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=AREAS)
    parser.add_argument("--match", default="", help="run the workloads with this in their name")
    options = parser.parse_args()
    ratios, disagreements = {"mpmath": [], "sympy": [], "flint": []}, 0
    for area in options.areas:
        rows = []
        for workload in getattr(import_module(f"benchmarks.{area}"), "WORKLOADS", ()):
            if options.match not in workload.name:
                continue
            times, differing = measure(workload)
            ours = times.pop("ours")
            for name in ratios.keys() & times.keys():
                ratios[name].append(times[name] / ours)
            shown = {name: f"{ratio(times[name] / ours)}{' DIFFERS' * (name in differing)}" for name in times}
            target = workload.limit and f"{workload.limit:g} s {'met' if ours <= workload.limit else 'MISSED'}"
            named = [shown.pop(name, "") for name in ratios]
            rows.append(
                [workload.name, ratio(1000 * ours, ""), *named, ", ".join(map(" ".join, shown.items())), target]
            )
            disagreements += len(differing)
        if rows:
            headers = [area, "ms", *ratios, "others", "target"]
            print(tabulate(rows, headers, "github", disable_numparse=True), end="\n\n", flush=True)
    for name, found in ratios.items():
        if found:
            mean = statistics.geometric_mean(found)
            print(f"{name}: geometric mean {ratio(mean)}, least {ratio(min(found))}, over {len(found)} workloads")
    return bool(disagreements)


def ratio(number, unit="x"):
    return f"{number:.0f}{unit}" if number >= 100 else f"{number:.{1 if number >= 10 else 2}f}{unit}"


if __name__ == "__main__":
    sys.exit(main())
