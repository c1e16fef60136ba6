import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkManifest } from "../../compiler/index.js";
import { stateFolder } from "../../runtime/index.js";
import { KEY, manifest, runtimeFor, step } from "../runtime/support.js";
import { scratchFolder } from "../support/cli.js";

const POLICY = `
observability:
  record: all
  defaults: {log_fields: [command, password], redact_fields: [password]}
  per_action: {pay: {log_fields: [card, keys], redact_fields: [card.number, keys.*]}}
context: {cwd: {type: str}}
data_classes: {keys: {retention: never}, passing: {retention: session}, books: {retention: forever}}
actions:
  read: {action_class: read_only, output: trusted}
  login: {action_class: read_only, params: {name: str, password: str}, output: neutral}
  pay: {action_class: read_only, params: {card: dict, keys: map}, output: neutral}
  run: {action_class: read_only, params: {command: str!}, output: neutral}
  vault: {action_class: read_only, output: {trust: neutral, data: [keys]}}
  peek: {action_class: read_only, output: {trust: neutral, data: [passing]}}
  book: {action_class: read_only, output: {trust: neutral, data: [books]}}
rules:
  - {id: admin, actions: [login], when: 'has(args.name) && args.name == "root"', verdict: ask}
  - {id: sudo, actions: [run], when: args.command.startsWith("sudo"), verdict: deny}
  - {id: token, actions: [run], when: args.command.contains("tok_"), verdict: ask, conceal: true}
  - {id: env, actions: [run], when: args.command.endsWith(".env"), verdict: ask, conceal: output}
`;

function onDisk() {
  vi.stubEnv("AHC_AUDIT_KEY", KEY);
  const folder = scratchFolder();
  const runtime = runtimeFor(POLICY, stateFolder(folder));
  onTestFinished(() => runtime.close().then(() => void vi.unstubAllEnvs()));
  const files = () => readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  // Locks are held by the process, and closing any descriptor of their files would give them up.
  const holding = (text) =>
    files()
      .filter(({ name }) => !/-shm$|lock\.db/.test(name))
      .filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(text))
      .map(({ name }) => name);
  return { runtime, holding };
}

const [PASSWORD, TOKEN] = ["correct horse", "tok_9f8e7d6c5b4a"];
const curl = { command: `curl -H "Key: ${TOKEN}" shop.test` };

describe("is in no byte of the open store, its write-ahead log or the audit log", () => {
  const cases = {
    "a redacted argument that the user gave and a result repeats": async (session) => {
      await session.hear(`Log in with ${PASSWORD}, please`);
      await step(session, "login", { name: "ann", password: PASSWORD }, { output: `Wrong: ${PASSWORD}` });
      await session.hear(`I said ${PASSWORD}!`);
    },
    "one that an earlier call and a sub-agent's task held": async (session) => {
      await step(session, "login", { name: `not ${PASSWORD}` });
      await step(await session.spawn({ prompt: `Use ${PASSWORD}` }), "login", { password: PASSWORD });
    },
    "one in a result's JSON text": (session) =>
      step(
        session,
        "read",
        {},
        { output: { content: [{ type: "text", text: `{"a": {"password": "${PASSWORD}"}}` }] } },
      ),
    "one that is named by its path": (session) =>
      step(session, "pay", { card: { number: TOKEN }, keys: { main: PASSWORD } }),
    "one of a tool that the manifest lacks": (session) => step(session, "signin", { deep: [{ password: PASSWORD }] }),
    "one of a call that waits for a person": (session) => step(session, "login", { name: "root", password: PASSWORD }),
    "a concealed call's secret, read from a file and used again": async (session) => {
      await step(session, "read", {}, { output: JSON.stringify({ text: `A=1\n${TOKEN}\n` }) });
      await step(session, "run", curl);
      await step(session, "login", { name: TOKEN.slice(4) }, { output: { [TOKEN]: true } });
    },
    "one that another rule stops first": (session) => step(session, "run", { command: `sudo ${curl.command}` }),
    "one in a malformed call": (session) => step(session, "run", { ...curl, extra: 1 }),
    "one in a stopped or ended session": async (session, runtime) => {
      await runtime.sessions.stop(session.id);
      await step(session, "run", curl);
      await session.end();
      await step(session, "login", { name: TOKEN });
    },
    "one that the host asks about, and its result": async (session) => {
      const { id } = await session.check({ tool: "run", args: curl }, { hostAsks: true });
      await session.record(id, { output: PASSWORD });
    },
    "a concealed output, and its secret when it is used": async (session, runtime) => {
      const args = { command: "cat .env" };
      await runtime.approvals.approve((await step(session, "run", args)).approval);
      await step(session, "run", args, {
        output: { ...args, type: "cat", text: `A=${PASSWORD}\nB=${TOKEN.slice(4)}\n` },
      });
      await step(session, "login", { name: TOKEN.slice(4) });
      expect((await runtime.history.list({ stopped: true })).events).toMatchObject([{ args }]);
    },
    "a concealed output of a call that was never checked": (session) =>
      session.record({ id: "x", tool: "run", args: { command: "cat .env" } }, { output: PASSWORD }),
    "data whose retention is `never`": async (session) => {
      await step(session, "vault", {}, { output: { key: TOKEN } });
      await step(session, "login", { name: TOKEN });
    },
  };
  test.each(Object.keys(cases))("%s", async (name) => {
    const { runtime, holding } = onDisk();
    await cases[name](await runtime.open({ prompt: "A harmless greeting" }), runtime);
    expect(holding("harmless greeting")).not.toEqual([]);
    expect([...holding(PASSWORD), ...holding(TOKEN.slice(4))]).toEqual([]);
  });
});

