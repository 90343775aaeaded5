"""Call counts beside callgrind's, on dogfish itself making a report: coverage, error and cost."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import Iterator

from measure import Bench, Command, Figure, Skipped, interval


def read_callgrind(path: Path, program: Path) -> Counter[str]:
    """The calls into each function of `program`, from a file with uncompressed names."""
    calls: Counter[str] = Counter()
    own, place = "", {}
    for line in path.read_text().splitlines():
        key, _, value = line.partition("=")
        if key == "ob":
            own = value
        elif key in ("cob", "cfn"):
            place[key] = value
        elif key == "calls":
            if place.pop("cob", own) == str(program):
                calls[place["cfn"]] += int(value.split()[0])
    # Cold parts are jumped to, and stubs have no name.
    merged: Counter[str] = Counter()
    for name, count in calls.items():
        if ".cold" not in name and not name.startswith("0x"):
            merged[re.sub(r"\.(isra|constprop)\.\d+", "", name)] += count
    # A function and its outlined part are one, whose calls are those of the busier.
    whole: Counter[str] = Counter()
    for name, count in merged.items():
        base = re.sub(r"\.part\.\d+", "", name)
        whole[base] = max(whole[base], count)
    return whole


def compare(bench: Bench, title: str, command: Command) -> Iterator[Figure]:
    record: Command = [bench.dogfish, "record", "-o", "counts.dogfish"]
    callgrind = ["valgrind", "--tool=callgrind", "--separate-recs=1", "--compress-strings=no"]
    bench.run(*callgrind, "--callgrind-out-file=callgrind.out", *command, keeps_output=False)
    theirs = read_callgrind(bench.scratch / "callgrind.out", Path(str(command[0])).resolve())

    def cpu_ns(*flags: str) -> int:
        bench.run(*record, *flags, "--", *command, keeps_output=False)
        return int(bench.info("counts.dogfish")["cpu_ns"])

    costs: dict[str, list[float]] = {"--callers": [], "": []}
    for _ in range(8):
        plain = cpu_ns()
        for flag, ratios in costs.items():
            ratios.append(cpu_ns("--preset", "calls", *flag.split()) / plain - 1)
    report = bench.run(bench.dogfish, "report", "counts.dogfish", "--view", "calls", "--format", "json")
    ours: Counter[str] = Counter()
    for row in json.loads(report.output)["rows"]:
        if row["calls"] is not None:
            ours[row["name"]] += row["calls"]

    covered = sum(count for name, count in theirs.items() if name in ours)
    share = covered / theirs.total()
    error = sum(abs(count - theirs[name]) for name, count in ours.items()) / covered
    yield Figure(f"{title}: counted, of {theirs.total():,} calls", f"{share:.2%}", "95%", share >= 0.95)
    yield Figure(f"{title}: differences from callgrind", f"{error:.4%}", "0.1%", error <= 0.001)
    for flag, ratios in costs.items():
        mean, spread = interval(ratios)
        what = f"{title}: CPU time beyond a time profile's {flag}".strip()
        yield Figure(what, f"{mean:.0%} ± {spread:.0%}", "" if flag else "25%", mean <= 0.25)


def call_counts(bench: Bench) -> Iterator[Figure]:
    if not shutil.which("valgrind"):
        raise Skipped("needs valgrind")
    bench.run(bench.tool("generate"), "subject.dogfish", 200_000, 20_000)
    report: Command = [bench.dogfish, "report", "subject.dogfish"]
    yield from compare(bench, "a tree as JSON", [*report, "--view", "tree", "--format", "json"])
    yield from compare(bench, "folded stacks", [bench.dogfish, "export", "subject.dogfish", "--format", "folded"])


BENCHMARKS = [call_counts]
