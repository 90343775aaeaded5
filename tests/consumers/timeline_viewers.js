// Opens a file in a viewer, in Chromium, and prints what the viewer made of it as JSON.
//   node timeline_viewers.js tracing|devtools|speedscope FILE [FOLDER OF THE TRACING PAGE]
// With $SCREENSHOT it saves a picture there.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { chromium } from "playwright-core";

const require = createRequire(import.meta.url);
const [viewer, path, folder] = process.argv.slice(2);
const text = readFileSync(path, "utf8");

// Debian's Chromium lacks the page of chrome://tracing, but Go's `trace` tool comes with it.
async function tracing(page) {
  const read = (name) => readFileSync(`${folder}/${name}`, "utf8");
  // It needs an origin that may store its settings.
  await page.goto(`file://${folder}/`);
  await page.setContent(`<!DOCTYPE html><script>${read("webcomponents.min.js")}</script>
    ${read("trace_viewer_full.html")}<style>tr-ui-timeline-view { height: 98vh }</style>`);
  return page.evaluate((text) => {
    const model = new window.tr.Model();
    new window.tr.importer.Import(model).importTraces([text]);
    const container = document.createElement("track-view-container");
    container.id = "track_view_container";
    const view = document.createElement("tr-ui-timeline-view");
    view.track_view_container = container;
    window.Polymer.dom(view).appendChild(container);
    window.Polymer.dom(document.body).appendChild(view);
    view.model = model;
    const pathOf = (slice) => [
      ...(slice.parentSlice ? pathOf(slice.parentSlice) : []),
      slice.title,
    ];
    return {
      warnings: model.importWarnings.map((warning) => warning.message),
      samples: model.samples.map((sample) => sample.weight),
      counters: model.getAllCounters().map((counter) => [counter.name, counter.numSamples]),
      slices: model.getAllThreads().flatMap((thread) =>
        thread.sliceGroup.slices.map((slice) => ({
          thread: thread.name,
          category: slice.category,
          path: pathOf(slice),
          self_ms: slice.selfTime,
          args: slice.args,
        })),
      ),
    };
  }, text);
}

async function devtools(page) {
  await page.goto("devtools://devtools/bundled/trace_app.html");
  await page.getByText("Performance").first().waitFor();
  return page.evaluate(async (text) => {
    const { ViewManager } = await import("./ui/legacy/legacy.js");
    await ViewManager.ViewManager.instance().showView("timeline");
    const { TimelinePanel } = await import("./panels/timeline/timeline.js");
    const panel = TimelinePanel.TimelinePanel.instance();
    await panel.loadFromFile(new File([text], "trace.json"));
    while (!panel.hasActiveTrace()) await new Promise((resolve) => setTimeout(resolve, 50));
    const { Renderer } = panel.getParsedTraceForLayoutTests();
    const pathOf = (node) => [...(node.parent ? pathOf(node.parent) : []), node.entry.name];
    return [...Renderer.entryToNode.values()].map((node) => ({
      category: node.entry.cat,
      path: pathOf(node),
      self_ms: node.selfTime / 1000,
    }));
  }, text);
}

async function speedscope(page) {
  const Ajv = require("ajv");
  const checker = new Ajv();
  checker.validate(require("speedscope/dist/release/file-format-schema.json"), JSON.parse(text));
  await page.goto(`file://${require.resolve("speedscope/dist/release/index.html")}`);
  await page.locator("input[type=file]").setInputFiles(path);
  await page.waitForFunction(() => document.title !== "speedscope");
  await page.keyboard.press("3");
  await page.getByText("Symbol Name").waitFor();
  await page.locator("tr:has(td):visible").first().waitFor();
  const rows = await page.$$eval("tr:has(td):visible", (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.innerText.trim())),
  );
  return { schema_errors: checker.errors ?? [], title: await page.title(), rows };
}

// The headless shell has no DevTools.
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
});
try {
  const page = await browser.newPage({ viewport: { width: 1500, height: 1000 } });
  page.on("pageerror", (error) => console.error(error.message));
  const found = await { tracing, devtools, speedscope }[viewer](page);
  if (process.env.SCREENSHOT) {
    await page.waitForTimeout(2000);
    await page.screenshot({ path: process.env.SCREENSHOT });
  }
  console.log(JSON.stringify(found));
} finally {
  await browser.close();
}
