// Compiled by ../ai-sdk/types.test.ts, and never run.
import { query } from "@anthropic-ai/claude-agent-sdk";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { Agent, run } from "@openai/agents";
import { createAgent } from "langchain";
import { z } from "zod";
import { guardQuery } from "../../claude-agent-sdk.js";
import { connect } from "../../client.js";
import { guardMiddleware } from "../../langchain.js";
import { guardToolNode } from "../../langgraph.js";
import { guardAgent } from "../../openai-agents.js";

const runtime = connect();
const options = { runtime, session: await runtime.open() };

const agent = guardAgent(new Agent({ name: "Sums", outputType: z.object({ sum: z.number() }) }), options);
export const sum: number | undefined = (await run(agent, "Add.")).finalOutput?.sum;
// @ts-expect-error The output has no such field.
(await run(agent, "Add.")).finalOutput?.product;

await createAgent({ model: "any", middleware: [guardMiddleware(options)] }).invoke({ messages: [] });
new StateGraph(MessagesAnnotation).addNode(
  "tools",
  guardToolNode(new ToolNode([]), { runtime, session: (id) => runtime.resume(id) }),
);
query({ prompt: "Add.", options: guardQuery({ maxTurns: 1 }, options) });
