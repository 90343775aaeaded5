"""Opening perf's own recordings, beside `perf report --children`."""

import re
import statistics
from pathlib import Path
from typing import Iterator

from measure import Bench, Command, Figure, megabytes
from time_profile import compiler_input

GOAL = 5
KINDS: list[tuple[str, Command]] = [
    ("call chains", ["-g", "-F", 20_000]),
    ("stack copies", ["--call-graph", "dwarf", "-F", 2000]),
    ("compressed stack copies", ["--call-graph", "dwarf", "-F", 2000, "-z"]),
]


def compare(bench: Bench, what: str, *flags: str, has_goal: bool) -> Figure:
    ours, perf = [], []
    for _ in range(3):
        ours.append(bench.run(bench.dogfish, "report", "theirs.data", *flags).seconds)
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


def expand_libc_debug(bench: Bench) -> bool:
    """Puts an uncompressed copy of libc's debug file into the folder `expanded`."""
    libc = bench.run("gcc", "-print-file-name=libc.so.6").output.strip()
    identifier = re.findall(r"Build ID: (\w+)", bench.run("readelf", "--notes", libc).output)[0]
    packed = Path("/usr/lib/debug/.build-id", identifier[:2], f"{identifier[2:]}.debug")
    if packed.exists():
        (bench.scratch / "expanded").mkdir(exist_ok=True)
        bench.run("objcopy", "--decompress-debug-sections", packed, "expanded/libc.so.6.debug")
    return packed.exists()


def perf_data(bench: Bench) -> Iterator[Figure]:
    for what, flags in KINDS:
        bench.run("perf", "record", "-q", *flags, "-o", "theirs.data", "--", *compiler_input(bench))
        yield compare(bench, f"{what} of cc1", has_goal=True)
    # Here both do little but read symbols, and dogfish reads the lines of the C library too.
    bench.run("perf", "record", "-q", "-g", "-o", "theirs.data", "--", "ls", "-R", "/usr/include")
    yield compare(bench, "call chains of a brief run", has_goal=False)
    if expand_libc_debug(bench):
        yield compare(bench, "the same, and libc's debug file uncompressed", "--debug-dir", "expanded", has_goal=False)


BENCHMARKS = [perf_data]
