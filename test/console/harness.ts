import { createRequire } from "node:module";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, describe, expect, onTestFinished } from "vitest";
import { stateFolder } from "../../runtime/folder.js";
import { loadManifest } from "../../server/manifest.js";
import { CHROMIUM, FLAGS } from "../browser/chromium.js";
import { serve } from "../serve/support.js";
import { scratchFolder } from "../support/cli.js";
import { isCi } from "../support/programs.js";
import { PATIENCE } from "./desk.js";

const AXE = createRequire(import.meta.url)("axe-core").source;

/** `describe`, skipped where there is no Chromium. */
export const inBrowser = describe.skipIf(!CHROMIUM && !isCi);

let launched: ReturnType<typeof chromium.launch> | undefined;
afterAll(async () => (await launched)?.close());

/** A server with the console, on this manifest's text and a store on disk. It has the clients of `serve`. */
export async function serveConsole(manifest, { editing = true, decides = true, files = {}, ...options } = {}) {
  const folder = scratchFolder({ "ahc.yaml": manifest, ...files });
  const file = join(folder, "ahc.yaml");
  const load = () => loadManifest(file);
  const start = async (port) =>
    serve(undefined, {
      file,
      policies: await load(),
      load,
      ...stateFolder(join(folder, "state")),
      console: { editing, decides },
      port,
      ...options,
    });
  const first = await start(0);
  /** After `close`, on the same port and store. */
  const startAgain = () => start(Number(new URL(first.url).port));
  return { ...first, folder, file, startAgain };
}

/** A page in a browser profile of its own. The test fails on a script's error, a breach of the CSP, or another host. */
export async function newPage(options = {}) {
  launched ??= chromium.launch({ executablePath: CHROMIUM, args: FLAGS });
  const context = await (await launched).newContext({ viewport: { width: 1360, height: 850 }, ...options });
  context.setDefaultTimeout(PATIENCE);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => /Content.Security|Trusted/i.test(message.text()) && faults.push(message.text()));
  page.on(
    "request",
    (request) => /^(?:blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** Signs in at `path`, by a link for `role` or else by typing `token`. Other options are Playwright's, for a context. */
export async function openConsole({ server }, path = "/", { role = "operator", token = "", ...options } = {}) {
  const page = await newPage(options);
  await page.goto(server.url + path + (token ? "" : new URL(server.signInLink(role)).hash));
  if (token) {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  }
  await page.locator(".connection.good").waitFor({ state: "attached" });
  return page;
}

/** No serious finding of axe, in light or dark. With SCREENSHOTS set to a folder, a picture of each goes there. */
export async function expectAccessible(page, name) {
  await page.evaluate(AXE);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { SCREENSHOTS } = process.env;
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}-${colorScheme}.png`) });
    // Only colours differ between the two.
    const runOnly = colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined;
    const { violations } = await page.evaluate(`axe.run(${JSON.stringify({ resultTypes: ["violations"], runOnly })})`);
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`))).toEqual([]);
  }
}
