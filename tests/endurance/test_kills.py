"""A hundred kills under each preset. $DOGFISH_TEST_SEED chooses other moments."""

import os
import sys
import unittest

from harness import needs_root
from kills import KillCase, Setup

KILLS = 100
SEED = os.environ.get("DOGFISH_TEST_SEED", "1")
ENGINES = ("bpf", "perf", "ptrace")


@needs_root
class Kills(KillCase):
    def check(self, *flags: str, engines: tuple = ENGINES, ways: tuple = (False, True)) -> None:
        setups = [
            Setup((*flags, *output), engine, attaches)
            for engine in engines
            for attaches, output in zip(ways, [("-o", "run.dogfish"), ()])
        ]
        self.kill_at_random(setups, KILLS, f"{SEED} {flags}")
        print(self.tally, end=" ", file=sys.stderr)

    def test_time(self):
        self.check("--preset", "time")

    def test_wall(self):
        self.check("--preset", "wall")

    def test_system(self):
        self.check("--preset", "system")

    def test_malloc(self):
        self.check("--preset", "malloc", engines=("auto",), ways=(False, False))

    def test_calls(self):
        self.check("--preset", "calls", "--calls-in", "libbusy")

    def test_counters(self):
        self.check("--preset", "counters")

    def test_zones_in_the_flight_recorder(self):
        self.check("--last", "0.2", "--spike", "10ms")


if __name__ == "__main__":
    unittest.main()
