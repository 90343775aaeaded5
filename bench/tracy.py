"""A zone beside Tracy's, in bursts and sustained.

conda-forge has Tracy's client but not its capture tool. So a listener of ours takes the client's stream and drops it,
which is the best case for Tracy. Run as a script, this file is that listener.
"""

import re
import socket
import statistics
import struct
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator

from measure import Bench, Command, Figure, Skipped, interval, megabytes

PROJECT = Path(__file__).resolve().parents[1]
TRACY = PROJECT / "toolchains" / "tracy"
PORT = 8086
ROUNDS = 6
LOADS = {"in 200 bursts of 10,000": (10_000, 200), "over 20 million in a row": (20_000_000, 1)}
# As root, the client would also trace the whole machine.
SETTINGS = ["TRACY_ONLY_LOCALHOST=1", "TRACY_ONLY_IPV4=1", f"TRACY_PORT={PORT}", "TRACY_NO_SYS_TRACE=1"]
ALONE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def drop_stream(command: list[str]) -> int:
    header = (TRACY / "include/tracy/common/TracyProtocol.hpp").read_text()
    version = int(re.findall(r"ProtocolVersion(?: : uint32_t)? = (\d+)", header)[0])
    with subprocess.Popen(command) as client:
        while client.poll() is None:
            try:
                with socket.create_connection(("127.0.0.1", PORT)) as link:
                    link.sendall(b"TracyPrf" + struct.pack("<I", version))
                    if link.recv(1) != b"\1":
                        client.kill()
                    while link.recv(1 << 20):
                        pass
            except ConnectionError:
                time.sleep(0.01)
    return client.returncode


def build_client(bench: Bench) -> None:
    if not (TRACY / "lib/libTracyClient.so").exists():
        raise Skipped("needs Tracy's client, which scripts/setup --bench installs with micromamba")
    bench.run(
        *("g++", "-O2", "-DTRACY_ENABLE", f"-I{PROJECT}/src", f"-I{TRACY}/include/tracy"),
        *("-x", "c++", PROJECT / "bench/zones.c", "-o", "tracy-zones"),
        *(f"-L{TRACY}/lib", f"-Wl,-rpath,{TRACY}/lib", "-lTracyClient"),
    )


def tracy_zones(bench: Bench) -> Iterator[Figure]:
    build_client(bench)
    commands: list[Command] = [
        [bench.dogfish, "record", "-o", "zones.dogfish", "--", bench.tool("zones")],
        [*ALONE, sys.executable, "-B", __file__, "env", *SETTINGS, "./tracy-zones"],
    ]
    for what, load in LOADS.items():
        rounds = [[bench.run_for_peak(*command, *load) for command in commands] for _ in range(ROUNDS)]
        costs = [[float(outcome.output.split()[0]) for outcome in pair] for pair in rounds]
        our_ns, their_ns = map(statistics.mean, zip(*costs))
        ratio, spread = interval([ours / theirs for ours, theirs in costs])
        our_peak, their_peak = (megabytes(max(each.peak_bytes for each in column)) for column in zip(*rounds))
        yield Figure(
            f"a zone, {what}",
            f"{our_ns:.1f} ns; Tracy {their_ns:.1f}; ratio {ratio:.2f} ± {spread:.2f};"
            f" largest process {our_peak}; Tracy {their_peak}",
        )


BENCHMARKS = [tracy_zones]

if __name__ == "__main__":
    sys.exit(drop_stream(sys.argv[1:]))
