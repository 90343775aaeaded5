"""Folded stacks and the text of `perf script` open in every command, however they were saved."""

import collections
import gzip
import unittest
from pathlib import Path

import harness
from toolchain import build, require

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus"
FOLDED = "main;größe 3\nmain;solve;read_[k] 5\n"
SCRIPT = (
    "app 7 1.500000: 3 cycles: \n\t 1 größe (/app)\n\t 2 main (/app)\n\n"
    "app 7 1.600000: 5 cycles: \n\t 3 read ([kernel.kallsyms])\n\t 4 solve (/app)\n\t 2 main (/app)\n\n"
)
CALLGRIND = "events: Ir\nfn=main\ncfn=größe\ncalls=1 1\n1 3\nfn=größe\n1 3\n"


def weights(recording, *query):
    lines = recording.read("export", "--format", "folded", *query).splitlines()
    return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines)}


class Saved(harness.TestCase):
    records = False

    def save(self, content, name="theirs"):
        (self.folder / name).write_bytes(content)
        return harness.Recording(self, self.folder / name)

    def test_an_untidy_packed_file_reads_like_a_clean_one(self):
        for clean, expected in [(FOLDED, FOLDED), (SCRIPT, FOLDED), (CALLGRIND, "main;größe 3\n")]:
            untidy = "# a comment\r\n" + clean.replace("\n", "\r\n\r\n")
            for encoding in ["utf-8-sig", "utf-16-be"]:
                with self.subTest(clean=clean[:8], encoding=encoding):
                    self.save(gzip.compress(untidy.encode(encoding)))
                    piped = self.start("sh", "-c", f"cat theirs | {self.binary} export - --format folded")
                    self.assertCountEqual(self.finish(piped).stdout.splitlines(), expected.splitlines())

    def test_every_command_tells_of_unreadable_lines(self):
        self.save(FOLDED.encode(), "clean")
        self.save(f"{FOLDED}\nnonsense\nmore of it\n".encode())
        for command in ["report", "info", "annotate solve", "export --format folded", "diff clean"]:
            with self.subTest(command):
                name, *rest = command.split()
                result = self.dogfish(name, "theirs", *rest)
                text = " ".join((result.stdout + result.stderr).split())
                self.assertIn("2 lines cannot be read, and are left out. The first is line 4", text)

    def test_source_is_shown_where_the_file_has_lines(self):
        (self.folder / "app.py").write_text("def solve():\n    return 6 * 7\n")
        self.assertRegex(self.save(b"main (app.py:9);solve (app.py:2) 4\n").read("annotate", "solve"), r"100.0%.*6 \* 7")


class Corpus(harness.TestCase):
    records = False

    def open(self, name):
        if not CORPUS.is_dir():
            self.skipTest("the corpus is not beside the project")
        return harness.Recording(self, CORPUS / name)

    def test_folded(self):
        for name in ["crlf", "utf16-le", "with-invalids"]:
            self.assertEqual(weights(self.open(f"folded/simple-{name}.txt")), {"a;b": 5, "a;b;c": 5, "a;b;d": 4})

    def test_perf_script(self):
        for name, counts in [
            ("cycles-instructions-01", [333, 111]),
            ("dd-stacks-01", [111111110]),
            ("java-stacks-02", [2]),
            ("js-stacks-01", [2]),
            ("rust-Yamakaky-dcpu", [6850637]),
        ]:
            info = self.open(f"perf-script/perf-{name}.txt").info
            with self.subTest(name):
                self.assertEqual([event["weight"] for event in info["counted"]], counts)
                self.assertNotIn("unreadable", [notice["id"] for notice in info["notices"]])


class Recorded(harness.TestCase):
    def perf(self, *arguments):
        return self.finish(self.start(require("perf"), *arguments), status=None)

    def test_text_agrees_with_the_file_that_it_was_printed_from(self):
        program = self.copy(build("chain.c", "-O0", "-fno-omit-frame-pointer"), "a 12 b")
        flags = ["-q", "--no-bpf-event", "-N", "-F", 2000, "-g", "-e", "cpu-clock:u,page-faults:u", "-o", "perf.data"]
        if self.perf("record", *flags, "--", program, 30).returncode:
            self.skipTest("perf may not record here")
        data = harness.Recording(self, self.folder / "perf.data")

        def own_stacks(recording):
            """The two name the C library's functions differently."""
            found = collections.Counter()
            for stack, weight in weights(recording, "--metric", "cpu-clock", "--focus", "main").items():
                found[tuple(name for name in stack.split(";") if name in harness.CHAIN.split(";"))] += weight
            return found

        def totals(recording):
            return {event["name"]: event["weight"] for event in recording.info["counted"]}

        expected = own_stacks(data)
        self.assertIn(tuple(harness.CHAIN.split(";")), expected)
        for fields in [["--header", "--show-task-events", "-F", "+pid,+misc"], ["-F", "comm,period,event,ip,sym"]]:
            with self.subTest(fields):
                text = harness.Recording(self, self.folder / "perf.txt")
                text.path.write_text(self.perf("script", "-i", data.path, *fields).stdout)
                self.assertEqual(totals(text), totals(data))
                self.assertNotIn("unreadable", [notice["id"] for notice in text.info["notices"]])
                self.assertIn("a 12 b", [row["name"] for row in text.rows("threads")])
                self.assertEqual(own_stacks(text), expected)

    def test_a_gzipped_recording_opens(self):
        recording = self.record(build("chain.c"), 20)
        packed = harness.Recording(self, self.folder / "packed")
        packed.path.write_bytes(gzip.compress(recording.path.read_bytes()))
        self.assertEqual(weights(packed), weights(recording))


if __name__ == "__main__":
    unittest.main()
