"""Call counts are exact or say why they are unknown, and the program runs as it does without them."""

import json
import os
import signal
import time
import unittest
from pathlib import Path

from harness import EveryEngine, Recording, TestCase, needs_root, read_line, unused_uid, wait_until
from stacks import weight
from toolchain import PROGRAMS, build, split_debug, symbols

CALLS = ("--preset", "calls")
EXACT = (*CALLS, "--exact")


def counts(recording, *query):
    return {row["name"]: row["calls"] for row in recording.rows("calls", *query)}


class Counting(TestCase):
    engines = ["perf"]

    def count(self, way, rounds, *flags, program=None, **options):
        return self.record(program or build("known_calls.c"), way, rounds, flags=EXACT + flags, **options)

    def assert_counts(self, recording, **expected):
        found = counts(recording)
        self.assertEqual({name: found.get(name, "no row") for name in expected}, expected)


class Counts(Counting):
    def test_each_kind_of_executable(self):
        for flags in ((), ("-no-pie", "-fcf-protection"), ("-static",)):
            with self.subTest(flags):
                program = build("known_calls.c", *flags)
                recording = self.count("plain", 1000, program=program)
                self.assert_counts(recording, main=1, twice=1000, leaf=2001, rare=1, never=0)
                self.assertEqual(recording.result.stdout, self.finish(self.start(program, "plain", 1000)).stdout)

    def test_inlined_functions(self):
        rows = {row["name"]: row for row in self.count("plain", 1).rows("calls")}
        facts = {name: (row["calls"], row["exact"], row["reason"]) for name, row in rows.items()}
        self.assertEqual(facts["leaf"], (3, True, None))
        self.assertEqual(facts["only_inlined"], (None, False, "inlined"))
        self.assertEqual(rows["also_inlined"]["calls"], 1)
        self.assertIn("only its out-of-line calls", rows["also_inlined"]["reason"])

    def test_awkward_entries(self):
        recording = self.record(build("awkward_driver.c", PROGRAMS / "awkward_entries.S"), flags=CALLS)
        self.assert_counts(recording, padded=100, branches=100, calls_at_once=100, calls_by_pointer=100, reads_global=200)
        rows = {row["name"]: row for row in recording.rows("calls")}
        unknown = {"crowded": "too short", "loops_inside": "a jump", "switches": "a jump", "loops_to_start": "loop"}
        for name, reason in unknown.items():
            self.assertIsNone(rows[name]["calls"], name)
            self.assertIn(reason, rows[name]["reason"])

    def test_stripped_program(self):
        program = build("known_calls.c")
        recording = self.count("plain", 10, program=split_debug(program, self.folder)[0])
        self.assertEqual(counts(recording)[f"known_calls+{symbols(program)['leaf']:#x}"], 21)

    def test_threads_of_an_ordinary_user(self):
        self.drop_privileges()
        self.assert_counts(self.count("threads", 3_000_000), work=4, twice=12_000_000, leaf=24_000_000)

    def test_more_children_than_lanes(self):
        self.assert_counts(self.count("children", 20_000), work=601, twice=601 * 20_000)

    def test_signal_handlers(self):
        recording = self.count("signals", 5_000_000, "--callers")
        handled = int(recording.result.stdout)
        self.assertGreater(handled, 0)
        self.assert_counts(recording, handle=handled, leaf=10_000_000 + handled)

    def test_exceptions(self):
        found = counts(self.record(build("exceptions.cpp", compiler="g++"), flags=CALLS))
        self.assertGreaterEqual(found["thrower"], 100)
        self.assertEqual(found["thrower"], found["cleaner"])

    def test_killed_program(self):
        self.assert_counts(self.count("crash", 777, status=128 + signal.SIGKILL), twice=777)

    def test_calls_that_an_exec_has_hidden_make_a_lower_bound(self):
        row = self.count("exec", 5).row("calls", "twice")
        self.assertEqual((row["exact"], row["calls"] >= 5), (False, True))
        self.assertIn("calls may be missing", row["reason"])

    def test_other_programs_are_said_to_be_uncounted(self):
        recording = self.record("sh", "-c", "/bin/true; /bin/true; exit", flags=CALLS)
        self.assertIn("2 programs", recording.notices["uncounted-programs"])

    def test_libraries(self):
        self.drop_privileges()
        recording = self.count("threads", 1, "--calls-in", "libc", "--calls-in", "libabsent")
        self.assert_counts(recording, pthread_create=4, pthread_join=4, twice=4)
        self.assertIn("libabsent: no such library", recording.notices["uncounted"])

    def test_callers(self):
        recording = self.count("plain", 5_000_000, "--callers")
        (leaf,) = recording.rows("calls", "--function", "leaf")
        self.assertEqual([(row["name"], row["calls"]) for row in leaf["callers"]], [("twice", 10_000_000), ("rare", 1)])
        for view, subject, name in (("callers", "twice", "work"), ("callees", "work", "twice"), ("branches", "work", "twice")):
            rows = recording.rows(view, "--function", subject)
            rows = rows[0].get("children", rows)
            self.assertEqual([row["calls_from_caller"] for row in rows if row["name"] == name], [5_000_000])
        self.assertIn("per caller, not per path", recording.read("report", "--view", "tree"))


