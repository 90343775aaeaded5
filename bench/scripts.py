"""Node.js beside its own profiler, and what the options of Node.js and Python cost."""

import json
import shutil
from collections import Counter
from pathlib import Path
from typing import Iterator

from measure import Bench, Figure, Skipped

PROGRAM = Path(__file__).with_suffix(".js")
PYTHON = Path(__file__).resolve().parents[1] / "toolchains" / "python" / "bin" / "python3"
CALLS = "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\nfib(32)"
LOOP = "def spin():\n    for i in range(10**7): i %= 7\nspin()"
RUNS = 5
TOP = 4


def shares(weights: Counter[str]) -> dict[str, float]:
    top = weights.most_common(TOP)
    return {name: 100 * weight / sum(weight for _, weight in top) for name, weight in top}


def node_agreement(bench: Bench) -> Iterator[Figure]:
    if not shutil.which("node"):
        raise Skipped("node is not installed")
    # The project's package.json would make a module of it.
    program = shutil.copy(PROGRAM, bench.scratch)
    bench.run("node", "--cpu-prof", "--cpu-prof-name", "own.cpuprofile", program)
    nodes = json.loads((bench.scratch / "own.cpuprofile").read_text())["nodes"]
    theirs: Counter[str] = Counter()
    for node in nodes:
        if node["callFrame"]["url"].endswith(PROGRAM.name):
            theirs[node["callFrame"]["functionName"]] += node["hitCount"]
    bench.run(bench.dogfish, "record", "-o", "node.dogfish", "--", "node", program)
    report = [bench.dogfish, "report", "node.dogfish", "--view", "heavy", "--charge-interpreter"]
    rows = json.loads(bench.run(*report, "--format", "json", "--limit", 0).output)["rows"]
    ours = shares(Counter({row["name"]: row["self"] for row in rows if row["file"] == program}))
    peer = shares(theirs)
    measured = ", ".join(f"{name} {share:.0f}% ({peer.get(name, 0):.0f}%)" for name, share in ours.items())
    yield Figure("top functions of Node.js (and by --cpu-prof)", measured, "the same four", set(ours) == set(peer))


def script_options(bench: Bench) -> Iterator[Figure]:
    if not shutil.which("node") or not PYTHON.exists():
        raise Skipped("it needs node, and the Python of scripts/setup")
    commands: dict[str, list[str | Path]] = {
        "Node.js, an empty script": ["node", "-e", "0"],
        "Node.js, at work": ["node", shutil.copy(PROGRAM, bench.scratch)],
        "Python, only calls": [PYTHON, "-c", CALLS],
        "Python, a loop": [PYTHON, "-c", LOOP],
    }

    def cpu_ms(command: list[str | Path], *flags: str) -> float:
        bench.run(bench.dogfish, "record", "-F", 100, *flags, "-o", "options.dogfish", "--", *command)
        return float(bench.info("options.dogfish")["cpu_ns"]) / 1e6

    for name, command in commands.items():
        pairs = [(cpu_ms(command), cpu_ms(command, "--no-runtime-options")) for _ in range(RUNS)]
        with_ms, without_ms = map(min, zip(*pairs))
        yield Figure(f"CPU time with the options: {name}", f"{with_ms:.0f} ms; without, {without_ms:.0f} ms")


BENCHMARKS = [node_agreement, script_options]
