"""`dogfish diff` between files of different origin: their metrics, rates and functions must be lined up."""

import json
import unittest

import harness
from toolchain import PROGRAMS, build

INCLUDE = f"-I{PROGRAMS.parent.parent / 'include'}"
MS = 1_000_000


class Origins(harness.TestCase):
    def report(self, *arguments: object, status: int = 0) -> dict:
        result = self.dogfish("diff", *arguments, "--format", "json", "--limit", 0, status=status)
        report = json.loads(result.stdout)
        report["notes"] = {notice["id"]: notice["message"] for notice in report["notices"]}
        return report

    def export(self, path: object, form: str) -> str:
        self.dogfish("export", path, "--format", form, "-o", f"{path}.{form}")
        return f"{path}.{form}"

    def assert_unchanged(self, report: dict, *costs: str) -> None:
        self.assertTrue(report["rows"])
        self.assertEqual([row for row in report["rows"] if any(row[f"{cost}_change"] for cost in costs)], [])


class Recordings(Origins):
    def test_a_recording_does_not_differ_from_its_exports(self):
        # Without symbols, its own functions are named by their addresses.
        for preset, flags in (("time", ("-O2",)), ("malloc", ("-s",))):
            self.output = self.folder / f"{preset}.dogfish"
            path = self.record(build("rebuilt.c", INCLUDE, *flags, name=preset), flags=("--preset", preset)).path
            for form in ("folded", "pprof", "callgrind", "chrome"):
                with self.subTest(preset=preset, form=form):
                    report = self.report(path, self.export(path, form))
                    self.assert_unchanged(report, "self", *(() if form == "callgrind" else ("total",)))
                    self.assertNotIn("other-engine", report["notes"])
                    self.assertEqual("assumed-unit" in report["notes"], form == "folded")
                    if preset == "time":
                        self.assertEqual(report["unit"], "ns" if form in ("pprof", "chrome") else "count")
                        self.assertEqual("unknown-rate" in report["notes"], report["unit"] == "count")


class Files(Origins):
    records = False

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return name

    def script(self, name: str, count: int, period: object, event: str = "cpu-clock", timed: bool = True) -> str:
        """`perf script` text with `count` samples in each of ten functions."""
        samples = (
            f"app 7 {f'{1 + i / 100:.6f}:' if timed else ''} {period} {event}:\n"
            f"\t{1000 + i % 10} f{i % 10} (/bin/app)\n\t2000 main (/bin/app)\n\n"
            for i in range(10 * count)
        )
        return self.write(name, "".join(samples))

    def folded(self, name: str, weight: int, stack: str = "main;f{}") -> str:
        return self.write(name, "".join(f"{stack.format(i)} {weight}\n" for i in range(10)))

    def test_time_is_compared_across_rates_and_names(self):
        paths = self.script("a", 40, MS), self.script("b", 20, 4 * MS, "task-clock")
        row = self.report(*paths, "--view", "overall", "--fail-above", 5, status=3)["rows"][0]
        self.assertEqual((row["before"], row["after"]), (400 * MS, 800 * MS))
        counted = self.report(*paths, "--metric", "samples")
        self.assertIn("1000 Hz in a and 250 Hz in b", counted["notes"]["other-rate"])
        self.assertIn("The sampling rates differ", counted["headline"])

    def test_a_file_without_periods_is_compared_by_samples(self):
        for event in ("cpu-clock", "cycles"):
            for timed in (True, False):
                paths = self.script("a", 9, 1 << 20, event, timed), self.script("b", 9, "", event, timed)
                for pair in (paths, paths[::-1]):
                    with self.subTest(event=event, timed=timed, pair=pair):
                        report = self.report(*pair)
                        self.assert_unchanged(report, "self", "total")
                        self.assertIn("only if the sampling rates were equal", report["headline"])

    def test_a_bare_weight_is_taken_for_samples_or_periods(self):
        text = self.script("a", 9, MS)
        for weight, unit, options in ((9, "count", ()), (9 * MS, "ns", ()), (9, "count", ("--metric", "samples"))):
            with self.subTest(weight=weight, options=options):
                report = self.report(self.folded("b", weight), text, *options)
                self.assert_unchanged(report, "self", "total")
                self.assertEqual(report["unit"], unit)
                self.assertIn("b does not say what its weights count", report["notes"]["assumed-unit"])

    def test_unlike_metrics_are_refused(self):
        paths = (self.export(self.script(event, 9, 1, event), "pprof") for event in ("page-faults", "cycles"))
        self.assertIn("no metric in common", self.dogfish("diff", *paths, status=1).stderr)

    def test_kernel_functions_match_in_a_callgrind_export(self):
        path = self.folded("a", 50, "main;f{}_[k]")
        self.assert_unchanged(self.report(path, self.export(path, "callgrind")), "self", "total")

    def test_inlined_calls_that_one_file_lacks_count_as_their_function(self):
        inlined = self.folded("a", 50, "main;f{};dot_[i];add_[i]")
        report = self.report(inlined, self.script("b", 50, MS))
        self.assert_unchanged(report, "self", "total")
        self.assertTrue(report["notes"]["outer-functions"].startswith("b shows no inlined calls"))
        self.assertNotIn("inlined", report["notes"])
        # A file that has them as plain calls does not lack them.
        report = self.report(inlined, self.folded("c", 50, "main;f{};dot;add"))
        self.assert_unchanged(report, "self", "total")
        self.assertIn("add", [row["name"] for row in report["rows"]])


if __name__ == "__main__":
    unittest.main()
