import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { auditLog, fileStore, keyFile, memoryStore, verifyAuditLog } from "../../runtime/index.js";
import { scratchFolder } from "../support/cli.js";
import { readLines } from "../support/shared.js";
import { KEY, load, runtimeFor, SHOP, step, verdict } from "./support.js";

async function logOf(records, options = {}) {
  const file = join(scratchFolder(), "audit.jsonl");
  const log = auditLog(file, { key: KEY, ...options });
  onTestFinished(() => log.close());
  const add = () =>
    log.append({ time: new Date().toISOString(), event: "decision", verdict: "deny", r: Math.random() });
  for (let count = 0; count < records; count++) await add();
  const rewrite = (change) => writeFileSync(file, change(readFileSync(file, "utf8").split(/(?<=\n)/)).join(""));
  return { file, log, add, rewrite, verify: () => verifyAuditLog(file, { key: KEY }) };
}

test.each([
  ["an edited record", ([a, b, c]) => [a, b.replace("deny", "allow"), c], "line 2 was edited"],
  ["a removed record", ([a, _, c]) => [a, c], "line 2 does not follow"],
  ["a removed first record", ([_, b, c]) => [b, c], "line 1 does not follow"],
  ["reordered records", ([a, b, c]) => [a, c, b], "line 2 does not follow"],
  ["a repeated record", ([a, b, c]) => [a, b, c, c], "line 4 does not follow"],
  ["added text", (lines) => [...lines, '{"verdict":"allow"}'], "line 4 was edited"],
  [
    "a forged next record with no line break",
    (lines) => [...lines, JSON.stringify({ v: 1, seq: 4, prev: JSON.parse(lines[2]).mac, verdict: "allow" })],
    "line 4 was edited",
  ],
  ["a log cut at a line", ([a, b]) => [a, b], "cut short"],
  ["a log cut inside a line", ([a, b, c]) => [a, b, c.slice(0, -9)], "cut short"],
  ["an emptied log", () => [], "cut short"],
])("verification catches %s", async (_, change, problem) => {
  const { rewrite, verify } = await logOf(3);
  expect(verify()).toMatchObject({ intact: true, records: 3 });
  rewrite(change);
  expect(verify()).toEqual({ intact: false, problem: expect.stringContaining(problem) });
});

test("verification needs the log's own head and key", async () => {
  const { file, verify, add } = await logOf(3);
  expect(verifyAuditLog(file, { key: "another" }).intact).toBe(false);
  copyFileSync(`${(await logOf(3)).file}.head`, `${file}.head`);
  expect(verify().intact).toBe(false);
  rmSync(`${file}.head`);
  expect(verify().intact).toBe(false);
  await expect(add()).rejects.toThrow("missing");
});

test("a writer never signs over a log that was cut short", async () => {
  const { rewrite, add, verify } = await logOf(3);
  rewrite(([a]) => [a]);
  await expect(add()).rejects.toThrow("cut short");
  expect(verify().intact).toBe(false);
});

test.each([
  ["a BOM, CRLF and blank lines", (lines) => ["\ufeff", ...lines.map((line) => line.replace("\n", "\r\n\r\n"))]],
  ["no last line break", (lines) => [lines.join("").trimEnd()]],
])("a log with %s verifies and goes on", async (_, change) => {
  const { rewrite, add, verify } = await logOf(3);
  rewrite(change);
  expect(verify()).toMatchObject({ intact: true, records: 3 });
  await add();
  expect(verify()).toMatchObject({ intact: true, records: 4 });
});

test("what a killed writer leaves verifies and is carried on", async () => {
  const { file, add, verify } = await logOf(1);
  const head = readFileSync(`${file}.head`);
  await add();
  writeFileSync(`${file}.head`, head);
  appendFileSync(file, '{"v":1,"seq":3,"pr');
  expect(verify()).toMatchObject({ intact: true, records: 2 });
  await add();
  expect(readLines(file).map(({ seq }) => seq)).toEqual([1, 2, 3]);
  expect(verify()).toMatchObject({ intact: true, records: 3 });
});

test("every decision is logged, with no value that observability does not name", async () => {
  const { file, log } = await logOf(0);
  const observed = `${SHOP}
observability:
  per_action: {refund: {log_fields: [amount, note], redact_fields: [note]}}`;
  const shadow = load(SHOP.replace("> 10", "> 1"));
  const runtime = runtimeFor(observed, { audit: log, shadow });
  const session = await runtime.open({ id: "s", prompt: "SECRET" });
  await step(session, "refund", { amount: 6, note: "SECRET" });
  await step(session, "refund", { amount: 6 });
  await step(session, "get_order", { id: "SECRET" }, { output: "SECRET" });
  await step(session, "nothing", { SECRET: "SECRET" });
  await session.check(null);
  expect(readFileSync(file, "utf8")).not.toContain("SECRET");
  expect(readLines(file)).toMatchObject([
    { session: "s", verdict: "allow", args: { amount: 6 }, shadow: { verdict: "deny", policy: shadow.policy.hash } },
    { verdict: "deny", rule: "cap", policy: runtime.policy.hash, time: "2030-01-01T00:00:00.000Z" },
    { action: "get_order" },
    { reason: "UNKNOWN_TOOL" },
    { reason: "INVALID_REQUEST" },
  ]);
});

