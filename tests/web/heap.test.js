// The pages of a malloc trace.
import assert from "node:assert/strict";
import { test } from "node:test";
import { build, dogfish, newFolder, openViewer, programSource } from "./harness.js";

const LEGEND = ".heap-legend .name";
const program = build(programSource("heap_phases.c"));
const folder = newFolder();
dogfish(folder, "record", "--preset=malloc", "-o", "run.dogfish", "--", program);

async function pointOf(page, selector, x, y) {
  const box = await page.locator(selector).boundingBox();
  return [box.x + x * box.width, box.y + y * box.height];
}

test("the summary leads to each metric, and the chart to what a range left behind", async (t) => {
  const { page, sees, press, button } = await openViewer(t, folder);
  await sees(".card-lead > .link", /^4.00 MB\n7.\d\d KB\n14,6\d\d allocations$/);
  await button("Preset: Malloc trace").waitFor();
  await page.locator(".tile-leaked-bytes .card-lead > .link").click();
  await sees(".table-row:first-child", /7.00 KB.*obtain/);
  assert.doesNotMatch(await page.locator("main").innerText(), /sample|CPU|Hz/);

  await press("2");
  await sees(".top-mark b", ["Peak 4.00 MB"]);
  await sees(LEGEND, /^spike\nobtain\n/);
  await page.locator(LEGEND).nth(1).click({ button: "right" });
  await page.getByText("Charge obtain to callers").click();
  await sees(LEGEND, /^spike\nload_records\nforget\n/);
  await page.getByRole("listitem", { name: "32 B to 64 B: 12,600 blocks" }).waitFor();

  // From before the spike to just after it.
  const mark = await page.locator(".top-mark").boundingBox();
  const [left, y] = await pointOf(page, ".plot canvas", 0, 0.99);
  // On a busy machine, the spike can last for many pixels.
  let x = mark.x;
  do await page.mouse.move((x += 6), y);
  while ((await page.locator(".tooltip").textContent()).startsWith("4.00 MB"));
  await sees(".tooltip", /1.00 MB live at.*load_records/);
  await page.mouse.down();
  await page.mouse.move(left, y);
  await page.mouse.up();
  await sees(".tile-live-bytes .site", /^load_records.*1.00 MB[^\n]*$/);
  await press("4");
  await button("Metric: Bytes allocated and still live").waitFor();
  await sees(".table-row:first-child", /1.00 MB.*load_records/);

  await press("Backspace", "1", "H");
  await page.getByRole("menuitemradio", { name: /^mappings/ }).click();
  await sees(".heap-label b", ["Size of mappings"]);
  await sees(".tile-leaked-bytes .site", /main.*1.05 MB/);
});

test("allocations zoom down to one, which shows where it was freed", async (t) => {
  const { page, sees, press, button } = await openViewer(t, folder, {
    search: "?view=allocations",
  });
  await sees(".order-legend .site", /^parse.*12,600.*\nobtain.*2,007/);
  await page.mouse.move(...(await pointOf(page, ".order canvas", 0.05, 0.5)));
  await page.mouse.wheel(0, -5000);
  await sees(".order .page-controls", /^16 of 14,6\d\d allocations.*one to a bar/);
  await page.mouse.click(...(await pointOf(page, ".order canvas", 0.5, 0.5)));
  await sees(".inspector .facts", /Size500 bytes.*until it was freed.*Freed bythread/);
  await sees(".inspector .frames .name", /^obtain\nload_records\nmain/);
  const number = Number(/\d+/.exec(await page.locator(".inspector h2").innerText()));
  await press("n", "n", "N");
  await sees(".inspector h2", [`Allocation ${number + 1} malloc`]);
  await button("Where freed").click();
  await page.locator(".frames").getByText("unload_records").click();
  await sees('.code-browser [aria-selected="true"]', /free\(records/);
});

test("a sampled trace is started from the page, and is marked as an estimate", async (t) => {
  const { page, sees, button } = await openViewer(t, newFolder());
  await button("Everything").click();
  await button("Preset: Time profile").click();
  await page.getByText("Malloc trace").click();
  assert.ok(await button("A running process").isDisabled());
  await page.locator("[name=command]").fill(`${program} wait`);
  await page.locator("[name=sampleBytes]").fill("4k");
  await button("Start").click();
  await sees(".live-heap div", /^Peak≈[34].\d\d MB$/m);
  await button("Stop").click();
  await sees(".card-lead > .link", /^≈[34].\d\d MB\n≈/);
  await sees(".heap-summary h2", /^Peak [\d,]+ samples, ±\d+%\nLeaks \w+ sample.*\nChurn .*±/);
  await sees('[data-notice="sampled"]', /estimate/);
});
