// The advice panel, and the marks of the code browser.
import { test } from "node:test";
import { RECORDS, build, openViewer, programSource, record } from "./harness.js";

test("advice leads from its panel to a mark in both panes", RECORDS, async (t) => {
  const folder = record(build(programSource("arithmetic.c")), "100000", "divide_by_same");
  const { page, sees, press } = await openViewer(t, folder);
  await sees(".advice-button", /^Advice [1-9]$/);
  await press("!");
  const piece = ".advice-panel [data-rule=fp-division]";
  await sees(piece, /divide_by_same.*arithmetic\.c:\d+.*reciprocal.*At best/);
  await page.locator(`${piece} .advice-place`).click();
  const marked = ".code-row:has(.advice-mark[title*=Division]) .text";
  await sees(`.pane-source [aria-selected=true]${marked}`, /\/ divisor/);
  await sees(`.pane-assembly ${marked}`, /^divsd/);
  await press("!");
  await sees(".advice-panel", []);
  await sees(".advice-strip", /reciprocal/);
});
