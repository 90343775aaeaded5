"""The malloc trace beside heaptrack: cost in the target, cost in all, the report, and scale."""

import itertools
import shutil
import statistics
from typing import Iterator

from measure import Bench, Command, Figure, Skipped, interval, megabytes

# Python's own library, parsed until it has made about three million allocations.
PARSE = """
import ast, glob, os
for path in sorted(glob.glob(os.path.dirname(ast.__file__) + '/*.py'))[:118]:
    ast.parse(open(path, 'rb').read())
"""
PYTHON: Command = ["/usr/bin/python3", "-c", PARSE]
USING_MALLOC: Command = ["env", "PYTHONMALLOC=malloc", "PYTHONHASHSEED=0"]
HEAPTRACK: Command = ["heaptrack", "-o", "peer"]


def ours(bench: Bench, *flags: str) -> Command:
    if not shutil.which("heaptrack"):
        raise Skipped("needs heaptrack")
    return [bench.dogfish, "record", "--preset", "malloc", *flags, "-o", "heap.dogfish", "--"]


def pair_ns(bench: Bench, recorder: Command, *arguments: str | int) -> tuple[float, float]:
    """The wall time and the target's CPU time of a malloc with its free."""
    output = bench.run(*recorder, bench.tool("allocations"), *arguments).output
    (line,) = (line for line in output.splitlines() if line.startswith("ns "))
    return float(line.split()[1]), float(line.split()[2])


def malloc_calls(bench: Bench) -> Iterator[Figure]:
    for mode, threads, what in [
        ("sites", 1, "64 call sites, one thread"),
        ("sites", 2, "the same, two threads"),
        ("paths", 1, "every frame new each time, one thread"),
    ]:
        rounds = [
            [pair_ns(bench, recorder, mode, threads, count) for recorder, count in
             [([], 3_000_000), (ours(bench), 3_000_000), (HEAPTRACK, 600_000)]]
            for _ in range(6)
        ]  # fmt: skip
        for clock, name in enumerate(["wall", "CPU"]):
            plain, our, peer = (statistics.mean(each[i][clock] for each in rounds) for i in range(3))
            ratio, spread = interval([(o[clock] - n[clock]) / (p[clock] - n[clock]) for n, o, p in rounds])
            yield Figure(
                f"added to malloc+free at depth 30, {what}: {name}",
                f"{our - plain:.0f} ns to {plain:.0f}; heaptrack {peer - plain:.0f}; ratio {ratio:.2f} ± {spread:.2f}",
                "1/3" if mode == "sites" else "",
                ratio <= 1 / 3,
            )


def malloc_python(bench: Bench) -> Iterator[Figure]:
    rounds = [
        [bench.run(*USING_MALLOC, *recorder, *PYTHON).cpu_seconds for recorder in ([], ours(bench), HEAPTRACK)]
        for _ in range(6)
    ]
    plain, our, peer = (statistics.mean(column) for column in zip(*rounds))
    ratio, spread = interval([(o - n) / (p - n) for n, o, p in rounds])
    info = bench.info("heap.dogfish")
    yield Figure(
        f"CPU added to python3, recorder included, {info['events']['alloc']:,} allocations",
        f"{our - plain:.2f} s to {plain:.2f}; heaptrack {peer - plain:.2f}; ratio {ratio:.2f} ± {spread:.2f}",
        "1/3",
        ratio <= 1 / 3,
    )
    (peer_file,) = bench.scratch.glob("peer.*")
    yield Figure("its file", f"{megabytes(info['file_bytes'])}; heaptrack {peer_file.stat().st_size / 1e6:.1f} MB")
    reports = [
        (bench.run(bench.dogfish, "report", "heap.dogfish").seconds, bench.run("heaptrack_print", peer_file).seconds)
        for _ in range(6)
    ]
    our, peer = (statistics.mean(column) for column in zip(*reports))
    ratio, spread = interval([a / b for a, b in reports])
    yield Figure("its report", f"{our:.2f} s; heaptrack_print {peer:.2f}; ratio {ratio:.2f} ± {spread:.2f}", "faster", ratio < 1)


