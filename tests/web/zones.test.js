// Zones, frames and counters, in a plain time profile and under the presets that differ most.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  RECORDS,
  build,
  dogfish,
  eventually,
  newFolder,
  openViewer,
  programSource,
  watchCanvasText,
} from "./harness.js";

const LANES = ".timeline-lanes canvas";
const program = build(programSource("marked_frames.c"));

function recordAs(preset) {
  const folder = newFolder();
  dogfish(folder, "record", "--preset", preset, "-o", "run.dogfish", "--", program);
  return folder;
}

async function pointAt(page, selector, across, down) {
  const box = await page.locator(selector).boundingBox();
  return [box.x + across * box.width, box.y + down];
}

test("a slow frame is found, explained, and selected in every view", RECORDS, async (t) => {
  const { page, sees, press, button } = await openViewer(t, recordAs("time"));
  await sees(".tile-spike .lead", /^Frame 25 took/);
  await sees(".tile-spike .name", /stall/);
  await sees(".tile-zones tbody tr", /^descend marked_frames.c:\d+?800/m);
  await sees(".tile-zones .name", /^<b>work<\/b>$/m);
  await sees(".tile-values td", /^queue .*\n41\n0\n.*\n140\n0$/);

  await button("Frame 25").click();
  await press("]", "]", "[");
  await sees(".chips li", /^Frame26 /);
  await sees(".tile-spike .lead", /^Frame 26 took/);
  await press("S");
  await sees(".chips li", /^Frame25 /);
  const chosen = await pointAt(page, ".frame-chart .chosen", 0.5, 40);
  await button("Remove: Frame 25").click();
  await sees(".chips li", []);
  await page.mouse.click(...chosen);
  await sees(".chips li", /^Frame25 /);

  const drawn = await watchCanvasText(page);
  await page.getByRole("tab", { name: "Timeline" }).click();
  await eventually(async () => assert.match((await drawn()).join("\n"), /^Frame 25 · /m));
  await sees(".plots b", ["queue"]);
  await sees(".lane-label .link", ["8 deeper levels"]);
  const stall = await pointAt(page, LANES, 0.5, 12);
  await page.mouse.move(...stall);
  await sees(".tooltip b", ["stall"]);
  const tooltip = await page.locator(".tooltip").boundingBox();
  assert.ok(Math.abs(tooltip.y - stall[1]) < 30, "the tooltip is by the pointer");
  await page.mouse.click(...stall);
  await sees(".inspector h2", ["stall zone"]);
  await button("8 deeper levels").click();
  await sees(".lane-label .link", []);

  await page.getByRole("tab", { name: "Zones" }).click();
  await press("Backspace");
  await page.locator(".tile-zones").getByText("descend").click();
  await sees(".chips li", ["Zonedescend"]);
  await button("Show the functions in this zone").click();
  await sees(".table-row", /100.0%.*descend/);
});

for (const preset of ["wall", "malloc"]) {
  test(`the timeline has zones under the preset ${preset}`, RECORDS, async (t) => {
    const { page, sees } = await openViewer(t, recordAs(preset), { search: "?view=zones" });
    await sees(".tile-zones td", /shut down 1 unfinished/);
    const drawn = await watchCanvasText(page);
    await page.getByRole("tab", { name: "Timeline" }).click();
    await sees(".legend li", /unfinished zone/);
    await sees(".legend .zone", /^stall$/m);
    await eventually(async () => assert.ok((await drawn()).includes("<b>work</b>")));
  });
}
