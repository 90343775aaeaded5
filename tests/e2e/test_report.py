"""What the reading commands print. Most tests read a stored recording, so numbers are exact."""

import csv
import errno
import json
import os
import pty
import re
import shutil
import termios
import unittest

import harness
from stacks import weight, weight_in
from test_recordings import VERSION_1
from toolchain import build, split_debug, tool

SAMPLES = 370

# See test_view_trace.py and unit/test_trace_views.c.
TRACE_VIEWS = ["time", "waits", "scheduler", "syscalls", "faults", "trace", "timeline"]
FUNCTION_KEYS = {"name", "module", "self", "total"}
VIEW_KEYS = {
    "summary": FUNCTION_KEYS,
    "heavy": FUNCTION_KEYS,
    "tree": {"name", "self", "total", "children"},
    "callers": FUNCTION_KEYS,
    "callees": FUNCTION_KEYS,
    "branches": {"name", "self", "total", "children"},
    "lines": {"name", "file", "line", "self", "total"},
    "libraries": {"name", "self", "total"},
    "processes": {"name", "pid", "cpu_ns"},
    "threads": {"name", "pid", "tid", "cpu_ns"},
    "cpus": {"cpu", "self"},
}

# See test_report_heap.py and unit/test_heap_views.c.
HEAP_VIEWS = ["sizes", "lifetimes", "heaps"]

# See test_report_zones.py and unit/test_zone_views.c.
ZONE_VIEWS = ["zones", "frames", "spike", "values"]

# See test_calls.py.
CALL_VIEWS = ["calls", "flat"]

# See unit/test_ranks.c.
RANK_VIEWS = ["ranks", "rank-time", "rank-lines", "rank-functions", "mpi-calls"]

COLOUR = re.compile(r"\x1b\[\d+m")
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def view_options(view, function="relax"):
    subject = ("--function", function) if view in ("callers", "callees") else ()
    return ("--view", view, *subject)


def walk(rows):
    for row in rows:
        yield row
        yield from walk(row.get("children", []))


def as_csv(value):
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


class StoredRecording(harness.TestCase):
    records = False

    def setUp(self):
        super().setUp()
        self.recording = harness.Recording(self, VERSION_1)

    def report(self, *options):
        return self.recording.read("report", *options)


class Views(StoredRecording):
    def costs(self, view, *options):
        rows = self.recording.rows(view, *options)
        return [(row["name"], row["self"], row["total"]) for row in walk(rows)]

    def test_every_view_is_tested(self):
        listing = self.dogfish("report", "--help").stdout.split("Views:\n")[1].split("\n\n")[0]
        elsewhere = [*TRACE_VIEWS, *HEAP_VIEWS, *ZONE_VIEWS, *CALL_VIEWS, "counters", "advice", "layout", "runs"]
        elsewhere += RANK_VIEWS
        self.assertCountEqual(re.findall(r"^  (\S+)", listing, re.MULTILINE), [*VIEW_KEYS, *elsewhere])

    def test_views_of_allocations_say_how_to_record_them(self):
        for view in HEAP_VIEWS:
            result = self.dogfish("report", VERSION_1, "--view", view, status=1)
            self.assertIn("--preset malloc", result.stderr)

    def test_views_of_zones_say_how_to_mark_them(self):
        views = [("--view", view) for view in ZONE_VIEWS]
        for options in (*views, ("--zone", "a"), ("--no-zone",), ("--frame", "1")):
            result = self.dogfish("report", VERSION_1, *options, status=1)
            self.assertIn("dogfish.h", result.stderr)

    def test_formats_agree(self):
        for view, keys in VIEW_KEYS.items():
            with self.subTest(view):
                options = (*view_options(view), "--limit", "0", "--format")
                rows = list(walk(json.loads(self.report(*options, "json"))["rows"]))
                table = list(csv.DictReader(self.report(*options, "csv").splitlines()))
                text = self.report(*options, "text")
                self.assertGreater(len(rows), 0)
                self.assertEqual(len(table), len(rows))
                for row, line in zip(rows, table):
                    self.assertLessEqual(keys, row.keys())
                    for key in keys - {"children"}:
                        self.assertEqual(line[key], as_csv(row[key]))
                    share = f"{100 * row['self'] / SAMPLES:.1f}%"
                    self.assertRegex(text, f" {share} .*{row.get('name', '')}")

    def test_the_summary_is_the_default_and_leads_with_the_answer(self):
        text = self.report()
        self.assertEqual(text, self.report("--view", "summary"))
        lines = text.splitlines()
        self.assertEqual(
            lines[0],
            "example ran 302 ms and used 373 ms of CPU (1.2 of 2 cores). "
            "370 samples, none lost, all stacks complete.",
        )
        self.assertEqual(lines[2].split(), ["self", "total", "time", "function", "hottest", "line"])
        self.assertEqual(lines[3].split(), ["61.4%", "61.4%", "227", "ms", "dot", "example.c:16"])

    def test_heavy_opens_to_callers(self):
        dot = self.recording.rows("heavy", "--depth", "2")[0]
        self.assertEqual((dot["name"], dot["module"], dot["self"]), ("dot", "example", 227))
        callers = [(row["name"], row["total"]) for row in dot["callers"]]
        self.assertEqual(callers, [("relax", 156), ("assist", 71)])

    def test_the_tree_adds_up(self):
        roots = self.recording.rows("tree")
        self.assertEqual([(row["name"], row["total"]) for row in roots], [("_start", SAMPLES)])
        for row in walk(roots):
            below = [child["total"] for child in row["children"]]
            self.assertEqual(row["total"], row["self"] + sum(below))
            self.assertEqual(below, sorted(below, reverse=True))

    def test_one_function(self):
        self.assertEqual(
            self.costs("callers", "--function", "relax"), [("solve", 95, 199), ("descend", 48, 100)]
        )
        self.assertEqual(self.costs("callees", "--function", "relax"), [("dot", 156, 156)])
        self.assertEqual(self.costs("branches", "--function", "descend")[0], ("descend", 0, 100))

    def test_limit(self):
        everything = self.costs("heavy")
        self.assertEqual(len(everything), 7)
        self.assertEqual(self.costs("heavy", "--limit", "0"), everything)
        self.assertEqual(self.costs("heavy", "--limit", "2"), everything[:2])
        self.assertEqual(len(self.costs("tree", "--limit", "4")), 4)
        self.assertIn("5 more rows", self.report("--view", "heavy", "--limit", "2"))

    def test_csv_has_all_rows_or_says_that_it_has_not(self):
        for options, row_count, part in (
            ("--view heavy", 7, None),
            ("--view heavy --limit 2", 2, "5 more rows"),
            ("--view tree --depth 2", 2, "--depth"),
            ("--view branches --limit 0", 15, "--depth"),
        ):
            with self.subTest(options):
                result = self.dogfish("report", VERSION_1, "--format", "csv", *options.split())
                self.assertEqual(len(result.stdout.splitlines()) - 1, row_count)
                self.assertEqual("left out" in result.stderr, part is not None)
                self.assertIn(part or "", result.stderr)

    def test_every_format_says_that_recursion_makes_callers_overlap(self):
        options = ("report", VERSION_1, *view_options("callers", "descend"), "--format")
        self.assertIn("overlap", self.dogfish(*options, "text").stdout)
        self.assertIn('"id":"recursion"', self.dogfish(*options, "json").stdout)
        self.assertIn("overlap", self.dogfish(*options, "csv").stderr)

    def test_info(self):
        text = self.recording.read("info")
        for part in ("./example", "perf", "370 taken, 0 lost, 0 truncated", "2 processes"):
            self.assertIn(part, text)
        self.assertNotIn("incomplete", text)


