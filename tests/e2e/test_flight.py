"""With --last, only the last stretch is kept, and it is saved at the end, on request and at a spike."""

import time
import unittest

from allocations import INCLUDE, by_leaf, known_blocks
from harness import TIMEOUT_S, Recording, TestCase, has_bpf, read_line, wait_until
from test_zones import counts, marked, step
from toolchain import build


class Flight(TestCase):
    def start_flight(self, *flags, program=None):
        recorder = self.start_recorder("--last", "0.3", *flags, "--", program or marked(), "stepwise")
        read_line(recorder)
        return recorder

    def save(self, recorder):
        said = self.dogfish("ctl", "save", "--pid", recorder.pid).stdout
        return Recording(self, said.removeprefix("Saved: ").strip())

    def test_what_is_old_is_let_go(self):
        for preset in ["time", "system"]:
            with self.subTest(preset):
                recorder = self.start_flight("--preset", preset)
                for line in "zbbwwewwwwwzz":
                    step(recorder, line)
                saved = self.save(recorder)
                step(recorder, "z")
                self.assertEqual(counts(saved), {"descend": 2})
                level = saved.row("zones", "level")
                self.assertEqual(level["unfinished"], 1)
                self.assertGreater(level["total_ns"], 0.25e9)
                self.assertEqual(counts(saved, "--zone", "level"), {"descend": 2})
                self.assertIn("cut-zones", saved.notices)
                last = self.finish_recorder(recorder)
                self.assertGreaterEqual(counts(last)["descend"], 1)
                # The save has paused a trace.
                self.assertEqual("outer-zones" in last.notices, preset == "system")
                info = saved.info
                self.assertTrue(info["complete"])
                self.assertGreaterEqual(info["recorded_ns"], 0.28e9)
                self.assertGreater(info["dropped_ns"], 0.3e9)
                self.assertLess(info["cpu_ns"], 1.1e9)
                samples = sum(stack.weight for stack in saved.folded("--metric", "samples"))
                self.assert_near(samples, info["cpu_ns"] / 1e6)
                self.assertEqual(saved.folded("--metric", "samples", "--from", info["elapsed_ns"] / 1e9 + 0.5), [])
                self.assertIn("last-stretch", saved.notices)

    def test_a_slow_frame_is_saved(self):
        recorder = self.start_flight("--spike", "1")
        for line in "zzlz":
            step(recorder, line)
        self.assertRegex(recorder.stderr.readline(), r"A frame took .*test-save-1.dogfish")
        self.finish_recorder(recorder)
        frames = Recording(self, self.folder / "test-save-1.dogfish").rows("frames", "--limit", "0")
        self.assertGreater(max(frame["duration_ns"] for frame in frames), 1.2e9)

    def test_the_free_of_a_block_that_was_let_go(self):
        recorder = self.start_flight("--preset", "malloc", program=known_blocks())
        step(recorder, "s")
        while not self.save(recorder).info["dropped_ns"] > 0.2e9:
            pass
        step(recorder, "s")
        saved = self.save(recorder)
        self.finish_recorder(recorder)
        self.assertTrue(saved.info["complete"])
        self.assertEqual(by_leaf(saved, "leaked-bytes")["stepwise"], 1002)

    def test_tables_are_renewed(self):
        program = build("ever_new.c", f"-I{INCLUDE}")
        for preset, metric in [("malloc", "allocs"), ("system", "syscalls")][: 1 + has_bpf()]:
            self.output.unlink(missing_ok=True)
            recorder = self.start_recorder("--last", "0.05", "--preset", preset, "--", program)
            wait_until(self.output.exists, "the recorder")
            most = known = 0
            deadline = time.monotonic() + TIMEOUT_S
            while known >= most:
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.1)
                most, known = known, self.save(recorder).info["stacks"]
            time.sleep(0.1)
            recording = self.finish_recorder(recorder)
            self.assertTrue(recording.info["complete"])
            stacks = [stack for stack in recording.folded("--metric", metric) if "fork_ways" in stack.frames]
            self.assertEqual({stack.frames.count("fork_ways") for stack in stacks}, {65})
            self.assertGreater(counts(recording, "--thread", "ever_new")["turn"], 0)
            if preset == "malloc":
                self.assertEqual(recording.row("zones", "whole")["unfinished"], 1)

    def test_a_short_run_is_whole(self):
        recording = self.record(build("chain.c"), flags=["--last", "60"])
        self.assertTrue(recording.info["is_whole_run"])
        self.assert_chains(recording, "main;outer;middle;leaf")

    def test_a_limit_that_no_frame_reached_is_told(self):
        recording = self.record("true", flags=["--last", "1", "--spike", "33"])
        self.assertIn("No frame took over 33.0 s.", recording.result.stderr)

    def test_wrong_use(self):
        self.assertIn("--last 5", self.dogfish("record", "--spike", "33ms", "--", "true", status=125).stderr)
        self.assertIn("no file", self.dogfish("record", "--last", "1", "-o", "/dev/null", "--", "true", status=125).stderr)
        recorder = self.start_recorder("--", marked(), "stepwise")
        read_line(recorder)
        self.assertIn("--last", self.dogfish("ctl", "save", "--pid", recorder.pid, status=1).stderr)
        self.finish_recorder(recorder)


if __name__ == "__main__":
    unittest.main()
