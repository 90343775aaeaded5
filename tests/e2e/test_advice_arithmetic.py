"""Advice on divisions, conversions, math calls, branches and unoptimised builds."""

import unittest

from advice import AdviceCase
from harness import TestCase
from toolchain import FRAME_POINTERS, build, line_of, require

SOURCE = "arithmetic.c"
RULES = {
    "fp-division",
    "int-division",
    "precision-mix",
    "math-call-in-loop",
    "unpredictable-branch",
    "unoptimised-build",
}

# For each group of kernels, all that these rules may say: the rule, and words of the right fix.
EXPECTED = {
    "divide_...": {
        "divide_by_same": ("fp-division", "does not change in the loop"),
        "divide_thrice": ("fp-division", "divided by the same number"),
        "divide_twice": ("fp-division", "a / (b * c)"),
    },
    "compare_...": {"compare_root": ("fp-division", "Compare the squares")},
    "take_...": {
        "take_remainder": ("int-division", "x & (n - 1)"),
        "take_counter_remainder": ("int-division", "Count instead"),
    },
    "mix_...": {"mix_precisions": ("precision-mix", "0.5f")},
    "call_...": {
        "call_with_same": ("math-call-in-loop", "before the loop"),
        "call_power": ("math-call-in-loop", "x * x * x"),
        "call_in_double": ("math-call-in-loop", "Call sinf"),
        "call_with_byte": ("math-call-in-loop", "256 possible results"),
        "call_again": ("math-call-in-loop", "each round of the outer loop"),
        "call_for_modulo": ("math-call-in-loop", "trunc(x / y)"),
        "call_with_steps": ("math-call-in-loop", "rotation"),
    },
}
LINES = {
    "divide_by_same": "same",
    "compare_root": "root",
    "take_remainder": "remainder",
    "mix_precisions": "mix",
    "call_with_same": "invariant call",
    "call_power": "power",
}


def ours(rows):
    return [row for row in rows if row["rule"] in RULES]


class Arithmetic(AdviceCase):
    def check_group(self, rows, expected):
        for row in rows:
            if row["function"] == "divide_by_fetched":
                self.assertNotIn("invariant", row["message"], self.built)
        rows = [row for row in rows if row["function"] != "divide_by_fetched"]
        self.assertEqual(
            sorted((row["function"], row["rule"]) for row in rows),
            sorted((function, rule) for function, (rule, _) in expected.items()),
            self.built,
        )
        for row in rows:
            self.assertIn(expected[row["function"]][1], row["message"], self.built)
            if row["function"] in LINES:
                self.assertEqual(row["line"], line_of(SOURCE, LINES[row["function"]]), self.built)

    def test_each_kernel_gets_its_fix_and_twins_and_a_pointer_chase_get_none(self):
        for program in self.each_build(SOURCE, "-lm"):
            recording = self.record(program, 15000, flags=("-F", 8000))
            for group, expected in EXPECTED.items():
                self.check_group(ours(recording.rows("advice", "--focus", group)), expected)

    def test_an_unoptimised_build_gets_one_piece_and_no_other_on_its_code(self):
        for compiler, *flags in (
            ("gcc", *FRAME_POINTERS),
            ("gcc", "-g0"),
            ("clang", *FRAME_POINTERS, "-s"),
        ):
            program = build(SOURCE, "-O0", *flags, "-lm", compiler=compiler)
            rows = ours(self.advice(program, 5000))
            self.assertEqual([row["rule"] for row in rows], ["unoptimised-build"], flags)
            self.assertTrue(rows[0]["finding"].startswith("arithmetic was likely built"), rows)

    def test_frame_pointers_and_a_small_size_are_not_taken_for_that(self):
        rows = self.advice(build(SOURCE, "-Os", *FRAME_POINTERS, "-lm"), 5000)
        self.assertNotIn("unoptimised-build", [row["rule"] for row in rows])


class Simulated(AdviceCase):
    def start_recorder(self, *arguments, **options):
        return TestCase.start_recorder(self, "--simulate", *arguments, **options)

    def test_a_simulation_gets_advice_on_branches_and_on_machine_code(self):
        require("valgrind")
        for program in self.each_build("branches.c"):
            rows = ours(self.record(program).rows("advice"))
            said = {row["rule"]: row for row in rows}
            self.assertEqual(
                sorted((row["rule"], row["function"]) for row in rows),
                [("int-division", "divide"), ("unpredictable-branch", "pick_shuffled")],
                self.built,
            )
            self.assertEqual(said["unpredictable-branch"]["line"], line_of("branches.c", "branch"))
            self.assertIn("Do without it", said["unpredictable-branch"]["fix"], self.built)
            for row in rows:
                self.assertEqual(row["basis"], "simulated-time")
                self.assertIn("simulated", row["finding"])


if __name__ == "__main__":
    unittest.main()
