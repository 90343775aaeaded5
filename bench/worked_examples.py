"""What each step of the worked examples gains."""

import statistics
from typing import Iterator

from measure import Bench, Figure, Outcome, Skipped

ROUNDS = 5


def compare(bench: Bench, stages: dict[str, str]) -> Iterator[Figure]:
    """Runs the command of each stage in interleaved rounds, and gives medians beside the first's."""
    commands = {}
    for name, command in stages.items():
        program, *arguments = command.split()
        commands[name] = [bench.build / "examples" / program, *arguments]
        if not commands[name][0].exists():
            raise Skipped(f"{program} was not built, for want of its compiler")
    runs: dict[str, list[Outcome]] = {name: [] for name in stages}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            runs[name].append(bench.run(*command))
    answers = {run.output for outcomes in runs.values() for run in outcomes}
    if len(answers) != 1:
        raise RuntimeError(f"the stages disagree: {answers}")

    medians: list[float] = []
    for name, outcomes in runs.items():
        seconds = [run.seconds for run in outcomes]
        medians.append(statistics.median(seconds))
        cpu_seconds = statistics.median(run.cpu_seconds for run in outcomes)
        measured = f"{medians[-1]:.3f} s ({min(seconds):.3f} to {max(seconds):.3f}), {cpu_seconds:.2f} s of CPU"
        if len(medians) > 1:
            measured += f"; {change(medians[-2], medians[-1])}"
        if len(medians) > 2:
            measured += f", and {change(medians[0], medians[-1])} than the first"
        yield Figure(name, measured)


def change(before_s: float, after_s: float) -> str:
    return f"{before_s / after_s:.1f}x faster" if after_s <= before_s else f"{after_s / before_s:.1f}x slower"


def example_search(bench: Bench) -> Iterator[Figure]:
    names = ["serial", "inner threads", "outer threads", "unrolled", "buffer", "hoisted buffer", "vectorised"]
    return compare(bench, {f"search {n}, {name}": f"search-{n}" for n, name in enumerate(names, 1)})


def example_scene(bench: Bench) -> Iterator[Figure]:
    return compare(bench, {"scene, scattered": "scene-1", "scene, contiguous": "scene-2"})


def example_matrix(bench: Bench) -> Iterator[Figure]:
    yield from compare(bench, {f"matrix in C, by {way}": f"matrix-c {way}" for way in ("columns", "rows")})
    yield from compare(bench, {f"matrix in Fortran, by {way}": f"matrix-fortran {way}" for way in ("rows", "columns")})


BENCHMARKS = [example_search, example_scene, example_matrix]