class Query(StoredRecording):
    def test_report_and_export_weigh_alike(self):
        for query, total in {
            "--metric samples": SAMPLES,
            "--metric cpu-ns": SAMPLES * 1_000_000,
            "--process 6786": 71,
            "--process example": SAMPLES,
            "--process 6783,6786": SAMPLES,
            "--thread assistant": 71,
            "--thread=6783": 299,
            "--cpu 1": 299,
            "--cpu 0-1": SAMPLES,
            "--cpu 1 --thread assistant": 0,
            "--from 5": 0,
            "--focus descend": 100,
            "--charge dot --charge relax": SAMPLES,
            "--charge-library example": SAMPLES,
            "--flatten-library example": SAMPLES,
            "--charge-no-debug --collapse-recursion": SAMPLES,
        }.items():
            with self.subTest(query):
                rows = self.recording.rows("heavy", *query.split())
                self.assertEqual(sum(row["self"] for row in rows), total)
                self.assertEqual(weight(self.recording.folded(*query.split())), total)

    def test_time_ranges_share_no_sample(self):
        before = self.recording.folded("--to", "0.15")
        after = self.recording.folded("--from", "0.15")
        self.assertEqual(weight(before) + weight(after), SAMPLES)
        self.assertEqual((weight_in(before, "descend"), weight_in(after, "descend")), (0, 100))

    def test_data_mining(self):
        for query, expected in {
            "--focus relax --charge dot": {"relax": 299},
            "--focus descend --collapse-recursion --charge dot": {"descend;relax": 100},
            "--thread assistant --charge-no-debug": {"run;assist;dot": 71},
            "--flatten-library example": {"_start": SAMPLES},
            "--focus solve --flatten-library example": {"solve": 299},
            "--flatten-library example --focus solve": {},
        }.items():
            with self.subTest(query):
                stacks = self.recording.folded(*query.split())
                self.assertEqual({";".join(s.frames): s.weight for s in stacks}, expected)

    def test_every_format_says_that_a_query_is_active(self):
        notice = "dot charged to its callers"
        for format_name in ("text", "json"):
            self.assertIn(notice, self.report("--charge", "dot", "--format", format_name))
        for command, format_name in (("report", "csv"), ("export", "folded")):
            result = self.dogfish(command, VERSION_1, "--charge", "dot", "--format", format_name)
            self.assertIn(notice, result.stderr)
            self.assertNotIn(notice, result.stdout)

    def test_export_to_a_file_with_threads(self):
        options = ("--format", "folded", "--thread-frames", "-o", "stacks.txt")
        self.assertEqual(self.recording.read("export", *options), "")
        lines = (self.folder / "stacks.txt").read_text().splitlines()
        self.assertIn("assistant-6786;_start;run;assist;dot 71", lines)


