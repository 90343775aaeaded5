"""`record --host`, through OpenSSH's own ssh and sshd."""

import fcntl
import os
import pty
import random
import select
import signal
import sys
import termios
import unittest

from harness import CHAIN, TIMEOUT_S, Recording, TestCase, dogfish_path, read_line, wait_until
from hosts import Network
from stacks import weight
from toolchain import build, expanded_libc_debug

# It leaves a daemon that ignores SIGTERM, and then works until its input ends.
STUBBORN = "setsid -f sh -c 'trap \"\" TERM; exec sleep 600'; sleep 600 & exec \"$0\" <&0"
# The hash of "open sesame".
SESAME = "$5$test$Boz.quMKIKzS.UJFIgQ3KHTiNNKuZMECQKH61uLGij4"


class Remote(TestCase):
    def setUp(self):
        super().setUp()
        self.network = Network(self)
        self.desk = self.network.desk

    def start_on(self, *arguments, hosts=("alpha",), variables=(), **options):
        flags = [f"--host={host}" for host in hosts]
        if folder := expanded_libc_debug():
            flags += ["--debug-dir", folder]
        command = ["dogfish", "record", "-o", self.output, "--engine=perf", "--no-source", *flags]
        return self.desk.start("env", *variables, *command, *arguments, **options)

    def record_on(self, *arguments, status=0, stdin=None, **options):
        return self.finish_recorder(self.start_on(*arguments, **options), status, stdin)

    def ctl(self, recorder, action):
        return self.desk.run("dogfish", "ctl", action, "--pid", recorder.pid).stdout

    def assert_ran(self, recording, function="leaf"):
        found = [stack for stack in recording.stacks if function in str(stack)]
        self.assertGreater(weight(found), 0, recording.stacks)

    def wait_for_names(self, recorder):
        self.wait_for_samples(recorder)
        wait_until(lambda: "leaf" in Recording(self, self.output).read("export", "--format=folded"), "names")


