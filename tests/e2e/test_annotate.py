"""`dogfish annotate`: costs beside the right lines, and source only from where it may come."""

import json
import os
import re
import shutil
import unittest

import harness
from test_report import CONTROL
from toolchain import C_FLAGS, PROGRAMS, build, line_of, new_folder, tool

SOURCE = "annotated.c"
TEXT = (PROGRAMS / SOURCE).read_text()
HOT, STEP, FIRST, SECOND = (line_of(SOURCE, name) for name in ("hot", "step", "first", "second"))


def listing(recording, *arguments):
    document = json.loads(recording.read("annotate", "--format", "json", *arguments))
    (function,) = document["functions"]
    return function


def hottest(rows):
    return max(rows, key=lambda row: row["total"])


def line(function, number):
    (row,) = (row for row in function["lines"] if row["line"] == number)
    return row


class Costs(harness.TestCase):
    def test_hot_line_and_its_loop(self):
        recording = self.record_once(build(SOURCE))
        work = listing(recording, "work")
        self.assertEqual(work["total"], recording.row("heavy", "work")["total"])
        hot = hottest(work["lines"])
        self.assertEqual((hot["line"], hot["text"]), (HOT, TEXT.splitlines()[HOT - 1]))
        self.assert_near(hot["total"] / work["total"], 2 / 3)
        for rows in (work["lines"], work["instructions"]):
            self.assertEqual(sum(row["total"] for row in rows), work["total"])
        self.assertEqual(sum(row["self"] for row in work["lines"]), work["self"])
        self.assertNotIn("callees", hot)

        self.assertEqual(hottest(work["instructions"])["loop"], hot["loop"])
        loop = work["loops"][hot["loop"]]
        self.assertEqual(loop["depth"], 1)
        body = work["instructions"][loop["first"] : loop["last"] + 1]
        self.assertEqual(sum(row["total"] for row in body), loop["total"])
        self.assertEqual(body[-1]["target"], loop["first"])

        text = recording.read("annotate", "work")
        self.assertRegex(text, rf"(?m)^( +[\d.]+%){{3}} +{HOT} +BURN\(\);")
        top, bottom = body[0]["offset"], body[-1]["offset"]
        self.assertRegex(text, rf"\+{top:#x} │┌")
        self.assertRegex(text, rf"\+{bottom:#x} │└↑ j\w+ \+{top:#x}")
        self.assertIn("just after the slow instruction", text)

    def test_inlined_code_is_traced_to_each_call_site(self):
        recording = self.record_once(build(SOURCE))
        work = listing(recording, "work")
        for number in (FIRST, SECOND):
            row = line(work, number)
            callee = row["callees"][0]
            self.assertEqual((row["self"], callee["name"], callee["inlined"]), (0, "step", True))
        inlined = {row["line"] for row in work["instructions"] if row.get("inlined") == "step"}
        self.assertEqual(inlined, {FIRST, SECOND})
        text = recording.read("annotate", "work")
        self.assertRegex(text, r"// line: first\n +→ [\d.]+% step \(inlined\)\n")
        self.assertIn(f"{SOURCE}:{SECOND} › step\n", text)

        step = listing(recording, "step")
        self.assertEqual(hottest(step["lines"])["line"], STEP)
        self.assertEqual([block["name"] for block in step["blocks"]], ["work"])
        text = recording.read("annotate", "step")
        sites = re.findall(rf"called from {SOURCE}:(\d+) in work", text)
        self.assertEqual(set(map(int, sites)), {FIRST, SECOND})
        self.assertIn("(caller's code)", text)

    def test_source_assembly_and_both_syntaxes(self):
        recording = self.record_once(build(SOURCE))
        source = recording.read("annotate", "work", "--source")
        intel = recording.read("annotate", "work", "--asm")
        att = recording.read("annotate", "work", "--asm", "--syntax", "att")
        self.assertIn("BURN();", source)
        self.assertNotIn("+0x", source)
        self.assertNotIn("BURN();", intel + att)
        self.assertIn("[rounds]", intel)
        self.assertNotRegex(intel, r"%r[a-z]")
        self.assertIn("rounds(%rip)", att)
        for text in (intel, att):
            self.assertIn("call thread_cpu_us", text)
        self.assertIn("call pthread_create@plt", recording.read("annotate", "main"))

    def test_filters_and_data_mining(self):
        recording = self.record(build(SOURCE), "twice")
        total = listing(recording, "work")["total"]
        parts = [
            listing(recording, "work", "--thread", row["tid"])["total"]
            for row in recording.rows("threads")
        ]
        self.assertEqual((len(parts), sum(parts)), (2, total))
        self.assertIn(listing(recording, "work", "--focus", "assist")["total"], parts)
        nanoseconds = json.loads(
            recording.read("annotate", "work", "--metric", "cpu-ns", "--format", "json")
        )
        self.assertAlmostEqual(nanoseconds["functions"][0]["total"] / total / 1e6, 1, delta=0.02)
        charged = listing(recording, "assist", "--charge", "work", "--charge", "step")
        self.assert_near(line(charged, line_of(SOURCE, "assist"))["self"], total / 2)
        self.assertIn("Showing: focus", recording.read("annotate", "work", "--focus", "assist"))
        result = self.dogfish("annotate", recording.path, "work", "--from", "99", status=1)
        self.assertIn("filters", result.stderr)

    def test_a_long_function_shows_what_is_hot(self):
        padding = '-DFRAME_PADDING=__asm__ volatile(".rept 300; nop; .endr");'
        path = self.folder / SOURCE
        path.write_text(TEXT.replace("void work(void)\n{", "void work(void)\n{ FRAME_PADDING"))
        recording = self.record(build(path, "-I", PROGRAMS, padding))
        text = recording.read("annotate", "work", "--asm")
        offset = hottest(listing(recording, "work")["instructions"])["offset"]
        self.assertIn(f"Hottest: +{offset:#x} (", text)
        self.assertIn("--all", text)
        self.assertLess(text.count(" nop"), 100)
        self.assertGreaterEqual(recording.read("annotate", "work", "--all").count(" nop"), 300)

    def test_stripped_code_has_assembly_and_one_remedy(self):
        text = self.record(build(SOURCE, "-g0")).read("annotate", "work")
        self.assertIn("call thread_cpu_us", text)
        self.assertEqual(text.count("Build it with -g"), 1)

    def test_recursion_is_pointed_out(self):
        recording = self.record(build("recursion.c"), 5)
        self.assertIn("is recursive", recording.read("annotate", "descend"))
        self.assertNotIn("is recursive", recording.read("annotate", "leaf"))

    def test_cpp_names_may_be_short(self):
        recording = self.record(build("shapes.cpp", compiler="g++"))
        self.assertEqual(listing(recording, "geo::measure")["name"], "geo::measure<int>")
        self.assertEqual(listing(recording, "area(int)")["name"], "geo::Shape::area")
        self.assertIn("call geo::Shape::operator()", recording.read("annotate", "measure"))

    def test_functions_of_one_name_are_listed_apart(self):
        programs = [build(SOURCE, name=name) for name in ("one", "two")]
        recording = self.record("sh", "-c", "{}; {}".format(*programs))
        document = json.loads(recording.read("annotate", "work", "--format", "json"))
        self.assertCountEqual([row["module"] for row in document["functions"]], ["one", "two"])
        self.assertIn("several-functions", [notice["id"] for notice in document["notices"]])
        self.assertEqual(listing(recording, "two:work")["module"], "two")

    def test_mistakes_are_explained(self):
        path = self.record_once(build(SOURCE)).path
        for status, part, arguments in (
            (1, "Did you mean 'work'", [path, "wrok"]),
            (2, "FUNCTION", []),
            (2, "intel", ["work", "--syntax", "arm"]),
            (2, "OLD=NEW", ["work", "--source-map", "/old"]),
            (2, "folder", ["work", "--source-map", f"/old={path}"]),
        ):
            with self.subTest(part):
                self.assertIn(part, self.dogfish("annotate", *arguments, status=status).stderr)


