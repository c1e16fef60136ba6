import { Command, MemorySaver } from "@langchain/langgraph";
import { createRuntime, loadManifest } from "ahc-policy";
import { guardMiddleware } from "ahc-policy/langchain";
import { createAgent, tool } from "langchain";
import { scriptedModel } from "./scripted/langchain.mjs";
import { manifest, prompt, shop, turns, userApproves } from "./shop.mjs";

const runtime = createRuntime(await loadManifest(manifest));
const session = await runtime.open({ prompt });
const agent = createAgent({
  model: scriptedModel(turns),
  tools: shop.map(({ name, description, schema, run }) => tool(run, { name, description, schema })),
  middleware: [guardMiddleware({ runtime, session })],
  checkpointer: new MemorySaver(),
});

const config = { configurable: { thread_id: "chat" } };
let result = await agent.invoke({ messages: [{ role: "user", content: prompt }] }, config);
while (result.__interrupt__) {
  const answers = result.__interrupt__.map(({ id, value }) => [
    id,
    { decisions: value.actionRequests.map(({ name }) => ({ type: userApproves(name) ? "approve" : "reject" })) },
  ]);
  result = await agent.invoke(new Command({ resume: Object.fromEntries(answers) }), config);
}
