// The code browser, on a recording whose binary and source are gone.
import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  MARKUP,
  RECORDS,
  build,
  eventually,
  newFolder,
  openViewer,
  programSource,
  record,
} from "./harness.js";

const SELECTED = '.code-row[aria-selected="true"]';

function copyOf(name) {
  const source = join(newFolder(), name);
  copyFileSync(programSource(name), source);
  return source;
}

function recordAndRemove(name) {
  const source = copyOf(name);
  const program = build(source);
  const folder = record(program);
  rmSync(source);
  rmSync(program);
  return folder;
}

async function openCode(t, folder, name, options) {
  const viewer = await openViewer(t, folder, {
    search: `?search=${encodeURIComponent(name)}`,
    ...options,
  });
  await viewer.row(name).dblclick();
  await viewer.sees(".code-head h2", [name]);
  return viewer;
}

const folder = RECORDS.skip || recordAndRemove("inlined.c");

test("it opens at the hot line, and each side follows the other", RECORDS, async (t) => {
  const { page, texts, sees, press } = await openCode(t, folder, "leaf");
  await sees(SELECTED, /^(\d+\.\d%|>99.9%){3}8 +SPIN_US/);
  await sees(".pane-source .token-comment", /line: leaf/);
  await sees(".pane-assembly .related .origin", /^(line 8\n?)+$/);
  await sees(".loop-label", /Loop: \d+\.\d%|Loop: >99/);
  assert.ok(await page.locator(".arrows path").first().getAttribute("d"));
  await sees(".skid", /just after the slow instruction/);

  await page.locator(".row-instruction", { hasText: "ret" }).click();
  await sees(".pane-source .related", /9}/);
  await sees(".explanation code", /^ret/);
  await press("n");
  await sees(SELECTED, /%.*line 8/);
  const [mnemonic] = await texts(`${SELECTED} .mnemonic`);
  await sees(".explanation p code", [mnemonic]);
  await press("ArrowLeft");
  await sees(`.pane-source ${SELECTED}`, /SPIN_US/);
});

test("syntax and panes change, and jumps and calls lead on", RECORDS, async (t) => {
  const { page, button, texts, sees, press } = await openCode(t, folder, "outer");
  await sees(".pane-assembly .origin", /inlined_inner/);
  await button("AT&T").click();
  await sees(".token-register", /%r/);
  await button("Assembly").click();
  await sees(".pane-source", []);
  const jump = page.locator(".row-instruction", { hasText: /jne +\+0x/ }).first();
  const target = (await jump.locator(".text").textContent()).split(" ").at(-1);
  await jump.dblclick();
  await sees(`${SELECTED} .address`, [target]);
  await page.locator(".callee", { hasText: "leaf" }).click();
  await sees(".code-head h2", ["leaf"]);
  await page.goBack();
  await sees(`${SELECTED} .text`, /^call\w* leaf/);
  await press("s");
  await page.locator(".pane-source .named", { hasText: "inlined_outer" }).click();
  await sees(".row-block", /Inlined intoouter inlined.c:\d+/);
  await press("Escape");
  await eventually(async () => assert.ok((await texts(".table-row .name")).includes("outer")));
});

test(
  "changed source is flagged, markup in it stays text, and Edit opens the line",
  RECORDS,
  async (t) => {
    const source = copyOf("showcase.c");
    const program = build(source);
    await new Promise((resolve) => setTimeout(resolve, 20));
    appendFileSync(source, "// changed\n");
    const here = record(program);
    writeFileSync(join(here, "my-editor"), '#!/bin/sh\necho "$@" >got\n', { mode: 0o755 });
    const { page, button, sees } = await openCode(t, here, MARKUP, {
      words: ["--editor", "./my-editor"],
    });
    await sees('[data-notice="changed-source"]', /changed after the build/);
    await sees(SELECTED, /<img src=x onerror/);
    assert.equal(await page.locator(".pane img").count(), 0);
    await button("Edit").click();
    await sees(".toast", /Opening showcase.c:\d+ in your editor/);
    const line = await page.locator(`${SELECTED} .line-number`).textContent();
    await eventually(() =>
      assert.equal(readFileSync(join(here, "got"), "utf8"), `+${line} ${source}\n`),
    );
  },
);

test("it says what the shares are of, and when they overlap or are absent", RECORDS, async (t) => {
  const here = record(build(programSource("showcase.c")));
  const { page, sees } = await openCode(t, here, "leaf");
  await sees(".pane-source header", /100% is this function’s total/);
  await sees(".code-browser .notices", []);
  await page.goto(page.url().replace(/\?.*/, "?search=descend"));
  await page.locator(".table-row").dblclick();
  await sees('[data-notice="recursion"]', /^This function is recursive[^\n]*$/);
  await page.locator(".lane button", { hasText: "main" }).click();
  await sees(".code-browser .notices li", ["The filters leave no sample in this function."]);
});

test("missing source files share one notice", RECORDS, async (t) => {
  const here = newFolder();
  const spin = (file) => `#line 1 "${file}"\nfor (volatile int i = 0; i < 50000000; i++);\n`;
  writeFileSync(
    join(here, "a.c"),
    `int main(void) {\n${["b.c", "c.c", "d.c"].map(spin).join("")}}`,
  );
  const { sees } = await openCode(t, record(build(join(here, "a.c"))), "main");
  await sees('[data-notice="no-source"]', /^[^\n]*The same goes for 2 other files\.$/);
});
