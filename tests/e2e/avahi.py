"""Runs the real Avahi on a machine of hosts.py, with a D-Bus of that machine's own."""

from pathlib import Path
from xml.sax.saxutils import escape

from harness import wait_until
from hosts import Machine, program

SERVICE_FILE = Path(__file__).resolve().parents[2] / "share/avahi/dogfish.service"
BUS = "unix:path=/run/dbus/system_bus_socket"

BUS_CONFIG = f"""<busconfig>
<listen>{BUS}</listen>
<policy context="default">
<allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
</policy>
</busconfig>"""

AVAHI_CONFIG = """[server]
host-name={host_name}
allow-interfaces=eth0
use-ipv6=no
[wide-area]
enable-wide-area=no
[publish]
publish-workstation=no
"""


def service(name: str, kind: str = "_ssh._tcp", port: int = 22) -> str:
    inner = f"<service><type>{kind}</type><port>{port}</port></service>"
    return f"<service-group><name>{escape(name)}</name>{inner}</service-group>"


def start_bus(machine: Machine) -> None:
    config = machine.folder / "bus.conf"
    config.write_text(BUS_CONFIG)
    machine.run("mkdir", "/run/dbus")
    log = machine.start_daemon(program("dbus-daemon", "dbus-daemon"), f"--config-file={config}", "--print-address")
    wait_until(lambda: "guid=" in log.read_text(), f"D-Bus on {machine.name}")


def start_avahi(machine: Machine, *services: str):
    """Takes the texts of service files. Returns a function that waits until they are announced."""
    daemon = program("avahi-daemon", "avahi-daemon")
    folder = machine.folder / "avahi"
    (folder / "services").mkdir(parents=True)
    (folder / "avahi-daemon.conf").write_text(AVAHI_CONFIG.format(host_name=machine.name))
    for number, text in enumerate(services):
        (folder / f"services/{number}.service").write_text(text)
    machine.run("mount", "--bind", folder, "/etc/avahi")
    log = machine.start_daemon(daemon, "--no-drop-root", "--no-chroot", "--no-rlimits")

    def is_ready() -> bool:
        text = log.read_text(errors="replace")
        return "startup complete" in text and text.count("successfully established") >= len(services)

    return lambda: wait_until(is_ready, f"Avahi on {machine.name}")


def announce(*plans: tuple[Machine, list[str]]) -> None:
    """Starts D-Bus and Avahi on each machine, with its services."""
    for machine, _ in plans:
        start_bus(machine)
    for wait in [start_avahi(machine, *services) for machine, services in plans]:
        wait()
