import { tool } from "@langchain/core/tools";
import { Command, END, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { createRuntime, loadManifest } from "ahc-policy";
import { guardToolNode } from "ahc-policy/langgraph";
import { scriptedModel } from "./scripted/langchain.mjs";
import { manifest, prompt, shop, turns, userApproves } from "./shop.mjs";

const runtime = createRuntime(await loadManifest(manifest));
const session = await runtime.open({ prompt });
const model = scriptedModel(turns);
const tools = shop.map(({ name, description, schema, run }) => tool(run, { name, description, schema }));
const agent = new StateGraph(MessagesAnnotation)
  .addNode("model", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
  .addNode("tools", guardToolNode(new ToolNode(tools), { runtime, session }))
  .addEdge(START, "model")
  .addConditionalEdges("model", toolsCondition, ["tools", END])
  .addEdge("tools", "model")
  .compile({ checkpointer: new MemorySaver() });

const config = { configurable: { thread_id: "chat" } };
let result = await agent.invoke({ messages: [{ role: "user", content: prompt }] }, config);
while (result.__interrupt__) {
  const answers = result.__interrupt__.map(({ id, value }) => [
    id,
    { decisions: value.actionRequests.map(({ name }) => ({ type: userApproves(name) ? "approve" : "reject" })) },
  ]);
  result = await agent.invoke(new Command({ resume: Object.fromEntries(answers) }), config);
}
