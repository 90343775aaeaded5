"""CPU time and peak memory of the recorder and of reports, at a usual size and at ten times that."""

import shutil
from dataclasses import dataclass, replace
from typing import Iterator

from measure import Bench, Command, Figure, megabytes

FACTOR = 10
# A sort grows by a little more than its input, and so does the cost of a table that outgrows the caches.
MOST_RATIO = 13
REPORTS: dict[str, Command] = {
    "summary": ["report"],
    "tree": ["report", "--view", "tree"],
    "pprof export": ["export", "--format", "pprof", "-o", "grown.pb.gz"],
}


@dataclass(frozen=True)
class Size:
    seconds: int = 3
    hz: int = 10_000
    threads: int = 1
    modules: int = 1
    stacks: int = 100


@dataclass(frozen=True)
class Axis:
    name: str
    member: str  # of the size, which is multiplied
    usual: Size
    fact: str  # of `dogfish info`, which shows that the input grew
    # Recording enough samples or stacks to outweigh a report's start would take many minutes.
    generated: tuple[tuple[int, int], tuple[int, int]] | None = None


AXES = [
    Axis("samples", "hz", Size(hz=2000), "samples", ((1_000_000, 50_000), (10_000_000, 50_000))),
    Axis("stacks", "stacks", Size(seconds=5, stacks=3000), "stacks", ((1_000_000, 50_000), (1_000_000, 500_000))),
    Axis("threads", "threads", Size(threads=1000), "threads"),
    Axis("modules", "modules", Size(modules=200), "modules"),
    Axis("run length", "seconds", Size(hz=1000), "samples"),
]
Cost = tuple[float, int]  # CPU seconds and peak bytes


def record(bench: Bench, size: Size, recording: str) -> Cost:
    for number in range(size.modules):
        shutil.copy(bench.tool("workload_module"), bench.scratch / f"module-{number}.so")
    workload: Command = [bench.tool("workload"), size.seconds, size.threads, size.modules, size.stacks]
    recorder: Command = [bench.dogfish, "record", "-F", size.hz, "-o", recording, "--"]
    outcome = bench.run_for_peak(*recorder, bench.tool("cpu_time"), *workload)
    return outcome.cpu_seconds - float(outcome.output), outcome.peak_bytes


def report(bench: Bench, words: Command, recording: str) -> Cost:
    outcomes = [bench.run_for_peak(bench.dogfish, *words, recording, keeps_output=False) for _ in range(3)]
    return min(outcome.cpu_seconds for outcome in outcomes), min(outcome.peak_bytes for outcome in outcomes)


def describe(bench: Bench, axis: Axis, what: str, recordings: list[str], costs: list[Cost]) -> Figure:
    facts = [bench.info(recording)[axis.fact] for recording in recordings]
    small, large = (len(fact) if isinstance(fact, list) else fact for fact in facts)
    (small_s, small_bytes), (large_s, large_bytes) = costs
    time_ratio, memory_ratio = large_s / small_s, large_bytes / small_bytes
    return Figure(
        f"{axis.name}, {small:,} to {large:,} {axis.fact}: {what}",
        f"{small_s:.2f} to {large_s:.2f} s of CPU, {time_ratio:.1f}x;"
        f" {megabytes(small_bytes)} to {megabytes(large_bytes)}, {memory_ratio:.1f}x",
        f"about {FACTOR}x at most",
        max(time_ratio, memory_ratio) <= MOST_RATIO,
    )


def growth(bench: Bench) -> Iterator[Figure]:
    recordings = ["usual.dogfish", "tenfold.dogfish"]
    for axis in AXES:
        sizes = [axis.usual, replace(axis.usual, **{axis.member: FACTOR * getattr(axis.usual, axis.member)})]
        costs = [record(bench, size, recording) for size, recording in zip(sizes, recordings)]
        yield describe(bench, axis, "recorder", recordings, costs)
        for counts, recording in zip(axis.generated or (), recordings):
            bench.run(bench.tool("generate"), recording, *counts)
        for what, words in REPORTS.items():
            yield describe(bench, axis, what, recordings, [report(bench, words, recording) for recording in recordings])


BENCHMARKS = [growth]
