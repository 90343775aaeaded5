"""A command that cannot write says why and what to do, and loses nothing that was there."""

import os
import shutil
import signal
import unittest
from pathlib import Path

from disks import DiskCase
from harness import Recording, limits, needs_root, read_line, wait_until
from kills import busybody

KEPT = Path(__file__).resolve().parents[1] / "recordings" / "version-1.dogfish"
NO_SPACE = "No space left on device"
# Each with its status for a failure.
WRITERS = [
    (125, "record", "--preset", "malloc", "-o", "{}", "--", "true"),
    (125, "stat", "-e", "task-clock", "-o", "{}", "--", "true"),
    (1, "export", KEPT, "--format", "folded", "-o", "{}"),
    (1, "merge", "-o", "{}", KEPT),
]


@needs_root
class NoRoom(DiskCase):
    def setUp(self):
        super().setUp()
        self.disk = self.new_disk()
        self.output = Path(shutil.copy(KEPT, self.disk / "old.dogfish"))

    def check_writers(self, cause, **options):
        before = self.contents(self.disk)
        for status, *words in WRITERS:
            with self.subTest(words[0]):
                arguments = [self.output if word == "{}" else word for word in words]
                self.assert_explained(self.dogfish(*arguments, status=status, **options).stderr, cause)
                self.assertEqual(self.contents(self.disk), before)

    def test_full_disk(self):
        self.fill(self.disk)
        self.check_writers(NO_SPACE)

    def test_file_size_limit(self):
        self.check_writers("File too large", preexec_fn=limits(FSIZE=16))

    def test_read_only_disk(self):
        self.protect(self.disk)
        self.check_writers("Read-only file system")

    def test_folder_of_another_user(self):
        self.drop_privileges()
        self.disk.chmod(0o755)
        errors = self.dogfish("record", "--", "echo", "ran", cwd=self.disk, status=125)
        self.assert_explained(errors.stderr, "Permission denied")
        self.assertEqual(errors.stdout, "")

    def test_standard_output(self):
        with open("/dev/full", "w") as full:
            self.assert_explained(self.dogfish("report", KEPT, stdout=full, status=1).stderr, NO_SPACE)
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.dogfish("report", KEPT, stdout=writer, status=-signal.SIGPIPE).stderr, "")

    def test_flight_recorder_keeps_its_last_save(self):
        self.output.unlink()
        recorder = self.start_recorder("--preset", "malloc", "--last", 5, "--", *busybody(50))
        read_line(recorder)
        wait_until(self.output.exists, "the file")
        self.dogfish("ctl", "stop", "--pid", recorder.pid)
        saved = self.contents(self.disk)
        self.fill(self.disk)
        self.dogfish("ctl", "save", "--pid", recorder.pid, status=1)
        result = self.finish(recorder, 125)
        self.assert_explained(result.stderr, NO_SPACE)
        self.assertEqual(result.stdout, "unharmed\n")
        self.assertEqual(self.contents(self.disk), saved)
        self.assertTrue(Recording(self, self.output).info["complete"])


if __name__ == "__main__":
    unittest.main()
