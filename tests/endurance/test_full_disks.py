"""Under each preset, the disk is full at the start, fills during the run, or fills at its end."""

import unittest

from disks import DiskCase
from harness import Recording, limits, needs_root, read_line, wait_until
from kills import STATUS, busybody

NO_SPACE = "No space left on device"
RUNS = [
    *(("--preset", preset) for preset in ("time", "wall", "system", "malloc", "calls", "counters")),
    ("--engine", "perf"),
    ("--engine", "ptrace"),
    ("--engine", "ptrace", "--preset", "calls"),
    ("--last", "5"),
]


@needs_root
class FullDisks(DiskCase):
    def each_run(self):
        for number, flags in enumerate(RUNS):
            self.disk = self.new_disk(f"disk-{number}")
            self.output = self.disk / "run.dogfish"
            yield flags

    def begin(self, flags, **options):
        return self.start(self.binary, "record", *flags, "--", *busybody(50), cwd=self.disk, **options)

    def begin_and_fill(self, flags):
        recorder = self.begin((*flags, "-o", self.output))
        read_line(recorder)
        wait_until(self.output.exists, "the file")
        self.fill(self.disk)
        return recorder

    def assert_cut(self, recorder):
        result = self.finish(recorder, 125)
        self.assert_explained(result.stderr, NO_SPACE)
        self.assertEqual(result.stdout, "unharmed\n")
        self.assertEqual(list(self.contents(self.disk)), [self.output.name])
        self.assertIn("incomplete", Recording(self, self.output).notices)

    def test_at_the_start(self):
        for flags in self.each_run():
            with self.subTest(flags):
                self.fill(self.disk)
                result = self.finish(self.begin(flags), 125)
                self.assert_explained(result.stderr, NO_SPACE)
                self.assertEqual((result.stdout, self.contents(self.disk)), ("", {}))

    def test_during_the_run(self):
        for flags in self.each_run():
            if "--last" in flags:  # It writes nothing meanwhile.
                continue
            with self.subTest(flags):
                recorder = self.begin_and_fill(flags)
                wait_until(lambda: self.output.stat().st_size % 4096 == 0, "the last page to fill")
                self.assert_cut(recorder)

    def test_at_the_end(self):
        for flags in self.each_run():
            with self.subTest(flags):
                self.assert_cut(self.begin_and_fill(flags))

    def test_file_size_limit(self):
        for flags in self.each_run():
            with self.subTest(flags):
                result = self.finish(self.begin(flags, preexec_fn=limits(FSIZE=2200)), 125)
                self.assert_explained(result.stderr, "File too large")
                self.assertIn(result.stdout.split()[1:], ([], ["unharmed"]))
                for path in self.disk.iterdir():
                    self.assertIn("incomplete", Recording(self, path).notices)

    def test_full_home_and_temporary_folders_do_no_harm(self):
        full = self.new_disk("full")
        self.fill(full)
        self.environment |= {"HOME": str(full), "TMPDIR": str(full)}
        for flags in self.each_run():
            with self.subTest(flags):
                result = self.finish(self.begin((*flags, "-o", self.output)), STATUS)
                self.assertEqual(result.stdout.split()[1:], ["unharmed"])
                self.assertTrue(Recording(self, self.output).info["complete"])

    def test_simulation_with_a_full_temporary_folder(self):
        full = self.new_disk("full")
        self.fill(full)
        self.environment["TMPDIR"] = str(full)
        errors = self.dogfish("record", "--simulate", "-o", self.output, "--", "true", status=125).stderr
        self.assertIn("TMPDIR", errors)
        self.assertEqual((self.contents(full), self.output.exists()), ({}, False))


if __name__ == "__main__":
    unittest.main()
