"""Recording with `--preset wall` and `--preset system`, on programs whose events are known."""

import collections
import json
import os
import signal
import sys
import unittest
from pathlib import Path

import harness
from stacks import describe, weight, weight_in
from toolchain import build, require
from traces import MS, SYSTEM, WALL, TraceCase, by_leaf, events, wait_until_asleep


class Wall(TraceCase):
    engines = harness.ALL_ENGINES

    def check_waits(self):
        recording = self.record(build("waits.c"), flags=WALL)
        self.assert_lives_are_tiled(recording)
        stacks = recording.folded("--thread", "waits")
        for function, marker, expected_ms in (
            ("doze", "[blocked in clock_nanosleep]", 200),
            ("take_lock", "[blocked in futex]", 200),
            ("read_pipe", "[blocked in read]", 100),
        ):
            found = [s for s in stacks if function in s.frames and s.frames[-1] == marker]
            self.assert_near(weight(found), expected_ms * MS)
            self.assertTrue(all(s.frames[0] == "_start" for s in found), describe(found))
        self.assertGreater(weight_in(stacks, "compute"), 60 * MS)
        return recording

    def test_sleeps_locks_and_pipes_stand_under_their_callers(self):
        recording = self.check_waits()
        waits = events(recording, "wait")
        self.assertRegex(next(w for w in waits if w["name"] == "birth")["details"], "started by waits")
        self.assertEqual([run["name"] for run in events(recording, "run")].count("exit"), 2)
        if self.engine == "bpf":
            wakers = {w["function"]: w["details"] for w in waits if w["duration_ns"] > 50 * MS and w["name"] == "asleep"}
            self.assertIn("woken by holder", wakers["take_lock"])
            self.assertIn("woken by an interrupt", wakers["doze"])

    def test_without_privilege(self):
        self.drop_privileges()
        self.assertIn("sudo", " ".join(self.check_waits().notices.values()))

    def test_a_thread_that_was_blocked_before_has_its_stack(self):
        # Without optimisation, a frame cannot be unwound from the two registers that /proc has.
        flags = ["-O0"] if self.engine == "bpf" else []
        target = self.start(build("waits.c", *flags), "forever")
        harness.read_line(target)
        wait_until_asleep(target.pid)
        recording = self.finish_recorder(self.start_recorder(*WALL, "-p", target.pid, "--duration", 0.2))
        (stack,) = recording.stacks
        self.assertEqual((stack.frames[0], stack.frames[-1]), ("_start", "[blocked in read]"))
        self.assertIn("read_pipe", stack.frames)
        self.assertEqual(stack.weight, recording.info["recorded_ns"])

    def test_forks_execs_and_short_threads_leave_no_holes(self):
        script = f"{build('short_processes.c')} 50; {build('exec_from_thread.c')} /bin/true"
        recording = self.record("sh", "-c", script, flags=WALL)
        self.assert_lives_are_tiled(recording)
        self.assertEqual(sum(wait["name"] == "birth" for wait in events(recording, "wait")), 53)

    def test_two_programs_on_one_cpu_wait_for_each_other(self):
        chain = build("chain.c")
        recording = self.record(*self.on_one_cpu(), "sh", "-c", f"nice -n 1 {chain} & {chain}; wait", flags=WALL)
        ready = by_leaf(recording, "--process", "chain")["[waiting for a CPU]"]
        self.assertGreater(ready, 200 * MS)
        if self.engine == "bpf":
            used_up = [run for run in events(recording, "run") if run["name"] == "slice-used"]
            self.assertGreater(sum("gave way to chain" in run["details"] for run in used_up), 10)
            rows = [row for row in recording.rows("scheduler") if row["name"] == "chain"]
            self.assertEqual(len({row["priority"] for row in rows}), 2)


