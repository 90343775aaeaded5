"""Where perf events are forbidden, the first run works, and what cannot work is explained."""

import json
import os
import pwd
import unittest
from pathlib import Path

import test_zones
from allocations import MALLOC, by_leaf, known_blocks
from harness import CHAIN, Recording, TestCase, needs_root, unshare, unused_uid
from stacks import weight, weight_in
from test_calls import EXACT, counts
from toolchain import build, build_brief, require, require_flags


def without(*calls):
    return build("deny_perf_events.c", *(f"-DALSO=SYS_{call}" for call in calls))


class LockedDown(TestCase):
    engines = ["ptrace"]

    def setUp(self):
        super().setUp()
        self.drop_privileges()

    def run_under(self, prefix, *arguments, status=0):
        return self.finish(self.start(*prefix, self.binary, *arguments), status)

    def doctor(self, prefix, status=0):
        rows = json.loads(self.run_under(prefix, "doctor", "--format", "json", status=status).stdout)["rows"]
        return {row["name"]: f"{row['result']}: {row['detail']} {row['remedy'] or ''}" for row in rows}


class Choice(LockedDown):
    def test_first_command_of_a_newcomer(self):
        said = self.run_under([without()], "--", build("chain.c")).stderr
        self.assertRegex(said, r"\d%.* leaf ")
        self.assertRegex(said, "(?m)^Recorded by the ptrace engine, as perf events are forbidden.*`dogfish doctor`$")
        (path,) = self.folder.glob("*.dogfish")
        self.assert_chains(Recording(self, path), CHAIN)

    def test_doctor_names_the_engine_that_runs(self):
        for prefix in ([], [without()]):
            engine = self.doctor(prefix)["recording"].split()[2]
            said = self.run_under(prefix, "record", "-o", self.output, "--", "true").stderr
            self.assertIn(f"Recorded by the {engine} engine", said)
        self.assertEqual(engine, "ptrace")

    def test_doctor_gives_a_remedy_once(self):
        rows = json.loads(self.run_under([without()], "doctor", "--format", "json").stdout)["rows"]
        self.assertEqual([row["name"] for row in rows if row["remedy"] == rows[0]["remedy"]], ["recording"])

    def test_a_process_that_is_not_dumpable(self):
        target = self.start(build("undumpable.c"))
        target.stdout.readline()
        for prefix in ([], [without()]):
            said = self.run_under(prefix, "record", "-o", self.output, "-p", target.pid, status=125).stderr
            self.assertRegex(said, f"(?s)process {target.pid} .*shut debuggers out.*(sudo|SYS_PTRACE)")
        self.assertEqual(list(self.folder.iterdir()), [])
        self.finish(target)

    def test_what_takes_perf_events_is_refused(self):
        for flags in (("-a", "--uid", unused_uid()), ("-e", "page-faults"), ("--preset", "counters"), ("--engine", "perf")):
            target = () if "-a" in flags else ("--", "touch", "ran")
            said = self.run_under([without()], "record", *flags, "--duration", 0.1, *target, status=125).stderr
            self.assertIn("seccomp", said)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_stat_gives_what_the_kernel_accounts_for(self):
        self.run_under([without()], "stat", "--format", "json", "-o", "counts", "--", build_brief("chain.c"))
        values = {row["name"]: row["value"] for row in json.loads((self.folder / "counts").read_text())["rows"]}
        self.assert_near(values["task-clock"], 100e6)
        self.assertGreater(values["page-faults"], 10)
        self.assertEqual((values["cpu-migrations"], values["cycles"]), (None, None))

    def test_ptrace_is_forbidden_too(self):
        self.environment["LSAN_OPTIONS"] = "detect_leaks=0"  # which needs ptrace too
        said = self.run_under([without("ptrace")], "--", "touch", "ran", status=125).stderr
        self.assertRegex(said, "(?s)forbids perf events.*forbids ptrace.*seccomp")
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertRegex(self.doctor([without("ptrace")], status=1)["recording"], "^fails: no engine")

    def test_kernel_time_counts_for_its_callers(self):
        recording = self.record(build_brief("kernel_time.c"))
        self.assertIn("system call", recording.notices["kernel-in-callers"])
        report = recording.read("report")
        self.assertNotIn("may not sample", report)
        self.assertNotIn("it is page faults", report)

    def test_inside_a_container(self):
        prefix = unshare("--user", "--map-root-user", "--pid", "--mount", "--fork", "--mount-proc")
        recording = self.record("sh", "-c", '"$0"; exit', build("chain.c"), prefix=prefix)
        self.assert_chains(recording, CHAIN)


