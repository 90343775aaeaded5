"""Types the commands of a page into one shell, as a reader would, in a scratch folder.

The shell has network and PID namespaces of its own. So nothing reaches another machine, `pgrep`
and `dogfish ctl` find only what the page started, and all of that ends with the test.
"""

import os
import re
import select
import shlex
import shutil
import signal
from pathlib import Path

import harness
from harness import wait_until
from hosts import SYSTEM_PATH, program
from jobs import OPEN_MPI
from manual import ROOT, Command, Page
from toolchain import PROGRAMS, build, new_folder

# `dogfish compare` takes up to a minute by itself.
TIMEOUT_S = 5 * harness.TIMEOUT_S

# The only programs that a command may start with. Nothing else is ever run.
RUNNABLE = re.compile(r"(build/)?dogfish|\./solver|callgrind_annotate|curl|gcc|go|mkdir|mpirun|perf|url=.*")
# What commands need beside dogfish, where it is among their words.
TOOLS = ("callgrind_annotate", "curl", "gcc", "go", "java", "make", "mpirun", "node", "perf", "python3", "unshare")

# Commands of which only dogfish's options are parsed, and why.
NOT_RUN = {
    r"--host |^ssh ": "it would contact a host",
    r"^dogfish hosts": "it would ask the network",
    r"^(srun|sbatch) ": "it needs a Slurm cluster",
    r"^(sudo )?(docker|podman) ": "it needs a container engine",
    r"\b(sysctl|apt|dpkg|tar|cmake) |^sudo cp ": "it builds, installs or changes the machine",
    r"^(sudo )?(scripts|bench|\.ci)/": "it builds, tests or measures dogfish itself",
    r"\$GITHUB_": "it is a step of a CI workflow",
}
NEEDS_PMU = re.compile(r"^dogfish (-e cycles|annotate relax --metric cache-misses)")


def why_not_run(command: Command) -> str | None:
    return next((reason for pattern, reason in NOT_RUN.items() if re.search(pattern, command.text)), None)


def _has_pmu() -> bool:
    return any(Path("/sys/bus/event_source/devices").glob("cpu*"))


