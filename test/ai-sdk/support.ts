import { generateText, stepCountIs, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { z } from "zod";
import { guardTools } from "../../ai.js";
import { compile, createRuntime, loadEngine } from "../../index.js";

const MANIFEST = `
version: "2.0"
manifest: {name: agent}
context: {frozen: bool}
actions:
  fetch: {action_class: read_only}
  lookup: {action_class: read_only, output: trusted}
  clock: {action_class: read_only, output: neutral}
  rehearse: {action_class: read_only}
  send: {action_class: external_boundary, output: neutral}
  mail:
    action_class: external_boundary
    params: {to: {type: email, required: true}}
    containment: arguments
    output: neutral
  pay:
    action_class: reversible_internal
    params: {amount: {type: int, required: true}}
    output: neutral
  save:
    action_class: reversible_internal
    params: {path: {type: path, required: true}}
rules:
  - {id: rehearsal, actions: [rehearse], verdict: simulate}
  - {id: twice, actions: [pay], when: count("pay") >= 2, verdict: deny, message: Two payments are enough.}
  - {id: large, actions: [pay], when: args.amount > 100, verdict: ask, message: A large payment needs a person.}
  - {id: huge, actions: [pay], when: args.amount > 1000, verdict: ask, approvers: [finance]}
  - {id: gift, actions: [pay], when: args.amount == 50, verdict: ask, approvers: [user]}
  - {id: loan, actions: [pay], when: args.amount == 60, verdict: ask, approvers: [user, finance]}
  - {id: frozen, actions: [pay], when: has(context.frozen) && context.frozen, verdict: deny}
  - {id: open-folder, actions: [save], unless: 'args.path.glob("/**/open/**")', verdict: deny}
`;
const policy = compile(MANIFEST);
const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** Makes one call a step, then stops. Every call has the same id, as with some providers. */
export function scriptedModel(calls) {
  const ahead = [...calls];
  const step = () => {
    const [toolName, input = {}] = ahead.shift() ?? [];
    const content = toolName ? [{ type: "tool-call", toolCallId: "call", toolName, input: JSON.stringify(input) }] : [];
    return { content, finishReason: { unified: toolName ? "tool-calls" : "stop" }, usage, warnings: [] };
  };
  const doStream = async () => {
    const { content, finishReason } = step();
    const start = (stream) => {
      for (const part of [...content, { type: "finish", finishReason, usage }]) stream.enqueue(part);
      stream.close();
    };
    return { stream: new ReadableStream({ start }) };
  };
  return new MockLanguageModelV3({ doGenerate: async () => step(), doStream });
}

/** Guarded tools that note their calls in `ran`. `overrides` change or add tools. */
export async function agent(overrides = {}, options = {}) {
  const [ran, checks] = [[], []];
  const onDecision = ({ check }) => checks.push(check);
  const runtime = createRuntime({ policy, engine: await loadEngine(policy), onDecision });
  const session = await runtime.open();
  const make = (name) =>
    tool({
      inputSchema: z.looseObject({}),
      execute: async (input) => ran.push([name, ...Object.values(input)].join(" ")) && "ok",
      ...overrides[name],
    });
  const names = new Set([...policy.actions.map(({ name }) => name), "undeclared", ...Object.keys(overrides)]);
  const tools = Object.fromEntries([...names].map((name) => [name, make(name)]));
  // Guarded anew for each turn, as a server would for each request.
  const guard = () => guardTools(tools, { runtime, session, ...options });

  const turn = async (calls, messages = [{ role: "user", content: "Go on." }]) => {
    const model = scriptedModel(calls);
    const result = await generateText({ model, ...guard(), messages, stopWhen: stepCountIs(20) });
    const request = result.content.find(({ type }) => type === "tool-approval-request");
    const history = [...messages, ...(result.responseMessages ?? result.response.messages)];
    const told = model.doGenerateCalls.at(-1).prompt.filter(({ role }) => role === "tool");
    const answer = (approved) => [
      ...history,
      { role: "tool", content: [{ type: "tool-approval-response", approvalId: request.approvalId, approved }] },
    ];
    const outputs = told.flatMap(({ content }) => content.map(({ output }) => output));
    return { asks: request !== undefined, history, answer, told: outputs.map(({ value, reason }) => value ?? reason) };
  };
  return { runtime, session, ran, checks, guard, turn };
}
