// An exported page opens its trees by itself, and must answer as the server does.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { dogfish, newFolder, openFile, openViewer, project } from "./harness.js";

const [{ text: ANSWERER }] = buildSync({
  entryPoints: [project("web/src/snapshot/answer.ts")],
  bundle: true,
  write: false,
  globalName: "held",
  footer: { js: "globalThis.held = held;" },
}).outputFiles;

function generator(seed) {
  const below = (limit) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * limit);
  return { below, pick: (choices) => choices[below(choices.length)] };
}

/** Exports folded stacks, and returns a function that puts a question to the page. */
async function exportStacks(t, lines) {
  const folder = newFolder();
  writeFileSync(join(folder, "stacks.txt"), lines.join("\n") + "\n");
  dogfish(folder, "export", "stacks.txt", "--format", "html", "-o", "page.html");
  const file = await openFile(t, join(folder, "page.html"));
  await file.page.evaluate(ANSWERER);
  const [metric] = JSON.parse(await file.page.locator("#snapshot").textContent()).metrics;
  const searchOf = (question) => new URLSearchParams({ metric, ...question }).toString();
  const answer = async (words) => JSON.stringify(await globalThis.held.answer(...words));
  const ask = async (route, question) =>
    JSON.parse(await file.page.evaluate(answer, [route, searchOf(question)]));
  return { ...file, folder, searchOf, ask };
}

// A set of paths has many texts.
function essence(answer) {
  const { open, functions, matches } = answer;
  return {
    ...answer,
    open: open?.match(/\d+/g)?.sort(),
    functions: functions?.map((target) => ({ ...target, self: 0, total: 0 })),
    matches: matches && [matches.functions, matches.total],
  };
}

test("a random walk through the trees gets the server's answers", async (t) => {
  const { below, pick } = generator(7);
  const names = ["a", "B", "cab", "d", "e", "f_[k]"];
  const stackOf = () => Array.from({ length: 1 + below(7) }, () => pick(names)).join(";");
  const lines = Array.from({ length: 60 }, () => `${stackOf()} ${1 + below(1e6)}`);
  const { folder, searchOf, ask } = await exportStacks(t, lines);
  const { url } = await openViewer(t, folder, { words: ["stacks.txt"], javaScriptEnabled: false });
  const both = async (route, question) => {
    const live = await (await fetch(`${url}api/${route}?${searchOf(question)}`)).json();
    assert.deepEqual(
      essence(await ask(route, question)),
      essence(live),
      route + searchOf(question),
    );
    return live;
  };
  for (const tree of ["heavy", "tree", "branches"]) {
    let opened = {};
    for (let step = 0; step < 10; step++) {
      const found = below(3) ? {} : { search: pick(["A", "b", "e"]) };
      const sort = pick(["self", "total", "name"]);
      const page = { tree, ...opened, ...found, sort, reversed: below(2), first: 0, count: 1000 };
      const { rows } = await both("rows", page);
      const first = below(rows.length);
      const { ancestors } = await both("rows", { ...page, first, count: 3 });
      const path = [...ancestors, rows[first].id].join(".");
      const action = ["open", "hottest", "all", "close", "find"][step % 5];
      const next = await both("expand", { tree, ...opened, ...found, path, action });
      opened = { open: next.open, path: next.path };
      await both("neighbours", { function: rows[first].id });
      await both("totals", found);
      if (tree !== "branches") await both("flame", { tree, ...found, path, width: 1 + below(50) });
    }
  }
});

test("a tree that is cut says so, and keeps each function's figures whole", async (t) => {
  const chain = Array.from({ length: 1001 }, () => "deep").join(";");
  const lines = Array.from({ length: 300 }, (_, index) => `root${index};${chain};leaf 1`);
  const { page, sees, ask } = await exportStacks(t, [...lines, "main;leaf 700"]);
  await sees(".notices", /heaviest 300,000 of 300,902 call paths.*30\.0% of the cost/);
  await sees(".table-row:first-child", /^100\.0%1,000100\.0%1,000leaf/);
  await page.locator(".table-row .twisty").first().click();
  await sees(".table-row.caller .name", ["main", "[left out]"]);
  await sees(".table-row.caller .weight:first-child", ["70.0%700", "30.0%300"]);
  assert.equal((await ask("totals", { search: "leaf" })).matches.total, 1000);
  await page.locator(".table-row.caller").last().dblclick();
  await sees(".message h2", /^This row stands for calls that are left out/);
});
