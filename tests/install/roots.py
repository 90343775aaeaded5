"""Minimal Debian 12 systems in folders, made by debootstrap. Each is made when it is first needed.

They are removed at the end, unless $DOGFISH_TEST_ROOTS names a folder to keep and reuse them in.
"""

import functools
import os
import shutil
import subprocess
from pathlib import Path

from toolchain import new_folder, require, tool

RELEASE = "bookworm"
CHECKOUT = Path(__file__).resolve().parents[2]
ENTER = Path(__file__).resolve().with_name("enter")
CLONE = "/home/dogfish"

# What lets a root reach the mirrors as this machine does.
NETWORK = ["etc/hosts", "etc/resolv.conf", "usr/local/share/ca-certificates"]


@functools.cache
def folder():
    kept = os.environ.get("DOGFISH_TEST_ROOTS")
    path = Path(kept).resolve() if kept else new_folder()
    path.mkdir(parents=True, exist_ok=True)
    return path


def mirror():
    """The one that this machine's apt uses, if it has one for the release."""
    wanted = ["Origin: Debian", f"Codename: {RELEASE}"]
    return tool("apt-get", "indextargets", "--format", "$(REPO_URI)", *wanted).split()[:1]


class Root:
    def __init__(self, name):
        self.path = folder() / name

    def outside(self, path):
        return self.path / Path(path).relative_to("/")

    def run(self, *command):
        """Runs a command that has to succeed, and returns all that it printed."""
        words = [ENTER, self.path, *command]
        result = subprocess.run(
            words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        )
        if result.returncode != 0:
            raise AssertionError(f"{' '.join(map(str, words))} failed:\n{result.stdout[-20000:]}")
        return result.stdout

    def install(self, *packages):
        apt = ["apt-get", "install", "--yes", "--quiet=2", "--no-install-recommends"]
        self.run("env", "DEBIAN_FRONTEND=noninteractive", *apt, *packages)


@functools.cache
def base():
    root = Root("base")
    if not root.path.exists():
        draft = Root("draft")
        shutil.rmtree(draft.path, ignore_errors=True)
        namespaces = ["--mount", "--pid", "--fork", "--kill-child"]
        tool("unshare", *namespaces, require("debootstrap"), "--variant=minbase", RELEASE, draft.path, *mirror())
        present = [name for name in NETWORK if Path("/", name).exists()]
        tool("cp", "--recursive", "--dereference", "--remove-destination", "--parents", *present, draft.path, cwd="/")
        draft.outside("/etc/dpkg/dpkg.cfg.d/unsafe-io").write_text("force-unsafe-io\n")
        draft.run("apt-get", "update", "--quiet=2")
        draft.path.rename(root.path)
    return root


def fresh(name):
    root = Root(name)
    shutil.rmtree(root.path, ignore_errors=True)
    tool("cp", "--archive", base().path, root.path)
    return root


@functools.cache
def with_clone():
    """Has git, and in CLONE the checkout's last commit, from a local URL."""
    root = Root("source")
    if not root.path.exists():
        fresh("source").install("git", "ca-certificates")
    origin = "/srv/dogfish.git"
    tool("git", "init", "--quiet", "--bare", root.outside(origin))
    tool("git", "push", "--quiet", "--force", root.outside(origin), "HEAD:refs/heads/tested", cwd=CHECKOUT)
    if not root.outside(CLONE).exists():
        root.run("git", "clone", "--branch", "tested", f"file://{origin}", CLONE)
    root.run("git", "-C", CLONE, "fetch", "origin", "tested")
    root.run("git", "-C", CLONE, "reset", "--hard", "FETCH_HEAD")
    return root
