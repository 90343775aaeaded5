"""The exports that a browser opens: their size, the time to write them, and the time to open them."""

import statistics
from pathlib import Path
from typing import Iterator

from measure import Bench, Figure, megabytes
from time_profile import compiler_input, large_recording

ROUNDS = 3


def pages(bench: Bench) -> Iterator[Figure]:
    bench.run(bench.dogfish, "record", "-o", "compiler.dogfish", "--", *compiler_input(bench))
    for title, recording in (("cc1", "compiler.dogfish"), ("ten million samples", large_recording(bench))):
        for suffix in ("html", "svg"):
            path = bench.scratch / f"page.{suffix}"
            export = (bench.dogfish, "export", recording, "--format", suffix, "-o", path)
            seconds = statistics.median(bench.run(*export).seconds for _ in range(ROUNDS))
            open_ms = float(bench.run("node", Path(__file__).with_suffix(".js"), path).output)
            yield Figure(
                f"{suffix} of {title}",
                f"{megabytes(path.stat().st_size)}, written in {seconds:.2f} s, opens in {open_ms / 1000:.2f} s",
            )


BENCHMARKS = [pages]
