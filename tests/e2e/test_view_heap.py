"""The JSON API on a malloc trace of heap_phases.c, whose history is known."""

import unittest

import harness
from toolchain import build
from viewer import Viewer

RECORDS_BYTES, SPIKE_BYTES, LEAKED_BYTES, PARSED_NODES = 2000 * 500, 3000000, 7000, 200 * 63


def names(answer, key="rows"):
    return [row["name"] for row in answer[key]]


class MallocTrace(harness.TestCase):
    records = False

    def setUp(self):
        super().setUp()
        self.program = build("heap_phases.c")

    def view(self, *options):
        self.dogfish("record", "--preset=malloc", "-o", "run.dogfish", *options, "--", self.program)
        return Viewer(self, "--no-browser")

    def test_the_chart_keeps_the_spike_and_follows_the_query(self):
        viewer = self.view()
        chart = viewer.get("memory", bins=20, sites=2)
        self.assertEqual(names(chart, "sites"), ["spike", "obtain"])
        self.assertEqual(chart["bytes"][chart["top"]][:2], [SPIKE_BYTES, RECORDS_BYTES])
        # However short, it may straddle the edge of a bin.
        spike = viewer.get("allocation", focus="spike", number=0)
        first, last = (ns // chart["bin_ns"] for ns in (spike["made"]["time_ns"], spike["ended"]["time_ns"] - 1))
        self.assertEqual([layers[0] for layers in chart["bytes"]],
                         [SPIKE_BYTES * (first <= place <= last) for place in range(20)])
        heap = viewer.get("report", view="heaps")["rows"][0]
        self.assertEqual(sum(chart["bytes"][chart["top"]]), heap["peak_bytes"])
        self.assertEqual(chart["moments_ns"][chart["top"]], heap["peak_ns"])
        self.assertEqual(names(viewer.get("memory", bins=20, sites=2, charge="obtain"), "sites"), ["spike", "load_records"])
        self.assertEqual(max(viewer.get("memory", sites=0, focus="forget")["bytes"]), [LEAKED_BYTES])

        peak = viewer.get("sites", metric="peak-bytes", limit=1)
        self.assertEqual((peak["total"], peak["unit"], peak["estimated"]), (heap["peak_bytes"], "bytes", False))
        self.assertEqual([(row["name"], row["self"]) for row in peak["rows"]], [("spike", SPIKE_BYTES)])
        self.assertEqual(viewer.get("tasks", metric="peak-bytes")["samples"], heap["peak_bytes"])
        self.assertIn("main", names(viewer.get("sites", heap="mappings")))
        self.assertIn("start", viewer.get("memory", start=5, end=5, status=400)["error"])

    def test_allocations_in_order_repeat_and_tell_their_fate(self):
        viewer = self.view()
        order = viewer.get("order", focus="parse", step=1, columns=126)
        depths = [depth for _, depth, _, _ in order["cells"]]
        self.assertEqual(order["count"], PARSED_NODES)
        self.assertEqual(depths[:9], [1, 2, 3, 4, 5, 6, 6, 5, 6])
        self.assertEqual(depths[:63], depths[63:])
        self.assertEqual(sum(count for _, _, count, _ in viewer.get("order", focus="parse")["cells"]), PARSED_NODES)
        self.assertEqual(viewer.get("allocation", focus="parse", number=63, count=63, depth=6)["number"], 68)

        record = viewer.get("allocation", focus="load_records", number=1999)
        self.assertEqual((record["bytes"], record["fate"], record["made"]["kind"]), (500, "freed", "malloc"))
        self.assertEqual(names(record["made"], "frames")[:3], ["obtain", "load_records", "main"])
        self.assertEqual(names(record["ended"], "frames")[0], "unload_records")
        self.assertNotEqual(record["ended"]["tid"], record["made"]["tid"])
        self.assertNotIn("number", viewer.get("allocation", focus="parse", block=record["block"]))
        leak = viewer.get("allocation", focus="forget", number=0)
        self.assertEqual((leak["fate"], "ended" in leak), ("exit", False))
        viewer.get("allocation", focus="forget", number=7, status=400)

    def test_a_sampled_heap_says_so_in_every_answer(self):
        viewer = self.view("--sample-bytes=4k")
        for route in ("totals", "rows", "flame", "tasks", "sites", "memory", "order"):
            self.assertTrue(viewer.get(route)["estimated"], route)

    def test_live_figures_are_exact_though_old_blocks_are_forgotten(self):
        viewer = Viewer(self, "--no-browser")
        viewer.post("start", command=f"{self.program} wait", preset="malloc")
        job = viewer.wait_for(lambda job: job.get("heap", {}).get("peak_bytes", 0) > SPIKE_BYTES
                              and job["heap"]["live_bytes"] < RECORDS_BYTES and job["functions"], "the frees")
        self.assertEqual([(row["name"], row["self"]) for row in job["functions"][:1]], [("spike", SPIKE_BYTES)])
        viewer.post("stop")
        job = viewer.wait_until_over()
        heap = viewer.get("report", view="heaps", file=job["file"])["rows"][0]
        self.assertEqual([job["heap"][key] for key in ("peak_bytes", "allocations", "bytes")],
                         [heap[key] for key in ("peak_bytes", "allocs", "alloc_bytes")])
        self.assertEqual(job["events"], viewer.get("overview", file=job["file"])["info"]["samples"])


if __name__ == "__main__":
    unittest.main()
