"""Names, inline chains and lines, from wherever a toolchain or a distribution puts them."""

import http.server
import lzma
import shutil
import threading
import time
import unittest
from pathlib import Path

from harness import ALL_ENGINES, CHAIN, Brief, TestCase, needs_root, unshare
from stacks import describe, weight_in
from toolchain import (
    NO_UNWIND_TABLES,
    build,
    build_brief,
    build_id,
    build_plugin,
    line_of,
    new_folder,
    require_flags,
    sections,
    split_debug,
    stripped_chain,
    symbols,
    tool,
)

NO_BUILD_ID = "-Wl,--build-id=none"


def other_chain(*flags):
    """A build of chain.c with another leaf and other frame sizes at about the same addresses."""
    return build("chain.c", "-Dleaf=other_leaf", "-DPADDING=72", *flags)


class NamesTestCase(TestCase):
    def assert_hottest_line(self, rows, source, function, column):
        own = [row for row in rows if row["name"] == function]
        self.assertTrue(own, f"no line of {function} in {rows[:12]}")
        row = max(own, key=lambda row: row[column])
        where = (Path(row["file"] or "").name, row["line"])
        self.assertEqual(where, (source, line_of(source, function)), row)

    def assert_chain_with_lines(self, recording):
        self.assert_chains(recording, CHAIN)
        rows = recording.rows("lines")
        self.assert_hottest_line(rows, "chain.c", "leaf", "self")
        # A caller's line is that of the call, not the one that the call returns to.
        self.assert_hottest_line(rows, "chain.c", "middle", "total")
        self.assert_hottest_line(rows, "chain.c", "outer", "total")

    def assert_inlined(self, recording):
        inlined = "main;outer;inlined_outer;inlined_inner"
        self.assert_chains(recording, inlined, f"{inlined};leaf")
        rows = recording.rows("lines")
        self.assert_hottest_line(rows, "inlined.c", "leaf", "self")
        self.assert_hottest_line(rows, "inlined.c", "inlined_inner", "self")
        self.assert_hottest_line(rows, "inlined.c", "inlined_outer", "total")
        self.assert_hottest_line(rows, "inlined.c", "outer", "total")


class Dwarf(Brief, NamesTestCase):
    def check(self, *flags, compiler="gcc"):
        self.assert_inlined(self.record(build_brief("inlined.c", *flags, compiler=compiler)))

    def check_compressed(self, method):
        if method not in tool("objcopy", "--help"):
            self.skipTest(f"objcopy cannot compress with {method}")
        program = self.copy(build_brief("inlined.c"))
        size = program.stat().st_size
        tool("objcopy", f"--compress-debug-sections={method}", program)
        self.assertLess(program.stat().st_size, size)
        self.assert_inlined(self.record(program))

    def test_function_has_module_file_and_line(self):
        recording = self.record(build_brief("chain.c"))
        self.assert_chain_with_lines(recording)
        row = recording.row("heavy", "leaf")
        self.assertEqual((row["module"], Path(row["file"]).name), ("chain", "chain.c"))
        self.assertAlmostEqual(row["line"], line_of("chain.c", "leaf"), delta=2)
        self.assertFalse({"no-names", "no-lines"} & recording.notices.keys())

    def test_gcc_dwarf_4(self):
        self.check("-gdwarf-4")

    def test_gcc_dwarf_5(self):
        self.check("-gdwarf-5")

    def test_clang_dwarf_4(self):
        self.check("-gdwarf-4", compiler="clang")

    def test_clang_dwarf_5(self):
        self.check("-gdwarf-5", compiler="clang")

    def test_units_of_clang_are_found_beside_those_that_gcc_lists_by_address(self):
        listed = build("plugin.c", "-c", "-Dleaf=unused_leaf", name="listed.o")
        self.assertIn(".debug_aranges", sections(listed))
        self.check(str(listed), compiler="clang")

    def test_gcc_split_dwarf_4(self):
        self.check("-gdwarf-4", "-gsplit-dwarf")

    def test_gcc_split_dwarf_5(self):
        self.check("-gdwarf-5", "-gsplit-dwarf")

    def test_clang_split_dwarf(self):
        self.check("-gsplit-dwarf", compiler="clang")

    def test_split_dwarf_whose_parts_are_gone(self):
        program = build_brief("chain.c", "-gsplit-dwarf", name="without_parts")
        for part in program.parent.glob("*.dwo"):
            part.unlink()
        self.assert_chain_with_lines(self.record(program))

    def test_gcc_link_time_optimisation(self):
        self.check("-flto")

    def test_clang_link_time_optimisation(self):
        require_flags("-flto=thin", "-fuse-ld=lld", compiler="clang")
        self.check("-flto=thin", "-fuse-ld=lld", compiler="clang")

    def test_line_tables_only(self):
        self.check("-gline-tables-only", compiler="clang")

    def test_discarded_sections(self):
        self.check("-ffunction-sections", "-Wl,--gc-sections")

    def test_not_position_independent(self):
        self.check("-fno-pie", "-no-pie")

    def test_zlib_sections(self):
        self.check_compressed("zlib")

    def test_old_style_zlib_sections(self):
        self.check_compressed("zlib-gnu")

    def test_zstd_sections(self):
        self.check_compressed("zstd")

    def test_damaged_debug_info_leaves_the_symbols(self):
        program = self.copy(build_brief("chain.c"))
        noise = self.folder / "noise"
        noise.write_bytes(bytes(range(256)) * 4)
        updates = [f"--update-section=.debug_{name}={noise}" for name in ("info", "line")]
        tool("objcopy", *updates, program)
        self.assert_chains(self.record(program), CHAIN)


