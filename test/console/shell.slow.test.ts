import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { projectPath } from "../support/cli.js";
import { expectAccessible, inBrowser, openConsole, serveConsole } from "./harness.js";

inBrowser("the console", () => {
  test("signs in by a link", async () => {
    const served = await serveConsole(readFileSync(projectPath("manifests/support.yaml"), "utf8"));
    const page = await openConsole(served);
    await page.getByRole("heading", { name: "Inbox" }).waitFor();
    expect(page.url()).toBe(`${served.url}/inbox`);
    await expectAccessible(page, "shell");
  });
});
