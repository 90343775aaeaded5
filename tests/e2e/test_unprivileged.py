"""An ordinary user at perf_event_paranoid=2 gets right stacks, and is told what is missing."""

import os
import unittest

from harness import CHAIN, WORKER_CHAIN, Recording, TestCase, limits, needs_root, read_line
from stacks import weight_in
from toolchain import build, build_plugin

LITTLE_LOCKED_MEMORY = limits(MEMLOCK=64 << 10)


class Unprivileged(TestCase):
    def setUp(self):
        super().setUp()
        self.drop_privileges()

    def test_first_command_of_a_newcomer(self):
        self.assertRegex(self.dogfish("--", build("chain.c")).stderr, r"\d%.* leaf ")
        (path,) = self.folder.glob("*.dogfish")
        self.assert_chains(Recording(self, path), CHAIN)

    def test_stacks_are_complete_and_have_no_kernel_frames(self):
        recording = self.record(build("chain.c"))
        self.assert_chains(recording, CHAIN)
        self.assert_near(recording.info["samples"], 250)
        self.assertFalse(recording.info["sees_kernel"] or recording.info["per_cpu_timers"])
        self.assertFalse([stack for stack in recording.stacks if stack.kernel])

    def test_threads_and_children(self):
        recording = self.record("sh", "-c", '"$0"; "$1"', build("threads.c"), build("chain.c"))
        self.assert_chains(recording, "alpha;work", "beta;work", CHAIN)

    def test_vdso(self):
        self.assert_chains(self.record(build("vdso.c")), "main;read_clock;?;...")

    def test_main_thread_exits_first(self):
        recording = self.record(build("main_exits_first.c"), build_plugin("late_leaf"))
        self.assert_chains(recording, "survivor;leaf", "survivor;plugin_run;late_leaf")

    def test_exec_from_another_thread(self):
        recording = self.record(build("exec_from_thread.c"), build("chain.c"))
        self.assert_chains(recording, "launcher;before_exec", CHAIN)

    def test_binary_replaced_during_the_run(self):
        program, replacement = self.copy(build("replaces_itself.c")), self.copy(build("chain.c"))
        self.assert_chains(self.record(program, replacement), "main;original")

    def test_little_locked_memory(self):
        recording = self.record(build("chain.c"), 500, preexec_fn=LITTLE_LOCKED_MEMORY)
        self.assert_chains(recording, CHAIN)
        self.assert_near(recording.info["samples"], 500)

    def test_deep_stack_with_little_locked_memory(self):
        recording = self.record(build("recursion.c"), 900, preexec_fn=LITTLE_LOCKED_MEMORY)
        self.assert_chains(recording, f"main;{'descend;' * 900}leaf")

    def test_two_recorders_share_the_users_locked_memory(self):
        first = self.start_recorder("--", build("worker.c"))
        read_line(first)
        first_output, self.output = self.output, self.folder / "second.dogfish"
        self.assert_chains(self.record(build("chain.c")), CHAIN)
        self.finish(first)
        self.assert_chains(Recording(self, first_output), WORKER_CHAIN)

    def test_unseen_kernel_time_is_stated(self):
        recording = self.record(build("kernel_time.c"))
        info = recording.info
        self.assert_near(info["cpu_ns"], 0.5e9)
        self.assertGreater(info["kernel_ns"], 0.6 * info["cpu_ns"])
        self.assertLess(info["sampled_ns"], 0.4 * info["cpu_ns"])
        self.assertIn("kernel", recording.notices["unsampled-time"])
        self.assertIn("kernel", recording.read("report"))
        self.assertNotIn("mostly-waited", recording.notices)

    def test_short_threads_are_sampled_or_their_time_is_stated(self):
        recording = self.record(build("short_threads.c"), 2000)
        due = int(recording.result.stdout) / 1000
        self.assertGreater(recording.info["cpu_ns"], 0.9 * due * 1e6)
        if weight_in(recording.stacks, "brief_work") < 0.6 * due:
            self.assertIn("unsampled-time", recording.notices)

    def test_short_processes_with_few_descriptors(self):
        recording = self.record(build("short_processes.c"), 2000, preexec_fn=limits(NOFILE=256))
        self.assertTrue(recording.info["complete"])
        self.assertGreater(recording.info["cpu_ns"], 2000 * 400e3)
        self.assertIn("unsampled-time", recording.notices)

    def test_attach(self):
        worker = self.start_worker(build("worker.c"), "threaded")
        recording = self.finish_recorder(self.start_recorder("-p", worker.pid, "--duration", 0.5))
        self.assert_chains(recording, WORKER_CHAIN, "early_thread;leaf")
        self.assertEqual(self.finish(worker).stdout, "finished\n")

    @needs_root
    def test_attach_to_another_users_process_is_refused(self):
        worker = self.start_worker(build("worker.c"), user=0, group=0)
        result = self.finish(self.start_recorder("-p", worker.pid, "--duration", 0.1), status=125)
        self.assertIn(str(worker.pid), result.stderr)
        self.assertRegex(result.stderr, "sudo|root")
        self.assertFalse(self.output.exists())

    def test_whole_machine_is_refused_with_a_remedy(self):
        unused_uid = 61234 + os.getpid() % 3000
        recorder = self.start_recorder("-a", "--uid", unused_uid, "--duration", 0.1)
        self.assertRegex(self.finish(recorder, status=125).stderr, "sudo|sysctl")
        self.assertFalse(self.output.exists())


if __name__ == "__main__":
    unittest.main()
