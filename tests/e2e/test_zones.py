"""What a program marks with dogfish.h is recorded exactly, however it is built, started or ended."""

import json
import signal
import unittest

from allocations import INCLUDE
from harness import TestCase, limits, needs_root, read_line, unused_uid, wait_until
from toolchain import build, tool


def marked(*flags, **options):
    return build("marked.c", f"-I{INCLUDE}", *flags, **options)


def zones(recording, *query):
    return {row["name"]: row for row in recording.rows("zones", "--limit", "0", *query) if row["count"]}


def counts(recording, *query):
    return {name: row["count"] for name, row in zones(recording, *query).items()}


def step(process, line):
    process.stdin.write(f"{line}\n")
    process.stdin.flush()
    read_line(process)


class Launched(TestCase):
    def check_frames(self, recording):
        self.assertEqual(counts(recording), {"update": 10, "descend": 30, "nap": 1})
        found = zones(recording)
        self.assertGreaterEqual(found["nap"]["total_ns"], 149_900_000)
        self.assertGreaterEqual(found["update"]["min_ns"], 4_900_000)
        self.assertLess(found["nap"]["total_ns"] + found["update"]["total_ns"], recording.info["elapsed_ns"])
        load = recording.row("values", "load")
        self.assertEqual([load[key] for key in ["count", "min", "max"]], [10, 1.5, 15])
        self.assertIn("nap", counts(recording, "--frame", "7"))
        self.assertNotIn("nap", counts(recording, "--frame", "6"))

    def test_under_every_preset(self):
        self.drop_privileges()
        for preset in ["time", "wall", "system", "malloc"]:
            with self.subTest(preset):
                self.check_frames(self.record(marked(), "frames", flags=["--preset", preset]))

    def test_on_the_clock_of_the_samples(self):
        recording = self.record(marked(), "frames")
        inside = sum(stack.weight for stack in recording.folded("--zone", "update"))
        everywhere = sum(stack.weight for stack in recording.stacks if "frames" in stack.frames)
        self.assertGreater(inside, 25)
        self.assertGreater(inside, 0.85 * everywhere)

    def test_a_static_program_under_a_shell_with_no_environment(self):
        self.check_frames(self.record("env", "-i", "sh", "-c", f"{marked('-static')} frames; true"))

    def test_a_library_that_is_loaded_later_and_unloaded(self):
        recording = self.record(marked(compiler="clang"), "plugin", marked("-shared", "-fPIC"))
        self.assertEqual(counts(recording), {"host": 1, "job": 1, '<inner> "job"': 1})
        found = zones(recording)
        self.assertEqual(found["host"]["self_ns"], found["host"]["total_ns"] - found["job"]["total_ns"])

    def test_functions_of_cpp(self):
        for compiler, scope, word in [("g++", "{anonymous}", "with "), ("clang++", "(anonymous namespace)", "")]:
            recording = self.record(build("marked_classes.cpp", f"-I{INCLUDE}", compiler=compiler))
            expected = {"main": 1, f"{scope}::Ship::update": 2, "Rock::update": 1}
            self.assertEqual(counts(recording), expected | {f"scale [{word}T = {t}]": 1 for t in ["int", "double"]})

    def test_more_than_a_ring_holds(self):
        recording = self.record(marked(), "flood")
        self.assertEqual(counts(recording), {"descend": 600_000})
        self.assertEqual(recording.info["lost_marks"], 0)

    def test_threads_and_forks(self):
        for preset in ["time", "malloc"]:
            recording = self.record(marked(), "threads_and_forks", flags=["--preset", preset])
            self.assertEqual(counts(recording), {"whole": 1, "job": 200, '<inner> "job"': 200, "descend": 20})

    def test_unbalanced_zones_and_a_crash(self):
        recording = self.record(marked(), "unbalanced", status=128 + signal.SIGILL, preexec_fn=limits(CORE=0))
        found = {row["name"]: row["unfinished"] for row in recording.rows("zones") if row["unfinished"] or row["count"]}
        self.assertEqual(found, {"outer": 0, "never ended": 1, "crashing": 1})

    def test_start_and_stop_from_code(self):
        self.finish(self.start(marked(), "steering"))
        recording = self.record(marked(), "steering", flags=["--paused"])
        self.assertEqual(counts(recording), {"job": 1, '<inner> "job"': 1})
        self.assertGreater(sum(stack.weight for stack in recording.folded("--zone", "begun early")), 20)
        early = recording.row("zones", "begun early")
        self.assertEqual(early["unfinished"], 1)
        self.assertEqual(early["self_ns"], early["total_ns"] - zones(recording)["job"]["total_ns"])

    def test_it_runs_on_without_a_recorder_that_died(self):
        recorder = self.start_recorder("--", marked(), "stepwise")
        read_line(recorder)
        step(recorder, "z")
        recorder.kill()
        step(recorder, "f")
        self.assertEqual(self.finish(recorder, -signal.SIGKILL, stdin="z\n").stdout, "ready\n")


