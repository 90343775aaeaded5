"""The ptrace engine, as an ordinary user to whom perf events are refused."""

import os
import signal
import unittest
from pathlib import Path

from harness import WORKER_CHAIN, TestCase, let_work, read_line, wait_until
from stacks import describe, weight, weight_in
from toolchain import build, build_brief, build_plugin

# Buys more stops for the same CPU time.
DENSE = ("-F", 4000)


def status_of(pid, key):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(f"{key}:"))


class Locked(TestCase):
    engines = ["ptrace"]

    def setUp(self):
        super().setUp()
        self.drop_privileges()


class Shares(Locked):
    def check_halves(self, *arguments):
        recording = self.record(build("rhythms.c"), *arguments, flags=DENSE)
        stacks = recording.stacks
        self.assertEqual(recording.info["engine"], "ptrace")
        first, second = weight_in(stacks, "first"), weight_in(stacks, "second")
        self.assertGreater(first + second, 0.6 * weight(stacks), describe(stacks))
        # Four standard deviations, for as many stops as the machine's load has allowed.
        tolerance = 0.1 + 2 / recording.info["sampled_stops"] ** 0.5
        self.assertAlmostEqual(first / (first + second), 0.5, delta=tolerance, msg=describe(stacks))
        self.assert_near(weight(stacks) / 4000, recording.info["cpu_ns"] / 1e9, 0.3)

    def test_work_between_naps(self):
        self.check_halves("naps")

    def test_work_in_step_with_the_clock(self):
        self.check_halves("clock")

    def test_work_between_system_calls(self):
        self.check_halves("calls", 3000)

    def test_more_threads_than_cores(self):
        self.check_halves("crowd", 6, 600)

    def test_thread_that_wakes_among_many_idle_ones(self):
        stacks = self.record(build("rhythms.c"), "idle", 300, flags=DENSE).stacks
        for function in ("first", "second"):
            self.assertGreater(weight_in(stacks, function), 0.1 * weight(stacks), describe(stacks))


class Stacks(Locked):
    def test_deep_stack_is_complete_and_lowers_the_rate(self):
        depth = 20000
        recording = self.record(build("recursion.c", "-DPADDING=200"), depth)
        leaves = [stack for stack in recording.stacks if "leaf" in stack.frames]
        self.assertEqual({(s.truncated, s.frames.count("descend")) for s in leaves}, {(False, depth)})
        self.assertIn("lowered the rate from 1,000 Hz", recording.notices["lowered-rate"])
        self.assertLess(recording.info["sampled_stops"], recording.info["samples"] / 2)
        self.assertGreater(weight(leaves), 100)
        self.assertLess(weight(leaves), 400)

    def test_handler_on_an_alternate_stack_has_its_callers(self):
        recording = self.record(build_brief("signal_handler.c"), "alternate-stack", flags=DENSE)
        handling = [stack for stack in recording.stacks if "leaf" in stack.frames]
        self.assertGreater(weight(handling), 0)
        self.assertEqual([s for s in handling if s.truncated or "interrupted" not in s.frames], [])

    def test_library_that_takes_the_place_of_another(self):
        plugins = build_plugin("red"), build_plugin("blue")
        recording = self.record(build("plugin_host.c"), *plugins, flags=DENSE)
        self.assertEqual(len(set(recording.result.stdout.split()[:2])), 1)
        for caller, leaf in (("first", "red"), ("second", "blue")):
            inside = [stack for stack in recording.stacks if leaf in stack.frames]
            self.assertGreater(weight(inside), 0)
            self.assertEqual(weight_in(inside, caller), weight(inside), describe(inside))


