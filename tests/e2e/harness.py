"""Runs dogfish as a user would, and reads what it recorded.

The environment variable DOGFISH names the binary under test; the default is build/dogfish.
Each test file runs alone (`python3 tests/e2e/test_stacks.py`) and takes unittest's options.
"""

import functools
import json
import os
import pwd
import re
import resource
import select
import shutil
import signal
import subprocess
import time
import unittest
import zlib
from pathlib import Path

from stacks import Chains, Stack, describe, weight
from toolchain import build, expanded_libc_debug, new_folder, require

CHAIN = "main;outer;middle;leaf"  # of chain.c
WORKER_CHAIN = "main;serve;leaf"  # of worker.c

# Only a hang takes this long.
TIMEOUT_S = 60

IS_ROOT = os.geteuid() == 0
PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())

ALL_ENGINES = ["bpf", "perf"]

needs_root = unittest.skipUnless(IS_ROOT, "needs root")

_SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|runtime error:")

# A shell starts background jobs with SIGINT ignored, and every child would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.umask(0o022)


@functools.cache
def dogfish_path(for_other_user=False):
    default = Path(__file__).resolve().parents[2] / "build" / "dogfish"
    path = Path(os.environ.get("DOGFISH", default)).resolve()
    # The checkout may lie in a private home folder.
    return Path(shutil.copy(path, new_folder())) if for_other_user else path


@functools.cache
def has_bpf():
    command = [dogfish_path(), "record", "--engine", "bpf", "-o", "/dev/null", "--", "true"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def limits(**values):
    """A preexec_fn that does what ulimit does: limits(NOFILE=256). A pair is (soft, hard)."""

    def apply():
        for name, value in values.items():
            pair = value if isinstance(value, tuple) else (value, value)
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), pair)

    return apply


def unshare(*options):
    """The prefix that runs a command in new namespaces; skips the test where that is refused."""
    prefix = [require("unshare"), *options]
    probe = subprocess.run([*prefix, "true"], capture_output=True, text=True, check=False)
    if probe.returncode != 0:
        raise unittest.SkipTest(probe.stderr.strip())
    return prefix


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"timed out waiting for {what}")
        time.sleep(0.01)


def unused_uid():
    owners = set()
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            owners.add(entry.stat().st_uid)
        except OSError:
            continue  # It has exited.
    # Starting from the pid keeps simultaneous runs of the tests apart.
    return next(uid for uid in range(61234 + os.getpid() % 3000, 65000) if uid not in owners)


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def let_work(pid, seconds):
    """Waits until a process has used that much more CPU time, however busy the machine is."""
    goal = cpu_seconds(pid) + seconds
    wait_until(lambda: cpu_seconds(pid) >= goal, f"process {pid} to work")


def read_line(process):
    """The next line of a process's output, read without buffering what follows it."""
    line = b""
    while not line.endswith(b"\n"):
        ready, _, _ = select.select([process.stdout], [], [], TIMEOUT_S)
        byte = os.read(process.stdout.fileno(), 1) if ready else b""
        if not byte:
            raise AssertionError(f"no line of output from {process.args}")
        line += byte
    return line.decode().strip()


class Recording:
    """A recording file as the reading commands show it. `result` is the recorder's outcome."""

    def __init__(self, test, path, result=None):
        self._test = test
        self.path = path
        self.result = result

    def read(self, command, *options):
        return self._test.dogfish(command, self.path, *options).stdout

    def rows(self, view, *query):
        return json.loads(self.read("report", "--view", view, "--format", "json", *query))["rows"]

    def row(self, view, name):
        rows = self.rows(view)
        found = [row for row in rows if row["name"] == name]
        self._test.assertEqual(len(found), 1, f"rows named {name} in {rows[:12]}")
        return found[0]

    def folded(self, *query):
        text = self.read("export", "--format", "folded", *query)
        return [Stack.parse(line) for line in text.splitlines()]

    @functools.cached_property
    def stacks(self):
        return self.folded()

    @functools.cached_property
    def info(self):
        return json.loads(self.read("info", "--format", "json"))

    @functools.cached_property
    def notices(self):
        """The message and remedy of each notice as one text, by its id."""
        report = json.loads(self.read("report", "--view", "heavy", "--format", "json"))
        return {n["id"]: f"{n['message']} {n['remedy'] or ''}" for n in report["notices"]}


