// Comparing recordings: the graph and the table, the ways in and out, the trend and the growth.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  MARKUP,
  RECORDS,
  build,
  dogfish,
  eventually,
  folderWith,
  openViewer,
  programSource,
  record,
  watchCanvasText,
} from "./harness.js";

const STACKS = {
  "a.dogfish": "main;steady 3000\nmain;old;leaf 2000\nmain;slow 1000\n",
  "b.dogfish": "main;steady 3010\nmain;old;leaf 2000\nmain;slow 2000\n",
  "c.dogfish": `main;steady 2990\nmain;${MARKUP} 600\nmain;slow 4000\n`,
  "d.dogfish": "main;steady 3000\nmain;slow 24000\n",
};
const NAMES = ".grid .name";

/** Red less blue, a little below the top of the box at a share of the width. */
function warmthAt(page, share, level) {
  return page.locator(".flame canvas").evaluate(
    (canvas, [x, y]) => {
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy.drawImage(canvas, -Math.round(x * canvas.width), -y);
      const [red, , blue] = copy.getImageData(0, 0, 1, 1).data;
      return red - blue;
    },
    [share, level * 20 + 3],
  );
}

test("two recordings show what changed, and lead to either", async (t) => {
  const words = ["a.dogfish", "c.dogfish"];
  const { page, sees, row, button, press } = await openViewer(t, folderWith(STACKS), { words });
  await sees(".total", /6,000 → 7,590\+26\.5%rose95% interval \+\d+% to \+\d+%/);
  await sees(".words b", /slow/);
  await sees(NAMES, ["slow", "leaf", MARKUP, "steady"]);
  await sees(".grid .verdict", ["rose", "gone", "new", "noise"]);
  await eventually(async () => {
    const [rose, noise, gone] = await Promise.all([0.2, 0.6, 0.8].map((x) => warmthAt(page, x, 2)));
    assert.ok(rose > 50 && Math.abs(noise) < 8 && gone < -50, `${rose} ${noise} ${gone}`);
  });
  const canvas = page.locator(".flame canvas");
  await canvas.hover({ position: { x: 100, y: 50 } });
  await sees(".tooltip", /^slow.*1,000 → 4,000Change\+3,000, \+300%95% interval\+\d+% to/);

  await row("leaf").click();
  await sees(".selection-bar > :is(b, button:enabled)", ["leaf", "Open in a.dogfish"]);
  await button("After").first().click();
  await sees(".graph output", ["The selected function has no box here."]);
  const drawn = await watchCanvasText(page);
  await press("w");
  await eventually(async () => assert.ok((await drawn()).includes("gone")));
  await canvas.click({ position: { x: 100, y: 50 } });
  await sees('[aria-selected="true"] .name', ["slow"]);
  await press("Escape");
  await eventually(() => assert.doesNotMatch(page.url(), /zoom/));

  await button("By").click();
  await sees(NAMES, [MARKUP, "slow", "steady", "leaf"]);
  await page.getByLabel("Hide noise").check();
  await row("leaf").click();
  await press("c");
  await sees(NAMES, [MARKUP, "slow", "old"]);
  await row("old").dblclick();
  await sees(".code-head h2", ["old"]);
  assert.match(page.url(), /file=a\.dogfish&charge=leaf/);
  await page.goBack();
  await page.reload();
  await sees('[aria-selected="true"] .name', ["old"]);
  await button("Swap before and after").click();
  await sees(".total b", ["−20.9%"]);
  assert.equal(await page.evaluate(() => window.pwned), undefined);
});

test("recordings are picked in the page, for a trend and a growth", async (t) => {
  const { page, sees, row, button, press } = await openViewer(t, folderWith(STACKS));
  await row("slow").waitFor();
  await press("C");
  await page.getByRole("menuitem", { name: "b.dogfish" }).click();
  await sees(".side .cut", ["b.dogfish", "d.dogfish"]);

  await button("dogfish").click();
  await button("Compare…").click();
  for (const name of ["a.dogfish", "b.dogfish"]) await page.getByRole("checkbox", { name }).check();
  await button("Compare").click();
  await sees(".series-panel .cut", Object.keys(STACKS));
  await sees(".series-chart .axes [text-anchor=middle]", ["a", "b", "c", "d"]);
  assert.match(await row("slow").textContent(), /\+500% with d$/);

  await button("4 recordings…").click();
  for (const [power, name] of Object.keys(STACKS).entries())
    await page.getByLabel(`Size of ${name}`).fill(`${2 ** power}k`);
  await button("Compare").click();
  await sees(".series-chart .axes [text-anchor=middle]", ["1,000", "2,000", "4,000", "8,000"]);
  await row("slow").click();
  await sees(".series-chart .factor", ["3.0×"]);
  await sees(".series-panel li .number:not(.gist)", ["1", "1", "1", "3"]);
});

test("a box that may be gone is not drawn as noise", async (t) => {
  const folder = folderWith({ "a.txt": "main;steady 6\nmain;zap 3\n", "b.txt": "main;steady 6\n" });
  const { page } = await openViewer(t, folder, { words: ["a.txt", "b.txt"] });
  await eventually(async () => {
    const [noise, doubtful] = await Promise.all([0.3, 0.8].map((x) => warmthAt(page, x, 2)));
    assert.ok(Math.abs(noise) < 8 && doubtful < -15 && doubtful > -50, `${noise} ${doubtful}`);
  });
});

test("zones and frames are compared, and caches drawn", RECORDS, async (t) => {
  const words = ["run.dogfish", "run.dogfish", "--sizes", "4KiB,4GiB"];
  const folder = record(build(programSource("marked_frames.c")));
  const { page, sees, row, texts, button } = await openViewer(t, folder, { words });
  await page.locator(".curve").first().waitFor();
  const [caches] = await texts(".series-panel > p");
  if (caches.startsWith("L1")) await sees(".caches text", /^L1 \d+ KiB\n.*Memory/s);
  await page.getByRole("tab", { name: "Zones" }).click();
  await sees('[aria-label="Frames"] .verdict', ["same", "noise", "noise", "noise"]);
  await button("Calls").click();
  await eventually(async () => assert.match(await row("descend").textContent(), /^800800/));
  await button("descend").click();
  await sees(".chips b", ["descend"]);
  await sees(NAMES, /descend/);
});

test("the figures of a sampled heap are marked as estimates", RECORDS, async (t) => {
  const folder = folderWith({});
  const flags = ["-o", "a.dogfish", "--preset", "malloc", "--sample-bytes", "4k"];
  const program = "kept = [bytes(5000) for _ in range(1000)]";
  dogfish(folder, "record", ...flags, "--", "/usr/bin/python3", "-S", "-c", program);
  const { page, sees } = await openViewer(t, folder, { words: ["a.dogfish", "a.dogfish"] });
  await sees(".total", /~[\d.]+ MB → ~[\d.]+ MB/);
  await eventually(async () => assert.match(await page.locator(".grid").textContent(), /~\d/));
  const words = ["a.dogfish", "a.dogfish", "a.dogfish"];
  const trend = await openViewer(t, folder, { words });
  await trend.sees(".series-panel li", /~[\d.]+ MB/);
  const growth = await openViewer(t, folder, { words: [...words, "--sizes", "1k,2k,4k"] });
  await growth.sees(".series-panel li", /~[\d.]+ KB/);
  await growth.sees(".grid", /~[\d.]+ MB/);
});
