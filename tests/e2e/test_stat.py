"""`dogfish stat` and `dogfish events`, on the events that this machine has."""

import contextlib
import json
import os
import re
import shutil
import signal
import unittest
from pathlib import Path

from harness import TestCase, needs_root, read_line, unused_uid, wait_until
from toolchain import build, tool

PMUS = Path("/sys/bus/event_source/devices")
HAS_COUNTERS = (PMUS / "cpu").exists() or any(PMUS.glob("*/cpus"))
# Of countable.c.
FAULTS, WRITES, CALLS, SLEEPS = 3000, 600, 900, 30


def countable():
    return build("countable.c", "-no-pie", "-pthread")


def watchpoint():
    address = re.search(r"(\w+) B watched", tool("nm", countable()))[1]
    return f"mem:0x{address}/8:w:u"


class Stat(TestCase):
    def start_stat(self, *arguments, prefix=()):
        self.output = self.folder / "counts.json"
        return self.start(
            *prefix, self.binary, "stat", "--format", "json", "-o", self.output, *arguments
        )

    def finish_stat(self, process):
        self.finish(process)
        self.document = json.loads(self.output.read_text())
        self.rows = {row["name"]: row for row in self.document["rows"]}
        return {name: row["value"] for name, row in self.rows.items()}

    def stat(self, *arguments, **options):
        return self.finish_stat(self.start_stat(*arguments, **options))

    def wait_until_counting(self, process):
        def has_output():
            with contextlib.suppress(OSError):  # One has been closed.
                return any(each.readlink().parent == self.folder for each in Path(f"/proc/{process.pid}/fd").iterdir())

        # It opens its output, starts the counters, and only then sleeps.
        state = Path(f"/proc/{process.pid}/stat")
        wait_until(lambda: has_output() and ") S " in state.read_text(), "stat to count")

    def assert_faults(self, values):
        self.assertTrue(FAULTS <= values["page-faults"] < FAULTS + 500, values)

    def test_command_with_its_threads_and_children(self):
        values = self.stat("--", countable())
        self.assert_faults(values)
        self.assertGreaterEqual(values["context-switches"], SLEEPS)
        self.assertGreater(values["task-clock"], 0)
        if not HAS_COUNTERS:
            self.assertIsNone(values["cycles"])
            self.assertIsNone(self.document["ipc"])
            self.assertIn("no hardware counters", self.rows["cycles"]["reason"])

    def test_watchpoint(self):
        name = watchpoint()
        value = self.stat("-e", name, "--", countable())[name]
        if value is None:
            self.skipTest(self.rows[name]["reason"])
        self.assertEqual(value, WRITES)

    def test_more_watchpoints_than_registers(self):
        names = [f"mem:{4096 + 8 * i:#x}/8:w" for i in range(20)]
        self.assertIsNone(self.stat("-e", ",".join(names), "--", "true")[names[-1]])
        self.assertTrue(self.rows[names[-1]]["reason"])

    @needs_root
    def test_tracepoint(self):
        name = "syscalls:sys_enter_getppid"
        if not json.loads(self.dogfish("events", name, "--format", "json").stdout)["rows"]:
            self.skipTest("no tracepoints for system calls")
        self.assertEqual(self.stat("-e", name, "--", countable())[name], CALLS)

    @needs_root
    @unittest.skipUnless((PMUS / "msr/events/tsc").exists(), "no msr PMU")
    def test_time_stamp_counter_in_a_group(self):
        values = self.stat("-e", "{msr/tsc/,msr/event=0,name=same/},task-clock", "--", countable())
        self.assertTrue(0.5 < values["msr/tsc/"] / values["task-clock"] < 7, values)
        self.assert_near(values["same"], values["msr/tsc/"], 0.05)
        self.assertEqual(self.rows["same"]["group"], 1)

    @unittest.skipUnless(HAS_COUNTERS, "this machine has no hardware counters")
    @unittest.skipUnless(shutil.which("perf"), "needs perf")
    def test_hardware_counters_agree_with_perf(self):
        values = self.stat("-e", "instructions:u,branches:u", "--", countable())
        for name, value in values.items():
            perf = self.finish(self.start("perf", "stat", "-x,", "-e", name, "--", countable()))
            # A hybrid CPU gives a line for each kind of core, scaled up to the whole run.
            lines = [line.split(",") for line in perf.stderr.splitlines() if line[:1].isdigit()]
            if not lines:
                self.skipTest(f"perf cannot count {name} either")
            expected = sum(int(fields[0]) * float(fields[4]) / 100 for fields in lines)
            self.assert_near(value, expected, 0.05)

    def test_ordinary_user_gets_no_false_zeros(self):
        self.drop_privileges()
        values = self.stat("--", countable())
        self.assert_faults(values)
        self.assertTrue(self.rows["page-faults"]["user_only"])
        self.assertFalse(self.rows["task-clock"]["user_only"])
        self.assertGreaterEqual(values["context-switches"], SLEEPS)
        self.assertIsNone(values["cpu-migrations"])

    def test_without_perf_events_it_reports_what_it_can(self):
        self.assert_faults(self.stat("--", countable(), prefix=[build("deny_perf_events.c")]))
        self.assertTrue(self.rows["page-faults"]["from_rusage"])
        self.assertIn("seccomp", self.rows["cpu-migrations"]["reason"])

    def test_sleep_is_waiting(self):
        self.stat("--", "sleep", 0.5)
        self.assertEqual(self.document["verdict"], "waiting")

    def test_child_without_a_cpu_is_not_waiting(self):
        pinned = ["taskset", "-c", min(os.sched_getaffinity(0))]
        rivals = [self.start(*pinned, "sh", "-c", "while :; do :; done") for _ in range(3)]
        work = "(i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done); true"
        self.stat("--", *pinned, "sh", "-c", work)
        for rival in rivals:
            rival.kill()
        self.assertNotEqual(self.document["verdict"], "waiting")
        self.assertIn("ready but had no CPU", str(self.document["notices"]))

    def test_reading_random_bytes_is_in_the_kernel(self):
        self.stat("--", "dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=400")
        self.assertEqual(self.document["verdict"], "in the kernel")

    def test_attached_process_until_it_ends(self):
        worker = self.start_worker(countable(), "wait")
        process = self.start_stat("-p", worker.pid)
        self.wait_until_counting(process)
        self.finish(worker, stdin="x")
        self.assert_faults(self.finish_stat(process))

    def count_worker_beside_another(self, worker, *narrowing):
        process = self.start_stat("-a", *narrowing)
        self.wait_until_counting(process)
        self.finish(worker, stdin="x")
        self.finish(self.start(countable()))
        process.send_signal(signal.SIGINT)
        self.assert_faults(self.finish_stat(process))

    @needs_root
    def test_cgroup(self):
        cgroup = self.new_cgroup()
        worker = self.start_worker(countable(), "wait")
        (cgroup / "cgroup.procs").write_text(str(worker.pid))
        self.count_worker_beside_another(worker, "--cgroup", cgroup)

    @needs_root
    def test_uid(self):
        uid = unused_uid()
        worker = self.start_worker(countable(), "wait", user=uid, group=uid, extra_groups=[])
        self.count_worker_beside_another(worker, "--uid", uid)

    def test_duration_leaves_the_command_running(self):
        process = self.start_stat("--duration", 0.05, "--", "sh", "-c", "read x; echo $x")
        wait_until(lambda: self.output.exists() and self.output.stat().st_size, "the counts")
        process.stdin.write("alive\n")
        process.stdin.flush()
        self.assertEqual(read_line(process), "alive")
        self.assertIn("task-clock", self.finish_stat(process))

    def test_streams_and_statuses_are_the_commands(self):
        process = self.start(self.binary, "stat", "--", "sh", "-c", "cat; exit 7")
        result = self.finish(process, status=7, stdin="through")
        self.assertEqual(result.stdout, "through")
        self.assertTrue(result.stderr.startswith("IPC "), result.stderr)
        self.dogfish("stat", "--", "sh", "-c", "kill -TERM $$", status=143)
        self.dogfish("stat", "--", "./missing", status=127)
        self.dogfish("stat", "--", self.folder, status=126)

    def test_mistakes_stop_it_before_the_command_runs(self):
        for flags, words in (
            (["-e", "page-fault"], "Did you mean 'page-faults'?"),
            (["-e", "mem:watched:w"], "cannot look up 'watched'"),
            (["-o", "missing/counts"], "missing/counts"),
            (["--uid", "0"], "Add -a"),
        ):
            result = self.dogfish("stat", *flags, "--", "echo", "ran", status=125)
            self.assertIn(words, result.stderr)
            self.assertEqual(result.stdout, "")

    def test_events_shows_which_work(self):
        def search(*words):
            rows = json.loads(self.dogfish("events", *words, "--format", "json").stdout)["rows"]
            return {row["name"]: row for row in rows}

        self.assertTrue(search("FAULTS")["page-faults"]["available"])
        self.assertEqual(search("no", "such", "nonsense"), {})
        row = search("mispredicted")["branch-misses"]
        self.assertEqual(row["available"], row["reason"] is None)
        self.assertTrue(HAS_COUNTERS or not row["available"])
        self.assertRegex(self.dogfish("events", "clock").stdout, r"yes +task-clock")
        for word in ("watchpoint", "breakpoint"):
            self.assertIn("mem:ADDRESS", self.dogfish("events", word).stdout)


if __name__ == "__main__":
    unittest.main()