test.each(["memory", "files"])("on %s, a call that cannot be logged is denied and not charged", async (kind) => {
  const { file, log } = await logOf(0);
  const store = kind === "files" ? fileStore(scratchFolder()) : memoryStore();
  const runtime = runtimeFor(SHOP, { audit: log, store });
  const session = await runtime.open();
  mkdirSync(file);
  expect(await step(session, "refund", { amount: 10 })).toMatchObject({ verdict: "deny", reason: "ENGINE_ERROR" });
  await expect(runtime.sessions.stopAll()).rejects.toThrow("took effect");
  rmSync(file, { recursive: true });
  expect((await session.status()).state).toBe("stopped");
  await runtime.sessions.resumeAll();
  expect(await verdict(session, "refund", { amount: 10 })).toBe("allow");
});

test("the key is made on first use, in a private file", async () => {
  const [home, file] = [scratchFolder(), join(scratchFolder(), "audit.jsonl")];
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("XDG_STATE_HOME", home).stubEnv("AHC_AUDIT_KEY", "").stubEnv("AHC_AUDIT_KEY_FILE", "");
  await auditLog(file).append({ time: "", event: "decision" });
  expect(keyFile()).toBe(join(home, "ahc", "audit.key"));
  expect([keyFile(), file].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
  expect(verifyAuditLog(file).intact).toBe(true);
  vi.stubEnv("AHC_AUDIT_KEY", "another");
  expect(verifyAuditLog(file).intact).toBe(false);
});

test("a call whose commit fails has only its denial in the log", async () => {
  const { file, log, verify } = await logOf(0);
  const store = memoryStore();
  const session = await runtimeFor(SHOP, { audit: log, store }).open();
  const transact = store.transact.bind(store);
  vi.spyOn(store, "transact").mockImplementationOnce((work, confirm) =>
    transact(work, (result) => {
      confirm(result);
      throw new Error("no commit");
    }),
  );
  expect((await session.check({ id: "c", tool: "refund", args: { amount: 10 } })).message).toContain("no commit");
  expect(readLines(file)).toMatchObject([{ call: "c", verdict: "deny" }]);
  expect(verify()).toMatchObject({ intact: true, records: 1 });
});

const earlierFiles = (file) => readdirSync(join(file, "..")).filter((name) => /\d$/.test(name));

test("a log rotates by size and on demand, denying no call, and verifies across its files", async () => {
  const { file, log, verify } = await logOf(0, { rotateBytes: 2000 });
  const session = await runtimeFor(SHOP, { audit: log, store: fileStore(scratchFolder()) }).open();
  const operator = auditLog(file, { key: KEY });
  for (let round = 0; round < 20; round++) {
    const [check] = await Promise.all([session.check({ tool: "read_page" }), round === 2 && operator.rotate()]);
    expect(check.verdict).toBe("allow");
  }
  expect(earlierFiles(file).length).toBeGreaterThan(3);
  expect(verify()).toMatchObject({ intact: true, records: 20 });
  await operator.rotate();
  expect([await operator.rotate(), statSync(file).size]).toEqual([undefined, 0]);
  expect(verifyAuditLog(`${file}.000000000020`, { key: KEY })).toEqual(verify());
  expect(verify()).toMatchObject({ intact: true, records: 20 });
});

test.each([
  ["the oldest is removed", (name) => rmSync(name(1))],
  ["a middle one is removed", (name) => rmSync(name(2))],
  ["the newest is removed", (name) => rmSync(name(3))],
  ["one is emptied", (name) => writeFileSync(name(3), "")],
  ["one is edited", (name) => writeFileSync(name(2), readFileSync(name(2), "utf8").replace("deny", "allow"))],
])("verification of earlier files catches that %s", async (_, change) => {
  const { file, verify } = await logOf(3, { rotateBytes: 1 });
  change((number) => `${file}.00000000000${number}`);
  expect(verify().intact).toBe(false);
});

test("earlier files may be archived, if verification is told", async () => {
  const { file, add } = await logOf(3, { rotateBytes: 1 });
  for (const name of earlierFiles(file).slice(0, 2)) rmSync(join(file, "..", name));
  await add();
  expect(verifyAuditLog(file, { key: KEY, after: 2 })).toMatchObject({ intact: true, records: 4 });
  expect(verifyAuditLog(file, { key: KEY, after: 1 }).intact).toBe(false);
});

test("a rotation that was killed halfway verifies and is finished", async () => {
  const { file, add, verify } = await logOf(2);
  renameSync(file, `${file}.000000000002`);
  expect(verify()).toMatchObject({ intact: true, records: 2 });
  await add();
  expect(readLines(file).map(({ seq }) => seq)).toEqual([3]);
  expect(verify()).toMatchObject({ intact: true, records: 3 });
});
