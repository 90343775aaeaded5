"""The viewer's routes that compare recordings: their numbers are those of `dogfish diff`."""

import json
import random
import unittest

import harness
from toolchain import PROGRAMS, build
from viewer import Viewer

STACKS = {
    "a.dogfish": "main;steady 3000\nmain;old;leaf 2000\nmain;slow 1000\n",
    "b.dogfish": "main;steady 3010\nmain;old;leaf 2000\nmain;slow 2000\n",
    "c.dogfish": "main;steady 2990\nmain;fresh 600\nmain;slow 4000\n",
}
PAIR = [("compare", "a.dogfish"), ("compare", "c.dogfish")]
ALL = [("compare", name) for name in STACKS]


def names(answer):
    return [function["name"] for function in answer["functions"]]


def boxes(flame):
    """As (depth, name, width, verdict, before, after)."""
    functions = {function["id"]: function["name"] for function in flame["functions"]}
    return [(box[0], functions[box[1]], *box[2:6]) for box in flame["boxes"]]


class Case(harness.TestCase):
    def diff(self, *arguments):
        return json.loads(self.dogfish("diff", "--format", "json", *arguments).stdout)


class Stacks(Case):
    records = False

    def setUp(self):
        super().setUp()
        for name, text in STACKS.items():
            (self.folder / name).write_text(text)

    def test_answers_are_those_of_the_command(self):
        viewer = Viewer(self, "--no-browser", "a.dogfish", "c.dogfish")
        self.assertEqual(viewer.get("state")["compared"], ["a.dogfish", "c.dogfish"])
        for query in ([], [("charge", "leaf"), ("focus", "main")]):
            with self.subTest(query):
                expected = self.diff("a.dogfish", "c.dogfish", *(f"--{name}={value}" for name, value in query))
                answer = viewer.get("diff", *query)
                self.assertEqual("".join(answer["headline"]), expected["headline"])
                for key in ("overall", "notices", "unit", "subject"):
                    self.assertEqual(answer[key], expected[key])
                weighed = [row for row in expected["rows"] if row["self_before"] or row["self_after"]]
                self.assertEqual(viewer.get("diff-rows", *query)["rows"], weighed)
        for sizes in ({}, {"sizes": "1k,2k,4k", "element-bytes": "8"}):
            expected = self.diff(*STACKS, *(f"--{name}={value}" for name, value in sizes.items()))
            answer = viewer.get("diff-series", *ALL, **sizes)
            self.assertEqual((answer["rows"], answer["points"]), (expected["rows"], expected["points"]))
            self.assertEqual(names(answer), [row["name"] for row in answer["rows"][1:]])

    def test_rows_boxes_and_the_way_to_a_recording(self):
        viewer = Viewer(self, "--no-browser")

        def rows(**values):
            return viewer.get("diff-rows", *PAIR, **values)

        self.assertEqual(names(rows()), ["slow", "leaf", "fresh", "steady"])
        self.assertEqual(names(rows(sort="change", reversed=1, sure=1)), ["leaf", "fresh", "slow"])
        self.assertEqual(names(rows(sort="name", figure="total", first=2, count=2)), ["main", "old"])
        self.assertEqual(names(rows(search="S", sort="percent")), ["fresh", "slow", "steady"])
        self.assertEqual(rows(first=99)["rows"], [])
        ids = {function["name"]: function["id"] for function in rows(figure="total")["functions"]}
        self.assertEqual(rows(function=ids["fresh"], count=1)["index"], 2)

        flame = viewer.get("diff-flame", *PAIR)
        slow, steady = (1, "slow", 4000, "rose", 1000, 4000), (1, "steady", 3000, "noise", 3000, 2990)
        gone = [(1, "old", 2000, "fell", 2000, 0), (2, "leaf", 2000, "fell", 2000, 0)]
        fresh = (1, "fresh", 600, "rose", 0, 600)
        self.assertEqual(boxes(flame), [(0, "main", 9600, "rose", 6000, 7590), slow, steady, *gone, fresh])
        zoomed = viewer.get("diff-flame", *PAIR, widths="before", path=f"{ids['main']}.{ids['old']}")
        self.assertEqual((zoomed["root_depth"], zoomed["total"], boxes(zoomed)[1:]), (2, 6000, gone))
        self.assertEqual(boxes(viewer.get("diff-flame", *PAIR, focus="fresh")), [(0, *fresh[1:])])
        self.assertIn("nowhere", viewer.get("diff", *PAIR, focus="nowhere", status=422)["error"])

        before, after = viewer.get("diff-function", *PAIR, function=ids["fresh"])["ids"]
        self.assertIsNone(before)
        self.assertEqual(viewer.get("neighbours", file="c.dogfish", function=after)["function"]["name"], "fresh")

        (self.folder / "c.dogfish").write_text("main;rewritten 5\n")
        self.assertIn("fresh", names(rows()))
        viewer.get("diff-overview", *PAIR)
        self.assertIn("rewritten", names(rows()))

    def test_what_is_refused(self):
        (self.folder / "inner").mkdir()
        for name in ("given.folded", "other.folded", "inner/d.dogfish"):
            (self.folder / name).write_text("main 1\n")
        viewer = Viewer(self, "--no-browser", "given.folded", "a.dogfish")
        viewer.get("diff", *PAIR, ("compare", "given.folded"))
        for name in ("other.folded", "inner/d.dogfish", "absent.dogfish", ""):
            self.assertIn("no recording", viewer.get("diff", *PAIR, ("compare", name), status=422)["error"])
        self.assertIn("2 to 256", viewer.get("diff", PAIR[0], status=400)["error"])
        self.assertIn("2 to 256", viewer.get("diff", *PAIR * 129, status=400)["error"])
        self.assertIn("'file'", viewer.get("diff", file="a.dogfish", status=400)["error"])
        self.assertIn("1 for 2", viewer.get("diff", sizes="1k", status=400)["error"])
        for words, part in (
            (["a.dogfish", "--sizes", "1"], "two recordings"),
            (["a.dogfish", "b.dogfish", "--sizes", "2,1"], "not above"),
            (["a.dogfish", "b.dogfish", "--element-bytes", "8"], "sizes"),
        ):
            self.assertIn(part, self.dogfish("view", "--no-browser", *words, status=2).stderr)
        result = self.dogfish("view", "--no-browser", "a.dogfish", "absent", status=1)
        self.assertEqual((result.stdout, "absent" in result.stderr), ("", True))

        choices = random.Random(9)
        keys = "figure sort first count function widths path width search sizes limit focus metric thread to run".split()
        values = ["", "0", "1", "4294967295", "1.2.3", "total", "after", "1,2", "leaf", "-1", "<"]
        for _ in range(50):
            route = choices.choice(["diff", "diff-rows", "diff-flame", "diff-function", "diff-extras", "diff-series"])
            path = f"{viewer.root}api/{route}?{choices.choice(keys)}={choices.choice(values)}"
            self.assertIn(viewer.send("GET", path).status, (200, 400, 422), path)


