"""Opening perf's own recordings, beside `perf report --children`."""

import statistics
from typing import Iterator

from measure import Bench, Command, Figure, megabytes
from time_profile import compiler_input

GOAL = 5
KINDS: list[tuple[str, Command]] = [
    ("call chains", ["-g", "-F", 20_000]),
    ("stack copies", ["--call-graph", "dwarf", "-F", 2000]),
    ("compressed stack copies", ["--call-graph", "dwarf", "-F", 2000, "-z"]),
]


def compare(bench: Bench, what: str, has_goal: bool) -> Figure:
    ours, perf = [], []
    for _ in range(3):
        ours.append(bench.run(bench.dogfish, "report", "theirs.data").seconds)
        # Looking up inlined calls, as dogfish does, would take perf many minutes more.
        report = ["perf", "report", "-i", "theirs.data", "--children", "--stdio", "--no-inline"]
        perf.append(bench.run(*report, keeps_output=False).seconds)
    info = bench.info("theirs.data")
    ratio = statistics.median(perf) / statistics.median(ours)
    return Figure(
        f"perf.data with {what}: {info['samples']:,} samples, {megabytes(info['file_bytes'])}",
        f"{statistics.median(ours):.2f} s; perf {statistics.median(perf):.2f} s; {ratio:.1f}x faster",
        f"{GOAL}x" if has_goal else "",
        ratio >= GOAL,
    )


def perf_data(bench: Bench) -> Iterator[Figure]:
    for what, flags in KINDS:
        bench.run("perf", "record", "-q", *flags, "-o", "theirs.data", "--", *compiler_input(bench))
        yield compare(bench, f"{what} of cc1", has_goal=True)
    # Here both do little but read symbols, and dogfish reads the lines of the C library too.
    bench.run("perf", "record", "-q", "-g", "-o", "theirs.data", "--", "ls", "-R", "/usr/include")
    yield compare(bench, "call chains of a brief run", has_goal=False)


BENCHMARKS = [perf_data]
