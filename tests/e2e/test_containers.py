"""A target in other namespaces is named from its own root, and dogfish works inside them too."""

import functools
import json
import os
import shutil
import signal
import unittest
from pathlib import Path

from allocations import INCLUDE
from harness import ALL_ENGINES, Brief, TestCase, let_work, needs_root, read_line, unshare, wait_until
from stacks import describe, weight_in
from toolchain import PROGRAMS, build, build_id, new_folder, require, require_flags, split_debug

SOURCE = PROGRAMS / "contained.c"
OUTSIDE, INSIDE = "as on the host", "as in the container"
NAMESPACES = ("--mount", "--pid", "--fork")
AS_USER = ("--user", "--map-root-user", *NAMESPACES)

# The files exist only in the namespace, and /usr is a mount of its own that goes with it.
ENTER = """mount -t tmpfs root "$1" && mkdir "$1/usr" "$1/old" && mount -t tmpfs usr "$1/usr" &&
cp -RP "$0/." "$1" && cd "$1" && "$2" . old && exec /app"""


def inside(tree, path):
    place = tree / Path(path).relative_to("/")
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


@functools.cache
def image():
    """A stripped /app, its debug file behind an absolute link, its .dwo file, and its source."""
    require_flags("-static")
    program, tree = build("contained.c", "-static", "-gsplit-dwarf", name="app"), new_folder()
    _, debug = split_debug(program, tree)
    shutil.copy(debug, inside(tree, "/usr/share/symbols"))
    identity = build_id(program)
    inside(tree, f"/usr/lib/debug/.build-id/{identity[:2]}/{identity[2:]}.debug").symlink_to("/usr/share/symbols")
    (part,) = program.parent.glob("*.dwo")
    part.rename(inside(tree, f"/usr/lib/debug/{part.name}"))
    # Opening the host's file of that name would hang.
    os.mkfifo(part)
    inside(tree, SOURCE).write_text(SOURCE.read_text().replace(OUTSIDE, INSIDE))
    return tree


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def find_app(pid):
    if Path(f"/proc/{pid}/comm").read_text() == "app\n":
        return pid
    return next(filter(None, map(find_app, children(pid))), None)


def held_files(pid):
    """The device and inode of each file that a process has open."""
    found = set()
    for link in Path(f"/proc/{pid}/fd").iterdir():
        try:
            found.add(identify(link))
        except FileNotFoundError:
            continue  # It was closed meanwhile.
    return found


def identify(path):
    status = os.stat(path)
    return status.st_dev, status.st_ino


class ContainerCase(Brief):
    def container(self, tree=None, namespaces=NAMESPACES):
        pivot = shutil.which("pivot_root", path="/usr/sbin:/sbin") or require("pivot_root")
        return (*unshare(*namespaces), "sh", "-c", ENTER, tree or image(), new_folder(), pivot)

    def let_be_seen(self, recorder, app):
        root = identify(f"/proc/{app}/root")
        wait_until(lambda: root in held_files(recorder.pid), "the recorder to see the root")
        let_work(app, 0.03)

    def launch(self, *command):
        recorder = self.start_recorder("--", *command)
        read_line(recorder)
        self.let_be_seen(recorder, find_app(recorder.pid))
        return self.finish_recorder(recorder)

    def attach(self, *command):
        container = self.start_worker(*command)
        app = find_app(container.pid)
        recorder = self.start_recorder("-p", app)
        self.let_be_seen(recorder, app)
        self.finish(container)
        return self.finish_recorder(recorder)

    def source_of(self, recording, function="leaf"):
        return recording.read("annotate", function, "--source")

    def assert_has_debug_info(self, recording):
        # Only the .dwo file knows of the inlined call.
        self.assertGreater(weight_in(recording.stacks, "inlined"), 0, describe(recording.stacks))

    def assert_named_from_inside(self, recording):
        self.assert_has_debug_info(recording)
        self.assertIn(INSIDE, self.source_of(recording))


