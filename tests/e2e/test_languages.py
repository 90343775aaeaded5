"""Functions have the names that their authors gave them, in each compiled language."""

import json
import shutil
import unittest

from harness import Brief
from toolchain import PROGRAMS, build, line_of, new_folder, require_flags, tool


class LanguageTestCase(Brief):
    def record_each(self, *programs):
        """One recording of several programs, which is cheaper than one of each."""
        return self.record("sh", "-ec", 'for program; do "$program"; done', "sh", *programs)

    def folded(self, recording, program):
        return recording.read("export", "--format", "folded", "--process", program.name)

    def assert_calls(self, recording, program, *chains):
        """Each chain of direct calls is in some stack of the program."""
        text = self.folded(recording, program)
        stacks = [f";{line.rpartition(' ')[0]};" for line in text.splitlines()]
        for chain in chains:
            found = any(f";{chain};" in stack for stack in stacks)
            self.assertTrue(found, f"no {chain} in {program.name}:\n{text}")


class OpenMP(LanguageTestCase):
    def record_regions(self, c_build, cpp_build):
        """Each build is a compiler and its flags."""
        require_flags("-fopenmp", compiler=c_build[0])
        c, cpp = (
            build("regions.c", "-fopenmp", *flags, compiler=compiler, name=name)
            for name, (compiler, *flags) in (("c", c_build), ("cpp", cpp_build))
        )
        recording = self.record_each(c, cpp)
        for program, scope in ((c, ""), (cpp, "geo::")):
            leaves = enumerate(("first", "second", "third"), 1)
            chains = (f"{scope}solve [omp region {n}];{scope}{leaf}" for n, leaf in leaves)
            self.assert_calls(recording, program, *chains)
        row = recording.rows("tree", "--focus", "solve [omp region 2]")[0]
        self.assertEqual(row["line"], line_of("regions.c", "second"))
        return recording

    def test_regions_have_one_name_with_gcc_and_clang(self):
        with_gcc = self.record_regions(["gcc"], ["g++"])
        before = shutil.move(with_gcc.path, self.folder / "gcc.dogfish")
        bare = ["clang++", "-Wno-deprecated", "-g0", "-fno-pie", "-no-pie"]
        after = self.record_regions(["clang", "-DINLINED"], bare).path
        report = self.dogfish("diff", before, after, "--view", "functions", "--format", "json")
        names = [row["name"] for row in json.loads(report.stdout)["rows"] if "omp " in row["name"]]
        expected = [f"{scope}solve [omp region {n}]" for scope in ("", "geo::") for n in (1, 2, 3)]
        self.assertCountEqual(names, expected)


class Fortran(LanguageTestCase):
    def test_each_kind_of_procedure(self):
        folder = new_folder()
        described, bare = folder / "described", folder / "bare"
        command = ("gfortran", "-fopenmp", PROGRAMS / "procedures.f90")
        keep_frames = ("-fno-ipa-icf", "-fno-optimize-sibling-calls")
        tool(*command, "-O2", "-g", *keep_frames, "-o", described, cwd=folder)
        tool(*command, "-o", bare, cwd=folder)
        recording = self.record_each(described, bare)
        hosts = ("heat::relax", "legacy", "weather", "weather::report")
        self.assert_calls(
            recording,
            described,
            "main;weather;heat::relax;heat::relax::sweep;clock::spin",
            "weather;heat::cool;clock::spin",
            "weather;legacy",
            *(f"{host} [omp region 1];clock::spin" for host in hosts),
        )
        self.assert_calls(
            recording,
            bare,
            "main;main program;heat::relax",
            "heat::relax [omp region 1];clock::spin",
            "main program [omp region 1];clock::spin",
        )


class ObjectiveC(LanguageTestCase):
    METHODS = ("+[Shape make]", "-[Shape scaleBy:around:]", "-[Shape(Drawing) draw]")

    def build_methods(self, name, compiler, *flags):
        try:
            return build("methods.m", "-std=gnu11", "-lobjc", *flags, compiler=compiler, name=name)
        except RuntimeError as error:
            if "cc1obj" in str(error) or "cannot find -lobjc" in str(error):
                self.skipTest(f"{compiler} lacks Objective-C or its runtime: install gobjc")
            raise

    def assert_methods(self, recording, program, underscored):
        methods = (*self.METHODS, f"-[Shape(Drawing) {underscored}]")
        self.assert_calls(recording, program, *(f"main;{method}" for method in methods))

    def test_gcc(self):
        program = self.build_methods("methods", "gcc")
        recording = self.record(program)
        self.assert_methods(recording, program, "draw:at:")  # as gcc's own DWARF misreads it
        self.assertIn("methods.m", recording.read("annotate", "--", self.METHODS[1]))

    def test_clang(self):
        described = self.build_methods("described", "clang", "-fobjc-runtime=gcc")
        bare = self.build_methods("bare", "clang", "-fobjc-runtime=gcc", "-g0")
        recording = self.record_each(described, bare)
        self.assert_methods(recording, described, "draw_at:")
        self.assert_methods(recording, bare, "draw:at:")


class Templates(LanguageTestCase):
    def test_short_for_people_and_whole_on_request(self):
        short = "search<std::map<std::string, std::vector<int>>>"
        recording = self.record(build("templates.cpp", compiler="g++"))
        whole = recording.rows("tree", "--focus", short)[0]["name"]
        self.assertIn("std::allocator<int>", whole)
        diff = ("diff", recording.path, "--limit", 0)
        for command in (("report",), ("annotate", whole), diff, (*diff, "--format", "markdown")):
            with self.subTest(command):
                self.environment.pop("COLUMNS", None)
                text = recording.read(*command)
                self.assertIn(short, text)
                self.assertNotIn("allocator<int>", text)
                self.environment["COLUMNS"] = "1000" if "annotate" in command else "80"
                self.assertIn(whole, recording.read(*command, "--full-names"))


class Rust(LanguageTestCase):
    def test_traits_generics_and_closures_in_both_schemes(self):
        usual = build("traits.rs", compiler="rustc")
        v0 = build("traits.rs", "-Csymbol-mangling-version=v0", compiler="rustc", name="v0")
        recording = self.record_each(usual, v0)
        method = "<traits::Cube as traits::Solid>::volume"
        for program, arguments in ((usual, "(::<[^;]*>)?"), (v0, "::<[^;]*>")):
            self.assertRegex(
                self.folded(recording, program),
                rf";traits::main;{method};traits::repeat{arguments};{method}::\{{+closure",
            )


if __name__ == "__main__":
    unittest.main()