class Runs(Case):
    def test_runs_and_zones_of_real_recordings(self):
        program = build("marked_frames.c", f"-I{PROGRAMS.parents[1]}/include")
        self.record(program, flags=["--repeat", "2", "--warmup", "0"]).path.rename(self.folder / "a.dogfish")
        self.record(program)
        files = ["a.dogfish", self.output.name]
        viewer = Viewer(self, "--no-browser", *files)
        expected, zones = self.diff(*files), viewer.get("diff-extras")
        self.assertEqual((zones["zones"], zones["frames"]), (expected["zones"], expected["frames"]))
        self.assertTrue(viewer.get("diff-overview")["has_zones"])

        # A function on just one path has the interval that the command gives it.
        (row,) = (row for row in expected["rows"] if row["name"] == "main")
        flame = viewer.get("diff-flame", focus="main")
        (focused,) = (row for row in self.diff(*files, "--focus=main")["rows"] if row["name"] == "main")
        for key, value in zip(("before", "after", "change_low", "change_high"), flame["boxes"][0][4:8]):
            self.assertAlmostEqual(value, focused[f"total_{key}"], delta=1)
        self.assertAlmostEqual(flame["boxes"][0][4], row["total_before"], delta=1)


if __name__ == "__main__":
    unittest.main()
