"""The machines that other tests stand on are what they claim to be."""

import os
import unittest
from pathlib import Path

from harness import TestCase
from hosts import Network


class Hosts(TestCase):
    records = False

    def test_a_host_is_another_machine_that_only_the_desk_reaches(self):
        network = Network(self)
        host = network.add_host("alpha", has_dogfish=False, clock_offset_s=10**9)
        script = "hostname; id -un; command -v dogfish || echo none; cut -d. -f1 /proc/uptime"
        name, user, dogfish, uptime_s = network.desk.run("ssh", "nobody@alpha", script).stdout.split()
        self.assertEqual((name, user, dogfish), ("alpha", "nobody", "none"))
        self.assertGreaterEqual(int(uptime_s), 10**9)
        for machine in (network.desk, host):
            self.assertNotEqual(os.readlink(f"/proc/{machine.pid}/ns/net"), os.readlink("/proc/self/ns/net"))

        host.cut_link()
        network.desk.run("ssh", "-o", "ConnectTimeout=1", "alpha", "true", status=255)
        host.mend_link()
        network.desk.run("ssh", "alpha", "sleep 1000 >/dev/null 2>&1 &")
        left = host.processes()
        self.doCleanups()
        self.assertGreaterEqual(len(left), 2)
        self.assertEqual([pid for pid in left if Path(f"/proc/{pid}/exe").exists()], [])


if __name__ == "__main__":
    unittest.main()
