"""`dogfish record` as a command: its flags, signals, exit statuses and messages."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import stat
import struct
import subprocess
import termios
import unittest
from pathlib import Path

from harness import (
    CHAIN,
    TIMEOUT_S,
    WORKER_CHAIN,
    Recording,
    TestCase,
    has_bpf,
    let_work,
    limits,
    read_line,
    wait_until,
)
from stacks import weight_in
from toolchain import build, require

MAGIC = b"\x89DOGFISH"


class Summary(TestCase):
    def test_bare_command_records_and_sums_up_on_standard_error(self):
        script = '"$0"; echo out; exit 3'
        result = self.dogfish("--", "sh", "-c", script, build("chain.c"), status=3)
        self.assertEqual(result.stdout, "out\n")
        self.assertRegex(result.stderr, r"\d%.* leaf ")
        (path,) = self.folder.glob("*.dogfish")
        self.assertIn(path.name, result.stderr)
        self.assert_chains(Recording(self, path), CHAIN)

    def test_output_that_is_no_terminal_gets_no_control_characters(self):
        log = self.folder / "log"
        with log.open("wb") as file:
            self.dogfish("--", build("chain.c"), 1200, stderr=file)
        self.assertIn(b"leaf", log.read_bytes())
        self.assertNotRegex(log.read_bytes(), rb"[\r\x1b]")

    def record_on_terminal(self, *command):
        """Returns the recorder, and the other end of its terminal of 100 columns."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        self.environment["TERM"] = "xterm"
        recorder = self.start_recorder(
            "--",
            *command,
            stderr=terminal,
            preexec_fn=lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0),
        )
        return recorder, screen

    def test_summary_after_ctrl_c_starts_on_a_line_of_its_own(self):
        recorder, screen = self.record_on_terminal(build("worker.c"))
        read_line(recorder)
        os.write(screen, b"\x03")
        shown = b""
        while b"Saved" not in shown:
            self.assertTrue(select.select([screen], [], [], TIMEOUT_S)[0], shown)
            shown += os.read(screen, 4096)
        self.finish(recorder, status=128 + signal.SIGINT)
        # What is drawn between saving and restoring the cursor does not move it.
        text = re.sub(r"\x1b7.*?\x1b8|\x1b\[\w*[Km]|\x1b[DM]", "", shown.decode())
        self.assertRegex(text, r"\^C {100}\r( {100}\r)?worker ")
        self.assertIn("worker was ended by SIGINT", text)

    def test_terminal_gets_a_live_status_line(self):
        recorder, screen = self.record_on_terminal(build("worker.c"))
        let_work(int(read_line(recorder)), 0.25)
        shown = b""
        while shown.count(b"samples") < 2:
            self.assertTrue(select.select([screen], [], [], 10)[0], f"only {shown} was shown")
            shown += os.read(screen, 4096)
        self.assertIsNone(recorder.poll())
        self.assertRegex(shown, rb"\r[^\n]")
        self.assert_chains(self.finish_recorder(recorder), WORKER_CHAIN)

    def test_waiting_comes_first(self):
        result = self.dogfish("--", "sleep", "0.5")
        self.assertIn("waiting", result.stderr.splitlines()[0])
        (path,) = self.folder.glob("*.dogfish")
        self.assertIn("asleep or blocked, or stopped", Recording(self, path).notices["mostly-waited"])

    def crowd_one_core(self):
        """Keeps a core busy, and returns the prefix that runs a command on it."""
        pinned = [require("taskset"), "--cpu-list", min(os.sched_getaffinity(0))]
        for _ in range(3):
            self.start_worker(*pinned, build("worker.c"))
        return pinned

    def test_waiting_for_a_cpu_is_not_taken_for_blocking(self):
        self.drop_privileges()
        program = build("chain.c")
        pinned = self.crowd_one_core()
        for command in ([program], ["sh", "-c", '"$0" 120; "$0" 120; true', program]):
            with self.subTest(command[0]):
                recording = self.record(*pinned, *command)
                self.assertIn("had no CPU", recording.result.stderr.splitlines()[0])
                self.assertIn("free core", recording.notices["mostly-waited"])

    def test_threads_that_queue_side_by_side_count_once(self):
        pinned = [require("taskset"), "--cpu-list", min(os.sched_getaffinity(0))]
        script = 'for n in $(seq 12); do "$0" 30 & done; wait; sleep 2'
        recording = self.record(*pinned, "sh", "-c", script, build("chain.c"))
        self.assertGreater(recording.info["queued_ns"], 0)
        self.assertLess(recording.info["queued_ns"], recording.info["recorded_ns"] - 1.9e9)

    def test_few_samples_suggest_a_higher_rate(self):
        self.assertIn("-F", self.record(build("chain.c"), 10).notices["few-samples"])

    def test_good_recording_has_true_figures_and_no_warnings(self):
        recording = self.record(build("chain.c"), 1000)
        info = recording.info
        self.assertEqual((info["engine"], info["frequency_hz"]), ("bpf" if has_bpf() else "perf", 1000))
        self.assertEqual((info["complete"], info["lost"], info["too_deep"]), (True, 0, 0))
        self.assert_near(info["samples"], 1000)
        self.assert_near(info["sampled_ns"], info["samples"] * 1e6, tolerance=0.01)
        self.assert_near(info["cpu_ns"], 1e9, tolerance=0.2)
        self.assertGreater(info["elapsed_ns"], 0.95e9)
        # A busy machine can make any program wait, and a sample within exec has no stack.
        self.assertLessEqual(recording.notices.keys(), {"mostly-waited", "truncated"})

    def test_lost_samples_are_counted(self):
        self.engine = "perf"  # only its samples are large enough to fill a ring quickly
        recorder = self.start_recorder("-F", 10000, "--", build("worker.c"))
        pid = int(read_line(recorder))
        let_work(pid, 0.1)
        recorder.send_signal(signal.SIGSTOP)
        let_work(pid, 1)
        recorder.send_signal(signal.SIGCONT)
        let_work(pid, 0.2)
        recording = self.finish_recorder(recorder)
        info = recording.info
        self.assertGreater(info["lost"], 1000)
        self.assert_near(info["samples"] + info["lost"], info["cpu_ns"] / 1e5)
        self.assertIn("-F", recording.notices["lost"])
        self.assert_chains(recording, WORKER_CHAIN)


