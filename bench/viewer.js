// Times the viewer in Chromium, and prints the figures as JSON: node viewer.js DOGFISH FILE
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const ROUNDS = 5;
const [dogfish, file] = process.argv.slice(2);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

// Runs in the page. A step lasts from the user's input to the frame after its last answer.
function installClock() {
  let pending = 0;
  let waiter;
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const realFetch = window.fetch;
  window.fetch = async (...request) => {
    pending++;
    const response = await realFetch(...request);
    const answer = await response.json();
    setTimeout(() => --pending || waiter?.());
    return { ok: response.ok, json: async () => answer };
  };
  async function settled() {
    do {
      if (pending) await new Promise((resolve) => (waiter = resolve));
      await frame();
    } while (
      pending ||
      document.querySelector('[aria-busy="true"]') ||
      !document.querySelector(".toolbar")
    );
    return performance.now();
  }
  window.painted = settled().then((atMs) => performance.timeOrigin + atMs);
  for (const type of ["keydown", "pointerup", "wheel"])
    addEventListener(
      type,
      (event) => {
        const end = window.endStep;
        setTimeout(() => settled().then((atMs) => end?.(atMs - event.timeStamp)));
      },
      true,
    );
}

function stepsOf(page) {
  const key = (name) => () => page.keyboard.press(name);
  const dragRange = (from, to) => async () => {
    const lane = await page.locator(".lane canvas").first().boundingBox();
    await page.mouse.move(lane.x + from * lane.width, lane.y + 5);
    await page.mouse.down();
    await page.mouse.move(lane.x + to * lane.width, lane.y + 5);
    await page.mouse.up();
  };
  const click = (selector, position) => () => page.locator(selector).first().click({ position });
  // A step without a name only leads to the next.
  return [
    ["select a function", key("j")],
    ["select the next", key("j")],
    ["open its callers", key("ArrowRight")],
    ["open its hottest callers", key("h")],
    ["", key("-")],
    ["open the code", key("Enter")],
    ["leave the code", key("Escape")],
    ["sort by name", click(".column-name button")],
    ["sort by self", click(".column-self button")],
    ["go to the last row", key("End")],
    ["", key("Home")],
    ["drag a time range", dragRange(0.05, 0.95)],
    ["zoom the strip", key("z")],
    ["open the thread menu", key("t")],
    ["", key("Escape")],
    ["choose a thread", click(".lane:not(.group) button")],
    ["clear the filters", click("text=Clear all")],
    ["charge a function", key("c")],
    ["remove a chip", key("Backspace")],
    ["collapse recursion", key("r")],
    ["", key("Backspace")],
    ["", key("j")],
    ["flatten a library", key("L")],
    ["", key("Backspace")],
    ["", key("/")],
    ["search", key("1")],
    ["", key("Escape")],
    ["show the tree", key("2")],
    ["", key("j")],
    ["open a whole subtree", key("*")],
    ["scroll", () => page.mouse.move(600, 700).then(() => page.mouse.wheel(0, 20000))],
    ["", key("-")],
    ["show both", key("3")],
    ["show the flame graph", key("4")],
    ["zoom it", click(".flame canvas", { x: 10, y: 130 })],
    ["show the inverted one", key("5")],
    ["show all branches", key("6")],
    ["open a branch", key("ArrowRight")],
  ];
}

// Of the largest renderer, with what it shares with other processes divided among them.
async function tabBytes(browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const bytesOf = ({ id }) =>
    1024 * /^Pss: +(\d+)/m.exec(readFileSync(`/proc/${id}/smaps_rollup`, "utf8"))[1];
  return Math.max(...processInfo.filter(({ type }) => type === "renderer").map(bytesOf));
}

async function openPage(browser) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(installClock);
  return page;
}

async function timeStep(page, act) {
  await page.waitForTimeout(100);
  await page.evaluate(() => {
    window.step = new Promise((resolve) => (window.endStep = resolve));
  });
  await act();
  return page.evaluate(() => window.step);
}

async function round(browser) {
  const page = await openPage(browser);
  const startedMs = Date.now();
  const server = spawn(dogfish, ["view", "--no-browser", file], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const [url] = await once(createInterface(server.stdout), "line");
    await page.goto(url);
    const paintMs = (await page.evaluate(() => window.painted)) - startedMs;
    const steps = {};
    let mostBytes = 0;
    for (const [name, act] of stepsOf(page)) {
      const stepMs = await timeStep(page, act);
      if (name) steps[name] = stepMs;
      mostBytes = Math.max(mostBytes, await tabBytes(browser));
    }
    return { paintMs, steps, mostBytes };
  } finally {
    await page.close();
    server.kill();
    await once(server, "exit");
  }
}

// The least that a step can take: a bare page fetches a screenful of rows, and puts them in a table.
async function floorMs(browser) {
  const script = `addEventListener("keydown", async () => {
    history.pushState(null, "", "?" + Math.random());
    const rows = await (await fetch("rows")).json();
    document.querySelectorAll("td").forEach((cell, index) => (cell.textContent = rows[index]));
  })`;
  const [rows, columns] = [28, 6];
  const html = `<table class=toolbar width=100%>${`<tr>${"<td>".repeat(columns)}`.repeat(rows)}</table>`;
  const server = createServer((request, response) => {
    const isPage = request.url === "/";
    response.setHeader("Content-Type", isPage ? "text/html" : "application/json");
    const cells = Array.from({ length: rows * columns }, Math.random);
    response.end(isPage ? `${html}<script>${script}</script>` : JSON.stringify(cells));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const page = await openPage(browser);
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const times = [];
  for (let count = 0; count < 3 * ROUNDS; count++)
    times.push(await timeStep(page, () => page.keyboard.press("j")));
  await page.close();
  server.close();
  return median(times);
}

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
});
const rounds = [];
for (let count = 0; count < ROUNDS; count++) rounds.push(await round(browser));
const floor = await floorMs(browser);
await browser.close();
const names = Object.keys(rounds[0].steps);
console.log(
  JSON.stringify({
    paint_ms: median(rounds.map((result) => result.paintMs)),
    floor_ms: floor,
    tab_bytes: Math.max(...rounds.map((result) => result.mostBytes)),
    steps_ms: Object.fromEntries(
      names.map((name) => [name, median(rounds.map((result) => result.steps[name]))]),
    ),
  }),
);
