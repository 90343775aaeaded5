"""Reading a callgrind file beside callgrind_annotate, and what --simulate adds to Valgrind's own time."""

import shutil
from typing import Iterator

from measure import Bench, Figure, Skipped

WORK = ["/usr/bin/python3", "-c", "import json, decimal; json.dumps([{'n': n} for n in range(20000)])"]
MODEL = ["--cache-sim=yes", "--branch-sim=yes", "--simulate-hwpref=yes", "--dump-instr=yes"]


def callgrind(bench: Bench) -> Iterator[Figure]:
    if not shutil.which("valgrind"):
        raise Skipped("Valgrind is not installed")
    alone = bench.run("valgrind", "--tool=callgrind", *MODEL, "--callgrind-out-file=python.out", *WORK)
    recorded = bench.run(bench.dogfish, "record", "--simulate", "-o", "simulated.dogfish", "--", *WORK)
    yield Figure("record --simulate of python3", f"{recorded.seconds:.1f} s; Valgrind alone {alone.seconds:.1f} s")
    ours = bench.run(bench.dogfish, "report", "python.out", "--view", "heavy")
    theirs = bench.run("callgrind_annotate", "--auto=no", "python.out")
    yield Figure("report of its callgrind file", f"{ours.seconds:.2f} s; callgrind_annotate {theirs.seconds:.2f} s")


BENCHMARKS = [callgrind]
