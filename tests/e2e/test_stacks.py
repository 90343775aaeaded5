"""Unwinding: every way to build a program, and every place for a sample, gives the right stack."""

import re
import struct
import unittest
from pathlib import Path

from harness import CHAIN, AlsoLockedDown, Brief, EveryEngine, needs_root
from stacks import describe, weight, weight_in
from toolchain import (
    FRAME_POINTERS,
    NO_UNWIND_TABLES,
    PROGRAMS,
    build,
    build_brief,
    build_plugin,
    require,
    require_flags,
    sections,
    stripped_chain,
    tool,
)

# For code that a sample seldom hits.
DENSE = ("-F", 4000)


def assembly():
    return build("assembly_driver.c", PROGRAMS / "assembly.S")


class Builds(Brief, AlsoLockedDown):
    def check(self, *flags, compiler="gcc"):
        require_flags(*flags, compiler=compiler)
        self.assert_chains(self.record(build_brief("chain.c", *flags, compiler=compiler)), CHAIN)

    def test_optimised_without_frame_pointers(self):
        recording = self.record(build_brief("chain.c"))
        self.assert_chains(recording, CHAIN)
        self.assertEqual({s.frames[0] for s in recording.stacks if "leaf" in s.frames}, {"_start"})

    def test_unoptimised(self):
        self.check("-O0", *FRAME_POINTERS)

    def test_clang(self):
        self.check(compiler="clang")

    def test_not_position_independent(self):
        self.check("-fno-pie", "-no-pie")

    def test_static(self):
        self.check("-static")

    def test_static_pie(self):
        self.check("-static-pie")

    def test_lld_segment_layout(self):
        self.check("-fuse-ld=lld", compiler="clang")

    def test_lld_not_position_independent(self):
        self.check("-fuse-ld=lld", "-fno-pie", "-no-pie", compiler="clang")

    def test_gold(self):
        self.check("-fuse-ld=gold")

    def test_segments_aligned_for_huge_pages(self):
        self.check("-Wl,-z,max-page-size=0x200000")

    def test_code_far_from_its_file_offset(self):
        self.check("-Wl,--section-start=.text=0x900000")

    def test_no_unwind_index(self):
        self.check("-Wl,--no-eh-frame-hdr")

    def test_no_section_headers(self):
        program = build_brief("chain.c")
        image = bytearray(program.read_bytes())
        struct.pack_into("<Q", image, 0x28, 0)  # e_shoff
        struct.pack_into("<HH", image, 0x3C, 0, 0)  # e_shnum, e_shstrndx
        bare = self.copy(program)
        bare.write_bytes(image)
        self.assert_chains(self.record(bare), stripped_chain(program, CHAIN))

    def test_started_through_the_dynamic_linker(self):
        program = build_brief("chain.c")
        linker = re.search(r"interpreter: (.+)\]", tool("readelf", "--segments", program))[1]
        self.assert_chains(self.record(linker, program), CHAIN)

    def test_32_bit_target(self):
        require_flags("-m32")
        recording = self.record(build_brief("chain.c", "-m32"))
        self.assert_chains(recording, CHAIN, may_truncate=True)
        self.assertGreater(recording.info["samples_32_bit"], 0.8 * recording.info["samples"])
        self.assertIn("32-bit", recording.notices["32-bit"])

    def test_stripped_dynamic_linker_is_rooted_in_its_entry_point(self):
        program = build("chain.c")
        linker = re.search(r"interpreter: (.+)\]", tool("readelf", "--segments", program))[1]
        bare = self.copy(Path(linker))
        tool("objcopy", "--strip-all", "-R", ".note.gnu.build-id", "-R", ".gnu_debuglink", bare)
        script = 'for run in $(seq 30); do "$0" "$1" 0; done'
        recording = self.record("sh", "-c", script, bare, program, flags=DENSE)
        loading = [s for s in recording.stacks if s.user[1:] and s.user[1].startswith(bare.name)]
        self.assertEqual({stack.user[0] for stack in loading if not stack.truncated}, {"_start"})


