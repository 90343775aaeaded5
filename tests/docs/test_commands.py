"""Every command of the README and docs/ runs as written. Each page is a test.

Commands that cannot run here are skipped with the reason; e2e/test_docs.py parses their options.
"""

import unittest
from collections.abc import Callable

import rehearsal
from manual import Page, pages

RECORD = "dogfish record -o $FILE -- ./solver"

# The recording that a page reads before it has made one.
FIRST_RECORDING = "dogfish record -- ./solver"

MISTAKEN_PRESET = r"[sampling]\nfreqency = 100\n\n[formulas]\ncpi = cycels / instructions\n"


class Commands(rehearsal.Rehearsal):
    props = {
        r"(run|old|new|v\d|\d+k|client|server)\.dogfish": RECORD,
        r"run(4|8|16)": "mpirun -n ${FILE#run} dogfish record -o $FILE -- ./solver",
        r"perf\.data": "perf record -N -e cpu-clock -g ./solver",
        r"stacks\.folded\.gz": "dogfish export --format folded | gzip >$FILE",
        r"cpu\.pb\.gz": "dogfish export --format pprof -o $FILE",
        r"heap\.pb\.gz": "mkdir go && (cd go && go run $PROGRAMS/go_profiles.go) && cp go/heap* $FILE",
        r"solver\.c": "cp examples/galaxy.c $FILE",
        r"(old|new)/gmon\.out": "mkdir -p ${FILE%/*} && (cd ${FILE%/*} && gcc -O2 -g -pg ../examples/galaxy.c -o solver -lm && ./solver)",
        r"team\.ini": r"printf '[sampling]\nfrequency = 500\n' >$FILE",
        r"draft\.ini": f"printf '{MISTAKEN_PRESET}' >$FILE",
        r"make": r"printf 'all:\n\t./solver\n' >Makefile",
        r"app\.py": "echo 'sum(range(1000000))' >$FILE",
        r"app\.js": "echo 'fs = require(`fs`); fs.rmSync(`/tmp/perf-${process.pid}.map`, {force: true})' >$FILE",
        r"app\.jar": "echo 'class A { public static void main(String[] a) {} }' >A.java && javac A.java && jar cfe $FILE A A.class",
    }


def page_test(page: Page) -> Callable[[Commands], None]:
    def test(self: Commands) -> None:
        self.provide("solver")
        self.must(FIRST_RECORDING)
        self.rehearse(page)

    return test


for each in pages():
    if each.commands:
        setattr(Commands, f"test_{each.name.removesuffix('.md').replace('/', '_')}", page_test(each))

if __name__ == "__main__":
    unittest.main()
