import { generateText, stepCountIs, tool } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { guardTools } from "../../ai.js";
import { scriptedModel } from "../ai-sdk/support.js";
import { project } from "../hook/project.js";
import { connect, textOf, workplace } from "../proxy/support.js";
import { openStore, redisServer, runtimeFor, STORES } from "../runtime/support.js";
import { command } from "../serve/support.js";
import { projectPath, scratchFolder } from "../support/cli.js";
import { A1, order, SHOP } from "./support.js";

// One story through each interface: a cancellation before the order is read, one that the tool refuses, one that works,
// and one too many.

const redis = redisServer();
const CALLS = ["cancel", "get_order", "cancel", "cancel", "cancel"];
const TOLD = [/get_order/, /"pending"/, /Error: try again/, /"cancelled"/, /pending-only/].map((pattern) =>
  expect.stringMatching(pattern),
);

function shopTools() {
  const cancellations = ["Error: try again", JSON.stringify(order({ status: "cancelled" }))];
  return { get_order: () => JSON.stringify(order()), cancel: () => cancellations.shift() };
}

async function play(call) {
  const told = [];
  for (const name of CALLS) told.push(await call(name, told.length));
  return told;
}

describe.each(STORES)("on %s", { timeout: 120_000 }, (kind) => {
  const flags = () => (kind === "redis" ? ["--redis", redis.url, "--redis-prefix", crypto.randomUUID()] : []);

  test("the library", async () => {
    const session = await runtimeFor(SHOP, { store: await openStore(kind, redis) }).open();
    const tools = shopTools();
    const call = (name) => session.guard(name, tools[name])(A1);
    expect(await play((name) => call(name).catch(({ message }) => message))).toEqual(TOLD);
  });

  test("the AI SDK", async () => {
    const runtime = runtimeFor(SHOP, { store: await openStore(kind, redis) });
    const tools = Object.fromEntries(
      Object.entries(shopTools()).map(([name, execute]) => [name, tool({ inputSchema: z.looseObject({}), execute })]),
    );
    const model = scriptedModel(CALLS.map((name) => [name, A1]));
    const guarded = guardTools(tools, { runtime, session: await runtime.open() });
    await generateText({ model, ...guarded, prompt: "Cancel A1.", stopWhen: stepCountIs(10) });
    const results = model.doGenerateCalls.at(-1).prompt.filter(({ role }) => role === "tool");
    expect(results.map(({ content: [{ output }] }) => output.value ?? output.reason)).toEqual(TOLD);
  });

  test("HTTP", async () => {
    const server = await command(scratchFolder({ "ahc.yaml": SHOP }), kind === "memory" ? ["--memory"] : flags());
    const [session, tools] = [await server.open(), shopTools()];
    const call = async (name) => {
      const { id, verdict, message } = await session.check(name, A1);
      if (verdict !== "allow") return message;
      const output = tools[name]();
      await session.post("record", { id, output });
      return output;
    };
    expect(await play(call)).toEqual(TOLD);
  });

  // These two keep no session in memory.
  if (kind === "memory") return;

  test("the proxy", async () => {
    const server = ["--", process.execPath, projectPath("test/records/shop-server.mjs")];
    const { call } = await connect("old", [...flags(), ...server], { place: workplace({ "ahc.yaml": SHOP }) });
    expect(await play(async (name) => textOf(await call(name, A1)))).toEqual(TOLD);
  });

  test("the hook", async () => {
    const [hook, tools] = [project({ "ahc.yaml": SHOP }), shopTools()];
    hook.words.push(...flags());
    const call = (tool_name, index) => {
      const use = { tool_use_id: `use-${index}` };
      const { verdict, reason } = hook.call(tool_name, A1, use);
      if (verdict !== "allow") return reason;
      const text = tools[tool_name]();
      hook.send("PostToolUse", { ...use, tool_name, tool_input: A1, tool_response: [{ type: "text", text }] });
      return text;
    };
    expect(await play(call)).toEqual(TOLD);
  });
});
