import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { auditLog, redisStore } from "../../runtime/index.js";
import { KEY, manifest, step } from "../runtime/support.js";
import { environment, TOKENS } from "../serve/support.js";
import { ahc, scratchFolder } from "../support/cli.js";
import { canTrace } from "../support/system.js";
import {
  DURABLE,
  eventually,
  expectWhole,
  POLICY,
  reasonOf,
  runtimeOn,
  startRedis,
  startRelay,
  usedSession,
} from "./support.js";

const ACCEPT = "?accept-data-loss=true";

test("a stock server is refused by the setting's name, unless the risk is accepted", async () => {
  const { url } = await startRedis([]);
  await expect(redisStore({ url })).rejects.toThrow(/`appendonly yes`.*accept-data-loss=true/);
  const cwd = scratchFolder({ "ahc.yaml": manifest(POLICY) });
  const run = (words, more?) => ahc(words, { cwd, env: environment(cwd, { ...TOKENS, ...more }), timeout: 60_000 });
  for (const words of ["serve ahc.yaml --port 0", "sessions list"]) {
    expect(run([...words.split(" "), "--redis", url])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("appendonly yes"),
    });
  }
  await usedSession(await runtimeOn(url + ACCEPT));
  expect(run(["sessions", "list", "--state", url + ACCEPT]).stdout).toContain("used");
  expect(run(["sessions", "list"], { AHC_REDIS_URL: url + ACCEPT }).stdout).toContain("used");
});

test("a server that is still loading its data is waited for, and not taken for an unsafe one", async () => {
  const redis = await startRedis([...DURABLE, "key-load-delay 2000", "loading-process-events-interval-bytes 1024"]);
  await usedSession(await runtimeOn(redis.url));
  await redis.send("MSET", ...Array.from({ length: 2000 }, (_, at) => [`key${at}`, "x".repeat(100)]).flat());
  await redis.send("BGREWRITEAOF");
  await eventually(() => redis.send("INFO", "persistence")).toContain("aof_rewrite_in_progress:0");
  await redis.stop();
  const started = redis.start();
  await eventually(() => redis.send("INFO", "persistence").catch(String)).toMatch(/^loading:1/m);
  const runtime = await runtimeOn(redis.url);
  await started;
  await expectWhole(await runtime.resume("used"));
});

test("a server that would evict sessions is refused, also where CONFIG is forbidden", async () => {
  const limited = (policy) => [...DURABLE, "maxmemory 100mb", `maxmemory-policy ${policy}`, 'rename-command CONFIG ""'];
  await expect(runtimeOn((await startRedis(limited("allkeys-lru"))).url)).rejects.toThrow("noeviction");
  await expectWhole(await usedSession(await runtimeOn((await startRedis(limited("volatile-lru"))).url)));
});

test.each([
  ["appendonly", "no", "yes", "appendonly yes"],
  ["maxmemory", "1", "0", "OOM"],
])("calls are denied while %s is %s", async (setting, bad, good, message) => {
  const redis = await startRedis();
  const session = await usedSession(await runtimeOn(redis.url));
  await redis.send("CONFIG", "SET", setting, bad);
  expect(await step(session, "read_page")).toMatchObject({
    verdict: "deny",
    message: expect.stringContaining(message),
  });
  await redis.send("CONFIG", "SET", setting, good);
  await expectWhole(session);
});