class System(TraceCase):
    engines = ["bpf"]

    def calls(self, recording, *query):
        return {row["name"]: (row["count"], row["errors"]) for row in recording.rows("syscalls", *query)}

    def test_counts_are_exact_on_two_threads(self):
        recording = self.record(build("known_events.c"), flags=SYSTEM)
        self.assertEqual((recording.info["lost"], recording.info["truncated"]), (0, 0))
        self.assertEqual(
            self.calls(recording, "--focus", "make_calls"),
            {"getppid": (40000, 0), "write": (40000, 0), "openat": (600, 600)},
        )
        for kind, function, count in (
            ("zero-fill", "fill_with_zeros", 6000),
            ("copy-on-write", "copy_on_write", 1000),
            ("page-cache-hit", "hit_the_cache", 80),
        ):
            rows = [row for row in recording.rows("faults", "--focus", function) if row["count"]]
            self.assertEqual([(row["name"], row["count"]) for row in rows], [(kind, count)])
            self.assertGreater(rows[0]["total_ns"], 0)
        self.assert_lives_are_tiled(recording)
        self.assertLess(recording.info["file_bytes"], 16 * recording.info["samples"])

        failed = events(recording, "syscall", query=("--search", "ENOENT", "--focus", "make_calls"))[0]
        self.assertEqual(failed["details"], 'AT_FDCWD, "/no/such "file"", O_RDONLY|O_CLOEXEC')
        self.assertIn("timer", {row["name"] for row in events(recording, "interrupt")})
        page_ins = by_leaf(recording, "--metric", "faults", "--kind", "page-in")["page_in"]
        if not page_ins and "tmpfs" in os.popen(f"stat -f -c %T {self.folder}").read():
            self.skipTest("page-ins need a temporary folder on a disk")
        self.assertEqual(page_ins, 40)

    def test_it_begins_at_the_first_instruction(self):
        recording = self.record(build("first_calls.S", "-nostdlib", "-static"), flags=SYSTEM)
        calls = events(recording, "syscall")
        self.assertEqual([call["name"] for call in calls], ["getppid", "getpid", "getpid", "exit_group"])
        self.assertEqual(calls[1]["result"], str(calls[1]["pid"]))
        self.assertEqual([call["unfinished"] for call in calls], [False, False, False, True])
        self.assertEqual(by_leaf(recording, "--metric", "syscalls"), {"_start": 4})

    def test_a_fork_copies_pages_and_a_refused_fault_is_counted(self):
        script = (
            "import mmap, os, ctypes; m = mmap.mmap(-1, 4096 * 700, mmap.MAP_PRIVATE)\n"
            "m.madvise(mmap.MADV_NOHUGEPAGE); m.write(bytes(4096 * 700))\n"
            "start = ctypes.addressof(ctypes.c_char.from_buffer(m)); print(start, flush=True)\n"
            "if not os.fork(): ctypes.memset(start, 1, 4096 * 700); ctypes.memset(8, 1, 1)\n"
            "os.wait()"
        )
        recording = self.record(sys.executable, "-c", script, flags=SYSTEM, preexec_fn=harness.limits(CORE=0))
        start = int(recording.result.stdout)
        faults = [(int(row["details"].split()[-1], 16), row["name"]) for row in events(recording, "fault")]
        inside = collections.Counter(name for address, name in faults if 0 <= address - start < 4096 * 700)
        self.assertEqual(inside, {"zero-fill": 700, "copy-on-write": 700})
        self.assertIn((8, "other"), faults)

    def test_deep_stacks_reach_main_from_the_first_call(self):
        recording = self.record(build("recursion.c", "-DPADDING=1000"), 200, flags=SYSTEM)
        stacks = [s for s in recording.folded("--metric", "syscalls") if "leaf" in s.frames]
        self.assertGreater(weight(stacks), 100)
        for stack in stacks:
            self.assertEqual((stack.truncated, stack.frames.count("descend")), (False, 200))

    def test_max_events_stops_the_trace_and_not_the_program(self):
        recording = self.record(build("known_events.c"), flags=(*SYSTEM, "--max-events", 5000))
        self.assertIn(recording.info["samples"], range(4990, 5001))
        self.assertIn("--max-events", " ".join(recording.notices.values()))
        self.assert_lives_are_tiled(recording)

    def record_while_stopped(self, *command):
        """Records a command that prints a line and waits for one both before and after its work.

        The recorder is stopped in between, and so teaches the kernel nothing of that work's code.
        """
        recorder = self.start_recorder(*SYSTEM, "--", *command)
        harness.read_line(recorder)
        recorder.send_signal(signal.SIGSTOP)
        recorder.stdin.write("\n")
        recorder.stdin.flush()
        harness.read_line(recorder)
        recorder.send_signal(signal.SIGCONT)
        return self.finish_recorder(recorder)

    def test_stacks_are_whole_though_the_recorder_is_late(self):
        script = 'echo ready; read line; "$0"; echo done; read line; true'
        recording = self.record_while_stopped("sh", "-c", script, build("known_events.c"))
        self.assertEqual((recording.info["lost"], recording.info["truncated"]), (0, 0))
        self.assertEqual(
            self.calls(recording, "--focus", "make_calls"),
            {"getppid": (40000, 0), "write": (40000, 0), "openat": (600, 600)},
        )

    def test_an_overflow_is_counted_and_placed(self):
        empty = self.record("true", flags=SYSTEM).info
        count = empty["ring_bytes"] * empty["cpu_count"] // 256  # a call in new code takes more bytes than that
        recording = self.record_while_stopped(build("call_flood.c"), count)
        lost, kept = recording.info["lost"], self.calls(recording)["getppid"][0]
        self.assertLess(kept, count)
        self.assert_near(lost / 2, count - kept, 0.05)  # a call is two records
        self.assertEqual(sum(int(gap["details"].split()[0].replace(",", "")) for gap in events(recording, "gap")), lost)
        self.assertIn("lost", recording.notices)
        self.assertGreater(recording.info["dropped_copy"], 0.99 * recording.info["truncated"])
        self.assertIn("the recorder had fallen behind", recording.notices["truncated"])

    def test_calls_at_the_edges_of_a_trace_are_owned_up_to(self):
        cut = self.record("sleep", 0.6, flags=(*SYSTEM, "--duration", 0.3))
        self.assertIn("1 call that had not returned", cut.notices["cut-calls"])
        late = self.record("sleep", 0.6, flags=(*SYSTEM, "--delay", 0.3))
        self.assertIn("began before the trace", late.notices["cut-calls"])
        self.assertNotIn("cut-calls", self.record("true", flags=SYSTEM).notices)

    def test_a_pause_is_left_out(self):
        recorder = self.start_recorder(*SYSTEM, "--", build("waits.c"), "forever")
        pid = int(harness.read_line(recorder))
        for action in ("stop", "start", "finish"):
            wait_until_asleep(pid)
            self.dogfish("ctl", action, "--pid", recorder.pid)
        os.kill(pid, signal.SIGTERM)
        recording = self.finish_recorder(recorder, 128 + signal.SIGTERM)
        (thread,) = recording.rows("threads")
        self.assertAlmostEqual(thread["self"], recording.info["recorded_ns"], delta=20 * MS)
        self.assertGreater(by_leaf(recording)["[blocked in read]"], 0)

    def test_a_cgroups_quota_is_named(self):
        mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
        roots = [Path(m[1]) for m in mounts if m[2] == "cgroup2" or (m[2] == "cgroup" and "cpu" in m[3].split(","))]
        for cgroup in (self.new_cgroup(root) for root in roots):
            for name, value in (("cpu.max", "20000 100000"), ("cpu.cfs_quota_us", "20000")):
                if (cgroup / name).exists():
                    (cgroup / name).write_text(value)
                    script = f"echo $$ >{cgroup}/cgroup.procs; exec {build('chain.c')} 100"
                    recording = self.record("sh", "-c", script, flags=SYSTEM)
                    self.assertGreater(by_leaf(recording)["[throttled by its cgroup]"], 150 * MS)
                    self.assertIn("throttled", {run["name"] for run in events(recording, "run")})
                    return
        self.skipTest("no cgroup can have a CPU quota here")

    def test_the_whole_machine_narrowed_holds_nothing_of_others(self):
        uid, cgroup = harness.unused_uid(), self.new_cgroup()
        wanted = self.start_worker(*self.on_one_cpu(), build("worker.c"), user=uid)
        self.start_worker(*self.on_one_cpu(), self.copy(build("worker.c"), "bystander"))
        (cgroup / "cgroup.procs").write_text(str(wanted.pid))
        for narrowing in (("--uid", uid), ("--cgroup", cgroup)):
            recorder = self.start_recorder(*SYSTEM, "-a", *narrowing, "--duration", 0.2)
            rows = self.finish_recorder(recorder).rows("trace", "--limit", 0)
            self.assertEqual({row["pid"] for row in rows}, {wanted.pid})
            self.assertIn("poll", {row["name"] for row in rows})
            self.assertIn("a process that is not recorded", json.dumps(rows))
            self.assertNotIn("bystander", json.dumps(rows))

    def test_recorder_in_a_pid_namespace(self):
        prefix = harness.unshare("--pid", "--fork", "--mount-proc")
        recording = self.record(build("waits.c"), flags=SYSTEM, prefix=prefix)
        self.assertEqual(self.calls(recording)["clock_nanosleep"], (3, 0))
        self.assertLess(max(row["tid"] for row in recording.rows("threads")), 100)


