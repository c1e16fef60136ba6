import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../hook/project.js";
import { connect, fixture, textOf } from "../proxy/support.js";
import { manifest, redisServer, SHOP } from "../runtime/support.js";

const redis = redisServer();

test("the hook keeps its sessions where AHC_REDIS_URL says, and a stop there reaches it", () => {
  const { call, env, words, state, ahc, records } = project({ "ahc.yaml": manifest(SHOP) });
  words.splice(words.indexOf("--state"), 2);
  Object.assign(env, { AHC_STATE: state, AHC_REDIS_URL: redis.url, AHC_REDIS_PREFIX: "hook" });
  expect([call("read_page", {}).verdict, call("refund", { amount: 1 }).verdict]).toEqual(["allow", "deny"]);
  expect(ahc("sessions", "stop", "s").status).toBe(0);
  expect(call("read_page", {}).verdict).toBe("deny");
  expect(
    records()
      .map(({ reason, event }) => reason ?? event)
      .slice(1),
  ).toEqual(["TAINT_CONTAINMENT_VIOLATION", "stop", "SESSION_STOPPED"]);
  expect(existsSync(join(state, "store"))).toBe(false);
});

test.each(["--redis", "--state"])("the proxy's approval is answered in Redis, named by %s", async (option) => {
  const { call, reached, place } = await connect("old", [option, redis.url, ...fixture()]);
  const message = textOf(await call("pay", { amount: 200 }));
  // The address may hold a password, and the model reads this.
  expect(message).not.toContain(redis.url);
  const [, id] = /approvals approve (\w+)/.exec(message);
  expect(place.ahc(["approvals", "approve", id, option, redis.url])).toMatchObject({ status: 0, stderr: "" });
  await call("pay", { amount: 200 });
  expect(await reached()).toEqual(["pay"]);
});
