"""Node.js and Python get their options from dogfish, and their functions get names."""

import functools
import subprocess
import unittest
from pathlib import Path

import harness
from stacks import describe, weight, weight_in
from toolchain import PROGRAMS, line_of, new_folder, require

SCRIPTS = PROGRAMS / "scripts"
OWN_PYTHON = PROGRAMS.parents[1] / "toolchains" / "python" / "bin" / "python3"


@functools.cache
def find_python(is_new, user=None):
    """One with or without trampolines. Its own path leaves out any wrapper on $PATH."""
    probe = f"import sys; assert (sys.version_info >= (3, 12)) == {is_new}; print(sys.executable)"
    for name in [OWN_PYTHON, "/usr/bin/python3", "python3", *(f"python3.{n}" for n in range(12, 21))]:
        try:
            return subprocess.check_output([name, "-c", probe], text=True, stderr=subprocess.DEVNULL, user=user).strip()
        except (OSError, subprocess.CalledProcessError):
            continue
    raise unittest.SkipTest(
        "needs a Python from 3.12 on that this user can run; scripts/setup gets one with micromamba"
        if is_new
        else "needs a Python before 3.12"
    )


class Scripts(harness.Brief):
    def assert_no_litter(self, *pids, kept=()):
        files = {path.name for path in self.folder.iterdir()} - {self.script.name, self.output.name}
        self.assertEqual(files, set(kept))
        self.assertEqual([pid for pid in pids if Path(f"/tmp/perf-{pid}.map").exists()], [])

    def remove_map_later(self, pid):
        self.addCleanup(Path(f"/tmp/perf-{pid}.map").unlink, missing_ok=True)

    def assert_called(self, stacks, *chain, share=0.95):
        """Nearly all stacks with the last function are whole, and have the others in order."""

        def has_chain(stack):
            frames = iter(stack.frames)
            return not stack.truncated and all(name in frames for name in chain)

        found = [stack for stack in stacks if chain[-1] in stack.frames]
        self.assertGreater(weight(found), 10, describe(stacks))
        self.assertGreaterEqual(weight(filter(has_chain, found)), share * weight(found), describe(found))

    def attach(self, *command, **options):
        process = self.start(*command, **options)
        pid = int(harness.read_line(process).split()[0])
        self.remove_map_later(pid)
        recorder = self.start_recorder("-p", pid)
        self.wait_for_samples(recorder)
        harness.let_work(pid, 0.05)
        process.kill()
        return self.finish_recorder(recorder)


class Python(Scripts):
    def setUp(self):
        super().setUp()
        self.script = self.copy(SCRIPTS / "work.py")

    def check_stacks(self, python):
        recording = self.record("sh", "-c", f"'{python}' work.py fork; exit $?")
        stacks = recording.stacks
        start = ["(top level of work.py)", "_PyEval_EvalFrameDefault", "main"]
        parent = [stack for stack in stacks if "in_child" not in stack.frames]
        self.assert_called(parent, *start, "Shape.area", "leaf", share=1)
        self.assert_called(stacks, *start, "in_child", share=1)
        self.assertIn("PYTHONPERFSUPPORT=1", recording.notices["runtime-options"])
        self.assertFalse({"unverified", "python-native", "no-lines"} & set(recording.notices))
        self.assert_no_litter(*recording.result.stdout.split())
        return recording


