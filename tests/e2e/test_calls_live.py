"""Call counts that change a running program: estimates, attaching, and code that comes later."""

import os
import signal
import unittest
from pathlib import Path

from harness import EveryEngine, Recording, TestCase, let_work, needs_root, read_line, wait_until
from test_calls import CALLS, EXACT, counts
from toolchain import build


def code_of(pid):
    """The bytes of a process's executable code, without the end of its last page."""
    executable = os.readlink(f"/proc/{pid}/exe")
    maps = Path(f"/proc/{pid}/maps").read_text().splitlines()
    (line,) = (line for line in maps if line.endswith(executable) and " r-xp " in line)
    return read_code(pid, line)


def read_code(pid, line):
    start, end = (int(number, 16) for number in line.split()[0].split("-"))
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), end - start, start)


def is_patched(pid, library):
    """Whether the code of a mapped file differs from the file's."""
    for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
        if line.endswith(str(library)) and " r-xp " in line:
            return not library.read_bytes().startswith(read_code(pid, line)[:512], int(line.split()[2], 16))
    return False


def child_of(process):
    return int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()[0])


def tell(process, line):
    os.write(process.stdin.fileno(), f"{line}\n".encode())
    return read_line(process)


def wait_for_estimates(test):
    wait_until(lambda: test.output.exists() and "calls-estimated" in Recording(test, test.output).notices, "estimates")


class Estimates(EveryEngine):
    def run_busy(self, threads, forks, *flags):
        recorder = self.start_recorder(*CALLS, "--", build("busy_calls.c", *flags), threads, forks)
        read_line(recorder)
        wait_for_estimates(self)
        os.write(recorder.stdin.fileno(), b"\n" * forks)
        let_work(child_of(recorder), 0.3)
        recording = self.finish_recorder(recorder)
        return recording, int(recording.result.stdout)

    def assert_estimated(self, recording, rounds):
        rows = {row["name"]: row for row in recording.rows("calls")}
        self.assertEqual((rows["rare"]["calls"], rows["rare"]["exact"], rows["rare"]["calls_margin"]), (1, True, 0))
        truths = {"stir": 2 * rounds, "pushes": rounds, "compares": rounds}
        for name, truth in truths.items():
            self.assertAlmostEqual(rows[name]["calls"], truth, delta=0 if rows[name]["exact"] else 0.25 * truth, msg=name)
            self.assertEqual(rows[name]["exact"], rows[name]["calls_margin"] == 0)
        self.assertIn(False, [rows[name]["exact"] for name in truths])
        self.assertIn("--exact", recording.notices["calls-estimated"])
        self.assertRegex(recording.read("report", "--view", "calls"), r"~[\d,]+000 ±\d+%")

    def test_threads_under_signals(self):
        recording, rounds = self.run_busy(2, 0)
        self.assert_estimated(recording, rounds)
        counting = [stack.frames for stack in recording.stacks if "[counting calls]" in stack.frames]
        for frames in counting:
            self.assertRegex(";".join(frames), r"^([\w;]*(start_thread|work|pushes|main|handle|__restore_rt);)?\[counting calls\]")

    def test_forks_of_an_ordinary_user(self):
        self.drop_privileges()
        self.assert_estimated(*self.run_busy(1, 2, "-no-pie"))


