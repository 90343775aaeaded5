"""What a zone costs beside the two reads of the clock that it cannot do without."""

import json
import statistics
from typing import Iterator

from measure import Bench, Figure, interval

ZONES = 20_000_000


def zones(bench: Bench) -> Iterator[Figure]:
    program = [bench.tool("zones"), ZONES]
    idle, busy, floor, missing = [], [], [], 0
    for _ in range(6):
        idle.append(float(bench.run(*program).output.split()[0]))
        zone_ns, floor_ns = bench.run(bench.dogfish, "record", "-o", "zones.dogfish", "--", *program).output.split()
        busy.append(float(zone_ns))
        floor.append(float(floor_ns))
        report = bench.run(bench.dogfish, "report", "zones.dogfish", "--view", "zones", "--format", "json")
        missing += ZONES - json.loads(report.output)["rows"][0]["count"]
    ratio, spread = interval([a / b for a, b in zip(busy, floor)])
    yield Figure(
        f"a zone, over {ZONES:,}",
        f"{statistics.mean(busy):.1f} ns; two reads {statistics.mean(floor):.1f}; ratio {ratio:.2f} ± {spread:.2f}",
        "1.5",
        ratio <= 1.5,
    )
    yield Figure("lost, in 6 such runs", f"{missing:,}", "none", missing == 0)
    yield Figure("a zone when not recording", f"{statistics.mean(idle):.1f} ns", "about 1 ns", statistics.mean(idle) < 1.5)
    size = (bench.scratch / "zones.dogfish").stat().st_size / ZONES
    yield Figure("file, for each of those", f"{size:.2f} B", "4 B", size <= 4)
    yield Figure("their report", f"{report.seconds:.1f} s and {report.peak_bytes / 1e9:.1f} GB")


BENCHMARKS = [zones]