class UnwindData(Brief, AlsoLockedDown):
    def test_only_in_debug_frame(self):
        for compiler in ("gcc", "clang"):
            with self.subTest(compiler):
                program = build_brief("chain.c", *NO_UNWIND_TABLES, compiler=compiler)
                self.assertIn(".debug_frame", sections(program))
                self.assert_chains(self.record(program), CHAIN)

    def test_only_in_compressed_debug_frame(self):
        self.assert_chains(self.record(build_brief("chain.c", *NO_UNWIND_TABLES, "-gz")), CHAIN)

    def test_frame_pointers_only(self):
        for compiler in ("gcc", "clang"):
            with self.subTest(compiler):
                flags = ("-g0", *NO_UNWIND_TABLES, *FRAME_POINTERS)
                program = build_brief("chain.c", *flags, compiler=compiler)
                self.assertNotIn(".debug_frame", sections(program))
                self.assert_chains(self.record(program), CHAIN)

    def test_frame_pointers_only_do_not_skip_the_caller_in_a_prologue(self):
        program = build("tiny_calls.c", "-O0", "-g0", *NO_UNWIND_TABLES, *FRAME_POINTERS)
        recording = self.record(program, flags=DENSE)
        self.assert_chains(recording, "main;outer;middle;tiny", share=0.1, may_truncate=True)

    def test_neither_is_worked_out_from_the_code(self):
        program = build_brief("chain.c", "-g0", *NO_UNWIND_TABLES)
        self.assert_chains(self.record(program), CHAIN)

    def test_a_callers_frame_pointer_is_not_taken_for_the_leafs(self):
        # The plugin leaves rbp alone, so following it gives a plausible stack that lacks frames.
        plugin = build_plugin("leaf", "-g0", "-ffixed-rbp", *NO_UNWIND_TABLES)
        recording = self.record(build("plugin_host.c", *FRAME_POINTERS), plugin, plugin)
        chains = ("main;first;use;plugin_run;leaf", "main;second;use;plugin_run;leaf")
        self.assert_chains(recording, *chains)

    def test_generated_code_is_not_given_a_wrong_caller(self):
        recording = self.record(build_brief("generated_code.c", *FRAME_POINTERS))
        self.assert_near(recording.info["samples"], 250)
        guessed = [
            stack
            for stack in recording.stacks
            if not stack.truncated and "run_generated" not in stack.frames
        ]
        self.assertLess(weight(guessed), 0.1 * recording.info["samples"], describe(guessed))
        cut = weight(stack for stack in recording.stacks if stack.truncated)
        self.assertEqual(recording.info["truncated"], cut)
        self.assertIn("truncated", recording.notices)


class Frames(Brief, AlsoLockedDown):
    def test_every_step_of_prologue_and_epilogue(self):
        program = build_brief("assembly_driver.c", PROGRAMS / "assembly.S", *FRAME_POINTERS)
        self.assert_chains(self.record(program, "prologue"), "main;outer;slow_prologue")

    def test_compiled_prologues_and_epilogues(self):
        for flags in ((), ("-O0", *FRAME_POINTERS)):
            with self.subTest(flags):
                recording = self.record(build("tiny_calls.c", *flags), flags=DENSE)
                self.assert_chains(recording, "main;outer;middle;tiny", share=0.05)

    def test_alloca_and_realigned_stack(self):
        for compiler in ("gcc", "clang"):
            with self.subTest(compiler):
                recording = self.record(build_brief("dynamic_frames.c", compiler=compiler))
                self.assert_chains(recording, "main;variable;leaf", "main;variable;realigned;leaf")

    def test_frame_based_on_an_unusual_register(self):
        self.assert_chains(self.record(assembly(), "odd-base"), "main;outer;odd_base;leaf")

    def test_call_as_the_last_instruction(self):
        program = build_brief("noreturn.c", "-Os", "-fno-toplevel-reorder", "-fno-reorder-functions")
        self.assert_chains(self.record(program), "main;ends_in_call;never_returns")

    def test_called_back_by_libc(self):
        recording = self.record(build("callbacks.c"), flags=("-F", 1000))
        # exit() may show as more frames than precede main, so find after_main by its root.
        self.assert_chains(recording, "before_main", "main;sort;...;compare", share=0.5)
        late = [stack for stack in recording.stacks if "after_main" in stack.frames]
        self.assert_near(weight(late), 100)
        for stack in late:
            self.assertEqual((stack.truncated, stack.frames[0]), (False, "_start"), stack)
            self.assertNotIn("main", stack.frames)

    def test_cpp_exceptions(self):
        for flags in ((), ("-static-libgcc", "-static-libstdc++")):
            with self.subTest(flags):
                program = build("exceptions.cpp", *flags, compiler="g++")
                recording = self.record(program, flags=("-F", 10000))
                throw = "main;catcher;cleaner;thrower;__cxa_throw;_Unwind_RaiseException;..."
                resume = "main;catcher;cleaner;...;_Unwind_Resume;..."
                self.assert_chains(recording, throw, resume, may_truncate=True, share=0.5)
                # The runtime overwrites its own frame just before it jumps to the handler.
                cut = [stack for stack in recording.stacks if stack.truncated]
                self.assertEqual(weight_in(cut, "cleaner") + weight_in(cut, "catcher"), 0)
                self.assertLess(weight(cut), 0.2 * recording.info["samples"])
                self.assertGreater(recording.info["mid_jump"], 0.5 * weight(cut), describe(cut))
                self.assertIn("an exception", recording.notices["truncated"])

    def test_jump_does_not_show_its_goal_as_its_caller(self):
        for arguments in ((), ("set",), ("swap", "context")):
            with self.subTest(arguments):
                recording = self.record(build("long_jumps.c"), *arguments, flags=("-F", 10000))
                jump = re.compile(r"\w*(longjmp|setcontext|swapcontext)")
                jumping = [s for s in recording.stacks if any(map(jump.fullmatch, s.user))]
                self.assertGreater(weight(jumping), 100, describe(recording.stacks))
                wrong = [s for s in jumping if "catcher" in s.frames and "jumper" not in s.frames]
                self.assertEqual(weight(wrong), 0, describe(wrong))

    def test_coroutine_has_a_stack_of_its_own(self):
        recording = self.record(build_brief("coroutine.c"))
        working = [stack for stack in recording.stacks if "leaf" in stack.frames]
        self.assertGreater(weight(working), 0.8 * recording.info["samples"])
        for stack in working:
            # Above it there is only the address at which makecontext would resume.
            self.assertRegex(";".join(stack.frames), r"^([^;]+;)?coroutine;leaf(;|$)")
            self.assertNotIn("main", stack.frames)


