import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onPath } from "../../backends/programs.js";
import { scratchFolder } from "../support/cli.js";

export const CHROMIUM =
  process.env.CHROMIUM_BIN || ["chromium", "chromium-browser", "google-chrome"].map(onPath).find(Boolean);

export const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

const PAGE = '<!doctype html><script type="module" src="page.mjs"></script>';
const PAGE_SCRIPT = `
  const result = await import("./main.mjs").then((main) => main.default, (error) => String(error));
  await fetch("result", { method: "POST", body: JSON.stringify(result) });`;

/** Serves these modules on loopback, to a page that may not use `eval`, and gives the default export of `main.mjs`. */
export async function runInChromium(modules) {
  if (!CHROMIUM) throw new Error("Chromium was not found: put it on PATH or set CHROMIUM_BIN.");
  const files = { ...modules, "": PAGE, "page.mjs": PAGE_SCRIPT };
  const server = createServer(async (request, response) => {
    if (request.method === "POST") server.emit("result", JSON.parse(await text(request)));
    const type = request.url === "/" ? "text/html" : "text/javascript";
    response.writeHead(200, { "content-type": type, "content-security-policy": "default-src 'self'" });
    response.end(files[request.url.slice(1)]);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const words = [...FLAGS, `--user-data-dir=${scratchFolder()}`, `http://127.0.0.1:${server.address().port}/`];
  const browser = spawn(CHROMIUM, words, { stdio: ["ignore", "ignore", "pipe"], timeout: 120_000 });
  const log = text(browser.stderr);
  const closed = once(browser, "close");
  try {
    const failure = closed.then(async () => [`Chromium ended before it answered: ${await log}`]);
    return (await Promise.race([once(server, "result"), failure]))[0];
  } finally {
    server.close();
    browser.kill();
    await closed;
  }
}
