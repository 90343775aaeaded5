"""scalar-loop, unroll and short-vector-loop, on loops whose answer is known."""

import re
import unittest

from advice import AdviceCase
from toolchain import PROGRAMS, build, line_of, new_folder, tool

SOURCE = "vector_loops.c"
FLAGS = ("-fopenmp-simd", "-lm")
RULES = ("scalar-loop", "unroll", "short-vector-loop")
RATE = ("-F", 10000)


def has_wide_vectors():
    with open("/proc/cpuinfo", encoding="utf-8") as file:
        return {"avx2", "fma"} <= set(re.search(r"flags.*", file.read())[0].split())


def every_rule(*functions):
    return [(rule, function) for rule in RULES for function in functions]


@unittest.skipUnless(has_wide_vectors(), "the twins need AVX2")
class Vectors(AdviceCase):
    def piece(self, rows, rule, function):
        found = [row for row in rows if (row["rule"], row["function"]) == (rule, function)]
        self.assertEqual(len(found), 1, f"{self.built}: {rule} in {function}: {rows}")
        return found[0]

    def assert_says(self, rows, rule, function, *words):
        message = self.piece(rows, rule, function)["message"]
        for word in words:
            self.assertIn(word, message, self.built)

    def test_blockers_are_named(self):
        for program in self.each_build(SOURCE, *FLAGS):
            kernels = "dot blend roots calls reloads sum_in_memory pull in_place".split()
            rows = self.advice(program, *kernels, flags=RATE)
            self.assert_says(rows, "scalar-loop", "dot", "reduction(", "rounding")
            self.assert_says(rows, "scalar-loop", "roots", "-fno-math-errno")
            self.assert_says(rows, "scalar-loop", "calls", "it calls curve", "inline")
            self.assert_says(rows, "scalar-loop", "brighten", "aliasing", "local variables")
            self.assert_says(rows, "scalar-loop", "sum_in_memory", "a local variable")
            self.assert_says(rows, "scalar-loop", "pull", "array of structs")
            if self.built.startswith("clang"):
                self.assert_says(rows, "scalar-loop", "mix", "guards its vector version")
            blend = ("aliasing", "restrict") if self.built == "gcc -O2" else ("128-bit", "clones")
            self.assert_says(rows, "scalar-loop", "blend", *blend)
            self.assert_says(rows, "unroll", "dot", "one dependency chain")
            for rule in ("scalar-loop", "unroll"):
                piece = self.piece(rows, rule, "dot")
                self.assertEqual(piece["line"], line_of(SOURCE, "dot"), self.built)
                self.assertLess(piece["saving"], 1.5 / len(kernels), self.built)

    def test_tiny_and_short_loops(self):
        for program in self.each_build(SOURCE, *FLAGS):
            rows = self.advice(program, "look_up", "short_rows", "look_up_fixed", flags=RATE)
            self.assert_says(rows, "unroll", "look_up", "tiny", "#pragma GCC unroll")
            piece = self.piece(rows, "short-vector-loop", "scale_rows")
            # Compilers give such a loop the line of its pragma, or of its body.
            self.assertAlmostEqual(piece["line"], line_of(SOURCE, "short"), delta=1)
            self.assert_rules(
                rows,
                [],
                [("scalar-loop", "scale_rows"), ("scalar-loop", "look_up")]
                + every_rule("look_up_fixed"),
            )

    def test_twins_get_none(self):
        for program in self.each_build(SOURCE, *FLAGS):
            kernels = "dot_fixed blend_fixed four_sums long_rows fixed_rows".split()
            rows = self.advice(program, *kernels, flags=RATE)
            if self.built.startswith("gcc"):
                self.assert_says(rows, "scalar-loop", "four_sums", "128-bit", "unrolled by hand")
            self.assert_rules(
                rows,
                [],
                every_rule("dot_fixed", "blend_fixed")
                + [("unroll", "four_sums")]
                + [("short-vector-loop", "scale_rows"), ("short-vector-loop", "fixed_rows")],
            )

    def test_rounds_that_need_each_other_get_none(self):
        for program in self.each_build(SOURCE, *FLAGS):
            kernels = "prefix_sum horner iterates search best_place echo hash borrows".split()
            rows = self.advice(program, *kernels, "unfilters", flags=RATE)
            self.assert_rules(rows, [], every_rule(*kernels, "unfilter"))

    def test_fortran_gets_its_own_terms(self):
        program = new_folder() / "open_stride"
        flags = ("-O2", "-g", "-fno-inline", "-fno-ipa-cp")
        tool("gfortran", *flags, PROGRAMS / "open_stride.f90", "-o", program, cwd=program.parent)
        rows = self.advice(program, flags=RATE)
        self.assert_says(rows, "scalar-loop", "kernels::blend", "CONTIGUOUS", "!$omp simd")

    def test_the_recording_holds_the_width(self):
        recording = self.record(build(SOURCE, "-O2", *FLAGS, compiler="gcc"))
        self.assertIn(recording.info["vector_bytes"], (32, 64))


if __name__ == "__main__":
    unittest.main()
