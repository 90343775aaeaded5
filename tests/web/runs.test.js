// A recording of several runs.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, newFolder, openViewer, programSource } from "./harness.js";

test("the menu of runs gives the verdict, and narrows the page to one", async (context) => {
  const folder = newFolder();
  copyFileSync(programSource("../recordings/version-2.dogfish"), join(folder, "run.dogfish"));
  const { page } = await openViewer(context, folder, { words: ["run.dogfish"] });
  await page.getByText("All 3 runs", { exact: true }).click();
  await page.getByText("Too noisy to tell").waitFor();
  await page.getByRole("menuitemradio", { name: /Run 2/ }).click();
  await eventually(async () => {
    assert.match(await page.locator(".chips").innerText(), /Run\s*2[^]*317 samples/);
  });
});
