"""Java: launched and attached JVMs, with the JDK on PATH."""

import functools
import os
import re
import shutil
import signal
import unittest
from pathlib import Path

import harness
from harness import TestCase, let_work, needs_root, read_line, unshare, unused_uid
from stacks import describe, weight
from toolchain import PROGRAMS, build, line_of, new_folder, require, tool

# With -Xbatch a method is compiled after so many calls, however busy the machine is.
JAVA = ["java", "-Xbatch", "-XX:+UseSerialGC", "-cp", "."]
FOREVER_MS = 60000
RATE = ("-F", 2500)
INTERPRETED = "[interpreted Java]"
MIXED = {"demo.Solver.mix", "demo.Solver.relax(long[])", "demo.Solver.step", "demo.Solver.mixed"}
# What a compiled method of Solver.java is called by, unless that is interpreted.
CALLERS = {
    "demo.Solver.mix": "demo.Solver.relax(long[])",
    "demo.Solver.relax(long[])": "demo.Solver.mixed",
    "demo.Solver.relax(String, int)": "demo.Solver.mixed",
    "demo.Solver.lambda$mixed$0": "demo.Solver$$Lambda.applyAsLong",
    "demo.Solver$Square.area": "demo.Solver.measure",
    "demo.Solver$Strip.area": "demo.Solver.measure",
    "demo.Solver$Dot.area": "demo.Solver.measure",
    "demo.Solver.measure": "demo.Solver.step",
    "demo.Solver.mixed": "demo.Solver.step",
    "demo.Solver.step": "demo.Solver.work",
}


@functools.cache
def classes():
    folder = new_folder()
    if int(re.search(r"javac (\d+)|$", tool("javac", "-version"))[1] or 0) < 17:
        raise unittest.SkipTest("needs JDK 17 or later")
    sources = [PROGRAMS / "Solver.java", PROGRAMS / "Phases.java"]
    tool("javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-d", folder, *sources)
    return folder / "demo"


def names(recording):
    return {frame for stack in recording.stacks for frame in stack.frames}


class Java(TestCase):
    def setUp(self):
        super().setUp()
        require("java")
        shutil.copytree(classes(), self.folder / "demo")

    def start_jvm(self, *flags, prefix=(), **options):
        jvm = self.start(*prefix, *JAVA, *flags, "demo.Solver", "mixed", FOREVER_MS, **options)
        read_line(jvm)
        return jvm

    def attach(self, pid, *target):
        recorder = self.start_recorder(*RATE, *(target or ("-p", pid)))
        self.wait_for_samples(recorder)
        recorder.send_signal(signal.SIGINT)
        return self.finish_recorder(recorder)

    def stop_quiet_jvm(self, jvm):
        """It must still run, and have printed no dump of its threads."""
        self.assertIsNone(jvm.poll())
        jvm.terminate()
        self.assertEqual(self.finish(jvm, None).stdout, "")

    def assert_right_callers(self, recording):
        def is_wrong(stack):
            pairs = zip(stack.frames, stack.frames[1:])
            return any(
                caller != CALLERS[callee] and caller.startswith("demo.")
                for caller, callee in pairs
                if callee in CALLERS
            )

        wrong = [stack for stack in recording.stacks if is_wrong(stack)]
        self.assertEqual(weight(wrong), 0, describe(wrong))

    def assert_complete(self, recording):
        own = [s for s in recording.stacks if any(f.startswith("demo.") for f in s.frames)]
        whole = [stack for stack in own if not stack.truncated]
        self.assertGreater(weight(whole), max(30, 0.95 * weight(own)), describe(own))
        self.assert_right_callers(recording)


class Launched(Java):
    engines = ["bpf", "perf", "ptrace"]

    def test_methods_native_code_and_kernel_in_one_stack(self):
        if self.engine != "bpf":
            self.drop_privileges()
        library = build("solver_native.c", "-shared", "-fPIC", name="libsolver.so")
        source = self.folder / "src/main/java/demo"
        source.mkdir(parents=True)
        shutil.copy(PROGRAMS / "Solver.java", source)
        java = [*JAVA, "-Dawait=true", f"-Dlibrary={library}", "demo.Solver", "mixed,calls,native", 100]
        recording = self.record("sh", "-c", '"$@"; exit $?', "sh", *java, flags=RATE, status=7)

        # On a busy machine ptrace stops a thread once in a time slice, and may miss small methods.
        expected = MIXED if self.engine == "ptrace" else MIXED | set(CALLERS)
        self.assertLessEqual(expected | {INTERPRETED}, names(recording))
        self.assert_complete(recording)
        native = [s for s in recording.stacks if "demo.Solver.spin;Java_demo_Solver_spin;native_leaf" in ";".join(s.frames)]
        self.assertGreater(weight(native), 10, describe(recording.stacks))
        if self.engine == "bpf":
            self.assertIn("getppid", describe(native))
        listing = recording.read("annotate", "demo.Solver.mix")
        self.assertRegex(listing, rf"{line_of('Solver.java', 'mix')} .*6364136223846793005L")
        self.assertIn("imul", listing)
        self.assertIn("JDK_JAVA_OPTIONS=-XX:+PreserveFramePointer", recording.notices["runtime-options"])
        self.assertIn("callers", recording.notices["java-interpreted"])
        self.assertFalse({"java-unnamed", "java-inlining", "java-frame-pointers"} & set(recording.notices))


