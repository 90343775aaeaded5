"""`go tool pprof` and dogfish get the same numbers from each other's files."""

import re
from collections import Counter
from pathlib import Path

from harness import Recording, TestCase
from toolchain import PROGRAMS, build, build_id, line_of, require, tool

AWKWARD = ['say "hi"', "<T>::f(int)", "=SUM(A1)", "(1) x"]


def pprof(path: Path, *options: str) -> str:
    return tool("go", "tool", "pprof", "-nodefraction=0", "-edgefraction=0", *options, path)


def top(path: Path, *options: str) -> dict[str, tuple[int, int]]:
    row = r"^ *(\d+)[a-zB]* +\S+% +\S+% +(\d+)[a-zB]* +\S+% +(.*?)(?: \((?:partial-)?inline\))?$"
    found = re.findall(row, pprof(path, "-top", *options), re.MULTILINE)
    return {name: (int(own), int(total)) for own, total, name in found}


def traces(path: Path) -> Counter[str]:
    stacks: Counter[str] = Counter()
    for block in re.split(r"^-+\+-+\n", pprof(path, "-traces"), flags=re.MULTILINE)[1:-1]:
        lines = [line for line in block.splitlines() if line[10] != ":"]  # less the labels
        names = [line[13:].removesuffix(" (inline)") for line in reversed(lines)]
        stacks[";".join(names)] += int(lines[0][:10])
    return stacks


class GoPprof(TestCase):
    def export(self, recording: Recording, *query: str) -> Path:
        path = self.folder / "out.pb.gz"
        recording.read("export", "--format", "pprof", "-o", path, *query)
        return path

    def assert_same_top(self, recording: Recording, path: Path, query: list[str], *options: str) -> None:
        rows = recording.rows("heavy", "--limit", "0", *query)
        theirs = top(path, *options)
        # pprof takes functions of one name for one.
        names = Counter(row["name"] for row in rows)
        self.assertEqual(set(theirs), set(names))
        for row in rows:
            if names[row["name"]] == 1:
                self.assertEqual(theirs[row["name"]], (row["self"], row["total"]), row["name"])

    def test_a_real_program_under_each_query(self) -> None:
        work = "import json; [json.loads(json.dumps(list(range(9999)))) for _ in range(200)]"
        recording = self.record(require("python3"), "-c", work)
        for query in [[], ["--charge-library", "libc"], ["--collapse-recursion", "--from", "0.05"]]:
            path = self.export(recording, *query)
            self.assert_same_top(recording, path, query)
            ours: Counter[str] = Counter()
            for line in recording.read("export", "--format", "folded", *query).splitlines():
                stack, weight = line.rsplit(" ", 1)
                ours[stack.replace("_[k]", "")] += int(weight)
            self.assertEqual(traces(path), ours)
        query = ["--metric", "cpu-ns"]
        self.assert_same_top(recording, self.export(recording, *query), query, "-unit=ns")

    def test_bytes_of_a_malloc_trace(self) -> None:
        recording = self.record(require("python3"), "-c", "pass", flags=["--preset", "malloc"])
        self.assert_same_top(recording, self.export(recording), [], "-unit=B")

    def test_lines_code_mappings_labels_and_comments(self) -> None:
        for program in [build("inlined.c"), build("inlined.c", "-no-pie")]:
            recording = self.record(program)
            path = self.export(recording, "--charge-library", "libc")
            raw = pprof(path, "-raw")
            self.assertRegex(raw, rf"\n1: \S+ {program} {build_id(program)} \[FN\]")
            self.assertRegex(raw, r"M=1 inlined_inner \S+ .*\n +inlined_outer .*\n +outer ")
            self.assertRegex(raw, r"Comment: .*libc charged")
            self.assertIn(f"tid:[{recording.rows('threads')[0]['tid']}]", raw)
            own, total = top(path)["leaf"]
            line = line_of("inlined.c", "leaf")
            self.assertRegex(pprof(path, "-list", "^leaf$"), rf"\n +{own} +{total} +{line}: +SPIN_US")
            self.assertRegex(pprof(path, "-disasm", "leaf"), rf"\n +{own} +{total} \(flat, cum\)")

    def test_awkward_names(self) -> None:
        source = self.folder / "names.txt"
        source.write_bytes(b"".join(f"main;{name} 2\n".encode() for name in AWKWARD) + b"\xff 1\n")
        recording = Recording(self, source)
        self.assertEqual(set(top(self.export(recording))), {"main", "\\xff", *AWKWARD})

    def test_profiles_of_a_go_program(self) -> None:
        tool("go", "build", "-o", "program", PROGRAMS / "go_profiles.go", cwd=self.folder)
        tool(self.folder / "program", cwd=self.folder)
        types = {
            "cpu": ["cpu", "samples"],
            "heap": ["inuse_space", "inuse_objects", "alloc_space", "alloc_objects"],
            "allocs": ["alloc_space"],
            "block": ["delay", "contentions"],
            "mutex": ["delay", "contentions"],
            "goroutine": ["goroutine"],
        }
        for kind, names in types.items():
            path = self.folder / f"{kind}.pb.gz"
            for name in names:
                with self.subTest(kind=kind, name=name):
                    unit = "B" if "space" in name else "ns" if name in ("cpu", "delay") else "minimum"
                    query = [] if name == names[0] else ["--metric", name]
                    choice = [] if name == names[0] else [f"-sample_index={name}"]
                    self.assert_same_top(Recording(self, path), path, query, f"-unit={unit}", *choice)