@needs_root
class FromOutside(ContainerCase):
    engines = ALL_ENGINES

    def test_launched(self):
        self.assert_named_from_inside(self.launch(*self.container()))

    def test_attached(self):
        self.assert_named_from_inside(self.attach(*self.container()))


class WithoutPrivilege(ContainerCase):
    def test_a_user_namespace_whose_link_does_not_lead_to_the_hosts_source(self):
        self.drop_privileges()
        if self.finish(self.start(*unshare(*AS_USER), "true"), None).returncode != 0:
            self.skipTest("ordinary users may not make user namespaces")
        tree = shutil.copytree(image(), new_folder() / "tree", symlinks=True)
        inside(tree, SOURCE).unlink()
        inside(tree, SOURCE).symlink_to(f"{'../' * 20}{self.copy(SOURCE)}")
        recording = self.launch(*self.container(tree, AS_USER))
        self.assert_has_debug_info(recording)
        text = self.source_of(recording)
        self.assertIn("does not hold this file", text)
        self.assertNotIn(OUTSIDE, text)


@needs_root
class Roots(ContainerCase):
    engines = ["perf"]

    def test_a_chroot(self):
        self.assert_named_from_inside(self.attach(require("unshare"), f"--root={image()}", "/app"))

    def test_one_path_in_two_roots_and_a_root_that_is_let_go(self):
        neighbour = build("contained.c", "-Dleaf=host_leaf", name="neighbour")
        container, host = self.start_worker(*self.container()), self.start_worker(neighbour)
        app = find_app(container.pid)
        held = {identify(f"/proc/{app}/root"), identify(f"/proc/{app}/ns/mnt")}
        recorder = self.start_recorder("-p", f"{app},{host.pid}")
        self.let_be_seen(recorder, app)
        let_work(host.pid, 0.02)
        host.send_signal(signal.SIGSTOP)
        self.assertLessEqual(held, held_files(recorder.pid))
        self.finish(container)
        wait_until(lambda: not held & held_files(recorder.pid), "the recorder to let go")
        self.assertIsNone(recorder.poll())
        recorder.send_signal(signal.SIGINT)
        recording = self.finish_recorder(recorder)
        self.assertIn(INSIDE, self.source_of(recording))
        self.assertIn(OUTSIDE, self.source_of(recording, "host_leaf"))


# As Docker makes it: a cgroup, and an overlay for a root, with nothing of the host's left in it.
DOCKER = """echo $$ >"$3/cgroup.procs" && cd "$1" && mount -t tmpfs layers . && cd "$1" && mkdir upper work root &&
mount -t overlay overlay -o "lowerdir=$0,upperdir=upper,workdir=work" root && cd root && mkdir old &&
"$2" . old && exec /app"""
ALL_NAMESPACES = (*NAMESPACES, "--net", "--ipc")


def step(process, line):
    process.stdin.write(f"{line}\n")
    process.stdin.flush()
    return read_line(process)


@needs_root
class LikeDocker(ContainerCase):
    engines = ALL_ENGINES

    def test_a_cgroup_with_musl_on_an_overlay(self):
        if "overlay" not in Path("/proc/filesystems").read_text():
            self.skipTest("the kernel has no overlayfs")
        tree, loader = new_folder(), "/lib/ld-musl-x86_64.so.1"
        shutil.copy(build("contained.c", compiler="musl-gcc", name="app"), tree)
        shutil.copy(loader, inside(tree, loader))
        inside(tree, SOURCE).write_text(SOURCE.read_text().replace(OUTSIDE, INSIDE))
        cgroup = self.new_cgroup()
        *prefix, _, tree, folder, pivot = self.container(tree, ALL_NAMESPACES)
        container = self.start_worker(*prefix, DOCKER, tree, folder, pivot, cgroup)
        recorder = self.start_recorder("-a", "--cgroup", cgroup)
        self.let_be_seen(recorder, find_app(container.pid))
        self.finish(container)
        recorder.send_signal(signal.SIGINT)
        recording = self.finish_recorder(recorder)
        self.assert_named_from_inside(recording)
        self.assertEqual([stack for stack in recording.stacks if "leaf" in stack.frames and stack.truncated], [])


