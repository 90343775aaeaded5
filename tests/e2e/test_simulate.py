"""--simulate, and the files that Valgrind itself writes."""

import collections
import json
import re
import unittest
from pathlib import Path

from harness import Recording, TestCase
from toolchain import build, line_of, new_folder, require, tool

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus" / "callgrind"


def annotated_self_costs(path):
    """What callgrind_annotate says of the first event, summed over files and recursion levels."""
    text = tool("callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no", path)
    costs = collections.Counter()
    row = r"^ *([\d,]+)[\d,. ]*  \S+?:(.*?)(?:'\d+)?(?: \[.*\])?$"
    for cost, name in re.findall(row, text, re.MULTILINE):
        costs[name] += int(cost.replace(",", ""))
    return +costs


class Simulation(TestCase):
    records = False

    def setUp(self):
        super().setUp()
        require("valgrind")
        self.scratch = new_folder() / "100%p"
        self.scratch.mkdir()
        self.environment["TMPDIR"] = str(self.scratch)

    def tearDown(self):
        self.assertEqual(list(self.scratch.iterdir()), [])

    def stat(self, *arguments):
        self.dogfish("stat", "--simulate", "--format", "json", "-o", "counts.json", *arguments)
        report = json.loads((self.folder / "counts.json").read_text())
        return report, {row["name"]: row["value"] for row in report["rows"]}

    def test_stat_tells_rows_from_columns(self):
        rows, by_rows = self.stat("--", build("matrix_walk.c"))
        columns, by_columns = self.stat("--", build("matrix_walk.c"), "columns")
        self.assertEqual((rows["verdict"], columns["verdict"]), ("compute-bound", "memory-bound"))
        self.assert_near(by_columns["cache-misses"], 2048 * 2048, 0.01)
        self.assertLess(by_rows["cache-misses"], 2048 * 2048 / 100)
        self.assert_near(by_rows["L1-dcache-load-misses"], 2048 * 2048 / 16, 0.02)
        self.assertTrue(rows["simulated"])
        self.assertEqual([rows["ipc"], rows["cpu_ns"], by_rows["cycles"]], [None] * 3)
        self.assertEqual(self.stat("--", "true")[0]["verdict"], "unknown")

    def test_the_misses_are_on_their_line(self):
        program = self.copy(build("matrix_walk.c"))
        recording = self.record(program, "columns", flags=["--simulate"])
        program.unlink()
        hottest = recording.rows("lines", "--metric", "cache-misses")[0]
        self.assertEqual(
            (hottest["name"], hottest["line"]), ("by_columns", line_of("matrix_walk.c", "columns"))
        )
        self.assert_near(hottest["self"], 2048 * 2048, 0.001)
        listing = recording.read("annotate", "by_columns", "--metric", "cache-misses")
        self.assertRegex(listing, r">99\.9% .*// line: columns")
        self.assertRegex(listing, r">99\.9% .*dword ptr")
        self.assertIn("simulated", listing)
        self.assertIn("simulated", recording.notices)
        self.assertIsNone(recording.rows("threads")[0]["cpu_ns"])
        self.dogfish("report", self.output, "--metric", "cpu-ns", status=1)

    def test_threads_forks_and_execs_count_once(self):
        program = build("simulated_family.c", "-pthread")
        recording = self.record(program, flags=["--simulate"], status=3, stdin="a line\n")
        self.assertEqual(recording.result.stdout, "a line\n")
        self.assertNotIn("==", recording.result.stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], [self.output.name])
        row = recording.row("calls", "step")
        self.assertEqual((row["calls"], row["exact"], row["self"] % 11111), (11111, True, 0))
        self.assertEqual(len(recording.rows("processes")), 3)

    def test_errors_have_a_remedy(self):
        def fails(*arguments, status=125, **options):
            return self.dogfish("record", "--simulate", *arguments, status=status, **options).stderr

        self.assertIn("-p or -a", fails("-p", "1"))
        self.assertIn("--duration", fails("--duration", "1", "--", "true"))
        self.assertIn("no model of cycles", fails("-e", "cycles", "--", "true"))
        self.assertIn("command not found", fails("--", "no-such-program", status=127))
        script = new_folder() / "script"
        script.write_text("#!/no/such/shell\n")
        self.assertIn("chmod", fails("--", script, status=126))
        script.chmod(0o755)
        self.assertIn("interpreter", fails("--", script, status=127))
        bare = self.environment | {"PATH": str(self.folder)}
        self.assertIn("apt install valgrind", fails("--", "/bin/true", env=bare))
        self.assertRegex(
            fails("--", build("simulated_family.c", "-pthread"), "avx512"),
            r"lacks an instruction of main[^\0]*-march",
        )
        self.assertEqual(list(self.folder.iterdir()), [])


class Files(TestCase):
    records = False

    def assert_reads_like_callgrind_annotate(self, path):
        costs = collections.Counter()
        for row in Recording(self, path).rows("heavy", "--limit", "0"):
            costs[row["name"]] += row["self"]
        self.assertEqual(+costs, annotated_self_costs(path))

    def test_a_fresh_file(self):
        path = self.folder / "any name"
        options = ["--dump-instr=yes", "--collect-jumps=yes", f"--callgrind-out-file={path}"]
        tool("valgrind", "--tool=callgrind", *options, "true")
        self.assert_reads_like_callgrind_annotate(path)

    @unittest.skipUnless(CORPUS.is_dir(), "there is no corpus of callgrind files")
    def test_the_corpus(self):
        for path in CORPUS.iterdir():
            with self.subTest(path.name):
                self.assert_reads_like_callgrind_annotate(path)
                self.assertEqual(Recording(self, path).row("calls", "func2")["calls"], 5)


if __name__ == "__main__":
    unittest.main()
