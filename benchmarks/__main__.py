"""Times every workload beside its rivals in one run, and checks that the answers agree."""

import argparse
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

import mpmath
from sympy.core.cache import clear_cache
from tabulate import tabulate

from .harness import timed

AREAS = [path.stem for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))]
MAIN_RIVALS = ("mpmath", "sympy", "flint")
SLOW = 1.0  # seconds; a rival that takes longer is timed once


def agree(ours, theirs, digits):
    if ours == theirs:
        return True
    with mpmath.workdps(digits + 10):
        pairs = list(zip(map(mpmath.mpf, ours.split()), map(mpmath.mpf, theirs.split()), strict=True))
        return all(a == b or abs(a - b) <= abs(a) * mpmath.mpf(10) ** (1 - digits) for a, b in pairs)


def measure(workload):
    """Median seconds for exactlik and each rival, and the rivals that gave another answer."""
    times, answers = {}, {}
    for name, runner in {"ours": workload.ours, **workload.rivals}.items():
        runs = []
        for seed in range(workload.repeats):
            clear_cache()
            runs.append(timed(runner, workload.make(seed)))
            if name != "ours" and runs[0][0] > SLOW:
                break
        times[name], answers[name] = statistics.median(seconds for seconds, _ in runs), [text for _, text in runs]
    pairs = {name: zip(answers["ours"], texts) for name, texts in answers.items()}
    return times, {name for name in pairs if not all(agree(*pair, workload.agree) for pair in pairs[name])}


def run_area(area, match):
    """Print the area's table. Returns each main rival's ratios, and the number of disagreements."""
    ratios, rows, disagreements = {name: [] for name in MAIN_RIVALS}, [], 0
    module = import_module(f"benchmarks.{area}")
    for workload in getattr(module, "WORKLOADS", ()):
        if match not in workload.name:
            continue
        times, differing = measure(workload)
        ours = times.pop("ours")
        for name in ratios.keys() & times.keys():
            ratios[name].append(times[name] / ours)
        shown = {name: f"{ratio(times[name] / ours)}{' DIFFERS' * (name in differing)}" for name in times}
        target = workload.limit and f"{workload.limit:g} s {'met' if ours <= workload.limit else 'MISSED'}"
        named = [shown.pop(name, "") for name in ratios]
        rows.append([workload.name, ratio(1000 * ours, ""), *named, ", ".join(map(" ".join, shown.items())), target])
        disagreements += len(differing)
    show([area, "ms", *ratios, "others", "target"], rows)
    if hasattr(module, "own_table"):
        show(*module.own_table(match))
    return ratios, disagreements


def show(headers, rows):
    if rows:
        print(tabulate(rows, headers, "github", disable_numparse=True), end="\n\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=AREAS)
    parser.add_argument("--match", default="", help="run the workloads with this in their name")
    options = parser.parse_args()
    results = []
    for area in options.areas:
        with ProcessPoolExecutor(1) as fresh:  # so that no area inherits another's caches or peak memory
            results.append(fresh.submit(run_area, area, options.match).result())
    for name in MAIN_RIVALS:
        if found := [each for ratios, _ in results for each in ratios[name]]:
            mean = statistics.geometric_mean(found)
            print(f"{name}: geometric mean {ratio(mean)}, least {ratio(min(found))}, over {len(found)} workloads")
    return any(disagreements for _, disagreements in results)


def ratio(number, unit="x"):
    places = 0 if number >= 100 else 1 if number >= 10 else 2 if number >= 0.01 else 4
    return f"{number:.{places}f}{unit}"


if __name__ == "__main__":
    sys.exit(main())