@needs_root
class ZonesAndCalls(TestCase):
    engines = ["perf"]

    def start_in(self, namespaces, *command):
        return (*unshare(*namespaces, "--mount-proc"), *command)

    def zone_count(self, recording):
        return sum(row["count"] for row in recording.rows("zones") if row["name"] == "descend")

    def has_zones(self):
        report = self.dogfish("report", self.output, "--view", "zones", "--format", "json", status=None)
        return report.returncode == 0 and json.loads(report.stdout)["rows"]

    def marked(self):
        return self.start_in(ALL_NAMESPACES, build("marked.c", f"-I{INCLUDE}"), "stepwise")

    def test_attaching_to_a_container_that_has_marked(self):
        container = self.start_worker(*self.marked())
        step(container, "z")
        (program,) = children(container.pid)
        recorder = self.start_recorder("-p", program)
        wait_until(lambda: step(container, "z") and self.has_zones(), "the first zone")
        recorder.send_signal(signal.SIGINT)
        recording = self.finish_recorder(recorder)
        self.assertGreater(self.zone_count(recording), 0)
        self.assertNotIn("marks-abroad", recording.notices)

    def test_a_launched_program_is_reached_and_what_it_marked_before_is_said_to_be_missing(self):
        recorder = self.start_recorder("--", "sh", "-c", 'echo; read go; exec "$@"', "sh", *self.marked())
        read_line(recorder)
        recorder.send_signal(signal.SIGSTOP)
        step(recorder, "")
        step(recorder, "z")
        recorder.send_signal(signal.SIGCONT)
        wait_until(lambda: step(recorder, "z") and self.has_zones(), "the first zone")
        recording = self.finish_recorder(recorder)
        self.assertGreater(self.zone_count(recording), 0)
        self.assertIn("marks-abroad", recording.notices)
        # The program's own number for its thread is 1, which here is another's.
        self.assertNotIn("left-running", recording.notices)
        self.assertNotIn(1, [row["tid"] for row in recording.rows("threads")])

    def test_calls_are_counted_exactly(self):
        container = self.start(*self.start_in(ALL_NAMESPACES, build("known_calls.c"), "requests", 10))
        step(container, "")
        (program,) = children(container.pid)
        recorder = self.start_recorder("--preset", "calls", "-p", program)
        wait_until(lambda: self.output.exists() and b"ENTR" in self.output.read_bytes(), "the patches")
        step(container, "")
        self.dogfish("ctl", "finish", "--pid", recorder.pid)
        rows = {row["name"]: (row["calls"], row["exact"]) for row in self.finish_recorder(recorder).rows("calls")}
        self.assertEqual(rows["twice"], (10, True))


@needs_root
class FromInside(TestCase):
    """test_processes.py and test_tracing.py have the time and system presets."""

    def test_presets_and_zones(self):
        program = build("marked.c", f"-I{INCLUDE}")
        script = 'echo $$; exec "$0" threads_and_forks'
        prefix = unshare(*NAMESPACES, "--mount-proc")
        for preset in ["malloc", "calls"]:
            with self.subTest(preset):
                recording = self.record("sh", "-c", script, program, flags=("--preset", preset), prefix=prefix)
                zones = {row["name"]: row["count"] for row in recording.rows("zones")}
                self.assertEqual((zones["whole"], zones["job"]), (1, 200))
                pids = {row["pid"] for row in recording.rows("processes")}
                self.assertIn(int(recording.result.stdout.split()[0]), pids)

    def test_the_proc_of_another_namespace_is_refused(self):
        # LeakSanitizer cannot work with it either.
        self.environment["LSAN_OPTIONS"] = "detect_leaks=0"
        recorder = self.start_recorder("--", "true", prefix=unshare("--pid", "--fork"))
        self.assertIn("--mount-proc", self.finish(recorder, status=125).stderr)


if __name__ == "__main__":
    unittest.main()