def malloc_sampled(bench: Bench) -> Iterator[Figure]:
    """The program's own time is told from the recorder's by what its parent is charged."""
    timed: Command = [bench.tool("cpu_time"), *PYTHON]
    ways: dict[str, Command] = {
        "plain": timed,
        "traced": [*ours(bench, "--sample-bytes", "512k"), *timed],
        "bare": [f"LD_PRELOAD={bench.tool('bare_hooks')}", *timed],
    }
    in_target, in_recorder, in_bare, plains = [], [], [], []
    for order in itertools.islice(itertools.cycle(itertools.permutations(ways)), 60):
        runs = {way: bench.run(*USING_MALLOC, *ways[way]) for way in order}
        plain, traced, bare = (float(runs[way].output) for way in ways)
        plains.append(plain)
        in_target.append(100 * (traced / plain - 1))
        in_bare.append(100 * (bare / plain - 1))
        in_recorder.append(runs["traced"].cpu_seconds - traced)
    yield Figure("added to python3 by hooks that only pass each call on", "{:.1f} ± {:.1f}%".format(*interval(in_bare)))
    target, spread = interval(in_target)
    recorder = 100 * statistics.mean(in_recorder) / statistics.mean(plains)
    yield Figure("added to python3 itself with --sample-bytes 512k", f"{target:.1f} ± {spread:.1f}%", "5%", target < 5)
    yield Figure(
        "the same with the recorder's start, names and summary",
        f"{target + recorder:.1f} ± {spread:.1f}%, of which {1000 * statistics.mean(in_recorder):.0f} ms in the recorder",
        "5%",
        target + recorder < 5,
    )


def malloc_sampled_work(bench: Bench) -> Iterator[Figure]:
    """The machine's speed cancels out of a run's samples over those in python3's own code, which does the same work each time."""

    def count_samples(*prefix: object) -> tuple[float, float]:
        bench.run("perf", "record", "-q", "-F", 10_000, "-o", "work.data", "--", *USING_MALLOC, *prefix, *PYTHON)
        report = ["perf", "report", "-i", "work.data", "--stdio", "--sort", "comm,dso", "--fields", "sample,comm,dso"]
        rows = [line.split() for line in bench.run(*report).output.splitlines() if line.strip() and line[0] != "#"]
        own = sum(int(row[0]) for row in rows if row[-1].startswith("python3"))
        in_target = sum(int(row[0]) for row in rows if row[1] == "python3")
        return in_target / own, sum(int(row[0]) for row in rows if row[1].startswith("dogfish")) / 10

    added, recorder_ms = [], []
    for _ in range(8):
        plain, _ = count_samples()
        traced, beside_ms = count_samples(*ours(bench, "--sample-bytes", "512k"))
        added.append(100 * (traced / plain - 1))
        recorder_ms.append(beside_ms)
    mean, spread = interval(added)
    yield Figure(
        "work that --sample-bytes 512k adds to python3, by perf's samples",
        f"{mean:.1f} ± {spread:.1f}%, and {statistics.mean(recorder_ms):.0f} ms in the recorder",
        "5%",
        mean < 5,
    )


def malloc_scale(bench: Bench) -> Iterator[Figure]:
    record = [*ours(bench), bench.tool("allocations"), "sites", 1]
    peaks = [bench.run(*record, count).peak_bytes for count in (10_000_000, 100_000_000)]
    yield Figure(
        "the recorder's memory at 10 and 100 million allocations",
        " and ".join(map(megabytes, peaks)),
        "bounded",
        peaks[1] < 1.2 * peaks[0],
    )
    opened = bench.run(bench.dogfish, "report", "heap.dogfish")
    yield Figure(
        f"a report on those, a file of {megabytes((bench.scratch / 'heap.dogfish').stat().st_size)}",
        f"{opened.seconds:.1f} s and {megabytes(opened.peak_bytes)}",
        "2 GB",
        opened.peak_bytes < 2e9,
    )


BENCHMARKS = [malloc_calls, malloc_python, malloc_sampled, malloc_sampled_work, malloc_scale]