test("crashes under load lose nothing that was acknowledged, and the log has one verdict for each call", async () => {
  const redis = await startRedis();
  const file = join(scratchFolder(), "audit.jsonl");
  const runtime = await runtimeOn(redis.url, POLICY, { audit: auditLog(file, { key: KEY }) });
  const [tainted, verdicts] = [[], new Map()];
  let [made, isRunning] = [0, true];
  const act = async () => {
    const session = await runtime.open({ id: `s${made++}` });
    const { id, verdict } = await session.check({ id: session.id, tool: "refund", args: { amount: 6 } });
    verdicts.set(id, verdict);
    if (verdict !== "allow") return;
    await session.taint("web");
    tainted.push(session.id);
  };
  const agents = Array.from({ length: 8 }, async () => {
    while (isRunning) await act().catch(() => new Promise((resolve) => setTimeout(resolve, 20)));
  });
  for (let crash = 0; crash < 4; crash++) {
    const before = tainted.length;
    await eventually(() => tainted.length).toBeGreaterThan(before + 10);
    await redis.stop();
    await redis.start();
  }
  isRunning = false;
  await Promise.all(agents);

  const other = await runtimeOn(redis.url);
  const allowed = [...verdicts.keys()].filter((id) => verdicts.get(id) === "allow");
  const reasons = await Promise.all(allowed.map(async (id) => reasonOf(await other.resume(id), 5)));
  expect(new Set(reasons)).toEqual(new Set(["RULE_MATCHED"]));
  const taints = await Promise.all(tainted.map(async (id) => `${(await (await other.resume(id)).status()).taint}`));
  expect(new Set(taints)).toEqual(new Set(["web"]));
  const records = readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
  expect(records.map(({ call, verdict }) => [call, verdict]).sort()).toEqual([...verdicts].sort());
});

test.skipIf(!canTrace())("under everysec, a crash during a slow sync loses nothing that was acknowledged", async () => {
  const redis = await startRedis([...DURABLE, "appendfsync everysec"]);
  await redis.stop();
  const slow = ["-e", "trace=fdatasync", "-e", "inject=fdatasync:delay_enter=1000000"];
  await redis.start(["strace", "-D", "-f", "--seccomp-bpf", "-o", "/dev/null", ...slow]);
  const session = await (await runtimeOn(redis.url)).open({ id: "s" });
  // From now on Redis answers first, and writes to its file only when this sync is over.
  await eventually(async () => (await redis.send("INCR", "n")) && redis.send("INFO", "persistence")).toContain(
    "aof_pending_bio_fsync:1",
  );
  await session.taint("web");
  await redis.stop();
  await redis.start();
  expect((await (await (await runtimeOn(redis.url)).resume("s")).status()).taint).toEqual(["web"]);
});

test("a call whose answer was lost is denied, and is charged once when it comes again", async () => {
  const relay = await startRelay((await startRedis()).port);
  const session = await (await runtimeOn(relay.url)).open();
  const refund = (id, amount) => session.check({ id, tool: "refund", args: { amount } });
  relay.isMute = true;
  expect((await refund("a", 6)).reason).toBe("ENGINE_ERROR");
  relay.isMute = false;
  expect(await refund("a", 6)).toMatchObject({ verdict: "allow", repeated: true });
  expect([(await refund("b", 5)).verdict, (await refund("c", 4)).verdict]).toEqual(["deny", "allow"]);
});

async function savedBeforeUse() {
  const redis = await startRedis([]);
  const runtime = await runtimeOn(redis.url + ACCEPT);
  const untouched = await usedSession(runtime, "untouched");
  await runtime.open({ id: "used" });
  await redis.send("SAVE");
  const [session] = [await usedSession(runtime), await usedSession(runtime, "late")];
  await redis.stop();
  await redis.start();
  return { runtime, session, untouched, other: await runtimeOn(redis.url + ACCEPT) };
}

test("a session that went back in time is denied, in every process, and others go on", async () => {
  const { runtime, session, untouched, other } = await savedBeforeUse();
  expect(await step(session, "read_page")).toMatchObject({
    verdict: "deny",
    message: expect.stringContaining("went back in time"),
  });
  for (const id of ["used", "late"]) {
    for (const process of [runtime, other]) await expect(process.open({ id })).rejects.toThrow("went back in time");
  }
  await expectWhole(untouched);
  await other.sessions.end("used");
  await expect(runtime.resume("used")).rejects.toThrow("has ended");
});

test("so is one that another process has since taken further", async () => {
  const { session, other } = await savedBeforeUse();
  const unaware = await other.resume("used");
  for (let call = 0; call < 5; call++) await step(unaware, "get_order", { id: "1" });
  expect([await reasonOf(session), await reasonOf(unaware)]).toEqual(["ENGINE_ERROR", "ENGINE_ERROR"]);
});

test("a session that another process ended is not taken for a lost one", async () => {
  const { url } = await startRedis();
  const session = await usedSession(await runtimeOn(url));
  await (await runtimeOn(url)).sessions.end("used");
  expect(await reasonOf(session)).toBe("SESSION_STOPPED");
});
