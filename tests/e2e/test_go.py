"""Go programs get names, lines and stacks from their own table, however they were linked."""

import functools
import re
import time
import unittest
from pathlib import Path

from harness import Brief, EveryEngine, Recording, wait_until
from stacks import describe, weight, weight_in
from toolchain import PROGRAMS, line_of, new_folder, sections, tool

SOURCE = "goroutines.go"
STRIPPED = "-ldflags=-s -w"
WORK = ("main.(*job).clone", "main.compute", "main.leaf", "main.mix")
ROOTS = re.compile(r"runtime\.(goexit|mstart|mcall|rt0_go|clone)|_rt0_amd64\w*|_start|\w*clone3?")


@functools.cache
def build_go(source: str, *flags: str) -> Path:
    output = new_folder() / Path(source).stem
    tool("go", "build", "-buildvcs=false", *flags, "-o", output, PROGRAMS / source)
    return output


class Go(Brief, EveryEngine):
    def check(self, program: Path) -> Recording:
        recording = self.record(program, "compute")
        stacks = [stack for stack in recording.stacks if "main.leaf" in stack.frames]
        self.assertGreater(weight(stacks), 0.5 * weight(recording.stacks))
        # A preemption signal may be handled on top of them.
        stacks = [stack for stack in stacks if stack.user[-1] in WORK]
        self.assertEqual([stack for stack in stacks if stack.truncated], [])
        found = {";".join(stack.user) for stack in stacks}
        work = re.escape(";".join(WORK[:-1]))
        callers = r"runtime\.main;main\.main|main\.main\.\w+;main\.worker"
        for chain in found:
            self.assertRegex(chain, rf"^runtime\.goexit;({callers});{work}(;main\.mix)?$")
        self.assertEqual(len([chain for chain in found if chain.endswith("main.mix")]), 2, found)
        return recording

    def test_position_independent_with_debug_info(self) -> None:
        # Telling only the linker saves compiling the standard library again.
        self.check(build_go(SOURCE, "-ldflags=-buildmode=pie -compressdwarf=false"))

    def test_stripped_has_lines(self) -> None:
        program = build_go(SOURCE, STRIPPED)
        self.assertTrue(sections(program).isdisjoint({".symtab", ".debug_info", ".zdebug_info"}))
        recording = self.check(program)
        hottest = recording.rows("lines")[0]
        self.assertEqual(hottest["file"], str(PROGRAMS / SOURCE))
        self.assertEqual(hottest["line"], line_of(SOURCE, "mix"))

    def has_joins(self) -> bool:
        time.sleep(0.2)
        result = self.dogfish("export", self.output, "--format", "folded", status=None)
        joins = (r"main\.raise;.*runtime\.sigtramp", r"main\.readClock;.*time\.now;")
        return all(re.search(join, result.stdout) for join in joins)

    def test_other_stacks_are_joined_rightly_or_cut(self) -> None:
        recorder = self.start_recorder("--", build_go(SOURCE, STRIPPED), "switch")
        if self.engine == "bpf":
            wait_until(self.has_joins, "the kernel to follow signals and the system stack")
        stacks = self.finish_recorder(recorder).stacks
        whole = [stack for stack in stacks if stack.user and not stack.truncated]
        self.assertEqual([str(s) for s in whole if not ROOTS.fullmatch(s.user[0])], [])
        self.assertGreater(weight_in(stacks, "time.now"), 0, describe(stacks))
        self.assertGreater(weight_in(whole, "syscall.Tgkill"), 0, describe(stacks))
        for stack in whole:
            for function, caller in (("time.Now", "readClock"), ("syscall.Tgkill", "raise")):
                if function in stack.frames:
                    chain = rf"main\.main;(main\.\(\*job\)\.clone;)?main\.{caller};{function}"
                    self.assertRegex(";".join(stack.user), chain)
        self.assertEqual(weight_in(whole, "runtime.newstack"), 0)

    def test_c_called_from_go_and_linked_externally(self) -> None:
        stacks = self.record(build_go("calls_c.go", "-ldflags=-w -linkmode=external")).stacks
        in_c = [stack for stack in stacks if "in_c" in stack.frames]
        self.assertGreater(weight(in_c), 0.5 * weight(stacks), describe(stacks))
        joined = "runtime.goexit;runtime.main;main.main;main._Cfunc_in_c;runtime.cgocall;"
        for stack in in_c:
            start = "" if stack.truncated else joined
            self.assertRegex(";".join(stack.user), f"^{re.escape(start)}runtime.asmcgocall;")


if __name__ == "__main__":
    unittest.main()