class Following(Locked):
    def test_threads_have_their_names_and_times(self):
        recording = self.record(build("threads.c"), flags=DENSE)
        for name, seconds in (("alpha", 0.1), ("beta", 0.3)):
            self.assert_near(recording.row("threads", name)["cpu_ns"] / 1e9, seconds, 0.2)

    def test_descendants(self):
        recording = self.record(build("forks.c"), flags=DENSE)
        self.assertEqual(len(recording.rows("processes")), 3)

    def test_exec_from_another_thread(self):
        stacks = self.record(build("exec_from_thread.c"), build_brief("chain.c"), flags=DENSE).stacks
        for function in ("before_exec", "middle"):
            self.assertGreater(weight_in(stacks, function), 0.1 * weight(stacks), describe(stacks))

    def test_main_thread_exits_first(self):
        stacks = self.record(build("main_exits_first.c"), build_plugin("red"), flags=DENSE).stacks
        self.assertGreater(weight_in(stacks, "red"), 0.2 * weight(stacks), describe(stacks))

    def test_several_processes_are_attached_and_let_go(self):
        workers = [self.start_worker(build("worker.c")) for _ in range(2)]
        pids = [word for worker in workers for word in ("-p", worker.pid)]
        recorder = self.start_recorder(*DENSE, *pids)
        self.wait_for_samples(recorder)
        for worker in workers:
            let_work(worker.pid, 0.05)
        recorder.send_signal(signal.SIGINT)
        recording = self.finish_recorder(recorder)
        self.assert_chains(recording, WORKER_CHAIN)
        self.assertEqual(len(recording.rows("processes")), 2)
        for worker in workers:
            self.assertEqual(status_of(worker.pid, "TracerPid"), "0")
            self.assertIn("finished", self.finish(worker).stdout)

    def test_command_runs_on_untraced_after_the_duration(self):
        script = 'until grep -q "TracerPid:.0$" /proc/$$/status; do sleep 0.05; done; exit 7'
        self.record("sh", "-c", script, flags=("--duration", "0.1"), status=7)

    def test_time_before_the_delay_is_left_out(self):
        recording = self.record(build("phases.c"), flags=("--delay", "1.2"), status=7)
        self.assertGreater(weight_in(recording.stacks, "late"), 0)
        self.assert_near(recording.info["samples"] / 1000, recording.info["cpu_ns"] / 1e9)

    def test_repeated_runs(self):
        recording = self.record(build_brief("chain.c"), flags=("--repeat", 2))
        self.assertEqual(len(recording.rows("runs")), 2)


class Signals(Locked):
    def test_statuses(self):
        self.record("sh", "-c", "exit 3", status=3)
        self.record("sh", "-c", 'trap "exit 4" USR1; kill -USR1 $$; sleep 9', status=4)
        self.record("sh", "-c", 'sh -c "kill -TERM \\$\\$"; exit $(($? - 100))', status=43)
        self.record("./missing", status=127)

    def test_parent_sees_its_child_stop_and_continue(self):
        result = self.record(build("job_control.c")).result
        self.assertEqual(result.stdout.split()[:4], ["stopped", "quiet", "continued", "exited"])

    def test_stopped_process_stays_stopped(self):
        worker = self.start_worker(build("worker.c"))
        worker.send_signal(signal.SIGSTOP)
        os.waitpid(worker.pid, os.WUNTRACED)
        self.finish_recorder(self.start_recorder("-p", worker.pid, "--duration", "0.1"))
        wait_until(lambda: status_of(worker.pid, "State") == "T", "the process to stay stopped")
        worker.send_signal(signal.SIGCONT)
        self.assertIn("finished", self.finish(worker).stdout)

    def test_suspending_the_job_stops_both_until_it_continues(self):
        # In a session of its own, a group is orphaned and ignores SIGTSTP.
        recorder = self.start_recorder(
            "--", build("worker.c"), start_new_session=False, process_group=0
        )
        worker = int(read_line(recorder))
        recorder.send_signal(signal.SIGTSTP)
        wait_until(lambda: status_of(recorder.pid, "State") == "T", "the recorder to stop")
        wait_until(lambda: status_of(worker, "State") in "tT", "the command to stop")
        os.killpg(recorder.pid, signal.SIGCONT)
        let_work(worker, 0.05)
        self.assertIn("finished", self.finish_recorder(recorder).result.stdout)

    def test_no_signal_is_lost_when_the_recorder_is_killed(self):
        program = build("job_control.c")
        for _ in range(4):
            recorder = self.start_recorder(*DENSE, "--", program, "count")
            self.assertEqual(read_line(recorder), "counting")
            recorder.kill()
            self.assertEqual(self.finish(recorder, -signal.SIGKILL).stdout.split(), ["all"])


if __name__ == "__main__":
    unittest.main()
