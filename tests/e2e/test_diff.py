"""`dogfish diff` on a rebuilt program and on other tools' files. unit/test_comparison.c checks the arithmetic."""

import csv
import json
import sys
import unittest
from pathlib import Path

import harness
from toolchain import PROGRAMS, build, symbols

INCLUDE = f"-I{PROGRAMS.parent.parent / 'include'}"


class Diff(harness.TestCase):
    def report(self, *arguments: object, status: int = 0) -> dict:
        return json.loads(self.dogfish("diff", *arguments, "--format", "json", status=status).stdout)


class Rebuilds(Diff):
    def record_both(self, *flags: object) -> list[Path]:
        # Without debug info, all that names the clone is its symbol.
        old = build("rebuilt.c", INCLUDE, "-fno-ipa-cp", "-fno-ipa-sra", name="solver-a")
        new = build("rebuilt.c", INCLUDE, "-DLATER", "-O3", "-g0", name="solver-b")
        self.assertIn("scale", symbols(old))
        self.assertIn("scale.constprop.0", symbols(new))
        paths = []
        for program in (old, new):
            self.output = self.folder / f"{program.name}.dogfish"
            paths.append(self.record(program, flags=flags).path)
        return paths

    def test_functions_match_and_the_slow_one_is_named(self):
        paths = self.record_both("-F", 4000, "--preset", "calls")
        report = self.report(*paths, "--metric", "cpu-ns", "--fail-above", 20, status=3)
        self.assertEqual((report["culprit"], report["gate"]["outcome"]), ("solve", "failed"))
        rows = {row["name"]: row for row in report["rows"]}
        self.assertEqual([rows[name]["presence"] for name in ("prepare", "polish", "scale")], ["gone", "new", None])
        self.assert_near(rows["scale"]["total_after"], rows["scale"]["total_before"], 0.6)
        self.assertEqual((report["zones"][0]["name"], report["zones"][0]["calls_after"]), ("solve", 8))
        self.assertEqual([row["name"] for row in report["frames"]], ["count", "mean", "median", "p99"])
        calls = {row["name"]: (row["before"], row["after"]) for row in report["calls"]}
        self.assertEqual(calls["solve"], (8, 8))
        # The other way round it is a gain, also with each program picked by its own name.
        narrowed = ("--process", "solver-a", "--process", "solver-b")
        self.assertEqual(self.report(*reversed(paths), *narrowed, "--fail-above", 20)["gate"]["outcome"], "passed")

    def test_allocations_are_compared_exactly_in_each_run(self):
        paths = self.record_both("--preset", "malloc", "--repeat", 2, "--warmup", 0)
        options = ("--metric", "allocs", "--focus", "solve")
        result = self.dogfish("diff", *paths, *options, "--format", "csv", "--fail-above", "99%", status=3)
        row = next(csv.DictReader(result.stdout.splitlines()))
        self.assertEqual([row[f"self_{key}"] for key in ("before", "after", "change_low")], ["8", "16", "8"])
        self.assertIn("Regression: the rise in allocations", result.stderr)
        self.dogfish("diff", *paths, *options, "--fail-above", 100)
        renamed = self.report(*paths, "--focus", "prepare", "--fail-above", 1)
        self.assertEqual(renamed["gate"]["outcome"], "inconclusive")
        self.assertRegex(renamed["headline"], "^The query picks nothing in the last")

    def test_csv_has_the_headline_of_its_view(self):
        paths = []
        for threads in (1, 2):
            self.output = self.folder / f"{threads}.dogfish"
            work = f"threading.Thread(target=sum, args=(range({20_000_000 // threads}),)).start()"
            paths.append(self.record(sys.executable, "-S", "-c", f"import threading\nfor _ in range({threads}): {work}").path)
        for view in ("functions", "scaling"):
            headline = self.report(*paths, "--view", view)["headline"]
            self.assertIn(headline, self.dogfish("diff", *paths, "--view", view, "--format", "csv").stderr)

    def test_the_last_moments_of_two_runs_pass_no_gate(self):
        paths = []
        for seconds in (0.7, 1.2):
            self.output = self.folder / f"{seconds}.dogfish"
            spin = f"import time\nend = time.time() + {seconds}\nwhile time.time() < end: pass"
            paths.append(self.record(sys.executable, "-S", "-c", spin, flags=("--last", 0.2)).path)
        report = self.report(*paths)
        self.assertEqual([row["name"] for row in report["overall"]], ["total"])
        self.assertIn("stretches of runs", report["headline"])
        self.assertIn("--same-work", self.dogfish("diff", *paths, "--fail-above", 5, status=1).stderr)
        gate = self.report(paths[0], paths[0], "--fail-above", 500, "--same-work")["gate"]
        self.assertEqual(gate["outcome"], "passed")


class Files(Diff):
    records = False

    def folded(self, *texts: str) -> list[str]:
        for number, text in enumerate(texts):
            (self.folder / f"{number}.txt").write_text(text)
        return [f"{number}.txt" for number in range(len(texts))]

    def test_folded_stacks_give_a_verdict_for_a_pull_request(self):
        paths = self.folded("main;f.isra.0 600\nmain;g 400\n", "main;f.part.1 900\nmain;g 410\n")
        text = self.dogfish("diff", *paths, "--fail-above", 5, "--format", "markdown", status=3).stdout
        self.assertTrue(text.startswith("### `0.txt` → `1.txt`: regression\n"), text)
        self.assertIn("change is in `f` (600 → 900)", text)
        self.assertIn("too noisy", self.dogfish("diff", paths[0], paths[0], "--fail-above", 5).stdout)

    def test_weights_that_are_periods_count_as_few_samples(self):
        paths = self.folded(*("".join(f"f{i} {250000 * (n if i else 1)}\n" for i in range(9)) for n in (2, 3)))
        self.assertEqual({row["self_verdict"] for row in self.report(*paths)["rows"]}, {"noise"})

    def test_sizes_give_each_function_its_law(self):
        paths = self.folded(*(f"main;scan {100 * n}\nmain;pairs {50 * n * n}\n" for n in (1, 2, 4, 8)))
        laws = {row["name"]: row["law"] for row in self.report(*paths, "--sizes", "1k,2k,4k,8k")["rows"]}
        self.assertEqual((laws["scan"], laws["pairs"]), ("n", "n²"))

    def test_a_focus_may_be_new(self):
        rows = self.report(*self.folded("main 100\n", "main;f 200\n"), "--focus", "f")["rows"]
        self.assertEqual([(row["name"], row["self_before"], row["self_after"]) for row in rows], [("f", 0, 200)])

    def test_mistakes_name_their_cause(self):
        paths = self.folded("main 1\n", "main;f 2\n")
        for arguments, status, part in (
            (paths[:1], 2, "two recordings"),
            ([*paths, "--fail-above", "much"], 2, "not a percentage"),
            ([*paths, "--sizes", "1,2,3"], 2, "3 for 2 recordings"),
            ([*paths, "--view", "growth"], 2, "--sizes"),
            ([*paths, "--view", "zones"], 1, "no zones"),
            ([*paths, "--focus", "g"], 1, "dogfish: no stack holds"),
            ([paths[0], "missing"], 1, "cannot open missing"),
        ):
            with self.subTest(arguments):
                self.assertIn(part, self.dogfish("diff", *arguments, status=status).stderr)


if __name__ == "__main__":
    unittest.main()
