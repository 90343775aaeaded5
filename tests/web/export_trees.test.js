// An exported page opens its trees by itself, and must answer as the server does.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const project = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const DOGFISH = process.env.DOGFISH ?? project("build/dogfish");

// That part of the page needs no browser: it only reads the page's elements.
const [{ text: ANSWERER }] = buildSync({
  entryPoints: [project("web/src/snapshot/answer.ts")],
  bundle: true,
  write: false,
  globalName: "held",
}).outputFiles;

function generator(seed) {
  const below = (limit) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * limit);
  return { below, pick: (choices) => choices[below(choices.length)] };
}

/** Exports folded stacks. `ask` puts a question to the page. */
function exportStacks(t, lines) {
  const folder = mkdtempSync(join(tmpdir(), "dogfish-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "stacks.txt");
  writeFileSync(file, lines.join("\n") + "\n");
  const page = execFileSync(DOGFISH, ["export", file, "--format", "html"], {
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1e8,
  });
  const [, manifest] = /id="snapshot">([^<]*)/.exec(page);
  const parts = [...page.matchAll(/data-part="([^"]*)">([^<]*)/g)];
  const { answer } = new Function("document", `${ANSWERER}; return held`)({
    getElementById: () => ({ textContent: manifest }),
    querySelectorAll: () =>
      parts.map(([, part, textContent]) => ({ dataset: { part }, textContent })),
  });
  const [metric] = JSON.parse(manifest).metrics;
  const searchOf = (question) => new URLSearchParams({ metric, ...question }).toString();
  const ask = async (route, question) =>
    JSON.parse(JSON.stringify(await answer(route, searchOf(question))));
  return { file, searchOf, ask };
}

/** Returns its address. */
async function serve(t, file) {
  const server = spawn(DOGFISH, ["view", file, "--no-browser"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  t.after(async () => {
    server.kill();
    assert.deepEqual(await ended, [0, null]);
  });
  return (await once(createInterface(server.stdout), "line"))[0];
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
  const { file, searchOf, ask } = exportStacks(t, lines);
  const url = await serve(t, file);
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
  const { ask } = exportStacks(t, [...lines, "main;leaf 700"]);
  const { notices, matches } = await ask("totals", { search: "leaf" });
  assert.match(
    notices.at(-1).message,
    /heaviest 300,000 of 300,902 call paths.*30\.0% of the cost/,
  );
  assert.equal(matches.total, 1000);
  const page = { tree: "heavy", sort: "self", first: 0, count: 3 };
  const [leaf] = (await ask("rows", page)).rows;
  const { rows } = await ask("rows", { ...page, open: leaf.id });
  const brief = (list) => list.map(({ name, total }) => `${name} ${total}`);
  assert.deepEqual(brief(rows), ["leaf 1000", "main 700", "[left out] 300"]);
  const { callers } = await ask("neighbours", { function: leaf.id });
  assert.deepEqual(brief(callers.rows), ["main 700", "[left out] 300"]);
  await assert.rejects(ask("code", { function: rows[2].id }), /calls that are left out/);
});