class Presets(LockedDown):
    def test_malloc_trace(self):
        recording = self.record(known_blocks(), "each_way", flags=MALLOC)
        self.assertEqual(by_leaf(recording, "allocs")["by_malloc"], 1001)

    def test_zones(self):
        recording = self.record(test_zones.marked(), "frames")
        self.assertEqual(test_zones.counts(recording), {"update": 10, "descend": 30, "nap": 1})
        self.assertGreater(weight(recording.folded("--zone", "update")), 10)

    def test_a_slow_frame_is_saved_from_the_last_stretch(self):
        recording = self.record(test_zones.marked(), "frames", flags=("--last", "0.1", "--spike", "0.1"))
        self.assertIn("A frame took", recording.result.stderr)
        saves = [Recording(self, path) for path in self.folder.glob("test-save-*.dogfish")]
        self.assertTrue(any("nap" in test_zones.counts(save) for save in saves))

    def test_exact_call_counts_beside_samples(self):
        recording = self.record(build("known_calls.c"), "plain", 5_000_000, flags=(*EXACT, "--calls-in", "libc"))
        self.assertEqual(counts(recording)["leaf"], 10_000_001)
        self.assertGreater(recording.info["samples"], 0)

    def test_a_command_to_count_that_is_not_there(self):
        self.assertIn("cannot run", self.record("./missing", flags=EXACT, status=127).result.stderr)


class Sysctls(LockedDown):
    """The files are stand-ins in a mount namespace, and the filter does the refusing."""

    def pretend(self, paranoid, scope, *denied):
        script = f"""mount -t tmpfs none /proc/sys/kernel && mkdir /proc/sys/kernel/yama &&
            echo {paranoid} > /proc/sys/kernel/perf_event_paranoid &&
            echo {scope} > /proc/sys/kernel/yama/ptrace_scope && exec "$@"
        """
        inside = unshare("--user", "--map-root-user", "--mount")
        return [*inside, "sh", "-c", script, "sh", require("setpriv"), "--bounding-set=-all", without(*denied)]

    def test_doctor_on_a_stock_ubuntu(self):
        rows = self.doctor(self.pretend(4, 1))
        self.assertRegex(rows["recording"], "^ok: the ptrace engine.*`sudo sysctl kernel.perf_event_paranoid=2`")
        self.assertRegex(rows["ptrace launch"], "^ok")
        self.assertRegex(rows["ptrace attach"], "^limited: Yama.*`sudo sysctl kernel.yama.ptrace_scope=0`")

    def test_yama_refuses_to_attach(self):
        self.environment["LSAN_OPTIONS"] = "detect_leaks=0"  # which needs ptrace too
        # Within the namespace, so that it is not a stranger's.
        script = 'sleep 60 & "$0" record -p $!; status=$?; kill $!; exit $status'
        for scope, remedy in ((1, "`dogfish -- COMMAND`"), (2, "ptrace_scope=0`"), (3, "restart")):
            said = self.run_under([*self.pretend(2, scope, "ptrace"), "sh", "-c", script], status=125).stderr
            self.assertIn(f"(ptrace_scope is {scope})", said)
            self.assertIn(remedy, said)


