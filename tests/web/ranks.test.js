// A made-up job of 40 ranks on two hosts, which have the same pids. Rank 20 is slow.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import {
  dogfish,
  eventually,
  generateRanks,
  openFile,
  openViewer,
  watchCanvasText,
} from "./harness.js";

test("the Ranks tab names the straggler and its calls, filters, and is exported", async (context) => {
  const folder = generateRanks(40, 300, 20);
  const { page, sees, button } = await openViewer(context, folder, { words: ["run"] });
  await sees(".rank-verdict h2", ["Rank 20 on node1 is the straggler"]);
  await sees(".caveats", /Drawn from samples, 1\.00 ms apart.*aligned to within/);
  await sees(".rank-label b", /^Rank 0\n[^]*\nRank 27$/);

  const drawn = await watchCanvasText(page);
  await button("By compute").click();
  await sees(".rank-label b", /^Rank 20\n/);
  await eventually(async () => assert.ok((await drawn()).includes("MPI_Allreduce")));
  const lanes = page.locator(".rank-lanes canvas");
  const { width } = await lanes.boundingBox();
  await lanes.hover({ position: { x: width * 0.28, y: 36 } });
  await sees(".tooltip", /^MPI_Allreduce for about 32\.\d ms.*32 samples/);

  await lanes.click({ position: { x: 50, y: 12 } });
  await sees(".chips li", ["Rank20"]);
  assert.match(page.url(), /[?&]rank=20/);
  await sees(".tile-rank-lines h2", ["Source lines of rank 20"]);
  await button("Remove: Rank 20").click();

  await button("Process: All processes").click();
  await page.getByRole("menuitemradio", { name: /solver 1001, rank 21 on node1/ }).click();
  await sees(".chips li", ["Processsolver (1001, rank 21 on node1)"]);
  await sees(".rank-label b", ["Rank 21"]);
  await button("Host: All hosts").click();
  await page.getByRole("menuitemradio", { name: /node1/ }).click();
  await sees(".rank-label .cut", Array(20).fill("node1"));

  await page
    .locator(".tile-rank-lines tr", { hasText: "MPI_Allreduce" })
    .getByRole("button")
    .click();
  await eventually(() => assert.match(page.url(), /code=\d+&at=line-5014/));

  dogfish(folder, "export", "run", "--host", "node1", "--format", "html", "-o", "run.html");
  const file = await openFile(context, join(folder, "run.html"));
  await file.page.getByRole("tab", { name: "Ranks" }).click();
  await file.sees(".rank-verdict h2", ["Rank 20 on node1 is the straggler"]);
  await file.sees(".chart-label", ["Together0–20 threads"]);
  await file.sees(".tile-rank-lines", /MPI_Allreduce/);
  await file.sees(".rank-lanes, .sliders, .choosers [aria-label^=Rank]", []);
});