class PythonOnEveryEngine(Python):
    engines = [*harness.ALL_ENGINES, "ptrace"]

    def test_stacks_through_a_wrapper_and_a_fork(self):
        recording = self.check_stacks(find_python(True))
        lines = self.script.read_text().splitlines()
        for name, text in [("leaf", "def leaf(seconds):"), ("Shape.area", "    def area(seconds):")]:
            (row,) = recording.rows("branches", "--function", name)
            self.assertEqual((row["file"], lines[row["line"] - 1]), (str(self.script), text))
        listing = recording.read("annotate", "leaf")
        self.assertRegex(listing, r"(?s)100.0% +\d+  def leaf.*number \*= 3\n\n.*does not tell which line runs")
        self.assertNotRegex(listing, r" 0\.0% in its own|jitdump|class Shape")
        self.assertFalse({"python-recursion", "python-namesakes"} & set(recording.notices))

        self.assertRegex(recording.read("report"), r"interpreter charged.*\n\n.*\n.* leaf +work.py\n")
        self.assertNotEqual(recording.rows("heavy")[0]["name"], "leaf")
        self.assertIn("--charge-interpreter", recording.notices["interpreter"])
        charged = recording.folded("--charge-interpreter")
        self.assertEqual(weight(charged), weight(recording.stacks))
        self.assertTrue(any(stack.frames[-3:] == ("main", "Shape.area", "leaf") for stack in charged))
        self.assertGreater(weight_in(charged, "Py_RunMain"), 0)


class PythonOptions(Python):
    def test_as_an_ordinary_user(self):
        self.drop_privileges()
        self.check_stacks(find_python(True, self.account.get("user")))

    def test_refraining(self):
        (self.folder / "mine.ini").write_text("[preset]\nkind = time\n[names]\nno-runtime-options = yes\n")
        show = ["sh", "-c", 'echo "$PYTHONPERFSUPPORT$NODE_OPTIONS"']
        for flags in (["--no-runtime-options"], ["--preset", "./mine.ini"], ["--preset", "malloc"]):
            self.assertEqual(self.record(*show, flags=flags).result.stdout, "\n")
        recording = self.record(*show)
        self.assertIn("--perf-prof", recording.result.stdout)
        self.assertNotIn("runtime-options", recording.notices)

    def test_the_users_own_map_stays(self):
        recording = self.record(find_python(True), "-X", "perf", "-c", "import os; print(os.getpid())")
        pid = int(recording.result.stdout)
        self.remove_map_later(pid)
        self.assertTrue(Path(f"/tmp/perf-{pid}.map").exists())
        self.assertNotIn("runtime-options", recording.notices)

    def test_namesakes_a_wait_and_a_failure(self):
        for name in "ab":
            (self.folder / name).mkdir()
            (self.folder / name / "util.py").write_text("import time\ndef nap():\n    time.sleep(0.05)\n")
        self.script.write_text(
            "import a.util, b.util\nf = lambda: a.util.nap()\ng = lambda: b.util.nap()\nf(), g(), exit(3)\n"
        )
        recording = self.record(find_python(True), self.script, flags=["--preset", "wall"], status=3)
        self.assertIn("<lambda> (work.py)", recording.notices["python-namesakes"])
        self.assertIn("--no-runtime-options", recording.notices["python-recursion"])
        both = recording.read("annotate", "nap")
        for name in "ab":
            self.assertRegex(recording.read("report", "--view", "waits"), rf" nap +{name}/util.py\n")
            self.assertIn(f"nap ({name}/util.py:2 in", both)
        self.assertNotIn("/a/util.py", recording.read("annotate", "b/util.py:nap"))

    def test_one_that_ignores_its_environment(self):
        notices = self.record(find_python(True), "-I", self.script, "plain").notices
        self.assertIn("-X perf", notices["python-native"])
        self.assertNotIn("runtime-options", notices)

    def test_an_old_one(self):
        notices = self.record(find_python(False), self.script, "plain").notices
        self.assertIn("3.12 or later", notices["python-native"])
        self.assertNotIn("runtime-options", notices)

    def test_attaching(self):
        recording = self.attach(find_python(True), "-X", "perf", self.script, "serve")
        self.assert_called(recording.stacks, "main", "Shape.area", "leaf", share=1)

    def test_repeated_runs(self):
        recording = self.record(find_python(True), self.script, "plain", flags=["--repeat", 2, "--warmup", 0])
        for run in (1, 2):
            self.assert_called(recording.folded("--run", run), "main", "Shape.area", "leaf", share=1)
        self.assertIn("runtime-options", recording.notices)
        self.assert_no_litter(*recording.result.stdout.split())


