"""A malloc trace has the exact counts and bytes of programs whose blocks are known."""

import json
import re
import subprocess
import unittest
from pathlib import Path

from allocations import MallocCase, by_leaf, flows, known_blocks
from toolchain import build, require, require_flags, tool

ALLOCATORS = ["libjemalloc.so.2", "libtcmalloc_minimal.so.4", "libmimalloc.so.2"]

# allocs, alloc-bytes, leaked-bytes and peak-bytes
EACH_WAY = {
    "before_libc": (1, 11, 11, 11),
    "before_main": (1, 12, 12, 12),
    "after_main": (1, 13, 0, 0),
    "by_malloc": (1001, 100_000, 0, 0),
    "by_calloc": (20, 6000, 6000, 6000),
    "by_realloc": (6, 21_000, 6000, 6000),
    "aligned": (4, 9600, 5120, 5120),
    "failures": (2, 78, 0, 0),
    "spike": (50, 2_000_000, 0, 2_000_000),
}


def find_library(name):
    path = Path(tool("gcc", f"-print-file-name={name}").strip())
    if not path.is_absolute():
        raise unittest.SkipTest(f"{name} is not installed")
    return path.resolve()


class Counts(MallocCase):
    def check_each_way(self, recording):
        for i, metric in enumerate(["allocs", "alloc-bytes", "leaked-bytes", "peak-bytes"]):
            self.assert_weights(recording, metric, {name: row[i] for name, row in EACH_WAY.items()})
        self.assert_whole(recording)

    def check_operators(self, recording, runs=1):
        self.assert_weights(recording, "allocs", {"with_new": 41 * runs}, "--kind", "new")
        self.assert_weights(recording, "alloc-bytes", {"with_new": 4520 * runs})
        self.assert_weights(recording, "leaked-bytes", {"with_new": 1000 * runs, "after_throw": 14 * runs})
        self.assert_whole(recording)

    def preloading(self, allocator):
        # dogfish itself may be built with a sanitizer, which must come first.
        return ["env", f"LD_PRELOAD={find_library(allocator)}", "NEW_ABORTS=1"]

    def test_each_way_to_allocate(self):
        self.drop_privileges()
        recording = self.trace(known_blocks(), "each_way")
        self.check_each_way(recording)
        self.assert_weights(recording, "frees", {"by_malloc": 1000, "by_realloc": 5, "spike": 50})
        self.assert_weights(recording, "allocs", {"by_calloc": 20, "spike": 0}, "--kind", "calloc")
        (stack,) = (s for s in recording.stacks if s.frames[-1] == "spike")
        self.assertEqual((stack.frames[0], *stack.frames[-3:]), ("_start", "main", "each_way", "spike"))

    def test_other_allocators(self):
        for allocator in ALLOCATORS:
            with self.subTest(allocator):
                prefix = self.preloading(allocator)
                self.check_each_way(self.trace(*prefix, known_blocks(), "each_way"))
                self.check_operators(self.trace(*prefix, build("new_and_delete.cpp", compiler="g++")))

    def test_an_allocator_that_is_linked(self):
        program = known_blocks("-Wl,--no-as-needed", find_library(ALLOCATORS[0]))
        recording = self.trace(program, "each_way")
        self.check_each_way(recording)
        self.assertGreater(recording.row("heaps", "mappings")["peak_bytes"], 2_000_000)

    def test_operators_and_exceptions(self):
        for flags in [(), ("-static-libstdc++",)]:
            recording = self.trace(build("new_and_delete.cpp", *flags, compiler="g++"))
            self.assertEqual(recording.result.stdout, "bad_alloc\n")
            self.check_operators(recording)

    def test_operators_of_a_library_that_a_c_program_loads(self):
        library = build("new_and_delete.cpp", "-shared", "-fPIC", compiler="g++")
        recording = self.trace(flows(), "plugins", library)
        self.assertEqual(recording.result.stdout.count("bad_alloc"), 3)
        self.check_operators(recording, runs=3)

    def test_a_program_built_with_address_sanitizer(self):
        require_flags("-fsanitize=address")
        options = "ASAN_OPTIONS=detect_leaks=0"
        recording = self.trace("env", options, flows("-fsanitize=address"), "started")
        self.assert_weights(recording, "leaked-bytes", {"started": 33})

    def test_mappings_are_apart(self):
        recording = self.trace(known_blocks(), "mappings")
        self.assert_weights(recording, "alloc-bytes", {"mappings": 4_096_000, "map_pages": 0})
        apart = ("--heap", "mappings")
        self.assert_weights(recording, "allocs", {"map_pages": 3, "mappings": 3}, *apart)
        self.assert_weights(recording, "alloc-bytes", {"mappings": 5000}, *apart, "--kind", "brk")
        self.assert_weights(recording, "alloc-bytes", {"mappings": 1021 * 4096}, *apart, "--kind", "mmap")
        left = {"map_pages": 7 * 4096, "mappings": 20 * 4096 + 4000}
        self.assert_weights(recording, "leaked-bytes", left, *apart)
        lifetimes = json.loads(recording.read("report", "--view", "lifetimes", "--format", "json", *apart))
        by_name = {row["name"]: row["bytes"] for row in lifetimes["rows"]}
        self.assertEqual(by_name["never freed"], recording.row("heaps", "mappings")["leaked_bytes"])
        self.assertGreaterEqual(by_name["unmapped in parts"], 3 * 4096 + 1000)

    def test_pools(self):
        program = known_blocks("-no-pie", "-fno-pic")
        self.finish(self.start(program, "pools"))
        recording = self.trace(program, "pools")
        keys = ["allocs", "alloc_bytes", "peak_bytes", "leaked_bytes"]
        for name, expected in {"frame": [11, 1007, 1000, 7], "<nodes>": [10, 80, 80, 72]}.items():
            self.assertEqual([recording.row("heaps", name)[key] for key in keys], expected)
        self.assert_weights(recording, "allocs", {"pools": 11}, "--heap", "frame")
        self.assert_weights(recording, "alloc-bytes", {"pools": 4000})
        self.assert_whole(recording)

    def test_sampled_estimates(self):
        recording = self.trace(known_blocks(), "many", flags=["--sample-bytes", "8k"])
        counts, sizes = by_leaf(recording, "allocs"), by_leaf(recording, "alloc-bytes")
        leaks = by_leaf(recording, "leaked-bytes")
        # Each rests on 1,500 samples or more, so this is six deviations.
        for estimate, truth in [
            (counts["small_and_brief"], 500_000),
            (sizes["small_and_brief"], 12_000_000),
            (counts["grown_and_freed"], 10_000),
            (sizes["grown_and_freed"], 40_000_000),
            (leaks["middling_and_leaked"], 15_000_000),
        ]:
            self.assert_near(estimate, truth, 0.16)
        self.assertEqual((leaks["small_and_brief"], leaks["grown_and_freed"]), (0, 0))
        self.assertLess(recording.info["samples"], 20_000)
        self.assertRegex(recording.result.stderr, "(?i)estimate")

    def test_memory_that_bypasses_malloc_is_told_of(self):
        recording = self.trace(require("/usr/bin/python3"), "-S", "-c", "for i in range(1000): str(i)")
        self.assertIn("PYTHONMALLOC=malloc", recording.notices["other-memory"])
        self.assertIn("none of Python's", recording.notices["python-native"])
        self.environment["PYTHONMALLOC"] = "malloc"
        self.assertNotIn("other-memory", self.trace("/usr/bin/python3", "-S", "-c", "pass").notices)
        recording = self.trace("/usr/bin/python3", "-S", "-c", "import mmap; mmap.mmap(-1, 1 << 26, mmap.MAP_PRIVATE)")
        self.assertIn("--heap mappings", recording.notices["other-memory"])

    def test_agrees_with_heaptrack_on_python(self):
        require("heaptrack")
        self.environment |= {"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0"}
        command = ["/usr/bin/python3", "-c", "import ast; ast.parse(open(ast.__file__).read())"]
        ours = self.trace(*command)
        self.finish(self.start("heaptrack", "-o", "peer", *command, stdin=subprocess.DEVNULL))
        report = tool("heaptrack_print", "-p0", "-a0", "-T0", *self.folder.glob("peer.*"))
        heap = ours.row("heaps", "malloc")
        self.assert_near(heap["allocs"], int(re.search(r"functions: (\d+)", report)[1]), 0.002)
        # Its own libstdc++ adds a block of 72,704 bytes.
        peak = float(re.search(r"consumption: ([\d.]+)M", report)[1]) * 1e6 - 72_704
        self.assert_near(heap["peak_bytes"], peak, 0.01)
        self.assert_whole(ours)


if __name__ == "__main__":
    unittest.main()