class ExitStatus(TestCase):
    def test_is_the_commands(self):
        for status in (0, 1, 42, 255):
            with self.subTest(status):
                recording = self.record("sh", "-c", f"exit {status}", status=status)
                self.assertTrue(recording.info["complete"])
                self.assertEqual(recording.info["exit_status"], status)
                said = f"sh exited with status {status}." in recording.result.stderr
                self.assertEqual(said, status != 0, recording.result.stderr)

    def test_death_by_signal_keeps_the_profile(self):
        for number in (signal.SIGSEGV, signal.SIGKILL):
            with self.subTest(number.name):
                script = f'"$0"; kill -{number.value} $$'
                recording = self.record("sh", "-c", script, build("chain.c"), status=128 + number)
                self.assertTrue(recording.info["complete"])
                self.assertEqual(recording.info["exit_signal"], number)
                self.assertIn(number.name, recording.result.stderr)
                self.assert_chains(recording, CHAIN)

    def test_is_known_even_if_sigchld_was_ignored(self):
        def prepare():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)

        recording = self.record("sh", "-c", "exit 7", status=7, preexec_fn=prepare)
        self.assertTrue(recording.info["complete"])

    def test_command_not_found(self):
        self.assertIn("no-such-command", self.record("no-such-command", status=127).result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_command_not_executable(self):
        (self.folder / "notes.txt").write_text("text")
        self.assertIn("notes.txt", self.record("./notes.txt", status=126).result.stderr)
        self.assertFalse(self.output.exists())

    def test_wrong_usage_runs_nothing(self):
        for flags in (
            ("-F", "0"),
            ("-F", "20001"),
            ("-F", "fast"),
            ("--duration", "-1"),
            ("--delay", "soon"),
            ("--engine", "steam"),
            ("--no-such-flag",),
        ):
            with self.subTest(flags):
                result = self.record("touch", "ran", flags=flags, status=125).result
                self.assertTrue(any(flag in result.stderr for flag in flags), result.stderr)
                self.assertEqual(list(self.folder.iterdir()), [])

    def test_no_target(self):
        self.assertNotEqual(self.dogfish("record", status=125).stderr, "")

    def test_wrong_usage_of_other_commands(self):
        self.assertIn("--no-such-flag", self.dogfish("report", "--no-such-flag", status=2).stderr)


class OutputFile(TestCase):
    def test_the_wait_for_a_pipe_s_reader_can_be_given_up(self):
        os.mkfifo(self.output)
        recorder = self.start_recorder("--", "touch", "ran")
        call = Path(f"/proc/{recorder.pid}/syscall")
        # In openat, for writing, and with O_CLOEXEC and O_NOCTTY.
        wait_until(lambda: re.match(r"257 \S+ \S+ 0x80101 ", call.read_text()), "the wait")
        recorder.terminate()
        self.finish(recorder, -signal.SIGTERM)
        self.assertFalse((self.folder / "ran").exists())

    def test_a_reader_that_stalls_can_be_given_up_on(self):
        os.mkfifo(self.output)
        pipe = os.open(self.output, os.O_RDWR | os.O_NONBLOCK)
        self.addCleanup(os.close, pipe)
        recorder = self.start_recorder("--", "sh", "-c", "echo; cat")
        read_line(recorder)
        with self.assertRaises(BlockingIOError):
            while True:
                os.write(pipe, b"x" * 4096)
        recorder.stdin.close()
        recorder.stdin = None
        wait_until(lambda: recorder.terminate() or recorder.poll() is not None, "its end")
        self.assertIn("reader has stopped", self.finish(recorder, 125).stderr)

    def test_an_export_to_a_descriptor_appends(self):
        self.record("true")
        for target in ("/dev/stdout ", "/dev/stderr 2", "/dev/fd/5 5", "/proc/self/fd/1 "):
            script = f'echo first >log; "$0" export --format chrome -o {target}>>log'
            self.finish(self.start("sh", "-c", script, self.binary))
            self.assertRegex((self.folder / "log").read_text(), r'(?s)^first\n.*"traceEvents"', target)

    def test_is_private(self):
        self.record("true")
        self.assertEqual(stat.S_IMODE(self.output.stat().st_mode), 0o600)

    def test_replaces_a_recording_or_an_empty_file_and_makes_it_private(self):
        for content in (b"", MAGIC + b"old" * 1_000_000):
            with self.subTest(content[:11]):
                self.output.write_bytes(content)
                self.output.chmod(0o644)
                self.assertTrue(self.record("true").info["complete"])
                self.assertLess(self.output.stat().st_size, 1_000_000)
                self.assertEqual(stat.S_IMODE(self.output.stat().st_mode), 0o600)

    def test_replaces_nothing_else_and_then_runs_nothing(self):
        source, link = self.folder / "main.c", self.folder / "link"
        link.symlink_to(source)
        for content in (b"int main(void) {}", MAGIC[:3]):
            source.write_bytes(content)
            for self.output in (source, link):
                result = self.record("touch", "ran", status=125).result
                self.assertRegex(result.stderr, "is not a recording.\n.*another name")
                self.assertEqual(self.output.read_bytes(), content)
        self.assertCountEqual(self.folder.iterdir(), [source, link])

    def test_file_that_cannot_be_read_is_not_replaced(self):
        self.drop_privileges()
        self.output.write_text("precious")
        self.output.chmod(0)
        self.assertIn("cannot tell", self.record("true", status=125).result.stderr)

    def test_link_is_followed(self):
        real = self.folder / "real"
        real.touch()
        self.output.symlink_to(real)
        self.record("true")
        self.assertTrue(self.output.is_symlink())
        self.assertTrue(real.read_bytes().startswith(MAGIC))

    def test_folder_and_terminal_are_refused(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        for self.output, cause in ((self.folder, "a folder"), (os.ttyname(terminal), "not a file")):
            self.assertIn(cause, self.record("true", status=125).result.stderr)

    def test_standard_output_is_the_commands(self):
        self.output = "-"
        result = self.record("touch", "ran", status=125).result
        self.assertIn("belongs to the command", result.stderr)
        self.assertEqual((result.stdout, list(self.folder.iterdir())), ("", []))

    def test_standard_output_is_free_without_a_command(self):
        worker = self.start_worker(build("worker.c"))
        reader = self.start(self.binary, "info", "/dev/stdin", "--format", "json")
        self.dogfish("record", "-o", "-", "-p", worker.pid, "--duration", 0.1, stdout=reader.stdin)
        self.assertTrue(json.loads(self.finish(reader).stdout)["complete"])

    def test_null_device_says_why_there_is_no_summary(self):
        result = self.dogfish("-o", os.devnull, "--", "true", stdout=subprocess.DEVNULL)
        self.assertRegex(result.stderr, "no summary.*/dev/null")

    def test_old_recording_survives_a_mistyped_command(self):
        self.output.write_bytes(MAGIC + b"precious")
        self.record("no-such-command", status=127)
        self.assertEqual(self.output.read_bytes(), MAGIC + b"precious")

    def test_default_name_replaces_nothing_and_the_newest_is_read(self):
        self.copy(build("chain.c"), "app")
        self.dogfish("record", "--", "./app", 50)
        (first,) = self.folder.glob("*.dogfish")
        content = first.read_bytes()
        self.copy(build("chain.c", "-Dleaf=other_leaf"), "app")
        self.dogfish("record", "--", "./app", 50)
        self.assertEqual(len(list(self.folder.glob("*.dogfish"))), 2)
        self.assertEqual(first.read_bytes(), content)
        self.assertIn("other_leaf", self.dogfish("export", "--format", "folded").stdout)

    def test_unwritable_path_runs_nothing(self):
        self.output = self.folder / "missing" / "test.dogfish"
        self.assertIn("missing", self.record("touch", "ran", status=125).result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])


class InheritedState(TestCase):
    """The command starts as it would have without dogfish."""

    SHOW_SIGNALS = ("grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status")

    def assert_unchanged(self, *command, flags=(), **options):
        alone = self.finish(self.start(*command, **options)).stdout
        self.assertNotEqual(alone, "")
        self.assertEqual(self.record(*command, flags=flags, **options).result.stdout, alone)

    def test_standard_streams(self):
        result = self.record("sh", "-c", "cat; echo complaint >&2", stdin="one\ntwo").result
        self.assertEqual(result.stdout, "one\ntwo")
        self.assertIn("complaint\n", result.stderr)

    def test_arguments(self):
        self.assert_unchanged("printf", "<%s>", "", "two words", "--", "-F", "--help")

    def test_environment(self):
        self.environment["ODD"] = "a=b\nc"
        self.assert_unchanged("env", flags=["--no-runtime-options"])

    def test_environment_gains_only_the_options_of_runtimes(self):
        alone = self.finish(self.start("env")).stdout.splitlines()
        recorded = self.record("env").result.stdout.splitlines()
        self.assertEqual(recorded[: len(alone)], alone)
        added = {line.partition("=")[0] for line in recorded[len(alone) :]}
        self.assertEqual(added, {"JDK_JAVA_OPTIONS", "NODE_OPTIONS", "PYTHONPERFSUPPORT"})

    def test_default_signal_state(self):
        self.assert_unchanged(*self.SHOW_SIGNALS)

    def test_unusual_signal_state(self):
        def prepare():
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1, signal.SIGTERM})
            for number in (signal.SIGHUP, signal.SIGINT, signal.SIGPIPE, signal.SIGCHLD):
                signal.signal(number, signal.SIG_IGN)

        self.assert_unchanged(*self.SHOW_SIGNALS, preexec_fn=prepare)

    def test_resource_limits(self):
        # The sanitizers' runtime lowers the limit on core files before dogfish starts.
        prepare = limits(NOFILE=(200, 1000), MEMLOCK=(32 << 10, 64 << 10), CORE=0)
        self.assert_unchanged("cat", "/proc/self/limits", preexec_fn=prepare)

    def test_descriptors(self):
        with open(self.folder / "extra", "wb") as extra:
            self.assert_unchanged("ls", "/proc/self/fd", pass_fds=[extra.fileno()])

    def test_closed_standard_input(self):
        script = "test -e /proc/$$/fd/0 && echo open || echo closed"
        self.assert_unchanged("sh", "-c", script, preexec_fn=lambda: os.close(0))

    def test_scheduling_folder_and_umask(self):
        script = "nice; pwd; umask; grep -E '^(Cpus_allowed|NoNewPrivs)' /proc/self/status"
        self.assert_unchanged("sh", "-c", script, umask=0o027)


