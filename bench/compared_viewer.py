"""The viewer's routes that compare, on two recordings of a million samples."""

import json
import subprocess
import time
from typing import Iterator
from urllib.request import ProxyHandler, build_opener

from measure import Bench, Figure

STEPS = {
    "the headline": "diff",
    "the first flame graph": "diff-flame?width=1400",
    "other widths": "diff-flame?width=1400&widths=after",
    "a page of rows": "diff-rows?count=200",
    "rows by name": "diff-rows?count=200&figure=total&sort=name",
    "a search": "diff-rows?count=200&search=1",
    "the headline under a new query": "diff?collapse-recursion=",
}


def compared_viewer(bench: Bench) -> Iterator[Figure]:
    files = ["compared-1.dogfish", "compared-2.dogfish"]
    for file, stacks in zip(files, (90_000, 100_000)):
        bench.run(bench.tool("generate"), file, 1_000_000, stacks)
    command = [str(bench.dogfish), "view", "--no-browser", *files]
    opener = build_opener(ProxyHandler({}))
    with subprocess.Popen(command, cwd=bench.scratch, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip()
            opener.open(f"{url}api/diff-overview").read()
            for name, route in STEPS.items():
                start = time.monotonic()
                text = opener.open(f"{url}api/{route}").read()
                took_ms = 1000 * (time.monotonic() - start)
                assert "error" not in json.loads(text)
                yield Figure(
                    f"comparing two recordings of a million samples in the viewer: {name}",
                    f"{took_ms:.0f} ms, {len(text) / 1000:.0f} KB",
                )
        finally:
            server.terminate()


BENCHMARKS = [compared_viewer]
