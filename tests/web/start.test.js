// From the Start button to an open recording.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { basename } from "node:path";
import { test } from "node:test";
import { RECORDS, build, newFolder, openViewer, programSource, record } from "./harness.js";

test("a command is recorded, opened, and listed afterwards", RECORDS, async (t) => {
  const { page, button, sees } = await openViewer(t, newFolder());
  await sees(".card.menu", /None in this folder yet/);
  await sees("footer .dropdown", ["Time profile"]);
  assert.ok(await button("Start").isDisabled());
  await page.getByLabel("Command line").fill(build(programSource("chain.c")));
  await button("Start").click();
  await sees(".table-row .name", /^leaf/);
  await button("Start").click();
  await sees(".masthead .quiet", ["program-2.dogfish"]);
  await button("dogfish").click();
  await sees(".card.menu .cut", ["program-2.dogfish", "program.dogfish"]);
});

test("Start works where perf events are forbidden, and the engine is named", async (t) => {
  const prefix = [build(programSource("deny_perf_events.c"))];
  const { page, button, sees } = await openViewer(t, newFolder(), { prefix });
  await page.getByLabel("Command line").fill(build(programSource("chain.c")));
  await button("Start").click();
  await sees(".table-row .name", /^leaf/);
  await sees(".headline .muted", /ptrace engine$/);
});

test("a running process shows its hottest functions live, until Stop", RECORDS, async (t) => {
  const program = build(programSource("worker.c"));
  const worker = spawn(program);
  t.after(() => worker.kill());
  const { page, button, sees, press } = await openViewer(t, newFolder());
  await button("A running process").click();
  await page.getByRole("searchbox").fill(program);
  await sees("[role=option]", new RegExp(`^${worker.pid}program.*% CPU$`));
  await press("Enter", "Enter");
  await sees(".hottest .name", /^leaf/);
  await page.reload();
  await sees(".live h1", ["Recording program"]);
  await button("Stop").click();
  await sees(".table-row .name", /^leaf/);
  assert.equal(worker.exitCode, null);
});

test("a command that fails shows its output", RECORDS, async (t) => {
  const { page, button, sees, press } = await openViewer(t, newFolder());
  await page.getByLabel("Command line").fill("echo '<b>no input</b>' >&2; exit 3");
  await press("Enter");
  await sees(".live h1", /ended with status 3/);
  await sees(".output", /^<b>no input<\/b>/);
  await sees(".live h2", ["Output"]);
  await button("Back").click();
  assert.match(await page.getByLabel("Command line").inputValue(), /exit 3/);
});

test("typing follows the choice of a target above an open recording", RECORDS, async (t) => {
  const { page, button, sees } = await openViewer(t, record("true"));
  await button("Start").click();
  await button("A running process").click();
  await page.locator('[aria-label="Search processes"]:focus').waitFor();
  await page.keyboard.type("2");
  assert.equal(await page.getByLabel("Search processes").inputValue(), "2");
  await page.getByLabel("Search processes").blur();
  await page.keyboard.press("3");
  await sees('[role=tab][aria-selected="true"]', ["Heavy"]);
});

test("the live page says when news stops, and goes on when it is back", RECORDS, async (t) => {
  const { page, button, sees, press } = await openViewer(t, newFolder());
  await page.getByLabel("Command line").fill(`sleep 60 | ${build(programSource("worker.c"))}`);
  await press("Enter");
  await sees(".hottest .name", /^leaf/);
  await page.route("**/api/live?*", (route) => route.abort());
  await sees("main h1, main h2", ["The viewer's server does not answer."]);
  await page.unrouteAll();
  await page.route("**/api/live?*", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ json: { ...(await response.json()), functions: [] } });
  });
  await sees(".hottest", ["Looking up names…"]);
  await page.unrouteAll({ behavior: "wait" });
  await button("Stop").click();
  await sees(".table-row .name", /^leaf/);
});

test("a command runs in a folder that is given with a tilde", RECORDS, async (t) => {
  const folder = newFolder();
  const { page, sees, press } = await openViewer(t, newFolder());
  await page.getByLabel("Command line").fill("pwd; false");
  await page.getByLabel("Run in").fill(`~/${basename(folder)}`);
  await press("Enter");
  await sees(".output", new RegExp(`^${folder}\n`));
});
