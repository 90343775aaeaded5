"""The viewer on a folder of recordings."""

import shutil
import unittest
from pathlib import Path

import harness
from viewer import Viewer

RECORDINGS = Path(__file__).resolve().parents[1] / "recordings"


class Set(harness.TestCase):
    records = False

    def test_it_follows_its_members(self):
        folder = self.folder / "set"
        folder.mkdir()
        shutil.copy(RECORDINGS / "version-1.dogfish", folder / "member.dogfish")
        viewer = Viewer(self, "--no-browser", folder)
        self.assertEqual(viewer.get("overview")["info"]["samples"], 370)
        (folder / "member.dogfish").write_bytes((RECORDINGS / "version-3.dogfish").read_bytes())
        self.assertEqual(len(viewer.get("overview")["info"]["ranks"]), 4)


if __name__ == "__main__":
    unittest.main()
