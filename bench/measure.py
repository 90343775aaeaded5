"""What the benchmarks share: running commands, statistics, and the table of results."""

import json
import math
import os
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Sequence

Command = Sequence[str | Path | int | float]


class Skipped(Exception):
    """A benchmark cannot run here, for the reason given."""


@dataclass(frozen=True)
class Outcome:
    seconds: float
    peak_bytes: int
    output: str
    cpu_seconds: float  # with all the processes that it waited for


@dataclass(frozen=True)
class Figure:
    what: str
    measured: str
    goal: str = ""
    is_met: bool = True

    def __str__(self) -> str:
        verdict = f"{self.goal}: {'met' if self.is_met else 'MISSED'}" if self.goal else ""
        return f"| {self.what} | {self.measured} | {verdict} |"


@dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path

    @property
    def dogfish(self) -> Path:
        return self.build / "dogfish"

    def tool(self, name: str) -> Path:
        return self.build / "bench" / f"bench_{name}"

    def start(self, command: Command, **options: Any) -> "subprocess.Popen[bytes]":
        # perf keeps a copy of each binary under $HOME.
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.scratch)}
        return subprocess.Popen(list(map(str, command)), cwd=self.scratch, env=environment, **options)

    def run(self, *command: str | Path | int | float, keeps_output: bool = True) -> Outcome:
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            process = self.start(command, stdout=output if keeps_output else subprocess.DEVNULL, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                raise RuntimeError(f"{process.args!r} failed:\n{errors.read()}")
            return Outcome(seconds, usage.ru_maxrss * 1024, output.read(), usage.ru_utime + usage.ru_stime)

    def run_for_peak(self, *command: str | Path | int | float, keeps_output: bool = True) -> Outcome:
        """The peak of a child starts at that of its parent, so here a small one stands between."""
        if not shutil.which("time"):
            raise Skipped("needs GNU time")
        outcome = self.run("time", "-f", "%M", "-o", "peak", *command, keeps_output=keeps_output)
        return replace(outcome, peak_bytes=int((self.scratch / "peak").read_text()) * 1024)

    def run_by_turns(self, commands: Sequence[Command], turn_s: float = 0.04) -> None:
        """Runs one at a time, in turns so short that all meet the same changes of the machine's speed."""
        running = []
        for command in commands:
            quiet = subprocess.DEVNULL
            running.append(self.start(command, stdout=quiet, stderr=quiet, start_new_session=True))
            os.killpg(running[-1].pid, signal.SIGSTOP)
        try:
            while running:
                process = running.pop(0)
                os.killpg(process.pid, signal.SIGCONT)
                time.sleep(turn_s)
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGSTOP)
                    running.append(process)
                elif process.returncode:
                    raise RuntimeError(f"{process.args!r} failed")
        finally:
            for process in running:
                os.killpg(process.pid, signal.SIGKILL)

    def info(self, recording: str) -> dict[str, Any]:
        output = self.run(self.dogfish, "info", recording, "--format", "json").output
        return dict(json.loads(output))


def interval(values: Sequence[float]) -> tuple[float, float]:
    """The mean, and half the width of its 95% confidence interval."""
    degrees = len(values) - 1
    student_t = 1.96 + 2.4 / degrees + 3 / degrees**2  # within 1% from 4 degrees of freedom on
    return statistics.mean(values), student_t * statistics.stdev(values) / math.sqrt(len(values))


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"
