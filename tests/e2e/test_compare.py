"""`dogfish compare`: two commands in turn, until it can decide."""

import json
import shlex
import signal
import unittest

from harness import TestCase, wait_until
from toolchain import build

FEW = ("--engine", "perf", "--max-runs")


class Compare(TestCase):
    def compare(self, *arguments, status=0):
        return json.loads(self.dogfish("compare", "--format", "json", *arguments, status=status).stdout)

    def test_a_planted_slowdown_fails_and_is_named(self):
        program = shlex.quote(str(build("slowed.c")))
        commands = [f"{program} {extra} 2000000" for extra in (0, 400)]
        report = self.compare(*commands, *FEW, 6, "-F", 5000, "--fail-above", 5, "-o", "pair", status=3)
        self.assertEqual((report["gate"]["outcome"], report["culprit"]), ("failed", "check"), report["headline"])
        self.assertIn([file["runs"] for file in report["files"]], ([4, 4], [6, 6]))
        again = self.dogfish("diff", "pair-b.dogfish", "pair-a.dogfish", "--format", "json", "--fail-above", 5)
        self.assertTrue(json.loads(again.stdout)["paired"])

    def test_a_clear_difference_ends_it_early(self):
        report = self.compare("true", "sleep 0.25", "--engine", "perf", "--warmup", 0, "--fail-above", 5, status=3)
        self.assertTrue(report["stop"]["decided"])
        self.assertLess(report["files"][0]["runs"], 30)

    def test_each_goes_first_as_often(self):
        commands = [f"printf {name} >> log; echo noise" for name in "AB"]
        report = self.compare(*commands, *FEW, 4, "--warmup", 2)
        self.assertRegex((self.folder / "log").read_text(), r"^ABAB(ABBA|BAAB){2}$")
        self.assertIn("4 runs of each", report["stop"]["message"])

    def test_counts_are_compared_exactly(self):
        commands = [f"sh -c 'for i in $(seq {count}); do x=$x$i; done'" for count in (10, 200)]
        report = self.compare(*commands, "--max-runs", 4, "--preset", "malloc", "--metric", "allocs")
        self.assertTrue(report["stop"]["decided"])
        self.assertIn(" rose ", report["headline"])

    def test_a_focus_that_is_gone_asks_for_no_more_runs(self):
        command = f"{shlex.quote(str(build('slowed.c')))} 0 50000000"
        report = self.compare(command, "sleep 0.05", "-F", 5000, "--focus", "solve", "--fail-above", 5)
        self.assertEqual((report["gate"]["outcome"], report["stop"]["decided"]), ("inconclusive", False))
        self.assertNotIn("Raise", report["stop"]["message"])

    def test_a_shell_is_no_regression(self):
        program = shlex.quote(str(build("slowed.c")))
        commands = (f"{program} 0 100", f"{program} 0 100 </dev/null")
        report = self.compare(*commands, "--max-runs", 4, "--preset", "malloc", "--fail-above", 50)
        self.assertEqual(report["gate"]["outcome"], "passed", report["headline"])

    def test_a_failing_command_is_no_result(self):
        result = self.dogfish("compare", "true", "sh -c 'exit 7'", status=1)
        self.assertRegex(result.stderr, r"(?s)exit 7.* 7\..*--ignore-failure")
        self.assertEqual(result.stdout, "")
        self.assertIn("no-such-program", self.dogfish("compare", "no-such-program", "true", status=1).stderr)
        self.assertEqual(list(self.folder.glob("*.dogfish")), [])

    def test_ctrl_c_reports_the_runs_so_far(self):
        log = self.folder / "log"
        commands = [f"printf {name} >> log" for name in "AB"]
        process = self.start(self.binary, "compare", *commands, *FEW, 10000, "--warmup", 0)
        wait_until(lambda: log.exists() and len(log.read_text()) > 4, "two pairs of runs")
        process.send_signal(signal.SIGINT)
        self.assertRegex(self.finish(process, 130).stdout, r"Interrupted after \d+ runs of each")

    def test_wrong_usage_is_refused_before_anything_runs(self):
        for arguments, words in (
            (["touch", "ran", "touch ran"], "between quotes"),
            (["touch ran", " "], "empty"),
            (["touch ran", "true", "--max-runs", 3], "--max-runs"),
            (["touch ran", "true", "--run", 1], "--zone"),
            (["touch ran", "true", "--preset", "tiem"], "time"),
        ):
            with self.subTest(words):
                self.assertIn(words, self.dogfish("compare", *arguments, status=2).stderr)
        self.assertFalse((self.folder / "ran").exists())


if __name__ == "__main__":
    unittest.main()
