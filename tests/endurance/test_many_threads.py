"""10,000 threads under each preset and engine, with 1,024 descriptors: all is counted, or a notice
says what is not."""

import sys
import unittest

from allocations import INCLUDE
from harness import Recording, TestCase, limits, needs_root, read_line, wait_until
from kills import IN_THIS_SESSION, busybody
from stacks import weight_in
from toolchain import build

THREADS = 10_000
PATIENCE_S = 600
PRESETS = ("time", "wall", "system", "calls", "counters")
RUNS = [("malloc", "auto"), *((preset, engine) for preset in PRESETS for engine in ("bpf", "perf", "ptrace"))]


def count_of(recording: Recording, view: str, name: str, key: str) -> int:
    return sum(row[key] or 0 for row in recording.rows(view, "--limit", 0) if row["name"] == name)


COUNTS = {
    "malloc": lambda recording: weight_in(recording.folded("--metric", "allocs"), "take_part"),
    "system": lambda recording: count_of(recording, "syscalls", "getppid", "count"),
    "calls": lambda recording: count_of(recording, "calls", "take_part", "calls"),
}


@needs_root
class ManyThreads(TestCase):
    def begin(self, preset: str, engine: str, *target):
        flags = ("--preset", preset, "--engine", engine, "-o", self.output, *["--exact"] * (preset == "calls"))
        self.output.unlink(missing_ok=True)
        return self.start(self.binary, "record", *flags, *target, start_new_session=False, preexec_fn=self.confine)

    @staticmethod
    def confine() -> None:
        IN_THIS_SESSION["preexec_fn"]()
        limits(NOFILE=1024)()

    def crowd(self, at_once: int) -> list:
        return [build("crowd.c", f"-I{INCLUDE}"), THREADS, at_once]

    def check(self, preset: str, recording: Recording) -> None:
        zones = count_of(recording, "zones", "part", "count") if recording.info["zones"] else 0
        sees_them = preset in COUNTS and (preset, recording.info["engine"]) != ("system", "perf")
        counted = COUNTS[preset](recording) if sees_them else THREADS
        print(f"\n{preset} {recording.info['engine']}: {zones} zones, {counted},", *recording.notices, file=sys.stderr)
        self.assertTrue(recording.info["complete"])
        self.assertTrue(zones == THREADS or "lost-marks" in recording.notices, zones)
        self.assertTrue(counted == THREADS or (counted < THREADS and "lost" in recording.notices), counted)

    def check_launched(self, at_once: int) -> None:
        for preset, engine in RUNS:
            with self.subTest(preset=preset, engine=engine):
                self.doCleanups()  # Two crowds would take most of the machine's pids.
                recorder = self.begin(preset, engine, "--", *self.crowd(at_once))
                recorder.wait(PATIENCE_S)
                recording = self.finish_recorder(recorder)
                self.assertEqual(recording.result.stdout, f"{THREADS}\n")
                self.check(preset, recording)

    def test_all_at_once(self):
        self.check_launched(THREADS)

    def test_one_after_the_other(self):
        self.check_launched(1)

    def test_attached(self):
        for engine in ("bpf", "perf", "ptrace"):
            with self.subTest(engine=engine):
                self.doCleanups()
                crowd = self.start(*self.crowd(THREADS), "waits", **IN_THIS_SESSION)
                read_line(crowd)
                recorder = self.begin("time", engine, "-p", crowd.pid)
                wait_until(lambda: self.output.exists() or recorder.poll() is not None, "the recorder")
                self.assertEqual(self.finish(crowd).stdout, f"{THREADS}\n")
                result = self.finish(recorder, None)
                if result.returncode == 0:
                    self.check("time", Recording(self, self.output))
                else:
                    print(f"\n{result.stderr}", file=sys.stderr)
                    self.assertEqual(result.returncode, 125)
                    self.assertIn("Raise the limit", result.stderr)


class Reloads(TestCase):
    def test_a_library_with_zones_leaves_the_target_its_mappings(self):
        recording = self.record(build("reloads.c"), 2000, busybody(0)[2])
        self.assertEqual(recording.row("zones", "calculate")["count"], 1024)
        self.assertIn("lost-marks", recording.notices)
        self.assertLess(int(recording.result.stdout), 7 * 1024)


if __name__ == "__main__":
    unittest.main()
