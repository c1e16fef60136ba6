import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createRuntime, loadBuilt, redisStore } from "../../runtime.js";
import { projectPath } from "../support/cli.js";
import { startRedis } from "./support.js";

// The hashes that 0.1.0 left in Redis: the session of test/stored, a stopped one, an ended one, an approver, and two
// that a server opened, of which one has expired.
const FIXTURE = projectPath("test/stored/fixtures/0.1.0");

test("what 0.1.0 stored in Redis opens whole", async () => {
  const redis = await startRedis();
  const hashes = JSON.parse(readFileSync(`${FIXTURE}/redis.json`, "utf8"));
  for (const [key, fields] of Object.entries(hashes)) await redis.send("HSET", key, ...Object.entries(fields).flat());
  const store = await redisStore({ url: redis.url });
  for (const [key, fields] of Object.entries(hashes)) {
    const stored = Object.entries(fields).map((pair) => pair.map((text) => JSON.parse(text)));
    expect(new Map(await store.entries(key.slice("{ahc}:".length)))).toEqual(new Map(stored));
  }

  const runtime = createRuntime({ ...(await loadBuilt(`${FIXTURE}/built`)), store, clock: () => Date.UTC(2027, 0, 2) });
  const refund = async (id, order_id, amount) =>
    (await (await runtime.resume(id)).check({ tool: "refund", args: { order_id, amount } })).reason;
  expect(await refund("stored", "B2", 1)).toBe("UNVOUCHED_ARGUMENT");
  expect(await refund("stored", "A1", 41)).toBe("RULE_MATCHED");
  expect(await refund("stored", "A1", 40)).toBe("ALL_CHECKS_PASSED");
  expect(await refund("stopped", "A1", 1)).toBe("SESSION_STOPPED");
  await expect(runtime.open({ id: "ended" })).rejects.toThrow("has ended");
  expect(await runtime.sessions.prune()).toBe(1);
  expect((await runtime.sessions.list()).map(({ id }) => id).sort()).toEqual(["http-lasting", "stopped", "stored"]);
  await runtime.close();
});
