"""Advice that rests on the addresses which the registers of samples show."""

import unittest
from pathlib import Path

import harness
from advice import AdviceCase
from toolchain import PROGRAMS, build, line_of, new_folder, require, tool

SOURCE = "memory_walks.c"
STRIDED, SPLIT = "strided-access", "cache-line-split"
FIXES = {
    "down_columns": f"Swap this loop with the outer one at line {line_of(SOURCE, 'columns')}",
    "by_long_steps": "Swap this loop",
    "across_pointers": "Swap this loop",
    "transpose": "Tile this loop",
    "weigh_records": "struct of arrays",
}
TWINS = ["along_rows", "by_short_steps", "transpose_tiles", "weigh_array"]


def messages(rows, rule):
    return {row["function"]: row["message"] for row in rows if row["rule"] == rule}


class Builds(AdviceCase):
    def test_strides(self):
        for program in self.each_build(SOURCE):
            rows = self.advice(program, *FIXES, *TWINS)
            self.assertEqual(messages(rows, "indirect-access"), {}, self.built)
            said = messages(rows, STRIDED)
            self.assertEqual(said.keys(), FIXES.keys(), self.built)
            for function, fix in FIXES.items():
                self.assertIn(fix, said[function], self.built)

    def test_split_lines(self):
        if "avx" not in Path("/proc/cpuinfo").read_text().split():
            self.skipTest("the processor has no AVX")
        for program in self.each_build(SOURCE):
            said = messages(self.advice(program, "add_misaligned", "add_aligned", "add_neighbours"), SPLIT)
            self.assertEqual(list(said), ["add_misaligned"], self.built)
            self.assertIn("32 bytes wide but aligned only to 16", said["add_misaligned"])

    def test_fortran_is_told_of_its_first_index(self):
        folder = new_folder()
        tool("gfortran", "-O2", "-g", "-fno-inline", PROGRAMS / "memory_walks.f90", "-o", "walks", cwd=folder)
        ((function, message),) = messages(self.advice(folder / "walks"), STRIDED).items()
        self.assertIn("across", function)
        self.assertIn("the first index", message)


class Sources(AdviceCase):
    """The stride is in no instruction, so each of these must have had the registers."""

    def command(self):
        return build(SOURCE, "-O2", compiler="gcc"), "by_long_steps", "by_short_steps"

    def assert_stride(self, rows):
        said = messages(rows, STRIDED)
        self.assertEqual(list(said), ["by_long_steps"])
        self.assertIn("jumps 8 KiB at a time", said["by_long_steps"])
        self.assertRegex(said["by_long_steps"], r"ranges over about \d+\.\d+ MB")


class Engines(Sources):
    engines = harness.ALL_ENGINES

    def test_registers_give_the_stride(self):
        self.assert_stride(self.advice(*self.command()))


class PerfData(Sources):
    def test_registers_give_the_stride(self):
        path = self.folder / "perf.data"
        options = ["-q", "--no-bpf-event", "-N", "-F", 2500, "-e", "cpu-clock", "--call-graph", "dwarf,512"]
        perf = self.start(require("perf"), "record", *options, "-o", path, *self.command())
        if self.finish(perf, status=None).returncode:
            self.skipTest("perf may not record here")
        self.assert_stride(harness.Recording(self, path).rows("advice"))


if __name__ == "__main__":
    unittest.main()
