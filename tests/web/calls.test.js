// Call counts in the tables.
import { test } from "node:test";
import { RECORDS, build, dogfish, newFolder, openViewer, programSource } from "./harness.js";

const figures = (name) => `.table-row:has(.name[title="${name}"]) .figure`;

test(
  "the heavy table has calls and times per call, and the tree calls per caller",
  RECORDS,
  async (t) => {
    const folder = newFolder();
    const command = [build(programSource("known_calls.c")), "plain", "20000000"];
    dogfish(
      folder,
      "record",
      "--preset",
      "calls",
      "--callers",
      "-o",
      "run.dogfish",
      "--",
      ...command,
    );
    const { page, sees } = await openViewer(t, folder);
    await page.getByRole("tab", { name: "Heavy" }).click();
    await sees(figures("twice"), /^20,000,000\n.*\n[\d.]+ ns$/);
    await sees(`${figures("_start")}[title="not entered by a call"]`, ["?"]);
    await page.getByRole("tab", { name: "Tree" }).click();
    await sees(".table-head .column-calls", ["Calls per caller"]);
    await sees(figures("twice"), ["20,000,000"]);
  },
);
