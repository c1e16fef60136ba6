import { expect, test } from "vitest";
import { memoryStore, redisStore } from "../../runtime/index.js";
import { manifest, runtimeFor, SHOP, step } from "../runtime/support.js";
import { command } from "../serve/support.js";
import { scratchFolder } from "../support/cli.js";
import { DURABLE, runtimeOn, startRedis, startRelay, untilFollowed } from "./support.js";

const POLICY = `${SHOP}
  - {id: rate, actions: [send], when: 'counters.sent[args.to] >= 2', verdict: deny}
  - {id: odd, actions: [refund], when: 'args.amount == 3', verdict: ask}
counters:
  sent: {actions: [send], by: args.to, window: 1h, scope: shared}
`;
const PROMPT = "Write to ann@example.com.";
const CALLS = [
  ["refund", { amount: 6 }, "allow"],
  ["refund", { amount: 6 }, "deny"],
  ["refund", { amount: 3 }, "ask"],
  ["refund", { amount: 3 }, "ask"],
  ["read_page", {}, "allow"],
  ["send", { to: "ann@example.com" }, "allow"],
  ["send", { to: "ann@example.com" }, "allow"],
  ["send", { to: "ann@example.com" }, "deny"],
  ["send", { to: "eve@example.net" }, "ask"],
];
const PAGE = Array.from({ length: 2000 }, (_, index) => `word${index}`).join(" ");

/** With a replica. Under `everysec` a call that meets a running sync asks again, which would make the count vary. */
async function counted() {
  const primary = await startRedis([...DURABLE, "appendfsync always"]);
  await untilFollowed(primary, await startRedis([...DURABLE, `replicaof 127.0.0.1 ${primary.port}`]));
  return startRelay(primary.port);
}

/** Plays the calls on the handles in turn, and gives the most round trips that a check took. */
async function mostRoundTrips(relay, handles) {
  let most = 0;
  for (const [index, [tool, args, verdict]] of CALLS.entries()) {
    const { check, record } = handles[index % handles.length];
    relay.roundTrips = 0;
    const answer = await check(tool, args);
    most = Math.max(most, relay.roundTrips);
    expect([tool, answer.verdict]).toEqual([tool, verdict]);
    if (verdict === "allow") await record(answer.id, PAGE);
  }
  return most;
}

test.each([1, 2])("through the library a check takes %i round trips, in as many processes", async (processes) => {
  const relay = await counted();
  const handles = [];
  while (handles.length < processes) {
    const session = await (await runtimeOn(relay.url, POLICY)).open({ id: "s", prompt: PROMPT });
    handles.push({
      check: (tool, args) => session.check({ tool, args }),
      record: (id, output) => session.record(id, { output }),
    });
  }
  expect(await mostRoundTrips(relay, handles)).toBe(processes);
});

test("through two of ahc serve it takes 2, also on one that has never seen the session", async () => {
  const relay = await counted();
  const start = () => command(scratchFolder({ "ahc.yaml": manifest(POLICY) }), ["--redis", relay.url]);
  const servers = await Promise.all([start(), start()]);
  // A runtime looks its store over once, with its first session.
  await servers[0].open();
  const { id } = await servers[1].open({ prompt: PROMPT });
  const handles = servers
    .map((server) => server.session(id))
    .map(({ check, post }) => ({ check, record: (id, output) => post("record", { id, output }) }));
  expect(await mostRoundTrips(relay, handles)).toBe(2);
});

test("calls at once share their round trips", async () => {
  const relay = await counted();
  const runtime = await runtimeOn(relay.url);
  const sessions = await Promise.all(Array.from({ length: 100 }, () => runtime.open()));
  relay.roundTrips = 0;
  const checks = await Promise.all(sessions.map((session) => session.check({ tool: "read_page" })));
  expect([new Set(checks.map(({ verdict }) => verdict)), relay.roundTrips]).toEqual([new Set(["allow"]), 1]);
});

test("processes that fight over one key all get their turns", async () => {
  const { url } = await startRedis();
  const stores = await Promise.all([1, 2, 3].map(() => redisStore({ url })));
  const increment = (transaction) => {
    const next = (transaction.space("a").get("n") ?? 0) + 1;
    transaction.space("a").set("n", next);
    return next;
  };
  const [results, turns] = [[], [0, 0, 0]];
  const fight = async (store, index) => {
    for (; Math.min(...turns) < 100; turns[index]++) results.push(await store.transact(increment));
  };
  await Promise.all(stores.flatMap((store, index) => Array.from({ length: 10 }, () => fight(store, index))));
  await Promise.all(stores.map((store) => store.close()));
  expect(results.sort((a, b) => a - b)).toEqual(results.map((_, index) => index + 1));
});

test("a sweep reads only what is due", async () => {
  const redis = await startRedis();
  const runtime = await runtimeOn(redis.url, POLICY);
  const sweep = async () => [await runtime.sessions.prune(), await runtime.pruneCounters()][0];
  await sweep();
  const use = async (_, index) => {
    const session = await runtime.open({ id: `http-${index}`, expiresInSeconds: index < 250 ? 60 : 7200 });
    await session.spawn({ id: `http-${index}-agent` });
    await step(session, "send", { to: `u${index}@example.com` });
  };
  await Promise.all(Array.from({ length: 300 }, use));
  expect(await sweep()).toBe(600);
  await runtime.sessions.end("http-299");
  runtime.advance(61);
  expect(await sweep()).toBe(98);
  await redis.send("CONFIG", "RESETSTAT");
  expect(await sweep()).toBe(98);
  const counts = await redis.send("INFO", "commandstats");
  expect(counts).not.toMatch(/hgetall|hscan/);
  expect(Number(/hget:calls=(\d+)/.exec(counts)[1])).toBeLessThan(30);
  runtime.advance(7200);
  expect(await sweep()).toBe(0);
  expect(await redis.send("KEYS", "{ahc}:session:*")).toEqual([]);
  expect((await redis.send("HKEYS", "{ahc}:shared")).filter((field) => field.includes("example"))).toEqual([]);
});

test("a sweep finds what was stored before there were schedules", async () => {
  const store = memoryStore();
  const runtime = runtimeFor(POLICY, { store });
  await step(await runtime.open({ id: "http-a", expiresInSeconds: 60 }), "send", { to: "ann@example.com" });
  await runtime.open({ id: "http-b" });
  store.transact((transaction) => ["disposals", "lapses"].map((name) => transaction.drop(`ordered:${name}`)));
  runtime.advance(3601);
  expect(await runtime.sessions.prune()).toBe(1);
  await runtime.pruneCounters();
  expect((await store.entries("shared")).map(([key]) => key)).toEqual(["control"]);
});
