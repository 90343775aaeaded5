"""The chrome, speedscope and firefox exports in their viewers, and the traces of real programs."""

import collections
import json
from pathlib import Path

import harness
from toolchain import PROGRAMS, build, require, tool

HERE = Path(__file__).resolve().parent
INCLUDE = f"-I{HERE.parents[1] / 'include'}"
AWKWARD = b'=a"<b>;\xff'
SPELLED = '=a"<b>;\\xff'


def self_ms_by_path(slices, category):
    found = collections.Counter()
    for one in slices:
        if one["category"] == category:
            found[";".join(one["path"])] += one["self_ms"]
    return found


class Viewers(harness.TestCase):
    def setUp(self):
        super().setUp()
        require("node")
        if not (HERE / "node_modules").is_dir():
            self.skipTest("the viewers are not installed: scripts/setup --consumers")
        self.environment["PROFILER_CLI_SESSION_DIR"] = str(self.folder / "sessions")
        self.recording = self.record(build("marked_frames.c", INCLUDE), flags=["--preset", "system"])

    def export(self, format, *query, source=None):
        path = self.folder / f"{format}.json"
        self.dogfish("export", source or self.output, "--format", format, "-o", path, *query)
        return path

    def node(self, *arguments, status=0):
        return self.finish(self.start("node", *arguments), status)

    def open(self, viewer, path, *more):
        require("chromium")
        return json.loads(self.node(HERE / "timeline_viewers.js", viewer, path, *more).stdout)

    def profiler(self, *arguments, status=0):
        program = HERE / "node_modules/.bin/profiler-cli"
        return self.node(program, *arguments, "--session", "test", status=status)

    def awkward_source(self):
        path = self.folder / "awkward.json"
        name = AWKWARD.replace(b'"', b'\\"')
        path.write_bytes(b'[{"ph":"X","ts":0,"dur":5000,"pid":1,"tid":1,"name":"' + name + b'"}]')
        return path

    def assert_same_stacks(self, slices):
        """The viewer nests the slices by their times alone, and must arrive at our stacks."""
        found = self_ms_by_path(slices, "dogfish.stack")
        lines = self.recording.read("export", "--format", "folded").replace("_[k]", "").splitlines()
        expected = {stack: int(ns) / 1e6 for stack, ns in (line.rsplit(" ", 1) for line in lines)}
        wrong_ms = sum(abs(found[stack] - expected.get(stack, 0)) for stack in {*found, *expected})
        self.assertLess(wrong_ms, sum(expected.values()) / 1000)
        zones = self_ms_by_path(slices, "zone")
        self.assertIn(";".join(["descend"] * 20), zones)
        self.assertAlmostEqual(zones["<b>work</b>"], self.recording.row("zones", "<b>work</b>")["self_ns"] / 1e6)

    def test_chrome_tracing(self):
        folder = Path(tool("go", "env", "GOROOT").strip()) / "src/cmd/trace/static"
        if not (folder / "trace_viewer_full.html").exists():
            self.skipTest("this Go does not come with the page of chrome://tracing")
        found = self.open("tracing", self.export("chrome"), folder)
        self.assertEqual(found["warnings"], [])
        self.assert_same_stacks(found["slices"])
        self.assertEqual(sum(found["samples"]), sum(row["self"] for row in self.recording.rows("heavy", "--limit", 0)))
        self.assertEqual([name for name, _ in found["counters"]], ["queue"])
        by_category = collections.defaultdict(list)
        for one in found["slices"]:
            by_category[one["category"]].append(one)
        self.assertEqual(len(by_category["dogfish.frame"]), 40)
        self.assertIn("began or ended unseen", " ".join(one["path"][-1] for one in by_category["dogfish.notice"]))
        self.assertIn(["running"], [one["path"] for one in by_category["dogfish.state"]])
        if harness.has_bpf():
            opens = [one["args"] for one in by_category["dogfish.syscall"] if one["path"] == ["openat"]]
            self.assertTrue(any("libc.so" in one["arguments"] and one["result"] == "3" for one in opens), opens)

    def test_devtools(self):
        self.assert_same_stacks(self.open("devtools", self.export("chrome")))

    def test_speedscope(self):
        found = self.open("speedscope", self.export("speedscope"))
        self.assertEqual(found["schema_errors"], [])
        self.assertIn("marked_frames: wall-ns", found["title"])
        self.assertIn("[blocked in clock_nanosleep]", [row[-1] for row in found["rows"]])
        found = self.open("speedscope", self.export("speedscope", source=self.awkward_source()))
        self.assertEqual(found["rows"], [["5.00ms (100%)", "5.00ms (100%)", SPELLED]])

    def test_firefox_profiler(self):
        # On a busy machine `load` gives up waiting for its daemon, which starts all the same.
        self.profiler("load", self.export("firefox"), status=None)
        self.addCleanup(self.profiler, "stop", status=None)
        harness.wait_until(lambda: self.profiler("counter", "list", status=None).returncode == 0, "the profiler")

        def ask(*question):
            return json.loads(self.profiler(*question, "--json").stdout)

        (thread, *_) = sorted(self.recording.rows("threads"), key=lambda row: row["tid"] != row["pid"])
        self.profiler("thread", "select", "t-0")
        functions = ask("thread", "functions", "--limit", 1000)["functions"]
        totals = {(row["name"], row.get("library")): row["totalSamples"] for row in functions}
        for row in self.recording.rows("heavy", "--thread", thread["tid"], "--limit", 10):
            self.assertAlmostEqual(totals[row["name"], row["module"]], row["total"] / 1e6, places=3)
        markers = {row["markerName"]: row["count"] for row in ask("thread", "markers")["byType"]}
        self.assertEqual((markers["descend"], markers["frame"]), (800, 40))
        self.assertIn("clock_nanosleep" if harness.has_bpf() else "asleep", markers)
        self.assertEqual([row["label"] for row in ask("counter", "list")["counters"]], ["queue"])