class Timing(TestCase):
    def test_frequency(self):
        for frequency_hz in (200, 5000):
            with self.subTest(frequency_hz):
                recording = self.record(build("chain.c"), 400, flags=("-F", frequency_hz))
                self.assertEqual(recording.info["frequency_hz"], frequency_hz)
                taken = recording.info["samples"] + recording.info["lost"]
                self.assert_near(taken, 0.4 * frequency_hz)

    def test_highest_frequency(self):
        self.assert_chains(self.record(build("chain.c"), flags=("-F", 20000)), CHAIN)

    def test_delay(self):
        recording = self.record(build("phases.c"), flags=("--delay", 0.9), status=7)
        self.assert_chains(recording, "main;late")
        self.assertEqual(weight_in(recording.stacks, "early"), 0)
        self.assertLess(recording.info["recorded_ns"], recording.info["elapsed_ns"] - 0.5e9)

    def test_delay_longer_than_the_command(self):
        recording = self.record(build("chain.c"), 50, flags=("--delay", 10 * TIMEOUT_S))
        self.assertEqual((recording.info["samples"], recording.info["complete"]), (0, True))

    def test_duration_lets_the_command_run_on(self):
        recording = self.record(build("phases.c"), flags=("--duration", 0.7), status=7)
        self.assertEqual(recording.result.stdout, "finished\n")
        self.assertEqual(recording.result.stderr.count("exited with status 7"), 1)
        self.assertTrue(recording.info["complete"])
        self.assert_chains(recording, "main;early")
        self.assertEqual(weight_in(recording.stacks, "late"), 0)
        self.assert_near(recording.info["recorded_ns"], 0.7e9, tolerance=0.6)


