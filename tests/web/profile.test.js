// The views of a recording, by mouse and by keyboard.
import assert from "node:assert/strict";
import { copyFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  MARKUP,
  RECORDS,
  build,
  dogfish,
  eventually,
  newFolder,
  openViewer,
  programSource,
  record,
  watchCanvasText,
} from "./harness.js";

const NAMES = ".table-row .name";
const SELECTED = '.table-row[aria-selected="true"] .name';
const CHIPS = ".chips li";

const folder = RECORDS.skip || record(build(programSource("showcase.c")));

async function open(t, options) {
  const viewer = await openViewer(t, folder, options);
  await viewer.page.locator(".table-row, .flame, .message h2").first().waitFor();
  return viewer;
}

test("the heavy view has the report's numbers, and markup stays text", RECORDS, async (t) => {
  const { page, row, sees, press } = await open(t);
  const report = JSON.parse(dogfish(folder, "report", "--view=heavy", "--format=json"));
  const percent = ((100 * report.rows[0].self) / report.total).toFixed(1);
  assert.match(await row("leaf").textContent(), new RegExp(`^${percent}%\\d+ ms`));
  await press("m", "ArrowDown", "ArrowUp", "Enter");
  await sees(
    '.table-row[aria-rowindex="2"] .weight .muted',
    [report.rows[0].self, report.rows[0].total].map(String),
  );
  await row(MARKUP).click();
  await sees(".sidebar h2", [MARKUP]);
  await sees(".lane button", /<b>main<\/b>/);
  await press("f");
  await sees(CHIPS, [`Focus${MARKUP}`]);
  await press("j", "Enter");
  await sees(".code-head h2", [MARKUP]);
  assert.equal(await page.evaluate(() => window.pwned), undefined);
});

test(
  "data mining makes chips, and Back, Forward and reloading keep the state",
  RECORDS,
  async (t) => {
    const { page, row, sees } = await open(t);
    await row("leaf").click({ button: "right" });
    await page.getByRole("menuitem", { name: "Charge leaf to callers" }).click();
    await sees(NAMES, /^descend\nearly\n/);
    await row("early").click({ button: "right" });
    await page.getByRole("menuitem", { name: "Focus on early" }).click();
    await sees(CHIPS, ["Chargedleaf", "Focusearly"]);
    await sees(".chips output", /Shares are of these \d+ samples/);
    await page.reload();
    await sees(NAMES, /^early/);
    await page.goBack();
    await sees(CHIPS, ["Chargedleaf"]);
    await sees(SELECTED, ["early"]);
    await page.goForward();
    await page.getByRole("button", { name: "Remove: Charged leaf" }).click();
    await sees(CHIPS, ["Focusearly"]);
    await sees(NAMES, /^leaf/);
  },
);

test("every operator has a key", RECORDS, async (t) => {
  const { sees, press } = await open(t);
  for (const [key, chip] of [
    ["c", "Chargedleaf"],
    ["l", "Library chargedprogram"],
    ["L", "Flattenedprogram"],
    ["d", "Code without debug info charged"],
    ["r", "Recursion collapsed"],
  ]) {
    await sees(NAMES, /^leaf/);
    await press("Home", key);
    await sees(CHIPS, [chip]);
    await press("Backspace");
    await sees(CHIPS, []);
  }
});

test("dragging, the thread menu and a lane's name filter every view", RECORDS, async (t) => {
  const { page, sees, press } = await open(t);
  const lane = await page.locator(".lane canvas").first().boundingBox();
  await page.mouse.move(lane.x + 1, lane.y + 5);
  await page.mouse.down();
  await page.mouse.move(lane.x + lane.width / 8, lane.y + 5, { steps: 3 });
  await page.mouse.up();
  await sees(CHIPS, /^Time\d/);
  await press("j");
  await sees('[aria-label="Callers"] .name', ["early"]);
  await page.locator(".lane button", { hasText: "second" }).click();
  await sees(".message h2", ["No samples are left"]);
  await page.getByRole("button", { name: "Clear filters" }).click();
  await press("t");
  await sees("[role=menuitemradio]", /second \d+\d\d\.\d%/);
  await page.getByRole("menuitemradio", { name: "second" }).click();
  await sees('[aria-label="Callers"] .name', ["descend"]);
  await press("a", "ArrowRight", "Shift+ArrowRight", "z");
  await sees(CHIPS, /^Threadsecond \(\d+\)\nTime/);
  assert.match(page.url(), /window-to=/);
});

