"""The counter spreadsheet of live programs, with the events that need no hardware counters."""

import csv
import json
import os
import time
import unittest
from pathlib import Path

from allocations import INCLUDE
from harness import IS_ROOT, TestCase, limits, needs_root, read_line, unused_uid, wait_until
from toolchain import build

COUNTERS = ["--preset", "counters", "--interval", "20ms"]


def touches():
    return build("touches.c", f"-I{INCLUDE}")


def touch(process, times=1):
    for _ in range(times):
        process.stdin.write("\n")
        process.stdin.flush()
        read_line(process)


def sheet(recording, *query):
    return json.loads(recording.read("report", "--view", "counters", "--format", "json", *query))


def totals(recording, *query):
    return {column["name"]: column["value"] for column in sheet(recording, *query)["columns"]}


class Counters(TestCase):
    def assert_faults(self, recording, rounds, *query):
        self.assertAlmostEqual(totals(recording, *query)["page-faults"], 1000 * rounds + 5, delta=5)

    def watch(self, worker, *target):
        recorder = self.start_recorder(*COUNTERS, *target)

        def has_rows():
            result = self.dogfish("report", self.output, "--view", "counters", status=None)
            return "until" in result.stdout

        wait_until(has_rows, "the first readings")
        touch(worker, 3)
        recorder.terminate()
        return self.finish_recorder(recorder)

    def test_threads_have_their_own_rows_and_formulas_are_kept(self):
        formula = ["--formula", "ms = task-clock / 1e6"]
        recording = self.record(build("threads.c"), flags=[*COUNTERS, *formula])
        rows = {row["name"]: row for row in recording.rows("counters", "--by", "thread")}
        self.assert_near(rows["alpha"]["ms"], 100)
        self.assert_near(rows["beta"]["ms"], 300)
        self.assert_near(totals(recording)["task-clock"], recording.info["cpu_ns"], 0.1)
        table = list(
            csv.DictReader(
                recording.read("report", "--view", "counters", "--format", "csv").splitlines()
            )
        )
        self.assertGreater(len(table), 5)
        self.assertEqual([r["start_ns"] for r in table[1:]], [r["end_ns"] for r in table[:-1]])
        self.assertEqual(
            sum(float(row["task-clock"]) for row in table), totals(recording)["task-clock"]
        )
        for column in sheet(recording)["columns"]:
            self.assertEqual(column["value"] is None, column["reason"] is not None, column)
        self.assertGreater(recording.info["core_count"], 0)
        self.assertRegex(recording.read("report", "--formula", "one = ms / ms"), r"one +1\.00")

    def test_each_cpu_has_its_own_row(self):
        cpu = max(os.sched_getaffinity(0))
        recording = self.record(
            build("threads.c"),
            flags=[*COUNTERS, "--per", "cpu"],
            preexec_fn=lambda: os.sched_setaffinity(0, {cpu}),
        )
        (row,) = recording.rows("counters", "--by", "cpu")
        self.assertEqual(row["cpu"], cpu)
        self.assert_near(row["task-clock"], 0.4e9)
        threads = {row["name"]: row["cpu_ns"] for row in recording.rows("threads")}
        self.assert_near(threads["beta"], 0.3e9)

    def test_a_running_process_as_an_ordinary_user(self):
        self.drop_privileges()
        worker = self.start_worker(touches())
        recording = self.watch(worker, "-p", worker.pid)
        self.assert_faults(recording, 3)
        self.assert_faults(recording, 3, "--thread", worker.pid)
        self.assertIsNone(totals(recording)["context-switches"])
        self.assertIn("page-faults", recording.notices["user-only"])

    @needs_root
    def test_the_machine_narrowed_to_a_cgroup_or_a_user(self):
        cgroup, uid = self.new_cgroup(), unused_uid()
        worker = self.start_worker(touches(), user=uid)
        (cgroup / "cgroup.procs").write_text(str(worker.pid))
        for target in (["--cgroup", cgroup], ["--uid", uid]):
            with self.subTest(target[0]):
                self.output = self.folder / f"test{target[0]}.dogfish"
                recording = self.watch(worker, "-a", *target)
                self.assertTrue(recording.info["reads_per_cpu"])
                self.assert_faults(recording, 3)

    def test_nothing_counts_in_a_pause(self):
        recorder = self.start_recorder(*COUNTERS, "--paused", "--", touches())
        read_line(recorder)
        for order, rounds in (("start", 2), ("stop", 4), ("start", 1)):
            self.dogfish("ctl", order, "--pid", recorder.pid)
            touch(recorder, rounds)
        self.dogfish("ctl", "stop", "--pid", recorder.pid)
        recording = self.finish_recorder(recorder)
        self.assert_near(totals(recording)["page-faults"], 3000, 0.03)
        seconds = sum(row["seconds"] for row in recording.rows("counters"))
        self.assert_near(seconds * 1e9, recording.info["recorded_ns"], 0.01)
        self.assertLessEqual(totals(recording, "--zone", "touch")["page-faults"], 3090)
        self.assertEqual(recording.row("zones", "touch")["count"], 3)

    def test_many_threads_leave_descriptors_for_zones(self):
        crowd = (build("crowd.c", f"-I{INCLUDE}"), 300, 300, "waits")
        recorder = self.start_recorder(*COUNTERS, "--", *crowd, preexec_fn=limits(NOFILE=1024))
        read_line(recorder)
        time.sleep(0.3)  # for the threads to get their counters
        self.assertLess(len(os.listdir(f"/proc/{recorder.pid}/fd")), 1000)
        self.assertEqual(self.finish_recorder(recorder).row("zones", "part")["count"], 300)

    def test_a_flight_recorder_lets_old_readings_go(self):
        recorder = self.start_recorder(*COUNTERS, "--last", "0.2", "--", touches())
        read_line(recorder)
        touch(recorder, 5)
        time.sleep(1.5)
        touch(recorder, 2)
        self.assert_near(totals(self.finish_recorder(recorder))["page-faults"], 2000, 0.03)

    def test_events_of_the_users_choice(self):
        if not IS_ROOT or not Path("/sys/bus/event_source/devices/msr/events/tsc").exists():
            self.skipTest("needs root, and the msr PMU")
        flags = [*COUNTERS, "-e", "msr/tsc/", "--formula", "tsc_ghz = msr/tsc/ / task-clock"]
        found = totals(self.record(build("threads.c"), flags=flags))
        self.assertTrue(0.5 < found["tsc_ghz"] < 8, found)
        self.assertNotIn("page-faults", found)

    def test_a_wrong_formula_is_pointed_at_before_anything_runs(self):
        flags = [*COUNTERS, "--formula", "x = 2 * page-fault"]
        result = self.finish(self.start_recorder(*flags, "--", "echo", "ran"), status=125)
        self.assertIn("  x = 2 * page-fault\n          ^\nDid you mean 'page-faults'?", result.stderr)
        self.assertEqual(result.stdout, "")
        self.assertFalse(self.output.exists())

    def test_the_measured_peak_is_remembered(self):
        if len(os.sched_getaffinity(0)) < os.cpu_count():
            self.skipTest("needs all CPUs")
        recording = self.record("true", flags=[*COUNTERS, "--formula", "peak = peak_gb_per_s"])
        self.assertIsNone(totals(recording)["peak"])
        measured = json.loads(self.dogfish("bandwidth", "--format", "json").stdout)
        self.assertTrue(Path(measured["file"]).is_relative_to(self.folder / ".cache"))
        self.assertGreater(measured["buffer_bytes"], 4 * recording.info["l3_bytes"])
        self.assertAlmostEqual(totals(recording)["peak"], measured["peak_bytes_per_second"] / 1e9)


if __name__ == "__main__":
    unittest.main()