class OneHost(Remote):
    def test_a_command_is_recorded_with_names_and_code_and_a_users_preset(self):
        self.network.add_host("alpha")
        program = self.copy(build("chain.c"))
        presets = self.desk.home() / ".config/dogfish/presets"
        presets.mkdir(parents=True)
        (presets / "mine.ini").write_text("[sampling]\nfrequency = 1500\n")
        command = ["dogfish", "-o", self.output, "--preset=mine", "--host", "nobody@alpha", "--", program, 150]
        result = self.desk.run(*command)
        self.assertIn("leaf", result.stderr)
        program.unlink()
        recording = Recording(self, self.output)
        self.assert_chains(recording, CHAIN, share=0.6)
        facts = [recording.info[key] for key in ("complete", "host", "preset", "frequency_hz")]
        self.assertEqual(facts, [True, "alpha", "mine", 1500])
        self.assertIn("SPIN_US", recording.read("annotate", "leaf"))

    def test_arguments_streams_and_status_pass_a_talkative_login(self):
        host = self.network.add_host("alpha", shell="/bin/bash")
        (host.home() / ".bashrc").write_text("echo welcome >&2; printf 'no \\0line\\033[2J break'\n")
        words = ["a b", "", "'", '"$HOME"', "two\nlines", "!x \\ `y` *", "--host", "-o"]
        script = 'printf "%s\\0" "$@"; cat; echo trouble >&2; exit 255'
        data = random.Random(1).randbytes(3 << 20)
        recorder = self.start_on("--", "sh", "-c", script, "sh", *words, errors=None)
        output, errors = recorder.communicate(data, timeout=TIMEOUT_S)
        self.assertEqual(recorder.returncode, 255, errors)
        self.assertTrue(output == "".join(f"{word}\0" for word in words).encode() + data, output[:200])
        for text in (b"\ntrouble\n", b"[alpha] welcome", b"[alpha] no  line\\x1b[2J break"):
            self.assertIn(text, errors)
        self.assertTrue(Recording(self, self.output).info["complete"])

    def test_failures_name_their_cause_and_leave_no_file(self):
        self.network.add_host("alpha")
        self.network.ssh_config.write_text("Host closed\n  HostName alpha\n  Port 23\n")
        for host, arguments, status, text in (
            ("alpha", ["--", "absent"], 127, "[alpha] dogfish: absent: command not found"),
            ("alpha", ["--", "./absent"], 127, "starts in the host's home folder"),
            ("alpha", ["--uid", "no-one", "-a"], 125, "there is no user 'no-one'"),
            ("stranger@alpha", ["true"], 125, "the login was refused"),
            ("closed", ["true"], 125, "nothing listens there"),
            ("unknown", ["true"], 125, "the name is unknown"),
            ("-V", ["true"], 125, "is not a [USER@]HOST"),
            ("me@-V", ["true"], 125, "is not a [USER@]HOST"),
            ("alpha", ["--host=alpha", "true"], 125, "is given twice"),
            ("alpha", ["--host=closed", "--repeat=2", "true"], 125, "one host at a time"),
        ):
            with self.subTest(host=host, arguments=arguments):
                self.assertIn(text, self.record_on(*arguments, hosts=[host], status=status).result.stderr)
                self.assertEqual(list(self.folder.iterdir()), [])

    def test_prompts_come_once_and_ctrl_c_reaches_the_command_once(self):
        host = self.network.add_host("alpha", sshd_config="PermitRootLogin yes\nMatch all\nPasswordAuthentication yes")
        users = host.folder / "etc/passwd"
        users.write_text(users.read_text().replace("root:*:", f"root:{SESAME}:"))
        (self.desk.home() / ".ssh/id_ed25519").unlink()
        self.network.ssh_config.write_text("BatchMode no\nStrictHostKeyChecking ask\nGlobalKnownHostsFile none\n")
        master, slave = pty.openpty()
        self.addCleanup(os.close, master)
        script = "trap 'echo caught' INT; (echo ready; exec sleep 600); read -r line; echo got $line; exit 7"
        recorder = self.start_on(
            *("--", "sh", "-c", script),
            **dict.fromkeys(("stdin", "stdout", "stderr"), slave),
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.addCleanup(os.close, slave)
        screen = b""
        for awaited, typed in (
            (b"(yes/no", b"yes\n"),
            (b"password", b"open sesame\n"),
            (b"ready", b"\x03"),
            (b"caught", b"this\n"),
            (b"got this", b""),
        ):
            while awaited not in screen:
                self.assertTrue(select.select([master], [], [], TIMEOUT_S)[0], screen)
                screen += os.read(master, 4096)
            os.write(master, typed)
        self.assertEqual(recorder.wait(TIMEOUT_S), 7)
        self.assertEqual([screen.count(text) for text in (b"(yes/no", b"password", b"caught")], [1, 1, 1])
        self.assertTrue(Recording(self, self.output).info["complete"])

    def test_ctl_steers_the_recorder_and_the_command_runs_on(self):
        self.network.add_host("alpha")
        recorder = self.start_on("--paused", "--last=30", "--", build("worker.c"))
        read_line(recorder)
        self.assertIn(f"Recording: {self.output}", self.ctl(recorder, "toggle"))
        print("t", end="", file=recorder.stdin, flush=True)
        read_line(recorder)
        wait_until(lambda: "is ready to open" in self.ctl(recorder, "stop"), "the names")
        self.assert_ran(Recording(self, self.output), "late_thread")
        copy = self.folder / "test-save-1.dogfish"
        self.assertIn(f"Saved: {copy}", self.ctl(recorder, "save"))
        self.assertGreater(Recording(self, copy).info["samples"], 0)
        self.assertIn("Recording:", self.ctl(recorder, "start"))
        self.assertIn("Finished:", self.ctl(recorder, "finish"))
        result = self.finish(recorder)
        self.assertTrue(Recording(self, self.output).info["complete"])
        self.assertEqual(result.stdout, "finished\n")
        self.assertIn(f"Saved the last stretch as {copy}.", result.stderr)

    def test_a_closed_output_ends_the_command_as_a_pipe_would(self):
        self.network.add_host("alpha")
        recorder = self.start_on("--", "yes")
        self.assertEqual(read_line(recorder), "y")
        recorder.stdout.close()
        self.assertEqual(recorder.wait(TIMEOUT_S), 128 + signal.SIGPIPE)


class DroppedLink(Remote):
    def check_drop(self, drop, status=125, **options):
        host = self.network.add_host("alpha")
        recorder = self.start_on("--", "sh", "-c", STUBBORN, build("worker.c"), **options)
        self.wait_for_names(recorder)
        drop(host, recorder)
        recorder.wait(TIMEOUT_S)
        recording = self.finish_recorder(recorder, status)
        wait_until(lambda: all(name.startswith("sshd") for name in host.processes().values()), "the host to rest")
        self.assertIn("lost its link", recording.notices["incomplete"])
        self.assert_ran(recording)
        return recording.result.stderr

    def test_a_broken_connection(self):
        self.assertIn("the link to alpha dropped", self.check_drop(lambda host, _: host.drop_connections()))

    def test_a_killed_desk(self):
        self.check_drop(lambda _, recorder: recorder.kill(), -signal.SIGKILL)

    def test_a_silent_network(self):
        errors = self.check_drop(lambda host, _: host.cut_link(), variables=["DOGFISH_LINK_TIMEOUT=5"])
        self.assertIn("nothing came for 5", errors)

    def test_an_attached_process_runs_on(self):
        host = self.network.add_host("alpha")
        worker = host.start(build("worker.c"))
        recorder = self.start_on("-p", read_line(worker))
        self.wait_for_names(recorder)
        (ssh,) = (pid for pid, name in self.desk.processes().items() if name == "ssh")
        os.kill(ssh, signal.SIGKILL)
        self.assertIn("ssh was killed", self.finish(recorder, 125).stderr)
        wait_until(lambda: "dogfish" not in host.processes().values(), "the recorder to end")
        self.assertEqual(self.finish(worker).stdout, "finished\n")


class SentRecorder(Remote):
    def setUp(self):
        super().setUp()
        if not dogfish_path().with_name("dogfish-recorder").exists():
            self.skipTest("this build has no lean recorder")
        self.host = self.network.add_host("alpha", has_dogfish=False)

    def add_program(self, name, script):
        (self.host.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.host.bin / name).chmod(0o755)

    def test_it_is_sent_once_and_again_if_damaged(self):
        recording = self.record_on("--", build("chain.c"), 100)
        self.assertIn("no dogfish, so the lean recorder", recording.result.stderr)
        self.assert_ran(recording)
        (cached,) = (self.host.home() / ".cache/dogfish/recorders").iterdir()
        self.assertEqual(cached.parent.stat().st_mode & 0o777, 0o700)
        self.assertIn("was sent before", self.record_on("true").result.stderr)
        with open(cached, "ab") as file:
            file.write(b"x")
        self.add_program("dogfish", "echo dogfish 0.0.1")
        self.assertRegex(self.record_on("true").result.stderr, "another version of dogfish.* is sent")

    def test_it_is_removed_where_home_may_not_execute(self):
        cache = self.host.home() / ".cache"
        cache.mkdir()
        self.host.run("mount", "-t", "tmpfs", "-o", "noexec", "cache", cache)
        result = self.record_on("--", "sh", "-c", "readlink /proc/$PPID/exe").result
        self.assertIn("to be removed afterwards", result.stderr)
        wait_until(lambda: not os.path.exists(os.path.dirname(result.stdout)), "its folder to go")

    def test_another_architecture_is_refused(self):
        self.add_program("uname", "echo Linux riscv64")
        self.assertIn("alpha is Linux riscv64", self.record_on("true", status=125).result.stderr)


class SeveralHosts(Remote):
    def test_they_record_together_with_measured_clocks_though_one_fails(self):
        self.network.add_host("alpha")
        self.network.add_host("beta", clock_offset_s=5000)
        self.output = self.folder / "run"
        command = ["sh", "-c", '"$0" 100; echo $(hostname) $(cat)', build("chain.c")]
        whole = self.record_on("--", *command, hosts=["alpha", "gone", "beta"], status=125, stdin="input")
        self.assertEqual(sorted(whole.result.stdout.splitlines()), ["alpha input", "beta input"])
        self.assertIn("could not log in to gone", whole.result.stderr)
        self.assertEqual(whole.result.stderr.count("Saved "), 1, whole.result.stderr)
        self.assertEqual(sorted(os.listdir(self.output)), ["alpha.dogfish", "beta.dogfish"])
        samples = 0
        for name, offset_s in (("alpha", 0), ("beta", -5000)):
            info = Recording(self, self.output / f"{name}.dogfish").info
            self.assertLessEqual(abs(info["desk_offset_ns"] - offset_s * 10**9), info["desk_error_ns"])
            self.assertGreater(info["samples"], 0)
            samples += info["samples"]
        self.assertEqual(whole.info["samples"], samples)


class GarbledHost(TestCase):
    """A stand-in for ssh answers as a host would, and then sends what it is told to."""

    records = False
    FAKE = """import os, re, sys
token = re.search(rb"token=(\\w+)", os.read(0, 65536))[1]
os.write(1, token + b" serves\\n")
while (header := sys.stdin.buffer.read(5))[0] != 4:
    os.write(1, bytes([1, 1, 0, 0, 0, 9]) * (header[0] == 1))
sys.stdout.buffer.write(open("frames", "rb").read())
"""

    def test_mutated_frames_end_in_a_status_and_write_nowhere_else(self):
        def frame(kind, payload=b""):
            return bytes([kind]) + len(payload).to_bytes(4, "little") + payload

        (self.folder / "ssh").write_text(f"#!{sys.executable} -S\n{self.FAKE}")
        (self.folder / "ssh").chmod(0o755)
        self.environment["PATH"] = str(self.folder)
        header = b"\x89DOGFISH\x01\0\0\0" + b"NONE" + bytes(12)
        sound = b"".join(
            [frame(8, b"out"), frame(10, b"\x1b[2Jwords\n"), frame(12, b"../other"), frame(11, header), frame(13)]
            + [frame(0, b"\x03\x09\x09\x09\x09\x09"), frame(2, b"\0\x7f"), frame(14, b"\1\1\1\1"), frame(16, b"\3\0")]
        )
        generator = random.Random(11)
        for round_number in range(12):
            frames = bytearray(sound)
            for _ in range(round_number and 2):
                frames[generator.randrange(len(frames))] = generator.choice([0, 1, 9, 12, 15, 255])
            (self.folder / "frames").write_bytes(frames)
            result = self.dogfish("record", "--host=fake", "--last=1", "-o", self.output, "true", status=None)
            self.assertIn(result.returncode, range(256) if round_number else [3], result.stderr)
            self.assertNotIn("\x1b", result.stderr if not round_number else "")
        self.assertTrue((self.folder / "test-save-1.dogfish").exists())
        self.assertFalse((self.folder.parent / "other").exists())


if __name__ == "__main__":
    unittest.main()
