"""Trace-event JSON: the public samples, and a recording that is exported and read back."""

import gzip
import json
import unittest
from pathlib import Path

import harness
from toolchain import build

PROJECT = Path(__file__).resolve().parents[2]
CORPUS = PROJECT.parent / "shared" / "corpus" / "trace-event"

SIMPLE = {"alpha": 2, "alpha;beta": 3, "alpha;beta;gamma": 5, "alpha;beta;epsilon": 4}
# Self times in microseconds, and a part of the notices.
ANSWERS = {
    "multiprocess": (dict.fromkeys("alpha beta gamma delta epsilon phi zeta eta".split(), 1), ""),
    "not-enough-end-events": ({"A": 1, "A;A": 9, "A;A;A": 1}, "2 slices with no end"),
    "out-of-order": ({"A": 2, "A;B": 2, "A;B;C": 6}, ""),
    "simple": (SIMPLE, "line 5"),
    "simple-object": ({"alpha": 2, "alpha;beta": 8, "alpha;beta;[unnamed]": 4}, "line 5"),
    "simple-partial": (SIMPLE, "line 5"),
    "simple-partial-trailing-comma": (SIMPLE, "line 5"),
    "too-many-end-events": ({"alpha": 2, "alpha;beta": 12}, "2 ends with no open slice"),
    "x-events-matching-start": (
        {"alpha": 12, "alpha;beta": 2, "alpha;beta;gamma": 2, "alpha;gamma": 2, "alpha;gamma;beta": 2},
        "",
    ),
    "zero-duration-events": ({"A": 10}, ""),
}


class Corpus(harness.TestCase):
    records = False

    def test_answers(self):
        if not CORPUS.is_dir():
            self.skipTest("the corpus is not beside the project")
        for name, (stacks, notice) in ANSWERS.items():
            with self.subTest(name):
                result = self.dogfish("export", CORPUS / f"{name}.json", "--format", "folded")
                self.assertCountEqual(result.stdout.splitlines(), [f"{stack} {us}000" for stack, us in stacks.items()])
                self.assertIn(notice, result.stderr)
                self.assertEqual(bool(notice), bool(result.stderr))


class Exported(harness.TestCase):
    def assert_nested(self, events):
        """Even in floating point, as a browser adds their times."""
        open_ends = {}
        for event in (event for event in events if event["ph"] == "X" and event["dur"]):
            ends = open_ends.setdefault(event["tid"], [float("inf")])
            while ends[-1] <= event["ts"]:
                ends.pop()
            ends.append(event["ts"] + event["dur"])
            self.assertLessEqual(ends[-1], ends[-2], event)

    def test_it_is_json_and_is_read_back(self):
        program = build("marked_frames.c", f"-I{PROJECT / 'include'}")
        recording = self.record(program, flags=["--preset", "counters"])
        texts = {name: recording.read("export", "--format", name) for name in ["chrome", "speedscope", "firefox"]}
        files = {name: json.loads(text) for name, text in texts.items()}
        self.assert_nested(files["chrome"]["traceEvents"])
        counters = {event["name"] for event in files["chrome"]["traceEvents"] if event["ph"] == "C"}
        self.assertLessEqual({"queue", "page-faults per second"}, counters)
        self.assertEqual({counter["name"] for counter in files["firefox"]["counters"]}, counters)

        back = harness.Recording(self, self.folder / "back")
        back.path.write_bytes(gzip.compress(texts["chrome"].encode("utf-16")))
        self.assertCountEqual(back.folded("--thread-frames"), recording.folded("--thread-frames"))
        self.assertEqual(back.info["samples"], sum(sample["weight"] for sample in files["chrome"]["samples"]))
        self.assertEqual(back.rows("frames"), recording.rows("frames"))
        for ours, theirs in zip(back.rows("zones"), recording.rows("zones"), strict=True):
            self.assertEqual(ours, theirs | {"file": None, "line": None})


class FromText(harness.TestCase):
    records = False

    def setUp(self):
        super().setUp()
        self.text = harness.Recording(self, self.folder / "perf.txt")
        chains = [["work", "main"], ["main"], ["work", "main"], ["rest", "main"], ["work", "main"]]
        self.text.path.write_text(
            "".join(
                f"app 7 1.00{i}: 1000000 cpu-clock: \n" + "".join(f"\t{1:16} {name} (/app)\n" for name in chain)
                for i, chain in enumerate(chains)
            )
        )
        self.whole = self.text.read("export", "--format", "chrome")

    def back(self, end=None):
        back = harness.Recording(self, self.folder / "back")
        back.path.write_text(self.whole[: end and self.whole.index(end) + 3])
        return back

    def test_nothing_is_made_up(self):
        self.assertNotIn("stacks complete", self.back().read("report"))
        self.assertEqual([row["cpu"] for row in self.back().rows("trace")], [None] * 5)

    def test_drawn_stacks_stand_in_for_samples_that_are_cut_off(self):
        self.assertCountEqual(self.back('"stackFrames"').folded(), self.text.folded())
        early = self.back('"name":"rest"')
        self.assertFalse(early.info["complete"])
        # What is left of `main` is not known to be its own.
        self.assertEqual(early.read("export", "--format", "folded"), "main;work 1000000\n")

    def test_the_timeline_is_of_slices(self):
        trace = harness.Recording(self, self.folder / "trace")
        trace.path.write_text(json.dumps([{"ph": "X", "name": "a", "ts": ts, "dur": 3} for ts in (0, 1000)]))
        self.assertEqual([row["zoned_ns"] for row in trace.rows("timeline")], [6000])
        self.assertEqual({row["type"] for row in trace.rows("trace")}, {"slice"})

    def test_what_is_only_written_is_named(self):
        for name in ["speedscope", "firefox", "html", "svg"]:
            self.dogfish("export", self.text.path, "--format", name, "-o", self.folder / name)
            self.assertIn("writes but does not read", self.dogfish("report", self.folder / name, status=1).stderr)


if __name__ == "__main__":
    unittest.main()
