import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createRuntime, stateFolder, verifyAuditLog } from "../../runtime/index.js";
import { projectPath, scratchFolder } from "../support/cli.js";
import { parseLines, readLines } from "../support/shared.js";
import { canTrace } from "../support/system.js";
import { KEY, load, redisServer, SHOP } from "./support.js";

const redis = redisServer();
let bundle: string;

beforeAll(async () => {
  // Inside the project, where the bundle finds its packages.
  mkdirSync(projectPath("node_modules/.cache"), { recursive: true });
  bundle = mkdtempSync(projectPath("node_modules/.cache/ahc-worker-"));
  const [entry, outfile] = [projectPath("test/runtime/worker.ts"), join(bundle, "worker.mjs")];
  // With its libraries inside and unused code left out, it starts in half the time. It is started over a hundred times.
  const external = ["@photostructure/sqlite", "redis"];
  await build({ entryPoints: [entry], outfile, bundle: true, minify: true, format: "esm", platform: "node", external });
});
afterAll(() => rmSync(bundle, { recursive: true, force: true }));

function startWorker(options) {
  const env = { AHC_AUDIT_KEY: KEY };
  const child = spawn(process.execPath, [join(bundle, "worker.mjs"), JSON.stringify(options)], { env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  let errors = "";
  child.stderr.on("data", (chunk) => {
    errors += chunk;
  });
  return { child, errors: () => errors, checks: once(child, "close").then(() => parseLines(output)) };
}

test.each(["files", "redis"])(
  "on %s, of 64 calls costing 3 from four processes, three fit a cap of 10",
  async (kind) => {
    const folder = scratchFolder({ "policy.json": JSON.stringify(load(SHOP).policy) });
    const options = { folder, redis: kind === "redis" && { url: redis.url }, calls: 16, args: { amount: 3 } };
    const workers = Array.from({ length: 4 }, () => startWorker(options));
    await Promise.all(workers.map(({ child }) => once(child.stderr, "data")));
    for (const { child } of workers) child.stdin.end();
    const checks = (await Promise.all(workers.map(({ checks }) => checks))).flat();
    expect(checks.filter(({ verdict }) => verdict === "allow")).toHaveLength(3);
    expect(checks.filter(({ reason }) => reason === "RULE_MATCHED")).toHaveLength(61);
    expect(verifyAuditLog(join(folder, "audit.jsonl"), { key: KEY })).toMatchObject({ intact: true, records: 64 });
  },
);

test("after 100 kills at random moments nothing acknowledged is lost, and the log verifies", async () => {
  // The shared counter makes each commit span two spaces.
  const loaded = load(`
counters:
  own: {actions: [refund]}
  all: {actions: [refund], scope: shared}
actions: {refund: {action_class: reversible_internal, output: neutral}}
rules: [{id: torn, when: counters.own != counters.all, verdict: deny}]`);
  const folder = scratchFolder({ "policy.json": JSON.stringify(loaded.policy) });
  const file = join(folder, "audit.jsonl");
  const acknowledged = [];
  const killFifty = async () => {
    for (let kills = 0; kills < 50; kills++) {
      const { child, checks, errors } = startWorker({ folder });
      await Promise.race([once(child.stdout, "data"), checks]);
      await sleep(Math.random() * 8);
      expect(child.kill("SIGKILL"), errors()).toBe(true);
      acknowledged.push(...(await checks));
    }
  };
  await Promise.all([killFifty(), killFifty()]);

  expect(verifyAuditLog(file, { key: KEY }).intact).toBe(true);
  expect(acknowledged.length).toBeGreaterThanOrEqual(100);
  expect(acknowledged.filter(({ verdict }) => verdict !== "allow")).toEqual([]);
  const logged = new Set(readLines(file).map(({ call }) => call));
  expect(acknowledged.filter(({ id }) => !logged.has(id))).toEqual([]);

  let counts: number[];
  const onDecision = ({ request }) => {
    counts = Object.values(request.sessionFacts.answers);
  };
  const session = await createRuntime({ ...loaded, store: stateFolder(folder).store, onDecision }).resume("shared");
  expect((await session.check({ tool: "refund" })).verdict).toBe("allow");
  expect(counts[0]).toBeGreaterThanOrEqual(acknowledged.length);
  expect(counts[0]).toBeLessThanOrEqual(logged.size);
});

test.skipIf(!canTrace())("a kill at any step of migrating a folder of 0.1.0 loses nothing", async () => {
  const contents = async (folder) => {
    const { store } = stateFolder(folder);
    const entries = [await store.entries("session:stored"), await store.entries("shared")];
    await store.close();
    return entries;
  };
  const oldFolder = () => {
    const folder = scratchFolder({ "policy.json": JSON.stringify(load(SHOP).policy) });
    cpSync(projectPath("test/stored/fixtures/0.1.0/store"), join(folder, "store"), { recursive: true });
    return folder;
  };
  const whole = await contents(oldFolder());
  expect(whole[0].length).toBeGreaterThan(5);
  let kills = 0;
  for (const [calls, stride] of [
    ["/^rename", 1],
    ["/^unlink", 1],
    ["/^f(data)?sync", 2],
    ["pwrite64", 7],
  ] as const) {
    for (let when = 1, isKilled = true; isKilled; when += stride) {
      const folder = oldFolder();
      const strace = ["-o", "/dev/null", "-e", `trace=${calls}`, "-e", `inject=${calls}:signal=KILL:when=${when}`];
      const worker = [process.execPath, join(bundle, "worker.mjs"), JSON.stringify({ folder, calls: 0 })];
      isKilled =
        spawnSync("strace", [...strace, ...worker], { input: "", env: { PATH: process.env.PATH } }).signal ===
        "SIGKILL";
      if (isKilled) kills++;
      expect(await contents(folder), `${calls} ${when}`).toEqual(whole);
    }
  }
  expect(kills).toBeGreaterThan(10);
});
