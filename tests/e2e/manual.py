"""Reads the README and docs/: their prose, their headings, and the commands in their fenced blocks.

Every line of a `sh` block is a command. In a `console` block those are the lines after `$ `, and
the rest is their output. In a `yaml` block they are the lines that start with `dogfish`.
"""

import dataclasses
import functools
import re
import shlex
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

_FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
_WORD = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\$\([^)]*\)|\\.|[^\s|&;<>])+|[|&;<>]+""")


@dataclasses.dataclass(frozen=True)
class Command:
    place: str  # as in docs/guide.md:12
    text: str  # without its comment
    output: str

    @property
    def stages(self) -> list[list[str]]:
        """The words of each simple command, without redirections."""
        stages: list[list[str]] = [[]]
        words = iter(_WORD.findall(self.text))
        for word in words:
            if word[0] in "<>":
                next(words)
            elif word[0] in "|&;":
                stages.append([])
            else:
                stages[-1].append(" ".join(shlex.split(word)))
        return [stage for stage in stages if stage]

    @property
    def dogfish_arguments(self) -> list[list[str]]:
        """Those of each call of dogfish, also under a launcher, up to the command that it runs."""
        calls = []
        for words in self.stages:
            if start := next((i + 1 for i, word in enumerate(words) if word in ("dogfish", "build/dogfish")), 0):
                end = words.index("--", start) if "--" in words[start:] else None
                calls.append(words[start:end])
        return calls


def _without_comment(line: str) -> str:
    comment = next((word for word in _WORD.finditer(line) if word[0].startswith("#")), None)
    return line[: comment.start() if comment else None].strip()


@dataclasses.dataclass(frozen=True)
class Page:
    name: str  # from the root of the project

    @property
    def path(self) -> Path:
        return ROOT / self.name

    @functools.cached_property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")

    @functools.cached_property
    def prose(self) -> str:
        return _FENCE.sub("", self.text)

    @property
    def languages(self) -> set[str]:
        return {block[2] for block in _FENCE.finditer(self.text)}

    @property
    def inline_code(self) -> list[str]:
        return [" ".join(code.split()).replace("\\|", "|") for code in re.findall(r"`([^`]+)`", self.prose)]

    @property
    def links(self) -> list[str]:
        return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", self.prose))

    @property
    def anchors(self) -> set[str]:
        """As GitHub makes them of the headings."""
        titles = re.findall(r"^#+ (.+)$", self.prose, re.M)
        return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}

    @functools.cached_property
    def commands(self) -> list[Command]:
        patterns = {
            "sh": r"^(?P<command>(?:.*\\\n)*.+)(?P<output>)",
            "console": r"^ *\$ (?P<command>(?:.*\\\n)*.+)\n(?P<output>(?:(?! *\$ ).*\n)*)",
            "yaml": r"^ *(?P<command>dogfish (?:.*\\\n)*.+)(?P<output>)",
        }
        commands = []
        for block in _FENCE.finditer(self.text):
            for found in re.finditer(patterns.get(block[2], "(?!)"), block[3], re.M):
                line = self.text.count("\n", 0, block.start(3) + found.start()) + 1
                if text := _without_comment(re.sub(r"\s*\\\n\s*", " ", found["command"])):
                    commands.append(Command(f"{self.name}:{line}", text, found["output"]))
        return commands


@functools.cache
def pages() -> list[Page]:
    paths = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
    return [Page(str(path.relative_to(ROOT))) for path in sorted(paths)]
