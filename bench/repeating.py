"""What each further run of `record --repeat` costs, and how near its times are to a bare run's."""

import json
import re
import statistics
from typing import Iterator

from measure import Bench, Figure

RUNS = 100


def repeat_cost(bench: Bench) -> Iterator[Figure]:
    bare_s = statistics.median(bench.run("true").seconds for _ in range(RUNS))
    # What counting alone does to so short a run, with no samples and no mappings to note.
    counted = bench.run("perf", "stat", "--log-fd", 1, "-e", "task-clock", "--repeat", RUNS, "true").output
    counted_ms = 1000 * float(re.findall(r"([\d.]+) \+- [\d.]+ seconds time elapsed", counted)[0])
    yield Figure("elapsed time of `true`, told by `perf stat`", f"{counted_ms:.2f} ms")
    for engine in ("bpf", "perf"):
        record = [bench.dogfish, "record", "--engine", engine, "--warmup", 0, "-o", "runs.dogfish"]
        one_s, all_s = (bench.run(*record, "--repeat", n, "--", "true").seconds for n in (1, RUNS + 1))
        added_ms = 1000 * ((all_s - one_s) / RUNS - bare_s)
        yield Figure(f"each further run, {engine}", f"{added_ms:.0f} ms", "under 50 ms", added_ms < 50)
        report = bench.run(bench.dogfish, "report", "runs.dogfish", "--view", "runs", "--format", "json")
        told_ms = statistics.median(row["elapsed_ns"] for row in json.loads(report.output)["rows"]) / 1e6
        measured = f"{told_ms:.2f} ms; bare, with its spawn, {1000 * bare_s:.2f} ms"
        yield Figure(f"elapsed time of `true`, {engine}", measured, "within 1 ms", told_ms < 1000 * bare_s + 1)


BENCHMARKS = [repeat_cost]
