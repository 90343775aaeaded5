"""How often `dogfish compare` is right, on a workload of 50 ms."""

import json
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import Any, Iterator

from measure import Bench, Figure

SOURCE = Path(__file__).resolve().parents[1] / "tests" / "programs" / "slowed.c"
WORKLOAD_S = 0.05


def prepare(bench: Bench) -> int:
    """Builds the workload, and returns the rounds that take it 50 ms."""
    bench.run("cc", "-O2", "-g", SOURCE, "-o", "slowed")
    rounds = 100_000_000
    return int(rounds * WORKLOAD_S / min(bench.run("./slowed", 0, rounds).seconds for _ in range(3)))


def compare_often(bench: Bench, extra_percent: int, count: int) -> tuple[list[dict[str, Any]], str]:
    """The reports, and what they took in words."""
    rounds = prepare(bench)
    commands = [f"./slowed {extra} {rounds}" for extra in (0, extra_percent)]
    reports, seconds = [], []
    for _ in range(count):
        start = time.perf_counter()
        result = subprocess.run(
            [str(bench.dogfish), "compare", *commands, "--fail-above", "5", "--format", "json", "-o", "turns"],
            cwd=bench.scratch,
            capture_output=True,
            text=True,
            check=False,
        )
        seconds.append(time.perf_counter() - start)
        if result.returncode not in (0, 3):
            raise RuntimeError(result.stderr)
        reports.append({**json.loads(result.stdout), "status": result.returncode})
    runs = [report["files"][0]["runs"] for report in reports]
    return reports, (
        f"a median of {statistics.median(runs):.0f} runs of each in {statistics.median(seconds):.1f} s, "
        f"at most {max(runs)} in {max(seconds):.1f} s"
    )


def compare_with_itself(bench: Bench) -> Iterator[Figure]:
    reports, cost = compare_often(bench, 0, 100)
    failed = sum(report["status"] == 3 for report in reports)
    outcomes = Counter(report["gate"]["outcome"] for report in reports)
    measured = f"{failed} fail, {outcomes['inconclusive']} inconclusive; {cost}"
    yield Figure("100 comparisons of a program with itself, at 5%", measured, "at most 5 fail", failed <= 5)


def compare_with_slower(bench: Bench) -> Iterator[Figure]:
    reports, cost = compare_often(bench, 20, 20)
    caught = [report for report in reports if report["status"] == 3]
    named = sum(report["culprit"] == "check" for report in caught)
    measured = f"{len(caught)} caught, {named} with the function named; {cost}"
    yield Figure("20 comparisons with a slowdown of 20% in one function", measured, "19 named", named >= 19)


BENCHMARKS = [compare_with_itself, compare_with_slower]
