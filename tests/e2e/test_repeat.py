"""`dogfish record --repeat`. Run N of repeated.c does N times as much, warm-up included."""

import json
import os
import signal
import statistics
import unittest
from pathlib import Path

import harness
from toolchain import build

# Names are what a recording costs most, and these tests need only the program's own.
DYNAMIC = (f"-I{Path(__file__).resolve().parents[2] / 'include'}",)
STATIC = (*DYNAMIC, "-static")


class Repeated(harness.TestCase):
    def repeat(self, count, *arguments, flags=(), link=STATIC, **options):
        command = (build("repeated.c", *link), *arguments)
        return self.record(*command, flags=("--repeat", count, *flags), **options)

    def runs_made(self):
        return (self.folder / "runs").stat().st_size


class Runs(Repeated):
    engines = harness.ALL_ENGINES

    def test_runs_are_kept_apart_and_summed(self):
        recording = self.repeat(3)
        self.assertEqual(self.runs_made(), 4)
        self.assertRegex(recording.result.stderr, r"ran 3 times\. A run took .* ± ")
        self.assertRegex(recording.result.stderr, "Steady|Too noisy")
        info = recording.info
        self.assertEqual((info["runs"], info["warmup_runs"], info["complete"]), (3, 1, True))
        report = json.loads(recording.read("report", "--view", "runs", "--format", "json"))
        rows = report["rows"]
        self.assertEqual([row["run"] for row in rows], [1, 2, 3])
        self.assertEqual(sum(row["total"] for row in rows), info["samples"])
        for row in rows:
            self.assertGreater(row["elapsed_ns"], 9e6)
            self.assertLess(row["elapsed_ns"], row["end_ns"] - row["start_ns"])
        times = [row["elapsed_ns"] for row in rows]
        self.assertAlmostEqual(report["statistics"][0]["mean"], statistics.mean(times), delta=1)
        self.assertAlmostEqual(report["statistics"][0]["deviation"], statistics.stdev(times), delta=1)
        self.assertEqual(sum(s.weight for s in recording.folded("--run", 2)), rows[1]["total"])
        self.assertEqual(recording.row("zones", "work")["count"], 3)
        self.assertGreater(recording.row("heavy", "work")["total"], 0)


class Presets(Repeated):
    def test_malloc_as_an_ordinary_user(self):
        self.drop_privileges()
        flags = ("--preset", "malloc", "--warmup", 0)
        recording = self.repeat(3, flags=flags, link=DYNAMIC)
        rows = recording.rows("runs", "--metric", "peak-bytes", "--focus", "work")
        self.assertEqual([row["total"] for row in rows], [1000, 2000, 3000])
        self.assertIn("in run 3", recording.result.stderr)

    def test_calls(self):
        recording = self.repeat(2, flags=("--preset", "calls", "--exact", "--engine", "perf"))
        for query, calls in ((), 5000), (("--run", 2), 3000):
            rows = recording.rows("calls", *query)
            self.assertEqual([row["calls"] for row in rows if row["name"] == "step"], [calls])

    def test_counters_from_a_preset_that_repeats(self):
        preset = self.folder / "twice.ini"
        preset.write_text("[preset]\nkind = counters\n[repeat]\nrepeat = 2\nwarmup = 0\n")
        flags = ("--preset", preset, "--engine", "perf")
        recording = self.record(build("repeated.c", *STATIC), flags=flags)
        self.assertEqual((self.runs_made(), recording.info["runs"]), (2, 2))
        pids = {row["pid"] for row in recording.rows("counters", "--by", "process")}
        self.assertEqual(len(pids - {None}), 2)


class KeptPrograms(Repeated):
    engines = ["bpf"]

    def test_a_trace_holds_nothing_that_an_earlier_run_left_behind(self):
        # The first run's child calls umask while the second run waits for it.
        script = """
            if [ -p go ]; then echo >go; read -r _ <ended; exit; fi
            mkfifo go ended; (read -r _ <go; umask 77; echo >ended) & cd ."""
        flags = ("--preset", "system", "--repeat", 2, "--warmup", 0)
        recording = self.record("sh", "-c", script, flags=flags)
        first, second = ({row["name"] for row in recording.rows("syscalls", "--run", run)} for run in (1, 2))
        self.assertIn("chdir", first)
        self.assertIn("write", second)
        self.assertFalse({"chdir", "umask"} & second)


class Endings(Repeated):
    engines = ["perf"]

    def test_a_failing_run_ends_the_repetition(self):
        recording = self.repeat(5, "fail", 4, status=3)
        self.assertEqual(self.runs_made(), 4)
        self.assertIn("Run 3 exited with status 3", recording.result.stderr)
        self.assertEqual((recording.info["runs"], recording.info["zones"]), (2, 2))

    def test_failures_may_be_ignored(self):
        recording = self.repeat(2, "fail", 2, flags=["--ignore-failure"])
        self.assertIn("1 of 2 runs failed", recording.result.stderr)

    def test_a_failing_warm_up_leaves_no_file(self):
        recording = self.repeat(5, "fail", 1, status=3)
        self.assertIn("The warm-up failed", recording.result.stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["runs"])

    def test_ctrl_c_keeps_the_runs_so_far(self):
        program = build("repeated.c", *STATIC)
        recorder = self.start_recorder("--repeat", 9, "--", program, "hang", 4)
        harness.read_line(recorder)
        os.killpg(recorder.pid, signal.SIGINT)
        recording = self.finish_recorder(recorder, 128 + signal.SIGINT)
        self.assertEqual((recording.info["runs"], recording.info["complete"]), (2, True))
        self.assertIn("Run 3 was ended by SIGINT", recording.result.stderr)

    def test_every_run_starts_alike(self):
        (self.folder / "input").write_text("hello\n")
        command = ["grep", "-hE", "^hello|^Sig(Blk|Ign)|open files", "-", "/proc/self/status"]
        command.append("/proc/self/limits")
        limited = harness.limits(NOFILE=(500, 900))
        with open(self.folder / "input") as file:
            alone = self.finish(self.start(*command, stdin=file, preexec_fn=limited)).stdout
            file.seek(0)
            recorder = self.start_recorder(
                "--repeat", 2, "--", *command, stdin=file, preexec_fn=limited
            )
            self.assertEqual(self.finish(recorder).stdout, 3 * alone)

    def test_no_run_gets_a_pipe(self):
        reading, writing = os.pipe()
        os.write(writing, b"hello\n")
        result = self.finish(self.start_recorder("--repeat", 1, "--", "cat", stdin=reading))
        os.close(reading)
        os.close(writing)
        self.assertEqual(result.stdout, "")
        self.assertIn("every run gets /dev/null", result.stderr)

    def test_what_cannot_be_repeated_is_refused(self):
        for words, cause in (
            (("--repeat", 2, "--last", 1, "--", "true"), "only whole runs"),
            (("--repeat", 2, "--simulate", "--", "true"), "no noise"),
            (("--repeat", 2, "-p", os.getpid()), "only a command"),
            (("--warmup", 2, "--", "true"), "Add `--repeat"),
        ):
            self.assertIn(cause, self.dogfish("record", *words, status=125).stderr)
        missing = self.dogfish("--repeat", 2, "--", "./missing", status=127)
        self.assertIn("cannot run ./missing", missing.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
