"""A small sample of tests/endurance/test_kills.py, and the moments that chance would seldom hit."""

import os
import signal
import unittest

from harness import needs_root
from kills import KillCase, Setup, busybody, collect_children
from toolchain import build


@needs_root
class Kills(KillCase):
    def test_random_moments(self):
        setups = [Setup(("--preset", "malloc", "--last", "5")), Setup(("--preset", "calls", "-o", "run.dogfish"), "ptrace", True)]
        self.kill_at_random(setups, 4, "sample")

    def test_while_shared_memory_is_made(self):
        target = self.start_worker(*busybody(self.PAUSE_MS))
        options = f"{self.environment.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0"
        killer = {"LD_PRELOAD": str(build("kills_at_shmget.c", "-shared", "-fPIC")), "ASAN_OPTIONS": options}
        flags = ("--preset", "calls", "--engine", "ptrace", "-p", target.pid)
        self.dogfish("record", *flags, env=self.environment | killer, status=-signal.SIGKILL)
        self.assertEqual(self.finish(target, None).stdout, "unharmed\n")
        collect_children()
        self.check_leftovers()
        self.assertEqual(os.listdir(self.folder), [])


if __name__ == "__main__":
    unittest.main()
