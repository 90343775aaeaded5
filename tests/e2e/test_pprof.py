"""pprof files that need their binaries, and a public one."""

import unittest
from pathlib import Path

from harness import Recording, TestCase
from protobuf import message
from toolchain import build, build_id, new_folder, symbols

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus" / "pprof"
LOADED_AT = 0x7F00_0000_0000


class Pprof(TestCase):
    records = False

    def write_nameless(self, path: object, identity: str) -> Recording:
        """Five samples of main;leaf in chain.c, as addresses in a mapping of that file."""
        address = symbols(build("chain.c"))
        strings = ["", "samples", "count", str(path), identity]
        mapping = message((1, 1), (2, LOADED_AT + 0x1000), (3, LOADED_AT + 0x9000), (4, 0x1000), (5, 3), (6, 4))
        locations = [
            message((1, number), (2, 1), (3, LOADED_AT + address[name] + 1))
            for number, name in enumerate(["leaf", "main"], 1)
        ]
        self.output.write_bytes(
            message(
                (1, message((1, 1), (2, 2))),
                (2, message((1, b"\1\2"), (2, 5))),
                (3, mapping),
                *[(4, location) for location in locations],
                *[(6, text.encode()) for text in strings],
            )
        )
        return Recording(self, self.output)

    def folded(self, recording: Recording, *options: object) -> str:
        return recording.read("export", "--format", "folded", *options)

    def test_addresses_are_named_from_the_same_build_only(self) -> None:
        program = build("chain.c")
        recording = self.write_nameless(program, build_id(program))
        self.assertEqual(self.folded(recording), "main;leaf 5\n")
        self.assertIn("leaf at 0x", recording.read("annotate", "leaf"))

        recording = self.write_nameless(program, "00" * 20)
        self.assertEqual(self.folded(recording), "[chain];[chain] 5\n")
        self.assertIn("--debug-dir", recording.notices["no-names"])
        refusal = self.dogfish("info", recording.path, "--binary", program, status=1).stderr
        self.assertIn("is not the build", refusal)

    def test_a_binary_may_have_moved_or_have_no_build_id(self) -> None:
        program = build("chain.c")
        recording = self.write_nameless(new_folder() / "chain", build_id(program))
        self.assertEqual(self.folded(recording, "--debug-dir", program.parent), "main;leaf 5\n")

        recording = self.write_nameless(program, "")
        self.assertIn("--binary", recording.notices["no-names"])
        result = self.dogfish("export", recording.path, "--format", "folded", "--binary", program)
        self.assertEqual(result.stdout, "main;leaf 5\n")
        self.assertIn("no build id", result.stderr)

    @unittest.skipUnless(CORPUS.is_dir(), "there is no corpus of pprof files")
    def test_a_public_go_profile(self) -> None:
        row = Recording(self, CORPUS / "sample.cpu").row("heavy", "runtime.mapiternext")
        self.assertEqual((row["self"], row["total"]), (1_280_000_000, 1_370_000_000))


if __name__ == "__main__":
    unittest.main()