class Signals(TestCase):
    def check(self, number, send):
        recorder = self.start_recorder("--", build("worker.c"))
        let_work(int(read_line(recorder)), 0.25)
        send(recorder.pid, number)
        recorder.wait(TIMEOUT_S)
        recording = self.finish_recorder(recorder, status=128 + number)
        self.assertTrue(recording.info["complete"])
        self.assert_chains(recording, WORKER_CHAIN)

    def test_ctrl_c_reaches_the_whole_process_group(self):
        self.check(signal.SIGINT, os.killpg)

    def test_sigint_is_passed_on(self):
        self.check(signal.SIGINT, os.kill)

    def test_sigterm_is_passed_on(self):
        self.check(signal.SIGTERM, os.kill)

    def test_clean_up_after_a_signal_is_recorded(self):
        script = """trap '"$0"; exit 5' TERM; echo ready; while :; do sleep 0.05; done"""
        recorder = self.start_recorder("--", "sh", "-c", script, build("chain.c"))
        read_line(recorder)
        recorder.terminate()
        self.assert_chains(self.finish_recorder(recorder, status=5), CHAIN)

    def test_stopped_command_is_not_taken_for_ended(self):
        recorder = self.start_recorder("--", build("worker.c"))
        pid = int(read_line(recorder))
        os.kill(pid, signal.SIGSTOP)
        self.assertEqual(select.select([recorder.stdout], [], [], 0.3)[0], [])
        os.kill(pid, signal.SIGCONT)
        let_work(pid, 0.25)
        recording = self.finish_recorder(recorder)
        self.assert_chains(recording, WORKER_CHAIN)
        self.assertGreater(recording.info["samples"], 150)


if __name__ == "__main__":
    unittest.main()
