"""Presses Tab in real shells. It runs alone, also in a root of tests/install:

    python3 shells.py SHELL PREFIX LINE...      prints what each line has become
"""

import os
import pty
import re
import select
import sys
import tempfile
from pathlib import Path

TIMEOUT_S = 60

# What is typed, and what Tab makes of it.
CASES = {
    "dogfish ann": "dogfish annotate",
    "dogfish report --collapse-r": "dogfish report --collapse-recursion",
    "dogfish report --view lifet": "dogfish report --view lifetimes",
    "dogfish report --view=lifet": "dogfish report --view=lifetimes",
    "dogfish report --type fault,sys": "dogfish report --type fault,syscall",
    "dogfish report ru": "dogfish report run.dogfish",
    "dogfish report a": "dogfish report a\\ b.dogfish",
    "dogfish report --debug-dir=de": "dogfish report --debug-dir=debug",
    "dogfish --preset mal": "dogfish --preset malloc",
    "dogfish -a --uid nobo": "dogfish -a --uid nobody",
    "dogfish record --output=ru": "dogfish record --output=run.dogfish",
    "dogfish -- sha256s": "dogfish -- sha256sum",
    "dogfish record --engine=perf -- dogfish ann": "dogfish record --engine=perf -- dogfish annotate",
}

# How each starts, and what it is told first. Ctrl-T then prints the line, and empties it.
SHELLS = {
    "bash": (
        ["bash", "--norc"],
        ". /usr/share/bash-completion/bash_completion; "
        """show() { printf '<%s>\\n' "<$READLINE_LINE>"; READLINE_LINE=; }; bind -x '"\\C-t": show'""",
    ),
    "zsh": (
        ["zsh", "-f"],
        "fpath+=($SHARE/zsh/site-functions); autoload compinit; compinit -u; "
        """show() { printf '<%s>\\n' "<$BUFFER>"; BUFFER=; }; zle -N show; bindkey -e; bindkey '^T' show""",
    ),
    "fish": (
        ["fish"],
        """function show; printf '<<%s\\x3e>\\n' (commandline); commandline ''; end; bind \\ct show""",
    ),
}


def read_until(terminal: int, pattern: bytes) -> re.Match:
    seen = b""
    while not (match := re.search(pattern, seen)):
        if not select.select([terminal], [], [], TIMEOUT_S)[0]:
            sys.exit(f"the shell stopped after {seen!r}")
        seen += os.read(terminal, 4096)
    return match


def main(shell: str, prefix: str, *lines: str) -> None:
    command, setup = SHELLS[shell]
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home, "work")
        (folder / "debug").mkdir(parents=True)
        (folder / "run.dogfish").touch()
        (folder / "a b.dogfish").touch()
        # Fish would start to read all manual pages.
        Path(home, ".local/share/fish/generated_completions").mkdir(parents=True)
        pid, terminal = pty.fork()
        if pid == 0:
            os.chdir(folder)
            places = {"PATH": f"{prefix}/bin:/usr/bin", "SHARE": f"{prefix}/share"}
            places["XDG_DATA_DIRS"] = f"{prefix}/share:/usr/share"
            os.execvpe(command[0], command, os.environ | places | {"HOME": home, "TERM": "xterm"})
        # Keys that come before the prompt would be taken by the terminal, not by the shell.
        os.write(terminal, f"{setup}; printf 'set %s\\n' up\n".encode())
        read_until(terminal, rb"(?s)set up.*\x1b\[\?2004h")
        for line in lines:
            os.write(terminal, f"{line}\t\x14".encode())
            print(read_until(terminal, rb"<<(dogfish.*)>>")[1].decode().rstrip(" /"))
        os.write(terminal, b"exit\n")
        os.close(terminal)
        os.waitpid(pid, 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
