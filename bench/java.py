"""Java's hottest methods beside those of Java Flight Recorder, and what recording costs a JVM."""

import collections
import json
import shutil
import statistics
from pathlib import Path
from typing import Iterator

from measure import Bench, Figure, Skipped

SOURCE = Path(__file__).resolve().parents[1] / "tests" / "programs" / "Solver.java"
# The program exits with 7.
SOLVER = ["sh", "-c", 'java "$@" -cp . demo.Solver mixed 5000; test $? = 7', "sh"]
# The second and third give it the same knowledge of inlined methods.
RECORDER = ["-XX:StartFlightRecording=settings=profile,filename=solver.jfr"]
RECORDER += ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"]
JAVAC = ["java", "-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", ".", SOURCE]


def top_shares(counts: collections.Counter[str]) -> dict[str, float]:
    own = collections.Counter({name: count for name, count in counts.items() if name.startswith("demo.")})
    return {name: count / own.total() for name, count in own.most_common(3)}


def flight_recorder_shares(bench: Bench) -> dict[str, float]:
    bench.run(*SOLVER, *RECORDER)
    text = bench.run("jfr", "print", "--json", "--events", "jdk.ExecutionSample", "solver.jfr").output
    counts: collections.Counter[str] = collections.Counter()
    for event in json.loads(text)["recording"]["events"]:
        method = event["values"]["stackTrace"]["frames"][0]["method"]
        counts[f"{method['type']['name'].replace('/', '.')}.{method['name']}"] += 1
    return top_shares(counts)


def dogfish_shares(bench: Bench) -> dict[str, float]:
    bench.run(bench.dogfish, "record", "-o", "solver.dogfish", "--", *SOLVER)
    counts: collections.Counter[str] = collections.Counter()
    for line in bench.run(bench.dogfish, "export", "solver.dogfish", "--format", "folded").output.splitlines():
        stack, count = line.rsplit(" ", 1)
        counts[stack.split(";")[-1].split("(")[0]] += int(count)
    return top_shares(counts)


def java(bench: Bench) -> Iterator[Figure]:
    if not shutil.which("jfr"):
        raise Skipped("no JDK is installed")
    bench.run(*JAVAC)
    ours, theirs = dogfish_shares(bench), flight_recorder_shares(bench)
    shares = ", ".join(f"`{name}` {share:.0%} ({theirs.get(name, 0):.0%})" for name, share in ours.items())
    yield Figure("Java's top methods (by Flight Recorder)", shares, "the same three", set(ours) == set(theirs))

    recorded = [bench.dogfish, "record", "-o", "javac.dogfish", "--", *JAVAC]
    alone, under = [], []
    for _ in range(5):
        alone.append(bench.run(*JAVAC).cpu_seconds)
        bench.run(*recorded)
        under.append(bench.info("javac.dogfish")["cpu_ns"] / 1e9)
    ratio = statistics.median(under) / statistics.median(alone)
    yield Figure("CPU time of javac, recorded with the agent", f"{ratio - 1:+.0%}")


BENCHMARKS = [java]
