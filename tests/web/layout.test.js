// The layout page, and the way to the code and back.
import { test } from "node:test";
import { RECORDS, build, dogfish, newFolder, openViewer, programSource } from "./harness.js";

test("a struct is drawn with its heat and a tighter order", RECORDS, async (t) => {
  const folder = newFolder();
  const program = build(programSource("fields.c"));
  dogfish(folder, "record", "-F", "10000", "-o", "run.dogfish", "--", program);
  const { page, sees, button, press } = await openViewer(t, folder);
  await page.getByRole("tab", { name: "Layout" }).click();
  await sees(".struct-card header", /^link152 bytes · aligned to 8 · 24 bytes of padding/);
  await sees(".field-table .hot .field-name", ["next", "value"]);
  await sees("figure:not(.tighter) .byte-map > .number", ["0", "64", "128"]);
  await sees(".tighter .cache-line:nth-child(4) .hot", ["next", "value"]);
  await page.locator(".field-table .hot").first().hover();
  await sees(".bytes.pointed", ["next", "next"]);

  await page.locator(".field-table .hot .link").first().click();
  await sees(".code-head h2", ["of_chase"]);
  await sees(".field-link", /link::next/);
  await button("Data layout").click();
  await sees(".layout-subject b", ["of_chase"]);
  await sees(".struct-choice .cut", ["link"]);
  await press("Escape");
  await sees(".layout-subject", []);
});
