// How soon the console shows things, in Chromium: npm run bench -- console [CALLS] [FOLDER]
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { onPath } from "../backends/programs.js";
import type { Runtime } from "../runtime/index.js";
import { callOf, filledRuntime, manifest } from "./history-store.js";
import { AHC, scratchFolder, scratchManifest } from "./scratch.js";
import { median } from "./timing.js";

const [CALLS, FOLDER] = [Number(process.argv[2] ?? 1_000_000), process.argv[3] ?? scratchFolder()];
const [STEPS, AT_ONCE, ROUNDS] = [10_000, 100, 5];
const executablePath = process.env.CHROMIUM_BIN || ["chromium", "google-chrome"].map(onPath).find(Boolean);
if (!executablePath) throw new Error("Chromium was not found: put it on PATH or set CHROMIUM_BIN.");

/** Each call takes an order from the output of an earlier one, so the graph is as large as the session. */
async function addLongSession(runtime: Runtime): Promise<void> {
  const session = await runtime.open({ id: "long", prompt: "Look into order A-0" });
  const step = async (index: number): Promise<void> => {
    const { id, verdict } = await session.check(callOf(index));
    if (verdict === "allow") await session.record(id, { output: `See also A-${index + AT_ONCE}.` });
  };
  for (let done = 0; done < STEPS; done += AT_ONCE) {
    await Promise.all(Array.from({ length: AT_ONCE }, (_, index) => step(done + index)));
  }
}

const runtime = await filledRuntime(FOLDER, CALLS);
if (!(await runtime.history.session("long"))) await addLongSession(runtime);

const home = scratchFolder();
const words = [AHC, "console", scratchManifest(manifest("calls")), "--state", FOLDER, "--port", "0"];
const server = spawn(process.execPath, [...words, "--audit", join(home, "audit.jsonl")], {
  env: { XDG_STATE_HOME: home },
  stdio: ["ignore", "pipe", "inherit"],
});
process.once("exit", () => server.kill());
const [line] = await once(createInterface({ input: server.stdout }), "line");
const link = new URL(/http\S+/.exec(line)?.[0] as string);

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
const page = await browser.newPage();
await page.goto(link.href);
await page.locator(".connection.good").waitFor();

/** `start` gives the time at which it began. The end is the first frame in which the element is there. */
async function measure(
  name: string,
  start: (round: number) => Promise<number>,
  shown: (round: number) => string,
): Promise<void> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const began = await start(round);
    const seen = await page.waitForFunction((selector) => document.querySelector(selector) && Date.now(), shown(round));
    times.push(Number(await seen.jsonValue()) - began);
    await sleep(300 + Math.random() * 150);
  }
  console.log(`${name.padEnd(30)} median ${median(times)} ms, slowest ${Math.max(...times)} ms`);
}

const waiting = (await runtime.approvals.list()).length;
const asker = await runtime.open({ prompt: "Ask me" });
const ask = async (): Promise<number> => {
  const began = Date.now();
  await asker.check({ tool: "tool0", args: { order: randomUUID(), amount: -1 } });
  return began;
};
await measure("another process's ask appears", ask, (round) => `.ask-list li:nth-child(${waiting + round + 1})`);
await asker.end();

for (const [name, path, selector] of [
  ["inbox", "/inbox", ".asks .empty, .ask-list"],
  ["sessions", "/sessions", "tbody tr"],
  ["a search with no match", "/sessions?search=nowhere", ".empty"],
  ["timeline of 10,000 steps", "/sessions/long", ".event"],
  ["its step 5,000", "/sessions/long?step=5000", ".event.marked"],
  ["its graph", "/sessions/long/graph", ".graph .node"],
] as const) {
  const load = async (): Promise<number> => {
    await page.goto("about:blank");
    await sleep(500);
    const began = Date.now();
    await page.goto(link.origin + path, { waitUntil: "commit" });
    return began;
  };
  await measure(name, load, () => selector);
}

await browser.close();
await runtime.close();
server.kill();
