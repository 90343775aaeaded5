"""A recording of each released format version, and of each kind, opens whole, for ever.

Never make one of these files again: add one for a new version or kind. They were recorded in
/tmp/example, under `unshare --uts` with the host name `example`. Those named after a version are of
tests/recordings/example.c, built with `gcc -O2 -g -static -nostdlib`. The others are of kinds.c.
"""

import unittest
from pathlib import Path

import harness

RECORDINGS = Path(__file__).resolve().parents[1] / "recordings"
VERSION_1 = RECORDINGS / "version-1.dogfish"


class Version1(harness.TestCase):
    records = False

    def setUp(self):
        super().setUp()
        self.recording = harness.Recording(self, VERSION_1)

    def columns(self, view, *keys):
        return [tuple(row[key] for key in keys) for row in self.recording.rows(view)]

    def test_facts(self):
        expected = {
            "file_bytes": VERSION_1.stat().st_size,
            "complete": True,
            "samples": 370,
            "lost": 0,
            "truncated": 0,
            "engine": "perf",
            "host": "example",
            "command": "./example",
            "frequency_hz": 1000,
            "cpu_ns": 372983000,
            "functions_with_code": 6,
            "sources": ["/tmp/example/example.c"],
            "modules": [
                {
                    "path": "/tmp/example/example",
                    "build_id": "635649b33f0c7d3c2deeed8e0b8385d4239ca6e7",
                }
            ],
        }
        self.assertEqual({key: self.recording.info[key] for key in expected}, expected)

    def test_stacks(self):
        self.assertCountEqual(
            self.recording.read("export", "--format", "folded").splitlines(),
            [
                "_start;run;solve;relax 95",
                "_start;run;solve;relax;dot 104",
                "_start;run;solve;descend;descend;descend;relax 48",
                "_start;run;solve;descend;descend;descend;relax;dot 52",
                "_start;run;assist;dot 71",
            ],
        )

    def test_lines(self):
        self.assertEqual(
            self.columns("lines", "name", "file", "line", "self")[:2],
            [
                ("dot", "/tmp/example/example.c", 16, 227),
                ("relax", "/tmp/example/example.c", 23, 143),
            ],
        )

    def test_threads_and_cpus(self):
        self.assertEqual(
            self.columns("threads", "name", "pid", "tid", "self", "cpu_ns"),
            [("example", 6783, 6783, 299, 299953495), ("assistant", 6786, 6786, 71, 72701715)],
        )
        self.assertEqual(self.columns("cpus", "cpu", "self"), [(1, 299), (0, 71)])

    def test_names_outlive_the_program(self):
        self.assertEqual(self.recording.folded("--redo-names"), self.recording.stacks)


class Version2(harness.TestCase):
    records = False

    def test_runs(self):
        recording = harness.Recording(self, RECORDINGS / "version-2.dogfish")
        self.assertEqual((recording.info["runs"], recording.info["complete"]), (3, True))
        self.assertEqual(
            [(row["elapsed_ns"], row["total"]) for row in recording.rows("runs")],
            [(1981004355, 471), (1251144155, 317), (1033777413, 308)],
        )
        self.assertIn("_start;run;assist;dot 214", recording.read("export", "--format", "folded"))


class Kinds(harness.TestCase):
    records = False

    def open(self, kind):
        recording = harness.Recording(self, RECORDINGS / f"{kind}.dogfish")
        self.assertEqual((recording.info["complete"], recording.info["host"]), (True, "example"))
        return recording

    def assert_rows(self, recording, view, keys, *expected):
        rows = [tuple(row[key] for key in keys.split()) for row in recording.rows(view)]
        self.assertEqual(rows[: len(expected)], list(expected))

    def assert_stacks(self, recording, *expected, metric=None):
        folded = recording.read("export", "--format", "folded", *(("--metric", metric) if metric else ()))
        self.assertLessEqual(set(expected), set(folded.splitlines()))

    def test_wall(self):
        self.assert_stacks(
            self.open("wall"),
            "begin;use_kernel;nap;system_call;[blocked in nanosleep] 102150687",
            "begin;use_kernel;work 50000000",
            "begin;use_kernel;work;[waiting for a CPU] 490382255",
        )

    def test_system(self):
        recording = self.open("system")
        calls = ("nanosleep", 1, 0, 115871792), ("exit", 1, 0, 208250), ("access", 7, 7, 17936)
        self.assert_rows(recording, "syscalls", "name count errors total_ns", *calls)
        self.assert_rows(recording, "faults", "name count", ("zero-fill", 51), ("copy-on-write", 1))
        self.assert_stacks(recording, "begin;use_kernel;touch 50", metric="faults")
        self.assertIn("/no/such/file", recording.read("report", "--view", "trace", "--type", "syscall"))

    def test_malloc(self):
        recording = self.open("malloc")
        for metric, weight in ("allocs", 21), ("alloc-bytes", 7000), ("leaked-bytes", 5000):
            (stack,) = recording.folded("--metric", metric)
            self.assertEqual((stack.frames[-2:], stack.weight), (("main", "allocate"), weight))

    def test_zones(self):
        recording = self.open("zones")
        zones = ("physics", 12, 722000836, 722000836), ("update", 4, 722011593, 10757)
        self.assert_rows(recording, "zones", "name count total_ns self_ns", *zones)
        self.assert_rows(recording, "frames", "frame duration_ns", (1, 196982711), (2, 192160058))
        self.assert_rows(recording, "values", "name count mean last", ("level", 4, 15, 30))

    def test_calls(self):
        recording = self.open("calls")
        self.assert_rows(recording, "calls", "name calls exact", ("work", 1001, True), ("ten_times", 100, True))
        callers = recording.rows("calls", "--depth", 2)[0]["callers"]
        self.assertEqual([(row["name"], row["calls"]) for row in callers], [("ten_times", 1000), ("call", 1)])

    def test_counters(self):
        intervals = (100583261, 51, 593165, 102), (200754718, 0, 11419033, 0)
        self.assert_rows(self.open("counters"), "counters", "end_ns page-faults task-clock doubled", *intervals)

    def test_sampled_events(self):
        self.assert_stacks(self.open("events"), "begin;use_kernel;touch 48", "[truncated];touch 2", metric="page-faults")

    def test_repeated_runs(self):
        recording = self.open("repeat")
        self.assert_rows(recording, "runs", "elapsed_ns", (10281237,), (17461050,), (15165938,))
        self.assert_rows(recording, "calls", "name calls", ("work", 3003), ("ten_times", 300))

    def test_simulated(self):
        recording = self.open("simulated")
        self.assert_rows(recording, "calls", "name self calls", ("work", 3008005, 1001), ("ten_times", 5000, 100))
        self.assertIn("simulated, not measured", " ".join(recording.notices.values()))

    def test_generated_code(self):
        (stack,) = self.open("generated").stacks
        self.assertEqual((stack.frames[-3:], stack.weight), (("main", "generate", "count_down"), 29))


if __name__ == "__main__":
    unittest.main()
