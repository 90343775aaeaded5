"""The command line around a report: help, exit codes, and the files that it is given."""

import json
import os
import re
import unittest

import harness
from test_recordings import VERSION_1

READERS = (("report",), ("info",), ("export", "--format", "folded"))


class UsageCase(harness.TestCase):
    records = False

    def assert_refused(self, status, part, *arguments):
        """An error is a cause and a remedy on standard error, and nothing else."""
        result = self.dogfish(*arguments, status=status)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, r"\Adogfish: .+\n(.+\n)?\Z")
        self.assertIn(part, result.stderr)


class Help(UsageCase):
    def test_every_command_has_examples_of_its_own_options(self):
        overview = self.dogfish("--help").stdout
        self.assertRegex(overview, r"\nExamples:\n  dogfish -- ")
        listing = overview.split("\nSubcommands")[1].split("\n\n")[0]
        commands = re.findall(r"^  (\S+)", listing, re.MULTILINE)
        self.assertLessEqual({"record", "report", "export", "info", "doctor"}, set(commands))
        for command in commands:
            with self.subTest(command):
                text = self.dogfish(command, "--help").stdout
                self.assertEqual(self.dogfish("help", command).stdout, text)
                reference, examples = text.split("\nExamples:\n")
                self.assertIn(f"Usage: dogfish {command}", reference)
                calls = re.findall(rf"dogfish {command}\b(.*?)(?: -- | \| |$)", examples, re.M)
                self.assertGreater(len(calls), 0)
                for option in re.findall(r"--[a-z-]+", " ".join(calls)):
                    self.assertIn(f"{option} ", reference)

    def test_no_arguments_is_wrong_usage(self):
        result = self.dogfish(status=2)
        self.assertIn("Usage:", result.stdout + result.stderr)

    def test_version(self):
        text = self.dogfish("--version").stdout
        self.assertRegex(text, r"\Adogfish \d+\.\d+\.\d+\n")
        self.assertRegex(text, r"\nrecordings: +format versions 1 to 3\n")
        self.assertRegex(text, r"\nengines: +(bpf, )?perf, ptrace\n")


class ExitCodes(UsageCase):
    def test_wrong_usage_is_2(self):
        self.copy(VERSION_1)
        for arguments, part in {
            "reprot": "report",
            "report --veiw tree": "--view",
            "report --view haevy": "heavy",
            "report --view": "needs a value",
            "report --format xml": "json",
            "report --limit -1": "--limit",
            "report --from soon": "--from",
            "report --from 2 --to 1": "--to",
            "report --cpu 3-1": "--cpu",
            "report --collapse-recursion=yes": "takes no value",
            "report --view callers": "--function",
            "report --view tree --function dot": "--focus",
            "report one two": "two",
            "export": "--format",
            "info --format csv": "json",
            "doctor now": "now",
        }.items():
            with self.subTest(arguments):
                self.assert_refused(2, part, *arguments.split())

    def test_what_the_recording_lacks_is_1(self):
        for options, part in {
            "--focus relx": "relax",
            "--view callers --function relx": "relax",
            "--thread asistant": "assistant",
            "--process 1": "--view processes",
        }.items():
            with self.subTest(options):
                self.assert_refused(1, part, "report", VERSION_1, *options.split())

    def test_output_that_cannot_be_written_is_1(self):
        with open("/dev/full", "wb") as full:
            for reader in READERS:
                result = self.dogfish(*reader, VERSION_1, stdout=full, status=1)
                self.assertIn("No space left", result.stderr)

    def test_an_export_that_is_refused_replaces_nothing(self):
        kept = self.folder / "kept"
        kept.write_text("earlier")
        nothing = ("export", VERSION_1, "--thread", "assistant", "--focus", "relax", "--format")
        for path in (kept, "new"):
            self.assert_refused(1, "nothing to export", *nothing, "speedscope", "-o", path)
        self.assertEqual([path.read_text() for path in self.folder.iterdir() if path.is_file()], ["earlier"])
        self.dogfish(*nothing, "folded", "-o", kept)
        self.assertEqual(kept.read_text(), "")

    def test_a_root_that_looks_like_a_comment_keeps_its_stack(self):
        (self.folder / "stacks").write_text("main;#7;f 3\n")
        exported = self.dogfish("export", "stacks", "--format", "folded", "--focus", "#7")
        self.assertEqual(exported.stdout, "\\x237;f 3\n")

    def test_export_does_not_overwrite_its_recording(self):
        path = self.copy(VERSION_1)
        self.assert_refused(2, "-o", "export", "--format", "folded", "-o", path)
        self.assertEqual(path.read_bytes(), VERSION_1.read_bytes())


class Files(UsageCase):
    def test_the_default_is_the_newest_recording(self):
        self.assert_refused(1, "dogfish record", "report")
        for name, modified in {"a.dogfish": 2, "b.dogfish": 3, "c.dogfish": 1, "d.txt": 4}.items():
            os.utime(self.copy(VERSION_1, name), (modified, modified))
        (self.folder / "folder.dogfish").mkdir()
        info = json.loads(self.dogfish("info", "--format", "json").stdout)
        self.assertEqual(info["file"], "b.dogfish")

    def test_other_files_are_refused(self):
        sound = VERSION_1.read_bytes()
        for name, content, part in (
            ("blank", b"", "blank is empty"),
            ("notes", b"These are no stacks at all\n", "not a dogfish recording"),
            ("program", b"\x7fELF" + bytes(100), "not a dogfish recording"),
            ("future", sound[:8] + b"\xff" + sound[9:], "newer dogfish"),
            ("stump", sound[:20], "cut off"),
        ):
            (self.folder / name).write_bytes(content)
            for reader in READERS:
                with self.subTest(name=name, command=reader[0]):
                    self.assert_refused(1, part, *reader, name)
        self.assert_refused(1, "No such file", "report", "missing")
        self.assert_refused(1, "without *.dogfish files", "report", self.folder)

    def test_what_comes_before_a_cut_or_damage_is_shown(self):
        sound = VERSION_1.read_bytes()
        for notice, content in (("incomplete", sound[:-1]), ("damaged", sound[:-4] + b"ruin")):
            with self.subTest(notice):
                self.output.write_bytes(content)
                recording = harness.Recording(self, self.output)
                self.assertIs(recording.info["complete"], False)
                self.assertIn(notice, recording.notices)
                self.assertIn(notice, recording.read("report"))
                self.assertEqual(recording.row("heavy", "dot")["self"], 227)

    def test_a_recording_may_come_through_a_pipe(self):
        source = self.start("cat", VERSION_1)
        result = self.dogfish("info", "/dev/stdin", "--format", "json", stdin=source.stdout)
        self.assertEqual(json.loads(result.stdout)["samples"], 370)


class Doctor(UsageCase):
    records = True

    def test_text_json_and_status_agree(self):
        result = self.dogfish("doctor", "--format", "json", status=None)
        rows = json.loads(result.stdout)["rows"]
        self.assertIn("recording", [row["name"] for row in rows])
        self.assertEqual(result.returncode, any(row["result"] == "fails" for row in rows))
        text = self.dogfish("doctor", status=result.returncode).stdout
        for row in rows:
            self.assertRegex(text, rf"(?m)^{row['result']} +{re.escape(row['name'])} ")
            self.assertIn(row["result"], ("ok", "limited", "fails"))
            if row["result"] != "ok":
                self.assertTrue(row["remedy"], row)


if __name__ == "__main__":
    unittest.main()
