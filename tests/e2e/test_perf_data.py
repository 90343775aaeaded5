"""perf's own recordings open with the counts that perf gives."""

import collections
import json
import os
import shutil
import unittest
from pathlib import Path

import harness
from toolchain import build, require, require_flags

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus" / "perf-data"
FRAMES = ("-O0", "-fno-omit-frame-pointer")
CHAIN = "main;outer;middle;leaf"


class Corpus(harness.TestCase):
    records = False

    def open(self, name):
        if not CORPUS.is_dir():
            self.skipTest("the corpus is not beside the project")
        return harness.Recording(self, CORPUS / f"perf.data.{name}")

    def test_counts(self):
        for name, counts, lost in [
            ("singleprocess-3.4", [14, 14, 12, 11, 13, 13], 0),
            ("hw_and_sw-3.4", [207, 0, 4734], 0),
            ("group_desc-4.14", [7, 6], 0),
            ("callgraph-3.8", [1768], 0),
            ("branch-4.14", [13], 0),
            ("branch_stack_hw_index", [0, 5], 0),
            ("hybrid_topology", [7, 0], 0),
            ("lost_samples-4.4", [97, 80, 14], 2),
            ("piped.target-3.4", [1414], 0),
        ]:
            recording = self.open(name)
            with self.subTest(name):
                info = recording.info
                self.assertEqual([event["samples"] for event in info["counted"]], counts)
                self.assertEqual((info["samples"], info["lost"], info["complete"]), (sum(counts), lost, True))
                # Nothing in them is on this machine.
                self.assertEqual([row["name"] for row in recording.rows("heavy") if row["name"][0] != "["], [])

    def test_events_are_weighed_by_their_periods(self):
        rows = self.open("lost_samples-4.4").rows("heavy", "--metric", "instructions")
        self.assertEqual(sum(row["self"] for row in rows), 80 * 20003)


class Recorded(harness.TestCase):
    def setUp(self):
        super().setUp()
        trial = self.start(require("perf"), "record", "-q", "--no-bpf-event", "-N", "-B", "-o", "trial.data", "true")
        if self.finish(trial, status=None).returncode:
            self.skipTest("perf may not record here")

    def perf(self, *arguments, **options):
        return self.finish(self.start(require("perf"), *arguments, **options)).stdout

    def perf_record(self, *arguments, is_piped=False):
        path = self.folder / "perf.data"
        command = ["record", "-q", "--no-bpf-event", "-N", "-F", 2000, "-o"]
        if is_piped:
            with path.open("wb") as output:
                self.perf(*command, "-", *arguments, stdout=output)
        else:
            self.perf(*command, path, *arguments)
        return harness.Recording(self, path)

    def assert_has_chain(self, recording):
        lines = recording.read("export", "--format", "folded", "--metric", "samples").splitlines()
        counts = [(CHAIN in line, int(line.rsplit(" ", 1)[1])) for line in lines]
        self.assertGreater(sum(count for has, count in counts if has), sum(count for _, count in counts) / 2, lines)

    def test_several_events_of_threads_and_forks_agree_with_perf(self):
        script = f"{build('chain.c', *FRAMES)} 30 & {build('short_threads.c')} 20; wait"
        recording = self.perf_record("-e", "cpu-clock,page-faults", "-g", "--", "sh", "-c", script)
        expected = collections.defaultdict(collections.Counter)
        for line in self.perf("script", "-i", recording.path, "-G", "-F", "tid,period,event").splitlines():
            tid, period, event = line.split()
            expected[event.rstrip(":")][int(tid)] += int(period)
        self.assertEqual(len(expected), 2)
        for event, by_thread in expected.items():
            found = collections.Counter()
            for row in recording.rows("threads", "--metric", event):
                found[row["tid"]] += row["self"]
            self.assertEqual(+found, by_thread)

    def test_call_chains_from_standard_input(self):
        recording = self.perf_record("-g", "--", build("chain.c", *FRAMES), 50, is_piped=True)
        self.assert_has_chain(recording)
        self.assertIn("frame-pointers", recording.notices)
        piped = self.finish(self.start("sh", "-c", f"cat perf.data | {self.binary} info - --format json"))
        self.assertEqual(json.loads(piped.stdout)["samples"], recording.info["samples"])

    def test_compressed_stack_copies(self):
        recording = self.perf_record("-z", "--call-graph", "dwarf", "--", build("chain.c"), 50)
        self.assert_has_chain(recording)
        self.assertIn("line: leaf", recording.read("annotate", "leaf"))

    def test_32_bit_program(self):
        require_flags("-m32")
        self.assert_has_chain(self.perf_record("--call-graph", "dwarf", "--", build("chain.c", "-m32"), 50))

    def test_a_replaced_program_gives_no_names(self):
        for flags in [[], ["--no-buildid"]]:
            with self.subTest(flags):
                program = self.copy(build("chain.c"))
                recording = self.perf_record(*flags, "--", program, 30)
                self.assertEqual(recording.rows("heavy")[0]["name"], "leaf")
                shutil.copyfile(build("chain.c", "-Dleaf=other"), program)
                self.assertEqual(recording.rows("heavy")[0]["name"], "[chain]")
                self.assertIn("no-names", recording.notices)

    def test_a_cut_file_says_so(self):
        whole = self.perf_record("--call-graph", "dwarf", "--", build("chain.c"), 50)
        count = whole.info["samples"]
        os.truncate(whole.path, whole.path.stat().st_size // 2)
        cut = harness.Recording(self, whole.path)
        self.assertFalse(cut.info["complete"])
        self.assert_near(cut.info["samples"], count / 2)
        self.assertIn("cut off", cut.notices["damaged"])
        self.assert_has_chain(cut)


if __name__ == "__main__":
    unittest.main()
