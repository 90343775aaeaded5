"""What advice adds to a report."""

import statistics
from pathlib import Path
from typing import Iterator

from measure import Bench, Figure
from time_profile import compiler_input, large_recording

GOAL_MS = 100


def advice(bench: Bench) -> Iterator[Figure]:
    # Advice looks only at the user's own code, and so not at an installed cc1 or python3.
    installed, *arguments = compiler_input(bench)
    (bench.scratch / "cc1").write_bytes(Path(installed).read_bytes())
    (bench.scratch / "cc1").chmod(0o755)
    bench.run(bench.dogfish, "record", "-F", 10000, "-o", "cc1.dogfish", "--", "./cc1", *arguments)
    bench.run(bench.dogfish, "record", "--preset", "malloc", "-o", "heap.dogfish", "--", "./cc1", *arguments)
    trace = [bench.dogfish, "record", "--preset", "system", "-o", "trace.dogfish", "--"]
    bench.run(*trace, bench.tool("calls"), 20, 3_000_000)
    for what, path in [
        ("a time profile of cc1", "cc1.dogfish"),
        ("its malloc trace", "heap.dogfish"),
        ("10 million generated samples", large_recording(bench)),
        ("a trace of 3 million system calls", "trace.dogfish"),
    ]:
        ms = statistics.median(float(bench.run(bench.tool("advice"), path).output) for _ in range(3))
        yield Figure(f"all rules on {what}", f"{ms:.0f} ms", f"{GOAL_MS} ms", ms <= GOAL_MS)


BENCHMARKS = [advice]
