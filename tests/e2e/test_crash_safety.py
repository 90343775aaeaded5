"""A recording survives its recorder, a full disk and damage; the target survives all three."""

import itertools
import json
import random
import signal
import unittest

from harness import (
    TIMEOUT_S,
    WORKER_CHAIN,
    Recording,
    TestCase,
    cpu_seconds,
    let_work,
    limits,
    needs_root,
    read_line,
    unshare,
)
from stacks import weight_in
from toolchain import build

PAGE = 4096


class KilledRecorder(TestCase):
    def kill(self, recorder):
        recorder.kill()
        recorder.wait(TIMEOUT_S)

    def check_launched(self):
        program = self.copy(build("worker.c"))
        recorder = self.start_recorder("--", program)
        pid = int(read_line(recorder))
        let_work(pid, 2)
        worked_s = cpu_seconds(pid)
        self.kill(recorder)

        let_work(pid, 0.1)
        recording = self.finish_recorder(recorder, status=-signal.SIGKILL, stdin="tf")
        self.assertEqual(recording.result.stdout, "done\ndone\nfinished\n")

        program.unlink()
        self.assertFalse(recording.info["complete"])
        self.assertIn("incomplete", recording.notices)
        self.assertGreater(recording.info["samples"], 0.9 * 1000 * (worked_s - 1))
        self.assert_chains(recording, WORKER_CHAIN)
        self.assertRegex(recording.row("heavy", "leaf")["file"], r"worker\.c$")

    def test_launched_command(self):
        self.check_launched()

    @needs_root
    def test_launched_command_of_an_ordinary_user(self):
        self.drop_privileges()
        self.check_launched()

    def test_attached_process(self):
        worker = self.start_worker(build("worker.c"))
        recorder = self.start_recorder("-p", worker.pid)
        self.wait_for_samples(recorder)
        let_work(worker.pid, 1.1)
        self.kill(recorder)
        self.assertEqual(self.finish(worker).stdout, "finished\n")
        recording = self.finish_recorder(recorder, status=-signal.SIGKILL)
        self.assertFalse(recording.info["complete"])
        self.assert_chains(recording, WORKER_CHAIN)

    def test_samples_are_written_while_the_target_sleeps(self):
        script = '"$0"; sleep 1.2; echo slept; cat'
        recorder = self.start_recorder("--", "sh", "-c", script, build("chain.c"))
        read_line(recorder)
        self.kill(recorder)
        recording = self.finish_recorder(recorder, status=-signal.SIGKILL)
        self.assert_near(weight_in(recording.stacks, "leaf"), 250)


class GrowingRecording(TestCase):
    """For tests that need a file of several chunks."""

    _whole = {}

    def record_growth(self, duration_ms=500, **options):
        """It mostly sleeps, so that the samples are spread over several flushes at little cost."""
        return self.record(build("many_stacks.c"), duration_ms, 3000, flags=("-F", 4000), **options)

    def whole(self):
        """The bytes and the number of samples of an undisturbed recording."""
        if self.engine not in self._whole:
            recording = self.record_growth()
            self._whole[self.engine] = recording.path.read_bytes(), recording.info["samples"]
            recording.path.unlink()
        return self._whole[self.engine]


class FullDisk(GrowingRecording):
    # It is sure to outgrow the room, though a recording's size varies with the machine's load.
    LONGER_MS = 1000

    def room(self):
        return len(self.whole()[0]) * 2 // 3 // PAGE * PAGE

    def assert_kept(self, recording):
        self.assertRegex(recording.result.stderr, "space|too large")
        self.assertEqual(recording.result.stdout, "finished\n")
        self.assertFalse(recording.info["complete"])
        self.assertGreater(weight_in(recording.stacks, "leaf"), 100)

    def test_file_size_limit(self):
        limit = limits(FSIZE=self.room())
        self.assert_kept(self.record_growth(self.LONGER_MS, preexec_fn=limit, status=125))

    @needs_root
    def test_small_file_system(self):
        script = f"""
            mount -t tmpfs -o size={self.room()} tmpfs disk || exit
            "$@"; status=$?
            cp disk/test.dogfish . && exit $status"""
        (self.folder / "disk").mkdir()
        self.output = self.folder / "disk" / "test.dogfish"
        prefix = (*unshare("--mount"), "sh", "-c", script, "sh")
        result = self.record_growth(self.LONGER_MS, prefix=prefix, status=125).result
        self.assert_kept(Recording(self, self.folder / "test.dogfish", result))

    def test_no_room_at_all(self):
        recording = self.record("true", preexec_fn=limits(FSIZE=0), status=125)
        self.assertRegex(recording.result.stderr, "space|too large")