class Languages(Brief):
    CPP = "main;geo::measure<int>;geo::Shape::operator();{}geo::Shape::area;{}"
    CPP_LEAF = "(anonymous namespace)::spin"

    def test_cpp(self):
        for compiler in ("g++", "clang++"):
            with self.subTest(compiler):
                recording = self.record(build_brief("shapes.cpp", compiler=compiler))
                chain = self.CPP.format("geo::Shape::doubled;", self.CPP_LEAF)
                self.assert_chains(recording, chain)

    def test_cpp_from_symbols_alone(self):
        recording = self.record(build_brief("shapes.cpp", "-g0", compiler="g++"))
        self.assert_chains(recording, self.CPP.format("", self.CPP_LEAF))

    def check_rust(self, *flags):
        recording = self.record(build("shapes.rs", *flags, compiler="rustc"))
        # The two mangling schemes spell a method differently, and rustc's default is changing.
        method = "<shapes::geo::Shape>::area"
        if not weight_in(recording.stacks, method):
            method = "shapes::geo::Shape::area"
        self.assert_chains(recording, f"main;...;shapes::main;{method};shapes::geo::spin;...")
        for row in recording.rows("heavy"):
            self.assertNotRegex(row["name"], r"^_ZN|^_R[A-Z]|::h[0-9a-f]{16}|\[[0-9a-f]{8,}\]|\$LT")

    def test_rust(self):
        self.check_rust()

    def test_rust_v0_mangling(self):
        self.check_rust("-Csymbol-mangling-version=v0")


class Symbols(Brief):
    def test_without_debug_info_the_notice_asks_for_it(self):
        recording = self.record(build_brief("chain.c", "-g0"))
        self.assert_chains(recording, CHAIN)
        self.assertIn("-g", recording.notices["no-lines"])
        self.assertNotIn("no-names", recording.notices)

    def test_clone_suffixes_are_dropped(self):
        for debug in ("-g", "-g0"):
            with self.subTest(debug):
                program = build_brief("clones.c", "-O3", debug)
                self.assertLessEqual(
                    {"specialised.constprop.0", "unlikely.cold"}, symbols(program).keys()
                )
                self.assert_chains(self.record(program), "main;specialised", "main;unlikely")

    def test_stripped_functions_are_grouped_by_unwind_entry(self):
        program = build_brief("tiny_calls.c")
        stripped, _ = split_debug(program, self.folder)
        recording = self.record(stripped)
        self.assert_chains(recording, stripped_chain(program, "main;outer;middle;tiny"), share=0.05)
        starts = {f"tiny_calls+{address:#x}" for address in symbols(program).values()}
        hot = [r for r in recording.rows("heavy") if r["module"] == "tiny_calls" and r["self"] > 2]
        self.assertLessEqual({row["name"] for row in hot}, starts)
        self.assertIn("no-names", recording.notices)

    def test_stripped_code_is_not_named_after_an_exported_neighbour(self):
        plugin = build_plugin("leaf")
        stripped, _ = split_debug(plugin, self.folder)
        recording = self.record(build("plugin_host.c"), stripped, stripped)
        tail = f"use;plugin_run;{stripped_chain(plugin, 'leaf')}"
        self.assert_chains(recording, f"main;first;{tail}", f"main;second;{tail}")

    def test_mini_debug_info(self):
        stripped, debug = split_debug(build_brief("chain.c"), self.folder)
        tool("objcopy", "--strip-debug", debug)
        packed = self.folder / "symbols.xz"
        packed.write_bytes(lzma.compress(debug.read_bytes()))
        tool("objcopy", f"--add-section=.gnu_debugdata={packed}", stripped)
        self.assertNotIn(".symtab", sections(stripped))
        self.assert_chains(self.record(stripped), CHAIN)

    def check_plt(self, *flags, compiler="gcc"):
        require_flags(*flags, compiler=compiler)
        program = build("plt_faults.c", "-fno-builtin", *flags, compiler=compiler)
        recording = self.record(program, flags=("-F", 4000))
        self.assert_chains(recording, "main;call_library;labs@plt", share=0.05)

    def test_plt(self):
        self.check_plt("-Wl,-z,lazy")

    def test_plt_with_branch_tracking(self):
        self.check_plt("-fcf-protection", "-Wl,-z,ibtplt", "-Wl,-z,now")

    def test_plt_of_lld_which_has_no_unwind_data(self):
        self.check_plt("-fuse-ld=lld", compiler="clang")


