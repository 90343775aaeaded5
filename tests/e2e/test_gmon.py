"""gmon.out files of real programs, beside what gprof makes of them."""

import functools
import json
import os
import re
import unittest
from pathlib import Path

from harness import TestCase
from toolchain import build, line_of, new_folder, require_flags, tool

CALLS = {"shared": 60, "often": 10, "descend": 50, "ping": 30, "pong": 20}


@functools.cache
def profiled(*flags: str, compiler: str = "gcc", rounds: int = 4_000_000) -> tuple[Path, Path]:
    """A build of call_graph.c, and the gmon.out of one run of it."""
    program = build("call_graph.c", "-pg", "-fno-omit-frame-pointer", *flags, compiler=compiler)
    folder = new_folder()
    tool(program, rounds, cwd=folder)
    return program, folder / "gmon.out"


def gprof_times(program: Path, gmon: Path) -> dict[str, tuple[float, float]]:
    """The self and total seconds of each entry of its call graph."""
    entry = r"^\[\d+\] +[\d.]+ +([\d.]+) +([\d.]+) +[\d+]* +(\S+)"
    found = re.findall(entry, tool("gprof", "--brief", "--graph", program, gmon), re.MULTILINE)
    return {name: (float(own), float(own) + float(below)) for own, below, name in found}


class GmonCase(TestCase):
    records = False

    def report(self, gmon: Path, *options: object) -> dict:
        return json.loads(self.dogfish("report", gmon, "--format", "json", *options).stdout)

    def assert_like_gprof(self, program: Path, gmon: Path) -> None:
        rows = self.report(gmon, "--binary", program, "--view", "flat", "--limit", 0)["rows"]
        ours = {row["name"]: row for row in rows}
        self.assertEqual({name: ours[name]["calls"] for name in CALLS}, CALLS)
        theirs = gprof_times(program, gmon)
        self.assertGreater(ours["main"]["total"], 0)
        for name in ["main", *CALLS]:
            # The way into a cycle leads to all of it.
            own, total = theirs[name][0], theirs["<cycle" if name == "ping" else name][1]
            # gprof rounds each of two columns to a sample, and its sum may be 1% over.
            slack = 0.0101 + 0.01 * total
            self.assertAlmostEqual(ours[name]["self"] / 1e9, own, delta=slack, msg=name)
            self.assertAlmostEqual(ours[name]["total"] / 1e9, total, delta=slack, msg=name)


class Gmon(GmonCase):
    def test_agrees_with_gprof(self) -> None:
        self.assert_like_gprof(*profiled())

    def test_calls_of_a_fixed_program_from_clang_stand_at_their_lines(self) -> None:
        require_flags("-pg", compiler="clang")
        program, gmon = profiled("-no-pie", compiler="clang", rounds=1)
        options = ["--binary", program, "--view", "calls", "--function", "shared"]
        callers = self.report(gmon, *options)["rows"][0]["callers"]
        self.assertEqual(
            {row["name"]: row["calls"] for row in callers}, {"often": 30, "pong": 20, "descend": 10}
        )
        program, gmon = profiled()
        text = self.dogfish("annotate", gmon, "often", "--binary", program).stdout
        self.assertRegex(text, rf"100\.0% .* {line_of('call_graph.c', 'often')} +shared\(\);")

    def test_finds_a_out_and_says_what_is_estimated_or_doubtful(self) -> None:
        program, gmon = profiled()
        self.assertIn("--binary PATH", self.dogfish("info", gmon, status=1).stderr)
        later = gmon.stat().st_mtime + 10
        os.utime(self.copy(program, "a.out"), (later, later))
        notices = {notice["id"]: notice["message"] for notice in self.report(gmon)["notices"]}
        self.assertIn("by their call counts", notices["apportioned"])
        self.assertIn("shared libraries", notices["program-only"])
        self.assertIn("a.out is newer", notices["binary-newer"])

    def test_takes_only_the_binary_that_fits(self) -> None:
        program, gmon = profiled()
        other = build("call_graph.c", "-pg", "-fno-omit-frame-pointer", "-O0")
        self.assertIn("does not fit", self.dogfish("info", gmon, "--binary", other, status=1).stderr)
        self.assertIn("ELF", self.dogfish("info", gmon, "--binary", gmon, status=1).stderr)
        self.dogfish("info", gmon, "--binary", other, "--binary", program)


if __name__ == "__main__":
    unittest.main()
