"""Under a malloc trace, threads, forks, signals and jumps behave as without it, and are followed."""

import unittest

from allocations import MallocCase, flows
from harness import needs_root, unshare
from toolchain import FRAME_POINTERS, NO_UNWIND_TABLES, build


def chains(recording, leaf):
    """The allocations that `leaf` made, by their stack from `main` on, or else from its root."""
    found = {}
    for stack in recording.folded("--metric", "allocs"):
        if stack.frames[-1] == leaf:
            frames = stack.frames[stack.frames.index("main") if "main" in stack.frames else 0 :]
            found[("[truncated]",) * stack.truncated + frames] = stack.weight
    return found


class Flows(MallocCase):
    def test_a_block_freed_on_another_thread_and_reused_at_once(self):
        # With one arena and no caches, each thread gets the address that was last freed by any.
        tunables = "GLIBC_TUNABLES=glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0"
        recording = self.trace("env", tunables, flows(), "handover")
        self.assert_weights(recording, "allocs", {"swap_blocks": 300_000}, "--kind", "malloc")
        self.assert_weights(recording, "allocs", {"swap_blocks": 149_998}, "--kind", "realloc")
        self.assert_weights(recording, "frees", {"swap_blocks": 449_994})
        self.assert_weights(recording, "leaked-bytes", {"swap_blocks": 160})
        self.assert_whole(recording)

    def test_thousands_of_short_threads(self):
        recording = self.trace(flows(), "short_threads")
        self.assert_weights(recording, "allocs", {"be_brief": 3000}, "--thread", "brief")
        self.assert_weights(recording, "leaked-bytes", {"be_brief": 0})
        self.assertEqual(len(recording.rows("threads", "--limit", "0", "--thread", "brief")), 3000)
        self.assert_whole(recording)

    def test_hundreds_of_threads_at_once(self):
        recording = self.trace(flows(), "crowd")
        self.assert_weights(recording, "allocs", {"recurse": 300, "in_crowd": 450_000})
        self.assert_whole(recording)

    def test_forks_of_a_threaded_program(self):
        recording = self.trace(flows(), "forks")
        self.assert_weights(recording, "leaked-bytes", {"in_child": 41 * 21, "forks": 500, "keep_busy": 0})
        self.assertEqual(len(recording.rows("processes", "--limit", "0", "--focus", "in_child")), 21)
        # A child's blocks are gone before the next child has any.
        self.assert_weights(recording, "peak-bytes", {"in_child": 42})
        self.assert_whole(recording)

    def test_each_way_to_start_a_program(self):
        self.drop_privileges()
        recording = self.trace(flows(), "launches")
        self.assert_weights(recording, "allocs", {"started": 4})
        self.assert_whole(recording)

    def test_the_child_of_a_vfork_allocates_for_its_parent(self):
        recording = self.trace(flows(), "borrowed")
        self.assert_weights(recording, "allocs", {"in_child": 1, "started": 1, "borrowed": 100_000})
        self.assert_whole(recording)

    @needs_root
    def test_a_program_in_a_pid_namespace_of_its_own(self):
        recording = self.trace(*unshare("--pid", "--fork", "--mount-proc"), flows(), "launches")
        self.assertEqual(chains(recording, "started"), {("main", "started"): 4})

    def test_stacks(self):
        builds = [flows(), flows(*FRAME_POINTERS), flows(*NO_UNWIND_TABLES), flows(compiler="clang")]
        for number, program in enumerate(builds):
            with self.subTest(number):
                self.check_stacks(self.trace(program, "stacks"))

    def check_stacks(self, recording):
        top = ("main", "stacks")
        ((chain, count),) = chains(recording, "on_signal").items()
        self.assertEqual((chain[:3], count), ((*top, "send_signal"), 2))
        self.assertEqual(chains(recording, "jump_from"), {top + ("jump_from",) * n: 1 for n in (1, 2, 3)})
        (chain,) = chains(recording, "in_coroutine")
        self.assertEqual(len(chain), 2, chain)
        self.assertEqual(chains(recording, "with_array"), {(*top, "with_array"): 100})
        under = ("shared_middle", "shared_leaf")
        self.assertEqual(chains(recording, "shared_leaf"), {(*top, "left", *under): 75, (*top, "right", *under): 25})
        depths = {(chain[0], chain.count("recurse")) for chain in chains(recording, "recurse")}
        self.assertEqual(depths, {("main", 5001), ("[truncated]", 1024), ("main", 2)})
        self.assertEqual(recording.info["too_deep"], 2)

    def test_random_chains_of_calls_each_get_their_own_stack(self):
        for seed, compiler in enumerate(["gcc", "clang"]):
            recording = self.trace(build("random_paths.c", compiler=compiler), "wander", seed)
            counts = {stack.frames: stack.weight for stack in recording.folded("--metric", "allocs")}
            self.assertEqual(sum(counts.values()), 200_000)
            self.assertGreater(len(counts), 1000)
            for stack in recording.folded("--metric", "alloc-bytes"):
                digits = "".join(frame[-1] for frame in stack.frames[stack.frames.index("wander") + 1 :])
                self.assertEqual(stack.weight, int(digits, 5) * counts[stack.frames], stack)
            self.assert_whole(recording)

    def test_signals_that_interrupt_the_runtime_and_jump_out_of_it(self):
        recording = self.trace(flows(), "interruptions")
        handler = recording.row("heaps", "handler")
        self.assertEqual((handler["allocs"], handler["leaked_bytes"]), (int(recording.result.stdout), 0))
        self.assertEqual(chains(recording, "interruptions"), {("main", "interruptions"): 1})
        self.assertEqual(recording.info["lost"], 0)

    def test_libraries_that_take_turns_at_one_address(self):
        libraries = [
            build("allocating_plugin.c", "-shared", "-fPIC", f"-Dleaf={leaf}", f"-DPADDING={size}", name=f"lib{leaf}.so")
            for leaf, size in [("first", 200), ("other", 600)]
        ]
        for flags in [(), ("--sample-bytes", "1")]:
            recording = self.trace(flows(), "plugins", *libraries, flags=flags)
            self.assertEqual(len(set(recording.result.stdout.split())), 1)
            for leaf in ["first", "other"]:
                self.assertEqual(chains(recording, leaf), {("main", "plugins", "plugin_run", leaf): 3})
            self.assert_whole(recording)
        self.assertGreater(sum(chains(recording, "on_load").values()), 0)

    def test_generated_code(self):
        recording = self.trace(flows(), "generated")
        found = {chain[:-2]: count for chain, count in chains(recording, "under_generated").items()}
        self.assertEqual(found, {("main", "generated"): 2, ("[truncated]",): 2})
        self.assertEqual(recording.info["unverified"], 4)


if __name__ == "__main__":
    unittest.main()