class Running(TestCase):
    def record_steps(self, program, lines, *target):
        self.output.unlink(missing_ok=True)
        recorder = self.start_recorder(*target)
        while not json.loads(self.dogfish("info", self.output, "--format", "json", status=None).stdout or "{}").get("samples"):
            self.assertIsNone(recorder.poll())
            step(program, "w")
        for line in lines:
            step(program, line)
        recorder.send_signal(signal.SIGINT)
        return self.finish_recorder(recorder)

    def test_attaching_twice_to_a_program_that_had_begun_to_mark(self):
        self.drop_privileges()
        program = self.start_worker(marked("-static"), "stepwise")
        for lines in ["zzz", "zz"]:
            step(program, "z")
            self.assertEqual(counts(self.record_steps(program, lines, "-p", program.pid)), {"descend": len(lines)})
        self.finish(program)

    @needs_root
    def test_the_whole_machine(self):
        uid = unused_uid()
        program = self.start_worker(marked(), "stepwise", user=uid, cwd="/")
        step(program, "z")
        recording = self.record_steps(program, "zz", "-a", "--uid", uid)
        self.assertEqual(counts(recording), {"descend": 2})

    @needs_root
    def test_programs_that_start_while_the_machine_is_recorded(self):
        # Only one recorder in a network namespace gets them, so this test has its own.
        uid = unused_uid()
        holder = self.start_worker("unshare", "--net", "sh", "-c", "echo; exec cat")
        inside = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
        cgroup = self.new_cgroup()

        def start_marking(user, procs):
            enter = ["sh", "-c", 'echo $$ >"$0"; exec "$@"', procs]
            return self.start_worker(*enter, *inside, f"--setuid={user}", marked(), "stepwise", cwd="/")

        recorder = self.start_recorder("-a", "--uid", uid, "--cgroup", cgroup, prefix=inside)
        wait_until(self.output.exists, "the recorder")
        procs = cgroup / "cgroup.procs"
        # Only the first passes both filters.
        for program in [start_marking(uid, procs), start_marking(0, procs), start_marking(uid, "/dev/null")]:
            step(program, "z")
            step(program, "z")
        second = self.folder / "second.dogfish"
        self.finish(self.start(*inside, self.binary, "record", "-o", second, "-a", "--uid", uid, "--duration", "0.05"))
        self.assertIn("another recorder", self.dogfish("report", second, "--view", "zones", status=1).stderr)
        recorder.send_signal(signal.SIGINT)
        self.assertEqual(counts(self.finish_recorder(recorder)), {"descend": 2})


class Header(TestCase):
    records = False

    def test_it_suits_strict_compilers_and_can_be_disabled(self):
        source = self.folder / "use.c"
        source.write_text(
            "#include <dogfish.h>\n#include <unistd.h>\nvoid use(char *p, unsigned n);\n"
            'void use(char *p, unsigned n) { DOGFISH_ZONE("z"); DOGFISH_FUNCTION(); DOGFISH_FRAME();\n'
            'DOGFISH_BEGIN("b"); DOGFISH_END("b"); DOGFISH_COUNTER("c", n); DOGFISH_START(); DOGFISH_STOP();\n'
            'DOGFISH_ALLOC("a", p, n); DOGFISH_FREE("a", p); DOGFISH_FREE_ALL("a"); }\n'
        )
        strict = [f"-I{INCLUDE}", "-O2", "-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Wshadow", "-Werror", "-S", "-o-"]
        for compiler in ["gcc", "clang"]:
            for language in [("-xc", "-std=c99"), ("-xc++", "-std=c++11", "-Wold-style-cast")]:
                self.assertIn("rdtsc", tool(compiler, *strict, *language, source))
                disabled = tool(compiler, *strict, *language, "-DDOGFISH_DISABLE", source)
                self.assertNotRegex(disabled, "call|jmp|mov|dogfish_")


if __name__ == "__main__":
    unittest.main()