class Live(TestCase):
    engines = ["perf"]

    def test_a_tight_loop_stays_exact(self):
        # Counting slows it too much for a part of the time to stand for the rest.
        row = self.record(build("known_calls.c"), "plain", 20_000_000, flags=CALLS).row("calls", "leaf")
        self.assertAlmostEqual(row["calls"], 40_000_001, delta=row["calls_margin"] * 3)

    def test_killed_recorder_leaves_switches_that_work(self):
        recorder = self.start_recorder(*CALLS, "--", build("busy_calls.c"), 2, 0)
        read_line(recorder)
        wait_for_estimates(self)
        recorder.kill()
        self.assertGreater(int(self.finish(recorder, -signal.SIGKILL).stdout), 0)

    def test_attaching_counts_exactly_and_leaves_the_code_as_it_was(self):
        self.drop_privileges()
        program = build("known_calls.c")
        server = self.start(program, "requests", 10)
        for requests in (2, 3):
            self.assertEqual(tell(server, ""), "320")
            before = code_of(server.pid).rstrip(b"\0")
            self.output.unlink(missing_ok=True)
            recorder = self.start_recorder(*CALLS, "-p", server.pid, "--calls-in", "libc")
            wait_until(lambda: self.output.exists() and b"ENTR" in self.output.read_bytes(), "the patches")
            for _ in range(requests):
                self.assertEqual(tell(server, ""), "320")
            self.dogfish("ctl", "finish", "--pid", recorder.pid)
            rows = {row["name"]: (row["calls"], row["exact"]) for row in self.finish_recorder(recorder).rows("calls")}
            self.assertEqual((rows["twice"], rows["main"]), ((10 * requests, True), (0, True)))
            self.assertTrue(code_of(server.pid).startswith(before))
        self.finish(server)

    @needs_root
    def test_attaching_again_and_again_to_another_users_busy_threads(self):
        self.drop_privileges()
        worker = self.start_worker(build("busy_calls.c"), 3, 0)
        self.account = {}
        for flags in (CALLS, EXACT, CALLS, (*CALLS, "--callers")):
            recording = self.finish_recorder(self.start_recorder(*flags, "-p", worker.pid, "--duration", "0.1"))
            self.assertGreater(max(counts(recording)[name] or 0 for name in ("stir", "pushes", "compares")), 0)
        self.finish(worker)

    def test_attaching_after_the_main_thread_has_exited(self):
        never_written = self.folder / "plugin"  # so that it waits in dlopen
        os.mkfifo(never_written)
        worker = self.start(build("main_exits_first.c"), never_written)
        wait_until(lambda: "zombie" in Path(f"/proc/{worker.pid}/status").read_text(), "its main thread to exit")
        recording = self.finish_recorder(self.start_recorder(*CALLS, "-p", worker.pid, "--duration", "0.1"))
        self.assertEqual(counts(recording)["main"], 0)

    def test_a_suspended_process_is_refused_and_stays_so(self):
        worker = self.start_worker(build("busy_calls.c"), 1, 0)
        worker.send_signal(signal.SIGSTOP)
        status = Path(f"/proc/{worker.pid}/status")
        wait_until(lambda: "T (stopped)" in status.read_text(), "the stop")
        self.assertIn("suspended", self.finish(self.start_recorder(*CALLS, "-p", worker.pid), 125).stderr)
        wait_until(lambda: "T (stopped)" in status.read_text(), "the stop to last")

    def test_a_library_that_is_loaded_later_and_again(self):
        library = self.copy(build("known_calls.c", "-shared", "-fPIC"), "libknown.so")
        recorder = self.start_recorder(*CALLS, "--calls-in", "libknown", "--", build("loads_later.c"), library)
        for _ in range(2):
            tell(recorder, "l")
            wait_until(lambda: is_patched(child_of(recorder), library), "the patches")
            self.assertEqual(tell(recorder, "w"), "11")
            tell(recorder, "u")
        rows = {row["name"]: row for row in self.finish_recorder(recorder).rows("calls")}
        self.assertEqual((rows["leaf"]["calls"], rows["leaf"]["exact"], rows["never"]["calls"]), (4, False, None))

    def test_programs_behind_a_shell(self):
        program = build("known_calls.c")
        for script, flags in (('exec "$0" requests 10', ()), ('"$0" requests 10; exit', ("--calls-in", program.name))):
            recorder = self.start_recorder(*CALLS, *flags, "--", "sh", "-c", script, program)
            tell(recorder, "")
            pid = child_of(recorder)
            if flags:
                pid = int(Path(f"/proc/{pid}/task/{pid}/children").read_text())
            wait_until(lambda: is_patched(pid, program), "the patches")
            tell(recorder, "")
            recording = self.finish_recorder(recorder)
            row = recording.row("calls", "twice")
            self.assertIn((row["calls"], row["exact"]), ((10, False), (20, False)))
            self.assertNotIn("uncounted-programs", recording.notices)


class LockedDown(Estimates):
    """Counting borrows the threads of the ptrace engine."""

    engines = ["ptrace"]
    test_threads_under_signals = None
    test_attaching = Live.test_attaching_counts_exactly_and_leaves_the_code_as_it_was
    test_a_library_that_is_loaded_later = Live.test_a_library_that_is_loaded_later_and_again

    def setUp(self):
        super().setUp()
        self.drop_privileges()


if __name__ == "__main__":
    unittest.main()
