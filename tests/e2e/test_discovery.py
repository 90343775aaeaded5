"""`dogfish hosts`, with the real Avahi on machines of the test's own."""

import json
import unittest
from pathlib import Path

from avahi import SERVICE_FILE, announce, service, start_bus
from harness import TestCase, wait_until
from hosts import Network

HOSTILE = "-oProxyCommand=x <b>\"é\"\t\u009b31m"


class Discovery(TestCase):
    records = False

    def setUp(self):
        super().setUp()
        self.network = Network(self)
        self.desk = self.network.desk

    def check(self, name):
        rows = json.loads(self.desk.run("dogfish", "doctor", "--format", "json", status=None).stdout)["rows"]
        return next(row for row in rows if row["name"] == name)

    def listen_for(self, *texts, flags=(), **options):
        """Runs `hosts` until it has heard them all, however busy the machine is."""
        outputs = []

        def has_all():
            timeout = 0.4 * (len(outputs) + 1)
            outputs.append(self.desk.run("dogfish", "hosts", "--timeout", timeout, *flags, **options).stdout)
            return all(text in outputs[-1] for text in texts)

        wait_until(has_all, "the announcements")
        return outputs[-1]

    def rows(self, *texts):
        return json.loads(self.listen_for(*texts, flags=("--format", "json")))["rows"]

    def test_announced_machines_are_listed_and_their_names_stay_text(self):
        alpha = self.network.add_host("alpha", sshd_config="Port 22\nPort 2222")
        services = [SERVICE_FILE.read_text(), service("shell"), service(HOSTILE, port=2222), service("web", "_http._tcp", 80)]
        announce((self.desk, []), (alpha, services))

        heard = ("ProxyCommand", '"ssh":true,"dogfish":true')
        common = {"host": "alpha.local", "addresses": [alpha.address], "ssh": True}
        expected = [
            {"name": HOSTILE, "target": f"ssh://{alpha.address}:2222", "port": 2222, "dogfish": False} | common,
            {"name": "alpha", "target": alpha.address, "port": 22, "dogfish": True} | common,
        ]
        self.assertEqual(self.rows(*heard), expected)
        for row in expected:
            self.assertEqual(self.desk.run("ssh", row["target"], "hostname").stdout, "alpha\n")

        text = self.listen_for("ProxyCommand", "dogfish, ssh")
        self.assertRegex(text, r"192\.0\.2\.2 +dogfish, ssh .* alpha\n")
        self.assertNotRegex(text, "[\t\u009b]")
        self.assertEqual(self.check("Avahi")["result"], "ok")

        # Where ssh can resolve names in .local, they are preferred, as addresses change.
        with open(self.desk.folder / "etc/nsswitch.conf", "w", encoding="utf-8") as file:
            file.write("passwd: files\nhosts: files mdns4_minimal\n")
        self.assertEqual([row["target"] for row in self.rows(*heard)], ["ssh://alpha.local:2222", "alpha.local"])

    def test_a_silent_network_is_said_to_be(self):
        announce((self.desk, []))
        self.assertIn("No machine announced ssh or dogfish within 400", self.listen_for())

    def test_without_avahi_the_remedy_is_named(self):
        def assert_refused(cause):
            result = self.desk.run("dogfish", "hosts", status=1)
            self.assertIn(cause, result.stderr)
            self.assertIn("apt install avahi-daemon", result.stderr)
            self.assertEqual(result.stdout, "")

        assert_refused("daemon is not running")
        start_bus(self.desk)
        assert_refused("daemon is not running")
        for library in Path("/usr/lib").glob("*/libavahi-client.so.3"):
            self.desk.run("mount", "--bind", "/dev/null", library.resolve())
        assert_refused("library is not installed")
        self.assertEqual(self.check("Avahi")["result"], "limited")


class Usage(TestCase):
    records = False

    def test_doctor_looks_for_ssh(self):
        self.environment["PATH"] = str(self.folder)
        self.assertRegex(self.dogfish("doctor", status=None).stdout, r"limited +ssh +not in \$PATH")
        (self.folder / "ssh").touch(0o755)
        self.assertRegex(self.dogfish("doctor", status=None).stdout, r"ok +ssh +--host uses")

    def test_wrong_words_are_refused(self):
        self.assertIn("--timeout", self.dogfish("hosts", "--timeout", "soon", status=2).stderr)
        self.assertIn("did not expect", self.dogfish("hosts", "alpha", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
