"""Jobs of real Open MPI, on one host and on two."""

import signal
import unittest
import uuid

import jobs
from harness import Recording, limits, unused_uid, wait_until
from stacks import weight
from toolchain import build

SIZE = ("20000", "20")
STRAGGLER = 2  # of four

# All ranks spin until the first gets input.
ABORT = """#include <mpi.h>
#include <poll.h>
int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    while (rank != 0 || poll(&(struct pollfd){.events = POLLIN}, 1, 0) <= 0)
        for (volatile int i = 0; i < 100000; i++)
            continue;
    return MPI_Abort(MPI_COMM_WORLD, 7);
}
"""


def pushes(recording: Recording, *query: str) -> int:
    return weight([stack for stack in recording.folded(*query) if "push" in stack.frames])


class OneHost(jobs.TestCase):
    def record_ranks(self, count: int, *command, **options):
        record = ["dogfish", "record", "-o", "run", *jobs.record_flags(), "--"]
        return self.desk.start("mpirun", "-n", count, *record, *command, **options)

    def test_each_rank_gets_a_file_and_one_of_them_speaks(self):
        result = self.finish(self.record_ranks(4, self.swarm, *SIZE))
        self.assertRegex(result.stdout, r"^spread 0\.\d+\n$")
        self.assertEqual(result.stderr.count("dogfish report run"), 1, result.stderr)
        self.assertNotIn("samples", result.stderr)
        members = self.members()
        self.assertEqual([member["rank"] for member in members], [0, 1, 2, 3])
        facts = {(m["launcher"], m["job_size"], m["local_ranks"], m["host"], m["complete"]) for m in members}
        self.assertEqual(facts, {("Open MPI", 4, 4, "desk", True)})
        self.assertEqual(len({member["job_id"] for member in members}), 1)
        self.assertFalse(any(member["per_cpu_timers"] for member in members))
        work = [pushes(self.open(), "--rank", rank) for rank in range(4)]
        self.assertEqual(work.index(max(work)), STRAGGLER, work)

    def test_one_recorder_around_mpirun_labels_the_ranks(self):
        script = f"{self.swarm} {' '.join(SIZE)}; true"
        self.desk.run("dogfish", "record", "-o", "run", *jobs.record_flags(), "--", "mpirun", "-n", 4, "sh", "-c", script)
        recording = self.open()
        self.assertEqual((recording.info["launcher"], recording.info["job_size"]), ("Open MPI", 4))
        work = [pushes(recording, "--rank", rank) for rank in range(4)]
        self.assertEqual(work.index(max(work)), STRAGGLER, work)
        self.assertEqual(sum(work), pushes(recording))
        self.assertNotIn("mpirun", [row["name"] for row in recording.rows("threads", "--rank", "0-3")])

    def test_files_open_after_the_launcher_is_terminated(self):
        job = self.record_ranks(2, self.swarm, 1000, 1000000000)
        self.output = self.folder / "run/rank-1.dogfish"
        self.wait_for_samples(job)
        self.output = self.folder / "run/rank-0.dogfish"
        self.wait_for_samples(job)
        job.send_signal(signal.SIGTERM)
        self.assertNotEqual(self.finish(job, None).returncode, 0)
        wait_until(lambda: not self.desk.processes(), "the ranks to end")
        self.assertEqual([member["samples"] > 0 for member in self.members()], [True, True])

    def test_a_forwarded_signal_arrives_once(self):
        job = self.record_ranks(1, "python3", "-IS", "-c", jobs.COUNT_SIGNALS)
        self.assert_one_signal(job, lambda: job.send_signal(signal.SIGUSR1))

    def test_files_open_after_an_abort(self):
        source = self.folder / "abort.c"
        source.write_text(ABORT)
        job = self.record_ranks(2, build(str(source), compiler="mpicc"))
        for rank in range(2):
            self.output = self.folder / f"run/rank-{rank}.dogfish"
            self.wait_for_samples(job)
        self.finish(job, 7, stdin="\n")
        self.assertEqual([member["samples"] > 0 for member in self.members()], [True, True])

    def test_many_ranks_share_a_small_allowance_of_locked_memory(self):
        self.drop_privileges()
        # Other tests that run as nobody would share it too.
        self.folder.chmod(0o777)
        command = ["setpriv", f"--reuid={unused_uid()}", "--regid=65534", "--clear-groups", "env", f"HOME={self.folder}"]
        command += ["mpirun", "-n", 8, self.binary, "record", "-o", "run", "--", "sh", "-c"]
        # No rank ends before all have their buffers.
        script = "ulimit -l; touch up-$OMPI_COMM_WORLD_RANK; until [ $(ls up-* | wc -l) = 8 ]; do sleep 0.2; done"
        result = self.desk.run(*command, script, preexec_fn=limits(MEMLOCK=64 << 10))
        self.account = {}
        self.assertEqual(result.stdout.split(), ["64"] * 8)
        self.assertEqual([(member["engine"], member["complete"]) for member in self.members()], [("perf", True)] * 8)


class TwoHosts(jobs.TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.alpha = self.network.add_host("alpha")
        self.beta = self.network.add_host("beta", clock_offset_s=86400)

    def test_the_straggler_is_named_and_the_clocks_are_aligned(self):
        # With a boot id of its own, beta passes for another machine, and only the wall clock is left.
        (self.folder / "boot_id").write_text(f"{uuid.uuid4()}\n")
        self.beta.run("mount", "--bind", self.folder / "boot_id", "/proc/sys/kernel/random/boot_id")
        record = ["dogfish", "record", "-o", "run", *jobs.record_flags(), "--"]
        self.desk.run("mpirun", "--host", "alpha:2,beta:2", *record, self.swarm, 60000, 25)
        recording, members = self.open(), self.members()
        self.assertEqual([member["host"] for member in members], ["alpha", "alpha", "beta", "beta"])
        balance = self.assert_straggler(recording, STRAGGLER)
        self.assertEqual((balance["host"], balance["function"]), ("beta", "push"))

        # Both hosts really have one kernel, so the true starts are known.
        true_ns = [member["started_monotonic_ns"] - member["time_offset_ns"] for member in members]
        for rank, start_ns in zip(recording.info["ranks"], true_ns, strict=True):
            self.assertAlmostEqual(rank["start_ns"], start_ns - min(true_ns), delta=5e6)
        is_bounded = all(member["knows_clock_error"] for member in members)
        self.assertEqual(recording.info["clock_uncertainty_ns"] is not None, is_bounded)
        self.assertIn("to within" if is_bounded else "any amount", recording.notices["clocks"])

    def test_one_recorder_tells_of_the_ranks_on_the_other_host(self):
        job = ["mpirun", "--host", "alpha:1,beta:1", self.swarm, 5000, 10]
        self.alpha.run("dogfish", "record", "-o", "run", *jobs.record_flags(), "--", *job)
        self.assertEqual([row["rank"] for row in self.open().rows("ranks")], [0])
        self.assertRegex(self.open().notices["missing-ranks"], "Rank 1 .* other hosts")


if __name__ == "__main__":
    unittest.main()