test("an approver with the key sees the whole call, and history keeps the rest", async () => {
  const { runtime, holding } = onDisk();
  const session = await runtime.open({ prompt: `Use ${TOKEN} now`, context: { cwd: "/home/ann42" } });
  const args = { command: `${curl.command} -o /home/ann42/out` };
  const { approval } = await step(session, "run", args);
  expect(await runtime.approvals.get(approval)).toMatchObject({ args });
  vi.stubEnv("AHC_AUDIT_KEY", "another key");
  expect((await runtime.approvals.get(approval)).args.concealed).toContain("AHC_AUDIT_KEY");
  vi.stubEnv("AHC_AUDIT_KEY", KEY);
  await runtime.approvals.approve(approval);
  expect((await step(session, "run", args)).verdict).toBe("allow");
  expect(holding(TOKEN.slice(4))).toEqual([]);
  const { events } = await runtime.history.list({ oldestFirst: true });
  expect(events).toMatchObject([
    { context: { cwd: "/home/ann42" } },
    { text: "Use tok_[redacted] now" },
    { tool: "run", concealed: true, verdict: "ask", rule: "token" },
    { name: "approve", rule: "token" },
    { concealed: true, verdict: "allow" },
    { kind: "result", concealed: true },
  ]);
  expect(events[2]).not.toHaveProperty("args");
});

test("upstream's retentions take effect, and erased bytes are gone", async () => {
  const { runtime, holding } = onDisk();
  const session = await runtime.open();
  for (const tool of ["read", "peek", "book"]) await step(session, tool, {}, { output: `output of ${tool}` });
  const kept = () => ["read", "peek", "book"].filter((tool) => holding(`output of ${tool}`).length > 0);
  expect(kept()).toEqual(["read", "peek", "book"]);
  await session.end();
  expect(kept()).toEqual(["read", "book"]);
  runtime.advance(31 * 86_400);
  await runtime.open();
  await runtime.close();
  expect(kept()).toEqual(["book"]);
});

test.each([
  ["{record: calls, retention: soon}", "error", "is not a retention"],
  ["{record: calls, retention: 30}", "error", "is not a retention"],
  ["{record: calls, retention: never}", "error", "would hold nothing"],
  ["{retention: 7d}", "warning", "do nothing"],
])("observability: %s", (written, severity, message) => {
  const text = manifest(`actions: {a: {action_class: read_only}}\nobservability: ${written}`);
  expect(checkManifest(text).diagnostics).toMatchObject([{ severity, message: expect.stringContaining(message) }]);
});