class Reports(EveryEngine):
    def test_stacks_and_times(self):
        recording = self.record(build("known_calls.c"), "plain", 20_000_000, flags=EXACT)
        counting = [stack for stack in recording.stacks if "[counting calls]" in stack.frames]
        self.assertGreater(weight(counting), 0)
        for stack in counting:
            self.assertRegex(";".join(stack.frames), r"^_start;[\w;]*?(main;(plain;(rare;|work;(twice;)?)?)?)\[counting calls\]")
        self.assertLessEqual(recording.info["truncated"], 1)  # the exit
        self.assertIn("counting-cost", recording.notices)

        report = json.loads(recording.read("report", "--view", "heavy", "--format", "json"))
        (work,) = (row for row in report["rows"] if row["name"] == "work")
        self.assertEqual((work["calls"], work["total_per_call_ps"]), (1, work["total"] * report["ns_per_unit"] * 1000))
        flat = recording.rows("flat")
        self.assertEqual(flat[-1]["cumulative_ns"], report["total"] * report["ns_per_unit"])
        self.assertRegex(recording.read("report", "--view", "flat"), r"% time +cumulative +self +calls +self/call +total/call")

        part = json.loads(recording.read("report", "--view", "calls", "--from", "0.01", "--format", "json"))
        self.assertIn("calls-unfiltered", [notice["id"] for notice in part["notices"]])
        self.assertEqual({row["total_per_call_ps"] for row in part["rows"]}, {None})


class Control(Counting):
    def serve(self, *flags, program=None):
        return self.start_recorder(*CALLS, *flags, "--", program or build("known_calls.c"), "requests", 10)

    def ask(self, recorder):
        os.write(recorder.stdin.fileno(), b"\n")
        self.assertEqual(read_line(recorder), "320")

    def test_only_calls_while_sampling_count(self):
        recorder = self.serve("--paused")
        for request in ("start", "stop", "start", "stop"):
            self.ask(recorder)
            self.dogfish("ctl", request, "--pid", recorder.pid)
        self.ask(recorder)
        self.assert_counts(self.finish_recorder(recorder), work=2, twice=20, main=0)

    def test_the_last_stretch_has_its_own_calls(self):
        recorder = self.serve("--last", "0.2")
        self.ask(recorder)
        time.sleep(1.3)
        self.ask(recorder)
        said = self.dogfish("ctl", "save", "--pid", recorder.pid).stdout
        self.assert_counts(Recording(self, said.removeprefix("Saved: ").strip()), work=1, twice=10, main=0)
        self.finish(recorder)

    def test_killed_recorder_leaves_counts_and_a_working_program(self):
        recorder = self.serve()
        self.ask(recorder)
        wait_until(lambda: self.output.exists() and counts(Recording(self, self.output)).get("twice") == 10, "the counts")
        recorder.kill()
        self.ask(recorder)
        self.finish(recorder, -signal.SIGKILL)

    def test_recorder_killed_while_it_holds_the_program(self):
        program = build("known_calls.c")
        for delay_s in (0, 0.0003, 0.001, 0.003, 0.01, 0.03):
            recorder = self.serve("--calls-in", "libc")
            children = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children")
            while not any(Path(f"/proc/{pid}/exe").resolve() == program for pid in children.read_text().split()):
                self.assertIsNone(recorder.poll())
            time.sleep(delay_s)
            recorder.kill()
            self.ask(recorder)
            self.assertEqual(self.finish(recorder, -signal.SIGKILL).stdout, "0\n")

    def test_refusals(self):
        for arguments, status, words in (
            ((*CALLS, "-a", "--uid", unused_uid()), 125, "whole machine"),
            (("--exact", "--", "true"), 125, "--preset calls"),
            (("--callers", "--", "true"), 125, "--preset calls"),
            ((*CALLS, "--", "./absent"), 127, "cannot run"),
        ):
            self.assertIn(words, self.dogfish("record", *arguments, status=status).stderr)
        self.assertIn("--preset calls", self.dogfish("report", self.record("true").path, "--view", "calls", status=1).stderr)
        self.assertIn("no sample fell", self.dogfish("annotate", self.count("plain", 1).path, "never", status=1).stderr)

    @needs_root
    def test_program_that_would_lose_its_privileges(self):
        program = self.copy(build("known_calls.c"))
        program.chmod(0o2755)
        self.drop_privileges()
        self.assertIn("lose its privileges", self.count("plain", 1, program=program, status=125).result.stderr)


class Choosers(TestCase):
    def test_an_ifunc_is_not_counted_as_its_resolver(self):
        recording = self.record(build("chosen_calls.c"), flags=["--preset", "calls"])
        rows = {row["name"]: row for row in recording.rows("calls", "--limit", "0")}
        self.assertEqual((rows["chosen"]["calls"], rows["variant"]["calls"]), (None, 1000))
        self.assertIn("ifunc", rows["chosen"]["reason"])


if __name__ == "__main__":
    unittest.main()
