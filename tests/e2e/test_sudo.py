"""Under sudo: whose the files are, and --user. The tests set the variables that sudo would."""

import json
import os
import pwd
import shutil
import unittest
from pathlib import Path

from harness import CHAIN, AlsoLockedDown, Recording, TestCase, dogfish_path, needs_root
from toolchain import PROGRAMS, build, new_folder, require

NOBODY = pwd.getpwnam("nobody")
CALLER = (NOBODY.pw_uid, NOBODY.pw_gid)
SUDO = {"SUDO_UID": str(NOBODY.pw_uid), "SUDO_GID": str(NOBODY.pw_gid)}
AS_CALLER = ["--user", "caller"]
WARNING = "The command runs as root. To run it as nobody, add `--user caller`."
WHO = ["sh", "-c", 'echo $(id -u) $(id -G) $HOME $USER $LOGNAME']
AS_NOBODY = f"{NOBODY.pw_uid} {NOBODY.pw_gid} {NOBODY.pw_dir} nobody nobody\n"


def owner(path: Path) -> tuple[int, int]:
    return path.stat().st_uid, path.stat().st_gid


@needs_root
class Sudo(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.environment |= SUDO
        os.chown(self.folder, *CALLER)


class Files(Sudo):
    def test_all_belong_to_the_caller(self) -> None:
        self.record("true")
        self.dogfish("merge", "-o", "merged.dogfish", self.output)
        self.dogfish("export", self.output, "--format", "folded", "-o", "folded")
        self.dogfish("stat", "-e", "task-clock", "-o", "counts", "--", "true")
        rank = {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"}
        self.dogfish("record", "-o", "run", "--", "true", env=self.environment | rank)
        save = f"until {self.binary} ctl save --pid $PPID; do sleep 0.05; done"
        self.dogfish("record", "--last", 1, "--", "sh", "-c", save)
        found = {str(path.relative_to(self.folder)): owner(path) for path in self.folder.rglob("*")}
        names = "test.dogfish merged.dogfish folded counts run run/.job run/rank-0.dogfish sh.dogfish sh-save-1.dogfish"
        self.assertEqual(found, dict.fromkeys(names.split(), CALLER))

    def test_their_links_lead_only_where_they_could_go(self) -> None:
        self.record("true")
        (closed := new_folder()).joinpath("roots").write_text("precious")
        (self.folder / "own").touch()
        for name, target in {"last": closed / "roots", "middle": closed, "fair": "own"}.items():
            (self.folder / name).symlink_to(target)
            os.lchown(self.folder / name, *CALLER)
        export = ["export", self.output, "--format", "pprof", "-o"]
        for path in ("last", "middle/new", "fair"):
            self.assertIn("link of nobody's", self.dogfish(*export, path, status=1).stderr)
        self.assertEqual([path.read_text() for path in closed.iterdir()], ["precious"])
        os.chown(self.folder / "own", *CALLER)
        self.dogfish(*export, "fair")
        self.assertTrue((self.folder / "own").read_bytes())

    def test_doas_and_pkexec(self) -> None:
        plain = {name: value for name, value in self.environment.items() if name not in SUDO}
        for variables in ({"DOAS_USER": "nobody"}, {"PKEXEC_UID": str(NOBODY.pw_uid)}):
            self.assertEqual(owner(self.record("true", env=plain | variables).path), CALLER)


class Command(Sudo):
    def test_one_line_says_that_it_runs_as_root(self) -> None:
        result = self.record("id", "-u").result
        self.assertEqual((result.stdout, result.stderr.splitlines()[0]), ("0\n", WARNING))
        self.assertNotIn(WARNING, self.record("true", flags=["--user", "root"]).result.stderr)
        json.loads(self.dogfish("stat", "-e", "task-clock", "--format", "json", "--", "true").stderr)

    def test_each_way_to_run_one(self) -> None:
        (self.folder / "mine.ini").write_text("[command]\nuser = nobody\n")
        ways = [
            ([*AS_CALLER], 1),
            (["record", "--preset", "mine.ini"], 1),
            (["stat", *AS_CALLER, "-e", "task-clock"], 1),
            (["record", *AS_CALLER, "--repeat", 2], 3),
        ]
        for arguments, runs in ways:
            with self.subTest(arguments):
                result = self.dogfish(*arguments, "--", *WHO, extra_groups=[4])
                self.assertEqual(result.stdout, AS_NOBODY * runs)
                self.assertNotIn("as root", result.stderr)

    def test_compare(self) -> None:
        self.dogfish("compare", *AS_CALLER, "--max-runs", 4, "--warmup", 0, "--preset", "malloc", "touch a", "touch b", status=None)
        self.assertEqual([owner(self.folder / name) for name in "ab"], [CALLER] * 2)

    def test_user_without_an_account(self) -> None:
        self.assertEqual(self.record(*WHO, flags=["--user", 61001]).result.stdout, "61001 61001 / 61001 61001\n")

    def test_refusals(self) -> None:
        self.assertIn("no user 'nobdy'", self.record("true", flags=["--user", "nobdy"], status=125).result.stderr)
        self.assertIn("--uid", self.dogfish("record", *AS_CALLER, "-p", os.getpid(), status=125).stderr)
        (private := self.copy(Path(require("true")))).chmod(0o700)
        self.assertIn("executable by nobody", " ".join(self.record(private, flags=AS_CALLER, status=126).result.stderr.split()))
        self.drop_privileges()
        self.assertIn("only root", self.record("true", flags=["--user", "root"], status=125).result.stderr)
        self.record("true", flags=AS_CALLER)

    def test_malloc_where_the_user_cannot_read_dogfish(self) -> None:
        (private := new_folder()).chmod(0o700)
        binary = shutil.copy(dogfish_path(), private)
        command = ["sh", "-c", "env true; echo $LD_PRELOAD"]
        result = self.finish(self.start(binary, "record", "--preset", "malloc", *AS_CALLER, "-o", self.output, "--", *command))
        recording = Recording(self, self.output)
        self.assertNotIn("LD_PRELOAD", result.stderr)
        self.assertIn("env", recording.read("export", "--format", "folded", "--metric", "allocs", "--process-frames"))
        self.assertFalse(Path(result.stdout.strip()).exists())

    def test_simulation(self) -> None:
        require("valgrind")
        (scratch := self.folder / "scratch").mkdir()
        os.chown(scratch, *CALLER)
        result = self.dogfish("stat", "--simulate", *AS_CALLER, "--", "touch", "ran", env=self.environment | {"TMPDIR": str(scratch)})
        self.assertIn("instructions", result.stderr)
        self.assertEqual((owner(self.folder / "ran"), list(scratch.iterdir())), (CALLER, []))


class Engines(Sudo, AlsoLockedDown):
    def test_samples_and_calls(self) -> None:
        recording = self.record(build("chain.c"), 50, flags=[*AS_CALLER, "--preset", "calls"])
        self.assertIn(CHAIN, recording.read("export", "--format", "folded"))
        self.assertEqual(recording.row("calls", "leaf")["calls"], 1)

    def test_zones(self) -> None:
        marked = build("marked.c", f"-I{PROGRAMS.parents[1] / 'include'}")
        self.assertEqual(self.record(marked, "threads_and_forks", flags=AS_CALLER).row("zones", "job")["count"], 200)


if __name__ == "__main__":
    unittest.main()
