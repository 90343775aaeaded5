"""Recording as a rank, with the variables of a launcher set by hand. test_mpi.py has real jobs."""

import os
import time
import unittest
from pathlib import Path

import harness
from harness import Recording, limits, unshare, wait_until
from toolchain import build, build_brief


def variables(rank: int, job: str = "first", size: int = 2, local_size: int = 2) -> dict[str, str]:
    return {
        "OMPI_COMM_WORLD_RANK": str(rank),
        "OMPI_COMM_WORLD_SIZE": str(size),
        "OMPI_COMM_WORLD_LOCAL_SIZE": str(local_size),
        "PMIX_NAMESPACE": job,
    }


def as_rank(rank: int, job: str = "first") -> str:
    return " ".join(f"{name}={value}" for name, value in variables(rank, job).items())


class Folders(harness.TestCase):
    def start_rank(self, rank, job, *flags, command="true"):
        record = [self.binary, "record", "--engine", "perf", "--no-source", *flags, "--", command]
        return self.start(*record, env=self.environment | variables(rank, job))

    def files(self) -> dict[str, str]:
        paths = self.folder.glob("*/*.dogfish")
        return {str(path.relative_to(self.folder)): Recording(self, path).info["job_id"] for path in paths}

    def test_two_jobs_at_once_get_a_folder_each(self):
        ranks = [self.start_rank(rank, job, "-o", "run/") for rank in (0, 1) for job in ("a", "b")]
        said = " ".join(self.finish(rank).stderr for rank in ranks)
        files = self.files()
        self.assertEqual(len(files), 4)
        for folder in ("run", "run-2"):
            self.assertEqual(files[f"{folder}/rank-0.dogfish"], files[f"{folder}/rank-1.dogfish"])
        self.assertEqual((said.count("run is taken"), said.count("dogfish report")), (1, 2), said)

    def test_an_emptied_folder_stays_claimed_and_the_remedy_is_said(self):
        self.finish(self.start_rank(0, "a", "-o", "run"))
        (self.folder / "run" / "rank-0.dogfish").unlink()
        said = self.finish(self.start_rank(0, "b", "-o", "run")).stderr
        self.assertIn("remove the folder itself", " ".join(said.split()))
        self.assertEqual(self.files(), {"run-2/rank-0.dogfish": "b"})

    def test_a_job_never_fills_the_gap_in_another(self):
        self.finish(self.start_rank(0, "a"))
        self.finish(self.start_rank(1, "b"))
        self.finish(self.start_rank(0, "a"))  # as a script that records twice
        expected = {"true.dogfish/rank-0": "a", "true-2.dogfish/rank-1": "b", "true-3.dogfish/rank-0": "a"}
        self.assertEqual(self.files(), {f"{name}.dogfish": job for name, job in expected.items()})

    def test_nothing_that_exists_is_replaced(self):
        (self.folder / "run").write_text("notes")
        (self.folder / "run-2").mkdir()
        (self.folder / "run-2/alpha.dogfish").write_text("of a host")
        self.assertIn("goes to run-3", self.finish(self.start_rank(1, "a", "-o", "run")).stderr)
        self.assertEqual((self.folder / "run").read_text(), "notes")
        self.assertEqual([path.name for path in (self.folder / "run-2").iterdir()], ["alpha.dogfish"])

    def test_failures_leave_no_folder(self):
        self.assertIn("not found", self.finish(self.start_rank(0, "a", command="no-such-program"), 127).stderr)
        self.assertIn("-o names a folder", self.finish(self.start_rank(0, "a", "-o", "no/run"), 125).stderr)
        self.assertIn("Repeat the whole job", self.finish(self.start_rank(0, "a", "--repeat", 2), 125).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_only_task_is_no_rank_if_it_starts_a_job(self):
        self.copy(Path("/bin/true"), "mpirun")
        task = {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "1", "SLURM_STEP_ID": "0", "SLURM_JOB_ID": "9"}
        recording = self.record("./mpirun", env=self.environment | task)
        self.assertTrue(self.output.is_file())
        self.assertEqual((recording.info["has_rank"], recording.info["launcher"]), (False, None))

    @harness.needs_root
    def test_a_rank_without_room_for_buffers_is_still_recorded(self):
        self.drop_privileges()
        if Path("/proc/sys/kernel/perf_event_mlock_kb").read_text() != "516\n":
            self.skipTest("needs the usual kernel.perf_event_mlock_kb")
        # This user's allowance is shared with no other test, and the first recorders use it up.
        self.folder.chmod(0o777)
        starved = {"user": harness.unused_uid(), "preexec_fn": limits(MEMLOCK=0)}
        holders = []
        for _ in range(3):
            holders.append(self.start(self.binary, "record", "-o", "/dev/null", "--", "sh", "-c", "echo; cat", **starved))
            harness.read_line(holders[-1])
        self.dogfish("record", "-o", "run", "--", "true", env=self.environment | variables(0), **starved)
        for holder in holders:
            self.finish(holder)
        self.account = {}
        recording = Recording(self, self.folder / "run/rank-0.dogfish")
        self.assertEqual((recording.info["engine"], recording.info["complete"]), ("ptrace", True))
        self.assertIn("no-buffers", recording.notices)


class Labels(harness.AlsoLockedDown):
    def test_children_belong_to_their_rank_and_a_second_job_is_told_of(self):
        first, second = (self.copy(build_brief("chain.c"), name) for name in ("one", "two"))
        script = f"{as_rank(1)} sh -c '{first}; env -i {second}; read _'; {as_rank(0, 'second')} cat"
        recorder = self.start_recorder("--", "sh", "-c", script)
        self.wait_for_samples(recorder)
        # Each rank lives until the recorder has seen it.
        for fact in ("job_id", "other_jobs"):
            wait_until(lambda fact=fact: Recording(self, self.output).info[fact], fact)
            os.write(recorder.stdin.fileno(), b"\n")
        recording = self.finish_recorder(recorder)
        names = {row["name"] for row in recording.rows("threads", "--rank", 1)}
        self.assertEqual(names - {"sh", "env"}, {"one", "two"})
        self.assertEqual((recording.info["job_id"], recording.info["job_size"]), ("first", 2))
        self.assertIn("other-jobs", recording.notices)


class Attached(harness.TestCase):
    def test_running_ranks_are_labelled(self):
        worker = build("worker.c")
        ranks = [self.start_worker(worker, env=self.environment | variables(rank)) for rank in (0, 1)]
        recorder = self.start_recorder("-p", ",".join(str(rank.pid) for rank in ranks))
        self.wait_for_samples(recorder)
        for rank in ranks:
            harness.let_work(rank.pid, 0.05)
        recorder.terminate()
        recording = self.finish_recorder(recorder)
        for number, rank in enumerate(ranks):
            self.assertEqual({row["pid"] for row in recording.rows("threads", "--rank", number)}, {rank.pid})


class Clocks(harness.EveryEngine):
    def test_a_time_namespace_shifts_the_start_and_not_the_events(self):
        prefix = unshare("--time", "--fork", "--monotonic=5000")
        before = time.monotonic_ns(), time.time_ns()
        recording = self.record(build_brief("chain.c"), prefix=prefix)
        info = recording.info
        self.assertEqual(info["time_offset_ns"], 5000 * 10**9)
        self.assertTrue(before[0] < info["started_monotonic_ns"] - info["time_offset_ns"] < time.monotonic_ns())
        self.assertTrue(before[1] < info["started_unix_ns"] < time.time_ns())
        self.assertTrue(recording.folded("--from", 0.05))


if __name__ == "__main__":
    unittest.main()
