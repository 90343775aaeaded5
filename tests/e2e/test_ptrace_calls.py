"""System calls under ptrace, as an ordinary user: blocking ones behave as ever, and traces are true."""

import collections
import os
import re
import signal
import unittest
from pathlib import Path

import harness
from stacks import describe, weight
from toolchain import build, require
from traces import MS, SYSTEM, WALL, TraceCase, by_leaf, events, wait_until_asleep

PATTERN = "".join(chr(ord("a") + i) for i in range(23))  # of disturbed_calls.c
SIZE = 1 << 20


class Unprivileged(TraceCase):
    """With `engine_name` "ptrace", perf events are forbidden as in a container."""

    engine_name = "ptrace"

    def setUp(self):
        super().setUp()
        self.drop_privileges()

    def start_recorder(self, *arguments, prefix=(), **options):
        denial = [build("deny_perf_events.c")] if self.engine_name == "ptrace" else []
        return super().start_recorder(*arguments, prefix=[*denial, *prefix], **options)

    def assert_undisturbed(self, group, *flags, **options):
        recording = self.record(build("disturbed_calls.c"), group, flags=flags, **options)
        self.assertEqual(recording.result.stdout, "undisturbed\n")
        return recording

    def attach(self, pid, *flags):
        recorder = self.start_recorder(*flags, "-p", pid)
        status = Path(f"/proc/{pid}/status")
        harness.wait_until(lambda: "TracerPid:\t0\n" not in status.read_text(), "the attach")
        return recorder


class BlockingCalls(Unprivileged):
    def test_time_outs_come_though_ignored_signals_never_cease(self):
        self.assert_undisturbed("waits")

    def test_a_sockets_time_out_is_found_without_a_copy_of_it(self):
        self.assert_undisturbed("waits", prefix=[build("disturbed_calls.c"), "deny"])

    def test_a_wait_goes_on_for_only_the_rest_of_its_time(self):
        # Where the start of the wait was missed, it is rightly late.
        for attempts_left in (2, 1, 0):
            result = self.record(build("disturbed_calls.c"), "late", status=None).result
            if result.returncode == 0 or not attempts_left:
                break
        self.assertEqual(result.stdout, "undisturbed\n", result.stderr)

    def test_transfers_are_completed(self):
        self.assert_undisturbed("transfers", "-F", 5000)

    def test_handlers_and_job_control_still_interrupt(self):
        self.assert_undisturbed("signals")
        self.assert_undisturbed("signals", *SYSTEM)

    def test_a_write_is_completed_after_the_recorder_is_killed(self):
        target = self.start(build("disturbed_calls.c"), "one-write")
        harness.read_line(target)
        wait_until_asleep(target.pid)
        call = Path(f"/proc/{target.pid}/syscall")
        whole = call.read_text()
        recorder = self.attach(target.pid)
        target.send_signal(signal.SIGWINCH)
        harness.wait_until(lambda: call.read_text().split()[2:3] not in ([], whole.split()[2:3]), "the rest")
        recorder.kill()
        recorder.wait()
        result = self.finish(target)
        self.assertEqual(result.stdout, "undisturbed\n")
        self.assertTrue(result.stderr == (PATTERN * SIZE)[:SIZE])

    def test_a_wait_outlasts_an_attach_and_a_detach(self):
        target = self.start(build("disturbed_calls.c", "-O0"), "one-wait")
        harness.read_line(target)
        wait_until_asleep(target.pid)
        for flags in (WALL, SYSTEM):
            recording = self.finish_recorder(self.start_recorder(*flags, "-p", target.pid, "--duration", 0.2))
            self.assertGreater(by_leaf(recording)["[blocked in epoll_wait]"], 0)
        self.assertEqual(recording.rows("syscalls"), [])
        self.assertEqual(self.finish(target).stdout, "undisturbed\n")