class Lifetimes(Java):
    def test_an_address_that_is_used_again(self):
        recording = self.record(*JAVA, "-XX:SweeperThreshold=0", "demo.Phases", flags=RATE)
        stacks = recording.folded("--thread-frames")
        mixed = [s for s in stacks if len(set(re.findall(r"\bPhase[A-H]\b", ";".join(s.frames)))) > 1]
        # On a busy machine, the JVM may tell of an unload only once the room is in use again.
        self.assertLessEqual(weight(mixed), 0.05 * weight(stacks), describe(mixed))
        self.assertLessEqual({f"demo.Phases$Phase{x}.churn" for x in "ABCDEFGH"}, names(recording))
        # Above its 48 bits, an address counts the code that lay there before.
        listings = [recording.read("annotate", f"demo.Phases$Phase{x}.churn") for x in "GH"]
        self.assertRegex("".join(listings), r" at 0x[0-9a-f]{13}")

    def test_a_killed_jvm_keeps_its_names_and_leaves_nothing(self):
        java = [*JAVA, "-XX:-UsePerfData", "-Dawait=true", "demo.Solver", "mixed", FOREVER_MS]
        recorder = self.start_recorder(*RATE, "--", "sh", "-c", 'echo $$; exec "$@"', "sh", *java)
        pid = int(read_line(recorder))
        read_line(recorder)
        let_work(pid, 0.1)
        (folder,) = set(re.findall(r"(/tmp/dogfish-\w+)/libdogfish", Path(f"/proc/{pid}/maps").read_text()))
        os.kill(pid, signal.SIGKILL)
        recording = self.finish_recorder(recorder, 128 + signal.SIGKILL)
        self.assertIn("demo.Solver.mix", names(recording))
        self.assertFalse(Path(folder).exists() or Path(f"/tmp/.java_pid{pid}").exists())

    def test_a_tool_of_the_jdk(self):
        recording = self.record("javac", "-version")
        self.assertIn("JAVA_TOOL_OPTIONS=-XX:+PreserveFramePointer", recording.notices["runtime-options"])
        self.assertNotIn("java-frame-pointers", recording.notices)


class Attached(Java):
    def test_without_frame_pointers(self):
        jvm = self.start_jvm(**({"user": unused_uid()} if harness.IS_ROOT else {}))
        recording = self.attach(jvm.pid)
        own = [s for s in recording.stacks if any(f.startswith("demo.") for f in s.frames)]
        self.assertGreater(weight(own), 10, describe(recording.stacks))
        self.assertTrue(all(stack.truncated for stack in own), describe(own))
        self.assertIn("-XX:+PreserveFramePointer", recording.notices["java-frame-pointers"])
        self.assertNotIn("-fasynchronous-unwind-tables", recording.notices["truncated"])
        self.assertIn("java-inlining", recording.notices)
        self.assertFalse(Path(f"/tmp/.attach_pid{jvm.pid}").exists())
        self.stop_quiet_jvm(jvm)

    def test_a_jvm_that_takes_no_commands_gets_no_signal(self):
        (self.folder / "options").write_text("-XX:+DisableAttachMechanism")
        jvm = self.start_jvm("@options")
        self.assertIn("DisableAttachMechanism", self.attach(jvm.pid).notices["java-unnamed"])
        self.stop_quiet_jvm(jvm)

    @needs_root
    def test_a_container_that_cannot_load_the_agent(self):
        if Path(require("java")).resolve().is_relative_to("/tmp"):
            self.skipTest("the container's own /tmp would hide the JDK")
        script = 'mount -t tmpfs -o noexec none /tmp && cp -r demo /tmp && cd /tmp && exec "$@"'
        prefix = [*unshare("--mount", "--pid", "--fork", "--mount-proc"), "sh", "-c", script, "sh"]
        outer = self.start_jvm("-XX:+PreserveFramePointer", "-XX:-UsePerfData", prefix=prefix)
        pid = int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text())
        recording = self.attach(pid)
        own = [s for s in recording.stacks if "demo.Solver." in s.frames[-1]]
        self.assertGreater(weight(s for s in own if not s.truncated), 10, describe(recording.stacks))
        self.assertIn("java-maps", recording.notices)
        self.assertEqual(set(os.listdir(f"/proc/{pid}/root/tmp")), {"demo", ".java_pid1"})


class WholeMachine(Java):
    engines = ["bpf"]

    def test_no_jvm_is_asked(self):
        uid = unused_uid()
        jvm = self.start_jvm(user=uid)
        recording = self.attach(jvm.pid, "-a", "--uid", uid)
        self.assertIn("-p PID", recording.notices["java-unnamed"])
        self.assertFalse(Path(f"/tmp/.java_pid{jvm.pid}").exists())
        self.stop_quiet_jvm(jvm)


if __name__ == "__main__":
    unittest.main()
