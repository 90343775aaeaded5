// The counter spreadsheet: its table, formulas, charts, timeline tracks and CSV.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { RECORDS, build, dogfish, newFolder, openViewer, programSource } from "./harness.js";

test("formulas become columns, charts, tracks and CSV", RECORDS, async (t) => {
  const folder = newFolder();
  const flags = ["--preset", "counters", "-e", "task-clock,page-faults", "-o", "run.dogfish"];
  dogfish(folder, "record", ...flags, "--", build(programSource("threads.c")));
  const { page, sees, button } = await openViewer(t, folder);
  const charts = ".counter-charts .lane-label b";
  await sees(".sheet [role=columnheader]", ["Seconds", "cpus", "task-clock", "page-faults"]);
  await sees(charts, ["cpus", "page-faults"]);

  const formula = page.getByRole("textbox", { name: "Formula" });
  await formula.fill("ms = task-clok / 1e6");
  await formula.press("Enter");
  await sees(".formula-mistake mark", ["task-clok"]);
  await sees(".formula-mistake p", /Did you mean 'task-clock'/);
  await formula.fill("ms = task-clock / 1e6");
  await formula.press("Enter");
  await sees(charts, ["ms", "cpus", "page-faults"]);
  await page.getByRole("checkbox", { name: "cpus" }).click();
  await button("Threads").click();
  await sees(".sheet .table-row:has-text('beta') > :nth-child(2)", /^[234]\d\d\.\d$/);

  const [download] = await Promise.all([page.waitForEvent("download"), button("Save CSV").click()]);
  const query = ["--by", "thread", "--formula", "ms = task-clock / 1e6", "--format", "csv"];
  assert.equal(
    readFileSync(await download.path(), "utf8"),
    dogfish(folder, "report", "--view", "counters", ...query),
  );
  await page.getByRole("tab", { name: "Timeline" }).click();
  await sees(`.timeline ${charts}`, ["ms", "page-faults"]);
  await sees(".timeline-lane", /beta/);
});
