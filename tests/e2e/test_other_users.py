"""Root among other users: what they plant in a shared folder, and what their programs name."""

import os
import shutil
import stat
import unittest
from pathlib import Path

from harness import TestCase, needs_root
from toolchain import PROGRAMS, build, build_id, new_folder, split_debug, tool

STRANGER = 61001
SPIN_MS = 30
AS_RANK = {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"}


def give(path: Path, uid: int = STRANGER) -> Path:
    os.lchown(path, uid, uid)
    return path


@needs_root
class SharedFolder(TestCase):
    """Its folder is not sticky, so fs.protected_symlinks and its kin are of no help."""

    def setUp(self) -> None:
        super().setUp()
        self.folder.chmod(0o777)
        self.vault = new_folder()
        self.vault.chmod(0o700)

    def plant(self, name: str, target: Path) -> Path:
        (self.folder / name).symlink_to(target)
        return give(self.folder / name)


class Writing(SharedFolder):
    def setUp(self) -> None:
        super().setUp()
        self.record_once("true")
        self.writers = {
            "record": lambda path: ["record", "-o", path, "--", "true"],
            "stat": lambda path: ["stat", "-e", "task-clock", "-o", path, "--", "true"],
            "merge": lambda path: ["merge", "-o", path, self.output],
            "export": lambda path: ["export", self.output, "--format", "pprof", "-o", path],
        }

    def assert_refused(self, path: str, cause: str) -> None:
        for name, arguments in self.writers.items():
            with self.subTest(name, path=path):
                result = self.dogfish(*arguments(path), status=None)
                self.assertNotEqual(result.returncode, 0)
                self.assertIn(cause, " ".join(result.stderr.split()))

    def test_no_planted_link_is_followed(self) -> None:
        (victim := self.vault / "victim").touch()
        self.plant("last", victim)
        self.plant("middle", self.vault)
        (self.folder / "ours").symlink_to("middle/new")
        self.assert_refused("last", f"last is a link of another user, {STRANGER}")
        self.assert_refused("ours", "middle is a link of another user")
        self.assertEqual((list(self.vault.iterdir()), victim.read_bytes()), ([victim], b""))

    def test_second_name_of_our_link_is_not_followed(self) -> None:
        (self.vault / "link").symlink_to(self.vault)
        os.link(self.vault / "link", self.folder / "again", follow_symlinks=False)
        self.assertIn("may have put", self.dogfish(*self.writers["export"]("again/new"), status=1).stderr)

    def test_planted_pipe_gets_nothing(self) -> None:
        os.mkfifo(self.folder / "pipe")
        give(self.folder / "pipe")
        self.assert_refused("pipe", "special file of another user")

    def test_replaced_file_passes_on_no_mode_owner_or_other_name(self) -> None:
        (victim := self.vault / "victim").touch()
        give(victim).chmod(0o666)
        for name, arguments in self.writers.items():
            with self.subTest(name):
                os.link(victim, path := self.folder / name)
                self.dogfish(*arguments(path), umask=0)
                status = path.stat()
                self.assertEqual((stat.S_IMODE(status.st_mode), status.st_uid), (0o600, 0))
                self.assertGreater(status.st_size, 0)
                self.assertEqual(victim.read_bytes(), b"")

    def test_export_still_goes_where_standard_output_does(self) -> None:
        with (self.folder / "log").open("w+b") as log:
            self.dogfish(*self.writers["export"]("/dev/stdout"), stdout=log)
            log.seek(0)
            self.assertEqual(log.read(2), b"\x1f\x8b")

    def test_new_name_passes_over_a_dangling_link(self) -> None:
        self.plant("true.dogfish", self.vault / "new")
        self.assertIn("true-2.dogfish", self.dogfish("record", "--", "true").stderr)
        self.assertEqual(list(self.vault.iterdir()), [])

    def test_rank_passes_over_a_planted_link_and_folder(self) -> None:
        self.plant("run", self.vault)
        (self.folder / "run-2").mkdir()
        give(self.folder / "run-2")
        self.dogfish("record", "-o", "run", "--", "true", env=self.environment | AS_RANK, umask=0)
        self.assertEqual([*self.vault.iterdir(), *(self.folder / "run-2").iterdir()], [])
        self.assertEqual(stat.S_IMODE((self.folder / "run-3").stat().st_mode), 0o700)
        self.assertTrue((self.folder / "run-3" / "rank-0.dogfish").exists())

    def test_hosts_do_not_write_into_a_planted_folder(self) -> None:
        self.plant("run", self.vault)
        (self.folder / "ssh").touch(0o755)  # should it come to that
        environment = self.environment | {"PATH": str(self.folder)}
        hosts = ["--host", "a.invalid", "--host", "b.invalid"]
        result = self.dogfish("record", *hosts, "-o", "run", "--", "true", env=environment, status=125)
        self.assertIn("run is another user's", result.stderr)


class Reading(SharedFolder):
    def test_newest_recording_is_not_a_strangers(self) -> None:
        self.record_once("true")
        give(self.copy(self.output, "theirs.dogfish"))
        self.assertIn("test.dogfish", self.dogfish("info").stdout)
        self.output.unlink()
        self.assertIn("but other users'", self.dogfish("info", status=1).stderr)
        self.dogfish("info", "theirs.dogfish")
        self.plant("link.dogfish", self.folder / "theirs.dogfish")
        self.assertIn("link of another user", self.dogfish("info", "link.dogfish", status=1).stderr)

    def test_strangers_preset_is_not_used(self) -> None:
        (presets := self.folder / ".config/dogfish/presets").mkdir(parents=True)
        (presets / "time.ini").write_text("[sampling]\nfrequency = 5\n")
        give(presets / "time.ini")
        self.assertIn("another user's", self.record("true", status=125).result.stderr)


class Naming(SharedFolder):
    """The program is built from a copy of chain.c, which then gives way to a secret."""

    @classmethod
    def setUpClass(cls) -> None:
        cls.tree = new_folder()
        cls.source = Path(shutil.copy(PROGRAMS / "chain.c", cls.tree))
        cls.built = build(str(cls.source), f"-I{PROGRAMS}")

    def setUp(self) -> None:
        super().setUp()
        self.program = self.copy(self.built)
        self.text = (PROGRAMS / "chain.c").read_text().replace("\n", " // SECRET\n")
        self.tree.chmod(0o777)
        self.source.unlink()
        self.source.write_text(self.text)

    def shown(self, program: Path) -> str:
        recording = self.record(program, SPIN_MS, flags=["-F", 5000])
        return self.dogfish("annotate", recording.path, "leaf", status=None).stdout

    def assert_holds_secret(self, is_held: bool, program: Path | None = None) -> None:
        shown = self.shown(program or self.program)
        self.assertIn("leaf", shown)
        self.assertEqual("SECRET" in shown, is_held, shown)

    def test_strangers_binary_gets_only_what_they_can_read(self) -> None:
        give(self.program)
        self.assert_holds_secret(True)
        self.tree.chmod(0o700)
        self.assert_holds_secret(False)

    def test_planted_link_in_place_of_a_source(self) -> None:
        secret = shutil.move(self.source, self.vault)
        self.source.symlink_to(secret)
        self.assert_holds_secret(True)
        give(self.source)
        self.assert_holds_secret(False)

    def test_second_name_of_a_private_file_in_place_of_a_source(self) -> None:
        self.source.chmod(0o600)
        os.link(self.source, self.vault / "secret")
        self.assert_holds_secret(False)

    def test_strangers_debug_file(self) -> None:
        stripped, debug = split_debug(self.built, self.folder)
        beside = give(debug.rename(stripped.with_name(f"{stripped.name}.debug")))
        self.assertNotIn("leaf", self.shown(stripped))
        # Where the user asks for it, it still names files only as its owner.
        self.source.chmod(0o600)
        shutil.move(beside, self.vault)
        recording = self.record(stripped, SPIN_MS, flags=["-F", 5000, "--debug-dir", self.vault])
        self.assertNotIn("SECRET", recording.read("annotate", "leaf"))

    def test_strangers_debuginfod_cache(self) -> None:
        stripped, debug = split_debug(self.built, self.folder)
        (entry := self.vault / "cache" / build_id(stripped)).mkdir(parents=True)
        debug.rename(entry / "debuginfo")
        self.environment["DEBUGINFOD_URLS"] = f"file://{self.vault}"
        self.environment["DEBUGINFOD_CACHE_PATH"] = str(entry.parent)
        if "leaf" not in self.shown(stripped):
            self.skipTest("libdebuginfod is not installed")
        give(entry.parent)
        self.assertNotIn("leaf", self.shown(stripped))

    def test_pipe_in_place_of_split_debug_info_holds_nothing_up(self) -> None:
        tool("gcc", "-O2", "-g", "-gsplit-dwarf", f"-I{PROGRAMS}", self.source, "-o", "split", cwd=self.folder)
        (part,) = self.folder.glob("*.dwo")
        part.unlink()
        os.mkfifo(part)
        self.assertIn("leaf", self.shown(self.folder / "split"))


if __name__ == "__main__":
    unittest.main()
