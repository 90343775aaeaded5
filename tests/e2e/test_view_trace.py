"""Reading a made-up trace: the commands and the JSON API agree with each other."""

import csv
import io
import json
import random
import subprocess
import unittest
from pathlib import Path

import harness
from viewer import Viewer

EVENTS = 6000
GENERATOR = Path(harness.dogfish_path()).parent / "bench" / "bench_generate_trace"


class MadeUpTrace(harness.TestCase):
    records = False

    def setUp(self):
        super().setUp()
        path = self.folder / "trace.dogfish"
        subprocess.run([GENERATOR, path, str(EVENTS)], check=True)
        self.recording = harness.Recording(self, path)
        self.events = self.recording.rows("trace")
        self.viewer = Viewer(self, "--no-browser")

    def test_every_format_lists_every_event(self):
        info = self.recording.info
        self.assertEqual(len(self.events), info["samples"] + info["events"]["gap"])
        table = csv.DictReader(io.StringIO(self.recording.read("report", "--view=trace", "--format=csv")))
        self.assertEqual([int(row["id"]) for row in table], [row["id"] for row in self.events])
        text = self.recording.read("report", "--view=trace", "--limit=0")
        self.assertEqual(text.count(" syscall "), info["events"]["syscall"])

    def test_the_summary_has_each_table(self):
        summary = json.loads(self.recording.read("report", "--format=json"))
        self.assertEqual(summary["metric"], "wall-ns")
        self.assertEqual(sum(row["time_ns"] for row in summary["time"] if row["scope"] != "machine"), summary["total"])
        for row in summary["syscalls"] + summary["faults"]:
            spans = [event["duration_ns"] for event in self.events if event["name"] == row["name"]]
            self.assertEqual((row["count"], row["total_ns"]), (len(spans), sum(spans)))
            metric = "syscall-ns" if "errors" in row else "fault-ns"
            self.assertEqual(self.viewer.get("stacks", kind=row["name"], metric=metric)["total"], sum(spans))
        error = self.dogfish("annotate", "[blocked in futex]", status=1).stderr
        self.assertIn("is no code", error)

    def test_pages_of_events_are_those_of_the_report(self):
        choice = {"type": "syscall,fault", "search": "l", "sort": "name,-duration"}
        wanted = self.recording.rows("trace", *(f"--{name}={value}" for name, value in choice.items()))
        self.assertEqual(wanted, sorted(wanted, key=lambda row: (row["name"], -row["duration_ns"], row["time_ns"])))
        page = self.viewer.get("events", first=100, count=50, event=wanted[7]["id"], **choice)
        self.assertEqual((page["count"], page["index"], page["rows"]), (len(wanted), 7, wanted[100:150]))
        inspected = self.viewer.get("event", event=wanted[7]["id"])
        self.assertEqual((inspected["rows"], inspected["frames"][0]["name"]), ([wanted[7]], wanted[7]["function"]))

    def test_the_timeline_holds_every_event_at_any_width(self):
        for by, key, pixels in (("thread", "tid", 5), ("thread", "tid", 8000), ("cpu", "cpu", 300)):
            answer = self.viewer.get("timeline", by=by, pixels=pixels, cpu="0-5")
            self.assertEqual([gap[2] for gap in answer["gaps"]], [EVENTS // 1000])
            self.assertEqual(len(answer["lanes"]), 6 if by == "cpu" else 32)
            for lane in answer["lanes"]:
                own = [row["type"] for row in self.events if row[key] == lane["id"] and row["cpu"] <= 5]
                for name in ("run", "syscall", "fault"):
                    track = lane["tracks"].get(name, {"spans": [], "crowds": []})
                    self.assertEqual(len(track["spans"]) + sum(track["crowds"][1::4]), own.count(name))

    def test_steps_visit_each_event_of_a_lane(self):
        wanted = sorted((row["time_ns"], row["id"]) for row in self.events if row["tid"] == 1003)
        visited = [self.viewer.get("locate", lane=3, time=0, back=0)]
        while "event" in visited[-1]:
            visited.append(self.viewer.get("locate", event=visited[-1]["event"], back=0))
        self.assertEqual([(step["time_ns"], step["event"]) for step in visited[:-1]], wanted)
        self.assertEqual(self.viewer.get("locate", event=wanted[5][1], back=1), visited[4])

    def test_any_parameters_get_an_answer(self):
        chance = random.Random(4)
        routes = {
            "timeline": "by order type start end pixels first count colour kind cpu thread",
            "locate": "by event lane time back type cpu",
            "events": "type search sort first count event from to kind",
            "event": "event event event",
            "stacks": "limit kind metric focus from",
        }
        values = "0 1 7 1003 99999 4294967295 72057594037927936 -1 cpu run read -name faults function_0".split()
        for _ in range(600):
            route = chance.choice(list(routes))
            names = chance.sample(routes[route].split(), chance.randint(1, 3))
            query = "&".join(f"{name}={chance.choice(values)}" for name in names)
            response = self.viewer.send("GET", f"{self.viewer.root}api/{route}?{query}")
            self.assertEqual("error" in json.loads(response.text), response.status != 200, query)


class LargeTrace(harness.TestCase):
    records = False

    def test_ctrl_c_ends_the_viewer_well_while_it_still_reads(self):
        subprocess.run([GENERATOR, self.folder / "trace.dogfish", str(50 * EVENTS)], check=True)
        Viewer(self, "--no-browser").close()


if __name__ == "__main__":
    unittest.main()
