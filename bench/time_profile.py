"""The time profile beside perf: overhead, loss, start-up, file size, reports and memory."""

import functools
import os
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Iterator

from measure import Bench, Command, Figure, Skipped, interval, megabytes

CC1_SAMPLES = 150_000
CC1_HZ = 10_000
STB_IMAGE = "#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n"


@functools.cache
def compiler_input(bench: Bench) -> Command:
    """A cc1 command that compiles real code, stb_image, in a few seconds."""
    (bench.scratch / "input.c").write_text(STB_IMAGE)
    bench.run("gcc", "-E", "input.c", "-o", "input.i")
    cc1 = bench.run("gcc", "-print-prog-name=cc1").output.strip()
    return [cc1, "-quiet", "-O2", "-fpreprocessed", "input.i", "-o", "/dev/null"]


def overhead(bench: Bench) -> Iterator[Figure]:
    target: Command = [bench.tool("stolen_time"), 1.5]
    recorders: dict[str, Command] = {
        "plain": [],
        "perf": ["perf", "record", "-q", "-F", 1000, "-o", "overhead.data", "--"],
    }
    engines = ["bpf", "perf"] if os.geteuid() == 0 else ["perf"]
    for engine in engines:
        recorders[f"{engine}.dogfish"] = [bench.dogfish, "record", "--engine", engine, "-o", f"{engine}.dogfish", "--"]
    rounds = [
        {name: float(bench.run(*prefix, *target).output) for name, prefix in recorders.items()}
        for _ in range(16)
    ]
    perf, _ = interval([r["perf"] - r["plain"] for r in rounds])
    for engine in engines:
        name = f"{engine}.dogfish"
        info = bench.info(name)
        ours, _ = interval([r[name] - r["plain"] for r in rounds])
        extra, spread = interval([r[name] - r["perf"] for r in rounds])
        yield Figure(
            f"slowdown at 1 kHz, {engine} engine ({info['truncated']} of {info['samples']:,} stacks truncated)",
            f"{ours:.2f}% ({ours * 10:.0f} µs a sample); perf without stacks {perf:.2f}%;"
            f" difference {extra:.2f} ± {spread:.2f} points",
            "within 1 point",
            extra <= 1,
        )


def start_up(bench: Bench) -> Iterator[Figure]:
    ours, perf = [], []
    for _ in range(9):
        ours.append(bench.run(bench.dogfish, "-o", "true.dogfish", "--", "true").seconds)
        perf.append(
            bench.run("perf", "record", "-o", "true.data", "true").seconds
            + bench.run("perf", "report", "-i", "true.data", "--stdio").seconds
        )
    our_median, perf_median = statistics.median(ours), statistics.median(perf)
    yield Figure(
        "`dogfish -- true`",
        f"{our_median:.2f} s; perf record and report {perf_median:.2f} s;"
        f" ratio {our_median / perf_median:.2f}",
        "under 1/3",
        our_median < perf_median / 3,
    )


