"""`dogfish record -e`: events other than time, on a program that causes known numbers of them."""

import json
import re
import subprocess
import unittest

from harness import EveryEngine, Recording, TestCase, needs_root, read_line, unused_uid, wait_until
from stacks import weight
from toolchain import build, line_of, require

# So few that not even the smallest rings can overflow with their counts.
UNITS = 300
WATCHED = "mem:watched:w"
CALL = "syscalls:sys_enter_getppid"


def program(*flags):
    return build("counted_events.c", *flags)


class Events(TestCase):
    def sample(self, events, *flags, units=UNITS, built=None):
        recorder = self.start_recorder("-e", events, *flags, "--", built or program(), units)
        result = self.finish(recorder, None)
        if result.returncode == 125 and re.search("tracefs|watch that", result.stderr):
            self.skipTest(result.stderr)
        self.assertEqual(result.returncode, 0, result.stderr)
        return Recording(self, self.output, result)

    def own(self, recording, metric, function):
        rows = recording.rows("heavy", "--metric", metric)
        return sum(row["self"] for row in rows if row["name"] == function)

    def assert_under(self, recording, metric, chain, count):
        """Only a stack that was cut, and says so, may be missing."""
        stacks = recording.folded("--metric", metric)
        text = recording.read("export", "--format", "folded", "--metric", metric)
        found = sum(int(line.split()[-1]) for line in text.splitlines() if f";{chain} " in line)
        self.assertLessEqual(found, count)
        self.assertGreaterEqual(found, count - weight([s for s in stacks if s.truncated]))
        self.assertGreater(found, 0)


class Exact(Events, EveryEngine):
    def test_each_event_is_a_metric_with_exact_counts(self):
        recording = self.sample(f"faults,{WATCHED}", "--period", 1)
        self.assertEqual(self.own(recording, "faults", "touch"), 4 * UNITS)
        self.assert_under(recording, "page-faults", "main;few_pages;touch", UNITS)
        self.assert_under(recording, "page-faults", "main;many_pages;touch", 3 * UNITS)
        self.assert_under(recording, WATCHED, "main;store", UNITS)
        faults, stores = recording.info["counted"]
        self.assertEqual((stores["weight"], stores["total"]), (UNITS, UNITS))
        self.assertEqual(stores["basis"], "exact")
        self.assertEqual(recording.info["samples"], faults["samples"] + UNITS)
        self.assertEqual((recording.info["lost"], recording.info["sampled_ns"]), (0, 0))
        # The processor reports the instruction after the store, which is on the next line.
        [line] = [row for row in recording.rows("lines", "--metric", WATCHED) if row["self"]]
        self.assertEqual(line["line"], line_of("counted_events.c", "STORE"))
        self.assertRegex(recording.read("annotate", "store", "--metric", WATCHED), r"100.0%.*mov")

    def test_a_period_is_each_sample_s_weight(self):
        recording = self.sample("page-faults", "--period", 10)
        [faults] = recording.info["counted"]
        self.assertEqual((faults["weight"], faults["basis"]), (10 * faults["samples"], "sampled"))
        self.assert_near(self.own(recording, "page-faults", "touch"), 4 * UNITS, 0.1)

    @needs_root
    def test_tracepoint(self):
        recording = self.sample(CALL)
        self.assertEqual(recording.info["samples"], 2 * UNITS)
        self.assert_under(recording, CALL, "main;ask_parent;syscall", 2 * UNITS)

    @needs_root
    def test_a_timer_that_interrupts_a_tracepoint_s_program_spoils_neither(self):
        if self.engine != "bpf":
            self.skipTest("only the bpf engine runs programs")
        recording = self.sample(f"cpu-clock,{CALL}", "--period", 1, "-F", 10000, units=5000)
        self.assertEqual(recording.info["counted"][1]["samples"], 10000)

    def test_attached(self):
        target = self.start(program(), UNITS, "wait")
        read_line(target)
        recorder = self.start_recorder("-e", f"faults,{WATCHED}", "--period", 1, "-p", target.pid)
        self.wait_for_recording(recorder)
        self.finish(target, stdin="\n")
        recording = self.finish_recorder(recorder)
        self.assertEqual(self.own(recording, "faults", "touch"), 4 * UNITS)
        self.assertEqual(self.own(recording, WATCHED, "store"), UNITS)

    @needs_root
    def test_machine_narrowed_to_a_user(self):
        uid = unused_uid()
        target = self.start(program(), UNITS, "wait", user=uid, group=uid, extra_groups=[])
        stranger = self.start(program(), UNITS, "wait")
        read_line(target)
        recorder = self.start_recorder("-e", "faults", "--period", 1, "-a", "--uid", uid)
        self.wait_for_recording(recorder)
        self.finish(target, stdin="\n")
        self.finish(stranger, stdin="\n")
        recorder.terminate()
        recording = self.finish_recorder(recorder, None)
        self.assertEqual({row["pid"] for row in recording.rows("processes")}, {target.pid})
        self.assertEqual(self.own(recording, "faults", "touch"), 4 * UNITS)

    def wait_for_recording(self, recorder):
        def has_begun():
            self.assertIsNone(recorder.poll())
            result = self.dogfish("info", self.output, "--format", "json", status=None)
            return result.returncode == 0 and json.loads(result.stdout)["recorded_ns"] > 0

        wait_until(has_begun, "the recorder")


