"""Merging the recordings of a large MPI job, and opening the result."""

import json
import shutil
import statistics
from typing import Iterator

from measure import Bench, Figure, megabytes

RANKS = 1000
SAMPLES = 60_000
MERGE_GOAL_S = 60
MERGE_GOAL_BYTES = 2_000_000_000
SUMMARY_GOAL_S = 2


def merge(bench: Bench) -> Iterator[Figure]:
    bench.run(bench.tool("generate_ranks"), "job", RANKS, SAMPLES)
    what = f"{RANKS:,} ranks of {SAMPLES:,} samples"
    set_bytes = sum(path.stat().st_size for path in (bench.scratch / "job").iterdir())
    merged = bench.scratch / "job.dogfish"
    outcome = bench.run(bench.dogfish, "merge", "-o", merged, "job")
    yield Figure(
        f"merging {what} ({megabytes(set_bytes)}) into one file ({megabytes(merged.stat().st_size)})",
        f"{outcome.seconds:.1f} s, {megabytes(outcome.peak_bytes)}",
        f"{MERGE_GOAL_S} s and 2 GB",
        outcome.seconds < MERGE_GOAL_S and outcome.peak_bytes < MERGE_GOAL_BYTES,
    )
    summaries = [bench.run(bench.dogfish, "report", merged) for _ in range(5)]
    seconds = statistics.median(summary.seconds for summary in summaries)
    yield Figure(
        "the summary of that file",
        f"{seconds:.2f} s, {megabytes(summaries[0].peak_bytes)}",
        f"{SUMMARY_GOAL_S} s",
        seconds < SUMMARY_GOAL_S,
    )
    spread = bench.run(bench.dogfish, "report", merged, "--view", "rank-functions")
    yield Figure("its `--view rank-functions`", f"{spread.seconds:.2f} s, {megabytes(spread.peak_bytes)}")
    unmerged = bench.run(bench.dogfish, "report", "job")
    yield Figure("the summary of the folder", f"{unmerged.seconds:.1f} s, {megabytes(unmerged.peak_bytes)}")
    info = json.loads(bench.run(bench.dogfish, "info", merged, "--format", "json").output)
    if (info["samples"], len(info["ranks"])) != (RANKS * SAMPLES, RANKS):
        raise RuntimeError(f"the merged file does not hold {what}")
    shutil.rmtree(bench.scratch / "job")
    merged.unlink()


BENCHMARKS = [merge]
