// Spins in known functions. The argument chooses how: plain, family or killed.
const { execFileSync } = require("node:child_process");
const { Worker, isMainThread } = require("node:worker_threads");

function leaf(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += Math.sqrt(i) % 7; // line: hot
  return sum;
}

// With a rest of the function after the call, and called once, so that it stays interpreted.
function outer(rounds) {
  return Array.from({ length: rounds }, () => leaf(2e6)).length + 1; // line: anonymous
}

function inWorker() {
  return outer(3) + 1;
}

const how = process.argv[2];
if (isMainThread) {
  console.log(process.pid, process.env.NODE_OPTIONS ?? "");
  outer(5);
} else {
  inWorker();
}
if (how === "family") {
  new Worker(__filename);
  execFileSync(process.execPath, ["a module.mjs"], { stdio: "inherit" });
}
if (how === "killed") process.kill(process.pid, "SIGKILL");
