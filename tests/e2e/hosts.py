"""A desk and some hosts with real sshd, joined by a network that exists only inside the test.

    network = Network(self)
    alpha = network.add_host("alpha", has_dogfish=False)
    self.finish(network.desk.start("ssh", "alpha", "hostname"))

Each machine has network, UTS and mount namespaces of its own, with its own /run, /dev/shm, users,
home folders and ssh files. All other files are shared, /tmp too. A host also has a PID namespace,
whose first process waits for the test's end of a pipe, so nothing outlives even a killed test.
"""

import functools
import json
import os
import pwd
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import IS_ROOT, TIMEOUT_S, dogfish_path, unshare, wait_until
from toolchain import new_folder

SUBNET = "192.0.2"  # reserved for examples, and never routed
USERS = ("root", "nobody")
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"

# $0 is the machine's folder, and $1 its name. The shell stays, to reap orphans.
BOOT = """set -e
for file in passwd shadow hosts nsswitch.conf ssh; do mount --bind "$0/etc/$file" "/etc/$file"; done
mount -t tmpfs -o mode=755 run /run
mount -t tmpfs shm /dev/shm
mkdir /run/sshd
hostname "$1"
ip link set lo up
echo up
read -r _"""

SSH_CONFIG = """Host *
    BatchMode yes
    StrictHostKeyChecking yes
    UpdateHostKeys no
    KexAlgorithms curve25519-sha256
"""

SSHD_CONFIG = """HostKey {keys}/host
AuthorizedKeysFile {keys}/user.pub
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
PidFile none
MaxStartups 100
SetEnv {environment}
"""


def program(name: str, package: str) -> str:
    path = shutil.which(name, path=SYSTEM_PATH)
    if not path:
        raise unittest.SkipTest(f"needs {name}, of the package {package}")
    return path


@functools.cache
def _keys() -> Path:
    folder = new_folder()
    for name in ("host", "user"):
        command = [program("ssh-keygen", "openssh-client"), "-q", "-t", "ed25519", "-N", "", "-C", name]
        subprocess.run([*command, "-f", folder / name], check=True)
    return folder


def _children(pid: int) -> list[int]:
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


class Machine:
    """Has a `name`, an `address`, a `folder`, and in that `bin`, which leads its PATH."""

    def __init__(self, test, network, name: str, number: int, namespaces: list[str], shell: str = "/bin/sh"):
        self._test = test
        self.name, self.address = name, f"{SUBNET}.{number}"
        self.folder = new_folder()
        self.bin = self.folder / "bin"
        self.bin.mkdir()
        self.environment = test.environment | {"HOME": str(self.home()), "PATH": f"{self.bin}:{SYSTEM_PATH}"}
        del self.environment["DBUS_SYSTEM_BUS_ADDRESS"]  # The usual one lies in its own /run.
        self._write_files(network.names, shell)

        prefix = unshare("--net", "--uts", "--mount", "--pid", "--fork", "--kill-child", *namespaces)
        self._keeper = self._start_as_root(*prefix, "sh", "-c", BOOT, self.folder, name)
        if self._keeper.stdout.readline() != "up\n":
            raise unittest.SkipTest(f"cannot make a test host: {self._keeper.stderr.read().strip()}")
        (self.pid,) = _children(self._keeper.pid)
        self._namespace = os.readlink(f"/proc/{self.pid}/ns/net")
        test.addCleanup(self._shut_down)
        self._enter = [program("nsenter", "util-linux"), f"--target={self.pid}", "--net", "--uts", "--mount"]

    def home(self, user: str = "root") -> Path:
        return self.folder / user

    def _write_files(self, names: Path, shell: str) -> None:
        etc = self.folder / "etc"
        (etc / "ssh").mkdir(parents=True)
        (etc / "hosts").symlink_to(names)
        (etc / "shadow").touch()
        (etc / "nsswitch.conf").write_text("passwd: files\ngroup: files\nshadow: files\nhosts: files\n")
        (etc / "ssh/ssh_config").write_text(SSH_CONFIG)
        (etc / "ssh/ssh_known_hosts").write_text(f"* {(_keys() / 'host.pub').read_text()}")
        with open(etc / "passwd", "w", encoding="utf-8") as file:
            for user in pwd.getpwall():
                place = f"{self.home(user.pw_name)}:{shell}" if user.pw_name in USERS else "/:/bin/false"
                print(f"{user.pw_name}:*:{user.pw_uid}:{user.pw_gid}::{place}", file=file)
        for user in map(pwd.getpwnam, USERS):
            folder = self.home(user.pw_name) / ".ssh"
            folder.mkdir(parents=True)
            for path in (folder.parent, folder, shutil.copy(_keys() / "user", folder / "id_ed25519")):
                os.chown(path, user.pw_uid, user.pw_gid)

    def _start_as_root(self, *command, **options):
        defaults = {"env": self.environment, "user": None, "group": None, "extra_groups": None}
        return self._test.start(*command, **defaults | options)

    def _shut_down(self) -> None:
        self._keeper.stdin.close()
        wait_until(lambda: not self.processes(), f"{self.name} to shut down")

    def prefix(self, user: str = "root", *namespaces: str) -> list[str]:
        """What runs a command here, in the test's folder. It must be started by root."""
        account = pwd.getpwnam(user)
        become = [f"--reuid={account.pw_uid}", f"--regid={account.pw_gid}", "--clear-groups"]
        return [
            *(*self._enter, *namespaces, f"--wdns={self._test.folder}"),
            *("setpriv", *become, "--pdeathsig=KILL"),
            *("env", f"HOME={self.home(user)}", f"PATH={self.environment['PATH']}"),
        ]

    def start(self, *command, user: str = "root", **options):
        """As the test's own `start`, so `test.finish` takes the result."""
        return self._start_as_root(*self.prefix(user), *command, **options)

    def run(self, *command, status: int | None = 0, **options):
        return self._test.finish(self.start(*command, **options), status)

    def start_daemon(self, *command) -> Path:
        """It and all its children end with the machine. Returns the file that gets its output."""
        log = self.folder / f"{Path(command[0]).name}.log"
        with open(log, "ab") as file:
            detach = ("setsid", "--fork", *command)
            self._start_as_root(*self.prefix("root", "--pid"), *detach, stdout=file, stderr=file).wait(TIMEOUT_S)
        return log

    def configure_network(self, *lines: str) -> None:
        result = self._test.finish(self.start("ip", "-batch", "-"), None, "\n".join(lines) + "\n")
        if result.returncode != 0:
            raise unittest.SkipTest(f"cannot make a test network: {result.stderr.strip()}")

    def give_dogfish(self, binary: Path | None = None) -> None:
        (self.bin / "dogfish").symlink_to(binary or dogfish_path())

    def processes(self) -> dict[int, str]:
        """The name of each live process here, by the pid that the test sees."""
        own, found = self._namespace, {}
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if os.readlink(entry / "ns/net") == own and int(entry.name) not in (self.pid, self._keeper.pid):
                    found[int(entry.name)] = (entry / "comm").read_text(errors="replace").rstrip("\n")
            except OSError:
                continue  # It has exited.
        return found