class Writers(harness.TestCase):
    records = False
    FLAWS = {"unreadable", "unmatched-ends", "overlapping-slices", "damaged"}

    def run_and_open(self, *command):
        self.finish(self.start(require(command[0]), *command[1:]))
        trace = harness.Recording(self, self.folder / "trace.json")
        self.assertFalse(self.FLAWS & set(trace.notices), trace.notices)
        return trace

    def test_clang(self):
        trace = self.run_and_open("clang++", "-ftime-trace", "-O2", "-c", PROGRAMS / "containers.cpp", "-o", "trace.o")
        totals = {event["name"]: event.get("dur") for event in json.loads(trace.path.read_text())["traceEvents"]}
        for name in ["ExecuteCompiler", "Frontend", "Backend"]:
            self.assert_near(trace.row("heavy", name)["total"], totals[f"Total {name}"] * 1000, 0.01)
        self.assertEqual([row["name"] for row in trace.rows("tree")], ["ExecuteCompiler"])

    def test_node(self):
        script = """function spin() { for (const end = Date.now() + 200; Date.now() < end; ); }
            console.time("all"); setTimeout(() => { spin(); console.timeEnd("all"); }, 1);"""
        categories = "node,node.console,v8,disabled-by-default-v8.cpu_profiler"
        flags = ["--trace-event-categories", categories, "--trace-event-file-pattern", "trace.json"]
        trace = self.run_and_open("node", *flags, "--cpu-prof", "-e", script)
        self.assertGreaterEqual(trace.row("zones", "time::all")["total_ns"], 199e6)
        self.assertIn("spin", [row["name"] for row in trace.rows("heavy", "--metric", "js-ns", "--limit", 0)])

    def test_chromium(self):
        script = f"""import {{ chromium }} from "{HERE.parents[1]}/node_modules/playwright-core/index.mjs";
            const browser = await chromium.launch({{ executablePath: "{require("chromium")}" }});
            const page = await browser.newPage();
            await browser.startTracing(page, {{ path: "trace.json" }});
            await page.setContent("<script>for (const end = Date.now() + 200; Date.now() < end; );</script>");
            await browser.stopTracing();
            await browser.close();"""
        self.FLAWS = {"unreadable", "damaged"}  # It starts tracing in the middle of slices.
        trace = self.run_and_open("node", "--input-type=module", "-e", script)
        self.assertGreaterEqual(trace.row("zones", "EvaluateScript")["total_ns"], 199e6)
        # It may stop before it has sent the last samples, but Playwright's own script comes first.
        self.assertIn("evaluate", [row["name"] for row in trace.rows("heavy", "--metric", "js-ns", "--limit", 0)])
