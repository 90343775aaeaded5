"""Call counts beside callgrind's, on real programs: coverage, error and cost."""

import json
import re
import shutil
import statistics
from collections import Counter
from pathlib import Path
from typing import Iterator

from measure import Bench, Command, Figure, Skipped, interval

ROUNDS = 6
WAYS = {"time": "", "default": "--preset calls", "exact": "--preset calls --exact", "callers": "--preset calls --callers"}
SAME_HASHES = ["env", "PYTHONHASHSEED=0"]
ASSEMBLY = """
f{n}: .cfi_startproc
    push %rbx; .cfi_def_cfa_offset 16
    mov {n}(%rdi,%rsi,8), %rbx; lea f{n}(%rip), %rax; test %rbx, %rbx; je .L{n}
    vaddps %ymm1, %ymm2, %ymm3; imul ${n}, %rbx, %rdi; call f0
.L{n}: pop %rbx; ret; .cfi_endproc
"""
PYTHON_WORK = """
import collections, json, re, sys
words=[("w%d"%(i*7919%5003)) for i in range(20000)]
for r in range(int(sys.argv[1])):
    text=" ".join(words); c=collections.Counter(re.findall(r"\\w+", text))
    d=json.loads(json.dumps([{"k":k,"n":n,"f":n/3} for k,n in c.items()]))
    d.sort(key=lambda x:(x["n"],x["k"])); s=sum(len(x["k"])*x["f"] for x in d)
print(s)
"""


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
            merged[re.sub(r"\.(isra|constprop|lto_priv)\.\d+", "", name)] += count
    # A function and its outlined part are one, whose calls are those of the busier.
    whole: Counter[str] = Counter()
    for name, count in merged.items():
        base = re.sub(r"\.part\.\d+", "", name)
        whole[base] = max(whole[base], count)
    return whole


def read_ours(bench: Bench, recording: str) -> tuple[Counter[str], Counter[str]]:
    """The counts in a recording, and their margins."""
    report = bench.run(bench.dogfish, "report", recording, "--view", "calls", "--format", "json", "--limit", 0)
    calls: Counter[str] = Counter()
    margins: Counter[str] = Counter()
    for row in json.loads(report.output)["rows"]:
        if row["calls"] is not None:
            calls[row["name"]] += row["calls"]
            margins[row["name"]] += row["calls_margin"]
    return calls, margins


def record(bench: Bench, recording: str, flags: str, command: Command) -> Command:
    return [*SAME_HASHES, bench.dogfish, "record", "-o", recording, *flags.split(), "--", *command]


def compare_exact(bench: Bench, title: str, command: Command) -> Iterator[Figure]:
    callgrind = ["valgrind", "--tool=callgrind", "--separate-recs=1", "--compress-strings=no"]
    bench.run(*SAME_HASHES, *callgrind, "--callgrind-out-file=callgrind.out", *command, keeps_output=False)
    theirs = read_callgrind(bench.scratch / "callgrind.out", Path(str(command[0])).resolve())
    bench.run(*record(bench, "exact.dogfish", WAYS["exact"], command), keeps_output=False)
    ours, _ = read_ours(bench, "exact.dogfish")
    covered = sum(count for name, count in theirs.items() if name in ours)
    share = covered / theirs.total()
    errors = Counter({name: abs(count - theirs[name]) for name, count in ours.items()})
    error = errors.total() / covered
    worst = ", ".join(f"{name} {ours[name] - theirs[name]:+,}" for name, count in errors.most_common(5) if count)
    yield Figure(f"{title}: counted, of {theirs.total():,} calls", f"{share:.2%}", "95%", share >= 0.95)
    yield Figure(f"{title}: --exact against callgrind ({worst})", f"{error:.4%}", "0.1%", error <= 0.001)


def compare_estimates(bench: Bench, title: str, command: Command, ways: list[str]) -> Iterator[Figure]:
    """Against --exact, as callgrind would take minutes."""
    cpu_ns: dict[str, list[int]] = {way: [] for way in ways}
    near: list[int] = []
    within: list[bool] = []
    for _ in range(ROUNDS):
        bench.run_by_turns([record(bench, f"{way}.dogfish", WAYS[way], command) for way in ways])
        for way, times in cpu_ns.items():
            times.append(bench.info(f"{way}.dogfish")["cpu_ns"])
        truths, _ = read_ours(bench, "exact.dogfish")
        estimates, margins = read_ours(bench, "default.dogfish")
        near.append(sum(abs(estimates[name] - count) <= count / 10 for name, count in truths.most_common(50)))
        within += [abs(estimates[name] - truths[name]) <= margin for name, margin in margins.items() if margin]
    title += f", {statistics.mean(cpu_ns['time']) / 1e9:.1f} s"
    plain_ns, counted_ns = map(float, bench.run(bench.tool("bare_count")).output.split())
    floor = (counted_ns - plain_ns) * truths.total() / statistics.mean(cpu_ns["time"])
    yield Figure(f"{title}: {truths.total():,} bare counts of {counted_ns - plain_ns:.2f} ns would add", f"{floor:.1%}")
    mean = statistics.mean(near)
    yield Figure(f"{title}: of the top 50, within 10%", f"{mean:.1f}, at least {min(near)}", "48", mean >= 48)
    yield Figure(f"{title}: estimates within their margin", f"{sum(within):,} of {len(within):,}")
    for way in ways[1:]:
        goal = {"default": 0.05, "exact": 0.25}.get(way, 0)
        mean, spread = interval([ours / plain - 1 for ours, plain in zip(cpu_ns[way], cpu_ns["time"])])
        what = f"{title}: CPU time beyond a time profile's, {way}"
        yield Figure(what, f"{mean:.1%} ± {spread:.1%}", f"{goal:.0%}" if goal else "", mean <= goal)


def programs(bench: Bench, size: int) -> dict[str, Command]:
    """At size 1, each runs for about half a second."""
    bench.run(bench.tool("generate"), "subject.dogfish", 300_000 * size, 45_000 * size)
    (bench.scratch / "words.py").write_text(PYTHON_WORK)
    (bench.scratch / "code.s").write_text("".join(ASSEMBLY.format(n=n) for n in range(20_000 * size)))
    return {
        "dogfish": [bench.dogfish, "report", "subject.dogfish", "--view", "tree", "--format", "json"],
        "as": ["/usr/bin/as", "-o", "code.o", "code.s"],
        "python3": ["/usr/bin/python3", "words.py", 25 * size],
    }


def call_counts(bench: Bench) -> Iterator[Figure]:
    if not shutil.which("valgrind"):
        raise Skipped("needs valgrind")
    for package in ("python3.11-dbg", "binutils-x86-64-linux-gnu-dbg"):
        if not Path("/usr/share/doc", package).exists():
            raise Skipped(f"needs {package}, for callgrind to know the functions")
    for title, command in programs(bench, 1).items():
        yield from compare_exact(bench, title, command)


def call_estimates(bench: Bench) -> Iterator[Figure]:
    for size, ways in ((1, list(WAYS)), (10, ["time", "default", "exact"])):
        for title, command in programs(bench, size).items():
            yield from compare_estimates(bench, title, command, ways)


BENCHMARKS = [call_counts, call_estimates]