class Damage(GrowingRecording):
    READERS = (
        ("report",),
        ("report", "--view", "tree", "--format", "json"),
        ("export", "--format", "folded"),
    )

    def setUp(self):
        super().setUp()
        self.readers = itertools.cycle(self.READERS)

    def read(self, content):
        """Has `info` and the next of the readers open or refuse the content. Returns its info, or None if refused."""
        self.output.write_bytes(content)
        info = self.dogfish("info", self.output, "--format", "json", status=None)
        self.assertIn(info.returncode, (0, 1), info.stderr)
        command, *options = next(self.readers)
        self.dogfish(command, self.output, *options, status=info.returncode)
        if info.returncode != 0:
            self.assertIn(self.output.name, info.stderr)
            return None
        return json.loads(info.stdout)

    def test_file_cut_anywhere_opens_up_to_the_cut(self):
        content, samples = self.whole()
        lengths = {1, 7, 8, 15, 16, 33, len(content) - 1}
        lengths.update(range(0, len(content), len(content) // 16))
        counts = []
        for length in sorted(lengths):
            with self.subTest(length=length):
                info = self.read(content[:length])
                if info or length > 64:
                    self.assertIsNotNone(info)
                    self.assertFalse(info["complete"])
                    counts.append(info["samples"])
        self.assertEqual(counts, sorted(counts))
        self.assertGreater(len(set(counts)), 3)
        self.assertGreater(counts[-1], 0.6 * samples)

    def test_changed_byte_is_noticed(self):
        content, samples = self.whole()
        generator = random.Random(1)
        for offset in generator.sample(range(64, len(content)), 16):
            with self.subTest(offset=offset):
                changed = bytearray(content)
                changed[offset] ^= 1 << generator.randrange(8)
                info = self.read(changed)
                if info:
                    self.assertLessEqual(info["samples"], samples)
                    notices = Recording(self, self.output).notices
                    self.assertTrue({"damaged", "incomplete"} & notices.keys(), notices)

    def test_changed_header_crashes_no_reader(self):
        content, samples = self.whole()
        for offset in range(0, 48, 4):
            with self.subTest(offset=offset):
                info = self.read(content[:offset] + b"\xff" * 4 + content[offset + 4 :])
                self.assertLessEqual(info["samples"] if info else 0, samples)

    def test_zeros_after_a_power_cut(self):
        content, samples = self.whole()
        for _ in self.READERS:
            info = self.read(content[: len(content) * 3 // 4] + bytes(16 * PAGE))
        self.assertFalse(info["complete"])
        self.assertTrue(0 < info["samples"] < samples, info)

    def test_foreign_files_are_refused(self):
        for name, content in (
            ("empty", b""),
            ("text", b"Dear reader,\nthis is no profile.\n"),
            ("noise", random.Random(2).randbytes(100_000)),
            ("program", build("chain.c").read_bytes()),
        ):
            with self.subTest(name):
                self.assertIsNone(self.read(content))

    def test_folder_and_missing_file_are_refused(self):
        for path in (self.folder, self.folder / "missing.dogfish"):
            with self.subTest(path.name):
                self.assertIn(path.name, self.dogfish("report", path, status=1).stderr)


if __name__ == "__main__":
    unittest.main()