class TestCase(unittest.TestCase):
    """Runs each test once for each of its engines, in a folder of its own."""

    engines = ["auto"]
    engine = "auto"
    records = True  # False where the tests only read files
    _recorded = {}

    def run(self, result=None):
        for self.engine in self._engines_in_share(os.environ.get("DOGFISH_TEST_SHARE")):
            result = super().run(result)
        return result

    def _engines_in_share(self, share):
        """The shares "one-engine" and "rest" between them run every test on each of its engines."""
        if not share:
            return self.engines
        chosen = self.engines[zlib.crc32(self.id().encode()) % len(self.engines)]
        others = [engine for engine in self.engines if engine != chosen]
        # The shares run on different builds, and each build should meet every feature.
        is_first = self._testMethodName == unittest.defaultTestLoader.getTestCaseNames(type(self))[0]
        return {"one-engine": [chosen], "rest": others or [chosen] * is_first}[share]

    def __str__(self):
        return f"{super().__str__()} [{self.engine}]"

    def setUp(self):
        if self.records and self.engine != "ptrace" and not IS_ROOT and PARANOID > 2:
            self.skipTest(f"perf events are refused at perf_event_paranoid={PARANOID}")
        if self.engine == "bpf" and not has_bpf():
            self.skipTest("the bpf engine needs root, and a build and a kernel with BPF")
        self.folder = new_folder()
        self.output = self.folder / "test.dogfish"
        self.account = {}
        # Nothing of the caller's, least of all a debuginfod server, may reach the tests.
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "LC_ALL": "C.UTF-8",
            "DBUS_SYSTEM_BUS_ADDRESS": "unix:path=/dev/null",  # and so no Avahi
            **{name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")},
        }

    def drop_privileges(self):
        """From here on, the test starts everything as an ordinary user."""
        if PARANOID != 2 and self.engine != "ptrace":
            self.skipTest(f"needs perf_event_paranoid=2, not {PARANOID}")
        if self.engine == "bpf":
            self.engine = "auto"  # which must then fall back
        if IS_ROOT:
            nobody = pwd.getpwnam("nobody")
            self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)

    @property
    def binary(self):
        return dogfish_path(for_other_user=bool(self.account))

    def copy(self, path, name=None):
        return Path(shutil.copy(path, self.folder / (name or path.name)))

    def start(self, *command, **options):
        """Starts a command in a process group of its own, with pipes. Options are Popen's."""
        defaults = {
            "cwd": self.folder,
            "env": self.environment,
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "errors": "replace",
            "start_new_session": True,
        }
        process = subprocess.Popen(list(map(str, command)), **defaults | self.account | options)
        self.addCleanup(self._stop, process)
        return process

    @staticmethod
    def _stop(process):
        with process:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)

    def finish(self, process, status=0, stdin=None):
        """Ends a process's input, waits for it, and checks its status unless that is None."""
        stdout, stderr = process.communicate(stdin, timeout=TIMEOUT_S)
        context = f"{' '.join(process.args)}\n{stderr}"
        self.assertIsNone(_SANITIZER_REPORT.search(stderr or ""), context)
        if status is not None:
            self.assertEqual(process.returncode, status, context)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def dogfish(self, *arguments, status=0, **options):
        return self.finish(self.start(self.binary, *arguments, **options), status)

    def start_recorder(self, *arguments, prefix=(), **options):
        record = [self.binary, "record", "--engine", self.engine, "-o", self.output]
        if self.engine == "ptrace":  # as users meet it: chosen because perf events are refused
            record = [build("deny_perf_events.c"), self.binary, "record", "-o", self.output]
        return self.start(*prefix, *record, *arguments, **options)

    def record_once(self, *command):
        """For tests that only read: each gets a copy of the first one's recording."""
        key = (self.engine, *command)
        if key not in self._recorded:
            self._recorded[key] = self.record(*command).path.read_bytes()
        self.output.write_bytes(self._recorded[key])
        return Recording(self, self.output)

    def finish_recorder(self, recorder, status=0, stdin=None):
        return Recording(self, self.output, self.finish(recorder, status, stdin))

    def record(self, *command, flags=(), status=0, stdin=None, **options):
        # Other users and namespaces cannot reach the copy, and so they test the system's file.
        if not self.account and "prefix" not in options and (folder := expanded_libc_debug()):
            flags = (*flags, "--debug-dir", folder)
        recorder = self.start_recorder(*flags, "--", *command, **options)
        return self.finish_recorder(recorder, status, stdin)

    def new_cgroup(self, parent=None):
        if not parent:
            mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
            parent = next((Path(fields[1]) for fields in mounts if fields[2] == "cgroup2"), None)
        if not parent or not os.access(parent, os.W_OK):
            self.skipTest("no writable cgroup2 file system")
        cgroup = parent / f"dogfish-test-{os.getpid()}"
        cgroup.mkdir()
        self.addCleanup(cgroup.rmdir)
        return cgroup

    def start_worker(self, *command, **options):
        """Starts a build of worker.c outside dogfish, and waits until it runs."""
        worker = self.start(*command, **options)
        read_line(worker)
        return worker

    def wait_for_samples(self, recorder):
        """Waits until a running recorder has written samples, and so is attached."""

        seen_size = 0

        def has_samples():
            nonlocal seen_size
            if recorder.poll() is not None:
                self.fail(f"the recorder ended early: {self.finish(recorder, None)}")
            size = self.output.stat().st_size if self.output.exists() else 0
            if size == seen_size:
                return False
            seen_size = size
            result = self.dogfish("info", self.output, "--format", "json", status=None)
            return result.returncode == 0 and json.loads(result.stdout)["samples"] > 0

        wait_until(has_samples, "the first samples")

    def assert_chains(self, recording, *chains, share=0.8, may_truncate=False):
        """Checks a recording against all the chains of calls that its program makes.

        No stack may contradict them, and none that runs through them may be truncated. Together
        they must have `share` of the samples, and each a visible part of that.
        """
        stacks, known = recording.stacks, Chains(chains)
        total = weight(stacks)
        self.assertGreaterEqual(total, 30, f"too few samples:{describe(stacks)}")

        wrong = [stack for stack in stacks if not known.allow(stack)]
        self.assertEqual(weight(wrong), 0, f"wrong stacks:{describe(wrong)}")

        if not may_truncate:
            cut = [stack for stack in stacks if stack.truncated]
            own = [stack for stack in cut if known.mention(stack)]
            self.assertEqual(weight(own), 0, f"truncated stacks:{describe(own)}")
            # Half-way through an exec or an exit, a process has no stack to find.
            self.assertLessEqual(weight(cut), 0.02 * total, f"truncated stacks:{describe(cut)}")

        # On a busy machine its samples rest on a few dozen stops, so shares vary more.
        if self.engine == "ptrace":
            share *= 0.7
        reached = set()
        for chain in chains:
            found = {stack for stack in stacks if known.reach_end(chain, stack)}
            least = share * total / len(chains) / 4
            self.assertGreater(weight(found), least, f"in {chain[:200]}:{describe(stacks)}")
            reached |= found
        self.assertGreaterEqual(weight(reached), share * total, describe(stacks))

    def assert_near(self, actual, expected, tolerance=0.4):
        self.assertAlmostEqual(actual, expected, delta=tolerance * expected)


class Brief(TestCase):
    """Takes as many samples of a `build_brief` program as others do of the usual build."""

    def start_recorder(self, *arguments, **options):
        rate = () if "-F" in arguments else ("-F", 2500)
        return super().start_recorder(*rate, *arguments, **options)


class EveryEngine(TestCase):
    engines = ALL_ENGINES


class AlsoLockedDown(TestCase):
    engines = [*ALL_ENGINES, "ptrace"]
