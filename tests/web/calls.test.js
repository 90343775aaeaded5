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
    const sortBy = (title) => page.getByRole("button", { name: title, exact: true }).click();
    const counts = ".table-row > :nth-child(3)";
    await sortBy("Calls");
    await sees(counts, /^40,000,001\n20,000,000\n[1\n]+[?\n]+$/);
    await sortBy("Calls");
    await sees(counts, /^[1\n]+20,000,000\n40,000,001\n[?\n]+$/);
    await sortBy("Total per call");
    await sees(".table-row > :nth-child(5)", /^[\d.]+ m?s\n[^]* ns\n+$/);
    await page.getByRole("tab", { name: "Tree" }).click();
    await sees(".table-head .column-calls", ["Calls per caller"]);
    await sees(figures("twice"), ["20,000,000"]);
  },
);
