"""Dogfish as a newcomer gets it, on a fresh Debian 12: the README's commands, and each way to install."""

import contextlib
import functools
import json
import re
import shutil
import tempfile
import unittest
from pathlib import Path

import harness
import roots
from installed import PRESET_VIEWS, Installed
from roots import CLONE
from toolchain import tool

TOOLS = "bash-completion cmake fish gcc libc6-dev make man-db pkgconf python3 zsh".split()


@functools.cache
def demo():
    return roots.with_clone().run(f"{CLONE}/scripts/demo")


@functools.cache
def packages():
    demo()
    root = roots.with_clone()
    root.run("env", "DOGFISH_BUILD=build", f"{CLONE}/scripts/package")
    return root.outside(f"{CLONE}/build/packages")


@contextlib.contextmanager
def without_clone(root):
    """Takes the sources and the build out of the root."""
    aside = root.outside(CLONE).rename(roots.folder() / "clone")
    try:
        yield
    finally:
        aside.rename(root.outside(CLONE))


@harness.needs_root
class Readme(unittest.TestCase):
    def test_demo(self):
        self.assertRegex(demo(), r"(?s) samples, .* attract +galaxy\.c:\d+.*Advice")

    def test_whole_suite(self):
        output = roots.with_clone().run(f"{CLONE}/scripts/test")
        self.assertIn("100% tests passed", output)
        print(output[output.index("100% tests passed") :])


@harness.needs_root
class Routes(Installed):
    root: roots.Root
    user = "root"

    def start(self, *command, **options):
        inside = Path("/", self.folder.relative_to(self.root.path))
        become = ["setpriv", "--reuid", self.user, "--regid", "nogroup", "--clear-groups"]
        place = ["env", "--chdir", inside, f"HOME={inside}"]
        return super().start(roots.ENTER, self.root.path, *become, *place, *command, **options)

    def become(self, user):
        self.user = user
        self.folder = Path(tempfile.mkdtemp(dir=self.root.outside("/tmp")))
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.chown(self.folder, user)

    def check_all(self, root, prefix):
        """First with nothing but what dogfish needs, and then with the tools that use its other files."""
        self.root, self.prefix = root, Path(prefix)
        for user in ("root", "nobody"):
            self.become(user)
            presets = [row["name"] for row in json.loads(self.dogfish("presets", "--format", "json").stdout)["rows"]]
            self.assertEqual(presets, list(PRESET_VIEWS))
            for preset in presets:
                with self.subTest(preset, user=user):
                    if preset == "counters" and user != "root" and harness.PARANOID > 2:
                        self.skipTest(f"perf events are refused at perf_event_paranoid={harness.PARANOID}")
                    self.check_preset(preset)
            with self.subTest("viewer", user=user):
                self.check_viewer("time.dogfish")
            with self.subTest("helpers", user=user):
                self.check_helpers_are_found()

        root.install(*TOOLS)
        with self.subTest("header"):
            self.check_consumers()
        with self.subTest("manual"):
            path = f"PATH={self.prefix}/bin:/usr/bin"
            self.assertIn("--preset", self.output_of("env", path, "man", "dogfish", "record"))
        for shell in ("bash", "zsh", "fish"):
            with self.subTest(shell):
                self.check_shell(shell)

    def check_licences(self):
        folder = self.root.outside(self.prefix / "share/doc/dogfish/licences")
        sources = [line.split("=")[0] for line in (folder / "debian-sources.txt").read_text().split()]
        self.assertLessEqual({"glibc", "elfutils", "libiberty"}, set(sources))
        for name in [*sources, "preact", "LGPL-2.1", "LGPL-3"]:
            self.assertIn("copyright", (folder / f"{name}.txt").read_text().lower())

    def test_deb(self):
        root = roots.fresh("deb")
        (package,) = packages().glob("*.deb")
        shutil.copy(package, root.outside("/tmp"))
        root.install(f"/tmp/{package.name}")
        self.check_all(root, "/usr")
        self.check_licences()
        root.run("dpkg", "--purge", "dogfish")
        self.assertEqual(root.run("find", "/usr", "/etc", "-iname", "*dogfish*"), "")

    def test_tarball(self):
        root = roots.fresh("tarball")
        guide = (roots.CHECKOUT / "docs/install.md").read_text().replace("\\\n", "")
        root.install(*re.search(r"apt install (lib.*)", guide)[1].split())
        (package,) = packages().glob("*-linux-*.tar.gz")
        root.outside("/opt/any").mkdir()
        tool("tar", "--extract", "--strip-components=1", "--file", package, "--directory", root.outside("/opt/any"))
        self.check_all(root, "/opt/any")
        self.check_licences()

    def test_clone(self):
        demo()
        root = roots.with_clone()
        root.run("cmake", "--install", f"{CLONE}/build")
        self.addCleanup(root.run, "xargs", "--arg-file", f"{CLONE}/build/install_manifest.txt", "rm")
        with without_clone(root):
            self.check_all(root, "/usr/local")