class OtherTracers(LockedDown):
    def test_a_process_that_strace_holds(self):
        strace = self.start(require("strace"), "-o", "/dev/null", build("worker.c"))
        pid = int(strace.stdout.readline())
        said = self.finish(self.start_recorder("-p", pid), 125).stderr
        self.assertIn(f"process {pid} is already traced by strace (pid {strace.pid})", said)
        self.assertEqual(self.finish(strace).stdout, "finished\n")

    def test_strace_as_a_descendant(self):
        recording = self.record("sh", "-c", '"$0" -f -e trace=chdir sh -c "(cd /usr)"; exit', require("strace"))
        self.assertIn('chdir("/usr")', recording.result.stderr)
        self.assertIn("strace", recording.notices["let-go-debugger"])

    def test_gdb_as_the_command(self):
        commands = ("-ex", "break leaf", "-ex", "run", "-ex", "kill")
        recording = self.record(require("gdb"), "-nx", "-batch", "--readnever", *commands, build("chain.c"))
        self.assertRegex(recording.result.stdout, "Breakpoint 1, .*leaf")
        self.assertIn("gdb", recording.notices["let-go-debugger"])

    def test_leak_sanitizer_finds_what_it_does_without_us(self):
        require_flags("-fsanitize=address")
        program = build("checks_leaks.c", "-fsanitize=address")
        # The options are for the program alone, as dogfish may be sanitized too.
        command = ("env", "ASAN_OPTIONS=log_path=leaks:exitcode=23:symbolize=0", program)
        recording = self.record(*command)
        self.assertGreater(weight_in(recording.stacks, "leaf"), 10)
        self.assertIn("checks_leaks", recording.notices["let-go-sanitizer"])
        static = build("checks_leaks.c", "-fsanitize=address", "-static-libasan")
        self.record(*command[:2], static, "leak", status=23)
        (log,) = self.folder.glob("leaks.*")
        self.assertIn("123 byte(s)", log.read_text())


@needs_root
class Privileges(LockedDown):
    """Without the filter, under which no program gains any."""

    def privileged(self, program, mode):
        path = self.copy(Path(require(program)), f"{program}-{mode:o}")
        os.chown(path, self.owner, self.owner)
        path.chmod(mode)
        return path

    def record_openly(self, *command):
        result = self.dogfish("record", "--engine", "ptrace", "-o", self.output, "--", *command)
        return Recording(self, self.output, result)

    def setUp(self):
        super().setUp()
        self.owner = unused_uid()
        if self.finish(self.start(self.privileged("id", 0o4755), "-u")).stdout != f"{self.owner}\n":
            self.skipTest("setuid has no effect here")

    def test_the_command_keeps_its_user(self):
        recording = self.record_openly(self.privileged("id", 0o4755), "-u")
        self.assertEqual(recording.result.stdout, f"{self.owner}\n")
        self.assertIn("id-4755", recording.notices["let-go-privileged"])

    def test_a_descendant_keeps_its_group_arguments_and_environment(self):
        program = self.privileged("env", 0o2755)
        script = f"""WORD=kept ./{program.name} sh -pc 'echo "$0" $WORD $(id -g)' 'a b'; "$0" """
        recording = self.record_openly("sh", "-c", script, build("chain.c"))
        self.assertEqual(recording.result.stdout, f"a b kept {self.owner}\n")
        self.assertGreater(weight_in(recording.stacks, "leaf"), 30)

    def test_file_capabilities_are_kept(self):
        program = self.privileged("grep", 0o755)
        # Revision 2, effective, with CAP_WAKE_ALARM permitted.
        os.setxattr(program, "security.capability", bytes.fromhex("01000002" + "00" * 8 + "08" + "00" * 7))
        command = (program, "CapEff", "/proc/self/status")
        alone = self.finish(self.start(*command)).stdout
        self.assertIn("800000000", alone)
        self.assertEqual(self.record_openly(*command).result.stdout, alone)

    def test_an_unreadable_one_is_reported(self):
        recording = self.record_openly(self.privileged("id", 0o4711), "-u")
        self.assertEqual(recording.result.stdout, f"{pwd.getpwnam('nobody').pw_uid}\n")
        self.assertIn("id-4711", recording.notices["lost-privileges"])


if __name__ == "__main__":
    unittest.main()