class DebugFiles(Brief, NamesTestCase):
    def record_with_debug_dir(self, stripped, debug):
        identifier, root = build_id(stripped), new_folder()
        path = root / ".build-id" / identifier[:2] / f"{identifier[2:]}.debug"
        path.parent.mkdir(parents=True)
        shutil.copy(debug, path)
        return self.record(stripped, flags=("--debug-dir", root))

    def link(self, program, subfolder="."):
        """A stripped copy that names its debug file, and the place of that file."""
        stripped, debug = split_debug(program, self.folder)
        tool("objcopy", f"--add-gnu-debuglink={debug}", stripped)
        (self.folder / subfolder).mkdir(exist_ok=True)
        return stripped, shutil.copy(debug, self.folder / subfolder)

    def test_build_id(self):
        files = split_debug(build_brief("inlined.c"), self.folder)
        self.assert_inlined(self.record_with_debug_dir(*files))

    def test_unwind_data_only_in_the_debug_file(self):
        files = split_debug(build_brief("chain.c", *NO_UNWIND_TABLES), self.folder)
        self.assert_chain_with_lines(self.record_with_debug_dir(*files))

    def test_file_with_another_build_id_is_not_used(self):
        program = build_brief("chain.c")
        stripped, _ = split_debug(program, self.folder)
        recording = self.record_with_debug_dir(stripped, other_chain())
        self.assert_chains(recording, stripped_chain(program, CHAIN))

    def test_file_named_after_the_binary_needs_no_debuglink(self):
        stripped, debug = split_debug(build_brief("chain.c"), self.folder)
        recording = self.record(stripped)
        self.assertIn("folder that holds chain.debug", recording.notices["no-names"])
        root = new_folder()
        mirror = root / self.folder.relative_to("/")
        for folder in (root, mirror, self.folder, self.folder / ".debug"):
            with self.subTest(folder):
                folder.mkdir(parents=True, exist_ok=True)
                path = Path(shutil.copy(debug, folder))
                self.assertEqual(recording.rows("heavy", "--debug-dir", root)[0]["name"], "leaf")
                shutil.copy(other_chain(), path)
                hottest = recording.rows("heavy", "--debug-dir", root)[0]
                self.assertRegex(hottest["name"], r"^chain\+0x")

    def test_symbols_alone_do_not_hide_a_debug_file(self):
        program = build_brief("chain.c")
        stripped, debug = split_debug(program, self.folder)
        tool("objcopy", "--strip-debug", program, stripped)
        flags = ("--debug-dir", self.folder, "--debug-dir", debug.parent)
        self.assert_chain_with_lines(self.record(stripped, flags=flags))

    def test_debuglink(self):
        stripped, _ = self.link(build_brief("inlined.c"))
        self.assert_inlined(self.record(stripped))

    def test_debuglink_in_a_subfolder_without_build_id(self):
        stripped, _ = self.link(build_brief("chain.c", NO_BUILD_ID), ".debug")
        self.assert_chain_with_lines(self.record(stripped))

    def test_stale_debuglink_is_not_used(self):
        for flags in ((), (NO_BUILD_ID,)):
            with self.subTest(flags):
                program = build_brief("chain.c", *flags)
                stripped, debug = self.link(program)
                tool("objcopy", "--only-keep-debug", other_chain(*flags), debug)
                self.assert_chains(self.record(stripped), stripped_chain(program, CHAIN))


