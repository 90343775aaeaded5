// The target picker's hosts. tests/e2e/test_view_hosts.py runs this on a desk of its own, beside the
// host alpha, which is announced and is `solver-box` in ssh's config, and runs $WORKER.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, newFolder, openViewer } from "./harness.js";

test("a host is picked, and one of its processes is recorded", async (t) => {
  const { page, button, sees, texts, press } = await openViewer(t, newFolder());
  const asked = [];
  page.on("request", (request) => request.url().includes("host") && asked.push(request.url()));
  await button("A running process").click();
  await sees("[role=option]", /dogfish/);
  assert.deepEqual(asked, []);

  // On a busy machine, the announcement may miss the time that one opening listens for.
  await eventually(async () => {
    await press("Escape");
    await button("On: This machine").click();
    await page.locator(".host-menu [role=status]").waitFor({ state: "detached" });
    assert.match((await texts(".host-menu button")).join(), /alpha/);
  });
  await sees(".host-menu button", ["This machine", "solver-box", "192.0.2.2<b>alpha</b>"]);
  await page.getByLabel("Host name").fill("-oProxyCommand=x");
  await press("Enter");
  await sees(".processes [role=alert]", /is not a \[USER@\]HOST/);

  await button("On: -oProxyCommand=x").click();
  await page.getByRole("menuitemradio", { name: "solver-box" }).click();
  await page.getByRole("option", { name: process.env.WORKER }).click();
  await button("Start").click();
  await sees(".hottest .name", /^leaf/);
  await button("Stop").click();
  await sees(".table-row .name", /^leaf/);
  await sees(".record-bar .target", /^solver-box: worker \(\d+\)/);
});
