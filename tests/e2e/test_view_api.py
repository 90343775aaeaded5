"""The viewer's JSON API: its numbers are those of `dogfish report`, and it makes recordings."""

import json
import os
import random
import shlex
import unittest
from pathlib import Path

import harness
from toolchain import build
from viewer import Viewer

QUERIES = [
    [],
    [("metric", "cpu-ns"), ("thread", "second")],
    [("from", "0.05"), ("to", "0.4")],
    [("charge", "leaf"), ("collapse-recursion", "")],
    [("charge", "leaf"), ("collapse-recursion", ""), ("to", "0.3")],
    [("focus", "early"), ("charge-library", "libc")],
]


def flags(query):
    return [f"--{name}={value}" if value else f"--{name}" for name, value in query]


def costs(rows):
    return sorted((row["name"], row["self"], row["total"]) for row in rows)


def flatten(rows):
    return [found for row in rows for found in (row, *flatten(row["children"]))]


class Queries(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.recording = self.record_once(build("showcase.c"))
        self.viewer = Viewer(self, "--no-browser")

    def test_every_shape_agrees_with_the_report(self):
        for query in QUERIES:
            with self.subTest(query):
                heavy = self.recording.rows("heavy", *flags(query))
                tree = costs(flatten(self.recording.rows("tree", *flags(query))))
                self.assertEqual(costs(self.viewer.get("rows", *query, count=1000)["rows"]), costs(heavy))
                self.assertEqual(self.viewer.get("report", *query, view="heavy", limit=1000)["rows"], heavy)
                totals = self.viewer.get("totals", *query)
                self.assertEqual(totals["total"], sum(row["self"] for row in heavy))
                self.assertEqual(totals["total"], sum(row["self"] for row in totals["libraries"]))

                opened = self.viewer.get("expand", *query, tree="tree", action="all")
                rows = self.viewer.get("rows", *query, tree="tree", open=opened["open"], count=1000)
                self.assertEqual(costs(rows["rows"]), tree)
                flame = self.viewer.get("flame", *query, width=8192)
                names = {row["id"]: row["name"] for row in flame["functions"]}
                self.assertEqual(sorted((names[box[1]], *box[2:]) for box in flame["boxes"]), tree)

    def test_callers_and_search(self):
        answer = self.viewer.get("neighbours", function=self.viewer.function("leaf"))
        callers = self.recording.rows("callers", "--function", "leaf")
        self.assertEqual(costs(answer["callers"]["rows"]), costs(callers))
        self.assertEqual([row["name"] for row in callers], ["descend", "early"])
        matches = self.viewer.get("totals", search="DESCEN")["matches"]
        self.assertEqual(matches, {"functions": 1, "total": self.recording.row("heavy", "descend")["total"]})

    def test_a_window_of_rows_knows_its_place(self):
        found = self.viewer.get("expand", tree="tree", action="find", open="", search="leaf")
        path = [int(step) for step in found["path"].split(".")]
        self.assertGreater(len(path), 300)
        asked = {"tree": "tree", "open": found["open"], "path": found["path"], "count": 1}
        window = self.viewer.get("rows", first=self.viewer.get("rows", **asked)["index"], **asked)
        self.assertEqual([*window["ancestors"], window["rows"][0]["id"]], path)
        self.assertEqual(window["rows"][0]["name"], "leaf")

    def test_activity_and_tasks_hold_every_sample(self):
        samples = self.recording.info["samples"]
        for lanes in (1, 8):
            activity = self.viewer.get("activity", bins=37, lanes=lanes)
            strips = [*activity["lanes"], activity["others"]]
            self.assertEqual(sum(sum(lane["user"] + lane["kernel"]) for lane in strips), samples)
            self.assertLessEqual(len(strips[0]["user"]), 37)
        early = self.viewer.get("tasks", to="0.1")["rows"]
        self.assertEqual([row["name"] for row in early], ["<b>main</b>"])
        self.assertEqual(self.viewer.get("tasks", by="process")["rows"][0]["samples"], samples)

    def test_code_is_what_annotate_prints(self):
        code = self.viewer.get("code", function=self.viewer.function("leaf"), syntax="att")["function"]
        printed = self.recording.read("annotate", "leaf", "--syntax=att", "--format=json")
        self.assertEqual([code], json.loads(printed)["functions"])
        explained = self.viewer.get("instruction", bytes="f20f5ec8")
        self.assertEqual((explained["mnemonic"], explained["extension"]), ("divsd", "SSE2"))

    def test_mistakes_are_named_and_leave_no_trace(self):
        before = self.viewer.get("rows")
        self.assertIn("'treads'", self.viewer.get("rows", treads=1, status=400)["error"])
        self.assertIn("second", self.viewer.get("rows", thread="secnod", status=422)["remedy"])
        self.assertIn("nothing", self.viewer.get("rows", focus="nothing", status=422)["error"])
        self.assertEqual(self.viewer.get("rows"), before)

    def test_any_parameters_get_an_answer(self):
        chance = random.Random(3)
        routes = {
            "rows": "tree kind open path search sort reversed first count focus",
            "expand": "tree open path search action function charge",
            "flame": "tree path width search from",
            "activity": "bins lanes from to thread",
            "neighbours": "function limit to",
            "code": "function syntax cpu",
            "instruction": "bytes address",
            "report": "view function limit depth",
        }
        values = "0 1 2 3 5 9 2.3.4 4.5--6 999999999 4294967296 1e9 -1 90 c5 tree branches heavy all find hottest leaf \xe9".split()
        for _ in range(1500):
            route = chance.choice(list(routes))
            names = chance.sample(routes[route].split(), chance.randint(1, 2 + (route != "instruction")))
            query = "&".join(f"{name}={chance.choice(values)}".replace("\xe9", "%e9") for name in names)
            response = self.viewer.send("GET", f"{self.viewer.root}api/{route}?{query}")
            self.assertEqual("error" in json.loads(response.text), response.status != 200, query)

    def test_a_changed_file_is_read_again_at_the_overview(self):
        self.record(build("chain.c"))
        self.assertTrue(self.viewer.get("rows", search="descend")["rows"])
        self.assertEqual(self.viewer.get("overview")["info"]["title"], "chain")
        self.assertFalse(self.viewer.get("rows", search="descend")["rows"])


class Recordings(harness.TestCase):
    def test_a_command_that_ends(self):
        self.drop_privileges()
        viewer = Viewer(self, "--no-browser")
        self.assertIsNone(viewer.get("state")["file"])
        program = self.copy(build("chain.c"), "two words")
        viewer.post("start", command=shlex.quote(str(program)), frequency=2000)
        job = viewer.wait_until_over()
        self.assertEqual((job["state"], job["file"]), ("done", "two_words.dogfish"))
        self.assertEqual([row["name"] for row in viewer.get("recordings")["rows"]], [job["file"]])
        self.assertEqual(viewer.get("overview", file=job["file"])["info"]["frequency_hz"], 2000)
        self.assert_chains(harness.Recording(self, self.folder / job["file"]), harness.CHAIN)

    def run_until_hot(self, viewer, **target):
        viewer.post("start", **target)
        job = viewer.wait_for(lambda job: [row["name"] for row in job["functions"][:1]] == ["leaf"], "leaf to lead")
        self.assertEqual(job["state"], "recording")
        return job

    def test_stop_ends_a_command_unless_it_is_to_be_kept(self):
        viewer = Viewer(self, "--no-browser")
        os.mkfifo(self.folder / "input")
        for keep in (0, 1):
            held = os.open(self.folder / "input", os.O_RDWR)
            job = self.run_until_hot(viewer, command=f"exec {build('worker.c')} <input", keep=keep)
            pid = int(job["output"].split()[0])
            self.assertIn("under way", viewer.post("start", command="true", status=422)["error"])
            viewer.post("stop")
            job = viewer.wait_until_over()
            self.assertTrue(viewer.get("overview", file=job["file"])["info"]["complete"])
            if keep:
                harness.let_work(pid, 0.05)
                os.close(held)
            harness.wait_until(lambda pid=pid: not Path(f"/proc/{pid}").exists(), "the command's end")
            if not keep:
                os.close(held)

    def test_attaching_and_ending_the_viewer_leave_the_process_alone(self):
        worker = self.start_worker(build("worker.c"))
        viewer = Viewer(self, "--no-browser")
        (listed,) = (row for row in viewer.get("processes")["rows"] if row["pid"] == worker.pid)
        self.assertEqual(listed["name"], "worker")
        job = self.run_until_hot(viewer, pid=worker.pid)
        viewer.close()
        self.assertTrue(harness.Recording(self, self.folder / job["file"]).info["complete"])
        self.assertEqual(self.finish(worker).stdout, "finished\n")

    @harness.needs_root
    def test_everything_of_one_user(self):
        uid = 3_000_000 + os.getpid()
        self.start_worker(build("worker.c"), user=uid)
        viewer = Viewer(self, "--no-browser")
        self.run_until_hot(viewer, all=1, uid=uid)
        file = viewer.post("stop")["file"]
        viewer.wait_until_over()
        self.assertEqual([row["name"] for row in viewer.get("tasks", file=file)["rows"]], ["worker"])

    def test_failures_come_with_the_recorders_words_and_leave_no_file(self):
        viewer = Viewer(self, "--no-browser")
        for values, words in (
            ({"command": "true", "frequency": "fast"}, "'fast' is not a whole number"),
            ({"command": "./absent"}, "absent"),
        ):
            viewer.post("start", **values)
            job = viewer.wait_until_over()
            self.assertEqual(job["state"], "failed")
            self.assertIn(words, job["output"])
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertIn("not a folder", viewer.post("start", command="true", folder="x", status=400)["error"])


if __name__ == "__main__":
    unittest.main()
