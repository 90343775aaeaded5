"""How quick `dogfish diff` is, and how often it takes a program for slower than itself."""

import json
import subprocess
from collections import Counter
from typing import Iterator

from comparing import prepare
from measure import Bench, Figure, megabytes
from time_profile import large_recording

PAIRS = 40


def diff_large(bench: Bench) -> Iterator[Figure]:
    path = large_recording(bench)
    median = sorted((bench.run(bench.dogfish, "diff", path, path) for _ in range(3)), key=lambda o: o.seconds)[1]
    yield Figure(
        f"diff of two recordings of {bench.info(path)['samples']:,} generated samples",
        f"{median.seconds:.2f} s, {megabytes(median.peak_bytes)}",
    )


def diff_alarms(bench: Bench) -> Iterator[Figure]:
    rounds = prepare(bench)
    paths = ["before.dogfish", "after.dogfish"]
    for runs in (1, 5):
        outcomes: Counter[str] = Counter()
        for _ in range(PAIRS):
            for path in paths:
                bench.run(bench.dogfish, "record", "--repeat", runs, "-o", path, "--", "./slowed", 0, rounds)
            command = [str(bench.dogfish), "diff", *paths, "--fail-above", "5", "--format", "json"]
            result = subprocess.run(command, cwd=bench.scratch, capture_output=True, check=False)
            outcomes[json.loads(result.stdout)["gate"]["outcome"]] += 1
        yield Figure(
            f"{PAIRS} diffs of a 50 ms program with itself, --repeat {runs}, at 5%",
            ", ".join(f"{outcomes[name]} {name}" for name in ("failed", "inconclusive", "passed")),
        )


BENCHMARKS = [diff_large, diff_alarms]
