"""The slowdown that the ptrace engine's stops cause, beside the perf engine."""

from typing import Iterator

from measure import Bench, Command, Figure, interval
from time_profile import compiler_input

ENGINES = ["ptrace", "perf"]
MOST_SLOWDOWN = 10


def recorded(bench: Bench, engine: str, target: Command) -> Command:
    return [bench.dogfish, "record", "--engine", engine, "-o", f"{engine}.dogfish", "--", *target]


def describe(bench: Bench, what: str, slowdowns: dict[str, list[float]]) -> Figure:
    (ours, spread), (peer, _) = (interval(slowdowns[engine]) for engine in ENGINES)
    info = bench.info("ptrace.dogfish")
    return Figure(
        f"slowdown of {what}, ptrace engine",
        f"{ours:.1f} ± {spread:.1f}% at {info['sampled_stops'] / info['cpu_ns'] * 1e9:,.0f} stops a"
        f" CPU second; perf engine {peer:.1f}%",
        f"under {MOST_SLOWDOWN}%",
        ours < MOST_SLOWDOWN,
    )


def stopped_loop(bench: Bench) -> Iterator[Figure]:
    target: Command = [bench.tool("stolen_time"), 1]
    slowdowns: dict[str, list[float]] = {engine: [] for engine in ENGINES}
    for _ in range(10):
        plain = float(bench.run(*target).output)
        for engine in ENGINES:
            slowdowns[engine].append(float(bench.run(*recorded(bench, engine, target)).output) - plain)
    yield describe(bench, "a loop", slowdowns)


def stopped_programs(bench: Bench) -> Iterator[Figure]:
    targets: dict[str, Command] = {
        "cc1": compiler_input(bench),
        "dd, which makes only system calls": ["dd", "if=/dev/zero", "of=/dev/null", "count=3000000"],
    }
    for name, target in targets.items():
        slowdowns: dict[str, list[float]] = {engine: [] for engine in ENGINES}
        for _ in range(10):
            plain = bench.run(*target).seconds
            for engine in ENGINES:
                bench.run(*recorded(bench, engine, target))
                seconds = bench.info(f"{engine}.dogfish")["command_ns"] / 1e9
                slowdowns[engine].append(100 * (seconds / plain - 1))
        yield describe(bench, name, slowdowns)


BENCHMARKS = [stopped_loop, stopped_programs]
