"""Jobs on a Slurm cluster of one node, which is a test host: `scripts/test --slurm`."""

import os
import pty
import unittest

import jobs
from harness import wait_until
from hosts import program
from toolchain import build_brief

SLURM_CONF = """ClusterName=test
SlurmctldHost=node
SlurmUser=root
AuthInfo=socket=/run/munge.socket
StateSaveLocation=/run
SlurmdSpoolDir=/run/slurmd
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
LaunchParameters=use_interactive_step
ReturnToService=2
NodeName=node CPUs=8
PartitionName=all Nodes=node Default=YES State=UP
"""

# That of version 2 would move slurmd within the machine's own cgroups. This one is never used.
CGROUP_CONF = "CgroupPlugin=cgroup/v1\n"


class Slurm(jobs.TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.environment["SLURM_CONF"] = str(self.folder / "slurm.conf")
        (self.folder / "slurm.conf").write_text(SLURM_CONF)
        (self.folder / "cgroup.conf").write_text(CGROUP_CONF)
        self.node = self.network.add_host("node")
        self.node.run(program("mungekey", "munge"), "--keyfile=/run/munge.key")
        files = [f"--{name}-file=/run/munge.{name}" for name in ("key", "pid", "seed")]
        self.node.start_daemon(program("munged", "munge"), "--foreground", "--socket=/run/munge.socket", *files)
        self.wait_for("", "test", "-S", "/run/munge.socket")
        for daemon in ("slurmctld", "slurmd"):
            self.node.start_daemon(program(daemon, daemon), "-D")
        self.wait_for("idle\n", program("sinfo", "slurm-client"), "--noheader", "--format=%t")

    def wait_for(self, output: str, *command) -> None:
        def has_come() -> bool:
            result = self.node.run(*command, status=None)
            return (result.returncode, result.stdout) == (0, output)

        wait_until(has_come, f"{command[0]}; the logs are in {self.node.folder}")

    def submit(self, script: str) -> None:
        self.node.run("sbatch", "--wait", "--ntasks=4", "--output=batch.log", "--wrap", f"set -e; {script}")

    def test_srun_records_an_mpi_job_and_its_straggler_is_named(self):
        result = self.node.run("srun", "--mpi=pmix", "-n", 4, "dogfish", "record", "-o", "run", "--", self.swarm)
        self.assertEqual(result.stdout.count("spread"), 1)
        self.assertEqual(result.stderr.count("dogfish report run"), 1, result.stderr)
        facts = [(m["launcher"], m["job_id"], m["rank"], m["job_size"], m["local_ranks"]) for m in self.members()]
        self.assertEqual(facts, [("Slurm", "1.0", rank, 4, 4) for rank in range(4)])
        self.assert_straggler(self.open(), 2)

    def test_a_batch_script_is_no_rank_and_its_steps_stay_apart(self):
        self.submit(
            "dogfish record -o script.dogfish -- true;"
            "srun -n 3 dogfish record -o run -- true;"
            "srun -n 4 dogfish record -o run -- true;"
            "mpirun -n 2 dogfish record -o nested -- true;"
            f"srun -n 1 dogfish record -o around.dogfish -- mpirun -n 2 {self.swarm} 5000 10"
        )
        self.assertFalse(self.open("script.dogfish").info["has_rank"])
        self.assertEqual([member["job_id"] for member in self.members("run")], ["1.0"] * 3)
        self.assertEqual([member["job_id"] for member in self.members("run-2")], ["1.1"] * 4)
        self.assertEqual([(m["launcher"], m["rank"]) for m in self.members("nested")], [("Open MPI", 0), ("Open MPI", 1)])
        around = self.open("around.dogfish").info
        self.assertEqual((around["has_rank"], around["launcher"], around["job_size"]), (False, "Open MPI", 2))

    def test_an_interactive_shell_is_no_rank(self):
        for name, command in (("salloc", ["salloc", "-n", 4]), ("pty", ["srun", "--pty", "sh"])):
            with self.subTest(name):
                ours, theirs = pty.openpty()
                self.addCleanup(os.close, ours)
                self.addCleanup(os.close, theirs)
                session = ["env", "SHELL=/bin/sh", "setsid", "--ctty", "--wait"]
                shell = self.node.start(*session, *command, stdin=theirs, stdout=theirs)
                os.write(ours, f"echo $SLURM_PROCID >{name}; dogfish record -o {name}.dogfish -- true; exit\n".encode())
                self.finish(shell)
                self.assertEqual((self.folder / name).read_text(), "0\n")
                self.assertTrue((self.folder / f"{name}.dogfish").is_file())

    def test_a_signal_arrives_once(self):
        job = self.node.start("srun", "-n", 1, "dogfish", "record", "--", "python3", "-c", jobs.COUNT_SIGNALS)
        self.assert_one_signal(job, lambda: self.node.run("scancel", "--signal=USR1", "1.0"))

    def test_files_open_after_scancel(self):
        forever = f"while {build_brief('chain.c')}; do :; done"
        job = self.node.start("srun", "-n", 2, "dogfish", "record", "-o", "run", "--", "sh", "-c", forever)
        for rank in range(2):
            self.output = self.folder / f"run/rank-{rank}.dogfish"
            self.wait_for_samples(job)
        self.node.run("scancel", 1)
        self.assertNotEqual(self.finish(job, None).returncode, 0)
        self.assertEqual([member["samples"] > 0 for member in self.members()], [True, True])


if __name__ == "__main__":
    unittest.main()
