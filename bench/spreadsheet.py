"""What reading counters at intervals costs the recorder and the file, and how fast they are reported."""

from typing import Iterator

from measure import Bench, Figure

SECONDS = 5
THREADS = 32
WORKERS = f"""
import threading, time
def work():
    end = time.monotonic() + {SECONDS}
    while time.monotonic() < end:
        time.sleep(0.001)
for _ in range({THREADS}):
    threading.Thread(target=work).start()
"""


def counters(bench: Bench) -> Iterator[Figure]:
    program = ["python3", "-c", WORKERS]
    record = [bench.dogfish, "record", "-o", "counters.dogfish"]
    plain = bench.run(*record, "-F", 100, "--", *program).cpu_seconds
    for interval in ("100ms", "1ms"):
        used = bench.run(*record, "--preset", "counters", "--interval", interval, "--", *program).cpu_seconds
        yield Figure(
            f"{THREADS} threads read every {interval} for {SECONDS} s",
            f"{used:.2f} s of CPU in all; with samples alone {plain:.2f} s",
        )
    query = ["--view", "counters", "--by", "interval,thread", "--format", "csv"]
    report = bench.run(bench.dogfish, "report", "counters.dogfish", *query)
    rows = report.output.count("\n") - 1
    size = (bench.scratch / "counters.dogfish").stat().st_size
    yield Figure(f"those {rows:,} rows", f"{size / rows:.0f} B each in the file; as CSV in {report.seconds:.2f} s")


BENCHMARKS = [counters]