class Traces(Unprivileged):
    def test_calls_are_those_that_strace_counts(self):
        command = ["sh", "-c", "ls -l /usr/bin/l*; cat /no/such/file; exec true"]
        self.finish(self.start(require("strace"), "-f", "-o", "strace.txt", *command))
        lines = (self.folder / "strace.txt").read_text()
        expected = collections.Counter(re.findall(r"^\d+ +(\w+)\(", lines, re.MULTILINE))
        expected["execve"] -= 1  # the first is dogfish's
        recording = self.record(*command, flags=SYSTEM)
        self.assertEqual(recording.info["engine"], self.engine_name)
        counts = {row["name"]: row["count"] for row in recording.rows("syscalls")}
        # How often the shell's handler runs, and it then waits again, is a matter of chance.
        for name in ("rt_sigreturn", "wait4"):
            del counts[name], expected[name]
        self.assertEqual(counts, dict(expected))
        stacks = recording.folded("--metric", "syscalls")
        self.assertEqual(weight([stack for stack in stacks if stack.truncated]), 0, describe(stacks))
        (failed,) = [call for call in events(recording, "syscall") if "/no/such/file" in str(call["details"])]
        self.assertEqual((failed["details"], failed["result"]), ('AT_FDCWD, "/no/such/file", O_RDONLY', "-ENOENT"))
        self.assertIn("One stop is in its duration", recording.notices["stopped-calls"])
        self.assertEqual("page faults" in recording.notices["no-kernel-trace"], self.engine_name == "ptrace")
        self.assert_lives_are_tiled(recording)

    def test_a_mended_call_is_listed_once(self):
        recording = self.assert_undisturbed("waits", *SYSTEM)
        calls = events(recording, "syscall", query=("--focus", "waits"))
        self.assertNotIn("restart_syscall", {call["name"] for call in calls})
        for name, result in (("epoll_wait", "0"), ("nanosleep", "0"), ("accept", "-EAGAIN")):
            (call,) = [call for call in calls if call["name"] == name]
            self.assertEqual(call["result"], result)
            self.assertGreater(call["duration_ns"], 15 * MS)
            self.assertGreater(by_leaf(recording)[f"[blocked in {name}]"], 0)

    def test_waits_have_whole_stacks_and_leave_no_holes(self):
        # Without optimisation, a frame cannot be unwound from the two registers that /proc has.
        recording = self.record(build("waits.c", "-O0"), flags=WALL)
        self.assertEqual(recording.info["engine"], self.engine_name)
        self.assert_lives_are_tiled(recording)
        stacks = recording.folded("--thread", "waits")
        for function, call, least_ms in (("doze", "clock_nanosleep", 120), ("take_lock", "futex", 120)):
            found = [s for s in stacks if function in s.frames and s.frames[-1] == f"[blocked in {call}]"]
            self.assertGreater(weight(found), least_ms * MS, describe(stacks))
            self.assertTrue(all(s.frames[0] == "_start" for s in found), describe(found))

    def test_forks_execs_and_job_control_leave_no_holes(self):
        replaced = build("exec_from_thread.c", "-DDEFAULT_SPIN_US=1000")
        script = f"{replaced} /bin/sleep 0.3 & sleep 0.1; kill -STOP $!; sleep 0.1; kill -CONT $!; wait"
        for flags in (WALL, SYSTEM):
            recording = self.record("sh", "-c", script, flags=flags)
            self.assert_lives_are_tiled(recording)
            self.assertEqual(sum(wait["name"] == "birth" for wait in events(recording, "wait")), 4)
            self.assertGreater(by_leaf(recording)["[stopped]"], 0)

    def test_our_stops_are_not_the_programs_waits(self):
        recording = self.record(build("call_flood.c"), 1000, flags=SYSTEM, stdin="\n\n")
        self.assertEqual(recording.row("syscalls", "getppid")["count"], 1000)
        self.assertLess(sum(wait["name"] == "asleep" for wait in events(recording, "wait")), 50)

    def test_our_stops_are_not_the_time_of_other_code(self):
        recording = self.record(build("calls_and_work.c"), flags=SYSTEM)
        work_ns = int(recording.result.stdout) * 1000
        for metric in ("wall-ns", "cpu-ns"):
            leaves = by_leaf(recording, "--metric", metric)
            self.assertLess(leaves["work"], 1.5 * work_ns + 10 * MS, leaves)
            self.assertGreater(leaves["work"], 0, leaves)
        self.assertGreater(by_leaf(recording)["[tracing by dogfish]"], 0)
        if self.engine_name == "ptrace":
            self.assertGreater(weight(recording.folded("--metric", "cpu-ns", "--focus", "make_calls")), 0)
        ids = list(recording.notices)
        self.assertLess(ids.index("stopped-calls"), ids.index("no-kernel-trace"))
        self.assert_lives_are_tiled(recording)

    def test_waits_briefer_than_a_period_are_estimated(self):
        recording = self.record(build("brief_waits.c"), flags=WALL)
        leaves = by_leaf(recording)
        self.assertGreater(leaves["[blocked in clock_nanosleep]"], leaves["[blocked in ppoll]"])
        self.assertGreater(leaves["[blocked in ppoll]"], 0)
        self.assertIn("is estimated", recording.notices["sampled-waits"])
        self.assert_lives_are_tiled(recording)

    def test_two_programs_on_one_cpu_wait_for_each_other(self):
        chain = build("chain.c")
        recording = self.record(*self.on_one_cpu(), "sh", "-c", f"{chain} 100 & {chain} 100; wait", flags=WALL)
        self.assertGreater(by_leaf(recording, "--process", "chain")["[waiting for a CPU]"], 100 * MS)
        self.assert_lives_are_tiled(recording)


class FilledInTraces(Traces):
    engine_name = "perf+ptrace"

    def test_where_ptrace_is_refused_perf_goes_on(self):
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"  # which needs ptrace too
        recording = self.record("true", flags=SYSTEM, prefix=[require("strace"), "-f", "-o", os.devnull])
        self.assertEqual(recording.info["engine"], "perf")
        self.assertIn("ptrace would have added system calls", recording.notices["no-fill-in"])


if __name__ == "__main__":
    unittest.main()
