// The exports that a browser opens, from the disk: the viewer in one file, and the flame graph.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { RECORDS, build, dogfish, eventually, newFolder, openFile, openViewer } from "./harness.js";

const MARKUP = `=1;"'</script><!--]]><img src=x onerror=window.pwned=1>`;
const BYTES = "\x01\xff";

// The same text stands in a function's name, its line, its file's name and the command line.
const SOURCE = `#include "spin.h"
void odd(void) __asm__(${JSON.stringify(`"${MARKUP.replace('"', "")}`).slice(0, -1)}\\1\\377\\"");
FRAME void odd(void) { SPIN_US(60000); /* secret ${MARKUP}${BYTES} */ }
FRAME void plain(void) { SPIN_US(30000); }
int main(void) { odd(); plain(); return 0; }
`;
const NAME = MARKUP.replace('"', "");
const FILE = `'<b>&]]><!--.c`;

function recordOddNames() {
  const folder = newFolder();
  writeFileSync(join(folder, FILE), SOURCE, "latin1");
  const program = build(join(folder, FILE));
  dogfish(folder, "record", "-o", "<i>.dogfish", "--", program, MARKUP);
  return folder;
}

const folder = RECORDS.skip || recordOddNames();

function exported(format, ...words) {
  const path = join(newFolder(), `out.${format}`);
  dogfish(folder, "export", "--format", format, "-o", path, ...words);
  return path;
}

const wholePage = RECORDS.skip || exported("html");

const isPwned = (page) => page.evaluate(() => "pwned" in window || !!document.querySelector("b b"));

test("the page has trees and code, in which odd names stay text", RECORDS, async (t) => {
  const { page, sees, texts, press, button } = await openFile(t, wholePage);
  assert.equal(await page.title(), "<i>.dogfish · dogfish");
  await sees(".headline p", /^program .* samples/);
  await sees(".table-row .name", /plain/);
  assert.equal((await texts(".table-row .name"))[0], `${NAME}\\x01\\xff`);
  await press("j", "*");
  await sees(".table-row.caller .name", /^main$/m);
  await sees(".sidebar [aria-label=Callers]", /main/);

  await press("Enter");
  await sees(".code-browser", /secret =1;"'<\/script><!--]]><img/);
  await sees(".code-head .whereabouts", /'<b>&]]><!--\.c:3/);
  await button("AT&T").click();
  await sees(".assembly .operation", /%r/);
  await sees(".reference", /Flags/);

  await press("Escape", "f", "4", "/");
  await page.keyboard.type("PLAIN");
  await sees(".toolbar output", /^1 found, [1-5]\d\.\d%$/);
  assert.doesNotMatch(page.url(), /focus/);
  await button("About: About this export").click();
  await sees(".about", /<img src=x onerror=window\.pwned=1>/);
  assert.equal(await page.getByRole("button", { name: /^(Edit|Start|Thread|Process)/ }).count(), 0);
  assert.equal(await isPwned(page), false);
});

test("its query is applied and stated, and source can stay out", RECORDS, async (t) => {
  const path = exported("html", "--focus", "plain", "--no-source");
  const { sees, texts, press, button } = await openFile(t, path, { hash: "#panes=source" });
  await sees(".chips li", ["Focusplain"]);
  await sees(".chips output", /^Shares are of these .* of the recording$/);
  await sees(".table-row .name", /^plain/);
  assert.ok(!(await texts(".table-row .name")).includes("main"));
  assert.equal(await button("Remove: Focus plain").count(), 0);
  await press("j", "Enter");
  await sees(".code-browser .notices", /left out, with --no-source/);
  assert.doesNotMatch((await texts(".code-browser")).join(), /SPIN_US/);

  const policy = /Content-Security-Policy" content="([^"]*)/.exec(readFileSync(path, "utf8"))[1];
  assert.match(policy, /^default-src 'none'; script-src 'sha256-[^ ]*'; style-src 'sha256-/);
  assert.doesNotMatch(policy, /unsafe|\*|http|self|connect/);
});

test("a refused export leaves its file alone", RECORDS, () => {
  const path = join(newFolder(), "old.html");
  writeFileSync(path, "old");
  assert.throws(
    () => dogfish(folder, "export", "--format", "html", "--thread-frames", "-o", path),
    { status: 2, stderr: /html has no process or thread frames/ },
  );
  assert.equal(readFileSync(path, "utf8"), "old");
});

test("the flame graph zooms, searches and explains", RECORDS, async (t) => {
  const { page, sees, button } = await openFile(t, exported("svg", "--thread-frames"));
  assert.equal(await page.locator("parsererror").count(), 0);
  const frame = (name) => page.getByLabel(name, { exact: true });
  const widthOf = async (name) => (await frame(name).boundingBox()).width;
  const odd = `${NAME}\\x01\\xff`;
  await frame(odd).hover();
  await sees(".tooltip div", /^=1;'<.*\nprogram · '<b>&]]><!--\.c:3\ntotal \d.* ms .*\nself \d/);
  assert.ok((await widthOf("plain")) < (await widthOf(odd)));

  await frame("plain").click();
  assert.ok((await widthOf("plain")) >= (await widthOf("main")));
  assert.equal(await frame(odd).isVisible(), false);
  await button("Reset zoom").click();
  assert.equal(await frame(odd).isVisible(), true);

  await page.keyboard.press("/");
  await page.keyboard.type("PLAIN");
  await sees("output", /^1 found, [1-5]\d\.\d%$/);
  await page.keyboard.press("Escape");
  await sees("output", [""]);
  assert.equal(await isPwned(page), false);
});

test("without scripts, both still tell what ran", RECORDS, async (t) => {
  const options = { javaScriptEnabled: false, colorScheme: "dark" };
  const picture = await openFile(t, exported("svg", "--charge", "plain"), options);
  await picture.sees(".frames text", /^=1;'<\/script><!--]]><img/m);
  await picture.sees(".notice", /Showing: plain charged to its callers/);
  const { page, sees } = await openFile(t, wholePage, options);
  await sees("#plain pre", /=1;'<.* '<b>&]]><!--\.c:3/);
  await eventually(async () => assert.ok(await page.locator("#plain pre").isVisible()));
});

test("the viewer downloads its query in any format", RECORDS, async (t) => {
  const { page, button } = await openViewer(t, folder, { search: "?focus=plain" });
  const download = async (format) => {
    await button("Export: Export").click();
    const started = page.waitForEvent("download");
    await page.getByRole("menuitem", { name: new RegExp(`^${format}`) }).click();
    const file = await started;
    return [file.suggestedFilename(), readFileSync(await file.path(), "utf8")];
  };
  const [name, stacks] = await download("folded");
  assert.match(name, /\.folded$/);
  assert.equal(stacks, dogfish(folder, "export", "--format", "folded", "--focus", "plain"));
  await button("Export: Export").click();
  await page.getByLabel("Include source code").uncheck();
  await page.keyboard.press("Escape");
  assert.match((await download("html"))[1], /"has_source":false.*\["focus","plain"\]/);
});
