"""Advice from the whole recording, on real runs. test_advice_whole.c has the finer conditions."""

import os
import unittest

from advice import AdviceCase
from harness import has_bpf
from toolchain import build, line_of

SOURCE = "whole_run.c"
FAULTS = {
    "thread_for_each_job": ("short-lived-threads", "run_threads", "create"),
    "small_blocks": ("allocation-churn", "small_blocks", "small block"),
    "large_blocks": ("allocation-churn", "large_blocks", "large block"),
    "small_writes": ("small-io", "small_writes", "write"),
    "tiny_calls": ("tiny-hot-call", "tiny", None),
}
TWINS = ["even_threads", "rare_lock", "hoisted_block", "buffered_writes", "inlined_calls"]
RULES = {rule for rule, _, _ in FAULTS.values()}
RULES |= {"lock-contention", "imbalance", "kernel-time", "idle-cores"}

needs_cores = unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")


class WholeRun(AdviceCase):
    def piece(self, rows, rule, function, marker=None):
        self.assert_rules(rows, [(rule, function)], [])
        (row,) = (row for row in rows if (row["rule"], row["function"]) == (rule, function))
        if marker:
            self.assertEqual(row["line"], line_of(SOURCE, marker), f"{self.built}: {row}")
        return row

    def require_kernel(self):
        if not has_bpf():
            self.skipTest("needs the bpf engine, which sees the kernel and the stack of every wait")

    def test_names_each_fault_and_no_twin(self):
        self.require_kernel()
        for program in self.each_build(SOURCE):
            rows = self.advice(program, 40, *FAULTS, flags=["-F", 5000])
            for rule, function, marker in FAULTS.values():
                self.piece(rows, rule, function, marker)
            self.assertIn("zero-fills", self.piece(rows, *FAULTS["large_blocks"])["finding"])
            self.assertIn("8 bytes", self.piece(rows, *FAULTS["small_writes"])["finding"])
            rows = self.advice(program, 25, *TWINS, flags=["--preset", "wall"])
            self.assertEqual([row["message"] for row in rows if row["rule"] in RULES], [])

    @needs_cores
    def test_names_uneven_threads_and_a_contended_lock(self):
        self.require_kernel()
        for program in self.each_build(SOURCE):
            parts = ["uneven_threads", "shared_lock"]
            recording = self.record(program, 80, *parts, flags=["--preset", "wall"])
            self.piece(recording.rows("advice"), "lock-contention", "lock_for_all", "lock")
            # Gains are shares of the elapsed time, which other work stretches.
            if recording.info["elapsed_ns"] < 3 * recording.info["cpu_ns"]:
                self.piece(recording.rows("advice"), "imbalance", "uneven_share")

    @needs_cores
    def test_names_the_loop_to_parallelise(self):
        for program in self.each_build(SOURCE):
            recording = self.record(program, 230, "one_thread", flags=["--preset", "calls"])
            if recording.info["elapsed_ns"] > 1.4 * recording.info["cpu_ns"]:
                self.skipTest("the machine has no core to spare")
            row = self.piece(recording.rows("advice"), "idle-cores", "solve_all", "items")
            self.assertRegex(row["evidence"], "solve_one .* higher up. solve_all has [0-9]+ calls")

    def test_tells_an_ordinary_user_how_to_see_into_the_kernel(self):
        self.drop_privileges()
        for program in self.each_build(SOURCE):
            row = self.piece(self.advice(program, 80, "large_reads"), "kernel-time", None)
            self.assertEqual(row["command"], f"dogfish --preset system -- {program} 80 large_reads")

    def test_counts_threads_that_get_no_sample(self):
        self.drop_privileges()
        rows = self.advice(build(SOURCE, "-O2", compiler="gcc"), 100, "thread_for_each_job")
        self.assertEqual([row["rule"] for row in rows], ["short-lived-threads"])

    def test_takes_sizes_and_lifetimes_from_traces(self):
        self.require_kernel()
        program = build(SOURCE, "-O2", compiler="gcc")
        parts = ["small_writes", "thread_for_each_job"]
        rows = self.advice(program, 40, *parts, flags=["--preset", "system"])
        row = self.piece(rows, *FAULTS["small_writes"])
        self.assertRegex(row["finding"], r"[\d,]+ writes of 8 bytes")
        self.assertIn("live under", self.piece(rows, *FAULTS["thread_for_each_job"])["evidence"])

    @needs_cores
    def test_records_the_cores_that_the_target_may_use(self):
        one = {min(os.sched_getaffinity(0))}
        recording = self.record("true", preexec_fn=lambda: os.sched_setaffinity(0, one))
        self.assertEqual(recording.info["usable_cpus"], 1)


if __name__ == "__main__":
    unittest.main()