class Host(Machine):
    """What `start` returns here is a parent of the command, so signal its group with os.killpg."""

    def __init__(self, test, network, name: str, number: int, clock_offset_s: int, shell: str, sshd_config: str):
        clock = ["--time", f"--monotonic={clock_offset_s}", f"--boottime={clock_offset_s}"]
        super().__init__(test, network, name, number, ["--mount-proc", *(clock if clock_offset_s else [])], shell)
        self._enter += ["--pid", "--time"] if clock_offset_s else ["--pid"]
        self._desk, self._port = network.desk, f"port{number}"
        self._desk.configure_network(
            f"link add {self._port} type veth peer name eth0 netns {self.pid}",
            f"link set {self._port} master eth0 up",
        )
        self.configure_network(f"address add {self.address}/24 dev eth0", "link set eth0 up")
        self._start_sshd(sshd_config)

    def _start_sshd(self, more_config: str) -> None:
        pairs = " ".join(json.dumps(f"{name}={value}") for name, value in self.environment.items() if name != "HOME")
        config = self.folder / "etc/ssh/sshd_config"
        config.write_text(SSHD_CONFIG.format(keys=_keys(), environment=pairs) + more_config + "\n")
        self.sshd_log = self.start_daemon(program("sshd", "openssh-server"), "-D", "-e", "-4")

        def is_listening() -> bool:
            is_running = bool(self.processes())
            if "Server listening" in self.sshd_log.read_text():
                return True
            self._test.assertTrue(is_running, self.sshd_log.read_text())
            return False

        wait_until(is_listening, f"sshd on {self.name}")
        (self._sshd,) = self.processes()

    def cut_link(self) -> None:
        """As a pulled cable: packets vanish, and neither end is told."""
        self._desk.configure_network(f"link set {self._port} nomaster")

    def mend_link(self) -> None:
        self._desk.configure_network(f"link set {self._port} master eth0")

    def drop_connections(self) -> None:
        """Kills the sshd of each open session, so that both ends notice at once."""
        for pid, name in self.processes().items():
            if name.startswith("sshd") and pid != self._sshd:
                try:
                    os.kill(pid, signal.SIGKILL)
                except ProcessLookupError:
                    continue

    def wait_until_idle(self) -> None:
        """Waits until nothing runs here but the listening sshd."""
        wait_until(lambda: set(self.processes()) == {self._sshd}, f"all processes on {self.name} to end")


class Network:
    """Lasts for one test. Every user of USERS can log in as any other on every host, from anywhere."""

    def __init__(self, test):
        if not IS_ROOT:
            raise unittest.SkipTest("test hosts need root")
        for name, package in (("ip", "iproute2"), ("sshd", "openssh-server"), ("ssh", "openssh-client")):
            program(name, package)
        self._test = test
        self.hosts: list[Host] = []
        self.names = new_folder() / "hosts"
        self.names.write_text(f"127.0.0.1 localhost\n{SUBNET}.1 desk\n")
        # Commands on the desk stay outside its PID namespace, so they are the test's own children.
        self.desk = Machine(test, self, "desk", 1, [])
        # With an address of its own, the bridge does not change it as ports come and go.
        self.desk.configure_network(
            "link add eth0 address 02:00:00:00:00:01 type bridge mcast_snooping 0",
            f"address add {self.desk.address}/24 dev eth0",
            "link set eth0 up",
        )
        self.desk.give_dogfish()
        self.ssh_config = self.desk.home() / ".ssh/config"
        self.ssh_config.touch()

    def add_host(
        self, name: str, has_dogfish: bool = True, clock_offset_s: int = 0, shell: str = "/bin/sh", sshd_config: str = ""
    ) -> Host:
        """The offset moves CLOCK_MONOTONIC and CLOCK_BOOTTIME. No namespace can move the time of day."""
        host = Host(self._test, self, name, len(self.hosts) + 2, clock_offset_s, shell, sshd_config)
        with open(self.names, "a", encoding="utf-8") as file:
            print(host.address, name, file=file)
        if has_dogfish:
            host.give_dogfish()
        self.hosts.append(host)
        return host