class Rehearsal(harness.TestCase):
    """`props` has the shell command that makes each file which the pages take for granted."""

    props: dict[str, str] = {}

    def setUp(self) -> None:
        super().setUp()
        if not harness.IS_ROOT:
            self.skipTest("needs root, for namespaces and for the commands under sudo")
        self.notes = new_folder()
        self.cgroup: Path | None = None
        (self.folder / "build").symlink_to(self.binary.parent)
        (self.folder / "examples").symlink_to(ROOT / "examples")
        (self.notes / "dogfish").symlink_to(self.binary)
        (self.folder / ".curlrc").write_text("fail\n")
        self.environment |= OPEN_MPI | {"PATH": f"{self.notes}:{SYSTEM_PATH}", "BROWSER": "true"}
        self.environment |= {"PROGRAMS": str(PROGRAMS)}
        prefix = harness.unshare("--net", "--pid", "--fork", "--mount-proc", "--kill-child")
        self.shell = self.start(*prefix, "bash", "-o", "pipefail")
        self.must(f"{program('ip', 'iproute2')} link set lo up")

    def type(self, text: str) -> tuple[int, str]:
        """The status, and all that it printed. What runs in the background goes on printing to `self.log`."""
        self.log = self.notes / f"{len(os.listdir(self.notes))}.log"
        print(f"{{ {text}\n}} </dev/null >{self.log} 2>&1; echo $?", file=self.shell.stdin, flush=True)
        if not select.select([self.shell.stdout], [], [], TIMEOUT_S)[0]:
            os.killpg(self.shell.pid, signal.SIGKILL)
            self.fail(f"{text} does not end:\n{self.log.read_text(errors='replace')}")
        return int(self.shell.stdout.readline()), self.log.read_text(errors="replace")

    def must(self, text: str) -> str:
        status, output = self.type(text)
        self.assertEqual(status, 0, f"{text}\n{output}")
        return output

    def provide(self, name: str) -> None:
        """A prop is dated back, so that it is never the newest recording."""
        if name in ("solver", "app", "server", "game", "old/solver", "new/solver"):
            (self.folder / name).parent.mkdir(exist_ok=True)
            if not (self.folder / name).exists():
                shutil.copy(build("stand_in.c", f"-I{ROOT / 'include'}", "-Wl,--no-as-needed", "-lm"), self.folder / name)
        for pattern, recipe in self.props.items():
            if re.fullmatch(pattern, name) and not (self.folder / name).exists():
                self.provide("solver")
                self.must(f"FILE={shlex.quote(name)}; {recipe} && touch -c -d yesterday $FILE")

    def start_running_program(self) -> None:
        """What `-p`, `pgrep app` and `-a` find: one process, alone in a cgroup."""
        if not self.cgroup:
            self.provide("app")
            self.cgroup = self.new_cgroup()
            self.addCleanup(self._empty_cgroup)
            self.must(f"STAND_IN_STAYS=1 ./app & running=$!; echo $running >{self.cgroup}/cgroup.procs")

    def _empty_cgroup(self) -> None:
        os.killpg(self.shell.pid, signal.SIGKILL)
        wait_until(lambda: "populated 0" in (self.cgroup / "cgroup.events").read_text(), "the cgroup to empty")

    def adapt(self, command: Command) -> str:
        """The command as it is typed here: with a pid that exists, and `-a` narrowed to that process."""
        text = re.sub(r"^sudo (-E )?", "", command.text)
        options = {word for call in command.dogfish_arguments for word in call}
        if options & {"-p", "-a", "--all"}:
            self.start_running_program()
        if options & {"-a", "--all"}:
            text = re.sub(r" --(cgroup|uid) \S+", "", text)
            text, count = re.subn(r" (-a|--all)(?= |$)", f" -a --cgroup {self.cgroup}", text)
            self.assertEqual(count, len(command.dogfish_arguments), "cannot narrow it")
        return text.replace("-p 1234", "-p $running")

    def check_runnable(self, command: Command) -> None:
        if reason := why_not_run(command):
            self.skipTest(reason)
        if command.place.startswith("docs/events.md") and NEEDS_PMU.search(command.text) and not _has_pmu():
            self.skipTest("it needs hardware counters")
        for words in command.stages:
            name = next(word for word in words if word not in ("sudo", "-E"))
            self.assertTrue(RUNNABLE.fullmatch(name), f"{name} is in neither RUNNABLE nor NOT_RUN")
            needed = [word for word in words if word in TOOLS] + ["valgrind"] * ("--simulate" in words)
            for tool in needed:
                if not shutil.which(tool, path=SYSTEM_PATH):
                    self.skipTest(f"{tool} is not installed")
            for example in (word for word in words if word.startswith("build/examples/")):
                if not (self.folder / example.split()[0]).exists():
                    self.skipTest(f"{example} was not built")

    def serve(self, text: str) -> str:
        """Starts the viewer and fetches its page. Unless the page left it running, it is then ended."""
        self.must(f"{text.removesuffix('&')} &")
        log = self.folder / found[1] if (found := re.search(r"> (\S+) &$", text)) else self.log
        has_ended = lambda: self.type("kill -0 $!")[0] != 0
        wait_until(lambda: "/\n" in (log.read_text() if log.exists() else "") or has_ended(), "the viewer")
        address = re.search(r"http://127\.0\.0\.1:\S+", log.read_text())
        self.assertTrue(address, log.read_text())
        self.must(f"python3 -c 'import sys, urllib.request as web; web.urlopen(sys.argv[1])' {address[0]}")
        return "" if text.endswith("&") else self.must("kill $! && wait $!")

    def perform(self, command: Command) -> str:
        self.check_runnable(command)
        for words in command.stages:
            for before, word in zip(["", *words], words):
                for name in word.split() if before != "-o" else ():
                    self.provide(name.removeprefix("./"))
        text = self.adapt(command)
        if text.startswith("dogfish view"):
            return self.serve(text)
        if text.endswith("&"):
            self.must(f"STAND_IN_STAYS=1 {text}")
            wait_until(lambda: self.type("grep -q @dogfish/$UID/$!'$' /proc/net/unix")[0] == 0, "the recorder")
            return ""
        status, output = self.type(text)
        if command.output.startswith("dogfish: "):  # The page shows an error.
            self.assertNotEqual(status, 0, output)
            self.assertEqual(output.splitlines()[0], command.output.splitlines()[0])
        else:
            self.assertIn(status, (0, 3) if "--fail-above" in text else (0,), output)
        return output

    def rehearse(self, page: Page) -> dict[str, str]:
        """Returns the output of each command that ran, by its text."""
        outputs: dict[str, str] = {}
        for command in page.commands:
            with self.subTest(f"{command.place}: {command.text}"):
                outputs[command.text] = self.perform(command)
        return outputs
