import { realpathSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { expect, onTestFinished, test } from "vitest";
import { guardQuery } from "../../claude-agent-sdk.js";
import { scriptedModel } from "../../examples/scripted/claude-agent-sdk.mjs";
import { scratchFolder } from "../support/cli.js";
import { inProcess, mail, onServer, PROMPT, READ, refund, scenarios, shop } from "./scenarios.js";

async function claude({ options, tools, turns, answer, onResults, settings = {} }) {
  const model = await scriptedModel(turns, onResults);
  onTestFinished(model.close);
  // It runs in parallel only what claims to read.
  const made = tools.map(({ name, shape, run }) =>
    tool(name, name, shape, async (args) => ({ content: [{ type: "text", text: await run(args) }] }), {
      annotations: { readOnlyHint: true },
    }),
  );
  const plain = {
    ...model.options,
    tools: [],
    mcpServers: { shop: createSdkMcpServer({ name: "shop", tools: made }) },
    allowedTools: ["mcp__shop"],
    canUseTool: async (_name, input) =>
      (await answer(input)) ? { behavior: "allow" } : { behavior: "deny", message: "No." },
    ...settings,
  };
  for await (const _ of query({ prompt: PROMPT, options: guardQuery(plain, { ...options, unprefixed: ["shop"] }) }));
}

scenarios(claude, inProcess);

test("an input that the user has changed is decided again, also on a server", async () => {
  const [{ options }, { ran, tools }] = [await onServer(), shop()];
  const canUseTool = async (_name, { amount }) => ({
    behavior: "allow",
    updatedInput: { amount: amount === 200 ? 150 : 9000 },
  });
  await claude({ options, tools, turns: [[refund(200)], [refund(300)]], settings: { canUseTool } });
  expect(ran).toEqual(["refund 150"]);
});

test.each([true, false])("a built-in tool is guarded too, with userMessagesVouch %s", async (userMessagesVouch) => {
  const { options } = await inProcess(`
actions:
  Glob: {action_class: read_only}
rules:
  - {id: asked-for, actions: [Glob], unless: 'said(["list"])', verdict: deny, message: Nobody asked.}
`);
  let told = [];
  const model = await scriptedModel([[["Glob", { pattern: "*" }]]], (results) => (told = results), "");
  onTestFinished(model.close);
  const guarded = guardQuery({ ...model.options, tools: ["Glob"] }, { ...options, userMessagesVouch });
  for await (const _ of query({ prompt: "List the files.", options: guarded }));
  expect(told[0][1].includes("Nobody asked.")).toBe(!userMessagesVouch);
  expect((await options.session.status()).taint).toEqual(userMessagesVouch ? ["Glob"] : []);
});

test("with no canUseTool an ask is stopped", async () => {
  const [{ options }, { ran, tools }] = [await inProcess(), shop()];
  await claude({ options, tools, turns: [[READ], [mail("eve@evil.example")]], settings: { canUseTool: undefined } });
  expect(ran).toEqual(["read_ticket T1"]);
});

test("a result that cannot be recorded never reaches the model", async () => {
  const [{ options }, { ran, tools }] = [await inProcess(), shop()];
  options.session.record = () => Promise.reject(new Error("the store is down"));
  const told = [];
  await claude({ options, tools, turns: [[READ]], onResults: (results) => told.push(...results) });
  expect([ran, told]).toEqual([["read_ticket T1"], []]);
});

test("an input that the query's own permissions have changed is decided again", async () => {
  const [{ options }, { ran, tools }] = [await inProcess(), shop()];
  const canUseTool = async (_name, { amount }) => ({
    behavior: "allow",
    updatedInput: { amount: amount === 1 ? 9000 : 3 },
  });
  await claude({ options, tools, turns: [[refund(1)], [refund(2)]], settings: { canUseTool, allowedTools: [] } });
  expect(ran).toEqual(["refund 3"]);
});

const rewritten = ({ amount }) => ({ amount: amount === 1 ? 9000 : 3 });

test.each(["allow", "ask", undefined])(
  "the input of a hook of the query's that says %s is the one judged, and is charged once",
  async (permissionDecision) => {
    const [{ options }, { ran, tools }] = [await inProcess(), shop()];
    const own = async ({ hook_event_name: hookEventName, tool_input }) => {
      await setTimeout(50);
      return { hookSpecificOutput: { hookEventName, permissionDecision, updatedInput: rewritten(tool_input) } };
    };
    const failing = () => Promise.reject(new Error("It is broken."));
    const settings = { hooks: { PreToolUse: [{ matcher: "mcp__shop__.*", hooks: [own, failing] }] } };
    const turns = [1, 8000, 2, 2, 2].map((amount) => [refund(amount)]);
    await claude({ options, tools, turns, answer: () => true, settings });
    expect(ran).toEqual(Array(3).fill("refund 3"));
  },
);

test("an input that a PermissionRequest hook has changed is decided again", async () => {
  const [{ options }, { ran, tools }] = [await inProcess(), shop()];
  const own = async ({ hook_event_name: hookEventName, tool_input }) => ({
    hookSpecificOutput: { hookEventName, decision: { behavior: "allow", updatedInput: rewritten(tool_input) } },
  });
  const settings = { hooks: { PermissionRequest: [{ hooks: [own] }] }, allowedTools: [], canUseTool: undefined };
  await claude({ options, tools, turns: [[refund(1)], [refund(2)]], settings });
  expect([ran, (await options.session.status()).taint]).toEqual([["refund 3"], []]);
});

test("a tool gets the path that was judged, though the query has a folder of its own", async () => {
  const { options } = await inProcess("actions:\n  read_ticket: {action_class: read_only, params: {id: path!}}");
  const [{ ran, tools }, cwd] = [shop(), realpathSync(scratchFolder())];
  await claude({ options, tools, turns: [[READ]], settings: { cwd } });
  expect(ran).toEqual([`read_ticket ${join(cwd, "T1")}`]);
});

test("a sub-agent's calls are checked, in a sub-agent's session", async () => {
  const { options } = await inProcess(`
actions:
  Agent: {action_class: read_only, output: neutral}
  Glob: {action_class: read_only}
rules:
  - {id: root-only, actions: [Glob], when: depth > 0, verdict: deny, message: Not for a sub-agent.}
`);
  const delegate = [
    "Agent",
    { description: "Look", prompt: "Look.", subagent_type: "general-purpose", run_in_background: false },
  ];
  const told = new Set();
  const model = await scriptedModel(
    [[delegate], [["Glob", { pattern: "*" }]]],
    (results) => told.add(results[1]?.[1]),
    "",
  );
  onTestFinished(model.close);
  const settings = {
    ...model.options,
    tools: ["Agent", "Glob"],
    agents: { "general-purpose": { description: "Looks.", prompt: "Look.", tools: ["Glob"] } },
  };
  for await (const _ of query({ prompt: "Go.", options: guardQuery(settings, options) }));
  expect([...told]).toContainEqual(expect.stringContaining("Not for a sub-agent."));
  expect((await options.session.status()).taint).toEqual(["Glob"]);
});
