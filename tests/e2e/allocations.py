"""What the tests of the malloc trace share."""

from collections import Counter
from pathlib import Path

from harness import TestCase
from toolchain import build

INCLUDE = Path(__file__).resolve().parents[2] / "include"
MALLOC = ("--preset", "malloc")


def known_blocks(*flags, **options):
    return build("known_blocks.c", f"-I{INCLUDE}", *flags, **options)


def flows(*flags, **options):
    return build("allocating_flows.c", f"-I{INCLUDE}", *flags, **options)


def by_leaf(recording, metric, *query):
    """The weight of each function that calls the allocator. A function without any has 0."""
    weights = Counter()
    for stack in recording.folded("--metric", metric, *query):
        weights[stack.frames[-1]] += stack.weight
    return weights


class MallocCase(TestCase):
    records = False  # it needs no perf events

    def trace(self, *command, flags=(), **options):
        return self.record(*command, flags=(*MALLOC, *flags), **options)

    def assert_weights(self, recording, metric, expected, *query):
        found = by_leaf(recording, metric, *query)
        self.assertEqual({name: found[name] for name in expected}, expected, metric)

    def assert_whole(self, recording):
        """Nothing was lost or cut, and each free met its block."""
        keys = ["lost", "truncated", "unknown_frees", "untraced_count"]
        self.assertEqual({key: recording.info[key] for key in keys}, dict.fromkeys(keys, 0))
        self.assertTrue(recording.info["complete"])
