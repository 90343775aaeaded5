"""Names of generated code, from jitdump and perf map files."""

import contextlib
import os
import signal
import unittest
from pathlib import Path

from harness import ALL_ENGINES, Recording, TestCase, needs_root, read_line, unshare, wait_until
from stacks import describe, weight
from toolchain import FRAME_POINTERS, PROGRAMS, build, require
from viewer import Viewer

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

    def test_a_child_keeps_the_name_that_its_code_had_at_the_fork(self) -> None:
        self.assert_names(self.run_jit("inherit", "buffered"))

    def test_code_that_is_written_through_a_second_mapping(self) -> None:
        self.assert_names(self.run_jit("memfd"))

    def test_the_stacks_of_allocations_and_frees(self) -> None:
        self.assert_names(self.record(runtime(), "allocate", "buffered", flags=("--preset", "malloc")))

    def test_the_viewer_lists_the_names_while_it_records(self) -> None:
        viewer = Viewer(self, "--no-browser")
        viewer.post("start", command=f"{runtime()} linger", frequency=4000)
        names = {"old_code", "new_code"}
        live = viewer.wait_for(lambda job: names <= {row["name"] for row in job.get("functions", [])}, "names")
        self.assertEqual(live["state"], "recording")
        viewer.post("stop")
        viewer.wait_until_over()

    @needs_root
    def test_source_comes_from_the_root_of_its_container(self) -> None:
        other = self.folder / "other.c"
        other.write_text("".join(f"inside {line}\n" for line in range(1, 30)))
        script = f'mount --bind {other} {PROGRAMS / "jit_runtime.c"} && exec "$0" "$@"'
        recording = self.run_jit("once", wrapper=(*unshare("--mount"), "sh", "-c", script))
        self.assertIn("inside 11", recording.read("annotate", "old_code"))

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


class Late(JitTestCase):
    def record_while_stopped(self, *words: str) -> Recording:
        """The program is gone before the recorder hears of it."""
        self.drop_privileges()
        script = 'echo ready; read go; "$0" "$@"; echo done'
        recorder = self.start_recorder("--", "sh", "-c", script, runtime(), "brief", "once", *words)
        read_line(recorder)
        recorder.send_signal(signal.SIGSTOP)
        recorder.stdin.write("\n")
        recorder.stdin.flush()
        while (line := read_line(recorder)) != "done":
            self.addCleanup(Path(line).unlink)
        recorder.send_signal(signal.SIGCONT)
        return self.finish_recorder(recorder)

    def test_the_files_of_a_process_that_is_gone_are_found(self) -> None:
        for word in "map", "dump":
            with self.subTest(word):
                leaves = {stack.frames[-1] for stack in self.record_while_stopped(word).stacks}
                self.assertIn("old_code", leaves)


class Imported(JitTestCase):
    def test_a_map_names_a_perf_data_file_only_if_it_is_of_that_run(self) -> None:
        record = (require("perf"), *"record -qNBg --no-bpf-event -e cpu-clock:u -o perf.data".split())
        path = Path(self.finish(self.start(*record, runtime(), "map", "once")).stdout.strip())
        self.addCleanup(path.unlink, missing_ok=True)
        recording = Recording(self, self.folder / "perf.data")
        self.assertEqual(self.callees(recording, "run_old"), {"old_code"})

        beside = self.copy(path)
        path.unlink()
        self.assertEqual(self.callees(Recording(self, recording.path), "run_old"), {"old_code"})
        written = recording.path.stat().st_mtime
        for shift in -3600, 3600:
            os.utime(beside, (written + shift, written + shift))
            recording = Recording(self, recording.path)
            self.assertEqual(self.callees(recording, "run_old"), {"[anonymous]"})
            self.assertIn("jit-other-run", recording.notices)


if __name__ == "__main__":
    unittest.main()
