// Starts `dogfish view` and Chromium as a user would. $DOGFISH names the binary under test.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const project = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const DOGFISH = process.env.DOGFISH ?? project("build/dogfish");
const TIMEOUT_MS = 20000;

/** The name of a function in showcase.c. */
export const MARKUP = "<script>window.pwned=1</script>";

const paranoid = Number(readFileSync("/proc/sys/kernel/perf_event_paranoid", "utf8"));
/** The options of a test that records. */
export const RECORDS = {
  skip: process.getuid() !== 0 && paranoid > 2 && "perf events are refused to this user",
};

const scratch = mkdtempSync(join(tmpdir(), "dogfish-test-"));
// The shell is the same engine without the windows, which take a third of the time.
const BROWSERS = ["/usr/bin/chromium-headless-shell", "/usr/bin/chromium"];
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? BROWSERS.find(existsSync) ?? BROWSERS[0],
});
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

export const newFolder = () => mkdtempSync(join(scratch, "f"));

/** A new folder with these files, each newer than the one before. */
export function folderWith(files) {
  const folder = newFolder();
  for (const [age, [name, text]] of Object.entries(files).entries()) {
    writeFileSync(join(folder, name), text);
    utimesSync(join(folder, name), age + 1, age + 1);
  }
  return folder;
}

export const programSource = (name) => project(`tests/programs/${name}`);

// Nothing of the caller's, least of all an editor or a debuginfod server, may reach the tests.
// Nor may the presets that one test saves reach the next.
const environment = (folder) => ({
  PATH: process.env.PATH,
  HOME: scratch,
  XDG_CONFIG_HOME: join(scratch, "settings", basename(folder)),
  LC_ALL: "C.UTF-8",
  // Only a desk of tests/e2e/hosts.py has a bus, and so an Avahi, that a test may ask.
  DBUS_SYSTEM_BUS_ADDRESS: process.env.DOGFISH_TEST_BUS ?? "unix:path=/dev/null",
});

export function dogfish(folder, ...words) {
  return execFileSync(DOGFISH, words, {
    cwd: folder,
    env: environment(folder),
    encoding: "utf8",
    stdio: "pipe",
  });
}

export function build(source) {
  const output = join(newFolder(), "program");
  const includes = [`-I${programSource("")}`, `-I${project("include")}`];
  execFileSync("gcc", [
    "-D_GNU_SOURCE",
    "-O2",
    "-g",
    "-pthread",
    ...includes,
    source,
    "-o",
    output,
    "-lm",
  ]);
  return output;
}

/** Returns the folder that holds run.dogfish. */
export function record(...command) {
  const folder = newFolder();
  dogfish(folder, "record", "-o", "run.dogfish", "--", ...command);
  return folder;
}

/** The same for a made-up trace. */
export function generateTrace(events) {
  const folder = newFolder();
  execFileSync(join(dirname(DOGFISH), "bench/bench_generate_trace"), [
    join(folder, "run.dogfish"),
    String(events),
  ]);
  return folder;
}

/** Returns the folder that holds `run`, the set of a made-up job. */
export function generateRanks(ranks, samples, ranksPerHost) {
  const folder = newFolder();
  execFileSync(join(dirname(DOGFISH), "bench/bench_generate_ranks"), [
    join(folder, "run"),
    ...[ranks, samples, ranksPerHost].map(String),
  ]);
  return folder;
}

/** Retries a check until it holds. */
export async function eventually(check) {
  for (const deadline = Date.now() + TIMEOUT_MS; ;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }
}

/** Returns a function that gives all the text that the page has drawn on a canvas since. */
export async function watchCanvasText(page) {
  const drawn = await page.evaluateHandle(() => {
    const texts = [];
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
      texts.push(text);
      fillText.call(this, text, ...place);
    };
    return texts;
  });
  return () => drawn.jsonValue();
}

/** Opens the viewer of a folder. The test fails on any error in the page, or request beyond it. */
export async function openViewer(
  test,
  folder,
  { words = [], search = "", prefix = [], ...options } = {},
) {
  const [program, ...rest] = [...prefix, DOGFISH, "view", "--no-browser", ...words];
  const server = spawn(program, rest, {
    cwd: folder,
    env: environment(folder),
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  const [url] = await once(createInterface(server.stdout), "line");
  const viewer = await openPage(test, url, search, options, () => server.kill());
  test.after(async () => assert.deepEqual(await ended, [0, null]));
  return { ...viewer, server };
}

/** Opens a file from the disk, on the same terms. */
export function openFile(test, path, { hash = "", ...options } = {}) {
  return openPage(test, pathToFileURL(path).href, hash, options);
}

async function openPage(test, url, search, options, onClosed) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 850 }, ...options });
  const faults = [];
  page.setDefaultTimeout(TIMEOUT_MS);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  page.on(
    "console",
    (line) => line.text().startsWith("Failed to load") || faults.push(line.text()),
  );
  test.after(async () => {
    await page.close();
    onClosed?.();
    assert.deepEqual(faults, []);
  });
  await page.goto(url + search);
  const texts = (selector) => page.locator(selector).allTextContents();
  return {
    page,
    texts,
    row: (name) =>
      page.locator(".table-row", { has: page.getByText(name, { exact: true }) }).first(),
    button: (name) => page.getByRole("button", { name, exact: true }),
    /** Waits until the texts of all that match are these, or together match this pattern. */
    sees: (selector, wanted) =>
      eventually(async () => {
        const found = await texts(selector);
        if (wanted instanceof RegExp) assert.match(found.join("\n"), wanted);
        else assert.deepEqual(found, wanted);
      }),
    async press(...keys) {
      for (const key of keys) {
        await page.locator('[aria-busy="true"]').first().waitFor({ state: "detached" });
        await page.keyboard.press(key);
      }
    },
  };
}
