import { afterAll, describe, expect, test } from "vitest";
import { createRuntime, memoryStore } from "../../runtime/index.js";
import { BACKLOG_KEY } from "../../runtime/provenance/storage/backlog.js";
import { Runtime } from "../../runtime/runtime.js";
import { LargeOutputs } from "../../server/outputs/large-outputs.js";
import { load, openStore, redisServer, SHOP, STORES, step } from "../runtime/support.js";
import { serve } from "./support.js";

const redis = redisServer();
const POLICY = `${SHOP}  - {id: copy, actions: [get_order], when: copied(args.id), verdict: deny}\n`;
const loaded = load(POLICY);
const clock = () => 0;
const recorder = new LargeOutputs();
afterAll(() => recorder.close());

const words = (mark, count = 6000) => Array.from({ length: count }, (_, index) => `${mark}${index}x`).join(" ");
const ORDER = `ann@shop.test ${words("t")} zoe@shop.test`;

/** `after` follows each transaction, and is given the session's backlog. */
function serving(store, after = async (_backlog) => {}, options = {}) {
  const watched = {
    read: (work) => store.read(work),
    entries: (space) => store.entries(space),
    close: async () => {},
    async transact(work) {
      const result = await store.transact(work);
      await after(await store.read((transaction) => transaction.space("session:a").get(BACKLOG_KEY)));
      return result;
    },
  };
  return new Runtime({ ...loaded, store: watched, clock, ...options }, { recorder });
}

/** Whether each end of the order vouches, as another process sees it. It changes nothing. */
async function vouched(store) {
  const copy = memoryStore();
  for (const space of ["sessions", "shared", "session:a"]) {
    const entries = await store.entries(space);
    await copy.transact((transaction) => entries.map(([key, value]) => transaction.space(space).set(key, value)));
  }
  const session = await createRuntime({ ...loaded, store: copy, clock }).resume("a");
  const allows = async (to) => (await session.check({ tool: "send", args: { to } })).verdict === "allow";
  return `${await allows("ann@shop.test")} ${await allows("zoe@shop.test")}`;
}

async function awaitingOrder(runtime) {
  const session = await runtime.open({ id: "a" });
  await session.check({ id: "order", tool: "get_order", args: { id: "1" } });
  await session.taint("web", "Hello.");
  return session;
}

describe.each(STORES)("on %s", (kind) => {
  test("large outputs leave the very state that one step leaves, for a shadow policy too", async () => {
    const states = [];
    for (const make of [(store) => serving(store, undefined, { shadow: loaded }), null]) {
      const store = make ? await openStore(kind, redis) : memoryStore();
      const runtime = make?.(store) ?? createRuntime({ ...loaded, shadow: loaded, store, clock });
      const session = await runtime.open({ id: "a", prompt: "Hello." });
      await session.check({ id: "order", tool: "get_order", args: { id: "1" } });
      await session.record("order", { output: { rows: ORDER.split(" ") } });
      await Promise.all([session.taint("web", words("u")), session.taint("mail", words("v", 10_000))]);
      // Short, and it makes the table grow.
      await session.taint("web", words("w", 500));
      states.push(Object.fromEntries(JSON.parse(JSON.stringify(await store.entries("session:a")))));
    }
    expect(Object.keys(states[1]).length).toBeGreaterThan(2000);
    expect(states[0]).toEqual(states[1]);
  });

  test("a server that dies after any step leaves an output whole or absent", async () => {
    const store = await openStore(kind, redis);
    const seen = [];
    const session = await awaitingOrder(
      serving(store, async (backlog) => {
        if (backlog) seen.push(`${backlog.owner ? "stored" : "committed"}: ${await vouched(store)}`);
      }),
    );
    await session.record("order", { output: ORDER });
    expect([...new Set(seen)]).toEqual(["stored: false false", "committed: true true"]);
    expect(await vouched(store)).toBe("true true");
  });
});

test.each([1, 99])("what another process records meanwhile is kept, if it does so %i times", async (times) => {
  const store = memoryStore();
  let made = 0;
  const session = await awaitingOrder(
    serving(store, async (backlog) => {
      if (!backlog?.owner || backlog.end === 0 || made === times) return;
      await (await createRuntime({ ...loaded, store, clock }).resume("a")).taint("web", `other${made++}`);
    }),
  );
  await session.taint("web", words("u"));
  expect(made).toBe(Math.min(times, 3));
  for (const id of ["u0x", "u5999x", "other0", `other${made - 1}`]) {
    expect((await step(session, "get_order", { id })).rule, id).toBe("copy");
  }
  expect((await store.entries("session:a")).filter(([key]) => key.startsWith(BACKLOG_KEY))).toEqual([]);
});

test("a session that ends meanwhile keeps nothing", async () => {
  const store = memoryStore();
  const end = () => createRuntime({ ...loaded, store, clock }).sessions.end("a");
  const session = await awaitingOrder(serving(store, async (backlog) => backlog && end()));
  await expect(session.record("order", { output: ORDER })).rejects.toThrow("has ended");
  expect(await store.entries("session:a")).toEqual([]);
});

test("a server answers other sessions while it records, and the session's own call after", async () => {
  const store = memoryStore();
  const { open } = await serve(POLICY, { store });
  const [busy, other] = [await open(), await open()];
  const backlog = () => store.read((transaction) => transaction.space(`session:${busy.id}`).get(BACKLOG_KEY));
  const recorded = busy.post("taint", { channel: "web", content: words("u", 30_000) });
  await expect.poll(backlog, { interval: 1, timeout: 30_000 }).toBeDefined();
  const own = busy.check("get_order", { id: "u7x" });
  expect((await other.check("read_page")).verdict).toBe("allow");
  expect(backlog()).toBeDefined();
  expect([(await own).rule, (await recorded).status]).toEqual(["copy", 204]);
});
