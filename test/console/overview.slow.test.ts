import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { headFile } from "../../runtime/audit/chain.js";
import { DESK, work } from "../authoring/support.js";
import { eventually } from "./desk.js";
import { expectAccessible, inBrowser, openConsole, serveConsole } from "./harness.js";

inBrowser("the Overview", () => {
  test("it counts decisions as they come, and tells when the log was changed", async () => {
    const served = await serveConsole(DESK);
    const page = await openConsole(served, "/overview", { role: "viewer" });
    await page.getByText("No decisions in this period").waitFor();
    await work(served);
    await eventually(() => page.locator(".figure strong").allTextContents()).toEqual(["8", "1", "1", "$0.75"]);
    await page
      .getByRole("listitem")
      .filter({ hasText: /known-recipients.*1 deny/ })
      .waitFor();
    await page.getByRole("button", { name: "7 days" }).click();
    await page.reload();
    await page.getByText("The audit log verifies").waitFor();
    await expectAccessible(page, "overview");
    expect(await page.getByRole("button", { name: /^Run/ }).count()).toBe(0);
    expect((await served.viewer("POST /v1/backends/benchmark")).status).toBe(403);

    const log = join(served.folder, "state", "audit.jsonl");
    writeFileSync(log, readFileSync(log, "utf8").replace('"deny"', '"allow"'));
    await page.getByRole("button", { name: "Verify again" }).click();
    await page.getByText("The audit log does not verify").waitFor();
    for (const file of [log, headFile(log)]) rmSync(file);
    expect((await served.viewer("GET /v1/audit/verification")).body.intact).toBe(false);
  });

  test("the backends are timed and compared, with progress", { timeout: 240_000 }, async () => {
    const page = await openConsole(await serveConsole(DESK), "/overview");
    page.setDefaultTimeout(200_000);
    await page.getByRole("button", { name: "Run the agreement check" }).click();
    // Progress may come and go between two looks at the page.
    await page.evaluate(`new MutationObserver(() => (window.sawProgress ||= /Timing \\w+…/.test(document.body.textContent)))
      .observe(document.body, { subtree: true, childList: true, characterData: true })`);
    await page.getByRole("button", { name: "Run the benchmark" }).click();
    await page
      .getByRole("listitem")
      .filter({ hasText: /^cedar.*\d [nµm]s/ })
      .waitFor();
    expect(await page.evaluate("window.sawProgress")).toBe(true);
    await page.getByText(/and the reference agree on all|rego could not be loaded/).scrollIntoViewIfNeeded();
    await expectAccessible(page, "overview-backends");
  });
});