test("a deep tree is browsed by keys, with only the rows in view", RECORDS, async (t) => {
  const { page, texts, sees, press } = await open(t, { search: "?view=tree" });
  await press("-");
  await eventually(async () => assert.ok(!(await texts(NAMES)).includes("late")));
  await press("h");
  await sees(SELECTED, ["leaf"]);
  assert.ok(
    Number(await page.locator('[aria-selected="true"].table-row').getAttribute("aria-level")) > 300,
  );
  assert.ok((await texts(NAMES)).length < 50);
  const [name, library] = await Promise.all(
    [SELECTED, ".column-module"].map((part) => page.locator(part).boundingBox()),
  );
  assert.ok(name.width > 15 && name.x + name.width < library.x);
  await press("ArrowLeft");
  await sees(SELECTED, ["descend"]);
  await press("Home");
  await sees(SELECTED, /clone/);
  await press("ArrowLeft");
  await sees(NAMES, /clone.*\n_start/);
  await press("ArrowDown", "*");
  await sees(NAMES, /\nearly\nleaf/);
});

test("the selection goes along to other views, and callers lead on", RECORDS, async (t) => {
  const { page, row, sees, press } = await open(t);
  await row("leaf").locator(".twisty").click();
  await sees(NAMES, /^leaf\ndescend\nearly/);
  await row("early").click();
  await press("2");
  await sees('[aria-label="tree"] [aria-selected="true"] .name', ["early"]);
  await sees(".sidebar header", /Of all its calls/);
  await page.locator('[aria-label="Callers"] button').click();
  await sees(SELECTED, ["main"]);
  await press("6");
  await sees('[aria-label="branches"] [aria-selected="true"] .name', ["main"]);
  await press("3");
  await eventually(async () => assert.equal(await page.getByRole("treegrid").count(), 2));
});

test("search filters, and finds in a tree", RECORDS, async (t) => {
  const { page, sees, press } = await open(t);
  await press("/");
  await page.keyboard.type("DESCEND");
  await sees(NAMES, ["descend"]);
  await sees(".search output", /^1 found, \d/);
  await page.keyboard.type("x");
  await sees(".message h2", ["No function matches"]);
  await page.goBack();
  await sees(NAMES, /^leaf/);
  await page.getByRole("tab", { name: "Tree" }).click();
  await page.getByRole("searchbox").fill("window.pw");
  await press("Enter");
  await sees(SELECTED, [MARKUP]);
});

test("columns sort and resize", RECORDS, async (t) => {
  const { page, texts, button } = await open(t);
  await page.locator(".column-name button").click();
  const isSorted = async (sign) => {
    const names = (await texts(NAMES)).map((name) => name.toLowerCase());
    assert.deepEqual(
      names,
      [...names].sort((a, b) => sign * (a < b ? -1 : Number(a > b))),
    );
  };
  await eventually(() => isSorted(1));
  await page.locator(".column-name button").click();
  await eventually(() => isSorted(-1));
  const before = await button("Total").boundingBox();
  await page.getByRole("separator", { name: "Width of Self" }).hover();
  await page.mouse.down();
  await page.mouse.move(before.x + 50, before.y);
  await page.mouse.up();
  assert.ok((await button("Total").boundingBox()).x > before.x + 40);
});

