"""Advice that needs two free cores to show, and so is tested alone."""

import os
import unittest

from advice import AdviceCase
from toolchain import build, line_of

SOURCE = "serial_loops.c"


@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")
class IdleCores(AdviceCase):
    def named_loops(self, program, name):
        recording = self.record(program, name)
        if recording.info["elapsed_ns"] > 1.4 * recording.info["cpu_ns"]:
            self.skipTest("the machine has no core to spare")
        rows = [row for row in recording.rows("advice") if row["rule"] == "idle-cores"]
        return [(row["function"], row["line"]) for row in rows if "omp parallel" in row["fix"]]

    def test_independent_rows_are_named(self):
        for program in self.each_build(SOURCE):
            expected = [("shade", line_of(SOURCE, "rows"))]
            self.assertEqual(self.named_loops(program, "shade"), expected, self.built)

    def test_loops_whose_rounds_need_each_other_are_not(self):
        program = build(SOURCE, "-O2", compiler="gcc")
        for name in ("search", "relax", "gather_columns"):
            self.assertEqual(self.named_loops(program, name), [], name)


@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "contention takes two CPUs")
class Atomics(AdviceCase):
    def test_sharing_is_told_from_false_sharing_and_from_none(self):
        for program in self.each_build("scattered.c"):
            rows = [row for row in self.advice(program, "atomics") if row["rule"] == "contended-atomic"]
            is_false = {row["function"]: "false sharing" in row["message"] for row in rows}
            self.assertEqual(is_false, {"count_shared": False, "count_beside": True}, self.built)


if __name__ == "__main__":
    unittest.main()
