"""Presets from files, and the stack depth."""

import json
import os
import pwd
import re
import unittest
from pathlib import Path

import harness
from allocations import MallocCase, known_blocks
from stacks import weight
from toolchain import build_brief

# What a release wrote. These files never change, and every later release must open them.
KEPT = Path(__file__).resolve().parents[1] / "presets"


class Files(harness.TestCase):
    def write_own(self, name, text, config=".config"):
        path = self.folder / config / "dogfish/presets" / f"{name}.ini"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def info(self, *flags):
        return self.record("true", flags=flags).info

    def test_a_printed_preset_is_found_by_name_and_by_path(self):
        text = self.dogfish("presets", "wall").stdout
        path = self.write_own("mine", text.replace("; frequency = 1000", "frequency = 123"))
        for preset in ["mine", "MINE", path]:
            info = self.info("--preset", preset)
            self.assertEqual((info["preset"], info["frequency_hz"]), ("mine", 123))
            self.assertEqual(info["max_events"], 10_000_000)
        self.assertRegex(self.dogfish("presets").stdout, r"Yours, in .*\n +mine +where all time")
        self.assertIn("Did you mean 'mine'?", self.dogfish("presets", "minee", status=2).stderr)

    def test_flags_override_wherever_they_stand(self):
        self.write_own("mine", "[sampling]\nfrequency = 123\nstack-depth = 9\n[limits]\nmax-events=5")
        flags = ("-F", 77, "--without", "max-events")
        for words in [(*flags, "--preset", "mine"), ("--preset", "mine", *flags)]:
            info = self.info(*words)
            self.assertEqual([info[k] for k in ["frequency_hz", "stack_depth", "max_events"]], [77, 9, 0])

    def test_the_users_preset_takes_the_place_of_a_built_in_one(self):
        self.environment["XDG_CONFIG_HOME"] = str(self.folder / "elsewhere")
        self.write_own("time", "[sampling]\nfrequency = 123\n", "elsewhere")
        self.assertEqual(self.info()["frequency_hz"], 123)
        self.assertIn("in place of the built-in one", self.dogfish("presets").stdout)
        self.assertIn("Time profile", self.dogfish("presets", "--built-in", "time").stdout)

    def test_a_mistake_stops_the_command_from_running(self):
        path = self.write_own("bad", "[sampling]\nfrequncy = 5\n[limts]\n")
        result = self.dogfish("record", "--preset", "bad", "--", "touch", "ran", status=125)
        self.assertIn(f"{path}:2:", result.stderr)
        self.assertFalse((self.folder / "ran").exists())
        self.assertRegex(self.dogfish("presets", path, status=1).stderr, r"(?s):2:.*:3:.*'limits'")
        self.assertIn("cannot be used", self.dogfish("presets").stdout)

    def test_what_is_no_preset_is_refused_at_once(self):
        os.mkfifo(self.write_own("mine", "").with_name("pipe.ini"))
        self.assertRegex(self.dogfish("presets").stdout, "pipe +cannot be used")
        self.assertIn("32 KiB", self.dogfish("presets", "/dev/zero", status=1).stderr)
        self.assertIn("No such file", self.dogfish("presets", "gone.ini", status=1).stderr)

    @harness.needs_root
    def test_under_sudo_the_folder_is_the_callers(self):
        caller = pwd.getpwnam("nobody")
        self.environment["SUDO_UID"] = str(caller.pw_uid)
        listing = json.loads(self.dogfish("presets", "--format", "json").stdout)
        self.assertEqual(listing["folder"], f"{caller.pw_dir}/.config/dogfish/presets")

    def test_the_presets_of_earlier_releases_open(self):
        paths = sorted(KEPT.glob("*.ini"))
        self.assertTrue(paths)
        for path in paths:
            self.assertEqual(self.dogfish("presets", path).stdout, path.read_text())
        info = self.info("--preset", KEPT / "version-1-malloc.ini")
        self.assertEqual((info["engine"], info["stack_depth"]), ("preload", 32))

    def test_the_kept_presets_use_every_key(self):
        """No one file can: some keys rule each other out."""
        kept = "".join(path.read_text() for path in KEPT.glob("*.ini"))
        keys = re.findall(r"^  ([a-z-]+) =", self.dogfish("presets", "--keys").stdout, re.MULTILINE)
        self.assertIn("frequency", keys)
        self.assertEqual([key for key in keys if not re.search(f"^{key} =", kept, re.MULTILINE)], [])


class Depth(harness.Brief, harness.EveryEngine):
    def test_deeper_stacks_are_cut_and_say_why(self):
        recording = self.record(build_brief("recursion.c"), 30, flags=("--stack-depth", 5))
        deep = [stack for stack in recording.stacks if stack.user[-1:] == ("leaf",)]
        self.assertGreater(weight(deep), 30)
        self.assertEqual({(s.truncated, s.user) for s in deep}, {(True, ("descend",) * 4 + ("leaf",))})
        self.assertLessEqual(weight(deep), recording.info["over_depth"])
        self.assertLessEqual(recording.info["over_depth"], recording.info["truncated"])
        self.assertIn("the 5 frames that stack-depth keeps", recording.notices["truncated"])


class DepthOfAllocations(MallocCase):
    def test_only_what_is_deeper_is_cut(self):
        def stacks(*flags):
            recording = self.trace(known_blocks(), "each_way", flags=flags)
            return recording, max(recording.folded("--metric", "allocs"), key=lambda s: s.weight)

        _, whole = stacks()
        self.assertEqual(stacks("--stack-depth", len(whole.frames))[1], whole)
        recording, cut = stacks("--stack-depth", 2)
        self.assertEqual((cut.truncated, cut.frames), (True, whole.frames[-2:]))
        self.assert_near(recording.info["over_depth"], recording.info["truncated"], 0.1)
        self.assertIn("stack-depth", recording.notices["truncated"])


if __name__ == "__main__":
    unittest.main()
