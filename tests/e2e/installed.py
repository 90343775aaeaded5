"""Checks of an installed dogfish, wherever its commands run: here, or in a root of tests/install."""

import json
import os
import re
import signal
from pathlib import Path

import harness
import shells
from viewer import Viewer

# Every Debian has Perl. This takes CPU time, calls functions, allocates and sleeps.
WORKLOAD = ["perl", "-e", "push @a, {} for 1..2000; $x++ until (times)[0] > 0.1; select undef, undef, undef, 0.01"]

# A view in which each preset must have found something, and the name of a row of it.
PRESET_VIEWS = {
    "time": (["heavy"], "main"),
    "wall": (["heavy", "--metric", "wall-ns"], "main"),
    "system": (["faults"], "zero-fill"),
    "malloc": (["heavy", "--metric", "allocs"], "main"),
    "calls": (["calls"], "Perl_newSV_type|Perl_pp_.*"),
    "counters": (["counters"], None),
}

CONSUMER = {
    "main.c": '#include <dogfish.h>\nint main(void) { DOGFISH_ZONE("whole"); return 0; }\n',
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(consumer C)\n"
    "find_package(dogfish 1.0 REQUIRED)\nadd_executable(consumer main.c)\n"
    "target_link_libraries(consumer PRIVATE dogfish::dogfish)\n",
}


class Installed(harness.TestCase):
    """Its `prefix` is where dogfish is installed, as commands see it."""

    prefix: Path

    @property
    def binary(self):
        return self.prefix / "bin/dogfish"

    def output_of(self, *command):
        return self.finish(self.start(*command)).stdout

    def rows(self, recording, *view):
        text = self.output_of(self.binary, "report", recording, "--format", "json", "--view", *view)
        return json.loads(text)["rows"]

    def check_preset(self, preset):
        view, name = PRESET_VIEWS[preset]
        self.dogfish("--preset", preset, "-o", f"{preset}.dogfish", "--", *WORKLOAD)
        rows = self.rows(f"{preset}.dogfish", *view)
        self.assertTrue(rows)
        if name:
            self.assertTrue(any(re.fullmatch(name, row["name"]) for row in rows), rows[:10])

    def check_helpers_are_found(self):
        self.assertEqual(
            self.dogfish("record", "--preset", "malloc", "-o", "/dev/null", "--", "printenv", "LD_PRELOAD").stdout,
            self.output_of("find", self.prefix / "lib", "-name", "libdogfish-runtime.so"),
        )
        checks = json.loads(self.dogfish("doctor", "--format", "json", status=None).stdout)["rows"]
        self.assertEqual([row["result"] for row in checks if row["name"] == "lean recorder"], ["ok"])

    def check_viewer(self, recording):
        viewer = Viewer(self, recording, "--no-browser")
        self.assertIn("main.js", viewer.send("GET", viewer.root).text)
        self.assertIn("Preact, MIT licence", viewer.send("GET", f"{viewer.root}main.js").text)
        viewer.function("main")
        # To the group, as Ctrl-C is: in a root, the viewer is not the process that was started.
        os.killpg(viewer.process.pid, signal.SIGINT)
        self.finish(viewer.process)
        page = self.dogfish("export", recording, "--format", "html").stdout
        self.assertIn('id="snapshot"', page)
        self.assertIn("Preact, MIT licence", page)

    def check_consumers(self):
        for name, text in CONSUMER.items():
            (self.folder / name).write_text(text)
        self.output_of("cmake", "-S", ".", "-B", "built", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.output_of("cmake", "--build", "built")
        search = f"PKG_CONFIG_PATH={self.prefix}/share/pkgconfig"
        flags = self.output_of("env", search, "pkg-config", "--cflags", "dogfish").split()
        self.output_of("cc", *flags, "-o", "plain", "main.c")
        for program in ("built/consumer", "./plain"):
            self.dogfish("record", "-o", "zones.dogfish", "--", program)
            self.assertEqual([row["name"] for row in self.rows("zones.dogfish", "zones")], ["whole"])

    def check_shell(self, shell):
        driver = self.copy(Path(shells.__file__))
        lines = self.output_of("python3", driver.name, shell, self.prefix, *shells.CASES).splitlines()
        self.assertEqual(lines, list(shells.CASES.values()))