class Libraries(AlsoLockedDown):
    def test_vdso(self):
        recording = self.record(build("vdso.c"))
        self.assert_chains(recording, "main;read_clock;?;...")
        self.assertGreater(recording.row("libraries", "[vdso]")["total"], 0.3 * 250)

    def test_vdso_in_a_static_program(self):
        require_flags("-static")
        self.assert_chains(self.record(build("vdso.c", "-static")), "main;read_clock;?;...")

    def test_lazy_binding(self):
        # LD_BIND_NOT sends every call through the resolver, not only the first.
        program = build("library_calls.c", "-fno-builtin", "-Wl,-z,lazy")
        recording = self.record("env", "LD_BIND_NOT=1", program, flags=DENSE)
        self.assert_chains(recording, "main;call_library;?;...")
        linker = [row for row in recording.rows("libraries") if row["name"].startswith("ld-")]
        self.assertGreater(sum(row["self"] for row in linker), 0.5 * recording.info["samples"])

    def test_calls_without_a_plt(self):
        recording = self.record(build("library_calls.c", "-fno-builtin", "-fno-plt"), flags=DENSE)
        self.assert_chains(recording, "main;call_library;...")
        self.assertEqual(weight_in(recording.stacks, "labs@plt"), 0)


class Signals(AlsoLockedDown):
    CHAIN = "main;interrupted;?;handler;leaf"

    def test_handler(self):
        self.assert_chains(self.record(build("signal_handler.c"), "plain"), self.CHAIN)

    def test_handler_in_a_static_program(self):
        require_flags("-static")
        self.assert_chains(self.record(build("signal_handler.c", "-static"), "plain"), self.CHAIN)

    def test_nested_handlers(self):
        recording = self.record(build("signal_handler.c"), "nested")
        self.assert_chains(recording, "main;interrupted;?;first_handler;?;handler;leaf")

    def test_handler_on_an_alternate_stack(self):
        # Only the stack in use is copied, and the bpf engine copies until it knows the handler.
        recording = self.record(build("signal_handler.c"), "alternate-stack")
        self.assert_chains(recording, self.CHAIN, may_truncate=True)
        self.assertGreater(weight_in(recording.stacks, "handler"), 0.8 * recording.info["samples"])
        if self.engine == "perf":
            self.assertEqual(recording.info["too_deep"], 0)
            self.assertIn("sigaltstack", recording.notices["truncated"])
        else:
            self.assertLess(recording.info["truncated"], 0.4 * recording.info["samples"])

    def test_signal_at_the_first_byte_of_a_function(self):
        recording = self.record(assembly(), "fault")
        self.assert_chains(recording, "main;outer;faults_at_entry;?;handler;leaf")