test("flame graphs zoom, select and open code", RECORDS, async (t) => {
  const { page, sees, press } = await open(t, { search: "?view=inverted" });
  await page.locator('.flame[aria-busy="false"]').waitFor();
  const canvas = page.locator(".flame canvas");
  await canvas.hover({ position: { x: 10, y: 30 } });
  await sees(".tooltip .name", ["leaf"]);
  await canvas.click({ position: { x: 10, y: 50 } });
  await sees(".sidebar h2", ["descend"]);
  // Without the zoom, that is the middle of `early`.
  await canvas.hover({ position: { x: 0.7 * (await canvas.boundingBox()).width, y: 50 } });
  await sees(".tooltip .name", ["descend"]);
  await press("Escape");
  await sees(".tooltip .name", ["early"]);
  await press("ArrowRight");
  await sees(".sidebar h2", ["early"]);
  await press("4");
  await sees('[role=tab][aria-selected="true"]', ["Flame"]);
  await press("ArrowUp");
  await sees(".sidebar h2", ["main"]);
  await canvas.dblclick({ position: { x: 10, y: 70 } });
  await sees(".code-head h2", ["late"]);
});

test("help and the dark theme", RECORDS, async (t) => {
  const { page, sees, press } = await open(t, { colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.notEqual(await background(), "rgb(255, 255, 255)");
  await press("T", "?");
  await sees(".help", /Open the hottest path/);
  assert.equal(await background(), "rgb(255, 255, 255)");
  await press("Escape");
  await sees(".help", []);
});

test("a cut file has a banner, and errors say what to do", RECORDS, async (t) => {
  const other = newFolder();
  const file = join(other, "cut.dogfish");
  copyFileSync(join(folder, "run.dogfish"), file);
  truncateSync(file, statSync(file).size - 3);
  writeFileSync(join(other, "junk.dogfish"), "junk ".repeat(20));
  const { page, server, sees, press } = await openViewer(t, other, {
    words: ["cut.dogfish"],
    search: "?thread=nobody",
  });
  await sees("[role=alert] h2", /no thread 'nobody'/);
  await page.getByRole("button", { name: "Clear filters" }).click();
  await sees('[data-notice="incomplete"]', /The recording is incomplete/);
  await press("o");
  await page.getByRole("menuitemradio", { name: "junk.dogfish" }).click();
  await sees("[role=alert] h2", /junk.dogfish is not a/);
  server.kill();
  await eventually(() => assert.notEqual(server.exitCode, null));
  await page.goBack();
  await sees("[role=alert]", /does not answer.*dogfish view/);
});

test("a filtered flame graph does not claim to show everything", RECORDS, async (t) => {
  const { page, press } = await open(t, { search: "?thread=second" });
  const labels = await watchCanvasText(page);
  await press("4");
  await eventually(async () => assert.match((await labels())[0], /^What the filters leave: /));
  await press("Backspace");
  await eventually(async () => assert.match((await labels()).join("\n"), /^Everything: /m));
});

test("time without sampling is not taken for time in which nothing ran", RECORDS, async (t) => {
  const other = newFolder();
  const program = build(programSource("showcase.c"));
  dogfish(other, "record", "-o", "late.dogfish", "--delay=0.4", "--", program);
  dogfish(other, "record", "-o", "never.dogfish", "--delay=1h", "--", program);
  const { page, sees, press } = await openViewer(t, other, {
    search: "?file=late.dogfish&from=0.1&to=0.2",
  });
  await sees(".message p", /^Sampling was paused for all of this time range/);
  await press("o");
  await page.getByRole("menuitemradio", { name: "never.dogfish" }).click();
  await sees(".message p", ["Sampling was never on."]);
});

test("a small window drops a column rather than cut its line numbers", RECORDS, async (t) => {
  const { page, sees, press } = await open(t, { viewport: { width: 1024, height: 700 } });
  await sees("[role=columnheader]", /Library$/);
  assert.ok(
    await page.locator(".table").evaluate((table) => table.scrollWidth <= table.clientWidth),
  );
  await press("i");
  await sees("[role=columnheader]", /Library\nDefined at$/);
});
