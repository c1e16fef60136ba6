import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { fileStore, stateFolder } from "../../runtime/index.js";
import { locateState } from "../../runtime/location.js";
import { recoverStore } from "../../runtime/recovery.js";
import { ahc, projectPath, scratchFolder } from "../support/cli.js";
import { KEY, runtimeFor, SHOP, step, verdict } from "./support.js";

beforeEach(() => {
  vi.stubEnv("AHC_AUDIT_KEY", KEY);
  return () => vi.unstubAllEnvs();
});

function runtimeIn(folder) {
  const runtime = runtimeFor(SHOP, stateFolder(folder));
  onTestFinished(() => runtime.close());
  return runtime;
}

const edit = (file, from, to) => writeFileSync(file, readFileSync(file, "latin1").replaceAll(from, to), "latin1");
const recover = (folder) => recoverStore(join(folder, "store"), join(folder, "audit.jsonl"));

test("the files are private", async () => {
  const folder = join(scratchFolder(), "state");
  await step(await runtimeIn(folder).open({ id: "../../escape" }), "read_page");
  const paths = [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, `${name}`))];
  expect(paths.length).toBeGreaterThan(6);
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});

test("a writer waits for a lock without holding up timers or readers", async () => {
  const folder = scratchFolder();
  const session = await runtimeIn(folder).open();
  const other = new DatabaseSync(join(folder, "store", "state.db"));
  other.exec("BEGIN IMMEDIATE");
  const checking = verdict(session, "read_page");
  expect(await Promise.race([checking, sleep(50, "waiting")])).toBe("waiting");
  expect((await session.status()).steps).toBe(0);
  other.close();
  expect(await checking).toBe("allow");
});

test("of transactions that share a commit, one that throws takes no other with it", async () => {
  const store = fileStore(scratchFolder());
  onTestFinished(() => store.close());
  const write = (key) =>
    store.transact((transaction) => {
      transaction.space("a").set(key, 1);
      if (key === "bad") throw new Error(key);
    });
  await Promise.allSettled(["a", "bad", "c"].map(write));
  expect(await store.entries("a")).toEqual([
    ["a", 1],
    ["c", 1],
  ]);
});

test("a value that was read before is seen anew once another connection has changed it", async () => {
  const folder = scratchFolder();
  const [one, other] = [fileStore(folder), fileStore(folder)];
  onTestFinished(() => Promise.all([one.close(), other.close()]));
  const get = (transaction) => transaction.space("a").get("n");
  for (const way of ["read", "transact"]) {
    await one[way](get);
    await other.transact((transaction) => transaction.space("a").set("n", way));
    expect(await one[way](get)).toBe(way);
  }
});

describe("damage", () => {
  async function used() {
    const folder = scratchFolder();
    const runtime = runtimeIn(folder);
    await step(await runtime.open({ id: "tainted" }), "read_page");
    await step(await runtime.open({ id: "other" }), "refund", { amount: 10 });
    await runtime.close();
    return { folder, runtime, file: join(folder, "store", "state.db") };
  }

  test.each([
    ["removed", (file) => rmSync(file)],
    ["emptied", (file) => writeFileSync(file, "")],
    ["overwritten", (file) => writeFileSync(file, "x".repeat(9000))],
    ["cut short", (file) => truncateSync(file, 4096)],
  ])("a database that was %s is named, and its recovery clears no taint", async (_, damage) => {
    const { folder, runtime, file } = await used();
    damage(file);
    const { message } = await runtime.open({ id: "tainted" }).catch((error) => error);
    expect(message).toContain(file);
    expect(message).toContain("ahc sessions recover");
    expect(await recover(folder)).toMatchObject({ kept: 0, ended: ["tainted", "other"], allStopped: false });
    await expect(runtime.open({ id: "tainted" })).rejects.toThrow("has ended");
    expect(await verdict(await runtime.open(), "refund", { amount: 1 })).toBe("allow");
  });

  test("an edited value denies its session alone, and a running process outlives the recovery", async () => {
    const { folder, runtime, file } = await used();
    edit(file, '["web"]', "[     ]");
    expect((await step(await runtime.resume("tainted"), "refund", { amount: 1 })).message).toContain("is damaged");
    const other = await runtime.resume("other");
    expect((await step(other, "refund", { amount: 1 })).rule).toBe("cap");
    expect(ahc(["sessions", "recover", "--state", folder]).stdout).toContain("Kept 1 session, and ended 1");
    expect((await step(other, "refund", { amount: 1 })).rule).toBe("cap");
    await expect(runtime.open({ id: "tainted" })).rejects.toThrow("has ended");
    await runtime.close();
    expect((await other.status()).steps).toBe(3);
  });

  test("a damaged page of history costs only the events on it", async () => {
    const folder = scratchFolder();
    const runtime = runtimeFor(`${SHOP}observability: {record: calls}`, stateFolder(folder));
    onTestFinished(() => runtime.close());
    const session = await runtime.open();
    await Promise.all(
      Array.from({ length: 200 }, (_, at) => session.check({ tool: "get_order", args: { id: `A${at}` } })),
    );
    const recorded = async () => (await runtime.history.list({ kind: "call", limit: 1000 })).events.length;
    expect(await recorded()).toBe(200);
    await runtime.close();
    const file = join(folder, "store", "state.db");
    const bytes = readFileSync(file);
    // A leaf of the table, which begins with the byte 10.
    const pages = Array.from({ length: bytes.length / 4096 }, (_, at) => bytes.subarray(at * 4096, (at + 1) * 4096));
    pages.find((page) => page[0] === 10 && /"A10[01]"/.test(page.toString("latin1"))).fill(7);
    writeFileSync(file, bytes);
    expect(await recover(folder)).toMatchObject({ kept: 1, lost: [], lostHistory: true });
    expect(await recorded()).toSatisfy((count) => count > 180 && count < 200);
  });

  test("with the list of sessions lost, one that the log never named is ended too", async () => {
    const { folder, runtime, file } = await used();
    await (await runtime.open({ id: "silent" })).taint("web");
    await runtime.close();
    edit(file, '"ids":["other"]', '"ids":["OTHER"]');
    expect((await recover(folder)).lost).toEqual(["sessions"]);
    await expect(runtime.open({ id: "silent" })).rejects.toThrow("has ended");
  });

  test.each([
    ["the log says so", (runtime) => runtime.sessions.stopAll()],
    ["a block followed the stop", ({ sessions }) => sessions.stopAll().then(() => sessions.blockAll("refund"))],
    ["there is no log", (_, folder) => rmSync(join(folder, "audit.jsonl"))],
  ])("a recovered store is stopped if %s", async (_, prepare) => {
    const { folder, runtime, file } = await used();
    await prepare(runtime, folder);
    await runtime.close();
    rmSync(file);
    await recover(folder);
    expect(await runtime.sessions.allStopped()).toBe(true);
  });
});

