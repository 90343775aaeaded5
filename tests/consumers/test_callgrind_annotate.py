"""callgrind_annotate gets dogfish's own numbers from an export."""

import re
from collections import Counter
from pathlib import Path

from harness import Recording, TestCase
from toolchain import build, require


class CallgrindAnnotate(TestCase):
    def annotate(self, recording: Recording, *options: str) -> str:
        path: Path = self.folder / "callgrind.out"
        recording.read("export", "--format", "callgrind", "-o", path)
        command = [require("callgrind_annotate"), "--threshold=100", "--show-percs=no", *options]
        result = self.finish(self.start(*command, path))
        self.assertNotIn("WARNING: ", result.stderr)
        return result.stdout

    def costs(self, recording: Recording, *options: str) -> list[tuple[str, int]]:
        text = self.annotate(recording, "--auto=no", *options).split("file:function")[1]
        found = re.findall(r"^ *([\d,]+|\.)  [^:\n]*:(.*?)(?: \[\S+\]| \[\[no code\]\])?$", text, re.MULTILINE)
        return [(name, int(cost.replace(",", "").replace(".", "0"))) for cost, name in found]

    def test_self_costs_and_totals_of_a_recursive_program(self) -> None:
        work = "import json; [json.loads(json.dumps([[list(range(9999))]])) for _ in range(200)]"
        recording = self.record(require("python3"), "-c", work)
        rows = recording.rows("heavy", "--limit", "0")
        # It has a row for each file that a function has code in.
        own: Counter[str] = Counter()
        for name, cost in self.costs(recording):
            own[name] += cost
        ours: Counter[str] = Counter()
        for row in rows:
            ours[row["name"]] += row["self"]
        self.assertEqual(+own, +ours)
        totals = set(self.costs(recording, "--inclusive=yes"))
        names = Counter(row["name"] for row in rows)
        expected = {(row["name"], row["total"]) for row in rows if names[row["name"]] == 1}
        self.assertGreater(len(expected), 50)
        self.assertEqual(expected - totals, set())

    def test_source_lines_and_real_call_counts(self) -> None:
        flags = ["--preset", "calls", "--callers"]
        recording = self.record(build("call_graph.c"), 5_000_000, flags=flags)
        text = self.annotate(recording)
        self.assertIn("Recursion: ", text)
        self.assertRegex(text, r"shared\(\); // line: often\n *[1-9]\d* +=> \S+:shared \(30x\)")
        callers = self.annotate(recording, "--tree=caller", "--auto=no")
        self.assertRegex(callers, r"\n *0  < \S+:descend \(40x\)")
        source = text.split("FRAME void shared(void)")[1].split("FRAME void often")[0]
        own = sum(map(int, re.findall(r"^ *(\d+) +(?!=>)\S", source, re.MULTILINE)))
        self.assertEqual(own, recording.row("heavy", "shared")["self"])
