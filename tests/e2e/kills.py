"""Kills a recorder at seeded moments, and looks at the file, the target and what is left.

Others may record on this machine too, so the test process takes namespaces of its own, and adopts
all orphans: whatever it then finds was left by its own runs.
"""

import contextlib
import ctypes
import os
import random
import re
import signal
import subprocess
import time
import unittest
from pathlib import Path
from typing import NamedTuple

from allocations import INCLUDE
from harness import TIMEOUT_S, Recording, TestCase, has_bpf, read_line, wait_until
from toolchain import build, expanded_libc_debug, new_folder

STATUS = 7  # of busybody.c
NEVER_STARTED = 125
# A session of its own would get as much of the CPUs as all of this one.
IN_THIS_SESSION = {"start_new_session": False, "preexec_fn": os.setpgrp}
_LIBC = ctypes.CDLL(None, use_errno=True)


def busybody(pause_ms: int) -> list:
    plugin = build("busybody.c", f"-I{INCLUDE}", "-DPLUGIN", "-shared", "-fPIC", name="libbusy.so")
    return [build("busybody.c", f"-I{INCLUDE}"), pause_ms, plugin]


def enter_namespaces() -> None:
    """For the rest of this process: its own mounts, IPC and sockets."""
    mounts, ipc, network, private_tree, set_subreaper = 0x20000, 0x8000000, 0x40000000, 0x44000, 36
    if _LIBC.unshare(mounts | ipc | network) or _LIBC.mount(None, b"/", None, private_tree, None):
        raise unittest.SkipTest(f"no namespaces: {os.strerror(ctypes.get_errno())}")
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", "/dev/shm"], check=True)
    _LIBC.prctl(set_subreaper, 1, 0, 0, 0)


def bpf_objects(pid: int) -> set[tuple[str, int]]:
    found = set()
    for entry in Path(f"/proc/{pid}/fdinfo").iterdir():
        with contextlib.suppress(OSError):  # It has been closed.
            found.update(re.findall(r"^(prog|map)_id:\s+(\d+)", entry.read_text(), re.MULTILINE))
    return {(kind, int(number)) for kind, number in found}


def is_loaded(kind: str, number: int) -> bool:
    bpf, get_next_id = 321, {"prog": 11, "map": 12}[kind]
    ids = (ctypes.c_uint32 * 3)(number - 1)
    return _LIBC.syscall(bpf, get_next_id, ids, ctypes.sizeof(ids)) == 0 and ids[1] == number


def held_threads(pid: int) -> list[str]:
    """The state and tracer of each thread that is stopped or traced."""
    held = []
    for status in Path(f"/proc/{pid}/task").glob("*/status"):
        with contextlib.suppress(OSError):  # It has ended.
            held += re.findall(r"^State:\s[tT].*|^TracerPid:\s[1-9].*", status.read_text(), re.MULTILINE)
    return held


def children() -> list[int]:
    return list(map(int, Path("/proc/thread-self/children").read_text().split()))


def collect_children() -> dict[int, int]:
    """Waits until this process has no child, and returns the status of each by its pid."""
    statuses = {}

    def has_none() -> bool:
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                statuses[ended[0]] = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return True
        return False

    wait_until(has_none, "orphans to end")
    return statuses


class Setup(NamedTuple):
    flags: tuple
    engine: str = "auto"
    attaches: bool = False
    kills_group: bool = False


class Moment(NamedTuple):
    phase: str  # start, run or finish
    share: float  # of the time that the phase last took


