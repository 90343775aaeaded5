"""The slowdown that the ptrace engine's stops cause. Runs are short and in pairs, as the machine's speed drifts."""

import math
import statistics
import time
from typing import Callable, Iterator

from measure import Bench, Command, Figure
from time_profile import compiler_input

MOST_SLOWDOWN = 10
FEWEST_PAIRS = 9


def record(bench: Bench, target: Command, engine: str = "ptrace", preset: str = "time") -> str:
    flags = ["--engine", engine, "--preset", preset, "-o", f"{engine}.dogfish"]
    return bench.run(bench.dogfish, "record", *flags, "--", *target).output


def repeat(pair: Callable[[], float], seconds: float) -> list[float]:
    end = time.monotonic() + seconds
    slowdowns: list[float] = []
    while len(slowdowns) < FEWEST_PAIRS or time.monotonic() < end:
        slowdowns.append(pair())
    return sorted(slowdowns)


def describe(bench: Bench, what: str, slowdowns: list[float], peer: str = "") -> Figure:
    """The median, with its 95% interval from the ranks."""
    median, count = statistics.median(slowdowns), len(slowdowns)
    rank = max(0, round(count / 2 - 0.98 * math.sqrt(count)) - 1)
    info = bench.info("ptrace.dogfish")
    return Figure(
        f"slowdown of {what}, ptrace engine",
        f"{median:.1f}% ({slowdowns[rank]:.1f} to {slowdowns[-1 - rank]:.1f}, {count} pairs) at"
        f" {info['sampled_stops'] / info['cpu_ns'] * 1e9:,.0f} stops a CPU second{peer}",
        f"under {MOST_SLOWDOWN}%",
        median < MOST_SLOWDOWN,
    )


def stopped_loop(bench: Bench) -> Iterator[Figure]:
    target: Command = [bench.tool("stolen_time"), 0.2]

    def pairs(engine: str) -> list[float]:
        return repeat(lambda: float(record(bench, target, engine)) - float(bench.run(*target).output), 4)

    yield describe(bench, "a loop", pairs("ptrace"), f"; perf engine {statistics.median(pairs('perf')):.1f}%")


def stopped_programs(bench: Bench) -> Iterator[Figure]:
    def slowdown(target: Command, preset: str = "time", engine: str = "ptrace") -> float:
        plain = bench.run(*target).seconds
        record(bench, target, engine, preset)
        return 100 * (float(bench.info(f"{engine}.dogfish")["command_ns"]) / 1e9 / plain - 1)

    def wall_trace(megabytes: int) -> Figure:
        pipeline = ["sh", "-c", f"tar -cf - -C /usr include | head -c {megabytes}000000 | gzip -1 | wc -c"]
        peer = statistics.median(repeat(lambda: slowdown(pipeline, engine="perf"), 8))
        slowdowns = repeat(lambda: slowdown(pipeline, "wall"), 12)
        what = f"a wall trace of tar, gzip and wc on {megabytes} MB"
        return describe(bench, what, slowdowns, f"; a time profile by the perf engine {peer:.1f}%")

    cc1 = [*compiler_input(bench), "-O0"]
    dd = ["dd", "if=/dev/zero", "of=/dev/null", "count=600000"]
    yield describe(bench, "cc1", repeat(lambda: slowdown(cc1), 20))
    yield describe(bench, "dd, which makes only system calls", repeat(lambda: slowdown(dd), 12))
    yield from map(wall_trace, (12, 60))


BENCHMARKS = [stopped_loop, stopped_programs]