describe("a folder of 0.1.0", () => {
  function oldFolder() {
    const folder = scratchFolder();
    cpSync(projectPath("test/stored/fixtures/0.1.0/store"), join(folder, "store"), { recursive: true });
    for (const name of readdirSync(folder, { recursive: true })) chmodSync(join(folder, name), 0o700);
    const path = (name) => join(folder, "store", name);
    return { folder, path, sessionFile: path(readdirSync(path("")).find((name) => name.startsWith("session-"))) };
  }
  const taintIn = async (folder) => (await (await runtimeIn(folder).resume("stored")).status()).taint;

  test("is migrated once by several at a time, and its old files go", async () => {
    const { folder, sessionFile } = oldFolder();
    for (const taint of await Promise.all([folder, folder, folder].map(taintIn)))
      expect(taint).toEqual(["tickets", "shop"]);
    expect(existsSync(sessionFile)).toBe(false);
  });

  test("is migrated with the commit that a killed process left in its journal", async () => {
    const { folder, path, sessionFile } = oldFolder();
    const header = readFileSync(sessionFile, "latin1").slice(0, 128);
    writeFileSync(path("journal"), JSON.stringify([[sessionFile.split(/[\\/]/).at(-1), header]]));
    edit(sessionFile, header, " ".repeat(128));
    renameSync(path("lock/free"), path("lock/held-machine-1-1-0"));
    expect(await taintIn(folder)).toEqual(["tickets", "shop"]);
  });

  test("waits for a process of 0.1.0 that is writing", async () => {
    const { folder, path } = oldFolder();
    const held = path(`lock/held-machine-${process.pid}-1-${Date.now()}`);
    renameSync(path("lock/free"), held);
    const reading = taintIn(folder);
    expect(await Promise.race([reading, sleep(100, "waiting")])).toBe("waiting");
    renameSync(held, path("lock/free"));
    expect(await reading).toEqual(["tickets", "shop"]);
  });

  test("with a damaged session denies that one, and serves others", async () => {
    const { folder, sessionFile } = oldFolder();
    truncateSync(sessionFile, statSync(sessionFile).size - 5);
    const runtime = runtimeIn(folder);
    await expect(runtime.open({ id: "stored" })).rejects.toThrow("is lost");
    expect(await verdict(await runtime.open(), "refund", { amount: 1 })).toBe("allow");
  });

  test("with a damaged shared file names it, and is recovered with its sessions", async () => {
    const { folder, path } = oldFolder();
    writeFileSync(path("shared.state"), "");
    await expect(taintIn(folder)).rejects.toThrow(`${path("shared.state")} is damaged`);
    expect(await recover(folder)).toMatchObject({ kept: 1, lost: ["shared"] });
    expect(await taintIn(folder)).toEqual(["tickets", "shop"]);
  });
});

test.each([
  [{ state: "flag" }, { AHC_REDIS_URL: "redis://env", AHC_STATE: "env" }, "flag", undefined],
  [{ state: "redis://flag" }, { AHC_STATE: "env" }, "env", "redis://flag"],
  [{ redis: "redis://flag", state: "flag" }, {}, "flag", "redis://flag"],
  [{}, { AHC_REDIS_URL: "redis://env" }, "default", "redis://env"],
  [{}, { AHC_STATE: "rediss://env" }, "default", "rediss://env"],
  [{}, { AHC_STATE: "", AHC_REDIS_URL: "" }, "default", undefined],
])("the options %j in the environment %j name one store", (options, environment, folder, url) => {
  const location = locateState(options, environment, "default");
  expect([location.folder, location.redis?.url]).toEqual([folder, url]);
});