def compiler(bench: Bench) -> Iterator[Figure]:
    if os.geteuid() != 0:
        raise Skipped("needs root")
    once = compiler_input(bench)
    script = f'end=$((SECONDS + {CC1_SAMPLES // CC1_HZ})); while ((SECONDS < end)); do'
    script += ' timeout $((end - SECONDS)) "$@"; done; true'
    target: Command = ["bash", "-c", script, "bash", *once]

    bench.run(bench.dogfish, "record", "-F", CC1_HZ, "-o", "cc1.dogfish", "--", *target)
    info = bench.info("cc1.dogfish")
    yield Figure(
        "10 kHz on cc1",
        f"{info['lost']:,} of {info['samples']:,} samples lost, {info['truncated']:,} truncated;"
        f" {info['stack_nodes'] / info['stacks']:.1f} nodes for each distinct stack",
        "none lost",
        info["lost"] == 0,
    )

    perf_record: Command = ["perf", "record", "-q", "-z", "--call-graph", "dwarf", "-F", CC1_HZ]
    bench.run(*perf_record, "-m", "64M", "-o", "cc1.data", "--", *target)
    statistics_text = bench.run("perf", "report", "-i", "cc1.data", "--stats").output
    perf_samples = int(re.findall(r"SAMPLE events: +(\d+)", statistics_text)[0])
    our_size = info["file_bytes"] / info["samples"]
    perf_size = (bench.scratch / "cc1.data").stat().st_size / perf_samples
    yield Figure(
        "its file, with names and machine code",
        f"{our_size:.1f} B a sample; perf {perf_size:.0f} B ({perf_samples:,} samples);"
        f" ratio {our_size / perf_size:.3f}",
        "under 1/10",
        our_size < perf_size / 10,
    )

    tree: Command = [bench.dogfish, "report", "cc1.dogfish", "--view", "tree"]
    ours = sorted((bench.run(*tree) for _ in range(5)), key=lambda outcome: outcome.seconds)[2]
    whole = bench.run(*tree, "--limit", 0, keeps_output=False)
    # Looking up inlined calls, as dogfish does, would take perf many minutes more.
    perf = bench.run("perf", "report", "-i", "cc1.data", "--children", "--stdio", "--no-inline", keeps_output=False)
    yield Figure(
        "its tree report",
        f"{ours.seconds:.2f} s ({whole.seconds:.2f} s with every row); perf {perf.seconds:.1f} s;"
        f" {perf.seconds / ours.seconds:.0f}x faster",
        "50x",
        perf.seconds >= 50 * ours.seconds,
    )
    yield Figure(
        "memory for that",
        f"{megabytes(ours.peak_bytes)}; perf {megabytes(perf.peak_bytes)};"
        f" ratio 1/{perf.peak_bytes / ours.peak_bytes:.0f}",
        "1/20",
        perf.peak_bytes >= 20 * ours.peak_bytes,
    )


@functools.cache
def large_recording(bench: Bench) -> str:
    bench.run(bench.tool("generate"), "large.dogfish", 10_000_000, 500_000)
    return "large.dogfish"


def large(bench: Bench) -> Iterator[Figure]:
    path = large_recording(bench)
    info = bench.info(path)
    opens = sorted((bench.run(bench.dogfish, "report", path) for _ in range(5)), key=lambda o: o.seconds)
    yield Figure(
        f"summary of {info['samples']:,} generated samples ({info['stacks']:,} stacks,"
        f" {info['stack_nodes']:,} nodes)",
        f"{opens[2].seconds:.2f} s, {megabytes(opens[2].peak_bytes)}",
        "1 s, 500 MB",
        opens[2].seconds <= 1 and opens[2].peak_bytes <= 500e6,
    )
    lines = bench.run(bench.tool("queries"), path).output.splitlines()[1:]
    times = sorted((float(line.split()[0]), line.split(" ", 1)[1]) for line in lines)
    yield Figure(
        f"each of {len(times)} queries on it",
        f"median {times[len(times) // 2][0]:.0f} ms; slowest "
        + ", ".join(f"`{what}` {ms:.0f} ms" for ms, what in reversed(times[-3:])),
        "100 ms",
        times[-1][0] <= 100,
    )


def resident_bytes(pid: int) -> int:
    return 1024 * int(re.findall(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def recorder_memory(bench: Bench) -> Iterator[Figure]:
    command = [bench.dogfish, "record", "-F", 20000, "-o", "long.dogfish", bench.tool("stolen_time"), 42]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(list(map(str, command)), cwd=bench.scratch, stdout=quiet, stderr=quiet) as recorder:
        time.sleep(10)
        early = resident_bytes(recorder.pid)
        time.sleep(30)
        late = resident_bytes(recorder.pid)
    growth = (late - early) / (30 * 20000)
    yield Figure(
        "recorder's heap at 20 kHz on a steady program",
        f"{megabytes(early)} after 10 s, {megabytes(late)} after 40 s",
        "flat (under 8 B a sample)",
        growth < 8,
    )


BENCHMARKS = [overhead, start_up, compiler, large, recorder_memory]
