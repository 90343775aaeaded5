"""`dogfish view` can start programs: who gets in, and what a recording can make it do."""

import os
import signal
import socket
import sys
import unittest
from pathlib import Path

import harness
from toolchain import PROGRAMS, build, line_of, new_folder
from viewer import Viewer


def fake_program(folder, name):
    """A program that writes its arguments, one on each line, to the file that is returned."""
    (folder / name).write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" >{folder}/new && mv {folder}/new {folder}/got\n')
    (folder / name).chmod(0o755)
    return folder / "got"


def take_lines(path):
    harness.wait_until(path.exists, f"{path} to be written")
    lines = path.read_text().splitlines()
    path.unlink()
    return lines


class Guards(harness.TestCase):
    records = False

    def setUp(self):
        super().setUp()
        self.viewer = Viewer(self, "--no-browser")
        self.start_path = f"{self.viewer.root}api/start?command=touch+started"

    def assert_refused(self, status, *request, **options):
        self.assertEqual(self.viewer.send(*request, **options).status, status, request)
        self.assertEqual(self.viewer.get("live"), {"state": "idle"})

    def test_it_listens_on_loopback_alone(self):
        self.assertRegex(self.viewer.url, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        listening = [row[1] for row in sockets if row[3] == "0A" and row[1].endswith(f":{self.viewer.port:04X}")]
        self.assertEqual(listening, [f"0100007F:{self.viewer.port:04X}"])
        self.assertNotEqual(Viewer(self, "--no-browser").root, self.viewer.root)

    def test_the_token_is_needed(self):
        root = self.viewer.root
        for wrong in ("/", root[:-2] + "/", root[:-2] + "x/", root[:-1] + "0/", "/" + root):
            self.assert_refused(403, "POST", self.start_path.replace(root, wrong))
            self.assertNotIn(root[1:-1], self.viewer.send("GET", wrong).text)

    def test_other_hosts_and_origins_are_refused(self):
        for host in ("example.test", "127.0.0.1.example.test", "localhost.example.test:80", "localhost:1@x", ""):
            self.assert_refused(403, "POST", self.start_path, {"Host": host})
        for origin in ("http://example.test", "null", "http://127.0.0.1:1"):
            self.assert_refused(403, "POST", self.start_path, {"Origin": origin})
        tunnelled = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
        self.assertEqual(self.viewer.send("GET", self.viewer.root, tunnelled).status, 200)

    def test_get_changes_nothing(self):
        for method in ("GET", "HEAD", "OPTIONS", "PUT"):
            self.assert_refused(405, method, self.start_path)
        for route in ("stop", "edit"):
            self.viewer.get(route, status=405)

    def test_requests_are_bounded(self):
        self.assert_refused(413, "POST", self.start_path, {"Content-Length": str(10**12)})
        self.assert_refused(414, "POST", self.start_path + "&keep=1" * 600)
        with socket.create_connection(("127.0.0.1", self.viewer.port)) as connection:
            try:
                connection.sendall(f"POST {self.start_path}{'x' * 400_000} HTTP/1.1\r\n\r\n".encode())
                self.assertNotIn(b" 200 ", connection.recv(100))
            except ConnectionError:
                pass
        self.assertEqual(self.viewer.get("live"), {"state": "idle"})

    def test_the_page_comes_whole_from_the_binary_under_a_strict_policy(self):
        page = self.viewer.send("GET", self.viewer.root)
        self.assertIn("default-src 'none'", page.headers["Content-Security-Policy"])
        self.assertNotIn("unsafe", page.headers["Content-Security-Policy"])
        self.assertNotIn("//", page.text)
        self.assertEqual(self.viewer.send("GET", self.viewer.root[:-1]).headers["Location"], self.viewer.root)
        self.assertEqual(self.viewer.send("GET", self.viewer.root + "../../etc/passwd").status, 404)

    def test_only_recordings_of_its_folder_open(self):
        kept = Path(__file__).parents[1] / "recordings" / "version-1.dogfish"
        self.copy(kept, "here.dogfish")
        self.copy(kept, "here.txt")
        self.assertGreater(self.viewer.get("overview", file="here.dogfish")["info"]["samples"], 0)
        for name in (kept, f"../{self.folder.name}/here.dogfish", "here.txt"):
            self.assertIn("no recording", self.viewer.get("overview", file=name, status=422)["error"])


class CommandLine(harness.TestCase):
    records = False

    def test_mistakes_end_it_before_any_address(self):
        (self.folder / "text.dogfish").write_text("This is no recording.\n" * 10)
        for name in ("absent.dogfish", "text.dogfish"):
            result = self.dogfish("view", "--no-browser", name, status=1)
            self.assertEqual(result.stdout, "")
            self.assertIn(name, result.stderr)
        viewer = Viewer(self, "--no-browser")
        self.assertIn("text.dogfish", viewer.get("overview", status=422)["error"])
        self.assertIn("--port", self.dogfish("view", "--port", viewer.port, status=1).stderr)

    def test_a_hangup_ends_it_unless_under_nohup(self):
        plain, kept = Viewer(self, "--no-browser"), Viewer(self, "--no-browser", prefix=["nohup"])
        for viewer in (kept, plain):
            viewer.process.send_signal(signal.SIGHUP)
        self.finish(plain.process)
        self.assertEqual(kept.send("GET", kept.root).status, 200)

    def test_the_browser_gets_a_ticket_that_serves_only_this_user(self):
        got = fake_program(self.folder, "browser")
        self.environment["BROWSER"] = str(self.folder / "browser")
        viewer = Viewer(self)
        (url,) = take_lines(got)
        self.assertNotIn(viewer.root[1:-1], url)
        self.assertEqual(viewer.send("GET", "/" + url.rsplit("/", 1)[1]).headers["Location"], viewer.root)
        if not harness.IS_ROOT:
            self.skipTest("trying it as another user needs root")
        fetch = "import sys, urllib.request; urllib.request.urlopen(sys.argv[1])"
        other = self.finish(self.start(sys.executable, "-c", fetch, url, user="nobody"), status=1)
        self.assertIn("403", other.stderr)


class Editing(harness.TestCase):
    LINE = line_of("showcase.c", "leaf")

    def setUp(self):
        super().setUp()
        self.tree = new_folder()
        self.source = self.tree / "a $(touch x) {line}" / "showcase.c"
        self.source.parent.mkdir()
        self.source.write_text((PROGRAMS / "showcase.c").read_text())
        self.record(build(self.source, f"-I{PROGRAMS}"))
        self.got = fake_program(self.folder, "gvim")

    def edit(self, *arguments, status=200, **options):
        viewer = Viewer(self, "--no-browser", *arguments, **options)
        (file, *_) = viewer.get("code", function=viewer.function("leaf"))["function"]["files"]
        return viewer.post("edit", source=file["id"], line=self.LINE, status=status)

    def test_each_kind_of_editor(self):
        self.assertIn("$VISUAL", self.edit(status=422)["remedy"])
        self.environment["EDITOR"] = "vi"
        self.assertIn("needs a terminal", self.edit(status=422)["error"])
        self.environment["VISUAL"] = "./gvim -f"
        self.edit()
        self.assertEqual(take_lines(self.got), ["-f", f"+{self.LINE}", str(self.source)])
        fake_program(self.folder, "code")
        self.edit("--editor", "./code")
        self.assertEqual(take_lines(self.got), ["--goto", f"{self.source}:{self.LINE}"])
        self.edit("--editor", "./gvim 'at {line}' {file}")
        self.assertEqual(take_lines(self.got), [f"at {self.LINE}", str(self.source)])
        url = self.edit("--editor", "vscode://file{file}:{line}")["url"]
        self.assertEqual(url, f"vscode://file{self.tree}/a%20%24%28touch%20x%29%20%7Bline%7D/showcase.c:{self.LINE}")
        self.assertIn("status 1", self.edit("--editor", "false", status=422)["error"])
        self.assertFalse((self.folder / "x").exists())

    def test_a_recording_from_elsewhere_reaches_only_mapped_trees(self):
        (self.folder / "boot").write_text("00000000-0000-0000-0000-000000000001\n")
        script = 'mount --bind boot /proc/sys/kernel/random/boot_id && exec "$@"'
        elsewhere = (*harness.unshare("--mount"), "sh", "-c", script, "sh")
        self.environment["VISUAL"] = "./gvim"
        self.assertIn("--source-map", self.edit(status=422, prefix=elsewhere)["remedy"])
        self.assertFalse(self.got.exists())
        moved = new_folder() / "moved"
        os.rename(self.tree, moved)
        self.edit("--source-map", f"{self.tree}={moved}", prefix=elsewhere)
        self.assertEqual(take_lines(self.got)[1], str(moved / self.source.relative_to(self.tree)))


if __name__ == "__main__":
    unittest.main()
