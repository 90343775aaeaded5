"""Starts real MPI jobs on the test machines of hosts.py, and reads the ranks of their recordings."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import harness
from harness import Recording, read_line
from hosts import Machine, Network
from toolchain import build, expanded_libc_debug

SWARM = Path(__file__).resolve().parents[2] / "examples" / "swarm.c"

# More ranks than cores, and no search for fast networks.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMPI_MCA_osc": "sm",
    "OMPI_MCA_orte_tmpdir_base": "/dev/shm",
    "OMP_NUM_THREADS": "1",
}

COUNT_SIGNALS = """import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
print("ready", flush=True)
count = 0
while signal.sigtimedwait([signal.SIGUSR1], 0.5 if count else 50):
    count += 1
print(count)
"""


def build_swarm() -> Path:
    return build(str(SWARM), "-fopenmp", "-lm", compiler="mpicc")


def record_flags() -> list:
    folder = expanded_libc_debug()
    return ["--debug-dir", folder] if folder else []


class TestCase(harness.TestCase):
    """mpirun listens on every address, so it never runs outside a network of the test's own."""

    def setUp(self) -> None:
        super().setUp()
        self.swarm = build_swarm()
        self.environment |= OPEN_MPI
        self.network = Network(self)
        self.desk: Machine = self.network.desk

    def open(self, name: str = "run") -> Recording:
        return Recording(self, self.folder / name)

    def members(self, name: str = "run") -> list[dict]:
        """The facts of each file of a set, by rank."""
        facts = [Recording(self, path).info for path in (self.folder / name).glob("*.dogfish")]
        return sorted(facts, key=lambda member: member["rank"])

    def assert_one_signal(self, job: subprocess.Popen, send: Callable[[], object]) -> None:
        """`job` has one rank, which runs COUNT_SIGNALS. `send` has the launcher give it SIGUSR1."""
        self.assertEqual(read_line(job), "ready")
        send()
        self.assertEqual(self.finish(job).stdout, "1\n")

    def assert_straggler(self, recording: Recording, rank: int) -> dict:
        report = json.loads(recording.read("report", "--view", "ranks", "--format", "json"))
        self.assertEqual([row["rank"] for row in report["rows"] if row["is_straggler"]], [rank], report)
        self.assertEqual((report["balance"]["verdict"], report["balance"]["straggler"]), ("uneven", rank))
        return report["balance"]
