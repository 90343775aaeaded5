"""The routes of the preset editor: what they write, and what they refuse to."""

import os
import pwd
import unittest

import harness
from viewer import Viewer

TEXT = "; keep me\n[sampling]\nfrequency = 5 ; and me\n"


class Saving(harness.TestCase):
    records = False

    def view(self):
        self.own = self.folder / ".config/dogfish/presets"
        return Viewer(self, "--no-browser")

    def test_an_edit_keeps_comments_links_and_modes(self):
        viewer = self.view()
        self.own.mkdir(parents=True)
        (dotfile := self.folder / "dotfile").write_text(TEXT)
        dotfile.chmod(0o600)
        (self.own / "mine.ini").symlink_to(dotfile)
        opened = viewer.get("preset", name="mine")
        viewer.post("preset-save", name="mine", text=opened["text"], set="frequency=7", revision=opened["revision"])
        self.assertEqual(dotfile.read_text(), TEXT.replace("5", "7"))
        self.assertEqual(dotfile.stat().st_mode & 0o777, 0o600)
        self.assertIn("mine", [row["name"] for row in viewer.get("state")["presets"]])

    def test_nothing_is_overwritten_unseen(self):
        viewer = self.view()
        revision = viewer.post("preset-save", name="mine", text=TEXT)["revision"]
        for name in ["mine", "MINE", "time"]:
            self.assertIn("already", viewer.post("preset-save", name=name, text=TEXT, status=400)["error"])
        (self.own / "mine.ini").write_text(TEXT + "; by hand\n")
        refusal = viewer.post("preset-save", name="mine", text=TEXT, revision=revision, status=422)
        self.assertIn("has changed", refusal["error"])
        self.assertIn("by hand", (self.own / "mine.ini").read_text())
        self.assertEqual(os.listdir(self.own), ["mine.ini"])
        (self.own / "old.ini").write_bytes(b"; caf\xe9\n" + TEXT.encode())
        self.assertIn("UTF-8", viewer.get("preset", name="old", status=422)["error"])

    def test_names_stay_names_and_mistakes_are_not_saved(self):
        viewer = self.view()
        (self.folder / "outside.ini").write_text(TEXT)
        for name in ["", "..", "../x", "a/b", ".x", "-x", "x.ini", "a\nb", "x" * 65, self.folder / "outside.ini"]:
            viewer.post("preset-save", name=name, text=TEXT, status=400)
            viewer.post("preset-save", name=name, text=TEXT, revision="0", status=422)
            viewer.get("preset", name=name, status=400)
        viewer.post("preset-save", name="x", text=TEXT, set="frequency=0", status=400)
        viewer.post("preset-save", name="x", text=TEXT, set="title=a ;b", status=400)
        viewer.get("preset-save", name="x", text=TEXT, status=405)
        path = f"{viewer.root}api/preset-save?name=x&text=[limits]%0Alast=1"
        self.assertEqual(viewer.send("POST", path, {"Origin": "null"}).status, 403)
        self.assertFalse(self.own.exists())

    @harness.needs_root
    def test_under_sudo_it_writes_as_the_caller(self):
        caller = pwd.getpwnam("nobody")
        (config := self.folder / "config").mkdir()
        self.environment |= {"SUDO_UID": str(caller.pw_uid), "XDG_CONFIG_HOME": str(config)}
        viewer = self.view()
        self.assertIn("Permission denied", viewer.post("preset-save", name="x", text=TEXT, status=422)["error"])
        os.chown(config, caller.pw_uid, caller.pw_gid)
        viewer.post("preset-save", name="x", text=TEXT)
        owners = [(path.stat().st_uid, path.stat().st_gid) for path in config.rglob("*")]
        self.assertEqual(owners, [(caller.pw_uid, caller.pw_gid)] * 3)

    @harness.needs_root
    def test_start_runs_the_command_as_the_presets_user(self):
        viewer = self.view()
        viewer.post("preset-save", name="mine", text="[command]\nuser = nobody\n")
        viewer.post("start", command="id -un", preset="mine")
        self.assertRegex(viewer.wait_until_over()["output"], "^nobody\n")


if __name__ == "__main__":
    unittest.main()
