"""What `dogfish stat` adds to a command, beside `perf stat`."""

import statistics
from typing import Iterator

from measure import Bench, Figure

PROCESSES = 1000


def stat(bench: Bench) -> Iterator[Figure]:
    forks = ["sh", "-c", f"for i in $(seq {PROCESSES}); do /bin/true; done"]
    for what, command in (("true", ["true"]), (f"{PROCESSES:,} short processes", forks)):
        prefixes = ([], [bench.dogfish, "stat", "--"], ["perf", "stat", "--"])
        rounds = [[bench.run(*prefix, *command).seconds for prefix in prefixes] for _ in range(9)]
        alone, ours, perf = (1000 * statistics.median(times) for times in zip(*rounds))
        yield Figure(f"stat on {what}", f"{ours:.1f} ms; alone {alone:.1f}; perf stat {perf:.1f}")


BENCHMARKS = [stat]