class Debuginfod(Brief, NamesTestCase):
    def setUp(self):
        super().setUp()
        self.program = build_brief("chain.c")
        self.stripped, self.debug = split_debug(self.program, self.folder)
        self.wanted = f"/buildid/{build_id(self.program)}/debuginfo"
        self.requests = []

    def serve(self, body=None, hang=False):
        """Configures a server on loopback that answers the program's build id with `body`."""
        test, released = self, threading.Event()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                test.requests.append(self.path)
                if hang:
                    released.wait()
                elif body is None or self.path != test.wanted:
                    self.send_error(404)
                else:
                    self.send_response(200)
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.addCleanup(released.set)
        self.environment["DEBUGINFOD_URLS"] = f"http://127.0.0.1:{server.server_port}"
        self.environment["DEBUGINFOD_CACHE_PATH"] = str(self.folder / "cache")

    def assert_stays_stripped(self, recording):
        self.assertIn(self.wanted, self.requests)
        self.assert_chains(recording, stripped_chain(self.program, CHAIN))

    def test_debug_file_is_fetched(self):
        self.serve(self.debug.read_bytes())
        self.assert_chain_with_lines(self.record(self.stripped))

    def test_server_is_not_asked_about_a_program_with_debug_info(self):
        self.serve()
        self.assert_chain_with_lines(self.record(self.program))
        self.assertNotIn(self.wanted, self.requests)

    def test_server_without_the_file(self):
        self.serve()
        self.assert_stays_stripped(self.record(self.stripped))

    def test_wrong_file_is_not_used(self):
        self.serve(other_chain().read_bytes())
        self.assert_stays_stripped(self.record(self.stripped))

    def test_hanging_server_times_out_and_costs_no_samples(self):
        self.serve(hang=True)
        self.environment["DEBUGINFOD_TIMEOUT"] = "1"
        start = time.monotonic()
        recording = self.record(self.stripped, 1500, flags=("-F", 1000))
        self.assertLess(time.monotonic() - start, 30)
        self.assert_stays_stripped(recording)
        self.assert_near(recording.info["samples"], 1500, tolerance=0.25)


class ChangingFiles(NamesTestCase):
    engines = ALL_ENGINES

    def check_plugins(self, *flags, shared_path=None):
        first = build_plugin("first_leaf", *flags)
        second = build_plugin("second_leaf", "-DPADDING=72", *flags)
        arguments = [first, second, shared_path] if shared_path else [first, second]
        recording = self.record(build("plugin_host.c"), *arguments)
        self.assert_chains(
            recording,
            "main;first;use;plugin_run;first_leaf",
            "main;second;use;plugin_run;second_leaf",
        )
        if len(set(recording.result.stdout.split())) != 1:
            self.skipTest("the plugins were loaded at different addresses")

    def test_another_plugin_at_the_same_address(self):
        self.check_plugins()

    def test_plugin_overwritten_in_place(self):
        self.check_plugins(shared_path=self.folder / "plugin.so")

    def test_plugin_without_build_id_overwritten_in_place(self):
        self.check_plugins(NO_BUILD_ID, shared_path=self.folder / "plugin.so")

    def test_binary_replaced_during_the_run(self):
        for flags in ((), (NO_BUILD_ID,)):
            with self.subTest(flags):
                program = self.copy(build("replaces_itself.c", *flags))
                recording = self.record(program, self.copy(other_chain(*flags)))
                self.assert_chains(recording, "main;original")

    def test_binary_deleted_during_the_run(self):
        recording = self.record(self.copy(build("replaces_itself.c")))
        self.assert_chains(recording, "main;original")
        self.assertEqual(recording.row("heavy", "original")["module"], "replaces_itself")

    def test_binary_rebuilt_between_two_runs_of_a_script(self):
        for flags in ((), (NO_BUILD_ID,)):
            with self.subTest(flags):
                self.copy(build("chain.c", *flags), "app")
                script = './app && cp "$0" app && ./app'
                recording = self.record("sh", "-c", script, other_chain(*flags))
                self.assert_chains(recording, CHAIN, "main;outer;middle;other_leaf")

    def test_binary_rebuilt_after_the_run(self):
        recording = self.record(self.copy(build("chain.c"), "app"))
        self.copy(other_chain(), "app")
        self.assert_chain_with_lines(recording)

    def test_recording_opens_without_the_binary(self):
        program = self.copy(build("inlined.c"))
        recording = self.record(program)
        program.unlink()
        recording.path = shutil.move(recording.path, new_folder())
        self.assert_inlined(recording)

    def test_binary_that_exists_only_in_memory(self):
        self.assert_chain_with_lines(self.record(build("memory_exec.c"), build("chain.c")))

    def test_path_with_spaces_and_quotes(self):
        name = 'my "café" app'
        recording = self.record(self.copy(build("chain.c"), name))
        self.assert_chain_with_lines(recording)
        self.assertEqual(recording.row("heavy", "leaf")["module"], name)

    @needs_root
    def test_path_that_means_another_file_in_the_targets_mount_namespace(self):
        outside = self.copy(other_chain(), "app")
        script = 'mount --bind "$0" "$1" && exec "$1"'
        recording = self.record(*unshare("--mount"), "sh", "-c", script, build("chain.c"), outside)
        self.assert_chain_with_lines(recording)
        self.assertEqual(weight_in(recording.stacks, "other_leaf"), 0, describe(recording.stacks))


if __name__ == "__main__":
    unittest.main()
