"""Advice on addresses that come from memory."""

import unittest

from advice import AdviceCase
from harness import TestCase
from toolchain import build, require

RULES = ("pointer-chasing", "indirect-access", "contended-atomic")


def only(rule, function):
    return [(other, function) for other in RULES if other != rule]


class Scattered(AdviceCase):
    def test_lists_indices_and_pointers(self):
        speaks = [
            ("pointer-chasing", "walk_list"),
            ("indirect-access", "gather_far"),
            ("indirect-access", "visit_objects"),
        ]
        silent = only(None, "walk_array") + only(None, "gather_near")
        silent += [pair for spoken in speaks for pair in only(*spoken)]
        for program in self.each_build("scattered.c"):
            rows = self.advice(program, "memory")
            self.assert_rules(rows, speaks, silent)
            said = [row for row in rows if (row["rule"], row["function"]) in speaks]
            self.assertEqual(len(said), len(speaks), "one piece for each cause")
            fixes = {row["function"]: row["fix"] for row in said}
            self.assertIn("sort the indices", fixes["gather_far"], self.built)
            self.assertIn("by value", fixes["visit_objects"], self.built)


class Simulated(TestCase):
    records = False

    def test_simulated_misses_are_evidence(self):
        require("valgrind")
        program = build("scattered.c", "-O2", compiler="gcc")
        rows = self.record(program, "memory", 64, flags=["--simulate"]).rows("advice")
        said = {row["function"]: row for row in rows if row["rule"] == "indirect-access"}
        self.assertIn("simulated cache misses", said["gather_far"]["evidence"])
        self.assertNotIn("gather_near", said)


if __name__ == "__main__":
    unittest.main()