class Terminal(StoredRecording):
    def on_terminal(self, *options, columns=100, **variables):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        termios.tcsetwinsize(theirs, (24, columns))
        environment = self.environment | {"TERM": "xterm"} | variables
        command = (self.binary, "report", VERSION_1, *options)
        process = self.start(*command, stdout=theirs, env=environment)
        os.close(theirs)
        output = b""
        try:
            while part := os.read(ours, 65536):
                output += part
        except OSError as error:
            self.assertEqual(error.errno, errno.EIO)  # how a terminal says that it was closed
        self.finish(process)
        return output.decode().replace("\r\n", "\n")

    def test_colour_is_for_terminals_that_want_it(self):
        coloured = self.on_terminal()
        self.assertRegex(coloured, COLOUR)
        self.assertRegex(self.on_terminal(NO_COLOR=""), COLOUR)
        self.assertEqual(self.on_terminal(NO_COLOR="1"), COLOUR.sub("", coloured))
        self.assertNotRegex(self.on_terminal(TERM="dumb"), CONTROL)
        self.assertNotRegex(self.report(), CONTROL)
        for format_name in ("json", "csv"):
            self.assertNotRegex(self.on_terminal("--format", format_name), CONTROL)

    def test_text_fits_the_terminal(self):
        for view in VIEW_KEYS:
            with self.subTest(view):
                text = self.on_terminal(*view_options(view), columns=40, NO_COLOR="1")
                # A command to copy is never broken.
                lines = [line for line in text.splitlines() if not re.fullmatch(r" *`[^`]*`", line)]
                self.assertLessEqual(max(map(len, lines)), 40, text)

    def test_columns_sets_the_width(self):
        narrow = self.on_terminal(columns=50, NO_COLOR="1")
        self.assertEqual(self.on_terminal(COLUMNS="50", NO_COLOR="1"), narrow)
        self.assertEqual(self.on_terminal(columns=50, COLUMNS="wide", NO_COLOR="1"), narrow)
        self.assertNotEqual(self.report(), narrow)
        self.environment["COLUMNS"] = "50"
        self.assertEqual(self.report(), narrow)


class Names(harness.TestCase):
    def test_hostile_names_stay_text(self):
        function = '=1+1;"a,b"\x1b[2J</script>\nforged 9'
        thread = '@\x1b]0;x\a",\n'
        program = self.folder / thread
        tool("objcopy", f"--redefine-sym=leaf={function}", build("chain.c", "-g0"), program)
        recording = self.record(program)
        self.assertNotRegex(recording.result.stderr, CONTROL)
        self.assertNotRegex(recording.read("info"), CONTROL)
        self.assertEqual(recording.rows("heavy")[0]["name"], function)
        self.assertIn(thread, [row["name"] for row in recording.rows("threads")])

        for view in VIEW_KEYS:
            with self.subTest(view):
                options = ("report", *view_options(view, function), "--format")
                text, document, table = (
                    recording.read(*options, name) for name in ("text", "json", "csv")
                )
                self.assertNotRegex(text + document + table, CONTROL)
                self.assertNotIn("\nforged", text + table)
                self.assertNotIn("</script>", document)
                lines = list(csv.reader(table.splitlines()))
                self.assertEqual(len(lines) - 1, len(list(walk(json.loads(document)["rows"]))))
                for line in lines:
                    self.assertEqual(len(line), len(lines[0]))
                    self.assertFalse([cell for cell in line if cell.startswith(("=", "@"))])

        stacks = recording.folded("--process-frames", "--thread-frames")
        self.assertEqual(weight(stacks), recording.info["samples"])
        heaviest = max(stacks, key=lambda stack: stack.weight)
        self.assertEqual(heaviest.frames[-2], "middle")
        self.assertNotRegex("".join(heaviest.frames), CONTROL)

    def test_names_are_redone_once_a_debug_file_turns_up(self):
        stripped, debug = split_debug(build("chain.c"), self.folder)
        tool("objcopy", f"--add-gnu-debuglink={debug}", stripped)
        recording = self.record(stripped)
        recorded = recording.path.read_bytes()
        self.assertIn("no-names", recording.notices)

        shutil.copy(debug, self.folder)
        self.assertRegex(recording.rows("heavy")[0]["name"], r"^chain\+0x")
        hottest = recording.rows("heavy", "--redo-names")[0]
        self.assertEqual(hottest["name"], "leaf")
        self.assertTrue(hottest["file"].endswith("chain.c"), hottest)
        self.assertEqual(weight(recording.folded("--redo-names")), weight(recording.stacks))
        self.assertEqual(recording.path.read_bytes(), recorded)


if __name__ == "__main__":
    unittest.main()
