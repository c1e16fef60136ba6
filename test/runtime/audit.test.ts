import { appendFileSync, copyFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { auditLog, fileStore, keyFile, memoryStore, verifyAuditLog } from "../../runtime/index.js";
import { scratchFolder } from "../support/cli.js";
import { readLines } from "../support/shared.js";
import { KEY, load, runtimeFor, SHOP, step, verdict } from "./support.js";

function logOf(records) {
  const file = join(scratchFolder(), "audit.jsonl");
  const log = auditLog(file, { key: KEY });
  const add = () =>
    log.append({ time: new Date().toISOString(), event: "decision", verdict: "deny", r: Math.random() });
  for (let count = 0; count < records; count++) add();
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
])("verification catches %s", (_, change, problem) => {
  const { rewrite, verify } = logOf(3);
  expect(verify()).toMatchObject({ intact: true, records: 3 });
  rewrite(change);
  expect(verify()).toEqual({ intact: false, problem: expect.stringContaining(problem) });
});

test("verification needs the log's own head and key", () => {
  const { file, verify, add } = logOf(3);
  expect(verifyAuditLog(file, { key: "another" }).intact).toBe(false);
  copyFileSync(`${logOf(3).file}.head`, `${file}.head`);
  expect(verify().intact).toBe(false);
  rmSync(`${file}.head`);
  expect(verify().intact).toBe(false);
  expect(add).toThrow("missing");
});

test("a writer never signs over a log that was cut short", () => {
  const { rewrite, add, verify } = logOf(3);
  rewrite(([a]) => [a]);
  expect(add).toThrow("cut short");
  expect(verify().intact).toBe(false);
});

test.each([
  ["a BOM, CRLF and blank lines", (lines) => ["\ufeff", ...lines.map((line) => line.replace("\n", "\r\n\r\n"))]],
  ["no last line break", (lines) => [lines.join("").trimEnd()]],
])("a log with %s verifies and goes on", (_, change) => {
  const { rewrite, add, verify } = logOf(3);
  rewrite(change);
  expect(verify()).toMatchObject({ intact: true, records: 3 });
  add();
  expect(verify()).toMatchObject({ intact: true, records: 4 });
});

test("what a killed writer leaves verifies and is carried on", () => {
  const { file, add, verify } = logOf(1);
  const head = readFileSync(`${file}.head`);
  add();
  writeFileSync(`${file}.head`, head);
  appendFileSync(file, '{"v":1,"seq":3,"pr');
  expect(verify()).toMatchObject({ intact: true, records: 2 });
  add();
  expect(readLines(file).map(({ seq }) => seq)).toEqual([1, 2, 3]);
  expect(verify()).toMatchObject({ intact: true, records: 3 });
});

test("every decision is logged, with no value that observability does not name", async () => {
  const { file, log } = logOf(0);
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
  const { file, log } = logOf(0);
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

test("the key is made on first use, in a private file", () => {
  const [home, file] = [scratchFolder(), join(scratchFolder(), "audit.jsonl")];
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("XDG_STATE_HOME", home).stubEnv("AHC_AUDIT_KEY", "").stubEnv("AHC_AUDIT_KEY_FILE", "");
  auditLog(file).append({ time: "", event: "decision" });
  expect(keyFile()).toBe(join(home, "ahc", "audit.key"));
  expect([keyFile(), file].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
  expect(verifyAuditLog(file).intact).toBe(true);
  vi.stubEnv("AHC_AUDIT_KEY", "another");
  expect(verifyAuditLog(file).intact).toBe(false);
});