class KillCase(TestCase):
    RUN_S = 0.5  # longer than a flush
    PAUSE_MS = 20

    @classmethod
    def setUpClass(cls) -> None:
        enter_namespaces()

    def setUp(self) -> None:
        super().setUp()
        self.loaded: set[tuple[str, int]] = set()
        self.lengths_s: dict[tuple, float] = {}
        self.tally = {"no file": 0, "incomplete": 0, "complete": 0}

    def start(self, *command, **options) -> subprocess.Popen:
        return super().start(*command, **options | IN_THIS_SESSION)

    def kill_at_random(self, setups: list[Setup], count: int, seed: str) -> None:
        generator = random.Random(seed)
        for turn in range(count):
            setup = setups[turn % len(setups)]._replace(kills_group=generator.random() < 0.5)
            phase = generator.choice(["start", "start", "run", "finish"])
            moment = Moment(phase, generator.random())
            with self.subTest(turn=turn, setup=setup, moment=moment):
                self.kill_once(setup, moment)
        wait_until(lambda: not any(is_loaded(*each) for each in self.loaded), "BPF objects to go")

    def kill_once(self, setup: Setup, moment: Moment) -> None:
        if setup.engine == "bpf" and not has_bpf():
            self.skipTest("the bpf engine needs root, and a build and a kernel with BPF")
        key = setup._replace(kills_group=False)
        if moment.phase != "run" and (key, moment.phase) not in self.lengths_s:
            self.run_once(key, None)
        self.run_once(setup, moment)

    def run_once(self, setup: Setup, moment: Moment | None) -> None:
        """Without a moment it only times the phases."""
        self.folder = new_folder()
        self.environment |= {"HOME": str(self.folder), "TMPDIR": str(self.folder)}
        try:
            target, recorder = self.start_both(setup)
            pid = self.await_moment(setup, moment, target, recorder)
            self.check_target(setup, pid, target, recorder)
            self.check_leftovers()
            self.check_files(recorder.returncode == -signal.SIGKILL and moment.phase != "finish")
        finally:
            self.clear_up()

    def start_both(self, setup: Setup) -> tuple[subprocess.Popen, subprocess.Popen]:
        """The first has the target's streams."""
        debug = ("--debug-dir", folder) if (folder := expanded_libc_debug()) else ()
        record = [self.binary, "record", "--engine", setup.engine, *setup.flags, *debug]
        if setup.attaches:
            target = self.start_worker(*busybody(self.PAUSE_MS))
            return target, self.start(*record, "-p", target.pid)
        return (self.start(*record, "--", *busybody(self.PAUSE_MS)),) * 2

    def await_moment(self, setup: Setup, moment: Moment | None, target, recorder) -> int | None:
        """Kills the recorder. Returns the target's pid, if that is known by then."""
        pid = target.pid if setup.attaches else None
        for phase in ("start", "run", "finish"):
            key, began = (setup._replace(kills_group=False), phase), time.monotonic()
            if phase == "finish":
                target.stdin.close()
            if moment and moment.phase == phase:
                time.sleep(moment.share * (self.RUN_S if phase == "run" else self.lengths_s[key]))
                self.loaded |= bpf_objects(recorder.pid)
                (os.killpg if setup.kills_group else os.kill)(recorder.pid, signal.SIGKILL)
                break
            if phase == "start":
                pid = pid or int(read_line(target))
                wait_until(lambda: any(self.folder.glob("*.dogfish")), "the file")
            if phase == "finish":
                wait_until(lambda: recorder.poll() is not None, "the recorder")
            self.lengths_s[key] = time.monotonic() - began
        recorder.wait(TIMEOUT_S)
        return pid

    def check_target(self, setup: Setup, pid: int | None, target, recorder) -> None:
        for child in children():
            self.assertEqual(held_threads(child), [])
        if not target.stdin.closed:
            target.stdin.close()
        if setup.attaches:
            target.wait(TIMEOUT_S)
        statuses = collect_children() | ({pid: target.returncode} if setup.attaches else {})
        lines, errors = target.stdout.read().split(), target.stderr.read()
        context = f"{lines} {statuses}\n{errors}\n{recorder.stderr.read()}"
        self.assertNotRegex(context, "Sanitizer|ld\\.so")
        if not pid and not lines:
            self.assertLessEqual(set(statuses.values()), {0, NEVER_STARTED, -signal.SIGKILL}, context)
            return
        pid = pid or int(lines.pop(0))
        self.assertEqual(lines, ["unharmed"], context)
        # The recorder may have lived to collect it.
        self.assertEqual(statuses.get(pid, STATUS), STATUS, context)

    def check_leftovers(self) -> None:
        for table in ("sysvipc/shm", "sysvipc/sem", "sysvipc/msg", "thread-self/net/unix"):
            self.assertEqual(Path("/proc", table).read_text().splitlines()[1:], [], table)
        self.assertEqual(os.listdir("/dev/shm"), [])
        self.assertEqual([name for name in os.listdir(self.folder) if not name.endswith(".dogfish")], [])

    def check_files(self, is_cut: bool) -> None:
        paths = list(self.folder.glob("*.dogfish"))
        self.tally["no file"] += not paths
        for path in paths:
            recording = Recording(self, path)
            is_complete = "incomplete" not in recording.notices
            self.assertNotIn("damaged", recording.notices)
            # What the flight recorder has saved is whole.
            self.assertFalse(is_complete and is_cut and "-save-" not in path.name, path.name)
            self.tally["complete" if is_complete else "incomplete"] += 1

    def clear_up(self) -> None:
        """So that one failure is not found again by the next run."""
        self.doCleanups()
        for child in children():
            os.kill(child, signal.SIGKILL)
        collect_children()
        for line in Path("/proc/sysvipc/shm").read_text().splitlines()[1:]:
            _LIBC.shmctl(int(line.split()[1]), 0, None)
