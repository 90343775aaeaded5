// Counted events as metrics, and their ratios in the heavy table.
import { test } from "node:test";
import { RECORDS, build, dogfish, newFolder, openViewer, programSource } from "./harness.js";

test("each event is a metric, and a formula is a column that sorts", RECORDS, async (t) => {
  const folder = newFolder();
  const options = [
    "-e",
    "page-faults,minor-faults",
    "--period",
    "1",
    "--formula",
    "kib=4*page-faults",
  ];
  const command = [build(programSource("counted_events.c")), "250"];
  dogfish(folder, "record", ...options, "-o", "run.dogfish", "--", ...command);
  const { page, sees, button } = await openViewer(t, folder);
  await page.getByRole("tab", { name: "Heavy" }).click();
  await sees(".table-head .column-ratio", ["kib", "minor-faults"]);
  await sees('.table-row:has(.name[title="touch"]) .figure', ["4,000", "1,000"]);
  await page.locator(".lane canvas").first().waitFor();
  await button("kib").click();
  await button("kib").click();
  await sees(".table-row > :nth-child(3)", /^0\n/);
  await page.getByRole("button", { name: /Metric/ }).click();
  await page.getByRole("dialog").getByText("minor-faults").click();
  await sees(".table-head .column-ratio", ["kib", "page-faults"]);
});
