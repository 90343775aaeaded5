"""What the reading commands print of zones and frames. unit/test_zone_*.c check the arithmetic."""

import csv
import json
import unittest

import harness
from test_report import ZONE_VIEWS
from toolchain import PROGRAMS, build

INCLUDE = f"-I{PROGRAMS.parent.parent / 'include'}"


class ZoneReports(harness.TestCase):
    def spike(self, recording, frame):
        options = ("--view", "spike", "--frame", frame, "--format", "json")
        return json.loads(recording.read("report", *options))

    def test_hitches_are_found_and_explained(self):
        recording = self.record(build("hitches.c", INCLUDE))
        self.assertEqual([recording.info[key] for key in ("zones", "frames", "values")], [42, 40, 40])
        self.assertIn("Zones, by self time", recording.read("report"))
        for view in ZONE_VIEWS:
            with self.subTest(view):
                text = recording.read("report", "--view", view, "--format", "csv")
                table = list(csv.DictReader(text.splitlines()))
                self.assertEqual([list(row) for row in table], [list(row) for row in recording.rows(view)])
                self.assertGreater(len(table), 0)
        self.assertEqual(recording.row("zones", "draw")["count"], 40)
        self.assertEqual(recording.row("values", "left")["mean"], 19.5)
        self.assertRegex(recording.read("report", "--view", "frames"), r"\n +11 +\d+\.\d{6} s ")
        grown = {row["frame"]: row["zone"] for row in recording.rows("frames") if row["spike"]}
        self.assertEqual((grown[11], grown[21]), ("tidy", "load"))
        self.assertEqual(self.spike(recording, "11")["functions"][0]["name"], "collect")
        self.assertIn("off-cpu", [notice["id"] for notice in self.spike(recording, "21")["notices"]])
        for options, function in ((("--zone", "draw"), "paint"), (("--no-zone",), "unmarked")):
            names = {row["name"] for row in recording.rows("heavy", *options)}
            self.assertEqual(names & {"paint", "collect", "unmarked"}, {function})


if __name__ == "__main__":
    unittest.main()
