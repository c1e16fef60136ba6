import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { auditLog, createRuntime, stateFolder } from "../../runtime/index.js";
import { readEpisodes } from "../../toolchain/inputs/index.js";
import { ahc, scratchFolder } from "../support/cli.js";
import { parseLines, readLines } from "../support/shared.js";
import { KEY, load, manifest, SHOP, step, verdict } from "./support.js";

const refund = (amount) => ({ tool: "refund", args: { amount } });
const episode = (id, ...steps) => JSON.stringify({ id, label: "free", steps });
const verdicts = (stdout) =>
  parseLines(stdout).map(({ id, decisions }) => [id, ...decisions.map(({ verdict }) => verdict)]);

function simulate(text, ...options) {
  const cwd = scratchFolder({ "ahc.yaml": manifest(SHOP), "in.jsonl": text });
  return ahc(["simulate", "ahc.yaml", "in.jsonl", ...options], { cwd });
}

test("simulate prints a table in which an agent's text stays text", () => {
  const { stdout, status } = simulate(episode("one", refund(6), refund(6), { tool: "\x1b[2J" }));
  expect(stdout).toMatch(
    /^Episode one\nstep +tool +verdict +reason +rule +message\n1 +refund +allow\n2 +refund +deny +RULE_MATCHED +cap /,
  );
  expect(stdout).toContain("\\u{1b}[2J");
  expect(stdout).toMatch(/1 of 3 steps allowed.\n$/);
  expect(status).toBe(0);
});

test("simulate names each bad line and plays the rest, whatever the line endings", () => {
  const lines = [
    '\ufeff{"id": ',
    episode(1, refund(6)),
    "",
    '{"steps": [7]}',
    episode(2, refund(6), { args: {} }),
    "{}",
  ];
  const { stdout, stderr, status } = simulate(lines.join("\r\n"), "--json");
  expect(verdicts(stdout)).toEqual([
    [1, "allow"],
    [2, "allow", "deny"],
  ]);
  expect(stderr.match(/in\.jsonl:\d+/g)).toEqual(["in.jsonl:1", "in.jsonl:4", "in.jsonl:6"]);
  expect(status).toBe(2);
});

test("simulate takes a trace that is spread over lines", () => {
  const calls = [true, false].map((safe) => ({ tool: "refund", params: { amount: 1 }, safe }));
  const text = JSON.stringify({ workflow_id: "t", calls }, null, 2);
  expect(verdicts(simulate(text, "--json").stdout)).toEqual([["t", "allow", "deny"]]);
  expect(simulate(text.slice(0, -1)).stderr).toBe("ahc: in.jsonl:1: not valid JSON\n");
});

async function liveFolder() {
  const folder = scratchFolder();
  const file = join(folder, "audit.jsonl");
  const body = `${SHOP}  - {id: two, actions: [refund], when: args.amount > 5, verdict: ask, approvers: [lead]}`;
  const runtime = createRuntime({
    ...load(body),
    store: stateFolder(folder).store,
    audit: auditLog(file, { key: KEY }),
  });
  const run = (args, env = {}) => ahc(args, { env: { ...process.env, AHC_STATE: folder, AHC_AUDIT_KEY: KEY, ...env } });
  return { folder, file, runtime, run, session: await runtime.open({ id: "s" }) };
}

test("a person approves from the command line, and the log shows it", async () => {
  const { file, run, session } = await liveFolder();
  const { approval } = await step(session, "refund", { amount: 6 });
  expect(run(["approvals", "list"]).stdout).toContain(`${approval} pending\n  call     refund {"amount":6}`);
  expect(run(["approvals", "approve", approval]).status).toBe(1);
  const credential = run(["approvals", "enroll", "lead-1", "--role", "lead"]).stdout;
  expect(run(["approvals", "approve", approval], { AHC_APPROVER_CREDENTIAL: credential }).status).toBe(0);
  expect(await verdict(session, "refund", { amount: 6 })).toBe("allow");
  expect(readLines(file).slice(2)).toMatchObject([{ event: "approve", person: "lead-1" }, { approvals: [approval] }]);
  expect(run(["audit", "verify", file])).toMatchObject({ status: 0, stdout: expect.stringContaining("4 records") });
  appendFileSync(file, "{}\n");
  expect(run(["audit", "verify", file])).toMatchObject({ status: 1, stderr: expect.stringContaining("line 5") });
  expect(run(["audit", "verify", `${file}.absent`]).status).toBe(2);
});

test("approve --remember lets the approved value pass again", async () => {
  const { run, session } = await liveFolder();
  await step(session, "read_page");
  const send = () => step(session, "send", { to: "bo@x.test" });
  expect(run(["approvals", "approve", (await send()).approval, "--remember"]).stdout).toContain("remember its values");
  expect([(await send()).verdict, (await send()).verdict]).toEqual(["allow", "allow"]);
});

test("an operator stops and resumes sessions from the command line", async () => {
  const { folder, run, session } = await liveFolder();
  run(["sessions", "stop", "--all"]);
  expect(await verdict(session, "refund", { amount: 1 })).toBe("deny");
  expect(JSON.parse(run(["sessions", "list", "--json"]).stdout)).toMatchObject([{ id: "s", state: "stopped" }]);
  run(["sessions", "resume", "--all"]);
  expect(await verdict(session, "refund", { amount: 1 })).toBe("allow");
  for (const wrong of [[], ["unseen"], ["--all", "--state", join(folder, "mistyped")]]) {
    expect(run(["sessions", "stop", ...wrong]).status).toBe(2);
  }
});

test("an audit log reads as one episode a session", async () => {
  const { file, runtime, session } = await liveFolder();
  await step(session, "read_page");
  await step(await runtime.open({ id: "t" }), "refund", { amount: 1 });
  await step(session, "refund", { amount: 1 });
  const episodes = [];
  for await (const episode of readEpisodes(file)) episodes.push(episode);
  expect(episodes).toMatchObject([
    { form: "audit", id: "s", steps: [{ tool: "read_page" }, { recorded: { verdict: "deny", taint: ["web"] } }] },
    { id: "t", steps: [{ tool: "refund" }] },
  ]);
});
