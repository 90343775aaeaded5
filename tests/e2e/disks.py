"""Small disks, which a test can fill at a moment of its choice."""

import contextlib
import subprocess
from pathlib import Path

from harness import TestCase
from kills import enter_namespaces


class DiskCase(TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        enter_namespaces()

    def new_disk(self, name: str = "disk", options: str = "size=8m") -> Path:
        disk = self.folder / name
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", disk], check=True)
        self.addCleanup(subprocess.run, ["umount", "--lazy", disk], check=True)
        return disk

    @staticmethod
    def fill(disk: Path) -> None:
        with open(disk / "filler", "ab", buffering=0) as filler, contextlib.suppress(OSError):
            while True:
                filler.write(bytes(1 << 20))

    @staticmethod
    def protect(disk: Path) -> None:
        subprocess.run(["mount", "-o", "remount,ro", disk], check=True)

    @staticmethod
    def contents(disk: Path) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in disk.iterdir() if path.name != "filler"}

    def assert_explained(self, errors: str, cause: str) -> None:
        """The line after the cause is the remedy."""
        self.assertRegex(errors, rf"dogfish: cannot .*: ({cause})\.\n[A-Z].*\.\n")
