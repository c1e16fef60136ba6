import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { redisStore } from "../../runtime/index.js";
import { openStore, redisServer, runtimeFor, SHOP, STORES, step, verdict } from "./support.js";

const redis = redisServer();
const AWKWARD = ["", "__proto__", "a\nb", '"', "\ud800", "\ud801", "../x", "é😀", "A", "a"];

describe.each(STORES)("%s", (kind) => {
  test("behaves as a map of maps, whatever the names", async () => {
    const store = await openStore(kind, redis);
    const name = fc.constantFrom(...AWKWARD);
    const value = fc.option(fc.oneof(name, fc.integer(), fc.array(name), fc.constant("x".repeat(3000))), {
      nil: undefined,
    });
    const model = new Map(AWKWARD.map((space) => [space, new Map()]));
    for (const writes of fc.sample(fc.array(fc.tuple(name, name, value)), { numRuns: 60, seed: 1 })) {
      const seen = await store.transact((transaction) =>
        writes.map(([space, key, value]) => {
          const state = transaction.space(space);
          const before = state.get(key);
          value === undefined ? state.delete(key) : state.set(key, value);
          return before;
        }),
      );
      for (const [index, [space, key, value]] of writes.entries()) {
        expect(seen[index]).toEqual(model.get(space).get(key));
        value === undefined ? model.get(space).delete(key) : model.get(space).set(key, value);
      }
    }
    for (const [space, values] of model) expect(new Map(await store.entries(space))).toEqual(values);
  });

  test("holds many keys, and drops a space alone", async () => {
    const store = await openStore(kind, redis);
    await store.transact((transaction) => {
      for (let index = 0; index < 10_000; index++) transaction.space("big").set(`k${index}`, index);
      transaction.space("other").set("k", 1);
    });
    expect(await store.transact((transaction) => transaction.space("big").get("k9876"))).toBe(9876);
    expect(await store.entries("big")).toHaveLength(10_000);
    await store.transact((transaction) => transaction.drop("big"));
    expect(await store.entries("big")).toEqual([]);
    expect(await store.entries("other")).toEqual([["k", 1]]);
  });

  test("gives pages of an ordered space", async () => {
    const store = await openStore(kind, redis);
    await store.transact((transaction) => {
      for (const key of ["b", "a!", "d", "a", 'c"', "gone"]) transaction.space("ordered:x").set(key, key);
      transaction.space("ordered:y").set("b2", 0);
    });
    await store.transact((transaction) => transaction.space("ordered:x").delete("gone"));
    const keys = async (range) => (await store.range("ordered:x", range)).map(([key]) => key);
    expect(await keys({ limit: 9 })).toEqual(["a", "a!", "b", 'c"', "d"]);
    expect(await keys({ from: "a!", before: "d", limit: 9 })).toEqual(["a!", "b", 'c"']);
    expect(await keys({ before: "d", limit: 2, reverse: true })).toEqual(['c"', "b"]);
    expect(await store.range("ordered:x", { from: "d", limit: 1 })).toEqual([["d", "d"]]);
  });

  test("keeps nothing of a transaction that throws", async () => {
    const store = await openStore(kind, redis);
    await store.transact((transaction) => transaction.space("a").set("kept", 1));
    const failing = async () =>
      store.transact((transaction) => {
        transaction.space("a").delete("kept");
        transaction.space("b").set("new", 2);
        throw new Error("halfway");
      });
    await expect(failing()).rejects.toThrow("halfway");
    expect([await store.entries("a"), await store.entries("b")]).toEqual([[["kept", 1]], []]);
  });

  test("loses no update among parallel transactions", async () => {
    const store = await openStore(kind, redis);
    const increment = (transaction) => {
      const next = (transaction.space("a").get("n") ?? 0) + 1;
      transaction.space("a").set("n", next);
      return next;
    };
    const results = await Promise.all(Array.from({ length: 50 }, () => store.transact(increment)));
    expect(results.sort((a, b) => a - b)).toEqual(Array.from({ length: 50 }, (_, index) => index + 1));
  });

  test.each(["session:s", "sessions", "shared"])("never takes the loss of %s for a clean session", async (space) => {
    const store = await openStore(kind, redis);
    const runtime = runtimeFor(SHOP, { store });
    await step(await runtime.open({ id: "s" }), "read_page");
    await store.transact((transaction) => transaction.drop(space));
    await expect(runtime.open({ id: "s" })).rejects.toThrow(/lost/);
  });

  test("ends the sessions that have been idle, which never come back", async () => {
    const store = await openStore(kind, redis);
    const runtime = runtimeFor(SHOP, { store });
    const open = (id) => runtime.open({ id, idleSeconds: 100 });
    const [idle, busy] = [await open("idle"), await open("busy"), await runtime.open({ id: "unlimited" })];
    await step(idle, "read_page");
    runtime.advance(60);
    await step(busy, "read_page");
    runtime.advance(60);
    await open("new");
    expect((await runtime.sessions.list()).map(({ id }) => id).sort()).toEqual(["busy", "new", "unlimited"]);
    expect(await store.entries("session:idle")).toEqual([]);
    await expect(open("idle")).rejects.toThrow("has ended");
    expect((await step(idle, "refund", { amount: 1 })).reason).toBe("SESSION_STOPPED");
    runtime.advance(60);
    await runtime.sessions.sweepIdle();
    await expect(open("busy")).rejects.toThrow("has ended");
  });

  test("refuses data of another format", async () => {
    const store = await openStore(kind, redis);
    const session = await runtimeFor(SHOP, { store }).open();
    await store.transact((transaction) => transaction.space("shared").set("control", { version: 2, stopped: false }));
    expect(await step(session, "refund", { amount: 1 })).toMatchObject({
      reason: "ENGINE_ERROR",
      message: expect.stringContaining("format 2"),
    });
  });
});

test("with Redis down calls are denied, and they work again when it returns", async () => {
  const runtime = runtimeFor(SHOP, { store: await redisStore({ url: redis.url, prefix: "outage" }) });
  const session = await runtime.open();
  expect(await verdict(session, "refund", { amount: 6 })).toBe("allow");
  await redis.stop();
  for (let tries = 0; tries < 3; tries++) {
    expect(await step(session, "refund", { amount: 1 })).toMatchObject({ verdict: "deny", reason: "ENGINE_ERROR" });
  }
  await redis.start();
  expect(await verdict(session, "refund", { amount: 4 })).toBe("allow");
  expect((await step(session, "refund", { amount: 1 })).rule).toBe("cap");
  await runtime.close();
});
