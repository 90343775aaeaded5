// Prints the median milliseconds from opening an export to its first whole view: node pages.js FILE
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const ROUNDS = 3;
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
});
const times = [];
for (let round = 0; round < ROUNDS; round++) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 850 } });
  await page.goto(pathToFileURL(process.argv[2]).href);
  times.push(
    await page.evaluate(async () => {
      const frame = () =>
        new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      do await frame();
      while (!document.querySelector(".table-row, .controls"));
      return performance.now();
    }),
  );
  await page.close();
}
await browser.close();
console.log(times.sort((a, b) => a - b)[ROUNDS >> 1]);
