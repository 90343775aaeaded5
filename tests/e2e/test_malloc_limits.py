"""What a malloc trace cannot reach, and what happens when either side stops or dies."""

import os
import select
import signal
import unittest

from allocations import INCLUDE, MALLOC, MallocCase, by_leaf, flows, known_blocks
from harness import IS_ROOT, Recording, limits, needs_root, read_line, wait_until
from toolchain import build, require, require_flags


class Reach(MallocCase):
    def refusal(self, *arguments):
        result = self.finish(self.start_recorder(*arguments), 125)
        self.assertFalse(self.output.exists())
        return " ".join(result.stderr.split())

    def test_a_static_program(self):
        self.assertRegex(self.refusal(*MALLOC, "--", known_blocks("-static"), "pools"), "statically.*-static")

    @needs_root
    def test_a_setuid_program(self):
        program = self.copy(known_blocks())
        program.chmod(0o4755)
        if os.statvfs(program).f_flag & os.ST_NOSUID:
            self.skipTest("the temporary folder is mounted nosuid")
        self.drop_privileges()
        self.assertRegex(self.refusal(*MALLOC, "--", program, "pools"), "setuid.*plain copy")

    def test_attaching(self):
        self.assertRegex(self.refusal(*MALLOC, "-p", os.getpid()), "cannot attach.*-- COMMAND")

    def test_wrong_sampling(self):
        self.assertIn("--preset malloc", self.refusal("--sample-bytes", "1k", "--", "true"))
        self.assertIn("512k", self.refusal(*MALLOC, "--sample-bytes", "much", "--", "true"))

    def test_children_out_of_reach_are_named_and_undisturbed(self):
        require_flags("-m32")
        static, narrow = known_blocks("-static"), build("own_malloc.c", "-m32", name="narrow")
        recording = self.trace("sh", "-c", f"{static} pools && {narrow} 2>&1 && {flows()} started")
        self.assertEqual(recording.result.stdout, "")
        self.assertEqual(recording.info["untraced_count"], 2)
        self.assertRegex(" ".join(recording.notices.values()), "known_blocks.*statically.*narrow.*x86-64")
        self.assert_weights(recording, "allocs", {"started": 1})

    def test_an_executable_with_its_own_malloc(self):
        recording = self.trace(build("own_malloc.c", "-fno-builtin"))
        self.assertEqual(recording.info["own_allocator"], "own_malloc")
        self.assertIn("malloc of their own", " ".join(recording.result.stderr.split()))

    def test_a_program_that_the_loader_is_asked_to_run(self):
        recording = self.trace("env", "/lib64/ld-linux-x86-64.so.2", flows(), "started")
        self.assert_weights(recording, "allocs", {"started": 1})
        self.assert_whole(recording)

    def test_without_perf_events(self):
        recording = self.trace(flows(), "started", prefix=[build("deny_perf_events.c")])
        self.assert_weights(recording, "allocs", {"started": 1})

    def test_a_program_with_little_address_space(self):
        recording = self.trace("sh", "-c", f"ulimit -v 200000; exec {flows()} started")
        self.assert_weights(recording, "allocs", {"started": 1})

    @needs_root
    def test_a_program_that_becomes_another_user(self):
        become = [require("setpriv"), "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        recording = self.trace(*become, "sh", "-c", f"exec {flows()} started 2>&1")
        self.assertEqual(recording.result.stdout, "")
        # It depends on whether that user may read the build folder.
        self.assertEqual(by_leaf(recording, "allocs")["started"] + recording.info["untraced_count"], 1)


class Ends(MallocCase):
    def start_stepwise(self, *flags, command=None):
        recorder = self.start_recorder(*MALLOC, *flags, "--", *(command or [known_blocks(), "stepwise"]))
        read_line(recorder)
        return recorder

    @staticmethod
    def send(recorder, line="s"):
        recorder.stdin.write(f"{line}\n")
        recorder.stdin.flush()

    def step(self, recorder, line="s"):
        self.send(recorder, line)
        read_line(recorder)

    def test_a_crash_keeps_all_that_came_before(self):
        recording = self.trace(known_blocks(), "crash", status=128 + signal.SIGILL, preexec_fn=limits(CORE=0))
        self.assert_weights(recording, "leaked-bytes", {"crash": 3000})
        self.assert_whole(recording)

    def test_it_waits_for_a_recorder_that_lives(self):
        recorder = self.start_stepwise()
        self.step(recorder, "m")
        recorder.send_signal(signal.SIGSTOP)
        self.send(recorder, "m")
        self.assertEqual(select.select([recorder.stdout], [], [], 0.4)[0], [])
        recorder.send_signal(signal.SIGCONT)
        recording = self.finish_recorder(recorder)
        self.assert_weights(recording, "allocs", {"small_and_brief": 1_000_000})
        self.assertGreater(recording.info["held_ns"], 0)
        said = " ".join(recording.result.stderr.split())
        self.assertRegex(said, r"2,000,0\d\d events, none lost.*`dogfish report .*with \d+ source files?")
        self.assert_whole(recording)

    def test_it_runs_on_without_a_recorder_that_died(self):
        if IS_ROOT:
            self.drop_privileges()  # whose copy of dogfish has no library beside it
        script = f"{known_blocks()} stepwise; echo $?; {flows()} started; echo $?"
        recorder = self.start_stepwise(command=["sh", "-c", script])
        self.step(recorder)
        wait_until(lambda: "stepwise" in self.dogfish("report", self.output, status=None).stdout, "a flush")
        recorder.send_signal(signal.SIGSTOP)
        self.send(recorder, "m")
        recorder.kill()
        result = self.finish(recorder, -signal.SIGKILL)
        self.assertEqual((result.stdout, result.stderr), ("ready\n0\n0\n", ""))
        recording = Recording(self, self.output)
        self.assertFalse(recording.info["complete"])
        self.assertGreaterEqual(by_leaf(recording, "allocs")["stepwise"], 1)

    def test_a_pause_makes_no_false_leak(self):
        recorder = self.start_stepwise("--paused")
        for action in ["start", "stop", "start"]:
            self.step(recorder)
            self.dogfish("ctl", action, "--pid", recorder.pid)
        self.step(recorder)
        recording = self.finish_recorder(recorder)
        self.assert_weights(recording, "alloc-bytes", {"stepwise": 1002 + 1004})
        self.assert_weights(recording, "leaked-bytes", {"stepwise": 1004})
        self.assert_whole(recording)

    def test_the_limit_on_events(self):
        recording = self.trace(known_blocks(), "many", flags=["--max-events", "1000"])
        self.assertTrue(recording.info["is_full"])
        self.assertAlmostEqual(recording.info["samples"], 1000, delta=3)

    def test_a_program_that_scribbles_on_the_rings(self):
        for seed in range(3):
            recording = self.trace(flows(), "scribbles", seed)
            self.assertTrue(recording.info["complete"])
            self.assertGreater(by_leaf(recording, "allocs")["scribbles"], 0)

    def test_a_program_that_overwrites_all_that_it_shares(self):
        recording = self.trace(build("scribbles.c", f"-I{INCLUDE}"))
        self.assertTrue(recording.info["complete"])
        self.assertEqual(len(recording.rows("processes")), 1)
        for notice, fact in [("lost", "lost"), ("lost-marks", "lost_marks")]:
            self.assertIn("wrote over the memory", recording.notices[notice])
            self.assertLess(recording.info[fact], 10**9)


if __name__ == "__main__":
    unittest.main()