class Source(harness.TestCase):
    def compile(self, text=TEXT):
        """Builds a text in a tree of its own, and sets `tree` and `source`."""
        self.tree = new_folder()
        self.source = self.tree / SOURCE
        self.source.write_bytes(text.encode(errors="surrogateescape"))
        program = self.tree / "program"
        tool("gcc", *C_FLAGS, "-w", "-I", PROGRAMS, self.source, "-o", program, cwd=self.tree)
        return program

    def touch_after(self, program):
        later = program.stat().st_mtime + 60
        os.utime(self.source, (later, later))

    def test_the_recording_is_enough(self):
        recording = self.record(self.compile())
        before = recording.read("annotate", "work")
        shutil.rmtree(self.tree)
        self.assertEqual(recording.read("annotate", "work"), before)
        self.assertRegex(before, r"(?s)BURN\(\);.*call thread_cpu_us")
        self.assertIsNone(listing(recording, "work")["files"][0]["warning"])

    def test_source_changed_since_the_build_is_flagged_above_its_lines(self):
        program = self.compile()
        self.touch_after(program)
        recording = self.record(program)
        self.assertIn("changed", listing(recording, "work")["files"][0]["warning"])
        self.assertRegex(recording.read("annotate", "work"), r"(?s)changed after the build.*BURN")

    def test_no_source_and_a_moved_tree(self):
        program = self.compile()
        recording = self.record(program, flags=("--no-source",))
        text = recording.read("annotate", "work")
        self.assertNotIn("BURN", text)
        self.assertIn("--source-map", text)
        self.assertEqual(hottest(listing(recording, "work")["lines"])["line"], HOT)

        moved = self.tree.rename(self.folder / "moved")
        self.source = moved / SOURCE
        options = ("work", "--source-map", f"{self.tree}=moved")
        work = listing(recording, *options)
        self.assertIn("BURN", line(work, HOT)["text"])
        self.assertEqual(work["files"][0]["path"], str(self.source))
        self.assertIsNone(work["files"][0]["warning"])

        self.touch_after(moved / program.name)
        self.assertIn("newer than the binary", recording.read("annotate", *options))
        self.source.write_text("int other;\n")
        os.utime(self.source, (1, 1))
        self.assertIn("not the one that was built", recording.read("annotate", *options))

    def test_a_recording_cannot_choose_a_file_to_be_read(self):
        private, offered = new_folder(), new_folder()
        secret = private / "secret"
        secret.write_text("confidential\n" * 100)
        (offered / "link").symlink_to(secret)
        for path in (secret, f"/build/../{private.name}/secret", "/build/link"):
            program = self.compile(f'#line 1 "{path}"\n{TEXT}')
            self.output.unlink(missing_ok=True)
            recording = self.record(program, flags=("--no-source",))
            cut = harness.Recording(self, self.folder / "cut.dogfish")
            cut.path.write_bytes(recording.path.read_bytes()[:-1])
            for options in ((), ("--redo-names",), ("--source-map", f"/build={offered}")):
                with self.subTest(path=path, options=options):
                    for each in (recording, cut):
                        work = listing(each, "work", *options)
                        self.assertEqual(hottest(work["lines"])["line"], HOT)
                        self.assertNotIn("confidential", json.dumps(work))
            if path == secret:
                pointed_to = recording.read("annotate", "work", f"--source-map={private}={private}")
                self.assertIn("confidential", pointed_to)

    def test_control_characters_stay_text(self):
        comment = "\x1b[2J\a\x9b\u202e\udcff</script>"
        text = '#line 1 "\\033[1m.c"\n' + TEXT.replace("line: hot", comment)
        program = self.compile(text)
        shutil.copy(self.source, self.folder / "\x1b[1m.c")
        name = "\x1b]0;x\a\nforged"
        tool("objcopy", f"--redefine-sym=work={name}", "--redefine-sym=rounds=\x1b[3m", program)
        recording = self.record(program, flags=("--no-source",))
        mapping = f"--source-map={self.tree}=."
        for function in (name, "main", "step"):
            for format_name in ("text", "json"):
                output = recording.read("annotate", function, mapping, "--format", format_name)
                self.assertNotRegex(output, CONTROL)
                self.assertNotIn("\nforged", output)
                self.assertIn("forged", output)
        output = recording.read("annotate", name, mapping)
        self.assertIn(r"\x1b[2J\x07\xc2\x9b\xe2\x80\xae\xff", output)
        self.assertIn(r"[\x1b[3m]", output)
        self.assertNotIn("</script>", recording.read("annotate", name, mapping, "--format=json"))

    def test_long_lines_are_cut_to_the_page(self):
        recording = self.record(self.compile(TEXT.replace("line: hot", "関数 " * 500_000)))
        lines = recording.read("annotate", "work").splitlines()
        self.assertLessEqual(max(map(len, lines)), 400)
        self.environment["COLUMNS"] = "60"
        lines = recording.read("annotate", "work").splitlines()
        self.assertLessEqual(max(len(row) for row in lines if str(self.tree) not in row), 60)
        self.assertRegex("\n".join(lines), r"(?m)BURN\(\); // 関数 .*…$")


if __name__ == "__main__":
    unittest.main()
