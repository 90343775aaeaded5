"""What the tests of `--preset wall` and `--preset system` share."""

import collections
import itertools
import os
from pathlib import Path

import harness
from toolchain import require

MS = 1_000_000
SYSTEM, WALL = ("--preset", "system"), ("--preset", "wall")


def events(recording, *types, query=()):
    return recording.rows("trace", "--type", ",".join(types), "--limit", 0, *query)


def by_leaf(recording, *query):
    counts = collections.Counter()
    for stack in recording.folded(*query):
        counts[stack.frames[-1] if stack.frames else None] += stack.weight
    return counts


def wait_until_asleep(pid):
    stat = Path(f"/proc/{pid}/stat")
    harness.wait_until(lambda: stat.read_text().rsplit(") ", 1)[1][0] == "S", f"{pid} to sleep")


class TraceCase(harness.TestCase):
    def assert_lives_are_tiled(self, recording):
        """Each thread's runs and waits follow each other with no hole, and add up to its wall-ns."""
        lives = collections.defaultdict(list)
        for row in events(recording, "run", "wait"):
            lives[row["tid"]].append((row["time_ns"], row["time_ns"] + row["duration_ns"], row["name"]))
        wall = collections.Counter()
        for row in recording.rows("threads", "--metric", "wall-ns"):
            wall[row["tid"]] += row["self"]
        self.assertTrue(lives)
        for tid, spans in lives.items():
            spans.sort()
            unused_ns = 0
            for before, after in itertools.pairwise(spans):
                # A thread that calls exec takes over the tid of the main thread, which has exited.
                if before[2] == "exit":
                    unused_ns += after[0] - before[1]
                else:
                    self.assertEqual(before[1], after[0], f"thread {tid}")
            self.assertEqual(wall[tid], spans[-1][1] - spans[0][0] - unused_ns)

    def on_one_cpu(self):
        return [require("taskset"), "--cpu-list", min(os.sched_getaffinity(0))]
