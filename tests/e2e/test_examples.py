"""The worked examples: all stages give one answer, and at each the advice points to the next."""

import os
import re
import unittest
from pathlib import Path

from advice import AdviceCase
from harness import TestCase, dogfish_path, has_bpf

SOURCES = Path(__file__).resolve().parents[2] / "examples"
RATE = ["-F", 5000]


def example(name):
    path = dogfish_path().parent / "examples" / name
    if not path.exists():
        raise unittest.SkipTest(f"{name} was not built, for want of its compiler")
    return path


class Answers(TestCase):
    records = False

    def answers(self, *commands):
        return {self.finish(self.start(example(name), *rest)).stdout for name, *rest in commands}

    def test_every_search_finds_the_hidden_pulse(self):
        (answer,) = self.answers(*((f"search-{stage}", 30) for stage in range(1, 8)))
        self.assertRegex(answer, r"^pulse 2 at offset 20,")

    def test_both_scenes_draw_the_same(self):
        (answer,) = self.answers(("scene-1", 2), ("scene-2", 2))
        self.assertRegex(answer, r"^2 frames of 55987 objects, [1-9]\d* vertices")

    def test_every_walk_of_the_matrix_has_one_result(self):
        walks = [(f"matrix-{name}", way, 1) for name in ("c", "fortran") for way in ("rows", "columns")]
        (answer,) = self.answers(*walks)
        self.assertRegex(answer, r"^eigenvalue \d+")


class Steps(AdviceCase):
    def points_to(self, rows, rule, source, code, words):
        """Checks that a rule stands at a line which has `code`, and says `words`."""
        lines = (SOURCES / source).read_text().splitlines()
        found = [
            row
            for row in rows
            if row["rule"] == rule and (row["file"] or "").endswith(source) and code in lines[row["line"] - 1]
        ]
        self.assertTrue(found, f"no {rule} at `{code}` in {[(r['rule'], r['line'], r['finding']) for r in rows]}")
        self.assertRegex(" ".join(row["message"] for row in found), words)

    def assert_silent(self, rows, *rules):
        self.assertEqual([row["message"] for row in rows if row["rule"] in rules], [])

    def search(self, stage, windows):
        return self.advice(example(f"search-{stage}"), windows, flags=RATE)

    def require_kernel(self):
        if not has_bpf():
            self.skipTest("needs the bpf engine, which sees the kernel")

    def test_a_serial_search_leaves_cores_idle(self):
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("needs two cores")
        recording = self.record(example("search-1"), 25000)
        if recording.info["elapsed_ns"] > 1.2 * recording.info["cpu_ns"]:
            self.skipTest("the machine has no core to spare")
        self.points_to(recording.rows("advice"), "idle-cores", "search/1-serial.c", "for (size_t offset", "search")

    def test_inner_threads_are_to_be_hoisted(self):
        self.require_kernel()
        rows = self.advice(example("search-2"), 100, flags=["--preset", "system"])
        self.points_to(rows[:1], "short-lived-threads", "search/threads.c", "pthread_create", "live under")

    def test_outer_threads_leave_the_division(self):
        rows = self.search(3, 6000)
        self.points_to(rows, "fp-division", "search/3-outer-threads.c", "/ level", "does not change in the loop")
        self.assert_silent(rows, "short-lived-threads", "idle-cores")

    def test_the_unrolled_loop_is_to_be_vectorised(self):
        rows = self.search(4, 6000)
        self.points_to(rows, "scalar-loop", "search/4-unrolled.c", "for (", "omp simd")
        self.assert_silent(rows, "fp-division", "unroll")

    def test_the_buffer_is_to_be_hoisted(self):
        self.require_kernel()
        rows = self.search(5, 3000)
        self.points_to(rows[:1], "allocation-churn", "search/5-buffer.c", "allocate(", "zero-fills.*Hoist")

    def test_the_hoisted_buffer_leaves_the_vectors(self):
        rows = self.search(6, 20000)
        self.points_to(rows, "scalar-loop", "search/6-hoisted-buffer.c", "for (", "unpack .* not vectorised")
        self.assertNotIn("aliasing", " ".join(row["finding"] for row in rows))
        self.assert_silent(rows, "allocation-churn")

    def test_the_last_search_has_its_vectors(self):
        rows = self.search(7, 40000)
        self.assertEqual([row["message"] for row in rows if "not vectorised" in row["finding"]], [])
        self.assert_silent(rows, "allocation-churn", "short-lived-threads", "fp-division")

    def test_the_scene_waits_for_scattered_matrices(self):
        recording = self.record(example("scene-1"), 50, flags=RATE)
        rows = recording.rows("advice", "--function", "Node::update_children")
        self.points_to(rows[:1], "indirect-access", "scene/1-scattered.cpp", "child->local", "Node::local")
        rows = self.advice(example("scene-2"), 100, flags=RATE, query=["--focus", "scene_update"])
        self.assert_silent(rows, "indirect-access", "pointer-chasing")

    def test_the_layout_shows_the_matrix_among_cold_fields(self):
        text = self.record(example("scene-1"), 30, flags=RATE).read("report", "--view", "layout")
        heat = {name: float(share) for share, name in re.findall(r"^ +\d+ +\d+ +([\d.]+)% [^\w(]*(\w+)", text, re.M)}
        self.assertEqual(max(heat, key=heat.get), "local", text)
        self.assertRegex(text, r"(?s)struct Node.*vtable pointer.*padding.*cache line 4")

    def check_matrix(self, language, source, slow, fast, words):
        program = example(f"matrix-{language}")
        # In so short a run, the faults that fill the matrix can cost as much.
        rows = [row for row in self.advice(program, slow, 3, flags=RATE) if row["rule"] != "kernel-time"]
        self.points_to(rows[:1], "strided-access", source, "* vector", f"Swap this loop.*{words}")
        self.assert_silent(self.advice(program, fast, 6, flags=RATE), "strided-access")

    def test_c_walks_by_rows(self):
        self.check_matrix("c", "matrix/matrix.c", "columns", "rows", "the last index")

    def test_fortran_walks_by_columns(self):
        self.check_matrix("fortran", "matrix/matrix.f90", "rows", "columns", "the first index")


if __name__ == "__main__":
    unittest.main()
