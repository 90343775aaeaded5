"""The viewer on ten million samples, in Chromium."""

import json
from pathlib import Path
from typing import Iterator

from measure import Bench, Figure, megabytes
from time_profile import large_recording


def viewer(bench: Bench) -> Iterator[Figure]:
    script = Path(__file__).with_suffix(".js")
    figures = json.loads(bench.run("node", script, bench.dogfish, large_recording(bench)).output)
    yield Figure(
        "viewer on ten million samples: from the command to the whole first page",
        f"{figures['paint_ms'] / 1000:.2f} s",
        "1.5 s",
        figures["paint_ms"] <= 1500,
    )
    steps = sorted((ms, name) for name, ms in figures["steps_ms"].items())
    slowest = [f"{name} {ms:.0f} ms" for rank, (ms, name) in enumerate(reversed(steps)) if rank < 3 or ms > 100]
    yield Figure(
        f"each of {len(steps)} interactions, from the input to the frame",
        f"median {steps[len(steps) // 2][0]:.0f} ms; slowest: {', '.join(slowest)}",
        "100 ms",
        steps[-1][0] <= 100,
    )
    yield Figure("the floor: a bare page that fetches and shows a screenful of rows", f"{figures['floor_ms']:.0f} ms")
    yield Figure("the tab's memory", megabytes(figures["tab_bytes"]), "200 MB", figures["tab_bytes"] < 200e6)


BENCHMARKS = [viewer]
