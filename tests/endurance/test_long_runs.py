"""Half an hour under every preset at once: no recorder grows with the length of its run.

$DOGFISH_TEST_MINUTES sets another length.
"""

import os
import statistics
import sys
import time
import unittest
from pathlib import Path
from typing import NamedTuple

from harness import Recording, TestCase, needs_root, read_line
from kills import IN_THIS_SESSION, STATUS, busybody

MINUTES = float(os.environ.get("DOGFISH_TEST_MINUTES", 30))
PAUSE_MS = 250
RUNS = [
    *(("time", engine) for engine in ("bpf", "perf", "ptrace")),
    *((preset, "auto") for preset in ("wall", "system", "malloc", "calls", "counters")),
]


class Usage(NamedTuple):
    heap_kb: float
    descriptors: float
    mappings: float

    @classmethod
    def of(cls, pid: int) -> "Usage":
        process = Path(f"/proc/{pid}")
        status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
        return cls(
            int(status.get("RssAnon", "0").split()[0]),
            len(os.listdir(process / "fd")),
            len((process / "maps").read_text().splitlines()),
        )

    @classmethod
    def median(cls, usages: list["Usage"]) -> "Usage":
        return cls(*map(statistics.median, zip(*usages)))


# From the middle fifth of the run to the last. Rare stacks still bring new names, and each thread a row.
ALLOWED_GROWTH = Usage(heap_kb=4096, descriptors=8, mappings=16)


@needs_root
class LongRuns(TestCase):
    def start_run(self, preset: str, engine: str):
        flags = ["--preset", preset, "--engine", engine, "-o", f"{preset}-{engine}.dogfish"]
        recorder = self.start(self.binary, "record", *flags, "--", *busybody(PAUSE_MS), **IN_THIS_SESSION)
        read_line(recorder)
        return recorder

    def check_run(self, name: str, recorder, usages: list[Usage]) -> None:
        fifth = len(usages) // 5
        fifths = [Usage.median(usages[i * fifth : (i + 1) * fifth]) for i in range(5)]
        print(f"\n{name}, by fifths:", *map(tuple, fifths), file=sys.stderr)
        self.assertEqual(self.finish(recorder, STATUS).stdout, "unharmed\n")
        recording = Recording(self, self.folder / f"{name}.dogfish")
        print({key: recording.info[key] for key in ("file_bytes", "threads", "lost")}, file=sys.stderr)
        self.assertTrue(recording.info["complete"])
        self.assertGreater(recording.info["recorded_ns"], 60e9 * MINUTES)
        rounds = recording.row("values", "round")
        self.assertEqual(rounds["count"], rounds["last"] + 1)
        for field, early, late, allowed in zip(Usage._fields, fifths[2], fifths[4], ALLOWED_GROWTH):
            self.assertLessEqual(late - early, allowed, field)

    def test_memory_is_flat(self):
        recorders = {"-".join(run): self.start_run(*run) for run in RUNS}
        usages = {name: [] for name in recorders}
        end = time.monotonic() + 60 * MINUTES
        while time.monotonic() < end:
            time.sleep(10)
            for name, recorder in recorders.items():
                usages[name].append(Usage.of(recorder.pid))
        for name, recorder in recorders.items():
            with self.subTest(name):
                self.check_run(name, recorder, usages[name])


if __name__ == "__main__":
    unittest.main()
