"""Where advice shows: the summary, its view, and annotate."""

import csv
import json
import unittest

from advice import AdviceCase
from harness import TestCase
from toolchain import build, line_of


class Surfaces(AdviceCase):
    def setUp(self):
        super().setUp()
        self.recording = self.record_once(build("arithmetic.c", "-lm"), 30000, "divide_by_same")

    def test_all_forms_agree(self):
        rows = self.recording.rows("advice")
        (piece,) = (row for row in rows if row["rule"] == "fp-division")
        line = line_of("arithmetic.c", "same")
        self.assertEqual((piece["function"], piece["line"]), ("divide_by_same", line))
        self.assertAlmostEqual(piece["speedup"], 1 / (1 - piece["saving"]), places=3)
        for part in ("finding", "evidence", "fix", "gain"):
            self.assertIn(piece[part], piece["message"])

        summary = self.recording.read("report")
        self.assertRegex(summary, rf"Advice.*\n\n(.*\n)*  arithmetic.c:{line} ")
        self.assertIn(piece["fix"], summary)
        self.assertNotIn(piece["evidence"], summary)
        self.assertIn(piece["evidence"], self.recording.read("report", "--view", "advice"))
        self.assertEqual(json.loads(self.recording.read("report", "--format=json"))["advice"], rows)
        table = self.recording.read("report", "--view", "advice", "--format", "csv").splitlines()
        self.assertEqual([r["message"] for r in csv.DictReader(table)], [r["message"] for r in rows])

        text = self.recording.read("annotate", "divide_by_same")
        marked = [row for row in text.splitlines() if row.startswith("!") and "div" in row]
        self.assertEqual(len(marked), 2, text)
        self.assertIn("// line: same", marked[0])
        self.assertIn("divsd", marked[1])
        self.assertNotIn("\n!", self.recording.read("annotate", "main"))

    def test_advice_follows_the_focus_and_no_other_mining(self):
        def divisions(*query):
            return [r for r in self.recording.rows("advice", *query) if r["rule"] == "fp-division"]

        (whole,) = divisions()
        self.assertEqual(divisions("--charge", "divide_by_same"), [whole])
        self.assertEqual(divisions("--focus", "divide_by_same_fixed"), [])
        self.assertEqual(divisions("--function", "main"), [])
        (focused,) = divisions("--focus", "divide_by_same")
        self.assertGreater(focused["saving"], whole["saving"])
        self.assertIn("of the selected CPU time", focused["gain"])


class Silence(TestCase):
    def test_it_says_that_it_saw_no_code(self):
        recording = self.record("true", flags=["--preset", "malloc"])
        text = recording.read("report", "--view", "advice")
        self.assertIn("There is no advice", text)
        self.assertIn("no machine code was examined", text)
        self.assertNotIn("Advice", recording.read("report"))


if __name__ == "__main__":
    unittest.main()
