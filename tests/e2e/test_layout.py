"""Data layout: the field behind each load and store, and the view of a recording."""

import csv
import json
import random
import re
import shutil
import subprocess
import unittest
from collections import defaultdict

from harness import Brief, TestCase, dogfish_path
from toolchain import PROGRAMS, build, new_folder, tool

LIST_FIELDS = dogfish_path().parent / "tests" / "list_fields"


def expected(source):
    pattern = r"touches: (.*)\n.*\b(of_\w+)\("
    found = re.findall(pattern, (PROGRAMS / source).read_text())
    return {function: set(data.split(", ")) for data, function in found}


def touched(program):
    found = defaultdict(set)
    for row in tool(LIST_FIELDS, program, "of_").splitlines():
        function, _, kind, data, _, _ = row.split("\t")
        if kind != "stack":
            found[function.rstrip("_")].add(data.removeprefix("const ") or kind)
    return dict(found)


class Fields(TestCase):
    maxDiff = None

    def test_c(self):
        for compiler, *flags in [
            ("gcc", "-O2", "-gdwarf-5", "-gz"),
            ("gcc", "-O3", "-gdwarf-4", "-fno-pie", "-no-pie"),
            ("gcc", "-O0"),
            ("gcc", "-O2", "-gsplit-dwarf"),
            ("gcc", "-O2", "-flto"),
            ("clang", "-O2", "-gdwarf-5"),
            ("clang", "-O3", "-gdwarf-4", "-fno-omit-frame-pointer"),
            ("clang", "-O0"),
        ]:
            with self.subTest(compiler=compiler, flags=flags):
                program = build("fields.c", *flags, compiler=compiler)
                self.assertEqual(touched(program), expected("fields.c"))

    def test_classes(self):
        for compiler, *flags in [("g++", "-gdwarf-4", "-fdebug-types-section"), ("clang++",)]:
            with self.subTest(compiler=compiler):
                second = build("fields.cpp", "-c", "-DSECOND_UNIT", *flags, compiler=compiler)
                plain = ("-fno-devirtualize",) if compiler == "g++" else ()
                program = build("fields.cpp", second, *plain, *flags, compiler=compiler)
                self.assertEqual(touched(program), expected("fields.cpp"))

    def test_fortran(self):
        program = new_folder() / "fields"
        tool("gfortran", "-O2", "-g", PROGRAMS / "fields.f90", "-o", program, cwd=program.parent)
        self.assertEqual(touched(program), expected("fields.f90"))

    def test_damaged_debug_info_is_survived(self):
        program = build("fields.c", "-O2", "-gdwarf-5", compiler="clang")
        table = tool("readelf", "--sections", "--wide", program)
        pattern = r"\.debug_(?:info|abbrev|loclists) +\w+ +\w+ (\w+) (\w+)"
        parts = [(int(start, 16), int(size, 16)) for start, size in re.findall(pattern, table)]
        generator = random.Random(8)
        damaged = new_folder() / "damaged"
        typed = 0
        for round_number in range(30):
            data = bytearray(program.read_bytes())
            for start, size in generator.choices(parts, [size for _, size in parts], k=6):
                data[start + generator.randrange(size)] = generator.randrange(256)
            damaged.write_bytes(data)
            result = subprocess.run([LIST_FIELDS, damaged], capture_output=True, check=False)
            self.assertEqual(result.returncode, 0, (round_number, result.stderr))
            typed += b"\ttyped\t" in result.stdout
        self.assertGreater(typed, 10)


class View(Brief):
    def report(self, recording, *options):
        return json.loads(recording.read("report", "--view=layout", "--format=json", *options))

    def test_a_recording_holds_the_struct_and_its_heat(self):
        for compiler, *flags in [("gcc", "-O2", "-gdwarf-5", "-gz"), ("clang", "-O3", "-gdwarf-4", "-fno-omit-frame-pointer")]:
            program = shutil.copy(build("fields.c", *flags, compiler=compiler), new_folder())
            recording = self.record(program, flags=("-F", 10000))
            tool("rm", program)
            report = self.report(recording, "--function", "of_chase")
            (link,) = report["rows"]
            self.assertEqual((link["name"], link["size"], link["padding"]), ("link", 152, 24))
            fields = {row["name"]: row for row in link["fields"]}
            self.assertEqual({name for name, row in fields.items() if row["hot"]}, {"next", "value"})
            depth = fields["depth"]
            self.assertEqual((depth["offset"], depth["bit_offset"], depth["bit_size"]), (128, 3, 9))
            self.assertEqual((link["tighter_size"], link["hot_lines"], link["tighter_hot_lines"]), (128, 2, 1))
            self.assertIn(report["accesses"][0]["name"], ("link::next", "link::value"))

        self.assertRegex(recording.read("report", "--view=layout"), r"\n +8 +8 .* next +link \*")
        rows = csv.DictReader(recording.read("report", "--view=layout", "--format=csv").splitlines())
        self.assertIn(("link", "label", "16"), [(row["struct"], row["name"], row["offset"]) for row in rows])
        self.assertIn("link::next", recording.read("annotate", "of_chase"))

    def test_a_fault_is_charged_to_its_own_field(self):
        program = build("fields.c", "-O2", "-gdwarf-5", "-gz")
        recording = self.record(program, flags=("-e", "page-faults", "--period", 1))
        (page,) = self.report(recording, "--metric=page-faults", "--function=fault_on_last")["rows"]
        self.assertEqual({row["name"]: row["stores"] for row in page["fields"]}, {"first": 0, "rest": 0, "last": 256})

    def test_without_debug_info_it_says_so(self):
        report = self.report(self.record(build("fields.c", "-g0")), "--function=of_chase")
        self.assertEqual(report["rows"], [])
        self.assertIn("layout-no-debug-info", [notice["id"] for notice in report["notices"]])


if __name__ == "__main__":
    unittest.main()
