// Writes the content security policy of an exported page: it may use the script and the style sheet
// in this folder of bundles, inline, and may request nothing.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.argv[2];

function sourceOf(name) {
  const text = readFileSync(join(folder, name));
  if (/<!--|<\/(script|style)/i.test(text)) throw new Error(`${name} cannot stand inside a page`);
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

const directives = [
  "default-src 'none'",
  `script-src ${sourceOf("main.js")}`,
  `style-src ${sourceOf("main.css")}`,
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
];
writeFileSync(join(folder, "policy.txt"), directives.join("; "));
