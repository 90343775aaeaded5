"""A recording of each released format version opens whole, for ever.

Never make one of these files again: add one for a new version. They are of
tests/recordings/example.c, built in /tmp/example with `gcc -O2 -g -static -nostdlib`, and recorded
by an ordinary user under `unshare --uts` with the host name `example`.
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


if __name__ == "__main__":
    unittest.main()
