"""dogfish-recorder records in a root that has no library, and what it writes opens elsewhere."""

import functools
import json
import shutil
import unittest
from pathlib import Path

from harness import CHAIN, AlsoLockedDown, Recording, TestCase, dogfish_path, needs_root, unshare
from toolchain import build_brief, new_folder, tool

ENTER = """for name in dev proc sys; do mount --rbind "/$name" "$0/$name" || exit; done
exec unshare --root="$0" --wd=/ "$@" """

# The target finds its libc in /app, where nothing else looks.
OWN_LIBC = ("-Wl,--dynamic-linker=/app/ld-linux-x86-64.so.2", "-Wl,-rpath=/app")


def recorder_path() -> Path:
    path = dogfish_path().with_name("dogfish-recorder")
    if not path.exists():
        raise unittest.SkipTest("built with -DDOGFISH_LEAN_RECORDER=OFF")
    return path


@functools.cache
def bare_root() -> Path:
    if "DOGFISH_SANITIZE:BOOL=ON" in dogfish_path().with_name("CMakeCache.txt").read_text():
        raise unittest.SkipTest("with sanitizers, the lean recorder is linked dynamically")
    root = new_folder()
    for name in ("app", "dev", "proc", "sys", "tmp"):
        (root / name).mkdir()
    shutil.copy(recorder_path(), root)
    for program in ("chain.c", "worker.c"):
        shutil.copy(build_brief(program, *OWN_LIBC), root / "app")
    for library in ("libc.so.6", "ld-linux-x86-64.so.2"):
        shutil.copy(tool("gcc", f"-print-file-name={library}").strip(), root / "app")
    return root


@needs_root
class BareRoot(AlsoLockedDown):
    def run_inside(self, *arguments, status=0):
        enter = (*unshare("--mount"), "sh", "-c", ENTER, bare_root())
        return self.finish(self.start(*enter, "/dogfish-recorder", *arguments), status)

    def record_inside(self, *arguments):
        self.run_inside("record", "--engine", self.engine, "-o", "/tmp/run.dogfish", *arguments)
        shutil.move(bare_root() / "tmp/run.dogfish", self.output)
        return Recording(self, self.output)

    def test_names_and_code(self):
        recording = self.record_inside("-F", 2500, "--", "/app/chain")
        self.assert_chains(recording, CHAIN)
        self.assertEqual((recording.info["engine"], recording.info["complete"]), (self.engine, True))
        code = recording.read("annotate", "leaf")
        self.assertIn("chain.c", code)
        self.assertRegex(code, r"\bj[a-z]+ ")

    def test_presets(self):
        def record(preset, program="/app/chain"):
            return self.record_inside("--preset", preset, "--", program)

        self.assertGreater(record("wall").row("heavy", "leaf")["total"], 0)
        traced = record("system")
        self.assertGreater(traced.row("heavy", "leaf")["total"], 0)
        if self.engine != "perf":
            self.assertGreater(traced.row("syscalls", "mmap")["count"], 0)
        self.assertEqual(record("calls").row("calls", "middle")["calls"], 1)
        self.assertIn("main", [row["name"] for row in record("malloc", "/app/worker").rows("heavy", "--metric", "allocs")])
        if self.engine != "ptrace":
            self.assertIn("task-clock", record("counters").read("report", "--view", "counters"))

    def test_users_are_found_without_nss(self):
        (bare_root() / "etc").mkdir(exist_ok=True)
        (bare_root() / "etc/passwd").write_text("first:x:61000:1::/:/bin/sh\nsecond:x:61001:1::/:/bin/sh\n")
        for user, cause in (("second", "--frequency"), ("third", "no user 'third'")):
            self.assertIn(cause, self.run_inside("record", "--uid", user, "--frequency", "x", status=125).stderr)


class Places(TestCase):
    records = False

    def finding(self, binary):
        result = self.finish(self.start(binary, "doctor", "--format", "json"), None)
        return next(row for row in json.loads(result.stdout)["rows"] if row["name"] == "lean recorder")

    def test_it_is_found_when_built_and_when_installed(self):
        version = self.dogfish("--version").stdout.splitlines()[0]
        self.assertEqual(self.finish(self.start(recorder_path(), "--version")).stdout, f"{version}\n")
        self.assertEqual(self.finding(self.binary)["result"], "ok")
        tool("cmake", "--install", self.binary.parent, "--prefix", self.folder)
        self.assertEqual(self.finding(self.folder / "bin/dogfish")["result"], "ok")
        self.assertTrue((self.folder / "share/dogfish/avahi/dogfish.service").exists())
        (installed,) = self.folder.glob("lib*/**/dogfish-recorder")
        installed.unlink()
        self.assertIn("install dogfish on the host", self.finding(self.folder / "bin/dogfish")["remedy"])


if __name__ == "__main__":
    unittest.main()
