"""The viewer offers hosts and their processes, and records there. It runs on a desk of the test's own."""

import concurrent.futures
import ctypes
import functools
import os
import unittest
from pathlib import Path

from avahi import BUS, announce, service
from harness import Recording, TestCase, read_line
from hosts import Network
from toolchain import build, require
from viewer import Viewer

CLONE_NEWNET = 0x40000000


class DeskViewer(Viewer):
    """Its port is on the desk's loopback, so requests come from a thread that has gone there."""

    def __init__(self, test, desk):
        self._thread = concurrent.futures.ThreadPoolExecutor(1)
        test.addCleanup(self._thread.shutdown)
        with open(f"/proc/{desk.pid}/ns/net", "rb") as namespace:
            test.assertEqual(self._thread.submit(ctypes.CDLL(None).setns, namespace.fileno(), CLONE_NEWNET).result(), 0)
        super().__init__(test, "--no-browser", prefix=desk.prefix(), env=desk.environment)

    def send(self, *request, **options):
        return self._thread.submit(super().send, *request, **options).result()


class HostCase(TestCase):
    def setUp(self):
        super().setUp()
        self.network = Network(self)

    @functools.cached_property
    def viewer(self):
        return DeskViewer(self, self.network.desk)


class Offers(HostCase):
    def test_hosts_of_the_config(self):
        folder = self.network.ssh_config.parent
        (folder / "more one").write_text("\ufeff# note\r\nHOST = \"third\" first\r\nInclude config ~/.ssh/last\r\n")
        (folder / "last").write_text("Host fourth")
        os.mkfifo(folder / "more pipe")
        self.network.ssh_config.write_text(
            'Include "more *" missing\nHost first\tsecond *.lab !bad -oops # remark\n  HostName hidden\nHost\n'
        )
        self.assertEqual(self.viewer.get("configured-hosts")["rows"], ["first", "second", "third", "fourth"])
        self.assertIn("Avahi", self.viewer.get("announced-hosts", status=422)["error"])

    def test_processes_of_a_host_without_dogfish(self):
        host = self.network.add_host("alpha", has_dogfish=False)
        worker = host.start(build("worker.c", name="wörk <b>er"), "it's", user="nobody")
        pid = int(read_line(worker))

        def listed(target):
            return {row["pid"]: row for row in self.viewer.post("host-processes", host=target)["rows"]}

        own = listed("nobody@alpha")
        self.assertEqual(own[pid]["name"], "wörk <b>er")
        self.assertRegex(own[pid]["command"], "^/.*/wörk <b>er it's$")
        self.assertNotIn(1, own)
        self.assertLessEqual({1, pid}, set(listed("alpha")))
        refusal = self.viewer.post("host-processes", host="daemon@nowhere", status=422)
        self.assertIn("Could not resolve", refusal["error"])

    def test_guards(self):
        host = self.network.add_host("alpha")
        path = f"{self.viewer.root}api/host-processes?host=alpha"
        self.assertEqual(self.viewer.send("GET", path).status, 405)
        self.assertEqual(self.viewer.send("POST", path, {"Origin": "http://example.test"}).status, 403)
        self.assertEqual(self.viewer.send("POST", "/api/host-processes?host=alpha").status, 403)
        for name in ("-oProxyCommand=touch ran", "alpha;touch ran", "user@-oProxyCommand=x"):
            self.viewer.post("host-processes", host=name, status=400)
            self.viewer.post("start", host=name, command="true", status=400)
        self.viewer.post("start", host="alpha", command="true", folder="/tmp", status=400)
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertNotIn("Accepted", host.sshd_log.read_text())


class Recordings(HostCase):
    def test_stop_ends_a_command_on_a_host(self):
        host = self.network.add_host("alpha")
        self.viewer.post("start", host="alpha", command=f"hostname; exec {build('chain.c')} 60000")
        self.viewer.wait_for(lambda job: job["samples"] > 50, "samples from the host")
        self.viewer.post("stop")
        job = self.viewer.wait_until_over()
        self.assertEqual(job["state"], "done")
        self.assertIn("alpha\n", job["output"])
        host.wait_until_idle()
        recording = Recording(self, self.folder / job["file"])
        self.assertTrue(recording.info["complete"])
        self.assertGreater(recording.row("heavy", "leaf")["total"], 0)

    def test_stop_gives_up_on_a_silent_host(self):
        self.network.add_host("alpha", sshd_config="ForceCommand sleep 1000")
        self.viewer.post("start", host="alpha", pid=1)
        self.viewer.post("stop")
        self.assertEqual(self.viewer.wait_until_over()["state"], "failed")
        self.viewer.post("start", host="nowhere", command="true")
        self.assertIn("the name is unknown", self.viewer.wait_until_over()["output"])
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_picker_in_a_browser(self):
        desk, host = self.network.desk, self.network.add_host("alpha")
        self.network.ssh_config.write_text("Host solver-box\n  HostName alpha\n")
        announce((desk, []), (host, [service("<b>alpha</b>")]))
        worker = build("worker.c")
        read_line(host.start(worker))
        settings = {"DOGFISH": str(self.binary), "DOGFISH_TEST_BUS": BUS, "WORKER": str(worker)}
        settings |= {name: value for name, value in os.environ.items() if name == "CHROMIUM"}
        script = Path(__file__).resolve().parents[1] / "web/on_desk.js"
        result = desk.run(require("node"), script, env=desk.environment | settings, status=None)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)


if __name__ == "__main__":
    unittest.main()