class Depth(AlsoLockedDown):
    def test_recursion_900_deep(self):
        recording = self.record(build("recursion.c"), 900)
        self.assert_chains(recording, f"main;{'descend;' * 900}leaf")

    def test_4096_frames(self):
        depth = 4090  # and three frames of start-up, main, outer and the leaf
        recording = self.record(assembly(), "thin", depth)
        self.assert_chains(recording, f"main;outer;{'thin_descend;' * depth}thin_leaf")

    def test_stack_just_within_the_copy(self):
        recording = self.record(build("recursion.c", "-DPADDING=1000"), 55)
        self.assert_chains(recording, f"main;{'descend;' * 55}leaf")

    def test_stack_beyond_64_kib_is_whole_or_else_marked_and_keeps_its_leaf(self):
        recording = self.record(build("recursion.c", "-DPADDING=1000"), 200)
        self.assert_chains(recording, f"main;{'descend;' * 200}leaf", may_truncate=self.engine == "perf")
        if self.engine != "perf":
            return
        deep = [stack for stack in recording.stacks if "leaf" in stack.frames]
        for stack in deep:
            self.assertTrue(stack.truncated, stack)
            self.assertGreater(stack.frames.count("descend"), 55, stack)
        self.assertGreaterEqual(recording.info["too_deep"], weight(deep))
        self.assertGreaterEqual(recording.info["truncated"], recording.info["too_deep"])
        self.assertIn("truncated", recording.notices)

    def test_stack_of_many_megabytes_is_whole_once_its_code_is_known(self):
        if self.engine == "perf":
            self.skipTest("the perf engine copies 64 KiB")
        recording = self.record(build("recursion.c", "-DPADDING=20000"), 300)
        self.assert_chains(recording, f"main;{'descend;' * 300}leaf", share=0.6, may_truncate=True)
        self.assertLess(recording.info["truncated"], 0.4 * recording.info["samples"])

    def check_untouched_pages(self):
        recording = self.record(build("sparse_stack.c", "-fno-stack-clash-protection"))
        self.assert_chains(recording, "main;outer;inner;leaf", may_truncate=self.engine != "bpf")
        info = recording.info
        self.assertLess(info["truncated"], 0.5 * info["samples"])
        self.assertEqual(info["too_deep"], 0)

    def test_untouched_pages_cut_only_the_first_stacks(self):
        self.check_untouched_pages()

    def test_untouched_pages_unprivileged(self):
        self.drop_privileges()
        self.check_untouched_pages()

    def test_untouched_pages_that_cannot_be_read_are_named_as_the_cause(self):
        if self.engine == "ptrace":
            self.skipTest("its copy does not stop at such pages")
        self.drop_privileges()
        recording = self.record(build("sparse_stack.c", "-fno-stack-clash-protection"), "closed")
        self.assertGreater(recording.info["unmapped_stack"], 0.9 * recording.info["samples"])
        self.assertIn("untouched page", recording.notices["truncated"])


@needs_root
class Kernel(EveryEngine):
    def test_system_call_is_joined_to_its_caller(self):
        recording = self.record(build("kernel_time.c"))
        self.assertTrue(recording.info["sees_kernel"])
        self.assert_chains(recording, "main;read_zeros;?;...")
        for stack in recording.stacks:
            self.assertEqual(stack.frames, stack.user + stack.kernel)
        reading = [stack for stack in recording.stacks if "vfs_read_[k]" in stack.frames]
        self.assertGreater(weight(reading), 0.7 * recording.info["samples"])
        for stack in reading:
            self.assertRegex(stack.kernel[0], "^entry_SYSCALL")
        self.assertGreater(recording.row("libraries", "[kernel]")["self"], 0.7 * weight(reading))

    def test_kernel_function_opens_in_the_code_browser(self):
        recording = self.record(build("kernel_time.c"))
        listing = recording.read("annotate", "vfs_read")
        if recording.info["no_kernel_code"]:
            self.assertIn("/proc/kcore cannot be read", listing)
            self.skipTest(recording.info["no_kernel_code"])
        self.assertNotIn("does not hold", listing)
        self.assertRegex(recording.read("annotate", "ksys_read"), r"\d%.* call vfs_read\n")

    def test_kernel_code_that_cannot_be_read_is_explained(self):
        # CAP_PERFMON samples the kernel and CAP_SYSLOG names it, but neither may read it.
        setpriv = [require("setpriv"), "--bounding-set", "-all,+perfmon,+syslog"]
        self.engine = "auto"  # which then falls back to perf
        recording = self.record(build("kernel_time.c"), prefix=setpriv)
        self.assertIn("/proc/kcore cannot be read", recording.info["no_kernel_code"])
        self.assertIn("/proc/kcore cannot be read", recording.read("annotate", "vfs_read"))

    def test_page_fault_is_joined_to_the_faulting_function(self):
        recording = self.record(build("kernel_time.c"), "faults")
        self.assert_chains(recording, "main;touch_pages;...")
        faults = [stack for stack in recording.stacks if "handle_mm_fault_[k]" in stack.frames]
        own = [stack for stack in faults if stack.user[-1:] == ("touch_pages",)]
        self.assertGreater(weight(own), 10, describe(recording.stacks))
        self.assertGreater(weight(own), 0.8 * weight(faults), describe(faults))


class Weights(AlsoLockedDown):
    def test_callers_get_their_shares(self):
        recording = self.record(build("shares.c"))
        self.assert_chains(recording, "main;large;leaf", "main;small;leaf")
        self.assertEqual(weight(recording.stacks), recording.info["samples"])
        share = weight_in(recording.stacks, "large") / weight_in(recording.stacks, "leaf")
        self.assertAlmostEqual(share, 0.75, delta=0.1)


if __name__ == "__main__":
    unittest.main()
