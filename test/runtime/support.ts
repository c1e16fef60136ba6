import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { findProgram } from "../../backends/programs.js";
import { compile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { createRuntime, fileStore, memoryStore, redisStore } from "../../runtime/index.js";
import { scratchFolder } from "../support/cli.js";

export const KEY = "a key for tests";
export const STORES = ["memory", "files", "redis"];

export const manifest = (body) => `version: "2.0"\nmanifest: {name: test}\n${body}`;

export function load(body) {
  const policy = compile(body.startsWith("version") ? body : manifest(body));
  return { policy, engine: referenceEngine(policy) };
}

/** A runtime whose clock stands still until `advance` moves it, in seconds. */
export function runtimeFor(body, options = {}) {
  let now = Date.UTC(2030, 0, 1);
  const runtime = createRuntime({ ...load(body), clock: () => now, ...options });
  return Object.assign(runtime, { advance: (seconds) => (now += seconds * 1000) });
}

/** Checks a call and, if it is allowed, records its result. */
export async function step(session, tool, args = {}, result = { output: "done" }) {
  const check = await session.check({ tool, args });
  if (check.verdict === "allow") await session.record(check.id, result);
  return check;
}

export const verdict = async (...parts: Parameters<typeof step>) => (await step(...parts)).verdict;

const REDIS = { name: "redis-server", variable: "AHC_REDIS_SERVER", version: "8.8.0", homepage: "https://redis.io" };

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return port;
}

/** A real server on loopback for the tests of one file. Its data outlasts `stop` and `start`. */
export function redisServer() {
  let folder: string;
  let port: number;
  let child: ReturnType<typeof spawn>;
  const server = {
    url: "",
    async start() {
      const options = [
        "--bind",
        "127.0.0.1",
        "--port",
        `${port}`,
        "--dir",
        folder,
        "--appendonly",
        "yes",
        "--save",
        "",
      ];
      child = spawn(await findProgram(REDIS), options);
      await new Promise((resolve, reject) => {
        let output = "";
        child.stdout.on("data", (chunk) => {
          output += chunk;
          if (output.includes("Ready to accept connections")) resolve(undefined);
        });
        child.on("exit", () => reject(new Error(output)));
      });
    },
    async stop() {
      if (child?.kill("SIGKILL")) await once(child, "exit");
    },
  };
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "ahc-redis-"));
    port = await freePort();
    server.url = `redis://127.0.0.1:${port}`;
    await server.start();
  });
  afterAll(async () => {
    await server.stop();
    rmSync(folder, { recursive: true, force: true });
  });
  return server;
}

/** An empty store, closed when the test ends. */
export async function openStore(kind, redis) {
  const store =
    kind === "redis"
      ? await redisStore({ url: redis.url, prefix: crypto.randomUUID() })
      : kind === "files"
        ? fileStore(scratchFolder())
        : memoryStore();
  onTestFinished(() => store.close());
  return store;
}

export const SHOP = `
actions:
  read_page: {action_class: read_only, output: {trust: untrusted, channel: web}}
  get_order: {action_class: read_only, params: {id: {type: str, required: true}}, output: trusted}
  refund:
    action_class: irreversible_internal
    params: {amount: {type: float, required: true}, note: {type: str}}
    output: neutral
  send:
    action_class: external_boundary
    containment: arguments
    params: {to: {type: email, required: true}}
    output: neutral
rules:
  - {id: cap, actions: [refund], when: 'total("refund", "amount") > 10', verdict: deny}
`;
