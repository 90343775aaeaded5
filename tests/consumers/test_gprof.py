"""dogfish and gprof agree on the gmon.out of each kind of build."""

from test_gmon import GmonCase, profiled
from toolchain import require_flags

BUILDS = [
    ("gcc", "-O0"),
    ("gcc", "-no-pie"),
    ("gcc", "-static"),
    ("gcc", "-m32"),
    ("gcc", "-mfentry", "-fno-pie", "-no-pie"),
    ("gcc", "-g0"),
    ("gcc", "-fuse-ld=gold"),
    ("clang", "-O0"),
    ("clang", "-pie"),
    ("clang", "-no-pie"),
    ("clang", "-fuse-ld=lld"),
]


class Gprof(GmonCase):
    def test_each_build(self) -> None:
        for compiler, *flags in BUILDS:
            with self.subTest(compiler=compiler, flags=flags):
                require_flags("-pg", *flags, compiler=compiler)
                program, gmon = profiled(*flags, compiler=compiler, rounds=10_000_000)
                self.assert_like_gprof(program, gmon)
                notices = self.report(gmon, "--binary", program)["notices"]
                self.assertEqual([n for n in notices if n["id"].startswith("binary")], [])
