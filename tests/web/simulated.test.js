// Sums, which have no clock: from a simulator, and of folded stacks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { folderWith, openViewer } from "./harness.js";

const FILE = `events: Ir
fl=a.c
fn=main
1 25
cfn=work
calls=3 5
2 75
fn=work
5 75
`;

test("a callgrind file opens, and is labelled", async (t) => {
  const folder = folderWith({ out: FILE });
  const { page, sees } = await openViewer(t, folder, { words: ["out"] });
  await page.getByRole("tab", { name: "Heavy" }).click();
  await sees(".table-row .name", ["work", "main"]);
  await sees('[data-notice="simulated"]', /simulated, not measured/);
  await sees('[data-notice="apportioned"]', /no stacks/);
});

test("a long count is shortened, to leave its share room", async (t) => {
  const folder = folderWith({ out: "events: Ir\nfn=hot\n1 123456789012\nfn=warm\n1 9999999\n" });
  const { page, sees } = await openViewer(t, folder, { words: ["out"] });
  await page.getByRole("tab", { name: "Heavy" }).click();
  await sees(".table-row > :first-child .muted", ["123.5G", "9,999,999"]);
  await page.getByTitle("123,456,789,012").first().waitFor();
});

test("folded stacks offer no threads and no times", async (t) => {
  const folder = folderWith({ out: "main;work 3\nmain 1\nnonsense\n" });
  const { page, sees } = await openViewer(t, folder, { words: ["out"] });
  await sees(".table-row .name", ["work", "main"]);
  await sees('[data-notice="unreadable"]', /line 3/);
  await sees('[data-notice="only-stacks"]', /no times, threads or CPU time/);
  assert.equal(await page.getByText(/All threads|time range/).count(), 0);
});
