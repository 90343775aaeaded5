"""Names of generated code, from jitdump and perf map files."""

import contextlib
import os
import unittest
from pathlib import Path

from harness import ALL_ENGINES, Recording, TestCase, needs_root, read_line, unshare, wait_until
from stacks import describe, weight
from toolchain import FRAME_POINTERS, build

CLOCK_SOURCE = Path("/sys/devices/system/clocksource/clocksource0/current_clocksource")


def runtime() -> Path:
    return build("jit_runtime.c", "-DDEFAULT_SPIN_US=15000", *FRAME_POINTERS)


def count_open(pid: int, ending: str) -> int:
    paths = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            paths.append(os.readlink(link).removesuffix(" (deleted)"))
    return sum(path.endswith(ending) for path in paths)


class JitTestCase(TestCase):
    engines = ["perf"]

    def run_jit(self, *words: str, wrapper: tuple = ()) -> Recording:
        recorder = self.start_recorder("-F", 4000, "--", *wrapper, runtime(), *words)
        if "map" in words and not wrapper:
            path = Path(read_line(recorder))
            self.addCleanup(path.unlink, missing_ok=True)
            self.addCleanup(path.with_suffix(".map.real").unlink, missing_ok=True)
        # The program waits for this: the recorder holds its file, or the folder where a map will be.
        wanted = ".dump" if "map" not in words else ".map" if wrapper else "/tmp"
        wait_until(lambda: count_open(recorder.pid, wanted) > ("fork" in words), "the files to be found")
        return self.finish_recorder(recorder)

    def callees(self, recording: Recording, caller: str, *query: str) -> set[str]:
        """What the generated code that a function calls is named."""
        stacks = recording.folded(*query) if query else recording.stacks
        found = [stack for stack in stacks if caller in stack.frames[:-1]]
        self.assertGreater(weight(found), 10, describe(stacks))
        names = {stack.frames[stack.frames.index(caller) + 1] for stack in found}
        return {name for name in names if "code" in name or name == "[anonymous]"}

    def assert_names(self, recording: Recording, old: str = "old_code", new: str = "new_code") -> None:
        self.assertEqual(self.callees(recording, "run_old"), {old})
        self.assertEqual(self.callees(recording, "run_new"), {new})


class Dump(JitTestCase):
    engines = ALL_ENGINES

    def test_a_reused_address_has_the_name_lines_and_code_of_its_time(self) -> None:
        recording = self.run_jit("buffered", "deleted")
        self.assert_names(recording)
        lines = recording.rows("lines")
        for name, line in [("old_code", 10), ("new_code", 20)]:
            hottest = next(row for row in lines if row["name"] == name)
            self.assertEqual((Path(hottest["file"]).name, hottest["line"]), ("jit_runtime.c", line + 1))
            listing = self.dogfish("annotate", recording.path, name, "--format", "json").stdout
            self.assertIn(f"{0x100000 + line:#x}", listing.lower())


class Dumps(JitTestCase):
    def test_two_processes_stay_apart(self) -> None:
        recording = self.run_jit("fork", "once")
        pids = [row["pid"] for row in recording.rows("processes")]
        names = [self.callees(recording, "run_old", "--process", str(pid)) for pid in pids]
        self.assertCountEqual(names, [{"old_code"}, {"child_old_code"}])

    def test_moved_code_with_stamps_of_the_cycle_counter(self) -> None:
        if CLOCK_SOURCE.read_text() != "tsc\n":
            self.skipTest("the kernel does not trust the cycle counter")
        self.assert_names(self.run_jit("cycles", "move"))

    def test_flaws_are_said(self) -> None:
        recording = self.run_jit("wrong-clock", "buffered", "cut")
        self.assert_names(recording, *["old_code or new_code"] * 2)
        self.assertLessEqual({"jit-unstamped", "jit-doubt", "jit-cut"}, set(recording.notices))


class Maps(JitTestCase):
    def test_a_reused_address_is_in_doubt(self) -> None:
        self.drop_privileges()
        recording = self.run_jit("map", "buffered")
        self.assert_names(recording, *["old_code or new_code"] * 2)
        self.assertIn("jit-doubt", recording.notices)

    @needs_root
    def test_a_container_has_its_own_pid_and_folder(self) -> None:
        # The program may lie in the folder that is about to be hidden.
        script = 'exec 3<"$0" && mount -t tmpfs none /tmp && exec /dev/fd/3 "$@"'
        wrapper = (*unshare("--mount", "--pid", "--fork", "--mount-proc"), "sh", "-c", script)
        recording = self.run_jit("map", "once", "buffered", wrapper=wrapper)
        self.assertIn("old_code", {stack.frames[-1] for stack in recording.stacks})

    def assert_unused(self, word: str, is_refused: bool) -> None:
        recording = self.run_jit("map", "once", word)
        self.assertEqual(self.callees(recording, "run_old"), {"[anonymous]"})
        self.assertEqual("jit-refused" in recording.notices, is_refused)

    def test_a_link_is_not_followed(self) -> None:
        self.assert_unused("link", is_refused=True)

    @needs_root
    def test_another_users_map_is_not_trusted(self) -> None:
        self.assert_unused("foreign", is_refused=True)

    def test_a_stale_map_is_ignored(self) -> None:
        self.assert_unused("stale", is_refused=False)


if __name__ == "__main__":
    unittest.main()