class Node(Scripts):
    def setUp(self):
        super().setUp()
        self.node = require("node")
        self.script = self.copy(SCRIPTS / "work.js")


class NodeOnEveryEngine(Node):
    engines = [*harness.ALL_ENGINES, "ptrace"]

    def test_functions_lines_and_source(self):
        self.environment["NODE_OPTIONS"] = "--no-deprecation"
        recording = self.record("sh", "-c", f"'{self.node}' work.js plain; exit $?")
        pid, *options = recording.result.stdout.split()
        self.assertEqual((options[0], options[-1]), ("--perf-prof", "--no-deprecation"))
        self.assert_no_litter(pid)
        self.assertIn("--perf-prof", recording.notices["runtime-options"])

        place = f"(anonymous at work.js:{line_of('scripts/work.js', 'anonymous')}"
        (anonymous,) = {f for stack in recording.stacks for f in stack.frames if f.startswith(place)}
        self.assert_called(recording.stacks, "outer", anonymous, "leaf")
        row = recording.row("heavy", "leaf")
        self.assertEqual((row["file"], row["line"]), (str(self.script), line_of("scripts/work.js", "hot")))
        self.assertIn("sum += Math.sqrt(i)", recording.read("annotate", "leaf"))
        self.assertIn("inlined", recording.notices["node-inlining"])
        advice = recording.read("report", "--view", "advice")
        self.assertIn("was not examined", advice)
        self.assertNotIn("100.0% of the samples are in the kernel", advice)
        self.assertNotRegex(recording.read("export", "--format", "folded"), r";(JS|LazyCompile|Function):\W")


class NodeOptions(Node):
    def test_workers_and_a_child_with_a_module_as_an_ordinary_user(self):
        self.drop_privileges()
        module = self.folder / "a module.mjs"
        module.write_text(
            "function inModule() { let s = 0; for (let i = 0; i < 6e6; i++) s += Math.sqrt(i) % 7; return s; }\n"
            "console.log(process.pid, inModule());\n"
        )
        recording = self.record(self.node, self.script, "family")
        self.assert_called(recording.stacks, "inWorker")
        self.assertEqual(recording.row("heavy", "inModule")["file"], str(module))
        self.assertIn("function inModule", recording.read("annotate", "inModule"))
        pids = [line.split()[0] for line in recording.result.stdout.splitlines()]
        self.assert_no_litter(*pids, kept=[module.name])

    def test_one_that_is_killed_keeps_its_names(self):
        recording = self.record(self.node, self.script, "killed", status=137)
        self.assert_called(recording.stacks, "outer", "leaf")
        unnamed = [stack for stack in recording.stacks if stack.user[-1:] == ("[anonymous]",)]
        self.assertEqual(weight(unnamed), 0, describe(unnamed))
        self.assertNotIn("jit-cut", recording.notices)

    def test_the_users_own_files_stay(self):
        pid = int(self.record(self.node, "--perf-prof", "-p", "process.pid").result.stdout)
        self.remove_map_later(pid)
        self.assertTrue((self.folder / f"jit-{pid}.dump").exists())

    def test_a_working_folder_that_is_read_only(self):
        self.drop_privileges()
        closed = new_folder()
        closed.chmod(0o555)
        recording = self.record(self.node, self.script, "plain", cwd=closed)
        self.assertRegex(recording.result.stdout, r"\A\d+ \n\Z")
        self.assertIn("working folder", recording.notices["node-unnamed"])

        script = f"cd '{closed}' && '{self.node}' '{self.script}' plain; exit 0"
        first, text = next(iter(self.record("sh", "-c", script).notices.items()))
        self.assertEqual(first, "node-astray")
        self.assertIn("output may have changed", text)

    def test_refraining(self):
        notices = self.record(self.node, self.script, "plain", flags=["--no-runtime-options"]).notices
        self.assertIn("Record without --no-runtime-options", notices["node-unnamed"])
        self.assertNotIn("jitdump", notices["no-names"])


if __name__ == "__main__":
    unittest.main()