class Others(Events):
    def test_a_burst_without_privilege_is_counted_or_said_to_be_lost(self):
        self.drop_privileges()
        recording = self.sample("page-faults", "--period", 1, units=5000)
        [faults] = recording.info["counted"]
        self.assertTrue(faults["user_only"])
        self.assertEqual(faults["samples"] + faults["lost"], faults["total"])
        self.assertGreaterEqual(faults["total"], 20000)
        is_said = "of page-faults lost" in recording.notices.get("lost", "")
        self.assertEqual(is_said, faults["lost"] > 0)

    def test_frequency_and_clock(self):
        recording = self.sample("page-faults,task-clock", "-F", 5000, units=3000)
        faults, clock = recording.info["counted"]
        self.assertEqual(faults["frequency_hz"], 5000)
        self.assertEqual((clock["period"], clock["unit"]), (200000, "ns"))
        self.assert_near(faults["weight"], faults["total"])

    def test_watchpoint_by_address(self):
        built = program("-no-pie")
        symbols = subprocess.check_output([require("nm"), built], text=True).split()
        address = symbols[symbols.index("watched") - 2]
        self.assertEqual(self.sample(f"mem:0x{address}/8:w", built=built).info["samples"], UNITS)

    def test_events_per_call_and_formulas(self):
        flags = ("--period", 1, "--preset", "calls", "--formula", "kib = 4 * faults")
        recording = self.sample(f"faults,{WATCHED}", *flags)
        touch = recording.row("heavy", "touch")
        self.assertEqual((touch["page-faults_per_call"], touch["kib"]), (UNITS, 16 * UNITS))
        [store] = [r for r in recording.rows("heavy", "--metric", WATCHED) if r["name"] == "store"]
        self.assertEqual(store[f"{WATCHED}_per_call"], 1)

    def test_refusals_do_not_run_the_command(self):
        cases = [
            (("-e", "mem:wached"), "Did you mean 'watched'?"),
            (("-e", "mem:table"), "mem:table/8"),
            (("-e", "page-fault"), "Did you mean 'page-faults'?"),
            (("--period", 5), "Name them with -e"),
        ]
        for flags, words in cases:
            recorder = self.start_recorder(*flags, "--", program(), 1, "wait")
            result = self.finish(recorder, 125)
            self.assertIn(words, result.stderr)
            self.assertEqual(result.stdout, "")
            self.assertFalse(self.output.exists())

    def test_cycles_are_sampled_or_refused_with_the_remedy(self):
        recorder = self.start_recorder("-e", "cycles", "--", program(), 5000)
        result = self.finish(recorder, None)
        if result.returncode:
            self.assertEqual(result.returncode, 125)
            self.assertRegex(result.stderr, r"(?s)cannot sample cycles: .*--simulate")
        else:
            [cycles] = Recording(self, self.output).info["counted"]
            self.assertGreater(cycles["weight"], cycles["samples"])


if __name__ == "__main__":
    unittest.main()
