// From the preset editor to a recording.
import assert from "node:assert/strict";
import { test } from "node:test";
import { RECORDS, build, dogfish, newFolder, openViewer, programSource } from "./harness.js";

test("a preset is checked as it is typed, saved, and recorded with", RECORDS, async (t) => {
  const folder = newFolder();
  const { page, button, sees } = await openViewer(t, folder);
  await button("Preset: Time profile").click();
  await page.getByText("Edit presets…").click();
  await page.getByLabel("Title").fill("<b>Shallow</b>");
  await page.getByLabel("Stack depth").fill("lots");
  await sees(".knob .mistakes li", /^'lots' is not a whole number/);
  assert.ok(await button("Save").isDisabled());
  await page.getByLabel("Stack depth").fill("2");
  await page.getByLabel("Search events").fill("cpu-clock");
  await page.locator(".found-events button").first().click();
  await sees(".mistakes li", []);

  await button("Advanced").click();
  const file = page.getByLabel("The file");
  await page.locator('.preset-editor[aria-busy="false"]').waitFor();
  const text = await file.inputValue();
  await file.fill(`${text}[limts]\n`);
  await sees(".preset-text .mistakes li", /^Line \d+: .*Did you mean 'limits'/);
  await file.fill(`${text}; by hand\n`);
  await page.getByRole("button", { name: /^Wall time/ }).click();
  await sees("h1", ["Wall time"]);
  await page.getByRole("button", { name: /^Time profile\s*unsaved/ }).click();
  await page.getByLabel("Save as").fill("shallow");
  await button("Save").click();
  await sees("h1", ["<b>Shallow</b>"]);
  assert.match(dogfish(folder, "presets", "shallow"), /events = cpu-clock\n[^]*; by hand/);

  await button("dogfish").click();
  await sees("footer .dropdown", ["<b>Shallow</b>"]);
  await page.getByLabel("Command line").fill(build(programSource("chain.c")));
  await button("Start").click();
  await sees("main", /of cpu-clock.* stacks truncated/);
});
