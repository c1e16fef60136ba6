import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateText, stepCountIs, tool } from "ai";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { codeMode, guardWithPrograms } from "../../ai.js";
import { compile, memoryStore } from "../../index.js";
import { asDeclared, declareTools } from "../../programs/declarations.js";
import { ProgramDesk } from "../../programs/registry/desk.js";
import { Registry } from "../../programs/registry/registry.js";
import { publicKey } from "../../programs/registry/signature.js";
import { Approvals } from "../../runtime/index.js";
import { scriptedModel } from "../ai-sdk/support.js";
import { connect, fixture, MANIFEST, textOf, workplace } from "../proxy/support.js";
import { scratchFolder } from "../support/cli.js";
import { SHOP, shop } from "./support.js";

/** Gives the manifest, with an action for the program and trust in the key that signed it. */
async function withAccepted(manifest, folder, name, code) {
  vi.stubEnv("XDG_STATE_HOME", scratchFolder());
  const [registry, facilities] = [new Registry(folder), { store: memoryStore() }];
  const act = { credential: await new Approvals(facilities).enroll("Ann", ["any"]) };
  const desk = new ProgramDesk(registry, facilities);
  await desk.accept((await desk.review(registry.propose({ name, code }).name, act)).name, act);
  const action = `${name}: {action_class: reversible_internal, params: {amount: {type: int, max: 90}}, output: neutral}`;
  return `${manifest.replace("actions:\n", `actions:\n  ${action}\n`)}programs: {keys: ["${publicKey()}"]}`;
}

async function converse(offered, calls) {
  const model = scriptedModel(calls);
  await generateText({ model, ...offered, prompt: "Go on.", stopWhen: stepCountIs(9) });
  const { prompt, tools } = model.doGenerateCalls.at(-1);
  const results = prompt.filter(({ role }) => role === "tool").flatMap(({ content }) => content);
  return { tools, told: results.map(({ output }) => output.value ?? output.reason) };
}

const sdkTools = ({ refund }) => ({
  refund: tool({ inputSchema: z.object({ id: z.string().max(3), amount: z.number().default(5) }), execute: refund }),
});

test("declarations come from the manifest, filled in by the host", () => {
  const policy = compile(`
version: "2.0"
actions:
  book:
    action_class: reversible_internal
    description: Books */ a seat.
    params:
      cabin: {type: str, enum: [basic, gold], required: true}
      legs: {type: list, items: {type: dict, fields: {day: time!}}}
  git: {action_class: read_only, tools: ["git-*"]}`);
  const inputSchema = { properties: { cabin: { description: "Class" }, n: { type: "integer" } }, required: ["n"] };
  const tools = ["book", "git-log", "other"].map((name) => ({ name, inputSchema }));
  expect(declareTools(asDeclared(policy, tools))).toBe(`declare const tools: {
  /** Books *\\/ a seat. */ book: (args: { /** Class */ cabin: "basic" | "gold"; legs?: Array<{ day: string }> }) => Promise<any>;
  "git-log": (args: { /** Class */ cabin?: any; n: number }) => Promise<any>;
};`);
});

test("the AI SDK's model gets one tool, whose program is held to each tool's schema and to the policy", async () => {
  const { runtime, session, tools, ran } = await shop();
  const ask = ({ args }) => ({ 200: true, 300: false })[args.amount];
  const code = (args) => ["run_program", { code: `await tools.refund({ id: "A" }); return tools.refund(${args})` }];
  const calls = ['{ id: "B", amount: 200 }', '{ id: "B", amount: 300 }', '{ id: "long" }', '{ id: "B", amount: 400 }'];
  const seen = await converse(await codeMode(sdkTools(tools), { runtime, session, ask }), calls.map(code));
  expect(seen.tools).toMatchObject([{ name: "run_program", description: expect.stringContaining("refund: (args") }]);
  expect(seen.told).toEqual([
    "refunded 200",
    expect.stringMatching(/RULE_MATCHED.*rejected.*1 of refund/),
    expect.stringMatching(/INVALID_REQUEST/),
    expect.stringMatching(/waits at its call of refund/),
  ]);
  expect(ran.filter((call) => call !== "refund A 5")).toEqual(["refund B 200"]);
  await expect(codeMode({ a: tool({ needsApproval: true, execute() {} }) }, { runtime, session })).rejects.toThrow(
    /rule/,
  );
});

