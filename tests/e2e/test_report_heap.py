"""What the reading commands print of a malloc trace. unit/test_heap_*.c check the arithmetic."""

import csv
import json
import unittest

import harness
from stacks import weight
from test_report import HEAP_VIEWS, VIEW_KEYS, view_options
from toolchain import build, line_of

SOURCE = "containers.cpp"


class HeapReports(harness.TestCase):
    def trace(self, *flags):
        return self.record(build(SOURCE, *flags, compiler="g++"), flags=("--preset", "malloc"))

    def test_the_summary_names_the_lines_of_peak_leaks_and_churn(self):
        for flags in ((), ("-static-libstdc++",)):
            with self.subTest(flags):
                recording = self.trace(*flags)
                self.assertRegex(recording.result.stderr, r"peaked at 5\.\d\d MB")
                summary = json.loads(recording.read("report", "--format", "json", "--kind", "new"))
                self.assertEqual(summary["unit"], "bytes")
                totals = [summary["heap"][key] for key in ("peak_bytes", "leaked_bytes", "allocs")]
                self.assertEqual(totals, [5000000, 30000, 1002])
                for key, function, cost in (
                    ("peak", "hold", 5000000),
                    ("leaks", "leak", 30000),
                    ("churn", "churn", 1000),
                ):
                    row = summary[key][0]
                    self.assertEqual(
                        (row["name"], row["line"], row["self"]),
                        (function, line_of(SOURCE, function), cost),
                    )
                self.assertIn("std::vector<", summary["peak"][0]["through"])
                self.assertIsNone(summary["leaks"][0]["through"])

    def test_every_view_export_and_listing_works(self):
        recording = self.trace()
        for view in (*VIEW_KEYS, *HEAP_VIEWS):
            with self.subTest(view):
                options = ("report", *view_options(view, "hold"), "--format")
                rows = json.loads(recording.read(*options, "json"))["rows"]
                table = list(csv.DictReader(recording.read(*options, "csv").splitlines()))
                self.assertGreaterEqual(len(table), len(rows))
                self.assertGreater(len(rows), 0)
                self.assertIn(" MB", recording.read(*options, "text").split("\n", 1)[1])
        self.assertEqual(weight(recording.folded("--focus", "main")), 5038000)
        frees = recording.folded("--metric", "frees", "--focus", "churn")
        self.assertEqual([(stack.frames, stack.weight) for stack in frees], [(("churn",), 1000)])
        listing = recording.read("annotate", "leak", "--metric", "leaked-bytes")
        self.assertIn("30.0 KB", listing.splitlines()[0])
        self.assertRegex(listing, r"100\.0% .* new char\[30000\]")
        info = recording.info
        self.assertEqual(info["samples"], info["events"]["alloc"] + info["events"]["free"])
        self.assertEqual(info["truncated"], 0)


if __name__ == "__main__":
    unittest.main()
