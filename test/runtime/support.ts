import { afterAll, beforeAll, onTestFinished } from "vitest";
import { REDIS, RedisServer } from "../../bench/redis-server.js";
import { compile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { createRuntime, fileStore, memoryStore, redisStore } from "../../runtime/index.js";
import { isAbsent, skipWithout } from "../support/absent.js";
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

/** A real server on loopback for the tests of one file. */
export function redisServer() {
  const server = new RedisServer();
  if (isAbsent(REDIS.variable)) return Object.defineProperty(server, "url", { get: () => skipWithout(REDIS.name) });
  beforeAll(async () => void (await server.start()));
  afterAll(() => server.remove());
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
