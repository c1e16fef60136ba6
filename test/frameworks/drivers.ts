import { tool as langchainTool } from "@langchain/core/tools";
import { Command, END, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { Agent, tool as openaiTool, RunState, run } from "@openai/agents";
import { tool as aiTool, generateText, stepCountIs } from "ai";
import { createAgent } from "langchain";
import { guardTools } from "../../ai.js";
import { scriptedModel as aiModel } from "../../examples/scripted/ai-sdk.mjs";
import { scriptedModel as langchainModel } from "../../examples/scripted/langchain.mjs";
import { scriptedModel as openaiModel } from "../../examples/scripted/openai-agents.mjs";
import { guardMiddleware } from "../../langchain.js";
import { guardToolNode } from "../../langgraph.js";
import { guardAgent } from "../../openai-agents.js";
import { PROMPT } from "./scenarios.js";

export async function aiSdk({ options, tools, turns, answer, onResults }) {
  const set = Object.fromEntries(
    tools.map(({ name, schema, run }) => [name, aiTool({ inputSchema: schema, execute: run })]),
  );
  const messages = [{ role: "user", content: PROMPT }];
  for (;;) {
    const model = aiModel(turns, onResults);
    const result = await generateText({ model, messages, stopWhen: stepCountIs(10), ...guardTools(set, options) });
    const content = [];
    for (const { type, approvalId, toolCall } of result.content) {
      if (type !== "tool-approval-request") continue;
      content.push({ type: "tool-approval-response", approvalId, approved: await answer(toolCall.input) });
    }
    if (content.length === 0) return;
    messages.push(...result.response.messages, { role: "tool", content });
  }
}

export const openaiTools = (tools) =>
  tools.map(({ schema, run, ...rest }) => openaiTool({ ...rest, parameters: schema, execute: run }));

export async function openaiAgents({ options, tools, turns, answer, onResults }) {
  const plain = new Agent({ name: "Support", model: openaiModel(turns, onResults), tools: openaiTools(tools) });
  let result = await run(guardAgent(plain, options), PROMPT);
  while (result.interruptions.length > 0) {
    const agent = guardAgent(plain, options);
    const state = await RunState.fromString(agent, result.state.toString());
    for (const ask of state.getInterruptions())
      state[(await answer(JSON.parse(ask.arguments))) ? "approve" : "reject"](ask);
    result = await run(agent, state);
  }
}

export const langchainTools = (tools) =>
  tools.map(({ name, description, schema, run }) => langchainTool(run, { name, description, schema }));

async function untilDone(build, answer) {
  const config = { configurable: { thread_id: "chat" } };
  let result = await build().invoke({ messages: [{ role: "user", content: PROMPT }] }, config);
  while (result.__interrupt__) {
    const resume = {};
    for (const { id, value } of result.__interrupt__) {
      resume[id] = { decisions: [] };
      for (const { args } of value.actionRequests)
        resume[id].decisions.push({ type: (await answer(args)) ? "approve" : "reject" });
    }
    result = await build().invoke(new Command({ resume }), config);
  }
}

export function langchain({ options, tools, turns, answer, onResults, middleware = [] }) {
  const settings = {
    model: langchainModel(turns, onResults),
    tools: langchainTools(tools),
    checkpointer: new MemorySaver(),
  };
  return untilDone(() => createAgent({ ...settings, middleware: [...middleware, guardMiddleware(options)] }), answer);
}

export function graphOf(model, tools, options, checkpointer?) {
  return new StateGraph(MessagesAnnotation)
    .addNode("model", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode("tools", guardToolNode(new ToolNode(langchainTools(tools)), options))
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition, ["tools", END])
    .addEdge("tools", "model")
    .compile({ checkpointer });
}

export function langgraph({ options, tools, turns, answer, onResults }) {
  const checkpointer = new MemorySaver();
  return untilDone(() => graphOf(langchainModel(turns, onResults), tools, options, checkpointer), answer);
}
