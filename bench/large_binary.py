"""How long a recorder holds up a very large program before it starts, and the user after it ends."""

import os
import select
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Iterator

from measure import Bench, Command, Figure, Skipped, megabytes
from time_profile import STB_IMAGE

ROUNDS = 5
MOST_DELAY_S = 0.5
MOST_LINGERING_S = 2


def find_descendant(pid: int, program: Path) -> int:
    """`pid` itself or its child, whichever runs `program`."""
    family = [pid]
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        family += map(int, children.read_text().split())
    return next(member for member in family if Path(f"/proc/{member}/exe").resolve() == program)


def time_ends(bench: Bench, recorder: Command, clang: Path) -> tuple[float, float]:
    """The seconds until clang has told its version, and those from its exit to the recorder's."""
    start = time.perf_counter()
    command = [*recorder, clang, "-v", "-w", "-O2", "-c", "large.c", "-o", os.devnull]
    with bench.start(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        next(line for line in process.stderr if b"clang version" in line)
        started = time.perf_counter()
        watch = os.pidfd_open(find_descendant(process.pid, clang))
        select.select([watch], [], [])
        ended = time.perf_counter()
        os.close(watch)
        errors = process.communicate()[1]
    if process.returncode:
        raise RuntimeError(f"{command!r} failed:\n{errors.decode()}")
    return started - start, time.perf_counter() - ended


def large_binary(bench: Bench) -> Iterator[Figure]:
    if not (found := shutil.which("clang")):
        raise Skipped("needs clang")
    clang = Path(found).resolve()
    (bench.scratch / "large.c").write_text(STB_IMAGE)
    files = [clang, *(Path(word) for word in bench.run("ldd", clang).output.split() if word.startswith("/"))]
    bare_s = statistics.median(time_ends(bench, [], clang)[0] for _ in range(ROUNDS))
    yield Figure(
        f"clang alone, with {megabytes(sum(file.stat().st_size for file in files))} of code and libraries",
        f"first output after {bare_s:.2f} s",
    )
    recorders: dict[str, Command] = {
        f"`--preset {preset}`": [bench.dogfish, "--preset", preset, "-o", "clang.dogfish", "--"]
        for preset in ("time", "system", "malloc")
    }
    recorders["perf record, which names nothing yet"] = ["perf", "record", "--call-graph", "dwarf", "-F", 1000, "--"]
    for name, recorder in recorders.items():
        start_s, end_s = map(statistics.median, zip(*(time_ends(bench, recorder, clang) for _ in range(ROUNDS))))
        yield Figure(
            f"clang under {name}",
            f"first output {start_s - bare_s:.2f} s later; done {end_s:.2f} s after its exit",
            f"{MOST_DELAY_S} s and {MOST_LINGERING_S} s" if recorder[0] == bench.dogfish else "",
            start_s - bare_s < MOST_DELAY_S and end_s < MOST_LINGERING_S,
        )


BENCHMARKS = [large_binary]
