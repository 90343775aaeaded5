"""The system trace beside perf's tracing with DWARF stacks: cost, loss and file size. And beside strace."""

import os
import re
import shutil
import statistics
from typing import Iterator

from measure import Bench, Command, Figure, Skipped, interval

DEPTH = 20
CALLS = 1_000_000
PERF_CALLS = 100_000  # at 8 KiB each, a million would mostly time the disk
PERF_BURST = 6_000  # fits its buffer
STOPPED_CALLS = 30_000


def system_calls(bench: Bench) -> Iterator[Figure]:
    if os.geteuid() != 0:
        raise Skipped("needs root")
    # perf finds tracepoints through tracefs, which is mounted here for it alone.
    with_tracefs = ["unshare", "--mount", "sh", "-c", 'mount -t tracefs none /sys/kernel/tracing; exec "$@"', "sh"]
    events = ["-e", "raw_syscalls:sys_enter/call-graph=dwarf/", "-e", "raw_syscalls:sys_exit"]
    perf: Command = [*with_tracefs, "perf", "record", "-q", *events, "-m", "64M", "-o", "calls.data", "--"]
    ours: Command = [bench.dogfish, "record", "--preset", "system", "-o", "calls.dogfish", "--"]

    def ns_a_call(recorder: Command, count: int) -> float:
        return float(bench.run(*recorder, bench.tool("calls"), DEPTH, count).output)

    # What perf loses costs it nothing, so it is also timed on a burst that it can keep.
    our_costs, lost = [], 0
    perf_costs: dict[int, list[float]] = {PERF_CALLS: [], PERF_BURST: []}
    perf_losses: dict[int, list[float]] = {count: [] for count in perf_costs}
    for _ in range(6):
        plain = ns_a_call([], CALLS)
        for count, costs in perf_costs.items():
            costs.append(ns_a_call(perf, count) - plain)
            stats = bench.run("perf", "report", "-i", "calls.data", "--stats").output
            perf_losses[count].append(max(0, 1 - int(re.findall(r"SAMPLE events: +(\d+)", stats)[0]) / (2 * count)))
        our_costs.append(ns_a_call(ours, CALLS) - plain)
        info = bench.info("calls.dogfish")
        lost += info["lost"] + info["truncated"]
    for count, costs in perf_costs.items():
        ratio, spread = interval([a / b for a, b in zip(our_costs, costs)])
        yield Figure(
            f"added to a system call at depth {DEPTH}; perf over {count:,} calls",
            f"{statistics.mean(our_costs) / 1000:.2f} µs; perf {statistics.mean(costs) / 1000:.1f} µs,"
            f" losing {statistics.mean(perf_losses[count]):.0%}; ratio {ratio:.2f} ± {spread:.2f}",
            "1/3",
            ratio <= 1 / 3,
        )
    yield Figure(f"lost or truncated, in 6 runs of {CALLS:,} calls", f"{lost:,}", "none", lost == 0)

    # One call over and over is the easiest to compress, so this is of a real program.
    bench.run(*ours, "sh", "-c", "find /usr/include /usr/share -type f -size -32k -exec cat {} + >/dev/null")
    for what, facts in (("that loop", info), ("`find` and `cat`", bench.info("calls.dogfish"))):
        size = facts["file_bytes"] / facts["samples"]
        yield Figure(f"file of {what}, {facts['samples']:,} events", f"{size:.1f} B an event", "16 B", size <= 16)


def beside_strace(bench: Bench, engine: str, count: int) -> dict[str, float]:
    """The µs that each adds to a call."""
    if not shutil.which("strace"):
        raise Skipped("needs strace")
    ours: Command = [bench.dogfish, "record", "--engine", engine, "--preset", "system", "-o", "calls.dogfish", "--"]
    strace = ["strace", "-f", "-o", os.devnull]
    recorders: dict[str, tuple[Command, int]] = {
        "dogfish": (ours, count),
        "strace -c": ([*strace, "-c"], STOPPED_CALLS),
        "strace": (strace, STOPPED_CALLS),
        "strace -k": ([*strace, "-k"], STOPPED_CALLS // 10),
    }
    costs: dict[str, list[float]] = {name: [] for name in recorders}
    for _ in range(5):
        plain = float(bench.run(bench.tool("calls"), DEPTH, CALLS).output)
        for name, (recorder, calls) in recorders.items():
            costs[name].append(float(bench.run(*recorder, bench.tool("calls"), DEPTH, calls).output) - plain)
    return {name: statistics.mean(values) / 1000 for name, values in costs.items()}


def describe_costs(engine: str, costs: dict[str, float], rival: str) -> Figure:
    return Figure(
        f"added to a system call at depth {DEPTH} by the {engine} engine; only `-k` takes stacks too",
        "; ".join(f"{name} {cost:,.1f} µs" for name, cost in costs.items()),
        f"below `{rival}`",
        costs["dogfish"] < costs[rival],
    )


def strace_calls(bench: Bench) -> Iterator[Figure]:
    if os.geteuid() != 0:
        raise Skipped("needs root")
    yield describe_costs("bpf", beside_strace(bench, "bpf", CALLS), "strace -c")


def stopped_calls(bench: Bench) -> Iterator[Figure]:
    yield describe_costs("ptrace", beside_strace(bench, "ptrace", STOPPED_CALLS), "strace -k")


BENCHMARKS = [system_calls, strace_calls, stopped_calls]