class SystemWithoutPrivilege(TraceCase):
    engines = ["perf"]

    def test_faults_are_counted_and_the_rest_is_explained(self):
        self.drop_privileges()
        recording = self.record(build("known_events.c"), flags=SYSTEM)
        self.assertEqual(recording.info["lost"], 0)
        self.assertIn(sum(row["count"] for row in recording.rows("faults")), range(7120, 7500))
        self.assertGreater(by_leaf(recording, "--metric", "faults")["fill_with_zeros"], 0)
        self.assertRegex(" ".join(recording.notices.values()), "does not see system calls.*sudo")
        self.assertIn("sudo", self.dogfish("report", recording.path, "--view", "syscalls", status=1).stderr)
        self.assertEqual("untimed-faults" in recording.notices, recording.info["lost_stacks"] > 0)

    def test_threads_that_share_a_cpu_keep_their_own_time(self):
        self.drop_privileges()
        for cpu in sorted(os.sched_getaffinity(0))[:2]:
            prefix = [require("taskset"), "--cpu-list", cpu]
            recording = self.record(build("waits.c"), flags=SYSTEM, prefix=prefix)
            (main,) = recording.rows("threads", "--thread", "waits")
            ran_ns = sum(run["duration_ns"] for run in events(recording, "run", query=("--thread", "waits")))
            self.assert_near(main["cpu_ns"], ran_ns, 0.2)


if __name__ == "__main__":
    unittest.main()
