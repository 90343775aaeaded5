"""Builds the programs of tests/programs, and inspects and reworks ELF files with binutils."""

import atexit
import contextlib
import functools
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"

# What users profile: optimised and without frame pointers. A test's own flags come later and win.
C_FLAGS = "-D_GNU_SOURCE -O2 -g -fomit-frame-pointer -pthread -Wall -Wextra -Werror".split()
NO_UNWIND_TABLES = ("-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
FRAME_POINTERS = ("-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer")

_SCRATCH = Path(tempfile.mkdtemp(prefix="dogfish-test-"))
_SCRATCH.chmod(0o755)
atexit.register(shutil.rmtree, _SCRATCH, ignore_errors=True)
# What the test files of one run share.
_SHELF = os.environ.get("DOGFISH_TEST_PROGRAMS")


def new_folder():
    """An empty folder that every user can read, removed when the run ends."""
    folder = Path(tempfile.mkdtemp(dir=_SCRATCH))
    folder.chmod(0o755)
    return folder


def require(name):
    """The path of a program; skips the test if it is not installed."""
    path = shutil.which(name)
    if not path:
        raise unittest.SkipTest(f"{name} is not installed")
    return path


def tool(name, *arguments, cwd=None):
    """Runs a program that has to succeed, and returns its output."""
    command = [require(name), *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed:\n{result.stderr}")
    return result.stdout


def _compile(output, *command):
    """Runs a compiler, unless another test file has left its result in $DOGFISH_TEST_PROGRAMS."""
    words = repr([output.name, *map(str, command)])
    # What a test has written may differ under the same name.
    is_shared = _SHELF and str(_SCRATCH) not in words
    kept = Path(_SHELF, hashlib.sha256(words.encode()).hexdigest()) if is_shared else None
    if kept and kept.exists():
        shutil.copy(kept, output)
        return
    tool(*command, "-o", output, cwd=output.parent)
    if kept and list(output.parent.iterdir()) == [output]:
        os.rename(shutil.copy(output, kept.with_suffix(f".{os.getpid()}")), kept)


def require_flags(*flags, compiler="gcc"):
    """Skips the test if flags need a part of the toolchain that is missing."""
    try:
        _compile(new_folder() / "probe", compiler, *flags, "-x", "c", PROGRAMS / "probe.c")
    except RuntimeError:
        raise unittest.SkipTest(f"{compiler} cannot build with {' '.join(flags)}") from None


@functools.cache
def build(source, *flags, compiler="gcc", name=None):
    """Compiles a program once per run. Tests share the result, so copy it before changing it."""
    output = new_folder() / (name or Path(source).stem)
    defaults = ["-O", "-g"] if compiler == "rustc" else C_FLAGS
    _compile(output, compiler, *defaults, PROGRAMS / source, *flags)
    output.chmod(0o755)
    return output


def build_brief(source, *flags, **options):
    """A build that spins for two fifths of the usual time, for a test case that is `Brief`."""
    return build(source, "-DDEFAULT_SPIN_US=100000", *flags, **options)


def build_plugin(leaf, *flags):
    """plugin.c as libLEAF.so, with its inner function named `leaf`."""
    return build("plugin.c", "-shared", "-fPIC", f"-Dleaf={leaf}", *flags, name=f"lib{leaf}.so")


def line_of(source, marker):
    """The number of the line that ends in `// line: MARKER`."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = (n for n, text in enumerate(lines, 1) if text.endswith(f"// line: {marker}"))
    return number


def sections(path):
    return set(re.findall(r"\] (\.\S+)", tool("readelf", "--sections", "--wide", path)))


def symbols(path):
    """The address of each function, by its name in the symbol table."""
    found = re.findall(r"^([0-9a-f]+) [tT] (\S+)$", tool("nm", path), re.MULTILINE)
    return {name: int(address, 16) for address, name in found}


def build_id(path):
    return re.search(r"Build ID: (\w+)", tool("readelf", "--notes", path))[1]


@functools.cache
def expanded_libc_debug():
    """A folder for --debug-dir that saves each recording the inflating of libc's debug file.

    None where there is no such file, or no $DOGFISH_TEST_PROGRAMS to keep the copy in.
    """
    if not _SHELF:
        return None
    folder = Path(_SHELF, "debug")
    if not folder.exists():
        identifier = build_id(tool("gcc", "-print-file-name=libc.so.6").strip())
        name = Path(".build-id", identifier[:2], f"{identifier[2:]}.debug")
        packed = "/usr/lib/debug" / name
        if not packed.exists():
            return None
        draft = Path(tempfile.mkdtemp(dir=_SHELF))
        (draft / name).parent.mkdir(parents=True)
        tool("objcopy", "--decompress-debug-sections", packed, draft / name)
        with contextlib.suppress(OSError):  # Another test file was quicker.
            draft.rename(folder)
    return folder


def split_debug(program, folder):
    """Copies a program as distributions ship it. Returns the stripped copy and its debug file."""
    stripped = folder / program.name
    debug = new_folder() / f"{program.name}.debug"
    tool("objcopy", "--only-keep-debug", program, debug)
    tool("objcopy", "--strip-all", program, stripped)
    return stripped, debug


def stripped_chain(program, chain):
    """What a chain of functions is called once `program` has lost its symbols."""
    address = symbols(program)
    return ";".join(f"{program.name}+{address[name]:#x}" for name in chain.split(";"))