test("the model reads an approver's note, and that a program which it wrapped in a function did nothing", async () => {
  const { runtime, session, tools } = await shop();
  const ask = async ({ id }) => Boolean(await runtime.approvals.approve(id, undefined, { note: "Only today." }));
  const code = 'return tools.refund({ id: "A", amount: 200 })';
  const calls = [`async () => { ${code} }`, code].map((code) => ["run_program", { code }]);
  expect((await converse(await codeMode(sdkTools(tools), { runtime, session, ask }), calls)).told).toEqual([
    expect.stringContaining("made no call"),
    "refunded 200\n\nThe approver's note: Only today.",
  ]);
});

test("the AI SDK's model gets an accepted program as a tool, whose input is judged", async () => {
  const registry = scratchFolder();
  const manifest = await withAccepted(SHOP, registry, "payout", `return tools.refund({ id: "A", ...input })`);
  const { runtime, session, tools } = await shop({ manifest });
  const offered = await guardWithPrograms(sdkTools(tools), { runtime, session, registry });
  const { told } = await converse(
    offered,
    [50, 95].map((amount) => ["payout", { amount }]),
  );
  expect(told).toEqual(["refunded 50", expect.stringContaining("The policy stopped")]);
});

test.each(["old", "new"])("the proxy runs programs for a client of the %s revision", async (revision) => {
  const place = workplace();
  const manifest = await withAccepted(MANIFEST, join(place.cwd, "ahc-programs"), "payout", "await tools.pay(input)");
  writeFileSync(join(place.cwd, "ahc.yaml"), manifest);
  const answers = { elicitation: () => ({ action: "accept", content: {} }) };
  const { client, call, reached } = await connect(revision, ["--code-mode", ...fixture()], { place, answers });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["run_program", "payout"]);
  expect(tools[0].description).toMatch(/fetch: .*\n.*send: .*\n {2}pay: \(args: \{ amount: number \}\)/);

  const code = `
    for (const amount of [1, 200]) await tools.pay({ amount });
    return [typeof await tools.fetch(), await tools.send().catch((error) => error.reason)]`;
  expect(textOf(await call("payout", { amount: 95 }))).toMatch(/SCHEMA_CONSTRAINT_VIOLATION/);
  expect((await call("payout", { amount: 9 })).isError).toBeFalsy();
  expect(textOf(await call("run_program", { code }))).toBe('["string","TAINT_CONTAINMENT_VIOLATION"]');
  expect(JSON.stringify(await reached()).match(/pay|fetch|send/g)).toEqual(["pay", "pay", "pay", "fetch"]);
});

test("the proxy judges a line of shell in a program's call as Bash", async () => {
  const shell = "  Bash: {action_class: read_only, params: {command: str!}, output: neutral}\n";
  const rule = `  - {id: no-publish, actions: [Bash], when: 'args.command == "npm publish"', verdict: deny}\n`;
  const place = workplace({ "ahc.yaml": MANIFEST.replace("actions:\n", `actions:\n${shell}`) + rule });
  const { call, reached } = await connect("new", ["--code-mode", ...fixture()], { place });
  const run = async (command) =>
    textOf(await call("run_program", { code: `return tools.send({ command: "${command}" })` }));
  expect(await run("npm publish")).toContain("no-publish");
  expect(await run("ls")).toContain('"ran":"send"');
  expect(await reached()).toEqual(["send"]);
});
