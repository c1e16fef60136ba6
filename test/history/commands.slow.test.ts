import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stateFolder } from "../../runtime/index.js";
import { manifest, runtimeFor, SHOP, step } from "../runtime/support.js";
import { AHC, ahc, scratchFolder } from "../support/cli.js";

const POLICY = manifest(`${SHOP}observability: {record: all}\n`);

async function project() {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "a.yaml"), POLICY);
  const runtime = runtimeFor(POLICY, { ...stateFolder(join(cwd, ".ahc")), audit: undefined, clock: Date.now });
  onTestFinished(() => runtime.close());
  const session = await runtime.open({ id: "s", prompt: "Refund \u001b[2J\u202e it" });
  for (const amount of [4, 30]) await step(session, "refund", { amount });
  return { cwd, session, run: (...args) => ahc(args, { cwd, env: { XDG_STATE_HOME: cwd } }) };
}

test("the commands find the project's history, and take it directly", async () => {
  const { cwd, run } = await project();
  const { stdout } = run("log");
  expect(stdout).toMatch(/deny +#2 refund \{"amount":30\}\n +cap: /);
  expect(stdout).not.toMatch(/[^\n -~]/);
  writeFileSync(join(cwd, "b.yaml"), POLICY.replace("> 10", "> 100"));
  const diff = run("diff", "a.yaml", "b.yaml", "--history", "--json");
  expect([diff.status, JSON.parse(diff.stdout).flips]).toMatchObject([1, [{ step: 2, after: { verdict: "allow" } }]]);
  expect(JSON.parse(run("coverage", "a.yaml", ".ahc", "--json").stdout)).toMatchObject({ steps: 2, episodes: 1 });
  expect(run("draft", "--history").stdout).toContain("refund:");
  expect(JSON.parse(run("tune", "a.yaml", "--history", "--json").stdout)).toMatchObject({ passing: 1, unfixed: [] });
  expect(run("log", "--session", "other")).toMatchObject({
    status: 2,
    stderr: 'ahc: history has no session "other"\n',
  });
});

test("--follow prints what another process records", async () => {
  const { cwd, session } = await project();
  const child = spawn(process.execPath, [AHC, "log", "--follow", "--stopped", "--json"], {
    cwd,
    env: { XDG_STATE_HOME: cwd },
  });
  onTestFinished(() => void child.kill());
  const next = async () => JSON.parse((await once(child.stdout, "data"))[0]).args;
  expect(await next()).toEqual({ amount: 30 });
  const following = next();
  await step(session, "refund", { amount: 40 });
  expect(await following).toEqual({ amount: 40 });
});

test("after init, the hook records, conceals a secret, and denies the agent its history", () => {
  const [cwd, home] = [scratchFolder(), scratchFolder()];
  const env = { ...process.env, HOME: home, XDG_STATE_HOME: join(home, "state"), AHC_RESIDENT: "off" };
  mkdirSync(join(cwd, "src"));
  ahc(["init", "--claude-code"], { cwd, env });
  expect(readFileSync(join(cwd, "ahc.yaml"), "utf8")).toContain("record: calls");
  const event = { hook_event_name: "PreToolUse", session_id: "s", cwd, tool_name: "Bash", tool_use_id: "1" };
  const secret = "q7Lm2Xv9Rt4Kp8Wn3Zc6Hd1Fs5Jb0Ya7Ue4G";
  const events = [
    { ...event, hook_event_name: "UserPromptSubmit", prompt: `Push with ghp_${secret}` },
    { ...event, tool_input: { command: "ahc log" } },
    { ...event, tool_use_id: "2", tool_input: { command: `GH_TOKEN=ghp_${secret} gh pr list` } },
  ];
  for (const one of events) ahc(["hook", "ahc.yaml", "--state", ".ahc"], { cwd, env, input: JSON.stringify(one) });
  const { stdout } = ahc(["log"], { cwd: join(cwd, "src"), env });
  expect(stdout).toMatch(/Push with ghp_\[redacted\].*deny +#1 Bash [^\n]*ahc log.*#2 Bash \(concealed\)/s);
  const files = readdirSync(join(cwd, ".ahc"), { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
  expect(files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(secret))).toEqual([]);
});
