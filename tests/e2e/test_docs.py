"""The manual's links lead somewhere, its options exist, and its guide works.

`scripts/test --docs` runs the commands of all pages.
"""

import functools
import os
import re
import subprocess
import unittest

from harness import dogfish_path
from manual import ROOT, Page, pages
from rehearsal import Rehearsal

# Options of other programs, which the prose names without the program.
FOREIGN_OPTIONS = set(
    """--cap-add --security-opt --no-repeat --control-port --call-graph --user-regs --show-lost-events --threads
    --children --no-inline --perf --perf-prof --no-maglev-inlining --cpu-prof --prefix --sanitize --rest""".split()
)
LANGUAGES = {"sh", "console", "text", "yaml", "ini", "json", "c", "cpp", "fortran", "cmake"}

# Another share runs them, and they look for no fault that sanitizers would find.
once = unittest.skipIf(os.environ.get("DOGFISH_TEST_SHARE") == "one-engine", "runs without sanitizers")


def ask_for_help(*arguments: str) -> subprocess.CompletedProcess:
    """Options before --help are parsed, and nothing is done."""
    return subprocess.run([dogfish_path(), *arguments, "--help"], capture_output=True, text=True, check=False)


@functools.cache
def help_text(*command: str) -> str:
    return ask_for_help(*command).stdout


def listed(heading: str, *command: str) -> set[str]:
    """The first words of the rows under a heading of the help."""
    rows = re.search(rf"^{heading}.*:\n((?:  .*\n)+)", help_text(*command), re.M)[1]
    return set(re.findall(r"^  (\S+)", rows, re.M))


def options_in(text: str) -> set[str]:
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


class Pages(unittest.TestCase):
    def test_links_lead_to_files_and_headings(self) -> None:
        broken = []
        for page in pages():
            for link in (link for link in page.links if "://" not in link):
                name, _, anchor = link.partition("#")
                target = (page.path.parent / name).resolve() if name else page.path
                if not target.exists() or anchor and anchor not in Page(str(target.relative_to(ROOT))).anchors:
                    broken.append(f"{page.name}: {link}")
        self.assertEqual(broken, [])

    def test_the_index_lists_every_page(self) -> None:
        names = {path.name for path in (ROOT / "docs").glob("*.md")} - {"README.md"}
        self.assertEqual(names - set(Page("docs/README.md").links), set())

    def test_sources_name_only_pages_that_exist(self) -> None:
        files = (path for folder in ("src", "web/src", "include", "examples") for path in (ROOT / folder).rglob("*.*"))
        names = {name.decode() for path in files for name in re.findall(rb"docs/[\w-]+\.md", path.read_bytes())}
        self.assertIn("docs/format.md", names)
        self.assertEqual([name for name in names if not (ROOT / name).exists()], [])

    def test_no_command_hides_in_a_block_without_a_language(self) -> None:
        for page in pages():
            with self.subTest(page.name):
                self.assertEqual(page.languages - LANGUAGES, set())
                self.assertEqual(re.findall(r"\n\n    (?:\$ |sudo )*dogfish .*", page.prose), [])


@once
class Options(unittest.TestCase):
    def test_those_of_every_command_are_accepted(self) -> None:
        calls = [(command, call) for page in pages() for command in page.commands for call in command.dogfish_arguments]
        self.assertGreater(len(calls), 100)
        for command, call in calls:
            if not command.output.startswith("dogfish: "):
                with self.subTest(f"{command.place}: {command.text}"):
                    # That of --binary is the one value which is looked for as it is parsed.
                    words = [__file__ if before == "--binary" else word for before, word in zip(["", *call], call)]
                    result = ask_for_help(*words)
                    self.assertEqual(result.returncode, 0, result.stderr)

    def test_those_in_the_prose_exist(self) -> None:
        commands = listed("Subcommands")
        known = FOREIGN_OPTIONS.union({"--help", "--version"}, *(options_in(help_text(name)) for name in commands))
        values = {
            "--view": listed("Views", "report") | listed("Views", "diff"),
            "--preset": listed("Built-in presets", "record"),
            "dogfish": commands,
        }
        unknown = []
        for page in (page for page in pages() if page.name != "CONTRIBUTING.md"):
            for code in page.inline_code:
                words = code.removeprefix("sudo ").split()
                if words[0].startswith("-") or words[0] == "dogfish" or words[0] in commands:
                    ours = code.partition(" -- ")[0]
                    unknown += [f"{page.name}: {option}" for option in options_in(ours) - known]
                    for option, value in re.findall(r"(--view|--preset|^dogfish) ([a-z][a-z-]*)(?= |$)", ours):
                        unknown += [f"{page.name}: {option} {value}"] * (value not in values[option])
        self.assertEqual(unknown, [])

    def test_tables_of_views_list_them_all(self) -> None:
        for name, command in (("docs/reports.md", "report"), ("docs/comparing.md", "diff")):
            table = re.search(r"^\| `--view` \|.*\n((?:\|.*\n)+)", Page(name).prose, re.M)[1]
            cells = " ".join(row.split("|")[1] for row in table.splitlines())
            self.assertEqual(set(re.findall(r"`([^`]+)`", cells)), listed("Views", command))


@once
class Guide(Rehearsal):
    def test_its_commands_lead_to_its_answers(self) -> None:
        if not (self.folder / "build/examples/swarm").exists():
            self.skipTest("the example swarm was not built, for want of MPI")
        outputs = self.rehearse(Page("docs/guide.md"))
        answers = {
            "dogfish -- build/examples/galaxy": "Calls of pow from potential_energy",
            "dogfish --preset wall -- build/examples/shop": r"futex\] +take_order",
            "dogfish --preset malloc -- build/examples/shop": r"(?s)Leaks:.* 40 +write_receipt.*Churn:",
            "dogfish report --view spike --frame 40": r" sort +game\.c",
            "dogfish report run": r"swarm \(2 ranks\)",
        }
        for command, answer in answers.items():
            self.assertRegex(outputs[command], answer)


if __name__ == "__main__":
    unittest.main()
