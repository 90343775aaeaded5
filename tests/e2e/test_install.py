"""The manual pages, completion, and what `cmake --install` gives. tests/install has the packages."""

import functools
import re
import unittest
from pathlib import Path

import harness
from installed import Installed
from toolchain import new_folder, require, tool


@functools.cache
def moved_prefix():
    folder = new_folder()
    tool("cmake", "--install", harness.dogfish_path().parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


class Moved(Installed):
    def setUp(self):
        super().setUp()
        self.prefix = moved_prefix()

    def test_helpers_are_found(self):
        self.check_helpers_are_found()

    def test_a_recording_in_the_viewer(self):
        if not re.search(r"viewer: +built in", self.dogfish("--version").stdout):
            self.skipTest("this build has no viewer")
        self.check_preset("malloc")
        self.check_viewer("malloc.dogfish")

    def test_the_header_through_cmake_and_pkg_config(self):
        require("pkg-config")
        self.check_consumers()

    def test_completion_in_bash(self):
        if not Path("/usr/share/bash-completion/bash_completion").exists():
            self.skipTest("bash-completion is not installed")
        self.check_shell("bash")

    def test_each_command_has_a_page_with_all_of_its_help(self):
        require("mandoc")
        commands = re.findall(r"^(\w+)\t", self.dogfish("--complete", "").stdout, re.M)
        pages = sorted(self.prefix.glob("share/man/man1/*"))
        self.assertEqual({page.stem for page in pages}, {"dogfish", *(f"dogfish-{name}" for name in commands)})
        self.assertEqual(tool("mandoc", "-T", "lint", "-W", "warning", *pages), "")
        for command in ("record", "report", "ctl"):
            page = tool("mandoc", "-T", "ascii", "-O", "width=999", pages[0].with_name(f"dogfish-{command}.1"))
            words = re.sub(r"\s+", " ", re.sub(".\b", "", page))
            text = self.dogfish(command, "--help", env=self.environment | {"COLUMNS": "999"}).stdout
            entries = re.findall(r"^  (\S.*)", text.replace("`", ""), re.M)
            self.assertGreater(len(entries), 8)
            for entry in entries:
                self.assertIn(" ".join(entry.split()), words)


class Answers(harness.TestCase):
    records = False

    def answer(self, line):
        head, *rows = self.dogfish("--complete", *line.split(" ")).stdout.splitlines()
        return [head.strip(), *(row.split("\t")[0] for row in rows)]

    def test_what_is_offered(self):
        for line, wanted in {
            "re": "none record report",
            "help ev": "none events",
            "nonsense ": "none",
            "--ver": "none --version",
            "record --ver": "none",
            "record --engine p": "none perf ptrace",
            "record --per t": "none thread",
            "record --without stack": "none stack-depth",
            "record -p ": "pids",
            "record --duration ": "none",
            "record -F99 --paused make --v": "command 4",
            "record -o x -- ": "command 5",
            "stat -e cycles,page-fau": "none cycles, page-faults",
            "report --format ": "none text json csv",
            "report --metric=leak": "none --metric= leaked-bytes",
            "report --sort name,du": "none name, duration",
            "report --by interval,c": "none interval, cpu",
            "report -- --v": "files",
            "diff --view tr": "none trend",
            "compare --format m": "none markdown",
            "export --format s": "none svg speedscope",
            "info --format j": "none json",
            "annotate --syntax a": "none att",
            "ctl t": "none toggle",
        }.items():
            with self.subTest(line):
                self.assertEqual(" ".join(self.answer(line)), wanted)

    def test_the_users_presets_are_offered_but_not_in_the_manual(self):
        folder = self.folder / ".config/dogfish/presets"
        folder.mkdir(parents=True)
        (folder / "mine.ini").write_text("[preset]\nkind = time\n")
        self.assertEqual(self.answer("--preset m"), ["files", "malloc", "mine"])
        self.dogfish("--write-manual", ".", "2026-01-01")
        self.assertNotRegex((self.folder / "dogfish-record.1").read_text(), r"\\fBmine|dogfish.test")


if __name__ == "__main__":
    unittest.main()
