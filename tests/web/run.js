// `node run.js SHARE COUNT` runs one of COUNT shares of the test files, all in one browser.
import { readdirSync } from "node:fs";

const [share = 1, count = 1] = process.argv.slice(2).map(Number);
const files = readdirSync(new URL(".", import.meta.url))
  .filter((name) => name.endsWith(".test.js"))
  .sort()
  .filter((_, index) => index % count === share - 1);
// Together, so that every test is known before the first can end and close the browser.
await Promise.all(files.map((name) => import(`./${name}`)));
