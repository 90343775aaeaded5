"""Counting calls beside the tools that need a rebuild or trace every call: gprof and uftrace."""

import json
import re
import shutil
import statistics
from dataclasses import dataclass
from typing import Iterator

from measure import Bench, Command, Figure, Skipped, interval

ROUNDS = 6
IMAGES = 12
# Real code with many small functions: stb's JPEG and PNG coders.
CODEC = """
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <time.h>
enum { SIDE = 384 };
static unsigned char pixels[SIDE * SIDE * 3], file[1 << 21];
static int size;
static void keep(void *unused, void *data, int count) { memcpy(file + size, data, count); size += count; }
static void load(void) { int x, y, n; free(stbi_load_from_memory(file, size, &x, &y, &n, 3)); size = 0; }
int main(int count, char **arguments) {
    for (unsigned i = 0; i < sizeof pixels; i++) pixels[i] = i / 7 + (i * i >> 13) % 9;
    for (int round = atoi(arguments[1]); round--;) {
        stbi_write_jpg_to_func(keep, 0, SIDE, SIDE, 3, pixels, 90); load();
        stbi_write_png_to_func(keep, 0, SIDE, SIDE, 3, pixels, 0); load();
    }
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    printf("%f", used.tv_sec + used.tv_nsec / 1e9);
}
"""


@dataclass(frozen=True)
class Way:
    name: str
    command: Command
    saved: str  # the file or folder that it writes
    report: Command
    # A row of the report, whose group is a number of calls. Ours is JSON.
    row: str = ""


def list_ways(bench: Bench) -> list[Way]:
    def ours(*flags: str) -> Way:
        command: Command = [bench.dogfish, "record", "--preset", "calls", *flags, "-o", "codec.dogfish", "--", "./codec"]
        report: Command = [bench.dogfish, "report", "codec.dogfish", "--view", "calls", "--format", "json"]
        return Way(" ".join(["dogfish", *flags]), command, "codec.dogfish", report)

    def uftrace(name: str, *words: str) -> Way:
        command = ["uftrace", "record", "--no-libcall", "--no-event", "-d", "traced", *words]
        return Way(name, command, "traced", ["uftrace", "report", "-d", "traced", "-f", "call"], r"^ *(\d+) ")

    gprof_row = r"^(?: *\d+\.\d+){3} +(\d+) "
    return [
        ours(),
        ours("--exact"),
        ours("--callers"),
        Way("gprof, rebuilt with -pg", ["./codec-pg"], "gmon.out", ["gprof", "-b", "-p", "codec-pg"], gprof_row),
        uftrace("uftrace -P .", "-P", ".", "./codec"),
        uftrace("uftrace, rebuilt with -pg", "./codec-pg"),
    ]


def run(bench: Bench, command: Command) -> tuple[float, float]:
    """The CPU seconds of the program's own thread, and those of all else."""
    outcome = bench.run(*command, IMAGES)
    return float(outcome.output), outcome.cpu_seconds - float(outcome.output)


def describe(bench: Bench, way: Way) -> Figure:
    rounds = [(run(bench, ["./codec"])[0], *run(bench, way.command)) for _ in range(ROUNDS)]
    share, spread = interval([target / plain - 1 for plain, target, _ in rounds])
    report = bench.run(*way.report)
    counts = (
        map(int, re.findall(way.row, report.output, re.MULTILINE))
        if way.row
        else (row["calls"] or 0 for row in json.loads(report.output)["rows"])
    )
    saved = bench.scratch / way.saved
    size = sum(path.stat().st_size for path in (saved.iterdir() if saved.is_dir() else [saved]))
    return Figure(
        f"{way.name}: {sum(counts):,} calls in {statistics.mean(plain for plain, _, _ in rounds):.2f} s",
        f"adds {share:.0%} ± {spread:.0%} to the program, and"
        f" {statistics.mean(recorder for _, _, recorder in rounds):.2f} s of CPU beside it;"
        f" {size / 1e6:,.2f} MB, reported in {report.seconds:.2f} s",
    )


def call_peers(bench: Bench) -> Iterator[Figure]:
    for peer in ("gprof", "uftrace"):
        if not shutil.which(peer):
            raise Skipped(f"needs {peer}")
    (bench.scratch / "codec.c").write_text(CODEC)
    for program, flags in {"codec": [], "codec-pg": ["-pg"]}.items():
        bench.run("gcc", "-O2", "-g", *flags, "codec.c", "-o", program, "-lm")
    for way in list_ways(bench):
        yield describe(bench, way)


BENCHMARKS = [call_peers]
