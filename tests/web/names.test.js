// Long C++ names, which must keep the part that tells them apart.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  RECORDS,
  build,
  dogfish,
  eventually,
  newFolder,
  openFile,
  openViewer,
  record,
  watchCanvasText,
} from "./harness.js";

const SOURCE = `
#include "spin.h"
namespace a_namespace_whose_name_is_longer_than_any_column_of_a_small_window_has_room_for
{
template <typename... Types> struct Box {};
struct Needle {};
template <typename Type> struct Table {
    FRAME void operator<<(int) { SPIN_US(200000); }
};
FRAME void run() { Table<Box<Needle, Box<Needle, long>>>() << 1; NO_TAIL_CALL(); }
}
int main() { a_namespace_whose_name_is_longer_than_any_column_of_a_small_window_has_room_for::run(); }
`;

function recordSource(text) {
  const source = join(newFolder(), "names.cpp");
  writeFileSync(source, text);
  return record(build(source));
}

const folder = RECORDS.skip || recordSource(SOURCE);
const viewport = { width: 1024, height: 700 };

/** Whether the last letter of an element's text is drawn where it can be seen. */
function showsItsEnd(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const last = walker.lastChild();
  const range = document.createRange();
  range.setStart(last, last.length - 1);
  range.setEnd(last, last.length);
  return range.getBoundingClientRect().right <= element.getBoundingClientRect().right + 1;
}

test("a name that does not fit keeps its last part, wherever it stands", RECORDS, async (t) => {
  const { page, sees, press } = await openViewer(t, folder, { viewport });
  const keepsItsEnd = async (selector) => {
    await sees(selector, /::Table<…>::operator<<$/m);
    assert.ok(await page.locator(selector).first().evaluate(showsItsEnd), selector);
  };
  await keepsItsEnd(".table-row .name");
  assert.match(await page.locator(".table-row .name").first().getAttribute("title"), /Needle/);
  await press("j", ".");
  await keepsItsEnd(".menu .subject");
  await press("Escape", "f");
  await keepsItsEnd(".chips b");
  await press("j", "Enter");
  await keepsItsEnd(".code-head h2");
});

test("a match that is folded away is still marked", RECORDS, async (t) => {
  const { page, sees } = await openViewer(t, folder, { viewport, search: "?search=needle" });
  await sees(".table-row mark", ["…"]);
  await page.getByRole("searchbox").fill("::OPERATOR");
  await sees(".table-row mark", ["::operator"]);
});

test("a box of the flame graph keeps the last part too", RECORDS, async (t) => {
  const { page, press } = await openViewer(t, folder, { viewport: { width: 700, height: 700 } });
  const labels = await watchCanvasText(page);
  await press("4");
  await eventually(async () => assert.ok((await labels()).includes("…::operator<<")));
});

const LIBRARY_SOURCE = `
#include "spin.h"
#include <string>
#include <vector>
template <typename Type> FRAME void sift() { SPIN_US(100000); }
int main() { sift<std::vector<std::string>>(); NO_TAIL_CALL(); }
`;
const SHORT = "sift<std::vector<std::string>>";
const libraryFolder = RECORDS.skip || recordSource(LIBRARY_SOURCE);

async function checkSpellings({ page, sees, press }) {
  const first = page.locator(".table-row .name").first();
  await sees(".table-row .name", new RegExp(`^${SHORT}$`, "m"));
  assert.match(await first.getAttribute("title"), /basic_string<char, std::char_traits/);
  for (const text of ["vector<std::string>", "char_traits"]) {
    await page.getByRole("searchbox").fill(text);
    await sees(".toolbar output", /^1 found/);
    await page.getByRole("searchbox").fill("no such name");
    await sees(".toolbar output", /^none/);
  }
  await page.getByRole("searchbox").fill("");
  await page.getByRole("button", { name: "Full names" }).click();
  await sees(".table-row .name", /^sift<std::vector<std::__cxx11::basic_string<char, std::char_t/m);
  await press("F");
  await sees(".table-row .name", new RegExp(`^${SHORT}$`, "m"));
}

test("the library's names are short until full ones are asked for", RECORDS, async (t) => {
  await checkSpellings(await openViewer(t, libraryFolder, { search: "?view=heavy" }));
});

function exported(format) {
  const path = join(newFolder(), `out.${format}`);
  dogfish(libraryFolder, "export", "--format", format, "-o", path);
  return path;
}

test("the exports shorten them too", RECORDS, async (t) => {
  await checkSpellings(await openFile(t, exported("html"), { hash: "#view=heavy" }));
  const { page, sees } = await openFile(t, exported("svg"));
  await sees(".frames text", new RegExp(`^${SHORT}$`, "m"));
  await page.getByText(SHORT).hover();
  await sees(".tooltip", /char_traits/);
  await page.getByRole("searchbox").fill("<std::string>");
  await sees("output", /^1 found/);
  await page.getByRole("button", { name: "Full names" }).click();
  await sees(".frames text", /^sift<std::vector<std::__cxx11::basic_string</m);
});
