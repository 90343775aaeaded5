"""Shared by the tests of advice: builds a program as users would, and reads what dogfish says."""

from collections import defaultdict

from harness import Brief
from toolchain import build

BUILDS = [(compiler, level) for compiler in ("gcc", "clang") for level in ("-O2", "-O3")]


class AdviceCase(Brief):
    built = ""

    def advice(self, program, *arguments, flags=(), query=()):
        """Records a built program, and returns the rows of its advice."""
        rows = self.record(program, *arguments, flags=flags).rows("advice", *query)
        for row in rows:
            self.assertTrue(row["finding"] and row["fix"] and row["gain"], row)
            if row["likely"]:
                self.assertIn("likely", row["finding"].lower(), row)
        return rows

    def each_build(self, source, *flags):
        """Yields the program as each compiler and level builds it. Failures name the build."""
        for compiler, level in BUILDS:
            self.built = f"{compiler} {level}"
            yield build(source, level, *flags, compiler=compiler)

    def assert_rules(self, rows, speaks, silent):
        """Each of `speaks` and `silent` is pairs of a rule and a function."""
        said = defaultdict(list)
        for row in rows:
            said[row["rule"], row["function"]].append(row["message"])
        missing = [pair for pair in speaks if pair not in said]
        self.assertEqual(missing, [], f"{self.built} gives only {dict(said)}")
        self.assertEqual({pair: said[pair] for pair in silent if pair in said}, {}, self.built)
